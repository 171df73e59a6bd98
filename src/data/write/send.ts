import type { KeyColumn, Mutation, Table } from '../../catalog/model.js';
import { inTransaction } from '../../client/local-transaction.js';
import { TablestoreError } from '../../client/transport/errors.js';
import {
  BatchWriteError,
  batchWriteRow,
  type RowPut,
  type RowWrite,
  type WriteResult,
  writeRow,
} from '../../client/writes.js';
import { GatewayError } from '../../errors.js';
import { partOf } from '../../protocol/key-order.js';
import { CAPACITY_UNIT_BYTES } from '../../protocol/limits.js';
import type { KeyValue } from '../../protocol/values.js';
import { ProtocolError, sizeOfValue, type Value } from '../../protocol/values.js';
import { upstreamError } from '../spending/upstream-error.js';
import type { Send, Work } from '../spending/work.js';
import { nothingWritten } from '../spending/work.js';

/** The service refused the write, because its row or its columns did not meet the condition. */
export const UNMET: unique symbol = Symbol('UNMET');

type Failure = typeof UNMET | GatewayError;
export type Outcome = WriteResult | Failure;

const SINGLE_OPERATIONS = { put: 'PutRow', update: 'UpdateRow', delete: 'DeleteRow' } as const;

/** Sends each write once, or again only if it was certainly not applied. */
export function sendEach(work: Work, { table }: Mutation, writes: readonly RowWrite[]): Promise<Outcome[]> {
  const only = writes.length === 1 ? writes[0] : undefined;
  const operation = only ? SINGLE_OPERATIONS[only.type ?? 'put'] : 'BatchWriteRow';
  const sending = sendAs(work, table, operation, writes, async (transport, options) =>
    only
      ? [await writeRow(transport, table.name, only, options)]
      : batchWriteRow(transport, table.name, writes, options),
  );
  return sending.catch((error) => {
    const results = error instanceof BatchWriteError ? error.results : writes.map(() => error);
    return results.map((result) => (result instanceof Error ? failureOf(result, true) : result));
  });
}

/** Writes all the rows or none. `row` is the first row that failed, if the cause was that row's own. */
export async function sendTogether(
  work: Work,
  { table }: Mutation,
  writes: readonly RowWrite[],
): Promise<WriteResult[] | { row?: number; failure: Failure }> {
  const { name } = table.key[0] as KeyColumn;
  const value = writes[0]?.key[name] as KeyValue;
  const send: Send<WriteResult[]> = (transport, options) =>
    inTransaction(
      transport,
      table.name,
      { [name]: value },
      (own) => batchWriteRow(transport, table.name, writes, own),
      options,
    );
  try {
    return await inTurn(work, `${table.name} ${partOf(value)}`, () =>
      sendAs(work, table, 'BatchWriteRow', writes, send),
    );
  } catch (error) {
    if (error instanceof BatchWriteError) {
      const row = error.results.findIndex((result) => result instanceof Error);
      const [first, next] = error.results.slice(row);
      // A call that fails as a whole gives all its rows the one error.
      return { row: first === next ? undefined : row, failure: failureOf(first, false) };
    }
    const { operation, code } = error as Partial<TablestoreError>;
    if (operation === 'StartLocalTransaction' && code === 'OTSParameterInvalid') {
      const message = `An atomic mutation needs local transactions, and the table of ${table.names.row} does not have them on.`;
      return { failure: new GatewayError('UPSTREAM_ERROR', `${message} Nothing was written.`, undefined, error) };
    }
    // Until the commit, a failure of any kind ends in an abort.
    return { failure: failureOf(error, operation === 'CommitTransaction') };
  }
}

/** Runs the transactions on one partition one after another. Sent together, they would only wait for each other's lock. */
async function inTurn<Result>(work: Work, partition: string, transact: () => Promise<Result>): Promise<Result> {
  const lastInLine = work.resources.shared.get('transactions', () => new Map<string, Promise<unknown>>());
  const earlier = lastInLine.get(partition);
  const result = earlier ? work.within(earlier, nothingWritten).then(transact) : transact();
  const ended = Promise.allSettled([earlier, result]).then(() => {
    if (lastInLine.get(partition) === ended) lastInLine.delete(partition);
  });
  lastInLine.set(partition, ended);
  return result;
}

function sendAs<Result>(
  work: Work,
  table: Table,
  operation: string,
  writes: readonly RowWrite[],
  send: Send<Result>,
): Promise<Result> {
  let bytes = 0;
  for (const write of writes)
    for (const value of Object.values((write as RowPut).columns ?? {})) bytes += sizeOfValue((value ?? '') as Value);
  const kind = {
    table: table.name,
    operation,
    expectedUnits: () => writes.length + Math.ceil(bytes / CAPACITY_UNIT_BYTES),
  };
  return work.write(kind, bytes, (transport, options) =>
    send(transport, options).catch((error) => {
      // The service bills a read unit and a write unit for a failed condition, though its answer reports none.
      const unmet = (error instanceof BatchWriteError ? error.results : [error]).filter(isUnmet).length;
      options.meter.capacityUnits += 2 * unmet;
      options.meter.writeCapacityUnits += unmet;
      throw error;
    }),
  );
}

const isUnmet = (error: unknown): boolean => error instanceof TablestoreError && error.code === 'OTSConditionCheckFail';

function failureOf(error: unknown, canBeApplied: boolean): Failure {
  if (error instanceof GatewayError) return error;
  // The service answered, but the row in its answer could not be read.
  if (error instanceof ProtocolError && canBeApplied) return outcomeUnknown(error);
  if (!(error instanceof TablestoreError)) throw error;
  if (isUnmet(error)) return UNMET;
  const details = error.requestId === undefined ? undefined : { requestId: error.requestId };
  if (canBeApplied && error.mayHaveBeenApplied) return outcomeUnknown(error, details);
  if (error.code === 'OTSParameterInvalid') {
    const message =
      'Tablestore refused these values, as it does a sum beyond 64 bits or an increment of a cell that is no integer.';
    return new GatewayError('BAD_USER_INPUT', `${message} Nothing was written.`, details, error);
  }
  return upstreamError(error, 'write') as GatewayError;
}

function outcomeUnknown(cause: Error, details?: { requestId: string }): GatewayError {
  const message =
    'Tablestore did not confirm this write, so it may or may not have been applied. Read the row before you send it again.';
  return new GatewayError('OUTCOME_UNKNOWN', message, details, cause);
}
