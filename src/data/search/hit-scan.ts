import { TablestoreError } from '../../client/errors.js';
import type { SearchHit, SearchPage, SearchTerms } from '../../client/search.js';
import { MAX_SEARCH_DEPTH, MAX_SEARCH_ROWS } from '../../protocol/limits.js';
import { concatRows } from '../../protocol/plain-buffer.js';
import { decodeViewRows } from '../rows/decode.js';
import type { Row, View } from '../rows/row.js';
import { allOf, fixedLimit, type Test } from './queries.js';
import type { Place, SearchOrder } from './search-order.js';
import type { Searcher } from './searcher.js';

// How far a row may have moved, under relevance, and still be found.
const RELEVANCE_DRIFT = 50;
// A cursor's own row, and one more.
const MIN_CALL_ROWS = 2;

/** A match as the index gave it. */
export class Hit {
  private known: Place | undefined;

  constructor(
    readonly found: SearchHit<Buffer>,
    /** With only the columns that the index was asked for. No rule has been tried on it yet. */
    readonly row: Row,
    private readonly order: SearchOrder,
  ) {}

  get place(): Place {
    this.known ??= this.order.placeOf(this.row);
    return this.known;
  }
}

export interface HitTerms extends Pick<SearchTerms, 'columns' | 'highlight'> {
  readonly view: View;
  readonly order: SearchOrder;
  readonly forward: boolean;
  /** The places that the hits lie between, in reading order. Neither is included. */
  readonly near: Place | undefined;
  readonly far: Place | undefined;
  /** Where to start if there is no `near`. */
  readonly offset: number;
}

/** Reads the hits between two places in order. The service's tokens are followed here, and never leave a request. */
export class HitScan {
  private readonly within: Test;
  private mostRows: number;
  private waiting: Hit[] | undefined;
  /** Undefined once the service has no more. */
  private token: Buffer | undefined;
  private previous: Pick<Place, 'values' | 'rank'> | undefined;

  constructor(
    private readonly searcher: Searcher,
    private readonly terms: HitTerms,
  ) {
    const { order, forward, near, far } = terms;
    // Each row costs a unit, and a call must leave as much again to read its rows from the table.
    const affordable = Math.max(MIN_CALL_ROWS, Math.floor(searcher.work.budget.unitsLeft(false) / 2));
    this.mostRows = Math.min(affordable, terms.highlight ? MAX_SEARCH_ROWS.fromTable : MAX_SEARCH_ROWS.fromIndex);
    this.within = allOf([!near || order.past(near, forward), !far || order.past(far, !forward)]);
  }

  get isDone(): boolean {
    return this.waiting?.length === 0 && !this.token;
  }

  /** At most `limit` hits, and perhaps none although more follow. */
  async next(limit: number): Promise<Hit[]> {
    const { order, near, far, offset, forward } = this.terms;
    if (this.waiting?.length === 0) this.waiting = await this.fetch(undefined, limit);
    else if (!near || order.isKeyset) this.waiting ??= await this.fetch(offset, limit);
    else this.waiting ??= await this.readPast(near, limit);
    const hits = this.waiting.splice(0, limit);
    const end = far && !order.isKeyset ? hits.findIndex((hit) => isAtOrBefore(hit, far, !forward)) : -1;
    if (end < 0) return hits;
    [this.waiting, this.token] = [[], undefined];
    return hits.slice(0, end);
  }

  /** The query starts at the tie that `near` is in, so its rank is the offset at which it was last seen. */
  private async readPast(near: Place, limit: number): Promise<Hit[]> {
    const { order, forward } = this.terms;
    const behindNear = (hits: Hit[]): Hit[] | undefined => {
      const at = hits.findIndex(({ place }) => place.key === near.key && place.values === near.values);
      return at < 0 ? undefined : hits.slice(at + 1);
    };
    const count = Math.min(limit + 1, this.mostRows);
    let hits = await this.readAt(near.rank, count);
    const rest = behindNear(hits);
    if (rest) return rest;

    if (order.text !== undefined) {
      const start = Math.max(0, near.rank - RELEVANCE_DRIFT);
      hits = await this.readAt(start, 2 * RELEVANCE_DRIFT);
      return behindNear(hits) ?? hits.slice(near.rank - start);
    }
    const isPassed = (hit: Hit | undefined): boolean => hit !== undefined && isAtOrBefore(hit, near, forward);
    for (let offset = near.rank; (offset > 0 && !isPassed(hits[0])) || (this.token && hits.every(isPassed)); ) {
      offset = await this.lastOffsetOf(isPassed, offset);
      hits = await this.readAt(offset, count);
    }
    return behindNear(hits) ?? hits.filter((hit) => !isPassed(hit));
  }

  /** Or 0. It reads one row at a time, in growing steps from `guess`, so that a tie of any size costs little. */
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

  /** Fewer than `count` only where the matches end. */
  private async readAt(offset: number, count: number): Promise<Hit[]> {
    const hits = await this.fetch(offset, count);
    while (hits.length < count && this.token) hits.push(...(await this.fetch(undefined, count - hits.length)));
    return hits;
  }

  /** One call: from an offset, or else from where the last one ended. */
  private async fetch(offset: number | undefined, wanted: number): Promise<Hit[]> {
    const { order, forward, near, columns, highlight, view } = this.terms;
    const limit = Math.min(wanted, this.mostRows, MAX_SEARCH_DEPTH - (offset ?? 0));
    if (limit < 1) {
      const advice = 'Narrow the search, or page with cursors under an "orderBy" whose values seldom tie.';
      throw fixedLimit('The number of rows to skip', 'offset', MAX_SEARCH_DEPTH - 1, advice);
    }
    const start =
      offset === undefined
        ? { token: this.token }
        : { offset: offset || undefined, sort: { sorter: order.sorters(forward) } };
    let page: SearchPage<Buffer>;
    try {
      page = await this.searcher.search(this.within, { ...start, limit, columns, highlight });
    } catch (error) {
      // It is not certain which columns the service reads from the table, and so when it allows more than 100 rows.
      if (limit <= MAX_SEARCH_ROWS.fromTable || !isRefusal(error)) throw error;
      this.mostRows = MAX_SEARCH_ROWS.fromTable;
      return this.fetch(offset, wanted);
    }
    this.token = page.nextToken;
    if (offset !== undefined) this.previous = { values: near?.values ?? '', rank: offset - 1 };
    const rows = decodeViewRows(concatRows(page.hits.map(({ row }) => row)), view);
    return page.hits.map((found, at) => {
      const hit = new Hit(found, rows[at] as Row, order);
      if (order.isKeyset) return hit;
      if (hit.place.values === this.previous?.values) hit.place.rank = this.previous.rank + 1;
      this.previous = hit.place;
      return hit;
    });
  }
}

function isAtOrBefore({ place }: Hit, { values, key }: Place, forward: boolean): boolean {
  return place.values === values && (forward ? place.key <= key : place.key >= key);
}

function isRefusal(error: unknown): boolean {
  const { cause } = error as Error;
  return cause instanceof TablestoreError && cause.code === 'OTSParameterInvalid';
}
