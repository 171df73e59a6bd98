import { type TableDescription, type TablestoreClient, TablestoreError } from '../../client/index.js';
import { normalizeName } from '../../config/wording.js';
import { MAX_DEFINED_COLUMNS, MAX_KEY_COLUMNS, PLAIN_NAME, PLAIN_NAME_RULE } from '../../protocol/limits.js';
import type { ValueType } from '../../protocol/values.js';
import type { TypedColumn } from './choose-types.js';
import type { Declaration } from './declaration.js';
import { ImportError, quote, quoteAll } from './reporting.js';

export const ROW_NUMBER = 'row_number';

export type ColumnType = ValueType | 'DATETIME';

export interface TargetOptions {
  table: string;
  /** The key columns, for a table that does not exist yet. */
  key?: readonly string[];
  types?: Readonly<Record<string, ColumnType>>;
  /** If true and there is no `key`, a new table is keyed by row number. */
  numbersRows?: boolean;
  declaration?: Declaration;
}

/** What is known about the destination table before the file is read. */
export interface Target {
  name: string;
  /** Undefined if the import must create the table. */
  existing: TableDescription | undefined;
  key: readonly string[];
  /** The key column that the service fills in, which the file may leave out. */
  autoIncrement: string | undefined;
  /** Whether the key is the row's number, which the file does not hold. */
  isNumbered: boolean;
  /** The types that the table declares, and for other columns the types from `--types`. */
  types: ReadonlyMap<string, ValueType>;
  /** The columns that `--types` names. */
  typedByOption: readonly string[];
  /** The columns whose dates become milliseconds. They are stored as INTEGER. */
  datetimes: Set<string>;
  /** The columns that `--types` gives as string. Their dates are stored as they were written. */
  keptAsText: ReadonlySet<string>;
}

export async function describeTarget(
  client: TablestoreClient,
  options: TargetOptions,
  notice: (message: string) => void,
): Promise<Target> {
  const { table: name, declaration } = options;
  if (!PLAIN_NAME.test(name))
    throw new ImportError(`${quote(name)} is not a valid table name. A name ${PLAIN_NAME_RULE}.`);
  const existing = await client.describeTable(name).catch((error: unknown) => {
    if (error instanceof TablestoreError && error.notFound) return undefined;
    throw error;
  });
  // An import could not give the table its indexes and its storage, some of which can never be added later.
  if (declaration && !existing) {
    throw new ImportError(
      `The config declares the table ${name}, but it does not exist yet. Run "tablestore-graphql apply" first.`,
    );
  }
  const key = existing?.key.map((column) => column.name) ?? options.key ?? (options.numbersRows ? [ROW_NUMBER] : []);
  const isNumbered = options.numbersRows === true && !options.key && key.join() === ROW_NUMBER;
  if (!existing && (key.length > MAX_KEY_COLUMNS || new Set(key).size < key.length)) {
    throw new ImportError(`--key takes one to ${MAX_KEY_COLUMNS} different columns.`);
  }
  if (existing && options.key && options.key.map(normalizeName).join() !== key.map(normalizeName).join()) {
    throw new ImportError(`The table ${name} exists with the key ${quoteAll(key)}. Drop --key, or name a new table.`);
  }

  const defined = [...(existing?.key ?? []), ...(existing?.columns ?? [])].map((it) => [it.name, it.type] as const);
  const types = new Map([...(declaration?.types ?? []), ...defined]);
  const known = [...key, ...types.keys()];
  const datetimes = new Set<string>();
  const keptAsText = new Set<string>();
  const typedByOption = Object.entries(options.types ?? {}).map(([spelling, given]) => {
    const type = given === 'DATETIME' ? 'INTEGER' : given;
    const alike =
      known.find((it) => it === spelling) ?? known.find((it) => normalizeName(it) === normalizeName(spelling));
    const column = alike ?? spelling;
    const declared = types.get(column);
    if (declared && declared !== type) notice(`${quote(column)} stays ${declared}, as the table declares it.`);
    if (!declared && key.includes(column) && (type === 'DOUBLE' || type === 'BOOLEAN')) {
      const allowed = 'string, integer, datetime or binary';
      throw new ImportError(`The key column ${quote(column)} can be ${allowed}, but not ${type}.`);
    }
    types.set(column, declared ?? type);
    if (given === 'DATETIME' && types.get(column) === type) datetimes.add(column);
    if (given === 'STRING') keptAsText.add(column);
    return column;
  });
  const autoIncrement = existing?.key.find((column) => column.autoIncrement)?.name;
  return { name, existing, key, autoIncrement, isNumbered, types, typedByOption, datetimes, keptAsText };
}

/** Creates the table and declares its columns, which makes them GraphQL fields. Returns the declared attributes. */
export async function createTarget(
  client: TablestoreClient,
  { name, key }: Target,
  columns: readonly TypedColumn[],
  notice: (message: string) => void,
): Promise<string[]> {
  const attributes = columns.slice(key.length);
  const defined = attributes.filter((column) => PLAIN_NAME.test(column.name)).slice(0, MAX_DEFINED_COLUMNS);
  await client.createTable({ name, key: columns.slice(0, key.length) as TableDescription['key'], columns: defined });
  notice(`Created the table ${name}, with the key (${key.join(', ')}).`);
  return defined.map((column) => column.name);
}

/** Returns a notice about the file's columns that will have no GraphQL field, or undefined if there are none. */
export function undeclaredNotice(columns: readonly TypedColumn[], declared: readonly string[]): string | undefined {
  const others = columns.map(({ name }) => name).filter((name) => !declared.includes(name));
  if (others.length === 0) return undefined;
  return (
    `The table does not declare ${quoteAll(others)}, so GraphQL shows them only through "cells" until the config lists ` +
    `them, as "init" does. A table declares up to ${MAX_DEFINED_COLUMNS} columns, and a declared name ${PLAIN_NAME_RULE}.`
  );
}
