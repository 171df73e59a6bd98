import { once } from 'node:events';
import { parse, subscribe } from 'graphql';
import { describe, expect, it, vi } from 'vitest';
import { decodeSince } from '../../src/data/tokens.js';
import { times } from '../graph/support.js';
import { FAULTS, pass, serviceError } from '../server/fault-proxy.js';
import { until } from '../server/harness.js';
import { CHANGES, hasText, STREAM, skip, startChat } from './chat.js';
import { changeOfKind, changeWhere, endOf, nextChange, overSse, overWebSocket, ready, TRANSPORTS } from './support.js';

const isCall = ({ request }, operation) => request.url === `/${operation}`;

describe('events', () => {
  it('gives an UPSERT the edge that a query gives, and removes a row that stops matching', async () => {
    const chat = await startChat();
    const { url, query } = await chat.open();
    const [edge, args] = ['{ cursor position node { id text } }', 'filter: { text: { eq: "hot" } }'];
    const results = await ready(
      overSse(url, `subscription { messagesChanges(${args}) { kind id position edge ${edge} } }`),
    );
    await chat.say('tea', 1, 'hot');
    const upsert = await nextChange(results);
    const [expected] = (await query(`{ messages(${args}) { edges ${edge} } }`)).data.messages.edges;
    const named = { id: expected.node.id, position: expected.position };
    expect(upsert).toEqual({ kind: 'UPSERT', ...named, edge: expected });
    await chat.say('tea', 1, 'cold');
    expect(await nextChange(results)).toEqual({ kind: 'REMOVE', ...named, edge: null });
  });

  it.each([
    ['is deleted', (chat) => chat.unsay('tea', 1)],
    ['stops matching', (chat) => chat.say('tea', 1, 'cold')],
  ])('is a REMOVE if the row %s before its cells are read', async (_, overtake) => {
    const chat = await startChat();
    const { url, proxy, query } = await chat.open();
    const { list } = (await query('{ messages(filter: { text: { eq: "hot" } }) { list } }')).data.messages;
    const document =
      'subscription ($list: String) { messagesChanges(list: $list) { kind places node { cells { value } } } }';
    const results = await ready(overSse(url, document, { list }));
    let reads = 0;
    proxy.answer = async (call) => {
      if (isCall(call, 'BatchGetRow') && ++reads === 2) await overtake(chat);
      return pass(call);
    };
    await chat.say('tea', 1, 'hot');
    const places = expect.objectContaining({ kind: 'REMOVE', lists: { [list]: null } });
    expect(await nextChange(results)).toEqual({ kind: 'REMOVE', node: null, places });
  });

  it('sends READY again each quiet minute, with a later since', async () => {
    const chat = await startChat();
    const { url, callsOf } = await chat.open();
    const results = await ready(overSse(url, CHANGES));
    vi.advanceTimersByTime(45_000);
    await chat.say('tea', 1, 'ends the quiet');
    const upsert = await nextChange(results);
    expect(upsert.kind).toBe('UPSERT');
    vi.advanceTimersByTime(30_000);
    const polls = callsOf('GetStreamRecord');
    await until(() => expect(callsOf('GetStreamRecord')).toBeGreaterThan(polls + 2));
    vi.advanceTimersByTime(30_000);
    const again = await nextChange(results);
    expect(again).toMatchObject({ kind: 'READY', id: null, node: null });
    expect(decodeSince(again.since).time - decodeSince(upsert.since).time).toBeGreaterThanOrEqual(29_000);
  });

  it('has one reader, and reads a changed row once, for all its subscribers', async () => {
    const chat = await startChat();
    const { url, callsOf } = await chat.open();
    const all = await Promise.all(times(20, (at) => ready(TRANSPORTS[at % 2][1](url, CHANGES))));
    await chat.say('coffee', 1, 'nobody listens');
    await chat.say('tea', 1, 'hello');
    for (const results of all) expect((await nextChange(results)).node.text).toBe('hello');
    expect([callsOf('DescribeTable'), callsOf('BatchGetRow')]).toEqual([1, 1]);
  });

  it('outlasts failed reads of a row', async () => {
    const chat = await startChat();
    const { url, proxy, callsOf } = await chat.open(undefined, { client: { maxAttempts: 1 } });
    const results = await ready(overWebSocket(url, CHANGES));
    proxy.answer = (call) =>
      (isCall(call, 'BatchGetRow') && callsOf('BatchGetRow') < 4 ? FAULTS.throttling : pass)(call);
    await chat.say('tea', 1, 'late');
    expect((await nextChange(results)).node.text).toBe('late');
  });

  it.each(TRANSPORTS)('refuses a damaged since over %s', async (_, open) => {
    const { url, calls } = await (await startChat()).open();
    expect(await endOf(open(url, CHANGES, { since: 'yesterday' }))).toBe('BAD_USER_INPUT');
    expect(calls).toEqual([]);
  });

  it('ends at once when another server that executes the schema returns it', async () => {
    const { gateway, expectNoReader } = await (await startChat()).open();
    const results = await subscribe({ schema: gateway.schema, document: parse(CHANGES), contextValue: {} });
    await ready(results);
    const waiting = results.next();
    await results.return();
    expect((await waiting).done).toBe(true);
    await expectNoReader();
  });
});

describe('a since from before the reader began', () => {
  async function startLateReader() {
    const chat = await startChat();
    const gateway = await chat.open();
    const sinces = [];
    for (let at = 0; at < 8; at++) {
      sinces.push(await gateway.pageSince());
      await chat.say('tea', at, `${at}`);
      skip(20_000);
    }
    await gateway.pageSince();
    await ready(overSse(gateway.url, CHANGES));
    return { chat, sinces, ...gateway };
  }

  it('has that stretch read once, and gives each subscriber only its own part', async () => {
    const { url, sinces, callsOf } = await startLateReader();
    for (const at of [2, 5, 2]) {
      const results = await ready(overSse(url, CHANGES, { since: sinces[at] }));
      for (let text = at; text < 8; text++) expect((await nextChange(results)).node.text).toBe(`${text}`);
    }
    expect(callsOf('DescribeTable')).toBe(2);
  });

  it('delays nobody else, and is read together for all who wait', async () => {
    const { url, sinces, proxy, callsOf, untilSubscriptions } = await startLateReader();
    const gate = new EventTarget();
    const released = once(gate, 'open');
    proxy.answer = async (call) => {
      if (isCall(call, 'DescribeTable')) await released;
      return pass(call);
    };
    const opening = [];
    for (const since of sinces.toReversed()) {
      opening.unshift(ready(overSse(url, CHANGES, { since })));
      await untilSubscriptions(1 + opening.length);
    }
    await ready(overWebSocket(url, CHANGES));
    gate.dispatchEvent(new Event('open'));
    for (const [at, results] of opening.entries()) expect((await nextChange(await results)).node.text).toBe(`${at}`);
    expect(callsOf('DescribeTable')).toBe(3);
  });
});

describe('RESET', () => {
  async function expectReset(chat, results) {
    await changeOfKind(results, 'RESET');
    await chat.say('tea', 0, 'goes on');
    await changeWhere(results, hasText('goes on'));
  }

  it('follows a since over ten minutes old, and not one just under', async () => {
    const chat = await startChat();
    const { url, pageSince } = await chat.open();
    const since = await pageSince();
    await chat.say('tea', 1, 'old');
    skip(9 * 60_000);
    await pageSince();
    expect((await nextChange(await ready(overSse(url, CHANGES, { since })))).node.text).toBe('old');
    skip(60_000);
    await pageSince();
    const results = await ready(overSse(url, CHANGES, { since }));
    // A client that is cut off between the two events must still be told.
    expect(results.since).toBe(since);
    await expectReset(chat, results);
  });

  it('follows a trimmed stream', async () => {
    const chat = await startChat();
    const { url, proxy } = await chat.open();
    const results = await ready(overSse(url, CHANGES));
    proxy.answer = (call) => {
      if (!isCall(call, 'GetStreamRecord')) return pass(call);
      proxy.answer = pass;
      return serviceError(404, 'OTSTrimmedDataAccess')(call);
    };
    await expectReset(chat, results);
  });

  it('follows a replaced stream, for those who listen and those who resume', async () => {
    const chat = await startChat();
    const [one, other] = [await chat.open(), await chat.open()];
    const results = await ready(overSse(one.url, CHANGES));
    one.proxy.hold();
    skip(1000);
    await chat.client.updateTable('messages', { stream: false });
    await chat.client.updateTable('messages', { stream: STREAM });
    one.proxy.release();
    await expectReset(chat, results);
    for (const { url } of [one, other])
      await expectReset(chat, await ready(overSse(url, CHANGES, { since: results.since })));
  });

  it('follows a fall of 10,000 rows behind, which delays nobody else', async () => {
    const chat = await startChat();
    const { url, gateway } = await chat.open();
    const slow = await ready(await subscribe({ schema: gateway.schema, document: parse(CHANGES), contextValue: {} }));
    const other = await ready(overSse(url, CHANGES, { rooms: ['coffee'] }));
    await chat.sayMany(
      'tea',
      times(10_001, (at) => at + 1),
      'flood',
    );
    await chat.say('coffee', 1, 'on time');
    await changeWhere(other, hasText('on time'));
    expect((await nextChange(slow)).kind).toBe('RESET');
    await slow.return();
  });
});

describe('a stream that is off', () => {
  it('stops start-up, and says how to turn it on', async () => {
    const chat = await startChat({ stream: false });
    await expect(chat.open()).rejects.toThrow(/stream of table "messages" is off.*updateTable/s);
    expect(await chat.client.listStreams()).toEqual([]);
  });

  it.each(TRANSPORTS)('ends subscriptions over %s until it is on again', async (_, open) => {
    const chat = await startChat();
    const { url } = await chat.open();
    const results = await ready(open(url, CHANGES));
    await chat.client.updateTable('messages', { stream: false });
    expect(await endOf(results)).toBe('UPSTREAM_ERROR');
    expect((await open(url, CHANGES).next()).value.errors[0].message).toMatch(/is off.*updateTable/);
    await chat.client.updateTable('messages', { stream: STREAM });
    await ready(open(url, CHANGES));
  });
});
