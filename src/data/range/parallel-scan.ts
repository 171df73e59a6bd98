import { keyBetween, type Position, positionOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { MAX_RANGE_ROWS } from '../../protocol/limits.js';
import { type KeyValue, RawText } from '../../protocol/values.js';
import { KEY_ONLY } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Holder } from '../spending/memory.js';
import type { Spending, Work } from '../spending/work.js';
import { completeRows, MAX_SPECULATIVE_ROWS } from './matches.js';
import { CallSizer, type Chunk, type OpenRun, readChunk, type ScanOptions } from './read-chunk.js';
import { clampRuns, type Run } from './run.js';
import { planScan, serviceMayReject } from './scan-plan.js';

// Splitting a run can cost two extra capacity units, so a run is split only after a call that cost five times as much.
const LONG_CALL_UNITS = 10;

export interface Visit {
  /** Each visitor gets every match. Other work can run between two visits. */
  readonly visitors: readonly ((row: Row) => void)[];
  /** How many more matches are needed. */
  readonly wanted: () => number;
}

/** Visits each match in the runs once, in any order, with concurrent calls. It never uses the budget's reserve. */
export class ParallelScan {
  private readonly unread: Segment[];
  private readonly passing: Holder = { heldBytes: 0 };
  private readonly spending: Spending;
  private readonly sizer = new CallSizer();

  constructor(
    private readonly work: Work,
    private readonly options: ScanOptions & Visit,
    runs: readonly Run[],
  ) {
    this.unread = runs.map((run) => ({ run }));
    this.spending = { usesReserve: false, cost: options.cost, passing: this.passing };
  }

  /**
   * Makes the first call of each run, as far as the budget can spare them. Their rows are kept for `read`, which also
   * throws their errors.
   */
  async startEarly(): Promise<void> {
    const { work, options, unread } = this;
    const wanted = options.wanted();
    const request = { ascending: true, limit: this.sizer.next(wanted), ...this.spending, early: {} };
    const first = unread.slice(0, wanted === Infinity ? work.limits.concurrency : 1);
    await Promise.all(
      first.map(async (segment) => {
        try {
          segment.early = await readChunk(work, options, segment.run, request);
        } catch (error) {
          segment.early = error as Error;
        }
      }),
    );
  }

  /** Keeps only the part of each run that `partOf` gives. */
  narrow(partOf: (run: Run) => Run | undefined): void {
    for (const segment of this.unread.splice(0)) {
      const run = partOf(segment.run);
      if (!run) continue;
      let { early } = segment;
      if (early && !(early instanceof Error)) {
        const rows = early.rows.filter(({ position }) => run.from <= position && position < run.until);
        const [rest] = clampRuns(early.rest ? [early.rest] : [], run);
        early = { ...early, rows, rest };
      }
      this.unread.push({ run, early });
    }
  }

  /** True if it visited every match. False if the budget ended first, or no more matches were wanted. */
  async read(): Promise<boolean> {
    const { work, unread } = this;
    const { plan, cost } = this.options;
    const mayHaveRejected = plan.test !== undefined || serviceMayReject(plan);
    let unitsBefore = 0;
    for (let concurrentCalls = 1; unread.length > 0; ) {
      if (this.options.wanted() <= 0) return false;
      const limit = this.sizer.next(this.options.wanted());
      const earlyRuns = unread.findLastIndex(({ early }) => early) + 1;
      const batch = unread.splice(0, earlyRuns || concurrentCalls);
      const hasRoom = batch.length < concurrentCalls && this.options.wanted() > concurrentCalls * MAX_RANGE_ROWS;
      const chunks = await Promise.all(batch.map((segment) => this.readNext(segment, limit, hasRoom)));

      let matched = 0;
      for (const rows of chunks) {
        const visited = rows && (await this.visit(rows));
        if (visited === undefined) return false;
        matched += visited;
      }
      work.giveBack(this.passing);
      const capacityUnits = cost.capacityUnits - unitsBefore;
      unitsBefore = cost.capacityUnits;
      this.sizer.record({ limit: limit * batch.length, matched, capacityUnits, mayHaveRejected });

      concurrentCalls = Math.min(2 * concurrentCalls, work.limits.concurrency);
      this.halveSegments(concurrentCalls);
    }
    return true;
  }

  /**
   * Returns the rows of one call, or undefined if the budget is spent. If `hasRoom` allows an extra call, it also finds
   * the last row of a long run.
   */
  private async readNext(segment: Segment, limit: number, hasRoom: boolean): Promise<Row[] | undefined> {
    if (segment.early instanceof Error) throw segment.early;
    const seeksEnd = hasRoom && segment.isLong && segment.lastRow === undefined;
    const [chunk, lastRow] = await Promise.all([
      segment.early ?? readChunk(this.work, this.options, segment.run, { ascending: true, limit, ...this.spending }),
      seeksEnd ? this.findLastRow(segment.run) : segment.lastRow,
    ]);
    if (chunk?.rest) this.unread.push({ run: chunk.rest, lastRow, isLong: chunk.capacityUnits >= LONG_CALL_UNITS });
    return chunk?.rows;
  }

  /** A run's bounds can lie far from its rows, so the last row is needed to find the middle of the run. */
  private async findLastRow({ from, until }: Run): Promise<Position | undefined> {
    const options = { ...this.options, plan: planScan(this.options.plan.source, KEY_ONLY) };
    const chunk = await readChunk(
      this.work,
      options,
      { from, until },
      { ascending: false, limit: 1, ...this.spending },
    );
    return chunk?.rows[0]?.position;
  }

  private halveSegments(concurrentCalls: number): void {
    const { unread } = this;
    // The segments are sorted, so that the order in which responses arrived does not affect which calls are made.
    const segments = unread.splice(0).sort((a, b) => (a.run.from < b.run.from ? -1 : 1));
    for (const [at, segment] of segments.entries()) {
      const hasRoom = unread.length + segments.length - at < concurrentCalls;
      unread.push(...(hasRoom && segment.isLong ? halve(segment) : [segment]));
    }
  }

  /** Returns the number of rows that matched, or undefined if some rows were left unread. */
  private async visit(rows: Row[]): Promise<number | undefined> {
    const { work, options } = this;
    const { plan, visitors } = options;
    const candidates = plan.test ? await work.filter(rows, plan.test) : rows;
    const size = plan.base ? MAX_SPECULATIVE_ROWS : candidates.length;
    let matched = 0;
    for (let at = 0; at < candidates.length; at += size) {
      if (plan.base && this.options.wanted() <= 0) return undefined;
      const batch = candidates.slice(at, at + size);
      const { matches, unread } = plan.base
        ? await completeRows(work, options, batch, this.spending)
        : { matches: batch, unread: undefined };
      for (const visitor of visitors) await work.forEach(matches, visitor);
      if (unread) return undefined;
      matched += matches.length;
    }
    return matched;
  }
}

/** What is left to read of a run, or of a part of a run. */
interface Segment {
  readonly run: OpenRun;
  /** The position of its last row, if that was looked up. */
  readonly lastRow?: Position | undefined;
  /** True if the last call read so much of the run that much more is likely to follow. */
  readonly isLong?: boolean;
  /** The outcome of the run's first call, if that was made early. */
  early?: Chunk | Error | undefined;
}

/**
 * Splits a segment in two, so that the halves can be read concurrently. The segment stays whole if no key between its
 * ends is known. Tablestore's own split points are not used, because they need an extra RAM permission and lie 100 MB
 * apart.
 */
function halve(segment: Segment): Segment[] {
  const { run, lastRow } = segment;
  if (lastRow === undefined || lastRow <= run.from) return [segment];
  const low = valuesOf(run.from);
  const middle = positionOf(keyBetween(low, valuesOf(lastRow).slice(0, low.length)));
  if (middle <= run.from || middle > lastRow) return [segment];
  return [
    { run: { ...run, until: middle }, isLong: true },
    { run: { from: middle, until: run.until }, lastRow },
  ];
}

function valuesOf(position: Position): KeyValue[] {
  const values = splitPosition(position).parts.map(valueOfPart);
  return values.map((value) => (value instanceof RawText ? Buffer.from(value.bytes).toString() : value));
}
