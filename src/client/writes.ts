import { rowPosition } from '../protocol/key-order.js';
import { MAX_BATCH_WRITE_BYTES, MAX_BATCH_WRITE_ROWS } from '../protocol/limits.js';
import type {
  RowInBatchWriteRowRequest,
  RowInBatchWriteRowResponse,
  Condition as WireCondition,
} from '../protocol/messages.js';
import { encodeRows, type PlainCell } from '../protocol/plain-buffer.js';
import { HEADER_BYTES } from '../protocol/plain-buffer-format.js';
import { AUTO_INCREMENT, type KeyValue, type Value } from '../protocol/values.js';
import {
  checkKeyValue,
  checkValue,
  encodeRowFilter,
  type Key,
  millisecondsOf,
  parseRows,
  type Row,
  type RowFilter,
  type Time,
} from './rows.js';
import { errorOfBatchRow, TablestoreError } from './transport/errors.js';
import type { RowCallOptions } from './transport/options.js';
import { capacityUnitsOf } from './transport/response.js';
import type { Transport } from './transport/transport.js';

/** A value, or versions with their own timestamps. Undefined leaves the column out. */
export type Columns = Record<string, Value | readonly { value: Value; timestamp: Time }[] | undefined>;

/** A write whose condition fails changes nothing, and is reported as OTSConditionCheckFail. */
export interface Condition {
  /** Whether the row must exist or must not. Default: either. */
  exists?: boolean;
  /** A test of the row as it is before the write. */
  filter?: RowFilter;
}

export interface RowPut {
  key: Record<string, KeyValue | typeof AUTO_INCREMENT>;
  columns?: Columns;
  condition?: Condition;
}

export interface RowUpdate extends RowPut {
  /** Amounts to add to INTEGER columns. */
  increment?: Record<string, bigint>;
  /** A name deletes all of a column's versions, and a name with a timestamp deletes only that version. */
  delete?: readonly (string | { column: string; timestamp: Time })[];
}

export interface RowDelete {
  key: Key;
  condition?: Condition;
}

export type RowWrite =
  ({ type?: 'put' } & RowPut) | ({ type: 'update' } & RowUpdate) | ({ type: 'delete' } & RowDelete);

export interface WriteResult {
  /** The row's key, with the value that the service chose for AUTO_INCREMENT. */
  key: Key;
  /** The new values of incremented columns. */
  columns: Row['columns'];
  capacityUnits: number;
}

const OPERATION_TYPES = { put: 'PUT', update: 'UPDATE', delete: 'DELETE' } as const;
const UNCONDITIONAL: WireCondition = { rowExistence: 'IGNORE' };

export function encodeWrite(write: RowWrite): RowInBatchWriteRowRequest {
  const type = OPERATION_TYPES[write.type ?? 'put'];
  if (!type) throw new TypeError('The "type" of a write is put, update or delete.');
  const key = Object.keys(write.key).map((name): PlainCell => {
    checkKeyValue(name, write.key[name]);
    return { name, value: write.key[name] };
  });
  const cells = write.type === 'update' ? deletionsAndIncrements(write) : [];
  if (write.type !== 'delete' && write.columns) addValues(cells, write.columns);

  const row: RowInBatchWriteRowRequest = {
    type,
    rowChange: encodeRows([{ key, cells, deleted: write.type === 'delete' }]),
    condition: write.condition ? encodeCondition(write.condition) : UNCONDITIONAL,
  };
  const incremented = write.type === 'update' && write.increment ? Object.keys(write.increment) : [];
  if (key.some((cell) => cell.value === AUTO_INCREMENT)) row.returnContent = { returnType: 'RT_PK' };
  else if (incremented.length > 0) {
    row.returnContent = { returnType: 'RT_AFTER_MODIFY', returnColumnNames: incremented };
  }
  return row;
}

function addValues(cells: PlainCell[], columns: Columns): void {
  for (const name of Object.keys(columns)) {
    const given = columns[name];
    if (Array.isArray(given)) {
      for (const { value, timestamp } of given) {
        checkValue(name, value);
        cells.push({ name, value, timestamp: millisecondsOf(timestamp) });
      }
    } else if (given !== undefined) {
      checkValue(name, given);
      cells.push({ name, value: given as Value });
    }
  }
}

function deletionsAndIncrements(update: RowUpdate): PlainCell[] {
  const deletions = (update.delete ?? []).map(
    (target): PlainCell =>
      typeof target === 'string'
        ? { name: target, operation: 'DELETE_ALL_VERSIONS' }
        : { name: target.column, timestamp: millisecondsOf(target.timestamp), operation: 'DELETE_ONE_VERSION' },
  );
  const increments = Object.entries(update.increment ?? {}).map(([name, value]): PlainCell => {
    if (typeof value !== 'bigint') throw new TypeError(`The increment of "${name}" must be a bigint, such as 1n.`);
    return { name, value, operation: 'INCREMENT' };
  });
  return [...deletions, ...increments];
}

function encodeCondition({ exists, filter }: Condition): WireCondition {
  const expectation = exists ? 'EXPECT_EXIST' : 'EXPECT_NOT_EXIST';
  return { rowExistence: exists === undefined ? 'IGNORE' : expectation, columnCondition: encodeRowFilter(filter) };
}

export function resultOfWrite(write: RowWrite, answer: { row?: Buffer }): WriteResult {
  const returned = answer.row?.length ? parseRows(answer.row)[0] : undefined;
  const key = (returned ? { ...write.key, ...returned.key } : write.key) as Key;
  return { key, columns: returned?.columns ?? {}, capacityUnits: capacityUnitsOf(answer) };
}

export async function writeRow(
  transport: Transport,
  tableName: string,
  write: RowWrite,
  options: RowCallOptions | undefined,
): Promise<WriteResult> {
  const { type, rowChange, ...rest } = encodeWrite(write);
  const request = { tableName, transactionId: options?.transactionId, ...rest };
  const send = {
    PUT: () => transport.call('PutRow', { ...request, row: rowChange }, options),
    UPDATE: () => transport.call('UpdateRow', { ...request, rowChange }, options),
    DELETE: () => transport.call('DeleteRow', { ...request, primaryKey: rowChange }, options),
  };
  return resultOfWrite(write, await send[type]());
}

/** Some writes of a batch failed. The code and the request id come from the first failure. */
export class BatchWriteError extends TablestoreError {
  override readonly name: string = 'BatchWriteError';

  /** @param results For each write, in order: its result or its error. */
  constructor(readonly results: readonly (WriteResult | TablestoreError)[]) {
    const failures = results.filter((result) => result instanceof TablestoreError);
    const first = failures[0] as TablestoreError;
    const message = `${failures.length} of ${results.length} writes failed: ${first.message}`;
    super(first.code, message, first);
  }

  /** False only if none of the writes changed anything. */
  override get mayHaveBeenApplied(): boolean {
    return this.results.some((result) => !(result instanceof TablestoreError) || result.mayHaveBeenApplied);
  }
}

interface Pending {
  index: number;
  write: RowWrite;
  row: RowInBatchWriteRowRequest;
}

type Results = (WriteResult | TablestoreError)[];

export async function batchWriteRow(
  transport: Transport,
  tableName: string,
  writes: readonly RowWrite[],
  options: RowCallOptions,
): Promise<WriteResult[]> {
  // Every write is encoded first, so that a value of the wrong type stops the batch before any of it is sent.
  const pending = writes.map((write, index): Pending => ({ index, write, row: encodeWrite(write) }));
  const results: Results = new Array(writes.length);
  try {
    for (const chunk of chunksOf(pending)) await sendChunk(transport, tableName, chunk, results, options);
  } catch (error) {
    if (!(error instanceof TablestoreError)) throw error;
    const notSent = new TablestoreError(error.code, error.message, { ...error, cause: error.cause, sent: false });
    for (const { index } of pending) results[index] ??= notSent;
  }
  if (results.some((result) => result instanceof TablestoreError)) throw new BatchWriteError(results);
  return results as WriteResult[];
}

/** No chunk holds a key twice. Tables with an index refuse a repeated key, and a retry could reorder its writes. */
function* chunksOf(pending: readonly Pending[]): Generator<Pending[]> {
  let chunk: Pending[] = [];
  let bytes = 0;
  const positions = new Set<string>();
  for (const next of pending) {
    const { rowChange, condition, returnContent } = next.row;
    const size = rowChange.length + (condition.columnCondition?.length ?? 0);
    const position = returnContent?.returnType === 'RT_PK' ? undefined : rowPosition(rowChange, HEADER_BYTES);
    const isFull = chunk.length === MAX_BATCH_WRITE_ROWS || bytes + size > MAX_BATCH_WRITE_BYTES;
    if (chunk.length > 0 && (isFull || (position !== undefined && positions.has(position)))) {
      yield chunk;
      chunk = [];
      bytes = 0;
      positions.clear();
    }
    chunk.push(next);
    bytes += size;
    if (position !== undefined) positions.add(position);
  }
  if (chunk.length > 0) yield chunk;
}

async function sendChunk(
  transport: Transport,
  tableName: string,
  chunk: Pending[],
  results: Results,
  callOptions: RowCallOptions,
): Promise<void> {
  const options = { ...transport.withDeadline(callOptions), transactionId: callOptions.transactionId };
  for (let attempt = 1, unsent = chunk; ; attempt++) {
    const table = { tableName, rows: unsent.map(({ row }) => row) };
    const answer = await callForEveryRow(transport, table, options, attempt - 1).catch((error: unknown) => {
      // This call may have written the rows, so its error replaces the refusal of an earlier try.
      if (error instanceof TablestoreError) for (const { index } of unsent) results[index] = error;
      throw error;
    });

    const refused: Pending[] = [];
    for (const [at, outcome] of answer.outcomes.entries()) {
      const sent = unsent[at] as Pending;
      if (outcome.isOk) {
        results[sent.index] = resultOfWrite(sent.write, outcome);
        continue;
      }
      const error = errorOfBatchRow(outcome.error, 'BatchWriteRow', answer.requestId);
      results[sent.index] = error;
      if (error.safeToRepeat) refused.push(sent);
    }
    const firstRefusal = refused[0] && (results[refused[0].index] as TablestoreError);
    if (!firstRefusal) return;
    // If the pause is cancelled, the next call sends nothing and reports the cancellation.
    if (!(await transport.pauseForRetry(firstRefusal, attempt, tableName, options).catch(() => true))) return;
    unsent = refused;
  }
}

async function callForEveryRow(
  transport: Transport,
  table: { tableName: string; rows: RowInBatchWriteRowRequest[] },
  options: RowCallOptions,
  earlierTries: number,
): Promise<{ outcomes: readonly RowInBatchWriteRowResponse[]; requestId: string | undefined }> {
  const operation = 'BatchWriteRow';
  const request = { tables: [table], transactionId: options.transactionId };
  const { tables, requestId } = await transport.call(operation, request, options, earlierTries);
  const outcomes = tables?.[0]?.rows ?? [];
  if (outcomes.length === table.rows.length) return { outcomes, requestId };
  throw new TablestoreError('InvalidResponse', 'BatchWriteRow did not answer for every row.', { operation, requestId });
}
