import { describe, expect, it } from 'vitest';
import { askPage, codesOf, numbers, readAllPages, readPage, rowsOf, SERVERS, useStack } from './harness.js';

const BIG = [2n ** 53n, 2n ** 53n + 1n, 2n ** 53n + 2n];
const BODY = 'x'.repeat(200 * 1024);
const key = '{p: {eq: "a"}}';

describe.each(SERVERS)('faults that users report of other gateways, on the %s server', (_, awkward) => {
  const stack = useStack({
    awkward,
    tables: {
      ten: { rows: [...rowsOf('a', 10), ...rowsOf('b', 10)] },
      forty: { columns: [{ name: 'hit', type: 'BOOLEAN' }], rows: rowsOf('a', 40, (n) => ({ hit: n > 37 })) },
      big: { rows: BIG.map((n) => ({ key: { p: 'a', n } })) },
      pairs: {
        key: ['p', 'q'].map((name) => ({ name, type: 'STRING' })),
        rows: [{ key: { p: 'a:b', q: 'c' } }, { key: { p: 'a', q: 'b:c' } }],
      },
      heavy: { columns: [{ name: 'body', type: 'STRING' }], rows: rowsOf('a', 30, () => ({ body: BODY })) },
    },
  });
  const ten = (args) => readPage(stack, 'ten', { key, ...args });
  const cursorOf = async (n) => (await ten({ first: 10 })).cursors[n - 1];

  it('finds the 3 matches at the end of 40 rows, and offers no next page', async () => {
    const page = await readPage(stack, 'forty', { first: 10, filter: '{hit: {eq: true}}' });
    expect(page).toMatchObject({ ns: [38, 39, 40], hasNextPage: false });
  });

  it('offers no next page after a last page that is exactly full', async () => {
    const pages = await readAllPages(stack, 'ten', { key, first: 5 });
    expect(pages).toMatchObject([
      { ns: numbers(1, 5), hasNextPage: true },
      { ns: numbers(6, 10), hasNextPage: false },
    ]);
  });

  it('keeps the order of the rows under "last"', async () => {
    expect(await ten({ last: 3 })).toMatchObject({ ns: [8, 9, 10], hasPreviousPage: true, hasNextPage: false });
  });

  it('offers no previous page once "before" has reached the start', async () => {
    const page = await ten({ last: 2, before: await cursorOf(3) });
    expect(page).toMatchObject({ ns: [1, 2], hasPreviousPage: false, hasNextPage: true });
  });

  it('takes "after: null" for no cursor', async () => {
    expect(await ten({ first: 2, after: null })).toMatchObject({ ns: [1, 2], hasPreviousPage: false });
  });

  it('refuses a cursor from another partition', async () => {
    const answer = await askPage(stack, 'ten', { key: '{p: {eq: "b"}}', after: await cursorOf(3) });
    expect(codesOf(answer)).toEqual(['BAD_CURSOR']);
    expect(answer.errors[0].message).toContain('a different "p"');
    expect(answer.reads).toEqual([]);
  });

  it('gives no edges and no error behind a cursor that stands on the bound', async () => {
    const args = { key: '{p: {eq: "a"}, n: {gte: 5}}', direction: 'BACKWARD', after: await cursorOf(5) };
    expect(await ten(args)).toMatchObject({ ns: [], hasNextPage: false, endCursor: null, reads: [] });
  });

  it.each(['first', 'last'])('keeps apart keys above 2^53, one per page under "%s"', async (size) => {
    const pages = await readAllPages(stack, 'big', { [size]: 1 });
    const expected = BIG.map((n) => [{ n: String(n) }]);
    expect(pages.map(({ nodes }) => nodes)).toEqual(size === 'first' ? expected : expected.reverse());
  });

  it('gives different ids and cursors to keys that would join to the same text', async () => {
    const { nodes, cursors } = await readPage(stack, 'pairs', { first: 2 }, 'id');
    expect(new Set(nodes.map(({ id }) => id)).size).toBe(2);
    expect(new Set(cursors).size).toBe(2);
  });

  it("fills a page that is larger than the service's 4 MB", async () => {
    const page = await readPage(stack, 'heavy', { first: 30 }, 'n body');
    expect(page.ns).toEqual(numbers(1, 30));
    expect(page.nodes.every(({ body }) => body === BODY)).toBe(true);
    expect(page.hasNextPage).toBe(false);
  });
});
