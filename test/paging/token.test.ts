import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { decodeToken, encodeToken } from '../../src/data/tokens.js';
import { askPage, codesOf, numbers, readPage, rowsOf, SERVERS, useStack } from './harness.js';

const RUNS = { seed: 3, numRuns: 400 };
const SETUP = {
  tables: {
    t: {
      columns: [{ name: 'tag', type: 'STRING' }],
      indexes: [{ name: 'by_tag', key: ['tag'] }],
      rows: ['', 'a', 'b', 'c\0'].flatMap((p) => rowsOf(p, 8, () => ({ tag: 'x' }))),
    },
    other: { rows: rowsOf('a', 2) },
  },
};
const RANGE = '{from: {p: "a", n: 5}, until: {p: "b", n: 4}}';
const IN_RANGE = ['a5', 'a6', 'a7', 'a8', 'b1', 'b2', 'b3'];

// The bytes that mean something in a token: type tags, escapes, the end of the key space, and kinds.
const byte = fc.oneof(fc.constantFrom(0, 1, 2, 3, 0x10, 0x11, 0x12, 0x18, 0x19, 0x61, 0x62, 0xff), fc.nat(255));
const edits = fc.array(fc.tuple(fc.nat(80), fc.constantFrom(0, 1, 1, 1, 9, 99), fc.array(byte, { maxLength: 2 })), {
  minLength: 1,
  maxLength: 2,
});

function edited(bytes, list) {
  const result = [...bytes];
  for (const [at, removed, added] of list) result.splice(at % (result.length + 1), removed, ...added);
  return Buffer.from(result);
}

const damaged = (tokens) =>
  fc
    .oneof(
      fc.string({ unit: 'binary' }),
      fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64url')),
      fc
        .tuple(fc.constantFrom(...tokens), edits)
        .map(([text, list]) => edited(Buffer.from(text, 'base64url'), list).toString('base64url')),
      fc
        .tuple(fc.constantFrom(...tokens), edits)
        .map(([text, list]) => edited(Buffer.from(text), list).toString('latin1')),
    )
    .filter((text) => !tokens.includes(text));

/** Tokens whose checksum and owner are right, and whose kind or payload is not the gateway's. */
const forged = (tokens) =>
  fc
    .tuple(fc.constantFrom(...tokens.map(decodeToken)), edits, fc.option(byte, { freq: 2 }), fc.boolean())
    .map(([token, list, kind, keepsKind]) => {
      const payload = edited(Buffer.from(token.payload, 'latin1'), list).toString('latin1');
      return encodeToken({ tag: token.tag, kind: (keepsKind ? null : kind) ?? token.kind, payload });
    });

describe.each(SERVERS)('cursors, on the %s server', (_, awkward) => {
  const stack = useStack({ awkward, ...SETUP });
  const cursors = [];
  beforeAll(async () => {
    const tight = await stack.gatewayWith({ capacityUnits: 1 });
    const nothing = { key: '{p: {in: ["a", "b"]}}', filter: '{tag: {eq: "none"}}' };
    const pages = [
      await readPage(stack, 't', { first: 32 }),
      await readPage(stack, 't', { range: RANGE, first: 2 }),
      await readPage(stack, 't', { range: RANGE, last: 2 }),
      await readPage(tight, 't', { ...nothing, first: 2 }),
      await readPage(tight, 't', { ...nothing, last: 2 }),
    ];
    cursors.push(...pages.flatMap(({ startCursor, endCursor }) => [startCursor, endCursor]).filter(Boolean));
  });
  const ask = (cursor, paging, direction) =>
    stack.query(
      `query ($cursor: String, $direction: Direction) { t(range: ${RANGE}, ${paging}: $cursor, direction: $direction) { nodes { p n } } }`,
      { cursor, direction },
    );
  const pagings = fc.constantFrom('first: 9, after', 'last: 9, before', 'first: 9, before');
  const directions = fc.constantFrom('FORWARD', 'BACKWARD');

  it('are URL-safe, and of all three kinds here', () => {
    for (const cursor of cursors) expect(cursor).toMatch(/^[\w-]+$/);
    expect(new Set(cursors.map((cursor) => decodeToken(cursor).kind)).size).toBe(3);
  });

  it('are refused with no read when damaged', () =>
    fc.assert(
      fc.asyncProperty(damaged(cursors), pagings, directions, async (...args) => {
        const answer = await ask(...args);
        expect([codesOf(answer), answer.reads]).toEqual([['BAD_CURSOR'], []]);
      }),
      { ...RUNS, numRuns: 100 },
    ));

  it('are refused or clamped to the range when forged', async () => {
    let accepted = 0;
    await fc.assert(
      fc.asyncProperty(forged(cursors), pagings, directions, async (cursor, paging, direction) => {
        const answer = await ask(cursor, paging, direction);
        expect(codesOf(answer)).toEqual(answer.data.t ? [] : ['BAD_CURSOR']);
        if (!answer.data.t) return;
        accepted++;
        const rows = answer.data.t.nodes.map(({ p, n }) => p + n);
        expect(IN_RANGE.join()).toContain((direction === 'FORWARD' ? rows : rows.reverse()).join());
      }),
      RUNS,
    );
    expect(accepted).toBeGreaterThan(40);
  });

  it('are refused by another table, by an index, and when they are ids', async () => {
    const { nodes, endCursor } = await readPage(stack, 't', { first: 1 }, 'id');
    for (const [field, after] of [
      ['other', endCursor],
      ['byTag', endCursor],
      ['t', nodes[0].id],
      ['t', ''],
    ]) {
      expect(codesOf(await askPage(stack, field, { after }))).toEqual(['BAD_CURSOR']);
    }
  });

  it('work on a gateway that did not make them', async () => {
    const { endCursor } = await readPage(stack, 't', { first: 3 });
    expect((await readPage(await stack.gatewayWith({}), 't', { first: 3, after: endCursor })).ns).toEqual(
      numbers(4, 6),
    );
  });
});

describe('ids', () => {
  const stack = useStack(SETUP);
  const ids = [];
  beforeAll(async () => {
    for (const args of [{ last: 2 }, { first: 2 }, { first: 2, timeRange: '{start: 1}' }]) {
      ids.push(...(await readPage(stack, 't', args, 'id')).nodes.map(({ id }) => id));
    }
  });
  const ask = (id) => stack.query('query ($id: ID!) { node(id: $id) { ... on TRow { p n } } }', { id });

  it('are the same through an index, and different under a time range', async () => {
    expect((await readPage(stack, 'byTag', { first: 2 }, 'id')).nodes.map(({ id }) => id)).toEqual(ids.slice(2, 4));
    expect(new Set(ids).size).toBe(6);
  });

  it('are refused with no read when damaged', () =>
    fc.assert(
      fc.asyncProperty(damaged(ids), async (id) => {
        const answer = await ask(id);
        expect([codesOf(answer), answer.reads]).toEqual([['BAD_USER_INPUT'], []]);
      }),
      { ...RUNS, numRuns: 100 },
    ));

  it('give a row, null or a refusal when forged', async () => {
    const outcomes = new Set();
    await fc.assert(
      fc.asyncProperty(forged(ids), async (id) => {
        const answer = await ask(id);
        outcomes.add(codesOf(answer)[0] ?? (answer.data.node ? 'a row' : 'null'));
        expect(['a row', 'null', 'BAD_USER_INPUT']).toEqual(expect.arrayContaining([...outcomes]));
      }),
      RUNS,
    );
    expect(outcomes.size).toBe(3);
  });
});
