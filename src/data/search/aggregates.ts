import type { Column } from '../../catalog/model.js';
import { badInput, GatewayError, isBudgetExhausted } from '../../errors.js';
import { INT64_MAX, MAX_AGGREGATIONS, MAX_GROUP_RANGES } from '../../protocol/limits.js';
import type { FieldGroup, RangeGroup } from '../../protocol/messages.js';
import { decodeRows } from '../../protocol/plain-buffer.js';
import type { Aggregation, AggregationResult, GroupBy, Opened } from '../../protocol/search.js';
import type { Value } from '../../protocol/values.js';
import { tooManyGroups } from '../aggregate/aggregator.js';
import { Calendar } from '../aggregate/calendar.js';
import type { Statistic } from '../aggregate/request.js';
import {
  type AggregateRequest,
  type AggregateResult,
  columnsOf,
  compareShown,
  type Group,
  type Grouping,
  MAX_GROUPS,
  type Measure,
  type Summary,
} from '../aggregate/request.js';
import { floorDivide, millisecondsOf, NANOSECONDS, unitOf } from '../rows/column-values.js';
import { beyond, exists, not, type QueryOrConstant } from './queries.js';
import type { Searcher } from './searcher.js';

type Item = Opened<FieldGroup & RangeGroup>;
type GroupTotals = Omit<Group, 'key'>;

/**
 * Computes counts and aggregates in the search index. `requireColumns` must throw if the caller may not read one of the
 * columns in every match.
 */
export async function aggregateInIndex(
  searcher: Searcher,
  { countUpTo, summaries }: AggregateRequest,
  requireColumns: (columns: Column[]) => void,
): Promise<AggregateResult> {
  const answer = async (summary: Summary): Promise<readonly Group[]> => {
    const { by, measures } = summary;
    requireColumns(columnsOf(summary));
    if (!by) return [{ key: undefined, ...(await totalsOf(searcher, true, measures)) }];
    const [groups, withoutValue] = await Promise.all([
      by.every ? byInterval(searcher, by.column, by.every, measures) : byValue(searcher, by.column, measures),
      totalsOf(searcher, not(exists(by.column.name)), measures),
    ]);
    if (withoutValue.count > 0) groups.push({ key: undefined, ...withoutValue });
    if (groups.length > MAX_GROUPS) throw tooManyGroups(by);
    return groups;
  };
  const orError = (error: unknown): GatewayError => {
    if (error instanceof GatewayError) return error;
    throw error;
  };
  const [all, ...outcomes] = await Promise.all([
    countUpTo > 0 &&
      totalsOf(searcher, true, []).catch((error) => (isBudgetExhausted(error) ? false : Promise.reject(error))),
    ...summaries.map((summary) => answer(summary).catch(orError)),
  ]);
  return {
    count: all ? all.count : 0,
    isCountExact: all !== false,
    narrowedBy: 'filter',
    summaries: new Map(outcomes.map((outcome, at) => [summaries[at] as Summary, outcome])),
  };
}

async function totalsOf(
  searcher: Searcher,
  within: QueryOrConstant,
  measures: readonly Measure[],
): Promise<GroupTotals> {
  const pages = await Promise.all(
    aggregationsOf(measures).map((aggs, at) =>
      searcher.search(within, { limit: 0, getTotalCount: at === 0, aggs: aggs.length > 0 ? { aggs } : undefined }),
    ),
  );
  return {
    count: pages[0]?.totalCount ?? 0,
    values: valuesOf(
      measures,
      pages.flatMap(({ aggs }) => aggs),
    ),
  };
}

/** Returns the non-empty groups, by their value or by the start of their range. */
async function groupsOf(
  searcher: Searcher,
  measures: readonly Measure[],
  groupBy: (subAggs: { aggs: readonly Aggregation[] } | undefined) => GroupBy,
): Promise<Map<string | number | undefined, GroupTotals>> {
  const ask = async (aggs: readonly Aggregation[]): Promise<Map<string | number | undefined, Item>> => {
    const groupBys = [groupBy(aggs.length > 0 ? { aggs } : undefined)];
    const [result] = (await searcher.search(true, { limit: 0, groupBys: { groupBys } })).groupBys;
    return new Map(
      ((result?.groupByResult?.items ?? []) as readonly Item[]).map((item) => [item.key ?? item.from, item]),
    );
  };
  const answers = await Promise.all(aggregationsOf(measures).map(ask));
  const groups = new Map<string | number | undefined, GroupTotals>();
  for (const [key, { rowCount }] of answers[0] ?? []) {
    const results = answers.flatMap((items) => items.get(key)?.subAggsResult?.aggResults ?? []);
    if (rowCount) groups.set(key, { count: Number(rowCount), values: valuesOf(measures, results) });
  }
  return groups;
}

async function byValue(searcher: Searcher, column: Column, measures: readonly Measure[]): Promise<Group[]> {
  // Tablestore does not say when it has truncated the groups, so the request asks for one group more than the limit.
  const found = await groupsOf(searcher, measures, (subAggs) => ({
    name: 'groups',
    type: 'GROUP_BY_FIELD',
    body: { fieldName: column.name, size: MAX_GROUPS + 1, subAggs },
  }));
  const parse = { INTEGER: BigInt, DOUBLE: Number, BOOLEAN: (text: string) => text === 'true' }[column.type as string];
  const groups = [...found].map(([text = '', totals]) => ({ key: (parse ?? String)(`${text}`) as Value, ...totals }));
  if (column.as === 'DateTime') for (const { key } of groups) timeOf(column, key);
  return groups.sort((a, b) => compareShown(column, a.key, b.key));
}

/**
 * Tablestore does not know the rules of time zones, so the intervals are sent as explicit ranges. Each batch of ranges
 * starts at the next existing row, which skips empty periods.
 */
async function byInterval(
  searcher: Searcher,
  column: Column,
  { interval, timeZone }: NonNullable<Grouping['every']>,
  measures: readonly Measure[],
): Promise<Group[]> {
  if (column.reversed)
    throw badInput(`A search index cannot group "${column.field}" by "every", since it is reversed.`);
  const { name: fieldName } = column;
  const calendar = new Calendar(timeZone);
  const storedAt = (time: number): bigint => floorDivide(BigInt(time) * NANOSECONDS.ms, unitOf(column));
  const sort = { sorter: [{ fieldSort: { fieldName, order: 'SORT_ORDER_ASC' as const } }] };
  const groups: Group[] = [];
  for (let within: QueryOrConstant = exists(fieldName); groups.length <= MAX_GROUPS; ) {
    const [first] = (await searcher.search(within, { limit: 1, sort, columns: [fieldName] })).hits;
    const [row] = first ? decodeRows(first.row) : [];
    if (!row) break;
    const value = [...row.key, ...row.cells].find(({ name }) => name === fieldName)?.value as Value | undefined;
    const starts = [calendar.startOf(interval, timeOf(column, value))];
    while (starts.length <= MAX_GROUP_RANGES) starts.push(calendar.nextStart(interval, starts.at(-1) as number));
    const bounds = starts.map((start) => Number(storedAt(start)));
    const ranges = bounds.slice(1).map((to, at) => ({ from: bounds[at], to }));
    const found = await groupsOf(searcher, measures, (subAggs) => ({
      name: 'groups',
      type: 'GROUP_BY_RANGE',
      body: { fieldName, ranges, subAggs },
    }));
    for (const [at, { from }] of ranges.entries()) {
      const totals = found.get(from);
      if (totals) groups.push({ key: calendar.toText(starts[at] as number), ...totals });
    }
    const end = storedAt(starts.at(-1) as number);
    if (column.type === 'INTEGER' && end > INT64_MAX) break;
    within = beyond(fieldName, column.type === 'DOUBLE' ? Number(end) : end, true, true);
  }
  return groups;
}

function timeOf(column: Column, stored: Value | undefined): number {
  const time = stored === undefined ? undefined : millisecondsOf(column, stored);
  if (time !== undefined) return Number(time);
  const message = `Some value of "${column.field}" does not fit DateTime, so its groups cannot be shown.`;
  throw new GatewayError('COLUMN_TYPE_MISMATCH', message, { column: column.name });
}

type Metric = Statistic | 'count';

const TYPES = { sum: 'AGG_SUM', avg: 'AGG_AVG', min: 'AGG_MIN', max: 'AGG_MAX', count: 'AGG_COUNT' } as const;

const nameOf = (metric: Metric, { slot }: Column): string => `${metric}_${slot}`;

/**
 * The metrics to request for a measure. A sum of no values is 0, so a second metric must tell whether there were any
 * values. For integers, the minimum and maximum tell that, and also whether a double held every value exactly.
 */
function metricsOf({ statistic, column }: Measure): Metric[] {
  if (statistic !== 'sum') return [statistic];
  return column.type === 'INTEGER' ? ['sum', 'min', 'max'] : ['sum', 'count'];
}

/** The aggregations that the measures need, in lists that each fit into one call. There is always at least one list. */
function aggregationsOf(measures: readonly Measure[]): (readonly Aggregation[])[] {
  const byName = new Map<string, Aggregation>();
  for (const measure of measures) {
    for (const metric of metricsOf(measure)) {
      const name = nameOf(metric, measure.column);
      byName.set(name, { name, type: TYPES[metric], body: { fieldName: measure.column.name } });
    }
  }
  const all = [...byName.values()];
  const lists = [all.splice(0, MAX_AGGREGATIONS)];
  while (all.length > 0) lists.push(all.splice(0, MAX_AGGREGATIONS));
  return lists;
}

/**
 * Reads each measure from the results. Tablestore computes in doubles, and returns an infinity if there is no value.
 */
function valuesOf(measures: readonly Measure[], results: readonly AggregationResult[]): Group['values'] {
  return measures.map((measure) => {
    const { statistic, column } = measure;
    const numbers = metricsOf(measure).map((metric) =>
      Number(results.find(({ name }) => name === nameOf(metric, column))?.aggResult?.value),
    );
    const [value = NaN, presenceMetric = value] = numbers;
    if (!Number.isFinite(presenceMetric) || (statistic === 'sum' && column.type === 'DOUBLE' && presenceMetric === 0))
      return undefined;
    if (column.type === 'DOUBLE' || statistic === 'avg') return value;
    if (numbers.every(Number.isSafeInteger)) return BigInt(value);
    const message = `The ${statistic} of "${column.field}" reaches past 2^53, where a search index is not exact.`;
    return new GatewayError('COLUMN_TYPE_MISMATCH', message, { column: column.name });
  });
}
