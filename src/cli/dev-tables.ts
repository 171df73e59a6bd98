import { createHash } from 'node:crypto';
import { parse } from 'node:path';
import type { TablestoreClient } from '../client/index.js';
import type { TableDescription } from '../client/tables.js';
import { type Config, type ConfigInput, knowsCallers, parseConfig } from '../config/config.js';
import type { ColumnConfig, TableConfig } from '../config/table-schema.js';
import { quote } from '../config/wording.js';
import { PLAIN_NAME } from '../protocol/limits.js';
import type { Logger } from '../server/telemetry/logger.js';
import type { ImportOptions } from './import/import-file.js';
import { withoutGzip } from './import/text-file.js';
import { interruptibly } from './import.js';
import { loadSample, sampleConfig } from './sample/index.js';

export type LoadOptions = Omit<ImportOptions, 'table' | 'file'>;

type TableEntries = NonNullable<ConfigInput['tables']>;

const MAX_NAMES_SHOWN = 20;

function list(names: readonly string[]): string {
  const more = names.length > MAX_NAMES_SHOWN ? `, and ${names.length - MAX_NAMES_SHOWN} more` : '';
  return names.slice(0, MAX_NAMES_SHOWN).map(quote).join(', ') + more;
}

/** Fills the tables of `dev`, and knows more of their columns than the tables themselves declare. */
export class DevTables {
  private known: TableEntries = {};
  private knownMutations: ConfigInput['mutations'];

  constructor(
    private readonly client: TablestoreClient,
    private readonly logger: Logger,
  ) {}

  async loadSample(): Promise<void> {
    this.logger.info({}, 'Loading sample data into memory. For tables of your own, use --load or --data');
    await loadSample(this.client);
    this.known = sampleConfig.tables ?? {};
    this.knownMutations = sampleConfig.mutations;
  }

  async loadFiles(files: readonly string[], options: LoadOptions): Promise<void> {
    if (options.skip && files.length > 1) throw new Error('--skip is for one file. Give --load only that file.');
    const tables = files.map(tableNameOfFile);
    const shared = tables.find((table, at) => tables.indexOf(table) < at);
    if (shared && !options.key) {
      throw new Error(`Two files go into the table ${shared}, so row numbers cannot be its key. Give --key.`);
    }
    const { importFile } = await import('./import/import-file.js');
    const report = (line: string): void => this.logger.info({}, line);
    const seen = new Map<string, Map<string, object>>();
    for (const file of files) {
      const table = tableNameOfFile(file);
      const ownOptions = { ...options, file, table, servesEveryColumn: true, numbersRows: true };
      const { columns, datetimes } = await interruptibly((signal) =>
        importFile(this.client, { ...ownOptions, signal }, report),
      );
      const types = seen.get(table) ?? new Map<string, object>();
      const declared = await this.client.describeTable(table);
      for (const { name, type } of [...declared.columns, ...columns]) {
        types.set(name, { type: type.toLowerCase(), as: datetimes.has(name) ? 'DateTime' : undefined });
      }
      seen.set(table, types);
    }
    const entries = [...seen].map(([table, types]) => [table, { columns: Object.fromEntries(types), wide: true }]);
    this.known = Object.fromEntries(entries);
  }

  /** The config, with what is known here and it does not say. */
  async complete(config: Config): Promise<Config> {
    if (!config.tables && Object.keys(this.known).length === 0) return config;
    const existing = await this.client.listTables();
    const listed = Object.fromEntries(existing.map((name) => [name, {}]));
    const known = parseConfig({ tables: { ...listed, ...this.known }, mutations: this.knownMutations });
    if (!config.tables)
      return { ...config, tables: known.tables, mutations: new Map([...known.mutations, ...config.mutations]) };

    const tables = new Map(config.tables);
    const unlisted = existing.filter((name) => !tables.has(name));
    if (unlisted.length > 0) this.logger.info({}, `Not served, because "tables" does not list them: ${list(unlisted)}`);
    for (const [name, table] of tables) {
      if (!existing.includes(name)) continue;
      tables.set(name, await this.completeTable(name, table, known.tables?.get(name)?.columns, knowsCallers(config)));
    }
    return { ...config, tables };
  }

  /** Under access rules it adds nothing, so that they are tried on just what `serve` would serve. */
  private async completeTable(
    name: string,
    table: TableConfig,
    loaded: Columns | undefined,
    hasRules: boolean,
  ): Promise<TableConfig> {
    const description = await this.client.describeTable(name);
    const known = knownColumns(description, loaded);
    const served = new Set([
      ...description.key.map(({ name }) => name),
      ...(table.columns ?? knownColumns(description)).keys(),
    ]);
    const missing = [...known.keys()].filter((column) => !served.has(column));
    const adds = !hasRules && choosesNoColumns(table, description);
    if (missing.length > 0) {
      const outcome = adds ? '"dev" serves them all the same, but "serve" gives them no field' : 'They have no field';
      this.logger.warn(
        {},
        `"columns" of table ${quote(name)} does not list ${list(missing)}. ${outcome} until it does.`,
      );
    }
    return adds ? withColumns(table, known) : table;
  }
}

export type Columns = ReadonlyMap<string, ColumnConfig>;

/** The columns that a table declares, and those that `dev` has put in it. */
export function knownColumns({ columns }: TableDescription, loaded: Columns = new Map()): Columns {
  return new Map([...columns.map(({ name }) => [name, {}] as const), ...loaded]);
}

/** Whether its `columns`, if it has any, are there to name things rather than to choose what is served. */
export function choosesNoColumns({ columns }: TableConfig, { key }: TableDescription): boolean {
  const isKey = (column: string): boolean => key.some(({ name }) => name === column);
  return (
    !columns || (columns.size > 0 && [...columns].every(([name, { field }]) => isKey(name) || field !== undefined))
  );
}

/** The table with all the `known` columns. What its own entries say wins. */
export function withColumns(table: TableConfig, known: Columns): TableConfig {
  const columns = new Map<string, ColumnConfig>();
  for (const [name, { type, as, field }] of known) columns.set(name, { type, as, field });
  for (const [name, given] of table.columns ?? []) {
    const { type, as } = (given.type === undefined && known.get(name)) || given;
    columns.set(name, { as, ...given, type });
  }
  return { ...table, columns, wide: table.wide ?? true };
}

/** A name that Tablestore accepts: `data/Sales 2025.csv.gz` gives `Sales_2025`. */
export function tableNameOfFile(path: string): string {
  const { name } = parse(withoutGzip(path));
  if (PLAIN_NAME.test(name)) return name;
  const words: string[] = name.match(/\w+/g) ?? [];
  // Names in other scripts would otherwise all give the same table.
  if (/\P{ASCII}/u.test(name)) words.push(createHash('sha256').update(name).digest('hex').slice(0, 6));
  if (!/^\W*[A-Za-z_]/.test(name)) words.unshift('table');
  return words.join('_');
}
