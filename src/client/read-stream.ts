import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { TablestoreError } from './errors.js';
import type { CallOptions } from './options.js';
import { millisecondsOf, type Time } from './rows.js';
import { ShardLineage } from './shard-lineage.js';
import { CLOCK_SKEW_MS, MOST_SEEK_LEAD_MS, ShardReader, type StreamReading, streamTime } from './shard-reader.js';
import type { EncodedRecord } from './stream-calls.js';
import { describeStream } from './stream-calls.js';
import { type TableStream, toDescription } from './tables.js';
import { backoffMs } from './transport/retry.js';
import type { Transport } from './transport/transport.js';

export interface StreamOptions extends Omit<CallOptions, 'deadline'> {
  /** A watermark to go on from, or another time by the service's clock. Default: a few seconds ago. */
  since?: Time;
  /** The pause between polls of a shard, which grows from `busy` to `idle` as it stays quiet. Default 100 and 750. */
  pollMs?: { busy: number; idle: number };
  /** Hears of each call that failed for a passing reason in spite of the client's retries. It is sent again. */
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
): AsyncGenerator<StreamBatch, never> {
  const wanted = given === undefined ? Infinity : Number(millisecondsOf(given));
  const stream = await streamOfTable(transport, table, { signal, meter });
  checkWasOn(table, stream, wanted);
  // A later time comes from a clock that is ahead, and would skip writes that are yet to be made.
  const since = Math.min(wanted, streamTime(transport));

  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const abort = (): void => ending.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  try {
    const reading = { transport, table, stream, since, pollMs, options: { signal: ending.signal, meter } };
    const reader = new StreamReader(reading, onFailure);
    for (;;) yield await reader.next();
  } finally {
    signal?.removeEventListener('abort', abort);
    ending.abort();
  }
}

export interface StreamBatch<Item = EncodedRecord> {
  /** The writes to one key come in their order, and each once. Writes to different partition key values have no order. */
  records: Item[];
  /** Every record from `since` up to this time is in this batch or an earlier one. It never falls. Epoch milliseconds. */
  watermark: number;
}

// The service allows ten table operations a second, and an ended shard prompts a list anyway.
const LIST_INTERVAL_MS = 30_000;

/** Keeps one call under way for each shard. Answers wait for `next`, so a slow consumer holds one page of each. */
export class StreamReader {
  private readonly lineage: ShardLineage;
  /** What is left to do for each call that has ended, in the order of their ends. */
  private readonly arrivals: (() => EncodedRecord[])[] = [];
  private wake: (() => void) | undefined;
  private watermark: number | undefined;
  private isListing = false;
  private listedAt = -Infinity;
  private listsInVain = 0;
  /** As the first list gave it. A stream that is turned on again may keep its id. */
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
      const records = this.arrivals.shift()?.() ?? [];
      this.listIfDue();
      const watermark = this.lineage.watermark();
      if (records.length > 0 || watermark !== this.watermark) {
        this.watermark = watermark;
        return { records, watermark };
      }
      // An abort ends the calls under way, and so this wait.
      if (this.arrivals.length === 0) await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  private startShards(): void {
    for (const { id, hasReachedSince } of this.lineage.start()) {
      this.readOn(id, new ShardReader(this.reading, id, hasReachedSince));
    }
  }

  private readOn(id: string, shard: ShardReader): void {
    this.launch(
      () => shard.read(),
      (progress) => {
        this.lineage.advance(id, progress);
        if (progress.hasEnded) this.startShards();
        else this.readOn(id, shard);
        return progress.records;
      },
    );
  }

  private listIfDue(): void {
    if (!this.lineage.lacksShards) this.listsInVain = 0;
    if (this.isListing || !(this.lineage.lacksShards || performance.now() - this.listedAt >= LIST_INTERVAL_MS)) return;
    this.isListing = true;
    const { transport, table, stream, options } = this.reading;
    const pauseMs = this.listsInVain > 0 ? backoffMs(this.listsInVain, true) : 0;
    this.listsInVain++;
    this.launch(
      () => sleep(pauseMs, undefined, options).then(() => describeStream(transport, stream.id, options)),
      ({ shards, active, enabledAt }) => {
        this.isListing = false;
        this.listedAt = performance.now();
        this.createdAt ??= enabledAt;
        if (enabledAt !== this.createdAt) throw replaced(table);
        if (active && !this.lineage.update(shards)) throw trimmed(table);
        this.startShards();
        return [];
      },
    );
  }

  private launch<Result>(call: () => Promise<Result>, take: (result: Result) => EncodedRecord[]): void {
    const arrive = (rest: () => EncodedRecord[]): void => {
      this.arrivals.push(rest);
      this.wake?.();
    };
    this.patiently(call).then(
      (result) => arrive(() => take(result)),
      (error: unknown) =>
        arrive(() => {
          throw error;
        }),
    );
  }

  private async patiently<Result>(call: () => Promise<Result>): Promise<Result> {
    const explained = async (error: unknown): Promise<never> => {
      if (error instanceof TablestoreError && !error.transient) await checkForGap(this.reading, error);
      throw error;
    };
    for (let attempt = 1; ; attempt++) {
      try {
        return await call().catch(explained);
      } catch (error) {
        if (!(error instanceof TablestoreError && error.transient)) throw error;
        this.onFailure?.(error);
        await sleep(backoffMs(attempt, true), undefined, this.reading.options);
      }
    }
  }
}

// The ways in which a stream can lack writes that its reader has not seen.

const HOUR_MS = 3_600_000;

const gap = (code: string, message: string, cause?: unknown): TablestoreError =>
  new TablestoreError(code, message, { operation: 'GetStreamRecord', cause });

export function trimmed(table: string, cause?: unknown): TablestoreError {
  const message = `Unread records of the stream of "${table}" may have expired. Read the table again, and its stream from now.`;
  return gap('StreamTrimmed', message, cause);
}

export function replaced(table: string, cause?: unknown): TablestoreError {
  const message = `The stream of "${table}" has not been on all the time. Read the table again, and its stream from now.`;
  return gap('StreamReplaced', message, cause);
}

export async function streamOfTable(transport: Transport, table: string, options: CallOptions): Promise<TableStream> {
  const { stream } = toDescription(await transport.call('DescribeTable', { tableName: table }, options));
  if (stream) return stream;
  throw gap('StreamOff', `The stream of "${table}" is off. Turn it on in the console, or with updateTable's "stream".`);
}

/** Watermarks run behind by the skew, so one taken just after the stream was turned on lies before that. */
export function checkWasOn(table: string, stream: TableStream, since: number): void {
  if (since + CLOCK_SKEW_MS < stream.enabledAt) throw replaced(table);
}

/** A seek to an expired time may give the oldest record and no error, so the reader keeps clear of that time itself. */
export function checkIsKept({ transport, table, stream }: StreamReading, watermark: number): void {
  if (watermark - MOST_SEEK_LEAD_MS < streamTime(transport) - stream.expirationHours * HOUR_MS) throw trimmed(table);
}

/** The codes for a stream that has gone are not known, so after a lasting failure the table is asked. Throws a gap. */
export async function checkForGap(reading: StreamReading, failure: TablestoreError): Promise<void> {
  const { transport, table, stream, options } = reading;
  const { id, enabledAt } = await streamOfTable(transport, table, options);
  if (id !== stream.id || enabledAt !== stream.enabledAt) throw replaced(table, failure);
  if (failure.code === 'OTSTrimmedDataAccess') throw trimmed(table, failure);
}
