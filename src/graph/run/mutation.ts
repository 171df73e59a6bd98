import { type GraphQLField, type GraphQLResolveInfo, getArgumentValues } from 'graphql';
import type { Mutation } from '../../catalog/model.js';
import type { KnownRow } from '../../data/access/key-reader.js';
import { encodeRowToken, encodeToken, TOKEN_KINDS } from '../../data/tokens.js';
import type { Viewer } from '../../data/viewer.js';
import type { WriteRequest } from '../../data/write/row-change.js';
import type { WriteOutcome } from '../../data/write/row-writer.js';
import { type ErrorCode, GatewayError } from '../../errors.js';
import { splitPosition } from '../../protocol/key-order.js';
import type { Edge } from './connection.js';
import { CodedError } from './errors.js';
import type { Execution } from './execution.js';
import { RowField } from './row-field.js';
import type { RowNode, RowNodes } from './row-node.js';
import { type ParsedMutationConfig, parseWrite, type WriteArguments } from './write-arguments.js';

const NOTHING_WRITTEN = 'Nothing was written, because of ';

export type MutationArguments = WriteArguments & { readonly rows?: readonly WriteArguments[] };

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
    const { viewer, work, size } = execution;
    const requests = this.parse(args, viewer);
    checkOtherWrites(execution, info);
    size.addWrites(requests.length);
    const report = (outcome: unknown): void =>
      viewer.backend.observer.onWrite?.(this.mutation, codeOf(outcome) ?? 'ok');

    let outcomes: WriteOutcome[];
    try {
      const writer = await viewer.writer(work, this.mutation);
      const prepared = await writer.prepare(this.withSetValues(requests, viewer));
      outcomes = await writer.send(prepared);
    } catch (error) {
      if (error instanceof GatewayError) for (const _ of requests) report(error);
      throw error;
    }
    outcomes.forEach(report);
    return this.answer(outcomes);
  }

  /** Turns the outcomes of the writes into the field's value. */
  answer(outcomes: readonly WriteOutcome[]): MutationValue {
    const { mutation, nodes } = this;
    if (!mutation.many && outcomes[0] instanceof GatewayError) throw outcomes[0];
    const payloads = outcomes.map((outcome) =>
      outcome instanceof GatewayError
        ? new CodedError(outcome)
        : new Payload(nodes, outcome, mutation.kind === 'delete'),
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
    const { set, defaults } = this.config;
    if (set.size + defaults.size === 0) return requests;
    const now = Date.now();
    return requests.map((request) => {
      const values = new Map(request.values);
      for (const [column, setter] of set) values.set(column, setter(caller.claims, now));
      for (const [column, setter] of defaults) if (!values.has(column)) values.set(column, setter(caller.claims, now));
      return { ...request, values };
    });
  }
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
function checkOtherWrites(execution: Execution, { variableValues }: GraphQLResolveInfo): void {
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
