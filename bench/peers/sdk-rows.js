// The peers' reads, on the official SDK.
import TableStore from 'tablestore';
import { readRange, sdk, sdkKey } from './sdk.js';

const { INF_MIN, INF_MAX, ComparatorType, Long, SingleColumnCondition } = TableStore;
const FIELD_NAMES = { created_at: 'createdAt' };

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

export async function readNodes({ name, key }, { prefix, from, start, direction, columns, status, wanted }) {
  const [low, high] = [sdkKey(key, [prefix ?? from], INF_MIN), sdkKey(key, [prefix], INF_MAX)];
  const [first, end] = direction === 'FORWARD' ? [low, high] : [high, low];
  const request = {
    tableName: name,
    direction,
    inclusiveStartPrimaryKey: start ? sdkKey(key, [start[0], start[1] && Long.fromString(start[1])]) : first,
    exclusiveEndPrimaryKey: end,
    columnsToGet: columns,
    columnFilter: status && new SingleColumnCondition('status', status, ComparatorType.EQUAL, false),
  };
  const { rows, hasMore } = await readRange(request, wanted);
  return { nodes: rows.map(toNode), hasMore };
}

export async function readNode({ name, key }, { userId, orderId }, columnsToGet) {
  const primaryKey = sdkKey(key, [userId, orderId && Long.fromString(orderId)]);
  const { row } = await sdk.getRow({ tableName: name, primaryKey, columnsToGet });
  return row.primaryKey && toNode(row);
}

export async function readUsers(ids) {
  const primaryKey = ids.map((id) => sdkKey(['user_id'], [id]));
  const { tables } = await sdk.batchGetRow({ tables: [{ tableName: 'users', primaryKey, columnsToGet: ['name'] }] });
  return tables[0].map((row) => (row.isOk ? row.primaryKey && toNode(row) : new Error(row.errorMessage)));
}

export async function searchNodes({ from, sort, columns, limit }) {
  const { rows } = await sdk.search({
    tableName: 'orders',
    indexName: 'orders_search',
    columnToGet: { returnType: TableStore.ColumnReturnType.RETURN_SPECIFIED, returnNames: columns },
    searchQuery: {
      limit,
      query: {
        queryType: TableStore.QueryType.RANGE_QUERY,
        query: { fieldName: 'user_id', rangeFrom: from, includeLower: true },
      },
      sort: {
        sorters: sort.map(({ fieldName, order }) => ({ fieldSort: { fieldName, order: TableStore.SortOrder[order] } })),
      },
    },
  });
  return rows.map(toNode);
}
