import { ApolloClient, gql, HttpLink, InMemoryCache } from '@apollo/client';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { connectionPolicies } from '../../src/frontend/apollo.js';
import { connectionOf, continuation, FIELDS, numbersOf, QUERIES, startItems } from './items.js';
import { describePaging, describeSharedField } from './paging-contract.js';

let items: Awaited<ReturnType<typeof startItems>>;
beforeAll(async () => {
  items = await startItems();
});
afterAll(() => items.close());

function connect(uri) {
  const cache = new InMemoryCache({ typePolicies: connectionPolicies(FIELDS) });
  const client = new ApolloClient({ link: new HttpLink({ uri }), cache });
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
        const cached = client.readQuery({ query: watched.query, variables });
        await expect.poll(() => watched.getCurrentResult().data, { interval: 2, timeout: 30_000 }).toEqual(cached);
      };
      return { watched, read, load, more: (side, size) => load(continuation(read(), side, size)) };
    },
  };
}

describePaging(() => items, connect);
describeSharedField(() => items, connect);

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

it('drops an evicted row from the list, and starts again on refetch', async () => {
  const { client, open } = connect(items.roomy.url);
  const list = await open('root', { first: 2 });
  await list.more('end', 2);
  client.cache.evict({ id: client.cache.identify(list.read().nodes[2]) });
  await expect.poll(() => numbersOf(list.read()), { timeout: 30_000 }).toEqual([1, 2, 4]);
  await list.watched.refetch();
  expect(numbersOf(list.read())).toEqual([1, 2]);
});

it('keeps the rows when another query only counts the list', async () => {
  const { client, open } = connect(items.roomy.url);
  const list = await open('{ items(key: { g: { eq: "a" } }) { nodes { id n } } }', {});
  const { data } = await client.query({ query: gql('{ items(key: { g: { eq: "a" } }) { totalCount } }') });
  expect([data.items.totalCount, list.read().nodes.length]).toEqual([60, 20]);
});
