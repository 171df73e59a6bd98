import { type Bytes, type Changes, type Entry, type Scan, type StoreView, storedKey } from '../storage/store.js';
import type { Table } from '../storage/table.js';
import type { LoggedWrite } from '../streams/log.js';

type Change = readonly [key: Bytes, value: Bytes | undefined];

/**
 * Writes to one table that have not reached the store yet. Reading through this object shows the store as it would be
 * after the writes.
 */
export class PendingWrites implements StoreView {
  /** The changed rows and index entries. */
  readonly changes: Changes = new Map();
  /** The writes' stream records. Empty unless the table's stream is on. */
  readonly loggedWrites: LoggedWrite[] = [];
  /** The size of the writes in bytes, as the limit on a transaction counts it. */
  dataSize = 0;

  constructor(
    readonly table: Table,
    private readonly base: StoreView,
  ) {}

  get(key: Bytes): Bytes | undefined {
    return this.changes.has(key) ? this.changes.get(key) : this.base.get(key);
  }

  async *scan(id: number, scan: Scan): AsyncGenerator<Entry[]> {
    const precedes = (a: Bytes, b: Bytes): boolean => (scan.backward ? a > b : a < b);
    const inOrder = ([a]: Change, [b]: Change): number => (precedes(a, b) ? -1 : 1);
    const [start, end] = [storedKey(id, scan.start), storedKey(id, scan.end)];
    const added = [...this.changes]
      .filter((change): change is [Bytes, Bytes] => change[1] !== undefined)
      .filter(([key]) => !precedes(key, start) && precedes(key, end))
      .sort(inOrder);
    for await (const chunk of this.base.scan(id, scan)) {
      const [lastKey] = chunk.at(-1) as Entry;
      const due = added.splice(0, added.findLastIndex(([key]) => !precedes(lastKey, key)) + 1);
      const merged = [...chunk.filter(([key]) => !this.changes.has(key)), ...due].sort(inOrder);
      if (merged.length > 0) yield merged;
    }
    if (added.length > 0) yield added;
  }
}
