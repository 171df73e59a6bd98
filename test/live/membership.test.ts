import { describe, expect, it, vi } from 'vitest';
import { bearer, JWT } from '../server/shop.js';
import { CHANGES, FOR_MEMBERS, hasText, OPEN, skip, startChat } from './chat.js';
import { changeWhere, nextChange, overSse, ready, TRANSPORTS } from './support.js';

const ROOMS = ['tea', 'coffee', 'juice'];
const PAGE = 'query ($rooms: [String!]) { messages(key: { roomId: { in: $rooms } }) { since list nodes { text } } }';

const CHANGES_OF_MEMBERSHIP = [
  ['joined a room', (chat) => chat.join('juice', 'ann')],
  ['left a room', (chat) => chat.leave('coffee', 'ann')],
  ['left one room for another', (chat) => Promise.all([chat.leave('coffee', 'ann'), chat.join('juice', 'ann')])],
];

/** Ann's list asks for all of ROOMS, and she is a member of some. Each room has an old message. */
async function startAsMember(joined = ['tea', 'coffee'], open = overSse) {
  const chat = await startChat();
  for (const room of joined) await chat.join(room, 'ann');
  for (const room of ROOMS) await chat.say(room, 0, room);
  skip(60_000);
  const ann = await bearer({ sub: 'ann' });
  const { url, query } = await chat.open(FOR_MEMBERS);
  return {
    chat,
    ann,
    url,
    page: async () => (await query(PAGE, { rooms: ROOMS }, ann)).data.messages,
    subscribe: (since, at = url) => ready(open(at, CHANGES, { rooms: ROOMS, since }, ann)),
  };
}

let lastId = 100;

/** Writes a message first, so that a missing RESET shows as that message and not as a wait. Gives the RESET. */
async function expectReset(chat, results, since) {
  await chat.say('tea', ++lastId, 'after READY');
  const change = await nextChange(results);
  expect(change.kind).toBe('RESET');
  // A client that is cut off between the two events must still be told.
  expect(results.since).toBe(since);
  return change;
}

/** Writes a message and reads up to it. Gives its event. */
async function expectNoReset(chat, results, room = 'tea') {
  const text = `message ${++lastId}`;
  await chat.say(room, lastId, text);
  const change = await changeWhere(results, (change) => change.kind === 'RESET' || hasText(text)(change));
  expect(change.kind).toBe('UPSERT');
  return change;
}

describe.each(TRANSPORTS)('over %s, READY and then RESET go to a caller', (_, open) => {
  it.each(CHANGES_OF_MEMBERSHIP)('who %s between the page and the subscription', async (_, change) => {
    const { chat, page, subscribe } = await startAsMember(undefined, open);
    const { since } = await page();
    await change(chat);
    await expectReset(chat, await subscribe(since), since);
  });

  it.each(CHANGES_OF_MEMBERSHIP)('who %s while disconnected', async (_, change) => {
    const { chat, page, subscribe } = await startAsMember(undefined, open);
    const results = await subscribe((await page()).since);
    const { since } = await expectNoReset(chat, results);
    results.drop();
    await change(chat);
    skip(30_000);
    await expectReset(chat, await subscribe(since), since);
  });
});

describe('a change of membership while away', () => {
  it('brings RESET to a caller whose page had no room yet', async () => {
    const { chat, page, subscribe } = await startAsMember([]);
    const { since, nodes } = await page();
    expect(nodes).toEqual([]);
    await chat.join('tea', 'ann');
    await expectReset(chat, await subscribe(since), since);
  });

  it('brings RESET to a caller who has left every room', async () => {
    const { chat, page, subscribe } = await startAsMember(['tea']);
    const { since } = await page();
    await chat.leave('tea', 'ann');
    const results = await subscribe(since);
    // Without a RESET, no write would reach this caller. The READY of a quiet minute then ends the wait.
    vi.advanceTimersByTime(60_000);
    await expectReset(chat, results, since);
  });

  it('brings RESET after the since of a first READY, on every try and on every replica', async () => {
    const { chat, url, subscribe } = await startAsMember();
    const { since } = await subscribe(undefined);
    await chat.join('juice', 'ann');
    const other = await chat.open(FOR_MEMBERS);
    for (const at of [url, url, other.url]) await expectReset(chat, await subscribe(since, at), since);
  });

  it("brings RESET to a subscription by the page's list", async () => {
    const { chat, ann, url, page } = await startAsMember();
    const document = `subscription ($list: String, $since: String) {
      messagesChanges(list: $list, since: $since) { kind since node { text } }
    }`;
    const { list, since } = await page();
    await expectNoReset(chat, await ready(overSse(url, document, { list, since }, ann)));
    await chat.join('juice', 'ann');
    await expectReset(chat, await ready(overSse(url, document, { list, since }, ann)), since);
  });

  it('brings one RESET, after which the list follows the new rooms and not the old', async () => {
    const { chat, page, subscribe } = await startAsMember();
    const { since } = await page();
    await chat.leave('coffee', 'ann');
    await chat.join('juice', 'ann');
    await chat.say('coffee', 1, 'secret');
    const results = await subscribe(since);
    const reset = await expectReset(chat, results, since);

    await chat.say('coffee', 2, 'secret');
    await chat.say('juice', 1, 'welcome');
    const texts = [];
    await changeWhere(results, ({ kind, node }) => texts.push(node?.text ?? kind) && texts.includes('welcome'));
    expect(texts.filter((text) => text !== 'after READY')).toEqual(['welcome']);
    for (const later of [reset, await page()]) await expectNoReset(chat, await subscribe(later.since), 'juice');
  });

  it("brings RESET when a column's rule now passes in other rooms", async () => {
    const chat = await startChat();
    await chat.join('tea', 'ann');
    const { members, messages } = FOR_MEMBERS.tables;
    const columns = { text: { type: 'string', access: messages.access } };
    const tables = { members, messages: { ...messages, access: 'signedIn', columns } };
    const [{ url, query }, ann] = [await chat.open({ ...FOR_MEMBERS, tables }), await bearer({ sub: 'ann' })];
    const { since } = (await query(PAGE, { rooms: ROOMS }, ann)).data.messages;
    const subscribe = () => ready(overSse(url, CHANGES, { rooms: ROOMS, since }, ann));
    await expectNoReset(chat, await subscribe());
    await Promise.all([chat.leave('tea', 'ann'), chat.join('juice', 'ann')]);
    await expectReset(chat, await subscribe(), since);
  });

  it('brings RESET when a new token claims other rooms, and not when it claims the same', async () => {
    const chat = await startChat();
    const messages = { ...OPEN.tables.messages, access: { claim: 'rooms', column: 'room_id' } };
    const { url, query } = await chat.open({ auth: { jwt: JWT }, tables: { messages } });
    const tokenFor = (...rooms) => bearer({ sub: 'ann', rooms });
    const { since } = (await query('{ messages { since } }', {}, await tokenFor('tea', 'coffee'))).data.messages;
    const document = 'subscription ($since: String) { messagesChanges(since: $since) { kind since node { text } } }';
    await expectNoReset(chat, await ready(overSse(url, document, { since }, await tokenFor('coffee', 'tea'))));
    await expectReset(chat, await ready(overSse(url, document, { since }, await tokenFor('tea', 'juice'))), since);
  });
});

describe('no RESET goes to a caller who may read what they could before', () => {
  it.each([
    ['nothing has changed', () => undefined],
    ['they left a room and joined it again', (chat) => chat.leave('tea', 'ann').then(() => chat.join('tea', 'ann'))],
    ['they joined a room outside the list', (chat) => chat.join('water', 'ann')],
    ['someone else joined a room', (chat) => chat.join('juice', 'bob')],
  ])('when %s', async (_, change) => {
    const { chat, page, subscribe } = await startAsMember();
    const fromPage = await page();
    const fromReady = await subscribe(fromPage.since);
    const fromEvent = await expectNoReset(chat, fromReady);
    fromReady.drop();
    await change(chat);
    skip(30_000);
    const other = await chat.open(FOR_MEMBERS);
    for (const { since } of [fromPage, fromReady, fromEvent])
      await expectNoReset(chat, await subscribe(since, other.url));
  });

  it('when they resume from the RESET that they got while connected', async () => {
    const { chat, page, subscribe } = await startAsMember();
    const results = await subscribe((await page()).since);
    await chat.join('juice', 'ann');
    skip(5000);
    await chat.say('tea', 1, 'renews the verdict');
    const reset = await nextChange(results);
    expect(reset.kind).toBe('RESET');
    await expectNoReset(chat, await subscribe(reset.since), 'juice');
  });
});
