import { split } from 'change-case';
import type { Row } from '../../client/rows.js';
import type { TableDescription } from '../../client/tables.js';
import type { ColumnConfig, TimeUnit } from '../../config/table-schema.js';
import { NANOSECONDS } from '../../data/rows/column-values.js';
import { INT64_MAX } from '../../protocol/limits.js';
import { compareText, typeOfValue, type Value, type ValueType } from '../../protocol/values.js';

/** More undeclared columns than this are data, such as one for each sensor, and not fields. */
const MAX_UNDECLARED_FIELDS = 200;
/** So is a column that is named by a date, a time or a long number. */
const DATA_AS_NAME = /^\d[\d_:./ TZ-]{3,}$/;

/** How a column's values could be shown. */
export type Look = Pick<ColumnConfig, 'as' | 'unit' | 'reversed'>;

const PLAUSIBLE_MS = { from: Date.UTC(2000, 0), until: Date.UTC(2100, 0) };
const TIME_WORD = /^(at|ts|date|\w*time|\w*stamp|epoch|created|updated|modified|expir\w+)$|时间|日期/i;
/** Snowflake ids are as large as nanoseconds, auto-increment ones as microseconds, and phone numbers as seconds. */
const OTHER_NUMBER_WORD = /^(\w?id|no|num|number|seq|sequence|phone|mobile|ip|hash|size|bytes|count|amount|total)$/i;
/** A random 31-bit number is a past time in seconds about two times in five. */
const MIN_UNNAMED_TIMES = 16;

export interface SurveyedColumn {
  readonly name: string;
  readonly role: 'key' | 'declared' | 'undeclared';
  /** Undefined when the sampled cells conflict, and the table declares no type. */
  readonly type: ValueType | undefined;
  /** How many sampled cells have each type, the most common first. */
  readonly counts: readonly (readonly [ValueType, number])[];
  /** What every sampled value looks like. */
  readonly look: Look | undefined;
}

/** The key, the declared columns, and the undeclared ones that deserve a field. `omitted` counts the others. */
export function surveyColumns(
  { key, columns: declared }: TableDescription,
  rows: readonly Row[],
): { columns: SurveyedColumn[]; omitted: number } {
  const cells = new Map<string, Value[]>();
  for (const row of rows) {
    for (const [name, value] of [...Object.entries(row.key), ...Object.entries(row.columns)]) {
      if (!cells.has(name)) cells.set(name, []);
      cells.get(name)?.push(value);
    }
  }
  const column = (name: string, role: SurveyedColumn['role'], type: ValueType | undefined): SurveyedColumn => {
    const values = cells.get(name) ?? [];
    return { name, role, type, counts: countTypes(values), look: lookOf(name, type, values) };
  };

  const known = new Set([...key, ...declared].map(({ name }) => name));
  const undeclared = [...cells].filter(([name]) => !known.has(name));
  const worded = undeclared.filter(([name]) => !DATA_AS_NAME.test(name)).sort(([, a], [, b]) => b.length - a.length);
  // Among too many, a column stands out by being in half of the rows, and in more than the crowd is.
  const crowd = worded[MAX_UNDECLARED_FIELDS]?.[1].length;
  const kept = worded.filter(([, { length }]) => crowd === undefined || (length > crowd && 2 * length >= rows.length));
  kept.sort(([a], [b]) => compareText(a, b));
  return {
    columns: [
      ...key.map(({ name, type }) => column(name, 'key', type)),
      ...declared.map(({ name, type }) => column(name, 'declared', type)),
      ...kept.map(([name, values]) => column(name, 'undeclared', commonType(values))),
    ],
    omitted: undeclared.length - kept.length,
  };
}

function countTypes(values: readonly Value[]): [ValueType, number][] {
  const counts = new Map<ValueType, number>();
  for (const type of values.map(typeOfValue)) counts.set(type, (counts.get(type) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

function commonType(values: readonly Value[]): ValueType | undefined {
  const types = new Set(values.map(typeOfValue));
  if (types.size === 1) return types.values().next().value;
  // A Float field reads integers too, but would round one beyond 2^53.
  const fitsFloat = (value: Value): boolean =>
    typeof value === 'number' || (typeof value === 'bigint' && Number.isSafeInteger(Number(value)));
  return values.every(fitsFloat) ? 'DOUBLE' : undefined;
}

/** What every one of a column's sampled values looks like. */
export function lookOf(name: string, type: ValueType | undefined, values: readonly Value[]): Look | undefined {
  if (values.length === 0) return undefined;
  if (type === 'STRING') return values.every(isJson) ? { as: 'JSON' } : undefined;
  if (type === 'INTEGER' && values.every((value) => typeof value === 'bigint')) {
    const shown = values.map((value) => Number(INT64_MAX - value));
    return timeLook(name, values.map(Number), false) ?? timeLook(name, shown, true);
  }
  const isNumber = (value: Value): boolean => typeof value === 'number' || typeof value === 'bigint';
  const holdsNumbers = (type === 'INTEGER' || type === 'DOUBLE') && values.every(isNumber);
  return holdsNumbers ? timeLook(name, values.map(Number), false) : undefined;
}

function timeLook(name: string, numbers: readonly number[], reversed: boolean): Look | undefined {
  const liesBefore = (until: number, unit: TimeUnit): boolean => {
    const scale = Number(NANOSECONDS[unit]) / Number(NANOSECONDS.ms);
    return numbers.every((number) => number * scale >= PLAUSIBLE_MS.from && number * scale < until);
  };
  const unit = (Object.keys(NANOSECONDS) as TimeUnit[]).find((one) => liesBefore(PLAUSIBLE_MS.until, one));
  const words = split(name);
  if (!unit || OTHER_NUMBER_WORD.test(words.at(-1) ?? '')) return undefined;
  // Few things but times are as large as milliseconds. Other units need a name, or many values, to back them.
  const isBacked =
    unit === 'ms' ||
    words.some((word) => TIME_WORD.test(word)) ||
    (new Set(numbers).size >= MIN_UNNAMED_TIMES && liesBefore(Date.now(), unit));
  return isBacked ? { as: 'DateTime', unit, reversed } : undefined;
}

function isJson(value: Value): boolean {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return false;
  try {
    JSON.parse(value);
    return true;
  } catch {
    return false;
  }
}
