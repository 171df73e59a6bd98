import { randomBytes } from 'node:crypto';
import type { Column } from '../../catalog/model.js';
import type { RowFilter } from '../../client/rows.js';
import { badInput, type GatewayError } from '../../errors.js';
import { INT64_MAX, INT64_MIN, MAX_FILTER_NODES } from '../../protocol/limits.js';
import { mayBeSeconds } from '../rows/column-values.js';
import { type Comparison, compileFilter, type Filter } from '../rows/filter.js';
import type { Row } from '../rows/row.js';
import {
  type Bound,
  byCellType,
  closed,
  combine,
  countNodes,
  type Interval,
  intervalsOf,
  type ServiceCondition,
  translateFilter,
  withinAny,
} from '../rows/service-filter.js';

// When two values differ in type, Tablestore is only known to say that they are not equal. So every other comparison gets
// a bound on both sides, within one type. Text and bytes have no highest value, so a very high value is used instead.
const ALL_VALUES = {
  INTEGER: closed(INT64_MIN, INT64_MAX),
  DOUBLE: closed(-Number.MAX_VALUE, Number.MAX_VALUE),
  STRING: closed('', '\u{10ffff}'.repeat(16)),
  BINARY: closed(new Uint8Array(), new Uint8Array(64).fill(0xff)),
  BOOLEAN: closed(false, true),
};

/**
 * The column condition of a write that passes the same rows as `filter` and `also`. `keyRow` holds the values of the row's key.
 * The result is a boolean if the key alone decides it.
 */
export function exactConditionOf(
  filter: Filter,
  keyRow: Row,
  also: readonly ServiceCondition[] = [],
): ServiceCondition {
  const { table, key } = keyRow.view;
  const translated = translateFilter(filter, (condition, negated) => {
    const { kind, column, ignoreCase } = condition;
    if (condition.kind === 'has' || kind === 'contains' || ignoreCase)
      throw cannotSend(`it does not support "${ignoreCase ? 'ignoreCase' : kind}"`);
    if (column.origin && !table.inKey.has(column)) throw cannotSend(`it does not store "${column.field}"`);
    if (column.origin || column.slot < key.length) return compileFilter(condition)(keyRow) !== negated;
    if (condition.kind === 'isNull') return condition.operand !== negated ? isMissing(column) : isPresent(column);
    const test = exactComparison(condition);
    // It is unknown how NOT treats a missing column, so that case has a test of its own.
    return !negated ? test : typeof test === 'boolean' ? !test : { or: [isMissing(column), { not: test }] };
  });
  const whole = combine('and', [translated, ...also]);
  if (countNodes(whole) <= MAX_FILTER_NODES) return whole;
  throw cannotSend(`it accepts ${MAX_FILTER_NODES} nodes, and this condition needs ${countNodes(whole)}`);
}

function cannotSend(reason: string): GatewayError {
  return badInput(
    `Tablestore cannot test this "if" in the same step as the write: ${reason}. Use fewer or simpler conditions.`,
  );
}

// No cell equals fresh random bytes, so only a row without the column passes.
function isMissing({ name }: Column): RowFilter {
  return { column: name, op: '=', value: randomBytes(16), passIfMissing: true };
}

function isPresent({ name }: Column): RowFilter {
  const values = [...Object.values(ALL_VALUES).map(({ low }) => low.value), true];
  return { or: values.map((value) => ({ column: name, op: typeof value === 'boolean' ? '=' : '>=', value })) };
}

function exactComparison(comparison: Comparison): ServiceCondition {
  const { column } = comparison;
  const bounded = intervalsOf(comparison).map((interval) => ({ ...ALL_VALUES[column.type], ...interval }));
  const intervals = mayBeSeconds(column) ? bounded.flatMap((interval) => withoutSeconds(column, interval)) : bounded;
  return withinAny(column, byCellType(column, intervals));
}

/** Cuts out the values that look like seconds since 1970. Such a cell counts as mistyped, and matches no comparison. */
function withoutSeconds({ reversed, type }: Column, { low, high }: Required<Interval>): Interval[] {
  const bound = (value: bigint, isOpen: boolean): Bound => ({
    value: type === 'DOUBLE' ? Number(value) : value,
    isOpen,
  });
  const [below, above] = reversed
    ? [bound(INT64_MAX - 10n ** 10n, false), bound(INT64_MAX - 10n ** 9n, true)]
    : [bound(10n ** 9n, true), bound(10n ** 10n, false)];
  return [
    { low, high: high.value < below.value || (high.value === below.value && high.isOpen) ? high : below },
    { low: low.value > above.value || (low.value === above.value && low.isOpen) ? low : above, high },
  ];
}
