import type { Position } from '../../protocol/key-order.js';

/** How far back a subscription can begin. */
export const MAX_SINCE_AGE_MS = 10 * 60_000;
const MAX_BYTES = 32 * 1024 * 1024;
const BYTES_PER_ENTRY = 96;

export interface KeyChange {
  readonly position: Position;
  readonly time: number;
}

interface Entry extends KeyChange {
  /**
   * The latest time among this entry and all earlier entries. Shards are not ordered with each other, so `time` can go
   * backward.
   */
  readonly latest: number;
}

/** The keys that a table's recent writes changed, for subscribers who start from a past time. It stores no rows. */
export class ChangeLog {
  private entries: Entry[] = [];
  private bytes = 0;
  /** False if changes before `from` can no longer be added, because the stream has a gap or the log is full. */
  canBackfill = true;

  /** The log holds every change from the time `from` onward. */
  constructor(public from: number) {}

  append({ position, time }: KeyChange): void {
    this.entries.push({ position, time, latest: Math.max(time, this.entries.at(-1)?.latest ?? time) });
    this.bytes += BYTES_PER_ENTRY + position.length;
  }

  /** Adds the entries of an earlier log, which must end where this log begins. */
  prepend(earlier: ChangeLog): void {
    const { entries } = this;
    Object.assign(this, earlier);
    for (const entry of entries) this.append(entry);
  }

  /** Drops old entries. It drops many at a time, because each removal moves all the remaining entries. */
  trim(now: number): void {
    const isOverSize = this.bytes > MAX_BYTES;
    const oldest = now - MAX_SINCE_AGE_MS;
    if (!isOverSize && (this.entries[0]?.latest ?? now) > oldest - MAX_SINCE_AGE_MS / 10) return;
    const count = isOverSize
      ? this.entries.length >> 2
      : this.entries.findLastIndex(({ latest }) => latest < oldest) + 1;
    for (const { position, latest } of this.entries.splice(0, count)) {
      this.bytes -= BYTES_PER_ENTRY + position.length;
      this.from = Math.max(this.from, latest + 1);
    }
    if (isOverSize) this.canBackfill = false;
  }

  *since(time: number): Generator<Position> {
    const { entries } = this;
    for (let at = entries.findLastIndex(({ latest }) => latest < time) + 1; at < entries.length; at++) {
      const entry = entries[at] as Entry;
      if (entry.time >= time) yield entry.position;
    }
  }
}
