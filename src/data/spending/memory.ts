import { setImmediate } from 'node:timers';
import { type GatewayError, limitExceeded } from '../../errors.js';

// A holder is large from this size on. Large holders leave part of the limit free, so that small ones seldom wait.
const LARGE_BYTES = 256 * 1024;
const LARGE_SHARE = 0.85;
// Above this share no more large reads start, so that the large work under way has room to finish.
const STARTING_SHARE = 0.5;
const MAX_WAIT_MS = 2000;
const SHORTAGE_LASTS_MS = 2000;

/** Something that holds memory: a piece of work, or a body on its way to or from a client. */
export interface Holder {
  heldBytes: number;
}

interface Waiter {
  readonly holder: Holder;
  readonly bytes: number;
  readonly settle: (isGranted: boolean) => void;
}

/** Counts all the bytes that a gateway is receiving, reading, building or sending, against `limits.memoryBytes`. */
export class Memory {
  usedBytes = 0;
  /** The large holders that may need more, oldest first. */
  private readonly growing = new Set<Holder>();
  private readonly waiting = new Set<Waiter>();
  private isGrantDue = false;
  private refusedAt = -Infinity;

  constructor(readonly limitBytes: number) {}

  /** Whether any work is waiting for room, or has just been refused room. */
  get isShort(): boolean {
    return this.waiting.size > 0 || Date.now() - this.refusedAt < SHORTAGE_LASTS_MS;
  }

  /**
   * Requests memory for bytes that can wait in their socket. If there is no room yet, it returns a promise that tells
   * whether room was found within a short wait. `lentBytes` are those that the holder will soon give back.
   */
  request(holder: Holder, bytes: number, lentBytes = 0): boolean | Promise<boolean> {
    if (this.grant(holder, bytes)) return true;
    if (Math.max(0, holder.heldBytes - lentBytes) + bytes > this.limitBytes) return false;
    return new Promise((resolve) => {
      const settle = (isGranted: boolean): void => {
        clearTimeout(timer);
        this.waiting.delete(waiter);
        resolve(isGranted);
      };
      const waiter = { holder, bytes, settle };
      const timer = setTimeout(() => settle(this.grant(holder, bytes)), MAX_WAIT_MS);
      this.waiting.add(waiter);
    });
  }

  /** Takes bytes that cannot wait. False if there is no room for them. A small holder always has room. */
  take(holder: Holder, bytes: number): boolean {
    const fits = holder.heldBytes + bytes < LARGE_BYTES || this.hasRoomForLarge(holder, bytes);
    if (fits) this.add(holder, bytes);
    return fits;
  }

  /** Counts bytes whether or not there is room. */
  add(holder: Holder, bytes: number): void {
    holder.heldBytes += bytes;
    this.usedBytes += bytes;
  }

  giveBack(holder: Holder, bytes: number): void {
    this.add(holder, -bytes);
    if (this.waiting.size === 0 || this.isGrantDue) return;
    // Work that ends frees its memory just before its response takes some. Waiters are served later, so that they do
    // not take that room first.
    this.isGrantDue = true;
    setImmediate(() => {
      this.isGrantDue = false;
      for (const waiter of this.waiting) if (this.grant(waiter.holder, waiter.bytes)) waiter.settle(true);
    });
  }

  /** Gives back all the memory of a holder that has no call in flight. */
  release(holder: Holder): void {
    this.growing.delete(holder);
    // A call that timed out may still have a waiting request. That request is ended without taking any memory.
    if (this.waiting.size > 0) for (const waiter of this.waiting) if (waiter.holder === holder) waiter.settle(true);
    this.giveBack(holder, holder.heldBytes);
  }

  /** Notes that some work found no room, and gives the error for that work. */
  refuse(): GatewayError {
    this.refusedAt = Date.now();
    return limitExceeded('The memory that the requests in progress need', 'memoryBytes', this.limitBytes);
  }

  private grant(holder: Holder, bytes: number): boolean {
    const isLarge = holder.heldBytes + bytes >= LARGE_BYTES;
    const mayGrow = this.growing.has(holder) || this.usedBytes - holder.heldBytes < STARTING_SHARE * this.limitBytes;
    if (isLarge ? !mayGrow || !this.hasRoomForLarge(holder, bytes) : this.usedBytes + bytes > this.limitBytes)
      return false;
    this.add(holder, bytes);
    if (isLarge) this.growing.add(holder);
    return true;
  }

  private hasRoomForLarge(holder: Holder, bytes: number): boolean {
    if (this.usedBytes + bytes <= LARGE_SHARE * this.limitBytes) return true;
    // Holders that all wait for each other would all fail, so the oldest one may go on.
    const [oldest] = this.growing;
    return holder === oldest && holder.heldBytes + bytes <= this.limitBytes;
  }
}

export const isMemoryRefusal = (error: unknown): boolean =>
  (error as { extensions?: { limit?: unknown } } | undefined)?.extensions?.limit === 'memoryBytes';
