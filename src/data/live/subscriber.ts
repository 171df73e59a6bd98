import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Column } from '../../catalog/model.js';
import { doublingMs } from '../../client/transport/retry.js';
import { forbidden, GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import type { Caller } from '../access/permissions.js';
import type { MaybePromise } from '../maybe-promise.js';
import type { List } from '../range/range-query.js';
import type { Run } from '../range/run.js';
import { loaderOf, UNREAD } from '../rows/batch-get.js';
import { columnsOfFilter, compileFilter, type RowTest } from '../rows/filter.js';
import { type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { isMemoryRefusal } from '../spending/memory.js';
import type { Work, WorkOptions } from '../spending/work.js';
import type { Since } from '../tokens.js';
import { MAX_VERDICT_AGE_MS, type Viewer } from '../viewer.js';
import { Backlog } from './backlog.js';
import { type Entry, MAX_SINCE_AGE_MS } from './change-log.js';
import { type Listener, TableFeed, TICK_MS } from './table-feed.js';

const HEARTBEAT_TICKS = 60_000 / TICK_MS;
// One tick can make thousands of subscribers check their access, so each check goes through the scheduler.
const STEPS_PER_CHECK = 150;
const UNKNOWN_ROW_UNITS = 32;
const RETRY_MS = { first: 100, most: 5000 };
const INTERNAL_WORK: WorkOptions = { isSubscriber: true, showsCost: false };

export interface Change {
  readonly kind: 'READY' | 'UPSERT' | 'REMOVE' | 'RESET';
  readonly position?: Position;
  /** Set for an UPSERT. Column rules have not been applied to the row yet. */
  readonly row?: Row;
  /** For an UPSERT, what was read of the row, and the filter that it has passed. */
  readonly scope?: Scope;
  /** After this event, the subscriber has received every change from before this time. */
  readonly since: Since;
}

/** What a subscriber asks for: the changes to a list from `since`, or from now, with these columns of each row. */
export interface Interest {
  readonly list: List;
  readonly projection: Projection;
  readonly since: Since | undefined;
}

/** What the access rules gave a subscriber when they were last checked. */
interface Scope {
  readonly checkedAt: number;
  readonly caller: Caller;
  readonly runs: readonly Run[];
  readonly masks: number;
  readonly accessHash: number;
  readonly projection: Projection;
  readonly test: RowTest | undefined;
}

/**
 * Delivers the changes in one range to one caller. It reads on in the table's log only when its client asks for the
 * next event, so a slow subscriber uses little memory and delays nobody else.
 */
export class Subscriber implements Listener, AsyncIterableIterator<Change> {
  private readonly feed: TableFeed;
  private backlog: Backlog;
  /** The `accessHash` under which the client's list was read. */
  private access: number;
  /** True if changes were lost, so that the next event must be a RESET. */
  private hasMissed = false;
  private isReturned = false;
  private quietTicks = 0;
  /** False if the last event came soon after the one before it. */
  private isQuiet = true;
  /** How many entries of the backlog's window have had their rows asked for. */
  private readAhead = 0;
  /** The size of the largest of the last few rows. */
  private unitsPerRow = UNKNOWN_ROW_UNITS;
  private wake: (() => void) | undefined;
  private unwatch: (() => void) | undefined;

  private constructor(
    private readonly viewer: Viewer,
    private readonly interest: Interest,
    private scope: Scope,
  ) {
    const { since, list } = interest;
    const now = viewer.backend.streamTime();
    this.backlog = new Backlog(Math.min(since?.time ?? now, now), since !== undefined);
    this.access = since?.access ?? scope.accessHash;
    this.feed = TableFeed.of(viewer.backend, list.query.source.table);
    this.feed.join(this);
    viewer.onCancel(() => this.close());
  }

  /** The iterator runs until the viewer is cancelled, and then throws the reason. */
  static async open(viewer: Viewer, interest: Interest): Promise<Subscriber> {
    return new Subscriber(viewer, interest, await scopeOf(viewer, interest));
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<Change>> {
    try {
      let change = this.unwatch ? undefined : await this.begin();
      while (!change) {
        if (this.isIdle) await new Promise<void>((wake) => this.onReady(wake));
        change = await this.nextChange();
      }
      return { done: false, value: change };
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

  onReady(wake: () => void): void {
    if (!this.isIdle) return void wake();
    this.wake = wake;
    // A quiet subscriber's verdicts would expire before its next event, and take memory until then.
    if (this.isQuiet) this.viewer.refresh(0);
  }

  changed(entry: Entry): void {
    this.backlog.add(entry);
    if (!this.backlog.isEmpty) this.wake?.();
  }

  missed(): void {
    this.hasMissed = true;
    this.wake?.();
  }

  failed(error: Error): void {
    this.viewer.cancel(error);
  }

  tick(): boolean {
    if (++this.quietTicks >= HEARTBEAT_TICKS) this.wake?.();
    return this.quietTicks === HEARTBEAT_TICKS;
  }

  private async begin(): Promise<Change> {
    const { feed, viewer, scope } = this;
    const { start } = this.backlog;
    // Rows can enter or leave the caller's range without being written, and only a new query finds those.
    const isOutdated = this.access !== scope.accessHash || start < viewer.backend.streamTime() - MAX_SINCE_AGE_MS;
    const from = this.interest.since && !isOutdated ? start : Infinity;
    await this.withWork((work) => feed.backfill(work, from));
    await feed.log.index(scope.runs);
    viewer.throwIfCancelled();
    // A gap that the feed reported during the wait matters only if it lies after `from`.
    this.hasMissed = isOutdated || from < feed.log.from;
    this.unwatch = feed.watch(this, scope.runs);
    // A client that is cut off before the RESET must get it again, so it keeps the `since` that it gave.
    return { kind: 'READY', since: (isOutdated && this.interest.since) || this.safeSince() };
  }

  private async nextChange(): Promise<Change | undefined> {
    const { viewer } = this;
    viewer.throwIfCancelled();
    const read = await this.retry(() => this.withWork((work) => this.readNext(work)));
    // The backlog can prove to be empty, as it does for most subscribers who resume.
    if (!read && !this.hasMissed && this.quietTicks < HEARTBEAT_TICKS) return undefined;
    // A check can need units. A RESET holds no row, so the check may wait for the event after it.
    if (this.needsCheck && !(this.hasMissed && viewer.account.isSpent)) await this.retry(() => this.checkAccess());
    this.isQuiet = this.quietTicks * TICK_MS >= MAX_VERDICT_AGE_MS;
    this.quietTicks = 0;
    if (this.hasMissed) return this.reset();
    const since = this.safeSince();
    if (!read) return { kind: 'READY', since };
    return { kind: read.row ? 'UPSERT' : 'REMOVE', ...read, since };
  }

  private reset(): Change {
    this.hasMissed = false;
    this.backlog = new Backlog(this.viewer.backend.streamTime(), false);
    this.access = this.scope.accessHash;
    this.readAhead = 0;
    this.feed.rows.readersAhead.delete(this);
    return { kind: 'RESET', since: this.safeSince() };
  }

  private get isIdle(): boolean {
    const hasNews = !this.backlog.isEmpty || this.hasMissed || this.quietTicks >= HEARTBEAT_TICKS;
    return !hasNews && !this.viewer.cancellation && this.unwatch !== undefined;
  }

  /** Reads the row of the oldest change. There is no `row` if it is gone or does not match. */
  private async readNext(work: Work): Promise<Pick<Change, 'position' | 'row' | 'scope'> | undefined> {
    const { backlog, feed, scope } = this;
    if (backlog.window.length === 0 && !this.hasMissed) {
      // One write can wake thousands of subscribers, so even a short backlog goes through the scheduler.
      await work.resources.scheduler.request(this.viewer.account, backlog.stepsToFill(feed.log, scope.runs));
      if (!backlog.fill(feed.log, scope.runs)) this.missed();
    }
    const { window } = backlog;
    const [entry] = window;
    if (entry && !this.hasMissed && this.viewer.account.isSpent && !(await work.waitForAllowance())) this.missed();
    if (!entry || this.hasMissed) return undefined;

    const { rows } = feed;
    const rowOf = (one: Entry): Promise<Row | null | typeof UNREAD> =>
      rows.read(work, feed.log.newestFor(one), scope.projection);
    // The rows of the next changes are read in the same call.
    if (this.readAhead <= 0 && window.length > 1) {
      rows.readersAhead.add(this);
      this.readAhead = window.slice(0, rows.rowsAhead(this.unitsPerRow)).map(rowOf).length;
    }
    let row = await rowOf(entry);
    while (row === UNREAD) row = await rowOf(entry);
    this.unitsPerRow = Math.max(row?.capacityUnits ?? 1, this.unitsPerRow >> 1);
    const [match] = row && scope.test ? await work.filter([row], scope.test) : [row];
    // The entry stays in the window until here, so that it is tried again after a failed read.
    window.shift();
    this.readAhead--;
    if (window.length === 0) rows.readersAhead.delete(this);
    return { position: entry.position, row: match ?? undefined, scope };
  }

  private withWork<Result>(use: (work: Work) => Promise<Result>): Promise<Result> {
    const work = this.viewer.startWork(INTERNAL_WORK);
    return use(work).finally(() => this.viewer.endWork(work));
  }

  /** The latest place from which the subscriber could resume without losing a change. */
  private safeSince(): Since {
    const { start, oldestTime } = this.backlog;
    const time = this.hasMissed ? start : Math.max(start, Math.min(oldestTime, this.feed.watermark));
    return { time, access: this.access };
  }

  private get needsCheck(): boolean {
    const { checkedAt, caller } = this.scope;
    return caller !== this.viewer.caller || Math.abs(Date.now() - checkedAt) >= MAX_VERDICT_AGE_MS;
  }

  /** Checks the access rules again. If they now give other rows or columns, the subscriber gets a RESET. */
  private async checkAccess(): Promise<void> {
    const { viewer, scope: before } = this;
    await viewer.backend.scheduler.request(viewer.account, STEPS_PER_CHECK);
    viewer.refresh(0);
    const scope = await scopeOf(viewer, this.interest);
    if (isDeepStrictEqual([scope.runs, scope.masks], [before.runs, before.masks])) {
      this.scope = { ...scope, runs: before.runs };
      this.access = scope.accessHash;
      return;
    }
    if (scope.runs.length === 0) throw forbidden('You may no longer read these rows.');
    this.scope = scope;
    this.unwatch?.();
    this.unwatch = this.feed.watch(this, scope.runs);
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

  private close(): void {
    this.unwatch?.();
    this.feed.leave(this);
    this.feed.rows.readersAhead.delete(this);
    this.wake?.();
  }
}

async function scopeOf(viewer: Viewer, { list: { query, on }, projection: wanted }: Interest): Promise<Scope> {
  const [checkedAt, { caller }, { table }] = [Date.now(), viewer, query.source];
  const work = viewer.startWork(INTERNAL_WORK);
  try {
    const range = await viewer.range(work, query, on);
    if (!range) throw forbidden('You may not read these rows.');
    const keys = await viewer.keys(work, { table, by: table.key, projection: wanted });
    viewer.throwIfCancelled();
    const { runs, filter, masks } = range.extent;
    const projection = withColumns(keys.projection, columnsOfFilter(filter));
    const test = filter && compileFilter(filter);
    return { checkedAt, caller, runs, masks, accessHash: range.accessHash, projection, test };
  } finally {
    viewer.endWork(work);
  }
}

/**
 * Gives an UPSERT's row for a field. The row is read again if the field wants more of it than was read, such as its
 * cells. The result is then null if the row has since been deleted, or no longer matches.
 */
export function rowOfChange(
  work: Work,
  { row, scope }: Change,
  wanted: Projection,
): MaybePromise<Row | null> | undefined {
  if (!row || !scope) return undefined;
  const { table } = row.view;
  const { columns } = scope.projection;
  const isRead = (column: Column): boolean => columns.has(column) || column.slot < table.key.length;
  if (wanted.cells.length === 0 && [...wanted.columns].every(isRead)) return row;
  const reading = loaderOf(work, table).load({ position: row.position, projection: withColumns(wanted, [...columns]) });
  return reading.then((again) => (again && (scope.test?.(again) ?? true) ? again : null));
}
