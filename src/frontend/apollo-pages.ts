import type { Reference, StoreObject } from '@apollo/client';
import {
  cursorAt,
  extend,
  joinPageInfo,
  LIST_FIELDS,
  type Page,
  type PageInfo,
  type PageRequest,
  withoutRepeats,
} from './pages.js';
import { hasNextRow, joinPlaces, type PagePlaces, placesBeyond } from './places.js';

/** A row is a reference, or an inline object if its `id` was not selected. */
export type CachedRow = Reference | StoreObject | undefined;
export type Edge = { readonly node?: CachedRow; readonly cursor?: string };
type Item = Edge | CachedRow;

export interface Connection {
  readonly edges?: readonly Edge[];
  readonly nodes?: readonly CachedRow[];
  readonly pageInfo?: PageInfo;
  readonly places?: PagePlaces | null;
}

export interface StoredPage extends Page {
  /** The selection set that fetched the page, as text. A page from another query may lack some of its fields. */
  readonly selection: string;
  /** A sequence number, which is higher for a page that arrived later. */
  readonly age: number;
  readonly connection: Connection | null;
}

/** What the cache stores for a field: the pages, and also a connection with all of their rows for `cache.modify`. */
export interface Stored extends Connection {
  readonly pages: readonly StoredPage[];
}

type ListName = (typeof LIST_FIELDS)[number];

export const rowOf = (name: ListName, item: Item): CachedRow => (name === 'edges' ? (item as Edge).node : item);
const keyOf = (name: ListName, item: Item): unknown => rowOf(name, item)?.__ref ?? item;
const itemsOf = (name: ListName, { connection }: StoredPage): readonly Item[] | undefined => connection?.[name];

export function mapLists(
  connection: Connection,
  change: (items: readonly Item[], name: ListName) => readonly Item[],
): Connection {
  const changed = LIST_FIELDS.flatMap((name) => (connection[name] ? [[name, change(connection[name], name)]] : []));
  return { ...connection, ...Object.fromEntries(changed) };
}

export const isSameRequest = (page: PageRequest, { side, from, fence, size }: PageRequest): boolean =>
  page.side === side && page.from === from && page.fence === fence && page.size === size;

/** Returns the pages of the list that starts with `opening`, as a query with this selection should see it. */
export function listFrom(opening: StoredPage, selection: string, pages: readonly StoredPage[]): StoredPage[] {
  // Another query that fetched the same opening page has a list of its own, so its pages are not used here.
  const otherSelections = new Set(
    pages.filter((page) => page !== opening && isSameRequest(page, opening)).map((page) => page.selection),
  );
  const usable = pages.filter((page) => page.connection && !otherSelections.has(page.selection));
  const ownLast = usable.sort((a, b) => Number(a.selection === selection) - Number(b.selection === selection));
  return extend(extend([opening], 'end', ownLast), 'start', ownLast);
}

/** Joins pages into one connection. `cost`, counts and aggregates come from the page that arrived last. */
export function join(list: readonly StoredPage[]): Connection {
  const joined = Object.assign({}, ...list.toSorted((a, b) => a.age - b.age).map((page) => page.connection));
  for (const name of LIST_FIELDS) {
    const parts = list.map((page) => itemsOf(name, page));
    joined[name] = parts.includes(undefined) ? undefined : withoutRepeats(parts.flat(), (item) => keyOf(name, item));
  }
  const places = joinPlaces(list.map((page) => page.connection?.places));
  return { ...joined, places, pageInfo: { ...joined.pageInfo, ...joinPageInfo(list) } };
}

export function store(pages: readonly StoredPage[]): Stored {
  const lists = listsOf(pages);
  const all = LIST_FIELDS.map((name) => [name, allItems(name, lists)]);
  return { ...join(lists[0] ?? []), ...Object.fromEntries(all), pages };
}

/** Returns the `places` of a field's pages. It takes any field of the cache, and gives none for other fields. */
export function placesIn(stored: Stored | null | undefined): PagePlaces[] {
  return Array.isArray(stored?.pages) ? stored.pages.flatMap((page) => page?.connection?.places ?? []) : [];
}

/** Returns the stored pages, after applying any changes that `cache.modify` made to the joined rows. */
export function pagesOf(stored: Stored | undefined): readonly StoredPage[] {
  const { pages = [], ...edited } = stored ?? {};
  const lists = listsOf(pages);
  const edits = new Map(LIST_FIELDS.map((name) => [name, editOf(name, lists, (edited as Connection)[name] ?? [])]));
  return pages.map((page) => {
    const edit = (items: readonly Item[], name: ListName): readonly Item[] => edits.get(name)?.(items, page) ?? items;
    return { ...page, connection: page.connection && mapLists(page.connection, edit) };
  });
}

/** Adds a page, or replaces its earlier copy. The rows after that copy are kept, unless that would leave a gap. */
export function withPage(pages: readonly StoredPage[], page: StoredPage): StoredPage[] {
  const { side, selection } = page;
  const old = pages.find((one) => isSameRequest(one, page) && one.selection === selection);
  const others = pages.filter((one) => one !== old);
  const onward = (first: StoredPage): StoredPage[] => {
    const list = listFrom(first, selection, first === old ? pages : [...others, first]);
    const outward = side === 'end' ? list : list.reverse();
    return outward.slice(outward.indexOf(first));
  };
  if (!old) {
    const outdated = new Set(onward(page));
    return [...others.filter((one) => !outdated.has(one)), page];
  }
  const former = onward(old);
  const kept = former.length > 1 && former.every((one) => one.selection === selection) ? pagesToKeep(page, former) : [];
  return [...pages.flatMap((one) => (one === old ? page : former.includes(one) ? [] : one)), ...kept];
}

/** `page` is a new copy of the first of the `former` pages. Returns the old pages that can still follow it. */
function pagesToKeep(page: StoredPage, former: readonly StoredPage[]): StoredPage[] {
  const { side, pageInfo, connection } = page;
  const from = cursorAt(side, page);
  if (!from || (side === 'end' ? pageInfo.hasNextPage : pageInfo.hasPreviousPage) === false) return [];
  const met = former.findLastIndex((one) => cursorAt(side, one) === from);
  if (met >= 0) return former.slice(met + 1);

  // The page now ends at another row. There is no gap if an old page holds the next row. Without `places` the next row
  // is unknown, so an old page must hold the new page's last row.
  const now = connection?.places;
  const isUpward = (side === 'end') !== now?.descending;
  const name = connection?.nodes ? 'nodes' : 'edges';
  const last = itemsOf(name, page)?.at(side === 'end' ? -1 : 0);
  const indexOfLast = (list: ListName, items: readonly Item[] = []): number =>
    last ? items.findIndex((item) => keyOf(list, item) === keyOf(name, last)) : -1;
  const at = former.findIndex((one) => {
    const before = one.connection?.places;
    return now && before ? hasNextRow(before, now, isUpward) : indexOfLast(name, itemsOf(name, one)) >= 0;
  });
  const shared = former[at];
  if (!shared?.connection) return [];

  const places = now && shared.connection.places && placesBeyond(shared.connection.places, now, isUpward);
  const rest = mapLists({ ...shared.connection, places }, (items, list) => {
    const others = side === 'end' ? items.length - indexOfLast(list, items) - 1 : indexOfLast(list, items);
    const count = Math.min(places?.rows.length ?? others, items.length);
    return side === 'end' ? items.slice(items.length - count) : items.slice(0, count);
  });
  return [{ ...shared, from, connection: rest }, ...former.slice(at + 1)];
}

function listsOf(pages: readonly StoredPage[]): StoredPage[][] {
  const listed = new Set<StoredPage>();
  return pages.flatMap((page) => {
    if (listed.has(page) || !page.connection) return [];
    const list = listFrom(page, page.selection, pages);
    for (const member of list) listed.add(member);
    return [list];
  });
}

function allItems(name: ListName, lists: readonly StoredPage[][]): Item[] {
  return withoutRepeats(
    lists.flat().flatMap((page) => itemsOf(name, page) ?? []),
    (item) => keyOf(name, item),
  );
}

/** Returns a function that edits each page so that the lists hold the `edited` items. Undefined if nothing changed. */
function editOf(
  name: ListName,
  lists: readonly StoredPage[][],
  edited: readonly Item[],
): ((items: readonly Item[], page: StoredPage) => Item[]) | undefined {
  const key = (item: Item): unknown => keyOf(name, item);
  const before = allItems(name, lists);
  if (before.length === edited.length && equal(before, edited)) return undefined;
  const after = new Map(edited.map((item) => [key(item), item]));
  const known = new Map(before.map((item) => [key(item), item]));
  // The remaining rows fill the old slots in their new order. Each brings along the added rows that follow it.
  const slots = [...known.keys()].filter((one) => after.has(one));
  const groups: Item[][] = [[]];
  for (const [one, item] of after) known.has(one) ? groups.push([item]) : groups.at(-1)?.push(item);
  const leading = groups.shift() as Item[];
  const trailing = groups.at(-1)?.splice(1) ?? [];
  const bySlot = new Map(slots.map((one, at) => [one, groups[at] as Item[]]));
  // Other queries have their own edges for a row, with other fields. If the edge was not edited, each keeps its own.
  const inPlaceOf = (item: Item): Item[] =>
    (bySlot.get(key(item)) ?? []).map((other) => (other === known.get(key(item)) ? item : other));
  return (items, page) => [
    ...(lists.some((list) => list[0] === page) ? leading : []),
    ...items.flatMap(inPlaceOf),
    ...(lists.some((list) => list.at(-1) === page) ? trailing : []),
  ];
}

// Restoring a cache from JSON copies its objects, so equal items are not always the same object.
const equal = (a: readonly Item[], b: readonly Item[]): boolean =>
  a.every((item, at) => item === b[at] || JSON.stringify(item) === JSON.stringify(b[at]));
