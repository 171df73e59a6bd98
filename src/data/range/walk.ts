import { budgetExhausted } from '../../errors.js';
import type { MaybePromise } from '../maybe-promise.js';
import type { Projection } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Page, Paging } from './page.js';

/** The arguments for iterating over all the matches. */
export interface Walk {
  readonly direction?: Paging['direction'] | null;
  /** The maximum number of rows. */
  readonly first?: number | null;
  readonly after?: string | null;
  /** True if the rows decide an access rule. Such a read may use the budget's reserve, and starts with few rows. */
  readonly isForRule?: boolean;
}

// The pages of a walk start small, so that a consumer who stops early has not paid for many unused rows.
const PAGE_SIZES = { forRule: 10, first: 100, most: 3200 };
const FROM_START = { fromEnd: false, before: undefined, offset: 0, wantsHighlights: false } as const;

type PageRequest = typeof FROM_START &
  Paging & { after: string | undefined; projection: Projection; isNested: boolean };

/** Yields the matches of a range or a search in order, a page at a time. Throws if the budget ends before they do. */
export async function* walkPages(
  reader: { page(request: PageRequest): MaybePromise<Page> },
  { direction, first, after: start, isForRule: isNested = false }: Walk,
  projection: Projection,
): AsyncGenerator<Row[]> {
  const request = { ...FROM_START, direction: direction ?? 'FORWARD', projection, isNested };
  let after = start ?? undefined;
  let wanted = first ?? Infinity;
  for (let size = first ?? (isNested ? PAGE_SIZES.forRule : PAGE_SIZES.first); wanted > 0; size *= 2) {
    const page = await reader.page({ ...request, size: Math.min(size, wanted, PAGE_SIZES.most), after });
    yield page.rows;
    wanted -= page.rows.length;
    if (page.budgetExhausted && wanted > 0) throw budgetExhausted('every row had been read', page.narrowedBy);
    if (!page.hasNextPage) return;
    after = page.endCursor as string;
  }
}
