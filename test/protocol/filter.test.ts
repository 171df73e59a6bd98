import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countFilterNodes, decodeFilter, encodeFilter } from '../../src/protocol/filter.js';
import { INF_MAX, ProtocolError } from '../../src/protocol/values.js';
import { check, damaged, text, unlessRefused, value } from './arbitraries.js';
import { fromHex, readVectors, toFilter } from './vectors.js';

const leaf = fc.record({
  type: fc.constant('FT_SINGLE_COLUMN_VALUE'),
  comparator: fc.constantFrom('CT_EQUAL', 'CT_NOT_EQUAL', 'CT_GREATER_THAN', 'CT_LESS_EQUAL', 'CT_NOT_EXIST'),
  columnName: text,
  columnValue: value,
  filterIfMissing: fc.boolean(),
  latestVersionOnly: fc.boolean(),
});
const { filter } = fc.letrec((tie) => ({
  filter: fc.oneof(
    { maxDepth: 3 },
    leaf,
    fc.record({ type: fc.constant('FT_COLUMN_PAGINATION'), offset: fc.integer(), limit: fc.integer() }),
    fc.record({
      type: fc.constant('FT_COMPOSITE_COLUMN_VALUE'),
      combinator: fc.constantFrom('LO_NOT', 'LO_AND', 'LO_OR'),
      subFilters: fc.array(tie('filter'), { maxLength: 3 }),
    }),
  ),
}));

const vectors = readVectors('filters');
const equalsOne = toFilter(vectors[0].filter);
const negated = (times) =>
  times === 0
    ? equalsOne
    : { type: 'FT_COMPOSITE_COLUMN_VALUE', combinator: 'LO_NOT', subFilters: [negated(times - 1)] };

it.each(vectors)("matches the official SDKs' bytes for $name", (vector) => {
  expect(encodeFilter(toFilter(vector.filter)).toString('hex')).toBe(vector.hex);
  expect(decodeFilter(fromHex(vector.hex))).toEqual(toFilter(vector.filter));
});

it('gives back any filter', () => {
  check(
    fc.property(filter, (original) => {
      expect(decodeFilter(encodeFilter(original))).toEqual(original);
    }),
  );
});

it('counts composites as nodes', () => {
  expect(countFilterNodes({ ...negated(1), combinator: 'LO_AND', subFilters: [negated(2), equalsOne] })).toBe(5);
});

describe('damaged bytes', () => {
  it('refuses nesting deep enough to threaten the stack', () => {
    expect(decodeFilter(encodeFilter(negated(31)))).toEqual(negated(31));
    expect(() => decodeFilter(encodeFilter(negated(300)))).toThrow('nested too deeply');
  });

  it('refuses a comparison with INF_MAX', () => {
    expect(() => decodeFilter(encodeFilter({ ...equalsOne, columnValue: INF_MAX }))).toThrow(ProtocolError);
  });

  it.each([
    ['type', '0809121408011201631a0900010000000000000020012801'],
    ['comparator', '0801121408091201631a0900010000000000000020012801'],
    ['combinator', '080212020809'],
  ])('refuses an unknown %s', (_, hex) => {
    expect(() => decodeFilter(fromHex(hex))).toThrow(ProtocolError);
  });

  it('gives a filter that survives a round trip, or a ProtocolError', () => {
    check(
      fc.property(damaged(filter.map(encodeFilter)), (input) => {
        const decoded = unlessRefused(() => decodeFilter(input));
        if (decoded) expect(decodeFilter(encodeFilter(decoded))).toEqual(decoded);
      }),
      3000,
    );
  });
});
