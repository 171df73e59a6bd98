import { encodeFilter, type ServiceFilter } from '../protocol/filter.js';
import { encodeKey } from '../protocol/plain-buffer.js';
import { PlainBufferReader } from '../protocol/plain-buffer-reader.js';
import type { KeyValue, Value } from '../protocol/values.js';

/** A primary key, with its columns in the table's order. */
export type Key = Record<string, KeyValue>;

/** A Date, or epoch milliseconds. */
export type Time = Date | number | bigint;

export interface Version {
  value: Value;
  /** Epoch milliseconds. */
  timestamp: bigint;
}

export interface Row {
  key: Key;
  /** The newest value of each attribute that was read. */
  columns: Record<string, Value>;
  /** Newest first. Present when the read gave `maxVersions` or `timeRange`. */
  versions?: Record<string, Version[]>;
}

export interface RowView {
  /** The attributes to keep, when more were fetched than the caller asked for. */
  shown?: ReadonlySet<string>;
  withVersions?: boolean;
}

export const millisecondsOf = (time: Time): bigint => BigInt(time instanceof Date ? time.getTime() : time);

export const epochMsOf = (microseconds: bigint): number => Number(microseconds / 1000n);

/** Attribute names are arbitrary text, and assigning to `__proto__` would change the object's prototype. */
export function setOwn<T>(target: Record<string, T>, name: string, value: T): void {
  if (name !== '__proto__') target[name] = value;
  else Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
}

export function parseRows(plainBuffer: Buffer, view: RowView = {}): Row[] {
  const reader = new PlainBufferReader(plainBuffer);
  const rows: Row[] = [];
  while (reader.nextRow()) rows.push(parseRow(reader, view));
  return rows;
}

/** Decodes the row that the reader has just entered. */
export function parseRow(reader: PlainBufferReader, { shown, withVersions }: RowView): Row {
  const key: Key = {};
  const columns: Row['columns'] = {};
  const versions: Row['versions'] = withVersions ? {} : undefined;
  while (reader.nextCell()) {
    const { name } = reader;
    if (reader.inKey) setOwn(key, name, reader.value() as KeyValue);
    else if (shown && !shown.has(name)) continue;
    else if (versions)
      addVersion(versions, name, { value: reader.value() as Value, timestamp: reader.timestamp() ?? 0n });
    else setOwn(columns, name, reader.value() as Value);
  }
  return versions ? { key, columns: sortAndPickNewest(versions), versions } : { key, columns };
}

export function addVersion(versions: Record<string, Version[]>, name: string, version: Version): void {
  if (Object.hasOwn(versions, name)) versions[name]?.push(version);
  else setOwn(versions, name, [version]);
}

// The service promises no order of versions.
export function sortAndPickNewest(versions: Record<string, Version[]>): Row['columns'] {
  const columns: Row['columns'] = {};
  for (const [name, list] of Object.entries(versions)) {
    list.sort((a, b) => Number(b.timestamp - a.timestamp));
    setOwn(columns, name, (list[0] as Version).value);
  }
  return columns;
}

/** Refuses a value that the encoder would silently turn into another value. */
export function checkValue(column: string, value: unknown): void {
  if (typeof value === 'string' && !value.isWellFormed()) {
    throw new TypeError(`The text of "${column}" has half of a surrogate pair, which UTF-8 cannot hold.`);
  }
  if (value === undefined || (typeof value === 'object' && !(value instanceof Uint8Array))) {
    throw new TypeError(`The value of "${column}" must be a string, bigint, number, boolean or Uint8Array.`);
  }
}

export function checkKeyValue(column: string, value: unknown): void {
  if (typeof value === 'number' || typeof value === 'boolean') {
    throw new TypeError(`The key column "${column}" takes a string, a bigint such as 1n, or a Uint8Array.`);
  }
  checkValue(column, value);
}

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
  // The service refuses an AND or an OR with only one operand.
  if (subFilters.length === 1) return subFilters[0] as ServiceFilter;
  return { type: 'FT_COMPOSITE_COLUMN_VALUE', combinator: 'and' in filter ? 'LO_AND' : 'LO_OR', subFilters };
}

export function encodeRowKey(key: Key): Buffer {
  const columns = Object.keys(key).map((name) => ({ name }));
  for (const { name } of columns) checkKeyValue(name, key[name]);
  return encodeKey(columns, Object.values(key));
}
