import {
  coerceInputValue,
  type GraphQLInputType,
  GraphQLNonNull,
  type GraphQLScalarType,
  type GraphQLSchema,
} from 'graphql';
import { isClaimed } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Keyed, Source, Table } from '../../catalog/model.js';
import type { Limits } from '../../config/settings.js';
import { fitsTemplates } from '../../data/keys/derive.js';
import type { KnownValues } from '../../data/keys/known-values.js';
import type { Paging } from '../../data/range/page.js';
import { type KeyBound, RangeQuery } from '../../data/range/range-query.js';
import type { Condition, Filter } from '../../data/rows/filter.js';
import { CASELESS_OPERATORS, OPERATORS, type Operator } from '../../data/rows/filter.js';
import { type TimeRange, timeRangeOf } from '../../data/rows/row.js';
import { badInput } from '../../errors.js';
import { type Position, partOf } from '../../protocol/key-order.js';
import type { KeyValue } from '../../protocol/values.js';
import { checkFilterSize, pageSizeOf } from '../plan/size.js';
import { inputScalarOf } from './column-types.js';
import { boundPartOf, storedCondition, storedOperand } from './operands.js';

/** An input object after GraphQL has coerced it. */
export type Input = Readonly<Record<string, unknown>>;

/** The arguments of a connection. Null means the same as absent. */
export interface ConnectionArguments {
  first?: number | null;
  after?: string | null;
  last?: number | null;
  before?: string | null;
  key?: Input | null;
  range?: Input | null;
  filter?: Input | null;
  direction?: 'FORWARD' | 'BACKWARD' | null;
  merge?: boolean | null;
  timeRange?: Input | null;
}

const BOUNDS: ReadonlySet<Operator> = new Set(['gt', 'gte', 'lt', 'lte', 'startsWith', 'contains']);

export function parsePaging(args: ConnectionArguments, limits: Limits): Paging {
  const { first, last } = args;
  if (first != null && last != null) throw badInput('Give "first" or "last", not both.');
  const size = pageSizeOf(first ?? last, limits);
  const name = last != null ? 'last' : 'first';
  if (size < 0) throw badInput(`"${name}" cannot be negative, but it is ${size}.`);
  const fromEnd = last != null || (first == null && args.before != null && args.after == null);
  return { direction: args.direction ?? 'FORWARD', size, fromEnd };
}

export function parseTimeRange(input: Input | null | undefined): TimeRange | undefined {
  if (!input) return undefined;
  const { start, end, at } = input as Record<string, bigint | null | undefined>;
  if (at == null) return start == null && end == null ? undefined : timeRangeOf(start ?? undefined, end ?? undefined);
  if (start != null || end != null) throw badInput('"timeRange" takes "at", or "start" and "end", but not both.');
  return timeRangeOf(at, at + 1n);
}

function parseKey(input: Input | null | undefined, { key, keyFields }: Source): Condition[] {
  const conditions: Condition[] = [];
  if (input) for (const column of keyFields) addConditions(conditions, input, column, 'key');
  for (const { kind, column, operand } of keyFields === key ? [] : conditions) {
    const values = kind === 'in' ? operand : kind === 'eq' ? [operand] : [];
    for (const value of values) checkFitsDerivedKey(key, column, partOf(value as KeyValue));
  }
  return conditions;
}

/** The values of the table's key fields. Undefined if no key can have them. `claimed` gives those that are left out. */
export function parseWholeKey(input: Input, { key, keyFields }: Keyed, claimed?: KnownValues): Position[] | undefined {
  const parts = keyFields.map((column) => {
    const given = input[column.field];
    if (given == null) return claimed?.(column) ?? missingKeyField(column);
    const value = storedOperand(column, given);
    const part = value === undefined ? value : partOf(value as KeyValue);
    if (part !== undefined && keyFields !== key) checkFitsDerivedKey(key, column, part);
    return part;
  });
  return parts.includes(undefined) ? undefined : (parts as Position[]);
}

function missingKeyField({ field }: Column): never {
  throw badInput(`Give "${field}". It is filled in only when your access rests on a claim that has one value.`);
}

export function checkFitsDerivedKey(key: readonly KeyColumn[], column: Column, part: Position): void {
  if (fitsTemplates(key, column, part)) return;
  throw badInput(
    `This value of "${column.field}" cannot be part of a derived key. It contains the key's separator, or does not fit its padding.`,
  );
}

type Conditions = { push(condition: Condition): void };

/** Adds the conditions that a `key` or a filter object puts on one column. */
export function addConditions(conditions: Conditions, input: Input, column: Column, argument: string): void {
  const comparison = column.field ? (input[column.field] as Input | null | undefined) : undefined;
  if (comparison !== undefined) addComparison(conditions, comparison, column, argument);
}

/** Adds operators in the schema's order and not the input's, so that equal filters give equal cursors. */
export function addComparison(
  conditions: Conditions,
  comparison: Input | null,
  column: Column,
  argument: string,
): void {
  let isGiven = false;
  for (const kind of OPERATORS) {
    const given = comparison?.[kind];
    if (given === undefined) continue;
    if (given === null) {
      if (kind === 'eq' || kind === 'in' || kind === 'has')
        throw missingOperand(argument, column, `has a null "${kind}"`);
      isGiven ||= BOUNDS.has(kind);
      continue;
    }
    isGiven = true;
    const ignoreCase = comparison?.ignoreCase === true && CASELESS_OPERATORS.includes(kind);
    conditions.push({ ...storedCondition(column, kind, given), ignoreCase });
  }
  if (!isGiven)
    throw missingOperand(argument, column, comparison?.neq === null ? 'has a null "neq"' : 'has no operand');
}

function missingOperand(argument: string, column: Column, fault: string): Error {
  return badInput(
    `"${column.field}" in "${argument}" ${fault}. Is a variable unset? Give a value, leave "${column.field}" out ` +
      'to read every row, or use "isNull" in "filter" for a missing column.',
  );
}

export function parseFilter(input: Input | null | undefined, table: Table, limits: Limits): Filter | undefined {
  return parseFilterOf<Condition>(input, limits, (terms, object) => {
    for (const column of table.columns) addConditions(terms, object, column, 'filter');
  });
}

type FilterPath = readonly (string | number)[];

/** Adds the conditions that one object of a filter puts on columns. `path` leads to that object. */
type AddLeaves<Leaf> = (terms: Filter<Leaf>[], object: Input, path: FilterPath) => void;

/** Parses the `and`, `or` and `not` of a filter from a query or from the config. */
export function parseFilterTree<Leaf>(object: Input, path: FilterPath, addLeaves: AddLeaves<Leaf>): Filter<Leaf> {
  const terms: Filter<Leaf>[] = [];
  addLeaves(terms, object, path);
  for (const kind of ['and', 'or'] as const) {
    if (!object[kind]) continue;
    const list = [object[kind]].flat() as Input[];
    terms.push({ kind, terms: list.map((item, at) => parseFilterTree(item, [...path, kind, at], addLeaves)) });
  }
  if (object.not)
    terms.push({ kind: 'not', terms: [parseFilterTree(object.not as Input, [...path, 'not'], addLeaves)] });
  return terms.length === 1 ? (terms[0] as Filter<Leaf>) : { kind: 'and', terms };
}

/** Parses a caller's filter, within the limits. Undefined if the filter is absent or empty. */
export function parseFilterOf<Leaf extends object>(
  input: Input | null | undefined,
  limits: Limits,
  addLeaves: AddLeaves<Leaf>,
): Filter<Leaf> | undefined {
  if (!input) return undefined;
  checkFilterSize(input, limits);
  const filter = parseFilterTree(input, [], addLeaves);
  return 'terms' in filter && filter.kind === 'and' && filter.terms.length === 0 ? undefined : filter;
}

function parseBound(bound: unknown, key: readonly KeyColumn[]): KeyBound | undefined {
  const values = key.map(({ field }) => (bound as Input | null | undefined)?.[field]);
  // If a column cannot store its value, no row matches that value, so the later columns of the bound have no effect.
  const between = key.findIndex((column, at) => values[at] != null && storedOperand(column, values[at]) === undefined);
  const length = (between >= 0 ? between : values.findLastIndex((value) => value != null)) + 1;
  if (length === 0) return undefined;
  return key.slice(0, length).map((column, at) => (values[at] == null ? undefined : boundPartOf(column, values[at])));
}

export function parseRangeQuery(args: ConnectionArguments, source: Source, limits: Limits): RangeQuery {
  const { key, range } = args;
  return new RangeQuery(source, {
    key: parseKey(key, source),
    from: range ? parseBound(range.from, source.key) : undefined,
    until: range ? parseBound(range.until, source.key) : undefined,
    filter: parseFilter(args.filter, source.table, limits),
    time: parseTimeRange(args.timeRange),
    merge: args.merge === true,
  });
}

/** The input types of some arguments, by the name of the argument. */
export type ArgumentTypes = Record<string, GraphQLInputType>;

export const typesNamed = (schema: GraphQLSchema, names: Record<string, string>): ArgumentTypes =>
  Object.fromEntries(Object.entries(names).map(([key, name]) => [key, schema.getType(name) as GraphQLInputType]));

/** The types of the arguments that say which rows a connection has, and how they are merged. */
export const listArgumentTypes = (schema: GraphQLSchema, { names, table }: Source): ArgumentTypes =>
  typesNamed(schema, { key: names.keyCondition, range: names.keyRange, filter: table.names.filter, merge: 'Boolean' });

/** Validates arguments that did not come through GraphQL. Otherwise a misspelt field in a filter would match every row. */
export function coerceArguments(
  given: object,
  types: ArgumentTypes,
  makeError: (message: string) => Error = badInput,
): Input {
  const coerced: Record<string, unknown> = {};
  for (const [name, type] of Object.entries(types))
    coerced[name] = coerceArgument(name, (given as Input)[name], type, makeError);
  return coerced;
}

export const coerceArgument = (
  name: string,
  value: unknown,
  type: GraphQLInputType,
  makeError: (message: string) => Error = badInput,
): unknown =>
  coerceInputValue(value, type, (path, _, error) => {
    throw makeError(`"${[name, ...path].join('.')}" is not valid. ${error.message}`);
  });

/** The types of the arguments of a `ByKey` read. */
export function keyArgumentTypes(schema: GraphQLSchema, table: Table): ArgumentTypes {
  const fields = table.keyFields.map((column) => {
    const type = schema.getType(inputScalarOf(column)) as GraphQLScalarType;
    return [column.field, isClaimed(table, column) ? type : new GraphQLNonNull(type)];
  });
  return { ...Object.fromEntries(fields), ...typesNamed(schema, { timeRange: 'TimeRange' }) };
}
