import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { HOW_TO_TURN_STREAM_ON } from '../../catalog/build-catalog.js';
import type { Table } from '../../catalog/model.js';
import { readStream } from '../../client/read-stream.js';
import { TablestoreError } from '../../client/transport/errors.js';
import { GatewayError } from '../../errors.js';
import { type Position, rowPosition } from '../../protocol/key-order.js';
import { HEADER_BYTES } from '../../protocol/plain-buffer-format.js';
import type { Backend } from '../backend.js';
import type { Run } from '../range/run.js';
import { chargeForShared, loadShared, UNREAD } from '../rows/batch-get.js';
import type { Projection } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { CallRecord } from '../spending/cost.js';
import { upstreamError } from '../spending/upstream-error.js';
import type { Work } from '../spending/work.js';
import { ChangeLog, type KeyChange } from './change-log.js';
import { RunIndex, someRunHolds } from './run-index.js';

// Rows are cached briefly, so that subscribers share one read. A subscriber who is further behind reads the row again.
const RECENT_ROWS = { ttl: 2000, ttlAutopurge: true, maxSize: 32 * 1024 * 1024 };
const BYTES_PER_READ = 512;
const PAUSE_AFTER_GAP_MS = 200;
// A new feed may start this far in the past, which covers a page that was just read. The subscriber pays for reading
// older changes.
const MAX_FREE_BACKFILL_MS = 5000;
export const TICK_MS = 1000;

export interface Listener {
  /** Reports a change. Every change from before `since` has already been reported. */
  changed(change: KeyChange, since: number): void;
  /** Reports that some changes were lost. */
  missed(): void;
  failed(error: Error): void;
  /** Called on all listeners at the same moment, so that any reads that they start are batched together. */
  tick(): void;
}

const isGap = (error: unknown): boolean =>
  error instanceof TablestoreError && (error.code === 'StreamTrimmed' || error.code === 'StreamReplaced');

/** The gateway's single reader of a table's stream. It runs for as long as it has listeners. */
export class TableFeed {
  /** Every change from before this time has been reported to the listeners. */
  watermark: number;
  /** The total number of changes that the listeners have not yet delivered. */
  backlog = 0;
  private log: ChangeLog;
  private readonly listeners = new Set<Listener>();
  private readonly index = new RunIndex<Listener>();
  private readonly stopping = new AbortController();
  private readonly projection: Projection;
  private readonly rows = new LRUCache<Position, { row: Promise<Row | null | typeof UNREAD> }>(RECENT_ROWS);
  private readonly ticks: NodeJS.Timeout = setInterval(() => this.tick(), TICK_MS);
  private readonly opened: Promise<void>;
  /** The earliest time that a listener is waiting for, with the work that pays for catching up from there. */
  private wanted: { since: number; work: Work } | undefined;
  private readingEarlier: Promise<void> | undefined;

  private constructor(
    private readonly backend: Backend,
    private readonly table: Table,
    since: number,
  ) {
    this.watermark = since;
    this.log = new ChangeLog(since);
    this.projection = { columns: new Set(table.columns), cells: [] };
    this.opened = new Promise<void>((onOpen) => this.follow(onOpen).finally(onOpen));
  }

  /** The table's running feed, or a new one for a subscriber who wants the changes from `since` on. */
  static of(backend: Backend, table: Table, since: number): TableFeed {
    const feeds = backend.shared.get('feeds', () => new Map<Table, TableFeed>());
    if (feeds.get(table)?.isStopped ?? true) {
      const start = Math.max(since, backend.streamTime() - MAX_FREE_BACKFILL_MS);
      feeds.set(table, new TableFeed(backend, table, start));
    }
    return feeds.get(table) as TableFeed;
  }

  get isStopped(): boolean {
    return this.stopping.signal.aborted;
  }

  join(listener: Listener): void {
    this.listeners.add(listener);
  }

  leave(listener: Listener): void {
    if (this.listeners.delete(listener) && this.listeners.size === 0) this.stop();
  }

  /**
   * Waits until the stream is open. It then extends the log back to `since`, if the stream allows that and `work` can
   * pay for it.
   */
  async backfill(work: Work, since = Infinity): Promise<void> {
    await this.opened;
    while (since < this.log.from && this.log.canBackfill && !this.isStopped && (await work.waitForAllowance())) {
      if (since < (this.wanted?.since ?? Infinity)) this.wanted = { since, work };
      this.readingEarlier ??= this.readEarlier().finally(() => (this.readingEarlier = undefined));
      await this.readingEarlier;
    }
  }

  /**
   * Reports changes in the runs to the listener, starting with the logged changes from `since`. Returns a function that
   * stops the reports.
   */
  watch(listener: Listener, runs: readonly Run[], since: number | undefined): () => void {
    if (since !== undefined && since < this.log.from) listener.missed();
    else if (since !== undefined) {
      for (const position of this.log.since(since)) {
        if (someRunHolds(runs, position)) listener.changed({ position, time: since }, since);
      }
    }
    const removers = runs.map((run) => this.index.add(run, listener));
    return () => {
      for (const remove of removers) remove();
    };
  }

  /**
   * Returns the row from a read that began after its latest change. If there is no such read yet, `work` pays for a new
   * read.
   */
  rowAt(work: Work, position: Position): Promise<Row | null | typeof UNREAD> {
    const known = this.rows.get(position);
    if (known) return known.row;
    const read = { row: loadShared(this.backend, this.table, { position, projection: this.projection }) };
    this.rows.set(position, read, { size: BYTES_PER_READ });
    const keep = (row: Row | null | typeof UNREAD): void => {
      if (row !== UNREAD) chargeForShared(work, this.table, row);
      if (this.rows.peek(position) !== read) return;
      if (row === UNREAD) this.rows.delete(position);
      else this.rows.set(position, { ...read }, { size: BYTES_PER_READ + 2 * (row?.size ?? 0) });
    };
    read.row.then(keep, () => keep(UNREAD));
    return read.row;
  }

  private async follow(onOpen: () => void): Promise<void> {
    while (!this.isStopped) {
      try {
        for await (const { changes, watermark } of this.read(this.watermark)) {
          for (const change of changes) this.publish(change);
          this.watermark = watermark;
          this.log.trim(watermark);
          onOpen();
        }
      } catch (error) {
        if (!isGap(error)) return this.fail(error);
        await sleep(PAUSE_AFTER_GAP_MS);
        this.watermark = this.backend.streamTime();
        this.clearHistory();
        for (const listener of this.listeners) listener.missed();
      }
    }
  }

  private publish(change: KeyChange): void {
    this.log.append(change);
    this.rows.delete(change.position);
    for (const listener of this.index.valuesAt(change.position)) listener.changed(change, this.watermark);
  }

  private tick(): void {
    for (const listener of this.listeners) listener.tick();
  }

  private fail(error: unknown): void {
    this.stop();
    for (const listener of this.listeners) listener.failed(this.toGatewayError(error));
  }

  private stop(): void {
    this.stopping.abort();
    clearInterval(this.ticks);
    this.clearHistory();
  }

  private clearHistory(): void {
    this.log = new ChangeLog(this.watermark);
    this.log.canBackfill = false;
    this.rows.clear();
  }

  /**
   * Reads the changes from before the start of the log with a temporary second reader, once for all the waiting
   * listeners.
   */
  private async readEarlier(): Promise<void> {
    await nextTurn();
    const { log } = this;
    const { since, work } = this.wanted as { since: number; work: Work };
    this.wanted = undefined;
    if (since >= log.from) return;
    const earlier = new ChangeLog(since);
    try {
      for await (const { changes, watermark } of this.read(since, work)) {
        for (const change of changes) if (change.time < log.from) earlier.append(change);
        earlier.trim(since);
        if (!earlier.canBackfill || watermark >= log.from) break;
        // Other callers may be waiting for this read, so it must not wait for the payer's allowance.
        if (work.aborted || work.owner.account.isSpent) return;
      }
    } catch (error) {
      if (!isGap(error)) throw this.toGatewayError(error);
      earlier.canBackfill = false;
    }
    log.canBackfill &&= earlier.canBackfill;
    if (log.canBackfill) log.prepend(earlier);
  }

  /** Reads the stream. Without a `payer`, no caller is charged. That is the case only when polling for new changes. */
  private async *read(since: number, payer?: Work): AsyncGenerator<{ changes: KeyChange[]; watermark: number }> {
    const { backend, table } = this;
    const meter = { capacityUnits: 0, calls: 0 };
    const onFailure = (error: Error): void => backend.observer.onFailures?.([error]);
    const options = { since, signal: this.stopping.signal, meter, onFailure };
    for await (const { records, watermark } of readStream(backend.transport, table.name, options)) {
      const record = Object.assign(new CallRecord(table.name, 'GetStreamRecord'), meter);
      Object.assign(meter, { capacityUnits: 0, calls: 0 });
      if (payer) payer.record(record);
      else backend.observer.onCall?.(record);
      yield {
        changes: records.map(({ row, time }) => ({ position: rowPosition(row, HEADER_BYTES), time })),
        watermark,
      };
    }
  }

  private toGatewayError(error: unknown): Error {
    if (!(error instanceof TablestoreError && error.code === 'StreamOff')) return upstreamError(error) as Error;
    return new GatewayError('UPSTREAM_ERROR', `The stream of ${this.table.names.row} is off. ${HOW_TO_TURN_STREAM_ON}`);
  }
}
