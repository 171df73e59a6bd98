import { hash } from 'node:crypto';
import type { TableDescription } from '../client/tables.js';
import type { ConfigPath } from '../config/error.js';
import { type Constant, claimNamedBy, type RuleConfig } from '../config/rule-schema.js';
import { quote, suggest } from '../config/wording.js';
import { parseInt64 } from '../protocol/values.js';
import { deriveColumns, findServed, nameFields, type OpenColumn, servedColumns, type TableContext } from './columns.js';
import { keyFieldsOf, readableSourcesOf, sourcesOf } from './key-fields.js';
import type { Column, Guard, KeyColumn, Relation, Rule, Source, Table } from './model.js';
import { sourceNames, tableNames } from './names.js';

type IndexDescription = TableDescription['indexes'][number];

/** The parts of a table that are served, before they get their GraphQL names. */
export interface TablePlan extends TableContext {
  readonly columns: readonly OpenColumn[];
  /** The names of the columns that each of its rules needs. */
  readonly ruleColumns: readonly (readonly string[])[];
  readonly indexes: readonly IndexDescription[];
  /** The reason why the table or an index cannot be read as a connection, by its name. */
  readonly unserved: ReadonlyMap<string, string>;
}

// The cast is safe, because a served key column has a key type and always gets a field.
const keyNamed = (columns: readonly OpenColumn[], names: readonly string[]): KeyColumn[] =>
  names.map((name) => columns.find((column) => column.name === name) as KeyColumn);

export function planTable(context: TableContext): TablePlan {
  const { description, config, notices } = context;
  const table = quote(description.name);
  const columns = servedColumns(context);
  deriveColumns(context, columns);
  const ruleColumns = columnsOfRules(context, columns);

  const whyUnserved = (key: readonly string[]): string | undefined => {
    const missing = key.find((name) => !columns.some((column) => column.name === name && !column.hidden));
    if (missing !== undefined) {
      return `its key column ${quote(missing)} is ${config.columns?.has(missing) ? 'hidden' : 'not listed under "columns"'}`;
    }
    const fields = keyFieldsOf(keyNamed(columns, key)).map(({ name }) => name);
    if (ruleColumns.some((needed) => needed.every((name) => fields.includes(name)))) return undefined;
    return `its key lacks ${quote(ruleColumns.flat().find((name) => !fields.includes(name)) as string)}, which "access" needs`;
  };
  const unserved = new Map<string, string>();
  const keyOfTable = description.key.map(({ name }) => name);
  const wanted = description.indexes.filter(({ name }) => !config.indexes?.get(name)?.isLeftOut);
  for (const { name, key } of [{ name: description.name, key: keyOfTable }, ...wanted]) {
    const reason = whyUnserved(key);
    if (reason === undefined) continue;
    unserved.set(name, reason);
    const what =
      name === description.name
        ? `Table ${table} is not served as a connection`
        : `Index ${quote(name)} of table ${table} is not served`;
    notices.push(`${what}, because ${reason}.`);
  }

  const indexNames = [...description.indexes.map(({ name }) => name), ...(config.search ?? [])];
  const unknown = [...(config.indexes?.keys() ?? [])].find((name) => !indexNames.includes(name));
  // A declared table's entries have been checked with the config.
  if (unknown !== undefined && !config.key) {
    const problem = `Table ${table} has no index ${quote(unknown)}. ${suggest(unknown, indexNames)}`;
    throw context.errorAt([...context.path, 'indexes', unknown], problem);
  }
  const indexes = wanted.filter(({ name }) => !unserved.has(name));
  for (const [name, { isLeftOut }] of config.indexes ?? [])
    if (isLeftOut) unserved.set(name, 'it is false under "indexes"');
  for (const { name } of indexes.filter(({ building }) => building)) {
    notices.push(`Index ${quote(name)} is still being built, and reading it is an error until it is complete.`);
  }
  return { ...context, columns, ruleColumns, indexes, unserved };
}

/** A table while the catalog is being built. Its relations and rules are added once every table exists. */
export type OpenTable = Table & { readonly relations: Relation[]; readonly rules: Rule[]; readonly guards: Guard[] };

export interface BuiltTable {
  readonly plan: TablePlan;
  readonly table: OpenTable;
  /** Its relations, including the hidden ones. */
  readonly relations: Relation[];
}

/** `bases` has the base of the GraphQL names of the table and of each served index. */
export function buildTable(plan: TablePlan, bases: ReadonlyMap<string, string>, historyByDefault: boolean): OpenTable {
  const { description, config, columns } = plan;
  const key = columns.slice(0, description.key.length) as KeyColumn[];
  const keys = [key, ...plan.indexes.map((index) => keyNamed(columns, index.key))];
  const needed = keys.flatMap((stored) => [...stored, ...keyFieldsOf(stored)]).map(({ name }) => name);
  const shown = columns.filter(({ hidden }) => !hidden).map(({ name }) => name);
  const fields = nameFields(plan, shown, new Set([...needed, ...plan.ruleColumns.flat()]));
  for (const column of columns) column.field = column.hidden ? undefined : fields.get(column.name);

  const sources: Source[] = [];
  const table: OpenTable = {
    name: description.name,
    description: config.description,
    isForAdmin: plan.isForAdmin,
    isRoot: config.root ?? true,
    columns,
    columnsByName: new Map(columns.map((column) => [column.name, column])),
    key,
    keyFields: keyFieldsOf(key),
    inKey: new Set([...key, ...key.flatMap(readableSourcesOf)]),
    autoIncrement: key[description.key.findIndex(({ autoIncrement }) => autoIncrement)],
    tag: tagOf(description.name, key),
    wide: config.wide ?? config.columns === undefined,
    history: config.history ?? historyByDefault,
    maxVersions: description.maxVersions ?? 1,
    rules: [],
    guards: [],
    sources,
    relations: [],
    names: tableNames(bases.get(description.name) as string),
  };

  const served = [table.name, ...plan.indexes.map(({ name }) => name)].filter((name) => !plan.unserved.has(name));
  for (const name of served) sources.push(buildSource(plan, table, name, bases.get(name) as string));
  return table;
}

/** Describes the table itself or one of its indexes. `base` is the base of its GraphQL names. */
export function buildSource({ description, columns }: TablePlan, table: Table, name: string, base: string): Source {
  const index = description.indexes.find((one) => one.name === name);
  const key = index ? keyNamed(columns, index.key) : table.key;
  const isHeld = ({ name }: Column): boolean => !index || [...index.key, ...index.columns].includes(name);
  return {
    name,
    table,
    kind: !index ? 'table' : index.local ? 'localIndex' : 'globalIndex',
    key,
    keyFields: keyFieldsOf(key),
    holds: new Set(columns.filter((column) => isHeld(column.origin ?? column))),
    building: index?.building ?? false,
    tag: tagOf(name, key),
    names: sourceNames(base),
  };
}

/** A hash of names in Tablestore only. So all replicas agree, and a rename in the config keeps cursors and ids valid. */
export function tagOf(name: string, key: readonly Column[]): number {
  const identity = JSON.stringify([name, ...key.map((column) => [column.name, column.type])]);
  return hash('sha256', identity, 'buffer').readInt32BE();
}

export const PUBLIC: readonly RuleConfig[] = [{}];

/** A single rule need not be written as a list, and its path then has no index. */
export const pathOfRule = (path: ConfigPath, { listedAt }: RuleConfig): ConfigPath =>
  listedAt === undefined ? path : [...path, listedAt];

/** For each of a table's rules, the names of the columns that it needs. */
function columnsOfRules(context: TableContext, columns: readonly Column[]): string[][] {
  const { access = PUBLIC, relations } = context.config;
  return access.map((rule) => {
    const path = pathOfRule([...context.path, 'access'], rule);
    const claimed = rule.claim === undefined ? [] : [claimColumnOf(rule, context, columns, path).name];
    const matched = matchOf(rule, context, columns, path).map(({ column }) => column.name);
    const joined = [...((rule.via !== undefined && relations?.get(rule.via)?.on.values()) || [])];
    return [...claimed, ...matched, ...joined.filter((name) => !claimNamedBy(name))];
  });
}

export function claimColumnOf(
  rule: RuleConfig,
  context: TableContext,
  columns: readonly Column[],
  at: ConfigPath,
): KeyColumn {
  const path = [...at, 'column'];
  const column =
    rule.column === undefined
      ? (keyFieldsOf(columns.slice(0, 1) as KeyColumn[])[0] as Column)
      : findServed(context, columns, rule.column, path);
  refuseDerived(column, context, path);
  if (column.type === 'STRING' || column.type === 'INTEGER') return column as KeyColumn;
  const problem = `Column ${quote(column.name)} is ${column.type.toLowerCase()}, so no claim can equal it.`;
  throw context.errorAt(path, `${problem} Name a string or integer column.`);
}

export function matchOf(
  { match = new Map() }: RuleConfig,
  context: TableContext,
  columns: readonly Column[],
  at: ConfigPath,
): Rule['match'] {
  return [...match].map(([name, values]) => {
    const path = [...at, 'match', name];
    const column = findServed(context, columns, name, path);
    refuseDerived(column, context, path);
    const [expected, accepts] = CONSTANTS[column.type] ?? [];
    const problem = `Column ${quote(name)} is ${column.type.toLowerCase()}.`;
    if (!accepts) throw context.errorAt(path, `${problem} Match a string, integer or boolean column.`);
    if (values.every(accepts)) return { column, values };
    throw context.errorAt(path, `${problem} Give it ${expected}. For a claim, write { claim: NAME, column: ${name} }.`);
  });
}

const CONSTANTS: Partial<Record<Column['type'], [string, (value: Constant) => boolean]>> = {
  STRING: [
    'text that is not empty, in quotes if it looks like a number',
    (value) => typeof value === 'string' && value !== '' && value.isWellFormed() && !claimNamedBy(value),
  ],
  INTEGER: ['an integer', (value) => `${parseInt64(value)}` === `${value}`],
  BOOLEAN: ['true or false', (value) => typeof value === 'boolean'],
};

function refuseDerived(column: Column, { errorAt }: TableContext, path: ConfigPath): void {
  if (!column.template || keyFieldsOf([column as KeyColumn]).includes(column as KeyColumn)) return;
  const sources = sourcesOf(column.template).map(({ name }) => quote(name));
  throw errorAt(path, `Column ${quote(column.name)} is derived. Name its source: ${sources.join(' or ')}.`);
}
