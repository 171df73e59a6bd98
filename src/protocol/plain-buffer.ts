import * as Format from './plain-buffer-format.js';
import { type CellOperation, crc8, crc8Byte, HEADER_BYTES, OPERATION_BYTES } from './plain-buffer-format.js';
import { ABSENT, PlainBufferReader } from './plain-buffer-reader.js';
import { AUTO_INCREMENT, checkInt64, INF_MAX, INF_MIN, ProtocolError, RawText, type WireValue } from './values.js';

const SLAB_BYTES = 64 * 1024;
// Room for tags, lengths, a fixed-size value, an operation, a timestamp, and the end of the row.
const CELL_OVERHEAD_BYTES = 48;
const SHORT_TEXT_UNITS = 32;

/**
 * Builds PlainBuffers one after another: `beginRow`, key cells, `beginAttributes`, cells, `endRow`, then `finish`.
 * Results are cut from a shared slab, because most results are keys of a few dozen bytes.
 */
export class PlainBufferWriter {
  private slab: Buffer = Buffer.alloc(0);
  private view: DataView = new DataView(this.slab.buffer);
  private start = 0;
  private at = 0;
  private rowChecksum = 0;

  /** Drops any unfinished output, such as the bytes written before an invalid value threw. */
  reset(): this {
    this.at = this.start;
    return this;
  }

  /** `hasKey` is false for the answer to an increment, which is a row without a key. */
  beginRow(hasKey = true): void {
    this.reserve(CELL_OVERHEAD_BYTES);
    if (this.at === this.start) this.length(Format.HEADER);
    if (hasKey) this.byte(Format.TAG_KEY);
    this.rowChecksum = 0;
  }

  beginAttributes(): void {
    this.byte(Format.TAG_ATTRIBUTES);
  }

  cell(name: string, value?: WireValue | RawText, timestamp?: bigint, operation?: Format.CellOperation): void {
    this.reserve(CELL_OVERHEAD_BYTES + 3 * name.length + maxPayloadBytes(value));
    this.byte(Format.TAG_CELL);
    this.byte(Format.TAG_NAME);
    const nameStart = this.at + 4;
    this.text(name);
    let checksum = crc8(0, this.view, nameStart, this.at);
    if (value !== undefined) {
      this.byte(Format.TAG_VALUE);
      this.at += 4;
      const valueStart = this.at;
      this.value(value);
      this.view.setInt32(valueStart - 4, this.at - valueStart, true);
      checksum = crc8(checksum, this.view, valueStart, this.at);
    }
    if (operation !== undefined) {
      this.byte(Format.TAG_OPERATION);
      this.byte(Format.OPERATION_BYTES[operation]);
    }
    if (timestamp !== undefined) {
      this.byte(Format.TAG_TIMESTAMP);
      this.integer(timestamp);
      checksum = crc8(checksum, this.view, this.at - 8, this.at);
    }
    if (operation !== undefined) checksum = crc8Byte(checksum, Format.OPERATION_BYTES[operation]);
    this.byte(Format.TAG_CELL_CHECKSUM);
    this.byte(checksum);
    this.rowChecksum = crc8Byte(this.rowChecksum, checksum);
  }

  /** Adds a cell that a reader has checked: from its first tag up to and including its checksum. */
  copyCell(source: Buffer, start: number, end: number): void {
    this.reserve(CELL_OVERHEAD_BYTES + end - start);
    this.at += source.copy(this.slab, this.at, start, end);
    this.rowChecksum = crc8Byte(this.rowChecksum, source[end - 1] as number);
  }

  endRow(deleted = false): void {
    if (deleted) this.byte(Format.TAG_DELETE_ROW);
    this.byte(Format.TAG_ROW_CHECKSUM);
    this.byte(crc8Byte(this.rowChecksum, deleted ? 1 : 0));
  }

  /** Encodes one value without a cell or a row, as a filter holds it. */
  bareValue(value: WireValue): Buffer {
    this.reserve(CELL_OVERHEAD_BYTES + maxPayloadBytes(value));
    this.value(value);
    return this.finish();
  }

  /** Returns the finished PlainBuffer. With no rows it is empty, and has no header either. */
  finish(): Buffer {
    const result = this.slab.subarray(this.start, this.at);
    this.start = this.at;
    return result;
  }

  private value(value: WireValue | RawText): void {
    switch (typeof value) {
      case 'string':
        this.byte(Format.TYPE_STRING);
        this.text(value);
        break;
      case 'bigint':
        this.byte(Format.TYPE_INTEGER);
        this.integer(value);
        break;
      case 'number':
        this.byte(Format.TYPE_DOUBLE);
        this.view.setFloat64(this.at, value, true);
        this.at += 8;
        break;
      case 'boolean':
        this.byte(Format.TYPE_BOOLEAN);
        this.byte(value ? 1 : 0);
        break;
      case 'symbol':
        if (value === INF_MIN) this.byte(Format.TYPE_INF_MIN);
        else if (value === INF_MAX) this.byte(Format.TYPE_INF_MAX);
        else if (value === AUTO_INCREMENT) this.byte(Format.TYPE_AUTO_INCREMENT);
        else throw notAValue();
        break;
      default: {
        const bytes = value instanceof RawText ? value.bytes : value;
        this.byte(value instanceof RawText ? Format.TYPE_STRING : Format.TYPE_BINARY);
        this.length(bytes.length);
        this.slab.set(bytes, this.at);
        this.at += bytes.length;
      }
    }
  }

  private text(text: string): void {
    const start = this.at + 4;
    let length = 0;
    // Short ASCII is quicker to copy here than through a native call.
    if (text.length <= SHORT_TEXT_UNITS) {
      for (; length < text.length && text.charCodeAt(length) < 0x80; length++) {
        this.slab[start + length] = text.charCodeAt(length);
      }
    }
    if (length < text.length) length = this.slab.write(text, start);
    this.length(length);
    this.at += length;
  }

  private integer(value: bigint): void {
    this.view.setBigInt64(this.at, checkInt64(value), true);
    this.at += 8;
  }

  private length(length: number): void {
    this.view.setInt32(this.at, length, true);
    this.at += 4;
  }

  private byte(byte: number): void {
    this.slab[this.at++] = byte;
  }

  private reserve(bytes: number): void {
    if (this.at + bytes <= this.slab.length) return;
    const written = this.at - this.start;
    const slab = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, 2 * written + bytes));
    this.slab.copy(slab, 0, this.start, this.at);
    this.slab = slab;
    this.view = new DataView(slab.buffer);
    this.start = 0;
    this.at = written;
  }
}

function maxPayloadBytes(value: WireValue | RawText | undefined): number {
  if (typeof value === 'string') return 3 * value.length;
  if (typeof value !== 'object' && typeof value !== 'function') return 0;
  if (value instanceof Uint8Array) return value.length;
  if (value instanceof RawText) return value.bytes.length;
  throw notAValue();
}

function notAValue(): ProtocolError {
  return new ProtocolError('A value must be a string, bigint, number, boolean or Uint8Array.');
}

export interface PlainCell<CellValue = WireValue> {
  name: string;
  value?: CellValue;
  timestamp?: bigint;
  operation?: CellOperation;
}

export interface PlainRow<CellValue = WireValue> {
  key: readonly PlainCell<CellValue>[];
  cells: readonly PlainCell<CellValue>[];
  /** The marker that DeleteRow's key carries. */
  deleted?: boolean;
}

const writer = new PlainBufferWriter();
const OPERATIONS = Object.keys(OPERATION_BYTES) as CellOperation[];

export function encodeRows(rows: Iterable<PlainRow<WireValue | RawText>>): Buffer {
  // The writer is shared, so a generator that encodes something itself must finish first.
  const listed = [...rows];
  writer.reset();
  for (const row of listed) {
    writer.beginRow();
    for (const cell of row.key) writer.cell(cell.name, cell.value);
    if (row.cells.length > 0) writer.beginAttributes();
    for (const cell of row.cells) writer.cell(cell.name, cell.value, cell.timestamp, cell.operation);
    writer.endRow(row.deleted);
  }
  return writer.finish();
}

/** Encodes a key or a bound. `rest` is the value of any columns beyond the end of `values`. */
export function encodeKey(
  columns: readonly { readonly name: string }[],
  values: readonly (WireValue | RawText)[],
  rest?: WireValue,
): Buffer {
  writer.reset().beginRow();
  for (const [index, column] of columns.entries()) writer.cell(column.name, values[index] ?? rest);
  writer.endRow();
  return writer.finish();
}

export function encodeBareValue(value: WireValue): Buffer {
  return writer.reset().bareValue(value);
}

/** Decodes every cell into an object. Hot paths use a PlainBufferReader directly. */
export function decodeRows(bytes: Buffer): PlainRow[] {
  const reader = new PlainBufferReader(bytes);
  const rows: PlainRow[] = [];
  while (reader.nextRow()) {
    const key: PlainCell[] = [];
    const cells: PlainCell[] = [];
    while (reader.nextCell()) (reader.inKey ? key : cells).push(currentCell(reader));
    rows.push({ key, cells, deleted: reader.rowDeleted });
  }
  return rows;
}

function currentCell(reader: PlainBufferReader): PlainCell {
  const cell: PlainCell = { name: reader.name, value: reader.value(), timestamp: reader.timestamp() };
  if (reader.operation === ABSENT) return cell;
  cell.operation = OPERATIONS.find((name) => OPERATION_BYTES[name] === reader.operation);
  if (!cell.operation) throw new ProtocolError(`A cell has the unknown operation ${reader.operation}.`);
  return cell;
}

/** Makes one PlainBuffer of the rows of several. */
export function concatRows(plainBuffers: readonly Buffer[]): Buffer {
  const filled = plainBuffers.filter(({ length }) => length > HEADER_BYTES);
  if (filled.length === 1) return filled[0] as Buffer;
  return Buffer.concat(filled.map((bytes, index) => (index === 0 ? bytes : bytes.subarray(HEADER_BYTES))));
}

/** Joins one row that arrived in parts, without decoding its values. Each part is a PlainBuffer of only that row. */
export function joinRowParts(parts: readonly Buffer[]): Buffer {
  writer.reset().beginRow();
  let hasAttributes = false;
  for (const [index, part] of parts.entries()) {
    const reader = new PlainBufferReader(part);
    if (!reader.nextRow()) continue;
    while (reader.nextCell()) {
      if (reader.inKey && index > 0) continue;
      if (!reader.inKey && !hasAttributes) writer.beginAttributes();
      hasAttributes ||= !reader.inKey;
      writer.copyCell(part, reader.cellStart, reader.at);
    }
  }
  writer.endRow();
  return writer.finish();
}

/** The key of a PlainBuffer's first row, byte for byte. */
export function keyOfRow(row: Buffer): Buffer {
  const reader = new PlainBufferReader(row);
  writer.reset().beginRow();
  if (reader.nextRow()) while (reader.nextCell() && reader.inKey) writer.copyCell(row, reader.cellStart, reader.at);
  writer.endRow();
  return writer.finish();
}
