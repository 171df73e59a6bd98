import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { columns, fill, times } from '../graph/support.js';
import { pass } from '../server/fault-proxy.js';
import { until } from '../server/harness.js';
import { bearer, codesOf, JWT } from '../server/shop.js';
import { CHANGES, FOR_MEMBERS, OPEN, skip, startChat } from './chat.js';
import { nextChange, overSse, ready } from './support.js';

// Reading this text costs 25 units.
const LARGE = 'x'.repeat(100_000);
const LIMITS = { capacityUnitsPerMinute: 10, timeoutMs: 1000 };
const SIGNED_IN = { auth: { jwt: JWT }, tables: { messages: { ...OPEN.tables.messages, access: 'signedIn' } } };

async function nextResult(results) {
  const { value } = await results.next();
  return { kind: value.data?.messagesChanges.kind, errors: codesOf(value) };
}

it("does not end a subscription under `via` when the event's own row spends the allowance", async () => {
  const chat = await startChat();
  await chat.join('tea', 'ann');
  const { url } = await chat.open({ ...FOR_MEMBERS, limits: LIMITS });
  const results = await ready(overSse(url, CHANGES, {}, await bearer({ sub: 'ann' })));
  await chat.say('tea', 0, LARGE);
  expect(await nextResult(results)).toEqual({ kind: expect.stringMatching(/UPSERT|RESET/), errors: [] });
});

it("sends RESET, and not a row without its relation, when the event's own row spends the allowance", async () => {
  const chat = await startChat();
  await chat.join('tea', 'ann');
  const relations = { members: { table: 'members', on: { room_id: 'room_id' } } };
  const { url } = await chat.open({
    tables: { messages: { ...OPEN.tables.messages, relations }, members: { wide: true } },
    limits: LIMITS,
  });
  const fields = 'kind since node { text members { nodes { userId } } }';
  const results = await ready(overSse(url, `subscription { messagesChanges { ${fields} } }`));
  await chat.say('tea', 0, LARGE);
  const { value } = await results.next();
  expect(value).toEqual({
    data: { messagesChanges: expect.objectContaining({ kind: 'RESET' }) },
    extensions: expect.anything(),
  });
});

it('sends RESET under `via` to a subscriber whose allowance is spent', async () => {
  const chat = await startChat();
  await chat.join('tea', 'ann');
  await chat.say('tea', 0, LARGE);
  const ann = await bearer({ sub: 'ann' });
  skip(60_000);
  const { url, query } = await chat.open({ ...FOR_MEMBERS, limits: LIMITS });
  const results = await ready(overSse(url, CHANGES, {}, ann));
  await query('{ messagesByKey(roomId: "tea", messageId: 0) { text } }', {}, ann);
  skip(6000);
  await chat.say('tea', 1, 'missed');
  expect(await nextResult(results)).toEqual({ kind: 'RESET', errors: [] });
});

it("does not make one caller's catching up wait for the allowance of another", async () => {
  const chat = await startChat();
  const { url, query } = await chat.open({
    ...SIGNED_IN,
    limits: { capacityUnitsPerMinute: 100, timeoutMs: 600_000 },
  });
  const [ann, bob] = await Promise.all(['ann', 'bob'].map((sub) => bearer({ sub })));
  const ask = () => query('{ messages(key: { roomId: { eq: "tea" } }) { since nodes { id } } }', {}, bob);
  const sinceNow = async () => (await ask().then(ask)).data.messages.since;
  const early = await sinceNow();
  for (let at = 0; at < 3; at++)
    await chat.sayMany(
      'other',
      times(30, (n) => n),
      LARGE,
    );
  skip(60_000);
  const late = await sinceNow();
  skip(60_000);
  await sinceNow();
  await ready(overSse(url, CHANGES, {}, bob));
  overSse(url, CHANGES, { since: early }, ann)
    .next()
    .catch(() => undefined);
  await until(async () => expect(codesOf(await query('{ __typename }', {}, ann))).toEqual(['LIMIT_EXCEEDED']));
  expect(await nextChange(overSse(url, CHANGES, { since: late }, bob))).toMatchObject({ kind: 'READY' });
});

it("gives each `readPage` in the source of a module's subscription a budget of its own", async () => {
  const chat = await startChat();
  await chat.say('tea', 0, 'hello');
  const extend = ({ builder, connection }) => {
    const messages = connection('messages');
    async function* subscribe(_, __, context, info) {
      for (;;) yield await messages.readPage({}, context, info);
    }
    builder.subscriptionField('pages', (t) => t.field({ type: messages.type, subscribe, resolve: (page) => page }));
  };
  const { url } = await chat.open({ ...OPEN, limits: { capacityUnits: 4 } }, { extend });
  const results = overSse(url, 'subscription { pages { nodes { text } } }');
  for (let event = 0; event < 8; event++)
    expect((await results.next()).value.data, `event ${event}`).toEqual({ pages: { nodes: [{ text: 'hello' }] } });
});

it('stops an event within twice the budget when its reads by key begin at different moments', async () => {
  const chat = await startChat();
  const [users, budget] = [times(80, (at) => `user${10 + at}`), 200];
  const rows = users.map((user_id) => ({ key: { user_id }, columns: { photo: LARGE } }));
  await fill(chat.client, [{ name: 'users', key: columns({ user_id: 'STRING' }), rows }]);
  await Promise.all(users.map((user) => chat.join('tea', user)));
  const { url, query, proxy } = await chat.open({
    tables: {
      messages: { ...OPEN.tables.messages, relations: { members: { table: 'members', on: { room_id: 'room_id' } } } },
      members: { wide: true, relations: { user: { table: 'users', on: { user_id: 'user_id' } } } },
      users: { columns: { photo: 'string' } },
    },
    limits: { capacityUnits: budget },
  });
  const pages = times(
    8,
    (at) => `a${at}: members(key: { userId: { gte: "${users[10 * at]}" } }, first: 10) { nodes { user { photo } } }`,
  );
  const unitsOfPhotos = () => {
    const batches = chat.instance.takeReads().flatMap(({ request }) => request.tables ?? []);
    return 25 * batches.flatMap(({ tableName, primaryKey }) => (tableName === 'users' ? primaryKey : [])).length;
  };
  const results = await ready(overSse(url, `subscription { messagesChanges { kind since node { ${pages} } } }`));
  // The pages are answered 20 ms apart, and a read by key takes longer than all of them.
  let ranges = 0;
  proxy.answer = (call) =>
    sleep({ '/GetRange': 20 * (ranges++ % 8), '/BatchGetRow': 400 }[call.request.url] ?? 0).then(() => pass(call));
  await chat.say('tea', 0, 'hello');
  await results.next();
  const ofEvent = unitsOfPhotos();
  await query(`{ messagesByKey(roomId: "tea", messageId: 0) { ${pages} } }`);
  const ofQuery = unitsOfPhotos();
  expect(Math.max(ofEvent, ofQuery), `event ${ofEvent}, query ${ofQuery}`).toBeLessThanOrEqual(2 * budget);
});
