import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { HOW_TO_TURN_STREAM_ON } from '../../catalog/build-catalog.js';
import type { Table } from '../../catalog/model.js';
import { readStream } from '../../client/read-stream.js';
import { CLOCK_SKEW_MS, type StreamMode } from '../../client/shard-reader.js';
import { TablestoreError } from '../../client/transport/errors.js';
import { GatewayError } from '../../errors.js';
import { rowPosition } from '../../protocol/key-order.js';
import { MAX_BATCH_GET_ROWS } from '../../protocol/limits.js';
import { HEADER_BYTES } from '../../protocol/plain-buffer-format.js';
import type { Backend } from '../backend.js';
import { isServedKey } from '../keys/fixed-text.js';
import type { Run } from '../range/run.js';
import { CallRecord } from '../spending/cost.js';
import { upstreamError } from '../spending/upstream-error.js';
import type { Work } from '../spending/work.js';
import { CHANGES_PER_TURN, ChangeLog, type Entry, type KeyChange } from './change-log.js';
import { ChangedRows } from './changed-rows.js';
import { RunIndex } from './run-index.js';

const PAUSE_AFTER_GAP_MS = 200;
const PAUSE_AFTER_GROUP_MS = 50;
// Telling a listener of a change this many times takes a few milliseconds.
const REPORTS_PER_TURN = 50_000;
export const TICK_MS = 1000;

export interface Listener {
  /** Reports an entry of the log that lies in the listener's runs. */
  changed(entry: Entry): void;
  /** Reports that some changes were lost. */
  missed(): void;
  failed(error: Error): void;
  /** Called about once a second. Returns true if the listener starts work, such as a read. */
  tick(): boolean;
}

const isGap = (error: unknown): boolean =>
  error instanceof TablestoreError && (error.code === 'StreamTrimmed' || error.code === 'StreamReplaced');

/** The gateway's single reader of a table's stream. It runs for as long as it has listeners. */
export class TableFeed {
  /** Every change from before this time has been reported to the listeners. */
  watermark: number;
  log: ChangeLog = new ChangeLog(Infinity);
  readonly rows: ChangedRows;
  private readonly listeners = new Set<Listener>();
  private readonly index = new RunIndex<Listener>();
  private readonly stopping = new AbortController();
  private readonly ticks: NodeJS.Timeout = setInterval(() => this.tick(), TICK_MS);
  private readonly opened: Promise<void>;
  /** The earliest time that a listener is waiting for, with the work that pays for catching up from there. */
  private wanted: { since: number; work: Work } | undefined;
  private readingEarlier: Promise<void> | undefined;

  private constructor(
    private readonly backend: Backend,
    private readonly table: Table,
  ) {
    // Starting a moment early makes sure that the first poll of each shard moves the watermark.
    this.watermark = backend.streamTime() - 1;
    this.rows = new ChangedRows(backend, table);
    this.opened = new Promise<void>((onOpen) => this.follow(onOpen).finally(onOpen));
  }

  /** The table's running feed, or a new one. */
  static of(backend: Backend, table: Table): TableFeed {
    const feeds = backend.shared.get('feeds', () => new Map<Table, TableFeed>());
    if (feeds.get(table)?.isStopped ?? true) feeds.set(table, new TableFeed(backend, table));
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
      // Another try would start from the beginning, and spend each refill of the allowance in vain.
      if (work.owner.account.isSpent) return;
    }
  }

  /** Reports new changes in the runs to the listener. Returns a function that stops the reports. */
  watch(listener: Listener, runs: readonly Run[]): () => void {
    const removers = runs.map((run) => this.index.add(run, listener));
    return () => {
      for (const remove of removers) remove();
    };
  }

  /** Follows the stream from its head. Reading the changes that are already there is left to those who want them. */
  private async follow(onOpen: () => void): Promise<void> {
    for (let mode: StreamMode | undefined = 'fromHead'; !this.isStopped; mode = undefined) {
      const start = this.watermark;
      try {
        for await (const { changes, watermark } of this.read(start, mode)) {
          await this.publish(changes);
          if (mode && this.watermark === start) {
            if (watermark === start) continue;
            // A write that the reader skipped can carry a time that is ahead of the present, by the clock skew.
            this.log.from = this.backend.streamTime() + 2 * CLOCK_SKEW_MS;
          }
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

  private async publish(changes: readonly KeyChange[]): Promise<void> {
    let reports = 0;
    for (const change of changes) {
      const entry = this.log.append(change);
      for (const listener of this.index.valuesAt(entry.position)) {
        listener.changed(entry);
        reports++;
      }
      if (reports < REPORTS_PER_TURN) continue;
      reports = 0;
      await nextTurn();
    }
  }

  /** Listeners start in groups. A group's reads fill one call, and few of its objects outlive a minor collection. */
  private async tick(): Promise<void> {
    let started = 0;
    for (const listener of this.listeners)
      if (listener.tick() && ++started % MAX_BATCH_GET_ROWS === 0) await sleep(PAUSE_AFTER_GROUP_MS);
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
    this.log = new ChangeLog(this.watermark, this.log.last);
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
    const earlier: KeyChange[] = [];
    let bytes = 0;
    try {
      for await (const { changes, watermark } of this.read(since, 'toHead', work)) {
        for (const change of changes) {
          if (change.time >= log.from) continue;
          earlier.push(change);
          bytes += change.position.length;
        }
        log.canBackfill &&= log.hasRoomFor(earlier.length, bytes);
        if (!log.canBackfill || watermark >= log.from) break;
        // Other callers may be waiting for this read, so it must not wait for the payer's allowance.
        if (work.aborted || work.owner.account.isSpent) return;
      }
    } catch (error) {
      if (!isGap(error)) throw this.toGatewayError(error);
      log.canBackfill = false;
    }
    while (log.canBackfill && earlier.length > 0) {
      log.prepend(earlier.splice(-CHANGES_PER_TURN));
      await nextTurn();
    }
    if (log.canBackfill) log.from = since;
  }

  /** Reads the stream. Without a `payer`, no caller is charged. That is the case only when polling for new changes. */
  private async *read(
    since: number,
    mode?: StreamMode,
    payer?: Work,
  ): AsyncGenerator<{ changes: KeyChange[]; watermark: number }> {
    const { backend, table } = this;
    const meter = { capacityUnits: 0, calls: 0 };
    const onFailure = (error: Error): void => backend.observer.onFailures?.([error]);
    const options = { since, signal: this.stopping.signal, meter, onFailure };
    for await (const { records, watermark } of readStream(backend.transport, table.name, options, mode)) {
      const record = Object.assign(new CallRecord(table.name, 'GetStreamRecord'), meter);
      Object.assign(meter, { capacityUnits: 0, calls: 0 });
      if (payer) payer.record(record);
      else backend.observer.onCall?.(record);
      yield {
        changes: records
          .map(({ row, time }) => ({ position: rowPosition(row, HEADER_BYTES), time }))
          .filter(({ position }) => isServedKey(table.key, position)),
        watermark,
      };
    }
  }

  private toGatewayError(error: unknown): Error {
    if (!(error instanceof TablestoreError && error.code === 'StreamOff')) return upstreamError(error) as Error;
    return new GatewayError('UPSTREAM_ERROR', `The stream of ${this.table.names.row} is off. ${HOW_TO_TURN_STREAM_ON}`);
  }
}
