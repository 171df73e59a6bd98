import { MAX_CELLS_PER_WRITE } from '../../protocol/limits.js';
import type { Condition, OperationType, RowInBatchWriteRowRequest } from '../../protocol/messages.js';
import { OPERATION_BYTES } from '../../protocol/plain-buffer-format.js';
import { ABSENT } from '../../protocol/plain-buffer-reader.js';
import { invalid } from '../errors.js';
import { checkColumnName } from '../names.js';
import type { Table } from '../storage/table.js';
import { checkAttributeValue, checkTimestamp } from './attribute-rules.js';
import { checkKey, checkKeyValue } from './keys.js';
import { decodeWireRow, sizeOfColumns, type WireCell, type WireRow } from './row.js';

/** One row's write, decoded but not yet checked against its table. */
export interface RowChange extends Omit<RowInBatchWriteRowRequest, 'rowChange'>, WireRow {
  /** The key and the cells, as counted for limits and capacity units. */
  readonly size: number;
  readonly encoded: Buffer;
}

export function decodeRowChange({ type, rowChange, condition, returnContent }: RowInBatchWriteRowRequest): RowChange {
  const { key, cells } = decodeWireRow(rowChange);
  return {
    type,
    condition,
    returnContent,
    key,
    cells,
    size: sizeOfColumns(key) + sizeOfColumns(cells),
    encoded: rowChange,
  };
}

export function isConditional({ rowExistence, columnCondition }: Condition): boolean {
  return rowExistence !== 'IGNORE' || Boolean(columnCondition?.length);
}

export function checkRowChange({ type, key, cells }: RowChange, table: Table, now: bigint): void {
  checkKey(key, table, type === 'DELETE' ? 'lookup' : 'write');
  if (cells.length > MAX_CELLS_PER_WRITE) {
    throw invalid(
      `The number of attribute columns exceeds the limit, limit count: ${MAX_CELLS_PER_WRITE}, column count: ${cells.length}.`,
    );
  }
  if (type === 'DELETE' && cells.length > 0) throw invalid('A row to delete takes no attribute columns.');
  if (type === 'UPDATE') {
    if (!table.options.allowUpdate) throw invalid('Update operation is not allowed in this table');
    if (cells.length === 0) throw invalid('Attribute column is missing.');
  }
  for (const cell of cells) {
    checkColumnName(cell.name);
    if (key.some(({ name }) => name === cell.name)) {
      throw invalid(`Duplicated attribute column name with primary key column: '${cell.name}'.`);
    }
    if (cell.timestamp !== undefined) checkOwnTimestamp(cell, cell.timestamp, table, now);
    if (cell.operation === ABSENT) checkAttributeValue(cell.name, cell.value);
    else checkOperation(cell, cells, type);
    if (cell.value !== undefined) checkFitsIndexes(cell, table);
  }
}

function checkOwnTimestamp(cell: WireCell, timestamp: bigint, table: Table, now: bigint): void {
  checkTimestamp(timestamp);
  if (table.indexes.length > 0) {
    throw invalid(`Can't specify the timestamp of column: '${cell.name}' in a table with an index.`);
  }
  if (cell.operation !== ABSENT) return;
  const { maxDeviationSeconds } = table.options;
  const deviation = BigInt(maxDeviationSeconds) * 1000n;
  if (timestamp < now - deviation || timestamp >= now + deviation) {
    throw invalid(
      `The timestamp of column: '${cell.name}' is more than the table's max time deviation, ${maxDeviationSeconds} seconds, from now.`,
    );
  }
}

function checkOperation(cell: WireCell, cells: readonly WireCell[], type: OperationType): void {
  const { name, value, timestamp, operation } = cell;
  if (type !== 'UPDATE') throw invalid(`Only UpdateRow can delete or increment column: '${name}'.`);
  if (operation === OPERATION_BYTES.INCREMENT) {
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
    for (const schema of index.primaryKey) if (schema.name === name) checkKeyValue(value, schema, 'lookup');
  }
}
