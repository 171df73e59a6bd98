import { findMissingSource, isAttribute } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Mutation, Table } from '../../catalog/model.js';
import type { Limits } from '../../config/settings.js';
import type { Claims } from '../../data/authorize.js';
import { columnsOfFilter, compileFilter, type Filter } from '../../data/rows/filter.js';
import { Row } from '../../data/rows/row.js';
import { checkAllowed } from '../../data/write/column-rules.js';
import { exactConditionOf } from '../../data/write/exact-condition.js';
import type { WriteRequest } from '../../data/write/row-change.js';
import { checkValueSize } from '../../data/write/row-change.js';
import { badInput } from '../../errors.js';
import { partOf } from '../../protocol/key-order.js';
import type { KeyValue, Value } from '../../protocol/values.js';
import { checkFitsDerivedKey, type Input, parseFilter } from './arguments.js';
import { storedInput } from './operands.js';

/** The arguments of one write. Null means the same as absent. */
export type WriteArguments = Readonly<Partial<Record<'key' | 'input' | 'increment' | 'if', Input | null>>>;

/** The value that `set` or `default` gives a column. */
export interface Setter {
  /** Such as `$now`. Undefined for a constant. */
  readonly variable: string | undefined;
  /** Null deletes the column. */
  valueFor(claims: Claims | undefined, now: number): Value | null;
}

/** The values and filters of a mutation's config, after parsing. */
export interface ParsedMutationConfig {
  readonly set: ReadonlyMap<Column, Setter>;
  /** What a create writes to the columns that it is given no value for. */
  readonly defaults: ReadonlyMap<Column, Setter>;
  readonly increments: ReadonlyMap<Column, bigint>;
  readonly checks: readonly { readonly filter: Filter; readonly message: string }[];
  readonly if: Filter | undefined;
}

/** Throws BAD_USER_INPUT for every mistake that can be found without the access rules or the stored row. */
export function parseWrite(
  args: WriteArguments,
  mutation: Mutation,
  config: ParsedMutationConfig,
  limits: Limits,
): WriteRequest {
  const { kind, table } = mutation;
  const values = new Map<Column, Value | null>();
  const take = (input: Input | null | undefined, columns: readonly Column[]): void => {
    for (const column of columns) {
      const given = input?.[column.field as string];
      if (given !== undefined) values.set(column, given === null ? null : parseValue(table, column, given));
    }
  };
  take(kind === 'create' ? args.input : args.key, mutation.key);
  take(args.input, mutation.input);
  // The key of an existing row is not checked, so that a row which another writer stored can still be deleted.
  for (const [column, value] of values)
    if (kind === 'create' || mutation.upsert || isAttribute(table, column)) checkAllowed(column, value);
  const overruled = table.keyFields.find((column) => config.set.has(column) && args.key?.[column.field] != null);
  if (overruled) throw badInput(`"${mutation.name}" sets "${overruled.field}" itself. Leave it out of "key".`);

  const increments = new Map(config.increments);
  for (const column of mutation.increments) {
    const amount = args.increment?.[column.field as string] as bigint | number | null | undefined;
    if (amount == null) continue;
    if (values.has(column)) throw badInput(`"${column.field}" is in both "input" and "increment". Give it once.`);
    increments.set(column, BigInt(amount));
  }
  if (kind === 'update') checkUpdate(mutation, [...values.keys(), ...config.set.keys(), ...increments.keys()]);
  if (config.checks.length > 0) checkInput(mutation, values, config);

  const callersIf = parseFilter(args.if, table, limits);
  if (callersIf) exactConditionOf(callersIf, rowOfValues(table, values));
  return { values, increments, if: config.if, callersIf };
}

/** Adds the values of `set` and `default`, and notes which of them make the key. */
export function withSetValues(
  request: WriteRequest,
  { kind, upsert, table }: Mutation,
  { set, defaults }: ParsedMutationConfig,
  claims: Claims | undefined,
  now = Date.now(),
): WriteRequest {
  if (set.size + defaults.size === 0) return request;
  const values = new Map(request.values);
  const setters = new Map([...[...defaults].filter(([column]) => !values.has(column)), ...set]);
  for (const [column, { valueFor }] of setters) values.set(column, valueFor(claims, now));
  const keyWith = (variable: string): Column | undefined =>
    table.keyFields.find((column) => setters.get(column)?.variable === variable);
  // An auto-increment key never collides, and a second is too long a step to add to a time.
  if (table.autoIncrement || !(kind === 'create' || upsert)) return { ...request, values };
  const timeKey = keyWith('$now');
  return {
    ...request,
    values,
    timeKey: timeKey?.unit === 's' ? undefined : timeKey,
    hasNewKey: !upsert && !!keyWith('$uuid'),
  };
}

/**
 * Converts a coerced input to the value to store. Throws if the column, or a key derived from it, cannot hold the
 * value.
 */
export function parseValue(table: Table, column: Column, given: unknown): Value {
  const value = storedInput(column, given, column.as === 'JSON' && !table.keyFields.includes(column as KeyColumn));
  checkValueSize(table, column, value);
  const derived = table.columns.filter(({ template }) => template) as KeyColumn[];
  const canBeSource = column.type === 'STRING' || column.type === 'INTEGER';
  if (derived.length > 0 && canBeSource) checkFitsDerivedKey(derived, column, partOf(value as KeyValue));
  return value;
}

const rowOfValues = (table: Table, values: WriteRequest['values']): Row =>
  Row.ofValues(table, (column) => values.get(column) ?? undefined);

function checkUpdate({ table }: Mutation, written: readonly Column[]): void {
  if (!written.some((column) => isAttribute(table, column)))
    throw badInput('This update changes nothing. Give a value in "input".');
  const found = findMissingSource(table, written);
  if (found)
    throw badInput(
      `Give "${found.lacking.field}" too: the key of an index is derived from it and from "${found.given.field ?? 'others'}".`,
    );
}

function checkInput({ kind, table }: Mutation, values: WriteRequest['values'], { checks }: ParsedMutationConfig): void {
  const row = rowOfValues(table, values);
  const isGiven = (column: Column): boolean => row.value(column) !== undefined;
  /** `isStrict` holds inside an alternative, where a column that is not given must not count as passing. */
  const passes = (filter: Filter, isNegated: boolean, isStrict: boolean): boolean => {
    if (!('terms' in filter)) {
      if (!isStrict && !isGiven(filter.column)) return true;
      // An update leaves an absent column as it is, so nothing is known about it.
      const isKnown =
        isGiven(filter.column) || (filter.kind === 'isNull' && (kind === 'create' || values.has(filter.column)));
      return isKnown && compileFilter(filter)(row) !== isNegated;
    }
    if (filter.kind === 'not') return passes(filter.terms[0], !isNegated, isStrict);
    if ((filter.kind === 'or') === isNegated) return filter.terms.every((term) => passes(term, isNegated, isStrict));
    // An update that deletes a column can take away the one branch that the row satisfied.
    const isTouched = (column: Column): boolean => isGiven(column) || (kind !== 'create' && values.has(column));
    if (!isStrict && !columnsOfFilter(filter).some(isTouched)) return true;
    return filter.terms.some((term) => passes(term, isNegated, true));
  };
  const failed = checks.find(({ filter }) => !passes(filter, false, false));
  if (failed) throw badInput(failed.message);
}
