// The official SDK under Fastify and Mercurius, which compiles each query with graphql-jit.
import Fastify from 'fastify';
import mercurius from 'mercurius';
import { resolve } from './resolvers.js';
import { copyOrder, updateOrder } from './writes.js';

const ROWS = ['Order', 'User', 'Document'];
const PAGE_ARGS = 'first: Int, after: String, direction: Direction';

const connectionOf = (row) => `
  type ${row}Edge { cursor: String!, node: ${row}! }
  type ${row}Connection { edges: [${row}Edge!]!, nodes: [${row}!]!, pageInfo: PageInfo! }`;

const schema = `
  scalar BigInt
  enum Direction { FORWARD, BACKWARD }
  input Bound { userId: String! }
  input KeyRange { from: Bound }
  input Choice { eq: String, in: [String!] }
  input KeyCondition { userId: Choice! }
  input Equals { eq: String! }
  input Filter { status: Equals! }
  input AtLeast { gte: String! }
  input SearchFilter { userId: AtLeast! }
  enum SearchField { amount, createdAt }
  enum SortOrder { ASC, DESC }
  input SearchOrder { field: SearchField!, order: SortOrder! }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type Order {
    userId: String!, orderId: String!, status: String, amount: Float, items: String, gift: Boolean
    sku: String, city: String, note: String, createdAt: String, user: User
  }
  type User { userId: String!, name: String, orders(${PAGE_ARGS}): OrderConnection }
  type Document { userId: String!, body: String }
  ${ROWS.map(connectionOf).join('')}
  extend type OrderConnection { totalCount: Int }
  input OrdersKey { userId: String!, orderId: String! }
  input UpdateOrdersInput { status: String!, note: String! }
  input Expected { sku: Equals! }
  type OrderPayload { node: Order }
  type Mutation {
    updateOrders(key: OrdersKey!, input: UpdateOrdersInput!, if: Expected!): OrderPayload
    copyOrder(userId: String!, orderId: BigInt!, copies: Int!): Int
  }
  type Query {
    orders(${PAGE_ARGS}, range: KeyRange, filter: Filter, key: KeyCondition, merge: Boolean): OrderConnection
    ordersByKey(userId: String!, orderId: BigInt!): Order
    usersByKey(userId: String!): User
    ordersSearch(first: Int, filter: SearchFilter!, orderBy: [SearchOrder!]!): OrderConnection
    users(${PAGE_ARGS}, range: KeyRange): UserConnection
    documents(${PAGE_ARGS}, range: KeyRange): DocumentConnection
  }`;

const resolvers = {
  Query: {
    orders: resolve.orders,
    ordersByKey: resolve.ordersByKey,
    usersByKey: resolve.usersByKey,
    ordersSearch: resolve.ordersSearch,
    users: resolve.users,
    documents: resolve.documents,
  },
  Mutation: { updateOrders: updateOrder, copyOrder },
  Order: { user: resolve.userOfOrder },
  User: { orders: resolve.ordersOfUser },
  PageInfo: { endCursor: resolve.endCursor },
};
for (const row of ROWS) {
  resolvers[`${row}Connection`] = { edges: resolve.edges };
  resolvers[`${row}Edge`] = { cursor: resolve.cursor };
}
resolvers.OrderConnection.totalCount = resolve.totalCount;

const app = Fastify({ logger: false });
app.register(mercurius, { schema, resolvers, jit: 1 });
app.get('/readyz', () => 'ready');
await app.listen({ port: Number(process.argv[2]), host: '127.0.0.1' });
