import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-sse';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { times } from '../graph/support.js';
import { runServe, scratchFile, send, until } from '../server/harness.js';
import { bearer } from '../server/shop.js';
import { CHANGES, FOR_MEMBERS, hasText, OPEN, startChat } from './chat.js';
import { changeWhere, endOf, nextChange, overSse, overWebSocket, ready, TRANSPORTS } from './support.js';

const JSON_POST = { method: 'POST', headers: { 'content-type': 'application/json' } };

/** A bare WebSocket that has been acknowledged, or the HTTP status that refused it. */
async function connect(url, { payload, ...options } = {}) {
  const socket = new WebSocket(url.replace('http', 'ws'), 'graphql-transport-ws', options);
  onTestFinished(() => socket.terminate());
  const status = await new Promise((resolve) => {
    socket.on('open', resolve).on('error', () => undefined);
    socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
  });
  if (status) return status;
  const messages = [];
  const closed = new Promise((resolve) => socket.on('close', resolve));
  const say = (message) => socket.send(JSON.stringify(message));
  socket.on('message', (data) => messages.push(JSON.parse(data)));
  say({ type: 'connection_init', payload });
  await Promise.race([once(socket, 'message'), closed]);
  const subscribe = (id, payload = { query: CHANGES }) => say({ type: 'subscribe', id: `${id}`, payload });
  const kinds = () => messages.flatMap(({ payload }) => payload?.data?.messagesChanges.kind ?? []);
  return { socket, messages, closed, subscribe, kinds };
}

describe('SSE', () => {
  it('serves the graphql-sse client', async () => {
    const chat = await startChat();
    const { url, untilSubscriptions } = await chat.open();
    const results = await ready(createClient({ url }).iterate({ query: CHANGES }));
    await chat.say('tea', 1, 'two\n\nevent: lines');
    await changeWhere(results, hasText('two\n\nevent: lines'));
    await results.return();
    await untilSubscriptions(0);
  });

  it('keeps an idle connection alive with comments, also for a GET', async () => {
    const { url } = await (await startChat()).open();
    const sent = request(`${url}?query=${encodeURIComponent(CHANGES)}`, { headers: { accept: 'text/event-stream' } });
    onTestFinished(() => sent.destroy());
    const [response] = await once(sent.end(), 'response');
    let text = '';
    response.on('data', (chunk) => (text += chunk)).on('error', () => undefined);
    await until(() => expect(text).toContain('READY'));
    text = '';
    vi.advanceTimersByTime(12_000);
    await until(() => expect(text).toMatch(/^(:\n\n)+$/));
  });

  it('refuses a request that takes no events, and a page of another origin', async () => {
    const { url, query, calls } = await (await startChat()).open();
    expect((await query(CHANGES)).errors[0].message).toContain('text/event-stream');
    const foreign = { origin: 'https://other.example', 'sec-fetch-site': 'cross-site' };
    expect(await endOf(overSse(url, CHANGES, {}, foreign))).toBe('FORBIDDEN');
    expect(calls).toEqual([]);
  });
});

describe('a WebSocket', () => {
  it('opens for its own origin and listed ones, at the path of the API', async () => {
    const { url } = await (await startChat()).open({ ...OPEN, cors: { origins: ['https://app.example'] } });
    for (const origin of [new URL(url).origin, 'https://app.example'])
      expect((await connect(url, { origin })).messages).toEqual([{ type: 'connection_ack' }]);
    for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1'])
      expect(await connect(url, { origin })).toBe(403);
    expect(await connect(`${url}x`)).toBe(404);
  });

  it.each([{ host: 'rebound.example' }, { 'x-forwarded-for': '203.0.113.9' }])(
    'is refused with %j while the config has no auth',
    async (headers) => {
      const { url } = await (await startChat()).open();
      expect(await connect(url, { headers })).toBe(403);
    },
  );

  it('takes the token from the payload or the request, and closes on a wrong one', async () => {
    const { url } = await (await startChat()).open(FOR_MEMBERS);
    const { authorization } = await bearer({ sub: 'ann' });
    const headers = { authorization };
    for (const options of [{ payload: { Authorization: authorization } }, { payload: { headers } }, { headers }]) {
      const { subscribe, kinds } = await connect(url, options);
      subscribe(1);
      await until(() => expect(kinds()).toEqual(['READY']));
    }
    expect(await (await connect(url, { payload: { authorization: `${authorization}x` } })).closed).toBe(4403);
  });

  it('closes on a message over limits.bodyBytes', async () => {
    const { url } = await (await startChat()).open({ ...OPEN, limits: { bodyBytes: 2000 } });
    expect(await endOf(overWebSocket(url, CHANGES + ' '.repeat(2000)))).toBe(1009);
  });

  it('carries subscriptions only, and only valid ones', async () => {
    const tables = { messages: { ...OPEN.tables.messages, write: 'public' } };
    const { url, calls } = await (await startChat()).open({ tables });
    for (const query of ['{ messages { nodes { text } } }', 'mutation { __typename }'])
      expect((await overWebSocket(url, query).next()).value.errors[0].message).toMatch(
        /^A WebSocket carries subscriptions only/,
      );
    expect(await endOf(overWebSocket(url, 'subscription {'))).toBe('GRAPHQL_PARSE_FAILED');
    expect(await endOf(overWebSocket(url, 'subscription { nothing }'))).toBe('GRAPHQL_VALIDATION_FAILED');
    expect(await endOf(overWebSocket(url, CHANGES, { rooms: 1 }))).toBe('BAD_USER_INPUT');
    expect(calls).toEqual([]);
  });

  it('runs only trusted documents, if there is a list', async () => {
    const manifest = scratchFile('documents.json', JSON.stringify({ changes: CHANGES }));
    const { url } = await (await startChat()).open({ ...OPEN, trustedDocuments: { manifest, only: true } });
    const { subscribe, kinds, messages } = await connect(url);
    subscribe(1, { query: '', documentId: 'changes' });
    subscribe(2, { query: 'subscription { messagesChanges { kind } }' });
    await until(() => expect(messages).toHaveLength(3));
    expect(kinds()).toEqual(['READY']);
    expect(messages.find(({ id }) => id === '2').type).toBe('error');
  });

  it('is pinged, and dropped if it does not answer', async () => {
    const { url, untilSubscriptions } = await (await startChat()).open();
    const [alive, dead] = [await connect(url), await connect(url, { autoPong: false })];
    dead.subscribe(1);
    await untilSubscriptions(1);
    vi.advanceTimersByTime(12_000);
    await once(alive.socket, 'ping');
    // Its answer shows that the pong before it has arrived.
    alive.subscribe(1);
    await untilSubscriptions(2);
    vi.advanceTimersByTime(12_000);
    expect(await dead.closed).toBe(1006);
    await untilSubscriptions(1);
  });

  it('counts towards limits.subscriptions, where one with no subscription makes way', async () => {
    const { url } = await (await startChat()).open({ ...OPEN, limits: { subscriptions: 2 } });
    await ready(overWebSocket(url, CHANGES));
    const idle = await connect(url);
    await ready(overWebSocket(url, CHANGES));
    expect(await idle.closed).toBe(1006);
    expect(await connect(url)).toBe(503);
  });

  it('delivers a large row to many subscriptions of one socket', async () => {
    const chat = await startChat();
    const { subscribe, kinds, closed } = await connect((await chat.open()).url);
    for (let id = 0; id < 30; id++) subscribe(id);
    await until(() => expect(kinds()).toHaveLength(30));
    await chat.say('tea', 1, 'x'.repeat(1_000_000));
    expect(await Promise.race([closed, until(() => expect(kinds()).toHaveLength(60)).then(() => 'open')])).toBe('open');
  });

  it('is not read on while many of its messages wait for authenticate', async () => {
    let isSlow = false;
    const waiting = [];
    const authenticate = () => (isSlow ? new Promise((resolve) => waiting.push(resolve)) : undefined);
    const config = { auth: 'custom', tables: { messages: { ...OPEN.tables.messages, access: 'public' } } };
    const { url } = await (await startChat()).open(config, { authenticate });
    const { subscribe, kinds } = await connect(url);
    isSlow = true;
    for (let id = 0; id < 60; id++) subscribe(id, { query: CHANGES + ' '.repeat(20_000) });
    await until(() => expect(waiting.length).toBeGreaterThanOrEqual(16));
    await sleep(200);
    expect(waiting.length).toBeLessThan(30);
    isSlow = false;
    for (const resolve of waiting) resolve();
    await until(() => expect(kinds()).toHaveLength(60));
  });
});

describe('a subscriber that stops reading', () => {
  const stalled = {
    async SSE(url) {
      const sent = request(`${url}?query=${encodeURIComponent(CHANGES)}`, { headers: { accept: 'text/event-stream' } });
      onTestFinished(() => sent.destroy());
      const [response] = await once(sent.end(), 'response');
      return response.on('error', () => undefined);
    },
    async WebSocket(url) {
      const { socket, subscribe } = await connect(url);
      subscribe(1);
      await once(socket, 'message');
      socket.pause();
      return socket;
    },
  };

  it.each(TRANSPORTS)('over %s has few events made for it, delays nobody, and gets the rest later', async (name) => {
    const chat = await startChat();
    let events = 0;
    const counter = { onSubscribe: () => ({ onSubscribeResult: () => ({ onNext: () => void events++ }) }) };
    const { url } = await chat.open(OPEN, { plugins: [counter] });
    const slow = await stalled[name](url);
    const other = await ready(overSse(url, 'subscription { messagesChanges { kind } }'));
    await chat.sayMany('tea', times(80, Number), 'x'.repeat(400_000));
    for (let left = 80; left > 0; left--) await nextChange(other);
    await sleep(200);
    expect(events - 81).toBeLessThan(60);
    slow.resume();
    await until(() => expect(events).toBe(2 * 81));
  });
});

describe('a POST that offers h2c', () => {
  async function expectAnswers(url) {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    onTestFinished(() => agent.destroy());
    const headers = {
      ...JSON_POST.headers,
      connection: 'Upgrade, HTTP2-Settings',
      upgrade: 'h2c',
      'http2-settings': '',
    };
    for (const padding of [0, 200_000, 0]) {
      const body = JSON.stringify({ query: '{ __typename }' }) + ' '.repeat(padding);
      expect(JSON.parse((await send(url, { ...JSON_POST, headers, agent, body })).body).data).toEqual({
        __typename: 'Query',
      });
    }
  }

  it("is answered by the library's server", async () => expectAnswers((await (await startChat()).open()).url));

  it('is answered by serve', async () =>
    expectAnswers((await runServe((await startChat()).instance.local.endpoint, OPEN)).url));

  it('is dropped if it has more headers than Node keeps', async () => {
    const { url } = await (await startChat()).open();
    const headers = { host: 'localhost', connection: 'Upgrade', upgrade: 'h2c', a: times(1100, () => '1') };
    const answer = send(url, { method: 'POST', headers, body: '{}' });
    // Node 26 refuses such a request itself, before the gateway sees it.
    if (Number.parseInt(process.versions.node, 10) >= 26) expect((await answer).status).toBe(431);
    else await expect(answer).rejects.toThrow(/hang up|ECONNRESET/);
  });
});

it('tells a client of the old subprotocol which one to use, and logs that once', async () => {
  const logger = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const { url } = await (await startChat()).open(OPEN, { logger });
  for (const _ of times(2, String)) {
    const [code, reason] = await once(new WebSocket(url.replace('http', 'ws'), 'graphql-ws'), 'close');
    expect([code, String(reason)]).toEqual([4406, expect.stringContaining('graphql-transport-ws')]);
  }
  expect(logger.warn.mock.calls.filter(([, text]) => text.includes('graphql-transport-ws'))).toHaveLength(1);
});
