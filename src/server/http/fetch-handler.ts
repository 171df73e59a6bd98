import { ReadableStream as WebStream } from 'node:stream/web';
import type { Memory } from '../../data/spending/memory.js';
import { compress } from './compression.js';
import { Delivery } from './delivery.js';
import { type HttpAnswer, unavailableReply, wholeReply } from './reply.js';
import { HttpRequest } from './request.js';
import type { Router } from './router.js';

export type FetchHandler = (input: Request | string | URL, init?: RequestInit) => Promise<Response>;

class FetchRequest extends HttpRequest {
  constructor(
    private readonly request: Request,
    private readonly url: URL,
  ) {
    super(request.method, url.pathname + url.search, undefined);
  }

  header(name: string): string | undefined {
    return this.request.headers.get(name) ?? (name === 'host' ? this.url.host : undefined);
  }

  async readBody(accepts: (bytes: number) => boolean): Promise<string | undefined> {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of (this.request.body ?? []) as AsyncIterable<Uint8Array>) {
      bytes += chunk.length;
      if (!accepts(bytes)) return undefined;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }

  toRequest(body?: string): Request {
    const { url, method, headers, signal } = this.request;
    return new Request(url, { method, headers, signal, body });
  }

  serverContext(): object {
    return {};
  }
}

// Below this, a stream would cost more than the answer does.
const MIN_STREAMED_LENGTH = 256 * 1024;

async function toResponse(request: HttpRequest, given: HttpAnswer, memory: Memory): Promise<Response> {
  const headers = new Headers([...new Headers(given.headers)]);
  const whole = 'ok' in given ? await wholeReply(given) : given;
  const answer =
    'ok' in whole ? whole : await compress(request, whole, (name) => headers.get(name) ?? undefined, memory);
  const { status, body } = answer;
  if (!('ok' in answer)) for (const [name, value] of Object.entries(answer.headers)) headers.set(name, value);
  // Yoga's streams are not the platform's, and Node's Response throws, uncaught, if one is cancelled while it waits.
  if ('ok' in answer)
    return new Response(answer.body && (WebStream.from(answer.body as never) as never), { status, headers });
  if (answer.body.length < MIN_STREAMED_LENGTH) return new Response(body || null, { status, headers });

  const bytes = typeof answer.body === 'string' ? Buffer.from(answer.body) : answer.body;
  const stream = streamOf(request, bytes, memory);
  if (!stream) return toResponse(request, unavailableReply(request, memory.refuse()), memory);
  const response = new Response(stream, { status, headers });
  response.headers.set('content-length', String(bytes.length));
  return response;
}

/** A stream shows when the server has taken the answer. Undefined if there is no room for it. */
function streamOf(request: HttpRequest, bytes: Uint8Array, memory: Memory): ReadableStream<Uint8Array> | undefined {
  let stream: ReadableStreamDefaultController<Uint8Array>;
  const delivery = Delivery.start(request, memory, bytes, () =>
    stream.error(new Error('The answer was not read in time.')),
  );
  if (!delivery) return undefined;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      stream = controller;
    },
    pull() {
      const piece = delivery.nextPiece();
      if (piece) return stream.enqueue(piece);
      delivery.end();
      stream.close();
    },
    cancel: () => delivery.end(),
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

export function createFetchHandler(router: Router): FetchHandler {
  return async (input, init) => {
    // Runtimes pass their own context as the second argument, which is no RequestInit.
    const request = typeof input === 'string' || input instanceof URL ? new Request(input, init) : input;
    const http = new FetchRequest(request, new URL(request.url));
    if (request.signal.aborted) http.disconnect();
    request.signal.addEventListener('abort', () => http.disconnect(), { once: true });

    const response = await toResponse(http, await router.route(http), router.memory);
    const last = router.finalHeaders(http, (name) => response.headers.get(name) ?? undefined);
    for (const [name, value] of Object.entries(last ?? {})) response.headers.set(name, value);
    return response;
  };
}
