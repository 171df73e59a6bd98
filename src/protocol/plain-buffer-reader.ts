import * as Format from './plain-buffer-format.js';
import { crc8, crc8Byte } from './plain-buffer-format.js';
import { AUTO_INCREMENT, INF_MAX, INF_MIN, ProtocolError, type WireValue } from './values.js';

export const ABSENT = -1;
const SHORT_TEXT_BYTES = 96;
const TEXT_WINDOW_BYTES = 8192;

interface SeenName {
  text: string;
  start: number;
  length: number;
  checksum: number;
}

/**
 * Walks a PlainBuffer once, checking lengths and checksums, and allocates only what the caller asks for:
 * `while (reader.nextRow()) while (reader.nextCell()) use(reader.name, reader.value())`.
 */
export class PlainBufferReader {
  /** The offset of the next unread byte. */
  at = 0;
  rowStart = 0;
  /** Known once `nextCell` has returned false. */
  rowDeleted = false;
  /** The offset of the latest extension that was passed, or ABSENT. */
  extensionStart = ABSENT;
  /** The current cell's index in its row, key cells included. */
  cellIndex = ABSENT;
  cellStart = 0;
  inKey = false;
  name = '';
  /** The value's type byte, or ABSENT. */
  type = ABSENT;
  /** The cell's operation byte, or ABSENT. */
  operation = ABSENT;

  private readonly view: DataView;
  // A small integer, which V8 compares faster than a typed array's length.
  private readonly end: number;
  private valueStart = 0;
  private valueEnd = 0;
  private timestampAt = ABSENT;
  private rowChecksum = 0;
  private inAttributes = false;
  // Rows of one answer mostly repeat their names in order, so each name is decoded and checksummed once.
  private readonly seenNames: SeenName[] = [];
  private window = '';
  private windowStart = 0;

  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.end = bytes.length | 0;
  }

  /** Reads bytes that hold one value and nothing else, as in a filter. */
  static bareValue(bytes: Buffer): WireValue {
    const reader = new PlainBufferReader(bytes);
    reader.locateValue(0, bytes.length);
    return reader.value() as WireValue;
  }

  nextRow(): boolean {
    const { bytes } = this;
    if (this.at === 0 && this.end > 0) {
      if (this.lengthAt(0) !== Format.HEADER) this.fail('the header is wrong');
      this.at = Format.HEADER_BYTES;
    }
    // The official Node SDK leaves zero bytes after a row.
    while (this.at < this.end && bytes[this.at] === 0) this.at++;
    if (this.at >= this.end) return false;
    this.rowStart = this.at;
    this.inKey = bytes[this.at] === Format.TAG_KEY;
    if (this.inKey) this.at++;
    this.inAttributes = false;
    this.cellIndex = ABSENT;
    this.rowChecksum = 0;
    return true;
  }

  /** Moves to the row's next cell. At the end of the row, checks it and returns false. */
  nextCell(): boolean {
    const { bytes, view } = this;
    let at = this.at;
    if (bytes[at] === Format.TAG_ATTRIBUTES && !this.inAttributes) {
      this.inAttributes = true;
      this.inKey = false;
      at++;
    }
    if (bytes[at] !== Format.TAG_CELL) return this.endRow(at);
    if (bytes[at + 1] !== Format.TAG_NAME || !(this.inKey || this.inAttributes))
      this.fail('a cell is misplaced or unnamed');

    this.cellStart = at;
    const name = this.nameAt(at + 6, this.lengthAt(at + 2));
    let checksum = name.checksum;
    this.name = name.text;
    at += 6 + name.length;

    this.type = ABSENT;
    if (bytes[at] === Format.TAG_VALUE) {
      const end = at + 5 + this.lengthAt(at + 1);
      this.locateValue(at + 5, end);
      checksum = crc8(checksum, view, at + 5, end);
      at = end;
    }
    this.operation = ABSENT;
    if (bytes[at] === Format.TAG_OPERATION) {
      this.operation = bytes[at + 1] ?? 0;
      at += 2;
    }
    this.timestampAt = ABSENT;
    if (bytes[at] === Format.TAG_TIMESTAMP) {
      if (at + 9 > this.end) this.fail('it is cut short');
      this.timestampAt = at + 1;
      checksum = crc8(checksum, view, at + 1, at + 9);
      at += 9;
    }
    // The checksum takes the operation after the timestamp, although the operation comes first on the wire.
    if (this.operation !== ABSENT) checksum = crc8Byte(checksum, this.operation);
    if (bytes[at] !== Format.TAG_CELL_CHECKSUM || bytes[at + 1] !== checksum)
      this.fail('a cell checksum does not match');

    this.rowChecksum = crc8Byte(this.rowChecksum, checksum);
    this.at = at + 2;
    return true;
  }

  /** A BINARY value shares the reader's bytes. */
  value(): WireValue | undefined {
    switch (this.type) {
      case Format.TYPE_STRING:
        return this.text(this.valueStart, this.valueEnd);
      case Format.TYPE_INTEGER:
        return this.view.getBigInt64(this.valueStart, true);
      case Format.TYPE_DOUBLE:
        return this.view.getFloat64(this.valueStart, true);
      case Format.TYPE_BOOLEAN:
        return this.bytes[this.valueStart] !== 0;
      case Format.TYPE_BINARY:
        return this.valueBytes();
      case Format.TYPE_INF_MIN:
        return INF_MIN;
      case Format.TYPE_INF_MAX:
        return INF_MAX;
      case Format.TYPE_AUTO_INCREMENT:
        return AUTO_INCREMENT;
      default:
        return undefined;
    }
  }

  valueBytes(): Buffer {
    return this.bytes.subarray(this.valueStart, this.valueEnd);
  }

  timestamp(): bigint | undefined {
    return this.timestampAt === ABSENT ? undefined : this.view.getBigInt64(this.timestampAt, true);
  }

  private endRow(start: number): false {
    const { bytes } = this;
    let at = start;
    this.rowDeleted = bytes[at] === Format.TAG_DELETE_ROW;
    if (this.rowDeleted) at++;
    if (bytes[at] === Format.TAG_EXTENSION) {
      this.extensionStart = at;
      at += 5 + this.lengthAt(at + 1);
    }
    if (
      bytes[at] !== Format.TAG_ROW_CHECKSUM ||
      bytes[at + 1] !== crc8Byte(this.rowChecksum, this.rowDeleted ? 1 : 0)
    ) {
      this.fail('a row checksum does not match');
    }
    this.at = at + 2;
    return false;
  }

  private nameAt(start: number, length: number): SeenName {
    if (start + length > this.end) this.fail('it is cut short');
    const index = ++this.cellIndex;
    if (index < this.seenNames.length) {
      const seen = this.seenNames[index] as SeenName;
      if (seen.length === length && this.sameBytes(seen.start, start, length)) return seen;
    }
    const end = start + length;
    const name = { text: this.text(start, end), start, length, checksum: crc8(0, this.view, start, end) };
    this.seenNames[index] = name;
    return name;
  }

  private sameBytes(a: number, b: number, length: number): boolean {
    const { view } = this;
    let at = 0;
    for (; at + 4 <= length; at += 4) if (view.getInt32(a + at, true) !== view.getInt32(b + at, true)) return false;
    for (; at < length; at++) if (view.getUint8(a + at) !== view.getUint8(b + at)) return false;
    return true;
  }

  private locateValue(start: number, end: number): void {
    if (end > this.end || end === start) this.fail('it is cut short');
    const type = this.bytes[start] as number;
    let payloadStart = start + 1;
    let payloadBytes = 0;
    if (type === Format.TYPE_STRING || type === Format.TYPE_BINARY) {
      payloadBytes = this.lengthAt(payloadStart);
      payloadStart += 4;
    } else if (type === Format.TYPE_INTEGER || type === Format.TYPE_DOUBLE) payloadBytes = 8;
    else if (type === Format.TYPE_BOOLEAN) payloadBytes = 1;
    else if (type < Format.TYPE_INF_MIN || type > Format.TYPE_AUTO_INCREMENT)
      this.fail(`a value has the unknown type ${type}`);
    if (payloadStart + payloadBytes !== end) this.fail("a value's length does not fit its type");
    this.type = type;
    this.valueStart = payloadStart;
    this.valueEnd = end;
  }

  // A native call for each string costs more than the rest of its cell. So 8 KB are decoded at once,
  // and short ASCII strings are sliced from that text.
  private text(start: number, end: number): string {
    const { bytes, view } = this;
    if (end - start > SHORT_TEXT_BYTES) return bytes.toString('utf8', start, end);
    let bits = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) bits |= view.getInt32(at, true);
    for (; at < end; at++) bits |= view.getUint8(at);
    if (bits & 0x80808080) return bytes.toString('utf8', start, end);
    if (end > this.windowStart + this.window.length) {
      this.window = bytes.toString('latin1', start, start + TEXT_WINDOW_BYTES);
      this.windowStart = start;
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }

  private lengthAt(at: number): number {
    const length = at + 4 <= this.end ? this.view.getInt32(at, true) : ABSENT;
    if (length < 0) this.fail('it is cut short');
    return length;
  }

  private fail(fault: string): never {
    throw new ProtocolError(`The PlainBuffer is broken near byte ${this.at}: ${fault}.`);
  }
}
