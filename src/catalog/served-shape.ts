import { type TableDescription, wholeIndexKey } from '../client/tables.js';
import type { Config } from '../config/config.js';
import type { DeclaredTable } from '../config/declared-tables.js';
import { compareText } from '../protocol/values.js';
import { DEFAULT_STREAM_HOURS, type Instance } from './difference.js';
import type { DescribedSearchIndex } from './search-indexes.js';

export const byName = (a: { name: string }, b: { name: string }): number => compareText(a.name, b.name);

/**
 * The instance as the config serves it. A declared table has the indexes, index columns and search fields that it
 * declares and no others, so nothing that is added to the instance reaches the schema. Whatever is declared but not in
 * `instance` is described as `apply` would make it.
 */
export function servedShapeOf({ tables: listed, declared }: Config, instance: Instance): Instance {
  const served = declared.filter(({ name }) => listed?.has(name));
  const tables = [
    ...instance.tables.filter(({ name }) => !declared.some((table) => table.name === name)),
    ...served.map((table) => describeDeclared(table, instance)),
  ];
  const searches = served.flatMap((table) => describeDeclaredSearches(table, instance));
  const others = instance.searches.filter(
    (one) => !searches.some((it) => it.table === one.table && it.name === one.name),
  );
  // The order decides which of two clashing names gets a tag, so it must not depend on what is declared.
  const all = [...others, ...searches];
  return {
    tables: tables.sort(byName),
    searches: tables.flatMap(({ name }) => all.filter(({ table }) => table === name)),
  };
}

function describeDeclared(table: DeclaredTable, instance: Instance): TableDescription {
  const { name, key, columns, maxVersions, allowUpdate, live } = table;
  const stream = live ? { id: '', expirationHours: DEFAULT_STREAM_HOURS, enabledAt: 0 } : undefined;
  const actual = instance.tables.find((one) => one.name === name);
  const indexes = table.indexes.map((index) => {
    const { local = index.local ?? false, building = false } =
      actual?.indexes.find((one) => one.name === index.name) ?? {};
    return { name: index.name, key: wholeIndexKey(index.key, key), columns: index.columns ?? [], local, building };
  });
  return {
    name,
    key,
    columns: [...columns],
    maxVersions,
    allowUpdate,
    stream,
    ...actual,
    indexes: indexes.sort(byName),
  };
}

function describeDeclaredSearches(
  { name: table, searchIndexes }: DeclaredTable,
  instance: Instance,
): DescribedSearchIndex[] {
  return searchIndexes.map(({ name, fieldSchemas, addedFields }) => {
    const wanted = [...fieldSchemas, ...addedFields];
    const actual = instance.searches.find((one) => one.table === table && one.name === name);
    if (!actual) return { table, name, fieldSchemas: wanted, building: false };
    const fields = wanted.flatMap(({ fieldName, enableHighlighting }) => {
      const field = actual.fieldSchemas?.find((one) => one.fieldName === fieldName);
      return field ? { ...field, enableHighlighting } : [];
    });
    return { ...actual, fieldSchemas: fields };
  });
}
