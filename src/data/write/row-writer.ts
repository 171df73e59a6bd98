import { isGuarded } from '../../catalog/key-fields.js';
import type { Column, Mutation, Table } from '../../catalog/model.js';
import type { RowWrite } from '../../client/writes.js';
import { GatewayError } from '../../errors.js';
import type { Grant } from '../access/grants.js';
import type { Permissions } from '../access/permissions.js';
import { columnsOfFilter } from '../rows/filter.js';
import { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { encodeToken, TOKEN_KINDS } from '../tokens.js';
import { boundsOfCounter, canProbe, conditionsOfIncrements, describeBounds } from './column-rules.js';
import { exactConditionOf } from './exact-condition.js';
import { changesOf, type RowChange, type WriteRequest, type WrittenRow, withClaims } from './row-change.js';
import { CONDITION_FAILED, isOutcomeUnknown, type Outcome, sendAtomically, sendEach } from './send.js';
import { withFreeTime } from './time-keys.js';
import { RowAccess, writeForbidden } from './write-access.js';

export type WriteOutcome = WrittenRow | GatewayError;
type Sender = (prepared: readonly PreparedWrite[]) => Promise<WriteOutcome[]>;

const MAX_COLLISIONS = 12;
const MAX_RESENDS = 3;

const isTaken = (outcome: WriteOutcome | undefined): boolean =>
  outcome instanceof GatewayError && outcome.extensions.code === 'ALREADY_EXISTS';

const alreadyExists = ({ names }: Table): GatewayError =>
  new GatewayError('ALREADY_EXISTS', `A ${names.row} with this key exists already.`);

/** A change that has been checked against the rules, as far as the gateway can check it. */
export interface PreparedWrite {
  readonly change: RowChange;
  /** Undefined if the rules have refused the change already. */
  readonly write?: RowWrite;
  /**
   * Returns the error for a change that was refused, either by the rules or because its condition failed in Tablestore.
   */
  readonly explain: () => GatewayError | Promise<GatewayError>;
}

/** Writes the rows of one mutation for one caller. `Viewer.writer` creates it. */
export class RowWriter {
  constructor(
    private readonly work: Work,
    private readonly mutation: Mutation,
    private readonly permissions: Permissions,
    private readonly grants: readonly Grant[],
  ) {}

  /**
   * Prepares and sends the writes, and sees to it that a key which the gateway made does not collide. It gives a result
   * or an error for each write. If an atomic mutation fails, all have the same error.
   */
  async write(
    requests: readonly WriteRequest[],
    send: Sender = (prepared) => this.send(prepared),
    collisions = 0,
  ): Promise<WriteOutcome[]> {
    const prepared = await this.prepare(requests.map((one) => this.withFreeTime(one, collisions)));
    const outcomes = await send(prepared);
    if (requests.every(({ hasNewKey }) => hasNewKey) && outcomes.some(isOutcomeUnknown))
      await this.resend(prepared, outcomes, send);
    if (!requests.every(({ timeKey }) => timeKey) || collisions === MAX_COLLISIONS || !outcomes.some(isTaken))
      return outcomes;
    const again = await this.write(
      requests.filter((_, at) => isTaken(outcomes[at])),
      send,
      collisions + 1,
    );
    return outcomes.map((outcome) => (isTaken(outcome) ? (again.shift() as WriteOutcome) : outcome));
  }

  private withFreeTime(request: WriteRequest, collisions: number): WriteRequest {
    if (!request.timeKey) return request;
    const { work, mutation, grants } = this;
    // The claims are filled in first, or all the callers who leave a key field to their claim would share one clock.
    const values = withClaims(mutation, request.values, grants);
    return { ...request, values: withFreeTime(work.resources, mutation.table, request.timeKey, values, collisions) };
  }

  /** Sends again the creates whose answers were lost. Their keys are new, so a row that is there is their own. */
  private async resend(prepared: readonly PreparedWrite[], outcomes: WriteOutcome[], send: Sender): Promise<void> {
    // Waiting for the lost answer may have taken all of the request's time.
    const unprotect = this.work.protect();
    try {
      for (let resends = 0; resends < MAX_RESENDS && outcomes.some(isOutcomeUnknown); resends++) {
        const lost = prepared.filter((_, at) => isOutcomeUnknown(outcomes[at]));
        for (const [at, outcome] of (await send(lost)).entries()) {
          const one = lost[at] as PreparedWrite;
          if (isTaken(outcome)) outcomes[prepared.indexOf(one)] = one.change.written();
          else if (!(outcome instanceof GatewayError)) outcomes[prepared.indexOf(one)] = outcome;
        }
      }
    } finally {
      unprotect();
    }
  }

  /** Fills in the caller's claims, and checks the rules. It may read rows, but it writes nothing. */
  private prepare(requests: readonly WriteRequest[]): Promise<PreparedWrite[]> {
    const changes = changesOf(this.mutation, requests, this.grants);
    // A write must not rely on a cached result of `via`.
    this.permissions.forgetVia();
    return Promise.all(changes.map((change, at) => this.check(change, requests[at] as WriteRequest)));
  }

  async send(prepared: readonly PreparedWrite[]): Promise<WriteOutcome[]> {
    if (prepared.length === 0) return [];
    try {
      return await (this.mutation.atomic ? this.writeAtomically(prepared) : this.writeEach(prepared));
    } finally {
      // The write may have changed a row that `via` reads.
      this.permissions.forgetVia();
    }
  }

  private async check(change: RowChange, request: WriteRequest): Promise<PreparedWrite> {
    try {
      return await (this.mutation.kind === 'create' ? this.checkNew(change) : this.checkExisting(change, request));
    } catch (error) {
      if (error instanceof GatewayError) return { change, explain: () => error };
      throw error;
    }
  }

  private async checkNew(change: RowChange): Promise<PreparedWrite> {
    const { work, mutation, permissions, grants } = this;
    const { autoIncrement } = mutation.table;
    if (!(await permissions.passes(work, grants, (column) => change.known(column)))) throw writeForbidden(mutation);
    return {
      change,
      // Tablestore accepts no condition with an auto-increment key. None is needed, because such a key is always new.
      write: change.toRowWrite({ exists: autoIncrement ? undefined : false }),
      explain: () => alreadyExists(mutation.table),
    };
  }

  private async checkExisting(change: RowChange, request: WriteRequest): Promise<PreparedWrite> {
    const { work, mutation, permissions, grants } = this;
    const { kind, table, upsert } = mutation;
    const access = new RowAccess(work, permissions, mutation, change, grants);
    if (request.callersIf) await access.requireReading(columnsOfFilter(request.callersIf), '"if"');
    const probed = mutation.increments.filter(
      (column) => change.increments.has(column) && canProbe(column, change.increments.get(column) as bigint),
    );
    if (probed.length > 0) await access.requireReading(probed, 'This increment');
    const ifs = [request.if, request.callersIf].filter((condition) => condition !== undefined);
    const bounded = conditionsOfIncrements(change.increments);
    const filter = exactConditionOf(
      { kind: 'and', terms: [await access.condition(), ...ifs] },
      Row.ofValues(table, (column) => change.values.get(column) ?? undefined),
      bounded,
    );
    const explain = async (): Promise<GatewayError> => {
      const { row } = table.names;
      const needsRead = ifs.length > 0 || bounded.length > 0 || !access.onlyTestsOwner;
      // If the read that explains the failure also fails, the error can only say that the condition failed.
      const cause = needsRead ? await access.explain().catch(() => undefined) : 'missing';
      if (cause instanceof GatewayError) return cause;
      if (cause === 'missing' && !(upsert && bounded.length > 0))
        return new GatewayError('NOT_FOUND', `There is no ${row} with this key that you may ${kind}.`);
      const demands = [...change.increments.keys()].flatMap((column) => {
        const bounds = boundsOfCounter(column);
        return bounds && column.field ? ` "${column.field}" must stay ${describeBounds(column.bounds ?? bounds)}.` : [];
      });
      const isOpen = (column: Column): boolean => !column.hidden && !isGuarded(table, column);
      if (request.if && columnsOfFilter(request.if).every(isOpen))
        demands.unshift(` It must meet ${JSON.stringify(mutation.given.if)}.`);
      const message = `The ${row} does not meet the condition, so it was left as it is.${demands.join('')}`;
      return new GatewayError('CONDITION_FAILED', message);
    };
    if (filter === false) return { change, explain };
    // An upsert whose key has `$now` means a new row. It must not replace a row that another replica has just written.
    const exists = request.timeKey ? false : upsert ? undefined : true;
    const write = change.toRowWrite({ exists, filter: filter === true ? undefined : filter });
    return { change, write, explain: request.timeKey && fitsNewRow(change) ? () => alreadyExists(table) : explain };
  }

  private async writeEach(prepared: readonly PreparedWrite[]): Promise<WriteOutcome[]> {
    const writes = writesOf(prepared);
    const outcomes = writes.length > 0 ? await sendEach(this.work, this.mutation.table, writes) : [];
    return Promise.all(
      prepared.map((one) =>
        settle(this.mutation.table, one, one.write ? (outcomes.shift() as Outcome) : CONDITION_FAILED),
      ),
    );
  }

  private async writeAtomically(prepared: readonly PreparedWrite[]): Promise<WriteOutcome[]> {
    const writes = writesOf(prepared);
    const sent =
      writes.length === prepared.length
        ? await sendAtomically(this.work, this.mutation.table, writes)
        : ({ row: prepared.findIndex(({ write }) => !write), failure: CONDITION_FAILED } as const);
    if (Array.isArray(sent)) return sent.map((result, at) => (prepared[at] as PreparedWrite).change.written(result));

    const { row, failure } = sent;
    const error = (await settle(this.mutation.table, prepared[row ?? 0] as PreparedWrite, failure)) as GatewayError;
    const message = `No row was written, because rows[${row}] failed: ${error.message}`;
    const { extensions, cause } = error;
    const shared =
      row === undefined ? error : new GatewayError(extensions.code, message, { ...extensions, row }, cause);
    return prepared.map(() => shared);
  }
}

const fitsNewRow = ({ increments }: RowChange): boolean =>
  conditionsOfIncrements(increments).every((test) => test && 'passIfMissing' in test && test.passIfMissing);

const writesOf = (prepared: readonly PreparedWrite[]): RowWrite[] =>
  prepared.map(({ write }) => write).filter((write) => write !== undefined);

function settle(
  { tag }: Table,
  { change, explain }: PreparedWrite,
  outcome: Outcome,
): WriteOutcome | Promise<GatewayError> {
  if (outcome === CONDITION_FAILED) return explain();
  if (!(outcome instanceof GatewayError)) return change.written(outcome);
  if (change.position === undefined || !isOutcomeUnknown(outcome)) return outcome;
  // The caller is told to read the row, but may not know a key that the gateway made.
  const id = encodeToken({ kind: TOKEN_KINDS.id, tag, payload: change.position });
  return new GatewayError('OUTCOME_UNKNOWN', outcome.message, { ...outcome.extensions, id }, outcome.cause);
}
