import {
  MAX_DEFINED_COLUMNS,
  MAX_INDEXES,
  MAX_KEY_COLUMNS,
  MIN_TIME_TO_LIVE_SECONDS,
  NEVER_EXPIRES,
} from '../../protocol/limits.js';
import type { DefinedColumnType, IndexMeta, PrimaryKeySchema, PrimaryKeyType } from '../../protocol/messages.js';
import { checkColumnName, checkCount, checkDistinct, checkTableName } from '../checks.js';
import { invalid } from '../errors.js';
import type { Index, Table } from '../storage/table.js';

const MAX_INDEX_COLUMNS = 32;
const MAX_RESERVED_UNITS = 100_000;
const KEY_TYPES: Partial<Record<DefinedColumnType, PrimaryKeyType>> = {
  DCT_INTEGER: 'INTEGER',
  DCT_STRING: 'STRING',
  DCT_BLOB: 'BINARY',
};

const namesOf = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);

/** Checks a table as a whole, so that no order of operations can reach a state that CreateTable would refuse. */
export function checkedTable(table: Table): Table {
  checkTableName(table.name);
  checkColumns(table);
  checkSettings(table);
  checkDistinct(namesOf([table, ...table.indexes]), 'table');
  checkSearchIndexes(table);
  if (table.indexes.length === 0) return table;
  const { maxVersions, timeToLive, allowUpdate, updateFullRow } = table.options;
  checkCount('indexes', table.indexes.length, 0, MAX_INDEXES);
  if (maxVersions !== 1) throw invalid('A table with an index must have max versions 1.');
  if (timeToLive !== NEVER_EXPIRES && allowUpdate && !updateFullRow) {
    throw invalid('A table with an index and a TTL must have allow_update set to false, or update_full_row to true.');
  }
  return table;
}

function checkSearchIndexes({ searchIndexes = [], options }: Table): void {
  const ttlOf = ({ timeToLive }: { timeToLive: number }): number =>
    timeToLive === NEVER_EXPIRES ? Infinity : timeToLive;
  for (const index of searchIndexes) {
    if (options.maxVersions !== 1) throw invalid('A table with a search index must have max versions 1.');
    if (options.allowUpdate && Math.min(ttlOf(index), ttlOf(options)) < Infinity) {
      throw invalid('A table with a search index and a TTL must have allow_update set to false.');
    }
    if (ttlOf(index) < MIN_TIME_TO_LIVE_SECONDS || ttlOf(index) > ttlOf(options)) {
      throw invalid(
        `A search index's TTL must be at least ${MIN_TIME_TO_LIVE_SECONDS} seconds, and at most the table's TTL.`,
      );
    }
  }
}

function checkColumns({ primaryKey, definedColumns }: Table): void {
  checkCount('primary key columns', primaryKey.length, 1, MAX_KEY_COLUMNS);
  checkCount('defined columns', definedColumns.length, 0, MAX_DEFINED_COLUMNS);
  const names = namesOf([...primaryKey, ...definedColumns]);
  for (const name of names) checkColumnName(name);
  checkDistinct(namesOf(primaryKey), 'primary key');
  checkDistinct(names, 'column');
  const autoIncrement = primaryKey.filter(({ option }) => option);
  const isMisplaced = autoIncrement.some((column) => column.type !== 'INTEGER' || column === primaryKey[0]);
  if (autoIncrement.length > 1 || isMisplaced) {
    throw invalid(
      'AUTO_INCREMENT can be set on only one primary key column, which must be an INTEGER and not the first column.',
    );
  }
}

function checkSettings({ options, throughput }: Table): void {
  const { timeToLive } = options;
  if (timeToLive === 0 || timeToLive < NEVER_EXPIRES) throw invalid('TimeToLive cannot be 0 or less than -1.');
  if (timeToLive !== NEVER_EXPIRES && timeToLive < MIN_TIME_TO_LIVE_SECONDS) {
    throw invalid(`TimeToLive must be -1 or at least ${MIN_TIME_TO_LIVE_SECONDS} seconds.`);
  }
  if (options.maxVersions < 1) throw invalid('MaxVersions must be greater than 0.');
  if (BigInt(options.maxDeviationSeconds) < 1n) throw invalid('The max time deviation must be greater than 0.');
  if ([throughput.read, throughput.write].some((units) => units < 0 || units > MAX_RESERVED_UNITS)) {
    throw invalid(`The reserved throughput must be in range: [0, ${MAX_RESERVED_UNITS}].`);
  }
}

/** Checks an index's declaration against its table, and appends the table's other key columns to the index's key. */
export function checkedIndex(meta: IndexMeta, table: Table, id: number): Index {
  const { name, primaryKey: declared = [], definedColumn: columns = [], indexType: type } = meta;
  checkTableName(name);
  if (declared.length < 1 || declared.length > MAX_KEY_COLUMNS) {
    throw invalid(`The number of primary key columns must be in range: [1, ${MAX_KEY_COLUMNS}] in index.`);
  }
  if (columns.length > MAX_INDEX_COLUMNS) {
    throw invalid(`The number of attribute columns must be in range: [0, ${MAX_INDEX_COLUMNS}] in index.`);
  }
  checkDistinct([...declared, ...columns], 'index column');
  const undefinedColumn = columns.find((column) => !namesOf(table.definedColumns).includes(column));
  if (undefinedColumn !== undefined) throw notDefined(undefinedColumn);
  const isLocal = type === 'IT_LOCAL_INDEX';
  if (isLocal !== (meta.indexUpdateMode === 'IUM_SYNC_INDEX')) {
    throw invalid('A local index must have the update mode IUM_SYNC_INDEX, and a global index IUM_ASYNC_INDEX.');
  }
  if (isLocal && declared[0] !== table.primaryKey[0]?.name) {
    throw invalid("The first primary key column of a local index must be the table's first.");
  }
  if (table.primaryKey.some((column) => column.option && column.name === declared[0])) {
    throw invalid('The first primary key column of an index cannot be an AUTO_INCREMENT column.');
  }
  const keyNames = new Set([...declared, ...namesOf(table.primaryKey)]);
  const primaryKey = Array.from(keyNames, (column) => indexKeyColumn(column, table));
  return { id, name, primaryKey, type, declaredKeyColumns: declared.length, columns };
}

function indexKeyColumn(name: string, table: Table): PrimaryKeySchema {
  const keyColumn = table.primaryKey.find((column) => column.name === name);
  if (keyColumn) return { name, type: keyColumn.type };
  const defined = table.definedColumns.find((column) => column.name === name);
  if (!defined) throw notDefined(name);
  const type = KEY_TYPES[defined.type];
  if (!type) throw invalid(`The primary key column: '${name}' of an index must be INTEGER, STRING or BINARY.`);
  return { name, type };
}

export function notDefined(name: string): Error {
  return invalid(`Column: '${name}' is not a defined column of the table.`);
}
