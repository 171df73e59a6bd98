import { randomBytes } from 'node:crypto';
import type { Column } from '../../catalog/model.js';
import type { RowFilter } from '../../client/rows.js';
import { badInput, type GatewayError } from '../../errors.js';
import { INT64_MAX, INT64_MIN, MAX_FILTER_NODES } from '../../protocol/limits.js';
import { compareValues, type Value } from '../../protocol/values.js';
import { textAbovePrefix } from '../keys/neighbours.js';
import { mayBeSeconds } from '../rows/column-values.js';
import { type Comparator, type Condition, compileFilter, conditionsOf, type Filter } from '../rows/filter.js';
import type { Row } from '../rows/row.js';

// Of two values of different types, the service is only known to say that they are not equal. So every other comparison
// has a bound on both sides, within one type. docs/protocol.md has what else this avoids relying on.

/** True or false if the key alone decides it. */
export type ExactCondition = RowFilter | boolean;

interface End {
  readonly value: Value;
  readonly isOpen?: boolean;
}
interface Interval {
  readonly low: End;
  readonly high: End;
}

const closed = (low: Value, high: Value): Interval => ({ low: { value: low }, high: { value: high } });
const WHOLE_DOUBLES = 2n ** 53n;
// Text and bytes have no highest value, so these stand for one.
const ALL_VALUES = {
  INTEGER: closed(INT64_MIN, INT64_MAX),
  DOUBLE: closed(-Number.MAX_VALUE, Number.MAX_VALUE),
  STRING: closed('', '\u{10ffff}'.repeat(16)),
  BINARY: closed(new Uint8Array(), new Uint8Array(64).fill(0xff)),
  BOOLEAN: closed(false, true),
};

/** The column condition that passes the rows which `filter` passes. `keyRow` has the values of the row's key. */
export function exactConditionOf(filter: Filter, keyRow: Row): ExactCondition {
  const { inKey } = keyRow.view.table;
  for (const { kind, column, ignoreCase } of conditionsOf(filter)) {
    if (kind === 'contains' || ignoreCase) throw cannotSend(`it has no "${ignoreCase ? 'ignoreCase' : kind}"`);
    if (column.origin && !inKey.has(column)) throw cannotSend(`it does not store "${column.field}"`);
  }
  const translate = (term: Filter, negated: boolean): ExactCondition => {
    if ('terms' in term) {
      if (term.kind === 'not') return translate(term.terms[0], !negated);
      return combine(
        (term.kind === 'and') !== negated ? 'and' : 'or',
        term.terms.map((inner) => translate(inner, negated)),
      );
    }
    const { column } = term;
    if (column.origin || column.slot < keyRow.view.key.length) return compileFilter(term)(keyRow) !== negated;
    if (term.kind === 'isNull') return term.operand !== negated ? isMissing(column) : isPresent(column);
    const test = comparisonOf(term);
    // How NOT treats a missing column is unknown, so that case has a test of its own.
    return !negated ? test : typeof test === 'boolean' ? !test : { or: [isMissing(column), { not: test }] };
  };
  const condition = translate(filter, false);
  if (countNodes(condition) <= MAX_FILTER_NODES) return condition;
  throw cannotSend(`it takes ${MAX_FILTER_NODES} nodes, and this needs ${countNodes(condition)}`);
}

function cannotSend(reason: string): GatewayError {
  return badInput(
    `Tablestore cannot test this "if" in the same step as the write: ${reason}. Use fewer or simpler conditions.`,
  );
}

function countNodes(condition: ExactCondition): number {
  if (typeof condition === 'boolean' || 'column' in condition) return 1;
  const terms = 'not' in condition ? [condition.not] : 'and' in condition ? condition.and : condition.or;
  return terms.reduce((sum, term) => sum + countNodes(term), 1);
}

function combine(kind: 'and' | 'or', terms: readonly ExactCondition[]): ExactCondition {
  const decisive = kind === 'or';
  if (terms.includes(decisive)) return decisive;
  const partsOf = (term: RowFilter): readonly RowFilter[] =>
    kind === 'and' && 'and' in term ? term.and : kind === 'or' && 'or' in term ? term.or : [term];
  const open = terms.flatMap((term) => (typeof term === 'boolean' ? [] : partsOf(term)));
  if (open.length < 2) return open[0] ?? !decisive;
  return decisive ? { or: open } : { and: open };
}

// No cell holds bytes that were drawn just now.
const isMissing = ({ name }: Column): RowFilter => ({
  column: name,
  op: '=',
  value: randomBytes(16),
  passIfMissing: true,
});

function isPresent({ name }: Column): ExactCondition {
  const lowest = Object.values(ALL_VALUES).map(({ low }) => low.value);
  const tests = [...lowest, true].map(
    (value): RowFilter => ({ column: name, op: typeof value === 'boolean' ? '=' : '>=', value }),
  );
  return { or: tests };
}

function comparisonOf(condition: Exclude<Condition, { kind: 'isNull' }>): ExactCondition {
  const { column } = condition;
  const all = ALL_VALUES[column.type];
  const intervalsOf = (kind: Comparator, value: Value): Interval[] => {
    if (kind === 'neq') return [...intervalsOf('lt', value), ...intervalsOf('gt', value)];
    const end = { value, isOpen: kind === 'gt' || kind === 'lt' };
    return [{ low: kind.startsWith('lt') ? all.low : end, high: kind.startsWith('gt') ? all.high : end }];
  };
  let intervals: Interval[];
  if (condition.kind === 'in') intervals = condition.operand.map((value) => closed(value, value));
  else if (condition.kind === 'startsWith' || condition.kind === 'contains') {
    const above = textAbovePrefix(condition.operand);
    intervals = [
      { low: { value: condition.operand }, high: above === undefined ? all.high : { value: above, isOpen: true } },
    ];
  } else intervals = intervalsOf(condition.kind, condition.operand);
  if (mayBeSeconds(column)) intervals = intervals.flatMap((interval) => withoutSeconds(column, interval));
  return combine(
    'or',
    intervals.flatMap((interval) => asStored(column, interval)).map((interval) => within(column, interval)),
  );
}

/** Such a cell is of the wrong type, so it passes no comparison. */
function withoutSeconds({ reversed, type }: Column, { low, high }: Interval): Interval[] {
  const end = (value: bigint, isOpen: boolean): End => ({ value: type === 'DOUBLE' ? Number(value) : value, isOpen });
  const [below, above] = reversed
    ? [end(INT64_MAX - 10n ** 10n, false), end(INT64_MAX - 10n ** 9n, true)]
    : [end(10n ** 9n, true), end(10n ** 10n, false)];
  const isBelow = (a: End, b: End): boolean => a.value < b.value || (a.value === b.value && !!a.isOpen);
  return [
    { low, high: isBelow(high, below) ? high : below },
    { low: low.value > above.value || (low.value === above.value && low.isOpen) ? low : above, high },
  ];
}

/** A number column reads cells of both types, so its interval becomes one of integers and one of doubles. */
function asStored({ type }: Column, interval: Interval): Interval[] {
  if (type === 'BOOLEAN')
    return [false, true].filter((value) => holds(interval, value)).map((value) => closed(value, value));
  if (type !== 'INTEGER' && type !== 'DOUBLE') return [interval];
  const wholeEnd = ({ value, isOpen }: End, step: bigint): bigint => {
    const rounded = typeof value === 'bigint' ? value : BigInt((step > 0 ? Math.ceil : Math.floor)(value as number));
    return isOpen && (typeof value === 'bigint' || Number.isInteger(value)) ? rounded + step : rounded;
  };
  const [low, high] = [wholeEnd(interval.low, 1n), wholeEnd(interval.high, -1n)];
  const clamped = (least: bigint, most: bigint): [bigint, bigint] => [
    low < least ? least : low,
    high > most ? most : high,
  ];
  const [from, to] = clamped(-WHOLE_DOUBLES, WHOLE_DOUBLES);
  const doubles = type === 'DOUBLE' ? [interval] : from <= to ? [closed(Number(from), Number(to))] : [];
  return [closed(...clamped(INT64_MIN, INT64_MAX)), ...doubles];
}

function holds({ low, high }: Interval, value: Value): boolean {
  const isPast = (order: number, { isOpen }: End): boolean => order > 0 || (order === 0 && !isOpen);
  return isPast(compareValues(value, low.value), low) && isPast(compareValues(high.value, value), high);
}

function within({ name: column }: Column, interval: Interval): ExactCondition {
  const { low, high } = interval;
  const order = compareValues(low.value, high.value);
  if (order > 0 || (order === 0 && !holds(interval, low.value))) return false;
  if (order === 0 && low.value !== 0) return { column, op: '=', value: low.value };
  // The service may tell -0 from 0, so a bound of zero is the one that takes both in, or leaves both out.
  const signed = ({ value }: End, isNegative: boolean): Value => (value === 0 ? (isNegative ? -0 : 0) : value);
  return {
    and: [
      { column, op: low.isOpen ? '>' : '>=', value: signed(low, !low.isOpen) },
      { column, op: high.isOpen ? '<' : '<=', value: signed(high, !!high.isOpen) },
    ],
  };
}
