import { type FieldNode, type GraphQLField, type GraphQLResolveInfo, getArgumentValues } from 'graphql';
import type { Table } from '../../catalog/model.js';
import type { Limits } from '../../config/settings.js';
import type { Claims } from '../../data/access/grants.js';
import type { Backend } from '../../data/backend.js';
import { Memo } from '../../data/memo.js';
import type { Projection } from '../../data/rows/projection.js';
import type { Work } from '../../data/spending/work.js';
import { Viewer } from '../../data/viewer.js';
import type { Executable } from '../plan/operation.js';
import { type FieldPlan, isIncluded, Planner } from '../plan/plan.js';
import { type RowSelection, Selections } from '../plan/selection.js';
import { checkWriteCount } from '../plan/size.js';
import type { ResponseMeter, Slices } from './answer-size.js';
import { Usage } from './answer-size.js';
import { parseCellArguments } from './cells.js';
import { toCodedError } from './errors.js';
import type { Hints } from './hints.js';

export const EXECUTION: unique symbol = Symbol('tablestore-graphql execution');

/** The context of every resolver. */
export interface GatewayContext {
  /** The verified token's claims, or undefined if there is no token. */
  claims?: Claims;
  request?: Request;
  /** @internal */
  [EXECUTION]?: Execution;
}

/** What the resolvers of one execution share. */
export class Execution {
  readonly meter: ResponseMeter;
  readonly selections: Selections;
  readonly slices: Slices;
  /** Set by a resolver that finds its event of a subscription out of date: the event to execute in its place. */
  newerEvent: unknown = undefined;
  private readonly fields = new Memo();

  /** There is no `executable` when another server executes the schema. */
  constructor(
    readonly viewer: Viewer,
    readonly work: Work,
    readonly executable?: Executable,
    private readonly usage: Usage = new Usage(work),
    /** Hints name columns, so only a caller who may see the schema has them. */
    readonly hints?: Hints,
  ) {
    this.meter = usage.meter;
    this.slices = usage.slices;
    this.selections = executable?.selections ?? new Selections();
  }

  get limits(): Limits {
    return this.viewer.backend.limits;
  }

  /** Runs `make` once for a field of the operation, however many rows above it there are. */
  once<T>(info: GraphQLResolveInfo, make: () => T): T {
    return this.fields.get(info.fieldNodes, make);
  }

  onceFor<T>(key: object, make: () => T): T {
    return this.fields.get(key, make);
  }

  /** The operation's own fields. None are known when another server executes the schema. */
  get rootFields(): readonly FieldPlan[] {
    return this.executable?.plan.fields ?? [];
  }

  /** The plan has counted the built-in mutations, but cannot count those that the application's fields run. */
  countWrites(rows: number): void {
    checkWriteCount(this.usage.writes + rows, this.limits);
    this.usage.writes += rows;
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

type Resolve<Parent, Args, Result> = (
  execution: Execution,
  parent: Parent,
  args: Args,
  info: GraphQLResolveInfo,
) => Result;

/** Gives the resolvers of one schema their Execution. */
export class Executions {
  /** Under another server, keyed by the one object that an executor makes anew for each execution. */
  private readonly elsewhere = new WeakMap<object, Execution>();

  constructor(private readonly backend: Backend) {}

  of(context: GatewayContext | undefined, info: GraphQLResolveInfo | undefined): Execution {
    return context?.[EXECUTION] ?? (info && this.elsewhere.get(info.variableValues)) ?? this.start(context, info);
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
    return (parent, args, context, info) =>
      this.within(context, info, (execution) => resolve(execution, parent, args, info));
  }

  private start(context: GatewayContext | undefined, info: GraphQLResolveInfo | undefined): Execution {
    const viewer = new Viewer(this.backend, { claims: context?.claims, request: () => context?.request });
    const execution = new Execution(viewer, viewer.startWork());
    // Another server does not say when it has finished, so this work holds memory only while it reads.
    execution.work.budget.end();
    if (info) this.elsewhere.set(info.variableValues, execution);
    return execution;
  }
}

function rethrowCoded(error: unknown): never {
  throw toCodedError(error);
}
