import type { TableDescription } from '../client/tables.js';
import type { ConfigPath, ErrorAt } from '../config/error.js';
import { isPublic, printRules } from '../config/rule-schema.js';
import { type ColumnConfig, STORED_AS, type TableConfig } from '../config/table-schema.js';
import { closest, normalizeName, quote, suggest } from '../config/wording.js';
import { constraintsOf } from './constraints.js';
import { readableSourcesOf, sourcesOf } from './key-fields.js';
import { type Column, type KeyColumn, RESERVED_ROW_FIELDS } from './model.js';
import {
  camelCase,
  isGraphqlName,
  isReserved,
  type NameRequest,
  Namespace,
  sortByPrecedence,
  taggedSpellings,
  upperFirst,
} from './names.js';
import { type DeriveFunctions, parseTemplate } from './template.js';

/** What the instance and the config each say about one table. */
export interface TableContext {
  readonly description: TableDescription;
  readonly config: TableConfig;
  /** The path of the table's entry in the config. */
  readonly path: ConfigPath;
  readonly errorAt: ErrorAt;
  readonly functions: DeriveFunctions;
  /** The columns to which some mutation writes `$now`. */
  readonly setToNow: readonly string[];
  readonly notices: string[];
  readonly isForAdmin: boolean;
}

/** A column while its table is being built. */
export type OpenColumn = { -readonly [Name in keyof Column]: Column[Name] };

/** The key's columns in order, and then the served attributes. They have no field or template yet. */
export function servedColumns(context: TableContext): OpenColumn[] {
  const { description, config } = context;
  const keyNames = description.key.map(({ name }) => name);
  const known = new Map([...description.key, ...description.columns].map(({ name, type }) => [name, type]));
  const names = new Set([...keyNames, ...(config.columns ?? known).keys()]);
  const unlisted = [...known.keys()].filter((name) => !config.columns?.has(name));

  return [...names].map((name, slot) => {
    const given = config.columns?.get(name) ?? {};
    const path = [...context.path, 'columns', name];
    const refuse = (key: keyof ColumnConfig, problem: string): Error => context.errorAt([...path, key], problem);
    const actual = known.get(name);
    const type = actual ?? given.type ?? (given.as && STORED_AS[given.as][0]);
    const meant = actual || given.stored === false ? undefined : closest(name, unlisted);
    const guess = meant === undefined ? '' : ` Did you mean ${quote(meant)}?`;

    if (type === undefined) {
      const advice = `${guess && ' If not,'} ${guess ? 'give' : 'Give'} its type, such as string or integer.`;
      throw context.errorAt(path, `The table does not declare this column.${guess}${advice}`);
    }
    const written = type.toLowerCase();
    if (given.type && given.type !== type) {
      throw refuse('type', `The table declares this column as ${written}. Write ${written}.`);
    }
    if (given.as && !STORED_AS[given.as].includes(type)) {
      const types = STORED_AS[given.as].join(' and ').toLowerCase();
      throw refuse(
        'as',
        `${given.items ? 'A list' : given.as} is for ${types} columns, and this column is ${written}. Remove "as".`,
      );
    }
    if (given.unit && given.as !== 'DateTime' && !context.setToNow.includes(name))
      throw refuse('unit', 'A unit is only for a time. Add "as: DateTime".');
    if (given.reversed && type !== 'INTEGER') {
      throw refuse(
        'reversed',
        `Only an integer column can be reversed, and this column is ${written}. Remove "reversed".`,
      );
    }
    if (given.items && [keyNames, ...context.description.indexes.map(({ key }) => key)].flat().includes(name))
      throw refuse('as', 'A key column cannot be a list. Remove "as".');
    if (given.stored === false && actual) throw refuse('stored', 'The table stores this column. Remove "stored".');
    if (given.hidden && given.field !== undefined)
      throw refuse('field', 'A hidden column has no field. Remove "field" or "hidden".');
    // Rows may hold any column, so a likely misspelling is only a notice.
    if (meant !== undefined && (!keyNames.includes(meant) || seemsMeantForKey(name, given, meant))) {
      context.notices.push(context.errorAt(path, `The table does not declare this column.${guess}`).message);
    }
    const { as, description, unit, reversed = false, hidden = false } = given;
    const unset = { field: undefined, template: undefined, origin: undefined };
    return {
      name,
      type,
      slot,
      as,
      description,
      unit,
      reversed,
      hidden,
      ...unset,
      ...constraintsOf(given, type, refuse),
    };
  });
}

/**
 * Whether an entry is probably a misspelt key column. A key column needs an entry only for `as` or `field`,
 * so `user_ip: string` beside the key column `user_id` is taken to be another column.
 */
function seemsMeantForKey(name: string, given: ColumnConfig, keyColumn: string): boolean {
  return normalizeName(name) === normalizeName(keyColumn) || given.as !== undefined || given.field !== undefined;
}

/** Returns the served column that the config names at `path`, or throws a ConfigError. */
export function findServed<Found extends Column>(
  { description, errorAt }: TableContext,
  columns: readonly Found[],
  name: string,
  path: ConfigPath,
): Found {
  const found = columns.find((column) => column.name === name);
  if (found) return found;
  const problem = `Table ${quote(description.name)} serves no column ${quote(name)}.`;
  if (description.columns.some((column) => column.name === name))
    throw errorAt(path, `${problem} List it under "columns".`);
  const served = columns.map((column) => column.name);
  throw errorAt(path, `${problem} ${suggest(name, served)} Otherwise list it under "columns", with its type.`);
}

/**
 * Gives each derived column its template, and each unstored column its origin.
 * Also hides every column that would reveal the value of a hidden column.
 */
export function deriveColumns(context: TableContext, columns: readonly OpenColumn[]): void {
  const { description, config, errorAt, functions } = context;
  const keyNames = [description.key.map(({ name }) => name), ...description.indexes.map(({ key }) => key)].flat();
  const pathOf = (column: Column, key: string): PropertyKey[] => [...context.path, 'columns', column.name, key];
  const configOf = ({ name }: Column) => config.columns?.get(name) ?? {};

  for (const column of columns) {
    const { derive } = configOf(column);
    if (derive === undefined) continue;
    const path = pathOf(column, 'derive');
    const error = (problem: string): Error => errorAt(path, problem);
    if (!keyNames.includes(column.name)) throw error('Only a key column of the table or of an index can be derived.');
    const sourceNamed = (name: string): KeyColumn => {
      const source = findServed(context, columns, name, path);
      if (configOf(source).derive !== undefined) throw error(`${quote(name)} is derived itself. Name its sources.`);
      if (source.type === 'STRING' || source.type === 'INTEGER') return source as KeyColumn;
      throw error(`${quote(name)} is ${source.type.toLowerCase()}. A template takes string and integer columns.`);
    };
    column.template = parseTemplate(derive, column, { functions, sourceNamed, error });
  }

  for (const column of columns.filter((other) => configOf(other).stored === false)) {
    column.origin = columns.find((derived) => readableSourcesOf(derived).includes(column as KeyColumn));
    if (column.origin) continue;
    throw errorAt(
      pathOf(column, 'stored'),
      `No key holds this column, so it could not be read. Put {${column.name}} in a "derive", outside md5, mod or a function.`,
    );
  }

  const isSecret = (column: Column): boolean => !!configOf(column).hidden || hasOwnRules(configOf(column));
  for (const column of columns) {
    const { hidden } = configOf(column);
    if (!isSecret(column)) continue;
    const revealing = columnsShowing(column, columns);
    if (revealing.some(({ slot }) => slot < description.key.length)) {
      const key = hidden ? 'hidden' : 'access';
      throw errorAt(
        pathOf(column, key),
        `Cursors and ids hold the table's key, which shows this column. Remove "${key}".`,
      );
    }
    if (hidden) for (const other of revealing) other.hidden = true;
  }

  for (const secret of columns.filter(isSecret)) {
    const covered: Column[] = columnsShowing(secret, columns);
    for (const derived of columns) {
      const source = derived.template && sourcesOf(derived.template).find((one) => covered.includes(one));
      if (!source || covered.includes(derived) || derived.hidden || configOf(derived).access) continue;
      const rules = configOf(secret).access;
      const advice =
        derived.slot < description.key.length
          ? 'Cursors and ids hold this key column, so it cannot be kept from callers. If that is acceptable, add "access: public"'
          : `Add "${rules ? `access: ${printRules(rules)}` : 'hidden: true'}", or "access: public" if that is acceptable`;
      const problem = `A caller can try values of ${quote(source.name)} until one gives this hash or bucket.`;
      throw errorAt(pathOf(derived, 'derive'), `${problem} ${advice}.`);
    }
  }
}

/** `access: public` on a column restricts nothing. It only states that the column is meant to be seen. */
export const hasOwnRules = ({ access }: ColumnConfig): boolean => access !== undefined && !access.some(isPublic);

/**
 * The columns that reveal a column's value: the column itself, the unstored columns that are recovered from it,
 * and the derived columns from which any of those can be recovered.
 */
export function columnsShowing<Found extends Column>(column: Column, columns: readonly Found[]): Found[] {
  const isPartOfColumn = (other: Column): boolean => other === column || other.origin === column;
  return columns.filter((other) => isPartOfColumn(other) || readableSourcesOf(other).some(isPartOfColumn));
}

/**
 * Returns the GraphQL field of each column. A column whose name ASCII cannot spell gets no field, unless it is `needed`.
 * Relations are fields of the same type, so their names are checked here too.
 */
export function nameFields(
  { description, config, path, errorAt, notices }: TableContext,
  columns: readonly string[],
  needed: ReadonlySet<string>,
): Map<string, string> {
  const reserved = (column: string): boolean => isReserved(camelCase(column) ?? '', RESERVED_ROW_FIELDS);
  const notice = (column: string, text: string): void => {
    notices.push(`Column ${quote(column)} of table ${quote(description.name)} ${text}`);
  };
  // A table's key never changes, so its columns go first and no later attribute can rename them.
  const rank = (column: string): number => {
    if (description.key.some(({ name }) => name === column)) return column === 'id' ? 0 : 1;
    return column === 'id' ? 2 : reserved(column) ? 4 : 3;
  };

  const requests: (NameRequest & { column?: string })[] = [];
  for (const [column, { field }] of config.columns ?? []) {
    const chosenAt = [...path, 'columns', column, 'field'];
    if (field !== undefined) requests.push({ column, owner: `column ${quote(column)}`, spelling: field, chosenAt });
  }
  for (const [name, { hidden }] of config.relations ?? []) {
    if (!hidden)
      requests.push({ owner: `relation ${quote(name)}`, spelling: name, chosenAt: [...path, 'relations', name] });
  }
  for (const column of sortByPrecedence(columns, String, rank)) {
    if (config.columns?.get(column)?.field !== undefined) continue;
    const owner = `column ${quote(column)}`;
    const plain = camelCase(column);
    if (plain !== undefined) {
      const spelling = reserved(column) ? `row${upperFirst(plain)}` : plain;
      requests.push({ column, owner, spelling, fallbacks: fallbacksOf(column, spelling) });
    } else if (needed.has(column)) {
      const fallbacks = taggedSpellings('column', column);
      requests.push({ column, owner, spelling: fallbacks.next().value, fallbacks });
    } else {
      notice(column, 'has no usable GraphQL name. Read it through "cells", or give it a "field" in the config.');
    }
  }

  const fields = new Map<string, string>();
  for (const [{ column, chosenAt }, field] of new Namespace(RESERVED_ROW_FIELDS, errorAt).assign(requests)) {
    if (column === undefined) continue;
    fields.set(column, field);
    const plain = camelCase(column);
    if (chosenAt || field === plain) continue;
    const reason = plain ? `"${plain}" is taken` : 'it has no usable GraphQL name';
    notice(column, `is the field "${field}", because ${reason}. Give it a "field" in the config to choose.`);
  }
  return fields;
}

function* fallbacksOf(column: string, spelling: string): Generator<string> {
  if (isGraphqlName(column)) yield column;
  yield* taggedSpellings(spelling, column);
}
