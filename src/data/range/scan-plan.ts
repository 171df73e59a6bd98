import { hasFixedText, namesKind } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Source } from '../../catalog/model.js';
import { encodeRowFilter } from '../../client/rows.js';
import { columnsOfFilter, compileFilter, type Filter, type RowTest } from '../rows/filter.js';
import { type Fetch, isCoveredBy, type Projection, planFetch, readsByRange, withColumns } from '../rows/projection.js';
import type { TimeRange } from '../rows/row.js';
import { readFilterOf } from '../rows/service-filter.js';
import type { ReadShape } from '../spending/estimates.js';

/**
 * How to read a table or index with one filter, time range and projection. The plan does not depend on the key range.
 */
export interface ScanPlan extends ReadShape {
  readonly source: Source;
  readonly fetch: Fetch;
  readonly serviceFilter: Buffer | undefined;
  /** True if the key has a template with fixed text. The rows whose keys lack that text are dropped. */
  readonly checksKeys: boolean;
  /**
   * Tests the rows that GetRange returns. If the rows lack a column of the filter, it passes every row that could still
   * match.
   */
  readonly test: RowTest | undefined;
  /**
   * Set if each row must also be read from the base table, because the index lacks a wanted column or a range of column
   * names is wanted.
   */
  readonly base: BasePlan | undefined;
}

/** How to complete a row from its table. */
export interface BasePlan {
  readonly fetch: Fetch;
  readonly test: RowTest | undefined;
  /** True if the filter needs a column that only the base table has, so that a row may be rejected after it is read. */
  readonly isNeededByFilter: boolean;
}

/** Whether a call can scan rows that it does not return. */
export const serviceMayReject = ({ serviceFilter, checksKeys, fetch }: ScanPlan): boolean =>
  !!serviceFilter || checksKeys || !!fetch.view.time;

/** Caches the plans of scans that have no filter or time range, for as long as their projections are in use. */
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
  const filterColumns = columnsOfFilter(filter);
  const projection = withColumns(wanted, filterColumns);
  // A scan that asks for a range of column names might skip the rows that have no cell in that range.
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
  // The service would test rows of other kinds too, and the calls and the cost would show which of them matched.
  const sent = key.some(namesKind) ? undefined : filter;
  const serviceFilter = encodeRowFilter(sent && readFilterOf(sent, { comparesSameValue, isKey }));

  return {
    source,
    fetch,
    serviceFilter,
    checksKeys: key.some(hasFixedText),
    test: filter && compileFilter(filter, holds),
    // The service may scan more rows than `limit` under a filter, so the cost of a call depends on the filter too.
    costKey: `GetRange:${source.name} ${fetch.costKey} ${serviceFilter?.toString('latin1')}`,
    isKeyOnly: fetch.isKeyOnly && !serviceFilter && !time,
    memoryPerRow: fetch.memoryPerRow,
    base: needsBase
      ? {
          fetch: planFetch(table, table.key, withColumns(projection, key)),
          test: filter && compileFilter(filter),
          isNeededByFilter: filterColumns.some((column) => !holds.has(column)),
        }
      : undefined,
  };
}
