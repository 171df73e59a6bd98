import { Client, fetchExchange, subscriptionExchange } from '@urql/core';
import { cacheExchange } from '@urql/exchange-graphcache';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { connectionCache } from '../../src/frontend/urql.js';
import { describeChanges } from './changes-contract.js';
import { ALIASED, connectionOf, continuation, FIELDS, QUERIES, startItems, WITHOUT_FIGURES } from './items.js';
import { describePaging, describeSharedField } from './paging-contract.js';
import * as posts from './posts.js';

let items: Awaited<ReturnType<typeof startItems>>;
beforeAll(async () => {
  items = await startItems();
});
afterAll(() => items.close());

const ITEMS = { FIELDS, DOCUMENTS: QUERIES, connectionOf };

function connect(url, { headers, subscriptions, isBare } = {}, { FIELDS, DOCUMENTS: QUERIES, connectionOf } = ITEMS) {
  const lists = connectionCache(FIELDS);
  const subscribing = subscriptionExchange({
    forwardSubscription: (request) => ({
      subscribe: (sink) => ({ unsubscribe: subscriptions.subscribe(request, sink) }),
    }),
  });
  const exchanges = [cacheExchange(lists), ...(isBare ? [] : [lists.exchange]), fetchExchange, subscribing];
  const client = new Client({ url, exchanges, preferGetMethod: false, fetchOptions: { headers } });
  return {
    mutate: (name, variables) => client.mutation(QUERIES[name], variables).toPromise(),
    follow(list) {
      const errors = [];
      const events = client.subscription(QUERIES.changes, { list });
      onTestFinished(events.subscribe(({ error }) => error && errors.push(error.message)).unsubscribe);
      return errors;
    },
    fetchAgain: (shape, variables) =>
      client.query(QUERIES[shape] ?? shape, variables, { requestPolicy: 'network-only' }),
    // As useQuery does, this follows one operation at a time, and moves to another when the variables change.
    async open(shape, variables) {
      const current = {};
      onTestFinished(() => current.subscription.unsubscribe());
      const load = (paging) =>
        new Promise((resolve, reject) => {
          current.subscription?.unsubscribe();
          current.subscription = client
            .query(QUERIES[shape] ?? shape, { ...variables, ...paging })
            .subscribe((result) => {
              current.data = result.data;
              if (result.error) reject(result.error);
              else resolve(undefined);
            });
        });
      await load({});
      const read = () => connectionOf(current.data);
      return { read, load, more: (side, size) => load(continuation(read(), side, size)) };
    },
  };
}

describePaging(() => items, connect);
describeSharedField(() => items, connect);
describeChanges(({ url, headers }, subscriptions) => connect(url, { headers, subscriptions }, posts));

const SELECTIONS = {
  nodes: 'nodes { id n } pageInfo { hasNextPage endCursor }',
  edges: 'edges { node { id n } } pageInfo { hasNextPage endCursor }',
  'edges with other fields': 'edges { cursor node { id n tag } } pageInfo { hasNextPage endCursor }',
  'nodes with no cursor': 'nodes { id n }',
  'a cursor alone': 'pageInfo { endCursor }',
};
const select = (name) => `query ($key: ItemsKeyCondition, $first: Int, $after: String) {
  items(key: $key, first: $first, after: $after) { ${SELECTIONS[name]} }
}`;

it.each([
  ['nodes', 'edges', true],
  ['edges', 'nodes', true],
  ['edges with other fields', 'nodes', false],
  ['edges', 'nodes with no cursor', false],
  ['nodes', 'a cursor alone', true],
])('pairs no stale rows of %s with the cursor of a refetch of %s', async (own, other, isBare) => {
  for (const pages of [1, 2]) {
    const g = `${own} ${other} ${pages}`;
    const variables = { key: { g: { eq: g } }, first: 2 };
    await items.add(g, [10, 20, 30, 40, 50]);
    const client = connect(items.roomy.url, { isBare });
    const list = await client.open(select(own), variables);
    if (pages === 2) await list.more('end', 2);
    await items.add(g, [5]);
    await client.fetchAgain(select(other), variables);
    const numbers = () => (list.read().nodes ?? list.read().edges.map(({ node }) => node)).map(({ n }) => n);
    const isRenewed = other !== 'a cursor alone';
    await vi.waitFor(
      () => expect(numbers()).toEqual(isRenewed ? [5, 10] : [10, 20, 30, 40].slice(0, 2 * pages)),
      30_000,
    );
    while (list.read().pageInfo.hasNextPage) await list.more('end', 2);
    expect(numbers()).toEqual([...(isRenewed ? [5] : []), 10, 20, 30, 40, 50]);
  }
});

it("gives the app a mutation's payload that selects places", async () => {
  const served = await posts.startPosts();
  onTestFinished(() => served.close());
  const board = await served.board([1]);
  const client = connect(served.url, { headers: served.headers }, posts);
  await client.open('table', { key: board.key, first: 5 });
  const created = await client.mutate('create', { input: { board: board.name, n: 2 } });
  expect(created.data.createPosts).toMatchObject({ node: { n: 2 } });
  const many = await client.mutate('many', { rows: [3, 4].map((n) => ({ input: { board: board.name, n } })) });
  expect(many.data.addPosts).toMatchObject([{ node: { n: 3 } }, { node: { n: 4 } }]);
});

it('delivers the page when figures under aliases ran out of budget', async () => {
  const { data, error } = await connect(items.tight.url).fetchAgain(`{ page: ${ALIASED} }`, {}).toPromise();
  expect(error.graphQLErrors).toHaveLength(3);
  expect(data.page).toMatchObject(WITHOUT_FIGURES);
});
