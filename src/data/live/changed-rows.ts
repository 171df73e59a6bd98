import { LRUCache } from 'lru-cache';
import type { Table } from '../../catalog/model.js';
import { CAPACITY_UNIT_BYTES } from '../../protocol/limits.js';
import type { Backend } from '../backend.js';
import { chargeForShared, loadShared, UNREAD } from '../rows/batch-get.js';
import { keyOfProjection, type Projection } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import type { Entry } from './change-log.js';

// Rows are kept briefly, so that subscribers share one read. A subscriber who is further behind reads the row again.
const RECENT_ROWS = { ttl: 10_000, ttlAutopurge: true, maxSize: 32 * 1024 * 1024 };
const BYTES_PER_READ = 512;
// A row is in memory twice: as the bytes of its answer, and decoded.
const MEMORY_PER_ROW_BYTE = 2;
// What one subscriber may read ahead, and what all may together. The second fills half of the recent rows.
const AHEAD_UNITS = { each: 256, all: RECENT_ROWS.maxSize / 2 / MEMORY_PER_ROW_BYTE / CAPACITY_UNIT_BYTES };

type Outcome = Row | null | typeof UNREAD;

/** Reads the rows of a table's changes, once for all the subscribers who want the same columns. */
export class ChangedRows {
  /** The subscribers who have several changes to deliver. They share the room for rows that are read ahead. */
  readonly readersAhead = new Set<object>();
  private readonly recent = new LRUCache<string, { row: Promise<Outcome> }>(RECENT_ROWS);

  constructor(
    private readonly backend: Backend,
    private readonly table: Table,
  ) {}

  /** How many rows of this size a subscriber may ask for at once. */
  rowsAhead(unitsPerRow: number): number {
    return Math.ceil(Math.min(AHEAD_UNITS.each, AHEAD_UNITS.all / this.readersAhead.size) / unitsPerRow);
  }

  /** Gives the row from a read that began after the entry arrived. If there is none yet, `work` pays for a new one. */
  read(work: Work, { position, serial }: Entry, projection: Projection): Promise<Outcome> {
    const { backend, table, recent } = this;
    const key = [serial, keyOfProjection(projection)].join();
    const known = recent.get(key);
    if (known) return known.row;
    const read = { row: loadShared(backend, table, { position, projection }) };
    recent.set(key, read, { size: BYTES_PER_READ });
    const keep = (row: Outcome): void => {
      if (row !== UNREAD) chargeForShared(work, table, row);
      if (recent.peek(key) !== read) return;
      if (row === UNREAD) recent.delete(key);
      else recent.set(key, { ...read }, { size: BYTES_PER_READ + MEMORY_PER_ROW_BYTE * (row?.size ?? 0) });
    };
    read.row.then(keep, () => keep(UNREAD));
    return read.row;
  }

  clear(): void {
    this.recent.clear();
  }
}
