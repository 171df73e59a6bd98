import { AFTER, type Position } from '../../protocol/key-order.js';
import type { ActionType } from '../../protocol/messages.js';
import type { Awkward } from '../awkward.js';
import { type Bytes, type Entry, positionOfEntry, type Store, storedKey } from '../storage/store.js';
import { hasStream, type StreamingTable, type Table } from '../storage/table.js';
import { firstShard, resharded, type Shard } from './shards.js';

// A stream lies in its table's keyspace, behind every row.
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

/** One write, as its stream shows it. */
export interface LoggedWrite {
  readonly actionType: ActionType;
  /** A PlainBuffer, as yet without sequence info. */
  readonly row: Buffer;
}

/** The records of one commit share their time, and are numbered from 1. */
export interface Place {
  readonly timeUs: number;
  readonly rowIndex: number;
}

/** What the store holds of one table's stream. Its shards are views of this one log. Use it within `exclusively`. */
export class StreamLog {
  /** Records from before this have expired. */
  readonly horizonUs: number;

  constructor(
    readonly table: StreamingTable,
    private readonly store: Store,
  ) {
    this.horizonUs = Math.max(0, Date.now() - table.stream.expirationHours * HOUR_MS) * 1000;
  }

  static clear({ id }: Table, store: Store): Promise<void> {
    return store.clearKeys(storedKey(id, AFTER), storedKey(id + 1));
  }

  /** Those that have not expired, in the order of their ids. */
  shards(): Shard[] {
    const stored = this.store.get(storedKey(this.table.id, SHARDS));
    const shards: Shard[] = stored === undefined ? [firstShard()] : JSON.parse(stored);
    return shards.filter(({ closedAtUs = Infinity }) => closedAtUs > this.horizonUs);
  }

  shardsEntry(shards: readonly Shard[]): Entry {
    return [storedKey(this.table.id, SHARDS), JSON.stringify(shards.toSorted((a, b) => (a.id < b.id ? -1 : 1)))];
  }

  recordEntry(place: Place, { actionType, row }: LoggedWrite): Entry {
    const value: Bytes = String.fromCharCode(ACTION_TYPES.indexOf(actionType) + 1) + row.toString('latin1');
    return [storedKey(this.table.id, positionOfPlace(place)), value];
  }

  async *records(from: Place, beforeUs: number | undefined): AsyncGenerator<LoggedWrite & Place> {
    const end = beforeUs === undefined ? SHARDS : positionOfPlace({ timeUs: beforeUs, rowIndex: 0 });
    for await (const chunk of this.store.scan(this.table.id, { start: positionOfPlace(from), end, expectedRows: 16 })) {
      for (const entry of chunk) {
        const place = Buffer.from(positionOfEntry(entry).slice(RECORDS.length), 'latin1');
        yield {
          timeUs: Number(place.readBigUInt64BE()),
          rowIndex: place.readUInt32BE(TIME_BYTES),
          actionType: ACTION_TYPES[entry[1].charCodeAt(0) - 1] as ActionType,
          row: Buffer.from(entry[1].slice(1), 'latin1'),
        };
      }
    }
  }

  /** Deletes the expired records. */
  async trim(): Promise<void> {
    const { id } = this.table;
    const horizon = positionOfPlace({ timeUs: this.horizonUs, rowIndex: 0 });
    for await (const [last] of this.store.scan(id, { start: horizon, end: RECORDS, backward: true, expectedRows: 1 })) {
      // The note comes first, so that a kill cannot hide the loss from a reader.
      await this.store.write([[storedKey(id, LAST_TRIMMED), positionOfEntry(last as Entry)]]);
      return this.store.clearKeys(storedKey(id, RECORDS), storedKey(id, horizon));
    }
  }

  /** Whether a record at or after this place has been deleted. An old place in an idle stream is still good. */
  isTrimmed(place: Place): boolean {
    return positionOfPlace(place) <= (this.store.get(storedKey(this.table.id, LAST_TRIMMED)) ?? '');
  }
}

function positionOfPlace({ timeUs, rowIndex }: Place): Position {
  const bytes = Buffer.allocUnsafe(TIME_BYTES + ROW_INDEX_BYTES);
  bytes.writeUInt32BE(rowIndex, bytes.writeBigUInt64BE(BigInt(timeUs)));
  return RECORDS + bytes.toString('latin1');
}

/** Dates the records of every stream. Use it within `exclusively`. */
export class StreamWriter {
  /** No record is later than this. */
  lastTimeUs: number;
  /** By table id. */
  private readonly trimmedAtMs = new Map<number, number>();

  constructor(private readonly store: Store) {
    this.lastTimeUs = Number(store.get(TIME_KEY) ?? 0);
  }

  /** Rises even if the clock is set back, since a record behind a reader's place would never be read. */
  nextTimeUs(): number {
    this.lastTimeUs = Math.max(Date.now() * 1000, this.lastTimeUs + 1);
    return this.lastTimeUs;
  }

  /** What a commit adds to its table's stream, to be stored in one batch with the rows. */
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
