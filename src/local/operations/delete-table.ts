import type { DeleteTableRequest, DeleteTableResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';

export function deleteTable({ tableName }: DeleteTableRequest, { database }: Call): Promise<DeleteTableResponse> {
  return database.exclusively(async () => {
    const deleted = database.table(tableName);
    await database.save(database.tables.filter((table) => table !== deleted));
    return {};
  });
}
