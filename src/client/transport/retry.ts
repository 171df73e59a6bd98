import { setTimeout as sleep } from 'node:timers/promises';
import type { Operation } from '../../protocol/messages.js';
import type { TablestoreError } from './errors.js';
import { timerMs } from './exchange.js';
import type { CancelSignal } from './options.js';

/** The idempotent operations: all reads, and AbortTransaction. */
const REPEATABLE: ReadonlySet<string> = new Set<Operation>([
  'GetRange',
  'GetRow',
  'BatchGetRow',
  'ListTable',
  'DescribeTable',
  'ComputeSplitPointsBySize',
  'ListStream',
  'DescribeStream',
  'GetShardIterator',
  'GetStreamRecord',
  'ListSearchIndex',
  'DescribeSearchIndex',
  'Search',
  'AbortTransaction',
]);

export const isRepeatable = (operation: string): boolean => REPEATABLE.has(operation);

const PAUSE_MS = { first: 10, most: 320 };
const THROTTLED_PAUSE_MS = { first: 40, most: 1000 };
const WRITE_ANSWER_MS = 100;
const MAX_RETRY_TOKENS = 50;
const TOKENS_PER_SUCCESS = 0.5;
// A successful retry earns more than it cost, so the number of calls released from a queue doubles with each round
// trip.
const TOKENS_PER_RECOVERY = 2;
const PROBE_INTERVAL_MS = 250;
// An endpoint that has never answered as Tablestore is more likely mistyped than down, and its user wants to know.
const ATTEMPTS_AT_UNPROVEN_ENDPOINT = 8;

export interface RetryOptions {
  table: string | undefined;
  deadline: number;
  signal: CancelSignal | undefined;
}

interface Queue {
  /** Each function releases one waiting call. The oldest comes first. */
  waiting: Set<() => void>;
  probes: NodeJS.Timeout;
}

/**
 * Decides whether and when a failed call is retried. A retry costs a token, and only successful calls earn tokens. When
 * there is no token, a call waits in its table's queue, which releases a few calls a second to probe the table. So
 * retries add little load during an outage, and calls whose deadline is later than the outage still succeed.
 */
export class RetryPolicy {
  private tokens = MAX_RETRY_TOKENS;
  private readonly queues = new Map<string | undefined, Queue>();
  private isEndpointProven = false;
  private closed = false;

  constructor(private readonly maxAttempts: number | undefined) {}

  succeeded(table: string | undefined, attempt: number): void {
    this.isEndpointProven = true;
    this.tokens = Math.min(MAX_RETRY_TOKENS, this.tokens + (attempt > 1 ? TOKENS_PER_RECOVERY : TOKENS_PER_SUCCESS));
    while (this.tokens >= 1 && this.releaseOne(table)) this.tokens--;
  }

  /** Waits until the next attempt may be sent. False if there should be none. */
  async pauseAfter(error: TablestoreError, attempt: number, options: RetryOptions): Promise<boolean> {
    if (!(isRepeatable(error.operation) ? error.transient : error.safeToRepeat)) return false;
    const pauseMs = backoffMs(attempt, error.throttled);
    // A write that is sent too late for its answer would turn a certain failure into an unknown outcome.
    const deadline = options.deadline - (isRepeatable(error.operation) ? 0 : WRITE_ANSWER_MS);
    if (Date.now() + pauseMs >= deadline) return false;
    // Neither the fixed rate of table operations nor another transaction's lock is a sign of an outage.
    const costsToken = !error.tableOperationsThrottled && error.code !== 'OTSRowOperationConflict';
    this.isEndpointProven ||= error.requestId !== undefined && error.code.startsWith('OTS');
    const maxAttempts = this.maxAttempts ?? (this.isEndpointProven ? Infinity : ATTEMPTS_AT_UNPROVEN_ENDPOINT);
    if (!error.tableOperationsThrottled && attempt >= maxAttempts) return false;

    await unlessAborted(sleep(pauseMs), options.signal);
    if (costsToken && !this.closed) {
      if (this.tokens >= 1) this.tokens--;
      else if (!(await this.waitInQueue(options))) return false;
    }
    return Date.now() < deadline;
  }

  /** Releases every waiting call. Each then fails, because the client is closed. */
  close(): void {
    this.closed = true;
    for (const table of this.queues.keys()) while (this.releaseOne(table));
  }

  private waitInQueue({ table, deadline, signal }: RetryOptions): Promise<boolean> {
    if (signal?.aborted) throw signal.reason;
    const queue = this.queues.get(table) ?? {
      waiting: new Set(),
      probes: setInterval(() => this.releaseOne(table), PROBE_INTERVAL_MS),
    };
    this.queues.set(table, queue);
    return new Promise((resolve, reject) => {
      const leave = (isReleased: boolean): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', giveUp);
        if (queue.waiting.delete(go) && queue.waiting.size === 0) {
          clearInterval(queue.probes);
          this.queues.delete(table);
        }
        if (signal?.aborted) reject(signal.reason);
        else resolve(isReleased);
      };
      const go = (): void => leave(true);
      const giveUp = (): void => leave(false);
      const timer = setTimeout(giveUp, timerMs(deadline - Date.now()));
      signal?.addEventListener('abort', giveUp);
      queue.waiting.add(go);
    });
  }

  private releaseOne(table: string | undefined): boolean {
    const go = this.queues.get(table)?.waiting.values().next().value;
    go?.();
    return go !== undefined;
  }
}

/** Exponential backoff: a pause that doubles with each attempt, up to a limit. */
export const doublingMs = (attempt: number, { first, most }: typeof PAUSE_MS): number =>
  Math.min(most, first * 2 ** (attempt - 1));

/** Exponential backoff with jitter, so that calls which failed together are not retried together. */
export function backoffMs(attempt: number, throttled = true): number {
  return doublingMs(attempt, throttled ? THROTTLED_PAUSE_MS : PAUSE_MS) * (0.5 + Math.random() / 2);
}

/** Settles as `work` does, or as `onTimeout` does if `work` is still pending after `ms`. */
export function withTimeout<T>(work: T | Promise<T>, ms: number, onTimeout: () => T | Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, timerMs(ms)))).then(onTimeout);
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}

/** Settles as `work` does, or rejects as soon as the signal aborts. */
export function unlessAborted<T>(work: Promise<T>, signal: CancelSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
