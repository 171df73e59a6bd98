// What a careful team would write on the official SDK. Both peers resolve through this file.
import DataLoader from 'dataloader';
import TableStore from 'tablestore';
import { readRange, sdk, sdkKey } from './sdk.js';

const { INF_MIN, INF_MAX, ComparatorType, Long, SingleColumnCondition } = TableStore;
const MAX_BATCH_GET_ROWS = 100;

const USERS = { name: 'users', key: ['user_id'], attributes: { name: 'name' } };
const DOCUMENTS = { name: 'documents', key: ['user_id'], attributes: { body: 'body' } };
const ORDERS = {
  name: 'orders',
  key: ['user_id', 'order_id'],
  attributes: {
    status: 'status',
    amount: 'amount',
    items: 'items',
    gift: 'gift',
    sku: 'sku',
    city: 'city',
    note: 'note',
    createdAt: 'created_at',
  },
};
const FIELD_NAMES = { created_at: 'createdAt' };

function fieldsIn({ selectionSet }, info) {
  return selectionSet.selections.flatMap((node) =>
    node.kind === 'Field'
      ? node
      : fieldsIn(node.kind === 'FragmentSpread' ? info.fragments[node.name.value] : node, info),
  );
}

const selectedColumns = new WeakMap();

/** The columns that a connection's selection needs, worked out once for each place in a document. */
function columnsOf(table, info) {
  const [place] = info.fieldNodes;
  if (!selectedColumns.has(place)) {
    const rowFields = (field) =>
      fieldsIn(field, info).flatMap((child) =>
        ['edges', 'node', 'nodes'].includes(child.name.value) ? rowFields(child) : child.name.value,
      );
    const attributes = info.fieldNodes.flatMap(rowFields).flatMap((field) => table.attributes[field] ?? []);
    selectedColumns.set(place, [...new Set([table.key[0], ...attributes])]);
  }
  return selectedColumns.get(place);
}

// The SDK's toString divides digit by digit, so it is kept for the integers that need it.
function decimal(int64) {
  const number = int64.toNumber();
  return Number.isSafeInteger(number) ? String(number) : int64.toString();
}

function toNode({ primaryKey, attributes }) {
  const node = { userId: primaryKey[0].value, orderId: primaryKey[1] && decimal(primaryKey[1].value) };
  for (const { columnName, columnValue } of attributes) {
    node[FIELD_NAMES[columnName] ?? columnName] = typeof columnValue === 'object' ? decimal(columnValue) : columnValue;
  }
  return node;
}

const cursorOf = ({ userId, orderId }) => Buffer.from(JSON.stringify([userId, orderId])).toString('base64url');

function keyOfCursor(cursor) {
  const [userId, orderId] = JSON.parse(Buffer.from(cursor, 'base64url'));
  return [userId, orderId && Long.fromString(orderId)];
}

async function connection(table, { first = 20, after, range, direction = 'FORWARD', filter }, info, prefix) {
  const low = sdkKey(table.key, prefix ?? [range?.from?.userId], INF_MIN);
  const high = sdkKey(table.key, prefix ?? [], INF_MAX);
  const [start, end] = direction === 'FORWARD' ? [low, high] : [high, low];
  const request = {
    tableName: table.name,
    direction,
    inclusiveStartPrimaryKey: after ? sdkKey(table.key, keyOfCursor(after)) : start,
    exclusiveEndPrimaryKey: end,
    columnsToGet: filter ? [...columnsOf(table, info), 'status'] : columnsOf(table, info),
    columnFilter: filter && new SingleColumnCondition('status', filter.status.eq, ComparatorType.EQUAL, false),
  };
  // A start key is inclusive, so the cursor's own row comes back too.
  const { rows, hasMore } = await readRange(request, after ? first + 1 : first);
  const nodes = rows.map(toNode);
  if (after && nodes.length > 0 && cursorOf(nodes[0]) === after) nodes.shift();
  const page = nodes.slice(0, first);
  return { nodes: page, pageInfo: { hasNextPage: hasMore || nodes.length > first, last: page.at(-1) } };
}

async function loadUsers(ids) {
  const primaryKey = ids.map((id) => sdkKey(USERS.key, [id]));
  const { tables } = await sdk.batchGetRow({ tables: [{ tableName: USERS.name, primaryKey, columnsToGet: ['name'] }] });
  return tables[0].map((row) => (row.isOk ? row.primaryKey && toNode(row) : new Error(row.errorMessage)));
}

export const resolve = {
  orders: (_, args, _context, info) => connection(ORDERS, args, info),
  users: (_, args, _context, info) => connection(USERS, args, info),
  documents: (_, args, _context, info) => connection(DOCUMENTS, args, info),
  ordersOfUser: (user, args, _context, info) => connection(ORDERS, args, info, [user.userId]),
  userOfOrder(order, _, context) {
    context.users ??= new DataLoader(loadUsers, { maxBatchSize: MAX_BATCH_GET_ROWS });
    return context.users.load(order.userId);
  },
  edges: ({ nodes }) => nodes.map((node) => ({ node })),
  cursor: ({ node }) => cursorOf(node),
  endCursor: ({ last }) => last && cursorOf(last),
};
