import { MAX_TABLES } from '../../protocol/limits.js';
import type { Operation, RequestOf, ResponseOf } from '../../protocol/messages.js';
import type { Awkward } from '../awkward.js';
import { checkTableName } from '../checks.js';
import { invalid, ServiceError } from '../errors.js';
import type { RegexBudget } from '../rows/row-filter.js';
import { OpenIndexes } from '../search/open-index.js';
import { type Changes, MAX_KEYSPACE_ID, type Store, storedKey } from '../storage/store.js';
import { type Keyspace, type Source, type Table, toMicroseconds } from '../storage/table.js';
import { StreamLog, StreamWriter } from '../streams/log.js';
import type { PendingWrites } from './pending-writes.js';
import { OpenTransactions, type Transaction } from './transactions.js';

// Keyspace 0 holds the database's own records.
const TABLES_KEY = storedKey(0, 'tables');
const AUTO_INCREMENT_KEY = storedKey(0, 'auto-increment');

/** The context of one request, which is passed to its operation. */
export interface Call {
  readonly database: Database;
  /** Present only in awkward mode. */
  readonly awkward: Awkward | undefined;
  readonly regexBudget: RegexBudget;
  /** The transaction that the request names, if any. */
  transaction?: Transaction;
  /** Rows read so far, whether or not they were returned. */
  scannedRows: number;
}

/** The function that answers each operation of the protocol. */
export type Operations = {
  readonly [O in Operation]: (request: RequestOf<O>, call: Call) => ResponseOf<O> | Promise<ResponseOf<O>>;
};

/** The tables of one local Tablestore, with the store that holds their rows. */
export class Database {
  readonly transactions: OpenTransactions;
  readonly streams: StreamWriter;
  readonly searchIndexes: OpenIndexes = new OpenIndexes();
  /** Only `save` changes this list. */
  tables: readonly Table[] = [];
  private sources = new Map<string, Source>();
  private lastId = 0;
  private lastAutoIncrement: bigint;
  private lastWork: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly store: Store,
    private readonly onTablesChange: (() => void) | undefined,
  ) {
    this.transactions = new OpenTransactions(store);
    this.streams = new StreamWriter(store);
    this.setTables(JSON.parse(Buffer.from(store.get(TABLES_KEY) ?? '[]', 'latin1').toString()));
    this.lastAutoIncrement = BigInt(store.get(AUTO_INCREMENT_KEY) ?? 0);
  }

  static async open(store: Store, onTablesChange?: () => void): Promise<Database> {
    const database = new Database(store, onTablesChange);
    // A crash can interrupt the clearing of a dropped keyspace or stream, or the filling of a new index. So everything
    // that no table refers to is cleared here.
    for (const id of database.ids().sort((a, b) => a - b)) {
      await store.clear(database.lastId + 1, id);
      database.lastId = id;
    }
    await store.clear(database.lastId + 1, MAX_KEYSPACE_ID);
    for (const table of database.tables) if (!table.stream) await StreamLog.clear(table, store);
    return database;
  }

  source(name: string): Source {
    const source = this.sources.get(name);
    if (source) return source;
    checkTableName(name);
    throw new ServiceError('OTSObjectNotExist', 'Requested table does not exist.');
  }

  /** GetRow, GetRange, Search and DeleteSearchIndex refuse a missing table with another code than other calls do. */
  requireExisting(name: string): void {
    if (this.sources.has(name)) return;
    checkTableName(name);
    throw invalid('Request table not exist');
  }

  /** Looks up a table in order to change it. The name of an index is refused, because an index cannot be written. */
  table(name: string): Table {
    const { table, index } = this.source(name);
    if (index) throw invalid("Can't write index table directly");
    return table;
  }

  /** Runs changes one at a time, so that what `work` reads still holds when it writes. Reads do not wait. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.lastWork.then(work);
    // The failure goes to the caller through `result`. The queue only needs to know that the work is over.
    this.lastWork = result.catch(() => undefined);
    return result;
  }

  /**
   * Stores rows and their stream records in one atomic batch. Every write of a row ends here. Call it inside
   * `exclusively`.
   */
  async commit(pending: readonly PendingWrites[], awkward: Awkward | undefined): Promise<void> {
    const logged = await Promise.all(
      pending.map(({ table, loggedWrites }) => this.streams.entriesOf(table, loggedWrites, awkward)),
    );
    await this.store.write([...pending.flatMap(({ changes }) => [...changes]), ...logged.flat()]);
    for (const { table, changes } of pending) this.searchIndexes.markStale(table, changes, awkward);
  }

  newKeyspaceId(): number {
    return ++this.lastId;
  }

  /** Tables and indexes share one set of names, and one quota. */
  checkRoomFor(keyspaces: readonly Keyspace[]): void {
    if (keyspaces.some(({ name }) => this.sources.has(name))) {
      throw new ServiceError('OTSObjectAlreadyExist', 'Requested table already exists.');
    }
    if (this.sources.size + keyspaces.length > MAX_TABLES) {
      throw new ServiceError('OTSQuotaExhausted', `Number of tables exceeds the quota:${MAX_TABLES}.`);
    }
  }

  /** Replaces a table's record with the result of `change`. */
  alter(name: string, change: (table: Table) => Table | Promise<Table>): Promise<Table> {
    return this.exclusively(async () => {
      const former = this.table(name);
      const changed = await change(former);
      await this.save(this.tables.map((table) => (table === former ? changed : table)));
      if (former.stream && !changed.stream) await StreamLog.clear(former, this.store);
      return changed;
    });
  }

  /**
   * Stores the list of tables, then clears the keyspaces of removed tables and indexes. Call it inside `exclusively`.
   */
  async save(tables: readonly Table[]): Promise<void> {
    await this.store.write([[TABLES_KEY, Buffer.from(JSON.stringify(tables)).toString('latin1')]]);
    const formerIds = this.ids();
    this.setTables(tables);
    this.transactions.abortForChangedTables(tables);
    this.onTablesChange?.();
    const ids = this.ids();
    for (const id of formerIds) if (!ids.includes(id)) await this.store.clear(id, id + 1);
  }

  /**
   * As on the service, a generated value looks like a time in microseconds. Values rise even if the clock is set back.
   */
  nextAutoIncrement(changes: Changes): bigint {
    const clock = toMicroseconds(Date.now());
    this.lastAutoIncrement = clock > this.lastAutoIncrement ? clock : this.lastAutoIncrement + 1n;
    changes.set(AUTO_INCREMENT_KEY, String(this.lastAutoIncrement));
    return this.lastAutoIncrement;
  }

  close(): Promise<void> {
    return this.exclusively(() => this.store.close());
  }

  private ids(): number[] {
    return Array.from(this.sources.values(), ({ keyspace }) => keyspace.id);
  }

  private setTables(tables: readonly Table[]): void {
    this.tables = tables;
    this.sources = new Map();
    for (const table of tables) {
      this.sources.set(table.name, { table, index: undefined, keyspace: table });
      for (const index of table.indexes) this.sources.set(index.name, { table, index, keyspace: index });
    }
  }
}
