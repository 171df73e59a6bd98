import type { SearchIndexDescription } from '../client/search.js';
import { quote } from '../config/wording.js';
import type { FieldType } from '../protocol/messages.js';
import { epochUnitOf, type FieldSchema } from '../protocol/search.js';
import type { ValueType } from '../protocol/values.js';
import type { BuiltTable } from './build-table.js';
import { namesKind } from './key-fields.js';
import type { Column, IndexedColumn, SearchIndex, Table } from './model.js';
import { aggregateNamesOf, baseOfChosen, camelCase, type LaterNames, upperFirst } from './names.js';

export type DescribedSearchIndex = SearchIndexDescription & { readonly table: string };

const CELL_TYPES: Partial<Record<FieldType, ValueType>> = {
  LONG: 'INTEGER',
  DATE: 'INTEGER',
  DOUBLE: 'DOUBLE',
  BOOLEAN: 'BOOLEAN',
  KEYWORD: 'STRING',
  TEXT: 'STRING',
  GEO_POINT: 'STRING',
};

const ITEM_FIELDS = { String: 'KEYWORD', Int: 'LONG', Float: 'DOUBLE' } as const;

export function buildSearchIndexes(
  descriptions: readonly DescribedSearchIndex[],
  built: ReadonlyMap<string, BuiltTable>,
  names: LaterNames,
): SearchIndex[] {
  const indexes = descriptions.flatMap((description) => {
    const { plan, table } = built.get(description.table) as BuiltTable;
    const { name, building } = description;
    const notice = (text: string): void => {
      plan.notices.push(`Search index ${quote(name)} of table ${quote(table.name)} ${text}`);
    };
    if (!table.isRoot) notice('is not served, because its table has "root: false".');
    else if (building) notice('is still being built, and reading it is an error until it is complete.');
    const chosen = plan.config.indexes?.get(name)?.name;
    const base = chosen === undefined ? (camelCase(name) ?? 'search') : baseOfChosen(chosen);
    const chosenAt = chosen === undefined ? undefined : [...plan.path, 'indexes', name, 'name'];
    if (!table.isRoot) return [];
    const indexed = indexedColumns(description, table, notice);
    const untested = table.key.find(
      (column) => namesKind(column) && indexed.columns.get(column)?.exact?.name !== column.name,
    );
    if (!untested) return [{ name, base, chosenAt, table, building, ...indexed }];
    throw plan.errorAt(
      [...plan.path, 'columns', untested.name, 'derive'],
      `Search index ${quote(name)} would also count the rows that do not fit this template. ` +
        `Add ${quote(untested.name)} to the index as a KEYWORD field, or stop serving the index.`,
    );
  });
  const given = names.give(indexes, {
    kind: 'field and types of search index',
    baseOf: ({ base }) => base,
    namesOf(base) {
      const type = upperFirst(base);
      const own = {
        connection: `${type}Connection`,
        edge: `${type}Edge`,
        filter: `${type}Filter`,
        order: `${type}Order`,
      };
      return { query: base, ...own, ...aggregateNamesOf(base) };
    },
  });
  return indexes.map((index) => ({ ...index, kind: 'searchIndex', names: given.get(index) as SearchIndex['names'] }));
}

function indexedColumns(
  { fieldSchemas = [] }: SearchIndexDescription,
  table: Table,
  notice: (text: string) => void,
): Pick<SearchIndex, 'columns' | 'plain'> {
  const [columns, plain] = [new Map<Column, IndexedColumn>(), new Set<Column>()];
  const sourceOf = (field: FieldSchema): string | undefined =>
    field.isVirtualField ? field.sourceFieldNames?.[0] : field.fieldName;
  // A column's own field comes before the virtual fields that are made from it.
  const fields = fieldSchemas.toSorted((a, b) => Number(!!a.isVirtualField) - Number(!!b.isVirtualField));
  const leaveOut = ({ fieldName }: FieldSchema, why: string): void => notice(`leaves out ${quote(fieldName)}: ${why}.`);
  for (const field of fields.filter((other) => !table.columnsByName.has(sourceOf(other) ?? ''))) {
    leaveOut(field, 'its column is not listed under "columns"');
  }
  for (const column of table.columns) {
    for (const field of fields.filter((other) => sourceOf(other) === column.name)) {
      const reason = whyLeftOut(field, column);
      if (reason !== undefined) {
        leaveOut(field, reason);
        continue;
      }
      const { fieldName: name, fieldType: type } = field;
      const uses = columns.get(column) ?? { texts: [] };
      columns.set(column, uses);
      if (type === 'TEXT') uses.texts.push({ name, highlights: field.enableHighlighting === true });
      else if (type === 'GEO_POINT') uses.point ??= name;
      else if (field.isArray) uses.list ??= name;
      else {
        uses.exact ??= { name, dateUnit: type === 'DATE' ? epochUnitOf(field) : undefined };
        const isReturned = field.store === true || column.slot < table.key.length;
        if (type !== 'DATE' && !field.isVirtualField && field.sortAndAgg === true && isReturned) plain.add(column);
      }
    }
  }
  return { columns, plain };
}

function whyLeftOut(field: FieldSchema, column: Column): string | undefined {
  const { fieldType: type, isArray, index } = field;
  const cellType = type && CELL_TYPES[type];
  if (!cellType) return `${type ?? 'such'} fields are not served`;
  if (index === false) return 'it is not indexed';
  if (column.origin) return 'its column is not stored';
  if (isArray && column.items && type !== 'TEXT')
    return type === ITEM_FIELDS[column.items] ? undefined : `its items are not ${column.items}`;
  if (isArray && cellType !== 'STRING') return `its column needs "as: [Int]" or "as: [Float]"`;
  if (type === 'DATE' && !epochUnitOf(field))
    return 'a DATE field needs exactly one format, and it must be an epoch format';
  return cellType === column.type ? undefined : `it is ${type}, but its column is ${column.type.toLowerCase()}`;
}
