/** Thrown for bytes that the wire format does not allow. The message never quotes a cell's value. */
export class ProtocolError extends Error {
  override readonly name: string = 'ProtocolError';
}

/** In a range bound, sorts before every value of its column. */
export const INF_MIN: unique symbol = Symbol('INF_MIN');
/** In a range bound, sorts after every value of its column. */
export const INF_MAX: unique symbol = Symbol('INF_MAX');
/** In the key of a write, asks the service to choose the value. */
export const AUTO_INCREMENT: unique symbol = Symbol('AUTO_INCREMENT');

export type KeyType = 'STRING' | 'INTEGER' | 'BINARY';
export type ValueType = KeyType | 'DOUBLE' | 'BOOLEAN';

/** STRING, INTEGER or BINARY. */
export type KeyValue = string | bigint | Uint8Array;
/** A `number` is always a DOUBLE, and a `bigint` an INTEGER. */
export type Value = KeyValue | number | boolean;
export type BoundValue = KeyValue | typeof INF_MIN | typeof INF_MAX;

/** A STRING key that is not valid UTF-8. A JavaScript string would change its bytes, and so its order in the table. */
export class RawText {
  constructor(readonly bytes: Uint8Array) {}
}

export type WireValue = Value | BoundValue | typeof AUTO_INCREMENT;

export function typeOfValue(value: Value): ValueType {
  switch (typeof value) {
    case 'string':
      return 'STRING';
    case 'bigint':
      return 'INTEGER';
    case 'number':
      return 'DOUBLE';
    case 'boolean':
      return 'BOOLEAN';
    default:
      return 'BINARY';
  }
}

export function checkInt64(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value) throw new ProtocolError('An INTEGER does not fit in 64 signed bits.');
  return value;
}

/** The size that the service counts for limits and capacity units. */
export function sizeOfValue(value: Value): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (typeof value === 'object') return value.length;
  return typeof value === 'boolean' ? 1 : 8;
}

// UTF-16 sorts surrogates below U+E000, but the characters that they encode sort above U+FFFF in UTF-8.
const utf8Rank = (unit: number): number => (unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit);

/** Orders strings by their UTF-8 bytes, as the service does. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    if (a.charCodeAt(at) !== b.charCodeAt(at)) return utf8Rank(a.charCodeAt(at)) - utf8Rank(b.charCodeAt(at));
  }
  return a.length - b.length;
}

/** Orders two values of one type. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === 'string') return compareText(a, b as string);
  if (typeof a === 'object') return Buffer.compare(a, b as Uint8Array);
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Takes a bigint, a safe integer or a decimal string. Undefined for anything else, or past 64 bits. */
export function parseInt64(input: unknown): bigint | undefined {
  const isInteger =
    typeof input === 'bigint' ||
    Number.isSafeInteger(input) ||
    (typeof input === 'string' && /^-?\d{1,19}$/.test(input));
  const integer = isInteger ? BigInt(input as string) : undefined;
  return integer !== undefined && BigInt.asIntN(64, integer) === integer ? integer : undefined;
}

const BASE64 = /^[\w+/-]*={0,2}$/;

/** Returns undefined for text that is not base64, of which Buffer.from would decode a part. Padding is optional. */
export function fromBase64(text: string): Buffer | undefined {
  const isWhole = text.endsWith('=') ? text.length % 4 === 0 : text.length % 4 !== 1;
  return isWhole && BASE64.test(text) ? Buffer.from(text, 'base64') : undefined;
}
