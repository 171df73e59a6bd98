import type { Column } from '../../catalog/model.js';
import type { Cost } from '../../client/transport/response.js';
import { getRows, UNREAD } from '../rows/batch-get.js';
import type { Row } from '../rows/row.js';
import type { Spending, Work } from '../spending/work.js';
import type { BasePlan } from './scan-plan.js';

/** The rows of a page as they are found, up to a limit. Those of an index are completed from their table. */
export class Matches {
  readonly rows: Row[] = [];
  private baseBatchSize = 0;

  constructor(
    private readonly work: Work,
    private readonly limit: number,
    private readonly cost: Cost,
  ) {}

  get wanted(): number {
    return this.limit - this.rows.length;
  }

  take(matches: readonly Row[]): undefined {
    for (let at = 0; at < matches.length && this.wanted > 0; at++) this.rows.push(matches[at] as Row);
  }

  /** Returns the first candidate that the budget left unread. */
  async takeCompleted(candidates: readonly Row[], base: BasePlan): Promise<Row | undefined> {
    for (let at = 0; at < candidates.length && this.wanted > 0; at += this.baseBatchSize) {
      const speculative = base.decides ? Math.min(2 * this.baseBatchSize, MAX_SPECULATIVE_ROWS) : 0;
      this.baseBatchSize = Math.max(this.wanted, speculative);
      const batch = candidates.slice(at, at + this.baseBatchSize);
      const spending = { usesReserve: at === 0, cost: this.cost };
      const { matches, unread } = await completeRows(this.work, batch, base, spending);
      this.take(matches);
      if (unread) return unread;
    }
    return undefined;
  }
}

// Base rows cost a capacity unit each, so a filter that needs them reads no more than this between budget checks.
export const MAX_SPECULATIVE_ROWS = 200;

/**
 * Completes index rows from their table, and gives those that still match. `unread` is the first row that the budget
 * could not pay for, and nothing behind it is given.
 */
export async function completeRows(
  work: Work,
  rows: readonly Row[],
  base: BasePlan,
  spending: Spending,
): Promise<{ matches: Row[]; unread: Row | undefined }> {
  const positions = rows.map((row) => row.tablePosition);
  const outcomes = await getRows(work, { fetch: base.fetch, positions, isSpeculative: base.decides, ...spending });
  const matches: Row[] = [];
  for (const [index, row] of rows.entries()) {
    const baseRow = outcomes[index];
    if (baseRow === UNREAD) return { matches, unread: row };
    if (baseRow instanceof Error) throw baseRow;
    // A global index lags, so it can point at a row that is gone or has moved.
    if (!baseRow || !row.view.key.every((column) => isSameValue(row, baseRow, column))) continue;
    if (base.test && (await work.backend.turns.filter([baseRow], base.test)).length === 0) continue;
    row.completeFrom(baseRow);
    matches.push(row);
  }
  return { matches, unread: undefined };
}

function isSameValue(a: Row, b: Row, column: Column): boolean {
  const part = a.partOf(column);
  return part !== undefined && part === b.partOf(column);
}
