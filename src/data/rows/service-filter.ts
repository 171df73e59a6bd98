// Translates filters into the conditions that Tablestore evaluates. docs/protocol.md lists the behaviour of the service
// that is unknown, and that these conditions therefore avoid.
import type { Column } from '../../catalog/model.js';
import type { RowFilter } from '../../client/rows.js';
import { INT64_MAX, INT64_MIN, MAX_CELL_VALUE_BYTES, MAX_FILTER_NODES } from '../../protocol/limits.js';
import { compareValues, sizeOfValue, type Value } from '../../protocol/values.js';
import { textAbovePrefix } from '../keys/neighbours.js';
import type { Comparator, Comparison, Condition, Filter } from './filter.js';

/** A condition for Tablestore, or a boolean if the result is the same for every row. */
export type ServiceCondition = RowFilter | boolean;

export interface Bound {
  readonly value: Value;
  /** True if the value itself is outside the interval. */
  readonly isOpen?: boolean;
}

/** A range of values of one type. A side without a bound is unlimited. */
export interface Interval {
  readonly low?: Bound;
  readonly high?: Bound;
}

/** What Tablestore can be trusted to test in the columns of one read. */
export interface ServiceColumns {
  /** Whether Tablestore would compare the same value of the column as the gateway does. */
  comparesSameValue(column: Column): boolean;
  /** A key column is never missing, and never holds a value of another type. */
  isKey(column: Column): boolean;
}

const MAX_WHOLE_DOUBLE = 2n ** 53n;
const MAX_OPERAND_BYTES = MAX_CELL_VALUE_BYTES / MAX_FILTER_NODES;
const OPPOSITES: Partial<Record<Condition['kind'], Comparator>> = {
  eq: 'neq',
  neq: 'eq',
  gt: 'lte',
  gte: 'lt',
  lt: 'gte',
  lte: 'gt',
};

/**
 * The part of `filter` that Tablestore can apply to a read with no risk of rejecting a matching row. This only saves
 * transfer, because the gateway tests the whole filter again.
 */
export function readFilterOf(filter: Filter, columns: ServiceColumns): RowFilter | undefined {
  const whole = translateFilter(filter, (condition, negated) => looseCondition(condition, negated, columns));
  if (typeof whole === 'boolean') return undefined;
  let room = MAX_FILTER_NODES - 1;
  const terms = termsOf(whole, 'and').filter((term) => {
    const nodes = countNodes(term);
    if (nodes > room) return false;
    room -= nodes;
    return true;
  });
  return terms.length > 1 ? { and: terms } : terms[0];
}

/** Passes every row that matches the condition, and possibly other rows. */
function looseCondition(condition: Condition, negated: boolean, columns: ServiceColumns): ServiceCondition {
  const { column } = condition;
  const isKey = columns.isKey(column);
  // A negated condition also matches cells of other types, and it is unknown how Tablestore compares such cells.
  if (!columns.comparesSameValue(column) || (negated && !isKey)) return true;
  const kind = negated ? OPPOSITES[condition.kind] : condition.kind;
  if (!kind || kind === 'isNull' || kind === 'contains' || kind === 'has' || condition.ignoreCase) return true;
  const operands = condition.kind === 'in' ? condition.operand : [condition.operand];
  if (operands.length >= MAX_FILTER_NODES || !operands.every(isSafeOperand)) return true;
  const intervals = intervalsOf({ ...condition, kind } as Comparison);
  // A read cannot send "false", so the gateway is left to reject the rows.
  return withinAny(column, isKey ? intervals : byCellType(column, intervals)) || true;
}

// A Float field rounds an INTEGER cell beyond 2^53, so the gateway and Tablestore could disagree about a match there.
const isSafeOperand = (operand: Value): boolean =>
  typeof operand === 'number'
    ? Math.abs(operand) <= Number.MAX_SAFE_INTEGER
    : sizeOfValue(operand) <= MAX_OPERAND_BYTES;

/** Moves each `not` down to the conditions, and has `translate` turn each condition into one for Tablestore. */
export function translateFilter(
  filter: Filter,
  translate: (condition: Condition, negated: boolean) => ServiceCondition,
  negated = false,
): ServiceCondition {
  if (!('terms' in filter)) return translate(filter, negated);
  if (filter.kind === 'not') return translateFilter(filter.terms[0], translate, !negated);
  const terms = filter.terms.map((term) => translateFilter(term, translate, negated));
  return combine((filter.kind === 'and') !== negated ? 'and' : 'or', terms);
}

export function countNodes(condition: ServiceCondition): number {
  if (typeof condition === 'boolean' || 'column' in condition) return 1;
  const terms = 'not' in condition ? [condition.not] : 'and' in condition ? condition.and : condition.or;
  return terms.reduce((sum, term) => sum + countNodes(term), 1);
}

export function combine(kind: 'and' | 'or', terms: readonly ServiceCondition[]): ServiceCondition {
  const decisive = kind === 'or';
  if (terms.includes(decisive)) return decisive;
  const undecided = terms.flatMap((term) => (typeof term === 'boolean' ? [] : termsOf(term, kind)));
  // Tablestore refuses an AND or OR with fewer than two terms.
  if (undecided.length < 2) return undecided[0] ?? !decisive;
  return decisive ? { or: undecided } : { and: undecided };
}

const termsOf = (filter: RowFilter, kind: 'and' | 'or'): readonly RowFilter[] =>
  kind === 'and' && 'and' in filter ? filter.and : kind === 'or' && 'or' in filter ? filter.or : [filter];

export const closed = (low: Value, high: Value): Required<Interval> => ({ low: { value: low }, high: { value: high } });

/** The values that a comparison matches. The comparison must not be `contains`. */
export function intervalsOf({ kind, operand }: Comparison): Interval[] {
  if (kind === 'in' || kind === 'eq') return (kind === 'in' ? operand : [operand]).map((value) => closed(value, value));
  const bound = { value: operand, isOpen: kind === 'gt' || kind === 'lt' || kind === 'neq' };
  if (kind === 'neq') return [{ high: bound }, { low: bound }];
  const above = kind === 'startsWith' ? textAbovePrefix(operand) : undefined;
  if (above !== undefined) return [{ low: bound, high: { value: above, isOpen: true } }];
  return [kind === 'lt' || kind === 'lte' ? { high: bound } : { low: bound }];
}

/**
 * The cells that an attribute column reads as a value in `intervals`. A number column reads both INTEGER and DOUBLE
 * cells, but Tablestore converts neither type to the other, so each type needs an interval of its own.
 */
export function byCellType({ type }: Column, intervals: readonly Interval[]): Interval[] {
  return intervals.flatMap((interval) => {
    // It is unknown whether Tablestore orders booleans, so they are only tested for equality.
    if (type === 'BOOLEAN')
      return [false, true].flatMap((value) => (holds(interval, value) ? closed(value, value) : []));
    if (type !== 'INTEGER' && type !== 'DOUBLE') return interval;
    const integers = wholeNumbersIn(interval, INT64_MIN, INT64_MAX, BigInt);
    if (type === 'DOUBLE') return [interval, ...integers];
    return [...integers, ...wholeNumbersIn(interval, -MAX_WHOLE_DOUBLE, MAX_WHOLE_DOUBLE, Number)];
  });
}

/** The whole numbers of an interval that lie between `min` and `max`, as one interval or none. */
function wholeNumbersIn(
  { low, high }: Interval,
  min: bigint,
  max: bigint,
  convert: (whole: bigint) => Value,
): Interval[] {
  const roundInward = ({ value, isOpen }: Bound, step: bigint): bigint => {
    const rounded = typeof value === 'bigint' ? value : BigInt((step > 0 ? Math.ceil : Math.floor)(value as number));
    return isOpen && (typeof value === 'bigint' || Number.isInteger(value)) ? rounded + step : rounded;
  };
  const [first, last] = [low ? roundInward(low, 1n) : min, high ? roundInward(high, -1n) : max];
  const [from, to] = [first < min ? min : first, last > max ? max : last];
  return from > to ? [] : [{ low: low && { value: convert(from) }, high: high && { value: convert(to) } }];
}

function holds({ low, high }: Interval, value: Value): boolean {
  const isInside = (order: number, { isOpen }: Bound): boolean => order > 0 || (order === 0 && !isOpen);
  return (
    (!low || isInside(compareValues(value, low.value), low)) &&
    (!high || isInside(compareValues(high.value, value), high))
  );
}

/** The condition that the column's cell lies in one of the intervals. */
export function withinAny({ name }: Column, intervals: readonly Interval[]): ServiceCondition {
  const tests = intervals.map((interval) => within(name, interval));
  return combine('or', tests);
}

function within(column: string, { low, high }: Interval): ServiceCondition {
  if (low && high) {
    const order = compareValues(low.value, high.value);
    if (order > 0 || (order === 0 && (low.isOpen || high.isOpen))) return false;
    if (order === 0 && low.value !== 0) return { column, op: '=', value: low.value };
  }
  // Tablestore may tell -0 from 0, so a bound of zero gets the sign that includes both zeros or excludes both.
  const signed = ({ value }: Bound, isNegative: boolean): Value => (value === 0 ? (isNegative ? -0 : 0) : value);
  return combine('and', [
    !low || { column, op: low.isOpen ? '>' : '>=', value: signed(low, !low.isOpen) },
    !high || { column, op: high.isOpen ? '<' : '<=', value: signed(high, !!high.isOpen) },
  ]);
}
