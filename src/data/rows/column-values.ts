import type { Column } from '../../catalog/model.js';
import type { TimeUnit } from '../../config/table-schema.js';
import { type Position, partOf, valueOfPart } from '../../protocol/key-order.js';
import { INT64_MAX } from '../../protocol/limits.js';
import { parseInt64, type Value } from '../../protocol/values.js';

export const NANOSECONDS: Readonly<Record<TimeUnit, bigint>> = { s: 10n ** 9n, ms: 10n ** 6n, us: 1000n, ns: 1n };
// The years 0000 to 9999, which ISO 8601 writes without an extension.
const ISO_YEARS = { min: -62_167_219_200_000n, max: 253_402_300_799_999n };
const MAX_EXACT_DOUBLE = 2 ** 53;

export const unitOf = ({ unit = 'ms' }: Column): bigint => NANOSECONDS[unit];

/** Divides and rounds toward negative infinity. */
export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
}

/** Converts between the stored value and the value that callers see. Reversal is the same in both directions. */
export function shownValue<T extends Value>({ reversed }: Column, value: T): T {
  return reversed ? ((INT64_MAX - (value as bigint)) as T) : value;
}

/** Converts a value of column `from` to the form that column `to` stores. Undefined if `to` cannot hold the value. */
export function convertPart(part: Position | undefined, from: Column, to: Column): Position | undefined {
  const [fromUnit, toUnit] = from.as === 'DateTime' && to.as === 'DateTime' ? [unitOf(from), unitOf(to)] : [1n, 1n];
  if (part === undefined || (from.reversed === to.reversed && fromUnit === toUnit)) return part;
  const scaled = shownValue(from, valueOfPart(part) as bigint) * fromUnit;
  const stored = scaled % toUnit === 0n ? parseInt64(shownValue(to, scaled / toUnit)) : undefined;
  return stored === undefined ? undefined : partOf(stored);
}

/** A DateTime column's stored value in nanoseconds since 1970. A double is rounded to the microsecond. */
export function nanosecondsOf(column: Column, stored: Value): bigint {
  const unit = unitOf(column);
  if (typeof stored === 'bigint') return shownValue(column, stored) * unit;
  const whole = Math.floor(stored as number);
  return BigInt(whole) * unit + BigInt(Math.round((((stored as number) - whole) * Number(unit)) / 1000)) * 1000n;
}

/** A DateTime column's stored value in whole milliseconds. Undefined if a DateTime field cannot show the value. */
export function millisecondsOf(column: Column, stored: Value): bigint | undefined {
  const isPlain = column.unit === undefined && typeof stored === 'bigint';
  const time = isPlain ? shownValue(column, stored) : floorDivide(nanosecondsOf(column, stored), NANOSECONDS.ms);
  return time < ISO_YEARS.min || time > ISO_YEARS.max || (isPlain && looksLikeSeconds(time)) ? undefined : time;
}

/** Seconds since 1970 have ten digits from 2001 to 2286. As milliseconds they would all lie in 1970. */
const looksLikeSeconds = (time: number | bigint): boolean => time >= 1e9 && time < 1e10;

export const mayBeSeconds = (column: Column): boolean => column.as === 'DateTime' && column.unit === undefined;

/** Converts a cell to its number column's type. Undefined if the cell is not a valid value of the column. */
export function valueOfCell(column: Column, cell: Value): Value | undefined {
  let value: number | bigint | undefined;
  if (column.type === 'DOUBLE') {
    if (typeof cell === 'bigint' || Number.isFinite(cell)) value = Number(cell);
  } else if (column.type === 'INTEGER') {
    if (typeof cell === 'bigint') value = cell;
    else if (Number.isInteger(cell) && Math.abs(cell as number) <= MAX_EXACT_DOUBLE) value = BigInt(cell as number);
  }
  return value !== undefined && mayBeSeconds(column) && looksLikeSeconds(shownValue(column, value)) ? undefined : value;
}
