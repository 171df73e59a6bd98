import { promisify } from 'node:util';
import { constants, gzip, gzipSync } from 'node:zlib';
import Negotiator from 'negotiator';
import type { MaybePromise } from '../../data/maybe-promise.js';
import type { Holder, Memory } from '../../data/spending/memory.js';
import type { HttpAnswer, Reply } from './reply.js';
import type { HttpRequest } from './request.js';

const MIN_BYTES = 1024;
// Up to this size, compressing takes less time than handing the work to another thread.
const MAX_INLINE_BYTES = 32 * 1024;
// Higher levels take several times as long, and make JSON only a little smaller.
const OPTIONS = { level: constants.Z_BEST_SPEED };
// Each chunk of output needs a pass through the event loop, which is slow when the gateway is busy.
const THREADED_OPTIONS = { ...OPTIONS, chunkSize: 128 * 1024 };
// Memory holds the answer, the compressed chunks and their concatenation. At worst, all three have the same size.
const MEMORY_PER_BYTE = 3;
const ZLIB_STATE_BYTES = 256 * 1024 + THREADED_OPTIONS.chunkSize;

const PLAIN_LIST_WITH_GZIP = /^gzip(, ?(deflate|br|zstd))*$/;

const gzipInThread = promisify(gzip);

/**
 * Makes an answer ready to send. A Response of known length becomes a Reply without the Response's headers, and a
 * Response that streams is left as it is. `headerOf` gives the headers that are already set, for example by a plugin.
 */
export function encodeAnswer(
  request: HttpRequest,
  answer: HttpAnswer,
  headerOf: (name: string) => string | undefined,
  memory: Memory,
): MaybePromise<HttpAnswer> {
  if (!('ok' in answer)) return compress(request, answer, headerOf, memory);
  if (!answer.headers.has('content-length')) return answer;
  // Yoga's Response returns a thenable that is not a real Promise.
  return Promise.resolve(answer.arrayBuffer()).then((bytes) => {
    const body = bytes.byteLength > 0 ? new Uint8Array(bytes) : '';
    return compress(request, { status: answer.status, headers: {}, body }, headerOf, memory);
  });
}

/** Compresses the reply with gzip, if the client accepts gzip and there is enough memory. */
function compress(
  request: HttpRequest,
  reply: Reply,
  headerOf: (name: string) => string | undefined,
  memory: Memory,
): MaybePromise<Reply> {
  const { status, headers, body } = reply;
  if (body.length <= MIN_BYTES && Buffer.byteLength(body) <= MIN_BYTES) return reply;
  if (headerOf('content-encoding') || /\bno-transform\b/i.test(headerOf('cache-control') ?? '')) return reply;
  request.variesByEncoding = true;
  if (!acceptsGzip(request.header('accept-encoding'))) return reply;

  const replyOf = (packed: Buffer<ArrayBuffer>): Reply => ({
    status,
    headers: { ...headers, 'content-encoding': 'gzip', 'content-length': String(packed.length) },
    body: packed,
  });
  const bytes = Buffer.byteLength(body);
  if (bytes <= MAX_INLINE_BYTES) return replyOf(gzipSync(body, OPTIONS));
  const holder: Holder = { heldBytes: 0 };
  if (!memory.take(holder, MEMORY_PER_BYTE * bytes + ZLIB_STATE_BYTES)) return reply;
  return gzipInThread(body, THREADED_OPTIONS)
    .then(replyOf)
    .finally(() => memory.release(holder));
}

function acceptsGzip(accepted: string | undefined): boolean {
  if (accepted === undefined) return false;
  // Browsers and most clients send a plain list, which needs no parser.
  if (PLAIN_LIST_WITH_GZIP.test(accepted)) return true;
  return new Negotiator({ headers: { 'accept-encoding': accepted } }).encoding(['gzip', 'identity']) === 'gzip';
}
