import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Pool } from 'undici';
import { encodeMessage } from '../../src/protocol/messages.js';

export const REQUEST_ID = '0005-fault';

export const serviceError =
  (status, code, message = code) =>
  ({ response }) =>
    response.writeHead(status, { 'x-ots-requestid': REQUEST_ID }).end(encodeMessage('Error', { code, message }));

export const htmlPage =
  (status) =>
  ({ response }) =>
    response.writeHead(status, { 'content-type': 'text/html' }).end('<html><h1>nginx at internal.example</h1></html>');

export async function pass({ response, forward }) {
  const { status, headers, body } = await forward();
  response.writeHead(status, headers).end(body);
}

/** Failures that another try can get past. Each answers one call. */
export const FAULTS = {
  throttling: serviceError(403, 'OTSNotEnoughCapacityUnit'),
  'a busy server': serviceError(503, 'OTSServerBusy'),
  'an internal error': serviceError(500, 'OTSInternalServerError'),
  "a proxy's error page": htmlPage(502),
  "a proxy's page with status 200": htmlPage(200),
  'a reset': ({ response }) => response.socket?.resetAndDestroy(),
  'a cut body': async ({ response, forward }) => {
    const { status, headers, body } = await forward();
    response.writeHead(status, headers).write(body.subarray(0, body.length >> 1), () => response.destroy());
  },
  'a corrupted body': async ({ response, forward }) => {
    const { status, headers, body } = await forward();
    body[body.length >> 1] ^= 1;
    response.writeHead(status, headers).end(body);
  },
  silence: () => undefined,
};

/** A proxy on loopback in front of a local Tablestore. Set `answer` to choose what becomes of each call. */
export async function startFaultProxy(target) {
  const pool = new Pool(target);
  const held = [];
  const server = createServer(async (request, response) => {
    proxy.calls++;
    proxy.openCalls++;
    response.on('close', () => proxy.openCalls--);
    try {
      const sent = { path: request.url, method: 'POST', headers: request.headers, body: await buffer(request) };
      const forward = async () => {
        const { statusCode, headers, body } = await pool.request(sent);
        return { status: statusCode, headers, body: await buffer(body) };
      };
      await proxy.answer({ request, response, forward });
    } catch {
      // The caller or the target has gone, and a real proxy would drop the connection too.
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const proxy = {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    answer: pass,
    calls: 0,
    /** Calls that have neither been answered nor given up. */
    openCalls: 0,
    /** Keeps calls waiting until `release`. */
    hold() {
      proxy.answer = (call) => new Promise((resolve) => held.push(resolve)).then(() => pass(call));
    },
    release() {
      proxy.answer = pass;
      for (const resolve of held.splice(0)) resolve();
    },
    async close() {
      server.close().closeAllConnections();
      await pool.destroy();
    },
  };
  return proxy;
}
