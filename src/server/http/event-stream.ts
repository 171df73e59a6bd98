import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExecutionResult } from 'graphql';
import type { Plugin, YogaServerInstance } from 'graphql-yoga';
import { formatResult } from './reply.js';

const MEDIA_TYPE = 'text/event-stream';
// nginx, and middleware that compresses, hold an answer back until a buffer is full, unless they are told not to.
const HEADERS = { 'content-type': MEDIA_TYPE, 'cache-control': 'no-cache, no-transform', 'x-accel-buffering': 'no' };
// Proxies drop a connection that is silent for long.
const PING_MS = 12_000;
const LARGE_EVENT_CHARACTERS = 1024 * 1024;
const [PING, NEXT, END_OF_EVENT, COMPLETE] = [':\n\n', 'event: next\ndata: ', '\n\n', 'event: complete\ndata:\n\n'];

/**
 * Sends a subscription's results as server-sent events. Yoga's own writer copies each event three times in one turn of
 * the event loop, which stalls other requests if the event is large.
 */
export const eventStreamPlugin = (): Plugin => ({
  onResultProcess({ result, setResultProcessor }) {
    if (Symbol.asyncIterator in result)
      setResultProcessor(
        (results, fetchAPI) => eventStreamOf(results as AsyncIterable<ExecutionResult>, fetchAPI),
        MEDIA_TYPE,
      );
  },
});

function eventStreamOf(
  results: AsyncIterable<ExecutionResult>,
  { ReadableStream, Response }: YogaServerInstance<object, object>['fetchAPI'],
): Response {
  const iterator = results[Symbol.asyncIterator]();
  let pings: NodeJS.Timeout | undefined;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(stream) {
      // Some clients report an answer only once its body has begun.
      stream.enqueue(Buffer.from(PING));
      pings = setInterval(() => stream.desiredSize && stream.enqueue(Buffer.from(PING)), PING_MS);
    },
    pull: (stream) =>
      iterator
        .next()
        .then(async ({ done, value }) => {
          if (!done) return stream.enqueue(await encodeEvent(value));
          clearInterval(pings);
          stream.enqueue(Buffer.from(COMPLETE));
          stream.close();
        })
        .catch((error) => {
          clearInterval(pings);
          stream.error(error);
        }),
    async cancel() {
      clearInterval(pings);
      await iterator.return?.();
    },
  };
  return new Response(new ReadableStream(source), { headers: HEADERS });
}

async function encodeEvent(result: ExecutionResult): Promise<Buffer> {
  const json = JSON.stringify(formatResult(result));
  if (json.length < LARGE_EVENT_CHARACTERS) return Buffer.from(NEXT + json + END_OF_EVENT);
  // Measuring the text makes V8 copy it into one piece, and encoding copies it again. Each gets a turn of its own.
  await nextTurn();
  const bytes = Buffer.byteLength(json);
  await nextTurn();
  const event = Buffer.allocUnsafe(NEXT.length + bytes + END_OF_EVENT.length);
  event.write(json, event.write(NEXT));
  event.write(END_OF_EVENT, NEXT.length + bytes);
  return event;
}
