import type { Column, Table } from '../../catalog/model.js';
import { forbidden } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import type { KnownValues } from '../keys/known-values.js';
import { Memo } from '../memo.js';
import { type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { columnsOfGrant, type Grant, givesEveryRow } from './grants.js';
import type { Permissions } from './permissions.js';

/** Columns that the caller may read in some rows at most: those that the grants give. */
export interface ClosedColumns {
  readonly columns: readonly Column[];
  readonly grants: readonly Grant[];
}

/** The rules of a table's columns, as they stand for one caller. */
export class ColumnAccess {
  readonly columns: readonly Column[];
  private readonly projections = new Memo<Projection>();

  private constructor(
    private readonly permissions: Permissions,
    readonly closed: readonly ClosedColumns[],
  ) {
    this.columns = closed.flatMap(({ columns }) => columns);
  }

  /** Null if they keep nothing from the caller. */
  static of(permissions: Permissions, { guards }: Table): ColumnAccess | null {
    const closed = guards
      .map(({ columns, rules }) => ({ columns, grants: permissions.grantsOf(rules) }))
      .filter(({ grants }) => !grants.some(givesEveryRow));
    return closed.length > 0 ? new ColumnAccess(permissions, closed) : null;
  }

  /** The projection, with the columns that decide who sees it. */
  widen(projection: Projection): Projection {
    return this.projections.get(projection, () => withColumns(projection, this.decidingColumns(projection)));
  }

  /** The closed columns that the caller does not get of this row, which was read for `widen(projection)`. */
  async refusedIn(work: Work, row: Row, projection: Projection): Promise<Column[]> {
    const known = await this.permissions.valuesOf(work, row, this.decidingColumns(projection));
    return this.refusedWith(work, known, (one) => isWanted(one, projection));
  }

  /** All the closed columns that the caller does not get of a row that is yet to be read. */
  async refusedAt(work: Work, table: Table, position: Position): Promise<Column[]> {
    const deciding = this.closed.flatMap(({ grants }) => grants.flatMap(columnsOfGrant));
    return this.refusedWith(work, await this.permissions.valuesAt(work, table, position, deciding), () => true);
  }

  mask(work: Work, rows: readonly Row[], projection: Projection): Promise<Row[]> {
    return Promise.all(rows.map(async (row) => row.without(await this.refusedIn(work, row, projection))));
  }

  private async refusedWith(
    work: Work,
    known: KnownValues,
    isTried: (one: ClosedColumns) => boolean,
  ): Promise<Column[]> {
    const verdicts = await Promise.all(
      this.closed.map((one) => isTried(one) && this.permissions.passes(work, one.grants, known)),
    );
    return this.closed.flatMap(({ columns }, at) => (verdicts[at] ? [] : columns));
  }

  private decidingColumns(projection: Projection): Column[] {
    return this.closed
      .filter((one) => isWanted(one, projection))
      .flatMap(({ grants }) => grants.flatMap(columnsOfGrant));
  }
}

function isWanted({ columns }: ClosedColumns, projection: Projection): boolean {
  return projection.cells.length > 0 || columns.some((column) => projection.columns.has(column));
}

/** Throws if any of `used` is among the columns that the caller may not read in every row at hand. */
export function requireColumns(used: Iterable<Column>, unseen: readonly Column[], narrowedBy = 'key'): void {
  const column = [...used].find((one) => unseen.includes(one));
  if (!column) return;
  throw forbidden(
    `You may not read "${column.field}" in every row of this range, so you cannot filter, order or aggregate by it. ` +
      `Leave it out, or narrow the range with "${narrowedBy}".`,
  );
}

export function requireHistory(table: Table, what: string): void {
  if (!table.history) throw forbidden(`${table.names.row} does not serve old versions, so ${what} cannot be used.`);
}
