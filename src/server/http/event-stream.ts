import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExecutionResult } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { onReady } from '../../data/maybe-promise.js';
import type { StreamingResponse } from './delivery.js';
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
export const eventStreamPlugin = (resultsOf: (given: Results, context: unknown) => Results): Plugin => ({
  onResultProcess({ result, setResultProcessor, serverContext }) {
    if (!(Symbol.asyncIterator in result)) return;
    setResultProcessor((results, { Response }): StreamingResponse => {
      const chunks = new EventStream(resultsOf(results as Results, serverContext));
      return Object.assign(new Response(chunks as never, { headers: HEADERS }), { chunks });
    }, MEDIA_TYPE);
  },
});

type Results = AsyncIterableIterator<ExecutionResult>;
type Chunk = IteratorResult<Buffer>;

/** The body of the answer: each result as an event, and a comment whenever the reader has waited for a while. */
class EventStream implements AsyncIterableIterator<Buffer> {
  /** What the reader has not taken yet. Some clients report an answer only once its body has begun. */
  private ready: (Chunk | Error)[] = [{ value: Buffer.from(PING) }];
  private reader: ((chunk: Chunk | Promise<never>) => void) | undefined = undefined;
  private wake: (() => void) | undefined = undefined;
  private wantsResult = true;
  private readonly pings: NodeJS.Timeout = setInterval(() => this.ping(), PING_MS);

  constructor(private readonly results: Results) {}

  [Symbol.asyncIterator](): this {
    return this;
  }

  onReady(wake: () => void): void {
    this.wake = wake;
    onReady(this.ready.length === 0 && this.wantsResult ? this.results : undefined, wake);
  }

  next(): Promise<Chunk> {
    return new Promise((reader) => {
      this.reader = reader;
      if (this.ready.length > 0) return this.give();
      if (!this.wantsResult) return;
      this.wantsResult = false;
      this.results
        .next()
        .then((result) => this.giveResult(result))
        .catch((error: unknown) => this.give(error instanceof Error ? error : new Error(String(error))));
    });
  }

  async return(): Promise<Chunk> {
    clearInterval(this.pings);
    await this.results.return?.();
    return { done: true, value: undefined };
  }

  private ping(): void {
    if (this.ready.length === 0) this.give({ value: Buffer.from(PING) });
    this.wake?.();
  }

  private async giveResult({ done, value }: IteratorResult<ExecutionResult>): Promise<void> {
    if (done) {
      clearInterval(this.pings);
      return this.give({ value: Buffer.from(COMPLETE) }, { done, value: undefined });
    }
    this.give({ value: await encodeEvent(value) });
    this.wantsResult = true;
  }

  private give(...chunks: (Chunk | Error)[]): void {
    const { reader } = this;
    this.reader = undefined;
    this.ready = this.ready.concat(chunks);
    if (!reader) return;
    const chunk = this.ready.shift() as Chunk | Error;
    reader(chunk instanceof Error ? Promise.reject(chunk) : chunk);
  }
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
