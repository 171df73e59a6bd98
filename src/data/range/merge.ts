import { budgetExhausted } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { MAX_RANGE_ROWS } from '../../protocol/limits.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import type { Cursor, Resume } from '../tokens.js';
import { Matches } from './matches.js';
import type { MergeOrder } from './merge-order.js';
import { boundAt, type OrderedRows, type ScanResult } from './page.js';
import { CallSizer, type OpenRun, readChunk } from './read-chunk.js';
import { clampRuns, type Run } from './run.js';
import type { PageScan, ScanRequest } from './scan.js';
import { serviceMayReject } from './scan-plan.js';

/**
 * The matches in several runs, in merged order. Cursors hold positions in key order, so they are valid with or without
 * merging.
 */
export class MergedRows implements OrderedRows {
  constructor(
    private readonly work: Work,
    private readonly scan: PageScan,
    private readonly order: MergeOrder,
    private readonly inKeyOrder: OrderedRows,
  ) {}

  /** Converts the positions of a decoded cursor to merged order. */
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

// The first call for each run asks for this multiple of an equal share of the page, so that few runs need a second
// call.
const FIRST_SHARE = 1.5;

interface OpenReader {
  readonly reader: RunReader;
  readonly frontier: Position;
}

/**
 * Reads runs concurrently, in rounds, and merges their rows. A row can join the page once every run has been read as
 * far as that row.
 */
class MergedScan {
  private readonly readers: readonly RunReader[];
  private readonly matches: Matches;
  /** Rows that were read, in reading order, but that an unread row of another run could still precede. */
  private pending: Candidate[] = [];
  /** How many rows have left `pending`, including those that the base table then rejected. */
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
      if (readers.some((reader) => !reader.hasAnswered))
        throw budgetExhausted('every key range of this merge had been read once');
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
      calls = this.readNextRound(open);
    }
  }

  /**
   * Starts the next round. It reads only the runs that could still add a row to the page, and stops at the row that
   * would now end the page. The run that is furthest behind is asked for all the missing rows. The other runs share
   * half that number, because they cannot all fill the page.
   */
  private readNextRound(open: readonly OpenReader[]): Promise<Candidate[] | undefined>[] {
    const { wanted, rows } = this.matches;
    // Some index rows may be rejected once they are read from the base table, so more rows may be needed than are
    // wanted.
    const needed = Math.min(Math.ceil((wanted * (this.placed + 1)) / (rows.length + 1)), MAX_RANGE_ROWS);
    const last = this.pending[needed - 1];
    const end = last && boundAt(last.position, !this.request.ascending);
    const behind = open.filter(({ reader }) => end === undefined || reader.cutAt(end));
    const share = Math.ceil(needed / 2 / (behind.length - 1));
    return behind.map(({ reader, frontier }, at) =>
      reader.read(at === 0 ? needed : Math.max(1, Math.min(share, needed - this.countBefore(frontier)))),
    );
  }

  /** The readers whose runs have not ended. The reader that is furthest behind comes first. */
  private openReaders(): OpenReader[] {
    const all = this.readers.map((reader) => ({ reader, frontier: reader.frontier }));
    const open = all.filter((one): one is OpenReader => one.frontier !== undefined);
    return open.sort((a, b) => this.compare(a.frontier, b.frontier));
  }

  /** How many pending rows come before a bound in reading order. */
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
interface Candidate {
  readonly row: Row;
  readonly position: Position;
}

/** Reads one run of a merge, and remembers how far it has got. */
class RunReader {
  hasAnswered = false;
  /** The unread parts of the run, in reading order. `cutAt` splits the run where the page is expected to end. */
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

  /** The merged bound at which the run's unread rows begin. Undefined once the run has ended. */
  get frontier(): Position | undefined {
    const [run] = this.unread;
    return run && this.order.startOf(run, this.request.ascending);
  }

  /** Stops the next call from reading past a merged bound. False if all the unread rows lie past that bound. */
  cutAt(bound: Position): boolean {
    const [run] = this.unread as [OpenRun];
    const { ascending } = this.request;
    const [before] = this.order.clamp([run], ascending ? { until: bound } : { from: bound });
    if (!before) return false;
    const after = ascending ? { from: before.until, until: run.until } : { from: run.from, until: before.from };
    if (after.from < after.until) this.unread.splice(0, 1, { ...run, ...before }, after);
    return true;
  }

  /** Makes one call, sized to find about `wanted` rows that pass the plan's test. Undefined if the budget is spent. */
  async read(wanted: number): Promise<Candidate[] | undefined> {
    const { work, sizer, order } = this;
    const { plan, ascending, startsInReserve, cost, early } = this.request;
    const [run] = this.unread as [OpenRun];
    const limit = sizer.next(wanted);
    const usesReserve = startsInReserve && !this.hasAnswered;
    const chunk = await readChunk(work, this.request, run, { ascending, limit, usesReserve, cost, early });
    if (!chunk) return undefined;
    this.hasAnswered = true;

    const rows = plan.test ? await work.filter(chunk.rows, plan.test) : chunk.rows;
    const mayHaveRejected = rows.length < chunk.rows.length || serviceMayReject(plan);
    sizer.record({ limit, matched: rows.length, capacityUnits: chunk.capacityUnits, mayHaveRejected });

    // A call whose limit assumed that matches are rare can find thousands. The surplus is dropped, because the page
    // cannot use it.
    const [surplus] = rows.splice(Math.max(wanted, this.request.limit));
    const start = surplus && boundAt(surplus.position, ascending);
    const rest = start ? clampRuns([run], ascending ? { from: start } : { until: start })[0] : chunk.rest;
    this.unread.splice(0, 1, ...(rest ? [rest] : []));

    const candidates: Candidate[] = [];
    await work.forEach(rows, (row) => candidates.push({ row, position: order.toMerged(row.position) }));
    return candidates;
  }
}
