import type { Key } from './rows.js';
import { encodeRowKey } from './rows.js';
import { TablestoreError } from './transport/errors.js';
import { timerMs } from './transport/exchange.js';
import type { CallOptions, RowCallOptions } from './transport/options.js';
import type { Transport } from './transport/transport.js';

// Time for an answer that is already on its way when the deadline passes.
const GRACE_MS = 250;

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

/** Undefined if the promise is still pending a moment after the deadline. The call behind it goes on, to free its lock. */
async function untilDeadline<Result>(promise: Promise<Result>, deadline = Infinity): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, timerMs(Math.max(0, deadline - Date.now()) + GRACE_MS), undefined);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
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
