import {
  type FieldNode,
  type GraphQLField,
  type GraphQLResolveInfo,
  getArgumentValues,
  responsePathAsArray,
} from 'graphql';
import type { Table } from '../../catalog/model.js';
import type { Limits } from '../../config/settings.js';
import { requireHistory } from '../../data/access/table-access.js';
import type { Claims } from '../../data/authorize.js';
import type { Backend } from '../../data/backend.js';
import { Memo } from '../../data/memo.js';
import type { CellQuery, Projection } from '../../data/rows/projection.js';
import type { Work } from '../../data/spending/work.js';
import { Viewer } from '../../data/viewer.js';
import { badInput } from '../../errors.js';
import { compareText } from '../../protocol/values.js';
import type { Executable } from '../plan/operation.js';
import { type FieldPlan, isIncluded, Planner } from '../plan/plan.js';
import { type RowSelection, Selections } from '../plan/selection.js';
import { AnswerSize } from './answer-size.js';
import { toCodedError } from './errors.js';
import type { Hints } from './hints.js';

export const SESSION: unique symbol = Symbol('tablestore-graphql session');
export const EXECUTION: unique symbol = Symbol('tablestore-graphql execution');

/** Who sent a request or a subscription. */
export interface Session {
  readonly viewer: Viewer;
  /** Whether introspection is on. If it is off, error messages reveal no names from the schema. */
  readonly seesSchema: boolean;
}

/** A session with the state of its request, which a subscription no longer needs once it has opened. */
export interface RequestSession extends Session {
  readonly size: AnswerSize;
  /** False for a request that a page of another origin could have sent. */
  readonly mayWrite: boolean;
}

/** The context of every resolver. */
export interface GatewayContext<Tables extends { db: object } = { db: object }> {
  /** Reads tables as the caller. It is there if the application has `extend`. */
  db: Tables['db'];
  /** The verified token's claims, or undefined if there is no token. */
  claims?: Claims;
  request?: Request;
  /** @internal */
  [SESSION]?: Session;
  /** @internal */
  [EXECUTION]?: Execution;
}

/** What the resolvers of one execution share. */
export class Execution {
  readonly work: Work;
  readonly selections: Selections;
  /** A resolver that finds a subscription's event out of date sets this to the event to execute in its place. */
  newerEvent: unknown = undefined;
  /** The reads that started before the executor asked for them. */
  earlyReads: Promise<unknown> | undefined = undefined;
  /** The response keys of the mutations that have written something. */
  writtenFields: Set<unknown> | undefined = undefined;
  private readonly fields = new Memo();

  /** There is no `executable` when another server executes the schema, or between two events of a subscription. */
  constructor(
    readonly viewer: Viewer,
    readonly size: AnswerSize,
    readonly executable?: Executable,
    /** Hints name columns, so only a caller who may see the schema gets them. */
    readonly hints?: Hints,
  ) {
    this.work = size.work;
    this.selections = executable?.selections ?? new Selections();
  }

  get limits(): Limits {
    return this.viewer.backend.limits;
  }

  /** True if the answer will be replaced by one error, so that nothing more needs to be resolved. */
  get isDropped(): boolean {
    return this.work.refusal !== undefined && !this.work.hasWritten && this.executable !== undefined;
  }

  /** Whether a relation may be read before its parent row has arrived. */
  get startsEarly(): boolean {
    return this.executable?.plan.operation.operation === 'query';
  }

  /** The answer waits for the read, so that `cost` includes it. If it fails, only a field that needs it has the error. */
  addEarlyRead(reading: Promise<unknown>): void {
    this.earlyReads = Promise.allSettled([this.earlyReads, reading]);
  }

  noteWrite({ path }: GraphQLResolveInfo): void {
    this.writtenFields ??= new Set();
    this.writtenFields.add(responsePathAsArray(path)[0]);
  }

  hasWritten({ path }: GraphQLResolveInfo): boolean {
    return this.writtenFields?.has(responsePathAsArray(path)[0]) ?? false;
  }

  /** Throws the error of a field. In a dropped answer it gives null, because thousands of errors would take long to make. */
  fail(error: unknown): null {
    return this.isDropped ? null : rethrowCoded(error);
  }

  /** Runs `make` once for a field of the operation, however many parent rows the field has. */
  once<T>(info: GraphQLResolveInfo, make: () => T): T {
    return this.fields.get(info.fieldNodes, make);
  }

  onceFor<T>(key: object, make: () => T): T {
    return this.fields.get(key, make);
  }

  /** The operation's root fields. Empty when another server executes the schema. */
  get rootFields(): readonly FieldPlan[] {
    return this.executable?.plan.fields ?? [];
  }

  planOf({ fieldNodes, parentType, schema, fragments, variableValues }: GraphQLResolveInfo): FieldPlan {
    const known = this.executable?.plan.fieldOf(fieldNodes);
    if (known) return known;
    const planner = new Planner({ schema, fragments, includes: (selection) => isIncluded(selection, variableValues) });
    return planner.planField(parentType, fieldNodes as [FieldNode]);
  }

  /** What to read of each row, under this execution's variables. */
  projectionOf({ projection, cells }: RowSelection, table: Table, info: GraphQLResolveInfo): Projection {
    if (cells.length === 0) return projection;
    const queries = cells.map(({ definition, nodes }) => {
      const args = getArgumentValues(definition as GraphQLField<unknown, unknown>, nodes[0], info.variableValues);
      return parseCellArguments(args, table);
    });
    return { columns: projection.columns, cells: queries };
  }
}

export interface CellArguments {
  columns?: readonly string[] | null;
  startColumn?: string | null;
  endColumn?: string | null;
  maxVersions?: number | null;
}

export function parseCellArguments(args: CellArguments, table: Table): CellQuery {
  const maxVersions = args.maxVersions ?? 1;
  if (maxVersions < 1) throw badInput(`"maxVersions" must be at least 1, but it is ${maxVersions}.`);
  if (maxVersions > 1) requireHistory(table, 'a "maxVersions" above 1');
  return {
    names: args.columns ? [...new Set(args.columns)].sort(compareText) : undefined,
    startColumn: args.startColumn ?? undefined,
    endColumn: args.endColumn ?? undefined,
    maxVersions,
  };
}

type Resolve<Parent, Args, Result> = (
  execution: Execution,
  parent: Parent,
  args: Args,
  info: GraphQLResolveInfo,
) => Result;

/** Gives the resolvers of one schema their Execution. */
export class Executions {
  /**
   * The executions that another server runs. The key is `variableValues`, which an executor creates for each execution.
   */
  private readonly external = new WeakMap<object, Execution>();

  private readonly resolvers = new WeakSet<object>();
  /** Makes a `db`. It is set only if the application has code that could use one. */
  openDb: ((execution: () => Execution) => object) | undefined = undefined;

  constructor(private readonly backend: Backend) {}

  /** False if the field is missing, or if a plugin has wrapped its resolver and so may refuse or change its reads. */
  isUnwrapped(field: GraphQLField<unknown, unknown> | undefined): boolean {
    return field?.resolve !== undefined && this.resolvers.has(field.resolve);
  }

  of(context: GatewayContext | undefined, info: GraphQLResolveInfo | undefined): Execution {
    if (this.openDb) this.addDb(context);
    return context?.[EXECUTION] ?? (info && this.external.get(info.variableValues)) ?? this.start(context, info);
  }

  /** A `db` that a plugin or another server has put in the context stays. */
  addDb(context: GatewayContext | undefined): void {
    if (context && !context.db)
      Reflect.set(
        context,
        'db',
        this.openDb?.(() => this.of(context, undefined)),
      );
  }

  /** Runs `resolve`, and gives its errors in a form that any GraphQL server passes on. */
  within<Result>(
    context: GatewayContext | undefined,
    info: GraphQLResolveInfo | undefined,
    resolve: (execution: Execution) => Result,
  ): Result {
    try {
      const result = resolve(this.of(context, info));
      return result instanceof Promise ? (result.catch(rethrowCoded) as Result) : result;
    } catch (error) {
      return rethrowCoded(error);
    }
  }

  resolver<Parent, Args, Result>(
    resolve: Resolve<Parent, Args, Result>,
  ): (parent: Parent, args: Args, context: GatewayContext, info: GraphQLResolveInfo) => Result {
    const resolver = (parent: Parent, args: Args, context: GatewayContext, info: GraphQLResolveInfo): Result => {
      const execution = this.of(context, info);
      try {
        const result = resolve(execution, parent, args, info);
        return result instanceof Promise ? (result.catch((error) => execution.fail(error)) as Result) : result;
      } catch (error) {
        return execution.fail(error) as Result;
      }
    };
    this.resolvers.add(resolver);
    return resolver;
  }

  /** Starts an Execution where the gateway has none: in a subscription's event source, or under another server. */
  private start(context: GatewayContext | undefined, info: GraphQLResolveInfo | undefined): Execution {
    const { backend } = this;
    const subscriber = context?.[SESSION]?.viewer;
    const caller = { claims: context?.claims, request: () => context?.request };
    const viewer = subscriber ?? new Viewer(backend, caller, backend.newAccount());
    subscriber?.refresh();
    const work = viewer.startWork({ isSubscriber: subscriber !== undefined });
    // Nothing signals the end of this work, so it is ended at once and holds memory only while it reads.
    viewer.endWork(work);
    const execution = new Execution(viewer, new AnswerSize(work));
    // A subscription's source keeps one `info` for its whole life, but each of its reads needs a budget of its own.
    if (info && !subscriber) this.external.set(info.variableValues, execution);
    return execution;
  }
}

function rethrowCoded(error: unknown): never {
  throw toCodedError(error);
}
