import type { ReactNode } from 'react';
import type { OrdersStatus } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Inspector } from '../inspector/inspector.js';
import { formatCount, formatDay, formatMoney, SHOP_ZONE } from '../ui/format.js';
import { Loading, Notice } from '../ui/notices.js';
import { useRead } from '../ui/read.js';
import { Chart } from './chart.js';
import { usePeriod } from './period.js';

const SALES = graphql(`
  query Sales($filter: OrdersSearchFilter, $timeZone: String) {
    ordersSearch(filter: $filter) {
      aggregate { count sum { amount } }
      groups(by: createdAt, every: DAY, timeZone: $timeZone) { key sum { amount } }
    }
  }
`);

const SOLD: OrdersStatus[] = ['paid', 'shipped', 'delivered'];
const PERIODS = {
  'June 2025': { start: '2025-06-01T00:00', end: '2025-07-01T00:00' },
  'Half year': { start: '2025-01-01T00:00', end: '2025-07-01T00:00' },
  'Since then': { start: '2025-07-01T00:00', end: '' },
};

export function Sales(): ReactNode {
  const { start, end, controls } = usePeriod(PERIODS);
  const createdAt = start || end ? { gte: start, lt: end } : undefined;
  const variables = { filter: { status: { in: SOLD }, createdAt }, timeZone: SHOP_ZONE };
  const { data, isLoading } = useRead(SALES, variables);

  function content(): ReactNode {
    if (isLoading) return <Loading />;
    const { aggregate, groups } = data?.ordersSearch ?? {};
    if (!aggregate || !groups) return null;
    if (groups.length === 0) return <Notice>Nothing was sold in this period.</Notice>;
    return (
      <Chart
        isDaily
        points={groups.map(({ key, sum }) => ({ time: Date.parse(String(key)), value: sum.amount ?? 0 }))}
        formatTime={formatDay}
        formatValue={formatMoney}
        figures={{ Total: formatMoney(aggregate.sum.amount ?? 0), Orders: formatCount(aggregate.count) }}
      />
    );
  }

  return (
    <>
      <section className="card">
        {controls}
        {content()}
      </section>
      <Inspector query={SALES} variables={variables} />
    </>
  );
}
