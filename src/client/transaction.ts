import type { RangeOptions, ReadOptions } from './reads.js';
import type { Key, Row } from './rows.js';
import type { TablestoreClient } from './tablestore-client.js';
import type { RowCallOptions } from './transport/options.js';
import type { RowDelete, RowPut, RowUpdate, RowWrite, WriteResult } from './writes.js';

/** The rows of one partition key value, locked. Calls are sent in turn, and reads see the writes before them. */
export class Transaction {
  /** Rejects once a write has failed, so that nothing more is sent. */
  private earlierCalls: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: TablestoreClient,
    private readonly table: string,
    private readonly partitionKey: Key,
    private readonly options: RowCallOptions,
  ) {}

  /** Runs `work`, and waits for its calls. A failed write is thrown even if `work` caught it or did not wait for it. */
  static async run<Result>(
    transaction: Transaction,
    work: (transaction: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const result = await work(transaction);
    await transaction.earlierCalls;
    return result;
  }

  putRow(row: RowPut): Promise<WriteResult> {
    return this.write(() => this.client.putRow(this.table, row, this.options));
  }

  updateRow(update: RowUpdate): Promise<WriteResult> {
    return this.write(() => this.client.updateRow(this.table, update, this.options));
  }

  deleteRow(row: RowDelete): Promise<WriteResult> {
    return this.write(() => this.client.deleteRow(this.table, row, this.options));
  }

  batchWriteRow(writes: readonly RowWrite[]): Promise<WriteResult[]> {
    return this.write(() => this.client.batchWriteRow(this.table, writes, this.options));
  }

  getRow(key: Key, options?: ReadOptions): Promise<Row | undefined> {
    return this.read(() => this.client.getRow(this.table, key, { ...this.options, ...options }));
  }

  /** Only rows of the partition key value: `prefix`, `start` and `end` go on from it. */
  async *iterateRange(options: RangeOptions = {}): AsyncGenerator<Row, void> {
    const prefix = { ...this.partitionKey, ...options.prefix };
    const rows = this.client.iterateRange(this.table, { ...this.options, ...options, prefix });
    const nextRow = (): Promise<IteratorResult<Row, void>> => this.read(() => rows.next());
    for (let next = await nextRow(); !next.done; next = await nextRow()) yield next.value;
  }

  private write<Result>(send: () => Promise<Result>): Promise<Result> {
    const result = this.earlierCalls.then(send);
    this.precedeLaterCalls(result);
    return result;
  }

  /** A failed read changes nothing, so later calls go ahead. */
  private read<Result>(send: () => Promise<Result>): Promise<Result> {
    const { earlierCalls } = this;
    const result = earlierCalls.then(send);
    this.precedeLaterCalls(result.catch(() => earlierCalls));
    return result;
  }

  private precedeLaterCalls(call: Promise<unknown>): void {
    this.earlierCalls = call;
    // `run` reports the failure, perhaps later than Node would take it for unhandled.
    call.catch(() => undefined);
  }
}
