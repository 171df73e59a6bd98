import type { Memory } from '../../data/spending/memory.js';
import { encodeAnswer } from './compression.js';
import { Delivery } from './delivery.js';
import { type HttpAnswer, unavailableReply } from './reply.js';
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
}

// A smaller answer is not streamed, because the stream would cost more than the answer does.
const MIN_STREAMED_LENGTH = 256 * 1024;

async function toResponse(request: HttpRequest, given: HttpAnswer, memory: Memory): Promise<Response> {
  const headers = new Headers([...new Headers(given.headers)]);
  const answer = await encodeAnswer(request, given, (name) => headers.get(name) ?? undefined, memory);
  const { status, body } = answer;

  // A stream shows when the server has taken each piece of the answer.
  let stream: ReadableStreamDefaultController<Uint8Array>;
  const cutOff = (): void => stream.error(new Error('The answer was not read in time.'));
  const delivery = new Delivery(memory, cutOff, 'ok' in answer ? answer : undefined);
  if (!('ok' in answer)) {
    for (const [name, value] of Object.entries(answer.headers)) headers.set(name, value);
    if (answer.body.length < MIN_STREAMED_LENGTH) return new Response(body || null, { status, headers });
    const bytes = typeof answer.body === 'string' ? Buffer.from(answer.body) : answer.body;
    if (!delivery.start(request, bytes)) return toResponse(request, unavailableReply(request, memory.refuse()), memory);
    headers.set('content-length', String(bytes.length));
    delivery.watchClient();
  }
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      stream = controller;
    },
    async pull() {
      const piece = await delivery.nextPiece();
      if (!piece) return stream.close();
      stream.enqueue(piece);
      delivery.watchClient();
    },
    cancel: () => delivery.end(),
  };
  return new Response(body && new ReadableStream(source, { highWaterMark: 0 }), { status, headers });
}

export function createFetchHandler(router: Router): FetchHandler {
  return async (input, init) => {
    // Some runtimes pass their own context as the second argument, which is not a RequestInit.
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
