import { TablestoreError } from './errors.js';
import type { CallOptions } from './options.js';
import type { Key } from './rows.js';
import { encodeRowKey } from './rows.js';
import type { Transport } from './transport/transport.js';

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
