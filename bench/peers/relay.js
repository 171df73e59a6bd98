// The least that any gateway must do: sign the call, check the answer and pass its bytes on. It speaks no GraphQL.
import { createServer } from 'node:http';
import { optionsFromEnvironment } from '../../dist/client/index.js';
import { searchEncoded } from '../../dist/client/search.js';
import { Transport } from '../../dist/client/transport/transport.js';
import { encodeKey } from '../../dist/protocol/plain-buffer.js';
import { INF_MAX, INF_MIN } from '../../dist/protocol/values.js';

const ORDERS_OF_USER = 5;
const KEYS = { users: [{ name: 'user_id' }], orders: [{ name: 'user_id' }, { name: 'order_id' }] };
const transport = new Transport(optionsFromEnvironment());

async function read(tableName, from, until, limit, columnsToGet) {
  const { rows } = await transport.call('GetRange', {
    tableName,
    direction: 'FORWARD',
    inclusiveStartPrimaryKey: encodeKey(KEYS[tableName], [from], INF_MIN),
    exclusiveEndPrimaryKey: encodeKey(KEYS[tableName], until, INF_MAX),
    maxVersions: 1,
    limit,
    columnsToGet,
  });
  return rows;
}

async function search(rangeFrom, limit) {
  const query = { type: 'RANGE_QUERY', query: { fieldName: 'user_id', rangeFrom, includeLower: true } };
  const sort = { sorter: [{ fieldSort: { fieldName: 'amount', order: 'SORT_ORDER_DESC' } }] };
  const { hits } = await searchEncoded(
    transport,
    'orders',
    'orders_search',
    { query, sort, limit, columns: 'index' },
    {},
  );
  return Buffer.concat(hits.map(({ row }) => row));
}

async function readOrder(user, order) {
  const primaryKey = encodeKey(KEYS.orders, [user, BigInt(order)]);
  return (await transport.call('GetRow', { tableName: 'orders', primaryKey, maxVersions: 1 })).row;
}

/** The calls that the benchmark's query would need. */
async function answer({ query, variables: { size, from, user, order } }) {
  if (query.includes('ordersByKey(')) return readOrder(user, order);
  if (query.includes('ordersSearch(')) return search(from, size + 1);
  if (!query.includes('users(')) return read('orders', from, [], size, query.includes('sku') ? undefined : ['status']);
  const users = await read('users', from, [], size);
  const ids = Array.from({ length: size }, (_, at) => `u${String(Number(from.slice(1)) + at).padStart(4, '0')}`);
  return Buffer.concat([users, ...(await Promise.all(ids.map((id) => read('orders', id, [id], ORDERS_OF_USER))))]);
}

createServer((request, response) => {
  let body = '';
  request.on('data', (chunk) => {
    body += chunk;
  });
  request.on('end', async () => response.end(body ? await answer(JSON.parse(body)) : 'ready'));
}).listen(Number(process.argv[2]), '127.0.0.1');
