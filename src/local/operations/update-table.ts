import type { UpdateTableRequest, UpdateTableResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';
import { checkedTable } from '../table-rules.js';
import { changedOptions, changedThroughput, describeSettings } from '../table-settings.js';

export async function updateTable(request: UpdateTableRequest, { database }: Call): Promise<UpdateTableResponse> {
  const updated = await database.alter(request.tableName, (table) =>
    checkedTable({
      ...table,
      options: changedOptions(table.options, request.tableOptions),
      throughput: changedThroughput(table.throughput, request.reservedThroughput?.capacityUnit),
    }),
  );
  return describeSettings(updated);
}
