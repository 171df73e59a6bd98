import type { Key } from './rows.js';
import { encodeRowKey } from './rows.js';
import { TablestoreError } from './transport/errors.js';
import type { CallOptions, RowCallOptions } from './transport/options.js';
import { withTimeout } from './transport/retry.js';
import type { Transport } from './transport/transport.js';

// Time for an answer that is already on its way when the deadline passes.
const GRACE_MS = 250;

/**
 * Starts a transaction, gives `work` the options for its calls, and commits. After any failure it aborts and rethrows.
 * Rows can then have changed only if the error is from CommitTransaction and has `mayHaveBeenApplied`.
 */
export async function inTransaction<Result>(
  transport: Transport,
  tableName: string,
  partitionKey: Key,
  work: (options: RowCallOptions) => Promise<Result>,
  options: CallOptions = {},
): Promise<Result> {
  // The signal or the deadline may be what failed, so the abort obeys neither. If the abort fails too, the transaction
  // expires uncommitted, and the first failure is still the one to report.
  const abort = (transactionId: string): Promise<void> =>
    abortTransaction(transport, transactionId, { meter: options.meter }).catch(() => undefined);

  const starting = startLocalTransaction(transport, tableName, partitionKey, options);
  const transactionId = await untilDeadline(starting, options.deadline);
  if (transactionId === undefined) {
    starting.then(abort, () => undefined);
    throw new TablestoreError('Timeout', 'No answer came in time.', { operation: 'StartLocalTransaction' });
  }
  try {
    const result = await work({ ...options, transactionId });
    await commitTransaction(transport, transactionId, options);
    return result;
  } catch (error) {
    await untilDeadline(abort(transactionId), options.deadline);
    throw error;
  }
}

/**
 * Gives undefined if the promise is still pending just after the deadline. The call continues, so that its lock can be
 * freed.
 */
function untilDeadline<Result>(promise: Promise<Result>, deadline = Infinity): Promise<Result | undefined> {
  return withTimeout<Result | undefined>(promise, Math.max(0, deadline - Date.now()) + GRACE_MS, () => undefined);
}

/**
 * Locks one partition key value and returns the transaction's id. It waits while another transaction holds the lock.
 * The signal and the deadline end only that wait. An attempt that was sent gets the client's full `timeoutMs`, because
 * without the id in the answer nobody can free the lock for 60 seconds.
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
    // With the caller's own options, a call that is cancelled or past its deadline sends nothing, and fails like any
    // write.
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

/** Discards the transaction's writes and frees its lock. It is not an error if the transaction has already ended. */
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
