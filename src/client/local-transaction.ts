import { TablestoreError } from './errors.js';
import type { CallOptions, RowCallOptions } from './options.js';
import type { Key } from './rows.js';
import { encodeRowKey } from './rows.js';
import type { Transport } from './transport/transport.js';

/**
 * Starts a transaction, gives `work` the options for its calls, and commits. After any failure it aborts and throws
 * that failure. Rows can have changed only if that is a CommitTransaction's error with `mayHaveBeenApplied`.
 */
export async function inTransaction<Result>(
  transport: Transport,
  tableName: string,
  partitionKey: Key,
  work: (options: RowCallOptions) => Promise<Result>,
  options: CallOptions = {},
): Promise<Result> {
  const transactionId = await startLocalTransaction(transport, tableName, partitionKey, options);
  try {
    const result = await work({ ...options, transactionId });
    await commitTransaction(transport, transactionId, options);
    return result;
  } catch (error) {
    // The signal or the deadline may be what failed, so the abort obeys neither. Should it fail too, the transaction
    // expires uncommitted, and the first failure is still the one to report.
    await abortTransaction(transport, transactionId, { meter: options.meter }).catch(() => undefined);
    throw error;
  }
}

/**
 * Locks one value of the table's first key column, waiting while another transaction has it, and gives the id.
 * The signal and the deadline end only that wait. A try that was sent has the client's `timeoutMs` to be answered,
 * because without the id in its answer nobody can free the lock for 60 seconds.
 */
export async function startLocalTransaction(
  transport: Transport,
  tableName: string,
  partitionKey: Key,
  callOptions: CallOptions = {},
): Promise<string> {
  const request = { tableName, key: encodeRowKey(partitionKey) };
  const options = transport.withDeadline(callOptions);
  for (let attempt = 1; ; attempt++) {
    // Given the caller's own options, a call that comes too late sends nothing, and fails as any write does.
    const isTooLate = options.signal?.aborted || Date.now() >= transport.deadlineOf(options);
    const tryOptions = isTooLate ? options : { meter: options.meter };
    try {
      return (await transport.tryOnce('StartLocalTransaction', request, tryOptions, attempt - 1)).transactionId;
    } catch (error) {
      if (!(error instanceof TablestoreError && error.safeToRepeat)) throw error;
      if (isTooLate || !(await transport.pauseForRetry(error, attempt, tableName, options).catch(() => true)))
        throw error;
    }
  }
}

/** Keeps every write of the transaction that succeeded. If the outcome is unknown, only a read can settle it. */
export async function commitTransaction(
  transport: Transport,
  transactionId: string,
  options?: CallOptions,
): Promise<void> {
  await transport.call('CommitTransaction', { transactionId }, options);
}

/** Drops the transaction's writes and frees its lock. One that has ended already is no error. */
export async function abortTransaction(
  transport: Transport,
  transactionId: string,
  options?: CallOptions,
): Promise<void> {
  try {
    await transport.call('AbortTransaction', { transactionId }, options);
  } catch (error) {
    if (!(error instanceof TablestoreError && error.code === 'OTSSessionNotExist')) throw error;
  }
}
