import { describe, expect, it } from 'vitest';
import { SHOP, SHOP_CONFIG, userId } from './shop.js';
import { columns, serveTables, times } from './support.js';

const REVIEWS = {
  name: 'reviews',
  key: columns({ review: 'STRING' }),
  rows: [
    { key: { review: 'a-whole' }, columns: { buyer: 'u001', order: 4n, state: 'paid' } },
    { key: { review: 'b-moved' }, columns: { buyer: 'u001', order: 4n, state: 'open' } },
    { key: { review: 'c-dangling' }, columns: { buyer: 'nobody', order: 4n, state: 'paid' } },
    { key: { review: 'd-missing' }, columns: { order: 4n } },
    { key: { review: 'e-mistyped' }, columns: { buyer: 1n, order: 4n } },
    { key: { review: 'f-too-long' }, columns: { buyer: 'x'.repeat(2000), order: 4n } },
  ],
};
const reviews = {
  columns: { buyer: 'string', order: { type: 'integer', field: 'orderNumber' }, state: 'string' },
  relations: {
    order: { table: 'orders', on: { order_id: 'order', user_id: 'buyer' } },
    orderInState: {
      table: 'orders',
      index: 'orders_by_status',
      on: { status: 'state', user_id: 'buyer', order_id: 'order' },
    },
    buyersOrders: { table: 'orders', on: { user_id: 'buyer' } },
  },
};
const { ask } = serveTables([...SHOP, REVIEWS], { config: { tables: { ...SHOP_CONFIG.tables, reviews } } });

describe('a relation to one', () => {
  it('reads 600 orders with their 150 users in one GetRange and two BatchGetRow', async () => {
    const { data, reads } = await ask('{ orders(first: 600) { nodes { amount user { name } } } }');
    expect(data.orders.nodes).toEqual(times(600, (n) => ({ amount: n, user: { name: `User ${Math.floor(n / 4)}` } })));
    expect(reads).toEqual([
      'BatchGetRow users ×100: name, user_id',
      'BatchGetRow users ×50: name, user_id',
      'GetRange orders: amount, order_id, user_id',
    ]);
  });

  it('shares a batch with other relations to the table, and reads our column unselected', async () => {
    const { data, reads } = await ask('{ orders(first: 2) { nodes { user { name } seller { city } } } }');
    expect(data.orders.nodes).toEqual([
      { user: { name: 'User 0' }, seller: { city: 'Xiamen' } },
      { user: { name: 'User 0' }, seller: { city: 'Hangzhou' } },
    ]);
    expect(reads).toEqual([
      'BatchGetRow users ×2: city, name, user_id',
      'GetRange orders: order_id, seller_id, user_id',
    ]);
  });

  it('takes one batch for each level', async () => {
    const { data, reads } = await ask('{ users(first: 3) { nodes { inviter { inviter { name } } } } }');
    expect(data.users.nodes.map(({ inviter }) => inviter)).toEqual([
      null,
      { inviter: null },
      { inviter: { name: 'User 0' } },
    ]);
    expect(reads).toEqual([
      'BatchGetRow users ×1: name, user_id',
      'BatchGetRow users ×2: invited_by, user_id',
      'GetRange users: invited_by, user_id',
    ]);
  });

  it('is null where no row has the key, and sends no key that no row could have', async () => {
    const { data, errors, reads } = await ask('{ reviews { nodes { order { amount } } } }');
    expect(data.reviews.nodes.map(({ order }) => order?.amount ?? null)).toEqual([4, 4, null, null, null, null]);
    expect([errors, reads[0]]).toEqual([undefined, 'BatchGetRow orders ×2: amount, order_id, user_id']);
  });

  it('through an index gives the row only while it has that index key', async () => {
    const { data, reads } = await ask('{ reviews(first: 2) { nodes { orderInState { amount } } } }');
    expect(data.reviews.nodes).toEqual([{ orderInState: { amount: 4 } }, { orderInState: null }]);
    expect(reads[0]).toBe('BatchGetRow orders ×1: amount, order_id, status, user_id');
  });

  it('does not inherit a time range', async () => {
    const { data } = await ask(`{
      orders(first: 1, timeRange: { start: 1 }) { nodes { user { id } } }
      usersByKey(userId: "u000") { id }
    }`);
    expect(data.orders.nodes[0].user).toEqual(data.usersByKey);
  });
});

describe('a relation to many', () => {
  const amountsOf = ({ nodes }) => nodes.map(({ amount }) => amount);

  it('is one GetRange for each parent, with the usual arguments', async () => {
    const { data, reads } = await ask(`{ users(first: 2) { nodes {
      orders(last: 2, filter: { status: { neq: "sent" } }) { nodes { amount } pageInfo { hasPreviousPage } }
    } } }`);
    expect(data.users.nodes.map(({ orders }) => [amountsOf(orders), orders.pageInfo.hasPreviousPage])).toEqual([
      [[1, 3], true],
      [[6, 7], true],
    ]);
    const ordersRead = 'GetRange orders: amount, order_id, status, user_id';
    expect(reads).toEqual([ordersRead, ordersRead, 'GetRange users: user_id']);
  });

  it('lets key and range go on from the next key column, and never leaves the parent', async () => {
    const { data } = await ask(`{ usersByKey(userId: "u001") {
      key: orders(key: { orderId: { gte: 6 } }) { nodes { amount } }
      range: orders(range: { until: { orderId: 6 } }) { nodes { amount } }
      wide: orders(range: { from: { userId: "u000" }, until: { userId: "u009" } }) { nodes { amount } }
      other: orders(key: { userId: { eq: "u002" } }) { nodes { amount } }
    } }`);
    expect(Object.values(data.usersByKey).map(amountsOf)).toEqual([[6, 7], [4, 5], [4, 5, 6, 7], []]);
  });

  it('pages through an index, and completes its rows from the table', async () => {
    const query = `query ($after: String) { usersByKey(userId: "u003") {
      sales(first: 2, after: $after) { nodes { amount user { userId } } pageInfo { endCursor } totalCount }
    } }`;
    const first = (await ask(query)).data.usersByKey.sales;
    const second = (await ask(query, { after: first.pageInfo.endCursor })).data.usersByKey.sales;
    expect([...first.nodes, ...second.nodes]).toEqual(
      [3, 8, 13, 18].map((n) => ({ amount: n, user: { userId: userId(Math.floor(n / 4)) } })),
    );
    expect([first.totalCount, second.totalCount]).toEqual([120, 120]);
  });

  it('is empty, with no call, where our column is missing or of the wrong type', async () => {
    const { data, reads } = await ask(`{ reviews(key: { review: { gte: "d", lt: "f" } }) {
      nodes { buyersOrders { nodes { amount } totalCount } }
    } }`);
    expect(data.reviews.nodes).toEqual(times(2, () => ({ buyersOrders: { nodes: [], totalCount: 0 } })));
    expect(reads).toEqual(['GetRange reviews: buyer, review']);
  });

  it('is empty where our column is too long to be a key', async () => {
    const { data, errors } = await ask('{ reviewsByKey(review: "f-too-long") { buyersOrders { nodes { amount } } } }');
    expect([data.reviewsByKey, errors]).toEqual([{ buyersOrders: { nodes: [] } }, undefined]);
  });
});
