import type { DeleteDefinedColumnRequest, DeleteDefinedColumnResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';
import { invalid } from '../errors.js';
import type { Table } from '../storage/table.js';
import { notDefined } from '../table-rules.js';

/** Only the declaration goes. The rows keep their cells. */
export async function deleteDefinedColumn(
  { tableName, columns = [] }: DeleteDefinedColumnRequest,
  { database }: Call,
): Promise<DeleteDefinedColumnResponse> {
  await database.alter(tableName, (table) => {
    for (const column of columns) checkCanGo(column, table);
    return { ...table, definedColumns: table.definedColumns.filter(({ name }) => !columns.includes(name)) };
  });
  return {};
}

function checkCanGo(column: string, table: Table): void {
  if (!table.definedColumns.some(({ name }) => name === column)) throw notDefined(column);
  const user = table.indexes.find(
    (index) => index.columns.includes(column) || index.primaryKey.some(({ name }) => name === column),
  );
  if (user) throw invalid(`Column: '${column}' is used by index: '${user.name}'. Drop the index first.`);
}
