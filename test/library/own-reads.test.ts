import { describe, expect, it } from 'vitest';
import { SHOP, userId } from '../graph/shop.js';
import { errorsOf, serveForTest, serveTables, times } from '../graph/support.js';

function extend({ builder, table }) {
  const [orders, users] = [table('orders'), table('users')];
  orders.addField('buyer', ['user_id'], (t) =>
    t.field({
      type: users.row,
      resolve: ({ user_id }, _, context, info) => users.readRow({ userId: user_id }, context, info),
    }),
  );
  const json = (t) => ({ args: t.arg({ type: 'JSON' }) });
  builder.queryFields((t) => ({
    user: t.field({
      type: users.row,
      args: json(t),
      resolve: (_, { args }, it, info) => users.readRow(args, it, info),
    }),
    team: t.field({
      type: [users.row],
      nullable: { list: true, items: true },
      resolve: (_, __, it, info) => [users.readRow({ userId: 'u001' }, it, info), { userId: 'forged' }],
    }),
    mixedUp: t.field({ type: users.row, resolve: (_, __, it, info) => orders.readRow({}, it, info) }),
    count: t.int({ args: json(t), resolve: (_, { args }, it) => it.db.ordersByStatus.count(args) }),
    amounts: t.floatList({
      args: json(t),
      async resolve(_, { args }, it) {
        const amounts = [];
        for await (const { amount } of it.db.orders.list({ ...args, select: ['amount'] })) amounts.push(amount);
        return amounts;
      },
    }),
  }));
}

const shop = serveTables(SHOP, { extend });
const ask = (field, args, graph = shop) => graph.ask(`query ($args: JSON) { ${field} }`, { args });
const onlyU001 = () => ({ values: ['u001'] });

describe('readRow', () => {
  it('reads 100 rows in one call, with the selected columns, and shows in the cost', async () => {
    const { data, reads, extensions } = await shop.ask('{ orders(first: 400) { nodes { buyer { city } } } }');
    expect(data.orders.nodes.map(({ buyer }) => buyer.city)).toEqual(
      times(400, (n) => (n & 4 ? 'Hangzhou' : 'Xiamen')),
    );
    expect(reads).toEqual(['BatchGetRow users ×100: city, user_id', 'GetRange orders: order_id, user_id']);
    expect(extensions.cost.calls).toBe(2);
  });

  it('checks the key, and gives null for a row that is not there', async () => {
    expect((await ask('user(args: $args) { name }', { userId: 'nobody' })).data).toEqual({ user: null });
    const { errors } = await ask('user(args: $args) { name }', { user_id: 'u001' });
    expect([errors[0].extensions.code, errors[0].message]).toEqual([
      'BAD_USER_INPUT',
      expect.stringContaining('"userId"'),
    ]);
  });

  it('is named when a resolver returns anything else as a row', async () => {
    const { data, errors } = await shop.ask('{ team { name } }');
    expect(data.team).toEqual([{ name: 'User 1' }, null]);
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/Query.team .* table\(name\).readRow/),
    ]);
    expect(errorsOf(await shop.ask('{ mixedUp { name } }'))).toEqual([['mixedUp', 'INTERNAL_SERVER_ERROR']]);
  });
});

describe('count and list of db', () => {
  it('take the arguments of the built-in field', async () => {
    const paid = { key: { status: { eq: 'paid' } }, filter: { amount: { lt: 30 } } };
    expect((await ask('count(args: $args)', paid)).data.count).toBe(10);
    expect((await ask('amounts(args: $args)', {})).data.amounts).toEqual(times(600, (n) => n));
    const last = await ask('amounts(args: $args)', { direction: 'BACKWARD', first: 150 });
    expect(last.data.amounts).toEqual(times(150, (n) => 599 - n));
    expect(last.extensions.cost.calls).toBe(1);
    expect(errorsOf(await ask('amounts(args: $args)', { last: 1 }))).toEqual([['amounts', 'BAD_USER_INPUT']]);
  });

  it("end with an error, and not early, when the request's budget does", async () => {
    const poor = await serveForTest(shop.instance, { extend, config: { limits: { capacityUnits: 2 } } });
    expect(errorsOf(await ask('amounts(args: $args)', {}, poor))).toEqual([['amounts', 'BUDGET_EXHAUSTED']]);
  });
});

it("holds all three to the caller's rules, also for a table that Query leaves out", async () => {
  const config = { tables: { users: { root: false }, orders: {} } };
  const own = await serveForTest(shop.instance, { extend, config, authorize: { users: onlyU001, orders: onlyU001 } });
  expect((await ask('amounts(args: $args)', {}, own)).data.amounts).toEqual([4, 5, 6, 7]);
  expect((await ask('count(args: $args)', { key: { status: { eq: 'paid' } } }, own)).data.count).toBe(2);
  expect((await ask('user(args: $args) { name }', { userId: userId(1) }, own)).data.user.name).toBe('User 1');
  expect(errorsOf(await ask('user(args: $args) { name }', { userId: userId(2) }, own))).toEqual([
    ['user', 'FORBIDDEN'],
  ]);
});
