import { MAX_CELLS_PER_WRITE, MAX_KEY_COLUMNS, NEVER_EXPIRES } from '../../protocol/limits.js';
import type { Condition, OperationType, RowInBatchWriteRowRequest } from '../../protocol/messages.js';
import { OPERATION_BYTES } from '../../protocol/plain-buffer-format.js';
import { ABSENT } from '../../protocol/plain-buffer-reader.js';
import { AUTO_INCREMENT } from '../../protocol/values.js';
import { checkColumnName } from '../checks.js';
import { invalid } from '../errors.js';
import { hasAutoIncrement, type Table } from '../storage/table.js';
import {
  type CellValue,
  compareCells,
  decodeWireRow,
  type StoredCell,
  sizeOfRow,
  type WireCell,
  type WireRow,
} from './row.js';
import { checkAttributeValue, checkKey, checkKeyShape, checkKeyValue, checkTimestamp } from './value-checks.js';

const TIMESTAMP_BYTES = 8;

/** One row's write, decoded but not yet checked against its table. */
export interface RowChange extends Omit<RowInBatchWriteRowRequest, 'rowChange'>, WireRow {
  /** The bytes of the key and the cells, as counted for capacity units. */
  readonly size: number;
  /** The size that counts toward the limit of a batch or a transaction. It includes timestamps that the client gave. */
  readonly dataSize: number;
  readonly encoded: Buffer;
}

/** Like the service, this checks the write's own shape before anything looks at its table. */
export function decodeRowChange({ type, rowChange, condition, returnContent }: RowInBatchWriteRowRequest): RowChange {
  const { key, cells } = decodeWireRow(rowChange);
  const size = sizeOfRow({ key, cells });
  const dataSize = cells.reduce((sum, { timestamp }) => (timestamp === undefined ? sum : sum + TIMESTAMP_BYTES), size);
  const change = { type, condition, returnContent, key, cells, size, dataSize, encoded: rowChange };
  checkShape(change);
  return change;
}

export function isConditional({ rowExistence, columnCondition }: Condition): boolean {
  return rowExistence !== 'IGNORE' || Boolean(columnCondition?.length);
}

export function isIncrement({ operation }: WireCell): boolean {
  return operation === OPERATION_BYTES.INCREMENT;
}

export function generatesKey({ key }: RowChange): boolean {
  return key.some(({ value }) => value === AUTO_INCREMENT);
}

function checkShape(change: RowChange): void {
  const { type, key, cells } = change;
  checkKeyShape(key, MAX_KEY_COLUMNS, 'write');
  if (cells.length > MAX_CELLS_PER_WRITE) {
    throw invalid(
      `The number of attribute columns exceeds the limit, limit count: ${MAX_CELLS_PER_WRITE}, column count: ${cells.length}.`,
    );
  }
  if (type === 'DELETE' && cells.length > 0)
    throw invalid('A request to delete a row must not have attribute columns.');
  if (type === 'UPDATE' && cells.length === 0) throw invalid('Attribute column is missing.');
  for (const cell of cells) {
    checkColumnName(cell.name);
    if (key.some(({ name }) => name === cell.name)) {
      throw invalid(`Duplicated attribute column name with primary key column: '${cell.name}'.`);
    }
    if (cell.timestamp !== undefined) checkTimestamp(cell.timestamp);
    if (cell.operation === ABSENT) checkAttributeValue(cell.name, cell.value);
    else checkOperation(cell, cells, type);
  }
  checkReturnContent(change);
}

export function checkRowChange(change: RowChange, table: Table, now: bigint): void {
  checkKey(change.key, table, 'write');
  if (change.type === 'UPDATE' && !table.options.allowUpdate)
    throw invalid('Update operation is not allowed in this table');
  for (const cell of change.cells) {
    if (cell.timestamp !== undefined) checkClientTimestamp(cell, cell.timestamp, table, now);
    if (cell.value !== undefined) checkFitsIndexes(cell, table);
  }
  if (hasAutoIncrement(table)) checkAutoIncrement(change);
}

function checkAutoIncrement(change: RowChange): void {
  const { rowExistence, columnCondition } = change.condition;
  if (generatesKey(change)) {
    if (change.type === 'DELETE') throw invalid('Invalid row to delete which with pk auto increment');
    if (rowExistence !== 'IGNORE')
      throw invalid(`Invalid expect:${rowExistence} when modify row with pk auto increment`);
    if (columnCondition?.length) throw invalid("Can't set condition when modify row with pk auto increment");
  } else if (rowExistence === 'EXPECT_NOT_EXIST' || (rowExistence === 'IGNORE' && change.type === 'PUT')) {
    // Descriptions of the service disagree on whether a put can have IGNORE here. It is refused, because a client that
    // works under the stricter rule works under both.
    throw invalid(`Invalid expect: ${rowExistence} when modify a specific row for table with pk auto increment`);
  }
}

function checkReturnContent({ type, cells, returnContent }: RowChange): void {
  if (!returnContent) return;
  const { returnType, returnColumnNames: names = [] } = returnContent;
  if (returnType !== 'RT_AFTER_MODIFY') {
    if (names.length > 0) throw invalid('return_column_names needs the return type RT_AFTER_MODIFY.');
    return;
  }
  if (type !== 'UPDATE') throw invalid('Only an update can have the return type RT_AFTER_MODIFY.');
  const incremented = new Set(cells.filter(isIncrement).map(({ name }) => name));
  const other = names.find((name) => !incremented.has(name));
  if (other !== undefined) throw invalid(`Can't return column: '${other}', which this write does not increment.`);
}

function checkClientTimestamp(cell: WireCell, timestamp: bigint, table: Table, now: bigint): void {
  if (table.indexes.length > 0) {
    throw invalid(`Can't specify the timestamp of column: '${cell.name}' in a table with an index.`);
  }
  if (cell.operation !== ABSENT) return;
  const { maxDeviationSeconds, timeToLive } = table.options;
  const deviation = BigInt(maxDeviationSeconds);
  const maxAge = timeToLive !== NEVER_EXPIRES && timeToLive < deviation ? BigInt(timeToLive) : deviation;
  const secondsAhead = timestamp / 1000n - now / 1000n;
  if (secondsAhead < -maxAge || secondsAhead >= deviation) {
    throw invalid(
      `Invalid timestamp. Cell:${cell.name}. The table's max time deviation and TTL allow ${maxAge} seconds before now and ${deviation} after.`,
    );
  }
}

function checkOperation(cell: WireCell, cells: readonly WireCell[], type: OperationType): void {
  const { name, value, timestamp, operation } = cell;
  if (type !== 'UPDATE') throw invalid(`Only UpdateRow can delete or increment column: '${name}'.`);
  if (isIncrement(cell)) {
    if (typeof value !== 'bigint' || timestamp !== undefined) {
      throw invalid(`The increment of column: '${name}' must be an INTEGER without a timestamp.`);
    }
    if (cells.some((other) => other !== cell && other.name === name)) {
      throw invalid(`The incremented column: '${name}' can't have another operation in the same request.`);
    }
  } else if (operation === OPERATION_BYTES.DELETE_ONE_VERSION) {
    if (timestamp === undefined) throw invalid(`Deleting one version of column: '${name}' needs a timestamp.`);
  } else if (operation !== OPERATION_BYTES.DELETE_ALL_VERSIONS) {
    throw invalid(`Column: '${name}' has the unknown operation ${operation}.`);
  }
}

// A value that cannot be an index's key would silently leave its row out of that index.
function checkFitsIndexes({ name, value }: WireCell, table: Table): void {
  for (const index of table.indexes) {
    for (const schema of index.primaryKey) if (schema.name === name) checkKeyValue(value, schema);
  }
}

/** Applies checked cell changes, in their order, to a row's cells. */
export function applyCells(existing: readonly StoredCell[], changes: readonly WireCell[], now: bigint): StoredCell[] {
  let cells = [...existing];
  for (const { name, value, timestamp, operation } of changes) {
    if (operation === ABSENT) cells.push({ name, value: value as CellValue, timestamp: timestamp ?? now });
    else if (operation === OPERATION_BYTES.INCREMENT) cells.push(incremented(existing, name, value as bigint, now));
    else {
      const allVersions = operation === OPERATION_BYTES.DELETE_ALL_VERSIONS;
      cells = cells.filter((cell) => cell.name !== name || !(allVersions || cell.timestamp === timestamp));
    }
  }
  // The sort is stable, so if two cells have the same name and timestamp, the cell written later is kept.
  return cells.sort(compareCells).filter((cell, at) => {
    const next = cells.at(at + 1);
    return next?.name !== cell.name || next.timestamp !== cell.timestamp;
  });
}

function incremented(cells: readonly StoredCell[], name: string, amount: bigint, now: bigint): StoredCell {
  const { value, timestamp } = cells.find((cell) => cell.name === name) ?? { value: 0n, timestamp: now };
  if (typeof value !== 'bigint') throw invalid(`Can't increment column: '${name}', which is not an INTEGER.`);
  const sum = value + amount;
  if (BigInt.asIntN(64, sum) !== sum) throw invalid(`The increment of column: '${name}' overflows.`);
  // If the newest version has a timestamp in the future, the sum takes that timestamp. Otherwise no read would see it.
  return { name, value: sum, timestamp: timestamp > now ? timestamp : now };
}
