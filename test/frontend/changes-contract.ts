import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { encodeSince } from '../../src/data/tokens.js';
import { numbersOf } from './items.js';
import { walk } from './paging-contract.js';
import { connectionOf, DOCUMENTS, startPosts, TRANSPORTS, tokenFor, transportOf } from './posts.js';

const TENS = [10, 20, 30, 40, 50, 60];
const eventually = (read) => expect.poll(read, { interval: 5, timeout: 30_000 });

async function expectRows(list, numbers) {
  await eventually(() => list.read() && numbersOf(list.read())).toEqual(numbers);
  expect(list.read().edges.map(({ node }) => node.n)).toEqual(numbers);
}

/** Counts the client's queries. `hold` keeps the next answer of a kind back, once the gateway has given it. */
function watchNetwork(url) {
  const realFetch = fetch;
  const network = { queries: 0, gates: {} };
  const spy = vi.spyOn(globalThis, 'fetch').mockImplementation(async (address, init) => {
    const kind = address === url ? /^\s*(\w+)/.exec(JSON.parse(init.body).query)[1] : undefined;
    if (kind === 'query') network.queries++;
    const gate = network.gates[kind];
    delete network.gates[kind];
    const response = await realFetch(address, init);
    if (gate) await new Promise(gate);
    return response;
  });
  onTestFinished(() => spy.mockRestore());
  network.hold = (kind) => new Promise((answered) => Object.assign(network.gates, { [kind]: answered }));
  return network;
}

/**
 * What every client must do with searches and writes. `connect(posts, subscriptions)` gives a client with `open(shape, variables)`
 * as in the paging contract, `mutate(name, variables)`, and `follow(list)`, which gives the errors that the app hears.
 */
export function describeChanges(connect, prepare = async (_posts) => {}) {
  let posts: Awaited<ReturnType<typeof startPosts>>;
  beforeAll(async () => {
    posts = await startPosts();
    await prepare(posts);
  });
  afterAll(() => posts.close());

  async function start(numbers, transport = undefined) {
    const board = await posts.board(numbers);
    const network = watchNetwork(posts.url);
    const complaints = [vi.spyOn(console, 'warn'), vi.spyOn(console, 'error')];
    onTestFinished(() => {
      const calls = complaints.flatMap((spy) => spy.mock.calls);
      for (const spy of complaints) spy.mockRestore();
      expect(calls).toEqual([]);
    });
    const client = connect(posts, transport);
    const create = (n, more = {}, name = 'create') =>
      client.mutate(name, { input: { board: board.name, n, rank: n, text: 'plain', ...more } });
    const update = (n, input) => client.mutate('update', { key: { board: board.name, n }, input });
    const remove = (n) => client.mutate('remove', { key: { board: board.name, n } });
    return { board, key: board.key, network, client, create, update, remove };
  }

  describe('a search', () => {
    const orderBy = [{ field: 'rank', order: 'DESC' }];

    it('grows both ways from an offset, in its own order', async () => {
      const { client, key } = await start(TENS);
      const list = await client.open('search', { filter: key, orderBy, first: 2, offset: 2 });
      const top = await client.open('search', { filter: key, orderBy, first: 2 });
      await expectRows(list, [40, 30]);
      await list.more('end', 1);
      await walk(list, 'start', 1);
      await walk(list, 'end', 1);
      await expectRows(list, TENS.toReversed());
      await expectRows(top, [60, 50]);
    });

    it('keeps the scores and highlights of each text', async () => {
      const { client, board, key } = await start([]);
      const texts = ['green tea in a pot', 'tea tea tea', 'green', 'a pot of tea'];
      await Promise.all(texts.map((text, n) => board.add(n, text)));
      const lists = {};
      for (const text of ['tea', 'green']) lists[text] = await client.open('search', { filter: key, text, first: 1 });
      for (const [text, list] of Object.entries(lists)) {
        await walk(list, 'end', 1);
        const { edges, totalCount } = (await posts.query(DOCUMENTS.search, { filter: key, text })).postsSearch;
        expect(edges[0].highlights[0].parts).toContainEqual({ text, matched: true });
        expect(list.read()).toMatchObject({ totalCount, edges: edges.map(({ cursor, ...edge }) => edge) });
      }
    });
  });

  describe('a mutation', () => {
    it('puts a row in its place, but not beyond what is loaded, and takes one out, with no query', async () => {
      const { client, key, network, create, remove } = await start(TENS);
      const list = await client.open('table', { key, first: 2 });
      await list.more('end', 2);
      for (const n of [5, 15, 35, 55]) await create(n);
      await remove(20);
      await expectRows(list, [5, 10, 15, 30, 35, 40]);
      expect(network.queries).toBe(2);
      await walk(list, 'end', 2);
      await expectRows(list, [5, 10, 15, 30, 35, 40, 50, 55, 60]);
    });

    it('gives the new edge a cursor to read on from', async () => {
      const { client, key, create } = await start(TENS);
      const list = await client.open('index', { key, first: 3 });
      await create(15);
      await expectRows(list, [10, 15, 20, 30]);
      const data = await posts.query(DOCUMENTS.index, { key, first: 1, after: list.read().edges[1].cursor });
      expect(numbersOf(data.postsByRank)).toEqual([20]);
    });

    it('leaves each open list as a fresh query gives it, whatever is written', async () => {
      const { client, board, key, network, create, update, remove } = await start(TENS);
      const other = await posts.board([15, 35, 55]);
      const both = { board: { in: [board.name, other.name] } };
      const views = [
        ['table', { key, first: 2, filter: { text: { contains: 'LAIN', ignoreCase: true } } }],
        ['table', { key, last: 2, direction: 'BACKWARD' }],
        ['table', { key: { ...key, n: { gt: 15, lte: 45 } }, first: 50 }],
        ['table', { key: both, merge: true, direction: 'BACKWARD', first: 3 }],
        ['table', { key: other.key, first: 50 }],
        ['index', { key, last: 3 }],
        ['index', { key: both, merge: true, first: 3, filter: { not: { text: { eq: 'odd' } } } }],
        ['relation', { board: board.name, last: 2 }],
        ['relation', { board: other.name, last: 50 }],
      ];
      const lists = [];
      for (const [shape, variables] of views) lists.push(await client.open(shape, variables));
      const sideOf = (at) => (views[at][1].first ? 'end' : 'start');
      for (const at of [0, 3, 5]) await lists[at].more(sideOf(at), 2);
      const { queries } = network;

      const existing = new Set(TENS);
      const input = fc.record({ rank: fc.option(fc.nat(70)), text: fc.constantFrom('plain', 'odd') });
      const writes = fc.tuple(fc.nat(14), input, fc.nat(3));
      for (const [step, values, chance] of fc.sample(writes, { numRuns: 25, seed: 7 })) {
        const n = 5 * step;
        if (!existing.has(n)) await create(n, values).then(() => existing.add(n));
        else if (chance === 0) await remove(n).then(() => existing.delete(n));
        else await update(n, values);
      }
      const show = (rows) => rows.map(({ board, n, rank, text }) => `${board} ${n} ${rank} ${text}`);
      const wholes = [];
      for (const [at, [shape, variables]] of views.entries()) {
        const whole = show(
          connectionOf(await posts.query(DOCUMENTS[shape], { ...variables, first: 99, last: null })).nodes,
        );
        const part = (length) => (sideOf(at) === 'end' ? whole.slice(0, length) : whole.slice(whole.length - length));
        await vi.waitFor(
          () => expect(show(lists[at].read().nodes)).toEqual(part(lists[at].read().nodes.length)),
          30_000,
        );
        wholes.push(whole);
      }
      expect(network.queries).toBe(queries);
      for (const [at, list] of lists.entries()) {
        await walk(list, sideOf(at), 20);
        expect(show(list.read().nodes)).toEqual(wholes[at]);
        expect(show(list.read().edges.map(({ node }) => node))).toEqual(wholes[at]);
      }
    });

    it('places the rows of `many` that were written, and fills a list that was empty', async () => {
      const { client, board, key, network } = await start([1]);
      const list = await client.open('table', { key: { ...key, n: { gt: 1 } }, first: 5 });
      const rows = [3, 1, 2].map((n) => ({ input: { board: board.name, n } }));
      await client.mutate('many', { rows }).catch(() => undefined);
      await expectRows(list, [2, 3]);
      expect(network.queries).toBe(1);
    });

    it.each(['createBare', 'createId'])('reads the list again if the row lacks its fields: %s', async (name) => {
      const { client, key, create } = await start([10, 20]);
      const list = await client.open('table', { key, first: 5 });
      await create(15, {}, name);
      await expectRows(list, [10, 15, 20]);
    });

    it('is not undone by a page that was read before it', async () => {
      const { client, key, network, create, remove } = await start(TENS);
      const list = await client.open('table', { key, first: 2 });
      const [held, loading] = [network.hold('query'), list.more('end', 3)];
      const release = await held;
      await Promise.all([create(35), remove(40)]);
      release();
      await loading;
      await expectRows(list, [10, 20, 30, 35, 50]);
    });
  });

  describe.each(Object.keys(TRANSPORTS))('a live list over %s', (name) => {
    async function startLive(shape, variables, { headers = () => posts.headers, alter } = {}) {
      const transport = transportOf(name, posts.url, headers, alter);
      const started = await start(TENS, transport);
      const list = await started.client.open(shape, variables(started.board));
      return { ...started, transport, list, follow: () => started.client.follow(list.read().list) };
    }
    const chat = ({ name: board }) => ({ board, last: 2, filter: { text: { neq: 'odd' } } });

    it("follows others' writes from the moment that its page was read", async () => {
      const { board, list, follow, network } = await startLive('relation', chat);
      await board.add(70);
      follow();
      await expectRows(list, [50, 60, 70]);
      await Promise.all([board.add(15), board.add(80, 'odd'), board.change(50, { text: 'odd' }), board.remove(60)]);
      await board.add(65);
      await expectRows(list, [65, 70]);
      await board.change(70, { text: 'new' });
      await eventually(() => list.read().nodes[1].text).toBe('new');
      expect(network.queries).toBe(1);
      await walk(list, 'start', 20);
      await expectRows(list, [10, 15, 20, 30, 40, 65, 70]);
    });

    it('keeps the events that overtake a page', async () => {
      const { board, list, follow, network, transport } = await startLive('table', ({ key }) => ({ key, last: 2 }));
      follow();
      const [held, loading] = [network.hold('query'), list.more('start', 3)];
      const release = await held;
      await Promise.all([board.add(25), board.remove(30), board.change(40, { text: 'new' })]);
      const { id } = (await board.add(70)).createPosts.node;
      await eventually(() => transport.events.some((event) => event?.id === id)).toBe(true);
      release();
      await loading;
      await expectRows(list, [20, 25, 40, 50, 60, 70]);
      await eventually(() => list.read().nodes[2].text).toBe('new');
      expect(transport.sent).toHaveLength(1);
    });

    it('keeps the event that overtakes the answer to a mutation', async () => {
      const { board, list, follow, network, create } = await startLive('relation', chat);
      follow();
      const [held, writing] = [network.hold('mutation'), create(70)];
      const release = await held;
      await board.remove(70);
      await board.add(80);
      await expectRows(list, [50, 60, 80]);
      release();
      await writing;
      await board.add(90);
      await expectRows(list, [50, 60, 80, 90]);
    });

    it("goes on from its last event's since when the gateway shuts down", async () => {
      const { board, list, follow, network, transport } = await startLive('relation', chat);
      const errors = follow();
      await board.add(70);
      await expectRows(list, [50, 60, 70]);
      let last: string;
      await posts.replaceGateway(async (query) => {
        await query(DOCUMENTS.create, { input: { board: board.name, n: 80, text: 'plain' } });
        last = transport.events.findLast(Boolean).since;
      });
      await expectRows(list, [50, 60, 70, 80]);
      expect([transport.sent.at(-1).since, network.queries, errors]).toEqual([last, 1, []]);
    });

    it('goes on with a new token when its own expires', async () => {
      let lifetime = 1;
      const headers = async () => ({ authorization: `Bearer ${await tokenFor(lifetime)}` });
      const { board, list, follow, transport } = await startLive('relation', chat, { headers });
      const errors = follow();
      await eventually(() => transport.sent.length).toBeGreaterThan(1);
      lifetime = 3600;
      await board.add(70);
      await expectRows(list, [50, 60, 70]);
      expect(errors).toEqual([]);
    });

    it('starts again on RESET, and stays live', async () => {
      let isFirst = true;
      const alter = (variables) => (isFirst ? { ...variables, since: encodeSince({ time: 1, access: 0 }) } : variables);
      const { board, list, follow, transport } = await startLive('relation', chat, { alter });
      await list.more('start', 2);
      await Promise.all([board.remove(30), board.add(70), board.add(80), board.add(90)]);
      follow();
      await eventually(() => transport.events.some((event) => event?.kind === 'RESET')).toBe(true);
      isFirst = false;
      await expectRows(list, [80, 90]);
      await board.add(95);
      await expectRows(list, [80, 90, 95]);
      await walk(list, 'start', 20);
      await expectRows(list, [10, 20, 40, 50, 60, 70, 80, 90, 95]);
    });

    it('gives the app an error that trying again would not mend', async () => {
      const { follow, transport } = await startLive('index', ({ key }) => ({ key, first: 2 }));
      const errors = follow();
      await eventually(() => errors.join()).toContain('Indexes are not live');
      expect(transport.sent).toHaveLength(1);
    });
  });
}
