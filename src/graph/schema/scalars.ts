import { GraphQLError, Kind, type ValueNode, valueFromASTUntyped, visit } from 'graphql';
import { NANOSECONDS } from '../../data/rows/column-values.js';
import { fromBase64, parseInt64, type Value } from '../../protocol/values.js';
import { NanosecondTime } from '../run/operands.js';
import type { Builder } from './builder.js';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(?:Z|([+-]\d\d):?(\d\d)?)$/i;

/** `literal` is the value's node in the document, or undefined if the value came in a variable. */
type Parser<T> = (input: unknown, literal?: ValueNode) => T;

const refuse = (message: string, literal: ValueNode | undefined): GraphQLError =>
  new GraphQLError(message, { nodes: literal, extensions: { code: 'BAD_USER_INPUT' } });

function parseBigInt(input: unknown, literal?: ValueNode): bigint {
  const integer = parseInt64(input);
  if (integer !== undefined) return integer;
  throw refuse(
    'A BigInt is a signed 64-bit integer. Send it as a decimal string, or as a number up to 2^53 - 1.',
    literal,
  );
}

/** Refuses numbers from `least` up to 10^10, because they are usually seconds or a year, and rarely a time in 1970. */
const timeParser =
  (least: number): Parser<bigint | NanosecondTime> =>
  (input, literal) => {
    if (typeof input === 'bigint' || input instanceof NanosecondTime) return input;
    const milliseconds = parseInt64(input instanceof Date ? input.getTime() : input);
    if (milliseconds === undefined) return parseIsoTime(input, literal);
    if (milliseconds < least || milliseconds > 1e10 || input instanceof Date) return milliseconds;
    throw refuse(
      `${milliseconds} milliseconds is a time in 1970. If it is seconds, multiply it by 1000, or send ISO 8601.`,
      literal,
    );
  };

// The round trip is needed because Date accepts 30 February as a day in March.
const isDay = (day: string): boolean => new Date(day).toJSON()?.startsWith(day) ?? false;

function adviceOnTime(input: unknown): string {
  const [day] = (typeof input === 'string' && /^\d{4}-\d\d-\d\d/.exec(input)) || [];
  const exists = day !== undefined && isDay(day);
  const form = `A time is milliseconds since 1970, or ISO 8601 with an offset, such as "${exists ? day : '2026-03-01'}T09:30:00+08:00".`;
  return day && !exists ? `The calendar has no ${day}. ${form}` : form;
}

function parseIsoTime(input: unknown, literal?: ValueNode): bigint | NanosecondTime {
  const [, day, minute, second = '', hours = '+00', minutes = '00'] =
    ISO_TIME.exec(typeof input === 'string' ? input : '') ?? [];
  const time = Date.parse(`${day}T${minute}${second}${hours}:${minutes}`);
  if (Number.isNaN(time) || !isDay(`${day}`)) throw refuse(adviceOnTime(input), literal);
  const finer = BigInt(second.slice(':00.000'.length, ':00.000000000'.length).padEnd(6, '0'));
  return finer === 0n ? BigInt(time) : new NanosecondTime(BigInt(time) * NANOSECONDS.ms + finer);
}

function parseBase64(input: unknown, literal?: ValueNode): Uint8Array {
  if (input instanceof Uint8Array) return input;
  const bytes = typeof input === 'string' && fromBase64(input);
  if (bytes) return bytes;
  throw refuse('A Base64 value is a string in base64, such as "AAEC".', literal);
}

const toBase64 = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');

/** An integer literal is taken from its text, so it is never rounded. */
const literalParser =
  <T>(parse: Parser<T>, takesIntegers: boolean) =>
  (node: ValueNode): T =>
    parse(node.kind === Kind.STRING || (takesIntegers && node.kind === Kind.INT) ? node.value : undefined, node);

export function addScalars(builder: Builder): void {
  builder.scalarType('BigInt', {
    description:
      'A signed 64-bit integer. It is returned as a decimal string, because JavaScript rounds numbers above 2^53. ' +
      'Send a string, or a number up to 2^53 - 1.',
    serialize: (value) => `${value}`,
    parseValue: parseBigInt,
    parseLiteral: literalParser(parseBigInt, true),
  });
  builder.scalarType('Base64', {
    description: 'Bytes, as a string in standard padded base64.',
    serialize: toBase64,
    parseValue: parseBase64,
    parseLiteral: literalParser(parseBase64, false),
  });
  // A cell's version can be any small number, so only a ten-digit number is refused as probably being seconds.
  const parseVersion: Parser<bigint> = (input, literal) => BigInt(timeParser(1e9)(input, literal) as bigint);
  const parseDateTime = timeParser(1) as Parser<bigint>;
  builder.scalarType('Time', {
    description: 'An instant: milliseconds since 1970 as a number or a string, or ISO 8601 with an offset.',
    serialize: (value) => `${value}`,
    parseValue: parseVersion,
    parseLiteral: literalParser(parseVersion, true),
  });
  builder.scalarType('DateTime', {
    description:
      'An instant. It is returned in ISO 8601, in UTC, with as many digits as its column can hold. ' +
      'Send ISO 8601 with an offset, or milliseconds since 1970.',
    serialize: (value) => (typeof value === 'string' ? value : new Date(Number(value)).toISOString()),
    parseValue: parseDateTime,
    parseLiteral: literalParser(parseDateTime, true),
  });
  builder.scalarType('JSON', {
    description: 'The JSON value that a string column contains. Integers above 2^53 in it are returned as strings.',
    serialize: (value) => value,
    parseValue: (value) => value,
    parseLiteral: parseJsonLiteral,
  });
  builder.scalarType('CellValue', {
    description:
      "A cell's value. Its form depends on `type`: a string for STRING, a decimal string for INTEGER, a number for DOUBLE, " +
      'a boolean for BOOLEAN and a base64 string for BINARY. A DOUBLE that JSON cannot represent is "NaN", "Infinity" or "-Infinity".',
    serialize(value: Value) {
      if (typeof value === 'object') return toBase64(value);
      return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? `${value}` : value;
    },
  });
}

// Variables are refused, because a compiled query parses its literals once, before any variable has a value.
function parseJsonLiteral(node: ValueNode): unknown {
  visit(node, {
    Variable(variable) {
      throw refuse('A JSON literal cannot hold a variable. Pass the whole value as one variable.', variable);
    },
  });
  return valueFromASTUntyped(node);
}
