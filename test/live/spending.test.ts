import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { columns, fill, times } from '../graph/support.js';
import { until } from '../server/harness.js';
import { bearer, codesOf, JWT } from '../server/shop.js';
import { CHANGES, hasText, OPEN, skip, startChat } from './chat.js';
import { changeWhere, nextChange, overSse, ready } from './support.js';

// Reading this text costs 25 units.
const LARGE = 'x'.repeat(100_000);
const SIGNED_IN = { auth: { jwt: JWT }, tables: { messages: { ...OPEN.tables.messages, access: 'signedIn' } } };
const SMALL_QUERY = { query: '{ messagesByKey(roomId: "tea", messageId: 0) { id } }' };
const LARGE_QUERY = { query: '{ messagesByKey(roomId: "large", messageId: 0) { text } }' };

async function openWith(limits, options = {}) {
  const chat = await startChat();
  await chat.say('large', 0, LARGE);
  const [ann, bob] = await Promise.all(['ann', 'bob'].map((sub) => bearer({ sub })));
  return { chat, ann, bob, ...(await chat.open({ ...SIGNED_IN, limits }, options)) };
}

it("stops an event's relation within twice the budget", async () => {
  const chat = await startChat();
  const [users, budget] = [times(60, (at) => `user${at}`), 200];
  const rows = users.map((user_id) => ({ key: { user_id }, columns: { photo: LARGE } }));
  await fill(chat.client, [{ name: 'users', key: columns({ user_id: 'STRING' }), rows }]);
  await Promise.all(users.map((user) => chat.join('tea', user)));
  const { url } = await chat.open({
    tables: {
      messages: { ...OPEN.tables.messages, relations: { members: { table: 'members', on: { room_id: 'room_id' } } } },
      members: { wide: true, relations: { user: { table: 'users', on: { user_id: 'user_id' } } } },
      users: { columns: { photo: 'string' } },
    },
    limits: { capacityUnits: budget },
  });
  const fields = 'kind since node { members(first: 60) { nodes { user { photo } } } }';
  const results = await ready(
    overSse(url, `subscription { messagesChanges(key: { roomId: { eq: "tea" } }) { ${fields} } }`),
  );
  chat.instance.takeReads();
  await chat.say('tea', 0, 'hello');

  expect(codesOf((await results.next()).value)).toEqual(['BUDGET_EXHAUSTED']);
  const batches = chat.instance.takeReads().flatMap(({ request }) => request.tables ?? []);
  const keys = batches.flatMap(({ tableName, primaryKey }) => (tableName === 'users' ? primaryKey : []));
  expect(25 * keys.length).toBeGreaterThanOrEqual(budget);
  expect(25 * keys.length).toBeLessThanOrEqual(2 * budget);
});

it("charges `count` in the source of a module's subscription to the subscriber, and shows its cost", async () => {
  const extend = ({ builder }) => {
    async function* subscribe(_, __, context) {
      yield await context.db.messages.count({ filter: { text: { startsWith: 'x' } } });
    }
    builder.subscriptionField('counts', (t) => t.int({ subscribe, resolve: (count) => count }));
  };
  const { url, post, ann, bob } = await openWith({ capacityUnitsPerMinute: 10 }, { extend });
  expect((await overSse(url, 'subscription { counts }', {}, ann).next()).value).toEqual({
    data: { counts: 1 },
    extensions: { cost: { capacityUnits: 25, calls: 1 } },
  });
  expect([(await post(SMALL_QUERY, ann)).status, (await post(SMALL_QUERY, bob)).status]).toEqual([429, 200]);
});

/** Subscribes and reads nothing. An event of 20 MB is more than the sockets' buffers take. */
async function stopReading(url, token) {
  const headers = { ...token, 'content-type': 'application/json', accept: 'text/event-stream' };
  const copies = times(20, (at) => `a${at}: text`);
  const query = `subscription { messagesChanges(key: { roomId: { eq: "tea" } }) { node { ${copies} } } }`;
  const stopped = request(url, { method: 'POST', agent: false, headers }).on('error', () => undefined);
  onTestFinished(() => void stopped.destroy());
  await once(stopped.end(JSON.stringify({ query })), 'response');
}

it('leaves memory for a small query while large events wait for subscribers that stopped reading', async () => {
  const { chat, url, post, ann, bob, untilSubscriptions } = await openWith({ memoryBytes: 100 * 2 ** 20 });
  await Promise.all(times(6, () => stopReading(url, ann)));
  const reading = await ready(overSse(url, CHANGES, {}, bob));
  await untilSubscriptions(7);
  await chat.say('tea', 0, 'x'.repeat(1_000_000));
  await nextChange(reading);
  for (let sent = 0; sent < 20; sent++) expect((await post(SMALL_QUERY, bob)).status).toBe(200);
});

it('cuts off a subscriber that stops reading, and serves one that reads', async () => {
  const { chat, url, gateway, ann, bob, untilSubscriptions } = await openWith({});
  await stopReading(url, ann);
  const reading = await ready(overSse(url, CHANGES, {}, bob));
  await untilSubscriptions(2);

  const text = 'x'.repeat(1_000_000);
  await chat.say('tea', 0, text);
  await changeWhere(reading, hasText(text));
  await until(async () => {
    vi.advanceTimersByTime(5000);
    expect(await gateway.metrics()).toMatch(/^\w*subscriptions\w* 1$/m);
  });
  await chat.say('tea', 1, 'goes on');
  await changeWhere(reading, hasText('goes on'));
});

describe('a subscriber whose allowance is spent', () => {
  it('waits for the allowance, and then gets the change', async () => {
    // The large query leaves a debt that lasts for a minute.
    const { chat, url, post, ann } = await openWith({ capacityUnitsPerMinute: 13, timeoutMs: 600_000 });
    const results = await ready(overSse(url, CHANGES, {}, ann));
    await post(LARGE_QUERY, ann);
    const refusedAt = Date.now();
    const retryAfter = Number((await post(SMALL_QUERY, ann)).headers.get('retry-after'));
    skip(1000 * (retryAfter - 2));
    await chat.say('tea', 0, 'hello');
    expect(await nextChange(results)).toMatchObject({ kind: 'UPSERT', node: { text: 'hello' } });
    // Retry-After is rounded up to a whole second.
    expect(Date.now()).toBeGreaterThanOrEqual(refusedAt + 1000 * (retryAfter - 1));
  });

  it('gets RESET after limits.timeoutMs, with no row read, and goes on once the allowance is back', async () => {
    const { chat, url, post, ann, callsOf } = await openWith({ capacityUnitsPerMinute: 5, timeoutMs: 1000 });
    const results = await ready(overSse(url, CHANGES, {}, ann));
    await post(LARGE_QUERY, ann);
    await chat.say('tea', 0, 'missed');
    expect([(await nextChange(results)).kind, callsOf('BatchGetRow')]).toEqual(['RESET', 1]);
    skip(6 * 60_000);
    await chat.say('tea', 1, 'goes on');
    await changeWhere(results, hasText('goes on'));
  });
});

it('charges catching up from an old `since` to the subscriber who asks for it', async () => {
  const { chat, url, query, post, ann, bob } = await openWith({ capacityUnitsPerMinute: 10, timeoutMs: 1000 });
  const { since } = (await query('{ messages(key: { roomId: { eq: "tea" } }) { since } }', {}, bob)).data.messages;
  // These changes are outside the subscriber's range, so only the stream is read for them.
  await chat.sayMany('other', [1, 2, 3, 4], LARGE);
  skip(60_000);
  await post(SMALL_QUERY, bob);
  await ready(overSse(url, CHANGES, {}, bob));
  await ready(overSse(url, CHANGES, { since }, ann));
  expect([(await post(SMALL_QUERY, ann)).status, (await post(SMALL_QUERY, bob)).status]).toEqual([429, 200]);
});
