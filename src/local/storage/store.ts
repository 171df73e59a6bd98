import type { MemoryLevel } from 'memory-level';
import { type Position, TABLE_END, TABLE_START } from '../../protocol/key-order.js';
import { ServiceError } from '../errors.js';

/**
 * Bytes held in a string, one byte per character. Strings compare faster than Buffers, and do not keep a larger
 * allocation alive.
 */
export type Bytes = string;
/** The new value of each stored key. `undefined` deletes the key. */
export type Changes = Map<Bytes, Bytes | undefined>;
export type Entry = readonly [key: Bytes, value: Bytes];
export type Level = Pick<MemoryLevel<Bytes, Bytes>, 'getSync' | 'batch' | 'iterator' | 'clear' | 'close'>;

export interface Scan {
  /** Inclusive. In a backward scan, `start` is greater than `end`. */
  start: Position;
  /** Exclusive. */
  end: Position;
  backward?: boolean;
  /** How many rows the caller expects to need, so that a short page does not pay for a long read. */
  expectedRows?: number;
}

/** The read-only part of a store. */
export type StoreView = Pick<Store, 'get' | 'scan'>;

const ID_BYTES = 4;
const CHUNK_ROWS = 500;
const ALL_ROWS: Scan = { start: TABLE_START, end: TABLE_END };
export const MAX_KEYSPACE_ID = 2 ** 32 - 1;

/** A key in the store is a keyspace's id, big-endian, followed by a position in that keyspace. */
export function storedKey(id: number, position: Position = ''): Bytes {
  return String.fromCharCode(id >>> 24, (id >>> 16) & 0xff, (id >>> 8) & 0xff, id & 0xff) + position;
}

export function positionOfEntry(entry: Entry): Position {
  return entry[0].slice(ID_BYTES);
}

/** An ordered key-value store with atomic batches, in memory or in a folder. */
export class Store {
  private failure: ServiceError | undefined;

  constructor(private readonly level: Level) {}

  static async inMemory(): Promise<Store> {
    const { MemoryLevel } = await import('memory-level');
    const level = new MemoryLevel<Bytes, Bytes>({ storeEncoding: 'utf8' });
    await level.open();
    return new Store(level);
  }

  get(key: Bytes): Bytes | undefined {
    return this.level.getSync(key);
  }

  /** Applies all of the changes or none. In a data folder, they survive a crash once the promise resolves. */
  write(changes: Iterable<readonly [Bytes, Bytes | undefined]>): Promise<void> {
    return this.change(() => {
      const batch = this.level.batch();
      for (const [key, value] of changes) {
        if (value === undefined) batch.del(key);
        else batch.put(key, value);
      }
      return batch.write();
    });
  }

  /**
   * Yields a range in chunks, from a snapshot taken when the first chunk is requested. The default range is all rows.
   */
  async *scan(id: number, scan: Scan = ALL_ROWS): AsyncGenerator<Entry[]> {
    const { start, end, backward, expectedRows = CHUNK_ROWS } = scan;
    const [from, to] = [storedKey(id, start), storedKey(id, end)];
    const range = backward ? { lte: from, gt: to, reverse: true } : { gte: from, lt: to };
    const iterator = this.level.iterator(range);
    try {
      for (let rows = Math.min(expectedRows, CHUNK_ROWS); ; rows = Math.min(4 * rows, CHUNK_ROWS)) {
        const entries = await iterator.nextv(rows);
        if (entries.length === 0) return;
        yield entries;
      }
    } finally {
      await iterator.close();
    }
  }

  /** Empties the keyspaces from `firstId` up to, but not including, `endId`. */
  clear(firstId: number, endId: number): Promise<void> {
    return this.clearKeys(storedKey(firstId), storedKey(endId));
  }

  clearKeys(firstKey: Bytes, endKey: Bytes): Promise<void> {
    return this.change(() => this.level.clear({ gte: firstKey, lt: endKey }));
  }

  close(): Promise<void> {
    return this.level.close();
  }

  // Refuses every write after a failed write. The failure leaves part of a record in LevelDB's log. LevelDB would go on
  // appending, but the next time it opens the folder it drops everything after the damage. Writes are safe again only
  // after reopening, which starts a new log.
  private async change(work: () => Promise<void>): Promise<void> {
    if (this.failure) throw this.failure;
    try {
      await work();
    } catch (error) {
      this.failure = new ServiceError(
        'OTSInternalServerError',
        `The local Tablestore accepts no more writes, because an earlier write failed: ${(error as Error).message}. Free some space or repair the disk, then restart the server. Acknowledged writes are kept.`,
      );
      throw this.failure;
    }
  }
}
