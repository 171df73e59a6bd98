import type { SearchIndexDefinition } from '../client/search.js';
import type { IndexDefinition, KeyColumnDefinition, TableDefinition, TableSettings } from '../client/tables.js';
import {
  isColumnName,
  MAX_DEFINED_COLUMNS,
  MAX_INDEXES,
  MAX_VECTOR_FIELDS,
  NEVER_EXPIRES,
  PLAIN_NAME,
  PLAIN_NAME_RULE,
} from '../protocol/limits.js';
import type { FieldSchema } from '../protocol/search.js';
import type { ValueType } from '../protocol/values.js';
import { FIELD_KINDS, type FieldConfig, type FieldKind, type IndexConfig, METRICS } from './declared-schema.js';
import type { ConfigPath, ErrorAt } from './error.js';
import { type ColumnConfig, type ItemType, type MutationConfig, STORED_AS, type TableConfig } from './table-schema.js';
import { quote, suggest } from './wording.js';

export interface DeclaredSearchIndex extends SearchIndexDefinition {
  /** The fields that the config names. */
  readonly fieldSchemas: readonly FieldSchema[];
  /** The fields that a new index also gets, for cursors and access rules. An existing index may lack them. */
  readonly addedFields: readonly FieldSchema[];
}

/** A table as it should be in Tablestore. A setting that is undefined is never compared with the instance's. */
export interface DeclaredTable extends Required<Pick<TableDefinition, 'columns' | 'indexes'>>, TableSettings {
  readonly name: string;
  readonly key: readonly KeyColumnDefinition[];
  readonly localTransactions?: boolean;
  /** The place in the config that errors point to. */
  readonly path: ConfigPath;
  /** The type of every stored column. `columns` has only those that the secondary indexes need. */
  readonly types: ReadonlyMap<string, ValueType>;
  readonly searchIndexes: readonly DeclaredSearchIndex[];
  /** Whether the table needs a stream, even if `stream` does not say for how many hours. */
  readonly live: boolean;
}

/** Finds the tables that have a `key`. Throws at a declaration that the service would refuse. */
export function declareTables(
  tables: ReadonlyMap<string, TableConfig>,
  mutations: ReadonlyMap<string, MutationConfig>,
  errorAt: ErrorAt,
): DeclaredTable[] {
  const declared = [...tables].flatMap(([name, table]) => {
    const path = ['tables', name];
    const refuse: ErrorAt = (within, problem) => errorAt([...path, ...within], problem);
    checkKeysFit(table, refuse);
    return table.key ? { ...declareTable(name, table.key, table, refuse), path } : [];
  });

  const taken = new Set(tables.keys());
  for (const { path, indexes } of declared) {
    for (const { name } of indexes) {
      if (taken.has(name)) throw errorAt([...path, 'indexes', name], NAME_IS_TAKEN);
      taken.add(name);
    }
  }
  for (const [name, { atomic, create, update, delete: remove }] of mutations) {
    const table = atomic && declared.find((one) => one.name === (create ?? update ?? remove));
    if (!table || table.localTransactions) continue;
    throw errorAt(
      ['mutations', name, 'atomic'],
      `This needs local transactions. Give table ${quote(table.name)} "storage: { transactions: true }". ` +
        'A table that already exists gets them only through a support ticket.',
    );
  }
  return declared;
}

/** The one key column of the table of receipts. */
export const RECEIPT_KEY = 'receipt_id';

export function declareReceipts(
  name: string,
  served: ReadonlyMap<string, TableConfig> | undefined,
  errorAt: ErrorAt,
): DeclaredTable {
  const path = ['idempotency', 'table'];
  if (served?.has(name))
    throw errorAt(path, 'Receipts need a table of their own, which is never served. Choose another name.');
  const table = { columns: new Map([[RECEIPT_KEY, { type: 'STRING' as const }]]), storage: { ttl: 24 * 3600 } };
  return { ...declareTable(name, [RECEIPT_KEY], table, (_, problem) => errorAt(path, problem)), path };
}

export const NAME_IS_TAKEN =
  'Tables and secondary indexes share one set of names in an instance, and this name is taken. Choose another.';

/** Refuses a key that would have no effect where it stands. */
function checkKeysFit({ key, storage, columns, indexes, search = [] }: TableConfig, refuse: ErrorAt): void {
  const needsKey = 'This is only for a declared table. Give the table its "key", or remove this.';
  if (storage && !key) throw refuse(['storage'], needsKey);
  for (const [name, { autoIncrement }] of columns ?? []) {
    if (!autoIncrement || key?.slice(1).includes(name)) continue;
    const problem = key ? 'Only a key column can be auto-increment, and not the first one.' : needsKey;
    throw refuse(['columns', name, 'autoIncrement'], problem);
  }
  for (const [name, index] of indexes ?? []) {
    const error = (problem: string): Error => refuse(['indexes', name], problem);
    const isSecondary = (index.key ?? index.columns ?? index.local) !== undefined;
    if (index.relevance && !index.fields && !search.includes(name))
      throw error('Only a search index that is served takes "relevance". Remove it.');
    if (index.isLeftOut) {
      if (search.includes(name)) throw error('This index is also listed under "search". Remove one of the two.');
    } else if (!key) {
      if (isSecondary || index.fields) throw error(needsKey);
    } else if (isSecondary && index.fields) {
      throw error('A search index has "fields", and a secondary index "key", "columns" and "local". Keep one kind.');
    } else if (!index.key && !index.fields && (isSecondary || !search.includes(name))) {
      throw error('A declared table serves only the indexes that it declares. Give this one a "key" or "fields".');
    }
  }
}

const ITEM_TYPES: Record<ItemType, ValueType> = { String: 'STRING', Int: 'INTEGER', Float: 'DOUBLE' };

/** Looks up the columns that one declaration names. */
class StoredColumns {
  readonly types = new Map<string, ValueType>();

  constructor(
    readonly columns: ReadonlyMap<string, ColumnConfig>,
    readonly refuse: ErrorAt,
  ) {
    for (const [name, column] of columns) {
      const type = column.type ?? (column.as && STORED_AS[column.as][0]);
      if (!type) throw refuse(['columns', name], 'In a declared table every column has a type, such as string.');
      if (!isColumnName(name))
        throw refuse(['columns', name], 'A name has at most 255 bytes, and no "#" at its start.');
      if (column.stored !== false) this.types.set(name, type);
    }
  }

  typeOf(name: string, path: ConfigPath): ValueType {
    const type = this.types.get(name);
    if (type) return type;
    if (this.columns.has(name)) throw this.refuse(path, `${quote(name)} has "stored: false". Name a stored column.`);
    const advice = this.types.size > 0 ? `${suggest(name, [...this.types.keys()])} Otherwise list` : 'List';
    throw this.refuse(path, `There is no column ${quote(name)}. ${advice} it under "columns", with its type.`);
  }

  keyOf(names: readonly string[], path: ConfigPath): KeyColumnDefinition[] {
    return names.map((name) => {
      const type = this.typeOf(name, path);
      if (type === 'DOUBLE' || type === 'BOOLEAN') {
        throw this.refuse(path, `${quote(name)} is ${type.toLowerCase()}. A key takes string, integer and binary.`);
      }
      return this.columns.get(name)?.autoIncrement ? { name, type, autoIncrement: true } : { name, type };
    });
  }

  checkPlainName(name: string, path: ConfigPath): void {
    if (PLAIN_NAME.test(name)) return;
    throw this.refuse(path, `Tablestore refuses the name ${quote(name)} here. Such a name ${PLAIN_NAME_RULE}.`);
  }
}

function declareTable(
  name: string,
  keyNames: readonly string[],
  table: TableConfig,
  refuse: ErrorAt,
): Omit<DeclaredTable, 'path'> {
  const { storage = {}, live = false } = table;
  const stored = new StoredColumns(table.columns ?? new Map(), refuse);
  stored.checkPlainName(name, []);
  const key = stored.keyOf(keyNames, ['key']);
  const [counter, second] = key.filter(({ autoIncrement }) => autoIncrement);
  if (counter && (second || counter.type !== 'INTEGER')) {
    const path = ['columns', (second ?? counter).name, 'autoIncrement'];
    throw refuse(path, 'Only one key column can be auto-increment, and it must be an integer.');
  }
  if (counter && storage.transactions) {
    throw refuse(['storage', 'transactions'], 'A table with an auto-increment column has no transactions. Keep one.');
  }

  const entries = [...(table.indexes ?? [])];
  const indexes = entries.flatMap(([index, given]) => (given.key ? declareIndex(index, given, key, stored) : []));
  const neededColumns = [...keyNames, ...columnsOfRules(table)];
  const searchIndexes = entries.flatMap(([index, { fields }]) =>
    fields ? declareSearchIndex(index, fields, neededColumns, stored) : [],
  );
  const indexed = new Set(indexes.flatMap((index) => [...index.key, ...(index.columns ?? [])]));
  const columns = [...stored.types]
    .filter(([column]) => indexed.has(column) && !keyNames.includes(column))
    .map(([column, type]) => ({ name: column, type }));
  for (const column of columns) stored.checkPlainName(column.name, ['columns', column.name]);

  const settings = { timeToLiveSeconds: storage.ttl, maxVersions: storage.versions, allowUpdate: storage.allowUpdate };
  const tooMany = whyTooMany(indexes.length, columns.length);
  if (tooMany) throw refuse(['indexes'], tooMany);
  const forbidden = indexes.length + searchIndexes.length > 0 && whyNoIndex(settings);
  if (forbidden) throw refuse(['storage'], forbidden);
  const stream = storage.streamHours === undefined ? undefined : { expirationHours: storage.streamHours };
  const { types } = stored;
  const localTransactions = storage.transactions;
  return { name, key, columns, types, indexes, searchIndexes, ...settings, stream, live, localTransactions };
}

/** Why a table cannot have this many secondary indexes and defined columns. Undefined if it can. */
export function whyTooMany(indexes: number, columns: number): string | undefined {
  if (indexes > MAX_INDEXES)
    return `A table can have ${MAX_INDEXES} secondary indexes, and this would make ${indexes}.`;
  if (columns <= MAX_DEFINED_COLUMNS) return undefined;
  return `Secondary indexes need defined columns. A table can have ${MAX_DEFINED_COLUMNS}, and this would make ${columns}.`;
}

/** Why a table with these settings cannot have an index of either kind. Undefined if it can. */
export function whyNoIndex(settings: TableSettings): string | undefined {
  const { maxVersions = 1, timeToLiveSeconds = NEVER_EXPIRES, allowUpdate = true } = settings;
  if (maxVersions > 1) return 'A table with an index keeps only one version. Write "versions: 1", or have no index.';
  if (timeToLiveSeconds === NEVER_EXPIRES || !allowUpdate) return undefined;
  return 'A table with an index and a ttl cannot allow updates. Write "allowUpdate: false", or "ttl: none".';
}

function declareIndex(
  name: string,
  { key = [], columns = [], local }: IndexConfig,
  tableKey: readonly KeyColumnDefinition[],
  stored: StoredColumns,
): IndexDefinition {
  const pathOf = (within: string): ConfigPath => ['indexes', name, within];
  stored.checkPlainName(name, ['indexes', name]);
  const [first] = stored.keyOf(key, pathOf('key'));
  const partition = tableKey[0]?.name as string;
  if (first?.autoIncrement) throw stored.refuse(pathOf('key'), 'An index cannot begin with an auto-increment column.');
  if (local && first?.name !== partition) {
    throw stored.refuse(
      pathOf('key'),
      `A local index begins with ${quote(partition)}. Put it first, or remove "local".`,
    );
  }
  for (const column of columns) {
    stored.typeOf(column, pathOf('columns'));
    if (!key.includes(column) && !tableKey.some((one) => one.name === column)) continue;
    throw stored.refuse(pathOf('columns'), `The index already holds ${quote(column)} in its key. Remove it here.`);
  }
  return { name, key, columns, local };
}

function declareSearchIndex(
  name: string,
  fields: ReadonlyMap<string, FieldConfig>,
  neededColumns: readonly string[],
  stored: StoredColumns,
): DeclaredSearchIndex {
  stored.checkPlainName(name, ['indexes', name]);
  const fieldSchemas = [...fields].map(([column, { type, analyzer, highlight, dimension, metric }]) => {
    const path = ['indexes', name, 'fields', column];
    const items = stored.columns.get(column)?.items;
    const [kind, cell] = [FIELD_KINDS[type], items ? ITEM_TYPES[items] : stored.typeOf(column, path)];
    if (type !== 'vector' && cell !== kind.cell) {
      const problem = `A ${type} field indexes ${kind.cell.toLowerCase()} values, but this column holds ${cell.toLowerCase()}.`;
      throw stored.refuse(path, `${problem} Change one of the two types.`);
    }
    if (type !== 'text' && (analyzer ?? highlight) !== undefined) {
      throw stored.refuse(
        path,
        'Only a text field takes "analyzer" and "highlight". Write "type: text", or remove them.',
      );
    }
    if (type === 'vector') {
      if (items !== 'Float') throw stored.refuse(path, 'A vector field needs a column with "as: [Float]".');
      if (!dimension || !metric)
        throw stored.refuse(
          path,
          'Give the dimension and the metric, as in { type: vector, dimension: 1536, metric: cosine }.',
        );
      const vectorOptions = { dataType: 'VD_FLOAT_32', dimension, metricType: METRICS[metric] } as const;
      return { ...fieldSchemaOf(column, kind), vectorOptions };
    }
    if (dimension ?? metric)
      throw stored.refuse(path, 'Only a vector field takes "dimension" and "metric". Remove them.');
    return { ...fieldSchemaOf(column, kind), analyzer, enableHighlighting: highlight, isArray: items && true };
  });
  if (fieldSchemas.filter(({ fieldType }) => fieldType === 'VECTOR').length > MAX_VECTOR_FIELDS)
    throw stored.refuse(
      ['indexes', name, 'fields'],
      `A search index can have ${MAX_VECTOR_FIELDS} vector fields at most.`,
    );
  const addedFields = [...new Set(neededColumns)].flatMap((column) => {
    const kind = Object.values(FIELD_KINDS).find(({ cell }) => cell === stored.types.get(column));
    return kind && !fields.has(column) ? fieldSchemaOf(column, kind) : [];
  });
  return { name, fieldSchemas, addedFields };
}

export const fieldSchemaOf = (fieldName: string, { fieldType, sorts }: FieldKind): FieldSchema => ({
  fieldName,
  fieldType,
  index: true,
  ...(sorts && { sortAndAgg: true, store: true }),
});

/** The first column that a template names, whether bare or as a function's argument. */
const FIRST_SOURCE = /\{(?:[^{}(]*\()?\s*([^{},)]*?)\s*[,)}]/;

/** The table's own columns that its reading rules test. */
function columnsOfRules({ key = [], access = [], columns = new Map(), relations }: TableConfig): string[] {
  const [first = ''] = key;
  const firstField = FIRST_SOURCE.exec(columns.get(first)?.derive ?? '')?.[1] ?? first;
  return [...access, ...[...columns.values()].flatMap((column: ColumnConfig) => column.access ?? [])].flatMap(
    (rule) => [
      ...(rule.claim === undefined ? [] : [rule.column ?? firstField]),
      ...(relations?.get(rule.via ?? '')?.on.values() ?? []),
      ...(rule.match?.keys() ?? []),
    ],
  );
}
