import { memo, type ReactNode, useState } from 'react';
import { useQuery } from 'urql';
import type { OrderFragment, OrdersQueryVariables } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Avatar } from '../ui/avatar.js';
import { formatCount, formatMoment, formatMoney } from '../ui/format.js';
import { LoadMore } from '../ui/load-more.js';
import { Failure, Loading, Notice } from '../ui/notices.js';
import { useKept } from '../ui/use-kept.js';

const ORDERS = graphql(`
  query Orders($status: String!, $filter: OrdersFilter, $direction: Direction, $after: String) {
    ordersByStatus(key: { status: { eq: $status } }, filter: $filter, direction: $direction, first: 25, after: $after) {
      nodes { ...Order }
      pageInfo { hasNextPage endCursor }
      cost { budgetExhausted }
    }
  }
`);

graphql(`
  fragment Order on OrdersRow {
    id orderId createdAt quantity amount note
    user { id name city }
    product { id name }
  }
`);

export function OrderList(list: Omit<OrdersQueryVariables, 'after'>): ReactNode {
  const [after, setAfter] = useState<string>();
  const [{ data, fetching, error }, retry] = useQuery({ query: ORDERS, variables: { ...list, after } });
  const orders = useKept(data?.ordersByStatus);

  function ending(): ReactNode {
    if (error && !fetching) return <Failure error={error} onRetry={retry} />;
    if (fetching || !orders) return <Loading />;
    const { nodes, pageInfo, cost } = orders;
    const cursor = pageInfo.hasNextPage && pageInfo.endCursor;
    if (!cursor) {
      return <Notice>{nodes.length > 0 ? `That is all ${formatCount(nodes.length)}.` : 'No orders match.'}</Notice>;
    }
    if (!cost.budgetExhausted) return <LoadMore cursor={cursor} onLoad={setAfter} />;
    // Reads are billed, so a search that has used a whole budget goes on only when it is asked to.
    return (
      <Notice>
        This search used its read budget, with {formatCount(nodes.length)} found so far.
        <button type="button" onClick={() => setAfter(cursor)}>
          Keep searching
        </button>
      </Notice>
    );
  }

  return (
    <div className="scroller orders">
      <table>
        <thead>
          <tr>
            <th>Order</th>
            <th>Customer</th>
            <th>Item</th>
            <th>Placed</th>
            <th>Amount</th>
          </tr>
        </thead>
        <tbody>
          {orders?.nodes.map((order) => (
            <OrderRow key={order.id} order={order} />
          ))}
        </tbody>
      </table>
      {ending()}
    </div>
  );
}

const OrderRow = memo(function OrderRow({ order }: { order: OrderFragment }): ReactNode {
  const name = order.user?.name ?? 'Unknown';
  return (
    <tr>
      <td>#{order.orderId}</td>
      <td>
        <div className="customer">
          <Avatar name={name} />
          <div>
            {name}
            <small>{order.user?.city}</small>
          </div>
        </div>
      </td>
      <td>
        {order.product?.name} <span className="muted">× {order.quantity}</span>
        {order.note && <small className="note">{order.note}</small>}
      </td>
      <td>{order.createdAt && formatMoment(order.createdAt)}</td>
      <td>{order.amount == null ? <span className="muted">Not priced</span> : formatMoney(order.amount)}</td>
    </tr>
  );
});
