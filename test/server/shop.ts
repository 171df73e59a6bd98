import { SignJWT } from 'jose';
import { startInstance } from '../support/stack.js';

export const SECRET = 'a secret of more than thirty-two bytes';
export const JWT = { secretEnv: 'SHOP_JWT_SECRET', issuer: 'shop', audience: 'gateway' };

/** Each name is the start of the next, or its neighbour, so that a range which is slightly too wide shows. */
export const USERS = ['an', 'ann', 'ann\u0000', 'anna', 'bob'];
export const ROOMS = [-1n, 0n, 7n, 2n ** 63n - 1n];

export const ORDERS = USERS.flatMap((userId, user) =>
  Array.from({ length: 12 }, (_, order) => ({
    userId,
    orderId: String(order),
    sellerId: USERS[(user + order) % USERS.length],
    status: order % 3 === 0 ? 'paid' : 'open',
    note: `private note ${order} of ${userId}`,
  })),
);

const text = (name) => ({ name, type: 'STRING' });
const integer = (name) => ({ name, type: 'INTEGER' });

/** `orders` belong to their buyer. `sales` holds the same rows, which belong to their seller. */
export async function startShop(options = {}) {
  const instance = await startInstance(options);
  const { client } = instance;
  const fill = async (definition, rows) => {
    await client.createTable({ maxVersions: 3, ...definition });
    await client.batchWriteRow(definition.name, rows);
  };
  const orders = ORDERS.map(({ userId, orderId, sellerId, status, note }) => ({
    key: { user_id: userId, order_id: BigInt(orderId) },
    columns: { seller_id: sellerId, status, note, margin: 'unlisted' },
  }));
  const ordersTable = (name, indexes) => ({
    name,
    key: [text('user_id'), integer('order_id')],
    columns: [text('seller_id'), text('status')],
    maxVersions: 1,
    indexes: [{ name: `${name}_by_seller`, key: ['seller_id'], columns: ['status'] }, ...indexes],
  });
  await fill(ordersTable('orders', [{ name: 'orders_by_status', key: ['user_id', 'status'], local: true }]), orders);
  await fill(ordersTable('sales', []), orders);
  await fill(
    { name: 'users', key: [text('user_id')] },
    USERS.map((id) => ({ key: { user_id: id }, columns: { name: `name of ${id}` } })),
  );
  await fill(
    { name: 'messages', key: [integer('room_id'), integer('seq')] },
    ROOMS.flatMap((room) => [1n, 2n].map((seq) => ({ key: { room_id: room, seq }, columns: { body: 'hello' } }))),
  );
  await fill(
    { name: 'profiles', key: [text('user_id')] },
    USERS.map((id) => ({ key: { user_id: id } })),
  );
  return instance;
}

const own = { user_id: 'user_id' };
const orderColumns = { seller_id: 'string', status: 'string', note: 'string' };
const people = { buyer: { table: 'users', on: own }, seller: { table: 'users', on: { user_id: 'seller_id' } } };
const dealings = {
  orders: { table: 'orders', on: own },
  sales: { table: 'sales', index: 'sales_by_seller', on: { seller_id: 'user_id' } },
};
const sameKey = { ...own, order_id: 'order_id' };

const TABLES = {
  users: { columns: { name: 'string' }, relations: dealings, access: { claim: 'sub' } },
  profiles: { wide: true, relations: { ...dealings, user: { table: 'users', on: own } }, access: 'public' },
  orders: {
    columns: orderColumns,
    relations: { ...people, sale: { table: 'sales', on: sameKey } },
    access: { claim: 'sub' },
  },
  sales: {
    columns: orderColumns,
    relations: { ...people, order: { table: 'orders', on: sameKey } },
    access: { claim: 'sub', column: 'seller_id' },
  },
  messages: { columns: { body: 'string' }, access: { claim: 'rooms' } },
};

export const GUARDED = { tables: TABLES, auth: { jwt: JWT } };
/** The same tables with no access rules. */
export const OPEN = {
  tables: Object.fromEntries(Object.entries(TABLES).map(([name, { access, ...table }]) => [name, table])),
};

/** What `serve` needs to reach a local Tablestore and to check the shop's tokens. */
export const environmentFor = (endpoint) => ({
  TABLESTORE_ENDPOINT: endpoint,
  TABLESTORE_INSTANCE_NAME: 'local',
  TABLESTORE_ACCESS_KEY_ID: 'local',
  TABLESTORE_ACCESS_KEY_SECRET: 'local',
  [JWT.secretEnv]: SECRET,
});

export async function bearer(claims, { key = Buffer.from(SECRET), ...header } = {}) {
  const exp = Math.floor(Date.now() / 1000) + 3600;
  const token = await new SignJWT({ iss: JWT.issuer, aud: JWT.audience, exp, ...claims })
    .setProtectedHeader({ alg: 'HS256', ...header })
    .sign(key);
  return { authorization: `Bearer ${token}` };
}

export const codesOf = (answer) => [...new Set(answer.errors?.map((error) => error.extensions.code))];

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const repeat = (count, make) => times(count, make).join(' ');
