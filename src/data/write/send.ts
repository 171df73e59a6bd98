import type { KeyColumn, Table } from '../../catalog/model.js';
import { inTransaction } from '../../client/local-transaction.js';
import { TablestoreError } from '../../client/transport/errors.js';
import type { RowCallOptions } from '../../client/transport/options.js';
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
import { type KeyValue, ProtocolError, sizeOfValue, type Value } from '../../protocol/values.js';
import { Account } from '../spending/account.js';
import { upstreamError } from '../spending/upstream-error.js';
import { type InTurn, nothingWritten, type Send, Work } from '../spending/work.js';

/** Tablestore refused the write, because the row did not meet the write's condition. */
export const CONDITION_FAILED: unique symbol = Symbol('CONDITION_FAILED');

type Failure = typeof CONDITION_FAILED | GatewayError;
export type Outcome = WriteResult | Failure;

const SINGLE_OPERATIONS = { put: 'PutRow', update: 'UpdateRow', delete: 'DeleteRow' } as const;

/** Sends independent writes. A write is retried only if it was certainly not applied. */
export function sendEach(work: Work, table: Pick<Table, 'name'>, writes: readonly RowWrite[]): Promise<Outcome[]> {
  const only = writes.length === 1 ? writes[0] : undefined;
  const operation = only ? SINGLE_OPERATIONS[only.type ?? 'put'] : 'BatchWriteRow';
  const sending = sendMetered(work, table, operation, writes, async (transport, options) =>
    only
      ? [await writeRow(transport, table.name, only, options)]
      : batchWriteRow(transport, table.name, writes, options),
  );
  return sending.catch((error) => {
    const results = error instanceof BatchWriteError ? error.results : writes.map(() => error);
    return results.map((result) => (result instanceof Error ? failureOf(result, true) : result));
  });
}

/** Writes all the rows or none. `row` is the index of the first failed row, if the failure was specific to that row. */
export async function sendAtomically(
  work: Work,
  table: Table,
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
    return await sendMetered(work, table, 'BatchWriteRow', writes, send, (transact) =>
      serializeByPartition(work, `${table.name} ${partOf(value)}`, transact),
    );
  } catch (error) {
    if (error instanceof BatchWriteError) {
      const row = error.results.findIndex((result) => result instanceof Error);
      const [first, next] = error.results.slice(row);
      // If a whole call fails, all its rows have the same error object.
      return { row: first === next ? undefined : row, failure: failureOf(first, false) };
    }
    return { failure: failureOfTransaction(error, table) };
  }
}

/** Runs `steps` in a transaction on one partition, and commits unless they throw. They get a piece of work of their own. */
export async function transact<Result>(
  work: Work,
  table: Table,
  value: KeyValue,
  steps: (work: Work) => Promise<Result>,
): Promise<Result> {
  const run = async ({ transactionId }: RowCallOptions): Promise<Result> => {
    // A transaction takes one call at a time. Its calls use the room that was found for it, and never wait for more.
    return onBehalfOf(work, new Work(work.resources, { account: new Account(1) }, { transactionId }), steps);
  };
  const key = { [(table.key[0] as KeyColumn).name]: value };
  const send: Send<Result> = (transport, options) => inTransaction(transport, table.name, key, run, options);
  const inTurn: InTurn = (start) => serializeByPartition(work, `${table.name} ${partOf(value)}`, start);
  return onBehalfOf(work, new Work(work.resources, { account: work.owner.account.transactions }), (own) =>
    sendMetered(own, table, 'CommitTransaction', [], send, inTurn),
  ).catch((error) => {
    throw failureOfTransaction(error, table);
  });
}

/** Runs `steps` as the `own` work, until the deadline of `payer`, and charges its calls to `payer`. */
async function onBehalfOf<Result>(payer: Work, own: Work, steps: (work: Work) => Promise<Result>): Promise<Result> {
  if (payer.reason) throw payer.reason;
  own.protect(payer.deadline);
  try {
    return await steps(own);
  } finally {
    own.end();
    payer.hasWritten ||= own.hasWritten;
    for (const record of own.records) payer.charge(record);
  }
}

function failureOfTransaction(error: unknown, table: Table): Failure {
  const { operation, code } = error as Partial<TablestoreError>;
  if (operation === 'StartLocalTransaction' && code === 'OTSParameterInvalid') {
    const message = `This write needs local transactions, and the table of ${table.names.row} does not have them enabled. An existing table gets them only through a support ticket to Alibaba Cloud.`;
    return new GatewayError('UPSTREAM_ERROR', `${message} Nothing was written.`, undefined, error);
  }
  // Any failure before the commit aborts the transaction, so only a failed commit may have been applied.
  return failureOf(error, operation === 'CommitTransaction');
}

/**
 * Runs the transactions on one partition one at a time. Concurrent transactions would only compete for the partition's
 * lock.
 */
async function serializeByPartition<Result>(
  work: Work,
  partition: string,
  transact: () => Promise<Result>,
): Promise<Result> {
  const lastByPartition = work.resources.shared.get('transactions', () => new Map<string, Promise<unknown>>());
  const earlier = lastByPartition.get(partition);
  const result = earlier ? work.within(earlier, nothingWritten).then(transact) : transact();
  const ended = Promise.allSettled([earlier, result]).then(() => {
    if (lastByPartition.get(partition) === ended) lastByPartition.delete(partition);
  });
  lastByPartition.set(partition, ended);
  return result;
}

function sendMetered<Result>(
  work: Work,
  table: Pick<Table, 'name'>,
  operation: string,
  writes: readonly RowWrite[],
  send: Send<Result>,
  inTurn?: InTurn,
): Promise<Result> {
  let bytes = 0;
  for (const write of writes)
    for (const value of Object.values((write as RowPut).columns ?? {})) bytes += sizeOfValue((value ?? '') as Value);
  const kind = {
    table: table.name,
    operation,
    expectedUnits: () => writes.length + Math.ceil(bytes / CAPACITY_UNIT_BYTES),
  };
  const sendAndBill: Send<Result> = (transport, options) =>
    send(transport, options).catch((error) => {
      // The service bills a read unit and a write unit for a failed condition, though its answer reports none.
      const failedConditions = (error instanceof BatchWriteError ? error.results : [error]).filter(
        isConditionFailure,
      ).length;
      options.meter.capacityUnits += 2 * failedConditions;
      options.meter.writeCapacityUnits += failedConditions;
      throw error;
    });
  return work.write(kind, bytes, sendAndBill, inTurn);
}

const isConditionFailure = (error: unknown): boolean =>
  error instanceof TablestoreError && error.code === 'OTSConditionCheckFail';

function failureOf(error: unknown, canBeApplied: boolean): Failure {
  if (error instanceof GatewayError) return error;
  // The service answered, but the row in its answer could not be read.
  if (error instanceof ProtocolError && canBeApplied) return outcomeUnknown(error);
  if (!(error instanceof TablestoreError)) throw error;
  if (isConditionFailure(error)) return CONDITION_FAILED;
  const details = error.requestId === undefined ? undefined : { requestId: error.requestId };
  if (canBeApplied && error.mayHaveBeenApplied) return outcomeUnknown(error, details);
  if (error.message.includes('Update operation is not allowed')) {
    const message = 'The table does not allow updates, because its "allow_update" is off. Nothing was written.';
    return new GatewayError('UPSTREAM_ERROR', message, details, error);
  }
  if (error.code === 'OTSParameterInvalid') {
    const message =
      'Tablestore refused these values. An increment may have overflowed 64 bits, or its cell may not be an integer.';
    return new GatewayError('BAD_USER_INPUT', `${message} Nothing was written.`, details, error);
  }
  return upstreamError(error, 'write') as GatewayError;
}

export const isOutcomeUnknown = (error: unknown): error is GatewayError =>
  error instanceof GatewayError && error.extensions.code === 'OUTCOME_UNKNOWN';

function outcomeUnknown(cause: Error, details?: { requestId: string }): GatewayError {
  const message =
    'Tablestore did not confirm this write, so it may or may not have been applied. Read the row before you send it again.';
  return new GatewayError('OUTCOME_UNKNOWN', message, details, cause);
}
