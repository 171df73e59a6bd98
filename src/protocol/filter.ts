import {
  type ComparatorType,
  decodeMessage,
  encodeMessage,
  type Filter,
  type LogicalOperator,
  type ValueTransferRule,
} from './messages.js';
import { encodeBareValue } from './plain-buffer.js';
import { PlainBufferReader } from './plain-buffer-reader.js';
import { ProtocolError, type Value } from './values.js';

/** A filter or column condition as the service evaluates it. */
export type ServiceFilter =
  | {
      type: 'FT_SINGLE_COLUMN_VALUE';
      comparator: ComparatorType;
      columnName: string;
      columnValue: Value;
      /** True makes the comparison false for a row that lacks the column, and false makes it true. */
      filterIfMissing: boolean;
      latestVersionOnly: boolean;
      valueTransRule?: ValueTransferRule;
    }
  | { type: 'FT_COMPOSITE_COLUMN_VALUE'; combinator: LogicalOperator; subFilters: readonly ServiceFilter[] }
  | { type: 'FT_COLUMN_PAGINATION'; offset: number; limit: number };

// The service accepts only 32 nodes. This limit only keeps malicious input from overflowing the stack.
const MAX_DECODED_DEPTH = 256;

export function encodeFilter(filter: ServiceFilter): Buffer {
  return encodeMessage('Filter', wrap(filter));
}

export function decodeFilter(bytes: Buffer): ServiceFilter {
  return unwrap(decodeMessage('Filter', bytes), 0);
}

export function countFilterNodes(filter: ServiceFilter): number {
  if (filter.type !== 'FT_COMPOSITE_COLUMN_VALUE') return 1;
  return filter.subFilters.reduce((sum, child) => sum + countFilterNodes(child), 1);
}

function wrap(filter: ServiceFilter): Filter {
  const { type } = filter;
  switch (type) {
    case 'FT_SINGLE_COLUMN_VALUE': {
      const columnValue = encodeBareValue(filter.columnValue);
      return { type, filter: encodeMessage('SingleColumnValueFilter', { ...filter, columnValue }) };
    }
    case 'FT_COMPOSITE_COLUMN_VALUE': {
      const subFilters = filter.subFilters.map(wrap);
      return { type, filter: encodeMessage('CompositeColumnValueFilter', { ...filter, subFilters }) };
    }
    case 'FT_COLUMN_PAGINATION':
      return { type, filter: encodeMessage('ColumnPaginationFilter', filter) };
  }
}

function unwrap({ type, filter }: Filter, depth: number): ServiceFilter {
  if (depth > MAX_DECODED_DEPTH) throw new ProtocolError('The filter is nested too deeply.');
  switch (type) {
    case 'FT_SINGLE_COLUMN_VALUE': {
      const leaf = decodeMessage('SingleColumnValueFilter', filter);
      const columnValue = PlainBufferReader.bareValue(leaf.columnValue);
      if (typeof columnValue === 'symbol') throw new ProtocolError('A filter cannot compare with a placeholder.');
      return { type, ...leaf, columnValue };
    }
    case 'FT_COMPOSITE_COLUMN_VALUE': {
      const { combinator, subFilters = [] } = decodeMessage('CompositeColumnValueFilter', filter);
      return { type, combinator, subFilters: subFilters.map((child) => unwrap(child, depth + 1)) };
    }
    case 'FT_COLUMN_PAGINATION':
      return { type, ...decodeMessage('ColumnPaginationFilter', filter) };
    default:
      throw new ProtocolError('The filter has an unknown type.');
  }
}
