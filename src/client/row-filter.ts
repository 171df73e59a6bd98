import { encodeFilter, type ServiceFilter } from '../protocol/filter.js';
import type { Value } from '../protocol/values.js';
import { checkValue } from './rows.js';

const COMPARATORS = {
  '=': 'CT_EQUAL',
  '!=': 'CT_NOT_EQUAL',
  '>': 'CT_GREATER_THAN',
  '>=': 'CT_GREATER_EQUAL',
  '<': 'CT_LESS_THAN',
  '<=': 'CT_LESS_EQUAL',
} as const;

/** A test that the service runs on a row. It converts no types: 1 does not equal 1n. */
export type RowFilter =
  | {
      column: string;
      op: keyof typeof COMPARATORS;
      value: Value;
      /** Whether a row that lacks the column passes. Default false. */
      passIfMissing?: boolean;
      /** Whether a match in an older version counts. Default false. */
      anyVersion?: boolean;
    }
  | { and: readonly RowFilter[] }
  | { or: readonly RowFilter[] }
  | { not: RowFilter };

export function encodeRowFilter(filter: RowFilter | undefined): Buffer | undefined {
  return filter && encodeFilter(toServiceFilter(filter));
}

export function columnsOfFilter(filter: RowFilter): string[] {
  return 'column' in filter ? [filter.column] : childrenOf(filter).flatMap(columnsOfFilter);
}

function childrenOf(filter: Exclude<RowFilter, { column: string }>): readonly RowFilter[] {
  if ('not' in filter) return [filter.not];
  return 'and' in filter ? filter.and : filter.or;
}

function toServiceFilter(filter: RowFilter): ServiceFilter {
  if ('column' in filter) {
    if (!Object.hasOwn(COMPARATORS, filter.op)) {
      throw new TypeError(`The "op" for "${filter.column}" must be one of ${Object.keys(COMPARATORS).join(' ')}.`);
    }
    checkValue(filter.column, filter.value);
    return {
      type: 'FT_SINGLE_COLUMN_VALUE',
      comparator: COMPARATORS[filter.op],
      columnName: filter.column,
      columnValue: filter.value,
      filterIfMissing: !filter.passIfMissing,
      latestVersionOnly: !filter.anyVersion,
    };
  }
  const subFilters = childrenOf(filter).map(toServiceFilter);
  if ('not' in filter) return { type: 'FT_COMPOSITE_COLUMN_VALUE', combinator: 'LO_NOT', subFilters };
  // The service refuses an AND or OR of one.
  if (subFilters.length === 1) return subFilters[0] as ServiceFilter;
  return { type: 'FT_COMPOSITE_COLUMN_VALUE', combinator: 'and' in filter ? 'LO_AND' : 'LO_OR', subFilters };
}
