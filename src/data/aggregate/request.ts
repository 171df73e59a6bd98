// The requests and results of aggregation over a connection's matches. Both range scans and search indexes use them.
import type { Column } from '../../catalog/model.js';
import type { GatewayError } from '../../errors.js';
import { compareValues, type Value } from '../../protocol/values.js';
import { millisecondsOf } from '../rows/column-values.js';
import type { Row } from '../rows/row.js';

export const MAX_GROUPS = 1000;

export const STATISTICS = ['sum', 'avg', 'min', 'max'] as const;
export type Statistic = (typeof STATISTICS)[number];

export type Interval = 'MINUTE' | 'HOUR' | 'DAY' | 'WEEK' | 'MONTH' | 'YEAR';

export interface Measure {
  readonly statistic: Statistic;
  readonly column: Column;
}

export interface Grouping {
  readonly column: Column;
  /** Groups a DateTime column by calendar interval. `timeZone` must be a zone that `Intl` knows. */
  readonly every?: { readonly interval: Interval; readonly timeZone: string };
}

/** The measures to compute for each group. Without `by`, all the matches form one group. */
export interface Summary {
  readonly by?: Grouping;
  readonly measures: readonly Measure[];
}

/** All the counts and summaries that a query selects on one connection, so that one scan can answer them together. */
export interface AggregateRequest {
  /** Counting may stop at this many matches. It is 0 if no count is wanted, and Infinity for a full count. */
  readonly countUpTo: number;
  readonly summaries: readonly Summary[];
}

export interface Group {
  /**
   * The column's stored value, or an interval's start in ISO 8601. Undefined for the group of rows that lack the
   * column.
   */
  readonly key: Value | undefined;
  readonly count: number;
  /** The value of each measure, or undefined if no row has a value. A `min` or `max` is in its stored form. */
  readonly values: readonly (Value | GatewayError | undefined)[];
}

export interface AggregateResult {
  /** At least this many rows match. */
  readonly count: number;
  /** True if `count` is the exact number of matches. */
  readonly isCountExact: boolean;
  /** The argument that a caller can use to count less. The default is `key`. */
  readonly narrowedBy?: string;
  /** The groups of each summary in ascending order, or the error that prevented the summary. */
  readonly summaries: ReadonlyMap<Summary, readonly Group[] | GatewayError>;
}

export function hasStatistic(column: Column, statistic: Statistic): boolean {
  if (column.enum) return false;
  const isNumber = column.type === 'INTEGER' || column.type === 'DOUBLE';
  if (statistic === 'sum' || statistic === 'avg') return isNumber && column.as !== 'DateTime';
  return isNumber || (column.type === 'STRING' && column.as !== 'JSON');
}

/** Every column whose values go into the summary. */
export function columnsOf({ by, measures }: Summary): Column[] {
  return [...(by ? [by] : []), ...measures].map(({ column }) => column);
}

/** The stored value that goes into an aggregate. Undefined if the cell is missing or mistyped. */
export function typedValueOf(row: Row, column: Column): Value | undefined {
  const value = row.value(column);
  const isNoTime = value !== undefined && column.as === 'DateTime' && millisecondsOf(column, value) === undefined;
  return isNoTime ? undefined : value;
}

/** Compares two stored values in the order of the values that callers see. */
export function compareShown(column: Column, a: Value, b: Value): number {
  return column.reversed ? compareValues(b, a) : compareValues(a, b);
}
