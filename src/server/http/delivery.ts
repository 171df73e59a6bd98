import type { Holder, Memory } from '../../data/spending/memory.js';
import type { HttpRequest } from './request.js';

const PIECE_BYTES = 256 * 1024;
const CHECK_MS = 1000;
const MAX_STALL_MS = 30_000;
// While others lack memory, a client has this long for its whole answer.
const MAX_SHORTAGE_MS = 5000;

/** An answer on its way to a client. It counts as memory in use, and a client that does not take it is cut off. */
export class Delivery implements Holder {
  heldBytes = 0;
  private sentBytes = 0;
  private checks = 0;
  private movedAtCheck = 0;
  private timer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly memory: Memory,
    private body: Uint8Array,
  ) {}

  /** Undefined if there is no room for the answer. `cutOff` drops the client. */
  static start(request: HttpRequest, memory: Memory, body: Uint8Array, cutOff: () => void): Delivery | undefined {
    const delivery = new Delivery(memory, body);
    if (request.mayHaveWritten) memory.add(delivery, body.buffer.byteLength);
    else if (!memory.take(delivery, body.buffer.byteLength)) return undefined;
    delivery.timer = setInterval(() => delivery.check(cutOff), CHECK_MS).unref();
    return delivery;
  }

  /** To be called once the client has taken the piece before. Undefined at the end. */
  nextPiece(): Uint8Array | undefined {
    this.movedAtCheck = this.checks;
    const rest = this.body.subarray(this.sentBytes);
    // A short last piece would fit in the stream's own buffer, and seem sent when it is not.
    const piece = rest.length < 2 * PIECE_BYTES ? rest : rest.subarray(0, PIECE_BYTES);
    this.sentBytes += piece.length;
    return piece.length > 0 ? piece : undefined;
  }

  end(): void {
    clearInterval(this.timer);
    this.body = new Uint8Array();
    this.memory.release(this);
  }

  // Counting checks leaves out the time in which the gateway itself was too busy to send.
  private check(cutOff: () => void): void {
    const isStalled = (++this.checks - this.movedAtCheck) * CHECK_MS >= MAX_STALL_MS;
    if (!isStalled && !(this.checks * CHECK_MS >= MAX_SHORTAGE_MS && this.memory.isShort)) return;
    this.end();
    cutOff();
  }
}
