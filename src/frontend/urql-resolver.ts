import type { Cache, Resolver, Variables } from '@urql/exchange-graphcache';
import {
  AGGREGATE_FIELDS,
  cursorAt,
  extend,
  joinPageInfo,
  listArguments,
  type Page,
  type PageRequest,
  pageRequestOf,
  withoutRepeats,
} from './pages.js';
import type { PageCopies } from './urql-copies.js';

interface CachedPage extends Page {
  /** The connection's key in the cache. */
  readonly key: string;
}

/** Makes the resolver of a connection field, which returns every page up to the requested page. */
export function joinPages(copies: PageCopies): Resolver {
  const openingOf = new Map<string, string>();

  return (_, args, cache, { parentKey, fieldName, error }) => {
    const key = cache.resolve(parentKey, fieldName, args) as string | null | undefined;
    if (key === null || (key === undefined && !error)) return key;
    const pages = fieldsOfList(cache, parentKey, fieldName, args).map((page) => ({
      ...page,
      pageInfo: copies.pageInfoOf(cache, page.key),
    }));
    // If the page failed, the earlier rows stay visible, along with the cursor that is needed to try again.
    let trail = pagesLeadingTo(pages.find((page) => page.key === key) ?? pageRequestOf(args), pages);
    const [opening] = trail;
    if (!opening) return key;
    if (key) {
      // An earlier page was refetched and now ends at another row. The list restarts from that page, to avoid a gap.
      const former = pages.find((page) => page.key === openingOf.get(key));
      if (former && !trail.includes(former)) trail = [former];
      else openingOf.set(key, opening.key);
    }

    const { side } = pageRequestOf(args);
    let list = side === 'end' ? trail : trail.toReversed();
    if (trail.length > 1) list = extend(list, side === 'end' ? 'start' : 'end', pages);
    const newest = trail.at(-1) as CachedPage;
    // Graphcache reads the other fields from the page that was asked for, by their arguments, unless that page failed.
    const others = key ? {} : aggregatesOf(cache, newest);
    return { ...others, ...join(cache, copies, list, newest) } as ReturnType<Resolver>;
  };
}

function fieldsOfList(
  cache: Cache,
  parentKey: string,
  fieldName: string,
  args: Variables,
): (PageRequest & { key: string })[] {
  const listOf = (one: Variables): string | null => cache.keyOfField(fieldName, listArguments(one) as Variables);
  const wanted = listOf(args);
  return cache.inspectFields(parentKey).flatMap((field) => {
    if (field.fieldName !== fieldName || listOf(field.arguments ?? {}) !== wanted) return [];
    const key = cache.resolve(parentKey, field.fieldKey);
    return typeof key === 'string' ? { ...pageRequestOf(field.arguments ?? {}), key } : [];
  });
}

/** Returns the pages from the start of the list up to `target`. They include `target` only if it is cached. */
function pagesLeadingTo(target: CachedPage | PageRequest, pages: readonly CachedPage[]): CachedPage[] {
  const { side, fence, size } = target;
  // Pages of several queries can end at one cursor. Prefer the most similar, since the others may lack selected fields.
  const similarity = (page: PageRequest): number => 2 * Number(page.side === side) + Number(page.size === size);
  const byCursor = new Map<unknown, CachedPage>();
  for (const page of pages) {
    const cursor = cursorAt(side, page);
    if (!cursor || page.fence !== fence || page === target) continue;
    if (similarity(page) >= similarity(byCursor.get(cursor) ?? page)) byCursor.set(cursor, page);
  }
  const trail = 'key' in target ? [target] : [];
  let { from } = target;
  for (let page = byCursor.get(from); page; page = byCursor.get(from)) {
    byCursor.delete(from);
    trail.push(page);
    from = page.side === side ? page.from : null;
  }
  return trail.reverse();
}

function join(cache: Cache, copies: PageCopies, list: readonly CachedPage[], newest: CachedPage): object {
  // Graphcache would treat an empty array as a result. Undefined makes it fetch a field that is not yet cached.
  const has = (field: string): true | undefined => (cache.resolve(newest.key, field) ? true : undefined);
  const edges = has('edges') && list.flatMap(({ key }) => copies.edgesOf(cache, key));
  return {
    __typename: cache.resolve(newest.key, '__typename'),
    edges:
      edges &&
      withoutRepeats(edges, (edge) => (typeof edge === 'string' ? (cache.resolve(edge, 'node') ?? edge) : edge.node)),
    nodes: has('nodes') && [...new Set(list.flatMap(({ key }) => copies.nodesOf(cache, key)))],
    // The `id` stops Graphcache from filling in undefined fields from the requested page's own pageInfo.
    pageInfo: { __typename: 'PageInfo', id: 'joined', ...joinPageInfo(list) },
    cost: cache.resolve(newest.key, 'cost'),
  };
}

/** A resolver returns fields by name only, so a field that is cached with several sets of arguments becomes null. */
function aggregatesOf(cache: Cache, { key }: CachedPage): object {
  const cached = cache.inspectFields(key);
  return Object.fromEntries(
    AGGREGATE_FIELDS.map((name) => {
      const [only, other] = cached.filter(({ fieldName }) => fieldName === name);
      return [name, only && !other ? cache.resolve(key, only.fieldKey) : null];
    }),
  );
}
