// The service's own limits.
export const MAX_KEY_COLUMNS = 4;
export const MAX_DEFINED_COLUMNS = 32;
/** The most secondary indexes of a table. */
export const MAX_INDEXES = 5;
/** The most tables of an instance. Each secondary index counts as a table. */
export const MAX_TABLES = 64;
export const MIN_TIME_TO_LIVE_SECONDS = 86_400;
/** The time to live of data that is kept for ever. */
export const NEVER_EXPIRES = -1;
export const MAX_KEY_VALUE_BYTES = 1024;
export const MAX_CELL_VALUE_BYTES = 2 * 1024 * 1024;
export const MAX_CELLS_PER_WRITE = 1024;
export const MAX_RANGE_ROWS = 5000;
export const MAX_RANGE_BYTES = 4 * 1024 * 1024;
export const MAX_BATCH_GET_ROWS = 100;
export const MAX_BATCH_WRITE_ROWS = 200;
export const MAX_BATCH_WRITE_BYTES = 4 * 1024 * 1024;
export const MAX_TRANSACTION_BYTES = 4 * 1024 * 1024;
export const MAX_TRANSACTION_MS = 60_000;
export const MAX_STREAM_EXPIRATION_HOURS = 168;
/** The documented limit on `columns_to_get`, though 1,024 are known to work. */
export const SAFE_COLUMNS_TO_GET = 128;
export const CAPACITY_UNIT_BYTES = 4096;
export const MAX_FILTER_NODES = 32;
/** The most rows of a Search that reads the table, and of a Search that the index answers by itself. */
export const MAX_SEARCH_ROWS = { fromTable: 100, fromIndex: 1000 } as const;
/** The largest `offset + limit` of a Search. */
export const MAX_SEARCH_DEPTH = 100_000;
export const MAX_SEARCH_QUERIES = 1024;
export const MAX_SEARCH_TERMS = 1024;
export const MAX_PREFIX_BYTES = 1000;
export const MAX_WILDCARD_CHARACTERS = 32;
export const MAX_HIGHLIGHT_FIELDS = 10;
export const MAX_VECTOR_FIELDS = 5;
export const MAX_VECTOR_DIMENSION = 4096;
/** The largest `top_k` of a vector query. */
export const MAX_NEAREST_ROWS = 1000;
/** The most aggregations at one level, and also the most group-bys. */
export const MAX_AGGREGATIONS = 5;
export const MAX_GROUP_RANGES = 100;
export const MAX_TIMESTAMP = 9_223_372_036_854_774n;
export const MAX_VERSIONS = 2 ** 31 - 1;
export const INT64_MIN = -(2n ** 63n);
export const INT64_MAX = 2n ** 63n - 1n;

/** The names that the service accepts for a table or an index. It documents the same rule for declared columns. */
export const PLAIN_NAME = /^[A-Za-z_][A-Za-z0-9_]{0,254}$/;
export const PLAIN_NAME_RULE = 'has only letters A to Z, digits and "_", and does not start with a digit';
export const MAX_COLUMN_NAME_BYTES = 255;

/** The service accepts far more attribute names than it documents. Any other name fails the whole call. */
export function isColumnName(name: string): boolean {
  return name !== '' && !name.startsWith('#') && Buffer.byteLength(name) <= MAX_COLUMN_NAME_BYTES;
}
