// The upstream process. It asks a local Tablestore once for each distinct request, and replays the signed answer.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { request as post } from 'undici';
import { startLocalTablestore } from '../../src/local/index.js';

export interface UpstreamCounts {
  calls: number;
  /** Calls for which no answer was stored yet. */
  misses: number;
  /** The longest chain of calls in which each came after the answer to the one before. */
  roundTrips: number;
}

interface StoredAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

const KEEP_ALIVE_MS = 10 * 60 * 1000;

const local = await startLocalTablestore();
const answers = new Map<string, StoredAnswer>();
let counts: UpstreamCounts = { calls: 0, misses: 0, roundTrips: 0 };
let delayMs = 0;

async function fetchAnswer(key: string, request: IncomingMessage): Promise<StoredAnswer> {
  counts.misses++;
  const signed = Object.entries(request.headers).filter(([name]) => name.startsWith('x-ots-'));
  const options = { method: 'POST', headers: Object.fromEntries(signed), body: await buffer(request) };
  const { statusCode, headers, body } = await post(`${local.endpoint}${request.url}`, options);
  const answer = { status: statusCode, headers, body: await buffer(body) };
  if (statusCode === 200) answers.set(key, answer);
  return answer;
}

const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, async (request, response) => {
  counts.calls++;
  const roundTrip = counts.roundTrips + 1;
  const key = `${request.url} ${request.headers['x-ots-contentmd5']}`;
  const answer = answers.get(key) ?? (await fetchAnswer(key, request));
  if (delayMs > 0) await sleep(delayMs);
  counts.roundTrips = Math.max(counts.roundTrips, roundTrip);
  response.writeHead(answer.status, answer.headers).end(answer.body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

process.on('message', ({ command, argument }: { command: 'takeCounts' | 'setDelay'; argument: number }) => {
  process.send?.({ result: counts });
  if (command === 'setDelay') delayMs = argument;
  else counts = { calls: 0, misses: 0, roundTrips: 0 };
});
process.on('disconnect', () => process.exit());
process.send?.({ result: { port: (server.address() as AddressInfo).port, clientOptions: local.clientOptions } });
