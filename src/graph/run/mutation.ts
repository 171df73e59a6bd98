import { type GraphQLField, type GraphQLResolveInfo, getArgumentValues } from 'graphql';
import type { Mutation } from '../../catalog/model.js';
import { claimNamedBy } from '../../config/rule-schema.js';
import type { KnownRow } from '../../data/access/key-reader.js';
import { encodeRowToken, encodeToken, TOKEN_KINDS } from '../../data/tokens.js';
import type { Viewer } from '../../data/viewer.js';
import type { WriteRequest } from '../../data/write/row-change.js';
import { isOutcomeUnknown } from '../../data/write/send.js';
import { type ErrorCode, GatewayError } from '../../errors.js';
import { type Position, splitPosition } from '../../protocol/key-order.js';
import type { Edge } from './connection.js';
import { RowError } from './errors.js';
import type { Execution } from './execution.js';
import { fromJson, receiptOf, toJson } from './idempotency.js';
import { RowField } from './row-field.js';
import type { RowNode, RowNodes } from './row-node.js';
import { type ParsedMutationConfig, parseWrite, type WriteArguments, withSetValues } from './write-arguments.js';

const NOTHING_WRITTEN = 'Nothing was written, because of ';

export type MutationArguments = WriteArguments & {
  readonly rows?: readonly WriteArguments[];
  readonly idempotencyKey?: string | null;
};

/** The value of a mutation, for one row that it wrote. */
export class Payload {
  constructor(
    private readonly nodes: RowNodes,
    readonly written: KnownRow,
    readonly isDeleted: boolean,
  ) {}

  get id(): string {
    return encodeToken({ kind: TOKEN_KINDS.id, tag: this.nodes.table.tag, payload: this.written.position });
  }

  /** Null if the row was deleted, or if the access rules do not let the caller read it. */
  async node(execution: Execution, info: GraphQLResolveInfo): Promise<RowNode | null> {
    const { nodes, written } = this;
    if (this.isDeleted) return null;
    try {
      const field = await execution.once(info, () => RowField.open(execution, { nodes, by: nodes.table.key }, info));
      return await field.find(splitPosition(written.position).parts, written);
    } catch (error) {
      const code = codeOf(error);
      if (code === 'FORBIDDEN' || code === 'UNAUTHENTICATED') return null;
      throw error;
    }
  }

  async edge(execution: Execution, info: GraphQLResolveInfo): Promise<Pick<Edge, 'node' | 'cursor'> | null> {
    const node = await this.node(execution, info);
    return node && { node, cursor: encodeRowToken(TOKEN_KINDS.cursor, this.nodes.table.tag, node.$row) };
  }
}

/** With `many`, each row that fails is an Error at that row's index in the list. */
type MutationValue = Payload | (Payload | Error)[];

/** Runs one of the catalog's mutations from its GraphQL arguments, in three steps: prepare, send and answer. */
export class MutationField {
  /** Set after the schema is built, because parsing the config's values needs the schema's scalars. */
  config!: ParsedMutationConfig;

  constructor(
    readonly mutation: Mutation,
    private readonly nodes: RowNodes,
  ) {}

  /** Throws BAD_USER_INPUT if the arguments are invalid. Only `run` checks whether the caller may write. */
  readonly check = (args: MutationArguments, viewer: Viewer): void => {
    const requests = this.parse(args, viewer);
    try {
      viewer.checkWrites(this.mutation, this.withSetValues(requests, viewer));
    } catch (error) {
      if (codeOf(error) !== 'FORBIDDEN') throw error;
    }
  };

  async run(execution: Execution, args: MutationArguments, info: GraphQLResolveInfo): Promise<MutationValue> {
    const { viewer, size } = execution;
    const requests = this.parse(args, viewer);
    checkOtherWrites(execution, info);
    size.addWrites(requests.length);
    const report = (outcome: unknown): void =>
      viewer.backend.observer.onWrite?.(this.mutation, codeOf(outcome) ?? 'ok');

    let outcomes: Outcome[];
    try {
      outcomes = await this.writeOnce(execution, args, requests, report);
    } catch (error) {
      if (error instanceof GatewayError) for (const _ of requests) report(error);
      throw error;
    }
    if (outcomes.some((outcome) => !(outcome instanceof GatewayError))) execution.noteWrite(info);
    return this.answer(outcomes);
  }

  /** Writes, unless a receipt has the outcomes of an earlier try. */
  private async writeOnce(
    execution: Execution,
    args: MutationArguments,
    requests: readonly WriteRequest[],
    report: (outcome: unknown) => void,
  ): Promise<Outcome[]> {
    const { mutation, config } = this;
    const writer = await execution.viewer.writer(execution.work, mutation);
    const complete = this.withSetValues(requests, execution.viewer);
    const claims = [...config.set.values(), ...config.defaults.values()].flatMap(
      ({ variable = '' }) => claimNamedBy(variable) ?? [],
    );
    const receipt = receiptOf(execution, { name: mutation.name, rules: mutation.rules, args, claims });
    const earlier = await receipt?.claim();
    if (earlier !== undefined) return fromJson<KeptOutcome[]>(earlier).map(toOutcome);

    const outcomes = await writer.write(complete).catch(async (error) => {
      // The gateway's own errors are thrown only before anything is sent.
      if (error instanceof GatewayError) await receipt?.settle(undefined);
      throw error;
    });
    outcomes.forEach(report);
    const isRefused = (outcome: Outcome): boolean => outcome instanceof GatewayError && !isOutcomeUnknown(outcome);
    await receipt?.settle(outcomes.every(isRefused) ? undefined : toJson(outcomes.map(toKept)));
    return outcomes;
  }

  /** Turns the outcomes of the writes into the field's value. */
  private answer(outcomes: readonly Outcome[]): MutationValue {
    const { mutation, nodes } = this;
    if ((!mutation.many || mutation.atomic) && outcomes[0] instanceof GatewayError) throw outcomes[0];
    const payloads = outcomes.map((outcome) =>
      outcome instanceof GatewayError ? new RowError(outcome) : new Payload(nodes, outcome, mutation.kind === 'delete'),
    );
    return mutation.many ? payloads : (payloads[0] as Payload);
  }

  private parse(args: MutationArguments, { backend: { limits } }: Viewer): WriteRequest[] {
    const { mutation, config } = this;
    if (!mutation.many) return [parseWrite(args, mutation, config, limits)];
    return (args.rows ?? []).map((row, at) =>
      namingWrite(`rows[${at}]`, () => parseWrite(row, mutation, config, limits)),
    );
  }

  private withSetValues(requests: readonly WriteRequest[], { caller }: Viewer): readonly WriteRequest[] {
    const now = Date.now();
    return requests.map((request) => withSetValues(request, this.mutation, this.config, caller.claims, now));
  }
}

type Outcome = KnownRow | GatewayError;
/** In a receipt, a written row is its position. */
type KeptOutcome = Position | Pick<GatewayError, 'message' | 'extensions'>;

const toKept = (outcome: Outcome): KeptOutcome =>
  outcome instanceof GatewayError ? { message: outcome.message, extensions: outcome.extensions } : outcome.position;

function toOutcome(kept: KeptOutcome): Outcome {
  if (typeof kept === 'string') return { position: kept, rowFor: () => undefined };
  return new GatewayError(kept.extensions.code, kept.message, kept.extensions);
}

const codeOf = (error: unknown): ErrorCode | undefined =>
  error instanceof GatewayError ? error.extensions.code : undefined;

/** Runs `check`, and starts the message of any GatewayError by naming the write that caused it. */
function namingWrite<Result>(writeName: string, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    const { message, extensions } = error;
    throw new GatewayError(
      extensions.code,
      `${NOTHING_WRITTEN}${writeName}: ${message.replace(NOTHING_WRITTEN, '')}`,
      extensions,
    );
  }
}

/** Checks the arguments of every write in the operation, so that one invalid write stops them all. */
export function checkOtherWrites(execution: Execution, { variableValues }: GraphQLResolveInfo): void {
  const fields = execution.rootFields;
  if (fields.length < 2) return;
  execution.onceFor(fields, () => {
    for (const { reads, definition, nodes, responseKey } of fields) {
      if (reads?.kind !== 'write') continue;
      const args = getArgumentValues(definition as GraphQLField<unknown, unknown>, nodes[0], variableValues);
      namingWrite(`"${responseKey}"`, () => reads.check(args, execution.viewer));
    }
    return true;
  });
}
