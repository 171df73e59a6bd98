import fc from 'fast-check';
import { expect, it } from 'vitest';
import { crc8, crc8Byte } from '../../src/protocol/plain-buffer-format.js';
import { bytes, check } from './arbitraries.js';

const viewOf = (content) => new DataView(content.buffer, content.byteOffset, content.length);

it('gives the standard check value of CRC-8 with polynomial 7', () => {
  expect(crc8(0, viewOf(Buffer.from('123456789')), 0, 9)).toBe(0xf4);
});

it('gives the same checksum four bytes at a time as one by one', () => {
  check(
    fc.property(bytes, fc.nat(255), fc.nat(5), (content, initial, start) => {
      expect(crc8(initial, viewOf(content), start, content.length)).toBe(
        content.subarray(start).reduce(crc8Byte, initial),
      );
    }),
  );
});

it('gives the same checksum for long values, which it folds first', () => {
  const lengths = fc.oneof(fc.integer({ min: 1010, max: 1030 }), fc.integer({ min: 1000, max: 20_000 }));
  const long = lengths.chain((length) => fc.uint8Array({ minLength: length, maxLength: length }));
  check(
    fc.property(long, fc.nat(255), fc.nat(5), (content, initial, start) => {
      expect(crc8(initial, viewOf(content), start, content.length)).toBe(
        content.subarray(start).reduce(crc8Byte, initial),
      );
    }),
  );
});
