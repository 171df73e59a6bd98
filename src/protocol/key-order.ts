import { isUtf8 } from 'node:buffer';
import * as Format from './plain-buffer-format.js';
import { PlainBufferReader } from './plain-buffer-reader.js';
import {
  type BoundValue,
  checkInt64,
  compareValues,
  INF_MAX,
  INF_MIN,
  type KeyType,
  type KeyValue,
  ProtocolError,
  RawText,
} from './values.js';

/**
 * A key or a range bound, encoded with one byte per character so that `<` on positions is the service's key order.
 * A position is the encoded key columns, concatenated. A prefix of the columns sorts just before every key that starts
 * with it, as if INF_MIN followed. With AFTER appended, it sorts just after all those keys, as if INF_MAX followed.
 * Cursors, ids and the local Tablestore's data folder all hold these bytes, so the encoding must not change.
 */
export type Position = string;

export const AFTER = '\xff';
export const TABLE_START: Position = '';
export const TABLE_END: Position = AFTER;

const INTEGER = 0x01;
const STRING = 0x02;
const BINARY = 0x03;
const TERMINATOR = 0x00;
// Bytes 0 and 1 are written as ESCAPE and the byte plus one, which frees 0 to end a value and keeps the order.
const ESCAPE = 0x01;
const STRING_TAG = String.fromCharCode(STRING);
// Most keys are printable ASCII, which is its own encoding.
const PLAIN_TEXT = /^[ -~]*$/;
const INTEGER_PART_BYTES = 9;
const TYPES: readonly (KeyType | undefined)[] = [undefined, 'INTEGER', 'STRING', 'BINARY'];

/** Room for any key that the service can hold: an index's eight columns of 1,024 bytes, all escaped. */
export const MAX_POSITION_BYTES = 8 * (2 * 1024 + 2);
const scratch = Buffer.alloc(MAX_POSITION_BYTES);
const integerBytes = Buffer.alloc(8);

function writeInteger(source: Uint8Array, start: number, target: Uint8Array, at: number): number {
  target[at] = INTEGER;
  target[at + 1] = (source[start + 7] as number) ^ 0x80;
  for (let index = 1; index < 8; index++) target[at + 1 + index] = source[start + 7 - index] as number;
  return at + INTEGER_PART_BYTES;
}

function writeEscaped(source: Uint8Array, start: number, end: number, target: Uint8Array, offset: number): number {
  let at = offset;
  for (let index = start; index < end; index++) {
    const byte = source[index] as number;
    if (byte <= ESCAPE) target[at++] = ESCAPE;
    target[at++] = byte <= ESCAPE ? byte + 1 : byte;
  }
  target[at] = TERMINATOR;
  return at + 1;
}

/** Encodes one column's value as a part of a position. */
export function partOf(value: KeyValue | RawText): Position {
  if (typeof value === 'bigint') {
    integerBytes.writeBigInt64LE(checkInt64(value));
    return scratch.toString('latin1', 0, writeInteger(integerBytes, 0, scratch, 0));
  }
  if (typeof value === 'string' && PLAIN_TEXT.test(value)) return `${STRING_TAG}${value}\0`;
  const bytes = typeof value === 'string' ? Buffer.from(value) : value instanceof RawText ? value.bytes : value;
  const target = 2 * bytes.length + 2 <= scratch.length ? scratch : Buffer.alloc(2 * bytes.length + 2);
  target[0] = value instanceof Uint8Array ? BINARY : STRING;
  return target.toString('latin1', 0, writeEscaped(bytes, 0, bytes.length, target, 1));
}

/** Whatever follows the first INF has no effect, as on the service. */
export function positionOf(values: readonly (BoundValue | RawText)[]): Position {
  let position = TABLE_START;
  for (const value of values) {
    if (value === INF_MIN) break;
    if (value === INF_MAX) return position + AFTER;
    position += partOf(value);
  }
  return position;
}

const lengthAt = (bytes: Buffer, at: number): number =>
  (bytes[at] as number) |
  ((bytes[at + 1] as number) << 8) |
  ((bytes[at + 2] as number) << 16) |
  ((bytes[at + 3] as number) << 24);

/**
 * Writes the position of the row at `rowStart`, which a reader has checked, straight from its bytes.
 * `target` needs MAX_POSITION_BYTES of room. Returns the offset just after the position.
 */
export function writeRowPosition(source: Buffer, rowStart: number, target: Buffer, offset: number): number {
  if (source[rowStart] !== Format.TAG_KEY || source[rowStart + 1] !== Format.TAG_CELL) throw notAKey();
  let at = offset;
  for (let cell = rowStart + 1; source[cell] === Format.TAG_CELL; ) {
    const value = cell + 11 + lengthAt(source, cell + 2);
    const end = value + lengthAt(source, value - 4);
    const type = source[value];
    if (source[value - 5] !== Format.TAG_VALUE || source[end] !== Format.TAG_CELL_CHECKSUM) throw notAKey();
    if (type === Format.TYPE_INTEGER) at = writeInteger(source, value + 1, target, at);
    else if (type === Format.TYPE_STRING || type === Format.TYPE_BINARY) {
      target[at] = type === Format.TYPE_STRING ? STRING : BINARY;
      at = writeEscaped(source, value + 5, end, target, at + 1);
    } else {
      if (type === Format.TYPE_INF_MAX) target[at++] = AFTER.charCodeAt(0);
      else if (type !== Format.TYPE_INF_MIN) throw notAKey();
      break;
    }
    cell = end + 2;
  }
  if (at - offset > MAX_POSITION_BYTES) throw notAKey();
  return at;
}

export function rowPosition(source: Buffer, rowStart: number): Position {
  return scratch.toString('latin1', 0, writeRowPosition(source, rowStart, scratch, 0));
}

/** The position of an encoded key or bound, or of the first of several rows. */
export function encodedKeyPosition(plainBuffer: Buffer): Position {
  const reader = new PlainBufferReader(plainBuffer);
  if (!reader.nextRow()) throw notAKey();
  while (reader.nextCell());
  return rowPosition(plainBuffer, reader.rowStart);
}

/** Splits a position into one part per column. `after` says whether AFTER follows them. */
export function splitPosition(position: Position): { parts: Position[]; after: boolean } {
  const parts: Position[] = [];
  let at = 0;
  while (at < position.length && position[at] !== AFTER) {
    const tag = position.charCodeAt(at);
    const end = tag === INTEGER ? at + INTEGER_PART_BYTES : position.indexOf('\0', at) + 1;
    if (!TYPES[tag] || end <= at || end > position.length) throw notAKey();
    parts.push(position.slice(at, end));
    at = end;
  }
  if (at < position.length - 1) throw notAKey();
  return { parts, after: at < position.length };
}

export function typeOfPart(part: Position): KeyType {
  return TYPES[part.charCodeAt(0)] as KeyType;
}

/** The inverse of `partOf`. */
export function valueOfPart(part: Position): KeyValue | RawText {
  const tag = part.charCodeAt(0);
  if (tag === INTEGER) {
    for (let index = 0; index < 8; index++) integerBytes[index] = part.charCodeAt(1 + index) ^ (index ? 0 : 0x80);
    return integerBytes.readBigInt64BE();
  }
  const text = tag === STRING ? part.slice(1, -1) : undefined;
  if (text !== undefined && PLAIN_TEXT.test(text)) return text;
  const unescaped = Buffer.allocUnsafe(part.length);
  let length = 0;
  for (let at = 1; at < part.length - 1; at++) {
    let byte = part.charCodeAt(at);
    if (byte === ESCAPE) {
      byte = part.charCodeAt(++at) - 1;
      if (byte < 0 || byte > ESCAPE) throw notAKey();
    }
    unescaped[length++] = byte;
  }
  const bytes = unescaped.subarray(0, length);
  if (tag === BINARY) return bytes;
  return isUtf8(bytes) ? bytes.toString() : new RawText(bytes);
}

function notAKey(): ProtocolError {
  return new ProtocolError('The bytes are not a valid primary key.');
}

const SURROGATES = { first: 0xd800, last: 0xdfff };

/** The leading columns of a key about halfway from `low` to `high`: above `low`, and not above `high`. */
export function keyBetween(low: readonly KeyValue[], high: readonly KeyValue[]): KeyValue[] {
  const at = high.findIndex((value, column) => compareValues(low[column] as KeyValue, value) !== 0);
  if (at < 0) return [...high];
  return [...high.slice(0, at), valueBetween(low[at] as KeyValue, high[at] as KeyValue)];
}

function valueBetween(low: KeyValue, high: KeyValue): KeyValue {
  if (typeof low === 'bigint') return (low + (high as bigint) + 1n) >> 1n;
  if (typeof low !== 'string') return Uint8Array.from(unitsBetween([...low], [...(high as Uint8Array)]));
  const codePoints = (text: string): number[] => [...text].map((character) => character.codePointAt(0) as number);
  const between = unitsBetween(codePoints(low), codePoints(high as string));
  // UTF-8 has no surrogates, and `high` is past them if the midpoint is among them.
  const isSurrogate = (code: number): boolean => code >= SURROGATES.first && code <= SURROGATES.last;
  return String.fromCodePoint(...between.map((code) => (isSurrogate(code) ? SURROGATES.last + 1 : code)));
}

/** Returns the common prefix, followed by the mean of the first bytes or code points that differ. */
function unitsBetween(low: readonly number[], high: readonly number[]): number[] {
  const at = high.findIndex((unit, index) => unit !== low[index]);
  if (at < 0) return [...high];
  return [...high.slice(0, at), Math.ceil(((low[at] ?? 0) + (high[at] as number)) / 2)];
}

/** Finds by binary search how many items of a sorted list come before a point. */
export function countBefore<Item>(sorted: readonly Item[], isBefore: (item: Item) => boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
