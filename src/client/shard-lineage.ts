import type { ShardProgress } from './shard-reader.js';
import type { Shard } from './stream-calls.js';

// How long a split's second child is waited for, in case the service ever gives a shard only one.
const SIBLING_WAIT_MS = 10_000;

interface Tracked extends Shard {
  state: 'waiting' | 'reading' | 'ended';
  /** Whether all its records from here on are wanted, whatever their dates. Its children inherit that. */
  hasReachedSince: boolean;
  watermark: number;
  endedAt?: number;
}

/** Which shards may be read, and how far the stream as a whole has been. */
export class ShardLineage {
  private readonly shards = new Map<string, Tracked>();
  /** Shards that have ended, and whose children have not all been listed. */
  private readonly childless = new Set<Tracked>();
  private readonly reading = new Set<Tracked>();

  constructor(private lastWatermark: number) {}

  /** Whether writes are going to shards that have not been listed. */
  get lacksShards(): boolean {
    return this.childless.size > 0 || this.reading.size === 0;
  }

  /** Takes in a list of all shards. False if one has expired unread. */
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

  /** The shards whose turn has come. Reading a child only after its parents keeps each key's writes in order. */
  start(): Pick<Tracked, 'id' | 'hasReachedSince'>[] {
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
    const shard = this.shards.get(id) as Tracked;
    shard.watermark = watermark;
    shard.hasReachedSince ||= records.length > 0;
    if (!hasEnded) return;
    shard.endedAt = performance.now();
    shard.state = 'ended';
    this.reading.delete(shard);
    if (!this.hasAllChildren(shard)) this.childless.add(shard);
  }

  /** That of the slowest shard. Ask after `start`: a shard that waits has only records later than its parents'. */
  watermark(): number {
    const watermarks = [...this.reading, ...this.childless].map(({ watermark }) => watermark);
    if (watermarks.length > 0) this.lastWatermark = Math.max(this.lastWatermark, Math.min(...watermarks));
    return this.lastWatermark;
  }

  /** A split leaves two children, and a merge one with two parents. */
  private hasAllChildren({ id, endedAt = Infinity }: Tracked): boolean {
    const children = [...this.shards.values()].filter(({ parentIds }) => parentIds.includes(id));
    const expected = performance.now() - endedAt < SIBLING_WAIT_MS ? 2 : 1;
    return children.length >= expected || children.some(({ parentIds }) => parentIds.length > 1);
  }
}
