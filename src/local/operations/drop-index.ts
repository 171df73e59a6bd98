import type { DropIndexRequest, DropIndexResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';
import { ServiceError } from '../errors.js';

export async function dropIndex(request: DropIndexRequest, { database }: Call): Promise<DropIndexResponse> {
  await database.alter(request.mainTableName, (table) => {
    const indexes = table.indexes.filter(({ name }) => name !== request.indexName);
    if (indexes.length < table.indexes.length) return { ...table, indexes };
    throw new ServiceError('OTSObjectNotExist', 'Requested index does not exist.');
  });
  return {};
}
