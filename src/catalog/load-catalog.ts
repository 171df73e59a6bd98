import pMap from 'p-map';
import { describeSearchIndex, isMissingSearchIndex, listSearchIndex } from '../client/search.js';
import { describeTable, type TableDescription } from '../client/tables.js';
import { TablestoreError } from '../client/transport/errors.js';
import type { Transport } from '../client/transport/transport.js';
import { type Config, ConfigError } from '../config/config.js';
import { quote, suggest } from '../config/wording.js';
import { PLAIN_NAME } from '../protocol/limits.js';
import { compareText } from '../protocol/values.js';
import { buildCatalog, type CatalogOptions } from './build-catalog.js';
import type { Catalog } from './model.js';
import type { DescribedSearchIndex } from './search-indexes.js';

/** Describes the served tables and checks the config against them. Throws a ConfigError where they disagree. */
export async function loadCatalog(
  transport: Transport,
  config: Config,
  options: CatalogOptions = {},
): Promise<Catalog> {
  // With listed tables, a RAM policy need not allow ListTable.
  const names = config.tables ? [...config.tables.keys()] : await listTables(transport);
  const descriptions = await describeTables(transport, names);

  const notices: string[] = [];
  for (const name of names) {
    if (descriptions.some((description) => description.name === name)) continue;
    const owner = tableWithIndex(descriptions, name);
    if (!config.tables) {
      if (!owner)
        notices.push(`Table ${quote(name)} is listed by the instance but cannot be described, so it is left out.`);
    } else if (owner) {
      const problem = `This is an index, and is served with its table ${quote(owner.name)}. Remove this entry.`;
      throw config.errorAt(['tables', name], problem);
    } else if (options.skipMissingTables) {
      notices.push(`Table ${quote(name)} does not exist yet, so it and relations to it are left out.`);
    } else throw config.errorAt(['tables', name], await explainMissing(transport, name));
  }
  if (!options.allowEmpty && !config.tables) requireTables(transport, descriptions);
  const onMissing = options.skipMissingTables ? (notice: string) => notices.push(notice) : undefined;
  const searches = await describeSearchIndexes(
    transport,
    descriptions.map(({ name }) => name),
    config,
    onMissing,
  );
  return buildCatalog(descriptions, config, notices, options, searches);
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

const byName = (a: { name: string }, b: { name: string }): number => compareText(a.name, b.name);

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
      if (error.code === 'OTSObjectNotExist') return [];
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

/** Describes the search indexes that the config lists for these tables. Makes no call if it lists none. */
async function describeSearchIndexes(
  transport: Transport,
  tables: readonly string[],
  config: Config,
  onMissing: ((notice: string) => void) | undefined,
): Promise<DescribedSearchIndex[]> {
  const listed = tables.flatMap((table) =>
    [...new Set(config.tables?.get(table)?.search)].map((name) => ({ table, name })),
  );
  const describe = async ({ table, name }: (typeof listed)[number]): Promise<DescribedSearchIndex[]> => {
    try {
      return [{ ...(await describeSearchIndex(transport, table, name)), table }];
    } catch (error) {
      if (!isMissingSearchIndex(error)) throw error;
      const problem = `Table ${quote(table)} has no search index ${quote(name)}`;
      onMissing?.(`${problem} yet, so it is left out.`);
      if (onMissing) return [];
      // The list only improves the message, so a failure to get the list must not hide the real error.
      const others = await listSearchIndex(transport, table).catch(() => []);
      const advice = others.length > 0 ? suggest(name, others) : 'Create it, or remove it here.';
      throw config.errorAt(['tables', table, 'search'], `${problem}. ${advice}`);
    }
  };
  return (await pMap(listed, describe, { concurrency: CONCURRENT_DESCRIPTIONS })).flat();
}
