import { MAX_CELL_VALUE_BYTES, MAX_TIMESTAMP } from '../../protocol/limits.js';
import { invalid } from '../errors.js';
import { type CellValue, sizeOfCellValue, type WireCell } from './row.js';

export function checkAttributeValue(name: string, value: WireCell['value']): asserts value is CellValue {
  if (value === undefined) throw invalid(`The attribute column: '${name}' has no value.`);
  if (typeof value === 'symbol') throw invalid(`VT_${value.description} is an invalid type for the attribute column.`);
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw invalid(`${Number.isNaN(value) ? 'NaN' : 'Infinity'} can't be set to double value.`);
  }
  const size = sizeOfCellValue(value);
  if (size > MAX_CELL_VALUE_BYTES) {
    throw invalid(
      `The length of attribute column: '${name}' exceeds the MaxLength:${MAX_CELL_VALUE_BYTES} with CurrentLength:${size}.`,
    );
  }
}

export function checkTimestamp(timestamp: bigint): void {
  if (timestamp < 0n || timestamp > MAX_TIMESTAMP) throw invalid('Timestamp must be in range [0, INT64_MAX/1000).');
}
