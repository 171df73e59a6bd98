import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SHOP, SHOP_CONFIG } from './shop.js';
import { describeRead, serveForTest, serveTables } from './support.js';

const shop = serveTables(SHOP, { config: SHOP_CONFIG });
const usersRead = (...names) => `GetRange users: ${[...names, 'user_id'].join(', ')}`;

describe('the selection set', () => {
  it('becomes columns_to_get, through edges, nodes, aliases and fragments', async () => {
    const { data, reads } = await shop.ask(`
      { users(first: 1) { ...Page rows: nodes { ... on Node { ... on UsersRow { town: city } } } } }
      fragment Page on UsersConnection { edges { ... { row: node { ...Name } } } }
      fragment Name on UsersRow { name }`);
    expect(data.users).toEqual({ edges: [{ row: { name: 'User 0' } }], rows: [{ town: 'Xiamen' }] });
    expect(reads).toEqual([usersRead('city', 'name')]);
  });

  it('goes by field names, not by aliases that look like them', async () => {
    const { data, reads } = await shop.ask('{ users(first: 1) { totalCount: nodes { name: city id: name } } }');
    expect(data.users).toEqual({ totalCount: [{ name: 'Xiamen', id: 'User 0' }] });
    expect(reads).toEqual([usersRead('city', 'name')]);
  });

  it('follows @skip and @include anew in each run of one document', async () => {
    const query = `query ($name: Boolean!, $bare: Boolean = true) {
      users(first: 1) { nodes { name @include(if: $name) ... @skip(if: $bare) { city } } }
    }`;
    for (const [variables, row] of [
      [{ name: true }, { name: 'User 0' }],
      [{ name: false }, {}],
      [{ name: false, bare: false }, { city: 'Xiamen' }],
      [{ name: true }, { name: 'User 0' }],
    ]) {
      expect((await shop.served.query(query, variables)).data.users.nodes).toEqual([row]);
      expect(shop.instance.takeReads().map(describeRead)).toEqual([usersRead(...Object.keys(row))]);
    }
  });

  it('follows the variables of cells anew in each run of one document', async () => {
    const query = `query ($list: [String!], $one: String!) {
      a: users(first: 1) { nodes { cells(columns: $list) { name } } }
      b: users(first: 1) { nodes { cells(columns: [$one]) { name } } }
    }`;
    for (const name of ['name', 'city', 'name', 'city']) {
      const page = { nodes: [{ cells: [{ name }] }] };
      expect((await shop.served.query(query, { list: [name], one: name })).data).toEqual({ a: page, b: page });
    }
  });

  it('reads nothing for a skipped copy of a field', async () => {
    const { data, reads } = await shop.ask(
      `query ($more: Boolean!) {
        users(first: 1) { nodes { name } }
        users(first: 1) @include(if: $more) { totalCount }
        ... @include(if: $more) { users(first: 1) { nodes { city } } }
      }`,
      { more: false },
    );
    expect([data.users, reads]).toEqual([{ nodes: [{ name: 'User 0' }] }, [usersRead('name')]]);
  });

  it('keeps apart one fragment under parents that add different fields to it', async () => {
    const { data } = await shop.ask(`
      { a: ordersByKey(userId: "u001", orderId: 4) { ...Owner user { city } }
        b: orders(first: 1) { nodes { ...Owner user { inviter { name } orders(first: 1) { nodes { note } } } } } }
      fragment Owner on OrdersRow { user { name orders(first: 1) { nodes { amount } } } }`);
    expect(data).toEqual({
      a: { user: { name: 'User 1', city: 'Hangzhou', orders: { nodes: [{ amount: 4 }] } } },
      b: { nodes: [{ user: { name: 'User 0', inviter: null, orders: { nodes: [{ amount: 0, note: 'note 9' }] } } }] },
    });
  });

  it.each(['__proto__', 'constructor', 'toString', 'then', 'hasOwnProperty'])(
    'takes %s as an alias, a fragment and a variable',
    async (name) => {
      const { data, errors } = await shop.ask(
        `query ($${name}: Boolean!) { ${name}: users(first: 1) { ${name}: nodes { ...${name} } } }
         fragment ${name} on UsersRow { ${name}: name @include(if: $${name}) }`,
        { [name]: true },
      );
      expect([errors, JSON.stringify(data)]).toEqual([undefined, `{"${name}":{"${name}":[{"${name}":"User 0"}]}}`]);
    },
  );
});

describe('a random selection', () => {
  const FIELDS = {
    Query: {
      'users(first: 2)': 'UsersConnection',
      'ordersByKey(userId: "u001", orderId: 5)': 'OrdersRow',
      'nodes(ids: $ids)': 'Node',
    },
    Node: { id: null, '... on UsersRow': 'UsersRow', '... on OrdersRow': 'OrdersRow' },
    UsersConnection: { totalCount: null, nodes: 'UsersRow' },
    OrdersConnection: { totalCount: null, nodes: 'OrdersRow' },
    UsersRow: { name: null, city: null, 'x: name': null, inviter: 'UsersRow', 'orders(first: 1)': 'OrdersConnection' },
    OrdersRow: { note: null, amount: null, 'cells(columns: ["status"]) { value }': null, seller: 'UsersRow' },
  };
  const CONDITIONS = ['', '', '', '@skip(if: $a)', '@include(if: $a)', '@include(if: $b)', '@skip(if: true)'];

  function randomDocument(pick) {
    const fragments = [];
    const selections = (type, depth) =>
      `{ ${Array.from({ length: pick([1, 2, 3]) }, () => one(type, depth)).join(' ')} }`;
    function one(type, depth) {
      const condition = pick(CONDITIONS);
      const form = depth === 0 ? 'field' : pick(['field', 'field', 'field', 'inline', 'spread']);
      if (form === 'inline') return `... ${condition} ${selections(type, depth - 1)}`;
      if (form === 'spread') {
        const known = fragments.filter((fragment) => fragment.type === type && fragment.depth <= depth);
        if (known.length > 0 && pick([true, false])) return `...${pick(known).name} ${condition}`;
        const body = selections(type, depth - 1);
        fragments.push({ name: `F${fragments.length}`, type, depth, body });
        return `...${fragments.at(-1).name} ${condition}`;
      }
      const [field, child] = pick(Object.entries(FIELDS[type]));
      if (!child) return field.replace(/( \{.*)?$/, ` ${condition}$1`);
      return `${field} ${condition} ${depth === 0 ? '{ __typename }' : selections(child, depth - 1)}`;
    }
    const body = selections('Query', 4).replace(
      '{',
      '{ a: __typename @skip(if: $a) b: __typename @skip(if: $b) c: nodes(ids: $ids) @skip(if: true) { id }',
    );
    const definitions = fragments.map(({ name, type, body }) => `fragment ${name} on ${type} ${body}`);
    return `query ($a: Boolean!, $b: Boolean!, $ids: [ID!]!) ${body} ${definitions.join(' ')}`;
  }

  it('has one answer and reads the same ranges, interpreted and compiled', async () => {
    const { data: rows } = await shop.ask(
      '{ usersByKey(userId: "u002") { id } ordersByKey(userId: "u002", orderId: 9) { id } }',
    );
    const ids = Object.values(rows).map(({ id }) => id);
    const property = fc.asyncProperty(fc.gen(), fc.boolean(), fc.boolean(), async (draw, a, b) => {
      const query = randomDocument((choices) => choices[draw(fc.nat, choices.length - 1)]);
      const run = async (variables) => {
        const { data, errors } = await shop.served.query(query, { ...variables, ids });
        expect(errors, query).toBeUndefined();
        // Which keys share a batch depends on when the ranges above them arrive.
        const ranges = shop.instance.takeReads().filter(({ operation }) => operation === 'GetRange');
        return { data: JSON.stringify(data), ranges: ranges.map(describeRead).sort() };
      };
      const interpreted = await run({ a, b });
      await run({ a: !a, b: !b });
      expect(await run({ a, b }), query).toEqual(interpreted);
    });
    await fc.assert(property, { seed: 4, numRuns: 100, endOnFailure: true });
  });
});

it('orders fields as the specification does, whichever copy of a field is skipped', async () => {
  const query = 'query ($s: Boolean!) { users(first: 1) { nodes { name @skip(if: $s) city name } } }';
  for (const s of [true, true, false, false, true]) {
    const [row] = (await shop.served.query(query, { s })).data.users.nodes;
    expect(Object.keys(row)).toEqual(s ? ['city', 'name'] : ['name', 'city']);
  }
});

it("serializes the PageInfo of an application's own connection, compiled too", async () => {
  const extend = ({ builder }) => {
    const pageInfo = { hasNextPage: 1, hasPreviousPage: 0, startCursor: 5 };
    builder.queryField('own', (t) => t.connection({ type: 'String', resolve: () => ({ edges: [], pageInfo }) }));
  };
  const served = await serveForTest(shop.instance, { extend });
  const { data } = await served.ask('{ own { pageInfo { hasNextPage startCursor } } }');
  expect(data.own.pageInfo).toEqual({ hasNextPage: true, startCursor: '5' });
});
