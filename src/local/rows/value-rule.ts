import type { ValueTransferRule } from '../../protocol/messages.js';
import type { Value } from '../../protocol/values.js';
import { invalid } from '../errors.js';
import type { CellValue } from './row.js';

const MAX_REGEX_BYTES = 256;
const INTEGER = /^[+-]?0*\d{1,19}$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const CASTS: Partial<Record<string, (text: string) => Value | undefined>> = {
  VT_STRING: (text) => text,
  VT_INTEGER: (text) =>
    INTEGER.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : undefined,
  VT_DOUBLE: (text) => (DECIMAL.test(text) ? Number(text) : undefined),
};

/** Gives what a filter's regex takes out of a STRING: its first group or else the whole match, cast. */
export function compileValueRule(rule: ValueTransferRule): (value: CellValue) => Value | undefined {
  const { regex, castType = 'VT_STRING' } = rule;
  const cast = CASTS[castType];
  if (!cast) throw invalid('The cast type of a regex must be VT_INTEGER, VT_DOUBLE or VT_STRING.');
  if (Buffer.byteLength(regex) > MAX_REGEX_BYTES) throw invalid(`The regex is longer than ${MAX_REGEX_BYTES} bytes.`);
  const pattern = parse(regex);
  return (value) => {
    const match = typeof value === 'string' ? pattern.exec(value) : null;
    return match ? cast(match[1] ?? match[0]) : undefined;
  };
}

function parse(regex: string): RegExp {
  try {
    return new RegExp(regex);
  } catch (error) {
    throw invalid(`${(error as SyntaxError).message}.`);
  }
}
