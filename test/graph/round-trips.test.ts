import { setImmediate, setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { bearer, JWT, SECRET } from '../server/shop.js';
import { catchUp, createLoadedIndex, plainField } from '../support/search.js';
import { SHOP, SHOP_CONFIG, userId } from './shop.js';
import { columns, errorsOf, serveForTest, serveTables, serveThroughProxy, times } from './support.js';

const [users, orders] = SHOP;
const moreUsers = times(50, (n) => ({ key: { user_id: userId(150 + n) }, columns: { name: 'New' } }));
const shop = serveTables([{ ...users, rows: [...users.rows, ...moreUsers] }, orders], { config: SHOP_CONFIG });

const configWith = (changes, rest = {}) => ({
  ...rest,
  tables: Object.fromEntries(
    Object.entries(SHOP_CONFIG.tables).map(([name, table]) => [name, { ...table, ...changes[name] }]),
  ),
});

/**
 * Counts the round trips of a query on a warm gateway. A proxy holds every answer until the gateway sends no more calls,
 * and then lets them all go. Each such release is one round trip.
 */
async function roundTripsOf(query, config = SHOP_CONFIG) {
  let held: (() => void)[] | undefined;
  const served = await serveThroughProxy(shop.instance, { config }, async (_, forward) => {
    const answer = await forward();
    if (held) await new Promise<void>((release) => held.push(release));
    return answer;
  });
  for (let runs = 0; runs < 2; runs++) await served.query(query);

  held = [];
  let answer: { data; errors? } | undefined;
  void served.query(query).then((result) => (answer = result));
  let roundTrips = 0;
  for (let seen = 0; !answer; seen = held.length) {
    await setTimeout(100);
    await setImmediate();
    if (held.length === 0 || held.length > seen) continue;
    roundTrips++;
    for (const release of held.splice(0)) release();
  }
  expect(answer.errors).toBeUndefined();
  return roundTrips;
}

const OF_USER = 'key: { userId: { eq: "u007" } }';
const withOrders = (first) => `{ users(first: ${first}) { nodes { name orders(first: 5) { nodes { note } } } } }`;
const FIFTY_USERS = JSON.stringify(times(50, userId));

describe('round trips', () => {
  it.each([
    [2, withOrders(20)],
    [2, withOrders(100)],
    [3, withOrders(200)],
    [2, `{ orders(first: 20, key: { userId: { in: ${FIFTY_USERS} } }, merge: true) { nodes { note } } }`],
    [1, '{ orders(first: 20) { nodes { note } totalCount } }'],
    [1, '{ orders(last: 20, filter: { status: { eq: "paid" } }) { nodes { note } aggregate { sum { amount } } } }'],
    [1, '{ usersByKey(userId: "u007") { name orders(first: 2) { nodes { note } } } }'],
    [1, `{ orders(${OF_USER}) { nodes { note user { name } } } }`],
    [1, '{ ordersByKey(userId: "u007", orderId: 28) { user { name orders { nodes { note } } } } }'],
    [2, `{ orders(${OF_USER}) { nodes { seller { name } } } }`],
  ])('number %i for %s', async (count, query) => {
    expect(await roundTripsOf(query)).toBe(count);
  });

  it('number 1 for a search and its count', async () => {
    await createLoadedIndex(shop.instance.client, 'users', [
      plainField('user_id', 'STRING'),
      plainField('city', 'STRING'),
    ]);
    await catchUp(shop.instance.client, 'users');
    const query = '{ usersSearch(first: 5) { nodes { city } totalCount groups(by: city) { count } } }';
    expect(await roundTripsOf(query, configWith({ users: { search: ['users_search'] } }))).toBe(1);
  });
});

describe('a relation that starts early', () => {
  const OWN_ORDERS = '{ usersByKey(userId: "u007") { orders { nodes { orderId } } } }';
  const NOBODYS_ORDERS = OWN_ORDERS.replace('u007', 'nobody');
  beforeAll(() => void vi.stubEnv(JWT.secretEnv, SECRET));

  it('is read once, and shows in the cost even if its parent is missing', async () => {
    const { data, reads } = await shop.ask(OWN_ORDERS);
    expect(data.usersByKey.orders.nodes.map(({ orderId }) => orderId)).toEqual(['28', '29', '30', '31']);
    expect(reads).toHaveLength(2);
    expect(await shop.ask(NOBODYS_ORDERS)).toMatchObject({
      data: { usersByKey: null },
      extensions: { cost: { calls: 2, capacityUnits: 2 } },
    });
  });

  it('keeps its error to itself if no row needs it', async () => {
    const withBadCursor = (query) => query.replace('orders', 'orders(after: "bad")');
    expect(errorsOf(await shop.ask(withBadCursor(NOBODYS_ORDERS)))).toEqual([]);
    expect(errorsOf(await shop.ask(withBadCursor(OWN_ORDERS)))).toEqual([['usersByKey.orders', 'BAD_CURSOR']]);
  });

  it('waits for its parent if Query does not serve its table', async () => {
    const served = await serveForTest(shop.instance, { config: configWith({ orders: { root: false } }) });
    expect((await served.ask(NOBODYS_ORDERS)).reads).toEqual(['BatchGetRow users ×1: user_id']);
  });

  it('waits for its parent if a plugin wraps its resolver', async () => {
    const onlyPaid = {
      onSchemaChange({ schema }) {
        const field = schema.getType('UsersRow').getFields().orders;
        const { resolve } = field;
        field.resolve = (row, args, ...rest) => resolve(row, { ...args, filter: { status: { eq: 'paid' } } }, ...rest);
      },
    };
    const served = await serveForTest(shop.instance, { config: SHOP_CONFIG, plugins: [onlyPaid] });
    expect((await served.ask(OWN_ORDERS)).data.usersByKey.orders.nodes).toEqual([{ orderId: '28' }, { orderId: '31' }]);
  });

  it('waits for its parent if a plugin guards the same read in Query', async () => {
    const guard = {
      onSchemaChange({ schema }) {
        schema.getQueryType().getFields().orders.resolve = () => null;
      },
    };
    const served = await serveForTest(shop.instance, { config: SHOP_CONFIG, plugins: [guard] });
    expect((await served.ask(NOBODYS_ORDERS)).reads).toEqual(['BatchGetRow users ×1: user_id']);
  });

  it.each([
    ['parent', { users: { access: { claim: 'sub' }, wide: true }, orders: { access: 'signedIn', wide: true } }, []],
    [
      'relation',
      { users: { access: 'signedIn', wide: true }, orders: { access: { claim: 'sub' }, wide: true } },
      ['users'],
    ],
  ])('reads nothing for a caller whom the rules of the %s refuse', async (_, rules, tables) => {
    const served = await serveForTest(shop.instance, { config: configWith(rules, { auth: { jwt: JWT } }) });
    shop.instance.takeReads();
    await served.query(OWN_ORDERS, {}, await bearer({ sub: 'u001' }));
    const read = shop.instance.takeReads().map(({ request }) => (request.tables?.[0] ?? request).tableName);
    expect(read).toEqual(tables);
  });
});

describe('reads that start early', () => {
  const RARE = 'filter: { note: { contains: "e 0" } }';

  it.each([4, 8, 12, 16, 24, 48])('cut no page short under a budget of %i units', async (capacityUnits) => {
    const served = await serveForTest(shop.instance, { config: { ...SHOP_CONFIG, limits: { capacityUnits } } });
    const page = (more) => `{ orders(first: 55, ${RARE}) { nodes { orderId user { name } } ${more} } }`;
    const alone = await served.query(page(''));
    for (const more of ['totalCount(max: 56)', 'totalCount', 'aggregate { max { note } }']) {
      for (let runs = 0; runs < 3; runs++) {
        const { orders } = (await served.query(page(more))).data;
        expect(orders.nodes.map(({ orderId }) => orderId)).toEqual(
          alone.data.orders.nodes.map(({ orderId }) => orderId),
        );
      }
    }
  });

  it('give a whole relation when it needs more than their share of the budget', async () => {
    const served = await serveForTest(shop.instance, { config: { ...SHOP_CONFIG, limits: { capacityUnits: 48 } } });
    const query = `{ usersByKey(userId: "u004") { sales(first: 8, ${RARE}) { nodes { note } cost { budgetExhausted } } } }`;
    for (let runs = 0; runs < 4; runs++) {
      const { sales } = (await served.query(query)).data.usersByKey;
      expect(sales).toEqual({ nodes: times(8, () => ({ note: 'note 0' })), cost: { budgetExhausted: false } });
    }
  });
});

describe('reads of large rows that start early', () => {
  const big = serveTables([
    {
      name: 'authors',
      key: columns({ author: 'STRING' }),
      columns: columns({ bio: 'STRING' }),
      rows: [{ key: { author: 'ann' }, columns: { bio: 'x'.repeat(300_000) } }],
    },
    {
      name: 'books',
      key: columns({ author: 'STRING', n: 'INTEGER' }),
      columns: columns({ text: 'STRING' }),
      rows: times(30, (n) => ({ key: { author: 'ann', n: BigInt(n) }, columns: { text: 'x'.repeat(200_000) } })),
    },
  ]);
  const relationTo = (table) => ({ relations: { other: { table, on: { author: 'author' } } } });
  const tables = { authors: relationTo('books'), books: relationTo('authors') };

  it('are not made twice when they outgrow their share', async () => {
    const served = await serveForTest(big.instance, { config: { tables } });
    const direct = await served.query('{ books(first: 25) { nodes { text } } }');
    const related = await served.query('{ authorsByKey(author: "ann") { other(first: 25) { nodes { text } } } }');
    expect(related.data.authorsByKey.other.nodes).toHaveLength(25);
    expect(related.extensions.cost.capacityUnits).toBe(direct.extensions.cost.capacityUnits + 1);
  });

  it('leave a page the units that it has without them', async () => {
    // The page's first call ends at 4 MB, with a few units of the scans' share left for a second.
    const served = await serveForTest(big.instance, { config: { tables, limits: { capacityUnits: 1400 } } });
    const lengthWith = async (more) => {
      const query = `{ books(first: 25, key: { author: { eq: "ann" } }) { nodes { text ${more} } } }`;
      return (await served.query(query)).data.books.nodes.length;
    };
    expect([await lengthWith(''), await lengthWith('other { bio }')]).toEqual([25, 25]);
  });
});
