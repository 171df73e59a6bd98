import { GraphQLError } from 'graphql';
import { describe, expect, it } from 'vitest';
import { SHOP } from '../graph/shop.js';
import { errorsOf, serveForTest, serveTables } from '../graph/support.js';

const ODD = { key: { user_id: 'odd', order_id: 0n }, columns: { amount: 'free' } };
const tables = SHOP.map((table) => (table.name === 'orders' ? { ...table, rows: [...table.rows, ODD] } : table));

function extend({ builder, table, connection }) {
  const [orders, users] = [table('orders'), table('users')];
  const [all, byStatus] = [connection('orders'), connection('orders_by_status')];
  orders.addField('gross', ['amount'], (t) =>
    t.float({
      args: { rate: t.arg.float({ required: true }) },
      resolve: ({ amount }, { rate }) => (amount === undefined ? null : amount * rate),
    }),
  );
  orders.addField('label', ['order_id', 'note'], (t) =>
    t.string({ resolve: async ({ order_id, note }) => `${order_id + 1n}: ${note}` }),
  );
  orders.addField('seller_id', ['seller_id'], (t) => t.exposeString('seller_id'));
  builder.objectFields(orders.row, (t) => ({
    refused: t.string({
      resolve: () => Promise.reject(new GraphQLError('Not for you.', { extensions: { code: 'MINE' } })),
    }),
    broken: t.string({ resolve: () => Promise.reject(new Error('A private detail.')) }),
  }));
  users.addField('paidOrders', ['user_id'], (t) =>
    t.field({
      type: byStatus.type,
      args: t.arg.connectionArgs(),
      resolve: ({ user_id }, args, context, info) =>
        byStatus.readPage({ ...args, key: { status: { eq: 'paid' }, userId: { eq: user_id } } }, context, info),
    }),
  );
  builder.queryFields((t) => ({
    openOrders: t.field({
      type: byStatus.type,
      args: { ...t.arg.connectionArgs(), least: t.arg.float() },
      resolve: (_, args, context, info) => {
        const chosen = { key: { status: { eq: 'open' } }, filter: { amount: { gte: args.least ?? 0 } } };
        return byStatus.readPage({ ...args, ...chosen }, context, info);
      },
    }),
    anyPage: t.field({
      type: all.type,
      args: { args: t.arg({ type: 'JSON' }) },
      resolve: (_, { args }, context, info) => all.readPage(args, context, info),
    }),
    notAPage: t.int({ resolve: async (_, __, context, info) => (await all.readPage({}, context, info)).nodes.length }),
  }));
}

const shop = serveTables(tables, { extend });

describe('a computed field', () => {
  it('has its columns read when it is selected, and only then', async () => {
    const query = 'query ($on: Boolean!) { orders(first: 2) { nodes { gross(rate: 1.5) label @include(if: $on) } } }';
    const without = await shop.ask(query, { on: false });
    expect(without.data.orders.nodes).toEqual([{ gross: null }, { gross: 0 }]);
    expect(without.reads).toEqual(['GetRange orders: amount, order_id, user_id']);
    expect((await shop.ask(query, { on: true })).reads).toEqual(['GetRange orders: amount, note, order_id, user_id']);
  });

  it('works by key, and through an index that lacks its column', async () => {
    const { data } = await shop.ask(`{
      ordersByKey(userId: "u001", orderId: 4) { gross(rate: 2) label seller_id }
      ordersByStatus(first: 1) { nodes { label } }
    }`);
    expect(data).toEqual({
      ordersByKey: { gross: 8, label: '5: note 5', seller_id: 'u004' },
      ordersByStatus: { nodes: [{ label: '1: note 9' }] },
    });
  });

  it('shows a GraphQLError, and masks and logs any other', async () => {
    const { errors } = await shop.ask('{ ordersByKey(userId: "u000", orderId: 0) { refused broken } }');
    expect(errors.map(({ message, extensions }) => [message, extensions.code])).toEqual([
      ['Not for you.', 'MINE'],
      ['Unexpected error.', 'INTERNAL_SERVER_ERROR'],
    ]);
    expect(JSON.stringify(shop.served.logs)).toContain('A private detail.');
  });
});

describe("a connection of one's own", () => {
  it('pages, counts and reads the selected columns as a built-in one does', async () => {
    const query = `query ($after: String) {
      openOrders(first: 2, after: $after, least: 590) { nodes { amount } totalCount pageInfo { hasNextPage endCursor } }
    }`;
    const first = await shop.ask(query);
    expect(first.data.openOrders).toMatchObject({ nodes: [{ amount: 591 }, { amount: 594 }], totalCount: 3 });
    expect(new Set(first.reads)).toEqual(new Set(['GetRange orders_by_status: amount, order_id, status, user_id']));
    const second = await shop.ask(query, { after: first.data.openOrders.pageInfo.endCursor });
    expect(second.data.openOrders).toMatchObject({ nodes: [{ amount: 597 }], pageInfo: { hasNextPage: false } });
  });

  it('can hang from a row', async () => {
    const { data } = await shop.ask('{ users(first: 2) { nodes { paidOrders { nodes { orderId } } } } }');
    expect(data.users.nodes.map(({ paidOrders }) => paidOrders.nodes)).toEqual([
      [{ orderId: '1' }],
      [{ orderId: '4' }, { orderId: '7' }],
    ]);
  });

  it('is held to the access rule and the limits', async () => {
    const { ask } = await serveForTest(shop.instance, { extend, authorize: { orders: () => ({ values: ['u001'] }) } });
    const own = await ask('{ anyPage(args: {}) { nodes { amount } } }');
    expect(own.data.anyPage.nodes.map(({ amount }) => amount)).toEqual([4, 5, 6, 7]);
    for (const field of ['openOrders(first: 1001)', 'anyPage(args: { first: 1001 })']) {
      const { errors, reads } = await shop.ask(`{ ${field} { nodes { id } } }`);
      expect([errors[0].extensions.code, reads]).toEqual(['LIMIT_EXCEEDED', []]);
    }
  });
});

describe('misuse of extend', () => {
  it.each([
    [{ filter: { staus: { eq: 'paid' } } }, /^"filter" is not valid.*Did you mean "status"/],
    [{ key: { userId: 'u001' } }, /^"key.userId" is not valid/],
    [{ key: { userId: {} } }, /has no operand/],
    [{ direction: 'backward' }, /^"direction" is not valid/],
    [{ first: 1.5 }, /^"first" is not valid/],
  ])('refuses readPage(%j), and reads nothing', async (args, message) => {
    const answer = await shop.ask('query ($args: JSON) { anyPage(args: $args) { nodes { id } } }', { args });
    expect([errorsOf(answer), answer.reads]).toEqual([[['anyPage', 'BAD_USER_INPUT']], []]);
    expect(answer.errors[0].message).toMatch(message);
  });

  it('logs that readPage resolves only a field of its type', async () => {
    expect((await shop.ask('{ notAPage }')).data).toEqual({ notAPage: null });
    expect(JSON.stringify(shop.served.logs)).toContain('can only resolve a field of type OrdersConnection');
  });

  it.each([
    [({ table }) => table('ordres'), '"ordres" is not a served table. Did you mean "orders"?'],
    [
      ({ connection }) => connection('ordersByStatus'),
      'is not a served table or index. Did you mean "orders_by_status"?',
    ],
    [({ table }) => table('users').addField('x', ['userId'], String), 'column of "users". Did you mean "user_id"?'],
  ])('fails start-up over a wrong name, and suggests the right one (%#)', async (extend, message) => {
    await expect(serveForTest(shop.instance, { extend })).rejects.toThrow(message);
  });
});
