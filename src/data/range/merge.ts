import { budgetExhausted } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { MAX_RANGE_ROWS } from '../../protocol/limits.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import type { Cursor, Resume } from '../tokens.js';
import { Matches } from './matches.js';
import type { MergeOrder } from './merge-order.js';
import type { OrderedRows, ScanResult } from './page.js';
import { boundAt } from './page.js';
import { CallSizer, type OpenRun, readChunk } from './read-chunk.js';
import type { Run } from './run.js';
import { clampRuns } from './run.js';
import type { PageScan, ScanRequest } from './scan.js';
import { serviceMayReject } from './scan-plan.js';

/** The matches in some runs, in merged order. Its cursors are those of key order, so each kind works in the other. */
export class MergedRows implements OrderedRows {
  constructor(
    private readonly work: Work,
    private readonly scan: PageScan,
    private readonly order: MergeOrder,
    private readonly inKeyOrder: OrderedRows,
  ) {}

  /** A decoded cursor, with merged positions. */
  toMerged(cursor: Cursor | undefined): Cursor | undefined {
    if (!cursor) return undefined;
    const { order } = this;
    const { below, above, resume } = cursor;
    return {
      below: order.toMerged(below),
      above: order.toMerged(above),
      resume: resume && { ...resume, position: order.toMerged(resume.position) },
    };
  }

  startOf(bounds: Partial<Run>, ascending: boolean): Position | undefined {
    const starts = this.order.clamp(this.scan.runs, bounds).map((run) => this.order.startOf(run, ascending));
    return starts.sort().at(ascending ? 0 : -1);
  }

  read(bounds: Partial<Run>, ascending: boolean, limit: number): Promise<ScanResult> {
    const { work, scan, order } = this;
    return new MergedScan(work, { ...scan, runs: order.clamp(scan.runs, bounds), ascending, limit }, order).read();
  }

  positionOf(row: Row): Position {
    return this.order.toMerged(row.position);
  }

  cursorOf(row: Row): string {
    return this.inKeyOrder.cursorOf(row);
  }

  resumingCursor(position: Position, isRow: boolean, resume: Resume): string {
    const toKeyOrder = (bound: Position): Position => this.order.toKeyOrder(bound, this.scan.runs);
    return this.inKeyOrder.resumingCursor(toKeyOrder(position), isRow, {
      ...resume,
      position: toKeyOrder(resume.position),
    });
  }

  describe(): string {
    return `merged behind ${this.order.depth}|${this.inKeyOrder.describe()}`;
  }
}

// Each run is first asked for this many times its even share of the page, so that few need a second call.
const FIRST_SHARE = 1.5;

interface OpenReader {
  readonly reader: RunReader;
  readonly frontier: Position;
}

/** Reads runs side by side, in rounds. A row's place is certain once every run has been read as far as that row. */
export class MergedScan {
  private readonly readers: readonly RunReader[];
  private readonly matches: Matches;
  /** Rows that were read, but whose place is not yet certain. In reading order. */
  private pending: Candidate[] = [];
  private placed = 0;

  constructor(
    work: Work,
    private readonly request: ScanRequest,
    private readonly order: MergeOrder,
  ) {
    this.readers = request.runs.map((run) => new RunReader(work, request, order, run));
    this.matches = new Matches(work, request.limit, request);
  }

  async read(): Promise<ScanResult> {
    const { readers, matches } = this;
    const { plan, ascending, limit } = this.request;
    const { rows } = matches;
    const share = Math.min(limit, Math.ceil((FIRST_SHARE * limit) / readers.length) + 1);

    for (let calls = readers.map((reader) => reader.read(share)); ; ) {
      const answers = await Promise.all(calls);
      if (readers.some((reader) => !reader.hasAnswered)) throw budgetExhausted('every run of this merge had answered');
      this.pending = this.pending.concat(...answers.map((found) => found ?? []));
      this.pending.sort((a, b) => this.compare(a.position, b.position));

      const open = this.openReaders();
      const frontier = open[0]?.frontier;
      const certain = this.pending.splice(0, this.countBefore(frontier)).map(({ row }) => row);
      this.placed += certain.length;
      const unread = plan.base ? await matches.takeCompleted(certain, plan.base) : matches.take(certain);
      if (matches.wanted === 0) return { rows, stoppedAt: undefined };
      if (unread) return { rows, stoppedAt: boundAt(this.order.toMerged(unread.position), ascending) };
      if (frontier === undefined || answers.includes(undefined)) return { rows, stoppedAt: frontier };
      calls = this.readOn(open);
    }
  }

  /**
   * Reads the runs that could still put a row into the page, and no further than the last row that it would have now.
   * The one that is furthest behind may fill the page alone. The others share half of it, since they cannot all.
   */
  private readOn(open: readonly OpenReader[]): Promise<Candidate[] | undefined>[] {
    const { wanted, rows } = this.matches;
    // The table's rows may reject some of an index's.
    const needed = Math.min(Math.ceil((wanted * (this.placed + 1)) / (rows.length + 1)), MAX_RANGE_ROWS);
    const last = this.pending[needed - 1];
    const end = last && boundAt(last.position, !this.request.ascending);
    const behind = open.filter(({ reader }) => end === undefined || reader.cutAt(end));
    const share = Math.ceil(needed / 2 / (behind.length - 1));
    return behind.map(({ reader, frontier }, at) =>
      reader.read(at === 0 ? needed : Math.max(1, Math.min(share, needed - this.countBefore(frontier)))),
    );
  }

  /** The one that is furthest behind comes first. */
  private openReaders(): OpenReader[] {
    const all = this.readers.map((reader) => ({ reader, frontier: reader.frontier }));
    const open = all.filter((one): one is OpenReader => one.frontier !== undefined);
    return open.sort((a, b) => this.compare(a.frontier, b.frontier));
  }

  /** How many pending rows are read before a bound. */
  private countBefore(bound: Position | undefined): number {
    const { ascending } = this.request;
    const at = this.pending.findIndex(({ position }) => bound !== undefined && position >= bound === ascending);
    return at < 0 ? this.pending.length : at;
  }

  private compare(a: Position, b: Position): number {
    return a === b ? 0 : a < b === this.request.ascending ? -1 : 1;
  }
}

/** A row that was read, with its merged position. */
export interface Candidate {
  readonly row: Row;
  readonly position: Position;
}

/** One run of a merge, as far as it has been read. */
export class RunReader {
  hasAnswered = false;
  /** In reading order. The run is cut where a page is expected to end. */
  private readonly unread: OpenRun[];
  private readonly sizer = new CallSizer();

  constructor(
    private readonly work: Work,
    private readonly request: ScanRequest,
    private readonly order: MergeOrder,
    run: Run,
  ) {
    this.unread = [run];
  }

  /** The merged bound from which its rows are unknown. Undefined once it has ended. */
  get frontier(): Position | undefined {
    const [run] = this.unread;
    return run && this.order.startOf(run, this.request.ascending);
  }

  /** Keeps the next call from reading past a merged bound. False if all its unread rows lie past that. */
  cutAt(bound: Position): boolean {
    const [run] = this.unread as [OpenRun];
    const { ascending } = this.request;
    const [near] = this.order.clamp([run], ascending ? { until: bound } : { from: bound });
    if (!near) return false;
    const far = ascending ? { from: near.until, until: run.until } : { from: run.from, until: near.from };
    if (far.from < far.until) this.unread.splice(0, 1, { ...run, ...near }, far);
    return true;
  }

  /** One call, for about `wanted` rows that pass the plan's test. Undefined if the budget is spent. */
  async read(wanted: number): Promise<Candidate[] | undefined> {
    const { work, sizer, order } = this;
    const { plan, ascending, startsInReserve, cost } = this.request;
    const [run] = this.unread as [OpenRun];
    const limit = sizer.next(wanted);
    const usesReserve = startsInReserve && !this.hasAnswered;
    const chunk = await readChunk(work, this.request, run, { ascending, limit, usesReserve, cost });
    if (!chunk) return undefined;
    this.hasAnswered = true;

    const rows = plan.test ? await work.filter(chunk.rows, plan.test) : chunk.rows;
    const mayHaveRejected = rows.length < chunk.rows.length || serviceMayReject(plan);
    sizer.record({ limit, matched: rows.length, capacityUnits: chunk.capacityUnits, mayHaveRejected });

    // A call that was sized for rare matches can find thousands, and no page needs that many from each run.
    const [surplus] = rows.splice(Math.max(wanted, this.request.limit));
    const start = surplus && boundAt(surplus.position, ascending);
    const rest = start ? clampRuns([run], ascending ? { from: start } : { until: start })[0] : chunk.rest;
    this.unread.splice(0, 1, ...(rest ? [rest] : []));

    const candidates: Candidate[] = [];
    await work.forEach(rows, (row) => candidates.push({ row, position: order.toMerged(row.position) }));
    return candidates;
  }
}
