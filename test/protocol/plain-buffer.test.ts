import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { INT64_MAX, INT64_MIN, MAX_CELL_VALUE_BYTES } from '../../src/protocol/limits.js';
import { decodeRows, encodeKey, encodeRows, joinRowParts, keyOfRow } from '../../src/protocol/plain-buffer.js';
import { INF_MAX, ProtocolError } from '../../src/protocol/values.js';
import { check, damaged, row, unlessRefused } from './arbitraries.js';
import { fromHex, readVectors, toRow, toValue } from './vectors.js';

const keys = readVectors('primary-keys');
const vectors = [...keys, ...readVectors('rows')];
const key = [{ name: 'id', value: 1n }];
const rowWith = (value) => ({ key, cells: [{ name: 'c', value }], deleted: false });

describe("against the official SDKs' bytes", () => {
  it.each(vectors)('encodes and decodes $name', (vector) => {
    expect(encodeRows([toRow(vector)]).toString('hex')).toBe(vector.hex);
    expect(decodeRows(fromHex(vector.hex))).toEqual([toRow(vector)]);
  });

  it.each(keys)('encodes $name from columns and values', ({ primaryKey, hex }) => {
    expect(encodeKey(primaryKey, primaryKey.map(toValue)).toString('hex')).toBe(hex);
  });

  it.each(vectors.filter(({ nodeHex }) => nodeHex))("accepts the Node SDK's padding after $name", (vector) => {
    expect(decodeRows(fromHex(vector.nodeHex))).toEqual([toRow(vector)]);
  });
});

describe('round trips', () => {
  it('gives back any rows', () => {
    check(
      fc.property(fc.array(row, { maxLength: 8 }), (rows) => {
        expect(decodeRows(encodeRows(rows))).toEqual(rows);
      }),
      200,
    );
  });

  it('writes no rows as no bytes', () => {
    expect(encodeRows([])).toHaveLength(0);
  });

  it('gives back cells of the largest size, and thousands of short ones', () => {
    const short = Array.from({ length: 3000 }, (_, index) => rowWith(`text number ${index}`));
    const rows = [rowWith('é'.repeat(MAX_CELL_VALUE_BYTES / 2)), ...short];
    expect(decodeRows(encodeRows(rows))).toEqual(rows);
  });

  it('leaves earlier results alone while it writes later ones', () => {
    const rows = Array.from({ length: 500 }, (_, index) => rowWith('x'.repeat(index * 3)));
    const encoded = rows.map((each) => encodeRows([each]));
    expect(encoded.flatMap(decodeRows)).toEqual(rows);
  });

  it('takes rows from a generator that encodes something itself', () => {
    function* rows() {
      for (const value of [1n, 2n]) yield rowWith(encodeKey(key, [value]));
    }
    expect(decodeRows(encodeRows(rows()))).toEqual([...rows()]);
  });

  it('fills the columns that a bound leaves open', () => {
    const [bound] = decodeRows(encodeKey([{ name: 'a' }, { name: 'b' }], [''], INF_MAX));
    expect(bound.key.map(({ value }) => value)).toEqual(['', INF_MAX]);
  });

  it('joins the parts of a row into the bytes of the whole row, and cuts out its key', () => {
    check(
      fc.property(row, fc.nat(6), fc.nat(6), ({ key, cells }, first, second) => {
        const cuts = [0, first, first + second];
        const parts = cuts.map((cut, index) => encodeRows([{ key, cells: cells.slice(cut, cuts[index + 1]) }]));
        const whole = encodeRows([{ key, cells }]);
        expect(joinRowParts(parts).toString('hex')).toBe(whole.toString('hex'));
        expect(keyOfRow(whole).toString('hex')).toBe(encodeRows([{ key, cells: [] }]).toString('hex'));
      }),
      200,
    );
  });
});

describe('misuse', () => {
  it.each([
    [INT64_MAX + 1n, /64 signed bits/],
    [INT64_MIN - 1n, /64 signed bits/],
    [null, /must be a string, bigint/],
    [new Date(0), /must be a string, bigint/],
    [() => 1, /must be a string, bigint/],
    [Symbol('mine'), /must be a string, bigint/],
  ])('refuses the value %s, and leaves nothing of it in the next result', (value, message) => {
    expect(() => encodeRows([rowWith(value)])).toThrow(ProtocolError);
    expect(() => encodeRows([rowWith(value)])).toThrow(message);
    expect(decodeRows(encodeRows([rowWith(1n)]))).toEqual([rowWith(1n)]);
  });
});

describe('damaged bytes', () => {
  const whole = fromHex(vectors.find(({ name }) => name === 'all types, timestamps').hex);

  it('notices every flipped bit', () => {
    for (let bit = 0; bit < whole.length * 8; bit++) {
      const flipped = Buffer.from(whole);
      flipped[bit >> 3] ^= 1 << (bit & 7);
      expect(() => decodeRows(flipped), `bit ${bit}`).toThrow(ProtocolError);
    }
  });

  it('notices a row cut short at any byte', () => {
    for (let length = 5; length < whole.length; length++) {
      expect(() => decodeRows(whole.subarray(0, length)), `length ${length}`).toThrow(ProtocolError);
    }
  });

  it('gives rows that encode to no more than their input, or a ProtocolError', () => {
    check(
      fc.property(damaged(fc.array(row, { maxLength: 2 }).map(encodeRows)), (input) => {
        const rows = unlessRefused(() => decodeRows(input)) ?? [];
        // One invalid byte of text becomes the three of U+FFFD.
        expect(encodeRows(rows).length).toBeLessThanOrEqual(3 * input.length);
        unlessRefused(() => keyOfRow(input));
        unlessRefused(() => joinRowParts([input, input]));
      }),
      3000,
    );
  });
});
