import { inTransaction } from './local-transaction.js';
import { readStream, type StreamBatch, type StreamOptions } from './read-stream.js';
import {
  batchGetRow,
  fetchPage,
  getRange,
  getRow,
  iterateRange,
  type RangeOptions,
  type RangePage,
  type ReadOptions,
} from './reads.js';
import type { Key, Row } from './rows.js';
import {
  describeSearchIndex,
  listSearchIndex,
  type SearchIndexDefinition,
  type SearchIndexDescription,
  type SearchPage,
  type SearchTerms,
  search,
  toCreateSearchIndexRequest,
} from './search.js';
import {
  describeStream,
  getShardIterator,
  getStreamRecord,
  listStream,
  parseStreamRecord,
  type ShardIteratorOptions,
  type ShardPage,
  type ShardPageOptions,
  type StreamDescription,
  type StreamRecord,
  type StreamSummary,
} from './stream-calls.js';
import {
  type ColumnDefinition,
  describeTable,
  type IndexDefinition,
  keyOfSource,
  type TableDefinition,
  type TableDescription,
  type TableSettings,
  toCreateTableRequest,
  toDefinedColumns,
  toIndexMeta,
  toUpdateTableRequest,
  untilReady,
  wholeIndexKey,
} from './tables.js';
import { TablestoreError } from './transport/errors.js';
import type { CallOptions, ClientOptions, RowCallOptions } from './transport/options.js';
import { Transport } from './transport/transport.js';
import {
  batchWriteRow,
  type RowDelete,
  type RowPut,
  type RowUpdate,
  type RowWrite,
  type WriteResult,
  writeRow,
} from './writes.js';

/** Tablestore's wide-column API in plain values: a bigint is an INTEGER, and a number a DOUBLE. */
export class TablestoreClient {
  /** The origin that calls go to. */
  readonly endpoint: string;
  readonly instanceName: string;
  private readonly transport: Transport;
  // Descriptions are cached, because every range needs its table's key and the service allows ten DescribeTables a second.
  private readonly described = new Map<string, TableDescription>();

  constructor(options: ClientOptions) {
    this.transport = new Transport(options);
    this.endpoint = this.transport.origin;
    this.instanceName = options.instanceName;
  }

  async listTables(options?: CallOptions): Promise<string[]> {
    return [...((await this.transport.call('ListTable', {}, options)).tableNames ?? [])];
  }

  async describeTable(table: string, options?: CallOptions): Promise<TableDescription> {
    const description = await describeTable(this.transport, table, options);
    this.described.set(table, structuredClone(description));
    return description;
  }

  /** Waits until the table and its indexes are ready: for two minutes at most, unless there is a `deadline`. */
  async createTable(definition: TableDefinition, options?: CallOptions): Promise<void> {
    await this.transport.call('CreateTable', toCreateTableRequest(definition), options);
    this.described.delete(definition.name);
    const { name, key, indexes = [] } = definition;
    await Promise.all([
      untilReady(this.transport, name, () => key.map((column) => column.name), options),
      ...indexes.map((index) => untilReady(this.transport, index.name, () => wholeIndexKey(index.key, key), options)),
    ]);
  }

  /** Changes the settings that are given. */
  async updateTable(table: string, settings: TableSettings, options?: CallOptions): Promise<void> {
    await this.transport.call('UpdateTable', toUpdateTableRequest(table, settings), options);
  }

  /** Defines more columns, so that a secondary index can use them. */
  async addDefinedColumns(table: string, columns: readonly ColumnDefinition[], options?: CallOptions): Promise<void> {
    await this.transport.call('AddDefinedColumn', { tableName: table, columns: toDefinedColumns(columns) }, options);
  }

  /** Removes the definition of a column that no secondary index uses. */
  async deleteDefinedColumn(table: string, column: string, options?: CallOptions): Promise<void> {
    await this.transport.call('DeleteDefinedColumn', { tableName: table, columns: [column] }, options);
  }

  async deleteTable(table: string, options?: CallOptions): Promise<void> {
    await this.transport.call('DeleteTable', { tableName: table }, options);
    this.described.delete(table);
  }

  /**
   * Waits until the index is ready, as `createTable` does. The index then loads the table's existing rows in the
   * background, unless `includeExistingRows` is false.
   */
  async createIndex(
    table: string,
    index: IndexDefinition & { includeExistingRows?: boolean },
    options?: CallOptions,
  ): Promise<void> {
    const includeBaseData = index.includeExistingRows ?? true;
    const request = { mainTableName: table, indexMeta: toIndexMeta(index), includeBaseData };
    await this.transport.call('CreateIndex', request, options);
    this.described.delete(table);
    const keyOf = async (waiting: CallOptions): Promise<string[]> =>
      wholeIndexKey(index.key, (await describeTable(this.transport, table, waiting)).key);
    await untilReady(this.transport, index.name, keyOf, options);
  }

  async dropIndex(table: string, index: string, options?: CallOptions): Promise<void> {
    await this.transport.call('DropIndex', { mainTableName: table, indexName: index }, options);
    this.described.delete(table);
  }

  /** Replaces the whole row. */
  putRow(table: string, row: RowPut, options?: RowCallOptions): Promise<WriteResult> {
    return writeRow(this.transport, table, { ...row, type: 'put' }, options);
  }

  /** Changes the columns that are named, and creates the row if there is none. */
  updateRow(table: string, update: RowUpdate, options?: RowCallOptions): Promise<WriteResult> {
    return writeRow(this.transport, table, { ...update, type: 'update' }, options);
  }

  deleteRow(table: string, row: RowDelete, options?: RowCallOptions): Promise<WriteResult> {
    return writeRow(this.transport, table, { ...row, type: 'delete' }, options);
  }

  /** Sends any number of writes, in order. Each succeeds or fails by itself. If any fails, throws a BatchWriteError. */
  batchWriteRow(table: string, writes: readonly RowWrite[], options: RowCallOptions = {}): Promise<WriteResult[]> {
    return batchWriteRow(this.transport, table, writes, options);
  }

  /** Undefined if there is no such row, or the filter rejects it. */
  getRow(table: string, key: Key, options: ReadOptions = {}): Promise<Row | undefined> {
    return getRow(this.transport, table, key, options);
  }

  /** Reads any number of keys. The result has an entry for each key, in the same order. */
  batchGetRow(table: string, keys: readonly Key[], options: ReadOptions = {}): Promise<(Row | undefined)[]> {
    return batchGetRow(this.transport, table, keys, options);
  }

  /** Reads one page of a range. The first range read from a table also calls DescribeTable. */
  getRange(table: string, options: RangeOptions = {}): Promise<RangePage> {
    return this.readPage(getRange, table, options);
  }

  /** Every row of a range, read page by page as the loop goes on. */
  iterateRange(table: string, options: RangeOptions = {}): AsyncGenerator<Row, void> {
    return iterateRange((pageOptions) => this.readPage(fetchPage, table, pageOptions), options);
  }

  /**
   * Locks one value of the table's first key column, and commits what `work` writes to it. If `work` throws or any of
   * its writes fails, no write is kept.
   */
  transaction<Result>(
    table: string,
    partitionKey: Key,
    work: (transaction: Transaction) => Promise<Result>,
    options?: CallOptions,
  ): Promise<Result> {
    const run = (within: RowCallOptions): Promise<Result> =>
      Transaction.run(new Transaction(this, table, partitionKey, within), work);
    return inTransaction(this.transport, table, partitionKey, run, options);
  }

  /** Every write to the table, in batches, until the signal aborts or the loop is left. The first batch is empty. */
  async *readStream(table: string, options?: StreamOptions): AsyncGenerator<StreamBatch<StreamRecord>, void> {
    for await (const { records, watermark } of readStream(this.transport, table, options)) {
      yield { records: records.map(parseStreamRecord), watermark };
    }
  }

  /** Lists the streams that are on, of one table or of all tables. */
  listStreams(table?: string, options?: CallOptions): Promise<StreamSummary[]> {
    return listStream(this.transport, table, options);
  }

  describeStream(streamId: string, options?: CallOptions): Promise<StreamDescription> {
    return describeStream(this.transport, streamId, options);
  }

  /** Undefined if the shard ended before `time`. */
  getShardIterator(streamId: string, shardId: string, options?: ShardIteratorOptions): Promise<string | undefined> {
    return getShardIterator(this.transport, streamId, shardId, options);
  }

  async getStreamRecords(
    table: string,
    iterator: string,
    options?: ShardPageOptions,
  ): Promise<ShardPage<StreamRecord>> {
    const page = await getStreamRecord(this.transport, table, iterator, options);
    return { ...page, records: page.records.map(parseStreamRecord) };
  }

  listSearchIndexes(table: string, options?: CallOptions): Promise<string[]> {
    return listSearchIndex(this.transport, table, options);
  }

  describeSearchIndex(table: string, index: string, options?: CallOptions): Promise<SearchIndexDescription> {
    return describeSearchIndex(this.transport, table, index, options);
  }

  /** Does not wait for the index to load the table's rows. Its description says whether it is still `building`. */
  async createSearchIndex(table: string, definition: SearchIndexDefinition, options?: CallOptions): Promise<void> {
    await this.transport.call('CreateSearchIndex', toCreateSearchIndexRequest(table, definition), options);
  }

  /** Sets how many seconds the index keeps a row: -1 for ever, and otherwise at most as long as its table does. */
  async updateSearchIndex(
    table: string,
    index: string,
    { timeToLive }: { timeToLive: number },
    options?: CallOptions,
  ): Promise<void> {
    if (timeToLive === undefined) throw new TypeError('updateSearchIndex changes only "timeToLive". Give it.');
    await this.transport.call('UpdateSearchIndex', { tableName: table, indexName: index, timeToLive }, options);
  }

  async deleteSearchIndex(table: string, index: string, options?: CallOptions): Promise<void> {
    await this.transport.call('DeleteSearchIndex', { tableName: table, indexName: index }, options);
  }

  /** One page of a search index's matches, with the counts and aggregates that are asked for. */
  search(table: string, index: string, terms: SearchTerms & CallOptions): Promise<SearchPage> {
    return search(this.transport, table, index, terms, terms);
  }

  /** Lets the calls in flight finish, then closes the sockets. */
  close(): Promise<void> {
    return this.transport.close();
  }

  private async readPage<Page>(
    read: (...range: Parameters<typeof fetchPage>) => Promise<Page>,
    table: string,
    options: RangeOptions,
  ): Promise<Page> {
    const known = this.described.get(table);
    const key =
      (known && keyOfSource(known, options.index)) ??
      keyOfSource(await this.describeTable(table, options), options.index);
    if (!key) throw new TypeError(`The table "${table}" has no index "${options.index}".`);
    try {
      return await read(this.transport, table, key, options);
    } catch (error) {
      // Someone else may have created the table again with another key.
      if (!(error instanceof TablestoreError && error.transient)) this.described.delete(table);
      throw error;
    }
  }
}

/** A transaction on one partition key value. Calls are sent one at a time, and reads see the earlier writes. */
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

  /**
   * Reads only rows with the transaction's partition key value. `prefix`, `start` and `end` give the later key columns.
   */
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
    // `run` reports the failure, but may do so only after Node would have treated the rejection as unhandled.
    call.catch(() => undefined);
  }
}
