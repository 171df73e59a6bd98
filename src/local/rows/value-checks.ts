import { type Position, partOf, rowPosition, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { MAX_CELL_VALUE_BYTES, MAX_KEY_COLUMNS, MAX_KEY_VALUE_BYTES, MAX_TIMESTAMP } from '../../protocol/limits.js';
import type { PrimaryKeySchema } from '../../protocol/messages.js';
import { HEADER_BYTES } from '../../protocol/plain-buffer-format.js';
import { AUTO_INCREMENT, type KeyValue, RawText, type ValueType } from '../../protocol/values.js';
import { checkCount } from '../checks.js';
import { invalid, ServiceError } from '../errors.js';
import type { Keyspace } from '../storage/table.js';
import { type CellValue, decodeWireRow, sizeOfCellValue, typeOfCellValue, type WireCell } from './row.js';

/** A bound may hold INF values, and the key of a write may ask for auto-increment. */
type KeyUse = 'bound' | 'write' | 'lookup';

const wireTypeName = (type: ValueType): string => (type === 'BINARY' ? 'VT_BLOB' : `VT_${type}`);

/** Checks what can be known of a key without its table. */
export function checkKeyShape(key: readonly WireCell[], maxColumns: number, use: KeyUse): void {
  checkCount('primary key columns', key.length, 1, maxColumns);
  for (const { name, value } of key) checkValueShape(name, value, use);
}

export function checkKey(key: readonly WireCell[], { primaryKey }: Keyspace, use: KeyUse): void {
  checkKeyShape(key, Math.max(MAX_KEY_COLUMNS, primaryKey.length), use);
  if (key.length !== primaryKey.length) throw mismatch('size', key.length, primaryKey.length);
  for (const [at, column] of key.entries()) {
    const schema = primaryKey[at] as PrimaryKeySchema;
    if (column.name !== schema.name) throw mismatch('name', column.name, schema.name);
    checkValueType(column.value, schema);
  }
}

/** Checks a cell that is part of an index's key. */
export function checkKeyValue(value: WireCell['value'], schema: PrimaryKeySchema): void {
  checkValueType(value, schema);
  checkValueShape(schema.name, value, 'lookup');
}

function checkValueShape(name: string, value: WireCell['value'], use: KeyUse): void {
  if (value === undefined) throw invalid(`The primary key column: '${name}' has no value.`);
  if (typeof value === 'symbol') {
    if (use === (value === AUTO_INCREMENT ? 'write' : 'bound')) return;
    throw value === AUTO_INCREMENT ? invalid("PKAutoIncr can't be used for read operations.") : badKeyType(value);
  }
  const size = sizeOfCellValue(value);
  if (size > MAX_KEY_VALUE_BYTES) {
    throw invalid(
      `The length of primary key column: '${name}' exceeds the MaxLength:${MAX_KEY_VALUE_BYTES} with CurrentLength:${size}.`,
    );
  }
}

function checkValueType(value: WireCell['value'], schema: PrimaryKeySchema): void {
  if (value === AUTO_INCREMENT && !schema.option) throw badKeyType(value);
  if (value === undefined || typeof value === 'symbol') return;
  const type = typeOfCellValue(value);
  if (type !== schema.type) throw mismatch('type', wireTypeName(type), wireTypeName(schema.type));
}

const badKeyType = ({ description }: symbol): ServiceError =>
  invalid(`VT_${description} is an invalid type for the primary key.`);

/** Checks the key or bound of a read, and returns its position. */
export function checkedPosition(encodedKey: Buffer, keyspace: Keyspace, use: Exclude<KeyUse, 'write'>): Position {
  checkKey(decodeWireRow(encodedKey).key, keyspace, use);
  return rowPosition(encodedKey, HEADER_BYTES);
}

/** The position of a checked key's first column. Every position in that partition starts with it. */
export function partitionOf(key: readonly WireCell[]): Position {
  return partOf(key[0]?.value as KeyValue | RawText);
}

/** Formats the first column of a key or bound for an error message. */
export function partitionText(position: Position): string {
  const { parts, after } = splitPosition(position);
  if (parts[0] === undefined) return after ? 'INF_MAX' : 'INF_MIN';
  const value = valueOfPart(parts[0]);
  return String(typeof value === 'object' ? Buffer.from(value instanceof RawText ? value.bytes : value) : value);
}

function mismatch(what: string, input: string | number, meta: string | number): ServiceError {
  return new ServiceError('OTSInvalidPK', `Validate PK ${what} fail. Input: ${input}, Meta: ${meta}.`);
}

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
