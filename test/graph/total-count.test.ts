import { describe, expect, it } from 'vitest';
import { SHOP, SHOP_CONFIG } from './shop.js';
import { errorsOf, serveForTest, serveTables } from './support.js';

const shop = serveTables(SHOP, { config: SHOP_CONFIG });

describe('totalCount', () => {
  it('alone reads no page, and only the key', async () => {
    const { data, reads } = await shop.ask('{ orders { totalCount } }');
    expect([data.orders.totalCount, reads]).toEqual([600, ['GetRange orders: order_id, user_id']]);
  });

  it('counts the matches of key, range and filter, with only the columns that the filter tests', async () => {
    const { data, reads } = await shop.ask(`{ orders(
      first: 1, key: { userId: { startsWith: "u00" } }, range: { from: { userId: "u001" } }, filter: { status: { eq: "open" } }
    ) { nodes { note } totalCount } }`);
    expect(data.orders).toEqual({ nodes: [{ note: 'note 3' }], totalCount: 12 });
    expect(reads).toEqual([
      'GetRange orders: note, order_id, status, user_id',
      'GetRange orders: order_id, status, user_id',
    ]);
  });

  it('of a relation costs no call when the page holds every match', async () => {
    const { data, reads } = await shop.ask('{ usersByKey(userId: "u007") { orders { nodes { note } totalCount } } }');
    expect([data.usersByKey.orders.totalCount, reads.length]).toEqual([4, 2]);
  });

  it('does not depend on the size, the cursors or the direction', async () => {
    const { endCursor } = (await shop.ask('{ users(first: 40) { pageInfo { endCursor } } }')).data.users.pageInfo;
    const pages = ['first: 0', 'last: 3', 'first: 3, direction: BACKWARD', 'last: 150', 'first: 149'];
    pages.push(...['after', 'before'].map((side) => `first: 200, ${side}: "${endCursor}"`));
    const { data } = await shop.ask(
      `{ ${pages.map((page, at) => `p${at}: users(${page}) { nodes { id } totalCount }`)} }`,
    );
    expect(Object.values(data).map(({ totalCount }) => totalCount)).toEqual(pages.map(() => 150));
  });

  it('on an index reads base rows only for a filter that needs them', async () => {
    const count = (filter) =>
      shop.ask(`{ ordersByStatus(key: { status: { eq: "paid" } }, filter: ${filter}) { totalCount } }`);
    const covered = await count('{ amount: { lt: 30 } }');
    expect([covered.data.ordersByStatus.totalCount, covered.reads.length]).toEqual([10, 1]);
    const uncovered = await count('{ amount: { lt: 90 }, note: { eq: "note 8" } }');
    expect(uncovered.data.ordersByStatus.totalCount).toBe(3);
    expect(uncovered.reads[0]).toBe('BatchGetRow orders ×30: amount, note, order_id, status, user_id');
  });

  it('is null beside a whole page when the budget ends the count', async () => {
    const { ask, query } = await serveForTest(shop.instance, { config: { limits: { capacityUnits: 40 } } });
    const text = '{ ordersByStatus(first: 2, filter: { note: { neq: "" } }) { nodes { orderId } totalCount } }';
    // Batches are smaller until the gateway has learnt the size of the rows, and `ask` wants the same calls twice.
    await query(text);
    const answer = await ask(text);
    expect(answer.data.ordersByStatus).toEqual({ nodes: [{ orderId: '0' }, { orderId: '3' }], totalCount: null });
    expect(errorsOf(answer)).toEqual([['ordersByStatus.totalCount', 'BUDGET_EXHAUSTED']]);
  });
});
