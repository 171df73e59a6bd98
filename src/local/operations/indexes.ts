import type { CreateIndexResponse, DropIndexResponse } from '../../protocol/messages.js';
import type { Operations } from '../database/database.js';
import { checkedIndex, checkedTable } from '../database/table-rules.js';
import { ServiceError } from '../errors.js';
import { indexEntryOf } from '../rows/index-rows.js';
import { decodeStoredRow, newestVersions } from '../rows/row.js';
import type { Store } from '../storage/store.js';
import type { Index, Table } from '../storage/table.js';

export const INDEX_OPERATIONS = {
  async CreateIndex(request, { database }): Promise<CreateIndexResponse> {
    await database.alter(request.mainTableName, async (table) => {
      const index = checkedIndex(request.indexMeta, table, database.newKeyspaceId());
      database.checkRoomFor([index]);
      const indexed = checkedTable({ ...table, indexes: [...table.indexes, index] });
      // The index is filled before it is recorded, so a crash cannot leave a partly filled index visible.
      if (request.includeBaseData) await fill(index, table, database.store);
      return indexed;
    });
    return {};
  },

  async DropIndex(request, { database }): Promise<DropIndexResponse> {
    await database.alter(request.mainTableName, (table) => {
      const indexes = table.indexes.filter(({ name }) => name !== request.indexName);
      if (indexes.length < table.indexes.length) return { ...table, indexes };
      throw new ServiceError('OTSObjectNotExist', 'Requested index does not exist.');
    });
    return {};
  },
} satisfies Partial<Operations>;

async function fill(index: Index, table: Table, store: Store): Promise<void> {
  for await (const chunk of store.scan(table.id)) {
    const entries = chunk.map(([, stored]) => {
      const { key, cells } = decodeStoredRow(stored);
      // Rows that were written when the table kept more versions still hold their older cells.
      return indexEntryOf(index, { key, cells: newestVersions(cells, 1) });
    });
    await store.write(entries.filter((entry) => entry !== undefined));
  }
}
