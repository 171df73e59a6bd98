import { MAX_BATCH_GET_ROWS, MAX_TIMESTAMP, SAFE_COLUMNS_TO_GET } from '../protocol/limits.js';
import type { GetRowRequest, TimeRange } from '../protocol/messages.js';
import { encodeKey, joinRowParts } from '../protocol/plain-buffer.js';
import { getEncodedRows } from './batch-get-row.js';
import { TablestoreError } from './errors.js';
import { unlessEmpty } from './get-range.js';
import type { CallOptions } from './options.js';
import { columnsOfFilter, encodeRowFilter, type RowFilter } from './row-filter.js';
import { checkKeyValue, type Key, millisecondsOf, type Row, type RowView, readRows, type Time } from './rows.js';
import type { Transport } from './transport.js';

export interface ReadOptions extends CallOptions {
  /** The attributes to read. Default: all. A row that has none of them still comes back. */
  columns?: readonly string[];
  /** Reads only attributes whose names are at or after this one. */
  startColumn?: string;
  /** Reads only attributes whose names are before this one. */
  endColumn?: string;
  filter?: RowFilter;
  /** Default: 1, or all of those in `timeRange`. */
  maxVersions?: number;
  /** Versions with `start <= timestamp < end`, or those of one millisecond. */
  timeRange?: { start?: Time; end?: Time } | { at: Time };
}

interface ReadPlan {
  request: Pick<GetRowRequest, 'columnsToGet' | 'timeRange' | 'maxVersions' | 'filter' | 'startColumn' | 'endColumn'>;
  view: RowView;
}

export function planRead(options: ReadOptions, keyNames: readonly string[]): ReadPlan {
  const { columns, filter, startColumn, endColumn } = options;
  // A filter sees only fetched columns, and a row with no fetched column, key columns included, is left out.
  const fetched = columns && [...new Set([...keyNames, ...columns, ...(filter ? columnsOfFilter(filter) : [])])];
  const timeRange = options.timeRange && toTimeRange(options.timeRange);
  const maxVersions = timeRange ? options.maxVersions : (options.maxVersions ?? 1);
  return {
    request: {
      columnsToGet: fetched && fetched.length <= SAFE_COLUMNS_TO_GET ? fetched : undefined,
      timeRange,
      maxVersions: timeRange?.specificTime === undefined ? maxVersions : undefined,
      filter: encodeRowFilter(filter),
      startColumn,
      endColumn,
    },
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

function encodeRowKey(key: Key): Buffer {
  const columns = Object.keys(key).map((name) => ({ name }));
  for (const { name } of columns) checkKeyValue(name, key[name]);
  return encodeKey(columns, Object.values(key));
}

export async function getRow(
  transport: Transport,
  tableName: string,
  key: Key,
  options: ReadOptions,
): Promise<Row | undefined> {
  const { request, view } = planRead(options, Object.keys(key));
  const callOptions = { signal: options.signal, deadline: transport.deadlineOf(options) };
  const primaryKey = encodeRowKey(key);
  const parts: Buffer[] = [];
  let token: Buffer | undefined;
  do {
    const answer = await transport.call('GetRow', { ...request, tableName, primaryKey, token }, callOptions);
    if (answer.row.length > 0) parts.push(answer.row);
    token = unlessEmpty(answer.nextToken);
  } while (token);
  const whole = parts.length > 1 ? joinRowParts(parts) : parts[0];
  return whole && readRows(whole, view)[0];
}

export async function batchGetRow(
  transport: Transport,
  tableName: string,
  keys: readonly Key[],
  options: ReadOptions,
): Promise<(Row | undefined)[]> {
  const { request, view } = planRead(options, Object.keys(keys[0] ?? {}));
  const identities = keys.map((key) => encodeRowKey(key).toString('latin1'));
  const distinct = [...new Set(identities)];
  const found = new Map<string, Buffer | undefined>();
  for (let start = 0; start < distinct.length; start += MAX_BATCH_GET_ROWS) {
    const chunk = distinct.slice(start, start + MAX_BATCH_GET_ROWS);
    const encodedKeys = chunk.map((identity) => Buffer.from(identity, 'latin1'));
    const { rows } = await getEncodedRows(transport, { ...request, tableName }, encodedKeys, options);
    for (const [at, row] of rows.entries()) {
      if (row instanceof TablestoreError) throw row;
      found.set(chunk[at] as string, row);
    }
  }
  return identities.map((identity) => {
    const row = found.get(identity);
    return row && readRows(row, view)[0];
  });
}
