// The same reads on our typed client, which also checks each answer's MD5 and signature.
import { optionsFromEnvironment, TablestoreClient } from '../../dist/client/index.js';

const client = new TablestoreClient(optionsFromEnvironment());

function toNode({ key, columns }) {
  const node = { userId: key.user_id, orderId: key.order_id?.toString() };
  for (const name in columns) {
    const value = columns[name];
    node[name === 'created_at' ? 'createdAt' : name] = typeof value === 'bigint' ? value.toString() : value;
  }
  return node;
}

export async function readNodes({ name }, { prefix, from, start, direction, columns, status, wanted }) {
  const fromStart = start && { user_id: start[0], ...(start[1] && { order_id: BigInt(start[1]) }) };
  const options = {
    prefix: prefix && { user_id: prefix },
    [direction === 'FORWARD' ? 'start' : 'end']: from && { user_id: from },
    ...(fromStart && { start: fromStart }),
    direction,
    columns,
    filter: status && { column: 'status', op: '=', value: status },
  };
  const nodes = [];
  let resume;
  do {
    const page = await client.getRange(name, { ...options, resume, limit: wanted - nodes.length });
    for (const row of page.rows) nodes.push(toNode(row));
    resume = page.next;
  } while (resume && nodes.length < wanted);
  return { nodes, hasMore: resume !== undefined };
}

export async function readNode({ name }, { userId, orderId }, columns) {
  const row = await client.getRow(
    name,
    { user_id: userId, ...(orderId && { order_id: BigInt(orderId) }) },
    { columns },
  );
  return row && toNode(row);
}

export async function readUsers(ids) {
  const rows = await client.batchGetRow(
    'users',
    ids.map((id) => ({ user_id: id })),
    { columns: ['name'] },
  );
  return rows.map((row) => row && toNode(row));
}

export async function searchNodes({ from, sort, columns, limit }) {
  const query = { type: 'RANGE_QUERY', query: { fieldName: 'user_id', rangeFrom: from, includeLower: true } };
  const sorter = sort.map((fieldSort) => ({ fieldSort }));
  const { hits } = await client.search('orders', 'orders_search', { query, sort: { sorter }, columns, limit });
  return hits.map(({ row }) => toNode(row));
}
