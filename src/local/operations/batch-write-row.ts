import { isDeepStrictEqual } from 'node:util';
import { MAX_BATCH_WRITE_BYTES, MAX_BATCH_WRITE_ROWS } from '../../protocol/limits.js';
import type {
  BatchWriteRowRequest,
  BatchWriteRowResponse,
  RowInBatchWriteRowResponse,
} from '../../protocol/messages.js';
import { checkBatch } from '../batch-rules.js';
import type { Call } from '../call.js';
import { invalid, rowOutcome, ServiceError } from '../errors.js';
import { decodeRowChange, type RowChange } from '../rows/row-change.js';
import { RowWriter } from '../rows/row-writer.js';
import type { Changes } from '../storage/store.js';

interface TableWrite {
  tableName: string;
  rowChanges: readonly RowChange[];
}

interface TableOutcome {
  rows: RowInBatchWriteRowResponse[];
  changes?: Changes;
}

export function batchWriteRow(request: BatchWriteRowRequest, call: Call): Promise<BatchWriteRowResponse> {
  const writes = checkedWrites(request);
  const plan = request.isAtomic ? planAllOrNothing : planEach;
  return call.database.exclusively(async () => {
    const outcomes = writes.map((write) => ({ tableName: write.tableName, ...plan(write, call) }));
    await call.database.store.write(outcomes.flatMap(({ changes = [] }) => [...changes]));
    return { tables: outcomes.map(({ tableName, rows }) => ({ tableName, rows })) };
  });
}

function checkedWrites({ tables = [] }: BatchWriteRowRequest): TableWrite[] {
  if (tables.length === 0) throw invalid('No row is specified in BatchWriteRow.');
  const rowCount = tables.reduce((sum, { rows = [] }) => sum + rows.length, 0);
  checkBatch(tables, rowCount, MAX_BATCH_WRITE_ROWS);
  const writes = tables.map(({ tableName, rows }) => {
    if (!rows) throw invalid(`No operation is specified for table: '${tableName}'.`);
    return { tableName, rowChanges: rows.map(decodeRowChange) };
  });
  const size = writes.flatMap(({ rowChanges }) => rowChanges).reduce((sum, change) => sum + change.size, 0);
  if (size > MAX_BATCH_WRITE_BYTES) {
    throw invalid(
      `The total data size of BatchWriteRow request exceeds the limit, limit size: ${MAX_BATCH_WRITE_BYTES}, data size: ${size}.`,
    );
  }
  return writes;
}

function planEach({ tableName, rowChanges }: TableWrite, call: Call): TableOutcome {
  let writer: RowWriter | undefined;
  const rows = rowChanges.map((change) =>
    rowOutcome(() => {
      // An unknown table fails each of its rows, not the call.
      writer ??= new RowWriter(call.database.table(tableName), call);
      return writer.apply(change);
    }),
  );
  return { rows, changes: writer?.changes };
}

function planAllOrNothing(write: TableWrite, call: Call): TableOutcome {
  const [partition, ...others] = write.rowChanges.map(({ key }) => key[0]?.value);
  const outcome = others.every((other) => isDeepStrictEqual(other, partition)) ? planEach(write, call) : undefined;
  const error = outcome
    ? outcome.rows.find(({ isOk }) => !isOk)?.error
    : new ServiceError('OTSDataOutOfRange', 'The rows of an atomic batch must share one partition key.').toWire();
  return outcome && !error ? outcome : { rows: write.rowChanges.map(() => ({ isOk: false, error })) };
}
