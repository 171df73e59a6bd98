import type { ReactNode } from 'react';
import type { OrdersStatus } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Inspector } from '../inspector/inspector.js';
import { useOption } from '../ui/address.js';
import { Choice, Select } from '../ui/choice.js';
import { STATUSES } from './order.js';
import { OrderList } from './order-list.js';

const ALL_ORDERS = graphql(`
  query AllOrders($statuses: [OrdersStatus!], $filter: OrdersFilter, $direction: Direction, $after: String) {
    orders: ordersByStatus(
      key: { status: { in: $statuses } }, merge: true, filter: $filter, direction: $direction, first: 25, after: $after
    ) {
      edges { node { ...Order } }
      pageInfo { hasNextPage endCursor }
      cost { budgetExhausted }
    }
  }
`);

const CHOICES = { all: 'All', ...STATUSES };
const DIRECTIONS = { BACKWARD: 'Newest first', FORWARD: 'Oldest first' };
const MINIMUMS = { 0: 'Any amount', 100: '¥100 or more', 1000: '¥1,000 or more', 5000: '¥5,000 or more' };

export function AllOrders(): ReactNode {
  const [status, setStatus] = useOption('status', CHOICES);
  const [direction, setDirection] = useOption('direction', DIRECTIONS);
  const [minimum, setMinimum] = useOption<string>('minimum', MINIMUMS);
  const only = status === 'all' ? undefined : status;
  const variables = {
    statuses: only ? [only] : (Object.keys(STATUSES) as OrdersStatus[]),
    filter: minimum === '0' ? undefined : { amount: { gte: Number(minimum) } },
    direction,
  };
  return (
    <>
      <section className="card">
        <div className="toolbar">
          <Choice label="Status" options={CHOICES} value={status} onChange={setStatus} />
          <Select label="Amount" options={MINIMUMS} value={minimum} onChange={setMinimum} />
          <Select label="Direction" options={DIRECTIONS} value={direction} onChange={setDirection} />
        </div>
        <OrderList key={JSON.stringify(variables)} query={ALL_ORDERS} variables={variables} status={only} />
      </section>
      <Inspector query={ALL_ORDERS} variables={variables} />
    </>
  );
}
