import type { Column, KeyColumn, Source } from '../../catalog/model.js';
import { encodeRowFilter } from '../../client/rows.js';
import { compileFilter, conditionsOf, type Filter, type RowTest } from '../rows/filter.js';
import { type Fetch, isCoveredBy, type Projection, planFetch, readsByRange, withColumns } from '../rows/projection.js';
import type { TimeRange } from '../rows/row.js';
import { readFilterOf } from '../rows/service-filter.js';
import type { ReadShape } from '../spending/estimates.js';

/** How to read a source under one filter, time range and projection, whatever the key range. */
export interface ScanPlan extends ReadShape {
  readonly source: Source;
  readonly fetch: Fetch;
  readonly serviceFilter: Buffer | undefined;
  /** Tests the rows that GetRange returns. If they are then completed from the table, it passes all that could match. */
  readonly test: RowTest | undefined;
  /** Set when the source is an index that lacks something wanted, or a range of names is wanted. */
  readonly base: BasePlan | undefined;
}

/** How to complete a row from its table. */
export interface BasePlan {
  readonly fetch: Fetch;
  readonly test: RowTest | undefined;
  /** Whether the filter needs one of the columns, so that a row which is read may still be rejected. */
  readonly decides: boolean;
}

/** Whether a call can scan rows that it does not return. */
export const serviceMayReject = ({ serviceFilter, fetch }: ScanPlan): boolean => !!serviceFilter || !!fetch.view.time;

/** Keeps the plan of a scan with no filter or time range for as long as its projection is in use. */
export class ScanPlans {
  private readonly plain = new WeakMap<Projection, ScanPlan>();

  of(source: Source, projection: Projection, filter?: Filter, time?: TimeRange): ScanPlan {
    if (filter || time) return planScan(source, projection, filter, time);
    let plan = this.plain.get(projection);
    if (plan?.source !== source) {
      plan = planScan(source, projection);
      this.plain.set(projection, plan);
    }
    return plan;
  }
}

export function planScan(source: Source, wanted: Projection, filter?: Filter, time?: TimeRange): ScanPlan {
  const { table, key, holds } = source;
  const filterColumns = filter ? conditionsOf(filter).map(({ column }) => column) : [];
  const projection = withColumns(wanted, filterColumns);
  // A scan that asked for a range of names might pass over the rows that have no cell in it.
  const needsBase =
    source.kind === 'table' ? readsByRange(planFetch(table, key, projection, time)) : !isCoveredBy(source, projection);
  const held = needsBase
    ? { columns: new Set(filterColumns.filter((column) => holds.has(column))), cells: [] }
    : projection;
  const fetch = planFetch(table, key, held, time);

  const isKey = (column: Column): boolean => key.includes(column as KeyColumn);
  // It is not known which version the service tests under a time range.
  const comparesSameValue = (column: Column): boolean =>
    isKey(column) || (holds.has(column) && !column.origin && !time);
  const serviceFilter = encodeRowFilter(filter && readFilterOf(filter, { comparesSameValue, isKey }));

  return {
    source,
    fetch,
    serviceFilter,
    test: filter && compileFilter(filter, holds),
    // The service may scan more rows than `limit` under a filter, so the cost of a call depends on the filter too.
    costKey: serviceFilter ? `${fetch.costKey} ${serviceFilter.toString('latin1')}` : fetch.costKey,
    isKeyOnly: fetch.isKeyOnly && !serviceFilter && !time,
    base: needsBase
      ? {
          fetch: planFetch(table, table.key, withColumns(projection, key)),
          test: filter && compileFilter(filter),
          decides: filterColumns.some((column) => !holds.has(column)),
        }
      : undefined,
  };
}
