import { split } from 'change-case';
import type { Row } from '../../client/rows.js';
import type { TableDescription } from '../../client/tables.js';
import type { ColumnConfig, TimeUnit } from '../../config/table-schema.js';
import { NANOSECONDS } from '../../data/rows/column-values.js';
import { INT64_MAX } from '../../protocol/limits.js';
import { compareText, typeOfValue, type Value, type ValueType } from '../../protocol/values.js';

/** With more undeclared columns than this, their names are probably data, such as one column for each sensor. */
const MAX_UNDECLARED_FIELDS = 200;
/** A column name that is a date, a time or a long number is also data, and gets no field. */
const DATA_AS_NAME = /^\d[\d_:./ TZ-]{3,}$/;

/** A guess at how a column's values should be presented, such as DateTime or JSON. */
export type GuessedFormat = Pick<ColumnConfig, 'as' | 'unit' | 'reversed'>;

const PLAUSIBLE_MS = { from: Date.UTC(2000, 0), until: Date.UTC(2100, 0) };
const TIME_WORD = /^(at|ts|date|\w*time|\w*stamp|epoch|created|updated|modified|expir\w+)$|时间|日期/i;
/**
 * Names of numbers that resemble times: Snowflake ids as nanoseconds, auto-increment ids as microseconds, and phone
 * numbers as seconds.
 */
const OTHER_NUMBER_WORD = /^(\w?id|no|num|number|seq|sequence|phone|mobile|ip|hash|size|bytes|count|amount|total)$/i;
/** About two in five random 31-bit numbers look like a past time in seconds, so a few values prove nothing. */
const MIN_UNNAMED_TIMES = 16;

export interface SurveyedColumn {
  readonly name: string;
  readonly role: 'key' | 'declared' | 'undeclared';
  /** Undefined when the sampled cells conflict, and the table declares no type. */
  readonly type: ValueType | undefined;
  /** How many sampled cells have each type, the most common first. */
  readonly counts: readonly (readonly [ValueType, number])[];
  /** The format that all of the sampled values seem to have. */
  readonly format: GuessedFormat | undefined;
}

/**
 * Lists the key columns, the declared columns and the undeclared columns that get a field. `omitted` counts the rest.
 */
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
    return { name, role, type, counts: countTypes(values), format: guessFormat(name, type, values) };
  };

  const known = new Set([...key, ...declared].map(({ name }) => name));
  const undeclared = [...cells].filter(([name]) => !known.has(name));
  const candidates = undeclared
    .filter(([name]) => !DATA_AS_NAME.test(name))
    .sort(([, a], [, b]) => b.length - a.length);
  // If there are too many columns, keep those in at least half of the rows and in more rows than the cut-off column.
  const cutOff = candidates[MAX_UNDECLARED_FIELDS]?.[1].length;
  const kept = candidates.filter(
    ([, { length }]) => cutOff === undefined || (length > cutOff && 2 * length >= rows.length),
  );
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

/** Guesses a format that fits all of a column's sampled values. */
export function guessFormat(
  name: string,
  type: ValueType | undefined,
  values: readonly Value[],
): GuessedFormat | undefined {
  if (values.length === 0) return undefined;
  if (type === 'STRING') return values.every(isJson) ? { as: 'JSON' } : undefined;
  if (type === 'INTEGER' && values.every((value) => typeof value === 'bigint')) {
    const shown = values.map((value) => Number(INT64_MAX - value));
    return guessTimeFormat(name, values.map(Number), false) ?? guessTimeFormat(name, shown, true);
  }
  const isNumber = (value: Value): boolean => typeof value === 'number' || typeof value === 'bigint';
  const holdsNumbers = (type === 'INTEGER' || type === 'DOUBLE') && values.every(isNumber);
  return holdsNumbers ? guessTimeFormat(name, values.map(Number), false) : undefined;
}

function guessTimeFormat(name: string, numbers: readonly number[], reversed: boolean): GuessedFormat | undefined {
  const liesBefore = (until: number, unit: TimeUnit): boolean => {
    const scale = Number(NANOSECONDS[unit]) / Number(NANOSECONDS.ms);
    return numbers.every((number) => number * scale >= PLAUSIBLE_MS.from && number * scale < until);
  };
  const unit = (Object.keys(NANOSECONDS) as TimeUnit[]).find((one) => liesBefore(PLAUSIBLE_MS.until, one));
  const words = split(name);
  if (!unit || OTHER_NUMBER_WORD.test(words.at(-1) ?? '')) return undefined;
  // A number in the range of milliseconds is nearly always a time. Other units need a fitting name or many values.
  const isLikely =
    unit === 'ms' ||
    words.some((word) => TIME_WORD.test(word)) ||
    (new Set(numbers).size >= MIN_UNNAMED_TIMES && liesBefore(Date.now(), unit));
  return isLikely ? { as: 'DateTime', unit, reversed } : undefined;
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
