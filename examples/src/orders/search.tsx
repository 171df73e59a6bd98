import { type ReactNode, useEffect, useEffectEvent, useReducer, useRef } from 'react';
import type { OrdersSearchOrder } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Inspector } from '../inspector/inspector.js';
import { useOption, useParam } from '../ui/address.js';
import { Choice, Select } from '../ui/choice.js';
import { formatCount } from '../ui/format.js';
import { useRead } from '../ui/read.js';
import { STATUSES } from './order.js';
import { OrderList } from './order-list.js';
import { PRODUCTS } from './place-order.js';

const SEARCH = graphql(`
  query Search($text: String, $filter: OrdersSearchFilter, $orderBy: [OrdersSearchOrder!], $after: String) {
    orders: ordersSearch(text: $text, filter: $filter, orderBy: $orderBy, first: 25, after: $after) {
      edges { node { ...Order } highlights { parts { text matched } } }
      pageInfo { hasNextPage endCursor }
      cost { budgetExhausted }
    }
  }
`);

// Each facet is counted under the other's choice, so its numbers say what choosing would give.
const FACETS = graphql(`
  query Facets($text: String, $ofStatus: OrdersSearchFilter, $ofProduct: OrdersSearchFilter) {
    statuses: ordersSearch(text: $text, filter: $ofProduct) { totalCount groups(by: status) { key count } }
    products: ordersSearch(text: $text, filter: $ofStatus) { totalCount groups(by: productId) { key count } }
  }
`);

// A search index usually shows a write within three seconds.
const INDEX_LAG_MS = 4000;

const CHOICES = { '': 'All', ...STATUSES };
const SORTS = { newest: 'Newest first', largest: 'Largest first', smallest: 'Smallest first' };
const ORDER_BY: Record<keyof typeof SORTS, OrdersSearchOrder> = {
  newest: { field: 'createdAt', order: 'DESC' },
  largest: { field: 'amount', order: 'DESC' },
  smallest: { field: 'amount', order: 'ASC' },
};

type Facet = { totalCount?: number | null; groups?: { key?: unknown; count: number }[] | null } | null | undefined;

function withCounts<Key extends string>(names: Record<Key, string>, facet: Facet): Record<Key, string> {
  if (!facet?.groups) return names;
  const countOf = (value: string): number =>
    (value ? facet.groups?.find(({ key }) => key === value)?.count : facet.totalCount) ?? 0;
  return Object.fromEntries(
    Object.entries(names).map(([key, name]) => [key, `${name} (${formatCount(countOf(key))})`]),
  ) as Record<Key, string>;
}

export function Search(): ReactNode {
  const [text, setText] = useParam('text');
  const [status, setStatus] = useOption('status', CHOICES);
  const [product, setProduct] = useParam('product');
  const [sort, setSort] = useOption('sort', SORTS);
  const ofStatus = status ? { status: { eq: status } } : {};
  const ofProduct = product ? { productId: { eq: product } } : {};
  const variables = { text, filter: { ...ofStatus, ...ofProduct }, orderBy: [ORDER_BY[sort]] };

  // Back changes the text too. A new `key` would show it, but would take the focus from the field.
  const form = useRef<HTMLFormElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the reset reads `text` through `defaultValue`.
  useEffect(() => form.current?.reset(), [text]);

  const { data: facets, readAgain } = useRead(FACETS, { text, ofStatus, ofProduct });
  const [writes, noteWrite] = useReducer((count: number) => count + 1, 0);
  const recount = useEffectEvent(readAgain);
  useEffect(() => {
    if (writes === 0) return;
    recount();
    const timer = setTimeout(() => recount(), INDEX_LAG_MS);
    return () => clearTimeout(timer);
  }, [writes]);

  const catalogue = useRead(PRODUCTS, {}).data?.products?.nodes ?? [];
  const names = Object.fromEntries(catalogue.map(({ productId, name }) => [productId, name ?? productId]));
  const products = withCounts<string>({ '': 'Any product', ...names }, facets?.products);
  const statuses = withCounts(CHOICES, facets?.statuses);
  return (
    <>
      <section className="card">
        <form ref={form} className="toolbar" action={(fields) => setText(String(fields.get('text')))}>
          <input
            type="search"
            name="text"
            className="wide"
            aria-label="Words in the note"
            placeholder="Notes, such as “gift” or “快递”"
            defaultValue={text}
          />
          <button type="submit">Search</button>
        </form>
        <div className="toolbar">
          <Choice label="Status" options={statuses} value={status} onChange={setStatus} />
          <Select label="Product" options={products} value={product} onChange={setProduct} />
          <Select label="Sort" options={SORTS} value={sort} onChange={setSort} />
        </div>
        <OrderList
          key={JSON.stringify(variables)}
          query={SEARCH}
          variables={variables}
          status={status || undefined}
          onWrite={noteWrite}
        />
      </section>
      <Inspector query={SEARCH} variables={variables} />
    </>
  );
}
