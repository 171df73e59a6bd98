import { isUtf8 } from 'node:buffer';
import { CAPACITY_UNIT_BYTES, NEVER_EXPIRES } from '../../protocol/limits.js';
import type { ConsumedCapacity } from '../../protocol/messages.js';
import { PlainBufferWriter } from '../../protocol/plain-buffer.js';
import { HEADER_BYTES } from '../../protocol/plain-buffer-format.js';
import { PlainBufferReader } from '../../protocol/plain-buffer-reader.js';
import {
  compareText,
  ProtocolError,
  RawText,
  sizeOfValue,
  typeOfValue,
  type Value,
  type ValueType,
  type WireValue,
} from '../../protocol/values.js';
import type { Bytes, StoreView } from '../storage/store.js';
import type { Table } from '../storage/table.js';

export type CellValue = Value | RawText;

export interface StoredColumn {
  readonly name: string;
  readonly value: CellValue;
}

/** One version of an attribute. */
export interface StoredCell extends StoredColumn {
  readonly timestamp: bigint;
}

export interface StoredRow {
  readonly key: readonly StoredColumn[];
  /** In the order of `compareCells`. */
  readonly cells: readonly StoredCell[];
}

/** A cell as it arrived in a request, before any check. */
export interface WireCell {
  readonly name: string;
  readonly value: WireValue | RawText | undefined;
  readonly timestamp: bigint | undefined;
  /** The operation's byte, or ABSENT. */
  readonly operation: number;
}

export interface WireRow {
  readonly key: readonly WireCell[];
  readonly cells: readonly WireCell[];
}

const writer = new PlainBufferWriter();

/** Decodes a PlainBuffer of exactly one row. */
export function decodeWireRow(bytes: Buffer): WireRow {
  const reader = new PlainBufferReader(bytes);
  if (bytes[HEADER_BYTES] === 0 || !reader.nextRow()) throw new ProtocolError('The PlainBuffer holds no row.');
  const key: WireCell[] = [];
  const cells: WireCell[] = [];
  while (reader.nextCell()) {
    const { name, operation } = reader;
    (reader.inKey ? key : cells).push({ name, value: exactValue(reader), timestamp: reader.timestamp(), operation });
  }
  if (reader.nextRow()) throw new ProtocolError('The PlainBuffer holds more than one row.');
  return { key, cells };
}

// Decoding replaces bytes that are not UTF-8 with U+FFFD, but a read must return exactly the bytes that were written.
function exactValue(reader: PlainBufferReader): WireCell['value'] {
  const value = reader.value();
  if (typeof value !== 'string' || !value.includes('\ufffd')) return value;
  const { bytes, cellStart } = reader;
  // Skips two tags, the name's length and the name, and then the value's tag, its outer length and its type.
  const lengthAt = cellStart + 6 + bytes.readInt32LE(cellStart + 2) + 6;
  const text = bytes.subarray(lengthAt + 4, lengthAt + 4 + bytes.readInt32LE(lengthAt));
  return isUtf8(text) ? value : new RawText(text);
}

export function decodeStoredRow(stored: Bytes): StoredRow {
  // Only checked rows are stored: every cell has a value, and every attribute a timestamp.
  return decodeWireRow(Buffer.from(stored, 'latin1')) as StoredRow;
}

/** Reads the row with this stored key, including any cells that have expired. */
export function getStoredRow(store: StoreView, key: Bytes): StoredRow | undefined {
  const stored = store.get(key);
  return stored === undefined ? undefined : decodeStoredRow(stored);
}

/** Encodes all the rows into one PlainBuffer. */
export function encodeStoredRows(rows: readonly StoredRow[]): Buffer {
  writer.reset();
  for (const { key, cells } of rows) {
    writer.beginRow(key.length > 0);
    for (const column of key) writer.cell(column.name, column.value);
    if (cells.length > 0) writer.beginAttributes();
    for (const cell of cells) writer.cell(cell.name, cell.value, cell.timestamp);
    writer.endRow();
  }
  return writer.finish();
}

/** Orders cells by name, and the versions of a column from newest to oldest. */
export function compareCells(a: Omit<StoredCell, 'value'>, b: Omit<StoredCell, 'value'>): number {
  return a.name === b.name ? Number(b.timestamp - a.timestamp) : compareText(a.name, b.name);
}

/** Finds a key column, or the newest version of an attribute. */
export function findColumn(row: StoredRow, name: string): StoredColumn | undefined {
  return row.key.find((column) => column.name === name) ?? row.cells.find((cell) => cell.name === name);
}

/** The newest `count` versions of each column. */
export function newestVersions(cells: readonly StoredCell[], count: number): readonly StoredCell[] {
  return cells.filter((cell, at) => at < count || cells[at - count]?.name !== cell.name);
}

export function typeOfCellValue(value: CellValue): ValueType {
  return value instanceof RawText ? 'STRING' : typeOfValue(value);
}

/** A placeholder or an absent value has no size. */
export function sizeOfCellValue(value: WireCell['value']): number {
  if (value === undefined || typeof value === 'symbol') return 0;
  return value instanceof RawText ? value.bytes.length : sizeOfValue(value);
}

/** The bytes of the names and values, as the service counts them for limits and capacity units. */
export function sizeOfColumns(columns: readonly Pick<WireCell, 'name' | 'value'>[]): number {
  let size = 0;
  for (const { name, value } of columns) size += Buffer.byteLength(name) + sizeOfCellValue(value);
  return size;
}

export function sizeOfRow({ key, cells }: StoredRow | WireRow): number {
  return sizeOfColumns(key) + sizeOfColumns(cells);
}

/** Drops the cells that are beyond the table's max versions or TTL. Returns undefined if every cell has expired. */
export function liveRow(row: StoredRow | undefined, { options }: Table): StoredRow | undefined {
  if (!row) return undefined;
  let cells = newestVersions(row.cells, options.maxVersions);
  if (options.timeToLive !== NEVER_EXPIRES && cells.length > 0) {
    const oldestLive = BigInt(Date.now() - options.timeToLive * 1000);
    cells = cells.filter((cell) => cell.timestamp >= oldestLive);
    if (cells.length === 0) return undefined;
  }
  return { key: row.key, cells };
}

export const unitsFor = (bytes: number | undefined): number =>
  bytes === undefined ? 0 : Math.max(1, Math.ceil(bytes / CAPACITY_UNIT_BYTES));

/** Any read or write costs at least one unit. Both numbers are always sent, as the Go SDK needs them. */
export function consumedFor(bytes: { read?: number; written?: number }): ConsumedCapacity {
  return { capacityUnit: { read: unitsFor(bytes.read), write: unitsFor(bytes.written) } };
}
