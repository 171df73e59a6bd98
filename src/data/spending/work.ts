import type { CallOptions, CancelSignal } from '../../client/options.js';
import { timerMs } from '../../client/transport/exchange.js';
import type { Cost } from '../../client/transport/response.js';
import { unlessAborted } from '../../client/transport/retry.js';
import type { Limits } from '../../config/settings.js';
import { budgetExhausted, type GatewayError } from '../../errors.js';
import { CAPACITY_UNIT_BYTES, MAX_RANGE_BYTES } from '../../protocol/limits.js';
import type { Backend } from '../backend.js';
import { RowBatches } from '../rows/batch-get.js';
import type { Holder, Memory } from './memory.js';
import type { Turns } from './scheduler.js';
import { upstreamError } from './upstream-error.js';

/** One piece of work, such as a request: its budget, and the batches that its reads share. */
export class Work {
  readonly budget: Budget;
  private knownBatches: RowBatches | undefined;

  constructor(
    readonly backend: Backend,
    allowance: Allowance | undefined,
    /** True for a subscriber's work, whose reads by key go in one batch with all the others'. */
    readonly sharesReads = false,
  ) {
    this.budget = new Budget(backend, allowance);
  }

  get batches(): RowBatches {
    this.knownBatches ??= new RowBatches(this);
    return this.knownBatches;
  }
}

// Scans stop at three quarters of the budget. The rest is a reserve, to complete the rows that they found.
const SCAN_SHARE = 0.75;
// A write that begins just in time still has this long for its answer.
const MIN_WRITE_MS = 4000;
// Calls start together only if, at their dearest, they would keep the work within this many budgets.
const MAX_BUDGETS = 2;
// An answer is in memory as the socket's chunks, as one buffer, and as decoded rows.
const MEMORY_PER_ANSWER_BYTE = 3;
// A written value is in memory in its row, and in the call's body.
const MEMORY_PER_WRITTEN_BYTE = 2;
// Work that has read more than this share of the memory has dropped most of it, since no answer is that large.
const MAX_KEPT_SHARE = 0.5;

/** The most that one GetRange costs, since the service ends it at 4 MB. */
export const MAX_RANGE_UNITS = MAX_RANGE_BYTES / CAPACITY_UNIT_BYTES;

/** Who pays for a call. */
export interface Spending {
  /** True for a call that completes rows which were already found. */
  readonly usesReserve: boolean;
  /** Gets the call's cost, as the budget does. */
  readonly cost?: Cost;
  /** The most that the call is expected to cost. Default: that of a full GetRange. */
  readonly mostUnits?: number;
  /** True if the rows are looked at and not kept, so that their memory is free again after the call. */
  readonly dropsRows?: boolean;
}

/** Capacity units that one caller shares among all its requests. */
export interface Allowance {
  readonly isSpent: boolean;
  /** The calls of all the caller's requests. */
  readonly inFlight: CallsInFlight;
  spend(capacityUnits: number): void;
}

/** What the budgets of one gateway share. */
export interface Resources {
  readonly limits: Pick<Limits, 'capacityUnits' | 'timeoutMs' | 'concurrency'>;
  readonly memory: Memory;
  readonly turns: Turns;
}

/** The units, time and memory that one piece of work may use, and has used. It is also the signal that cancels its calls. */
export class Budget implements CancelSignal, Cost, Holder {
  capacityUnits = 0;
  calls = 0;
  writtenUnits = 0;
  hasWritten = false;
  heldBytes = 0;
  aborted = false;
  reason: unknown = undefined;
  /** Why the work as a whole has failed, if it has. */
  refusal: GatewayError | undefined = undefined;

  readonly limits: Resources['limits'];
  private readonly startedAt: number = Date.now();
  private readonly abortListeners: (() => void)[] = [];
  private readonly inFlight: CallsInFlight = new CallsInFlight(
    (units) => this.inFlight.count < this.limits.concurrency && units <= this.unitsToRisk,
  );
  private hasEnded = false;

  constructor(
    private readonly resources: Resources,
    private readonly allowance?: Allowance,
  ) {
    this.limits = resources.limits;
  }

  /** What further calls may cost at worst, beside those in flight. */
  get unitsToRisk(): number {
    return MAX_BUDGETS * this.limits.capacityUnits - this.capacityUnits - this.inFlight.reservedUnits;
  }

  /** Makes the call once there is room for it. Undefined if the budget is spent by then. */
  async spend<T>(spending: Spending, call: (options: CallOptions) => Promise<T>): Promise<T | undefined> {
    const { usesReserve, cost, mostUnits = MAX_RANGE_UNITS } = spending;
    const { allowance, inFlight } = this;
    const { memory, turns } = this.resources;
    let waiting = inFlight.enter(mostUnits);
    if (waiting) await waiting;
    waiting = allowance?.inFlight.enter(mostUnits);
    if (waiting) await waiting;

    const meter: Cost = { capacityUnits: 0, calls: 0 };
    let answerBytes = 0;
    const admit = (bytes: number): Promise<void> | undefined => {
      const settle = (isGranted: boolean): undefined => {
        if (isGranted) answerBytes += MEMORY_PER_ANSWER_BYTE * bytes;
        else {
          // The service bills an answer that is never read.
          meter.capacityUnits += Math.ceil(bytes / CAPACITY_UNIT_BYTES);
          this.refuse(memory.refuse());
        }
      };
      const granting = memory.request(this, MEMORY_PER_ANSWER_BYTE * bytes);
      return granting === true ? settle(true) : Promise.resolve(granting).then(settle);
    };
    try {
      if (this.aborted) throw this.reason;
      if (!this.allows(usesReserve)) return undefined;
      const result = await call({ signal: this, deadline: this.startedAt + this.limits.timeoutMs, meter, admit });
      waiting = turns.wait();
      if (waiting) await waiting;
      return result;
    } catch (error) {
      throw upstreamError(error);
    } finally {
      addCost(this, meter);
      if (cost) addCost(cost, meter);
      allowance?.spend(meter.capacityUnits);
      allowance?.inFlight.leave(mostUnits);
      inFlight.leave(mostUnits);
      if (this.hasEnded && inFlight.count === 0) memory.release(this);
      else if (spending.dropsRows || this.heldBytes > MAX_KEPT_SHARE * memory.limitBytes)
        memory.giveBack(this, answerBytes);
    }
  }

  /** Writes rows of these sizes. Nothing cuts that short once it has begun, since its outcome would then be unknown. */
  async write<T>(rowBytes: readonly number[], call: (options: CallOptions) => Promise<T>): Promise<T> {
    const { allowance, limits } = this;
    const bytes = rowBytes.reduce((sum, size) => sum + size, 0);
    const units = rowBytes.length + bytes / CAPACITY_UNIT_BYTES;
    const waiting = allowance?.inFlight.enter(units);
    if (waiting) await waiting;

    const meter = { capacityUnits: 0, writeCapacityUnits: 0, calls: 0 };
    try {
      const [now, end] = [Date.now(), this.startedAt + limits.timeoutMs];
      this.hold(MEMORY_PER_WRITTEN_BYTE * bytes);
      if (this.aborted) throw this.reason;
      if (now >= end || allowance?.isSpent) throw budgetExhausted('this write could be sent, so nothing was written');
      this.hasWritten = true;
      return await call({ deadline: Math.max(end, now + Math.min(limits.timeoutMs, MIN_WRITE_MS)), meter });
    } finally {
      this.charge(meter);
      allowance?.inFlight.leave(units);
    }
  }

  /** `capacityUnits` are the read and write units together. */
  charge({ capacityUnits, writeCapacityUnits, calls }: Required<Cost>): void {
    addCost(this, { capacityUnits: capacityUnits - writeCapacityUnits, calls });
    this.writtenUnits += writeCapacityUnits;
    this.allowance?.spend(capacityUnits);
  }

  /** Counts memory that the work uses beside its calls' answers. With no room for it, the work is refused. */
  hold(bytes: number): void {
    const { memory } = this.resources;
    if (!this.hasEnded && !memory.take(this, Math.ceil(bytes))) this.refuse(memory.refuse());
  }

  /** Gives the work's memory back. Any later calls hold theirs only while some are in flight. */
  end(): void {
    this.hasEnded = true;
    if (this.inFlight.count === 0) this.resources.memory.release(this);
  }

  unitsLeft(usesReserve: boolean): number {
    return (usesReserve ? 1 : SCAN_SHARE) * this.limits.capacityUnits - this.capacityUnits;
  }

  /** Settles as `work` does, unless the request ends or runs out of time first. */
  async within<T>(work: Promise<T>, onTimeout: () => Error): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(onTimeout()), timerMs(this.startedAt + this.limits.timeoutMs - Date.now()));
    });
    try {
      return await unlessAborted(Promise.race([work, timeout]), this);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Fails the work as a whole. For lack of memory it ends the calls in flight too, whoever pays for them. */
  refuse(refusal: GatewayError): void {
    this.refusal ??= refusal;
    this.abort(refusal);
    if (refusal.extensions.limit === 'memoryBytes') this.endCalls();
  }

  /** Refuses new calls, and ends those in flight. */
  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    // A call that was sent is billed, so a caller with an allowance waits for its cost.
    if (!this.allowance) this.endCalls();
  }

  addEventListener(_: 'abort', listener: () => void): void {
    this.abortListeners.push(listener);
  }

  removeEventListener(_: 'abort', listener: () => void): void {
    const index = this.abortListeners.indexOf(listener);
    if (index >= 0) this.abortListeners.splice(index, 1);
  }

  private endCalls(): void {
    for (const listener of this.abortListeners.splice(0)) listener();
  }

  allows(usesReserve: boolean): boolean {
    return (
      this.unitsLeft(usesReserve) > 0 &&
      Date.now() - this.startedAt < (usesReserve ? 1 : SCAN_SHARE) * this.limits.timeoutMs &&
      !this.allowance?.isSpent
    );
  }
}

function addCost(total: Cost, cost: Cost): void {
  total.capacityUnits += cost.capacityUnits;
  total.calls += cost.calls;
}

/** Calls under way, with the capacity units that they may yet cost. A call that finds no room waits for others to end. */
export class CallsInFlight {
  count = 0;
  reservedUnits = 0;
  private readonly waiting: { units: number; start: () => void }[] = [];

  /** `hasRoom` is not asked about a call that would be the only one. */
  constructor(private readonly hasRoom: (units: number) => boolean) {}

  /** Undefined if the call may start at once. */
  enter(units: number): Promise<void> | undefined {
    if (this.waiting.length === 0 && this.admit(units)) return undefined;
    return new Promise((start) => this.waiting.push({ units, start }));
  }

  leave(units: number): void {
    this.count--;
    this.reservedUnits -= units;
    while (this.waiting[0] && this.admit(this.waiting[0].units)) this.waiting.shift()?.start();
  }

  private admit(units: number): boolean {
    if (this.count > 0 && !this.hasRoom(units)) return false;
    this.count++;
    this.reservedUnits += units;
    return true;
  }
}
