import type { ShardProgress } from './shard-reader.js';
import type { Shard } from './stream-calls.js';

// How long a split's second child is waited for, in case the service ever gives a shard only one child.
const SIBLING_WAIT_MS = 10_000;

interface TrackedShard extends Shard {
  state: 'waiting' | 'reading' | 'ended';
  /** Whether all its records from here on are wanted, whatever their times. Its children inherit that. */
  hasReachedSince: boolean;
  watermark: number;
  endedAt?: number;
}

/** Tracks parents and children, to know which shards may be read now and how far the whole stream has been read. */
export class ShardLineage {
  private readonly shards = new Map<string, TrackedShard>();
  /** Shards that have ended, and whose children have not all been listed. */
  private readonly childless = new Set<TrackedShard>();
  private readonly reading = new Set<TrackedShard>();

  constructor(private lastWatermark: number) {}

  /** Whether writes are going to shards that have not been listed. */
  get lacksShards(): boolean {
    return this.childless.size > 0 || this.reading.size === 0;
  }

  /** Takes a new list of all shards. Returns false if a shard expired before it was read to its end. */
  update(listed: readonly Shard[]): boolean {
    // A shard that was not in the first list was made after the reading began.
    const hasReachedSince = this.shards.size > 0;
    const listedIds = new Set(listed.map(({ id }) => id));
    for (const { id, state } of this.shards.values()) {
      if (listedIds.has(id)) continue;
      if (state !== 'ended') return false;
      this.shards.delete(id);
    }
    for (const shard of listed) {
      if (!this.shards.has(shard.id))
        this.shards.set(shard.id, { ...shard, state: 'waiting', hasReachedSince, watermark: 0 });
    }
    for (const shard of this.childless) if (this.hasAllChildren(shard)) this.childless.delete(shard);
    return true;
  }

  /** Returns the shards to start reading now. Reading a child only after its parents keeps each key's writes in order. */
  start(): Pick<TrackedShard, 'id' | 'hasReachedSince'>[] {
    const hasEnded = (id: string): boolean => (this.shards.get(id)?.state ?? 'ended') === 'ended';
    const due = [...this.shards.values()].filter(
      ({ state, parentIds }) => state === 'waiting' && parentIds.every(hasEnded),
    );
    for (const shard of due) {
      shard.state = 'reading';
      shard.hasReachedSince ||= shard.parentIds.some((id) => this.shards.get(id)?.hasReachedSince);
      this.reading.add(shard);
    }
    return due;
  }

  advance(id: string, { records, watermark, hasEnded }: ShardProgress): void {
    const shard = this.shards.get(id) as TrackedShard;
    shard.watermark = watermark;
    shard.hasReachedSince ||= records.length > 0;
    if (!hasEnded) return;
    shard.endedAt = performance.now();
    shard.state = 'ended';
    this.reading.delete(shard);
    if (!this.hasAllChildren(shard)) this.childless.add(shard);
  }

  /** The watermark of the slowest shard. Call `start` first: a waiting shard is ignored, as it is later than its parents. */
  watermark(): number {
    const watermarks = [...this.reading, ...this.childless].map(({ watermark }) => watermark);
    if (watermarks.length > 0) this.lastWatermark = Math.max(this.lastWatermark, Math.min(...watermarks));
    return this.lastWatermark;
  }

  /** A split leaves two children, and a merge leaves one child with two parents. */
  private hasAllChildren({ id, endedAt = Infinity }: TrackedShard): boolean {
    const children = [...this.shards.values()].filter(({ parentIds }) => parentIds.includes(id));
    const expected = performance.now() - endedAt < SIBLING_WAIT_MS ? 2 : 1;
    return children.length >= expected || children.some(({ parentIds }) => parentIds.length > 1);
  }
}
