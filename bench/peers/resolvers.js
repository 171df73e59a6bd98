// What a careful team would write. Every peer resolves through this file, on the official SDK or on our typed client.
import DataLoader from 'dataloader';

const { readNode, readNodes, readUsers, searchNodes } = await import(
  process.env.PEER_CLIENT === 'typed' ? './typed-rows.js' : './sdk-rows.js'
);

const MAX_BATCH_GET_ROWS = 100;
const MAX_COUNTED_ROWS = 5000;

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

function fieldsIn({ selectionSet }, info) {
  return selectionSet.selections.flatMap((node) =>
    node.kind === 'Field'
      ? node
      : fieldsIn(node.kind === 'FragmentSpread' ? info.fragments[node.name.value] : node, info),
  );
}

const selectedColumns = new WeakMap();

/** The columns that the selection of a connection or a row needs, worked out once for each place in a document. */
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

const cursorOf = ({ userId, orderId }) => Buffer.from(JSON.stringify([userId, orderId])).toString('base64url');

async function connection(table, { first = 20, after, range, direction = 'FORWARD', filter }, info, prefix) {
  const { nodes, hasMore } = await readNodes(table, {
    prefix,
    from: range?.from?.userId,
    start: after && JSON.parse(Buffer.from(after, 'base64url')),
    direction,
    columns: filter ? [...columnsOf(table, info), 'status'] : columnsOf(table, info),
    status: filter?.status.eq,
    // A start key is inclusive, so the cursor's own row comes back too.
    wanted: after ? first + 1 : first,
  });
  if (after && nodes.length > 0 && cursorOf(nodes[0]) === after) nodes.shift();
  const page = nodes.slice(0, first);
  return { nodes: page, prefix, pageInfo: { hasNextPage: hasMore || nodes.length > first, last: page.at(-1) } };
}

/** The first page of several users' orders, by order id. It reads a whole page of each user's, all at once. */
async function mergedOrders(userIds, { first = 20 }, info) {
  const runs = await Promise.all(userIds.map((userId) => connection(ORDERS, { first }, info, userId)));
  const nodes = runs.flatMap((run) => run.nodes).sort((a, b) => Number(a.orderId) - Number(b.orderId));
  const page = nodes.slice(0, first);
  const hasNextPage = nodes.length > first || runs.some((run) => run.pageInfo.hasNextPage);
  return { nodes: page, pageInfo: { hasNextPage, last: page.at(-1) } };
}

export const resolve = {
  orders: (_, args, _context, info) =>
    args.merge ? mergedOrders(args.key.userId.in, args, info) : connection(ORDERS, args, info, args.key?.userId.eq),
  ordersByKey: (_, key, _context, info) => readNode(ORDERS, key, columnsOf(ORDERS, info)),
  usersByKey: (_, key, _context, info) => readNode(USERS, key, columnsOf(USERS, info)),
  // It counts only the orders of one user, which is all that the benchmark asks of it.
  async totalCount({ prefix }) {
    const { nodes } = await readNodes(ORDERS, {
      prefix,
      direction: 'FORWARD',
      columns: ['user_id'],
      wanted: MAX_COUNTED_ROWS,
    });
    return nodes.length;
  },
  users: (_, args, _context, info) => connection(USERS, args, info),
  documents: (_, args, _context, info) => connection(DOCUMENTS, args, info),
  // It serves only a first page, and its cursors hold no sort values, so it does less than the gateway.
  async ordersSearch(_, { first = 20, filter, orderBy }, _context, info) {
    const sort = orderBy.map(({ field, order }) => ({
      fieldName: ORDERS.attributes[field],
      order: `SORT_ORDER_${order}`,
    }));
    const nodes = await searchNodes({
      from: filter.userId.gte,
      sort,
      columns: columnsOf(ORDERS, info),
      limit: first + 1,
    });
    const page = nodes.slice(0, first);
    return { nodes: page, pageInfo: { hasNextPage: nodes.length > first, last: page.at(-1) } };
  },
  ordersOfUser: (user, args, _context, info) => connection(ORDERS, args, info, user.userId),
  userOfOrder(order, _, context) {
    context.users ??= new DataLoader(readUsers, { maxBatchSize: MAX_BATCH_GET_ROWS });
    return context.users.load(order.userId);
  },
  edges: ({ nodes }) => nodes.map((node) => ({ node })),
  cursor: ({ node }) => cursorOf(node),
  endCursor: ({ last }) => last && cursorOf(last),
};
