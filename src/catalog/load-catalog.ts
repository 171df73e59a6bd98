import pMap from 'p-map';
import { describeSearchIndex, isMissingSearchIndex, listSearchIndex } from '../client/search.js';
import { describeTable, type TableDescription } from '../client/tables.js';
import { TablestoreError } from '../client/transport/errors.js';
import type { Transport } from '../client/transport/transport.js';
import { type Config, ConfigError } from '../config/config.js';
import type { DeclaredTable } from '../config/declared-tables.js';
import type { TableConfig } from '../config/table-schema.js';
import { didYouMean, quote, suggest } from '../config/wording.js';
import { PLAIN_NAME } from '../protocol/limits.js';
import { compareText } from '../protocol/values.js';
import { buildCatalog, type CatalogOptions } from './build-catalog.js';
import { type Difference, differencesOf } from './difference.js';
import type { Catalog } from './model.js';
import type { DescribedSearchIndex } from './search-indexes.js';
import { byName, servedShapeOf } from './served-shape.js';

/** Describes the served tables and checks the config against them. Throws a ConfigError where they disagree. */
export async function loadCatalog(
  transport: Transport,
  config: Config,
  options: CatalogOptions = {},
): Promise<Catalog> {
  const isDeclared = (name: string): boolean => config.declared.some((table) => table.name === name);
  const compared = options.assumesApplied ? [] : config.declared;
  // With listed tables, a RAM policy need not allow ListTable.
  const names = (config.tables ? [...config.tables.keys()] : await listTables(transport)).filter(
    (name) => !isDeclared(name),
  );
  const tables = await describeTables(transport, [...names, ...compared.map(({ name }) => name)]);

  const notices: string[] = [];
  for (const name of names) {
    if (tables.some((description) => description.name === name)) continue;
    const owner = tableWithIndex(tables, name);
    if (!config.tables) {
      if (!owner)
        notices.push(`Table ${quote(name)} is listed by the instance but cannot be described, so it is left out.`);
    } else if (owner) {
      const problem = `This is an index, and is served with its table ${quote(owner.name)}. Remove this entry.`;
      throw config.errorAt(['tables', name], problem);
    } else if (options.skipMissingTables) {
      const unlisted = (await listTables(transport).catch(() => [])).filter((other) => !config.tables?.has(other));
      const guess = didYouMean(name, unlisted);
      notices.push(`Table ${quote(name)} does not exist yet, so it and relations to it are left out.${guess}`);
    } else throw config.errorAt(['tables', name], await explainMissing(transport, name));
  }
  if (!options.allowEmpty && !config.tables) requireTables(transport, tables);

  const exists = (name: string): boolean => tables.some((table) => table.name === name);
  const declaredSearches = searchIndexesOf(compared.filter(({ name }) => exists(name)));
  const listedSearches = listedSearchIndexesOf(config).filter(
    ({ table }) => exists(table) || (options.assumesApplied && isDeclared(table)),
  );
  const searches = await describeSearchIndexes(transport, [...listedSearches, ...declaredSearches]);
  requireApplied(config, differencesOf(compared, { tables, searches }), notices);
  for (const { table, name } of listedSearches) {
    if (searches.some((found) => found.table === table && found.name === name)) continue;
    const problem = `Table ${quote(table)} has no search index ${quote(name)}`;
    // The list only improves the message, so a failure to get the list must not hide the real error.
    const others = await listSearchIndex(transport, table).catch(() => []);
    if (options.skipMissingTables) {
      notices.push(`${problem} yet, so it is left out.${didYouMean(name, others)}`);
      continue;
    }
    const advice = others.length > 0 ? suggest(name, others) : 'Create it, or remove it here.';
    throw config.errorAt(['tables', table, 'search'], `${problem}. ${advice}`);
  }
  const served = servedShapeOf(config, { tables, searches });
  return buildCatalog(served.tables, config, notices, options, served.searches);
}

/** Throws if the API depends on one of the differences, and adds a notice for each of the others. */
function requireApplied({ errorAt }: Config, differences: readonly Difference[], notices: string[]): void {
  for (const { kind, path, text, stopsServing } of differences) {
    // An index that is loading gets its notice when its table is built.
    if (kind === 'loading') continue;
    const problem = {
      change: `The instance needs a change: ${text} Run "tablestore-graphql apply".`,
      impossible: `"tablestore-graphql apply" cannot make the instance match the config. ${text}`,
      lacking: text,
    }[kind];
    if (stopsServing) throw errorAt(path, problem);
    notices.push(problem);
  }
}

export function requireTables(transport: Transport, descriptions: readonly TableDescription[]): void {
  if (descriptions.length > 0) return;
  throw new ConfigError(
    `Instance ${quote(transport.instanceName)} has no tables to serve. Check that it is the one you meant, ` +
      'or create a table with "tablestore-graphql import TABLE FILE --key COLUMNS".',
  );
}

async function explainMissing(transport: Transport, name: string): Promise<string> {
  // The list only improves the message, so a failure to get the list must not hide the real error.
  const others = (await listTables(transport).catch(() => [])).filter((other) => other !== name);
  const advice = others.length > 0 ? suggest(name, others) : 'Create it, or remove this entry.';
  return `Instance ${quote(transport.instanceName)} has no table ${quote(name)}. ${advice}`;
}

/** The service allows ten table operations a second. The transport backs off when it is throttled. */
const CONCURRENT_DESCRIPTIONS = 10;

export async function listTables(transport: Transport): Promise<string[]> {
  const { tableNames = [] } = await transport.call('ListTable', {});
  return tableNames.toSorted(compareText);
}

/** Describes the named tables, and sorts the tables and their indexes by name. Skips names that are not tables. */
export async function describeTables(transport: Transport, names: readonly string[]): Promise<TableDescription[]> {
  const describe = async (tableName: string): Promise<TableDescription[]> => {
    try {
      const description = await describeTable(transport, tableName);
      description.indexes.sort(byName);
      return [description];
    } catch (error) {
      if (!(error instanceof TablestoreError)) throw error;
      if (error.notFound) return [];
      if (error.code !== 'OTSParameterInvalid') throw error;
      // No table could have such a name.
      if (!PLAIN_NAME.test(tableName)) return [];
      throw new TablestoreError(error.code, `table "${tableName}": ${error.message}`, error);
    }
  };
  const tables = (await pMap(names, describe, { concurrency: CONCURRENT_DESCRIPTIONS })).flat();
  return tables.filter(({ name }) => !tableWithIndex(tables, name)).sort(byName);
}

function tableWithIndex(tables: readonly TableDescription[], index: string): TableDescription | undefined {
  return tables.find(({ indexes }) => indexes.some(({ name }) => name === index));
}

interface SearchIndexName {
  readonly table: string;
  readonly name: string;
}

export const searchIndexesOf = (declared: readonly DeclaredTable[]): SearchIndexName[] =>
  declared.flatMap(({ name: table, searchIndexes }) => searchIndexes.map(({ name }) => ({ table, name })));

/** The search indexes that the config names under `search`, and does not declare. */
export function listedSearchIndexesOf({ tables = new Map() }: Config): SearchIndexName[] {
  return [...tables].flatMap(([table, { search, indexes }]: [string, TableConfig]) =>
    [...new Set(search)].filter((name) => !indexes?.get(name)?.fields).map((name) => ({ table, name })),
  );
}

/** Skips the indexes that do not exist. */
export async function describeSearchIndexes(
  transport: Transport,
  indexes: readonly SearchIndexName[],
): Promise<DescribedSearchIndex[]> {
  const describe = async ({ table, name }: SearchIndexName): Promise<DescribedSearchIndex[]> => {
    try {
      return [{ ...(await describeSearchIndex(transport, table, name)), table }];
    } catch (error) {
      if (isMissingSearchIndex(error)) return [];
      throw error;
    }
  };
  return (await pMap(indexes, describe, { concurrency: CONCURRENT_DESCRIPTIONS })).flat();
}

/** Describes all the search indexes of a table. */
export async function describeSearchIndexesOf(transport: Transport, table: string): Promise<DescribedSearchIndex[]> {
  const indexes = (await listSearchIndex(transport, table)).map((name) => ({ table, name }));
  return describeSearchIndexes(transport, indexes);
}
