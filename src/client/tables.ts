import { setTimeout as sleep } from 'node:timers/promises';
import type {
  CreateTableRequest,
  DefinedColumnSchema,
  DefinedColumnType,
  IndexMeta,
  StreamDetails,
  StreamSpecification,
  TableOptions,
  UpdateTableRequest,
} from '../protocol/messages.js';
import { encodeKey } from '../protocol/plain-buffer.js';
import { INF_MAX, INF_MIN, type KeyType, type ValueType } from '../protocol/values.js';
import { epochMsOf } from './rows.js';
import { TablestoreError } from './transport/errors.js';
import type { CallOptions } from './transport/options.js';
import { unlessAborted } from './transport/retry.js';
import type { Transport } from './transport/transport.js';

export interface KeyColumnDefinition {
  name: string;
  type: KeyType;
  /** Lets writes give AUTO_INCREMENT as the value. Only one INTEGER column can have it, and not the first column. */
  autoIncrement?: boolean;
}

export interface ColumnDefinition {
  name: string;
  type: ValueType;
}

export interface IndexDefinition {
  name: string;
  /** Key or defined columns. The rest of the table's key follows them. */
  key: readonly string[];
  /** The defined columns that the index holds besides its key. */
  columns?: readonly string[];
  /** A local index begins with the table's first key column, and never lags. Default false. */
  local?: boolean;
}

export interface TableSettings {
  /** Default 1. */
  maxVersions?: number;
  /** -1, the default, keeps versions for ever. */
  timeToLiveSeconds?: number;
  /** How far a written timestamp may lie from the service's clock. Default 86,400. */
  maxVersionDeviationSeconds?: number;
  /** Whether UpdateRow is allowed. Default true. */
  allowUpdate?: boolean;
  /** Turns on the stream, which keeps each write for 1 to 168 hours. False, the default, turns it off. */
  stream?: { expirationHours: number } | false;
}

export interface TableStream {
  id: string;
  expirationHours: number;
  /** Epoch milliseconds. */
  enabledAt: number;
}

export interface TableDefinition extends TableSettings {
  name: string;
  key: readonly KeyColumnDefinition[];
  /** Defined columns, at most 32. Rows may hold any others too. */
  columns?: readonly ColumnDefinition[];
  indexes?: readonly IndexDefinition[];
  /** Whether the table takes local transactions. It cannot be changed later, and no description shows it. */
  localTransactions?: boolean;
}

export interface TableDescription extends Omit<TableDefinition, 'localTransactions'> {
  columns: ColumnDefinition[];
  /** Each index has its whole key. `building` is true while the index is still loading existing rows. */
  indexes: (Required<IndexDefinition> & { building: boolean })[];
  /** Absent while the stream is off. */
  stream?: TableStream;
  /** Present if the table was created so that an update also rewrites the columns that it does not name. */
  updateFullRow?: true;
}

const DEFINED_TYPES: Record<ValueType, DefinedColumnType> = {
  STRING: 'DCT_STRING',
  INTEGER: 'DCT_INTEGER',
  DOUBLE: 'DCT_DOUBLE',
  BOOLEAN: 'DCT_BOOLEAN',
  BINARY: 'DCT_BLOB',
};
const VALUE_TYPES = Object.keys(DEFINED_TYPES) as ValueType[];

export function toCreateTableRequest(table: TableDefinition): CreateTableRequest {
  const { maxVersions = 1, timeToLiveSeconds = -1 } = table;
  checkTypes(table.key);
  for (const { name, type } of table.key as readonly ColumnDefinition[]) {
    if (type === 'DOUBLE' || type === 'BOOLEAN') throw new TypeError(`The key column "${name}" cannot be ${type}.`);
  }
  return {
    tableMeta: {
      tableName: table.name,
      primaryKey: table.key.map(({ name, type, autoIncrement }) => ({
        name,
        type,
        option: autoIncrement ? 'AUTO_INCREMENT' : undefined,
      })),
      definedColumn: toDefinedColumns(table.columns ?? []),
    },
    reservedThroughput: { capacityUnit: { read: 0, write: 0 } },
    tableOptions: toTableOptions({ ...table, maxVersions, timeToLiveSeconds }),
    streamSpec: toStreamSpecification(table),
    indexMetas: table.indexes?.map(toIndexMeta),
    enableLocalTxn: table.localTransactions,
  };
}

export function toDefinedColumns(columns: readonly ColumnDefinition[]): DefinedColumnSchema[] {
  checkTypes(columns);
  return columns.map(({ name, type }) => ({ name, type: DEFINED_TYPES[type] }));
}

// The protobuf encoder would silently write an unknown type as the first value of the enum.
function checkTypes(columns: readonly ColumnDefinition[]): void {
  const unknown = columns.find(({ type }) => !VALUE_TYPES.includes(type));
  if (unknown) throw new TypeError(`The type of "${unknown.name}" must be one of ${VALUE_TYPES.join(', ')}.`);
}

const SETTINGS = ['maxVersions', 'timeToLiveSeconds', 'maxVersionDeviationSeconds', 'allowUpdate', 'stream'];
const NOT_SETTINGS = new Map([
  ['columns', 'Use addDefinedColumns.'],
  ['indexes', 'Use createIndex.'],
  ['localTransactions', 'An existing table gets local transactions only through a support ticket.'],
]);

/** Throws at an unknown setting, because the call would succeed and change nothing. */
export function toUpdateTableRequest(tableName: string, settings: TableSettings): UpdateTableRequest {
  const unknown = Object.keys(settings).find((name) => !SETTINGS.includes(name));
  if (unknown !== undefined) {
    const advice = NOT_SETTINGS.get(unknown) ?? `It takes ${SETTINGS.join(', ')}.`;
    throw new TypeError(`updateTable cannot change "${unknown}". ${advice}`);
  }
  return { tableName, tableOptions: toTableOptions(settings), streamSpec: toStreamSpecification(settings) };
}

function toTableOptions(settings: TableSettings): TableOptions {
  const deviation = settings.maxVersionDeviationSeconds;
  return {
    maxVersions: settings.maxVersions,
    timeToLive: settings.timeToLiveSeconds,
    deviationCellVersionInSec: deviation === undefined ? undefined : BigInt(deviation),
    allowUpdate: settings.allowUpdate,
  };
}

function toStreamSpecification({ stream }: TableSettings): StreamSpecification | undefined {
  if (stream === undefined) return undefined;
  return stream ? { enableStream: true, expirationTime: stream.expirationHours } : { enableStream: false };
}

function toTableStream(details: StreamDetails | undefined): TableStream | undefined {
  if (!details?.enableStream) return undefined;
  const { streamId: id = '', expirationTime: expirationHours = 0, lastEnableTime = 0n } = details;
  return { id, expirationHours, enabledAt: epochMsOf(lastEnableTime) };
}

export function toIndexMeta({ name, key, columns = [], local }: IndexDefinition): IndexMeta {
  return {
    name,
    primaryKey: [...key],
    definedColumn: [...columns],
    indexType: local ? 'IT_LOCAL_INDEX' : 'IT_GLOBAL_INDEX',
    indexUpdateMode: local ? 'IUM_SYNC_INDEX' : 'IUM_ASYNC_INDEX',
  };
}

export async function describeTable(
  transport: Transport,
  tableName: string,
  options?: CallOptions,
): Promise<TableDescription> {
  const answer = await transport.call('DescribeTable', { tableName }, options);
  const { tableMeta, tableOptions, indexMetas = [] } = answer;
  const stream = toTableStream(answer.streamDetails);
  const { primaryKey = [], definedColumn = [] } = tableMeta;
  const deviation = tableOptions.deviationCellVersionInSec;
  return {
    name: tableMeta.tableName,
    key: primaryKey.map(({ name, type, option }) => (option ? { name, type, autoIncrement: true } : { name, type })),
    columns: definedColumn.map(({ name, type }) => ({
      name,
      type: VALUE_TYPES.find((candidate) => DEFINED_TYPES[candidate] === type) as ValueType,
    })),
    indexes: indexMetas.map((index) => ({
      name: index.name,
      // The service has been seen both to list the whole key and to list only the declared columns.
      key: wholeIndexKey(index.primaryKey ?? [], primaryKey),
      columns: index.definedColumn ?? [],
      local: index.indexType === 'IT_LOCAL_INDEX',
      building: index.indexSyncPhase === 'ISP_FULL',
    })),
    maxVersions: tableOptions.maxVersions,
    timeToLiveSeconds: tableOptions.timeToLive,
    maxVersionDeviationSeconds: deviation === undefined ? undefined : Number(deviation),
    allowUpdate: tableOptions.allowUpdate ?? true,
    ...(stream && { stream }),
    ...(tableOptions.updateFullRow && { updateFullRow: true }),
  };
}

/** An index's declared key columns, followed by the other key columns of its table. */
export function wholeIndexKey(declared: readonly string[], tableKey: readonly { name: string }[]): string[] {
  return [...new Set([...declared, ...tableKey.map(({ name }) => name)])];
}

/** The key of the table, or of one of its indexes. Undefined if it has no such index. */
export function keyOfSource(table: TableDescription, index?: string): readonly KeyColumnDefinition[] | undefined {
  if (index === undefined) return table.key;
  const columns = [...table.key, ...table.columns];
  return table.indexes
    .find(({ name }) => name === index)
    ?.key.map((name) => columns.find((column) => column.name === name) as KeyColumnDefinition);
}

// Twice the minute that the service says a new table can take.
export const READY_WITHIN_MS = 120_000;
const POLL_MS = 250;

/** Waits until a table or an index that was just created answers a read. `keyOf` gives its key's column names. */
export async function untilReady(
  transport: Transport,
  tableName: string,
  keyOf: (options: CallOptions) => readonly string[] | Promise<readonly string[]>,
  callOptions: CallOptions = {},
): Promise<void> {
  const startedAt = Date.now();
  const options = { ...callOptions, deadline: callOptions.deadline ?? startedAt + READY_WITHIN_MS };
  for (;;) {
    try {
      await readFirstKey(transport, tableName, await keyOf(options), options);
      return;
    } catch (cause) {
      if (!(cause instanceof TablestoreError)) throw cause;
      // The creation has succeeded, even if this AccessKey may not read or the index is still loading existing rows.
      if (!cause.transient) return;
      if (Date.now() + POLL_MS >= options.deadline) {
        const seconds = Math.round((Date.now() - startedAt) / 1000);
        const message = `"${tableName}" was created, but is not ready after ${seconds} s. Do not create it again.`;
        const { operation, requestId } = cause;
        throw new TablestoreError('OTSTableNotReady', message, { operation, requestId, cause });
      }
    }
    await unlessAborted(sleep(POLL_MS), options.signal);
  }
}

function readFirstKey(
  transport: Transport,
  tableName: string,
  key: readonly string[],
  options: CallOptions,
): Promise<unknown> {
  const columns = key.map((name) => ({ name }));
  const range = {
    inclusiveStartPrimaryKey: encodeKey(columns, [], INF_MIN),
    exclusiveEndPrimaryKey: encodeKey(columns, [], INF_MAX),
  };
  const selection = { columnsToGet: key, maxVersions: 1, limit: 1 };
  return transport.call('GetRange', { tableName, direction: 'FORWARD', ...range, ...selection }, options);
}
