import type { Position } from '../../protocol/key-order.js';
import type { MaybePromise } from '../maybe-promise.js';
import { describeFilter } from '../rows/filter.js';
import { describeTime, type Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { encodeResumingCursor, encodeRowToken, type Resume, TOKEN_KINDS } from '../tokens.js';
import { Matches } from './matches.js';
import { boundAt, type OrderedRows, type ScanResult } from './page.js';
import type { RangeQuery } from './range-query.js';
import { CallSizer, type Chunk, type OpenRun, readChunk, type ScanOptions } from './read-chunk.js';
import { clampRuns, type Run } from './run.js';
import { serviceMayReject } from './scan-plan.js';

export interface PageScan extends ScanOptions {
  /** In ascending order. */
  readonly runs: readonly Run[];
  /**
   * True for a relation. Its first call may use the budget's reserve, because it completes a row that was already
   * found.
   */
  readonly startsInReserve: boolean;
}

export interface ScanRequest extends PageScan {
  readonly ascending: boolean;
  /** The maximum number of matches. */
  readonly limit: number;
}

/** Reads runs in order until it has enough matches. It continues after short and empty responses. */
class Scan {
  private readonly runs: OpenRun[];
  private readonly matches: Matches;
  private readonly sizer = new CallSizer();
  private finishedRuns = 0;

  constructor(
    private readonly work: Work,
    private readonly request: ScanRequest,
  ) {
    this.runs = request.ascending ? [...request.runs] : request.runs.toReversed();
    this.matches = new Matches(work, request.limit, request);
  }

  async read(): Promise<ScanResult> {
    const { plan, ascending, cost, early } = this.request;
    const { runs, matches } = this;
    const { rows } = matches;
    for (let usesReserve = this.request.startsInReserve; runs.length > 0; usesReserve = false) {
      const limit = this.sizer.next(matches.wanted);
      const read = (run: OpenRun): MaybePromise<Chunk | undefined> =>
        readChunk(this.work, this.request, run, { ascending, limit, usesReserve, cost, early });
      const before = { matched: rows.length, capacityUnits: cost.capacityUnits };
      const parallel = this.runsToReadAtOnce();
      const chunks = parallel > 1 ? await Promise.all(runs.slice(0, parallel).map(read)) : [await read(runs[0] as Run)];

      let returned = 0;
      for (const chunk of chunks) {
        if (!chunk) return { rows, stoppedAt: ascending ? runs[0]?.from : runs[0]?.until };
        returned += chunk.rows.length;
        const candidates = plan.test ? await this.work.filter(chunk.rows, plan.test) : chunk.rows;
        const unread = plan.base ? await matches.takeCompleted(candidates, plan.base) : matches.take(candidates);
        if (matches.wanted === 0) return { rows, stoppedAt: undefined };
        if (unread) return { rows, stoppedAt: boundAt(unread.position, ascending) };
        if (chunk.rest) {
          // The rest of this run must come first, so the results of any later runs are discarded.
          runs[0] = chunk.rest;
          break;
        }
        runs.shift();
        this.finishedRuns++;
      }
      const matched = rows.length - before.matched;
      this.sizer.record({
        limit: chunks.at(-1)?.rest ? limit : returned,
        matched,
        capacityUnits: cost.capacityUnits - before.capacityUnits,
        mayHaveRejected: matched < returned || serviceMayReject(plan),
      });
    }
    return { rows, stoppedAt: undefined };
  }

  /** Short runs are read several at a time, once the earlier ones show that the page will need them. */
  private runsToReadAtOnce(): number {
    if (this.finishedRuns === 0 || this.runs[0]?.continuation) return 1;
    const needed = Math.floor((this.matches.wanted * this.finishedRuns) / (this.matches.rows.length + 1));
    return Math.min(needed, 2 * this.finishedRuns, this.work.limits.concurrency);
  }
}

/** The matches in some runs of a table or index, in the order of its key. */
export class RowsInKeyOrder implements OrderedRows {
  constructor(
    private readonly work: Work,
    private readonly query: RangeQuery,
    private readonly scan: PageScan,
  ) {}

  startOf(bounds: Partial<Run>, ascending: boolean): Position | undefined {
    const runs = clampRuns(this.scan.runs, bounds);
    return ascending ? runs[0]?.from : runs.at(-1)?.until;
  }

  read(bounds: Partial<Run>, ascending: boolean, limit: number): Promise<ScanResult> {
    const { plan, unreadable, hidesCost, cost, runs, startsInReserve, early } = this.scan;
    return new Scan(this.work, {
      plan,
      unreadable,
      hidesCost,
      cost,
      runs: clampRuns(runs, bounds),
      startsInReserve,
      early,
      ascending,
      limit,
    }).read();
  }

  positionOf(row: Row): Position {
    return row.position;
  }

  cursorOf(row: Row): string {
    return encodeRowToken(TOKEN_KINDS.cursor, this.query.source.tag, row);
  }

  resumingCursor(position: Position, isRow: boolean, resume: Resume): string {
    return encodeResumingCursor(this.query.source, position, isRow, resume);
  }

  describe(): string {
    const { filter, time } = this.query;
    let runs = '';
    for (const { from, until } of this.scan.runs) runs += `${from.length},${until.length}:${from}${until}`;
    return `${runs}|${describeTime(time)}${filter ? describeFilter(filter) : ''}`;
  }
}
