// Reads that return rows still encoded as PlainBuffer. The gateway decodes these itself, and the typed client builds on them.

import { encodedKeyPosition, type Position, rowPosition } from '../protocol/key-order.js';
import { SAFE_COLUMNS_TO_GET } from '../protocol/limits.js';
import type { GetRowRequest, TableInBatchGetRowRequest } from '../protocol/messages.generated.js';
import type { GetRangeRequest } from '../protocol/messages.js';
import { concatRows, joinRowParts, keyOfRow } from '../protocol/plain-buffer.js';
import { HEADER_BYTES } from '../protocol/plain-buffer-format.js';
import { PlainBufferReader } from '../protocol/plain-buffer-reader.js';
import { ProtocolError } from '../protocol/values.js';
import { errorOfBatchRow, type TablestoreError } from './transport/errors.js';
import type { CallOptions, Cost } from './transport/options.js';
import type { Received } from './transport/response.js';
import { capacityUnitsOf, unlessEmpty } from './transport/response.js';
import type { Transport } from './transport/transport.js';

/** The fields that GetRow, BatchGetRow and GetRange share, which choose the cells to read. */
export type CellSelection = Pick<
  GetRowRequest,
  'columnsToGet' | 'startColumn' | 'endColumn' | 'maxVersions' | 'timeRange'
>;

/** Puts a selection in the form that the service takes. `columns` lists attributes, and undefined means all of them. */
export function toCellSelection(
  key: readonly string[],
  { columns, ...wanted }: Omit<CellSelection, 'columnsToGet'> & { columns?: Iterable<string> },
): CellSelection {
  // The service leaves out a row that has none of the named columns. Naming the key columns prevents that.
  const named = columns && [...new Set([...key, ...columns])];
  return {
    columnsToGet: named && named.length <= SAFE_COLUMNS_TO_GET ? named : undefined,
    startColumn: wanted.startColumn,
    endColumn: wanted.endColumn,
    // The service refuses `max_versions` together with `specific_time`.
    maxVersions: wanted.timeRange?.specificTime === undefined ? wanted.maxVersions : undefined,
    timeRange: wanted.timeRange,
  };
}

export interface EncodedRangePage extends Cost {
  /** A PlainBuffer of whole rows. It can be empty in the middle of a range. */
  rows: Buffer;
  /** The range has ended only if this is undefined. It need not be the key of a row, and can hold INF values. */
  nextStartPrimaryKey: Buffer | undefined;
}

/** Sends one GetRange. If the service split the last row, sends more until that row is complete. */
export async function getEncodedRange(
  transport: Transport,
  request: GetRangeRequest,
  options: CallOptions,
): Promise<EncodedRangePage> {
  const answer = await transport.call('GetRange', request, options);
  const page: EncodedRangePage = { rows: answer.rows, nextStartPrimaryKey: undefined, capacityUnits: 0, calls: 0 };
  addAnswer(page, answer);
  if (answer.nextToken?.length && page.nextStartPrimaryKey) {
    await completeLastRow(transport, request, transport.withDeadline(options), page, answer);
  }
  return page;
}

function addAnswer(page: EncodedRangePage, answer: Received<'GetRange'>): void {
  if (answer.dataBlockType || answer.compressType) {
    throw new ProtocolError('The rows came in an encoding other than uncompressed PlainBuffer.');
  }
  page.calls++;
  page.capacityUnits += capacityUnitsOf(answer);
  page.nextStartPrimaryKey = unlessEmpty(answer.nextStartPrimaryKey);
}

async function completeLastRow(
  transport: Transport,
  request: GetRangeRequest,
  options: CallOptions,
  page: EncodedRangePage,
  first: Received<'GetRange'>,
): Promise<void> {
  const splitKey = page.nextStartPrimaryKey as Buffer;
  const position = encodedKeyPosition(splitKey);
  const lastRow = rowsOf(first.rows).at(-1);
  // If this answer ends with another row, the caller's next page reads the split row from its beginning.
  if (lastRow && lastRow.position !== position) return;

  const parts = lastRow ? [lastRow.bytes] : [];
  for (let token = unlessEmpty(first.nextToken); token; ) {
    const resumed = { ...request, inclusiveStartPrimaryKey: splitKey, token, limit: 1 };
    const answer = await transport.call('GetRange', resumed, options);
    addAnswer(page, answer);
    const rows = rowsOf(answer.rows);
    if (rows[0]?.position === position) parts.push((rows.shift() as EncodedRow).bytes);
    if (rows[0]) {
      page.nextStartPrimaryKey = keyOfRow(rows[0].bytes);
      break;
    }
    const next = page.nextStartPrimaryKey;
    if (!next || encodedKeyPosition(next) !== position) break;
    token = unlessEmpty(answer.nextToken);
    // Without a token the next call reads this row from its beginning, so the parts read so far would be duplicates.
    if (!token) parts.length = 0;
  }
  const earlier = first.rows.subarray(0, lastRow?.start ?? 0);
  page.rows = concatRows(parts.length > 0 ? [earlier, joinRowParts(parts)] : [earlier]);
}

interface EncodedRow {
  position: Position;
  start: number;
  /** A PlainBuffer that holds only this row. */
  readonly bytes: Buffer;
}

function rowsOf(plainBuffer: Buffer): EncodedRow[] {
  const reader = new PlainBufferReader(plainBuffer);
  const rows: EncodedRow[] = [];
  while (reader.nextRow()) {
    while (reader.nextCell());
    const { rowStart: start, at: end } = reader;
    rows.push({
      position: rowPosition(plainBuffer, start),
      start,
      get bytes(): Buffer {
        return Buffer.concat([plainBuffer.subarray(0, HEADER_BYTES), plainBuffer.subarray(start, end)]);
      },
    });
  }
  return rows;
}

export interface EncodedRows extends Cost {
  /** For each key, in order: a PlainBuffer of the whole row, undefined if there is no row, or the error. */
  rows: (Buffer | undefined | TablestoreError)[];
  /** The capacity units that each key cost. */
  unitsByKey: number[];
}

interface PendingRow {
  index: number;
  key: Buffer;
  parts: Buffer[];
  token: Buffer | undefined;
}

const NO_TOKEN = Buffer.alloc(0);

/** BatchGetRow for up to 100 distinct keys of one table. Completes split rows, and retries rows that failed. */
export async function getEncodedRows(
  transport: Transport,
  request: Omit<TableInBatchGetRowRequest, 'primaryKey' | 'token'>,
  keys: readonly Buffer[],
  callOptions: CallOptions,
): Promise<EncodedRows> {
  const options = transport.withDeadline(callOptions);
  const result: EncodedRows = {
    rows: keys.map(() => undefined),
    unitsByKey: keys.map(() => 0),
    capacityUnits: 0,
    calls: 0,
  };
  let wanted = keys.map((key, index): PendingRow => ({ index, key, parts: [], token: undefined }));

  for (let attempt = 1, earlierTries = 0; wanted.length > 0; ) {
    const token = wanted.some((row) => row.token) ? wanted.map((row) => row.token ?? NO_TOKEN) : undefined;
    const tables = [{ primaryKey: wanted.map((row) => row.key), token, ...request }];
    const answer = await transport.call('BatchGetRow', { tables }, options, earlierTries);
    result.calls++;
    result.capacityUnits += capacityUnitsOf(answer);
    const outcomes = answer.tables?.[0]?.rows ?? [];
    if (outcomes.length !== wanted.length) throw new ProtocolError('BatchGetRow did not answer for every key.');

    const split: PendingRow[] = [];
    const failed: PendingRow[] = [];
    for (const [at, outcome] of outcomes.entries()) {
      const row = wanted[at] as PendingRow;
      if (!outcome.isOk) {
        const error = errorOfBatchRow(outcome.error, 'BatchGetRow', answer.requestId);
        result.rows[row.index] = error;
        if (error.transient) failed.push(row);
        continue;
      }
      result.unitsByKey[row.index] = (result.unitsByKey[row.index] as number) + capacityUnitsOf(outcome);
      if (outcome.row?.length) row.parts.push(outcome.row);
      row.token = unlessEmpty(outcome.nextToken);
      if (row.token) split.push(row);
      else result.rows[row.index] = row.parts.length > 1 ? joinRowParts(row.parts) : row.parts[0];
    }

    wanted = split;
    const firstFailure = failed[0] && (result.rows[failed[0].index] as TablestoreError);
    earlierTries = 0;
    if (firstFailure && (await transport.pauseForRetry(firstFailure, attempt, request.tableName, options))) {
      wanted.push(...failed);
      earlierTries = attempt++;
    }
  }
  return result;
}
