import type { Operation } from '@urql/core';
import type { Cache } from '@urql/exchange-graphcache';
import type { PageInfo } from './pages.js';
import { LIST_FIELDS } from './pages.js';
import { applyMove, type PagePlaces, planMove, type RowPlaces } from './places.js';

const PAGE_INFO = ['hasPreviousPage', 'hasNextPage', 'startCursor', 'endCursor'] as const;

/** An edge that is not in the cache. Its `id` stops Graphcache from filling in missing fields from another edge. */
interface UncachedEdge {
  readonly __typename: string;
  readonly id: string;
  readonly node: string;
}

/** A page as it was in the last response that had rows, with later writes applied. */
interface Copy {
  /** The cache keys of the page's rows. */
  rows: readonly string[];
  /** Which of the fields `edges` and `nodes` hold exactly these rows in the cache. */
  current: readonly string[];
  pageInfo: PageInfo;
  places: PagePlaces | null | undefined;
  readonly placed: Map<string, UncachedEdge>;
  /**
   * The cached fields after the last response. If a field differs next time, it was written, perhaps under an alias.
   */
  cached: Record<string, unknown>;
  /** The queries that fetched the page, by operation key. */
  readonly readers: Map<number, Operation>;
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/**
 * Keeps each page's rows and cursors consistent. In Graphcache, queries with equal arguments share one page, and each
 * query updates only the fields that it selects. So rows and cursors could come from different responses. The copies
 * are kept outside the cache, because the cache's layers could mix responses again.
 */
export class PageCopies {
  private readonly copies = new Map<string, Copy>();

  /** Records a response that was just cached. If its rows changed, returns the other queries that must be refetched. */
  written(cache: Cache, key: string, answer: object, reader: Operation | undefined): Operation[] {
    const old = this.copies.get(key);
    const infoKey = cache.resolve(key, 'pageInfo') as string;
    const cached: Record<string, unknown> = {
      ...Object.fromEntries(PAGE_INFO.map((name) => [name, cache.resolve(infoKey, name)])),
      ...Object.fromEntries(LIST_FIELDS.map((name) => [name, rowsIn(cache, key, name)])),
      places: cache.resolve(key, 'places'),
    };
    // The fields of pageInfo may have aliases, so they are compared by value and not by name.
    const info = Object.values(Object.values(answer).find((value) => value?.__typename === 'PageInfo') ?? {});
    const isFresh = (name: string): boolean =>
      name in answer || info.includes(cached[name]) || !isSame(cached[name], old?.cached[name]);
    const current = LIST_FIELDS.filter((name) => cached[name] && isFresh(name));
    if (!current[0]) {
      if (old) old.cached = cached;
      return [];
    }

    const rows = cached[current.at(-1) as string] as string[];
    const kept = isSame(rows, old?.rows) ? old : undefined;
    const edges = current.includes('edges') ? (cache.resolve(key, 'edges') as string[]) : undefined;
    const fresh = [
      ...Object.entries(edgeCursors(cache, edges)),
      ...PAGE_INFO.filter(isFresh).map((name) => [name, cached[name]]),
    ];
    const readers = old?.readers ?? new Map<number, Operation>();
    if (reader) readers.set(reader.key, reader);
    const copy: Copy = {
      rows,
      current: [...new Set([...(kept?.current ?? []), ...current])],
      pageInfo: { ...kept?.pageInfo, ...Object.fromEntries(fresh.filter(([, value]) => value !== undefined)) },
      places: isFresh('places') ? (cached.places as PagePlaces | null) : kept?.places,
      placed: kept?.placed ?? new Map(),
      cached,
      readers,
    };
    this.copies.set(key, copy);
    return kept ? [] : [...readers.values()].filter((other) => other !== reader);
  }

  place(cache: Cache, row: RowPlaces): void {
    const keyOf = (id: string): string => cache.keyOfEntity({ __typename: row.type, id }) as string;
    const node = keyOf(row.id);
    for (const [key, copy] of this.copies) {
      const move = planMove(copy.places, row);
      if (!move) continue;
      const byKey = { ...move, id: node, next: move.next && keyOf(move.next) };
      copy.rows = applyMove(this.nodesOf(cache, key), byKey, String, () => node);
      copy.current = [];
      copy.places = move.places;
      if (move.edge) copy.placed.set(node, { ...move.edge, id: node, node });
      else copy.placed.delete(node);
      // The link protects the rows from garbage collection, and makes the page's queries read the cache again.
      cache.link(key, 'placedRows', [...copy.rows]);
    }
  }

  pages(): PagePlaces[] {
    return [...this.copies.values()].flatMap(({ places }) => places ?? []);
  }

  readersOf(list: string): Operation[] {
    return [...this.copies.values()].flatMap(({ places, readers }) =>
      places?.list === list ? [...readers.values()] : [],
    );
  }

  pageInfoOf(cache: Cache, key: string): PageInfo {
    const copy = this.copies.get(key);
    if (copy) return copy.pageInfo;
    const infoKey = cache.resolve(key, 'pageInfo') as string;
    const own = PAGE_INFO.map((name) => [name, cache.resolve(infoKey, name)]).filter(
      ([, value]) => value !== undefined,
    );
    return { ...edgeCursors(cache, cache.resolve(key, 'edges') as string[] | undefined), ...Object.fromEntries(own) };
  }

  nodesOf(cache: Cache, key: string): readonly string[] {
    const copy = this.copies.get(key);
    const name = copy ? copy.current.at(-1) : LIST_FIELDS.findLast((one) => cache.resolve(key, one));
    return (name && rowsIn(cache, key, name)) || (copy?.rows ?? []);
  }

  edgesOf(cache: Cache, key: string): (string | UncachedEdge)[] {
    const copy = this.copies.get(key);
    const edges = cache.resolve(key, 'edges') as string[] | undefined;
    if (edges && (!copy || copy.current.includes('edges'))) return edges;
    const byNode = new Map(edges?.map((edge) => [cache.resolve(edge, 'node'), edge]));
    const __typename = `${cache.resolve(key, '__typename')}`.replace(/Connection$/, 'Edge');
    return this.nodesOf(cache, key).map(
      (node) => copy?.placed.get(node) ?? byNode.get(node) ?? { __typename, id: node, node },
    );
  }
}

function rowsIn(cache: Cache, key: string, name: string): string[] | undefined {
  const links = cache.resolve(key, name) as string[] | undefined;
  return name === 'edges' ? links?.map((edge) => (cache.resolve(edge, 'node') as string) ?? edge) : links;
}

function edgeCursors(cache: Cache, edges: readonly string[] | undefined): PageInfo {
  const cursorOf = (edge: string | undefined): string | undefined =>
    edge && (cache.resolve(edge, 'cursor') as string | undefined);
  return { startCursor: cursorOf(edges?.[0]), endCursor: cursorOf(edges?.at(-1)) };
}
