import type { Column } from '../../catalog/model.js';
import { getRows, showCostOf, UNREAD } from '../rows/batch-get.js';
import type { Row } from '../rows/row.js';
import type { Spending, Work } from '../spending/work.js';
import type { ScanOptions } from './read-chunk.js';
import type { BasePlan } from './scan-plan.js';

/** Collects the rows of a page, up to a limit. Rows that lack wanted columns are completed from the base table. */
export class Matches {
  readonly rows: Row[] = [];
  private baseBatchSize = 0;

  constructor(
    private readonly work: Work,
    private readonly limit: number,
    private readonly options: ScanOptions,
  ) {}

  get wanted(): number {
    return this.limit - this.rows.length;
  }

  take(matches: readonly Row[]): undefined {
    for (let at = 0; at < matches.length && this.wanted > 0; at++) this.rows.push(matches[at] as Row);
  }

  /**
   * Completes the candidates from the base table, and adds those that still match. If the budget runs out, it returns
   * the first unread candidate.
   */
  async takeCompleted(candidates: readonly Row[], base: BasePlan): Promise<Row | undefined> {
    for (let at = 0; at < candidates.length && this.wanted > 0; at += this.baseBatchSize) {
      const speculative = base.isNeededByFilter ? Math.min(2 * this.baseBatchSize, MAX_SPECULATIVE_ROWS) : 0;
      this.baseBatchSize = Math.max(this.wanted, speculative);
      const batch = candidates.slice(at, at + this.baseBatchSize);
      const { matches, unread } = await completeRows(this.work, this.options, batch, { usesReserve: at === 0 });
      this.take(matches);
      if (unread) return unread;
    }
    return undefined;
  }
}

// Each row read from the table costs a unit, so a filter that needs the table reads only this many rows ahead.
export const MAX_SPECULATIVE_ROWS = 200;

/**
 * Completes rows from their base table, and returns those that still match. `unread` is the first row that the budget
 * could not pay for, and no row after it is returned.
 */
export async function completeRows(
  work: Work,
  { plan, unreadable, hidesCost, cost, early }: ScanOptions,
  rows: readonly Row[],
  spending: Spending,
): Promise<{ matches: Row[]; unread: Row | undefined }> {
  const base = plan.base as BasePlan;
  const positions = rows.map((row) => row.tablePosition);
  const outcomes = await getRows(work, {
    fetch: base.fetch,
    positions,
    isSpeculative: base.isNeededByFilter,
    cost,
    early,
    ...spending,
  });
  const matches: Row[] = [];
  for (const [index, row] of rows.entries()) {
    const baseRow = outcomes[index];
    if (baseRow === UNREAD) return { matches, unread: row };
    if (baseRow instanceof Error) throw baseRow;
    // A global index lags behind its table, so it can point at a row that was deleted or whose indexed values have
    // changed.
    if (!baseRow || !row.view.key.every((column) => isSameValue(row, baseRow, column))) continue;
    if (!hidesCost) showCostOf(work, baseRow, unreadable, cost);
    if (base.test && (await work.filter([baseRow], base.test)).length === 0) continue;
    row.completeFrom(baseRow);
    matches.push(row);
  }
  return { matches, unread: undefined };
}

function isSameValue(a: Row, b: Row, column: Column): boolean {
  const part = a.partOf(column);
  return part !== undefined && part === b.partOf(column);
}
