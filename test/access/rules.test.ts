import { describe, expect, it } from 'vitest';
import { columns, times } from '../graph/support.js';
import { configsOf, serveWithTokens, table } from './support.js';

const [{ tables: SHOP }, CHAT] = configsOf('access.md');
const [ANN, BOB, EVE] = ['ann', 'bob', 'eve'].map((sub) => ({ sub }));
const ADMIN = { sub: 'root', roles: ['admin'] };

describe('the orders of the docs', () => {
  const orders = [
    ['o1', { buyer_id: 'ann', seller_id: 'bob', phone: '111' }],
    ['o2', { buyer_id: 'bob', seller_id: 'eve', phone: '222' }],
  ];
  const shop = serveWithTokens(
    [
      table('orders', { order_id: 'STRING' }, orders, {
        columns: columns({ buyer_id: 'STRING', seller_id: 'STRING', phone: 'STRING' }),
        indexes: [
          { name: 'by_buyer', key: ['buyer_id'] },
          { name: 'by_seller', key: ['seller_id'] },
          { name: 'by_phone', key: ['phone'] },
          { name: 'by_buyer_phone', key: ['buyer_id', 'phone'] },
        ],
      }),
      table('order_items', { order_id: 'STRING', line: 'INTEGER' }, [
        ['o1', 1n, { sku: 'tea' }],
        ['o2', 1n, { sku: 'cup' }],
      ]),
    ],
    SHOP,
  );

  it.each([
    ['an admin', ADMIN, { phone: '111', cells: [{ value: '111' }] }],
    ['the buyer', ANN, { phone: '111', cells: [{ value: '111' }] }],
    ['the seller, without the phone', BOB, { phone: null, cells: [] }],
    ['nobody else', EVE, null],
  ])('gives an order and its items to %s', async (_, claims, order) => {
    const { data, errors } = await shop.ask(
      claims,
      `{
        ordersByKey(orderId: "o1") { phone cells(columns: ["phone"]) { value } }
        orderItemsByKey(orderId: "o1", line: 1) { sku }
      }`,
    );
    expect({ data, errors }).toEqual({ data: { ordersByKey: order, orderItemsByKey: order && { sku: 'tea' } } });
  });

  it.each([
    [ADMIN, 'orders', ['o1 111', 'o2 222']],
    [BOB, 'byBuyer', ['o2 222']],
    [BOB, 'bySeller', ['o1 ']],
    [BOB, 'byBuyer(key: { buyerId: { in: ["ann", "bob"] } })', 'FORBIDDEN'],
    [BOB, 'byBuyer(key: { buyerId: { gte: "a" } })', ['o2 222']],
    [BOB, 'byBuyer(range: { from: { buyerId: "a" } })', ['o2 222']],
    [BOB, 'byBuyer(filter: { buyerId: { eq: "ann" } })', []],
    [BOB, 'byBuyer(filter: { phone: { eq: "222" } })', ['o2 222']],
    [BOB, 'bySeller(filter: { not: { phone: { isNull: true } } })', 'FORBIDDEN'],
    [BOB, 'byBuyerPhone', ['o2 222']],
    [BOB, 'byPhone', 'FORBIDDEN'],
    [ADMIN, 'byPhone(filter: { phone: { gt: "111" } })', ['o2 222']],
    [BOB, 'orders', 'FORBIDDEN'],
    [undefined, 'orders', 'UNAUTHENTICATED'],
  ])('answers %j for %s with %j', async (claims, field, expected) => {
    expect(await shop.outcome(claims, `{ ${field} { nodes { orderId phone } } }`)).toEqual(expected);
  });

  it('groups by the phone only where the caller sees it in every row', async () => {
    const groups = (field) => shop.ask(BOB, `{ page: ${field} { groups(by: phone) { key } } }`);
    expect((await groups('byBuyer')).data.page).toEqual({ groups: [{ key: '222' }] });
    expect(await groups('bySeller')).toMatchObject({ errors: [{ extensions: { code: 'FORBIDDEN' } }], reads: [] });
  });

  it('gives no items for an order that "via" refuses, and says which key field to give', async () => {
    const query = '{ orderItems(key: { orderId: { in: ["o1", "o2", "o3"] } }) { nodes { sku } } }';
    expect(await shop.outcome(ANN, query)).toEqual(['tea']);
    const { errors } = await shop.ask(ANN, '{ orderItems { nodes { sku } } }');
    expect(errors).toMatchObject([
      { message: expect.stringContaining('Give "orderId" in "key"'), extensions: { code: 'FORBIDDEN' } },
    ]);
  });

  it('tests "where" in place of the rules of the other table', async () => {
    const access = { via: 'order', where: { claim: 'sub', column: 'seller_id' } };
    const tables = {
      orders: { ...SHOP.orders, access: { role: 'admin' } },
      order_items: { ...SHOP.order_items, access },
    };
    const { outcome } = await shop.open(tables);
    const query = '{ orderItemsByKey(orderId: "o1", line: 1) { sku } }';
    expect([await outcome(BOB, query), await outcome(ANN, query), await outcome(ADMIN, query)]).toEqual([
      { sku: 'tea' },
      null,
      null,
    ]);
  });

  it.each([
    [{ claim: 'org.shop' }, { org: { shop: 'ann' } }, ['o1']],
    [{ claim: 'org.shop' }, { 'org.shop': 'bob', org: { shop: 'ann' } }, ['o2']],
    [{ claim: 'https://example.com/shop' }, { 'https://example.com/shop': ['bob', 'ann'] }, ['o1', 'o2']],
    [{ claim: 'org.shop' }, { org: { shop: [] } }, []],
    [{ claim: 'org.shop' }, { org: {} }, 'FORBIDDEN'],
    [{ claim: 'constructor.name' }, ANN, 'FORBIDDEN'],
    [{ claim: 'sub', role: 'clerk' }, { sub: 'ann', realm: { roles: 'cook clerk' } }, ['o1']],
    [{ claim: 'sub', role: 'clerk' }, { sub: 'ann', realm: { roles: ['clerk'] } }, ['o1']],
    [{ claim: 'sub', role: 'clerk' }, { sub: 'ann', realm: { roles: 'clerks' }, roles: ['clerk'] }, 'FORBIDDEN'],
  ])('tries %j on the claims %j', async (rule, claims, expected) => {
    const tables = { orders: { ...SHOP.orders, access: { ...rule, column: 'buyer_id' } } };
    const { outcome } = await shop.open(tables, { jwt: { rolesClaim: 'realm.roles' } });
    expect(await outcome(claims, '{ byBuyer { nodes { orderId } } }')).toEqual(expected);
  });

  it('keeps a hidden column from everyone, while a rule still uses it', async () => {
    const hidden = { ...SHOP.orders, columns: { ...SHOP.orders.columns, seller_id: { hidden: true } }, wide: true };
    const { outcome, served } = await shop.open({ orders: hidden });
    const cells = [{ name: 'buyer_id' }, { name: 'phone' }];
    expect(await outcome(ADMIN, '{ ordersByKey(orderId: "o1") { cells { name } } }')).toEqual({ cells });
    expect(await outcome(BOB, '{ ordersByKey(orderId: "o1") { buyerId } }')).toEqual({ buyerId: 'ann' });
    const { schema } = served.gateway;
    const names = ['Query', 'OrdersRow', 'OrdersFilter'].flatMap((type) =>
      Object.keys(schema.getType(type).getFields()),
    );
    expect(names.filter((name) => /seller/i.test(name))).toEqual([]);
  });
});

describe('the rooms of the docs', () => {
  const wide = (config) => ({ ...config, wide: true });
  // Here a claim of `members` completes the key. The docs give the claim in the relation instead.
  const relations = { membership: { table: 'members', on: { room_id: 'room_id' } } };
  const TABLES = { members: { ...wide(CHAT.members), root: false }, messages: { ...wide(CHAT.messages), relations } };
  const key = { room_id: 'STRING', message_id: 'INTEGER' };
  const chat = serveWithTokens(
    [
      table('members', { room_id: 'STRING', user_id: 'STRING' }, [
        ['r1', 'ann', { role: 'moderator' }],
        ['r2', 'ann'],
        ['r2', 'bob'],
      ]),
      table('reports', { room_id: 'STRING', report_id: 'INTEGER' }, [
        ['r1', 1n],
        ['r2', 1n],
      ]),
      table(
        'messages',
        key,
        ['r1', 'r2', 'r3'].flatMap((room) => times(3, (at) => [room, BigInt(at)])),
      ),
    ],
    TABLES,
  );
  const page = (rooms) => `messages(key: { roomId: { in: ${JSON.stringify(rooms)} } }) { nodes { roomId } }`;
  const operationsOf = ({ reads }) => reads.map((read) => read.split(':')[0]);

  it('gives members their messages and moderators their reports, as the docs write it', async () => {
    const { outcome } = await chat.open(
      Object.fromEntries(Object.entries(CHAT).map(([name, one]) => [name, wide(one)])),
    );
    const roomsIn = (claims, field) => outcome(claims, `{ ${page(['r1', 'r2']).replace('messages', field)} }`);
    expect(await roomsIn(BOB, 'messages')).toEqual(['r2', 'r2', 'r2']);
    expect([await roomsIn(ANN, 'reports'), await roomsIn(BOB, 'reports')]).toEqual([['r1'], []]);
    expect(await roomsIn({ sub: ['ann', 'bob'] }, 'messages')).toBe('FORBIDDEN');
    expect(await outcome(BOB, '{ membersByKey(roomId: "r2") { userId } }')).toEqual({ userId: 'bob' });
    expect(await outcome({ sub: ['ann', 'bob'] }, '{ membersByKey(roomId: "r2") { userId } }')).toBe('BAD_USER_INPUT');
    expect(await outcome(BOB, '{ messagesByKey(roomId: "r2", messageId: 1) { membership { role } } }')).toBe(
      'GRAPHQL_VALIDATION_FAILED',
    );
  });

  it('costs exactly one more round trip for a page under "via" than under a claim', async () => {
    const underClaim = await chat.open({ messages: wide({ access: { claim: 'rooms' } }) });
    const claimed = await underClaim.ask({ rooms: ['r1', 'r2'] }, `{ ${page(['r1', 'r2'])} }`);
    const checked = await chat.ask(ANN, `{ ${page(['r1', 'r2'])} }`);
    expect(claimed.data.messages.nodes).toHaveLength(6);
    expect(checked.data).toEqual(claimed.data);
    expect(operationsOf(checked)).toEqual(['BatchGetRow members ×2', ...operationsOf(claimed)]);
  });

  it('keeps a verdict for the request, and reads nothing of a room that it refuses', async () => {
    const answer = await chat.ask(
      BOB,
      `{ a: ${page(['r1'])} b: ${page(['r1'])} messagesByKey(roomId: "r1", messageId: 1) { roomId } }`,
    );
    expect(answer.data).toEqual({ a: { nodes: [] }, b: { nodes: [] }, messagesByKey: null });
    expect(answer.extensions.cost.calls).toBe(1);
  });

  it('lets in a role that reads all members wherever there is one, with a GetRange', async () => {
    const members = { ...TABLES.members, access: [CHAT.members.access, { role: 'admin' }] };
    const { ask } = await chat.open({ ...TABLES, members });
    expect(operationsOf(await ask(ADMIN, `{ ${page(['r1'])} }`))).toEqual(['GetRange members', 'GetRange messages']);
    expect((await ask(ADMIN, `{ ${page(['r3'])} }`)).data.messages.nodes).toEqual([]);
  });

  it('tries a long list claim one call at a time, and stops at the first row', async () => {
    const names = times(500, (at) => `u${at}`);
    const memberReads = async (sub) => {
      const answer = await chat.ask({ sub }, `{ ${page(['r1'])} }`);
      return [answer.data.messages.nodes.length, answer.reads.filter((read) => read.includes('members')).length];
    };
    expect(await memberReads(['ann', ...names])).toEqual([3, 1]);
    expect(await memberReads([...names, 'ann'])).toEqual([3, 6]);
  });

  it('reaches a table with "root: false" through relations alone', async () => {
    const { data } = await chat.ask(
      BOB,
      '{ messagesByKey(roomId: "r2", messageId: 1) { membership { nodes { id userId } } } }',
    );
    const [{ id, userId }, ...others] = data.messagesByKey.membership.nodes;
    expect([userId, others]).toEqual(['bob', []]);
    expect(await chat.outcome(BOB, `{ node(id: "${id}") { id } }`)).toBeNull();
    expect(Object.keys(chat.graph.served.gateway.schema.getQueryType().getFields()).join()).not.toContain('members');
  });
});

describe('a rule on the source of a derived key', () => {
  const OWN = { claim: 'sub', column: 'user' };
  const unstored = { type: 'string', stored: false };
  // The MD5s of "d" and "p" both begin with 8.
  const cells = (user) => ({ user, place: 'cn#sz', again: 'sz#cn', tag: 'new' });
  const accounts = serveWithTokens(
    [
      table(
        'accounts',
        { h: 'STRING', n: 'INTEGER' },
        [
          ['8', 1n, cells('d')],
          ['8', 2n, cells('p')],
        ],
        {
          columns: columns({ place: 'STRING', again: 'STRING', tag: 'STRING' }),
          indexes: ['place', 'again', 'tag'].map((name) => ({ name: `by_${name}`, key: [name] })),
        },
      ),
    ],
    { accounts: { columns: { h: { derive: '{md5(user, 1)}' }, user: 'string' }, access: OWN } },
  );

  it('fits no connection whose key has only a hash of it', async () => {
    expect(await accounts.outcome({ sub: 'd' }, '{ accounts(key: { user: { eq: "d" } }) { totalCount } }')).toBe(
      'FORBIDDEN',
    );
    expect(await accounts.outcome({ sub: 'd' }, '{ accountsByKey(user: "d", n: 1) { n } }')).toEqual({ n: '1' });
    expect(await accounts.outcome({ sub: 'd' }, '{ accountsByKey(user: "d", n: 2) { n } }')).toBeNull();
  });

  it('forbids naming a hashed column that has a rule, but not every index of its table', async () => {
    const config = {
      h: { derive: '{md5(user, 1)}', access: 'public' },
      user: { type: 'string', access: OWN },
      tag: 'string',
    };
    const { outcome } = await accounts.open({ accounts: { columns: config, access: 'signedIn' } });
    expect(await outcome({ sub: 'd' }, '{ byTag { nodes { n user } } }')).toEqual(['1 d', '2 ']);
    expect(await outcome({ sub: 'd' }, '{ accounts(key: { user: { eq: "p" } }) { nodes { n } } }')).toBe('FORBIDDEN');
    expect(await outcome({ sub: 'd' }, '{ accountsByKey(user: "p", n: 2) { n } }')).toBeNull();
  });

  it.each([
    ['city', { n: '1', place: null, again: null, city: null, land: 'cn' }],
    ['place', { n: '1', place: null, again: null, city: null, land: null }],
  ])('covers all that shows the value of %s', async (name, row) => {
    const config = {
      place: { derive: '{land}#{city}' },
      again: { derive: '{city}#{land}' },
      land: unstored,
      city: unstored,
    };
    const columns = { ...config, [name]: { ...config[name], access: { role: 'admin' } } };
    const { outcome } = await accounts.open({ accounts: { columns, access: 'signedIn' } });
    expect(await outcome(ANN, '{ accountsByKey(h: "8", n: 1) { n place again city land } }')).toEqual(row);
    expect(await outcome(ANN, '{ byAgain { totalCount } }')).toBe('FORBIDDEN');
  });
});

describe('old versions under a rule', () => {
  const versions = (...values) => values.map((value, at) => ({ value, timestamp: 2000 - 1000 * at }));
  const notes = serveWithTokens(
    [
      table(
        'notes',
        { user: 'STRING', n: 'INTEGER' },
        [['ann', 1n, { owner: versions('bob'), pin: versions('new', 'old') }]],
        {
          maxVersions: 2,
          maxVersionDeviationSeconds: 4e9,
        },
      ),
    ],
    {
      notes: {
        columns: { owner: 'string', pin: { type: 'string', access: { claim: 'sub' } } },
        access: 'signedIn',
        history: true,
      },
    },
  );

  it('keep a row in a time range only for a caller who sees their column', async () => {
    const query = '{ notes(key: { user: { eq: "ann" } }, timeRange: { end: 1500 }) { nodes { pin } } }';
    expect([await notes.outcome(ANN, query), await notes.outcome(BOB, query)]).toEqual([['old'], []]);
  });

  it('do the same for a read by key', async () => {
    const query = '{ notesByKey(user: "ann", n: 1, timeRange: { end: 1500 }) { pin } }';
    expect([await notes.outcome(ANN, query), await notes.outcome(BOB, query)]).toEqual([{ pin: 'old' }, null]);
  });
});
