import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compareValues, sizeOfValue, typeOfValue } from '../../src/protocol/values.js';
import { check, text } from './arbitraries.js';

it('orders strings by their UTF-8 bytes', () => {
  check(
    fc.property(text, text, (a, b) => {
      expect(Math.sign(compareValues(a, b))).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
    }),
    3000,
  );
});

it.each([
  ['\uffff', '😀', 'STRING', 3],
  [2n ** 53n, 2n ** 53n + 1n, 'INTEGER', 8],
  [-0.5, 0.25, 'DOUBLE', 8],
  [false, true, 'BOOLEAN', 1],
  [Uint8Array.of(0x7f, 0xff), Uint8Array.of(0x80), 'BINARY', 2],
])('puts %s before %s, as a %s of %i bytes', (low, high, type, size) => {
  expect(compareValues(low, high)).toBeLessThan(0);
  expect(compareValues(high, low)).toBeGreaterThan(0);
  expect(compareValues(low, low)).toBe(0);
  expect([typeOfValue(low), sizeOfValue(low)]).toEqual([type, size]);
});
