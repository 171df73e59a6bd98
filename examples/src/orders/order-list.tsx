import { type MouseEvent, memo, type ReactNode, useCallback, useLayoutEffect, useRef, useState } from 'react';
import type { TypedDocumentNode } from 'urql';
import type { OrdersStatus } from '../generated/graphql.js';
import { LoadMore } from '../ui/load-more.js';
import { Loading, Notice } from '../ui/notices.js';
import { useRead } from '../ui/read.js';
import { useKept } from '../ui/use-kept.js';
import { Order, type OrderEdge } from './order.js';

interface Orders {
  edges: OrderEdge[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
  cost: { budgetExhausted: boolean };
}

interface List<Variables> {
  query: TypedDocumentNode<{ orders?: Orders | null }, Variables>;
  /** All but `after`. A cursor belongs to one list, so give the list a new `key` when they change. */
  variables: Variables;
  /** The status that the list is filtered by. The cache moves no row out of a list that is not joined. */
  status?: OrdersStatus;
  onWrite?(): void;
}

/** For each history entry that was left through a row's link: the pages that were open, and where that row was. */
const departures = new Map<unknown, { cursors: (string | null)[]; rowId: string; top: number }>();

/**
 * A field that client.ts names is joined: the query for its last page gives all of them. That reads the whole list
 * from the cache for each page, so the lists that can grow to thousands of rows show each page from its own query.
 */
export function OrderList<Variables>({ isJoined, ...list }: List<Variables> & { isJoined?: boolean }): ReactNode {
  const [departure] = useState(departures.get(history.state));
  const [cursors, setCursors] = useState(departure?.cursors ?? [null]);
  const onMore = (cursor: string): void => setCursors(isJoined ? [cursor] : [...cursors, cursor]);

  function noteDeparture({ target }: MouseEvent): void {
    const row = (target as Element).closest('a')?.closest('li');
    if (row) departures.set(history.state, { cursors, rowId: row.id, top: row.getBoundingClientRect().top });
  }

  // The pages are still in the cache after Back, so the row is there in the first render.
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const row = departure && document.getElementById(departure.rowId);
    if (!row) return;
    row.querySelector('a')?.focus();
    scroller.current?.scrollBy(0, row.getBoundingClientRect().top - departure.top);
  }, [departure]);

  return (
    <div ref={scroller} className="scroller orders" onClickCapture={noteDeparture}>
      {cursors.map((after, at) => (
        <Page
          key={isJoined ? 'joined' : after}
          {...(list as List<object>)}
          after={after}
          onMore={at === cursors.length - 1 ? onMore : undefined}
        />
      ))}
    </div>
  );
}

/** Only the last page has `onMore`. */
type PageProps = List<object> & { after: string | null; onMore?(cursor: string): void };

const Page = memo(function Page({ query, variables, status, onWrite, after, onMore }: PageProps): ReactNode {
  const [isOutOfView, setOutOfView] = useState(false);
  // Each answer makes Graphcache read every open query that shares a product with it, so pages out of view pause.
  const earlierPage = { pause: isOutOfView, requestPolicy: 'cache-first' } as const;
  const { data, isLoading } = useRead(query, { ...variables, after }, onMore ? undefined : earlierPage);
  const watchView = useCallback((list: HTMLElement | null) => {
    list?.addEventListener('contentvisibilityautostatechange', (event) =>
      setOutOfView((event as ContentVisibilityAutoStateChangeEvent).skipped),
    );
  }, []);
  const rows = useKept(data?.orders)?.edges.filter(({ node }) => !status || node.status === status) ?? [];

  function ending(more: (cursor: string) => void): ReactNode {
    if (isLoading) return <Loading />;
    if (!data?.orders) return null;
    const { edges, pageInfo, cost } = data.orders;
    const cursor = pageInfo.hasNextPage && pageInfo.endCursor;
    if (!cursor) return <Notice>{after || edges.length > 0 ? 'There are no more.' : 'No orders match.'}</Notice>;
    if (!cost.budgetExhausted) return <LoadMore cursor={cursor} onLoad={more} />;
    // Reads are billed, so a search that has used a whole budget goes on only when it is asked to.
    return (
      <Notice>
        This search used its read budget.
        <button type="button" onClick={() => more(cursor)}>
          Keep searching
        </button>
      </Notice>
    );
  }

  return (
    <>
      {rows.length > 0 && (
        <ul ref={watchView}>
          {rows.map((edge) => (
            <Order key={edge.node.id} {...edge} onWrite={onWrite} />
          ))}
        </ul>
      )}
      {onMore && ending(onMore)}
    </>
  );
});
