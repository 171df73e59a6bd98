import { isBudgetExhausted } from '../../errors.js';
import { AFTER, type Position, splitPosition } from '../../protocol/key-order.js';
import type { OrderedRows, ScanResult } from '../range/page.js';
import type { Run } from '../range/run.js';
import { UNREAD } from '../rows/batch-get.js';
import type { Row } from '../rows/row.js';
import { badCursor, type Cursor, decodeToken, encodeToken, type Resume, TOKEN_KINDS } from '../tokens.js';
import { type Hit, HitScan, type HitScanOptions } from './hit-scan.js';
import type { SearchOrder, SortPosition } from './search-order.js';
import type { Searcher } from './searcher.js';

export function decodeSearchCursor(text: string, argument: string, order: SearchOrder): Cursor {
  const token = decodeToken(text);
  if (token?.kind !== TOKEN_KINDS.cursor) throw badCursor(argument, 'is damaged or is not a cursor of a search');
  const position = order.positionIn(token);
  if (position === undefined) throw badCursor(argument, 'belongs to another field, another order or other "text"');
  if (!order.parse(position)) throw badCursor(argument, 'is damaged');
  return { below: position, above: position + AFTER, resume: undefined };
}

/**
 * The matches of a search, in sort order. Search cursors have no resume point, so every bound is the position of a row,
 * and excludes that row.
 */
export class SearchRows implements OrderedRows {
  readonly narrowedBy = 'filter';
  readonly hits: Map<Row, Hit> = new Map();

  constructor(
    private readonly searcher: Searcher,
    /**
     * Returns the table's row for each hit, or null if the row is gone, no longer matches, or may not be read by the
     * caller.
     */
    private readonly rowsOf: (hits: readonly Hit[]) => Promise<(Row | null | typeof UNREAD)[]>,
    private readonly options: Omit<HitScanOptions, 'forward' | 'start' | 'end'>,
    /** The most rows that there can be. A page of this size is then the last, with no look at a further row. */
    private readonly maxRows = Infinity,
  ) {}

  startOf({ from = '', until = AFTER }: Partial<Run>, ascending: boolean): Position {
    return ascending ? from : until;
  }

  async read(bounds: Partial<Run>, forward: boolean, wanted: number): Promise<ScanResult> {
    const limit = Math.min(wanted, this.maxRows);
    const { order } = this.options;
    const sortPositionOf = (bound: Position | undefined): SortPosition | undefined =>
      bound === undefined ? undefined : order.parse(splitPosition(bound).parts.join(''));
    const [start, end] = (forward ? [bounds.from, bounds.until] : [bounds.until, bounds.from]).map(sortPositionOf);
    const scan = new HitScan(this.searcher, { ...this.options, forward, start, end });
    const rows: Row[] = [];
    let last: Hit | undefined;
    const stop = (): ScanResult => ({
      rows,
      stoppedAt: last ? order.positionOf(last.sortPosition) : this.startOf(bounds, forward),
    });
    try {
      while (rows.length < limit && !scan.isDone) {
        const hits = await scan.next(limit - rows.length);
        for (const [at, row] of (await this.rowsOf(hits)).entries()) {
          if (row === UNREAD) return stop();
          last = hits[at] as Hit;
          if (!row) continue;
          rows.push(row);
          this.hits.set(row, last);
        }
      }
    } catch (error) {
      if (isBudgetExhausted(error)) return stop();
      throw error;
    }
    return { rows, stoppedAt: undefined };
  }

  positionOf(row: Row): Position {
    return this.options.order.positionOf((this.hits.get(row) as Hit).sortPosition);
  }

  cursorOf(row: Row): string {
    return this.cursorAt(this.positionOf(row));
  }

  /** A page with no edges stopped at a hit that it dropped, so the next page continues from the cursor of that hit. */
  resumingCursor(position: Position, isRow: boolean, resume: Resume): string {
    return this.cursorAt(isRow ? position : resume.position);
  }

  describe(): string {
    return `${this.options.order.tag}`;
  }

  private cursorAt(payload: Position): string {
    return encodeToken({ kind: TOKEN_KINDS.cursor, tag: this.options.order.tag, payload });
  }
}
