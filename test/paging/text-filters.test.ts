import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TextSearch } from '../../src/data/rows/text-search.js';
import { codesOf, readPage, rowsOf, useStack } from './harness.js';

const NOTES = ['Gift wrap', 'a gift', 'Straße', 'ΟΔΟΣΤΡΩΜΑ', 'café', 'cafe'];
const LONG = `${'a'.repeat(4500)}b${'a'.repeat(4499)}`;

describe('filters on text', () => {
  const stack = useStack({
    tables: {
      notes: { rows: rowsOf('Key', NOTES.length, (n) => ({ note: NOTES[n - 1] })) },
      large: { rows: rowsOf('p', 3, (n) => ({ note: 'a'.repeat(100_000) + (n === 2 ? LONG : '') })) },
    },
    config: { tables: { notes: { columns: { note: 'string' } }, large: { columns: { note: 'string' } } } },
  });

  it.each([
    ['note: { contains: "gift" }', [2]],
    ['note: { contains: "gift", ignoreCase: false }', [2]],
    ['note: { contains: "gift", ignoreCase: true }', [1, 2]],
    ['note: { eq: "STRASSE", ignoreCase: true }', [3]],
    ['note: { startsWith: "οδος", ignoreCase: true }', [4]],
    ['note: { in: ["CAFÉ", "A GIFT"], ignoreCase: true }', [2, 5]],
    ['note: { neq: "CAFE", ignoreCase: true }', [1, 2, 3, 4, 5]],
    ['note: { lt: "a", ignoreCase: true }', [1, 3]],
    ['p: { eq: "kEY", ignoreCase: true }', [1, 2, 3, 4, 5, 6]],
    ['and: [{ note: { contains: "GIFT", ignoreCase: true } }, { note: { contains: "G" } }]', [1]],
  ])('%s matches %j', async (filter, expected) => {
    expect((await readPage(stack, 'notes', { filter: `{ ${filter} }` })).ns).toEqual(expected);
  });

  it('takes ignoreCase alone for an unset variable', async () => {
    const answer = await stack.query('{ notes(filter: { note: { ignoreCase: true } }) { nodes { n } } }');
    expect(codesOf(answer)).toEqual(['BAD_USER_INPUT']);
  });

  it('finds a long needle in repetitive cells', async () => {
    expect((await readPage(stack, 'large', { filter: `{ note: { contains: "${LONG}" } }` })).ns).toEqual([2]);
  });
});

it('finds each of many needles just where "includes" does', () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'a', 'b', '\0', '😀'), maxLength });
  const property = fc.property(fc.array(text(5), { minLength: 3 }), fc.array(text(30)), (needles, texts) => {
    const search = new TextSearch();
    const tests = needles.map((needle) => search.add(needle));
    for (const one of texts) expect(tests.map((test) => test(one))).toEqual(needles.map((part) => one.includes(part)));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
