import type { Source } from '../../catalog/model.js';
import type { Cost } from '../../client/transport/response.js';
import { keyBetween, type Position, positionOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { MAX_RANGE_ROWS } from '../../protocol/limits.js';
import { type KeyValue, RawText } from '../../protocol/values.js';
import { KEY_ONLY } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Spending, Work } from '../spending/work.js';
import { completeRows, MAX_SPECULATIVE_ROWS } from './matches.js';
import type { OpenRun } from './read-chunk.js';
import { CallSizer, mostUnitsOf, readChunk } from './read-chunk.js';
import type { Run } from './run.js';
import { rejectsUnseen, type ScanPlan } from './scan-plan.js';

// Halving a run can cost two more capacity units, so it follows only a call that cost five times that.
const LONG_CALL_UNITS = 10;
const MIN_FIRST_LIMIT = 500;

export interface Visit {
  /** Each gets every match. Other work can run between two of them. */
  readonly visitors: readonly ((row: Row) => void)[];
  /** How many more matches are of use. Default: all. */
  readonly wanted?: () => number;
}

export interface FoldRequest extends Visit {
  readonly plan: ScanPlan;
  readonly runs: readonly Run[];
  readonly cost: Cost;
}

/** Visits every match in some runs once, in no order, with as many calls at once as it may. It never uses the reserve. */
export class Fold {
  private readonly unread: Piece[];
  private readonly spending: Spending;
  private readonly sizer = new CallSizer();
  private mostUnitsPerCall = 1;

  constructor(
    private readonly work: Work,
    private readonly request: FoldRequest,
  ) {
    this.unread = request.runs.map((run) => ({ run }));
    this.spending = { usesReserve: false, cost: request.cost, dropsRows: true };
  }

  private get wanted(): number {
    return this.request.wanted?.() ?? Infinity;
  }

  /** True if it visited them all. False if the budget ended first, or no more were wanted. */
  async read(): Promise<boolean> {
    const { unread } = this;
    const { budget } = this.work;
    const { plan } = this.request;
    const mayHaveRejected = plan.test !== undefined || rejectsUnseen(plan);
    for (let width = 1; unread.length > 0; ) {
      if (this.wanted <= 0) return false;
      const limit = this.sizer.next(this.wanted);
      const wave = unread.splice(0, width);
      // Most runs of a list are short. A lower limit for their first calls lets them all start together.
      const safeLimit = Math.floor((budget.unitsToRisk / wave.length - 1) / plan.mostUnitsPerRow);
      const limitOf = ({ run }: Piece): number =>
        run.continuation || safeLimit < MIN_FIRST_LIMIT ? limit : Math.min(limit, safeLimit);
      const hasRoom = wave.length < width && this.wanted > width * MAX_RANGE_ROWS;
      const unitsBefore = this.request.cost.capacityUnits;
      const chunks = await Promise.all(wave.map((piece) => this.readNext(piece, limitOf(piece), hasRoom)));

      let matched = 0;
      for (const rows of chunks) {
        const visited = rows && (await this.visit(rows));
        if (visited === undefined) return false;
        matched += visited;
      }
      const capacityUnits = this.request.cost.capacityUnits - unitsBefore;
      this.sizer.record({ limit: limit * wave.length, matched, capacityUnits, mayHaveRejected });

      width = this.nextWidth(width);
      this.halvePieces(width);
    }
    return true;
  }

  /** How many calls the next wave has. One that the budget would start in two goes takes as long as two waves. */
  private nextWidth(width: number): number {
    const { budget } = this.work;
    const { plan } = this.request;
    const affordable = Math.floor(budget.unitsLeft(false) / this.mostUnitsPerCall);
    const fullCalls = Math.floor(budget.unitsToRisk / mostUnitsOf(plan, MAX_RANGE_ROWS));
    const lowersLimits = plan.mostUnitsPerRow < Infinity && this.unread.length > fullCalls;
    return Math.max(1, Math.min(2 * width, affordable, budget.limits.concurrency, lowersLimits ? Infinity : fullCalls));
  }

  /** One call's rows, or undefined if the budget is spent. With room to spare, it also finds where a long run ends. */
  private async readNext(piece: Piece, limit: number, hasRoom: boolean): Promise<Row[] | undefined> {
    const { work, spending } = this;
    const { plan } = this.request;
    const seeksEnd = hasRoom && piece.isLong && piece.lastRow === undefined;
    const [chunk, lastRow] = await Promise.all([
      readChunk(work, piece.run, { plan, ascending: true, limit, ...spending }),
      seeksEnd ? findLastRow(work, plan.source, piece.run, spending) : piece.lastRow,
    ]);
    if (!chunk) return undefined;
    this.mostUnitsPerCall = Math.max(this.mostUnitsPerCall, chunk.capacityUnits);
    if (chunk.rest) this.unread.push({ run: chunk.rest, lastRow, isLong: chunk.capacityUnits >= LONG_CALL_UNITS });
    return chunk.rows;
  }

  private halvePieces(width: number): void {
    const { unread } = this;
    // The order in which answers came must not decide which calls are made.
    const pieces = unread.splice(0).sort((a, b) => (a.run.from < b.run.from ? -1 : 1));
    for (const [at, piece] of pieces.entries()) {
      const hasRoom = unread.length + pieces.length - at < width;
      unread.push(...(hasRoom && piece.isLong ? halve(piece) : [piece]));
    }
  }

  /** How many of the rows matched. Undefined if some were left unread. */
  private async visit(rows: Row[]): Promise<number | undefined> {
    const { work, spending } = this;
    const { plan, visitors } = this.request;
    const { turns } = work.backend;
    const candidates = plan.test ? await turns.filter(rows, plan.test) : rows;
    const size = plan.base ? MAX_SPECULATIVE_ROWS : candidates.length;
    let matched = 0;
    for (let at = 0; at < candidates.length; at += size) {
      if (plan.base && this.wanted <= 0) return undefined;
      const batch = candidates.slice(at, at + size);
      const { matches, unread } = plan.base
        ? await completeRows(work, batch, plan.base, spending)
        : { matches: batch, unread: undefined };
      for (const visitor of visitors) await turns.forEach(matches, visitor);
      if (unread) return undefined;
      matched += matches.length;
    }
    return matched;
  }
}

// Splits a long run, so that its parts can be read side by side. The service's own split points would need another
// RAM right, and lie 100 MB apart.

/** What is left to read of a run, or of a part of one. */
export interface Piece {
  readonly run: OpenRun;
  /** The position of its last row, if that was looked up. */
  readonly lastRow?: Position | undefined;
  /** The last call read so much of it that there is likely to be much more. */
  readonly isLong?: boolean;
}

/** A run's bounds can lie far from its rows, so only its last row tells where its middle is. */
export async function findLastRow(
  work: Work,
  source: Source,
  { from, until }: Run,
  spending: Spending,
): Promise<Position | undefined> {
  const plan = work.backend.scanPlans.of(source, KEY_ONLY);
  const chunk = await readChunk(work, { from, until }, { plan, ascending: false, limit: 1, ...spending });
  return chunk?.rows[0]?.position;
}

/** The piece in two, or whole if no key between its ends is known. The halves hold its rows wherever they meet. */
export function halve(piece: Piece): Piece[] {
  const { run, lastRow } = piece;
  if (lastRow === undefined || lastRow <= run.from) return [piece];
  const low = valuesOf(run.from);
  const middle = positionOf(keyBetween(low, valuesOf(lastRow).slice(0, low.length)));
  if (middle <= run.from || middle > lastRow) return [piece];
  return [
    { run: { ...run, until: middle }, isLong: true },
    { run: { from: middle, until: run.until }, lastRow },
  ];
}

function valuesOf(position: Position): KeyValue[] {
  const values = splitPosition(position).parts.map(valueOfPart);
  return values.map((value) => (value instanceof RawText ? Buffer.from(value.bytes).toString() : value));
}
