import { AFTER, type Position } from '../../protocol/key-order.js';
import type { ActionType } from '../../protocol/messages.js';
import type { Awkward } from '../awkward.js';
import { type Bytes, type Entry, positionOfEntry, type Store, storedKey } from '../storage/store.js';
import { hasStream, type StreamingTable, type Table } from '../storage/table.js';
import { firstShard, resharded, type Shard } from './shards.js';

// A stream is stored in its table's keyspace, after all the rows.
const RECORDS = `${AFTER}r`;
const SHARDS = `${AFTER}s`;
const LAST_TRIMMED = `${AFTER}t`;
const ACTION_TYPES: readonly ActionType[] = ['PUT_ROW', 'UPDATE_ROW', 'DELETE_ROW'];
const TIME_BYTES = 8;
const ROW_INDEX_BYTES = 4;
const HOUR_MS = 3_600_000;
const TIME_KEY = storedKey(0, 'stream-time');
const TRIM_INTERVAL_MS = 60_000;
const RESHARDING_CHANCE = 0.1;

/** One write, as it appears in the table's stream. */
export interface LoggedWrite {
  readonly actionType: ActionType;
  /** A PlainBuffer. The sequence info is added when the record is read. */
  readonly row: Buffer;
}

/** Where a record is in its stream. The records of one commit have the same time, and are numbered from 1. */
export interface RecordPosition {
  readonly timeUs: number;
  readonly rowIndex: number;
}

/**
 * The stored records and shards of one table's stream. All shards share one log, and each shows a part of it. Change
 * the log only inside `Database.exclusively`.
 */
export class StreamLog {
  /** Records older than this time have expired. */
  readonly expiryCutoffUs: number;

  constructor(
    readonly table: StreamingTable,
    private readonly store: Store,
  ) {
    this.expiryCutoffUs = Math.max(0, Date.now() - table.stream.expirationHours * HOUR_MS) * 1000;
  }

  static clear({ id }: Table, store: Store): Promise<void> {
    return store.clearKeys(storedKey(id, AFTER), storedKey(id + 1));
  }

  /** The shards that have not expired, in the order of their ids. */
  shards(): Shard[] {
    const stored = this.store.get(storedKey(this.table.id, SHARDS));
    const shards: Shard[] = stored === undefined ? [firstShard()] : JSON.parse(stored);
    return shards.filter(({ closedAtUs = Infinity }) => closedAtUs > this.expiryCutoffUs);
  }

  shardsEntry(shards: readonly Shard[]): Entry {
    return [storedKey(this.table.id, SHARDS), JSON.stringify(shards.toSorted((a, b) => (a.id < b.id ? -1 : 1)))];
  }

  recordEntry(position: RecordPosition, { actionType, row }: LoggedWrite): Entry {
    const value: Bytes = String.fromCharCode(ACTION_TYPES.indexOf(actionType) + 1) + row.toString('latin1');
    return [storedKey(this.table.id, encodeRecordPosition(position)), value];
  }

  async *records(from: RecordPosition, beforeUs: number | undefined): AsyncGenerator<LoggedWrite & RecordPosition> {
    const end = beforeUs === undefined ? SHARDS : encodeRecordPosition({ timeUs: beforeUs, rowIndex: 0 });
    const start = encodeRecordPosition(from);
    for await (const chunk of this.store.scan(this.table.id, { start, end, expectedRows: 16 })) {
      for (const entry of chunk) {
        const bytes = Buffer.from(positionOfEntry(entry).slice(RECORDS.length), 'latin1');
        yield {
          timeUs: Number(bytes.readBigUInt64BE()),
          rowIndex: bytes.readUInt32BE(TIME_BYTES),
          actionType: ACTION_TYPES[entry[1].charCodeAt(0) - 1] as ActionType,
          row: Buffer.from(entry[1].slice(1), 'latin1'),
        };
      }
    }
  }

  /** Deletes the expired records. */
  async trim(): Promise<void> {
    const { id } = this.table;
    const cutoff = encodeRecordPosition({ timeUs: this.expiryCutoffUs, rowIndex: 0 });
    for await (const [last] of this.store.scan(id, { start: cutoff, end: RECORDS, backward: true, expectedRows: 1 })) {
      // The last deleted key is recorded before the deletion, so that a crash cannot hide the lost records from a
      // reader.
      await this.store.write([[storedKey(id, LAST_TRIMMED), positionOfEntry(last as Entry)]]);
      return this.store.clearKeys(storedKey(id, RECORDS), storedKey(id, cutoff));
    }
  }

  /** Whether a record at or after this position has been deleted. An old position in an idle stream stays valid. */
  isTrimmed(position: RecordPosition): boolean {
    return encodeRecordPosition(position) <= (this.store.get(storedKey(this.table.id, LAST_TRIMMED)) ?? '');
  }
}

function encodeRecordPosition({ timeUs, rowIndex }: RecordPosition): Position {
  const bytes = Buffer.allocUnsafe(TIME_BYTES + ROW_INDEX_BYTES);
  bytes.writeUInt32BE(rowIndex, bytes.writeBigUInt64BE(BigInt(timeUs)));
  return RECORDS + bytes.toString('latin1');
}

/** Gives new stream records their times, for all tables. Write with it only inside `Database.exclusively`. */
export class StreamWriter {
  /** No record is later than this. */
  lastTimeUs: number;
  /** When each stream was last trimmed, by table id. */
  private readonly trimmedAtMs = new Map<number, number>();

  constructor(private readonly store: Store) {
    this.lastTimeUs = Number(store.get(TIME_KEY) ?? 0);
  }

  /** The time rises even if the clock is set back, because a reader would miss a record older than its position. */
  nextTimeUs(): number {
    this.lastTimeUs = Math.max(Date.now() * 1000, this.lastTimeUs + 1);
    return this.lastTimeUs;
  }

  /** Returns the entries that a commit adds to its table's stream. Store them in the same batch as the rows. */
  async entriesOf(table: Table, loggedWrites: readonly LoggedWrite[], awkward: Awkward | undefined): Promise<Entry[]> {
    if (!hasStream(table) || loggedWrites.length === 0) return [];
    const log = new StreamLog(table, this.store);
    if (Math.abs(Date.now() - (this.trimmedAtMs.get(table.id) ?? 0)) >= TRIM_INTERVAL_MS) {
      this.trimmedAtMs.set(table.id, Date.now());
      await log.trim();
    }
    const timeUs = this.nextTimeUs();
    return [
      [TIME_KEY, String(timeUs)],
      ...(awkward?.chance(RESHARDING_CHANCE) ? [log.shardsEntry(resharded(log.shards(), timeUs, awkward))] : []),
      ...loggedWrites.map((write, at) => log.recordEntry({ timeUs, rowIndex: at + 1 }, write)),
    ];
  }
}
