import { randomUUID } from 'node:crypto';
import type { Position } from '../../protocol/key-order.js';
import { MAX_TRANSACTION_BYTES, MAX_TRANSACTION_MS } from '../../protocol/limits.js';
import { invalid, ServiceError } from '../errors.js';
import { partitionText } from '../rows/value-checks.js';
import { type Bytes, type StoreView, storedKey } from '../storage/store.js';
import type { Source, Table } from '../storage/table.js';
import { PendingWrites } from './pending-writes.js';

const TRANSACTION_ID = /^[0-9a-f-]{36}$/;

/** The writes to one partition key value of one table, held in memory until they are committed. */
export class Transaction extends PendingWrites {
  readonly id: string = randomUUID();
  readonly expiresAtMs: number = Date.now() + MAX_TRANSACTION_MS;
  /** Whether a request in this transaction is being answered. */
  isBusy = false;

  constructor(
    table: Table,
    readonly partition: Position,
    store: StoreView,
  ) {
    super(table, store);
  }

  /** A transaction may use its table and that table's local indexes, which have the same partition key. */
  checkSource({ table, index, keyspace }: Source): void {
    if (table.id === this.table.id && index?.type !== 'IT_GLOBAL_INDEX') return;
    throw invalid(`A transaction on table: '${this.table.name}' can't reach '${keyspace.name}'.`);
  }

  /** Checks that the position of a key or a bound is inside the transaction's partition. */
  checkScope(position: Position): void {
    if (position.startsWith(this.partition)) return;
    throw new ServiceError(
      'OTSDataOutOfRange',
      `Data out of scope of transaction. Transaction PartKey:${partitionText(this.partition)}. Data PartKey:${partitionText(position)}`,
    );
  }

  checkRoomFor(dataSize: number): void {
    if (this.dataSize + dataSize <= MAX_TRANSACTION_BYTES) return;
    throw new ServiceError(
      'OTSOutOfTransactionDataSizeLimit',
      `The total data size of the transaction exceeds the limit, limit size: ${MAX_TRANSACTION_BYTES}, data size: ${this.dataSize + dataSize}.`,
    );
  }

  add({ changes, loggedWrites, dataSize }: PendingWrites): void {
    for (const [key, value] of changes) this.changes.set(key, value);
    this.loggedWrites.push(...loggedWrites);
    this.dataSize += dataSize;
  }
}

/** The open transactions. Each holds a lock on its partition key value. */
export class OpenTransactions {
  /** In the order in which they started, so the transactions that expire first come first. */
  private readonly byId = new Map<string, Transaction>();
  private readonly locks = new Set<Bytes>();

  constructor(private readonly store: StoreView) {}

  /** Call it inside `Database.exclusively`, so that no earlier write is stored after the lock is taken. */
  start(table: Table, partition: Position): Transaction {
    if (this.isLocked(table, partition)) {
      throw new ServiceError('OTSRowOperationConflict', `Failed to lock txn key: ${partitionText(partition)}`);
    }
    const transaction = new Transaction(table, partition, this.store);
    this.byId.set(transaction.id, transaction);
    this.locks.add(storedKey(table.id, partition));
    return transaction;
  }

  isLocked(table: Table, partition: Position): boolean {
    this.endExpired();
    return this.locks.has(storedKey(table.id, partition));
  }

  get(id: string): Transaction {
    this.endExpired();
    const transaction = this.byId.get(id);
    if (transaction) return transaction;
    if (!TRANSACTION_ID.test(id)) throw invalid('TransactionID is invalid.');
    throw new ServiceError('OTSSessionNotExist', 'Session not exist or may be timeout.');
  }

  /** Runs one request of a transaction. Other requests in that transaction are refused until this request ends. */
  async use<Result>(id: string, work: (transaction: Transaction) => Result | Promise<Result>): Promise<Result> {
    const transaction = this.get(id);
    if (transaction.isBusy) {
      throw new ServiceError('OTSSessionBusy', "The transaction's previous request has not finished.");
    }
    transaction.isBusy = true;
    try {
      return await work(transaction);
    } finally {
      transaction.isBusy = false;
    }
  }

  /** Forgets a transaction and frees its lock. */
  end(id: string): Transaction {
    const transaction = this.get(id);
    this.remove(transaction);
    return transaction;
  }

  /**
   * Aborts the transactions of tables that were changed or deleted, because their pending index entries may be out of
   * date.
   */
  abortForChangedTables(tables: readonly Table[]): void {
    for (const transaction of this.byId.values()) if (!tables.includes(transaction.table)) this.remove(transaction);
  }

  private endExpired(): void {
    for (const transaction of this.byId.values()) {
      if (transaction.expiresAtMs > Date.now()) return;
      this.remove(transaction);
    }
  }

  private remove({ id, table, partition }: Transaction): void {
    this.byId.delete(id);
    this.locks.delete(storedKey(table.id, partition));
  }
}
