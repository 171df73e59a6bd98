import { MAX_BATCH_GET_ROWS, MAX_BATCH_WRITE_BYTES, MAX_BATCH_WRITE_ROWS } from '../../protocol/limits.js';
import type * as Wire from '../../protocol/messages.js';
import { checkDistinct, checkTableName } from '../checks.js';
import type { Call, Operations } from '../database/database.js';
import { RowWriter } from '../database/row-writer.js';
import { firstPartOfRow, hasVersionCondition, inSendingOrder, Selection } from '../database/selection.js';
import { invalid, ServiceError } from '../errors.js';
import { consumedFor, encodeStoredRows } from '../rows/row.js';
import { decodeRowChange, type RowChange } from '../rows/row-change.js';
import { checkedPosition, partitionOf, partitionText } from '../rows/value-checks.js';
import { storedKey } from '../storage/store.js';

interface TableWrite {
  tableName: string;
  rowChanges: readonly RowChange[];
}

interface TableOutcome {
  rows: Wire.RowInBatchWriteRowResponse[];
  /** Absent if nothing is to be written. */
  writer?: RowWriter;
}

export const ROW_OPERATIONS = {
  GetRow(request, call): Wire.GetRowResponse {
    call.database.requireExisting(request.tableName);
    return readRow(request, new Selection(request, call.database.source(request.tableName), call), call);
  },

  BatchGetRow({ tables = [] }, call): Wire.BatchGetRowResponse {
    if (tables.length === 0) throw invalid('No row specified in the request of BatchGetRow.');
    const rowCount = tables.reduce((sum, { primaryKey = [] }) => sum + primaryKey.length, 0);
    checkBatch(tables, rowCount, MAX_BATCH_GET_ROWS);
    return { tables: tables.map((table) => ({ tableName: table.tableName, rows: readBatchTable(table, call) })) };
  },

  PutRow(request, call): Promise<Wire.PutRowResponse> {
    return writeRow(request.tableName, { ...request, type: 'PUT', rowChange: request.row }, call);
  },

  UpdateRow(request, call): Promise<Wire.UpdateRowResponse> {
    return writeRow(request.tableName, { ...request, type: 'UPDATE' }, call);
  },

  DeleteRow(request, call): Promise<Wire.DeleteRowResponse> {
    return writeRow(request.tableName, { ...request, type: 'DELETE', rowChange: request.primaryKey }, call);
  },

  BatchWriteRow(request, call): Promise<Wire.BatchWriteRowResponse> {
    const writes = checkedWrites(request);
    const plan = request.isAtomic ? planAllOrNothing : planEach;
    return call.database.exclusively(async () => {
      const outcomes = writes.map((write) => ({ tableName: write.tableName, ...plan(write, call) }));
      const writers = outcomes.flatMap(({ writer }) => writer ?? []);
      await saveWrites(writers, call);
      return { tables: outcomes.map(({ tableName, rows }) => ({ tableName, rows })) };
    });
  },
} satisfies Partial<Operations>;

function readBatchTable(request: Wire.TableInBatchGetRowRequest, call: Call): Wire.RowInBatchGetRowResponse[] {
  const { tableName, primaryKey: keys = [], token: tokens } = request;
  if (!hasVersionCondition(request)) throw invalid('No version condition is specified while querying row.');
  if (tokens && tokens.length !== keys.length)
    throw invalid('The number of tokens must equal the number of primary keys.');
  let selection: Selection | undefined;
  return keys.map((primaryKey, at) =>
    rowOutcome(() => {
      // An unknown table fails each of its rows, not the call.
      selection ??= new Selection(request, call.database.source(tableName), call);
      const { consumed, row, nextToken } = readRow({ primaryKey, token: tokens?.[at] }, selection, call);
      return { consumed, row: row.length > 0 ? row : undefined, nextToken };
    }),
  );
}

/** Reads one row by its key. A missing row is sent as zero bytes. */
function readRow(
  { primaryKey, token }: { primaryKey: Buffer; token?: Buffer },
  selection: Selection,
  { awkward, transaction }: Call,
): Wire.GetRowResponse {
  const { keyspace } = selection.source;
  const position = checkedPosition(primaryKey, keyspace, 'lookup');
  transaction?.checkScope(position);
  const stored = selection.store.get(storedKey(keyspace.id, position));
  const selected = stored === undefined ? undefined : selection.guard(() => selection.select(stored, token));
  const consumed = consumedFor({ read: selected?.bytesRead ?? 0 });
  if (!selected?.row) return { consumed, row: Buffer.alloc(0) };
  const { row, nextToken } = firstPartOfRow(selected.row, awkward);
  return { consumed, row: encodeStoredRows(inSendingOrder([row], awkward)), nextToken };
}

/** Performs a PutRow, an UpdateRow or a DeleteRow. */
function writeRow(
  tableName: string,
  request: Wire.RowInBatchWriteRowRequest,
  call: Call,
): Promise<Wire.PutRowResponse> {
  const change = decodeRowChange(request);
  return call.database.exclusively(async () => {
    const writer = new RowWriter(call.database.table(tableName), call);
    const response = writer.apply(change);
    await saveWrites([writer], call);
    return response;
  });
}

/** Commits a call's writes, or adds them to its transaction. */
async function saveWrites(writers: readonly RowWriter[], { database, transaction, awkward }: Call): Promise<void> {
  if (!transaction) return database.commit(writers, awkward);
  // The transaction may have ended while this call was queued, so it is looked up again.
  const open = database.transactions.get(transaction.id);
  for (const writer of writers) open.add(writer);
}

function checkedWrites({ tables = [] }: Wire.BatchWriteRowRequest): TableWrite[] {
  if (tables.length === 0) throw invalid('No row is specified in BatchWriteRow.');
  const rowCount = tables.reduce((sum, { rows = [] }) => sum + rows.length, 0);
  checkBatch(tables, rowCount, MAX_BATCH_WRITE_ROWS);
  const writes = tables.map(({ tableName, rows }) => {
    if (!rows) throw invalid(`No operation is specified for table: '${tableName}'.`);
    return { tableName, rowChanges: rows.map(decodeRowChange) };
  });
  const size = writes.flatMap(({ rowChanges }) => rowChanges).reduce((sum, change) => sum + change.dataSize, 0);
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
  return { rows, writer };
}

function planAllOrNothing(write: TableWrite, call: Call): TableOutcome {
  const outcome = planEach(write, call);
  // On the service, an atomic batch conflicts even with the transaction that it is sent in.
  if (call.transaction) {
    const conflict = new ServiceError('OTSRowOperationConflict', 'Data is being modified by the other request.');
    return failEveryRow(write, conflict.toWire());
  }
  const error = scopeError(write, outcome) ?? outcome.rows.find(({ isOk }) => !isOk)?.error;
  return error ? failEveryRow(write, error) : outcome;
}

function scopeError({ rowChanges }: TableWrite, { rows, writer }: TableOutcome): Wire.WireError | undefined {
  // A key that does not match the table's schema has no partition to compare.
  if (!writer || rows.some(({ error }) => error?.code === 'OTSInvalidPK')) return undefined;
  const [first, other] = new Set(rowChanges.map(({ key }) => partitionOf(key)));
  if (first === undefined || other === undefined) return undefined;
  const message = `Data out of scope of atomic. Atomic PartKey:${partitionText(first)}. Data PartKey:${partitionText(other)}`;
  return new ServiceError('OTSDataOutOfRange', message).toWire();
}

function failEveryRow({ rowChanges }: TableWrite, error: Wire.WireError): TableOutcome {
  return { rows: rowChanges.map(() => ({ isOk: false, error })) };
}

/** Checks the table names and the number of rows of a BatchGetRow or a BatchWriteRow. */
function checkBatch(tables: readonly { tableName: string }[], rowCount: number, maxRows: number): void {
  const names = tables.map(({ tableName }) => tableName);
  for (const name of names) checkTableName(name);
  checkDistinct(names, 'table');
  if (rowCount > maxRows) throw invalid(`Rows count exceeds the upper limit: ${maxRows}.`);
}

/** Runs one row of a batch, and turns a failure into that row's result. An invalid parameter fails the whole call. */
function rowOutcome<Result extends object>(
  work: () => Result,
): (Result & { isOk: true }) | { isOk: false; error: Wire.WireError } {
  try {
    return Object.assign(work(), { isOk: true as const });
  } catch (error) {
    if (!(error instanceof ServiceError) || error.code === 'OTSParameterInvalid') throw error;
    return { isOk: false, error: error.toWire() };
  }
}
