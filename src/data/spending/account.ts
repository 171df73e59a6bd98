const MINUTE_MS = 60_000;

/** A piece of work that has calls waiting to start. */
export interface WaitingWork {
  startWaitingCalls(): void;
}

/**
 * What all the work of one caller shares: an allowance of capacity units, and a share of the sockets.
 * The allowance is a token bucket. A call's cost is known only afterwards, so the balance can fall below zero.
 */
export class Account {
  /** Oldest first. */
  readonly waiting = new Set<WaitingWork>();
  private callsInFlight = 0;
  /** What the calls in flight are expected to cost. */
  private reservedUnits = 0;
  private balance: number;
  private refilledAt = 0;
  private knownTransactions: Account | undefined = undefined;

  /** With no `unitsPerMinute`, the caller has no allowance to run out of. */
  constructor(
    private readonly maxCallsInFlight: number,
    readonly unitsPerMinute?: number,
  ) {
    this.balance = unitsPerMinute ?? Infinity;
  }

  /**
   * The room for the caller's open transactions. It is apart from the room for calls, because a transaction can wait
   * for a call, and would otherwise be waiting for its own place.
   */
  get transactions(): Account {
    this.knownTransactions ??= new Account(this.maxCallsInFlight / 2);
    return this.knownTransactions;
  }

  get isSpent(): boolean {
    if (this.balance < 1) this.refill(Date.now());
    return this.balance < 1;
  }

  get msUntilRefilled(): number {
    return ((1 - this.balance) * MINUTE_MS) / (this.unitsPerMinute ?? 1);
  }

  /** Whether another call may start. It may not if the calls in flight would spend the allowance at twice their expected cost. */
  hasRoom(ignoresAllowance = false): boolean {
    const { callsInFlight } = this;
    return callsInFlight === 0 || (callsInFlight < this.maxCallsInFlight && (ignoresAllowance || this.canAfford(1)));
  }

  /** Whether the allowance has these units, beside those that the calls in flight may spend. */
  canAfford(units: number): boolean {
    return this.balance - 2 * this.reservedUnits >= units;
  }

  refill(now: number): void {
    const { unitsPerMinute } = this;
    if (unitsPerMinute === undefined) return;
    const earned = (Math.max(0, now - this.refilledAt) * unitsPerMinute) / MINUTE_MS;
    this.balance = Math.min(unitsPerMinute, this.balance + earned);
    this.refilledAt = now;
  }

  charge(capacityUnits: number): void {
    this.balance -= capacityUnits;
  }

  startCall(expectedUnits: number): void {
    this.callsInFlight++;
    this.reservedUnits += expectedUnits;
  }

  endCall(expectedUnits: number): void {
    this.callsInFlight--;
    this.reservedUnits -= expectedUnits;
    for (const work of this.waiting) {
      if (!this.hasRoom(true)) return;
      work.startWaitingCalls();
    }
  }
}
