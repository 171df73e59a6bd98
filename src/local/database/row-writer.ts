import { rowPosition } from '../../protocol/key-order.js';
import type { Condition, PutRowResponse } from '../../protocol/messages.js';
import { encodeRows, type PlainCell } from '../../protocol/plain-buffer.js';
import { HEADER_BYTES, OPERATION_BYTES } from '../../protocol/plain-buffer-format.js';
import { ABSENT } from '../../protocol/plain-buffer-reader.js';
import { AUTO_INCREMENT, type KeyValue, type RawText, type WireValue } from '../../protocol/values.js';
import { invalid, ServiceError } from '../errors.js';
import { indexEntryOf } from '../rows/index-rows.js';
import {
  consumedFor,
  encodeStoredRows,
  getStoredRow,
  liveRow,
  newestVersions,
  type StoredCell,
  type StoredColumn,
  type StoredRow,
  sizeOfColumns,
  type WireCell,
} from '../rows/row.js';
import {
  applyCells,
  checkRowChange,
  generatesKey,
  isConditional,
  isIncrement,
  type RowChange,
} from '../rows/row-change.js';
import { RowFilter } from '../rows/row-filter.js';
import { partitionOf } from '../rows/value-checks.js';
import { type Bytes, storedKey } from '../storage/store.js';
import { hasAutoIncrement, type Table } from '../storage/table.js';
import type { LoggedWrite } from '../streams/log.js';
import type { Call } from './database.js';
import { PendingWrites } from './pending-writes.js';

/** Checks one call's writes to one table, and collects the changes to store. Use it inside `Database.exclusively`. */
export class RowWriter extends PendingWrites {
  private readonly now = BigInt(Date.now());
  /** The last write so far to each stored key. */
  private readonly written = new Map<Bytes, RowChange>();
  private readonly indexed: ReadonlySet<string>;

  constructor(
    table: Table,
    private readonly call: Call,
  ) {
    super(table, call.transaction ?? call.database.store);
    call.transaction?.checkSource({ table, index: undefined, keyspace: table });
    call.awkward?.checkLoaded(table.id);
    this.indexed = indexedAttributes(table);
  }

  /** Adds one row's write to the pending changes. A write that is refused changes no row. */
  apply(request: RowChange): PutRowResponse {
    const { table } = this;
    checkRowChange(request, table, this.now);
    const key = this.keyWithGeneratedValue(request);
    const encodedKey = key === request.key ? request.encoded : encodeStoredRows([{ key, cells: [] }]);
    const rowKey = storedKey(table.id, rowPosition(encodedKey, HEADER_BYTES));
    this.checkRepeat(rowKey, request);
    this.checkTransactions(request);

    const needsOldRow = isConditional(request.condition) || request.type === 'UPDATE' || table.indexes.length > 0;
    const stored = needsOldRow ? getStoredRow(this, rowKey) : undefined;
    const live = liveRow(stored, table);
    this.checkCondition(request.condition, live);
    // Only the service chooses the values of an auto-increment column, so an update that names one creates no row.
    if (!live && request.type === 'UPDATE' && hasAutoIncrement(table) && !generatesKey(request))
      throw conditionFailed('Condition check failed.');
    const change =
      live && request.type === 'UPDATE' && table.options.updateFullRow ? withOtherColumns(request, live) : request;
    const row = this.changedRow(change, key, live);
    this.stage(rowKey, stored, row);
    if (table.stream) this.loggedWrites.push(toLoggedWrite(change, key, row, this.now));
    this.dataSize += request.dataSize;
    return {
      consumed: consumedFor({ read: this.bytesRead(change, live), written: change.size }),
      row: returnedRow(change, key, row),
    };
  }

  private keyWithGeneratedValue(change: RowChange): readonly StoredColumn[] {
    // The key has been checked, so its only possible placeholder is AUTO_INCREMENT.
    if (!generatesKey(change)) return change.key as readonly StoredColumn[];
    const next = this.call.database.nextAutoIncrement(this.changes);
    return change.key.map(({ name, value }) => ({
      name,
      value: value === AUTO_INCREMENT ? next : (value as KeyValue),
    }));
  }

  private checkRepeat(rowKey: Bytes, change: RowChange): void {
    const earlier = this.written.get(rowKey);
    this.written.set(rowKey, change);
    if (!earlier) return;
    for (const { condition, cells } of [earlier, change]) {
      if (condition.rowExistence !== 'IGNORE') throw notRepeatable('row exist expectation check');
      if (condition.columnCondition?.length) throw notRepeatable('row condition check');
      if (cells.some(isIncrement)) throw notRepeatable('increment');
    }
    if (this.table.indexes.length > 0) throw notRepeatable('a table with an index');
  }

  private checkTransactions({ key, dataSize }: RowChange): void {
    const { database, transaction } = this.call;
    if (transaction) {
      transaction.checkScope(partitionOf(key));
      transaction.checkRoomFor(this.dataSize + dataSize);
    } else if (this.table.enableLocalTxn && database.transactions.isLocked(this.table, partitionOf(key))) {
      throw new ServiceError('OTSRowOperationConflict', 'Transaction timeout because cannot acquire exclusive lock.');
    }
  }

  private checkCondition({ rowExistence, columnCondition }: Condition, row: StoredRow | undefined): void {
    const filter = columnCondition?.length ? new RowFilter(columnCondition, this.call) : undefined;
    if (filter?.columnPage) throw invalid('ColumnPaginationFilter cannot be a condition.');
    if (rowExistence === 'EXPECT_EXIST' && !row) throw conditionFailed('Row does not exist which is expected existent');
    if (rowExistence === 'EXPECT_NOT_EXIST' && row) throw conditionFailed('Row exists which is expected nonexistent');
    if (filter && !filter.guard(() => filter.passes(row ?? { key: [], cells: [] }))) {
      throw conditionFailed('Condition check failed.');
    }
  }

  private changedRow(
    change: RowChange,
    key: readonly StoredColumn[],
    old: StoredRow | undefined,
  ): StoredRow | undefined {
    if (change.type === 'DELETE') return undefined;
    const isUpdate = change.type === 'UPDATE';
    if (isUpdate && !old && change.cells.every(({ value }) => value === undefined)) return undefined;
    const cells = applyCells(isUpdate && old ? old.cells : [], change.cells, this.now);
    return { key, cells: newestVersions(cells, this.table.options.maxVersions) };
  }

  private stage(rowKey: Bytes, old: StoredRow | undefined, row: StoredRow | undefined): void {
    this.changes.set(rowKey, row && encodeStoredRows([row]).toString('latin1'));
    for (const index of this.table.indexes) {
      const oldEntry = old && indexEntryOf(index, old);
      if (oldEntry) this.changes.set(oldEntry[0], undefined);
      const entry = row && indexEntryOf(index, row);
      if (entry) this.changes.set(entry[0], entry[1]);
    }
  }

  /** A condition reads the key, and keeping indexes up to date reads the row's old indexed values. */
  private bytesRead(change: RowChange, old: StoredRow | undefined): number | undefined {
    const keyBytes = isConditional(change.condition) ? sizeOfColumns(change.key) : undefined;
    if (this.table.indexes.length === 0 || generatesKey(change)) return keyBytes;
    const isIndexed = ({ name }: { name: string }): boolean => this.indexed.has(name);
    if (change.type === 'UPDATE' && !change.cells.some(isIndexed)) return keyBytes;
    return (keyBytes ?? 0) + sizeOfColumns(old?.cells.filter(isIndexed) ?? []);
  }
}

/** The attributes that a table's indexes hold, as key columns or as attributes. */
function indexedAttributes({ definedColumns, indexes }: Table): ReadonlySet<string> {
  const used = indexes.flatMap(({ primaryKey, columns }) => [...primaryKey.map(({ name }) => name), ...columns]);
  return new Set(used.filter((name) => definedColumns.some((column) => column.name === name)));
}

/** Extends an update to rewrite the row's other columns too, so that the whole row expires at the same time. */
function withOtherColumns(change: RowChange, old: StoredRow): RowChange {
  const named = new Set(change.cells.map(({ name }) => name));
  const others = newestVersions(old.cells, 1)
    .filter(({ name }) => !named.has(name))
    .map(({ name, value }) => ({ name, value, timestamp: undefined, operation: ABSENT }));
  return { ...change, cells: [...change.cells, ...others], size: change.size + sizeOfColumns(others) };
}

function returnedRow(
  { returnContent }: RowChange,
  key: readonly StoredColumn[],
  row: StoredRow | undefined,
): Buffer | undefined {
  if (returnContent?.returnType === 'RT_PK') return encodeStoredRows([{ key, cells: [] }]);
  if (!row || !returnContent?.returnColumnNames) return undefined;
  const names = new Set(returnContent.returnColumnNames);
  return encodeStoredRows([{ key: [], cells: newestVersions(row.cells, 1).filter(({ name }) => names.has(name)) }]);
}

function notRepeatable(feature: string): ServiceError {
  return invalid(`Repeated rows do not support ${feature} in BatchModify.`);
}

function conditionFailed(message: string): ServiceError {
  return new ServiceError('OTSConditionCheckFail', message);
}

/**
 * Builds a write's stream record. A put has the whole new row, an update only the changed cells, and a delete only the
 * key.
 */
function toLoggedWrite(
  change: RowChange,
  key: readonly StoredColumn[],
  row: StoredRow | undefined,
  now: bigint,
): LoggedWrite {
  const newCells = row?.cells ?? [];
  const cells = change.type === 'UPDATE' ? change.cells.map((cell) => changedCell(cell, newCells, now)) : newCells;
  return {
    actionType: `${change.type}_ROW`,
    row: encodeRows([{ key, cells, deleted: change.type === 'DELETE' }]),
  };
}

function changedCell(cell: WireCell, newCells: readonly StoredCell[], now: bigint): PlainCell<WireValue | RawText> {
  const { name, value, timestamp, operation } = cell;
  if (operation === OPERATION_BYTES.DELETE_ALL_VERSIONS) return { name, operation: 'DELETE_ALL_VERSIONS' };
  if (operation === OPERATION_BYTES.DELETE_ONE_VERSION) return { name, timestamp, operation: 'DELETE_ONE_VERSION' };
  // In a stream, an increment appears as a put of the new value.
  if (isIncrement(cell)) return newCells.find((sum) => sum.name === name) as StoredCell;
  return { name, value, timestamp: timestamp ?? now };
}
