export type { Aggregation, FieldSchema, GroupBy, Query, Sorter } from '../protocol/search.js';
export { AUTO_INCREMENT, INF_MAX, INF_MIN, type KeyValue, type Value } from '../protocol/values.js';
export type { StreamBatch, StreamOptions } from './read-stream.js';
export type { RangeOptions, RangePage, ReadOptions } from './reads.js';
export type { Key, Row, RowFilter, Version } from './rows.js';
export type { SearchHit, SearchIndexDefinition, SearchIndexDescription, SearchPage, SearchTerms } from './search.js';
export type { Shard, ShardPage, StreamDescription, StreamRecord, StreamSummary } from './stream-calls.js';
export type {
  ColumnDefinition,
  IndexDefinition,
  TableDefinition,
  TableDescription,
  TableSettings,
  TableStream,
} from './tables.js';
export type { Transaction } from './tablestore-client.js';
export { TablestoreClient } from './tablestore-client.js';
export type { Credentials, CredentialsProvider } from './transport/credentials.js';
export { TablestoreError } from './transport/errors.js';
export { type CallOptions, type ClientOptions, optionsFromEnvironment } from './transport/options.js';
export type { RowDelete, RowPut, RowUpdate, RowWrite, WriteResult } from './writes.js';
export { BatchWriteError } from './writes.js';
