import { once } from 'node:events';
import { createServer } from 'node:https';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { makeCertificate } from '../client/transport-certificate.js';
import { CHANGES, OPEN, startChat } from './chat.js';
import { overSse, overWebSocket } from './support.js';

const HOST = 'api.example';
const [PLAIN, SECURE] = [`http://${HOST}`, `https://${HOST}`];
const tables = { messages: { ...OPEN.tables.messages, access: 'signedIn' } };
const authenticate = ({ headers }) =>
  headers.get('cookie') === 'session=1' || headers.get('authorization') === 'Bearer 1' ? { sub: 'ann' } : undefined;
const open = async (cors = {}) => (await startChat()).open({ tables, auth: 'custom', cors }, { authenticate });

async function firstOf(results) {
  const { data, errors } = (await results.next()).value;
  return data?.messagesChanges.kind ?? errors[0].extensions.code;
}
const withCookie = (url, headers) => firstOf(overWebSocket(url, CHANGES, {}, {}, { cookie: 'session=1', ...headers }));

function statusOf(url, headers, options = {}) {
  const socket = new WebSocket(url.replace('http', 'ws'), 'graphql-transport-ws', { headers, ...options });
  onTestFinished(() => socket.terminate());
  return new Promise((resolve) => {
    socket.on('open', () => resolve(101)).on('error', () => undefined);
    socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
  });
}

describe("a WebSocket from a page on the gateway's host", () => {
  it.each([
    { host: HOST, 'x-forwarded-proto': 'https' },
    { host: HOST, 'x-forwarded-proto': 'wss' },
    { host: HOST, 'x-forwarded-proto': 'HTTPS, http' },
    { host: HOST, forwarded: 'for=203.0.113.9;proto="https", for=10.0.0.1;proto=http' },
    { 'x-forwarded-host': HOST, 'x-forwarded-proto': 'https' },
  ])('is refused if the page is plain and the proxy reports TLS with %j', async (headers) => {
    const { url } = await open();
    expect(await statusOf(url, { ...headers, origin: PLAIN })).toBe(403);
    expect(await withCookie(url, { ...headers, origin: SECURE })).toBe('READY');
  });

  it('is refused if the page is plain and the server itself ends TLS', async () => {
    const { gateway } = await open();
    const certificate = makeCertificate('localhost');
    const server = createServer(certificate).on('upgrade', gateway.upgrade).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `https://127.0.0.1:${server.address().port}/graphql`;
    const from = (origin) => statusOf(url, { host: HOST, origin }, { ca: certificate.cert, servername: 'localhost' });
    expect([await from(PLAIN), await from(SECURE)]).toEqual([403, 101]);
  });

  it.each([{ host: HOST }, { 'x-forwarded-host': HOST }, { host: HOST, 'x-forwarded-proto': 'http' }])(
    'keeps its token but loses its cookies if the page is plain and TLS is unknown, with %j',
    async (headers) => {
      const { url } = await open();
      const plain = { ...headers, origin: PLAIN };
      expect(await withCookie(url, plain)).toBe('UNAUTHENTICATED');
      expect(await firstOf(overWebSocket(url, CHANGES, {}, { authorization: 'Bearer 1' }, plain))).toBe('READY');
      expect(await withCookie(url, { ...headers, origin: SECURE })).toBe('READY');
    },
  );

  it.each(['localhost:4000', 'app.localhost', '127.0.0.1:4000', '[::1]:4000'])(
    'keeps the cookies of a plain page on %s',
    async (host) => {
      const { url } = await open();
      expect(await withCookie(url, { host, origin: `http://${host}` })).toBe('READY');
    },
  );

  it.each([
    [true, 'READY'],
    [false, 'UNAUTHENTICATED'],
  ])('follows cors.credentials: %s if the plain page is listed', async (credentials, expected) => {
    const { url } = await open({ origins: [PLAIN], credentials });
    for (const headers of [{}, { 'x-forwarded-proto': 'https' }])
      expect(await withCookie(url, { ...headers, host: HOST, origin: PLAIN })).toBe(expected);
  });
});

it('gives a plain page on the same host nothing over HTTP', async () => {
  const { url, post } = await open();
  const headers = { 'x-forwarded-host': HOST, origin: PLAIN, cookie: 'session=1' };
  expect(await firstOf(overSse(url, CHANGES, {}, { ...headers, 'sec-fetch-site': 'cross-site' }))).toBe('FORBIDDEN');
  // A browser that does not mark its requests still hides an answer that lacks this header.
  for (const answer of [
    await post({ query: '{ __typename }' }, headers),
    await fetch(url, { method: 'OPTIONS', headers }),
  ])
    expect(answer.headers.get('access-control-allow-origin')).toBeNull();
});
