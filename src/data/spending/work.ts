import { setTimeout as sleep } from 'node:timers/promises';
import { timerMs } from '../../client/transport/exchange.js';
import type { CancelSignal, RowCallOptions } from '../../client/transport/options.js';
import { unlessAborted, withTimeout } from '../../client/transport/retry.js';
import type { Transport } from '../../client/transport/transport.js';
import type { Limits } from '../../config/settings.js';
import { budgetExhausted, GatewayError } from '../../errors.js';
import { CAPACITY_UNIT_BYTES } from '../../protocol/limits.js';
import { Memo } from '../memo.js';
import type { Account, WaitingWork } from './account.js';
import { CallRecord, type ShownCost } from './cost.js';
import type { CallKind, Estimates } from './estimates.js';
import { type Holder, isMemoryRefusal, type Memory } from './memory.js';
import type { Scheduler } from './scheduler.js';
import { upstreamError } from './upstream-error.js';

// Scans stop at three quarters of the budget. The rest is a reserve, to complete the rows that the scans found.
const SCAN_SHARE = 0.75;
// Reads that start early have units of their own, so that they cannot cut any other read short.
const EARLY_SHARE = 0.25;
// A write that begins just before the deadline still has this long for its answer.
const MIN_WRITE_MS = 4000;
// An answer is in memory three times: as the socket's chunks, as one buffer, and as decoded rows.
const MEMORY_PER_ANSWER_BYTE = 3;
const MIN_ROW_BYTES = 24;
// A written value is in memory twice: in its row, and in the call's body.
const MEMORY_PER_WRITTEN_BYTE = 2;
// Once work holds this share of all memory, further reads are counted only while in flight. No response is that large,
// so the work must be discarding most of its rows.
const MAX_KEPT_SHARE = 0.5;
// One write of protected work waits for at most this share of all memory, because it might wait for more in vain.
const MAX_LENT_SHARE = 0.25;
// Work with fewer steps than this is small, and never goes to the scheduler.
const STEPS_PER_REQUEST = 2000;
/** How many bytes can be decoded or written as JSON in one step. Testing a row can take eight times as long. */
export const BYTES_PER_STEP = 128;
const TESTED_BYTES_PER_STEP = 16;

/** What all the work of one gateway shares. */
export interface Resources {
  readonly transport: Transport;
  readonly limits: Limits;
  readonly memory: Memory;
  readonly scheduler: Scheduler;
  readonly estimates: Estimates;
  /** Pays for the calls that serve many callers at once. */
  readonly sharedAccount: Account;
  /** Keeps what the reads of all callers share, such as the batches of subscribers. */
  readonly shared: Memo<string>;
  readonly observer: { onCall?(record: CallRecord): void; onException?(error: unknown, message: string): void };
}

/** The caller whom a piece of work belongs to. */
export interface Owner {
  readonly account: Account;
  readonly cost?: ShownCost;
  /** Set once the caller has gone away. */
  readonly cancellation?: Error | undefined;
}

export interface WorkOptions {
  /** A subscriber's work waits for its allowance, and reads by key in batches with all the other subscribers. */
  readonly isSubscriber?: boolean;
  /** False for work that answers no field, such as renewing a subscription's access. Default true. */
  readonly showsCost?: boolean;
  /** The local transaction in which the work's writes and range reads are made. */
  readonly transactionId?: string;
}

/** How a read is paid for. */
export interface Spending {
  /** True for a read that completes rows which were already found. */
  readonly usesReserve: boolean;
  /** The cost of the connection that the read is for. */
  readonly cost?: ShownCost;
  /** For rows that are looked at and not kept. It counts their memory, which the reader then frees with `giveBack`. */
  readonly passing?: Holder;
  readonly early?: Early;
}

/** Marks a read that saves a round trip by starting before its turn, if the budget can spare that. */
export interface Early {
  /** If the read cannot start early, it becomes an ordinary read once this has settled. Without it, it is not made. */
  readonly turn?: Promise<unknown>;
}

/** Sends a call with these options, whose `meter` is the call's record. */
export type Send<Result> = (transport: Transport, options: RowCallOptions & { meter: CallRecord }) => Promise<Result>;

export type InTurn = <Result>(start: () => Promise<Result>) => Promise<Result>;

interface WaitingCall {
  readonly kind: CallKind;
  readonly rows: number;
  readonly usesReserve: boolean;
  readonly start: (expectedUnits: number) => void;
}

/**
 * One piece of one caller's work: a request, a batch of operations or a live event. It is the only way to call
 * Tablestore, and it counts the units, time, memory and CPU that the work uses. It is also the signal that cancels calls.
 */
export class Work implements CancelSignal, Holder, WaitingWork {
  readonly records: CallRecord[] = [];
  heldBytes = 0;
  hasWritten = false;
  /** True once the work has waited for the caller's allowance in vain. */
  isOutOfAllowance = false;
  /** Why the work as a whole has failed, if it has. */
  refusal: GatewayError | undefined = undefined;
  readonly limits: Limits;
  readonly isSubscriber: boolean;
  readonly transactionId: string | undefined;
  private readonly showsCost: boolean;
  /** While the work is protected, the time by which it must end. Otherwise 0. */
  private protectedUntil = 0;
  private readonly startedAt: number = Date.now();
  private readUnits = 0;
  private callsInFlight = 0;
  /** What the calls in flight are expected to cost. */
  private reservedUnits = 0;
  /** What early reads have cost, or are expected to. These units are not in `readUnits`. */
  private earlyUnits = 0;
  /** The memory that protected writes have asked for, which they hold only while they are in flight. */
  private lentBytes = 0;
  private readonly waitingCalls: WaitingCall[] = [];
  private deadlineTimer: NodeJS.Timeout | undefined = undefined;
  private readonly abortListeners: (() => void)[] = [];
  private steps = 0;
  private turn: Promise<void> | undefined = undefined;
  private hasEnded = false;
  private knownMemo: Memo<string> | undefined = undefined;

  constructor(
    readonly resources: Resources,
    readonly owner: Owner,
    options?: WorkOptions,
  ) {
    this.isSubscriber = options?.isSubscriber ?? false;
    this.showsCost = options?.showsCost ?? true;
    this.transactionId = options?.transactionId;
    this.limits = resources.limits;
    owner.account.refill(this.startedAt);
  }

  /** Keeps what the work's reads share, such as their batches. */
  get memo(): Memo<string> {
    this.knownMemo ??= new Memo();
    return this.knownMemo;
  }

  /** The total to which this work adds the cost that the caller sees. */
  get cost(): ShownCost | undefined {
    return this.showsCost ? this.owner.cost : undefined;
  }

  get reason(): Error | undefined {
    return this.refusal ?? (this.protectedUntil ? undefined : this.owner.cancellation);
  }

  get aborted(): boolean {
    return this.reason !== undefined;
  }

  /** The time by Tablestore's clock, on which all replicas agree. */
  get serviceTime(): number {
    return this.resources.transport.serviceTime();
  }

  get deadline(): number {
    return this.protectedUntil || this.startedAt + this.limits.timeoutMs;
  }

  /**
   * Gives the work a fresh timeout, within which neither the budget, the allowance nor a cancellation stops it. What it
   * spends is still charged. Returns the function that ends the protection, which does nothing if there already was one.
   */
  protect(deadline = Date.now() + this.limits.timeoutMs): () => void {
    if (this.protectedUntil) return () => undefined;
    this.protectedUntil = deadline;
    return () => {
      this.protectedUntil = 0;
    };
  }

  unitsLeft(usesReserve: boolean): number {
    if (this.protectedUntil) return this.limits.capacityUnits;
    return (usesReserve ? 1 : SCAN_SHARE) * this.limits.capacityUnits - this.readUnits;
  }

  /** Whether the budget and the allowance have anything left. Throws if the work has failed or was cancelled. */
  canRead(usesReserve: boolean): boolean {
    if (this.reason) throw this.reason;
    if (this.protectedUntil) return Date.now() < this.protectedUntil;
    const hasTime = Date.now() - this.startedAt < (usesReserve ? 1 : SCAN_SHARE) * this.limits.timeoutMs;
    return hasTime && this.unitsLeft(usesReserve) > 0 && !this.owner.account.isSpent;
  }

  /** Whether a call of this cost can start at once, and still leave the whole budget to the other reads. */
  private canStartEarly(units: number): boolean {
    const { capacityUnits } = this.limits;
    return (
      this.earlyUnits + units <= EARLY_SHARE * capacityUnits &&
      this.waitingCalls.length === 0 &&
      this.hasRoomFor(units, false) &&
      this.owner.account.canAfford(capacityUnits + 2 * units)
    );
  }

  /**
   * Makes a call for up to `rows` rows once there is room for it, and decodes its answer when the CPU is free.
   * Undefined if the budget is spent before the call can start.
   */
  async read<Answer, Result>(
    kind: CallKind,
    rows: number,
    spending: Spending,
    send: Send<Answer>,
    decode: (answer: Answer, record: CallRecord) => Result,
  ): Promise<Result | undefined> {
    const { transport, memory } = this.resources;
    if (this.isSubscriber && this.owner.account.isSpent) await this.waitForAllowance();
    const isEarly = spending.early !== undefined && this.canStartEarly(kind.expectedUnits(rows));
    if (spending.early && !isEarly) {
      if (!spending.early.turn) return undefined;
      await Promise.allSettled([spending.early.turn]);
    }
    const starting = this.startCall(kind, rows, spending.usesReserve);
    const expectedUnits = typeof starting === 'number' ? starting : await starting;
    if (isEarly) this.earlyUnits += expectedUnits;

    const meter = new CallRecord(kind.table, kind.operation);
    let answerBytes = 0;
    let heldBytes = 0;
    const admit = (bytes: number): Promise<void> | undefined => {
      const mostRows = Math.min(rows, Math.floor(bytes / MIN_ROW_BYTES));
      const needed = MEMORY_PER_ANSWER_BYTE * bytes + mostRows * (kind.memoryPerRow ?? 0);
      const settle = (isGranted: boolean): undefined => {
        answerBytes += bytes;
        if (isGranted) heldBytes += needed;
        else {
          // The service bills an answer that is never read.
          meter.capacityUnits += Math.ceil(bytes / CAPACITY_UNIT_BYTES);
          this.refuse(memory.refuse());
        }
      };
      const granting = this.requestMemory(needed);
      return granting === true ? settle(true) : Promise.resolve(granting).then(settle);
    };
    try {
      if (!this.canRead(spending.usesReserve)) {
        // If the work has read nothing, it ran out of time while waiting for other calls. Advice to ask for less would
        // then be wrong.
        if (starting === expectedUnits || this.readUnits > 0 || this.owner.account.isSpent) return undefined;
        throw new GatewayError(
          'UPSTREAM_UNAVAILABLE',
          'Tablestore did not answer earlier calls in time. Try again shortly.',
        );
      }
      const answer = await send(transport, { signal: this, deadline: this.deadline, meter, admit });
      const turn = this.pause(answerBytes / BYTES_PER_STEP);
      if (turn) await turn;
      return decode(answer, meter);
    } catch (error) {
      throw upstreamError(error);
    } finally {
      spending.cost?.add(meter);
      if (this.heldBytes > MAX_KEPT_SHARE * memory.limitBytes) memory.giveBack(this, heldBytes);
      else if (spending.passing) spending.passing.heldBytes += heldBytes;
      if (isEarly) {
        this.earlyUnits += meter.capacityUnits - expectedUnits;
        this.readUnits -= meter.capacityUnits;
        // Calls that start together must still fit beside these units, or the request could pass twice its budget.
        this.reservedUnits += meter.capacityUnits;
      }
      this.endCall(meter, expectedUnits);
    }
  }

  /**
   * Makes a call that writes `bytes`. Nothing cuts it short once it is sent, since its outcome would then be unknown.
   * `inTurn` can make the call wait for other writes. It is asked only once there is room for the call, so that those
   * writes never wait for this caller's room.
   */
  async write<T>(kind: CallKind, bytes: number, send: Send<T>, inTurn?: InTurn): Promise<T> {
    let expectedUnits = this.startCall(kind, bytes, true);
    if (typeof expectedUnits !== 'number') expectedUnits = await expectedUnits;
    const meter = new CallRecord(kind.table, kind.operation);
    const start = async (): Promise<T> => {
      const now = Date.now();
      if (this.reason) throw this.reason;
      if (now >= this.deadline || (this.owner.account.isSpent && !this.protectedUntil)) throw nothingWritten();
      this.hasWritten = true;
      const deadline = Math.max(this.deadline, now + Math.min(this.limits.timeoutMs, MIN_WRITE_MS));
      return send(this.resources.transport, { deadline, meter, transactionId: this.transactionId });
    };
    const { memory } = this.resources;
    const bytesHeld = MEMORY_PER_WRITTEN_BYTE * bytes;
    // A refusal would stop the later writes of protected work too, among them those that undo the earlier ones.
    const loan = this.protectedUntil ? Math.min(bytesHeld, MAX_LENT_SHARE * memory.limitBytes) : 0;
    let isLent = false;
    try {
      if (!this.protectedUntil) this.hold(bytesHeld);
      else {
        const granting = this.requestMemory(loan);
        this.lentBytes += loan;
        isLent = await granting;
        if (!isLent) throw memory.refuse();
      }
      return await (inTurn ? inTurn(start) : start());
    } finally {
      this.lentBytes -= loan;
      if (isLent) memory.giveBack(this, loan);
      meter.shownUnits = meter.capacityUnits - meter.writeCapacityUnits;
      this.endCall(meter, expectedUnits);
    }
  }

  /** Records a call that was made for this work alone. */
  record(record: CallRecord): void {
    this.charge(record);
    this.resources.observer.onCall?.(record);
  }

  /** Charges the work for a call, or for its part of a call that served other work too. */
  charge(record: CallRecord): void {
    this.records.push(record);
    this.readUnits += record.capacityUnits - record.writeCapacityUnits;
    this.owner.account.charge(record.capacityUnits);
    this.cost?.add(record);
  }

  /** True as soon as the caller's allowance has units. False if the work is cancelled or out of time before that. */
  async waitForAllowance(): Promise<boolean> {
    const { account } = this.owner;
    while (account.isSpent && !this.aborted && Date.now() < this.deadline) {
      await sleep(timerMs(Math.min(account.msUntilRefilled, this.deadline - Date.now())), undefined, { ref: false });
    }
    this.isOutOfAllowance ||= account.isSpent;
    return !account.isSpent && !this.aborted;
  }

  /** Settles as `promise` does, unless the work is cancelled or runs out of time first. */
  within<T>(promise: Promise<T>, onTimeout: () => Error): Promise<T> {
    return withTimeout(unlessAborted(promise, this), this.deadline - Date.now(), () => Promise.reject(onTimeout()));
  }

  /** Settles as `promise` does, unless the deadline passes first. The deadline may move in the meantime. */
  untilDeadline<T>(promise: Promise<T>, onTimeout: () => Error): Promise<T> {
    return withTimeout(promise, this.deadline - Date.now(), () =>
      Date.now() < this.deadline ? this.untilDeadline(promise, onTimeout) : Promise.reject(onTimeout()),
    );
  }

  /** Announces steps that the work is about to take. If that gives a promise, the steps must wait for it. */
  pause(steps: number): Promise<void> | undefined {
    this.steps += steps;
    if (this.steps < STEPS_PER_REQUEST || this.refusal) return this.turn;
    const turn = this.resources.scheduler.request(this.owner.account, this.steps)?.then(() => {
      if (this.turn === turn) this.turn = undefined;
    });
    this.steps = 0;
    this.turn = turn;
    return turn;
  }

  /** Visits rows, over as many turns of the event loop as that takes. Throws as soon as the work has been refused. */
  async forEach<Row extends { size: number }>(rows: Iterable<Row>, visit: (row: Row) => void): Promise<void> {
    for (const row of rows) {
      const turn = this.pause(row.size / TESTED_BYTES_PER_STEP);
      if (turn) await turn;
      if (this.refusal) throw this.refusal;
      visit(row);
    }
  }

  async filter<Row extends { size: number }>(rows: readonly Row[], test: (row: Row) => boolean): Promise<Row[]> {
    const matches: Row[] = [];
    await this.forEach(rows, (row) => test(row) && matches.push(row));
    return matches;
  }

  /** Counts memory that the work uses beside the answers to its calls. With no room for it, the work is refused. */
  hold(bytes: number): void {
    const { memory } = this.resources;
    if (!this.hasEnded && !memory.take(this, Math.ceil(bytes))) this.refuse(memory.refuse());
  }

  /** Frees the memory of the rows that were read with `passing`. */
  giveBack(passing: Holder): void {
    if (!this.hasEnded) this.resources.memory.giveBack(this, passing.heldBytes);
    passing.heldBytes = 0;
  }

  /** Fails the work as a whole. */
  refuse(refusal: GatewayError): void {
    this.refusal ??= refusal;
    this.stopCalls();
  }

  /** Acts on a refusal or a cancellation. A call that was sent is billed, so under an allowance it is left to finish. */
  stopCalls(): void {
    if (!this.aborted) return;
    this.startWaitingCalls();
    if (this.owner.account.unitsPerMinute !== undefined && !isMemoryRefusal(this.refusal)) return;
    for (const listener of this.abortListeners.splice(0)) listener();
  }

  /** Gives the work's memory back. Any later calls hold memory only while they are in flight. */
  end(): void {
    this.hasEnded = true;
    if (this.callsInFlight === 0) this.resources.memory.release(this);
  }

  addEventListener(_: 'abort', listener: () => void): void {
    this.abortListeners.push(listener);
  }

  removeEventListener(_: 'abort', listener: () => void): void {
    const index = this.abortListeners.indexOf(listener);
    if (index >= 0) this.abortListeners.splice(index, 1);
  }

  /**
   * Starts the waiting calls for which there is room. With `isOver`, it releases all of them, and each then fails its
   * own check before it is sent.
   */
  startWaitingCalls(isOver = this.aborted): void {
    for (let call = this.waitingCalls[0]; call; call = this.waitingCalls[0]) {
      // The estimate may have learnt something while the call waited.
      const units = call.kind.expectedUnits(call.rows);
      if (!isOver && !this.hasRoomFor(units, call.usesReserve)) return;
      this.waitingCalls.shift();
      call.start(this.reserve(units));
    }
    clearTimeout(this.deadlineTimer);
    this.owner.account.waiting.delete(this);
  }

  /** Other work waits for memory only briefly, but protected work waits until its deadline. */
  private requestMemory(bytes: number): boolean | Promise<boolean> {
    const granting = this.resources.memory.request(this, bytes, this.lentBytes);
    if (typeof granting === 'boolean' || !this.protectedUntil) return granting;
    return granting.then((isGranted) => isGranted || (Date.now() < this.protectedUntil && this.requestMemory(bytes)));
  }

  /** Gives the units that were set aside for the call, as soon as the call may start. */
  private startCall(kind: CallKind, rows: number, usesReserve: boolean): number | Promise<number> {
    if (this.waitingCalls.length === 0) {
      const units = kind.expectedUnits(rows);
      if (this.aborted || this.hasRoomFor(units, usesReserve)) return this.reserve(units);
      this.owner.account.waiting.add(this);
      this.deadlineTimer = setTimeout(() => this.startWaitingCalls(true), timerMs(this.deadline - Date.now()));
    }
    return new Promise((start) => this.waitingCalls.push({ kind, rows, usesReserve, start }));
  }

  /** Calls start together only as far as the budget is expected to pay for them all. */
  private hasRoomFor(units: number, usesReserve: boolean): boolean {
    const { callsInFlight } = this;
    const fits = callsInFlight < this.limits.concurrency && this.reservedUnits + units <= this.unitsLeft(usesReserve);
    return (callsInFlight === 0 || fits) && this.owner.account.hasRoom(this.protectedUntil > 0);
  }

  private reserve(units: number): number {
    this.callsInFlight++;
    this.reservedUnits += units;
    this.owner.account.startCall(units);
    return units;
  }

  private endCall(record: CallRecord, expectedUnits: number): void {
    this.record(record);
    this.callsInFlight--;
    this.reservedUnits -= expectedUnits;
    if (this.hasEnded) this.end();
    this.owner.account.endCall(expectedUnits);
  }
}

export const nothingWritten = (): GatewayError => budgetExhausted('this write could be sent, so nothing was written');
