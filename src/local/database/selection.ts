import { MAX_VERSIONS, NEVER_EXPIRES } from '../../protocol/limits.js';
import type { TimeRange } from '../../protocol/messages.js';
import { compareText } from '../../protocol/values.js';
import { type Awkward, choosesUnusual } from '../awkward.js';
import { checkColumnName } from '../checks.js';
import { invalid } from '../errors.js';
import { hasExpiredInTable } from '../rows/index-rows.js';
import {
  compareCells,
  decodeStoredRow,
  liveRow,
  newestVersions,
  type StoredCell,
  type StoredRow,
  sizeOfRow,
} from '../rows/row.js';
import { RowFilter } from '../rows/row-filter.js';
import { checkTimestamp } from '../rows/value-checks.js';
import type { Bytes, StoreView } from '../storage/store.js';
import type { Source } from '../storage/table.js';
import type { Call } from './database.js';

const MAX_COLUMNS_TO_GET = 1024;
// A token names the last cell sent. With a count of cells, a write between two calls could make a cell repeat.
const TOKEN = /^(\d{1,19}):(.+)$/s;

/** The fields that GetRow, BatchGetRow and GetRange share. */
interface ReadOptions {
  timeRange?: TimeRange;
  maxVersions?: number;
  columnsToGet?: readonly string[];
  startColumn?: string;
  endColumn?: string;
  filter?: Buffer;
}

interface Selected {
  /** Absent if the row has expired, fails the filter or has none of the columns. */
  row: StoredRow | undefined;
  /** The size of the key and the cells that were read. They cost capacity units even if the row is not returned. */
  bytesRead: number;
}

type VersionChoice = (cells: readonly StoredCell[]) => readonly StoredCell[];
type ColumnPage = NonNullable<RowFilter['columnPage']>;

/** Applies a read's columns, versions and filter to stored rows. */
export class Selection {
  readonly filter: RowFilter | undefined;
  /** The store to read from. In a transaction, it includes the transaction's own writes. */
  readonly store: StoreView;
  private readonly versions: VersionChoice;
  private readonly columns: ReadonlySet<string> | undefined;
  private readonly nameRange: Pick<ReadOptions, 'startColumn' | 'endColumn'>;
  private readonly keepsRowsWithoutCells: boolean;
  private readonly filtersStoredVersions: boolean;

  constructor(
    options: ReadOptions,
    readonly source: Source,
    private readonly call: Call,
  ) {
    call.transaction?.checkSource(source);
    this.store = call.transaction ?? call.database.store;
    const { columnsToGet = [], filter } = options;
    if (columnsToGet.length > MAX_COLUMNS_TO_GET) {
      throw invalid(
        `The number of columns from the request exceeds the limit, limit count: ${MAX_COLUMNS_TO_GET}, column count: ${columnsToGet.length}.`,
      );
    }
    for (const name of columnsToGet) checkColumnName(name);
    const columns = columnsToGet.length > 0 ? new Set(columnsToGet) : undefined;
    this.columns = columns;
    this.versions = chooseVersions(options);
    this.filter = filter?.length ? new RowFilter(filter, call) : undefined;
    this.keepsRowsWithoutCells = columns
      ? source.keyspace.primaryKey.some(({ name }) => columns.has(name))
      : !((options.startColumn || options.endColumn) && choosesUnusual(call.awkward));
    this.nameRange = columns && choosesUnusual(call.awkward) ? {} : options;
    this.filtersStoredVersions = choosesUnusual(call.awkward);
    call.awkward?.checkLoaded(source.table.id);
  }

  /** Runs `work` under the time limit for regexes. Call `select` only inside `work`. */
  guard<Result>(work: () => Result): Result {
    return this.filter ? this.filter.guard(work) : work();
  }

  /**
   * With a token, returns the rest of a row. The filter is then skipped, because the row has already passed it and must
   * be sent to its end.
   */
  select(stored: Bytes, token?: Buffer): Selected {
    this.call.scannedRows++;
    const live = this.liveRowOf(stored);
    if (!live) return { row: undefined, bytesRead: 0 };
    const { key } = live;
    const fetched = live.cells.filter(({ name }) => this.fetches(name));
    const versions = this.versions(fetched);
    const cells = this.filter?.columnPage ? pageOfColumns(versions, this.filter.columnPage) : versions;
    const bytesRead = sizeOfRow({ key, cells });
    if (token?.length) return { row: restOfRow({ key, cells }, token), bytesRead };
    const isReturned =
      (cells.length > 0 || this.keepsRowsWithoutCells) &&
      this.passesFilter({ key, cells: this.filtersStoredVersions ? fetched : cells });
    return { row: isReturned ? { key, cells } : undefined, bytesRead };
  }

  private liveRowOf(stored: Bytes): StoredRow | undefined {
    const { table, index } = this.source;
    const row = decodeStoredRow(stored);
    if (!index) return liveRow(row, table);
    if (table.options.timeToLive === NEVER_EXPIRES) return row;
    if (hasExpiredInTable(row, table, this.store)) return undefined;
    return liveRow(row, table) ?? { key: row.key, cells: [] };
  }

  private fetches(name: string): boolean {
    const { startColumn, endColumn } = this.nameRange;
    if (this.columns && !this.columns.has(name)) return false;
    return (!startColumn || compareText(name, startColumn) >= 0) && (!endColumn || compareText(name, endColumn) < 0);
  }

  // A filter sees only the columns that were fetched. That applies to key columns too.
  private passesFilter({ key, cells }: StoredRow): boolean {
    const { columns, filter } = this;
    return !filter || filter.passes({ key: columns ? key.filter(({ name }) => columns.has(name)) : key, cells });
  }
}

function pageOfColumns(cells: readonly StoredCell[], { offset, limit }: ColumnPage): StoredCell[] {
  let column = -1;
  return cells.filter((cell, at) => {
    if (cell.name !== cells[at - 1]?.name) column++;
    return column >= offset && column < offset + limit;
  });
}

export function hasVersionCondition({ timeRange, maxVersions }: ReadOptions): boolean {
  return timeRange !== undefined || maxVersions !== undefined;
}

/** Returns a function that keeps the newest `maxVersions` versions of each column within the time range. */
function chooseVersions(options: ReadOptions): VersionChoice {
  const { timeRange, maxVersions = MAX_VERSIONS } = options;
  if (!hasVersionCondition(options)) throw invalid('No version condition is specified.');
  if (maxVersions <= 0) throw invalid('The max versions must be greater than 0.');
  if (!timeRange) return (cells) => newestVersions(cells, maxVersions);
  if (timeRange.specificTime !== undefined && options.maxVersions !== undefined) {
    throw invalid('Specific tiemstamp and max versions cannot be given at the same time.');
  }
  const [start, end] = boundsOf(timeRange);
  const isInRange = ({ timestamp }: StoredCell): boolean => timestamp >= start && timestamp < end;
  return (cells) => newestVersions(cells.filter(isInRange), maxVersions);
}

function boundsOf({ startTime, endTime, specificTime }: TimeRange): [start: bigint, end: bigint] {
  if (specificTime !== undefined) {
    if (startTime !== undefined || endTime !== undefined) {
      throw invalid('Specific timestamp and time range cannot be given at the same time.');
    }
    checkTimestamp(specificTime);
    return [specificTime, specificTime + 1n];
  }
  if (startTime === undefined || endTime === undefined) {
    throw invalid('Start and end time must be given at the same time.');
  }
  checkTimestamp(startTime);
  if (startTime >= endTime) throw invalid('Start time must be less than end time.');
  // The end may exceed the largest timestamp, because the SDKs send the largest int64 to mean "no end".
  return [startTime, endTime];
}

interface RowPart {
  row: StoredRow;
  /** Present if the reader must come back for more of the row. */
  nextToken: Buffer | undefined;
}

/** Returns the cells of a row that follow the cell named by a token. */
function restOfRow(row: StoredRow, token: Buffer): StoredRow {
  const [, timestamp, name] = TOKEN.exec(token.toString()) ?? [];
  if (!timestamp || !name) throw invalid('Invalid token. Send the next_token of the previous answer.');
  const lastSent = { name, timestamp: BigInt(timestamp) };
  return { key: row.key, cells: row.cells.filter((cell) => compareCells(cell, lastSent) > 0) };
}

/** In awkward mode, sometimes cuts a row short. A part has at least one cell, so every call makes progress. */
export function firstPartOfRow(row: StoredRow, awkward: Awkward | undefined): RowPart {
  if (row.cells.length < 2 || !awkward?.chance(0.35)) return { row, nextToken: undefined };
  const cells = row.cells.slice(0, awkward.upTo(row.cells.length - 1));
  const { name, timestamp } = cells.at(-1) as StoredCell;
  return { row: { key: row.key, cells }, nextToken: Buffer.from(`${timestamp}:${name}`) };
}

/** The API promises no order of cells, so awkward mode sometimes reverses them. */
export function inSendingOrder(rows: readonly StoredRow[], awkward: Awkward | undefined): readonly StoredRow[] {
  return choosesUnusual(awkward) ? rows.map(({ key, cells }) => ({ key, cells: cells.toReversed() })) : rows;
}
