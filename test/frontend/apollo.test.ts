import { ApolloClient, ApolloLink, gql, HttpLink, InMemoryCache, NetworkStatus } from '@apollo/client';
import { GraphQLWsLink } from '@apollo/client/link/subscriptions';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { connectionLink, connectionPolicies } from '../../src/frontend/apollo.js';
import { describeChanges } from './changes-contract.js';
import {
  ALIASED,
  ALL,
  connectionOf,
  continuation,
  FIELDS,
  numbersOf,
  QUERIES,
  startItems,
  WITHOUT_FIGURES,
} from './items.js';
import { describePaging, describeSharedField, walk } from './paging-contract.js';
import * as posts from './posts.js';

let items: Awaited<ReturnType<typeof startItems>>;
beforeAll(async () => {
  items = await startItems();
});
afterAll(() => items.close());

const ITEMS = { FIELDS, DOCUMENTS: QUERIES, connectionOf };

function connect(uri, link = new HttpLink({ uri }), { FIELDS, DOCUMENTS: QUERIES, connectionOf } = ITEMS) {
  const cache = new InMemoryCache({ typePolicies: connectionPolicies(FIELDS) });
  const client = new ApolloClient({ link, cache });
  onTestFinished(() => client.stop());
  return {
    client,
    fetchAgain: (shape, variables) =>
      client.query({ query: gql(QUERIES[shape]), variables, fetchPolicy: 'network-only' }),
    async open(shape, variables) {
      const watched = client.watchQuery({ query: gql(QUERIES[shape] ?? shape), variables });
      await new Promise((resolve) => watched.subscribe(({ loading }) => loading || resolve(undefined)));
      const read = () => connectionOf(watched.getCurrentResult().data);
      const load = async (paging) => {
        await watched.fetchMore({ variables: paging });
        // Watchers hear of a cache write on a later tick.
        const cached = () => client.readQuery({ query: watched.query, variables });
        await vi.waitFor(() => expect(watched.getCurrentResult().data).toEqual(cached()), {
          interval: 2,
          timeout: 30_000,
        });
      };
      return { watched, read, load, more: (side, size) => load(continuation(read(), side, size)) };
    },
  };
}

describePaging(() => items, connect);
describeSharedField(() => items, connect);

function connectLive({ url, headers }, subscriptions) {
  const transport = ApolloLink.split(
    ({ operationType }) => operationType === 'subscription',
    new GraphQLWsLink(subscriptions),
    new HttpLink({ uri: url, headers }),
  );
  const { client, open } = connect(url, connectionLink().concat(transport), posts);
  return {
    client,
    open,
    mutate: (name, variables) => client.mutate({ mutation: gql(posts.DOCUMENTS[name]), variables }),
    follow(list) {
      const errors = [];
      const events = client.subscribe({ query: gql(posts.DOCUMENTS.changes), variables: { list } });
      const subscription = events.subscribe(({ error }) => error && errors.push(error.message));
      onTestFinished(() => subscription.unsubscribe());
      return errors;
    },
  };
}

describeChanges(connectLive);

describe('a live event', () => {
  let server: Awaited<ReturnType<typeof posts.startPosts>>;
  beforeAll(async () => {
    server = await posts.startPosts();
  });
  afterAll(() => server.close());
  const expectRows = (list, numbers) =>
    expect.poll(() => list.read() && numbersOf(list.read()), { interval: 5, timeout: 30_000 }).toEqual(numbers);

  async function start() {
    const board = await server.board([10]);
    const transport = posts.transportOf('graphql-ws', server.url, () => server.headers);
    const live = connectLive(server, transport);
    const list = await live.open('relation', { board: board.name, last: 9 });
    live.follow(list.read().list);
    return { ...live, board, list };
  }

  it('does not go through the whole cache, nor through other lists', async () => {
    const { client, open, board, list } = await start();
    await open('table', { key: (await server.board([1])).key, first: 9 });
    const [extract, modify] = ['extract', 'modify'].map((name) => vi.spyOn(client.cache, name));
    await board.add(20);
    await board.remove(10);
    await board.add(30);
    await expectRows(list, [20, 30]);
    expect(extract).not.toHaveBeenCalled();
    expect(modify.mock.calls.filter(([{ id }]) => !id.startsWith('BoardsRow:'))).toEqual([]);
  });

  it.each(['fetched', 'restored'])('reaches a copy of its list that was %s after it subscribed', async (how) => {
    const { client, open, board, list } = await start();
    const query = posts.DOCUMENTS.relation.replace('id posts(', 'id copy: posts(');
    const variables = { board: board.name, last: 9 };
    if (how === 'restored') {
      const other = connectLive(server, {});
      for (const one of ['relation', query]) await other.open(one, variables);
      client.cache.restore(JSON.parse(JSON.stringify(other.client.cache.extract())));
    }
    const { watched } = await open(query, variables);
    await board.add(20);
    await expectRows({ read: () => watched.getCurrentResult().data.boardsByKey.copy }, [10, 20]);
    if (how === 'fetched') await expectRows(list, [10, 20]);
  });

  it('reaches its list after the store was reset', async () => {
    const { client, board, list } = await start();
    await client.resetStore();
    await board.add(20);
    await expectRows(list, [10, 20]);
  });
});

it('delivers the page when figures under aliases ran out of budget', async () => {
  const { client } = connect(items.tight.url);
  const query = gql(`{ page: ${ALIASED} }`);
  expect((await client.query({ query, errorPolicy: 'all' })).error.errors).toHaveLength(3);
  expect(client.readQuery({ query }).page).toMatchObject(WITHOUT_FIGURES);
});

it('answers two aliases of one list with their own rows', async () => {
  const query = gql`{
    head: items(key: { g: { eq: "a" } }, first: 2) { nodes { id n } }
    tail: items(key: { g: { eq: "a" } }, last: 2) { nodes { id n } }
  }`;
  const { client } = connect(items.roomy.url);
  await client.query({ query });
  expect(Object.values(client.readQuery({ query })).map(numbersOf)).toEqual([
    [1, 2],
    [59, 60],
  ]);
});

it('drops an evicted row from the list, and has it back after a refetch of its page', async () => {
  const { client, open } = connect(items.roomy.url);
  const list = await open('root', { first: 2 });
  await list.more('end', 2);
  client.cache.evict({ id: client.cache.identify(list.read().nodes[1]) });
  await expect.poll(() => numbersOf(list.read()), { timeout: 30_000 }).toEqual([1, 3, 4]);
  await list.watched.refetch();
  expect(numbersOf(list.read())).toEqual([1, 2, 3, 4]);
});

describe.each([
  ['without places', (query) => query.replace('places', '')],
  ['with places', (query) => query],
])('a refetch %s', (name, select) => {
  let server: Awaited<ReturnType<typeof posts.startPosts>>;
  beforeAll(async () => {
    server = await posts.startPosts();
  });
  afterAll(() => server.close());
  const tens = Array.from({ length: 20 }, (_, at) => 10 * (at + 1));
  const loaded = tens.slice(5);
  const hasPlaces = name === 'with places';

  it.each([
    ['nothing has changed', [], [], loaded],
    ['there are new rows', [210, 220], [], [...loaded, 210, 220]],
    ['rows are gone', [], [180, 200], loaded.filter((n) => n !== 180 && n !== 200)],
    [
      'a page of new rows just meets the old',
      [1, 2, 3, 4, 5].map((n) => 200 + n),
      [],
      [...(hasPlaces ? loaded : []), 201, 202, 203, 204, 205],
    ],
    ['new rows would leave a gap', [1, 2, 3, 4, 5, 6].map((n) => 200 + n), [], [202, 203, 204, 205, 206]],
    ['a gap would lie among the old rows', [161, 162], [], [162, 170, 180, 190, 200]],
  ])('keeps the older pages unless there would be a gap: %s', async (_, added, removed, expected) => {
    const board = await server.board(tens);
    const link = new HttpLink({ uri: server.url, headers: server.headers });
    const list = await connect('', link, posts).open(select(posts.DOCUMENTS.table), { key: board.key, last: 5 });
    await list.more('start', 5);
    await list.more('start', 5);
    await Promise.all([...added.map((n) => board.add(n)), ...removed.map(board.remove)]);
    for (let polls = 0; polls < 2; polls++) {
      await list.watched.refetch();
      expect(numbersOf(list.read())).toEqual(expected);
    }
    await walk(list, 'start', 5);
    const all = [...tens, ...added].filter((n) => !removed.includes(n)).sort((a, b) => a - b);
    expect(list.read().edges.map(({ node }) => node.n)).toEqual(all);
  });
});

it('keeps the pages while it polls', async () => {
  const list = await connect(items.roomy.url).open('root', { key: { g: { eq: 'a' } }, last: 5 });
  await list.more('start', 5);
  await list.more('start', 5);
  const statuses = [];
  list.watched.subscribe(({ networkStatus }) => statuses.push(networkStatus));
  list.watched.startPolling(5);
  await vi.waitUntil(() => statuses.filter((one) => one === NetworkStatus.poll).length > 2, 30_000);
  list.watched.stopPolling();
  expect(numbersOf(list.read())).toEqual(ALL.slice(45));
});

it.each([
  ['takes a row out', (rows) => rows.toSpliced(2, 1), [1, 2, 4]],
  ['appends one', (rows, row) => [...rows, row], [1, 2, 3, 4, 60]],
  ['prepends one', (rows, row) => [row, ...rows], [60, 1, 2, 3, 4]],
  ['reorders them', (rows) => rows.toReversed(), [4, 3, 2, 1]],
  ['replaces them', (_, row) => [row], [60]],
])('lets cache.modify change a list that goes on growing: it %s', async (_, change, expected) => {
  const { client, open } = connect(items.roomy.url);
  const { data } = await client.query({ query: gql('{ itemsByKey(g: "a", n: 60) { id g n tag } }') });
  const list = await open('root', { first: 2 });
  await list.more('end', 2);
  client.cache.modify({
    fields: {
      items(existing, { toReference }) {
        const node = toReference(data.itemsByKey);
        const edge = { __typename: 'ItemsEdge', cursor: '', node };
        return { ...existing, nodes: change(existing.nodes, node), edges: change(existing.edges, edge) };
      },
    },
  });
  await expect.poll(() => numbersOf(list.read()), { timeout: 30_000 }).toEqual(expected);
  await list.more('end', 1);
  expect(list.read().edges.map(({ node }) => node.n)).toEqual([...expected, 5]);
});

it('keeps the rows when another query only counts the list', async () => {
  const { client, open } = connect(items.roomy.url);
  const list = await open('{ items(key: { g: { eq: "a" } }) { nodes { id n } } }', {});
  const { data } = await client.query({ query: gql('{ items(key: { g: { eq: "a" } }) { totalCount } }') });
  expect([data.items.totalCount, list.read().nodes.length]).toEqual([60, 20]);
});
