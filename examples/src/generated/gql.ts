/* eslint-disable */
import * as types from './graphql';
import type { TypedDocumentNode as DocumentNode } from '@graphql-typed-document-node/core';

/**
 * Map of all GraphQL operations in the project.
 *
 * This map has several performance disadvantages:
 * 1. It is not tree-shakeable, so it will include all operations in the project.
 * 2. It is not minifiable, so the string of a GraphQL query will be multiple times inside the bundle.
 * 3. It does not support dead code elimination, so it will add unused operations.
 *
 * Therefore it is highly recommended to use the babel or swc plugin for production.
 * Learn more about it here: https://the-guild.dev/graphql/codegen/plugins/presets/preset-client#reducing-bundle-size
 */
type Documents = {
    "\n  query Sales($filter: OrdersSearchFilter, $timeZone: String) {\n    ordersSearch(filter: $filter) {\n      aggregate { count sum { amount } }\n      groups(by: createdAt, every: DAY, timeZone: $timeZone) { key sum { amount } }\n    }\n  }\n": typeof types.SalesDocument,
    "\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n": typeof types.VersionsDocument,
    "\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n": typeof types.DevicesDocument,
    "\n  query Rooms {\n    rooms { nodes { id roomId title } }\n  }\n": typeof types.RoomsDocument,
    "\n  query Messages($roomId: String!, $before: String) {\n    messages(key: { roomId: { eq: $roomId } }, last: 30, before: $before) {\n      list places\n      nodes { ...Message }\n      pageInfo { hasPreviousPage startCursor }\n    }\n  }\n": typeof types.MessagesDocument,
    "\n  subscription MessageChanges($list: String, $since: String) {\n    messagesChanges(list: $list, since: $since) { places node { ...Message } }\n  }\n": typeof types.MessageChangesDocument,
    "\n  fragment Message on MessagesRow {\n    id messageId authorId sentAt text\n    author { id name }\n  }\n": typeof types.MessageFragmentDoc,
    "\n  mutation SendMessage($input: SendMessageInput!, $idempotencyKey: String, $lists: [String!]) {\n    sendMessage(input: $input, idempotencyKey: $idempotencyKey) { places(lists: $lists) node { ...Message } }\n  }\n": typeof types.SendMessageDocument,
    "\n  query AllOrders($statuses: [OrdersStatus!], $filter: OrdersFilter, $direction: Direction, $after: String) {\n    orders: ordersByStatus(\n      key: { status: { in: $statuses } }, merge: true, filter: $filter, direction: $direction, first: 25, after: $after\n    ) {\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": typeof types.AllOrdersDocument,
    "\n  query CustomerOrders($key: OrdersKeyCondition, $after: String) {\n    orders(key: $key, direction: BACKWARD, first: 25, after: $after) {\n      places\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": typeof types.CustomerOrdersDocument,
    "\n  fragment Order on OrdersRow {\n    id userId orderId createdAt status quantity amount note\n    user { id name city }\n    product { id name price }\n  }\n": typeof types.OrderFragmentDoc,
    "\n  mutation CancelOrder($key: OrdersKey!, $lists: [String!]) {\n    cancelOrder(key: $key) { places(lists: $lists) node { id status } }\n  }\n": typeof types.CancelOrderDocument,
    "\n  mutation MarkPaid($key: OrdersKey!, $amount: Float!, $lists: [String!]) {\n    markPaid(key: $key, input: { amount: $amount }) { places(lists: $lists) node { id status amount } }\n  }\n": typeof types.MarkPaidDocument,
    "\n  query Products {\n    products(first: 100) { nodes { id productId name price } }\n  }\n": typeof types.ProductsDocument,
    "\n  mutation PlaceOrder($productId: String!, $quantity: Int!, $note: String, $idempotencyKey: String, $lists: [String!]) {\n    placeOrder(productId: $productId, quantity: $quantity, note: $note, idempotencyKey: $idempotencyKey) {\n      places(lists: $lists)\n      node { ...Order }\n    }\n  }\n": typeof types.PlaceOrderDocument,
    "\n  query Search($text: String, $filter: OrdersSearchFilter, $orderBy: [OrdersSearchOrder!], $after: String) {\n    orders: ordersSearch(text: $text, filter: $filter, orderBy: $orderBy, first: 25, after: $after) {\n      edges { node { ...Order } highlights { parts { text matched } } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": typeof types.SearchDocument,
    "\n  query Facets($text: String, $ofStatus: OrdersSearchFilter, $ofProduct: OrdersSearchFilter) {\n    statuses: ordersSearch(text: $text, filter: $ofProduct) { totalCount groups(by: status) { key count } }\n    products: ordersSearch(text: $text, filter: $ofStatus) { totalCount groups(by: productId) { key count } }\n  }\n": typeof types.FacetsDocument,
};
const documents: Documents = {
    "\n  query Sales($filter: OrdersSearchFilter, $timeZone: String) {\n    ordersSearch(filter: $filter) {\n      aggregate { count sum { amount } }\n      groups(by: createdAt, every: DAY, timeZone: $timeZone) { key sum { amount } }\n    }\n  }\n": types.SalesDocument,
    "\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n": types.VersionsDocument,
    "\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n": types.DevicesDocument,
    "\n  query Rooms {\n    rooms { nodes { id roomId title } }\n  }\n": types.RoomsDocument,
    "\n  query Messages($roomId: String!, $before: String) {\n    messages(key: { roomId: { eq: $roomId } }, last: 30, before: $before) {\n      list places\n      nodes { ...Message }\n      pageInfo { hasPreviousPage startCursor }\n    }\n  }\n": types.MessagesDocument,
    "\n  subscription MessageChanges($list: String, $since: String) {\n    messagesChanges(list: $list, since: $since) { places node { ...Message } }\n  }\n": types.MessageChangesDocument,
    "\n  fragment Message on MessagesRow {\n    id messageId authorId sentAt text\n    author { id name }\n  }\n": types.MessageFragmentDoc,
    "\n  mutation SendMessage($input: SendMessageInput!, $idempotencyKey: String, $lists: [String!]) {\n    sendMessage(input: $input, idempotencyKey: $idempotencyKey) { places(lists: $lists) node { ...Message } }\n  }\n": types.SendMessageDocument,
    "\n  query AllOrders($statuses: [OrdersStatus!], $filter: OrdersFilter, $direction: Direction, $after: String) {\n    orders: ordersByStatus(\n      key: { status: { in: $statuses } }, merge: true, filter: $filter, direction: $direction, first: 25, after: $after\n    ) {\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": types.AllOrdersDocument,
    "\n  query CustomerOrders($key: OrdersKeyCondition, $after: String) {\n    orders(key: $key, direction: BACKWARD, first: 25, after: $after) {\n      places\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": types.CustomerOrdersDocument,
    "\n  fragment Order on OrdersRow {\n    id userId orderId createdAt status quantity amount note\n    user { id name city }\n    product { id name price }\n  }\n": types.OrderFragmentDoc,
    "\n  mutation CancelOrder($key: OrdersKey!, $lists: [String!]) {\n    cancelOrder(key: $key) { places(lists: $lists) node { id status } }\n  }\n": types.CancelOrderDocument,
    "\n  mutation MarkPaid($key: OrdersKey!, $amount: Float!, $lists: [String!]) {\n    markPaid(key: $key, input: { amount: $amount }) { places(lists: $lists) node { id status amount } }\n  }\n": types.MarkPaidDocument,
    "\n  query Products {\n    products(first: 100) { nodes { id productId name price } }\n  }\n": types.ProductsDocument,
    "\n  mutation PlaceOrder($productId: String!, $quantity: Int!, $note: String, $idempotencyKey: String, $lists: [String!]) {\n    placeOrder(productId: $productId, quantity: $quantity, note: $note, idempotencyKey: $idempotencyKey) {\n      places(lists: $lists)\n      node { ...Order }\n    }\n  }\n": types.PlaceOrderDocument,
    "\n  query Search($text: String, $filter: OrdersSearchFilter, $orderBy: [OrdersSearchOrder!], $after: String) {\n    orders: ordersSearch(text: $text, filter: $filter, orderBy: $orderBy, first: 25, after: $after) {\n      edges { node { ...Order } highlights { parts { text matched } } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": types.SearchDocument,
    "\n  query Facets($text: String, $ofStatus: OrdersSearchFilter, $ofProduct: OrdersSearchFilter) {\n    statuses: ordersSearch(text: $text, filter: $ofProduct) { totalCount groups(by: status) { key count } }\n    products: ordersSearch(text: $text, filter: $ofStatus) { totalCount groups(by: productId) { key count } }\n  }\n": types.FacetsDocument,
};

/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 *
 *
 * @example
 * ```ts
 * const query = graphql(`query GetUser($id: ID!) { user(id: $id) { name } }`);
 * ```
 *
 * The query argument is unknown!
 * Please regenerate the types.
 */
export function graphql(source: string): unknown;

/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Sales($filter: OrdersSearchFilter, $timeZone: String) {\n    ordersSearch(filter: $filter) {\n      aggregate { count sum { amount } }\n      groups(by: createdAt, every: DAY, timeZone: $timeZone) { key sum { amount } }\n    }\n  }\n"): (typeof documents)["\n  query Sales($filter: OrdersSearchFilter, $timeZone: String) {\n    ordersSearch(filter: $filter) {\n      aggregate { count sum { amount } }\n      groups(by: createdAt, every: DAY, timeZone: $timeZone) { key sum { amount } }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n"): (typeof documents)["\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n"): (typeof documents)["\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Rooms {\n    rooms { nodes { id roomId title } }\n  }\n"): (typeof documents)["\n  query Rooms {\n    rooms { nodes { id roomId title } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Messages($roomId: String!, $before: String) {\n    messages(key: { roomId: { eq: $roomId } }, last: 30, before: $before) {\n      list places\n      nodes { ...Message }\n      pageInfo { hasPreviousPage startCursor }\n    }\n  }\n"): (typeof documents)["\n  query Messages($roomId: String!, $before: String) {\n    messages(key: { roomId: { eq: $roomId } }, last: 30, before: $before) {\n      list places\n      nodes { ...Message }\n      pageInfo { hasPreviousPage startCursor }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  subscription MessageChanges($list: String, $since: String) {\n    messagesChanges(list: $list, since: $since) { places node { ...Message } }\n  }\n"): (typeof documents)["\n  subscription MessageChanges($list: String, $since: String) {\n    messagesChanges(list: $list, since: $since) { places node { ...Message } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  fragment Message on MessagesRow {\n    id messageId authorId sentAt text\n    author { id name }\n  }\n"): (typeof documents)["\n  fragment Message on MessagesRow {\n    id messageId authorId sentAt text\n    author { id name }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  mutation SendMessage($input: SendMessageInput!, $idempotencyKey: String, $lists: [String!]) {\n    sendMessage(input: $input, idempotencyKey: $idempotencyKey) { places(lists: $lists) node { ...Message } }\n  }\n"): (typeof documents)["\n  mutation SendMessage($input: SendMessageInput!, $idempotencyKey: String, $lists: [String!]) {\n    sendMessage(input: $input, idempotencyKey: $idempotencyKey) { places(lists: $lists) node { ...Message } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query AllOrders($statuses: [OrdersStatus!], $filter: OrdersFilter, $direction: Direction, $after: String) {\n    orders: ordersByStatus(\n      key: { status: { in: $statuses } }, merge: true, filter: $filter, direction: $direction, first: 25, after: $after\n    ) {\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"): (typeof documents)["\n  query AllOrders($statuses: [OrdersStatus!], $filter: OrdersFilter, $direction: Direction, $after: String) {\n    orders: ordersByStatus(\n      key: { status: { in: $statuses } }, merge: true, filter: $filter, direction: $direction, first: 25, after: $after\n    ) {\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query CustomerOrders($key: OrdersKeyCondition, $after: String) {\n    orders(key: $key, direction: BACKWARD, first: 25, after: $after) {\n      places\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"): (typeof documents)["\n  query CustomerOrders($key: OrdersKeyCondition, $after: String) {\n    orders(key: $key, direction: BACKWARD, first: 25, after: $after) {\n      places\n      edges { node { ...Order } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  fragment Order on OrdersRow {\n    id userId orderId createdAt status quantity amount note\n    user { id name city }\n    product { id name price }\n  }\n"): (typeof documents)["\n  fragment Order on OrdersRow {\n    id userId orderId createdAt status quantity amount note\n    user { id name city }\n    product { id name price }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  mutation CancelOrder($key: OrdersKey!, $lists: [String!]) {\n    cancelOrder(key: $key) { places(lists: $lists) node { id status } }\n  }\n"): (typeof documents)["\n  mutation CancelOrder($key: OrdersKey!, $lists: [String!]) {\n    cancelOrder(key: $key) { places(lists: $lists) node { id status } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  mutation MarkPaid($key: OrdersKey!, $amount: Float!, $lists: [String!]) {\n    markPaid(key: $key, input: { amount: $amount }) { places(lists: $lists) node { id status amount } }\n  }\n"): (typeof documents)["\n  mutation MarkPaid($key: OrdersKey!, $amount: Float!, $lists: [String!]) {\n    markPaid(key: $key, input: { amount: $amount }) { places(lists: $lists) node { id status amount } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Products {\n    products(first: 100) { nodes { id productId name price } }\n  }\n"): (typeof documents)["\n  query Products {\n    products(first: 100) { nodes { id productId name price } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  mutation PlaceOrder($productId: String!, $quantity: Int!, $note: String, $idempotencyKey: String, $lists: [String!]) {\n    placeOrder(productId: $productId, quantity: $quantity, note: $note, idempotencyKey: $idempotencyKey) {\n      places(lists: $lists)\n      node { ...Order }\n    }\n  }\n"): (typeof documents)["\n  mutation PlaceOrder($productId: String!, $quantity: Int!, $note: String, $idempotencyKey: String, $lists: [String!]) {\n    placeOrder(productId: $productId, quantity: $quantity, note: $note, idempotencyKey: $idempotencyKey) {\n      places(lists: $lists)\n      node { ...Order }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Search($text: String, $filter: OrdersSearchFilter, $orderBy: [OrdersSearchOrder!], $after: String) {\n    orders: ordersSearch(text: $text, filter: $filter, orderBy: $orderBy, first: 25, after: $after) {\n      edges { node { ...Order } highlights { parts { text matched } } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"): (typeof documents)["\n  query Search($text: String, $filter: OrdersSearchFilter, $orderBy: [OrdersSearchOrder!], $after: String) {\n    orders: ordersSearch(text: $text, filter: $filter, orderBy: $orderBy, first: 25, after: $after) {\n      edges { node { ...Order } highlights { parts { text matched } } }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Facets($text: String, $ofStatus: OrdersSearchFilter, $ofProduct: OrdersSearchFilter) {\n    statuses: ordersSearch(text: $text, filter: $ofProduct) { totalCount groups(by: status) { key count } }\n    products: ordersSearch(text: $text, filter: $ofStatus) { totalCount groups(by: productId) { key count } }\n  }\n"): (typeof documents)["\n  query Facets($text: String, $ofStatus: OrdersSearchFilter, $ofProduct: OrdersSearchFilter) {\n    statuses: ordersSearch(text: $text, filter: $ofProduct) { totalCount groups(by: status) { key count } }\n    products: ordersSearch(text: $text, filter: $ofStatus) { totalCount groups(by: productId) { key count } }\n  }\n"];

export function graphql(source: string) {
  return (documents as any)[source] ?? {};
}

export type DocumentType<TDocumentNode extends DocumentNode<any, any>> = TDocumentNode extends DocumentNode<  infer TType,  any>  ? TType  : never;