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
    "\n  query Rooms {\n    rooms { nodes { id roomId title topic } }\n  }\n": typeof types.RoomsDocument,
    "\n  query Messages($roomId: String!, $before: String) {\n    roomsByKey(roomId: $roomId) {\n      id\n      messages(last: 30, before: $before) {\n        nodes { ...Message }\n        pageInfo { hasPreviousPage startCursor }\n      }\n    }\n  }\n": typeof types.MessagesDocument,
    "\n  fragment Message on MessagesRow {\n    id messageId sentAt text\n    author { id name }\n  }\n": typeof types.MessageFragmentDoc,
    "\n  query Orders($status: String!, $filter: OrdersFilter, $direction: Direction, $after: String) {\n    ordersByStatus(key: { status: { eq: $status } }, filter: $filter, direction: $direction, first: 25, after: $after) {\n      nodes { ...Order }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": typeof types.OrdersDocument,
    "\n  fragment Order on OrdersRow {\n    id orderId createdAt quantity amount note\n    user { id name city }\n    product { id name }\n  }\n": typeof types.OrderFragmentDoc,
    "\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n": typeof types.VersionsDocument,
    "\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n": typeof types.DevicesDocument,
};
const documents: Documents = {
    "\n  query Rooms {\n    rooms { nodes { id roomId title topic } }\n  }\n": types.RoomsDocument,
    "\n  query Messages($roomId: String!, $before: String) {\n    roomsByKey(roomId: $roomId) {\n      id\n      messages(last: 30, before: $before) {\n        nodes { ...Message }\n        pageInfo { hasPreviousPage startCursor }\n      }\n    }\n  }\n": types.MessagesDocument,
    "\n  fragment Message on MessagesRow {\n    id messageId sentAt text\n    author { id name }\n  }\n": types.MessageFragmentDoc,
    "\n  query Orders($status: String!, $filter: OrdersFilter, $direction: Direction, $after: String) {\n    ordersByStatus(key: { status: { eq: $status } }, filter: $filter, direction: $direction, first: 25, after: $after) {\n      nodes { ...Order }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n": types.OrdersDocument,
    "\n  fragment Order on OrdersRow {\n    id orderId createdAt quantity amount note\n    user { id name city }\n    product { id name }\n  }\n": types.OrderFragmentDoc,
    "\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n": types.VersionsDocument,
    "\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n": types.DevicesDocument,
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
export function graphql(source: "\n  query Rooms {\n    rooms { nodes { id roomId title topic } }\n  }\n"): (typeof documents)["\n  query Rooms {\n    rooms { nodes { id roomId title topic } }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Messages($roomId: String!, $before: String) {\n    roomsByKey(roomId: $roomId) {\n      id\n      messages(last: 30, before: $before) {\n        nodes { ...Message }\n        pageInfo { hasPreviousPage startCursor }\n      }\n    }\n  }\n"): (typeof documents)["\n  query Messages($roomId: String!, $before: String) {\n    roomsByKey(roomId: $roomId) {\n      id\n      messages(last: 30, before: $before) {\n        nodes { ...Message }\n        pageInfo { hasPreviousPage startCursor }\n      }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  fragment Message on MessagesRow {\n    id messageId sentAt text\n    author { id name }\n  }\n"): (typeof documents)["\n  fragment Message on MessagesRow {\n    id messageId sentAt text\n    author { id name }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Orders($status: String!, $filter: OrdersFilter, $direction: Direction, $after: String) {\n    ordersByStatus(key: { status: { eq: $status } }, filter: $filter, direction: $direction, first: 25, after: $after) {\n      nodes { ...Order }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"): (typeof documents)["\n  query Orders($status: String!, $filter: OrdersFilter, $direction: Direction, $after: String) {\n    ordersByStatus(key: { status: { eq: $status } }, filter: $filter, direction: $direction, first: 25, after: $after) {\n      nodes { ...Order }\n      pageInfo { hasNextPage endCursor }\n      cost { budgetExhausted }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  fragment Order on OrdersRow {\n    id orderId createdAt quantity amount note\n    user { id name city }\n    product { id name }\n  }\n"): (typeof documents)["\n  fragment Order on OrdersRow {\n    id orderId createdAt quantity amount note\n    user { id name city }\n    product { id name }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n"): (typeof documents)["\n  query Versions($deviceId: String!, $column: String!, $timeRange: TimeRange) {\n    devicesByKey(deviceId: $deviceId, timeRange: $timeRange) {\n      id\n      cells(columns: [$column], maxVersions: 1000) { value timestamp }\n    }\n  }\n"];
/**
 * The graphql function is used to parse GraphQL queries into a document that can be used by GraphQL clients.
 */
export function graphql(source: "\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n"): (typeof documents)["\n  query Devices {\n    devices { nodes { id deviceId name } }\n  }\n"];

export function graphql(source: string) {
  return (documents as any)[source] ?? {};
}

export type DocumentType<TDocumentNode extends DocumentNode<any, any>> = TDocumentNode extends DocumentNode<  infer TType,  any>  ? TType  : never;