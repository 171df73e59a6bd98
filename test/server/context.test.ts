import { expect, it } from 'vitest';
import { overSse, overWebSocket } from '../live/support.js';
import { shareShop } from './harness.js';
import { bearer, GUARDED } from './shop.js';

const shop = shareShop();

/** Lists inherited keys too, since a resolver reads those in the same way. */
function describeContext(context) {
  const keys = [];
  for (const key in context) keys.push(key);
  return JSON.stringify({
    keys: keys.sort(),
    sub: context.claims.sub,
    authorization: context.request.headers.get('authorization'),
  });
}

function extend({ builder }) {
  const resolve = (_, __, context) => describeContext(context);
  async function* subscribe() {
    yield 'one event';
  }
  builder.queryField('context', (t) => t.string({ resolve }));
  builder.subscriptionField('context', (t) => t.string({ subscribe, resolve }));
}

it('gives resolvers the same context over POST, GET, a batch, SSE and a WebSocket', async () => {
  const { url, query, post } = await shop.open(GUARDED, { extend });
  const headers = await bearer({ sub: 'ann' });
  const firstEvent = async (open) => (await open(url, 'subscription { context }', {}, headers).next()).value;
  const contextIn = ({ data }) => JSON.parse(data.context);

  const ofPost = contextIn(await query('{ context }', undefined, headers));
  expect(ofPost).toEqual({ keys: expect.arrayContaining(['claims', 'request']), sub: 'ann', ...headers });
  expect({
    get: contextIn(await (await fetch(`${url}?query={context}`, { headers })).json()),
    batch: contextIn((await (await post([{ query: '{ context }' }], headers)).json())[0]),
    sse: contextIn(await firstEvent(overSse)),
    webSocket: contextIn(await firstEvent(overWebSocket)),
  }).toEqual({ get: ofPost, batch: ofPost, sse: ofPost, webSocket: ofPost });
});
