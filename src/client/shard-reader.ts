import { setTimeout as sleep } from 'node:timers/promises';
import { type EncodedRecord, getShardIterator, getStreamRecord, type ShardPage } from './stream-calls.js';
import type { TableStream } from './tables.js';
import type { CallOptions } from './transport/options.js';
import type { Transport } from './transport/transport.js';

/** The assumed maximum difference between a record's time and the service's clock when the record becomes readable. */
export const CLOCK_SKEW_MS = 5000;

/**
 * A safe time from which to follow a stream: any write that a read sent now does not see has this time or a later one.
 * The time comes from the service's earlier answers, so it needs no call and does not depend on this machine's clock.
 */
export function streamTime(transport: Transport): number {
  return transport.serviceTime() - CLOCK_SKEW_MS;
}

/**
 * A stream's head is the place of its next write.
 * - `fromHead` skips the records that are already there. Once the watermark has moved, no later write is missed.
 * - `toHead` is for a reader that stops there: its watermark is Infinity once it has reached the head of every shard.
 */
export type StreamMode = 'fromHead' | 'toHead';

/** What the readers of one stream's shards share. */
export interface StreamReading {
  transport: Transport;
  table: string;
  stream: TableStream;
  since: number;
  mode: StreamMode | undefined;
  pollMs: { busy: number; idle: number };
  options: CallOptions & { signal: AbortSignal };
}

export interface ShardProgress {
  records: EncodedRecord[];
  /** No future record of this shard has an earlier time than this. */
  watermark: number;
  hasEnded: boolean;
}

// A seek may land after its target by an unknown amount, so the vendor's own reader seeks ten minutes early.
// That is a lot to read in a busy table. So shorter leads are tried first, and a seek is kept if it landed early enough.
export const MAX_SEEK_LEAD_MS = 600_000;
const SEEK_LEADS_MS = [15_000, 90_000, MAX_SEEK_LEAD_MS];
// The pause between polls is this share of the time for which the shard has been quiet.
const PAUSE_PER_QUIET_MS = 1 / 20;

/** Reads one shard from `since` to its end. After a failed `read`, the next `read` continues from the same place. */
export class ShardReader {
  private iterator: string | undefined;
  /** The seek leads that are left to try. Empty once the iterator is known to skip no record. */
  private leadsMs: number[];
  private watermark = -Infinity;
  private lastRecordAt = performance.now();
  private pauseMs = 0;

  /** @param hasReachedSince Whether all of the shard's records are wanted, whatever their times. */
  constructor(
    private readonly reading: StreamReading,
    private readonly shardId: string,
    private hasReachedSince: boolean,
  ) {
    // `since` lags behind the present by the clock skew, so a negative lead of that size seeks to the present.
    const leadsMs = reading.mode === 'fromHead' ? [-CLOCK_SKEW_MS] : [...SEEK_LEADS_MS];
    this.leadsMs = hasReachedSince ? [] : leadsMs;
  }

  /** Waits for the polling pause, if there is one, and reads the next page. */
  async read(): Promise<ShardProgress> {
    const { transport, table, options } = this.reading;
    if (this.pauseMs > 0) await sleep(this.pauseMs, undefined, options);
    this.iterator ??= await this.seek();
    const { iterator } = this;
    const sentAt = streamTime(transport);
    const page = iterator === undefined ? undefined : await getStreamRecord(transport, table, iterator, options);
    const { records = [], next, mayHaveMore } = page ?? {};
    // Without `mayHaveMore`, an empty page with a new iterator may be in the middle of the shard.
    const isCaughtUp = records.length === 0 && !(mayHaveMore ?? next !== iterator);

    if (records[0] && records[0].time < this.reading.since - CLOCK_SKEW_MS) this.leadsMs = [];
    if (this.leadsMs.length > 1 && (records[0] || isCaughtUp || next === undefined)) {
      this.leadsMs.shift();
      this.iterator = undefined;
      this.pauseMs = 0;
      return this.read();
    }

    this.iterator = next;
    if (page) this.pauseMs = this.pauseAfter(page, next !== iterator);
    for (const { time } of records) this.watermark = Math.max(this.watermark, time - CLOCK_SKEW_MS);
    if (isCaughtUp && next !== undefined)
      this.watermark = this.reading.mode === 'toHead' ? Infinity : Math.max(this.watermark, sentAt);
    return { records: this.fromSince(records), watermark: this.watermark, hasEnded: next === undefined };
  }

  private seek(): Promise<string | undefined> {
    const { transport, stream, since, options } = this.reading;
    const time = since - (this.leadsMs[0] ?? Infinity);
    const isFromOldest = time <= stream.enabledAt;
    if (isFromOldest) this.leadsMs = [];
    return getShardIterator(transport, stream.id, this.shardId, { ...options, time: isFromOldest ? undefined : time });
  }

  private pauseAfter({ records, mayHaveMore }: ShardPage, hasMoved: boolean): number {
    const { busy, idle } = this.reading.pollMs;
    if (records.length > 0) this.lastRecordAt = performance.now();
    // Only an empty page proves that the head has been reached.
    if (this.reading.mode === 'toHead' && records.length > 0) return 0;
    if (mayHaveMore ?? records.length > 0) return hasMoved ? 0 : Math.min(busy, 10);
    return Math.min(idle, Math.max(busy, (performance.now() - this.lastRecordAt) * PAUSE_PER_QUIET_MS));
  }

  /** Record times can go backwards, so every record after the first wanted record is wanted too. */
  private fromSince(records: EncodedRecord[]): EncodedRecord[] {
    if (this.hasReachedSince) return records;
    const first = records.findIndex(({ time }) => time >= this.reading.since);
    this.hasReachedSince = first >= 0;
    return this.hasReachedSince ? records.slice(first) : [];
  }
}
