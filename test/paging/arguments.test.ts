import { describe, expect, it } from 'vitest';
import { askPage, codesOf, numbers, readPage, rowsOf, useStack } from './harness.js';

const SIZES = [20, 20n, 20.5, 'twenty', true, undefined];
const stackOptions = {
  tables: { t: { rows: rowsOf('a', 30, (n) => ({ size: SIZES[n - 1], tag: n < 3 ? 1n : 'x' })) } },
  config: { tables: { t: { columns: { size: 'double', tag: 'string' } } } },
};

describe('the arguments of a connection', () => {
  const stack = useStack(stackOptions);

  it('gives the first 20 rows with no size, or the last 20 if only "before" is given', async () => {
    const { cursors } = await readPage(stack, 't', { first: 30 });
    expect((await readPage(stack, 't', { first: null, last: null })).ns).toEqual(numbers(1, 20));
    expect((await readPage(stack, 't', { before: cursors[29] })).ns).toEqual(numbers(10, 29));
    expect((await readPage(stack, 't', { after: cursors[0], before: cursors[29] })).ns).toEqual(numbers(2, 21));
  });

  it('takes a null argument or bound for one that is not given', async () => {
    const nulls = { key: null, range: null, filter: null, direction: null, timeRange: null, before: null };
    const bounds = {
      key: '{p: {gte: null}}',
      range: '{from: null}',
      filter: '{size: {lt: null}}',
      timeRange: '{end: null}',
    };
    for (const args of [nulls, bounds]) expect((await readPage(stack, 't', args)).ns).toEqual(numbers(1, 20));
  });

  describe('when misused', () => {
    it.each([
      [{ first: 1, last: 1 }, 'BAD_USER_INPUT', 'not both'],
      [{ first: -1 }, 'BAD_USER_INPUT', 'cannot be negative'],
      [{ last: 1001 }, 'LIMIT_EXCEEDED', 'limits.pageSize'],
      [{ key: '{n: {eq: 1}}' }, 'BAD_USER_INPUT', /"filter".*index/],
      [{ key: '{p: {gte: "a"}, n: {eq: 1}}' }, 'BAD_USER_INPUT', /"filter".*index/],
      [{ key: `{p: {in: ["a", "b"]}, n: {in: [${numbers(1, 51)}]}}` }, 'LIMIT_EXCEEDED', '102 separate reads'],
      [{ range: '{from: {n: 1}}' }, 'BAD_USER_INPUT', 'names "n" but not "p"'],
      [{ timeRange: '{at: 1, end: 2}' }, 'BAD_USER_INPUT', 'not both'],
      [{ key: '{p: {eq: "a"}, n: {eq: "9223372036854775808"}}' }, 'BAD_USER_INPUT', '64-bit'],
    ])('refuses %o before any read', async (args, code, message) => {
      const answer = await askPage(stack, 't', args);
      expect(codesOf(answer)).toEqual([code]);
      expect(answer.errors[0].message).toMatch(message);
      expect(answer.reads).toEqual([]);
    });

    it.each([
      ['String', 'key: {p: {eq: $v}}'],
      ['[String!]', 'key: {p: {in: $v}}'],
      ['BigInt', 'key: {p: {eq: "a"}, n: {eq: $v}}'],
      ['String', 'filter: {tag: {eq: $v}}'],
      ['[String!]', 'filter: {tag: {in: $v}}'],
      ['String', 'filter: {not: {or: [{tag: {eq: $v}}]}}'],
    ])('refuses an unset or null %s in %s, interpreted and compiled', async (type, argument) => {
      const document = `query ($v: ${type}) { t(${argument}) { nodes { n } } }`;
      for (const variables of [{}, {}, { v: null }]) {
        const answer = await stack.query(document, variables);
        expect(answer).toMatchObject({ data: { t: null }, reads: [] });
        expect(codesOf(answer)).toEqual(['BAD_USER_INPUT']);
        expect(answer.errors[0].message).toContain('Is a variable unset?');
      }
    });

    it.each([
      ['String', 'key: {p: {eq: $v, gte: "a"}}'],
      ['BigInt', 'key: {p: {eq: "a"}, n: {gte: $v}}'],
      ['String', 'filter: {tag: {eq: $v, neq: "z"}}'],
      ['StringKeyComparison', 'key: {p: $v}'],
      ['TFilter', 'filter: {not: $v}'],
      ['String', 'range: {from: {p: $v}}'],
    ])('answers alike, interpreted and compiled, for an unset %s in %s', async (type, argument) => {
      const document = `query ($v: ${type}) { t(${argument}) { nodes { n } } }`;
      const [interpreted, compiled] = [await stack.query(document, {}), await stack.query(document, {})];
      expect([compiled.data, codesOf(compiled)]).toEqual([interpreted.data, codesOf(interpreted)]);
    });

    it('refuses a JSON number that has been rounded', async () => {
      const document = 'query ($n: BigInt) { t(key: {p: {eq: "a"}, n: {eq: $n}}) { nodes { n } } }';
      expect(codesOf(await stack.query(document, { n: 2 ** 53 }))).toEqual(['BAD_USER_INPUT']);
    });
  });
});

describe('cells of the wrong type', () => {
  const stack = useStack(stackOptions);

  it('are null, with one error for each column and connection', async () => {
    const document = '{ a: t(first: 6) { nodes { size tag } } b: t(first: 6) { nodes { tag } } }';
    for (const answer of [await stack.query(document), await stack.query(document)]) {
      expect(answer.data.a.nodes.map(({ size }) => size)).toEqual([20, 20, 20.5, null, null, null]);
      expect(answer.data.a.nodes.map(({ tag }) => tag)).toEqual([null, null, 'x', 'x', 'x', 'x']);
      expect(codesOf(answer)).toEqual(Array(3).fill('COLUMN_TYPE_MISMATCH'));
      expect(answer.errors.map(({ path }) => path.join('.')).sort()).toEqual([
        'a.nodes.0.tag',
        'a.nodes.3.size',
        'b.nodes.0.tag',
      ]);
    }
  });

  it.each([
    ['{size: {eq: 20}}', [1, 2]],
    ['{size: {neq: 20}}', [3]],
    ['{size: {isNull: false}}', [1, 2, 3, 4, 5]],
    ['{size: {isNull: true}}', [6]],
    ['{not: {size: {gte: 20}}}', [4, 5, 6]],
  ])('fail every comparison but are not missing: %s', async (filter, ns) => {
    expect((await readPage(stack, 't', { key: '{p: {eq: "a"}, n: {lte: 6}}', filter })).ns).toEqual(ns);
  });
});
