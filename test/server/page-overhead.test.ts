import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { SHOP } from '../graph/shop.js';
import { serveTables } from '../graph/support.js';

const shop = serveTables(SHOP);
const REQUESTS = 20;

// Each promise and each immediate costs every plain page some time. A feature that needs more must take its own path.
it('answers a plain page with no more promises and immediates than it needs', async () => {
  const program = new URL('./counting-gateway.js', import.meta.url);
  const child = fork(program, [JSON.stringify(shop.instance.local.clientOptions)], { execArgv: [], silent: true });
  onTestFinished(() => void child.kill());
  const [port] = await once(child, 'message');
  const query = '{ orders(first: 20) { edges { cursor node { orderId note } } pageInfo { hasNextPage endCursor } } }';
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ query }) };
  const countsPerPage = async () => {
    for (let sent = 0; sent < REQUESTS; sent++) {
      const { data } = await (await fetch(`http://127.0.0.1:${port}/graphql`, request)).json();
      expect(data.orders.edges).toHaveLength(20);
    }
    child.send('counts');
    const [{ PROMISE, Immediate = 0 }] = await once(child, 'message');
    return { promises: Math.round(PROMISE / REQUESTS), immediates: Math.round(Immediate / REQUESTS) };
  };

  // The first requests compile the query and open the sockets.
  await countsPerPage();
  const { promises, immediates } = await countsPerPage();
  expect(promises).toBeLessThanOrEqual(32);
  expect(immediates).toBeLessThanOrEqual(2);
});
