import type { ListTableRequest, ListTableResponse } from '../../protocol/messages.js';
import { takesLiberty } from '../awkward.js';
import type { Call } from '../call.js';

export function listTable(_request: ListTableRequest, { database, awkward }: Call): ListTableResponse {
  const indexes = takesLiberty(awkward) ? database.tables.flatMap((table) => table.indexes) : [];
  return { tableNames: [...database.tables, ...indexes].map(({ name }) => name).sort() };
}
