import { isInteger, type ParseOptions, parse } from 'lossless-json';
import type { Column } from '../../catalog/model.js';
import type { ItemType, TimeUnit } from '../../config/table-schema.js';
import type { Value } from '../../protocol/values.js';
import { floorDivide, millisecondsOf, NANOSECONDS, nanosecondsOf, shownValue } from './column-values.js';

export const INT32 = { min: -(2n ** 31n), max: 2n ** 31n - 1n };
const EXTRA_DIGITS: Record<TimeUnit, number> = { s: 0, ms: 0, us: 3, ns: 6 };
const MAX_JSON_DEPTH = 200;
const MAY_ROUND = /\d{16}/;
const EXACT_INTEGERS: ParseOptions = {
  parseNumber: (digits) => (isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? digits : Number(digits)),
  // The last of several equal keys wins, as in JSON.parse.
  onDuplicateKey: ({ newValue }) => newValue,
};

const within = (value: Value, { min, max }: typeof INT32): boolean =>
  (value as bigint) >= min && (value as bigint) <= max;

/** Converts a stored value to the field's value. Returns undefined if the field's type cannot represent the value. */
export type Presenter = (stored: Value) => unknown;

/** Undefined for a column whose values are shown as they are. */
export function presenterOf(column: Column): Presenter | undefined {
  const { enum: values, items } = column;
  if (values) return (stored) => values.shown.get(stored as string | bigint);
  if (items) return (stored) => parseList(stored as string, items);
  if (column.as === 'JSON') return (stored) => parseJson(stored as string);
  if (column.as === 'DateTime') return (stored) => presentTime(column, stored);
  if (column.as !== 'Int') return column.reversed ? (stored) => shownValue(column, stored) : undefined;
  return (stored) => {
    const value = shownValue(column, stored);
    return within(value, INT32) ? Number(value) : undefined;
  };
}

function presentTime(column: Column, stored: Value): bigint | string | undefined {
  const { unit } = column;
  const time = millisecondsOf(column, stored);
  if (time === undefined || (unit === undefined && typeof stored === 'bigint')) return time;
  return isoTime(nanosecondsOf(column, stored), EXTRA_DIGITS[unit ?? 'ms']);
}

/** Formats a time in ISO 8601, with `extraDigits` digits after the milliseconds. */
export function isoTime(nanoseconds: bigint, extraDigits: number = EXTRA_DIGITS.ns): string {
  const milliseconds = floorDivide(nanoseconds, NANOSECONDS.ms);
  const extra = `${nanoseconds - milliseconds * NANOSECONDS.ms}`.padStart(6, '0').slice(0, extraDigits);
  return new Date(Number(milliseconds)).toISOString().replace('Z', `${extra}Z`);
}

const IS_ITEM: Record<ItemType, (item: unknown) => boolean> = {
  String: (item) => typeof item === 'string',
  Int: (item) => typeof item === 'number' && item === (item | 0),
  Float: Number.isFinite,
};

/** Undefined unless the text is a JSON array of this type. */
export function parseList(text: string, items: ItemType): unknown[] | undefined {
  try {
    const list = JSON.parse(text);
    return Array.isArray(list) && list.every(IS_ITEM[items]) ? list : undefined;
  } catch {
    return undefined;
  }
}

function parseJson(text: string): unknown {
  try {
    const parsed = JSON.parse(text);
    // Serializing the response is recursive, so one deeply nested cell could fail the whole page.
    if (text.length > 2 * MAX_JSON_DEPTH && nestsDeeperThan(parsed, MAX_JSON_DEPTH)) return undefined;
    if (!MAY_ROUND.test(text)) return parsed;
    return parse(text, undefined, EXACT_INTEGERS);
  } catch {
    return undefined;
  }
}

/** Whether a JSON value nests deeper than `levels`. The check itself never recurses deeper than `levels`. */
function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_OBJECT] = Array.from('"\\,[{', (text) => text.charCodeAt(0));

/** Counts the values inside a JSON text without parsing it. An empty list or object counts as holding one value. */
export function countJsonValues(text: string): number {
  let count = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) isInString = !isInString;
    else if (code === BACKSLASH) at++;
    else if (!isInString && (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT)) count++;
  }
  return count;
}
