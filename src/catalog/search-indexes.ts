import type { SearchIndexDescription } from '../client/search.js';
import { quote } from '../config/wording.js';
import type { FieldType, VectorOptions } from '../protocol/messages.js';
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
  VECTOR: 'STRING',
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
    const { name: chosen, relevance } = plan.config.indexes?.get(name) ?? {};
    const base = chosen === undefined ? (camelCase(name) ?? 'search') : baseOfChosen(chosen);
    const chosenAt = chosen === undefined ? undefined : [...plan.path, 'indexes', name, 'name'];
    if (!table.isRoot) return [];
    const indexed = indexedColumns(description, table, notice);
    for (const [column, { dimension = 0 }] of indexed.vectors) {
      const { min = 0, max = Infinity } = column.length ?? {};
      if (min > dimension || max < dimension) {
        const problem = `Search index ${quote(name)} needs lists of ${dimension} numbers here`;
        throw plan.errorAt(
          [...plan.path, 'columns', column.name],
          `${problem}, but this column's length or another index rules that out.`,
        );
      }
      // The index leaves out a vector of another length with no error, so writes must refuse it.
      Object.assign(column, { length: { min: dimension, max: dimension } });
    }
    const untested = table.key.find(
      (column) => namesKind(column) && indexed.columns.get(column)?.exact?.name !== column.name,
    );
    if (!untested) return [{ name, base, chosenAt, table, building, sharesRanking: relevance === 'index', ...indexed }];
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
        nearest: `${type}Nearest`,
        nearestField: `${type}NearestField`,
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
): Pick<SearchIndex, 'columns' | 'plain' | 'vectors'> {
  const [columns, plain] = [new Map<Column, IndexedColumn>(), new Set<Column>()];
  const vectors = new Map<Column, VectorOptions & { name: string }>();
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
      const { fieldName: name, fieldType: type, analyzer } = field;
      if (type === 'VECTOR') {
        if (!vectors.has(column)) vectors.set(column, { name, ...field.vectorOptions });
        continue;
      }
      const uses = columns.get(column) ?? { texts: [] };
      columns.set(column, uses);
      if (type === 'TEXT') uses.texts.push({ name, highlights: field.enableHighlighting === true, analyzer });
      else if (type === 'GEO_POINT') uses.point ??= name;
      else if (field.isArray) uses.list ??= name;
      else {
        uses.exact ??= { name, dateUnit: type === 'DATE' ? epochUnitOf(field) : undefined };
        const why = whyUnsorted(field);
        if (why === undefined) plain.add(column);
        else if (!plain.has(column)) notice(`cannot sort, group or aggregate by ${quote(name)}: ${why}.`);
      }
    }
  }
  return { columns, plain, vectors };
}

function whyUnsorted({ fieldType, isVirtualField, sortAndAgg }: FieldSchema): string | undefined {
  if (fieldType === 'DATE') return 'a cursor cannot hold the value of a DATE field. Index the time as LONG';
  if (isVirtualField) return 'the index does not return a virtual field';
  // A field that was made without this flag sorts, though its description does not say so.
  return sortAndAgg === false ? 'its "sort_and_agg" is false' : undefined;
}

function whyLeftOut(field: FieldSchema, column: Column): string | undefined {
  const { fieldType: type, isArray, index } = field;
  const cellType = type && CELL_TYPES[type];
  if (!cellType) return `${type ?? 'such'} fields are not served`;
  if (index === false) return 'it is not indexed';
  if (column.origin) return 'its column is not stored';
  if (type === 'VECTOR' && !field.vectorOptions?.dimension) return 'it has no dimension';
  if (type === 'VECTOR') return column.items === 'Float' ? undefined : 'its column needs "as: [Float]"';
  if (isArray && column.items && type !== 'TEXT')
    return type === ITEM_FIELDS[column.items] ? undefined : `its items are not ${column.items}`;
  if (isArray && cellType !== 'STRING') return `its column needs "as: [Int]" or "as: [Float]"`;
  if (type === 'DATE' && !epochUnitOf(field))
    return 'a DATE field needs exactly one format, and it must be an epoch format';
  return cellType === column.type ? undefined : `it is ${type}, but its column is ${column.type.toLowerCase()}`;
}
