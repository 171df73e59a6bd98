import type { DefinedColumnSchema, IndexType, PrimaryKeySchema } from '../../protocol/messages.js';

// These records are stored in the data folder as JSON. Any change other than a new optional field needs a new format.

/** A table or an index. Each has its own range of keys in the store. */
export interface Keyspace {
  readonly id: number;
  readonly name: string;
  readonly primaryKey: readonly PrimaryKeySchema[];
}

export interface Index extends Keyspace {
  readonly type: IndexType;
  /** How many of the key's columns were declared. The rest are the table's other key columns. */
  readonly declaredKeyColumns: number;
  readonly columns: readonly string[];
}

export interface Options {
  /** In seconds, or NEVER_EXPIRES. */
  readonly timeToLive: number;
  readonly maxVersions: number;
  /** A decimal string, because the number can exceed 2^53. */
  readonly maxDeviationSeconds: string;
  readonly allowUpdate: boolean;
  /** Whether an update also rewrites the columns that it does not name. Absent means false. */
  readonly updateFullRow?: boolean;
}

export interface Throughput {
  readonly read: number;
  readonly write: number;
  readonly increasedAtMs: number;
  readonly decreasedAtMs?: number;
}

export interface Stream {
  readonly id: string;
  readonly expirationHours: number;
  readonly enabledAtMs: number;
}

export interface SearchIndex {
  readonly name: string;
  /** An IndexSchema message, in base64. */
  readonly schema: string;
  readonly timeToLive: number;
  readonly createdAtMs: number;
}

export interface Table extends Keyspace {
  readonly definedColumns: readonly DefinedColumnSchema[];
  readonly indexes: readonly Index[];
  readonly options: Options;
  readonly throughput: Throughput;
  readonly createdAtMs: number;
  /** Absent means false. */
  readonly enableLocalTxn?: boolean;
  /** Absent while the stream is off. */
  readonly stream?: Stream;
  /** Absent means none. */
  readonly searchIndexes?: readonly SearchIndex[];
}

export type StreamingTable = Table & { readonly stream: Stream };

/** The table or index that a read names. `keyspace` is the index if there is one, and otherwise the table. */
export interface Source {
  readonly table: Table;
  readonly index: Index | undefined;
  readonly keyspace: Keyspace;
}

export function hasStream(table: Table): table is StreamingTable {
  return table.stream !== undefined;
}

export function hasAutoIncrement({ primaryKey }: Table): boolean {
  return primaryKey.some(({ option }) => option);
}

/** The stored records hold times in milliseconds, and the protocol sends most times in microseconds. */
export function toMicroseconds(ms: number): bigint {
  return BigInt(ms) * 1000n;
}
