import { INT64_MAX, INT64_MIN } from '../../protocol/limits.js';
import type { Value, ValueType } from '../../protocol/values.js';
import { fromBase64 } from '../../protocol/values.js';

export type DecimalMark = 'point' | 'comma';

/** What a cell's text looks like. */
export type Shape =
  /** 12, -7 */
  | 'integer'
  /** A 64-bit integer that a double would round. */
  | 'longInteger'
  /** 1.5, 1e-7, -0 */
  | 'decimal'
  /** 1e5, which may be a product code and not a number. */
  | 'bareExponent'
  /** A number whose spelling would be lost if it were stored as a number: 007, +5, $5, or too many digits. */
  | 'lossyNumber'
  | 'boolean'
  | 'text';

const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const SHORT_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
const INTEGER = /^[-+]?\d+$/;
const WHOLE_NUMBER = /^([-+]?\d+)(?:\.0*)?$/;
const GROUPED = {
  point: /^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$/,
  comma: /^[-+]?[1-9]\d{0,2}(?:(?:\.\d{3})+(?:,\d+)?|(?: \d{3})+,\d+)$/,
};
// 10.100.200.100 is more likely an IP address than a number with thousands separators.
const IP_ADDRESS = /^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)$/;
// Numbers with a currency, a percent sign or an accountant's minus: $5, 12%, (0.25) and 0.25-
const FORMATTED_NUMBER = /^-?\p{Sc} ?-?\d[\d.,]*$|^-?\d[\d.,]*\s?[%\p{Sc}]$|^\(\d[\d.,]*\)$|^\d[\d.,]*-$/u;
// Full-width digits and signs, the minus sign, and the no-break spaces that group thousands.
const TYPOGRAPHIC = /[０-９．－−\u00a0\u202f]/;
const BOOLEANS = new Map(Object.entries({ true: true, false: false, yes: true, no: false, 1: true, 0: false }));
const DOUBLE_DIGITS = 15;
// No real number is this long, and BigInt takes quadratic time to parse long text.
const MAX_NUMBER_LENGTH = 400;

/** Prepares text for number parsing: trims it, and replaces typographic digits and signs with ASCII. */
export function normalizeNumberText(written: string): string {
  const text = written.trim();
  if (!TYPOGRAPHIC.test(text)) return text;
  return text
    .replace(/[０-９．－]/g, (character) => character.normalize('NFKC'))
    .replace('−', '-')
    .replace(/(?<=\d)[\u00a0\u202f](?=\d{3}(?!\d))/g, '');
}

/** Whether the text could be a number whose value depends on the decimal mark. */
export const dependsOnDecimalMark = (text: string): boolean => /^[-+\d.,][-+\d.,e ]*$/i.test(text) && /[.,]/.test(text);

/** Returns the number in JavaScript's syntax, or undefined if the text is not a number. */
function plainNumber(text: string, mark: DecimalMark): string | undefined {
  if (text.length > MAX_NUMBER_LENGTH) return undefined;
  if (mark === 'point') {
    if (NUMBER.test(text)) return text;
    return GROUPED.point.test(text) ? text.replaceAll(',', '') : undefined;
  }
  if (GROUPED.comma.test(text)) return text.replace(/[.\s]/g, '').replace(',', '.');
  const swapped = text.replace(',', '.');
  return !text.includes('.') && NUMBER.test(swapped) ? swapped : undefined;
}

export function shapeOf(text: string, mark: DecimalMark): Shape {
  if (SHORT_INTEGER.test(text)) return 'integer';
  if (IP_ADDRESS.test(text)) return 'lossyNumber';
  const plain = plainNumber(text, mark);
  if (plain === undefined) {
    if (FORMATTED_NUMBER.test(text)) return 'lossyNumber';
    return /^(?:true|false)$/i.test(text) ? 'boolean' : 'text';
  }
  if (/^\+|^-?0\d|\.$/.test(plain)) return 'lossyNumber';
  if (INTEGER.test(plain) && plain !== '-0') {
    if (integerOf(plain) === undefined) return 'lossyNumber';
    return doubleOf(plain) === undefined ? 'longInteger' : 'integer';
  }
  if (!keepsItsDigits(plain)) return 'lossyNumber';
  return /^\d+e\d+$/i.test(plain) ? 'bareExponent' : 'decimal';
}

function keepsItsDigits(plain: string): boolean {
  if (plain.length <= DOUBLE_DIGITS && !/e/i.test(plain)) return true;
  const digitsOf = (text: string): string => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  const digits = digitsOf(plain);
  const number = Number(plain);
  if (!Number.isFinite(number)) return false;
  const isPrinted = digits.length > 0 && digits.length <= 100 && digits === digitsOf(number.toPrecision(digits.length));
  return isPrinted || digits === digitsOf(String(number));
}

function integerOf(plain: string): bigint | undefined {
  const digits = WHOLE_NUMBER.exec(plain)?.[1];
  if (digits === undefined) return undefined;
  const value = BigInt(digits);
  return value >= INT64_MIN && value <= INT64_MAX ? value : undefined;
}

/** A long fraction may be rounded, as in any DOUBLE. A whole number that would be rounded gives undefined. */
function doubleOf(plain: string): number | undefined {
  const value = Number(plain);
  if (!Number.isFinite(value) || (value === 0 && /^[^e]*[1-9]/i.test(plain))) return undefined;
  if (Number.isSafeInteger(value) || !INTEGER.test(plain)) return value;
  return BigInt(value) === BigInt(plain) ? value : undefined;
}

/** Converts a cell's text to a value. Returns undefined if the text is not valid for the type. */
export function valueOfText(text: string, type: ValueType, mark: DecimalMark): Value | undefined {
  if (type === 'STRING') return text;
  const trimmed = normalizeNumberText(text);
  if (type === 'BOOLEAN') return BOOLEANS.get(trimmed.toLowerCase());
  if (type === 'BINARY') return fromBase64(trimmed);
  const plain = plainNumber(trimmed, mark);
  if (plain === undefined) return undefined;
  return type === 'INTEGER' ? integerOf(plain) : doubleOf(plain);
}
