// What can be asked about all the matches of a connection, and what the answers are, whoever computes them.
import type { Column } from '../../catalog/model.js';
import type { GatewayError } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import { compareValues } from '../../protocol/values.js';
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
  /** For a DateTime. `timeZone` is known to `Intl`. */
  readonly every?: { readonly interval: Interval; readonly timeZone: string };
}

/** Measures of each group, or with no `by` of all the matches as one group. */
export interface Summary {
  readonly by?: Grouping;
  readonly measures: readonly Measure[];
}

/** All that is selected of one connection, so that one read can answer it. */
export interface AggregateRequest {
  /** How many matches are worth counting: 0 for none, or Infinity. */
  readonly countUpTo: number;
  readonly summaries: readonly Summary[];
}

export interface Group {
  /** The column's stored value, or an interval's start in ISO 8601. Undefined for the rows that have none. */
  readonly key: Value | undefined;
  readonly count: number;
  /** One for each measure, undefined if no row has a value. A `min` or `max` is a stored value. */
  readonly values: readonly (Value | GatewayError | undefined)[];
}

export interface AggregateResult {
  /** At least this many rows match. */
  readonly count: number;
  /** No others do. */
  readonly isCountExact: boolean;
  /** For each summary its groups in ascending order, or why there are none. */
  readonly summaries: ReadonlyMap<Summary, readonly Group[] | GatewayError>;
}

export function hasStatistic(column: Column, statistic: Statistic): boolean {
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

/** Orders two stored values by what callers see of them. */
export function compareShown(column: Column, a: Value, b: Value): number {
  return column.reversed ? compareValues(b, a) : compareValues(a, b);
}
