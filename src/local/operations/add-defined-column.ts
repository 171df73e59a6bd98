import type { AddDefinedColumnRequest, AddDefinedColumnResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';
import { checkedTable } from '../table-rules.js';

export async function addDefinedColumn(
  { tableName, columns = [] }: AddDefinedColumnRequest,
  { database }: Call,
): Promise<AddDefinedColumnResponse> {
  await database.alter(tableName, (table) =>
    checkedTable({ ...table, definedColumns: [...table.definedColumns, ...columns] }),
  );
  return {};
}
