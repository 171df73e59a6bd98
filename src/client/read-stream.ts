import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { millisecondsOf, type Time } from './rows.js';
import { ShardLineage } from './shard-lineage.js';
import {
  CLOCK_SKEW_MS,
  MAX_SEEK_LEAD_MS,
  ShardReader,
  type StreamMode,
  type StreamReading,
  streamTime,
} from './shard-reader.js';
import { describeStream, type EncodedRecord } from './stream-calls.js';
import { describeTable, type TableStream } from './tables.js';
import { TablestoreError } from './transport/errors.js';
import type { CallOptions } from './transport/options.js';
import { backoffMs } from './transport/retry.js';
import type { Transport } from './transport/transport.js';

export interface StreamOptions extends Omit<CallOptions, 'deadline'> {
  /** A watermark to resume from, or another time by the service's clock. Default: a few seconds ago. */
  since?: Time;
  /** The pause between polls of a shard, which grows from `busy` to `idle` as it stays quiet. Default 100 and 750. */
  pollMs?: { busy: number; idle: number };
  /** Called for each temporary failure that outlasted the client's retries. The call is then sent again. */
  onFailure?: (error: TablestoreError) => void;
}

const POLL_MS = { busy: 100, idle: 750 };

/**
 * Follows a table's stream until the signal aborts or the loop is left. The first batch is empty, and shows that the
 * stream reaches back to `since`. Where records may be missing, throws StreamTrimmed, StreamReplaced or StreamOff.
 */
export async function* readStream(
  transport: Transport,
  table: string,
  { since: given, pollMs = POLL_MS, signal, meter, onFailure }: StreamOptions = {},
  mode?: StreamMode,
): AsyncGenerator<StreamBatch, never> {
  const wanted = given === undefined ? Infinity : Number(millisecondsOf(given));
  const stream = await streamOfTable(transport, table, { signal, meter });
  checkWasOn(table, stream, wanted);
  // A time in the future comes from a clock that is ahead. Using that time would skip writes that are still to come.
  const since = Math.min(wanted, streamTime(transport));

  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const abort = (): void => controller.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  try {
    const reading = { transport, table, stream, since, mode, pollMs, options: { signal: controller.signal, meter } };
    const reader = new StreamReader(reading, onFailure);
    for (;;) yield await reader.next();
  } finally {
    signal?.removeEventListener('abort', abort);
    controller.abort();
  }
}

export interface StreamBatch<Item = EncodedRecord> {
  /** The writes to one key come in order, and each comes once. Writes to different partition key values have no order. */
  records: Item[];
  /** Every record from `since` up to this time is in this batch or an earlier one. It never decreases. Epoch milliseconds. */
  watermark: number;
}

// The service allows ten table operations a second, and the shards are also listed whenever one ends.
const LIST_INTERVAL_MS = 30_000;

/** Keeps one call in flight for each shard. Answers wait for `next`, so a slow consumer holds one page of each shard. */
class StreamReader {
  private readonly lineage: ShardLineage;
  /** A handler for each call that has finished, in the order in which the calls finished. */
  private readonly finishedCalls: (() => EncodedRecord[])[] = [];
  private wake: (() => void) | undefined;
  private watermark: number | undefined;
  private isListing = false;
  private listedAt = -Infinity;
  private listAttempts = 0;
  /** The stream's creation time in the first list. A stream that is turned on again may keep its id, but not this time. */
  private createdAt: number | undefined;

  constructor(
    private readonly reading: StreamReading,
    private readonly onFailure: ((error: TablestoreError) => void) | undefined,
  ) {
    this.lineage = new ShardLineage(reading.since);
  }

  async next(): Promise<StreamBatch> {
    for (;;) {
      this.reading.options.signal.throwIfAborted();
      checkIsKept(this.reading, this.watermark ?? this.reading.since);
      const records = this.finishedCalls.shift()?.() ?? [];
      this.listIfDue();
      const watermark = this.lineage.watermark();
      if (records.length > 0 || watermark !== this.watermark) {
        this.watermark = watermark;
        return { records, watermark };
      }
      // An abort ends the calls in flight, which ends this wait too.
      if (this.finishedCalls.length === 0) await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  private startShards(): void {
    for (const { id, hasReachedSince } of this.lineage.start()) {
      this.readNextPage(id, new ShardReader(this.reading, id, hasReachedSince));
    }
  }

  private readNextPage(id: string, shard: ShardReader): void {
    this.launch(
      () => shard.read(),
      (progress) => {
        this.lineage.advance(id, progress);
        if (progress.hasEnded) this.startShards();
        else this.readNextPage(id, shard);
        return progress.records;
      },
    );
  }

  private listIfDue(): void {
    if (!this.lineage.lacksShards) this.listAttempts = 0;
    if (this.isListing || !(this.lineage.lacksShards || performance.now() - this.listedAt >= LIST_INTERVAL_MS)) return;
    this.isListing = true;
    const { transport, table, stream, options } = this.reading;
    const pauseMs = this.listAttempts > 0 ? backoffMs(this.listAttempts) : 0;
    this.listAttempts++;
    this.launch(
      () => sleep(pauseMs, undefined, options).then(() => describeStream(transport, stream.id, options)),
      ({ shards, active, enabledAt }) => {
        this.isListing = false;
        this.listedAt = performance.now();
        this.createdAt ??= enabledAt;
        if (enabledAt !== this.createdAt) throw replacedError(table);
        if (active && !this.lineage.update(shards)) throw trimmedError(table);
        this.startShards();
        return [];
      },
    );
  }

  private launch<Result>(call: () => Promise<Result>, onResult: (result: Result) => EncodedRecord[]): void {
    const finish = (handle: () => EncodedRecord[]): void => {
      this.finishedCalls.push(handle);
      this.wake?.();
    };
    this.withRetries(call).then(
      (result) => finish(() => onResult(result)),
      (error: unknown) =>
        finish(() => {
          throw error;
        }),
    );
  }

  private async withRetries<Result>(call: () => Promise<Result>): Promise<Result> {
    const checkAndRethrow = async (error: unknown): Promise<never> => {
      if (error instanceof TablestoreError && !error.transient) await checkForGap(this.reading, error);
      throw error;
    };
    for (let attempt = 1; ; attempt++) {
      try {
        return await call().catch(checkAndRethrow);
      } catch (error) {
        if (!(error instanceof TablestoreError && error.transient)) throw error;
        this.onFailure?.(error);
        await sleep(backoffMs(attempt), undefined, this.reading.options);
      }
    }
  }
}

// A gap means that the stream no longer holds some writes that its reader has not seen.

const HOUR_MS = 3_600_000;

const gapError = (code: string, message: string, cause?: unknown): TablestoreError =>
  new TablestoreError(code, message, { operation: 'GetStreamRecord', cause });

function trimmedError(table: string, cause?: unknown): TablestoreError {
  const message = `Unread records of the stream of "${table}" may have expired. Read the table again, and its stream from now.`;
  return gapError('StreamTrimmed', message, cause);
}

function replacedError(table: string, cause?: unknown): TablestoreError {
  const message = `The stream of "${table}" has not been on all the time. Read the table again, and its stream from now.`;
  return gapError('StreamReplaced', message, cause);
}

async function streamOfTable(transport: Transport, table: string, options: CallOptions): Promise<TableStream> {
  const { stream } = await describeTable(transport, table, options);
  if (stream) return stream;
  throw gapError(
    'StreamOff',
    `The stream of "${table}" is off. Turn it on in the console, or with updateTable's "stream".`,
  );
}

/** A watermark lags by the clock skew, so the first watermarks of a stream are earlier than its `enabledAt`. */
function checkWasOn(table: string, stream: TableStream, since: number): void {
  if (since + CLOCK_SKEW_MS < stream.enabledAt) throw replacedError(table);
}

/** A seek to an expired time may return the oldest record and no error, so the reader checks the time itself. */
function checkIsKept({ transport, table, stream }: StreamReading, watermark: number): void {
  if (watermark - MAX_SEEK_LEAD_MS < streamTime(transport) - stream.expirationHours * HOUR_MS)
    throw trimmedError(table);
}

/** Throws if a permanent failure means a gap. The error codes for a removed stream are unknown, so this asks the table. */
async function checkForGap(reading: StreamReading, failure: TablestoreError): Promise<void> {
  const { transport, table, stream, options } = reading;
  const { id, enabledAt } = await streamOfTable(transport, table, options);
  if (id !== stream.id || enabledAt !== stream.enabledAt) throw replacedError(table, failure);
  if (failure.code === 'OTSTrimmedDataAccess') throw trimmedError(table, failure);
}
