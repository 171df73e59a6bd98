import type { SearchHit, SearchPage, SearchTerms } from '../../client/search.js';
import { TablestoreError } from '../../client/transport/errors.js';
import { MAX_SEARCH_DEPTH, MAX_SEARCH_ROWS } from '../../protocol/limits.js';
import { concatRows } from '../../protocol/plain-buffer.js';
import { decodeViewRows } from '../rows/decode.js';
import type { Row, View } from '../rows/row.js';
import { allOf, fixedLimit, type QueryOrConstant } from './queries.js';
import type { SearchOrder, SortPosition } from './search-order.js';
import type { Searcher } from './searcher.js';

// In order of relevance, a cursor's row is still found if it has moved by up to this many rows.
const RELEVANCE_DRIFT = 50;
// A call needs room for the cursor's own row and one more row.
const MIN_CALL_ROWS = 2;

/** A matching row, as the search index returned it. */
export class Hit {
  private knownSortPosition: SortPosition | undefined;

  constructor(
    readonly found: SearchHit<Buffer>,
    /** Has only the columns that were requested from the index. Access rules have not been checked yet. */
    readonly row: Row,
    private readonly order: SearchOrder,
  ) {}

  get sortPosition(): SortPosition {
    this.knownSortPosition ??= this.order.sortPositionOf(this.row);
    return this.knownSortPosition;
  }
}

export interface HitScanOptions extends Pick<SearchTerms, 'highlight'> {
  readonly columns: readonly string[];
  readonly view: View;
  readonly order: SearchOrder;
  readonly forward: boolean;
  /** The exclusive bounds of the hits. Reading starts at `start` and stops at `end`. */
  readonly start: SortPosition | undefined;
  readonly end: SortPosition | undefined;
  /** The number of hits to skip if there is no `start`. */
  readonly offset: number;
}

/**
 * Reads the hits between two sort positions. Tablestore's paging tokens are used only here, and never reach a caller.
 */
export class HitScan {
  private readonly within: QueryOrConstant;
  private maxRows: number;
  private buffered: Hit[] | undefined;
  /** The token for the next page, or undefined if Tablestore has no more hits. */
  private token: Buffer | undefined;
  private previous: Pick<SortPosition, 'values' | 'rank'> | undefined;

  constructor(
    private readonly searcher: Searcher,
    private readonly options: HitScanOptions,
  ) {
    const { order, forward, start, end } = options;
    // Each hit costs a unit, and reading its row from the table costs another, so a call may use half of the remaining
    // budget.
    const affordable = Math.max(MIN_CALL_ROWS, Math.floor(searcher.work.unitsLeft(false) / 2));
    this.maxRows = Math.min(affordable, options.highlight ? MAX_SEARCH_ROWS.fromTable : MAX_SEARCH_ROWS.fromIndex);
    this.within = allOf([!start || order.queryAfter(start, forward), !end || order.queryAfter(end, !forward)]);
  }

  get isDone(): boolean {
    return this.buffered?.length === 0 && !this.token;
  }

  /** Returns at most `limit` hits. The result can be empty even though more hits follow. */
  async next(limit: number): Promise<Hit[]> {
    const { order, start, end, offset, forward } = this.options;
    if (this.buffered?.length === 0) this.buffered = await this.fetch(undefined, limit);
    else if (!start || order.isKeyset) this.buffered ??= await this.fetch(offset, limit);
    else this.buffered ??= await this.readPast(start, limit);
    const hits = this.buffered.splice(0, limit);
    const endAt = end && !order.isKeyset ? hits.findIndex((hit) => isAtOrBefore(hit, end, !forward)) : -1;
    if (endAt < 0) return hits;
    [this.buffered, this.token] = [[], undefined];
    return hits.slice(0, endAt);
  }

  /**
   * Reads the hits after `start`. The query starts at the first row tied with `start`, so the rank of `start` is the
   * offset at which its row was last seen.
   */
  private async readPast(start: SortPosition, limit: number): Promise<Hit[]> {
    const { order, forward } = this.options;
    const afterStart = (hits: Hit[]): Hit[] | undefined => {
      const at = hits.findIndex(
        ({ sortPosition }) => sortPosition.key === start.key && sortPosition.values === start.values,
      );
      return at < 0 ? undefined : hits.slice(at + 1);
    };
    const count = Math.min(limit + 1, this.maxRows);
    let hits = await this.readAt(start.rank, count);
    const rest = afterStart(hits);
    if (rest) return rest;

    if (order.scoring !== undefined) {
      const windowStart = Math.max(0, start.rank - RELEVANCE_DRIFT);
      hits = await this.readAt(windowStart, 2 * RELEVANCE_DRIFT);
      return afterStart(hits) ?? hits.slice(start.rank - windowStart);
    }
    const isPassed = (hit: Hit | undefined): boolean => hit !== undefined && isAtOrBefore(hit, start, forward);
    for (let offset = start.rank; (offset > 0 && !isPassed(hits[0])) || (this.token && hits.every(isPassed)); ) {
      offset = await this.lastOffsetOf(isPassed, offset);
      hits = await this.readAt(offset, count);
    }
    return afterStart(hits) ?? hits.filter((hit) => !isPassed(hit));
  }

  /**
   * The offset of the last hit for which `isPassed` is true, or 0 if there is none. An exponential search from `guess`
   * reads one row at a time, so that even a very large group of ties costs little.
   */
  private async lastOffsetOf(isPassed: (hit: Hit | undefined) => boolean, guess: number): Promise<number> {
    let [low, high] = [0, MAX_SEARCH_DEPTH + 1];
    for (let [probe, step] = [guess, 1]; high - low > 1; step *= 4) {
      const hasPassed = isPassed((await this.readAt(probe, 1))[0]);
      [low, high] = hasPassed ? [probe, high] : [low, probe];
      const middle = (low + high) >> 1;
      probe = hasPassed ? Math.min(low + step, middle) : Math.max(high - step, middle);
    }
    return low;
  }

  /** Reads `count` hits from an offset. It returns fewer only if the matches end. */
  private async readAt(offset: number, count: number): Promise<Hit[]> {
    const hits = await this.fetch(offset, count);
    while (hits.length < count && this.token) hits.push(...(await this.fetch(undefined, count - hits.length)));
    return hits;
  }

  /** Makes one Search call. Without an offset, the call continues where the previous call ended. */
  private async fetch(offset: number | undefined, wanted: number): Promise<Hit[]> {
    const { order, forward, start, columns, highlight, view } = this.options;
    const limit = Math.min(wanted, this.maxRows, MAX_SEARCH_DEPTH - (offset ?? 0));
    if (limit < 1) {
      const advice = 'Narrow the search, or page with cursors under an "orderBy" whose values seldom tie.';
      throw fixedLimit('The number of rows to skip', 'offset', MAX_SEARCH_DEPTH - 1, advice);
    }
    const paging =
      offset === undefined
        ? { token: this.token }
        : { offset: offset || undefined, sort: { sorter: order.sorters(forward) } };
    let page: SearchPage<Buffer>;
    try {
      page = await this.searcher.search(this.within, { ...paging, limit, columns, highlight });
    } catch (error) {
      // Tablestore allows only 100 rows if it must read a column from the table, and it is not certain which columns
      // those are. So a refused call is retried with the lower limit.
      if (limit <= MAX_SEARCH_ROWS.fromTable || !isRefusal(error)) throw error;
      this.maxRows = MAX_SEARCH_ROWS.fromTable;
      return this.fetch(offset, wanted);
    }
    this.token = page.nextToken;
    if (offset !== undefined) this.previous = { values: start?.values ?? '', rank: offset - 1 };
    const rows = decodeViewRows(concatRows(page.hits.map(({ row }) => row)), view);
    return page.hits.map((found, at) => {
      const hit = new Hit(found, rows[at] as Row, order);
      if (order.isKeyset) return hit;
      if (hit.sortPosition.values === this.previous?.values) hit.sortPosition.rank = this.previous.rank + 1;
      this.previous = hit.sortPosition;
      return hit;
    });
  }
}

function isAtOrBefore({ sortPosition }: Hit, { values, key }: SortPosition, forward: boolean): boolean {
  return sortPosition.values === values && (forward ? sortPosition.key <= key : sortPosition.key >= key);
}

function isRefusal(error: unknown): boolean {
  const { cause } = error as Error;
  return cause instanceof TablestoreError && cause.code === 'OTSParameterInvalid';
}
