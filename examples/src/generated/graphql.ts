/* eslint-disable */
import type { TypedDocumentNode as DocumentNode } from '@graphql-typed-document-node/core';
export type Maybe<T> = T | null;
export type InputMaybe<T> = T | null | undefined;
export type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
export type MakeOptional<T, K extends keyof T> = Omit<T, K> & { [SubKey in K]?: Maybe<T[SubKey]> };
export type MakeMaybe<T, K extends keyof T> = Omit<T, K> & { [SubKey in K]: Maybe<T[SubKey]> };
export type MakeEmpty<T extends { [key: string]: unknown }, K extends keyof T> = { [_ in K]?: never };
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
/** All built-in and custom scalars, mapped to their actual values */
export type Scalars = {
  ID: { input: string; output: string; }
  String: { input: string; output: string; }
  Boolean: { input: boolean; output: boolean; }
  Int: { input: number; output: number; }
  Float: { input: number; output: number; }
  /** Bytes, as a string in standard padded base64. */
  Base64: { input: string; output: string; }
  /** A signed 64-bit integer. It is returned as a decimal string, because JavaScript rounds numbers above 2^53. Send a string, or a number up to 2^53 - 1. */
  BigInt: { input: string | number; output: string; }
  /** A cell's value. Its form depends on `type`: a string for STRING, a decimal string for INTEGER, a number for DOUBLE, a boolean for BOOLEAN and a base64 string for BINARY. A DOUBLE that JSON cannot represent is "NaN", "Infinity" or "-Infinity". */
  CellValue: { input: string | number | boolean; output: string | number | boolean; }
  /** An instant. It is returned in ISO 8601, in UTC, with as many digits as its column can hold. Send ISO 8601 with an offset, or milliseconds since 1970. */
  DateTime: { input: string; output: string; }
  /** The JSON value that a string column contains. Integers above 2^53 in it are returned as strings. */
  JSON: { input: unknown; output: unknown; }
  /** An instant: milliseconds since 1970 as a number or a string, or ISO 8601 with an offset. */
  Time: { input: string | number; output: string | number; }
};

/** Conditions on a BigInt field, all of which must hold. A missing column fails every comparison. */
export type BigIntComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['BigInt']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['BigInt']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['BigInt']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['BigInt']['input']>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['BigInt']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['BigInt']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<Scalars['BigInt']['input']>;
};

/** Which values of a BigInt key column to read. `in` makes one read for each value, and 100 at most. */
export type BigIntKeyComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['BigInt']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['BigInt']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['BigInt']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['BigInt']['input']>>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['BigInt']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['BigInt']['input']>;
};

/** One version of one attribute column. */
export type Cell = {
  __typename?: 'Cell';
  /** The column's name in Tablestore. */
  name: Scalars['String']['output'];
  /** The version, in milliseconds since 1970. By default it is the time of the write. */
  timestamp: Scalars['BigInt']['output'];
  /** The type of `value`. */
  type: CellType;
  /** The value of this version. */
  value: Scalars['CellValue']['output'];
};

/** A cell's type in Tablestore. It can differ between rows and between versions. */
export type CellType =
  /** Bytes. */
  | 'BINARY'
  /** True or false. */
  | 'BOOLEAN'
  /** A 64-bit floating-point number. */
  | 'DOUBLE'
  /** A signed 64-bit integer. */
  | 'INTEGER'
  /** UTF-8 text. */
  | 'STRING';

/** The kind of an event in a subscription to changes. */
export type ChangeKind =
  /** The first event. It repeats with a new `since` after each minute with no events. */
  | 'READY'
  /** A row in the key range was deleted or does not match. You may never have received it. */
  | 'REMOVE'
  /** Changes may have been missed, so query again. */
  | 'RESET'
  /** A matching row was created or changed. */
  | 'UPSERT';

/** Conditions on a DateTime field, all of which must hold. A missing column fails every comparison. */
export type DateTimeComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['DateTime']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['DateTime']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['DateTime']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['DateTime']['input']>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['DateTime']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['DateTime']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<Scalars['DateTime']['input']>;
};

/** Which values of a DateTime key column to read. `in` makes one read for each value, and 100 at most. */
export type DateTimeKeyComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['DateTime']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['DateTime']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['DateTime']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['DateTime']['input']>>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['DateTime']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['DateTime']['input']>;
};

/** Statistics of every matching DevicesRow. */
export type DevicesAggregate = {
  __typename?: 'DevicesAggregate';
  /** The mean of each column. */
  avg: DevicesAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: DevicesMinMax;
  /** The minimum of each column. */
  min: DevicesMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: DevicesSum;
};

/** A value for each column of DevicesRow. Missing and mistyped cells are left out. */
export type DevicesAvg = {
  __typename?: 'DevicesAvg';
  /** The result for column `humidity`, or null if no row has a value. */
  humidity?: Maybe<Scalars['Float']['output']>;
  /** The result for column `temperature`, or null if no row has a value. */
  temperature?: Maybe<Scalars['Float']['output']>;
};

/** One page of `devices`. It is full unless there are no more rows or the request's budget runs out. */
export type DevicesConnection = {
  __typename?: 'DevicesConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<DevicesAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<DevicesEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<DevicesGroup>>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<DevicesRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `devices`. It is full unless there are no more rows or the request's budget runs out. */
export type DevicesConnectionGroupsArgs = {
  by: DevicesField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `devices`. It is full unless there are no more rows or the request's budget runs out. */
export type DevicesConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `devices`, with its cursor. */
export type DevicesEdge = {
  __typename?: 'DevicesEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: DevicesRow;
};

/** A field of DevicesRow that shows a column. */
export type DevicesField =
  /** Column `device_id`. */
  | 'deviceId'
  /** Column `humidity`. */
  | 'humidity'
  /** Column `name`. */
  | 'name'
  /** Column `temperature`. */
  | 'temperature';

/** Conditions on DevicesRow, all of which must hold. Rows that do not match are still scanned and paid for, unless a condition on the leading key columns narrows the scan. */
export type DevicesFilter = {
  /** All of these filters must match. */
  and?: InputMaybe<Array<DevicesFilter>>;
  /** Tests column `device_id`. */
  deviceId?: InputMaybe<StringComparison>;
  /** Tests column `humidity`. */
  humidity?: InputMaybe<FloatComparison>;
  /** Tests column `name`. */
  name?: InputMaybe<StringComparison>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<DevicesFilter>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<DevicesFilter>>;
  /** Tests column `temperature`. */
  temperature?: InputMaybe<FloatComparison>;
};

/** Statistics of the matching DevicesRow rows that share one value or one time interval. */
export type DevicesGroup = {
  __typename?: 'DevicesGroup';
  /** The mean of each column. */
  avg: DevicesAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: DevicesMinMax;
  /** The minimum of each column. */
  min: DevicesMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: DevicesSum;
};

/** The leading columns of a key (`deviceId`). A column that is left out counts as its lowest value. */
export type DevicesKeyBound = {
  /** Key column 1 of 1, `device_id`. */
  deviceId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`deviceId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type DevicesKeyCondition = {
  /** Key column 1 of 1, `device_id`. */
  deviceId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type DevicesKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<DevicesKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<DevicesKeyBound>;
};

/** A value for each column of DevicesRow. Missing and mistyped cells are left out. */
export type DevicesMinMax = {
  __typename?: 'DevicesMinMax';
  /** The result for column `device_id`, or null if no row has a value. */
  deviceId?: Maybe<Scalars['String']['output']>;
  /** The result for column `humidity`, or null if no row has a value. */
  humidity?: Maybe<Scalars['Float']['output']>;
  /** The result for column `name`, or null if no row has a value. */
  name?: Maybe<Scalars['String']['output']>;
  /** The result for column `temperature`, or null if no row has a value. */
  temperature?: Maybe<Scalars['Float']['output']>;
};

/** A row of table `devices`, whose key is `deviceId`. */
export type DevicesRow = Node & {
  __typename?: 'DevicesRow';
  /** The row's attribute cells, of the served columns, sorted by name and then newest first. */
  cells: Array<Cell>;
  /** Key column 1 of 1, `device_id` (STRING). */
  deviceId: Scalars['String']['output'];
  /** The newest version of column `humidity` (DOUBLE), or null if the row has none. */
  humidity?: Maybe<Scalars['Float']['output']>;
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
  /** The newest version of column `name` (STRING), or null if the row has none. */
  name?: Maybe<Scalars['String']['output']>;
  /** The newest version of column `temperature` (DOUBLE), or null if the row has none. */
  temperature?: Maybe<Scalars['Float']['output']>;
};


/** A row of table `devices`, whose key is `deviceId`. */
export type DevicesRowCellsArgs = {
  columns?: InputMaybe<Array<Scalars['String']['input']>>;
  endColumn?: InputMaybe<Scalars['String']['input']>;
  maxVersions?: InputMaybe<Scalars['Int']['input']>;
  startColumn?: InputMaybe<Scalars['String']['input']>;
};

/** A value for each column of DevicesRow. Missing and mistyped cells are left out. */
export type DevicesSum = {
  __typename?: 'DevicesSum';
  /** The result for column `humidity`, or null if no row has a value. */
  humidity?: Maybe<Scalars['Float']['output']>;
  /** The result for column `temperature`, or null if no row has a value. */
  temperature?: Maybe<Scalars['Float']['output']>;
};

/** The order of `edges`. `first`, `after`, `last` and `before` work within that order. */
export type Direction =
  /** Descending by key. */
  | 'BACKWARD'
  /** Ascending by key. */
  | 'FORWARD';

/** Conditions on a Float field, all of which must hold. A missing column fails every comparison. */
export type FloatComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['Float']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['Float']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['Float']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['Float']['input']>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['Float']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['Float']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<Scalars['Float']['input']>;
};

/** A fragment of a field's text around the words that were found. */
export type Highlight = {
  __typename?: 'Highlight';
  /** The name of the row field that matched. */
  field: Scalars['String']['output'];
  /** The pieces of the text, in order. */
  parts: Array<HighlightPart>;
};

/** A piece of a highlight. */
export type HighlightPart = {
  __typename?: 'HighlightPart';
  /** Whether this piece matched the search. */
  matched: Scalars['Boolean']['output'];
  /** Plain text as it is stored, never markup. */
  text: Scalars['String']['output'];
};

/** Conditions on a Int field, all of which must hold. A missing column fails every comparison. */
export type IntComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['Int']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['Int']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['Int']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['Int']['input']>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['Int']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['Int']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<Scalars['Int']['input']>;
};

/** A calendar interval, in the local time of a time zone. */
export type Interval =
  /** A day, from midnight. It is longer or shorter when the clocks change. */
  | 'DAY'
  /** An hour. When the clocks go back, the repeated hour makes two groups. */
  | 'HOUR'
  /** A minute. */
  | 'MINUTE'
  /** A month. */
  | 'MONTH'
  /** A week, from Monday. */
  | 'WEEK'
  /** A year. */
  | 'YEAR';

/** Conditions on a String field of a search index, all of which must hold. */
export type KeywordComparison = {
  /** Contains this text. The text can have at most 30 characters, and no `*`, `?` or backslash. This can be slow. */
  contains?: InputMaybe<Scalars['String']['input']>;
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['String']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['String']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['String']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['String']['input']>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['String']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['String']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<Scalars['String']['input']>;
  /** Begins with this prefix. */
  startsWith?: InputMaybe<Scalars['String']['input']>;
};

/** The values that `markPaid` takes. */
export type MarkPaidInput = {
  /** Column `amount`. */
  amount: Scalars['Float']['input'];
};

/** Statistics of every matching MessagesRow. */
export type MessagesAggregate = {
  __typename?: 'MessagesAggregate';
  /** The mean of each column. */
  avg: MessagesAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: MessagesMinMax;
  /** The minimum of each column. */
  min: MessagesMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: MessagesSum;
};

/** A value for each column of MessagesRow. Missing and mistyped cells are left out. */
export type MessagesAvg = {
  __typename?: 'MessagesAvg';
  /** The result for column `message_id`, or null if no row has a value. */
  messageId?: Maybe<Scalars['Float']['output']>;
};

/** One event of `messagesChanges`. Events can repeat. If any are lost, a RESET is sent. */
export type MessagesChange = {
  __typename?: 'MessagesChange';
  /** For UPSERT, the row with its cursor. */
  edge?: Maybe<MessagesEdge>;
  /** The row's id, for UPSERT and REMOVE. */
  id?: Maybe<Scalars['ID']['output']>;
  /** The kind of event. */
  kind: ChangeKind;
  /** For UPSERT, the row as it is now. */
  node?: Maybe<MessagesRow>;
  /** How the event changes the subscription's `list`. The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change. */
  places?: Maybe<Scalars['JSON']['output']>;
  /** The row's position in its table. Positions are in key order when compared as plain strings. */
  position?: Maybe<Scalars['String']['output']>;
  /** Pass it to a new subscription, on any replica, to resume after this event. */
  since: Scalars['String']['output'];
};

/** One page of `messages`. It is full unless there are no more rows or the request's budget runs out. */
export type MessagesConnection = {
  __typename?: 'MessagesConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<MessagesAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<MessagesEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<MessagesGroup>>;
  /** Identifies the whole list that this page is part of, for a subscription. Null with `timeRange`, and for a relation from a hidden column. */
  list?: Maybe<Scalars['String']['output']>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<MessagesRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** Select it to have written rows inserted into the cached page. The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change. */
  places?: Maybe<Scalars['JSON']['output']>;
  /** A moment before this page was read. Pass it to a subscription to receive every later change. */
  since?: Maybe<Scalars['String']['output']>;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `messages`. It is full unless there are no more rows or the request's budget runs out. */
export type MessagesConnectionGroupsArgs = {
  by: MessagesField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `messages`. It is full unless there are no more rows or the request's budget runs out. */
export type MessagesConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `messages`, with its cursor. */
export type MessagesEdge = {
  __typename?: 'MessagesEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: MessagesRow;
  /** The row's position in its table. Positions are in key order when compared as plain strings. */
  position: Scalars['String']['output'];
};

/** A field of MessagesRow that shows a column. */
export type MessagesField =
  /** Column `author_id`. */
  | 'authorId'
  /** Column `message_id`. */
  | 'messageId'
  /** Column `room_id`. */
  | 'roomId'
  /** Column `sent_at`. */
  | 'sentAt'
  /** Column `text`. */
  | 'text';

/** Conditions on MessagesRow, all of which must hold. Rows that do not match are still scanned and paid for, unless a condition on the leading key columns narrows the scan. */
export type MessagesFilter = {
  /** All of these filters must match. */
  and?: InputMaybe<Array<MessagesFilter>>;
  /** Tests column `author_id`. */
  authorId?: InputMaybe<StringComparison>;
  /** Tests column `message_id`. */
  messageId?: InputMaybe<BigIntComparison>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<MessagesFilter>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<MessagesFilter>>;
  /** Tests column `room_id`. */
  roomId?: InputMaybe<StringComparison>;
  /** Tests column `sent_at`. */
  sentAt?: InputMaybe<DateTimeComparison>;
  /** Tests column `text`. */
  text?: InputMaybe<StringComparison>;
};

/** Statistics of the matching MessagesRow rows that share one value or one time interval. */
export type MessagesGroup = {
  __typename?: 'MessagesGroup';
  /** The mean of each column. */
  avg: MessagesAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: MessagesMinMax;
  /** The minimum of each column. */
  min: MessagesMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: MessagesSum;
};

/** The leading columns of a key (`roomId`, `messageId`). A column that is left out counts as its lowest value. */
export type MessagesKeyBound = {
  /** Key column 2 of 2, `message_id`. */
  messageId?: InputMaybe<Scalars['BigInt']['input']>;
  /** Key column 1 of 2, `room_id`. */
  roomId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`roomId`, `messageId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type MessagesKeyCondition = {
  /** Key column 2 of 2, `message_id`. */
  messageId?: InputMaybe<BigIntKeyComparison>;
  /** Key column 1 of 2, `room_id`. */
  roomId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type MessagesKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<MessagesKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<MessagesKeyBound>;
};

/** A value for each column of MessagesRow. Missing and mistyped cells are left out. */
export type MessagesMinMax = {
  __typename?: 'MessagesMinMax';
  /** The result for column `author_id`, or null if no row has a value. */
  authorId?: Maybe<Scalars['String']['output']>;
  /** The result for column `message_id`, or null if no row has a value. */
  messageId?: Maybe<Scalars['BigInt']['output']>;
  /** The result for column `room_id`, or null if no row has a value. */
  roomId?: Maybe<Scalars['String']['output']>;
  /** The result for column `sent_at`, or null if no row has a value. */
  sentAt?: Maybe<Scalars['DateTime']['output']>;
  /** The result for column `text`, or null if no row has a value. */
  text?: Maybe<Scalars['String']['output']>;
};

/** A row of `messages` that a mutation wrote. */
export type MessagesPayload = {
  __typename?: 'MessagesPayload';
  /** The row with its cursor in the table's own connection, ready to add to a cached list. */
  edge?: Maybe<MessagesEdge>;
  /** The row's id. A delete returns it too. */
  id: Scalars['ID']['output'];
  /** The row as it is now. Null after a delete, or if you may not read the row. */
  node?: Maybe<MessagesRow>;
  /** Where the row belongs in each of `lists`. The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change. */
  places?: Maybe<Scalars['JSON']['output']>;
};


/** A row of `messages` that a mutation wrote. */
export type MessagesPayloadPlacesArgs = {
  lists?: InputMaybe<Array<Scalars['String']['input']>>;
};

/** A row of table `messages`, whose key is `roomId`, `messageId`. */
export type MessagesRow = Node & {
  __typename?: 'MessagesRow';
  /** The row of `users` whose `user_id` is this row's `author_id`, or null. These reads are batched. */
  author?: Maybe<UsersRow>;
  /** The newest version of column `author_id` (STRING), or null if the row has none. */
  authorId?: Maybe<Scalars['String']['output']>;
  /** The row's attribute cells, of the served columns, sorted by name and then newest first. */
  cells: Array<Cell>;
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
  /** Key column 2 of 2, `message_id` (INTEGER). */
  messageId: Scalars['BigInt']['output'];
  /** Key column 1 of 2, `room_id` (STRING). */
  roomId: Scalars['String']['output'];
  /** The newest version of column `sent_at` (INTEGER), or null if the row has none. */
  sentAt?: Maybe<Scalars['DateTime']['output']>;
  /** Column `text` (STRING). */
  text: Scalars['String']['output'];
};


/** A row of table `messages`, whose key is `roomId`, `messageId`. */
export type MessagesRowCellsArgs = {
  columns?: InputMaybe<Array<Scalars['String']['input']>>;
  endColumn?: InputMaybe<Scalars['String']['input']>;
  startColumn?: InputMaybe<Scalars['String']['input']>;
};

/** A value for each column of MessagesRow. Missing and mistyped cells are left out. */
export type MessagesSum = {
  __typename?: 'MessagesSum';
  /** The result for column `message_id`, or null if no row has a value. */
  messageId?: Maybe<Scalars['BigInt']['output']>;
};

/** Writes. They run in order, and later fields see what earlier ones wrote. */
export type Mutation = {
  __typename?: 'Mutation';
  /** Updates a row of `orders`. In `input`, null deletes a column, and a field left out is unchanged. */
  cancelOrder?: Maybe<OrdersPayload>;
  /** Updates a row of `orders`. In `input`, null deletes a column, and a field left out is unchanged. */
  markPaid?: Maybe<OrdersPayload>;
  placeOrder?: Maybe<OrdersPayload>;
  /** Creates a row of `messages`. If the row exists, the error is ALREADY_EXISTS. */
  sendMessage?: Maybe<MessagesPayload>;
};


/** Writes. They run in order, and later fields see what earlier ones wrote. */
export type MutationCancelOrderArgs = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  key: OrdersKey;
};


/** Writes. They run in order, and later fields see what earlier ones wrote. */
export type MutationMarkPaidArgs = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  input: MarkPaidInput;
  key: OrdersKey;
};


/** Writes. They run in order, and later fields see what earlier ones wrote. */
export type MutationPlaceOrderArgs = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  note?: InputMaybe<Scalars['String']['input']>;
  productId: Scalars['String']['input'];
  quantity: Scalars['Int']['input'];
};


/** Writes. They run in order, and later fields see what earlier ones wrote. */
export type MutationSendMessageArgs = {
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  input: SendMessageInput;
};

/** A row that `node(id)` can read again. */
export type Node = {
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
};

/** The direction of a sort. Rows that lack the field come last in both directions. */
export type Order =
  /** Ascending order. */
  | 'ASC'
  /** Descending order. */
  | 'DESC';

/** Statistics of every matching OrdersRow. */
export type OrdersAggregate = {
  __typename?: 'OrdersAggregate';
  /** The mean of each column. */
  avg: OrdersAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: OrdersMinMax;
  /** The minimum of each column. */
  min: OrdersMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: OrdersSum;
};

/** A value for each column of OrdersRow. Missing and mistyped cells are left out. */
export type OrdersAvg = {
  __typename?: 'OrdersAvg';
  /** The result for column `amount`, or null if no row has a value. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The result for column `order_id`, or null if no row has a value. */
  orderId?: Maybe<Scalars['Float']['output']>;
  /** The result for column `quantity`, or null if no row has a value. */
  quantity?: Maybe<Scalars['Float']['output']>;
};

/** One page of `ordersByStatus`. It is full unless there are no more rows or the request's budget runs out. */
export type OrdersByStatusConnection = {
  __typename?: 'OrdersByStatusConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<OrdersAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<OrdersByStatusEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<OrdersGroup>>;
  /** Identifies the whole list that this page is part of, for a subscription. Null with `timeRange`, and for a relation from a hidden column. */
  list?: Maybe<Scalars['String']['output']>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<OrdersRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** Select it to have written rows inserted into the cached page. The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change. */
  places?: Maybe<Scalars['JSON']['output']>;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `ordersByStatus`. It is full unless there are no more rows or the request's budget runs out. */
export type OrdersByStatusConnectionGroupsArgs = {
  by: OrdersField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `ordersByStatus`. It is full unless there are no more rows or the request's budget runs out. */
export type OrdersByStatusConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `ordersByStatus`, with its cursor. */
export type OrdersByStatusEdge = {
  __typename?: 'OrdersByStatusEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: OrdersRow;
};

/** The leading columns of a key (`status`, `createdAt`, `userId`, `orderId`). A column that is left out counts as its lowest value. */
export type OrdersByStatusKeyBound = {
  /** Key column 2 of 4, `created_at`. */
  createdAt?: InputMaybe<Scalars['DateTime']['input']>;
  /** Key column 4 of 4, `order_id`. */
  orderId?: InputMaybe<Scalars['BigInt']['input']>;
  /** Key column 1 of 4, `status`. */
  status?: InputMaybe<OrdersStatus>;
  /** Key column 3 of 4, `user_id`. */
  userId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`status`, `createdAt`, `userId`, `orderId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type OrdersByStatusKeyCondition = {
  /** Key column 2 of 4, `created_at`. */
  createdAt?: InputMaybe<DateTimeKeyComparison>;
  /** Key column 4 of 4, `order_id`. */
  orderId?: InputMaybe<BigIntKeyComparison>;
  /** Key column 1 of 4, `status`. */
  status?: InputMaybe<OrdersStatusKeyComparison>;
  /** Key column 3 of 4, `user_id`. */
  userId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type OrdersByStatusKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<OrdersByStatusKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<OrdersByStatusKeyBound>;
};

/** One page of `orders`. It is full unless there are no more rows or the request's budget runs out. */
export type OrdersConnection = {
  __typename?: 'OrdersConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<OrdersAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<OrdersEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<OrdersGroup>>;
  /** Identifies the whole list that this page is part of, for a subscription. Null with `timeRange`, and for a relation from a hidden column. */
  list?: Maybe<Scalars['String']['output']>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<OrdersRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** Select it to have written rows inserted into the cached page. The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change. */
  places?: Maybe<Scalars['JSON']['output']>;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `orders`. It is full unless there are no more rows or the request's budget runs out. */
export type OrdersConnectionGroupsArgs = {
  by: OrdersField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `orders`. It is full unless there are no more rows or the request's budget runs out. */
export type OrdersConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `orders`, with its cursor. */
export type OrdersEdge = {
  __typename?: 'OrdersEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: OrdersRow;
  /** The row's position in its table. Positions are in key order when compared as plain strings. */
  position: Scalars['String']['output'];
};

/** A field of OrdersRow that shows a column. */
export type OrdersField =
  /** Column `amount`. */
  | 'amount'
  /** Column `created_at`. */
  | 'createdAt'
  /** Column `note`. */
  | 'note'
  /** Column `order_id`. */
  | 'orderId'
  /** Column `product_id`. */
  | 'productId'
  /** Column `quantity`. */
  | 'quantity'
  /** Column `status`. */
  | 'status'
  /** Column `user_id`. */
  | 'userId';

/** Conditions on OrdersRow, all of which must hold. Rows that do not match are still scanned and paid for, unless a condition on the leading key columns narrows the scan. */
export type OrdersFilter = {
  /** Tests column `amount`. */
  amount?: InputMaybe<FloatComparison>;
  /** All of these filters must match. */
  and?: InputMaybe<Array<OrdersFilter>>;
  /** Tests column `created_at`. */
  createdAt?: InputMaybe<DateTimeComparison>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<OrdersFilter>;
  /** Tests column `note`. */
  note?: InputMaybe<StringComparison>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<OrdersFilter>>;
  /** Tests column `order_id`. */
  orderId?: InputMaybe<BigIntComparison>;
  /** Tests column `product_id`. */
  productId?: InputMaybe<StringComparison>;
  /** Tests column `quantity`. */
  quantity?: InputMaybe<IntComparison>;
  /** Tests column `status`. */
  status?: InputMaybe<OrdersStatusComparison>;
  /** Tests column `user_id`. */
  userId?: InputMaybe<StringComparison>;
};

/** Statistics of the matching OrdersRow rows that share one value or one time interval. */
export type OrdersGroup = {
  __typename?: 'OrdersGroup';
  /** The mean of each column. */
  avg: OrdersAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: OrdersMinMax;
  /** The minimum of each column. */
  min: OrdersMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: OrdersSum;
};

/** The key of one row of `orders`. You can leave out a field that your token or the mutation supplies. */
export type OrdersKey = {
  /** Column `order_id`. */
  orderId: Scalars['BigInt']['input'];
  /** Column `user_id`. */
  userId?: InputMaybe<Scalars['String']['input']>;
};

/** The leading columns of a key (`userId`, `orderId`). A column that is left out counts as its lowest value. */
export type OrdersKeyBound = {
  /** Key column 2 of 2, `order_id`. */
  orderId?: InputMaybe<Scalars['BigInt']['input']>;
  /** Key column 1 of 2, `user_id`. */
  userId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`userId`, `orderId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type OrdersKeyCondition = {
  /** Key column 2 of 2, `order_id`. */
  orderId?: InputMaybe<BigIntKeyComparison>;
  /** Key column 1 of 2, `user_id`. */
  userId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type OrdersKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<OrdersKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<OrdersKeyBound>;
};

/** A value for each column of OrdersRow. Missing and mistyped cells are left out. */
export type OrdersMinMax = {
  __typename?: 'OrdersMinMax';
  /** The result for column `amount`, or null if no row has a value. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The result for column `created_at`, or null if no row has a value. */
  createdAt?: Maybe<Scalars['DateTime']['output']>;
  /** The result for column `note`, or null if no row has a value. */
  note?: Maybe<Scalars['String']['output']>;
  /** The result for column `order_id`, or null if no row has a value. */
  orderId?: Maybe<Scalars['BigInt']['output']>;
  /** The result for column `product_id`, or null if no row has a value. */
  productId?: Maybe<Scalars['String']['output']>;
  /** The result for column `quantity`, or null if no row has a value. */
  quantity?: Maybe<Scalars['Int']['output']>;
  /** The result for column `user_id`, or null if no row has a value. */
  userId?: Maybe<Scalars['String']['output']>;
};

/** A row of `orders` that a mutation wrote. */
export type OrdersPayload = {
  __typename?: 'OrdersPayload';
  /** The row with its cursor in the table's own connection, ready to add to a cached list. */
  edge?: Maybe<OrdersEdge>;
  /** The row's id. A delete returns it too. */
  id: Scalars['ID']['output'];
  /** The row as it is now. Null after a delete, or if you may not read the row. */
  node?: Maybe<OrdersRow>;
  /** Where the row belongs in each of `lists`. The client helpers for Apollo, urql and Relay read this field. Its format is internal and may change. */
  places?: Maybe<Scalars['JSON']['output']>;
};


/** A row of `orders` that a mutation wrote. */
export type OrdersPayloadPlacesArgs = {
  lists?: InputMaybe<Array<Scalars['String']['input']>>;
};

/** A row of table `orders`, whose key is `userId`, `orderId`. */
export type OrdersRow = Node & {
  __typename?: 'OrdersRow';
  /** The newest version of column `amount` (DOUBLE), or null if the row has none. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The row's attribute cells, of the served columns, sorted by name and then newest first. */
  cells: Array<Cell>;
  /** The newest version of column `created_at` (INTEGER), or null if the row has none. */
  createdAt?: Maybe<Scalars['DateTime']['output']>;
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
  /** The newest version of column `note` (STRING), or null if the row has none. */
  note?: Maybe<Scalars['String']['output']>;
  /** Key column 2 of 2, `order_id` (INTEGER). */
  orderId: Scalars['BigInt']['output'];
  /** The row of `products` whose `product_id` is this row's `product_id`, or null. These reads are batched. */
  product?: Maybe<ProductsRow>;
  /** Column `product_id` (STRING). */
  productId: Scalars['String']['output'];
  /** Column `quantity` (INTEGER). */
  quantity: Scalars['Int']['output'];
  /** The newest version of column `status` (STRING), or null if the row has none. */
  status?: Maybe<OrdersStatus>;
  /** The row of `users` whose `user_id` is this row's `user_id`, or null. These reads are batched. */
  user?: Maybe<UsersRow>;
  /** Key column 1 of 2, `user_id` (STRING). */
  userId: Scalars['String']['output'];
};


/** A row of table `orders`, whose key is `userId`, `orderId`. */
export type OrdersRowCellsArgs = {
  columns?: InputMaybe<Array<Scalars['String']['input']>>;
  endColumn?: InputMaybe<Scalars['String']['input']>;
  startColumn?: InputMaybe<Scalars['String']['input']>;
};

/** Statistics of every matching OrdersRow. */
export type OrdersSearchAggregate = {
  __typename?: 'OrdersSearchAggregate';
  /** The mean of each column. */
  avg: OrdersSearchAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: OrdersSearchMinMax;
  /** The minimum of each column. */
  min: OrdersSearchMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: OrdersSearchSum;
};

/** A value for each column of OrdersRow. Missing and mistyped cells are left out. */
export type OrdersSearchAvg = {
  __typename?: 'OrdersSearchAvg';
  /** The result for column `amount`, or null if no row has a value. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The result for column `order_id`, or null if no row has a value. */
  orderId?: Maybe<Scalars['Float']['output']>;
  /** The result for column `quantity`, or null if no row has a value. */
  quantity?: Maybe<Scalars['Float']['output']>;
};

/** One page of `ordersSearch`. It is full unless there are no more matches or the request's budget runs out. */
export type OrdersSearchConnection = {
  __typename?: 'OrdersSearchConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. The search index computes this, so it can lag behind writes. Sums are doubles, and a group's count can be slightly off. */
  aggregate?: Maybe<OrdersSearchAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<OrdersSearchEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. The search index computes this, so it can lag behind writes. Sums are doubles, and a group's count can be slightly off. */
  groups?: Maybe<Array<OrdersSearchGroup>>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<OrdersRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** How many rows match, on all pages. The search index computes this, so it can lag behind writes. Sums are doubles, and a group's count can be slightly off. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `ordersSearch`. It is full unless there are no more matches or the request's budget runs out. */
export type OrdersSearchConnectionGroupsArgs = {
  by: OrdersSearchField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `ordersSearch`. It is full unless there are no more matches or the request's budget runs out. */
export type OrdersSearchConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A match of `ordersSearch`, with its cursor. */
export type OrdersSearchEdge = {
  __typename?: 'OrdersSearchEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works only with the same sort order. */
  cursor: Scalars['String']['output'];
  /** Where the words were found, in the fields that the index can highlight. */
  highlights: Array<Highlight>;
  /** The row. */
  node: OrdersRow;
  /** How well the row matches `text`, or how near it is under `nearest`. Higher is better. Null if the rows are sorted by `orderBy` or by key. */
  score?: Maybe<Scalars['Float']['output']>;
};

/** A field of OrdersRow that shows a column. */
export type OrdersSearchField =
  /** Column `amount`. */
  | 'amount'
  /** Column `created_at`. */
  | 'createdAt'
  /** Column `order_id`. */
  | 'orderId'
  /** Column `product_id`. */
  | 'productId'
  /** Column `quantity`. */
  | 'quantity'
  /** Column `status`. */
  | 'status'
  /** Column `user_id`. */
  | 'userId';

/** Conditions on OrdersRow, all of which must hold. The index tests them, so only matches are paid for. */
export type OrdersSearchFilter = {
  /** Tests column `amount`. */
  amount?: InputMaybe<FloatComparison>;
  /** All of these filters must match. */
  and?: InputMaybe<Array<OrdersSearchFilter>>;
  /** Tests column `created_at`. */
  createdAt?: InputMaybe<DateTimeComparison>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<OrdersSearchFilter>;
  /** Tests column `note`. */
  note?: InputMaybe<TextComparison>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<OrdersSearchFilter>>;
  /** Tests column `order_id`. */
  orderId?: InputMaybe<BigIntComparison>;
  /** Tests column `product_id`. */
  productId?: InputMaybe<KeywordComparison>;
  /** Tests column `quantity`. */
  quantity?: InputMaybe<IntComparison>;
  /** Tests column `status`. */
  status?: InputMaybe<OrdersStatusComparison>;
  /** Tests column `user_id`. */
  userId?: InputMaybe<KeywordComparison>;
};

/** Statistics of the matching OrdersRow rows that share one value or one time interval. */
export type OrdersSearchGroup = {
  __typename?: 'OrdersSearchGroup';
  /** The mean of each column. */
  avg: OrdersSearchAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: OrdersSearchMinMax;
  /** The minimum of each column. */
  min: OrdersSearchMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: OrdersSearchSum;
};

/** A value for each column of OrdersRow. Missing and mistyped cells are left out. */
export type OrdersSearchMinMax = {
  __typename?: 'OrdersSearchMinMax';
  /** The result for column `amount`, or null if no row has a value. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The result for column `created_at`, or null if no row has a value. */
  createdAt?: Maybe<Scalars['DateTime']['output']>;
  /** The result for column `order_id`, or null if no row has a value. */
  orderId?: Maybe<Scalars['BigInt']['output']>;
  /** The result for column `quantity`, or null if no row has a value. */
  quantity?: Maybe<Scalars['Int']['output']>;
};

/** A field to sort by, and the direction. */
export type OrdersSearchOrder = {
  /** The field to sort by. */
  field: OrdersSearchField;
  /** The direction of the sort. */
  order?: InputMaybe<Order>;
};

/** A value for each column of OrdersRow. Missing and mistyped cells are left out. */
export type OrdersSearchSum = {
  __typename?: 'OrdersSearchSum';
  /** The result for column `amount`, or null if no row has a value. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The result for column `order_id`, or null if no row has a value. */
  orderId?: Maybe<Scalars['BigInt']['output']>;
  /** The result for column `quantity`, or null if no row has a value. */
  quantity?: Maybe<Scalars['BigInt']['output']>;
};

/** The values of column `status` of `orders`. */
export type OrdersStatus =
  /** Stored as `cancelled`. */
  | 'cancelled'
  /** Stored as `delivered`. */
  | 'delivered'
  /** Stored as `paid`. */
  | 'paid'
  /** Stored as `pending`. */
  | 'pending'
  /** Stored as `refunded`. */
  | 'refunded'
  /** Stored as `shipped`. */
  | 'shipped';

/** Conditions on a OrdersStatus field, all of which must hold. A missing column fails every comparison. */
export type OrdersStatusComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<OrdersStatus>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<OrdersStatus>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<OrdersStatus>;
};

/** Which values of a OrdersStatus key column to read. `in` makes one read for each value, and 100 at most. */
export type OrdersStatusKeyComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<OrdersStatus>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<OrdersStatus>>;
};

/** A value for each column of OrdersRow. Missing and mistyped cells are left out. */
export type OrdersSum = {
  __typename?: 'OrdersSum';
  /** The result for column `amount`, or null if no row has a value. */
  amount?: Maybe<Scalars['Float']['output']>;
  /** The result for column `order_id`, or null if no row has a value. */
  orderId?: Maybe<Scalars['BigInt']['output']>;
  /** The result for column `quantity`, or null if no row has a value. */
  quantity?: Maybe<Scalars['BigInt']['output']>;
};

/** Whether there are more pages, and the cursors that reach them. */
export type PageInfo = {
  __typename?: 'PageInfo';
  /** The last edge's cursor, to pass as `after`. If the budget ran out, an empty page has one too. */
  endCursor?: Maybe<Scalars['String']['output']>;
  /** With `first`, whether another matching row follows. It is exact unless `cost.budgetExhausted` is true. With `last`, whether `before` was given. */
  hasNextPage: Scalars['Boolean']['output'];
  /** With `last`, whether another matching row comes earlier. It is exact unless `cost.budgetExhausted` is true. With `first`, whether `after` was given. */
  hasPreviousPage: Scalars['Boolean']['output'];
  /** The first edge's cursor, to pass as `before`. If the budget ran out, an empty page has one too. */
  startCursor?: Maybe<Scalars['String']['output']>;
};

/** Statistics of every matching ProductsRow. */
export type ProductsAggregate = {
  __typename?: 'ProductsAggregate';
  /** The mean of each column. */
  avg: ProductsAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: ProductsMinMax;
  /** The minimum of each column. */
  min: ProductsMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: ProductsSum;
};

/** A value for each column of ProductsRow. Missing and mistyped cells are left out. */
export type ProductsAvg = {
  __typename?: 'ProductsAvg';
  /** The result for column `price`, or null if no row has a value. */
  price?: Maybe<Scalars['Float']['output']>;
};

/** One page of `products`. It is full unless there are no more rows or the request's budget runs out. */
export type ProductsConnection = {
  __typename?: 'ProductsConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<ProductsAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<ProductsEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<ProductsGroup>>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<ProductsRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `products`. It is full unless there are no more rows or the request's budget runs out. */
export type ProductsConnectionGroupsArgs = {
  by: ProductsField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `products`. It is full unless there are no more rows or the request's budget runs out. */
export type ProductsConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `products`, with its cursor. */
export type ProductsEdge = {
  __typename?: 'ProductsEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: ProductsRow;
};

/** A field of ProductsRow that shows a column. */
export type ProductsField =
  /** Column `category`. */
  | 'category'
  /** Column `name`. */
  | 'name'
  /** Column `price`. */
  | 'price'
  /** Column `product_id`. */
  | 'productId';

/** Conditions on ProductsRow, all of which must hold. Rows that do not match are still scanned and paid for, unless a condition on the leading key columns narrows the scan. */
export type ProductsFilter = {
  /** All of these filters must match. */
  and?: InputMaybe<Array<ProductsFilter>>;
  /** Tests column `category`. */
  category?: InputMaybe<StringComparison>;
  /** Tests column `name`. */
  name?: InputMaybe<StringComparison>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<ProductsFilter>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<ProductsFilter>>;
  /** Tests column `price`. */
  price?: InputMaybe<FloatComparison>;
  /** Tests column `product_id`. */
  productId?: InputMaybe<StringComparison>;
};

/** Statistics of the matching ProductsRow rows that share one value or one time interval. */
export type ProductsGroup = {
  __typename?: 'ProductsGroup';
  /** The mean of each column. */
  avg: ProductsAvg;
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: ProductsMinMax;
  /** The minimum of each column. */
  min: ProductsMinMax;
  /** The sum of each column. For an INTEGER column it is exact, and can exceed 64 bits. */
  sum: ProductsSum;
};

/** The leading columns of a key (`productId`). A column that is left out counts as its lowest value. */
export type ProductsKeyBound = {
  /** Key column 1 of 1, `product_id`. */
  productId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`productId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type ProductsKeyCondition = {
  /** Key column 1 of 1, `product_id`. */
  productId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type ProductsKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<ProductsKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<ProductsKeyBound>;
};

/** A value for each column of ProductsRow. Missing and mistyped cells are left out. */
export type ProductsMinMax = {
  __typename?: 'ProductsMinMax';
  /** The result for column `category`, or null if no row has a value. */
  category?: Maybe<Scalars['String']['output']>;
  /** The result for column `name`, or null if no row has a value. */
  name?: Maybe<Scalars['String']['output']>;
  /** The result for column `price`, or null if no row has a value. */
  price?: Maybe<Scalars['Float']['output']>;
  /** The result for column `product_id`, or null if no row has a value. */
  productId?: Maybe<Scalars['String']['output']>;
};

/** A row of table `products`, whose key is `productId`. */
export type ProductsRow = Node & {
  __typename?: 'ProductsRow';
  /** The newest version of column `category` (STRING), or null if the row has none. */
  category?: Maybe<Scalars['String']['output']>;
  /** The row's attribute cells, of the served columns, sorted by name and then newest first. */
  cells: Array<Cell>;
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
  /** The newest version of column `name` (STRING), or null if the row has none. */
  name?: Maybe<Scalars['String']['output']>;
  /** Column `price` (DOUBLE). */
  price: Scalars['Float']['output'];
  /** Key column 1 of 1, `product_id` (STRING). */
  productId: Scalars['String']['output'];
};


/** A row of table `products`, whose key is `productId`. */
export type ProductsRowCellsArgs = {
  columns?: InputMaybe<Array<Scalars['String']['input']>>;
  endColumn?: InputMaybe<Scalars['String']['input']>;
  startColumn?: InputMaybe<Scalars['String']['input']>;
};

/** A value for each column of ProductsRow. Missing and mistyped cells are left out. */
export type ProductsSum = {
  __typename?: 'ProductsSum';
  /** The result for column `price`, or null if no row has a value. */
  price?: Maybe<Scalars['Float']['output']>;
};

/** Every table and index as a Relay connection, and every row by its key or id. */
export type Query = {
  __typename?: 'Query';
  /** Pages through table `devices` in the order of its key: `deviceId`. */
  devices?: Maybe<DevicesConnection>;
  /** One row of `devices` by its whole key, or null. These reads are batched. */
  devicesByKey?: Maybe<DevicesRow>;
  /** Pages through table `messages` in the order of its key: `roomId`, `messageId`. */
  messages?: Maybe<MessagesConnection>;
  /** One row of `messages` by its whole key, or null. These reads are batched. */
  messagesByKey?: Maybe<MessagesRow>;
  /** The row that has this id, or null. */
  node?: Maybe<Node>;
  /** The rows that have these ids, in the same order, with null for an id that has no row. */
  nodes: Array<Maybe<Node>>;
  /** Pages through table `orders` in the order of its key: `userId`, `orderId`. */
  orders?: Maybe<OrdersConnection>;
  /** One row of `orders` by its whole key, or null. These reads are batched. */
  ordersByKey?: Maybe<OrdersRow>;
  /** Pages through `orders` by its global index `orders_by_status`, in the order of `status`, `createdAt`, `userId`, `orderId`. Columns that the index lacks cost a read of the table for each row. It can lag a moment behind writes. */
  ordersByStatus?: Maybe<OrdersByStatusConnection>;
  /** Pages through `orders` by its search index `orders_search`, which can lag a few seconds behind writes. Rows are sorted by `orderBy` if it is given, else by relevance to `text`, else by key. When sorted by relevance, they can only be paged forward. Each row costs a capacity unit, and one more if the table must be read. */
  ordersSearch?: Maybe<OrdersSearchConnection>;
  /** Pages through table `products` in the order of its key: `productId`. */
  products?: Maybe<ProductsConnection>;
  /** One row of `products` by its whole key, or null. These reads are batched. */
  productsByKey?: Maybe<ProductsRow>;
  /** Pages through table `rooms` in the order of its key: `roomId`. */
  rooms?: Maybe<RoomsConnection>;
  /** One row of `rooms` by its whole key, or null. These reads are batched. */
  roomsByKey?: Maybe<RoomsRow>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryDevicesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  direction?: InputMaybe<Direction>;
  filter?: InputMaybe<DevicesFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  key?: InputMaybe<DevicesKeyCondition>;
  last?: InputMaybe<Scalars['Int']['input']>;
  merge?: InputMaybe<Scalars['Boolean']['input']>;
  range?: InputMaybe<DevicesKeyRange>;
  timeRange?: InputMaybe<TimeRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryDevicesByKeyArgs = {
  deviceId: Scalars['String']['input'];
  timeRange?: InputMaybe<TimeRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryMessagesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  direction?: InputMaybe<Direction>;
  filter?: InputMaybe<MessagesFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  key?: InputMaybe<MessagesKeyCondition>;
  last?: InputMaybe<Scalars['Int']['input']>;
  merge?: InputMaybe<Scalars['Boolean']['input']>;
  range?: InputMaybe<MessagesKeyRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryMessagesByKeyArgs = {
  messageId: Scalars['BigInt']['input'];
  roomId?: InputMaybe<Scalars['String']['input']>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryNodeArgs = {
  id: Scalars['ID']['input'];
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryNodesArgs = {
  ids: Array<Scalars['ID']['input']>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryOrdersArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  direction?: InputMaybe<Direction>;
  filter?: InputMaybe<OrdersFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  key?: InputMaybe<OrdersKeyCondition>;
  last?: InputMaybe<Scalars['Int']['input']>;
  merge?: InputMaybe<Scalars['Boolean']['input']>;
  range?: InputMaybe<OrdersKeyRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryOrdersByKeyArgs = {
  orderId: Scalars['BigInt']['input'];
  userId?: InputMaybe<Scalars['String']['input']>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryOrdersByStatusArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  direction?: InputMaybe<Direction>;
  filter?: InputMaybe<OrdersFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  key?: InputMaybe<OrdersByStatusKeyCondition>;
  last?: InputMaybe<Scalars['Int']['input']>;
  merge?: InputMaybe<Scalars['Boolean']['input']>;
  range?: InputMaybe<OrdersByStatusKeyRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryOrdersSearchArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<OrdersSearchFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  last?: InputMaybe<Scalars['Int']['input']>;
  offset?: InputMaybe<Scalars['Int']['input']>;
  orderBy?: InputMaybe<Array<OrdersSearchOrder>>;
  text?: InputMaybe<Scalars['String']['input']>;
  words?: InputMaybe<Words>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryProductsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  direction?: InputMaybe<Direction>;
  filter?: InputMaybe<ProductsFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  key?: InputMaybe<ProductsKeyCondition>;
  last?: InputMaybe<Scalars['Int']['input']>;
  merge?: InputMaybe<Scalars['Boolean']['input']>;
  range?: InputMaybe<ProductsKeyRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryProductsByKeyArgs = {
  productId: Scalars['String']['input'];
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryRoomsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  before?: InputMaybe<Scalars['String']['input']>;
  direction?: InputMaybe<Direction>;
  filter?: InputMaybe<RoomsFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  key?: InputMaybe<RoomsKeyCondition>;
  last?: InputMaybe<Scalars['Int']['input']>;
  merge?: InputMaybe<Scalars['Boolean']['input']>;
  range?: InputMaybe<RoomsKeyRange>;
};


/** Every table and index as a Relay connection, and every row by its key or id. */
export type QueryRoomsByKeyArgs = {
  roomId: Scalars['String']['input'];
};

/** The cost of reading one connection. `extensions.cost` has the total for the request. */
export type ReadCost = {
  __typename?: 'ReadCost';
  /** True if the request's budget stopped the scan, so the page may be short or empty. The page's cursor continues from where the scan stopped. */
  budgetExhausted: Scalars['Boolean']['output'];
  /** The number of calls sent to Tablestore, including retries. */
  calls: Scalars['Int']['output'];
  /** Read capacity units billed: about one per 4 KB scanned, including rows that the filter rejects. */
  capacityUnits: Scalars['Int']['output'];
};

/** Statistics of every matching RoomsRow. */
export type RoomsAggregate = {
  __typename?: 'RoomsAggregate';
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: RoomsMinMax;
  /** The minimum of each column. */
  min: RoomsMinMax;
};

/** One page of `rooms`. It is full unless there are no more rows or the request's budget runs out. */
export type RoomsConnection = {
  __typename?: 'RoomsConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<RoomsAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<RoomsEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<RoomsGroup>>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<RoomsRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `rooms`. It is full unless there are no more rows or the request's budget runs out. */
export type RoomsConnectionGroupsArgs = {
  by: RoomsField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `rooms`. It is full unless there are no more rows or the request's budget runs out. */
export type RoomsConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `rooms`, with its cursor. */
export type RoomsEdge = {
  __typename?: 'RoomsEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: RoomsRow;
};

/** A field of RoomsRow that shows a column. */
export type RoomsField =
  /** Column `room_id`. */
  | 'roomId'
  /** Column `title`. */
  | 'title';

/** Conditions on RoomsRow, all of which must hold. Rows that do not match are still scanned and paid for, unless a condition on the leading key columns narrows the scan. */
export type RoomsFilter = {
  /** All of these filters must match. */
  and?: InputMaybe<Array<RoomsFilter>>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<RoomsFilter>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<RoomsFilter>>;
  /** Tests column `room_id`. */
  roomId?: InputMaybe<StringComparison>;
  /** Tests column `title`. */
  title?: InputMaybe<StringComparison>;
};

/** Statistics of the matching RoomsRow rows that share one value or one time interval. */
export type RoomsGroup = {
  __typename?: 'RoomsGroup';
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: RoomsMinMax;
  /** The minimum of each column. */
  min: RoomsMinMax;
};

/** The leading columns of a key (`roomId`). A column that is left out counts as its lowest value. */
export type RoomsKeyBound = {
  /** Key column 1 of 1, `room_id`. */
  roomId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`roomId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type RoomsKeyCondition = {
  /** Key column 1 of 1, `room_id`. */
  roomId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type RoomsKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<RoomsKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<RoomsKeyBound>;
};

/** A value for each column of RoomsRow. Missing and mistyped cells are left out. */
export type RoomsMinMax = {
  __typename?: 'RoomsMinMax';
  /** The result for column `room_id`, or null if no row has a value. */
  roomId?: Maybe<Scalars['String']['output']>;
  /** The result for column `title`, or null if no row has a value. */
  title?: Maybe<Scalars['String']['output']>;
};

/** A row of table `rooms`, whose key is `roomId`. */
export type RoomsRow = Node & {
  __typename?: 'RoomsRow';
  /** The row's attribute cells, of the served columns, sorted by name and then newest first. */
  cells: Array<Cell>;
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
  /** Key column 1 of 1, `room_id` (STRING). */
  roomId: Scalars['String']['output'];
  /** The newest version of column `title` (STRING), or null if the row has none. */
  title?: Maybe<Scalars['String']['output']>;
};


/** A row of table `rooms`, whose key is `roomId`. */
export type RoomsRowCellsArgs = {
  columns?: InputMaybe<Array<Scalars['String']['input']>>;
  endColumn?: InputMaybe<Scalars['String']['input']>;
  startColumn?: InputMaybe<Scalars['String']['input']>;
};

/** The values that `sendMessage` takes. */
export type SendMessageInput = {
  /** Column `room_id`. */
  roomId?: InputMaybe<Scalars['String']['input']>;
  /** Column `text`. */
  text: Scalars['String']['input'];
};

/** Conditions on a String field, all of which must hold. A missing column fails every comparison. Strings are ordered by their UTF-8 bytes. */
export type StringComparison = {
  /** Contains this text. */
  contains?: InputMaybe<Scalars['String']['input']>;
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['String']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['String']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['String']['input']>;
  /** If true, `eq`, `neq`, `in`, `startsWith` and `contains` are case-insensitive. */
  ignoreCase?: InputMaybe<Scalars['Boolean']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['String']['input']>>;
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['String']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['String']['input']>;
  /** Present, and not equal to this value. */
  neq?: InputMaybe<Scalars['String']['input']>;
  /** Begins with this prefix. */
  startsWith?: InputMaybe<Scalars['String']['input']>;
};

/** Which values of a String key column to read. `in` makes one read for each value, and 100 at most. Strings are ordered by their UTF-8 bytes. */
export type StringKeyComparison = {
  /** Equal to this value. Null is an error, so that an unset variable cannot list every row. */
  eq?: InputMaybe<Scalars['String']['input']>;
  /** Greater than this value. */
  gt?: InputMaybe<Scalars['String']['input']>;
  /** Greater than or equal to this value. */
  gte?: InputMaybe<Scalars['String']['input']>;
  /** Equal to one of these values. An empty list matches nothing. */
  in?: InputMaybe<Array<Scalars['String']['input']>>;
  /** Less than this value. */
  lt?: InputMaybe<Scalars['String']['input']>;
  /** Less than or equal to this value. */
  lte?: InputMaybe<Scalars['String']['input']>;
  /** Begins with this prefix. */
  startsWith?: InputMaybe<Scalars['String']['input']>;
};

/** Changes as they happen, over SSE or WebSocket. */
export type Subscription = {
  __typename?: 'Subscription';
  /** Sends the changes to a page of `messages`, from any writer. Pass the page's `key`, `range` and `filter`. */
  messagesChanges: MessagesChange;
};


/** Changes as they happen, over SSE or WebSocket. */
export type SubscriptionMessagesChangesArgs = {
  filter?: InputMaybe<MessagesFilter>;
  key?: InputMaybe<MessagesKeyCondition>;
  list?: InputMaybe<Scalars['String']['input']>;
  range?: InputMaybe<MessagesKeyRange>;
  since?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on a String field of a search index, all of which must hold. */
export type TextComparison = {
  /** If true, matches rows that lack the column. If false, matches rows that have it. */
  isNull?: InputMaybe<Scalars['Boolean']['input']>;
  /** Contains all the words of this text, in any order. */
  match?: InputMaybe<Scalars['String']['input']>;
  /** Contains the words of this text together, in the same order. */
  phrase?: InputMaybe<Scalars['String']['input']>;
};

/** The cell versions that fields, filters and `cells` see: versions with `start <= timestamp < end`, or exactly `at`. A row with no such version is left out. */
export type TimeRange = {
  /** One exact millisecond, instead of `start` and `end`. */
  at?: InputMaybe<Scalars['Time']['input']>;
  /** The latest timestamp, exclusive. Without `start`, it reads the table as it was then. */
  end?: InputMaybe<Scalars['Time']['input']>;
  /** The earliest timestamp, inclusive. Default: no limit. */
  start?: InputMaybe<Scalars['Time']['input']>;
};

/** Statistics of every matching UsersRow. */
export type UsersAggregate = {
  __typename?: 'UsersAggregate';
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The maximum of each column. */
  max: UsersMinMax;
  /** The minimum of each column. */
  min: UsersMinMax;
};

/** One page of `users`. It is full unless there are no more rows or the request's budget runs out. */
export type UsersConnection = {
  __typename?: 'UsersConnection';
  /** Sums, means, minimums and maximums of the rows that match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  aggregate?: Maybe<UsersAggregate>;
  /** The cost of reading this page. */
  cost: ReadCost;
  /** The rows, each with its cursor. */
  edges: Array<UsersEdge>;
  /** Statistics for each value of a field, in ascending order, up to 1000 groups. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  groups?: Maybe<Array<UsersGroup>>;
  /** The same rows as `edges`, without cursors. */
  nodes: Array<UsersRow>;
  /** Whether more rows match, and the cursors to reach them. */
  pageInfo: PageInfo;
  /** How many rows match, on all pages. This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED. */
  totalCount?: Maybe<Scalars['Int']['output']>;
};


/** One page of `users`. It is full unless there are no more rows or the request's budget runs out. */
export type UsersConnectionGroupsArgs = {
  by: UsersField;
  every?: InputMaybe<Interval>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
};


/** One page of `users`. It is full unless there are no more rows or the request's budget runs out. */
export type UsersConnectionTotalCountArgs = {
  max?: InputMaybe<Scalars['Int']['input']>;
};

/** A row of `users`, with its cursor. */
export type UsersEdge = {
  __typename?: 'UsersEdge';
  /** Pass it as `after` or `before` to read the rows next to this row. It works in either direction and with any filter. */
  cursor: Scalars['String']['output'];
  /** The row. */
  node: UsersRow;
};

/** A field of UsersRow that shows a column. */
export type UsersField =
  /** Column `city`. */
  | 'city'
  /** Column `name`. */
  | 'name'
  /** Column `user_id`. */
  | 'userId';

/** Conditions on UsersRow, all of which must hold. Rows that do not match are still scanned and paid for, unless a condition on the leading key columns narrows the scan. */
export type UsersFilter = {
  /** All of these filters must match. */
  and?: InputMaybe<Array<UsersFilter>>;
  /** Tests column `city`. */
  city?: InputMaybe<StringComparison>;
  /** Tests column `name`. */
  name?: InputMaybe<StringComparison>;
  /** This filter must not match. A row that lacks a compared column passes. */
  not?: InputMaybe<UsersFilter>;
  /** At least one of these filters must match. An empty list matches nothing. */
  or?: InputMaybe<Array<UsersFilter>>;
  /** Tests column `user_id`. */
  userId?: InputMaybe<StringComparison>;
};

/** Statistics of the matching UsersRow rows that share one value or one time interval. */
export type UsersGroup = {
  __typename?: 'UsersGroup';
  /** The number of rows. */
  count: Scalars['Int']['output'];
  /** The shared value, or the start of the interval in ISO 8601. Null for the rows that have no value. */
  key?: Maybe<Scalars['CellValue']['output']>;
  /** The maximum of each column. */
  max: UsersMinMax;
  /** The minimum of each column. */
  min: UsersMinMax;
};

/** The leading columns of a key (`userId`). A column that is left out counts as its lowest value. */
export type UsersKeyBound = {
  /** Key column 1 of 1, `user_id`. */
  userId?: InputMaybe<Scalars['String']['input']>;
};

/** Conditions on the key (`userId`): `eq` or `in` on the leading columns, and then bounds on at most one more column. */
export type UsersKeyCondition = {
  /** Key column 1 of 1, `user_id`. */
  userId?: InputMaybe<StringKeyComparison>;
};

/** The rows with `from <= key < until`. Whole keys are compared in ascending order, in either direction. */
export type UsersKeyRange = {
  /** The lowest key, inclusive. Default: the start of the table. */
  from?: InputMaybe<UsersKeyBound>;
  /** The highest key, exclusive. Default: the end of the table. */
  until?: InputMaybe<UsersKeyBound>;
};

/** A value for each column of UsersRow. Missing and mistyped cells are left out. */
export type UsersMinMax = {
  __typename?: 'UsersMinMax';
  /** The result for column `city`, or null if no row has a value. */
  city?: Maybe<Scalars['String']['output']>;
  /** The result for column `name`, or null if no row has a value. */
  name?: Maybe<Scalars['String']['output']>;
  /** The result for column `user_id`, or null if no row has a value. */
  userId?: Maybe<Scalars['String']['output']>;
};

/** A row of table `users`, whose key is `userId`. */
export type UsersRow = Node & {
  __typename?: 'UsersRow';
  /** The row's attribute cells, of the served columns, sorted by name and then newest first. */
  cells: Array<Cell>;
  /** The newest version of column `city` (STRING), or null if the row has none or you may not read it. */
  city?: Maybe<Scalars['String']['output']>;
  /** An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id. */
  id: Scalars['ID']['output'];
  /** The newest version of column `name` (STRING), or null if the row has none. */
  name?: Maybe<Scalars['String']['output']>;
  /** Key column 1 of 1, `user_id` (STRING). */
  userId: Scalars['String']['output'];
};


/** A row of table `users`, whose key is `userId`. */
export type UsersRowCellsArgs = {
  columns?: InputMaybe<Array<Scalars['String']['input']>>;
  endColumn?: InputMaybe<Scalars['String']['input']>;
  startColumn?: InputMaybe<Scalars['String']['input']>;
};

/** How many of the words of `text` a row must have. */
export type Words =
  /** Every word. */
  | 'ALL'
  /** At least one word. This suits a question, with its best matches first. */
  | 'ANY';

export type SalesQueryVariables = Exact<{
  filter?: InputMaybe<OrdersSearchFilter>;
  timeZone?: InputMaybe<Scalars['String']['input']>;
}>;


export type SalesQuery = { __typename?: 'Query', ordersSearch?: { __typename?: 'OrdersSearchConnection', aggregate?: { __typename?: 'OrdersSearchAggregate', count: number, sum: { __typename?: 'OrdersSearchSum', amount?: number | null } } | null, groups?: Array<{ __typename?: 'OrdersSearchGroup', key?: string | number | boolean | null, sum: { __typename?: 'OrdersSearchSum', amount?: number | null } }> | null } | null };

export type VersionsQueryVariables = Exact<{
  deviceId: Scalars['String']['input'];
  column: Scalars['String']['input'];
  timeRange?: InputMaybe<TimeRange>;
}>;


export type VersionsQuery = { __typename?: 'Query', devicesByKey?: { __typename?: 'DevicesRow', id: string, cells: Array<{ __typename?: 'Cell', value: string | number | boolean, timestamp: string }> } | null };

export type DevicesQueryVariables = Exact<{ [key: string]: never; }>;


export type DevicesQuery = { __typename?: 'Query', devices?: { __typename?: 'DevicesConnection', nodes: Array<{ __typename?: 'DevicesRow', id: string, deviceId: string, name?: string | null }> } | null };

export type RoomsQueryVariables = Exact<{ [key: string]: never; }>;


export type RoomsQuery = { __typename?: 'Query', rooms?: { __typename?: 'RoomsConnection', nodes: Array<{ __typename?: 'RoomsRow', id: string, roomId: string, title?: string | null }> } | null };

export type MessagesQueryVariables = Exact<{
  roomId: Scalars['String']['input'];
  before?: InputMaybe<Scalars['String']['input']>;
}>;


export type MessagesQuery = { __typename?: 'Query', messages?: { __typename?: 'MessagesConnection', list?: string | null, places?: unknown | null, nodes: Array<{ __typename?: 'MessagesRow', id: string, messageId: string, authorId?: string | null, sentAt?: string | null, text: string, author?: { __typename?: 'UsersRow', id: string, name?: string | null } | null }>, pageInfo: { __typename?: 'PageInfo', hasPreviousPage: boolean, startCursor?: string | null } } | null };

export type MessageChangesSubscriptionVariables = Exact<{
  list?: InputMaybe<Scalars['String']['input']>;
  since?: InputMaybe<Scalars['String']['input']>;
}>;


export type MessageChangesSubscription = { __typename?: 'Subscription', messagesChanges: { __typename?: 'MessagesChange', places?: unknown | null, node?: { __typename?: 'MessagesRow', id: string, messageId: string, authorId?: string | null, sentAt?: string | null, text: string, author?: { __typename?: 'UsersRow', id: string, name?: string | null } | null } | null } };

export type MessageFragment = { __typename?: 'MessagesRow', id: string, messageId: string, authorId?: string | null, sentAt?: string | null, text: string, author?: { __typename?: 'UsersRow', id: string, name?: string | null } | null };

export type SendMessageMutationVariables = Exact<{
  input: SendMessageInput;
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  lists?: InputMaybe<Array<Scalars['String']['input']> | Scalars['String']['input']>;
}>;


export type SendMessageMutation = { __typename?: 'Mutation', sendMessage?: { __typename?: 'MessagesPayload', places?: unknown | null, node?: { __typename?: 'MessagesRow', id: string, messageId: string, authorId?: string | null, sentAt?: string | null, text: string, author?: { __typename?: 'UsersRow', id: string, name?: string | null } | null } | null } | null };

export type AllOrdersQueryVariables = Exact<{
  statuses?: InputMaybe<Array<OrdersStatus> | OrdersStatus>;
  filter?: InputMaybe<OrdersFilter>;
  direction?: InputMaybe<Direction>;
  after?: InputMaybe<Scalars['String']['input']>;
}>;


export type AllOrdersQuery = { __typename?: 'Query', orders?: { __typename?: 'OrdersByStatusConnection', edges: Array<{ __typename?: 'OrdersByStatusEdge', node: { __typename?: 'OrdersRow', id: string, userId: string, orderId: string, createdAt?: string | null, status?: OrdersStatus | null, quantity: number, amount?: number | null, note?: string | null, user?: { __typename?: 'UsersRow', id: string, name?: string | null, city?: string | null } | null, product?: { __typename?: 'ProductsRow', id: string, name?: string | null, price: number } | null } }>, pageInfo: { __typename?: 'PageInfo', hasNextPage: boolean, endCursor?: string | null }, cost: { __typename?: 'ReadCost', budgetExhausted: boolean } } | null };

export type CustomerOrdersQueryVariables = Exact<{
  key?: InputMaybe<OrdersKeyCondition>;
  after?: InputMaybe<Scalars['String']['input']>;
}>;


export type CustomerOrdersQuery = { __typename?: 'Query', orders?: { __typename?: 'OrdersConnection', places?: unknown | null, edges: Array<{ __typename?: 'OrdersEdge', node: { __typename?: 'OrdersRow', id: string, userId: string, orderId: string, createdAt?: string | null, status?: OrdersStatus | null, quantity: number, amount?: number | null, note?: string | null, user?: { __typename?: 'UsersRow', id: string, name?: string | null, city?: string | null } | null, product?: { __typename?: 'ProductsRow', id: string, name?: string | null, price: number } | null } }>, pageInfo: { __typename?: 'PageInfo', hasNextPage: boolean, endCursor?: string | null }, cost: { __typename?: 'ReadCost', budgetExhausted: boolean } } | null };

export type OrderFragment = { __typename?: 'OrdersRow', id: string, userId: string, orderId: string, createdAt?: string | null, status?: OrdersStatus | null, quantity: number, amount?: number | null, note?: string | null, user?: { __typename?: 'UsersRow', id: string, name?: string | null, city?: string | null } | null, product?: { __typename?: 'ProductsRow', id: string, name?: string | null, price: number } | null };

export type CancelOrderMutationVariables = Exact<{
  key: OrdersKey;
  lists?: InputMaybe<Array<Scalars['String']['input']> | Scalars['String']['input']>;
}>;


export type CancelOrderMutation = { __typename?: 'Mutation', cancelOrder?: { __typename?: 'OrdersPayload', places?: unknown | null, node?: { __typename?: 'OrdersRow', id: string, status?: OrdersStatus | null } | null } | null };

export type MarkPaidMutationVariables = Exact<{
  key: OrdersKey;
  amount: Scalars['Float']['input'];
  lists?: InputMaybe<Array<Scalars['String']['input']> | Scalars['String']['input']>;
}>;


export type MarkPaidMutation = { __typename?: 'Mutation', markPaid?: { __typename?: 'OrdersPayload', places?: unknown | null, node?: { __typename?: 'OrdersRow', id: string, status?: OrdersStatus | null, amount?: number | null } | null } | null };

export type ProductsQueryVariables = Exact<{ [key: string]: never; }>;


export type ProductsQuery = { __typename?: 'Query', products?: { __typename?: 'ProductsConnection', nodes: Array<{ __typename?: 'ProductsRow', id: string, productId: string, name?: string | null, price: number }> } | null };

export type PlaceOrderMutationVariables = Exact<{
  productId: Scalars['String']['input'];
  quantity: Scalars['Int']['input'];
  note?: InputMaybe<Scalars['String']['input']>;
  idempotencyKey?: InputMaybe<Scalars['String']['input']>;
  lists?: InputMaybe<Array<Scalars['String']['input']> | Scalars['String']['input']>;
}>;


export type PlaceOrderMutation = { __typename?: 'Mutation', placeOrder?: { __typename?: 'OrdersPayload', places?: unknown | null, node?: { __typename?: 'OrdersRow', id: string, userId: string, orderId: string, createdAt?: string | null, status?: OrdersStatus | null, quantity: number, amount?: number | null, note?: string | null, user?: { __typename?: 'UsersRow', id: string, name?: string | null, city?: string | null } | null, product?: { __typename?: 'ProductsRow', id: string, name?: string | null, price: number } | null } | null } | null };

export type SearchQueryVariables = Exact<{
  text?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<OrdersSearchFilter>;
  orderBy?: InputMaybe<Array<OrdersSearchOrder> | OrdersSearchOrder>;
  after?: InputMaybe<Scalars['String']['input']>;
}>;


export type SearchQuery = { __typename?: 'Query', orders?: { __typename?: 'OrdersSearchConnection', edges: Array<{ __typename?: 'OrdersSearchEdge', node: { __typename?: 'OrdersRow', id: string, userId: string, orderId: string, createdAt?: string | null, status?: OrdersStatus | null, quantity: number, amount?: number | null, note?: string | null, user?: { __typename?: 'UsersRow', id: string, name?: string | null, city?: string | null } | null, product?: { __typename?: 'ProductsRow', id: string, name?: string | null, price: number } | null }, highlights: Array<{ __typename?: 'Highlight', parts: Array<{ __typename?: 'HighlightPart', text: string, matched: boolean }> }> }>, pageInfo: { __typename?: 'PageInfo', hasNextPage: boolean, endCursor?: string | null }, cost: { __typename?: 'ReadCost', budgetExhausted: boolean } } | null };

export type FacetsQueryVariables = Exact<{
  text?: InputMaybe<Scalars['String']['input']>;
  ofStatus?: InputMaybe<OrdersSearchFilter>;
  ofProduct?: InputMaybe<OrdersSearchFilter>;
}>;


export type FacetsQuery = { __typename?: 'Query', statuses?: { __typename?: 'OrdersSearchConnection', totalCount?: number | null, groups?: Array<{ __typename?: 'OrdersSearchGroup', key?: string | number | boolean | null, count: number }> | null } | null, products?: { __typename?: 'OrdersSearchConnection', totalCount?: number | null, groups?: Array<{ __typename?: 'OrdersSearchGroup', key?: string | number | boolean | null, count: number }> | null } | null };

export const MessageFragmentDoc = {"kind":"Document","definitions":[{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Message"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"MessagesRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"messageId"}},{"kind":"Field","name":{"kind":"Name","value":"authorId"}},{"kind":"Field","name":{"kind":"Name","value":"sentAt"}},{"kind":"Field","name":{"kind":"Name","value":"text"}},{"kind":"Field","name":{"kind":"Name","value":"author"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}}]}}]}}]} as unknown as DocumentNode<MessageFragment, unknown>;
export const OrderFragmentDoc = {"kind":"Document","definitions":[{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Order"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"userId"}},{"kind":"Field","name":{"kind":"Name","value":"orderId"}},{"kind":"Field","name":{"kind":"Name","value":"createdAt"}},{"kind":"Field","name":{"kind":"Name","value":"status"}},{"kind":"Field","name":{"kind":"Name","value":"quantity"}},{"kind":"Field","name":{"kind":"Name","value":"amount"}},{"kind":"Field","name":{"kind":"Name","value":"note"}},{"kind":"Field","name":{"kind":"Name","value":"user"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"city"}}]}},{"kind":"Field","name":{"kind":"Name","value":"product"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"price"}}]}}]}}]} as unknown as DocumentNode<OrderFragment, unknown>;
export const SalesDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Sales"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"filter"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersSearchFilter"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"timeZone"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"ordersSearch"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"filter"},"value":{"kind":"Variable","name":{"kind":"Name","value":"filter"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"aggregate"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"count"}},{"kind":"Field","name":{"kind":"Name","value":"sum"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"amount"}}]}}]}},{"kind":"Field","name":{"kind":"Name","value":"groups"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"by"},"value":{"kind":"EnumValue","value":"createdAt"}},{"kind":"Argument","name":{"kind":"Name","value":"every"},"value":{"kind":"EnumValue","value":"DAY"}},{"kind":"Argument","name":{"kind":"Name","value":"timeZone"},"value":{"kind":"Variable","name":{"kind":"Name","value":"timeZone"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"key"}},{"kind":"Field","name":{"kind":"Name","value":"sum"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"amount"}}]}}]}}]}}]}}]} as unknown as DocumentNode<SalesQuery, SalesQueryVariables>;
export const VersionsDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Versions"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"deviceId"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"column"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"timeRange"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"TimeRange"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"devicesByKey"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"deviceId"},"value":{"kind":"Variable","name":{"kind":"Name","value":"deviceId"}}},{"kind":"Argument","name":{"kind":"Name","value":"timeRange"},"value":{"kind":"Variable","name":{"kind":"Name","value":"timeRange"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"cells"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"columns"},"value":{"kind":"ListValue","values":[{"kind":"Variable","name":{"kind":"Name","value":"column"}}]}},{"kind":"Argument","name":{"kind":"Name","value":"maxVersions"},"value":{"kind":"IntValue","value":"1000"}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"value"}},{"kind":"Field","name":{"kind":"Name","value":"timestamp"}}]}}]}}]}}]} as unknown as DocumentNode<VersionsQuery, VersionsQueryVariables>;
export const DevicesDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Devices"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"devices"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"nodes"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"deviceId"}},{"kind":"Field","name":{"kind":"Name","value":"name"}}]}}]}}]}}]} as unknown as DocumentNode<DevicesQuery, DevicesQueryVariables>;
export const RoomsDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Rooms"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"rooms"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"nodes"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"roomId"}},{"kind":"Field","name":{"kind":"Name","value":"title"}}]}}]}}]}}]} as unknown as DocumentNode<RoomsQuery, RoomsQueryVariables>;
export const MessagesDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Messages"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"roomId"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"before"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"messages"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"key"},"value":{"kind":"ObjectValue","fields":[{"kind":"ObjectField","name":{"kind":"Name","value":"roomId"},"value":{"kind":"ObjectValue","fields":[{"kind":"ObjectField","name":{"kind":"Name","value":"eq"},"value":{"kind":"Variable","name":{"kind":"Name","value":"roomId"}}}]}}]}},{"kind":"Argument","name":{"kind":"Name","value":"last"},"value":{"kind":"IntValue","value":"30"}},{"kind":"Argument","name":{"kind":"Name","value":"before"},"value":{"kind":"Variable","name":{"kind":"Name","value":"before"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"list"}},{"kind":"Field","name":{"kind":"Name","value":"places"}},{"kind":"Field","name":{"kind":"Name","value":"nodes"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Message"}}]}},{"kind":"Field","name":{"kind":"Name","value":"pageInfo"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"hasPreviousPage"}},{"kind":"Field","name":{"kind":"Name","value":"startCursor"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Message"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"MessagesRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"messageId"}},{"kind":"Field","name":{"kind":"Name","value":"authorId"}},{"kind":"Field","name":{"kind":"Name","value":"sentAt"}},{"kind":"Field","name":{"kind":"Name","value":"text"}},{"kind":"Field","name":{"kind":"Name","value":"author"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}}]}}]}}]} as unknown as DocumentNode<MessagesQuery, MessagesQueryVariables>;
export const MessageChangesDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"subscription","name":{"kind":"Name","value":"MessageChanges"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"list"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"since"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"messagesChanges"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"list"},"value":{"kind":"Variable","name":{"kind":"Name","value":"list"}}},{"kind":"Argument","name":{"kind":"Name","value":"since"},"value":{"kind":"Variable","name":{"kind":"Name","value":"since"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"places"}},{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Message"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Message"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"MessagesRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"messageId"}},{"kind":"Field","name":{"kind":"Name","value":"authorId"}},{"kind":"Field","name":{"kind":"Name","value":"sentAt"}},{"kind":"Field","name":{"kind":"Name","value":"text"}},{"kind":"Field","name":{"kind":"Name","value":"author"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}}]}}]}}]} as unknown as DocumentNode<MessageChangesSubscription, MessageChangesSubscriptionVariables>;
export const SendMessageDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"mutation","name":{"kind":"Name","value":"SendMessage"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"input"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"SendMessageInput"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"idempotencyKey"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"lists"}},"type":{"kind":"ListType","type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"sendMessage"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"input"},"value":{"kind":"Variable","name":{"kind":"Name","value":"input"}}},{"kind":"Argument","name":{"kind":"Name","value":"idempotencyKey"},"value":{"kind":"Variable","name":{"kind":"Name","value":"idempotencyKey"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"places"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"lists"},"value":{"kind":"Variable","name":{"kind":"Name","value":"lists"}}}]},{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Message"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Message"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"MessagesRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"messageId"}},{"kind":"Field","name":{"kind":"Name","value":"authorId"}},{"kind":"Field","name":{"kind":"Name","value":"sentAt"}},{"kind":"Field","name":{"kind":"Name","value":"text"}},{"kind":"Field","name":{"kind":"Name","value":"author"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}}]}}]}}]} as unknown as DocumentNode<SendMessageMutation, SendMessageMutationVariables>;
export const AllOrdersDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"AllOrders"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"statuses"}},"type":{"kind":"ListType","type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersStatus"}}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"filter"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersFilter"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"direction"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"Direction"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"after"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","alias":{"kind":"Name","value":"orders"},"name":{"kind":"Name","value":"ordersByStatus"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"key"},"value":{"kind":"ObjectValue","fields":[{"kind":"ObjectField","name":{"kind":"Name","value":"status"},"value":{"kind":"ObjectValue","fields":[{"kind":"ObjectField","name":{"kind":"Name","value":"in"},"value":{"kind":"Variable","name":{"kind":"Name","value":"statuses"}}}]}}]}},{"kind":"Argument","name":{"kind":"Name","value":"merge"},"value":{"kind":"BooleanValue","value":true}},{"kind":"Argument","name":{"kind":"Name","value":"filter"},"value":{"kind":"Variable","name":{"kind":"Name","value":"filter"}}},{"kind":"Argument","name":{"kind":"Name","value":"direction"},"value":{"kind":"Variable","name":{"kind":"Name","value":"direction"}}},{"kind":"Argument","name":{"kind":"Name","value":"first"},"value":{"kind":"IntValue","value":"25"}},{"kind":"Argument","name":{"kind":"Name","value":"after"},"value":{"kind":"Variable","name":{"kind":"Name","value":"after"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"edges"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Order"}}]}}]}},{"kind":"Field","name":{"kind":"Name","value":"pageInfo"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"hasNextPage"}},{"kind":"Field","name":{"kind":"Name","value":"endCursor"}}]}},{"kind":"Field","name":{"kind":"Name","value":"cost"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"budgetExhausted"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Order"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"userId"}},{"kind":"Field","name":{"kind":"Name","value":"orderId"}},{"kind":"Field","name":{"kind":"Name","value":"createdAt"}},{"kind":"Field","name":{"kind":"Name","value":"status"}},{"kind":"Field","name":{"kind":"Name","value":"quantity"}},{"kind":"Field","name":{"kind":"Name","value":"amount"}},{"kind":"Field","name":{"kind":"Name","value":"note"}},{"kind":"Field","name":{"kind":"Name","value":"user"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"city"}}]}},{"kind":"Field","name":{"kind":"Name","value":"product"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"price"}}]}}]}}]} as unknown as DocumentNode<AllOrdersQuery, AllOrdersQueryVariables>;
export const CustomerOrdersDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"CustomerOrders"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"key"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersKeyCondition"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"after"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"orders"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"key"},"value":{"kind":"Variable","name":{"kind":"Name","value":"key"}}},{"kind":"Argument","name":{"kind":"Name","value":"direction"},"value":{"kind":"EnumValue","value":"BACKWARD"}},{"kind":"Argument","name":{"kind":"Name","value":"first"},"value":{"kind":"IntValue","value":"25"}},{"kind":"Argument","name":{"kind":"Name","value":"after"},"value":{"kind":"Variable","name":{"kind":"Name","value":"after"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"places"}},{"kind":"Field","name":{"kind":"Name","value":"edges"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Order"}}]}}]}},{"kind":"Field","name":{"kind":"Name","value":"pageInfo"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"hasNextPage"}},{"kind":"Field","name":{"kind":"Name","value":"endCursor"}}]}},{"kind":"Field","name":{"kind":"Name","value":"cost"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"budgetExhausted"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Order"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"userId"}},{"kind":"Field","name":{"kind":"Name","value":"orderId"}},{"kind":"Field","name":{"kind":"Name","value":"createdAt"}},{"kind":"Field","name":{"kind":"Name","value":"status"}},{"kind":"Field","name":{"kind":"Name","value":"quantity"}},{"kind":"Field","name":{"kind":"Name","value":"amount"}},{"kind":"Field","name":{"kind":"Name","value":"note"}},{"kind":"Field","name":{"kind":"Name","value":"user"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"city"}}]}},{"kind":"Field","name":{"kind":"Name","value":"product"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"price"}}]}}]}}]} as unknown as DocumentNode<CustomerOrdersQuery, CustomerOrdersQueryVariables>;
export const CancelOrderDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"mutation","name":{"kind":"Name","value":"CancelOrder"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"key"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersKey"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"lists"}},"type":{"kind":"ListType","type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"cancelOrder"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"key"},"value":{"kind":"Variable","name":{"kind":"Name","value":"key"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"places"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"lists"},"value":{"kind":"Variable","name":{"kind":"Name","value":"lists"}}}]},{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"status"}}]}}]}}]}}]} as unknown as DocumentNode<CancelOrderMutation, CancelOrderMutationVariables>;
export const MarkPaidDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"mutation","name":{"kind":"Name","value":"MarkPaid"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"key"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersKey"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"amount"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"Float"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"lists"}},"type":{"kind":"ListType","type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"markPaid"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"key"},"value":{"kind":"Variable","name":{"kind":"Name","value":"key"}}},{"kind":"Argument","name":{"kind":"Name","value":"input"},"value":{"kind":"ObjectValue","fields":[{"kind":"ObjectField","name":{"kind":"Name","value":"amount"},"value":{"kind":"Variable","name":{"kind":"Name","value":"amount"}}}]}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"places"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"lists"},"value":{"kind":"Variable","name":{"kind":"Name","value":"lists"}}}]},{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"status"}},{"kind":"Field","name":{"kind":"Name","value":"amount"}}]}}]}}]}}]} as unknown as DocumentNode<MarkPaidMutation, MarkPaidMutationVariables>;
export const ProductsDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Products"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"products"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"first"},"value":{"kind":"IntValue","value":"100"}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"nodes"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"productId"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"price"}}]}}]}}]}}]} as unknown as DocumentNode<ProductsQuery, ProductsQueryVariables>;
export const PlaceOrderDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"mutation","name":{"kind":"Name","value":"PlaceOrder"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"productId"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"quantity"}},"type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"Int"}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"note"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"idempotencyKey"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"lists"}},"type":{"kind":"ListType","type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"placeOrder"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"productId"},"value":{"kind":"Variable","name":{"kind":"Name","value":"productId"}}},{"kind":"Argument","name":{"kind":"Name","value":"quantity"},"value":{"kind":"Variable","name":{"kind":"Name","value":"quantity"}}},{"kind":"Argument","name":{"kind":"Name","value":"note"},"value":{"kind":"Variable","name":{"kind":"Name","value":"note"}}},{"kind":"Argument","name":{"kind":"Name","value":"idempotencyKey"},"value":{"kind":"Variable","name":{"kind":"Name","value":"idempotencyKey"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"places"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"lists"},"value":{"kind":"Variable","name":{"kind":"Name","value":"lists"}}}]},{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Order"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Order"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"userId"}},{"kind":"Field","name":{"kind":"Name","value":"orderId"}},{"kind":"Field","name":{"kind":"Name","value":"createdAt"}},{"kind":"Field","name":{"kind":"Name","value":"status"}},{"kind":"Field","name":{"kind":"Name","value":"quantity"}},{"kind":"Field","name":{"kind":"Name","value":"amount"}},{"kind":"Field","name":{"kind":"Name","value":"note"}},{"kind":"Field","name":{"kind":"Name","value":"user"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"city"}}]}},{"kind":"Field","name":{"kind":"Name","value":"product"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"price"}}]}}]}}]} as unknown as DocumentNode<PlaceOrderMutation, PlaceOrderMutationVariables>;
export const SearchDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Search"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"text"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"filter"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersSearchFilter"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"orderBy"}},"type":{"kind":"ListType","type":{"kind":"NonNullType","type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersSearchOrder"}}}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"after"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","alias":{"kind":"Name","value":"orders"},"name":{"kind":"Name","value":"ordersSearch"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"text"},"value":{"kind":"Variable","name":{"kind":"Name","value":"text"}}},{"kind":"Argument","name":{"kind":"Name","value":"filter"},"value":{"kind":"Variable","name":{"kind":"Name","value":"filter"}}},{"kind":"Argument","name":{"kind":"Name","value":"orderBy"},"value":{"kind":"Variable","name":{"kind":"Name","value":"orderBy"}}},{"kind":"Argument","name":{"kind":"Name","value":"first"},"value":{"kind":"IntValue","value":"25"}},{"kind":"Argument","name":{"kind":"Name","value":"after"},"value":{"kind":"Variable","name":{"kind":"Name","value":"after"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"edges"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"node"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"FragmentSpread","name":{"kind":"Name","value":"Order"}}]}},{"kind":"Field","name":{"kind":"Name","value":"highlights"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"parts"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"text"}},{"kind":"Field","name":{"kind":"Name","value":"matched"}}]}}]}}]}},{"kind":"Field","name":{"kind":"Name","value":"pageInfo"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"hasNextPage"}},{"kind":"Field","name":{"kind":"Name","value":"endCursor"}}]}},{"kind":"Field","name":{"kind":"Name","value":"cost"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"budgetExhausted"}}]}}]}}]}},{"kind":"FragmentDefinition","name":{"kind":"Name","value":"Order"},"typeCondition":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersRow"}},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"userId"}},{"kind":"Field","name":{"kind":"Name","value":"orderId"}},{"kind":"Field","name":{"kind":"Name","value":"createdAt"}},{"kind":"Field","name":{"kind":"Name","value":"status"}},{"kind":"Field","name":{"kind":"Name","value":"quantity"}},{"kind":"Field","name":{"kind":"Name","value":"amount"}},{"kind":"Field","name":{"kind":"Name","value":"note"}},{"kind":"Field","name":{"kind":"Name","value":"user"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"city"}}]}},{"kind":"Field","name":{"kind":"Name","value":"product"},"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"id"}},{"kind":"Field","name":{"kind":"Name","value":"name"}},{"kind":"Field","name":{"kind":"Name","value":"price"}}]}}]}}]} as unknown as DocumentNode<SearchQuery, SearchQueryVariables>;
export const FacetsDocument = {"kind":"Document","definitions":[{"kind":"OperationDefinition","operation":"query","name":{"kind":"Name","value":"Facets"},"variableDefinitions":[{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"text"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"String"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"ofStatus"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersSearchFilter"}}},{"kind":"VariableDefinition","variable":{"kind":"Variable","name":{"kind":"Name","value":"ofProduct"}},"type":{"kind":"NamedType","name":{"kind":"Name","value":"OrdersSearchFilter"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","alias":{"kind":"Name","value":"statuses"},"name":{"kind":"Name","value":"ordersSearch"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"text"},"value":{"kind":"Variable","name":{"kind":"Name","value":"text"}}},{"kind":"Argument","name":{"kind":"Name","value":"filter"},"value":{"kind":"Variable","name":{"kind":"Name","value":"ofProduct"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"totalCount"}},{"kind":"Field","name":{"kind":"Name","value":"groups"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"by"},"value":{"kind":"EnumValue","value":"status"}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"key"}},{"kind":"Field","name":{"kind":"Name","value":"count"}}]}}]}},{"kind":"Field","alias":{"kind":"Name","value":"products"},"name":{"kind":"Name","value":"ordersSearch"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"text"},"value":{"kind":"Variable","name":{"kind":"Name","value":"text"}}},{"kind":"Argument","name":{"kind":"Name","value":"filter"},"value":{"kind":"Variable","name":{"kind":"Name","value":"ofStatus"}}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"totalCount"}},{"kind":"Field","name":{"kind":"Name","value":"groups"},"arguments":[{"kind":"Argument","name":{"kind":"Name","value":"by"},"value":{"kind":"EnumValue","value":"productId"}}],"selectionSet":{"kind":"SelectionSet","selections":[{"kind":"Field","name":{"kind":"Name","value":"key"}},{"kind":"Field","name":{"kind":"Name","value":"count"}}]}}]}}]}}]} as unknown as DocumentNode<FacetsQuery, FacetsQueryVariables>;