import { beforeAll, describe, expect, it } from 'vitest';
import { shareShop } from './harness.js';
import { bearer, codesOf, GUARDED, JWT, OPEN, ORDERS, times } from './shop.js';

const shop = shareShop();
const withTables = (tables) => ({ tables, auth: { jwt: JWT } });
const keysOf = (orders) => orders.map(({ userId, orderId }) => ({ userId, orderId }));

/** Asks twice, since the second run is compiled. */
async function ask(gateway, claims, query, variables) {
  const headers = claims ? await bearer(claims) : {};
  const answer = await gateway.query(query, variables, headers);
  expect(await gateway.query(query, variables, headers)).toEqual(answer);
  return answer;
}

async function expectRefusal(gateway, claims, query, code = 'FORBIDDEN') {
  shop.takeReads();
  const answer = await ask(gateway, claims, query);
  expect([codesOf(answer), Object.values(answer.data), shop.takeReads()], query).toEqual([[code], [null], []]);
}

describe('the kinds of rule', () => {
  it('serves a public table to anyone, and the others only with a token', async () => {
    const tables = { ...GUARDED.tables, messages: { wide: true, access: 'signedIn' } };
    const gateway = await shop.open(withTables(tables));
    expect((await ask(gateway, undefined, '{ profiles { totalCount } }')).data.profiles.totalCount).toBe(5);
    expect((await ask(gateway, {}, '{ messages { totalCount } }')).data.messages.totalCount).toBe(8);
    for (const field of ['messages { totalCount }', 'orders { nodes { id } }', 'usersByKey(userId: "an") { id }']) {
      await expectRefusal(gateway, undefined, `{ ${field} }`, 'UNAUTHENTICATED');
    }
    const answer = await ask(
      gateway,
      undefined,
      '{ profilesByKey(userId: "an") { user { id } orders { totalCount } } }',
    );
    expect([answer.data, codesOf(answer)]).toEqual([
      { profilesByKey: { user: null, orders: null } },
      ['UNAUTHENTICATED'],
    ]);
  });

  it('forbids a string claim of any other shape', async () => {
    const gateway = await shop.open(GUARDED);
    for (const sub of [undefined, null, '', 7, true, { eq: 'ann' }, [['ann']], ['ann', ''], ['ann', null], '\ud800']) {
      await expectRefusal(gateway, { sub }, '{ orders { nodes { id } } }');
    }
  });

  it('takes an integer claim only as a canonical decimal or a safe integer', async () => {
    const gateway = await shop.open(GUARDED);
    const query = '{ messages { nodes { roomId } } }';
    const good = [7, '7', 0, '-1', '9223372036854775807', ['7', 0, 7], []];
    for (const rooms of good) {
      const { nodes } = (await ask(gateway, { rooms }, query)).data.messages;
      const expected = [...new Set([rooms].flat().map(String))].sort();
      expect(nodes.map(({ roomId }) => roomId)).toEqual(expected.flatMap((room) => [room, room]));
    }
    const bad = ['07', '+7', ' 7', '7\n', '7.0', '-0', '0x7', '', 7.5, 2 ** 53, '9223372036854775808', false, [7, 'x']];
    for (const rooms of bad) await expectRefusal(gateway, { rooms }, query);
  });

  it('reads a list claim of more than 100 values, and a claim too long to be a key', async () => {
    const gateway = await shop.open(GUARDED);
    const many = await ask(gateway, { rooms: times(150, (room) => room) }, '{ messages { totalCount } }');
    expect(many.data.messages.totalCount).toBe(4);
    const query = '{ orders { totalCount } }';
    expect((await ask(gateway, { sub: 'a'.repeat(2000) }, query)).data.orders.totalCount).toBe(0);
  });
});

describe('a claim on the first key column', () => {
  const ann = { sub: 'ann' };

  it('counts as given, so "key" and "range" go on from the next column', async () => {
    const gateway = await shop.open(GUARDED);
    const { data } = await ask(
      gateway,
      ann,
      `{
        key: orders(key: { orderId: { gte: 10 } }) { nodes { userId orderId } }
        range: orders(range: { from: { orderId: 10 } }) { nodes { userId orderId } }
        wide: orders(range: { from: { userId: "a" }, until: { userId: "z" } }) { totalCount }
        prefix: orders(key: { userId: { startsWith: "an" } }) { totalCount }
        filter: orders(filter: { userId: { eq: "bob" } }) { totalCount }
        index: ordersByStatus(key: { status: { eq: "paid" } }) { totalCount }
      }`,
    );
    const nodes = ['10', '11'].map((orderId) => ({ userId: 'ann', orderId }));
    const [wide, prefix, filter, index] = [12, 12, 0, 4].map((totalCount) => ({ totalCount }));
    expect(data).toEqual({ key: { nodes }, range: { nodes }, wide, prefix, filter, index });
  });

  it("forbids naming another's value", async () => {
    const gateway = await shop.open(GUARDED);
    for (const field of [
      'orders(key: { userId: { eq: "bob" } }) { totalCount }',
      'orders(key: { userId: { in: ["ann", "bob"] } }) { totalCount }',
      'ordersByStatus(key: { userId: { eq: "anna" } }) { totalCount }',
      'salesBySeller(key: { sellerId: { eq: "an" } }) { totalCount }',
      'ordersByKey(userId: "bob", orderId: 1) { id }',
      'ordersByKey(userId: "nobody", orderId: 1) { id }',
    ]) {
      await expectRefusal(gateway, ann, `{ ${field} }`);
    }
  });

  it("gives null for another's id or relation, and refuses another's cursor, with no read", async () => {
    const gateway = await shop.open(GUARDED);
    const bobs = await ask(gateway, { sub: 'bob' }, '{ orders(first: 1) { edges { cursor node { id } } } }');
    const [{ cursor, node }] = bobs.data.orders.edges;
    shop.takeReads();
    const byId = await ask(gateway, ann, `{ node(id: "${node.id}") { id } nodes(ids: ["${node.id}"]) { id } }`);
    expect([byId.data, byId.errors, shop.takeReads()]).toEqual([{ node: null, nodes: [null] }, undefined, []]);
    await expectRefusal(gateway, ann, `{ orders(before: "${cursor}") { nodes { id } } }`, 'BAD_CURSOR');

    const query = '{ profilesByKey(userId: "bob") { user { id } orders { totalCount } sales { totalCount } } }';
    const related = await ask(gateway, ann, query);
    expect([related.data.profilesByKey, related.errors]).toEqual([
      { user: null, orders: null, sales: null },
      undefined,
    ]);
    expect(shop.takeReads().map(({ request }) => request.tables[0].tableName)).toEqual(['profiles', 'profiles']);
  });
});

describe('a claim on another column', () => {
  it('has connections only where the key has that column', async () => {
    const fields = Object.keys((await shop.open(GUARDED)).gateway.schema.getQueryType().getFields());
    expect(fields.filter((name) => /^(orders|sales)/.test(name)).sort()).toEqual([
      'orders',
      'ordersByKey',
      'ordersBySeller',
      'ordersByStatus',
      'salesByKey',
      'salesBySeller',
    ]);
  });

  it('checks a row read by key, whether or not the column is selected', async () => {
    const gateway = await shop.open(GUARDED);
    const query = `{
      mine: salesByKey(userId: "an", orderId: 1) { note }
      theirs: salesByKey(userId: "ann", orderId: 1) { note }
      salesBySeller { nodes { userId orderId } }
    }`;
    expect((await ask(gateway, { sub: 'ann' }, query)).data).toEqual({
      mine: { note: 'private note 1 of an' },
      theirs: null,
      salesBySeller: { nodes: keysOf(ORDERS.filter(({ sellerId }) => sellerId === 'ann')) },
    });
  });

  it('does not start with a relation that would leave the scope', async () => {
    const users = { ...GUARDED.tables.users, relations: { bought: { table: 'sales', on: { user_id: 'user_id' } } } };
    await expect(shop.open(withTables({ ...GUARDED.tables, users }))).rejects.toThrow(/seller_id/);
  });
});

describe('columns and history', () => {
  const documents = { columns: { owner: 'string', body: 'string' }, access: { claim: 'sub', column: 'owner' } };
  const earlier = Date.now() - 60_000;
  const versions = (old, current) => [
    { value: old, timestamp: earlier },
    { value: current, timestamp: earlier + 10 },
  ];
  const OLD = `{ documentsByKey(name: "a", timeRange: { at: ${earlier} }) { id body } }`;
  const VERSIONS = '{ documentsByKey(name: "a") { cells(columns: ["body"], maxVersions: 2) { value } } }';

  beforeAll(async () => {
    await shop.client.createTable({ name: 'documents', key: [{ name: 'name', type: 'STRING' }], maxVersions: 3 });
    const columns = { owner: versions('bob', 'ann'), body: versions('draft', 'final') };
    await shop.client.batchWriteRow('documents', [{ key: { name: 'a' }, columns }, { key: { name: 'unowned' } }]);
  });

  it('keeps an unlisted column out of "cells", by name and by range', async () => {
    const query = `{ ordersByKey(userId: "an", orderId: 1) {
      all: cells { name } named: cells(columns: ["margin"]) { name } range: cells(startColumn: "m", endColumn: "n") { name }
    } }`;
    expect((await ask(await shop.open(GUARDED), { sub: 'an' }, query)).data.ordersByKey).toEqual({
      all: ['note', 'seller_id', 'status'].map((name) => ({ name })),
      named: [],
      range: [],
    });
  });

  it('serves old versions only with "history", also by id', async () => {
    const withHistory = await shop.open(withTables({ documents: { ...documents, history: true } }));
    const { id, body } = (await ask(withHistory, { sub: 'ann' }, OLD)).data.documentsByKey;
    expect(body).toBe('draft');
    const { cells } = (await ask(withHistory, { sub: 'ann' }, VERSIONS)).data.documentsByKey;
    expect(cells).toEqual([{ value: 'final' }, { value: 'draft' }]);

    const gateway = await shop.open(withTables({ ...GUARDED.tables, documents }));
    const page = '{ users(timeRange: { start: 0 }) { totalCount } }';
    for (const query of [OLD, VERSIONS, page])
      expect(codesOf(await ask(gateway, { sub: 'ann' }, query))).toEqual(['GRAPHQL_VALIDATION_FAILED']);
    await expectRefusal(gateway, { sub: 'ann' }, `{ node(id: "${id}") { id } }`);
  });

  it('gives a former owner nothing, and a row with no owner to nobody', async () => {
    const gateway = await shop.open(withTables({ documents: { ...documents, history: true } }));
    for (const query of [OLD, '{ documentsByKey(name: "unowned") { id } }']) {
      expect((await ask(gateway, { sub: 'bob' }, query)).data).toEqual({ documentsByKey: null });
    }
  });
});

describe('authorize', () => {
  const COUNT = '{ orders { totalCount } }';

  it('is asked once per request and table, with the claims and the request', async () => {
    const asked = [];
    const record =
      (table) =>
      async ({ claims, action, index, request }) =>
        asked.push([table, claims.sub, action, index, request.headers.get('x-plan')]) > 0;
    const authorize = { orders: record('orders'), users: record('users') };
    const gateway = await shop.open(GUARDED, { authorize });
    const headers = { ...(await bearer({ sub: 'ann' })), 'x-plan': 'gold' };
    for (const _ of [1, 2])
      await gateway.query('{ orders { nodes { buyer { id } } } users { totalCount } }', {}, headers);
    expect(asked).toEqual(
      ['orders', 'users', 'orders', 'users'].map((table) => [table, 'ann', 'read', undefined, 'gold']),
    );
  });

  it('is told which index is read', async () => {
    const gateway = await shop.open(OPEN, { authorize: { orders: ({ index }) => index !== 'orders_by_seller' } });
    expect((await ask(gateway, undefined, COUNT)).errors).toBeUndefined();
    await expectRefusal(gateway, undefined, '{ ordersBySeller { totalCount } }');
  });

  it('goes by names in Tablestore, and does not start with any other', async () => {
    const config = { tables: { orders: { name: 'purchases' } } };
    await expect(shop.open(config, { authorize: { purchases: () => false } })).rejects.toThrow(
      'authorize: "purchases" is not a served table. Choose from "orders".',
    );
    await expectRefusal(
      await shop.open(config, { authorize: { orders: () => false } }),
      undefined,
      '{ purchases { totalCount } }',
    );
  });

  it('does not start with one function for all tables', async () => {
    await expect(shop.open(OPEN, { authorize: () => true })).rejects.toThrow(/a function for each table/);
  });

  it('leaves the localhost guard in place', async () => {
    const { gateway } = await shop.open({}, { authorize: { orders: () => true } });
    expect((await gateway.fetch('http://shop.example/graphql?query={__typename}')).status).toBe(403);
  });

  it('narrows what the config allows, and never widens it', async () => {
    const verdict = () => ({ values: ['ann', 'bob'] });
    const authorize = { orders: verdict, users: verdict };
    const guarded = await shop.open(GUARDED, { authorize });
    expect((await ask(guarded, { sub: ['an', 'ann'] }, COUNT)).data.orders.totalCount).toBe(12);
    await expectRefusal(guarded, undefined, COUNT, 'UNAUTHENTICATED');
    const open = await shop.open(OPEN, { authorize });
    expect((await ask(open, undefined, COUNT)).data.orders.totalCount).toBe(24);
    await expectRefusal(open, undefined, '{ usersByKey(userId: "an") { id } }');
  });

  it('confines another column, and forbids the connections that cannot keep to it', async () => {
    const gateway = await shop.open(OPEN, { authorize: { orders: () => ({ column: 'seller_id', values: ['ann'] }) } });
    const query = '{ ordersBySeller { totalCount } ordersByKey(userId: "ann", orderId: 1) { id } }';
    expect((await ask(gateway, undefined, query)).data).toEqual({
      ordersBySeller: { totalCount: 12 },
      ordersByKey: null,
    });
    await expectRefusal(gateway, undefined, COUNT);
  });

  it.each([false, undefined, null, 'true', 1, {}, { values: 'ann' }, { values: [undefined] }])(
    'forbids the read when it gives %j',
    async (decision) =>
      expectRefusal(await shop.open(OPEN, { authorize: { orders: () => decision } }), undefined, COUNT),
  );

  it('reads nothing and shows nothing when it throws', async () => {
    const gateway = await shop.open(OPEN, {
      authorize: { orders: () => Promise.reject(new Error('redis://user:pass@cache')) },
    });
    await expectRefusal(gateway, undefined, COUNT, 'INTERNAL_SERVER_ERROR');
    expect(JSON.stringify(await gateway.query(COUNT))).not.toContain('redis');
  });
});
