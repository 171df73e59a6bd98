import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { doublingMs } from '../../client/transport/retry.js';
import { forbidden, GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import type { Caller } from '../access/permissions.js';
import type { RangeReader } from '../access/range-reader.js';
import type { List } from '../range/range-query.js';
import type { Run } from '../range/run.js';
import { loaderOf, UNREAD } from '../rows/batch-get.js';
import { compileFilter, type RowTest } from '../rows/filter.js';
import { type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { isMemoryRefusal } from '../spending/memory.js';
import type { Work, WorkOptions } from '../spending/work.js';
import { MAX_VERDICT_AGE_MS, type Viewer } from '../viewer.js';
import { type KeyChange, MAX_SINCE_AGE_MS } from './change-log.js';
import { type Listener, TableFeed, TICK_MS } from './table-feed.js';

const HEARTBEAT_TICKS = 60_000 / TICK_MS;
// Limits on undelivered keys. Once a table's subscribers have `total` keys together, each subscriber gets the lower
// limit.
const BACKLOG = { perSubscriber: 10_000, total: 1_000_000, perSubscriberUnderLoad: 100 };
const ROWS_READ_AHEAD = 100;
const RETRY_MS = { first: 100, most: 5000 };
const INTERNAL_WORK: WorkOptions = { isSubscriber: true, showsCost: false };

export interface Change {
  readonly kind: 'READY' | 'UPSERT' | 'REMOVE' | 'RESET';
  readonly position?: Position;
  /** Set for an UPSERT. The row has every served column, because column rules have not been applied yet. */
  readonly row?: Row;
  /** The filter that the row has passed, if there is one. */
  readonly test?: RowTest;
  /** After this event, the subscriber has received every change from before this time. */
  readonly since: number;
}

/** When access to the subscriber's range was last checked, and with which claims. */
interface Check {
  readonly at: number;
  readonly caller: Caller;
}

/**
 * Delivers the changes in one range to one caller. It queues keys and not rows, so a slow subscriber uses little memory
 * and delays nobody else.
 */
export class Subscriber implements Listener, AsyncIterableIterator<Change> {
  /**
   * The keys to deliver, oldest first. Each key maps to a `since` from which a new subscription would still receive its
   * change.
   */
  private readonly pending = new Map<Position, number>();
  private readonly feed: TableFeed;
  private since: number;
  /** True if changes were lost, so that the next event must be a RESET. */
  private hasMissed: boolean;
  private isReturned = false;
  private runs: readonly Run[];
  private test: RowTest | undefined;
  private quietTicks = 0;
  private readAhead = 0;
  /** The key whose row is being read. */
  private current: Position | undefined;
  private wake: (() => void) | undefined;
  private unwatch: (() => void) | undefined;

  private constructor(
    private readonly viewer: Viewer,
    private readonly list: List,
    { runs, filter }: RangeReader['extent'],
    private checked: Check,
    private readonly wantedSince: number | undefined,
  ) {
    const now = viewer.backend.streamTime();
    this.since = Math.min(wantedSince ?? now, now);
    this.hasMissed = this.since < now - MAX_SINCE_AGE_MS;
    this.runs = runs;
    this.test = filter && compileFilter(filter);
    this.feed = TableFeed.of(viewer.backend, list.query.source.table, this.hasMissed ? now : this.since);
    this.feed.join(this);
    viewer.onCancel(() => this.close());
  }

  /**
   * Subscribes to the changes from `since`, or from now. The iterator runs until the viewer is cancelled, and then
   * throws the reason.
   */
  static async open(viewer: Viewer, list: List, since: number | undefined): Promise<Subscriber> {
    const checked = { at: Date.now(), caller: viewer.caller };
    return new Subscriber(viewer, list, await extentOf(viewer, list), checked, since);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<Change>> {
    try {
      // Waiting here, and not in a nested call, means that an idle subscriber keeps only one async frame in memory.
      if (this.unwatch && this.pending.size === 0 && !this.hasMissed) await this.waitForChange();
      return { done: false, value: await (this.unwatch ? this.nextChange() : this.begin()) };
    } catch (error) {
      if (this.isReturned) return { done: true, value: undefined };
      this.viewer.cancel(error as Error);
      throw error;
    }
  }

  /** Ends the subscription at once. The `return` of an async generator would first wait for the next change. */
  async return(): Promise<IteratorResult<Change>> {
    this.isReturned = true;
    this.viewer.cancel(new Error('The subscription is over.'));
    return { done: true, value: undefined };
  }

  changed({ position, time }: KeyChange, since: number): void {
    const { pending, feed } = this;
    if (this.hasMissed || time < this.since || pending.has(position)) return;
    const most = feed.backlog < BACKLOG.total ? BACKLOG.perSubscriber : BACKLOG.perSubscriberUnderLoad;
    if (pending.size >= most) this.missed();
    else {
      pending.set(position, since);
      feed.backlog++;
      this.wake?.();
    }
  }

  missed(): void {
    this.hasMissed = true;
    this.dropPending();
    this.wake?.();
  }

  failed(error: Error): void {
    this.viewer.cancel(error);
  }

  tick(): void {
    if (++this.quietTicks >= HEARTBEAT_TICKS) this.wake?.();
  }

  private async begin(): Promise<Change> {
    const { feed, viewer, hasMissed } = this;
    const from = this.wantedSince === undefined || hasMissed ? undefined : this.since;
    await this.withWork((work) => feed.backfill(work, from));
    viewer.throwIfCancelled();
    // A gap that the feed reported during the wait matters only if it lies after `from`. In that case `watch` reports
    // it again.
    this.hasMissed = hasMissed;
    this.unwatch = feed.watch(this, this.runs, from);
    return { kind: 'READY', since: this.safeSince() };
  }

  private async nextChange(): Promise<Change> {
    this.viewer.throwIfCancelled();
    const { position, row } = (await this.retry(() => this.withWork((work) => this.readNext(work)))) ?? {};
    // A check can need units. A RESET holds no row, so the check may wait for the event after it.
    if (this.needsCheck && !(this.hasMissed && this.viewer.account.isSpent)) await this.retry(() => this.checkAccess());
    this.quietTicks = 0;
    if (this.hasMissed) {
      this.hasMissed = false;
      this.since = this.viewer.backend.streamTime();
      return { kind: 'RESET', since: this.since };
    }
    const since = this.safeSince();
    if (position === undefined) return { kind: 'READY', since };
    return row ? { kind: 'UPSERT', position, row, test: this.test, since } : { kind: 'REMOVE', position, since };
  }

  private waitForChange(): Promise<void> {
    this.viewer.throwIfCancelled();
    return new Promise((resolve) => (this.wake = resolve));
  }

  /** Reads the row of the oldest pending key. The row is null if it is gone or does not match. */
  private async readNext(work: Work): Promise<{ position: Position; row: Row | null } | undefined> {
    const { pending, feed } = this;
    if (pending.size > 0 && this.viewer.account.isSpent && !(await work.waitForAllowance())) this.missed();
    // The rows of the next keys are read in the same call.
    for (const position of this.readAhead > 0 ? [] : pending.keys()) {
      void feed.rowAt(work, position);
      if (++this.readAhead === ROWS_READ_AHEAD) break;
    }
    // After a failed read, the same key is tried again.
    this.current ??= this.takeOldest();
    const position = this.current;
    if (position === undefined) return undefined;
    let row = await feed.rowAt(work, position);
    while (row === UNREAD) row = await feed.rowAt(work, position);
    this.current = undefined;
    return { position, row: row && this.test ? ((await work.filter([row], this.test))[0] ?? null) : row };
  }

  private takeOldest(): Position | undefined {
    const [position] = this.pending.keys();
    if (position === undefined) return undefined;
    this.pending.delete(position);
    this.feed.backlog--;
    this.readAhead--;
    return position;
  }

  private withWork<Result>(use: (work: Work) => Promise<Result>): Promise<Result> {
    const work = this.viewer.startWork(INTERNAL_WORK);
    return use(work).finally(() => this.viewer.endWork(work));
  }

  /** The latest time from which the subscriber could resume without losing a change. */
  private safeSince(): number {
    const [oldest = this.feed.watermark] = this.pending.values();
    return this.hasMissed ? this.since : Math.max(this.since, Math.min(oldest, this.feed.watermark));
  }

  private get needsCheck(): boolean {
    const { at, caller } = this.checked;
    return caller !== this.viewer.caller || Math.abs(Date.now() - at) >= MAX_VERDICT_AGE_MS;
  }

  /**
   * Checks the access rules again. If the allowed range has changed, the subscriber gets a RESET, because only a new
   * query can find the rows that entered or left the range without being written.
   */
  private async checkAccess(): Promise<void> {
    const checked = { at: Date.now(), caller: this.viewer.caller };
    this.viewer.refresh(0);
    const { runs, filter } = await extentOf(this.viewer, this.list);
    this.viewer.throwIfCancelled();
    this.checked = checked;
    if (isDeepStrictEqual(runs, this.runs)) return;
    if (runs.length === 0) throw forbidden('You may no longer read these rows.');
    this.runs = runs;
    this.test = filter && compileFilter(filter);
    this.unwatch?.();
    this.unwatch = this.feed.watch(this, runs, undefined);
    this.missed();
  }

  /**
   * Retries errors that may be temporary, so that they do not end the subscription. Its `since` does not advance
   * meanwhile.
   */
  private async retry<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (let tries = 1; ; tries++) {
      this.viewer.throwIfCancelled();
      try {
        return await attempt();
      } catch (error) {
        const code = error instanceof GatewayError && error.extensions.code;
        const isRetryable =
          code === 'UPSTREAM_THROTTLED' ||
          code === 'UPSTREAM_UNAVAILABLE' ||
          (code === 'BUDGET_EXHAUSTED' && this.viewer.account.isSpent) ||
          isMemoryRefusal(error);
        if (!isRetryable) throw error;
      }
      // The delay has no jitter, so that subscribers who failed in one batch also retry in one batch.
      await sleep(doublingMs(tries, RETRY_MS), undefined, { ref: false });
    }
  }

  private dropPending(): void {
    this.feed.backlog -= this.pending.size;
    this.pending.clear();
    this.readAhead = 0;
  }

  private close(): void {
    this.unwatch?.();
    this.feed.leave(this);
    this.dropPending();
    this.wake?.();
  }
}

async function extentOf(viewer: Viewer, { query, on }: List): Promise<RangeReader['extent']> {
  const work = viewer.startWork(INTERNAL_WORK);
  try {
    const range = await viewer.range(work, query, on);
    viewer.throwIfCancelled();
    if (!range) throw forbidden('You may not read these rows.');
    return range.extent;
  } finally {
    viewer.endWork(work);
  }
}

/**
 * Reads an event's row again, because the shared read does not keep cells. Null if the row has since been deleted, or
 * fails the test.
 */
export async function readWithCells(
  work: Work,
  { view, position }: Row,
  wanted: Projection,
  test?: RowTest,
): Promise<Row | null> {
  const row = await loaderOf(work, view.table).load({ position, projection: withColumns(wanted, view.table.columns) });
  return row && (test?.(row) ?? true) ? row : null;
}
