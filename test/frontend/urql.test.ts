import { Client, fetchExchange } from '@urql/core';
import { cacheExchange } from '@urql/exchange-graphcache';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { connectionCache } from '../../src/frontend/urql.js';
import { connectionOf, continuation, FIELDS, QUERIES, startItems } from './items.js';
import { describePaging, describeSharedField } from './paging-contract.js';

let items: Awaited<ReturnType<typeof startItems>>;
beforeAll(async () => {
  items = await startItems();
});
afterAll(() => items.close());

function connect(url) {
  const exchanges = [cacheExchange(connectionCache(FIELDS)), fetchExchange];
  const client = new Client({ url, exchanges, preferGetMethod: false });
  return {
    fetchAgain: (shape, variables) => client.query(QUERIES[shape], variables, { requestPolicy: 'network-only' }),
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
