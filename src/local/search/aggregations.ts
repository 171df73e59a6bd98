import { MAX_AGGREGATIONS, MAX_GROUP_RANGES } from '../../protocol/limits.js';
import type * as Wire from '../../protocol/messages.js';
import type { Aggregation, AggregationResult, GroupBy, GroupByResult, Opened } from '../../protocol/search.js';
import { compareValues, type Value } from '../../protocol/values.js';
import type { Awkward } from '../awkward.js';
import { checkCount, checkDistinct } from '../checks.js';
import { invalid, unsupported } from '../errors.js';
import type { Document, Field } from './fields.js';
import type { OpenIndex } from './open-index.js';

const MAX_GROUPS = 2000;
const MAX_DEPTH = 3;

type Aggregator<Result> = (documents: readonly Document[]) => Result;
type Results = Pick<Opened<Wire.FieldGroup>, 'subAggsResult' | 'subGroupBysResult'>;
type AggregateRequest = Pick<Opened<Wire.GroupByField>, 'subAggs' | 'subGroupBys'>;

/**
 * Checks the aggregations and group-bys at one level of nesting, and returns a function that computes their results.
 */
export function compileLevel(
  { subAggs, subGroupBys }: AggregateRequest,
  index: OpenIndex,
  awkward: Awkward | undefined,
  depth = 1,
): Aggregator<Results> {
  const aggs = checkedNames(subAggs?.aggs)?.map((agg) => compileAggregation(agg, index));
  const groupBys = checkedNames(subGroupBys?.groupBys)?.map((groupBy) =>
    compileGroupBy(groupBy, index, awkward, depth),
  );
  // The service does not answer in the order of the request.
  const inAnyOrder = <Item>(items: Item[]): Item[] => awkward?.shuffled(items) ?? items;
  return (documents) => ({
    subAggsResult: aggs && { aggResults: inAnyOrder(aggs).map((aggregate) => aggregate(documents)) },
    subGroupBysResult: groupBys && { groupByResults: inAnyOrder(groupBys).map((aggregate) => aggregate(documents)) },
  });
}

function checkedNames<List extends readonly { name: string }[] | undefined>(list: List): List {
  const names = list?.map(({ name }) => name) ?? [];
  if (names.length > MAX_AGGREGATIONS || names.includes('')) {
    throw invalid(
      `Each level may have at most ${MAX_AGGREGATIONS} aggregations and ${MAX_AGGREGATIONS} group-bys, all with names.`,
    );
  }
  checkDistinct(names, 'aggregation');
  return list;
}

function fieldFor(label: string, name: string, index: OpenIndex, needsNumbers: boolean): Field {
  const field = index.field(name, label);
  if (needsNumbers && field.type !== 'LONG' && field.type !== 'DOUBLE') {
    throw invalid(`${label} field_name:${name} type:${field.type.toLowerCase()} is invalid, allow [long, double]`);
  }
  const countsPoints = label.endsWith('count agg]') && field.type === 'GEO_POINT' && field.schema.sortAndAgg !== false;
  if (field.isSortable || countsPoints) return field;
  throw invalid(`${label} field:${name} must enable enable_sort_and_agg, but enable_sort_and_agg is not enabled`);
}

function compileAggregation({ name, type, body }: Aggregation, index: OpenIndex): Aggregator<AggregationResult> {
  if (!body) throw unsupported(`aggregation: ${type}`);
  const label = `[${type.slice('AGG_'.length).toLowerCase().replace('_', ' ')} agg]`;
  const field = fieldFor(label, body.fieldName, index, !type.endsWith('COUNT'));
  const missing = body.missing === undefined ? [] : [field.literal(body.missing)];
  return (documents) => {
    const values = documents.flatMap((row) => (row.valuesOf(field).length > 0 ? row.valuesOf(field) : missing));
    if (type === 'AGG_COUNT' || type === 'AGG_DISTINCT_COUNT') {
      return { name, type, aggResult: { value: BigInt(type === 'AGG_COUNT' ? values.length : new Set(values).size) } };
    }
    let [sum, min, max] = [0, Infinity, -Infinity];
    for (const value of values.map(Number)) [sum, min, max] = [sum + value, Math.min(min, value), Math.max(max, value)];
    const average = values.length > 0 ? sum / values.length : Infinity;
    return { name, type, aggResult: { value: { AGG_SUM: sum, AGG_MIN: min, AGG_MAX: max, AGG_AVG: average }[type] } };
  };
}

function compileGroupBy(
  groupBy: GroupBy,
  index: OpenIndex,
  awkward: Awkward | undefined,
  depth: number,
): Aggregator<GroupByResult> {
  const { name, type, body } = groupBy;
  if (!body || (type !== 'GROUP_BY_FIELD' && type !== 'GROUP_BY_RANGE')) throw unsupported(`group-by: ${type}`);
  if (depth > MAX_DEPTH) throw invalid(`Group-bys may be nested at most ${MAX_DEPTH} levels deep.`);
  const inner = compileLevel(body, index, awkward, depth + 1);
  const itemOf = (members: readonly Document[]): Results & { rowCount: bigint } => ({
    rowCount: BigInt(members.length),
    ...inner(members),
  });

  if (type === 'GROUP_BY_FIELD') {
    const groupsOf = compileByField(body, fieldFor('[groupby_field]', body.fieldName, index, false));
    return (documents) => {
      const items = groupsOf(documents).map(([key, members]) => ({ key: `${key}`, ...itemOf(members) }));
      return { name, type, groupByResult: { items } };
    };
  }
  const field = fieldFor('[groupby_range]', body.fieldName, index, true);
  const ranges = (body.ranges ?? []).map(({ from = -Infinity, to = Infinity }) => ({ from, to }));
  checkCount('ranges', ranges.length, 1, MAX_GROUP_RANGES);
  ranges.sort((a, b) => compareValues(a.from, b.from));
  return (documents) => {
    const numbers = documents.map((row) => row.valuesOf(field).map(Number));
    const items = ranges.map(({ from, to }) => {
      const isWithin = (value: number): boolean => value >= from && value < to;
      return { from, to, ...itemOf(documents.filter((_, at) => numbers[at]?.some(isWithin))) };
    });
    return { name, type, groupByResult: { items } };
  };
}

function compileByField(body: Opened<Wire.GroupByField>, field: Field): Aggregator<[Value, Document[]][]> {
  type Group = [Value, Document[]];
  const { size = 10, minDocCount = 1n } = body;
  if (size < 1 || size > MAX_GROUPS) throw invalid(`The size of a group-by must be in range: [1, ${MAX_GROUPS}].`);
  const sorters = [...(body.sort?.sorters ?? [{ rowCountSort: { order: 'SORT_ORDER_DESC' } }]), { groupKeySort: {} }];
  const comparisons = (sorters as Wire.GroupBySorter[]).map(({ groupKeySort, rowCountSort }) => {
    if (!groupKeySort && !rowCountSort) throw unsupported('order of groups: by a sub-aggregation');
    const sign = (groupKeySort ?? rowCountSort)?.order === 'SORT_ORDER_DESC' ? -1 : 1;
    return (a: Group, b: Group) => sign * (groupKeySort ? compareValues(a[0], b[0]) : a[1].length - b[1].length);
  });
  return (documents) => {
    const groups = new Map<Value, Document[]>();
    for (const document of documents) {
      for (const value of new Set(document.valuesOf(field))) {
        if (!groups.get(value)?.push(document)) groups.set(value, [document]);
      }
    }
    return [...groups]
      .filter(([, members]) => members.length >= minDocCount)
      .sort((a, b) => comparisons.reduce((order, compare) => order || compare(a, b), 0))
      .slice(0, size);
  };
}
