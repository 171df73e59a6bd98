import type { Column, KeyColumn, Source, Table } from '../../catalog/model.js';
import { type CellSelection, toCellSelection } from '../../client/encoded-reads.js';
import { countBefore } from '../../protocol/key-order.js';
import { isColumnName } from '../../protocol/limits.js';
import { compareText } from '../../protocol/values.js';
import type { ReadShape } from '../spending/estimates.js';
import { type Cell, describeTime, type TimeRange, toWireTime, type View } from './row.js';

/** What a caller wants of each row. */
export interface Projection {
  readonly columns: ReadonlySet<Column>;
  readonly cells: readonly CellQuery[];
}

export const KEY_ONLY: Projection = { columns: new Set(), cells: [] };

// A decoded row has a slot for every column of its table, however few were fetched.
const ROW_BYTES = 120;
const SLOT_BYTES = 8;

/** How to read a projection: the fields of the request, and the view to decode its answer with. */
export interface Fetch extends ReadShape {
  readonly request: CellSelection;
  readonly view: View;
}

export function mergeProjections(projections: readonly Projection[]): Projection {
  if (projections.length === 1) return projections[0] as Projection;
  return {
    columns: new Set(projections.flatMap(({ columns }) => [...columns])),
    cells: projections.flatMap(({ cells }) => cells),
  };
}

/** A text that is the same for projections of one table that ask for the same things. */
export function keyOfProjection({ columns, cells }: Projection): string {
  return [...columns].map(({ slot }) => slot).sort() + JSON.stringify(cells);
}

export function withColumns(projection: Projection, columns: readonly Column[]): Projection {
  if (columns.every((column) => projection.columns.has(column))) return projection;
  return { columns: new Set([...projection.columns, ...columns]), cells: projection.cells };
}

/**
 * Whether an index covers the projection. The index's key columns have no timestamps, so they cannot be returned as
 * cells.
 */
export function isCoveredBy(index: Source, { columns, cells }: Projection): boolean {
  const { table, holds, key } = index;
  const cellNames = new Set([...holds].filter((column) => !key.includes(column as KeyColumn)).map(({ name }) => name));
  return (
    [...columns].every((column) => holds.has(column)) &&
    cells.every((query) => namesOf(table, query)?.every((name) => cellNames.has(name)))
  );
}

/**
 * Removes columns from a projection. A range of column names stays as it is, because a request cannot exclude names
 * from a range.
 */
export function withoutColumns(table: Table, { columns, cells }: Projection, dropped: readonly Column[]): Projection {
  const isKept = (name: string): boolean => !dropped.some((column) => column.name === name);
  return {
    columns: new Set([...columns].filter((column) => !dropped.includes(column))),
    cells: cells.map((query) => ({ ...query, names: namesOf(table, query)?.filter(isKept) })),
  };
}

export function planFetch(table: Table, key: readonly KeyColumn[], projection: Projection, time?: TimeRange): Fetch {
  const maxVersions = projection.cells.reduce((most, query) => Math.max(most, query.maxVersions), 1);
  // With a time range, all readable columns are fetched, so that the selected fields do not affect which rows are
  // returned.
  const timed = time ? table.columns.filter((column) => !column.hidden && !time.unreadable?.includes(column)) : [];
  const names = new Set<string>();
  const open: CellQuery[] = [];
  for (const column of [...timed, ...projection.columns]) {
    const stored = column.origin ?? column;
    if (!key.includes(stored as KeyColumn)) names.add(stored.name);
  }
  for (const query of projection.cells) {
    const listed = namesOf(table, query);
    if (listed) for (const name of listed) names.add(name);
    else open.push(query);
  }
  const chosen = time && table.wide ? {} : open.length > 0 ? byRange(open, [...names]) : { columns: names };
  const request = toCellSelection(
    key.map(({ name }) => name),
    { ...chosen, maxVersions, timeRange: time && toWireTime(time) },
  );
  const { columnsToGet, startColumn, endColumn } = request;
  const isFetched = ({ name, slot }: Column): boolean => (columnsToGet ? names.has(name) : slot >= table.key.length);
  const view: View = {
    table,
    key,
    time,
    keepsCells: projection.cells.length > 0,
    hasVersions: maxVersions > 1 || !!time,
    unstored: [...projection.columns].filter(({ origin }) => origin),
    fetched: columnsToGet || table.wide ? table.columns.filter(isFetched) : undefined,
  };
  const costKey = `${table.name} ${columnsToGet?.toSorted()} ${startColumn} ${endColumn} ${maxVersions} ${describeTime(time)}`;
  const memoryPerRow = ROW_BYTES + SLOT_BYTES * table.columns.length;
  return { request, view, costKey, isKeyOnly: columnsToGet?.length === key.length, memoryPerRow };
}

/** It is not known whether the service returns a row that has no cell in such a range of names. */
export const readsByRange = ({ request }: Fetch): boolean => (request.startColumn ?? request.endColumn) !== undefined;

/**
 * The names of the attributes that a query can return. Undefined if the query is an open range of names in a wide
 * table.
 */
function namesOf(table: Table, query: CellQuery): string[] | undefined {
  const { startColumn = '', endColumn } = query;
  if (endColumn !== undefined && compareText(startColumn, endColumn) >= 0) return [];
  if (!query.names && table.wide) return undefined;
  return (query.names ?? table.columns.map(({ name }) => name)).filter(
    (name) => isInRange(name, query) && isColumnName(name) && hasCells(table, table.columnsByName.get(name)),
  );
}

function hasCells(table: Table, column: Column | undefined): boolean {
  return column ? !column.hidden && !column.origin && column.slot >= table.key.length : table.wide;
}

/**
 * Returns one range of column names that covers everything wanted, because a range and a list cannot safely be sent
 * together.
 */
function byRange(queries: readonly CellQuery[], names: readonly string[]): Fetch['request'] {
  const outermost = (bounds: (string | undefined)[], at: 0 | -1): string | undefined => {
    const bound = bounds.includes(undefined) ? undefined : (bounds as string[]).sort(compareText).at(at);
    return bound !== undefined && isColumnName(bound) ? bound : undefined;
  };
  return {
    startColumn: outermost([...queries.map((query) => query.startColumn), ...names], 0),
    // The end is exclusive, so a character is appended to include the name itself.
    endColumn: outermost([...queries.map((query) => query.endColumn), ...names.map((name) => `${name}0`)], -1),
  };
}

export interface CellQuery {
  /** The names are distinct, and sorted in the same order as cells. */
  readonly names: readonly string[] | undefined;
  readonly startColumn: string | undefined;
  readonly endColumn: string | undefined;
  readonly maxVersions: number;
}

/** `cells` must be sorted. Aliases can make this run many times for one row, so it uses binary search. */
export function selectCells(cells: readonly Cell[], query: CellQuery): Cell[] {
  const selected: Cell[] = [];
  const takeVersions = (start: number, name: string): number => {
    let at = start;
    while (at - start < query.maxVersions && cells[at]?.name === name) selected.push(cells[at++] as Cell);
    return at;
  };
  if (query.names) {
    for (const name of query.names) if (isInRange(name, query)) takeVersions(firstFrom(cells, name), name);
    return selected;
  }
  const end = query.endColumn === undefined ? cells.length : firstFrom(cells, query.endColumn);
  for (let at = firstFrom(cells, query.startColumn ?? ''); at < end; ) {
    const { name } = cells[at] as Cell;
    at = takeVersions(at, name);
    if (cells[at]?.name === name) at = firstFrom(cells, `${name}\0`);
  }
  return selected;
}

/** The index of the first cell whose name is not below `name`. */
function firstFrom(cells: readonly Cell[], name: string): number {
  return countBefore(cells, (cell) => compareText(cell.name, name) < 0);
}

function isInRange(name: string, { startColumn, endColumn }: CellQuery): boolean {
  return (
    (startColumn === undefined || compareText(name, startColumn) >= 0) &&
    (endColumn === undefined || compareText(name, endColumn) < 0)
  );
}
