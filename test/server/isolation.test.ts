import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadCatalog } from '../../src/catalog/load-catalog.js';
import { Transport } from '../../src/client/transport/transport.js';
import { parseConfig } from '../../src/config/config.js';
import { decodeToken, encodeResumingCursor } from '../../src/data/tokens.js';
import { positionOf } from '../../src/protocol/key-order.js';
import { decodeRows } from '../../src/protocol/plain-buffer.js';
import { shareShop } from './harness.js';
import { bearer, codesOf, GUARDED, OPEN, ORDERS, USERS } from './shop.js';

const ORDER = '__typename userId orderId sellerId note';
const USER = '__typename userId name';
const SALE_RELATIONS = `buyer { ${USER} } seller { ${USER} } order { ${ORDER} }`;
const ORDER_RELATIONS = `buyer { ${USER} sales { nodes { ${ORDER} } } } seller { ${USER} } sale { ${ORDER} }`;
const BY_ID = `... on OrdersRow { ${ORDER} } ... on SalesRow { ${ORDER} } ... on UsersRow { ${USER} }`;
const PAGING = 'first: $first, last: $last, after: $after, before: $before, direction: $direction, filter: $filter';

/** `lead` is the field of the scoped column, and `row` the base of the row's type names. */
const CONNECTIONS = {
  orders: { source: 'orders', type: 'Orders', row: 'Orders', lead: 'userId' },
  ordersByStatus: { source: 'orders_by_status', type: 'OrdersByStatus', row: 'Orders', lead: 'userId' },
  salesBySeller: { source: 'sales_by_seller', type: 'SalesBySeller', row: 'Sales', lead: 'sellerId' },
};

function pageQuery(field, relations) {
  const { type, row } = CONNECTIONS[field];
  const related = relations ? (row === 'Sales' ? SALE_RELATIONS : ORDER_RELATIONS) : '';
  return `query ($first: Int, $last: Int, $after: String, $before: String, $direction: Direction, $filter: ${row}Filter,
      $key: ${type}KeyCondition, $range: ${type}KeyRange) {
    page: ${field}(${PAGING}, key: $key, range: $range) { totalCount nodes { ${ORDER} ${related} } }
  }`;
}

const user = fc.constantFrom(...USERS, 'a', 'nobody');
const optional = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, arbitrary);
const comparison = fc.oneof(
  fc.record({ in: fc.array(user, { maxLength: 3 }) }),
  fc.dictionary(fc.constantFrom('eq', 'gt', 'gte', 'lt', 'lte', 'startsWith'), user, { minKeys: 1, maxKeys: 2 }),
);
const condition = fc.dictionary(fc.constantFrom('userId', 'sellerId'), comparison, { maxKeys: 1, minKeys: 1 });
const filter = fc.oneof(condition, fc.record({ not: condition }), fc.record({ or: fc.tuple(condition, condition) }));

function requests({ cursors, ids }) {
  const pages = Object.entries(CONNECTIONS).map(([field, { lead }]) => {
    const cursor = optional(fc.constantFrom(...cursors[field]));
    const bound = optional(fc.record({ [lead]: user }));
    const size = fc.dictionary(fc.constantFrom('first', 'last'), fc.integer({ min: 0, max: 30 }), { maxKeys: 1 });
    const rest = fc.record({
      after: cursor,
      before: cursor,
      direction: fc.constantFrom('FORWARD', 'BACKWARD'),
      key: optional(fc.record({ [lead]: comparison })),
      range: optional(fc.record({ from: bound, until: bound })),
      filter: optional(filter),
    });
    return fc.tuple(fc.boolean(), size, rest).map(([relations, paging, others]) => ({
      field: relations ? undefined : field,
      query: pageQuery(field, relations),
      variables: { ...paging, ...others },
    }));
  });
  const other = (query, variables) => fc.record({ query: fc.constant(query), variables: fc.record(variables) });
  const id = fc.constantFrom(...ids);
  return fc.oneof(
    ...pages,
    other(`query ($id: ID!, $ids: [ID!]!) { node(id: $id) { ${BY_ID} } nodes(ids: $ids) { ${BY_ID} } }`, {
      id,
      ids: fc.array(id, { maxLength: 8 }),
    }),
    other(
      `query ($user: String!, $order: BigInt!) {
        ordersByKey(userId: $user, orderId: $order) { ${ORDER} ${ORDER_RELATIONS} }
        salesByKey(userId: $user, orderId: $order) { ${ORDER} ${SALE_RELATIONS} }
        usersByKey(userId: $user) { ${USER} }
      }`,
      { user, order: fc.nat(12) },
    ),
    other(
      `query ($after: String, $range: OrdersKeyRange) { profiles { nodes {
        user { ${USER} } orders(after: $after, range: $range) { totalCount nodes { ${ORDER} } } sales { nodes { ${ORDER} } }
      } } }`,
      {
        after: optional(fc.constantFrom(...cursors.orders)),
        range: optional(fc.record({ from: fc.record({ userId: user }) })),
      },
    ),
  );
}

/** Every row's id and cursor, from a gateway with no rules, and cursors made to resume among other rows. */
async function collectTokens(shop, open, guarded) {
  const transport = new Transport(shop.local.clientOptions);
  const sources = (await loadCatalog(transport, parseConfig(OPEN))).tables.flatMap((table) => table.sources);
  await transport.close();
  const tokens = {
    cursors: {},
    ids: (await open.query('{ users { nodes { id } } }')).data.users.nodes.map(({ id }) => id),
  };
  for (const [field, { source: name }] of Object.entries(CONNECTIONS)) {
    const { edges } = (await open.query(`{ page: ${field}(first: 100) { edges { cursor node { id } } } }`)).data.page;
    tokens.ids.push(...edges.map(({ node }) => node.id));
    tokens.cursors[field] = edges.map(({ cursor }) => cursor);
    const source = sources.find((one) => one.name === name);
    for (const sub of USERS) {
      const own = await guarded.query(
        `{ page: ${field}(first: 1) { pageInfo { endCursor } } }`,
        {},
        await bearer({ sub }),
      );
      const fingerprint = decodeToken(own.data.page.pageInfo.endCursor).payload.slice(0, 8);
      for (const target of USERS) {
        const resume = { fingerprint, position: positionOf([target]) };
        tokens.cursors[field].push(encodeResumingCursor(source, '', false, resume));
      }
    }
  }
  return tokens;
}

function ownersIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  const own = value.__typename ? [value.__typename === 'SalesRow' ? value.sellerId : value.userId] : [];
  return [...own, ...Object.values(value).flatMap(ownersIn)];
}

const leadOf = (key) => decodeRows(key)[0].key[0].value;

/** The tenants whose rows a read could touch. A sale's key does not say who its seller is. */
function ownersAskedFor({ operation, request }) {
  if (operation !== 'GetRange') {
    const scoped = request.tables.filter(({ tableName }) => tableName === 'orders' || tableName === 'users');
    return scoped.flatMap(({ primaryKey }) => primaryKey.map(leadOf));
  }
  if (request.tableName === 'profiles') return [];
  const [start, end] = [request.inclusiveStartPrimaryKey, request.exclusiveEndPrimaryKey].map(leadOf);
  return start === end ? [start] : ['a range over several tenants'];
}

describe.each([
  ['a plain server', {}],
  ['an awkward server', { awkward: 5 }],
])("one tenant with the others' cursors and ids, on %s", (_, options) => {
  const shop = shareShop(options);

  it('gets all of its own rows and no others, and asks the server for no others', async () => {
    const [open, guarded] = [await shop.open(OPEN), await shop.open(GUARDED)];
    const tokens = await collectTokens(shop, open, guarded);
    const claim = fc.oneof(fc.constantFrom(...USERS), fc.subarray(USERS, { maxLength: 3 }));
    const seen = { rows: 0, reads: 0, compared: 0, codes: new Set() };

    const property = fc.asyncProperty(claim, requests(tokens), async (sub, { field, query, variables }) => {
      const mine = [sub].flat();
      shop.takeReads();
      const answer = await guarded.query(query, variables, await bearer({ sub }));
      const [owners, asked] = [ownersIn(answer.data), shop.takeReads().flatMap(ownersAskedFor)];
      expect([...owners, ...asked].filter((owner) => !mine.includes(owner))).toEqual([]);
      for (const code of codesOf(answer)) seen.codes.add(code);
      seen.rows += owners.length;
      seen.reads += asked.length;
      if (!field || answer.errors) return;

      // With no rules, the same page comes from a filter on the owner.
      const owned = { and: [{ [CONNECTIONS[field].lead]: { in: mine } }, variables.filter ?? {}] };
      const expected = await open.query(query, { ...variables, filter: owned });
      const resumes = [variables.after, variables.before].some(
        (one) => tokens.cursors[field].indexOf(one) >= ORDERS.length,
      );
      if (resumes) expect(answer.data.page.totalCount).toBe(expected.data.page.totalCount);
      else expect(answer.data).toEqual(expected.data);
      seen.compared++;
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });

    expect([...seen.codes].sort()).toEqual(['BAD_CURSOR', 'FORBIDDEN']);
    expect(Math.min(seen.rows, seen.reads, 10 * seen.compared)).toBeGreaterThan(300);
  });
});
