import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  AFTER,
  encodedKeyPosition,
  partOf,
  positionOf,
  splitPosition,
  typeOfPart,
  valueOfPart,
} from '../../src/protocol/key-order.js';
import { INT64_MAX, INT64_MIN } from '../../src/protocol/limits.js';
import { encodeKey, encodeRows } from '../../src/protocol/plain-buffer.js';
import { AUTO_INCREMENT, INF_MAX, INF_MIN, ProtocolError, RawText } from '../../src/protocol/values.js';
import { bytes, check, damaged, integer, text, unlessRefused } from './arbitraries.js';

const invalidText = bytes.map((content) => new RawText(Buffer.concat([content.subarray(1), Buffer.of(0xff)])));
const VALUES = { INTEGER: integer, STRING: fc.oneof(text, text, invalidText), BINARY: bytes };
const keyTypes = fc.array(fc.constantFrom('INTEGER', 'STRING', 'BINARY'), { minLength: 1, maxLength: 4 });
const keyOf = (types) => fc.tuple(...types.map((type) => VALUES[type]));
const boundOf = (types) =>
  fc.tuple(...types.map((type) => fc.oneof({ weight: 4, arbitrary: VALUES[type] }, fc.constantFrom(INF_MIN, INF_MAX))));
const encode = (values) =>
  encodeKey(
    values.map((_, index) => ({ name: `列${index}` })),
    values,
  );

const bytesOf = (value) => Buffer.from(value instanceof RawText ? value.bytes : value);
const rank = (value) => (value === INF_MIN ? -1 : value === INF_MAX ? 1 : 0);

// The service's order, stated without positions.
function compareBounds(left, right) {
  for (const [index, a] of left.entries()) {
    const b = right[index];
    if (rank(a) !== 0 || rank(b) !== 0) return Math.sign(rank(a) - rank(b));
    const order = typeof a === 'bigint' ? Math.sign(Number(a - b)) : Buffer.compare(bytesOf(a), bytesOf(b));
    if (order !== 0) return order;
  }
  return 0;
}

it('orders keys and bounds as the service does', () => {
  const pair = keyTypes.chain((types) => fc.tuple(boundOf(types), boundOf(types), fc.nat(types.length)));
  check(
    fc.property(pair, ([left, other, shared]) => {
      const right = [...left.slice(0, shared), ...other.slice(shared)];
      const [a, b] = [positionOf(left), positionOf(right)];
      expect(a < b ? -1 : a > b ? 1 : 0).toBe(compareBounds(left, right));
    }),
    5000,
  );
});

it('reads the same position from an encoded bound as from its values', () => {
  check(
    fc.property(keyTypes.chain(boundOf), (bound) => {
      expect(encodedKeyPosition(encode(bound))).toBe(positionOf(bound));
    }),
  );
});

it('gives back the types and values of a key, invalid UTF-8 included', () => {
  check(
    fc.property(
      keyTypes.chain((types) => fc.tuple(fc.constant(types), keyOf(types), fc.boolean())),
      ([types, key, isAfter]) => {
        const { parts, after } = splitPosition(positionOf(key) + (isAfter ? AFTER : ''));
        expect([parts.map(typeOfPart), parts.map(valueOfPart), after]).toEqual([types, key, isAfter]);
      },
    ),
  );
});

// Cursors, ids and data folders in users' hands hold these bytes.
it.each([
  ['010000000000000000', [INT64_MIN]],
  ['017fffffffffffffff018000000000000102', [-1n, 258n]],
  ['01ffffffffffffffff', [INT64_MAX]],
  ['020002610101010202c3a900', ['', 'a\0\x01\x02é']],
  ['030101ff00ff', [Buffer.of(0, 0xff), INF_MAX, 'x']],
  ['026100', ['a', INF_MIN, 'x']],
])('keeps the stored form %s', (hex, values) => {
  expect(Buffer.from(positionOf(values), 'latin1').toString('hex')).toBe(hex);
});

it("holds an index's longest key", () => {
  const key = Array(8).fill('\0'.repeat(1024));
  expect(encodedKeyPosition(encode(key))).toBe(positionOf(key));
});

describe('misuse', () => {
  it.each([
    ['no bytes', Buffer.alloc(0)],
    ['no columns', encode([])],
    ['a DOUBLE', encode([1.5])],
    ['a placeholder', encode([AUTO_INCREMENT])],
    ['a column without a value', encode([undefined])],
    ['more bytes than any key has', encode(['a'.repeat(20_000)])],
    ['attributes alone', encodeRows([{ key: [], cells: [{ name: 'c', value: 1n }] }])],
  ])('refuses a key of %s', (_, encoded) => {
    expect(() => encodedKeyPosition(encoded)).toThrow(ProtocolError);
  });

  it('refuses an integer past 64 bits', () => {
    expect(() => partOf(INT64_MAX + 1n)).toThrow(ProtocolError);
  });

  it('takes any bytes as a position only if its values spell exactly those bytes', () => {
    const valid = keyTypes.chain(boundOf).map((bound) => Buffer.from(positionOf(bound), 'latin1'));
    check(
      fc.property(damaged(valid), (input) => {
        const position = input.toString('latin1');
        const values = unlessRefused(() => {
          const { parts, after } = splitPosition(position);
          return [...parts.map(valueOfPart), after ? INF_MAX : INF_MIN];
        });
        if (values) expect(positionOf(values)).toBe(position);
      }),
      3000,
    );
  });

  it('gives a well-formed position or a ProtocolError for any encoded key', () => {
    check(
      fc.property(damaged(keyTypes.chain(boundOf).map(encode)), (input) => {
        const position = unlessRefused(() => encodedKeyPosition(input)) ?? '';
        expect(() => splitPosition(position).parts.map(valueOfPart)).not.toThrow();
      }),
      2000,
    );
  });
});
