import { positionOf, rowPosition } from '../../protocol/key-order.js';
import { MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { HEADER_BYTES } from '../../protocol/plain-buffer-format.js';
import type { KeyValue } from '../../protocol/values.js';
import { type Entry, type StoreView, storedKey } from '../storage/store.js';
import type { Index, Table } from '../storage/table.js';
import {
  encodeStoredRows,
  findColumn,
  getStoredRow,
  liveRow,
  type StoredColumn,
  type StoredRow,
  sizeOfCellValue,
  typeOfCellValue,
} from './row.js';

/**
 * Builds a row's entry in an index. Returns undefined if a key column of the index is missing from the row, has another
 * type or is too long.
 */
export function indexEntryOf(index: Index, row: StoredRow): Entry | undefined {
  const key: StoredColumn[] = [];
  for (const { name, type } of index.primaryKey) {
    const column = findColumn(row, name);
    if (!column || typeOfCellValue(column.value) !== type) return undefined;
    if (sizeOfCellValue(column.value) > MAX_KEY_VALUE_BYTES) return undefined;
    key.push(column);
  }
  const encoded = encodeStoredRows([{ key, cells: row.cells.filter((cell) => index.columns.includes(cell.name)) }]);
  return [storedKey(index.id, rowPosition(encoded, HEADER_BYTES)), encoded.toString('latin1')];
}

/** Whether an index row's key has expired. Key cells have no timestamps, so only the table's row can tell. */
export function hasExpiredInTable(indexRow: StoredRow, table: Table, store: StoreView): boolean {
  // The index's key holds every key column of the table.
  const key = table.primaryKey.map(({ name }) => findColumn(indexRow, name)?.value as KeyValue);
  const row = liveRow(getStoredRow(store, storedKey(table.id, positionOf(key))), table);
  return !row || indexRow.key.some(({ name }) => !findColumn(row, name));
}
