// The reads of the typed client, which decode rows into plain objects.
import { encodedKeyPosition } from '../protocol/key-order.js';
import { MAX_BATCH_GET_ROWS, MAX_RANGE_ROWS, MAX_TIMESTAMP } from '../protocol/limits.js';
import type { Direction, GetRowRequest, TimeRange } from '../protocol/messages.js';
import { encodeKey, joinRowParts } from '../protocol/plain-buffer.js';
import { PlainBufferReader } from '../protocol/plain-buffer-reader.js';
import { type BoundValue, INF_MAX, INF_MIN, typeOfValue } from '../protocol/values.js';
import { type CellSelection, getEncodedRange, getEncodedRows, toCellSelection } from './encoded-reads.js';
import {
  checkKeyValue,
  columnsOfFilter,
  encodeRowFilter,
  encodeRowKey,
  type Key,
  millisecondsOf,
  parseRow,
  parseRows,
  type Row,
  type RowFilter,
  type RowView,
  type Time,
} from './rows.js';
import type { KeyColumnDefinition } from './tables.js';
import { TablestoreError } from './transport/errors.js';
import type { RowCallOptions } from './transport/options.js';
import { unlessEmpty } from './transport/response.js';
import type { Transport } from './transport/transport.js';

export interface ReadOptions extends RowCallOptions {
  /** The attributes to read. Default: all. A row that has none of them still comes back. */
  columns?: readonly string[];
  /** Reads only attributes whose names are at or after this one. */
  startColumn?: string;
  /** Reads only attributes whose names are before this one. */
  endColumn?: string;
  filter?: RowFilter;
  /** Default: 1, or all of those in `timeRange`. */
  maxVersions?: number;
  /** Versions with `start <= timestamp < end`, or the versions of one millisecond. */
  timeRange?: { start?: Time; end?: Time } | { at: Time };
}

/** The request for a read of the typed client, and the view to decode its rows with. */
function toReadRequest(
  options: ReadOptions,
  key: readonly string[],
): { request: CellSelection & Pick<GetRowRequest, 'filter' | 'transactionId'>; view: RowView } {
  const { columns, filter, startColumn, endColumn } = options;
  const timeRange = options.timeRange && toTimeRange(options.timeRange);
  const selection = toCellSelection(key, {
    // A filter sees only the columns that are fetched.
    columns: columns && [...columns, ...(filter ? columnsOfFilter(filter) : [])],
    startColumn,
    endColumn,
    maxVersions: timeRange ? options.maxVersions : (options.maxVersions ?? 1),
    timeRange,
  });
  return {
    request: { ...selection, filter: encodeRowFilter(filter), transactionId: options.transactionId },
    view: {
      shown: columns && new Set(columns),
      withVersions: options.maxVersions !== undefined || timeRange !== undefined,
    },
  };
}

function toTimeRange(range: NonNullable<ReadOptions['timeRange']>): TimeRange {
  if ('at' in range) return { specificTime: millisecondsOf(range.at) };
  return { startTime: millisecondsOf(range.start ?? 0), endTime: millisecondsOf(range.end ?? MAX_TIMESTAMP) };
}

export async function getRow(
  transport: Transport,
  tableName: string,
  key: Key,
  options: ReadOptions,
): Promise<Row | undefined> {
  const { request, view } = toReadRequest(options, Object.keys(key));
  const callOptions = transport.withDeadline(options);
  const primaryKey = encodeRowKey(key);
  const parts: Buffer[] = [];
  let token: Buffer | undefined;
  do {
    const answer = await transport.call('GetRow', { ...request, tableName, primaryKey, token }, callOptions);
    if (answer.row.length > 0) parts.push(answer.row);
    token = unlessEmpty(answer.nextToken);
  } while (token);
  const whole = parts.length > 1 ? joinRowParts(parts) : parts[0];
  return whole && parseRows(whole, view)[0];
}

export async function batchGetRow(
  transport: Transport,
  tableName: string,
  keys: readonly Key[],
  options: ReadOptions,
): Promise<(Row | undefined)[]> {
  if (options.transactionId !== undefined) {
    throw new TypeError('BatchGetRow cannot be part of a transaction. Read each row with getRow.');
  }
  const { request, view } = toReadRequest(options, Object.keys(keys[0] ?? {}));
  const encodedKeyTexts = keys.map((key) => encodeRowKey(key).toString('latin1'));
  const distinct = [...new Set(encodedKeyTexts)];
  const found = new Map<string, Buffer | undefined>();
  for (let start = 0; start < distinct.length; start += MAX_BATCH_GET_ROWS) {
    const chunk = distinct.slice(start, start + MAX_BATCH_GET_ROWS);
    const encodedKeys = chunk.map((text) => Buffer.from(text, 'latin1'));
    const { rows } = await getEncodedRows(transport, { ...request, tableName }, encodedKeys, options);
    for (const [at, row] of rows.entries()) {
      if (row instanceof TablestoreError) throw row;
      found.set(chunk[at] as string, row);
    }
  }
  return encodedKeyTexts.map((text) => {
    const row = found.get(text);
    return row && parseRows(row, view)[0];
  });
}

/** Leading key columns. A column that is left out means its first value in the reading direction. */
export type Bound = Record<string, BoundValue>;

export interface RangeOptions extends ReadOptions {
  /** Reads this secondary index of the table. Bounds then name the index's key. */
  index?: string;
  /** Only rows whose leading key columns have these values. `start` and `end` name the columns after these. */
  prefix?: Key;
  /** Inclusive. Reading BACKWARD, it is the larger key. */
  start?: Bound;
  /** Exclusive. */
  end?: Bound;
  /** Default FORWARD. */
  direction?: Direction;
  /** The most rows to return. */
  limit?: number;
  /** The `next` of an earlier page, read with the same options. */
  resume?: Uint8Array;
}

export interface RangePage {
  /** Can be short or empty in the middle of a range. */
  rows: Row[];
  /** Where the next page starts. The range has ended only if this is undefined. */
  next: Uint8Array | undefined;
  capacityUnits: number;
}

interface UndecodedPage extends Omit<RangePage, 'rows'> {
  plainBuffer: Buffer;
  view: RowView;
}

export async function getRange(...range: Parameters<typeof fetchPage>): Promise<RangePage> {
  const { plainBuffer, view, ...page } = await fetchPage(...range);
  return { rows: parseRows(plainBuffer, view), ...page };
}

export async function fetchPage(
  transport: Transport,
  table: string,
  key: readonly KeyColumnDefinition[],
  options: RangeOptions,
): Promise<UndecodedPage> {
  const { direction = 'FORWARD', prefix, limit } = options;
  if (direction !== 'FORWARD' && direction !== 'BACKWARD') throw new TypeError('"direction" is FORWARD or BACKWARD.');
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 0)) {
    throw new TypeError('"limit" must be a whole number of rows.');
  }
  const [first, last]: [BoundValue, BoundValue] = direction === 'FORWARD' ? [INF_MIN, INF_MAX] : [INF_MAX, INF_MIN];
  if (prefix && Object.keys(prefix).length >= key.length) {
    throw new TypeError('"prefix" must leave out the last key column. Read a whole key with getRow.');
  }
  const precedes = (a: Buffer, b: Buffer): boolean =>
    direction === 'FORWARD'
      ? encodedKeyPosition(a) < encodedKeyPosition(b)
      : encodedKeyPosition(a) > encodedKeyPosition(b);

  const end = encodeBound(key, prefix, options.end, Object.keys(options.end ?? {}).length > 0 ? first : last);
  const resume = options.resume && Buffer.from(options.resume);
  const rangeStart = encodeBound(key, prefix, options.start, first);
  const start = resume && precedes(rangeStart, resume) ? resume : rangeStart;
  // The service refuses an empty or inverted range.
  if (limit === 0 || !precedes(start, end))
    return { plainBuffer: Buffer.alloc(0), view: {}, next: undefined, capacityUnits: 0 };

  const { request, view } = toReadRequest(
    options,
    key.map((column) => column.name),
  );
  const range = {
    ...request,
    tableName: options.index ?? table,
    direction,
    inclusiveStartPrimaryKey: start,
    exclusiveEndPrimaryKey: end,
    limit: limit && Math.min(limit, MAX_RANGE_ROWS),
  };
  const { rows, nextStartPrimaryKey: next, capacityUnits } = await getEncodedRange(transport, range, options);
  return { plainBuffer: rows, view, next: next && precedes(next, end) ? next : undefined, capacityUnits };
}

function encodeBound(
  key: readonly KeyColumnDefinition[],
  prefix: Key | undefined,
  bound: Bound | undefined,
  rest: BoundValue,
): Buffer {
  const given = { ...prefix, ...bound };
  const count = Object.keys(given).length;
  const leading = key.slice(0, count);
  if (count > key.length || !leading.every(({ name }) => Object.hasOwn(given, name))) {
    const names = key.map(({ name }) => name).join(', ');
    throw new TypeError(`A range names leading columns of the key (${names}), not (${Object.keys(given).join(', ')}).`);
  }
  const values = leading.map(({ name, type }) => {
    const value = given[name] as BoundValue;
    if (prefix && Object.hasOwn(prefix, name) && prefix[name] !== value) {
      throw new TypeError(`"${name}" is fixed by "prefix". Leave it out of "start" and "end".`);
    }
    checkKeyValue(name, value);
    if (typeof value !== 'symbol' && typeOfValue(value) !== type) {
      throw new TypeError(`The key column "${name}" is ${type}, but the range gives it a ${typeOfValue(value)}.`);
    }
    return value;
  });
  return encodeKey(key, values, rest);
}

/** Yields the rows of each page in turn, and reads a page only when the one before it is used up. */
export async function* iterateRange(
  readPage: (options: RangeOptions) => Promise<UndecodedPage>,
  options: RangeOptions,
): AsyncGenerator<Row, void> {
  let { limit, resume } = options;
  let wanted = limit ?? Number.POSITIVE_INFINITY;
  do {
    const page = await readPage({ ...options, limit, resume });
    // Rows are decoded one at a time, because keeping a whole page of objects alive makes garbage collection slow.
    const reader = new PlainBufferReader(page.plainBuffer);
    for (; wanted > 0 && reader.nextRow(); wanted--) {
      if (options.signal?.aborted) throw options.signal.reason;
      yield parseRow(reader, page.view);
    }
    resume = page.next;
    // The service may apply `limit` before the filter. The limit grows, so that rare matches do not need many small calls.
    if (limit !== undefined) limit = options.filter ? Math.min(MAX_RANGE_ROWS, 4 * limit) : wanted;
  } while (resume && wanted > 0);
}
