import { setImmediate as nextTurn } from 'node:timers/promises';
import { countBefore, type Position, splitPosition } from '../../protocol/key-order.js';
import { Memo } from '../memo.js';
import type { Run } from '../range/run.js';
import { someRunHolds } from './run-index.js';

/** How far back a subscription can begin. */
export const MAX_SINCE_AGE_MS = 10 * 60_000;
const MAX_BYTES = 48 * 1024 * 1024;
const BYTES_PER_ENTRY = 160;
/** Adding this many changes to the log or to its lists takes a few milliseconds. */
export const CHANGES_PER_TURN = 5000;

export interface KeyChange {
  readonly position: Position;
  time: number;
}

export interface Entry extends KeyChange {
  /** The entry's place in the log. It never changes, so a subscriber can remember its own place by it. */
  readonly serial: number;
  /** A later entry for the same key, if there is one. */
  next: Entry | undefined;
}

/**
 * The keys that a table's recent writes changed, in the order in which they arrived. It stores no rows. The entries are
 * also listed by the leading values of their keys, so that reading the changes of one range skips those of the others.
 */
export class ChangeLog {
  /** The serial of the newest entry that was dropped. */
  lastDropped = -Infinity;
  /** False if changes before `from` can no longer be added, because the stream has a gap or the log is full. */
  canBackfill = true;
  private entries: Entry[] = [];
  private first = 1;
  private bytes = 0;
  private readonly newest = new Map<Position, Entry>();
  /** For each number of leading key values that some subscriber's range has fixed, the entries by those values. */
  private readonly lists = new Map<number, Map<Position, Entry[]>>();
  private readonly indexing = new Memo<number>();

  /**
   * @param from The log holds every change from this time onward.
   * @param last The serial of the newest entry.
   */
  constructor(
    public from: number,
    public last = 0,
  ) {}

  /** Whether these changes would fit beside those that the log has. */
  hasRoomFor(changes: number, positionBytes: number): boolean {
    return this.bytes + changes * BYTES_PER_ENTRY + positionBytes <= MAX_BYTES;
  }

  /** The newest entry for a key. A row that is read after it has arrived is up to date until there is a newer one. */
  newestFor(entry: Entry): Entry {
    return this.newest.get(entry.position) ?? entry;
  }

  append({ position, time }: KeyChange): Entry {
    const previous = this.newest.get(position);
    // A stream's times can go backward. An entry stands for the earlier ones of its key, so it must not seem older.
    const entry = { position, time: Math.max(time, previous?.time ?? time), serial: ++this.last, next: undefined };
    if (previous) previous.next = entry;
    this.newest.set(position, entry);
    this.bytes += BYTES_PER_ENTRY + position.length;
    this.entries.push(entry);
    for (const [depth, lists] of this.lists) addTo(lists, depth, entry);
    return entry;
  }

  /** Adds changes that came just before the log's first one. */
  prepend(changes: readonly KeyChange[]): void {
    const added: Entry[] = [];
    for (const { position, time } of changes.toReversed()) {
      const later = this.newest.get(position);
      if (later) {
        later.time = Math.max(later.time, time);
        continue;
      }
      const entry = { position, time, serial: --this.first, next: undefined };
      this.newest.set(position, entry);
      this.bytes += BYTES_PER_ENTRY + position.length;
      added.push(entry);
    }
    this.entries = added.reverse().concat(this.entries);
    for (const [depth, lists] of this.lists) {
      for (const [prefix, list] of listsOf(added, depth)) lists.set(prefix, list.concat(lists.get(prefix) ?? []));
    }
  }

  /** Drops old entries. It drops many at a time, because each removal moves all the remaining entries. */
  trim(now: number): void {
    const { entries } = this;
    const isOverSize = this.bytes > MAX_BYTES;
    const oldest = now - MAX_SINCE_AGE_MS;
    if (!isOverSize && (entries[0]?.time ?? now) > oldest - MAX_SINCE_AGE_MS / 10) return;
    const firstKept = isOverSize ? entries.length >> 3 : entries.findIndex(({ time }) => time >= oldest);
    for (const { position, time, serial, next } of entries.splice(0, firstKept < 0 ? entries.length : firstKept)) {
      this.bytes -= BYTES_PER_ENTRY + position.length;
      this.lastDropped = serial;
      if (next) continue;
      this.newest.delete(position);
      this.from = Math.max(this.from, time + 1);
    }
    this.canBackfill = false;
    for (const lists of this.lists.values()) {
      for (const [prefix, list] of lists) {
        list.splice(0, firstAfter(list, this.lastDropped));
        if (list.length === 0) lists.delete(prefix);
      }
    }
  }

  /** Yields the entries in the runs that are later than a serial. They are in order only within each list. */
  *after(serial: number, runs: readonly Run[]): Generator<Entry> {
    for (const list of this.listsFor(runs)) {
      for (let at = firstAfter(list, serial); at < list.length; at++) {
        const entry = list[at] as Entry;
        if (someRunHolds(runs, entry.position)) yield entry;
      }
    }
  }

  /** How many entries `after` would look at. */
  countAfter(serial: number, runs: readonly Run[]): number {
    return this.listsFor(runs).reduce((count, list) => count + list.length - firstAfter(list, serial), 0);
  }

  /** Makes the lists for these runs over several turns of the event loop. Otherwise their first use makes them in one. */
  async index(runs: readonly Run[]): Promise<void> {
    const depth = depthOf(runs);
    if (depth > 0 && depth < Infinity) await this.indexing.get(depth, () => this.makeLists(depth));
  }

  private async makeLists(depth: number): Promise<void> {
    const { entries, lastDropped } = this;
    const lists = new Map<Position, Entry[]>();
    for (const [at, entry] of entries.entries()) {
      addTo(lists, depth, entry);
      if (at % CHANGES_PER_TURN < CHANGES_PER_TURN - 1) continue;
      await nextTurn();
      // The loop reaches entries that are appended meanwhile, but other changes move the entries.
      if (entries !== this.entries || lastDropped !== this.lastDropped) return this.makeLists(depth);
    }
    this.lists.set(depth, lists);
  }

  private listsFor(runs: readonly Run[]): Entry[][] {
    const depth = depthOf(runs);
    if (depth === Infinity) return [];
    if (depth === 0) return [this.entries];
    const lists = this.lists.get(depth) ?? listsOf(this.entries, depth);
    this.lists.set(depth, lists);
    return [...new Set(runs.map(({ from }) => prefixOf(from, depth)))].map((prefix) => lists.get(prefix) ?? []);
  }
}

const depthOf = (runs: readonly Run[]): number =>
  runs.reduce((least, run) => Math.min(least, fixedValuesOf(run)), Infinity);

/** How many leading key values all the rows of a run share. */
function fixedValuesOf({ from, until }: Run): number {
  const [low, high] = [splitPosition(from).parts, splitPosition(until).parts];
  let count = 0;
  while (count < low.length && low[count] === high[count]) count++;
  return count;
}

const prefixOf = (position: Position, depth: number): Position =>
  splitPosition(position).parts.slice(0, depth).join('');

function listsOf(entries: readonly Entry[], depth: number): Map<Position, Entry[]> {
  const lists = new Map<Position, Entry[]>();
  for (const entry of entries) addTo(lists, depth, entry);
  return lists;
}

function addTo(lists: Map<Position, Entry[]>, depth: number, entry: Entry): void {
  const prefix = prefixOf(entry.position, depth);
  if (!lists.get(prefix)?.push(entry)) lists.set(prefix, [entry]);
}

function firstAfter(list: readonly Entry[], serial: number): number {
  return countBefore(list, (entry) => entry.serial <= serial);
}
