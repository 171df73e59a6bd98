// The values of the gateway's `places` fields. A position is a string that sorts as its row does in the list.

/** The `places` of a connection, which describe one page. */
export interface PagePlaces {
  /** Identifies the list. It is the same for all of the list's pages. */
  readonly list: string;
  /** The GraphQL type of the page's rows. */
  readonly type: string;
  /** The page has every row of the list with `from <= position < until`. */
  readonly from: string;
  readonly until: string;
  readonly descending: boolean;
  /** The page's rows, in the order in which they are shown. */
  readonly rows: readonly (readonly [id: string, position: string])[];
  /** Set for a live table. A subscription that starts here misses no change made after the page was read. */
  readonly since?: { readonly time: number; readonly token: string };
}

export interface ListEntry {
  readonly position: string;
  /** The row's edge, without its `node`. */
  readonly edge: { readonly __typename: string; readonly cursor: string; readonly position?: string };
}

/** The `places` of a mutation's payload, which say where the written row belongs in each list. */
export interface RowPlaces {
  readonly id: string;
  readonly type: string;
  /** By list. Null means that the row is not in that list. A list is missing if the gateway could not tell. */
  readonly lists: Readonly<Record<string, ListEntry | null>>;
}

/** The `places` of a subscription event. An UPSERT or a REMOVE also has the fields of RowPlaces. */
export interface EventPlaces {
  readonly kind: 'READY' | 'UPSERT' | 'REMOVE' | 'RESET';
  readonly since: string;
}

/** A mutation's payload, or a subscription event. */
export interface Payload {
  readonly places?: Partial<RowPlaces & EventPlaces> | null;
  readonly node?: { readonly id?: string } | null;
  readonly edge?: { readonly node?: { readonly id?: string } } | null;
}

/** What a write does to one page. */
export interface Move {
  readonly id: string;
  /** The page's `places` after the write. */
  readonly places: PagePlaces;
  /** Undefined if the row leaves the page. */
  readonly edge: ListEntry['edge'] | undefined;
  /** The id of the row that will follow this row. Undefined if this row goes last. */
  readonly next: string | undefined;
}

const spans = ({ from, until }: PagePlaces, position: string): boolean => from <= position && position < until;

/** Reads a payload's `places`. If the payload did not select the row, the row can leave lists but not join them. */
export function rowPlacesOf(payload: Payload | null | undefined): RowPlaces | undefined {
  const { id, type, lists } = payload?.places ?? {};
  if (!id || !type || !lists) return undefined;
  const hasRow = Boolean(payload?.node?.id ?? payload?.edge?.node?.id);
  return { id, type, lists: Object.fromEntries(Object.entries(lists).filter(([, entry]) => hasRow || !entry)) };
}

/** Works out how a written row changes a page. Returns undefined if the page stays as it is. */
export function planMove(page: PagePlaces | null | undefined, { id, lists }: RowPlaces): Move | undefined {
  const given = page && lists[page.list];
  if (!page || given === undefined) return undefined;
  const entry = given && spans(page, given.position) ? given : undefined;
  if (page.rows.find(([other]) => other === id)?.[1] === entry?.position) return undefined;
  const rows = page.rows.filter(([other]) => other !== id);
  const next = entry && rows.find(([, position]) => position > entry.position !== page.descending);
  if (entry) rows.splice(next ? rows.indexOf(next) : rows.length, 0, [id, entry.position]);
  return { id, places: { ...page, rows }, edge: entry?.edge, next: next?.[0] };
}

/** Applies a move to a page's edges or nodes. Items that the app added itself are kept. */
export function applyMove<Item>(
  items: readonly Item[],
  { id, edge, next }: Move,
  idOf: (item: Item) => unknown,
  make: (edge: ListEntry['edge']) => Item,
): Item[] {
  const others = items.filter((item) => idOf(item) !== id);
  const at = next === undefined ? -1 : others.findIndex((item) => idOf(item) === next);
  if (edge) others.splice(at < 0 ? others.length : at, 0, make(edge));
  return others;
}

/** Merges the `places` of consecutive pages. Returns null or undefined unless every page has `places`. */
export function joinPlaces(pages: readonly (PagePlaces | null | undefined)[]): PagePlaces | null | undefined {
  if (!pages[0] || !pages.every((page) => page != null)) return pages[0] === null ? null : undefined;
  return {
    ...pages[0],
    from: pages.map(({ from }) => from).sort()[0] as string,
    until: pages.map(({ until }) => until).sort()[pages.length - 1] as string,
    rows: [...new Map(pages.flatMap(({ rows }) => rows))],
    since: oldestSince(pages),
  };
}

/** Returns the part of `page` that lies past `newer`. `isUpward` means towards higher positions. */
export function placesBeyond(page: PagePlaces, newer: PagePlaces, isUpward: boolean): PagePlaces {
  const rest = isUpward ? { ...page, from: newer.until } : { ...page, until: newer.from };
  return { ...rest, rows: page.rows.filter(([, position]) => spans(rest, position)) };
}

/** Whether `page` holds the first row past `newer`. The bound just above a row is its position followed by "ff". */
export function hasNextRow(page: PagePlaces, newer: PagePlaces, isUpward: boolean): boolean {
  return page.rows.some(([, position]) => (isUpward ? position === newer.until : `${position}ff` === newer.from));
}

export function oldestSince(pages: readonly PagePlaces[]): PagePlaces['since'] {
  return pages.flatMap(({ since }) => since ?? []).sort((a, b) => a.time - b.time)[0];
}

/** Collects the row ids and the pages in a response, at any depth. */
export function contentsOf(data: unknown): { ids: Set<unknown>; pages: PagePlaces[] } {
  const contents = { ids: new Set<unknown>(), pages: [] as PagePlaces[] };
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) return;
    const { id, list, rows, until } = value as Partial<PagePlaces & RowPlaces>;
    if (typeof list === 'string' && typeof until === 'string' && Array.isArray(rows)) {
      contents.pages.push(value as PagePlaces);
      return;
    }
    contents.ids.add(id);
    Object.values(value).forEach(visit);
  };
  visit(data);
  return contents;
}
