import { INT64_MAX, INT64_MIN, MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { INF_MAX, INF_MIN, type KeyValue, RawText } from '../../protocol/values.js';

export type ExactValue = KeyValue | RawText;

const LAST_CHARACTER = '\u{10ffff}';
const SURROGATES = { first: 0xd800, last: 0xdfff };
// The padding is long enough that real keys almost never lie between a value and its `valueBelow`.
const PADDING = { text: LAST_CHARACTER.repeat(2), bytes: Buffer.alloc(8, 0xff) };

export function bytesOf(value: Exclude<ExactValue, bigint>): Uint8Array {
  return typeof value === 'string' ? Buffer.from(value) : value instanceof RawText ? value.bytes : value;
}

/** `bytes` as a value of the same column type as `model`. */
export function withTypeOf(model: ExactValue, bytes: Uint8Array): ExactValue {
  return model instanceof Uint8Array ? bytes : new RawText(bytes);
}

/** The smallest string that is greater than every string with this prefix, or undefined if there is none. */
export function textAbovePrefix(prefix: string): string | undefined {
  const characters = [...prefix];
  while (characters.at(-1) === LAST_CHARACTER) characters.pop();
  const last = characters.pop()?.codePointAt(0);
  if (last === undefined) return undefined;
  return characters.join('') + String.fromCodePoint(last + 1 === SURROGATES.first ? SURROGATES.last + 1 : last + 1);
}

/** The smallest byte string that is greater than every byte string with this prefix, or undefined if there is none. */
export function bytesAbovePrefix(prefix: Uint8Array): Uint8Array | undefined {
  const index = prefix.findLastIndex((byte) => byte !== 0xff);
  return index < 0 ? undefined : Buffer.concat([prefix.subarray(0, index), Buffer.of((prefix[index] as number) + 1)]);
}

export function isLowest(value: ExactValue | typeof INF_MAX): boolean {
  return value === INT64_MIN || value === '' || (value instanceof Uint8Array && value.length === 0);
}

/** The smallest value above `value` that a key column can hold. */
export function successor(value: ExactValue): ExactValue | typeof INF_MAX {
  if (typeof value === 'bigint') return value === INT64_MAX ? INF_MAX : value + 1n;
  const bytes = bytesOf(value);
  if (bytes.length < MAX_KEY_VALUE_BYTES) {
    return typeof value === 'string' ? `${value}\0` : withTypeOf(value, Buffer.concat([bytes, Buffer.of(0)]));
  }
  const above = bytesAbovePrefix(bytes);
  return above ? withTypeOf(value, above) : INF_MAX;
}

/** A value just below `value`. Most strings have no direct predecessor, so other values may lie between the two. */
export function valueBelow(value: ExactValue): ExactValue | typeof INF_MIN {
  if (typeof value === 'bigint') return value === INT64_MIN ? INF_MIN : value - 1n;
  const bytes = bytesOf(value);
  const last = bytes.at(-1);
  if (last === undefined) return INF_MIN;
  if (last === 0) return withTypeOf(value, bytes.subarray(0, -1));
  if (typeof value === 'string' && bytes.length + PADDING.bytes.length <= MAX_KEY_VALUE_BYTES) {
    const characters = [...value];
    const below = (characters.pop()?.codePointAt(0) as number) - 1;
    const character = String.fromCodePoint(below === SURROGATES.last ? SURROGATES.first - 1 : below);
    return characters.join('') + character + PADDING.text;
  }
  const padded = Buffer.concat([bytes.subarray(0, -1), Buffer.of(last - 1), PADDING.bytes]);
  return withTypeOf(value, padded.subarray(0, MAX_KEY_VALUE_BYTES));
}
