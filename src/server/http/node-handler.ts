import type { IncomingMessage, ServerResponse } from 'node:http';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import type { Memory } from '../../data/spending/memory.js';
import type { Logger } from '../telemetry/logger.js';
import { logException } from '../telemetry/logger.js';
import { encodeAnswer } from './compression.js';
import { Delivery } from './delivery.js';
import { type Reply, textReply, unavailableReply } from './reply.js';
import { clientAddressOf, HttpRequest, type RequestSource } from './request.js';
import type { Router } from './router.js';

export type NodeHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const MAX_BYTES_PER_CHARACTER = 3;
const MAX_UNMEASURED_CHARACTERS = 1024 * 1024;
// An answer up to this size fits in any socket's buffer.
const SMALL_ANSWER_BYTES = 32 * 1024;

class NodeRequest extends HttpRequest {
  constructor(
    override readonly req: IncomingMessage & { body?: unknown; originalUrl?: string },
    override readonly res: ServerResponse,
    private readonly source: RequestSource,
  ) {
    // Express takes the path that a handler is mounted on out of `url`.
    super(req.method ?? 'GET', req.originalUrl ?? req.url ?? '/', clientAddressOf(req.socket));
  }

  header(name: string): string | undefined {
    return this.req.headers[name] as string | undefined;
  }

  readBody(accepts: (bytes: number) => boolean): Promise<string | undefined> {
    const { req } = this;
    return new Promise((resolve, reject) => {
      // A framework's body parser has already read the body.
      if (req.readableEnded) {
        const isText = typeof req.body === 'string' || Buffer.isBuffer(req.body);
        const body = isText ? String(req.body) : JSON.stringify(req.body ?? null);
        return resolve(accepts(Buffer.byteLength(body)) ? body : undefined);
      }
      const chunks: Buffer[] = [];
      let bytes = 0;
      // The listeners are removed, because they would keep the body for as long as a subscription lasts.
      const settle = (body: string | undefined): void => {
        req.off('data', onData).off('end', onEnd).off('error', reject);
        resolve(body);
      };
      const onData = (chunk: Buffer): void => {
        bytes += chunk.length;
        if (accepts(bytes)) chunks.push(chunk);
        else settle(undefined);
      };
      const onEnd = (): void =>
        settle((chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)).toString());
      req.on('data', onData).on('end', onEnd).on('error', reject);
    });
  }

  toRequest(body?: string): Request {
    const headers = this.req.headers as Record<string, string>;
    return new this.source.Request(`http://localhost${this.target}`, { method: this.method, headers, body });
  }
}

export function createNodeHandler(router: Router, source: RequestSource, logger: Logger): NodeHandler {
  return async (req, res) => {
    const http = new NodeRequest(req, res, source);
    res.on('close', () => {
      if (!res.writableEnded) http.disconnect();
    });
    try {
      const given = await router.route(http);
      if ('ok' in given) for (const [name, value] of given.headers) res.appendHeader(name, value);
      const headerOf = (name: string): string | undefined => res.getHeader(name)?.toString();
      const encoding = encodeAnswer(http, given, headerOf, router.memory);
      const answer = encoding instanceof Promise ? await encoding : encoding;
      const last = router.finalHeaders(http, headerOf);
      if ('ok' in answer) {
        // Until Node has sent the headers by themselves, it keeps all the pieces that it joined them from.
        res.writeHead(answer.status, last).flushHeaders();
        await writePieces(res, new Delivery(router.memory, cutOff(res), answer));
        // A plugin can stream an answer of its own in place of a subscription that has begun.
        http.disconnect();
      } else if (!send(http, answer, last, router.memory)) {
        if ('ok' in given) for (const [name] of given.headers) res.removeHeader(name);
        send(http, unavailableReply(http, router.memory.refuse()), router.finalHeaders(http, headerOf), router.memory);
      }
    } catch (error) {
      if (res.destroyed || req.errored) return;
      logException(logger, error, 'A request failed');
      if (res.headersSent) res.destroy();
      else send(http, textReply(500, 'Unexpected error.'), undefined, router.memory);
    }
  };
}

// Buffer.from and res.end read a string twice, the first time to measure it. Allocating for the worst case avoids that.
function encode(text: string): Buffer {
  if (text.length > MAX_UNMEASURED_CHARACTERS) return Buffer.from(text);
  const room = Buffer.allocUnsafe(MAX_BYTES_PER_CHARACTER * text.length);
  return room.subarray(0, room.write(text));
}

/** Returns false, and sends nothing, if there is no memory to hold the answer while the client reads it. */
function send(request: NodeRequest, reply: Reply, last: Record<string, string> | undefined, memory: Memory): boolean {
  const { res } = request;
  const writeHead = (bytes: number): ServerResponse =>
    res.writeHead(reply.status, Object.assign({ 'content-length': bytes }, reply.headers, last));
  const bytes = reply.body.length > SMALL_ANSWER_BYTES ? Infinity : Buffer.byteLength(reply.body);
  // The answer to a pipelined request has no socket until those before it are sent.
  if (bytes <= SMALL_ANSWER_BYTES && res.socket !== null) {
    writeHead(bytes).end(reply.body);
    return true;
  }
  if (res.destroyed) return true;
  const body = typeof reply.body === 'string' ? encode(reply.body) : reply.body;
  const delivery = new Delivery(memory, cutOff(res));
  if (!delivery.start(request, body)) return false;
  void writePieces(writeHead(body.length), delivery);
  return true;
}

const cutOff = (res: ServerResponse) => (): void => void res.req.socket.destroy();

// `pipeline` would do, but its listeners take 7 KB for as long as a subscription lasts.
async function writePieces(res: ServerResponse, delivery: Delivery): Promise<void> {
  let resume: (() => void) | undefined;
  const stop = (): void => {
    delivery.end();
    resume?.();
  };
  if (res.destroyed) return stop();
  // Middleware that compresses passes on the drain event, but not the callback of a write.
  res.on('drain', () => resume?.()).on('close', stop);
  // No piece is kept in a variable of this function, where it would stay for as long as the next event takes to come.
  const write = (piece: Uint8Array | undefined): MaybePromise<boolean> => {
    if (!piece || res.destroyed) return false;
    if (res.write(piece)) return true;
    delivery.watchClient();
    return new Promise((resolve) => (resume = () => resolve(true)));
  };
  while (await whenReady(delivery.nextPiece(), write)) await new Promise<void>((wake) => delivery.onReady(wake));
  // A closing server drops each connection whose response has ended, even with bytes unsent. So the response ends last.
  res.end();
}
