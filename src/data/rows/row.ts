import { isUtf8 } from 'node:buffer';
import type { Column, KeyColumn, Table } from '../../catalog/model.js';
import { type Position, rowPosition, splitPosition } from '../../protocol/key-order.js';
import { MAX_TIMESTAMP } from '../../protocol/limits.js';
import type { TimeRange as WireTimeRange } from '../../protocol/messages.js';
import { PlainBufferReader } from '../../protocol/plain-buffer-reader.js';
import { type KeyValue, RawText, typeOfValue, type Value, type ValueType } from '../../protocol/values.js';
import { partOfValue } from '../keys/known-values.js';

/** The versions with `start <= timestamp < end`, in milliseconds. */
export interface TimeRange {
  readonly start: bigint;
  readonly end: bigint;
  /** Columns that the caller may not read. A version of such a column must not keep a row in the time range. */
  readonly unreadable?: readonly Column[];
}

const clamp = (time: bigint): bigint => (time < 0n ? 0n : time > MAX_TIMESTAMP ? MAX_TIMESTAMP : time);

export function timeRangeOf(start = 0n, end = MAX_TIMESTAMP): TimeRange {
  return { start: clamp(start), end: clamp(end) };
}

export function isEmptyTime(time: TimeRange | undefined): boolean {
  return time !== undefined && time.start >= time.end;
}

export function describeTime(time: TimeRange | undefined): string {
  return time ? `${time.start}-${time.end}` : '';
}

export function toWireTime({ start, end }: TimeRange): WireTimeRange {
  return end === start + 1n ? { specificTime: start } : { startTime: start, endTime: end };
}

export class Cell {
  constructor(
    readonly name: string,
    readonly value: Value,
    readonly timestamp: bigint,
  ) {}

  get type(): ValueType {
    return typeOfValue(this.value);
  }
}

/** Stands for a cell whose type is not its column's. */
export const MISMATCH: unique symbol = Symbol('MISMATCH');

/** What all the rows of one read share. */
export interface View {
  readonly table: Table;
  /** The key that the rows' bytes hold: the table's own, or an index's. */
  readonly key: readonly KeyColumn[];
  readonly time: TimeRange | undefined;
  readonly keepsCells: boolean;
  /** Whether a row can have several versions of one column. */
  readonly hasVersions: boolean;
  /** The wanted columns that are not stored, but are recovered from a derived column. */
  readonly unstored: readonly Column[];
  /** The attributes that the read fetches. Undefined if it can also fetch attributes that are not served. */
  readonly fetched: readonly Column[] | undefined;
}

/** Whether a read fetches only what the caller may see, so that its cost does not reveal the size of hidden data. */
export function isFullyReadable({ fetched }: View, unreadable: readonly Column[]): boolean {
  return fetched?.every((column) => !column.hidden && !unreadable.includes(column)) ?? false;
}

export class Row {
  /** Sorted by name, and then newest first. Set only if `View.keepsCells` is true. */
  cells: Cell[] | undefined = undefined;
  /** The row's size on the wire, which bounds the size of every value. */
  size = 0;
  /** What reading the row cost, if it was read by key. */
  capacityUnits = 0;
  /** False if some cell was decoded into another type, or did not fit its column. */
  isAsStored = true;
  /** The base table's row, if this row was completed from it. */
  private base: Row | undefined = undefined;

  constructor(
    readonly view: View,
    /** The PlainBuffer that the row came in, and where it starts. Cursors and ids are made from these. */
    readonly bytes: Buffer,
    readonly start: number,
    /** The newest fetched version of each column, indexed by `Column.slot`. */
    public values: (Value | typeof MISMATCH | undefined)[],
  ) {}

  /** A row to test a filter on. It was never stored, so it has no position. */
  static ofValues(table: Table, storedIn: (column: Column) => Value | undefined): Row {
    const view = {
      table,
      key: table.key,
      time: undefined,
      keepsCells: false,
      hasVersions: false,
      unstored: [],
      fetched: [],
    };
    return new Row(view, Buffer.alloc(0), 0, table.columns.map(storedIn));
  }

  /** The row's encoded key in the table or index that was read. */
  get position(): Position {
    return rowPosition(this.bytes, this.start);
  }

  get tablePosition(): Position {
    const { table, key } = this.view;
    if (key === table.key) return this.position;
    const { parts } = splitPosition(this.position);
    let position = '';
    for (const column of table.key) position += parts[key.indexOf(column)];
    return position;
  }

  /** Undefined if the column is missing or of the wrong type. */
  value(column: Column): Value | undefined {
    const value = this.values[column.slot];
    return value === MISMATCH ? undefined : value;
  }

  /** The value of a column that has a key's type or is a boolean, as part of a position. */
  partOf(column: Column): Position | undefined {
    const value = this.value(column);
    return value === undefined ? undefined : partOfValue(this.rawText(column) ?? (value as KeyValue));
  }

  /**
   * The original bytes of a STRING that is not valid UTF-8. Decoding replaces invalid bytes with U+FFFD, so different
   * values could look equal.
   */
  rawText(column: Column): RawText | undefined {
    const value = this.values[column.slot];
    if (typeof value !== 'string' || !value.includes('\ufffd') || column.origin) return undefined;
    const { bytes, start } = this.base ?? this;
    const text = newestBytes(bytes, start, column.name);
    return isUtf8(text) ? undefined : new RawText(text);
  }

  /** Takes the values and cells of the base table's row. This row keeps its own position. */
  completeFrom(base: Row): void {
    this.base = base;
    this.values = base.values;
    this.cells = base.cells;
    this.size = base.size;
  }

  /** Returns a copy without these columns. The row itself is not changed, because other readers may share it. */
  without(columns: readonly Column[]): Row {
    const copy = new Row(this.view, this.bytes, this.start, this.values.slice());
    for (const { slot } of columns) copy.values[slot] = undefined;
    copy.cells = this.cells?.filter((cell) => !columns.some(({ name }) => name === cell.name));
    copy.size = this.size;
    copy.base = this.base;
    return copy;
  }
}

function newestBytes(bytes: Buffer, rowStart: number, name: string): Buffer {
  const reader = new PlainBufferReader(bytes);
  let newest = { timestamp: -1n, bytes: bytes.subarray(0, 0) };
  reader.at = rowStart;
  for (const hasRow = reader.nextRow(); hasRow && reader.nextCell(); ) {
    const timestamp = reader.timestamp() ?? 0n;
    if (reader.name === name && timestamp > newest.timestamp) newest = { timestamp, bytes: reader.valueBytes() };
  }
  return newest.bytes;
}
