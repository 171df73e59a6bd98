import { type Position, positionOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { INT64_MAX, INT64_MIN, MAX_KEY_VALUE_BYTES, MAX_RANGE_BYTES, MAX_RANGE_ROWS } from '../../protocol/limits.js';
import type { GetRangeRequest, GetRangeResponse } from '../../protocol/messages.js';
import { encodeKey } from '../../protocol/plain-buffer.js';
import { type BoundValue, INF_MAX, INF_MIN, type KeyValue, type RawText } from '../../protocol/values.js';
import { type Awkward, choosesUnusual } from '../awkward.js';
import type { Call } from '../database/database.js';
import { firstPartOfRow, inSendingOrder, Selection } from '../database/selection.js';
import { invalid } from '../errors.js';
import {
  consumedFor,
  decodeStoredRow,
  encodeStoredRows,
  type StoredRow,
  sizeOfCellValue,
  sizeOfRow,
} from '../rows/row.js';
import { checkedPosition } from '../rows/value-checks.js';
import { type Entry, positionOfEntry } from '../storage/store.js';
import type { Keyspace } from '../storage/table.js';

interface Range {
  keyspace: Keyspace;
  start: Position;
  end: Position;
  backward: boolean;
  limit: number;
  /** Resumes the row at `start`, if an earlier answer had only a part of that row. */
  token: Buffer | undefined;
}

interface PageEnd {
  rows: readonly StoredRow[];
  next: Position | undefined;
  nextToken?: Buffer;
}

export async function getRange(request: GetRangeRequest, call: Call): Promise<GetRangeResponse> {
  const { database, awkward, transaction } = call;
  const { limit = MAX_RANGE_ROWS, token } = request;
  if (limit <= 0) throw invalid('The limit must be greater than 0.');
  database.requireExisting(request.tableName);
  const selection = new Selection(request, database.source(request.tableName), call);
  const { keyspace } = selection.source;
  const start = checkedPosition(request.inclusiveStartPrimaryKey, keyspace, 'bound');
  const end = checkedPosition(request.exclusiveEndPrimaryKey, keyspace, 'bound');
  const backward = request.direction === 'BACKWARD';
  if (backward && start <= end) throw invalid('Begin key must more than end key in BACKWARD');
  if (!backward && start >= end) throw invalid('Begin key must less than end key in FORWARD');
  transaction?.checkScope(start);
  transaction?.checkScope(end);

  const range: Range = { keyspace, start, end, backward, limit, token };
  const page = new RangePage(range, selection, awkward);
  // Reading one extra row shows whether the range continues.
  const expectedRows = Math.min(limit, page.maxScannedRows) + 1;
  for await (const chunk of selection.store.scan(keyspace.id, { start, end, backward, expectedRows })) {
    if (!selection.guard(() => page.take(chunk))) break;
  }

  const ending: PageEnd = awkward ? awkwardEnding(page, range, awkward) : { rows: page.rows, next: page.nextUnread };
  return {
    consumed: consumedFor({ read: page.bytesRead }),
    rows: encodeStoredRows(inSendingOrder(withRequestedKeys(ending.rows, request), awkward)),
    nextStartPrimaryKey: ending.next === undefined ? awkward?.maybeEmptyBytes() : encodePosition(ending.next, keyspace),
    nextToken: ending.nextToken ?? awkward?.maybeEmptyBytes(),
    dataBlockType: 0,
    compressType: 0,
  };
}

function awkwardEnding(page: RangePage, range: Range, awkward: Awkward): PageEnd {
  const { rows, lastScanned, nextUnread } = page;
  if (page.endsWithReturnedRow) {
    const { row, nextToken } = firstPartOfRow(rows.at(-1) as StoredRow, awkward);
    if (nextToken) return { rows: rows.with(-1, row), next: lastScanned, nextToken };
  }
  // A continuation key with no rows after it is sent only if this page scanned rows, so the client's loop still ends.
  const continues = nextUnread !== undefined || (lastScanned !== undefined && awkward.chance(0.5));
  return { rows, next: continues ? awkwardContinuation(page, range, awkward) : undefined };
}

function withRequestedKeys(rows: readonly StoredRow[], request: GetRangeRequest): readonly StoredRow[] {
  const { columnsToGet, returnEntirePrimaryKeys = true } = request;
  if (returnEntirePrimaryKeys || !columnsToGet) return rows;
  return rows.map(({ key, cells }) => ({ key: key.filter(({ name }) => columnsToGet.includes(name)), cells }));
}

/** Collects the rows of one GetRange response from a scan, until any of the service's limits is reached. */
class RangePage {
  readonly rows: StoredRow[] = [];
  bytesRead = 0;
  lastScanned: Position | undefined;
  /** Whether the row at `lastScanned` is the last of `rows`. */
  endsWithReturnedRow = false;
  /** The first row that did not fit. Absent if the range has ended. */
  nextUnread: Position | undefined;
  readonly maxScannedRows: number;
  private readonly entries: Entry[] = [];
  private storedBytes = 0;
  private measured = { rows: 0, bytes: 0 };

  constructor(
    private readonly range: Range,
    private readonly selection: Selection,
    awkward: Awkward | undefined,
  ) {
    this.maxScannedRows = awkward ? awkwardScanLength(range.limit, awkward) : MAX_RANGE_ROWS;
  }

  /** Adds scanned entries to the page. Returns false once the page is full. */
  take(entries: readonly Entry[]): boolean {
    for (const entry of entries) {
      const position = positionOfEntry(entry);
      if (!this.hasRoomFor(entry, position)) {
        this.nextUnread = position;
        return false;
      }
      this.add(entry, position);
    }
    return true;
  }

  private hasRoomFor(entry: Entry, position: Position): boolean {
    // A page may be empty only if its continuation still moves past the start.
    if (this.entries.length === 0) return this.maxScannedRows > 0 || position === this.range.start;
    if (this.entries.length >= this.maxScannedRows || this.rows.length >= this.range.limit) return false;
    // A row's encoding is longer than its data, so the exact size is needed only when the encoded size is over the
    // limit.
    if (this.storedBytes + entry[1].length <= MAX_RANGE_BYTES) return true;
    for (const [, stored] of this.entries.slice(this.measured.rows))
      this.measured.bytes += sizeOfRow(decodeStoredRow(stored));
    this.measured.rows = this.entries.length;
    return this.measured.bytes + sizeOfRow(decodeStoredRow(entry[1])) <= MAX_RANGE_BYTES;
  }

  private add(entry: Entry, position: Position): void {
    const { start, token } = this.range;
    this.entries.push(entry);
    this.storedBytes += entry[1].length;
    this.lastScanned = position;
    const { row, bytesRead } = this.selection.select(entry[1], position === start ? token : undefined);
    this.bytesRead += bytesRead;
    this.endsWithReturnedRow = row !== undefined;
    if (row) this.rows.push(row);
  }
}

function awkwardScanLength(limit: number, awkward: Awkward): number {
  const max = Math.min(limit, MAX_RANGE_ROWS);
  if (awkward.chance(0.15)) return 0;
  if (awkward.chance(0.3)) return awkward.upTo(Math.min(max, 4));
  if (awkward.chance(0.4)) return awkward.upTo(max);
  // The service may count `limit` before the filter or after it.
  return choosesUnusual(awkward) ? max : MAX_RANGE_ROWS;
}

type Bound = readonly (BoundValue | RawText)[];

/** Encodes a position as a key or a bound. */
function encodePosition(position: Position, { primaryKey }: Keyspace): Buffer {
  const { parts, after } = splitPosition(position);
  return encodeKey(primaryKey, parts.map(valueOfPart), after ? INF_MAX : INF_MIN);
}

/**
 * Picks a continuation key after the last scanned row, and at or before the next unread row. Often no row has that key,
 * as when the service stops at the edge of a partition.
 */
function awkwardContinuation(page: RangePage, { keyspace, start, end, backward }: Range, awkward: Awkward): Position {
  const passed = page.lastScanned ?? start;
  const ahead = page.nextUnread ?? end;
  const inGap = [passed, ahead]
    .flatMap((position) => boundsNear(position, keyspace))
    .map(positionOf)
    .filter((position) => (backward ? position < passed && position > ahead : position > passed && position < ahead));
  return awkward.pick([ahead, ...inGap]) as Position;
}

function boundsNear(position: Position, { primaryKey }: Keyspace): Bound[] {
  const values = splitPosition(position).parts.map(valueOfPart);
  return values.flatMap((value, at): Bound[] => {
    const prefix = values.slice(0, at);
    const edges: Bound[] = [
      [...prefix, INF_MIN],
      [...prefix, INF_MAX],
    ];
    const isLast = at === primaryKey.length - 1;
    return isLast ? [...edges, ...neighboursOf(value).map((neighbour) => [...prefix, neighbour])] : edges;
  });
}

function neighboursOf(value: KeyValue | RawText): KeyValue[] {
  if (typeof value === 'bigint') return [value - 1n, value + 1n].filter((n) => n >= INT64_MIN && n <= INT64_MAX);
  if (typeof value === 'string') return withinKeyLimit([[...value].slice(0, -1).join(''), `${value}\0`]);
  return value instanceof Uint8Array
    ? withinKeyLimit([value.subarray(0, -1), Buffer.concat([value, Buffer.alloc(1)])])
    : [];
}

function withinKeyLimit(values: KeyValue[]): KeyValue[] {
  return values.filter((value) => sizeOfCellValue(value) <= MAX_KEY_VALUE_BYTES);
}
