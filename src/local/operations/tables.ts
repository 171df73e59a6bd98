import { MAX_STREAM_EXPIRATION_HOURS, NEVER_EXPIRES } from '../../protocol/limits.js';
import type * as Wire from '../../protocol/messages.js';
import { choosesUnusual } from '../awkward.js';
import type { Operations } from '../database/database.js';
import { checkedIndex, checkedTable, notDefined } from '../database/table-rules.js';
import { invalid } from '../errors.js';
import {
  type Index,
  type Options,
  type Stream,
  type Table,
  type Throughput,
  toMicroseconds,
} from '../storage/table.js';
import type { StreamWriter } from '../streams/log.js';

const DEFAULT_OPTIONS: Options = {
  timeToLive: NEVER_EXPIRES,
  maxVersions: 1,
  maxDeviationSeconds: '86400',
  allowUpdate: true,
};

export const TABLE_OPERATIONS = {
  CreateTable(request, { database, awkward }): Promise<Wire.CreateTableResponse> {
    const { tableName, primaryKey = [], definedColumn = [], indexMeta = [] } = request.tableMeta;
    const { indexMetas = indexMeta, reservedThroughput } = request;
    return database.exclusively(async () => {
      const now = Date.now();
      const withoutIndexes: Table = checkedTable({
        id: database.newKeyspaceId(),
        name: tableName,
        primaryKey,
        definedColumns: definedColumn,
        indexes: [],
        options: changedOptions(DEFAULT_OPTIONS, request.tableOptions),
        throughput: changedThroughput({ read: 0, write: 0, increasedAtMs: now }, reservedThroughput.capacityUnit),
        createdAtMs: now,
        enableLocalTxn: request.enableLocalTxn,
        stream: changedStream({ name: tableName }, request.streamSpec, database.streams),
      });
      const indexes = indexMetas.map((meta) => checkedIndex(meta, withoutIndexes, database.newKeyspaceId()));
      const table = checkedTable({ ...withoutIndexes, indexes });
      database.checkRoomFor([table, ...indexes]);
      awkward?.startLoading(table.id);
      await database.save([...database.tables, table]);
      return {};
    });
  },

  async UpdateTable(request, { database }): Promise<Wire.UpdateTableResponse> {
    const updated = await database.alter(request.tableName, (table) => {
      const options = changedOptions(table.options, request.tableOptions);
      if (Boolean(options.updateFullRow) !== Boolean(table.options.updateFullRow)) {
        throw invalid('update_full_row can be set only when the table is created.');
      }
      const throughput = changedThroughput(table.throughput, request.reservedThroughput?.capacityUnit);
      const stream = changedStream(table, request.streamSpec, database.streams);
      return checkedTable({ ...table, options, throughput, stream });
    });
    return describeSettings(updated);
  },

  DeleteTable({ tableName }, { database }): Promise<Wire.DeleteTableResponse> {
    return database.exclusively(async () => {
      const deleted = database.table(tableName);
      if (deleted.searchIndexes?.length) {
        throw invalid(`Table[${tableName}] who has at least one search index cannot be deleted`);
      }
      await database.save(database.tables.filter((table) => table !== deleted));
      return {};
    });
  },

  ListTable(_request, { database, awkward }): Wire.ListTableResponse {
    const indexes = choosesUnusual(awkward) ? database.tables.flatMap((table) => table.indexes) : [];
    return { tableNames: [...database.tables, ...indexes].map(({ name }) => name).sort() };
  },

  DescribeTable({ tableName }, { database, awkward }): Wire.DescribeTableResponse {
    const { table, index, keyspace } = database.source(tableName);
    const definedColumn = table.definedColumns.filter(({ name }) => !index || index.columns.includes(name));
    const showsDeclaredKey = choosesUnusual(awkward);
    return {
      tableMeta: { tableName, primaryKey: keyspace.primaryKey, definedColumn },
      ...describeSettings(index ? { ...table, stream: undefined } : table),
      tableStatus: 'ACTIVE',
      sseDetails: { enable: false },
      indexMetas: index ? [] : table.indexes.map((tableIndex) => describeIndex(tableIndex, showsDeclaredKey)),
      creationTime: toMicroseconds(table.createdAtMs),
    };
  },

  async AddDefinedColumn({ tableName, columns = [] }, { database }): Promise<Wire.AddDefinedColumnResponse> {
    await database.alter(tableName, (table) =>
      checkedTable({ ...table, definedColumns: [...table.definedColumns, ...columns] }),
    );
    return {};
  },

  /** Removes only the column's declaration. The rows keep their cells. */
  async DeleteDefinedColumn({ tableName, columns = [] }, { database }): Promise<Wire.DeleteDefinedColumnResponse> {
    await database.alter(tableName, (table) => {
      for (const column of columns) checkCanDeleteColumn(column, table);
      return { ...table, definedColumns: table.definedColumns.filter(({ name }) => !columns.includes(name)) };
    });
    return {};
  },

  // The local Tablestore cannot create time series tables, so the list is always empty.
  ListTimeseriesTable: () => ({}),
} satisfies Partial<Operations>;

// The service sometimes lists an index's whole key, and sometimes only the declared columns.
function describeIndex(index: Index, showsDeclaredKey: boolean): Wire.IndexMeta {
  return {
    name: index.name,
    primaryKey: index.primaryKey
      .slice(0, showsDeclaredKey ? index.declaredKeyColumns : undefined)
      .map(({ name }) => name),
    definedColumn: index.columns,
    indexType: index.type,
    indexUpdateMode: index.type === 'IT_LOCAL_INDEX' ? 'IUM_SYNC_INDEX' : 'IUM_ASYNC_INDEX',
    indexSyncPhase: 'ISP_INCR',
  };
}

function checkCanDeleteColumn(column: string, table: Table): void {
  if (!table.definedColumns.some(({ name }) => name === column)) throw notDefined(column);
  const usedBy = table.indexes.find(
    (index) => index.columns.includes(column) || index.primaryKey.some(({ name }) => name === column),
  );
  if (usedBy) throw invalid(`Column: '${column}' is used by index: '${usedBy.name}'. Drop the index first.`);
}

const inSeconds = (ms: number): bigint => BigInt(Math.floor(ms / 1000));

function changedOptions(options: Options, change: Wire.TableOptions = {}): Options {
  return {
    timeToLive: change.timeToLive ?? options.timeToLive,
    maxVersions: change.maxVersions ?? options.maxVersions,
    maxDeviationSeconds: String(change.deviationCellVersionInSec ?? options.maxDeviationSeconds),
    allowUpdate: change.allowUpdate ?? options.allowUpdate,
    updateFullRow: change.updateFullRow ?? options.updateFullRow,
  };
}

function changedThroughput(
  old: Throughput,
  { read = old.read, write = old.write }: Wire.CapacityUnit = {},
): Throughput {
  return {
    read,
    write,
    increasedAtMs: read > old.read || write > old.write ? Date.now() : old.increasedAtMs,
    decreasedAtMs: read < old.read || write < old.write ? Date.now() : old.decreasedAtMs,
  };
}

/** The part that the answers to DescribeTable and UpdateTable share. */
function describeSettings({ options, throughput, stream }: Table): Wire.UpdateTableResponse {
  const { maxDeviationSeconds, updateFullRow = false, ...plainOptions } = options;
  const { read, write, increasedAtMs, decreasedAtMs } = throughput;
  return {
    reservedThroughputDetails: {
      capacityUnit: { read, write },
      lastIncreaseTime: inSeconds(increasedAtMs),
      lastDecreaseTime: decreasedAtMs === undefined ? undefined : inSeconds(decreasedAtMs),
    },
    tableOptions: { ...plainOptions, deviationCellVersionInSec: BigInt(maxDeviationSeconds), updateFullRow },
    streamDetails: streamDetailsOf(stream),
  };
}

function changedStream(
  { name, stream }: Pick<Table, 'name' | 'stream'>,
  change: Wire.StreamSpecification | undefined,
  streams: StreamWriter,
): Stream | undefined {
  if (!change) return stream;
  if (!change.enableStream) return undefined;
  const { expirationTime: expirationHours = 0 } = change;
  if (expirationHours < 1 || expirationHours > MAX_STREAM_EXPIRATION_HOURS) {
    throw invalid(`The expiration time of a stream must be in range: [1, ${MAX_STREAM_EXPIRATION_HOURS}] hours.`);
  }
  if (!stream) return { id: `${name}_${streams.nextTimeUs()}`, expirationHours, enabledAtMs: Date.now() };
  if (stream.expirationHours === expirationHours) return stream;
  throw invalid("The expiration time of a stream can't be changed. Disable the stream, then enable it again.");
}

function streamDetailsOf(stream: Stream | undefined): Wire.StreamDetails {
  if (!stream) return { enableStream: false, lastEnableTime: 0n };
  return {
    enableStream: true,
    streamId: stream.id,
    expirationTime: stream.expirationHours,
    lastEnableTime: toMicroseconds(stream.enabledAtMs),
  };
}
