// A compare-and-set and a mutation of two steps, as a careful team would write them on the official SDK.
import { GraphQLError } from 'graphql';
import TableStore from 'tablestore';
import { sdk } from './sdk.js';

const { ComparatorType, Condition, Long, RowExistenceExpectation, SingleColumnCondition } = TableStore;

export async function updateOrder(_, { key, input, if: { sku } }) {
  const isExpected = new SingleColumnCondition('sku', sku.eq, ComparatorType.EQUAL, false);
  try {
    await sdk.updateRow({
      tableName: 'orders',
      primaryKey: [{ user_id: key.userId }, { order_id: Long.fromString(key.orderId) }],
      condition: new Condition(RowExistenceExpectation.EXPECT_EXIST, isExpected),
      updateOfAttributeColumns: [{ PUT: [{ status: input.status }, { note: input.note }] }],
    });
  } catch (error) {
    if (!error.message.includes('OTSConditionCheckFail')) throw error;
    throw new GraphQLError('The order has changed.', { extensions: { code: 'CONDITION_FAILED' } });
  }
  return { node: { ...key, ...input } };
}

export async function copyOrder(_, { userId, orderId, copies }) {
  const keyOf = (user_id, order_id) => [{ user_id }, { order_id }];
  const { row } = await sdk.getRow({ tableName: 'orders', primaryKey: keyOf(userId, Long.fromString(orderId)) });
  const sku = row.attributes?.find(({ columnName }) => columnName === 'sku')?.columnValue ?? 'none';
  const rows = Array.from({ length: copies }, (_, at) => ({
    type: 'UPDATE',
    primaryKey: keyOf(`~${userId}`, Long.fromNumber(at)),
    condition: new Condition(RowExistenceExpectation.IGNORE, null),
    attributeColumns: [{ PUT: [{ sku }, { status: 'copied' }] }],
  }));
  const { tables } = await sdk.batchWriteRow({ tables: [{ tableName: 'orders', rows }] });
  if (tables.some(({ isOk }) => !isOk)) throw new GraphQLError('A copy was not written.');
  return copies;
}
