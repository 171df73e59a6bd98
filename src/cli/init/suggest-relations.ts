import { type Column, type KeyColumn, RESERVED_ROW_FIELDS, type Table } from '../../catalog/model.js';
import { camelCase, isReserved } from '../../catalog/names.js';
import { beginsWith } from '../../catalog/relations.js';
import { normalizeName } from '../../config/wording.js';

const MAX_SUGGESTIONS = 12;
/** Column names that are too common to suggest a relation between two tables. */
const GENERIC_NAME = /^(id|uuid|key|name|pk\d*|sk)$/;
/** Names of counters and times. Each table has its own, so these suggest no relation either. */
const POSITION_NAME =
  /^((seq|sequence|serial|auto|row|line)(id|no|num|number)?|version|offset|index|ts|date|time|timestamp|(create|update)d?(at|time))$/;

export interface SuggestedRelation {
  readonly field: string;
  readonly table: string;
  readonly index?: string;
  /** Pairs of a key column of the related table and a column of this table. */
  readonly on: readonly (readonly [string, string])[];
}

/** Guesses relations from the names and types of columns. They are valid in a config, alone and together. */
export function suggestRelations(table: Table, tables: readonly Table[]): SuggestedRelation[] {
  const others = tables.filter((other) => other !== table);
  const candidates = [
    ...others.flatMap((other) => toOne(table, other)),
    ...others.flatMap((other) => toMany(table, other)),
  ];
  const taken = new Set(table.columns.map(({ field }) => field));
  return candidates
    .filter(({ field }) => !isReserved(field, RESERVED_ROW_FIELDS) && !taken.has(field) && taken.add(field))
    .slice(0, MAX_SUGGESTIONS);
}

function toOne(table: Table, other: Table): SuggestedRelation[] {
  const ours = referenceTo(other, table);
  const field = camelCase(singular(other.name));
  if (!ours || !field) return [];
  return [{ field, table: other.name, on: other.keyFields.map(({ name }, at) => [name, (ours[at] as Column).name]) }];
}

function toMany(table: Table, other: Table): SuggestedRelation[] {
  const theirs = referenceTo(table, other);
  const field = camelCase(other.name);
  if (!theirs || !field) return [];
  const theirNames = theirs.map(({ name }) => name);
  const source = other.sources.find(({ key }) => beginsWith(key, theirNames));
  if (!source || source.keyFields.length === theirs.length) return [];
  const on = table.keyFields.map(({ name }, at) => [(theirs[at] as Column).name, name] as const);
  return [{ field, table: other.name, index: source.kind === 'table' ? undefined : source.name, on }];
}

/** The columns of `holder` that seem to hold the whole key of `target`, in that key's order. */
function referenceTo(target: Table, holder: Table): Column[] | undefined {
  const { keyFields } = target;
  // For example, (room_id, seq, user_id) extends (room_id, seq). Then even a counter such as seq refers to the target.
  const extendsKey =
    keyFields.length > 1 &&
    holder.keyFields.length > keyFields.length &&
    keyFields.every(({ name }, at) => holder.keyFields[at]?.name === name);
  const refersTo = (key: KeyColumn, column: Column): boolean => {
    const [theirs, ours] = [normalizeName(key.name), normalizeName(column.name)];
    if (ours === theirs) return !GENERIC_NAME.test(ours) && (extendsKey || !POSITION_NAME.test(ours));
    return ours === normalizeName(singular(target.name)) + theirs;
  };
  const columns = keyFields.map((key) =>
    holder.columns.find((column) => column.type === key.type && refersTo(key, column)),
  );
  if (!columns.every((column) => column !== undefined)) return undefined;
  return new Set(columns).size === columns.length ? columns : undefined;
}

const singular = (name: string): string => name.replace(/ies$/, 'y').replace(/(?<=ss|x|ch|sh)es$|(?<![su])s$/, '');
