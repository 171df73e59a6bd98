import type { Column } from '../../catalog/model.js';
import { floorDivide, NANOSECONDS, shownValue, unitOf, valueOfCell } from '../../data/rows/column-values.js';
import type { Comparator, Condition, Operator } from '../../data/rows/filter.js';
import { badInput } from '../../errors.js';
import { AFTER, type Position, partOf } from '../../protocol/key-order.js';
import { INT64_MAX, INT64_MIN } from '../../protocol/limits.js';
import { type KeyValue, parseInt64, type Value } from '../../protocol/values.js';

/**
 * A DateTime input that is more precise than a millisecond. It converts to milliseconds, like other DateTime inputs.
 */
export class NanosecondTime {
  constructor(readonly nanoseconds: bigint) {}

  [Symbol.toPrimitive](): bigint {
    return floorDivide(this.nanoseconds, NANOSECONDS.ms);
  }
}

const REVERSED: Record<Comparator, Comparator> = { eq: 'eq', neq: 'neq', gt: 'lt', gte: 'lte', lt: 'gt', lte: 'gte' };

const nanosecondsIn = (time: unknown): bigint =>
  time instanceof NanosecondTime ? time.nanoseconds : (time as bigint) * NANOSECONDS.ms;

/** Converts a coerced argument to the column's type and unit. `isExact` is false if a time had to be rounded down. */
function shownOperand(column: Column, input: unknown): { value: Value; isExact: boolean } {
  if (column.enum) return { value: column.enum.stored.get(input as string) as Value, isExact: true };
  if (column.as === 'DateTime') {
    const [time, unit] = [nanosecondsIn(input), unitOf(column)];
    const whole = floorDivide(time, unit);
    if (column.type === 'INTEGER') return { value: whole, isExact: whole * unit === time };
    return { value: Number(whole) + Number(time - whole * unit) / Number(unit), isExact: true };
  }
  if (typeof input === 'string' && !input.isWellFormed()) {
    throw badInput(`A value for "${column.field}" has half of a surrogate pair, which UTF-8 cannot hold.`);
  }
  return {
    value: typeof input === 'number' && column.type === 'INTEGER' ? BigInt(input) : (input as Value),
    isExact: true,
  };
}

/** Converts a coerced argument to the value that the column stores. Undefined if no stored value can equal it. */
export function storedOperand(column: Column, input: unknown): Value | undefined {
  const { value, isExact } = shownOperand(column, input);
  return typeof value !== 'bigint' ? value : isExact ? parseInt64(shownValue(column, value)) : undefined;
}

/** Converts a coerced input to the value to write. A time is rounded down to the column's unit. */
export function storedInput(column: Column, input: unknown, asJson = false): Value {
  const { value } = shownOperand(column, asJson ? jsonText(column, input) : input);
  const stored = typeof value === 'bigint' ? parseInt64(shownValue(column, value)) : value;
  const isNumber = column.type === 'INTEGER' || column.type === 'DOUBLE';
  if (stored !== undefined && (!isNumber || valueOfCell(column, stored) !== undefined)) return stored;
  throw badInput(`The value of "${column.field}" is outside the range that its column can hold.`);
}

function jsonText({ field, items }: Column, input: unknown): string {
  if (items) return JSON.stringify(input);
  return JSON.stringify(input, (_, value) => {
    if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    throw badInput(`"${field}" has a number beyond 2^53, which may have been rounded. Send it as a string.`);
  });
}

/** The position of a coerced argument in key order. If the column cannot store the value, the next value is used. */
export function boundPartOf(column: Column, input: unknown): Position {
  const { value, isExact } = shownOperand(column, input);
  if (typeof value !== 'bigint') return partOf(value as KeyValue);
  const stored = shownValue(column, value) + (isExact || column.reversed ? 0n : 1n);
  return stored > INT64_MAX ? partOf(INT64_MAX) + AFTER : partOf(stored < INT64_MIN ? INT64_MIN : stored);
}

/** Converts a comparison with the value that callers see into a comparison with the stored value. */
export function storedCondition(column: Column, operator: Operator, input: unknown): Condition {
  if (operator === 'isNull') return { kind: operator, column, operand: input as boolean };
  if (operator === 'in') {
    const operands = (input as unknown[]).map((one) => storedOperand(column, one));
    return { kind: operator, column, operand: operands.filter((operand) => operand !== undefined) };
  }
  const { value, isExact } = shownOperand(column, input);
  if (typeof value !== 'bigint') return { kind: operator, column, operand: value } as Condition;

  const constant = (holds: boolean): Condition =>
    holds ? { kind: 'gte', column, operand: INT64_MIN } : { kind: 'in', column, operand: [] };
  if (!isExact && (operator === 'eq' || operator === 'neq')) return constant(operator === 'neq');
  const shown = isExact ? (operator as Comparator) : operator.startsWith('gt') ? 'gt' : 'lte';
  const [kind, operand] = [column.reversed ? REVERSED[shown] : shown, shownValue(column, value)];
  if (operand >= INT64_MIN && operand <= INT64_MAX) return { kind, column, operand };
  return constant(kind === 'neq' || kind.startsWith(operand > 0n ? 'lt' : 'gt'));
}
