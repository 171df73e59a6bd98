import { TablestoreError } from '../client/errors.js';
import type { Transport } from '../client/transport.js';
import type { DefinedColumnType, DescribeTableResponse } from '../protocol/messages.js';
import { compareText, type KeyType, type ValueType } from '../protocol/values.js';
import { mapConcurrently } from './map-concurrently.js';
import type { Source } from './model.js';

/** A table as the instance has it. */
export interface TableDescription {
  readonly name: string;
  readonly key: readonly { readonly name: string; readonly type: KeyType }[];
  readonly declared: ReadonlyMap<string, ValueType>;
  readonly indexes: readonly IndexDescription[];
  readonly maxVersions: number;
}

export interface IndexDescription extends Pick<Source, 'name' | 'kind' | 'building'> {
  /** Its declared key columns, then the rest of the table's key. */
  readonly key: readonly string[];
  readonly attributes: readonly string[];
}

/** The service allows ten table operations a second. The transport backs off when it says so. */
const CONCURRENT_DESCRIPTIONS = 10;
/** What the service says of a name that no table has, or could have. */
const NO_SUCH_TABLE: readonly string[] = ['OTSObjectNotExist', 'OTSParameterInvalid'];

const DECLARED_TYPES: Record<DefinedColumnType, ValueType> = {
  DCT_INTEGER: 'INTEGER',
  DCT_DOUBLE: 'DOUBLE',
  DCT_BOOLEAN: 'BOOLEAN',
  DCT_STRING: 'STRING',
  DCT_BLOB: 'BINARY',
};

const byName = (a: { name: string }, b: { name: string }): number => compareText(a.name, b.name);

export async function listTables(transport: Transport): Promise<string[]> {
  const { tableNames = [] } = await transport.call('ListTable', {});
  return tableNames.toSorted(compareText);
}

/** Describes the named tables, and sorts them by name. Names of indexes, and of nothing, are left out. */
export async function describeTables(transport: Transport, names: readonly string[]): Promise<TableDescription[]> {
  const described = await mapConcurrently(names, CONCURRENT_DESCRIPTIONS, async (tableName) => {
    try {
      return [descriptionOf(tableName, await transport.call('DescribeTable', { tableName }))];
    } catch (error) {
      if (error instanceof TablestoreError && NO_SUCH_TABLE.includes(error.code)) return [];
      throw error;
    }
  });
  const tables = described.flat();
  const indexNames = new Set(tables.flatMap(({ indexes }) => indexes.map(({ name }) => name)));
  return tables.filter(({ name }) => !indexNames.has(name)).sort(byName);
}

function descriptionOf(name: string, response: DescribeTableResponse): TableDescription {
  const { primaryKey = [], definedColumn = [] } = response.tableMeta;
  const key = primaryKey.map(({ name, type }) => ({ name, type }));
  const indexes = (response.indexMetas ?? []).map(
    (index): IndexDescription => ({
      name: index.name,
      kind: index.indexType === 'IT_LOCAL_INDEX' ? 'localIndex' : 'globalIndex',
      building: index.indexSyncPhase === 'ISP_FULL',
      // The service has been seen to give the whole key, and also the declared part alone.
      key: [...new Set([...(index.primaryKey ?? []), ...key.map((column) => column.name)])],
      attributes: index.definedColumn ?? [],
    }),
  );
  return {
    name,
    key,
    declared: new Map(definedColumn.map((column) => [column.name, DECLARED_TYPES[column.type]])),
    indexes: indexes.sort(byName),
    maxVersions: response.tableOptions.maxVersions ?? 1,
  };
}
