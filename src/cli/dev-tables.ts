import { createHash } from 'node:crypto';
import { parse } from 'node:path';
import { DEFAULT_STREAM_HOURS } from '../catalog/difference.js';
import { describeTables } from '../catalog/load-catalog.js';
import type { ClientOptions, TablestoreClient } from '../client/index.js';
import { toUpdateTableRequest } from '../client/tables.js';
import { Transport } from '../client/transport/transport.js';
import { type Config, type ConfigInput, knowsCallers, parseConfig } from '../config/config.js';
import type { ColumnConfig, TableConfig } from '../config/table-schema.js';
import { closest, quote } from '../config/wording.js';
import { PLAIN_NAME } from '../protocol/limits.js';
import { applyConfig } from '../server/tables/apply.js';
import { checkServable } from '../server/tables/library.js';
import type { Plan } from '../server/tables/plan.js';
import type { Logger } from '../server/telemetry/logger.js';
import { declarationOf } from './import/declaration.js';
import type { ImportOptions } from './import/import-file.js';
import { quoteAll } from './import/reporting.js';
import { withoutGzip } from './import/text-file.js';
import { runImport } from './import.js';

export type LoadOptions = Omit<ImportOptions, 'table' | 'file'>;

type Columns = ReadonlyMap<string, ColumnConfig>;

const START_AGAIN = 'To start again with empty tables, stop "dev" and delete its --data folder, if it has one.';

/** Applies the config to the local Tablestore. Its data is for development, so a change may lose some of it. */
export async function makeTables(local: ClientOptions, config: Config, logger: Logger): Promise<void> {
  const transport = new Transport(local);
  const onProgress = (line: string): void => logger.info({}, line);
  const onPlan = ({ refusals }: Plan): void => {
    if (refusals.length > 0) throw new Error(`${refusals.join(' ')} ${START_AGAIN}`);
  };
  try {
    if (config.declared.length > 0) {
      await checkServable(config, {}, true);
      await applyConfig(transport, config, { allowDataLoss: true, onPlan, onProgress });
    }
    // A live table that is not declared, such as one of --load, needs its stream too.
    const live = [...(config.tables ?? [])].flatMap(([name, table]) => (table.live && !table.key ? name : []));
    for (const { name } of (await describeTables(transport, live)).filter(({ stream }) => !stream)) {
      onProgress(`Turn on the stream of table ${quote(name)}.`);
      await transport.call(
        'UpdateTable',
        toUpdateTableRequest(name, { stream: { expirationHours: DEFAULT_STREAM_HOURS } }),
      );
    }
  } finally {
    await transport.close();
  }
}

/** Imports the files of `--load`. Returns a config that lists every column of their tables, declared or not. */
export async function loadFiles(
  client: TablestoreClient,
  files: readonly string[],
  options: LoadOptions,
  config: Config,
  logger: Logger,
): Promise<ConfigInput> {
  if (files.length === 0) return {};
  if (options.skip && files.length > 1) throw new Error('--skip is for one file. Give --load only that file.');
  const undeclared = files.map(tableNameOfFile).filter((table) => !config.tables?.get(table)?.key);
  const shared = undeclared.find((table, at) => undeclared.indexOf(table) < at);
  if (shared && !options.key) {
    throw new Error(`Two files go into the table ${shared}, so row numbers cannot be its key. Give --key.`);
  }
  const columnsByTable = new Map<string, Map<string, object>>();
  for (const file of files) {
    const table = tableNameOfFile(file);
    // The flags apply to all the files, but --key is meant for those whose table has no key in the config.
    const own = undeclared.includes(table) ? { servesEveryColumn: true, numbersRows: true } : { key: undefined };
    const fileOptions = { ...options, ...own, file, table, declaration: declarationOf(config, table) };
    const imported = await runImport(client, fileOptions, (line) => logger.info({}, line));
    const declared = await client.describeTable(table);
    const columns = columnsByTable.get(table) ?? new Map<string, object>();
    for (const { name, type } of [...declared.columns, ...imported.columns]) {
      columns.set(name, { type: type.toLowerCase(), as: imported.datetimes.has(name) ? 'DateTime' : undefined });
    }
    columnsByTable.set(table, columns);
  }
  const tables = [...columnsByTable].map(([name, all]) => [name, { columns: Object.fromEntries(all), wide: true }]);
  return { tables: Object.fromEntries(tables) };
}

/** Makes a valid table name from a path: `data/Sales 2025.csv.gz` gives `Sales_2025`. */
export function tableNameOfFile(path: string): string {
  const { name } = parse(withoutGzip(path));
  if (PLAIN_NAME.test(name)) return name;
  const words: string[] = name.match(/\w+/g) ?? [];
  // Without a hash, all file names in Chinese or another non-Latin script would give the same table name.
  if (/\P{ASCII}/u.test(name)) words.push(createHash('sha256').update(name).digest('hex').slice(0, 6));
  if (!/^\W*[A-Za-z_]/.test(name)) words.unshift('table');
  return words.join('_');
}

/** Fills the gaps in the user's config from `defaults`, which describes the sample or the loaded files. */
export async function completeConfig(
  client: TablestoreClient,
  config: Config,
  defaults: ConfigInput,
  logger: Logger,
  warnings: string[],
): Promise<Config> {
  if (!config.tables && !defaults.tables) return config;
  const existing = (await client.listTables()).filter((name) => name !== config.settings.idempotency?.table);
  const known = parseConfig(defaults);
  if (!config.tables) {
    const tables = new Map([...existing.map((name): [string, TableConfig] => [name, {}]), ...(known.tables ?? [])]);
    return {
      ...config,
      tables,
      declared: [...known.declared, ...config.declared],
      mutations: new Map([...known.mutations, ...config.mutations]),
    };
  }

  const tables = new Map(config.tables);
  const unlisted = existing.filter((name) => !tables.has(name));
  if (unlisted.length > 0) logger.info({}, `Not served, because "tables" does not list them: ${quoteAll(unlisted)}`);
  for (const [name, table] of tables) {
    if (table.key || !existing.includes(name)) continue;
    const { key, columns } = await client.describeTable(name);
    const keyNames = key.map((column) => column.name);
    const declared: Columns = new Map(columns.map((column) => [column.name, {}]));
    const all = new Map([...declared, ...(known.tables?.get(name)?.columns ?? [])]);
    // With access rules no column is added, so that the rules are tried on exactly what "serve" would serve.
    const addsColumns = !knowsCallers(config) && onlyRenamesColumns(table, keyNames);
    if (addsColumns) tables.set(name, withColumns(table, all));

    const missing = [...all.keys()].filter((it) => !keyNames.includes(it) && !(table.columns ?? declared).has(it));
    if (missing.length === 0) continue;
    const outcome = addsColumns ? '"dev" serves them anyway, but "serve" gives them no field' : 'They have no field';
    const cause = `"columns" of table ${quote(name)} does not list ${quoteAll(missing)}.`;
    // The catalog finds misspellings only of the columns that the table declares.
    const guesses = [...(table.columns?.keys() ?? [])].flatMap((typed) => {
      const meant = all.has(typed) || keyNames.includes(typed) ? undefined : closest(typed, missing);
      return meant === undefined || declared.has(meant) ? [] : ` Did you mean ${quote(meant)} for ${quote(typed)}?`;
    });
    warnings.push(`${cause} ${outcome} until you list them.${guesses.join('')}`);
  }
  return { ...config, tables };
}

/** True if the table has no `columns`, or lists only key columns and columns that it renames. */
function onlyRenamesColumns({ columns }: TableConfig, key: readonly string[]): boolean {
  if (!columns) return true;
  return columns.size > 0 && [...columns].every(([name, { field }]) => key.includes(name) || field !== undefined);
}

/** Adds the `known` columns to a table's config. The table's own settings take precedence. */
function withColumns(table: TableConfig, known: Columns): TableConfig {
  const columns = new Map<string, ColumnConfig>();
  for (const [name, { type, as, field }] of known) columns.set(name, { type, as, field });
  for (const [name, given] of table.columns ?? []) {
    const { type, as } = (given.type === undefined && known.get(name)) || given;
    columns.set(name, { as, ...given, type });
  }
  return { ...table, columns, wide: table.wide ?? true };
}
