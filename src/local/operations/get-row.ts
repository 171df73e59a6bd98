import type { GetRowRequest, GetRowResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';
import { readRow } from '../rows/read-row.js';
import { Selection } from '../rows/selection.js';

export function getRow(request: GetRowRequest, call: Call): GetRowResponse {
  return readRow(request, new Selection(request, call.database.source(request.tableName), call), call);
}
