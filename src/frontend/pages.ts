import type { DocumentNode } from 'graphql';

/** The paging arguments of a connection field. Its other arguments decide which list a page belongs to. */
export interface ConnectionArguments {
  readonly first?: number | null;
  readonly after?: string | null;
  readonly last?: number | null;
  readonly before?: string | null;
}

/** The connection fields whose pages are joined, by the type that has them: `{ Query: ['orders'] }`. */
export type ConnectionFields = Readonly<Record<string, readonly string[]>>;

/** The fields of a connection that describe all matching rows, and not just one page. */
export const AGGREGATE_FIELDS: readonly string[] = ['totalCount', 'aggregate', 'groups'];

/** The two fields that hold a connection's rows. */
export const LIST_FIELDS = ['edges', 'nodes'] as const;

/** Matches the names of the types of mutation payloads and of subscription events. */
export const PAYLOAD_TYPE: RegExp = /(Payload|Change)$/;

/** The end of a list at which a page is added. */
export type Side = 'start' | 'end';

/** The paging arguments of a page, in a form that is the same for both directions. */
export interface PageRequest {
  readonly side: Side;
  /** The cursor that the page continues from. */
  readonly from: string | null;
  /**
   * The cursor that bounds the whole list at the other end: `before` when paging forward, and `after` when backward.
   */
  readonly fence: string | null;
  /** The number of rows asked for, or null for the gateway's default. */
  readonly size: number | null;
}

/** A field is undefined if the query did not select it. */
export interface PageInfo {
  readonly hasPreviousPage?: boolean;
  readonly hasNextPage?: boolean;
  readonly startCursor?: string | null;
  readonly endCursor?: string | null;
}

export interface Page extends PageRequest {
  readonly pageInfo: PageInfo;
}

export function pageRequestOf({ first, after = null, last, before = null }: ConnectionArguments): PageRequest {
  const readsFromEnd = last != null || (first == null && after === null && before !== null);
  const size = first ?? last ?? null;
  return readsFromEnd
    ? { side: 'start', from: before, fence: after, size }
    : { side: 'end', from: after, fence: before, size };
}

/** Returns the arguments that identify a list, such as `key`, `filter`, `direction` or a search's `text`. */
export function listArguments(args: ConnectionArguments): Record<string, unknown> {
  const { first, after, last, before, ...rest } = args;
  return rest;
}

export function cursorAt(side: Side, { pageInfo }: Page): string | null | undefined {
  return side === 'end' ? pageInfo.endCursor : pageInfo.startCursor;
}

/**
 * Adds the pages that continue `list` on one side. Pages are joined by their cursors and never by their rows, because a
 * page that ran out of budget may have no rows and still have a cursor.
 */
export function extend<P extends Page>(list: readonly P[], side: Side, pages: readonly P[]): P[] {
  const members = new Set(list);
  const candidates = pages.filter((page) => page.side === side && page.fence === list[0]?.fence && !members.has(page));
  const byCursor = new Map(candidates.map((page) => [page.from, page]));
  const added: P[] = [];
  let cursor = outerCursor(list, side);
  while (cursor && byCursor.has(cursor)) {
    const page = byCursor.get(cursor) as P;
    byCursor.delete(cursor);
    added.push(page);
    cursor = cursorAt(side, page);
  }
  return side === 'end' ? [...list, ...added] : [...added.reverse(), ...list];
}

/** The names of the variables that an operation declares. */
export function variablesOf({ definitions }: DocumentNode): string[] {
  return definitions.flatMap((one) =>
    'operation' in one ? (one.variableDefinitions ?? []).map(({ variable }) => variable.name.value) : [],
  );
}

export function joinPageInfo(list: readonly Page[]): PageInfo {
  return {
    hasPreviousPage: list[0]?.pageInfo.hasPreviousPage,
    hasNextPage: list.at(-1)?.pageInfo.hasNextPage,
    startCursor: outerCursor(list, 'start'),
    endCursor: outerCursor(list, 'end'),
  };
}

/** Keeps only the first occurrence of each row. A row can arrive twice if its index key changes during paging. */
export function withoutRepeats<T>(items: readonly T[], rowOf: (item: T) => unknown): T[] {
  const seen = new Set<unknown>();
  return items.filter((item) => {
    const row = rowOf(item);
    return !seen.has(row) && seen.add(row);
  });
}

/** `{ Query: ['orders'] }` becomes `{ Query: { orders: make() } }`. */
export function mapFields<T>(fields: ConnectionFields, make: () => T): Record<string, Record<string, T>> {
  return Object.fromEntries(
    Object.entries(fields).map(([type, names]) => [type, Object.fromEntries(names.map((name) => [name, make()]))]),
  );
}

// Skips empty pages, which have no cursor unless they ran out of budget.
function outerCursor(list: readonly Page[], side: Side): string | null | undefined {
  const cursors = list.map((page) => cursorAt(side, page));
  return (side === 'end' ? cursors.findLast(Boolean) : cursors.find(Boolean)) ?? cursors[0];
}
