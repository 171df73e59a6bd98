// The tables that the benchmarks read, and the queries that they have in common.
import type { TablestoreClient } from '../../src/client/index.js';
import { type Requests, VARIANTS } from './load.js';
import type { ServerName, ServerSpec } from './servers.js';

export const USERS = 400;
export const ORDERS_PER_USER = 25;
const STATUSES = ['new', 'paid', 'packed', 'shipped', 'done'];
const CITIES = ['Berlin', 'Austin', '杭州', 'Lagos'];

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
export const userId = (user: number): string => `u${String(user).padStart(4, '0')}`;

export const ORDER_KEY = [
  { name: 'user_id', type: 'STRING' },
  { name: 'order_id', type: 'INTEGER' },
] as const;

export const ORDER_COLUMNS = [
  { name: 'status', type: 'STRING' },
  { name: 'amount', type: 'DOUBLE' },
  { name: 'items', type: 'INTEGER' },
  { name: 'gift', type: 'BOOLEAN' },
  { name: 'sku', type: 'STRING' },
  { name: 'city', type: 'STRING' },
  { name: 'note', type: 'STRING' },
  { name: 'created_at', type: 'INTEGER' },
] as const;

/** An order has two key columns and eight attributes, and takes about 350 bytes on the wire. */
export async function seedShop(client: TablestoreClient): Promise<void> {
  await client.createTable({ name: 'users', key: [ORDER_KEY[0]], columns: [{ name: 'name', type: 'STRING' }] });
  await client.createTable({
    name: 'orders',
    key: ORDER_KEY,
    columns: ORDER_COLUMNS,
    indexes: [{ name: 'orders_by_status', key: ['status'] }],
  });
  await client.batchWriteRow(
    'users',
    range(USERS).map((user) => ({ key: { user_id: userId(user) }, columns: { name: `Customer ${user}` } })),
  );
  await client.batchWriteRow(
    'orders',
    range(USERS * ORDERS_PER_USER).map((order) => ({
      key: { user_id: userId(order % USERS), order_id: BigInt(1_000_000 + order) },
      columns: {
        status: STATUSES[Math.floor(order / USERS + order) % STATUSES.length],
        amount: ((order * 7919) % 50_000) / 100,
        items: BigInt(1 + (order % 9)),
        gift: order % 3 === 0,
        sku: `S-${order % 997}`,
        city: CITIES[(order % 7) % CITIES.length],
        note: `Door ${order}`,
        created_at: BigInt(1_700_000_000_000 + order * 61_001),
      },
    })),
  );
}

export function seedSearch(client: TablestoreClient): Promise<void> {
  const FIELD_TYPES = { STRING: 'KEYWORD', INTEGER: 'LONG', DOUBLE: 'DOUBLE', BOOLEAN: 'BOOLEAN' } as const;
  const fieldSchemas = [...ORDER_KEY, ...ORDER_COLUMNS].map(({ name, type }) => ({
    fieldName: name,
    fieldType: FIELD_TYPES[type],
    sortAndAgg: true,
    store: true,
  }));
  return client.createSearchIndex('orders', { name: 'orders_search', fieldSchemas });
}

export const SHOP_TABLES = {
  users: { relations: { orders: { table: 'orders', on: { user_id: 'user_id' } } } },
  orders: { relations: { user: { table: 'users', on: { user_id: 'user_id' } } } },
};

export const shopServer = (name: ServerName): ServerSpec => ({ name, config: { tables: SHOP_TABLES } });

export function searchServer(name: ServerName): ServerSpec {
  return { name, config: { tables: { ...SHOP_TABLES, orders: { ...SHOP_TABLES.orders, search: ['orders_search'] } } } };
}

export const ORDER_FIELDS = 'userId orderId status amount items gift sku city note createdAt';
export const FROM = 'range: { from: { userId: $from } }';
const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

/** Requests for `field`, which takes `$size` and `$from`. Each starts at another user. */
export function pages(field: string, size: number): Requests {
  const query = `query Page($size: Int!, $from: String!) { ${field} }`;
  return (serial) => ({ query, variables: { size, from: userId(100 + 3 * (serial % VARIANTS)) } });
}

export const edgesOf = (fields = ORDER_FIELDS): string => `{ edges { cursor node { ${fields} } } ${PAGE_INFO} }`;
export const nodesOf = (fields: string): string => `{ nodes { ${fields} } ${PAGE_INFO} }`;

export const plainPages = (size: number): Requests => pages(`orders(first: $size, ${FROM}) ${edgesOf()}`, size);

export function sortedPages(size: number): Requests {
  const args = 'first: $size, filter: { userId: { gte: $from } }, orderBy: [{ field: amount, order: DESC }]';
  return pages(`ordersSearch(${args}) ${edgesOf()}`, size);
}

export function nestedPages(size: number): Requests {
  const fields = `userId name orders(first: 5) { nodes { ${ORDER_FIELDS} } }`;
  return pages(`users(first: $size, ${FROM}) ${nodesOf(fields)}`, size);
}

/** Each reads one order, of a user whom no update reaches. */
export const ordersByKey: Requests = (serial) => {
  const user = 100 + (serial % VARIANTS);
  return {
    query: `query Row($user: String!, $order: BigInt!) { ordersByKey(userId: $user, orderId: $order) { ${ORDER_FIELDS} } }`,
    variables: { user: userId(user), order: String(1_000_000 + user) },
  };
};
