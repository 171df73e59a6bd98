import { type MaybePromise, onReady } from '../../data/maybe-promise.js';
import type { Holder, Memory } from '../../data/spending/memory.js';
import type { HttpRequest } from './request.js';

const PIECE_BYTES = 256 * 1024;
const CHECK_MS = 1000;
const MAX_STALL_MS = 30_000;
// While memory is short, a client has this long to read its whole answer, or one event.
const MAX_SHORTAGE_MS = 5000;

/** Reading a body through `chunks`, where it has them, saves the memory of a stream for as long as the answer lasts. */
export type StreamingResponse = Response & { readonly chunks?: AsyncIterable<Uint8Array> };

/**
 * An answer or an event that is being sent. Its bytes count as memory in use, and a client that stops reading is
 * disconnected.
 */
export class Delivery implements Holder {
  heldBytes = 0;
  /** What is left to send of the current chunk. */
  private rest: Uint8Array | undefined;
  private hasEnded = false;
  private checks = 0;
  private movedAtCheck = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly chunks: AsyncIterator<Uint8Array> | undefined;

  /** `streaming` is an answer whose body arrives in chunks. */
  constructor(
    private readonly memory: Memory,
    private readonly cutOff: () => void,
    streaming?: StreamingResponse,
  ) {
    const body = streaming?.chunks ?? (streaming?.body as AsyncIterable<Uint8Array> | null | undefined);
    this.chunks = body?.[Symbol.asyncIterator]();
  }

  /** Reserves memory for a complete answer. Returns false if there is none, but always accepts a mutation's answer. */
  start(request: HttpRequest, body: Uint8Array): boolean {
    this.rest = body;
    if (!request.mayHaveWritten) return this.memory.take(this, body.buffer.byteLength);
    this.hold(body.buffer.byteLength);
    return true;
  }

  hold(bytes: number): void {
    this.memory.add(this, bytes);
  }

  /** Call this after the client has read the previous piece. Returns undefined at the end. */
  nextPiece(): MaybePromise<Uint8Array | undefined> {
    const { rest } = this;
    this.noteProgress();
    if (!rest?.length) {
      this.release();
      return this.chunks?.next().then(({ done, value }) => (done ? undefined : this.takeChunk(value)));
    }
    // A short last piece would fit in the stream's own buffer, and seem sent when it is not.
    const piece = rest.length < 2 * PIECE_BYTES ? rest : rest.subarray(0, PIECE_BYTES);
    this.rest = rest.subarray(piece.length);
    return piece;
  }

  /** Calls `wake` when `nextPiece` is worth calling. Call this too only after the client has read the previous piece. */
  onReady(wake: () => void): void {
    const hasRest = !!this.rest?.length;
    if (!hasRest) this.release();
    onReady(hasRest ? undefined : this.chunks, wake);
  }

  noteProgress(): void {
    this.movedAtCheck = this.checks;
  }

  /** Starts checking for a stalled client. Call this whenever the gateway has to wait for the client. */
  watchClient(): void {
    this.timer ??= setInterval(() => this.check(), CHECK_MS).unref();
  }

  end(): void {
    this.hasEnded = true;
    this.release();
    this.chunks?.return?.().catch(() => undefined);
  }

  private takeChunk(chunk: Uint8Array): MaybePromise<Uint8Array | undefined> {
    if (this.hasEnded) return undefined;
    this.rest = chunk;
    this.hold(chunk.length);
    return this.nextPiece();
  }

  private release(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.rest = undefined;
    this.checks = 0;
    this.memory.release(this);
  }

  // Counting checks instead of elapsed time excludes the time in which the gateway itself was too busy to send.
  private check(): void {
    const isStalled = (++this.checks - this.movedAtCheck) * CHECK_MS >= MAX_STALL_MS;
    if (!isStalled && !(this.checks * CHECK_MS >= MAX_SHORTAGE_MS && this.memory.isShort)) return;
    this.end();
    this.cutOff();
  }
}
