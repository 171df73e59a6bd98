// The official SDK under Pothos and Yoga.
import { createServer } from 'node:http';
import SchemaBuilder from '@pothos/core';
import { createYoga } from 'graphql-yoga';
import { resolve } from './resolvers.js';
import { updateOrder } from './writes.js';

const builder = new SchemaBuilder({});

const Direction = builder.enumType('Direction', { values: ['FORWARD', 'BACKWARD'] });
const Bound = builder.inputType('Bound', { fields: (t) => ({ userId: t.string({ required: true }) }) });
const KeyRange = builder.inputType('KeyRange', { fields: (t) => ({ from: t.field({ type: Bound }) }) });
const Choice = builder.inputType('Choice', { fields: (t) => ({ eq: t.string(), in: t.stringList() }) });
const KeyCondition = builder.inputType('KeyCondition', { fields: (t) => ({ userId: t.field({ type: Choice }) }) });
const Int64 = builder.scalarType('BigInt', { serialize: String, parseValue: String });
const Equals = builder.inputType('Equals', { fields: (t) => ({ eq: t.string({ required: true }) }) });
const Filter = builder.inputType('Filter', { fields: (t) => ({ status: t.field({ type: Equals, required: true }) }) });

const AtLeast = builder.inputType('AtLeast', { fields: (t) => ({ gte: t.string({ required: true }) }) });
const SearchFilter = builder.inputType('SearchFilter', { fields: (t) => ({ userId: t.field({ type: AtLeast }) }) });
const SearchField = builder.enumType('SearchField', { values: ['amount', 'createdAt'] });
const SortOrder = builder.enumType('SortOrder', { values: ['ASC', 'DESC'] });
const SearchOrder = builder.inputType('SearchOrder', {
  fields: (t) => ({ field: t.field({ type: SearchField }), order: t.field({ type: SortOrder }) }),
});

const PageInfo = builder.objectRef('PageInfo').implement({
  fields: (t) => ({ hasNextPage: t.exposeBoolean('hasNextPage'), endCursor: t.string({ resolve: resolve.endCursor }) }),
});

function connectionOf(Row) {
  const Edge = builder.objectRef(`${Row.name}Edge`).implement({
    fields: (t) => ({ cursor: t.string({ resolve: resolve.cursor }), node: t.expose('node', { type: Row }) }),
  });
  return builder.objectRef(`${Row.name}Connection`).implement({
    fields: (t) => ({
      edges: t.field({ type: [Edge], resolve: resolve.edges }),
      nodes: t.expose('nodes', { type: [Row] }),
      pageInfo: t.expose('pageInfo', { type: PageInfo }),
    }),
  });
}

const [Order, User, Document] = ['Order', 'User', 'Document'].map((name) => builder.objectRef(name));
const [Orders, Users, Documents] = [Order, User, Document].map(connectionOf);

const pageArgs = (t) => ({ first: t.arg.int(), after: t.arg.string(), direction: t.arg({ type: Direction }) });
const rootArgs = (t) => ({ ...pageArgs(t), range: t.arg({ type: KeyRange }) });
const strings = (t, ...names) => Object.fromEntries(names.map((name) => [name, t.exposeString(name)]));

Order.implement({
  fields: (t) => ({
    ...strings(t, 'userId', 'orderId', 'status', 'items', 'sku', 'city', 'note', 'createdAt'),
    amount: t.exposeFloat('amount'),
    gift: t.exposeBoolean('gift'),
    user: t.field({ type: User, resolve: resolve.userOfOrder }),
  }),
});
User.implement({
  fields: (t) => ({
    ...strings(t, 'userId', 'name'),
    orders: t.field({ type: Orders, args: pageArgs(t), resolve: resolve.ordersOfUser }),
  }),
});
builder.objectField(Orders, 'totalCount', (t) => t.int({ resolve: resolve.totalCount }));
Document.implement({ fields: (t) => strings(t, 'userId', 'body') });

builder.queryType({
  fields: (t) => ({
    orders: t.field({
      type: Orders,
      args: {
        ...rootArgs(t),
        filter: t.arg({ type: Filter }),
        key: t.arg({ type: KeyCondition }),
        merge: t.arg.boolean(),
      },
      resolve: resolve.orders,
    }),
    ordersByKey: t.field({
      type: Order,
      args: { userId: t.arg.string(), orderId: t.arg({ type: Int64 }) },
      resolve: resolve.ordersByKey,
    }),
    usersByKey: t.field({ type: User, args: { userId: t.arg.string() }, resolve: resolve.usersByKey }),
    ordersSearch: t.field({
      type: Orders,
      args: { first: t.arg.int(), filter: t.arg({ type: SearchFilter }), orderBy: t.arg({ type: [SearchOrder] }) },
      resolve: resolve.ordersSearch,
    }),
    users: t.field({ type: Users, args: rootArgs(t), resolve: resolve.users }),
    documents: t.field({ type: Documents, args: rootArgs(t), resolve: resolve.documents }),
  }),
});

const inputOf = (name, types) => ({
  required: true,
  type: builder.inputType(name, {
    fields: (t) =>
      Object.fromEntries(Object.entries(types).map(([field, type]) => [field, t.field({ type, required: true })])),
  }),
});
const OrderPayload = builder
  .objectRef('OrderPayload')
  .implement({ fields: (t) => ({ node: t.expose('node', { type: Order }) }) });
const key = inputOf('OrdersKey', { userId: 'String', orderId: 'String' });
const input = inputOf('UpdateOrdersInput', { status: 'String', note: 'String' });
const expected = inputOf('Expected', { sku: Equals });
builder.mutationType({
  fields: (t) => ({
    updateOrders: t.field({
      type: OrderPayload,
      args: { key: t.arg(key), input: t.arg(input), if: t.arg(expected) },
      resolve: updateOrder,
    }),
  }),
});

const yoga = createYoga({
  schema: builder.toSchema(),
  healthCheckEndpoint: '/readyz',
  logging: false,
  graphiql: false,
  cors: false,
});
createServer(yoga).listen(Number(process.argv[2]), '127.0.0.1');
