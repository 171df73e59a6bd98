import { TABLE_END, TABLE_START } from '../../protocol/key-order.js';
import type { CreateIndexRequest, CreateIndexResponse } from '../../protocol/messages.js';
import type { Call } from '../call.js';
import { indexEntryOf } from '../rows/index-rows.js';
import { decodeStoredRow, newestVersions } from '../rows/row.js';
import type { Store } from '../storage/store.js';
import type { Index, Table } from '../storage/table.js';
import { checkedIndex, checkedTable } from '../table-rules.js';

export async function createIndex(request: CreateIndexRequest, { database }: Call): Promise<CreateIndexResponse> {
  await database.alter(request.mainTableName, async (table) => {
    const index = checkedIndex(request.indexMeta, table, database.newKeyspaceId());
    database.checkRoomFor([index]);
    const indexed = checkedTable({ ...table, indexes: [...table.indexes, index] });
    // The index is filled before it is recorded, so a kill cannot leave a partial one in view.
    if (request.includeBaseData) await fill(index, table, database.store);
    return indexed;
  });
  return {};
}

async function fill(index: Index, table: Table, store: Store): Promise<void> {
  for await (const chunk of store.scan(table.id, { start: TABLE_START, end: TABLE_END })) {
    const entries = chunk.map(([, stored]) => {
      const { key, cells } = decodeStoredRow(stored);
      // Rows written under a higher max versions still hold their older cells.
      return indexEntryOf(index, { key, cells: newestVersions(cells, 1) });
    });
    await store.write(entries.filter((entry) => entry !== undefined));
  }
}
