import type { Run } from '../range/run.js';
import type { ChangeLog, Entry } from './change-log.js';

// A subscriber who is further behind than this is better served by a new query.
const MAX_ROWS_BEHIND = 10_000;
const WINDOW_ROWS = 100;
const STEPS_PER_FILL = 25;

/**
 * The changes that one subscriber has yet to deliver. It is a place in the table's log, and holds only the next few
 * entries itself, so its memory does not grow when the subscriber falls behind.
 */
export class Backlog {
  /** The next entries to deliver, in order. */
  window: Entry[] = [];
  /** The entries after this serial are still to be put in the window. Undefined if none of them is the subscriber's. */
  private cursor: number | undefined = undefined;
  /** No entry after the cursor has an earlier time than this. */
  private restTime = Infinity;
  /**
   * The log is read in passes, each of which delivers a key once, at its last entry up to this serial. Without such an
   * end, a key that changes all the time would never be delivered to a subscriber who lags.
   */
  private passEnd = -Infinity;

  /** Changes from before `start` are not wanted. With `isResumed`, those that are already in the log are. */
  constructor(
    readonly start: number,
    isResumed: boolean,
  ) {
    if (!isResumed) return;
    this.cursor = -Infinity;
    this.restTime = start;
  }

  get isEmpty(): boolean {
    return this.window.length === 0 && this.cursor === undefined;
  }

  /** The time of the oldest change that may be undelivered. */
  get oldestTime(): number {
    return this.window.reduce((oldest, { time }) => Math.min(oldest, time), this.restTime);
  }

  /** Notes an entry that has just been added to the log. */
  add({ serial, time }: Entry): void {
    if (time < this.start) return;
    this.cursor ??= serial - 1;
    this.restTime = Math.min(this.restTime, time);
  }

  /** The steps of work that `fill` would take. */
  stepsToFill(log: ChangeLog, runs: readonly Run[]): number {
    return this.cursor === undefined ? 0 : STEPS_PER_FILL + log.countAfter(this.cursor, runs) / 4;
  }

  /** Fills the empty window. False if the subscriber is too far behind, or the log has dropped some of its changes. */
  fill(log: ChangeLog, runs: readonly Run[]): boolean {
    const { cursor } = this;
    if (cursor === undefined) return true;
    if (cursor < log.lastDropped && this.restTime < log.from) return false;
    if (cursor >= this.passEnd) this.passEnd = log.last;
    const due: Entry[] = [];
    let rows = 0;
    for (const entry of log.after(cursor, runs)) {
      const { time, serial, next } = entry;
      if (time < this.start) continue;
      if (!next && ++rows > MAX_ROWS_BEHIND) return false;
      if (!next || (serial <= this.passEnd && next.serial > this.passEnd)) due.push(entry);
    }
    const rest = due.sort((a, b) => a.serial - b.serial).splice(WINDOW_ROWS);
    this.window = due;
    this.cursor = rest.length > 0 ? due.at(-1)?.serial : undefined;
    this.restTime = rest.reduce((oldest, { time }) => Math.min(oldest, time), Infinity);
    return true;
  }
}
