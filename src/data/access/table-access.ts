import type { Column, Table } from '../../catalog/model.js';
import { forbidden, type GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import type { KnownValues } from '../keys/known-values.js';
import { allReady, type MaybePromise, whenReady } from '../maybe-promise.js';
import { showCostOf } from '../rows/batch-get.js';
import { type Projection, withColumns, withoutColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { ShownCost } from '../spending/cost.js';
import type { Work } from '../spending/work.js';
import { allowsEveryRow, columnsOfGrant, type Grant } from './grants.js';
import { type Permissions, ruleValuesAt, ruleValuesOf } from './permissions.js';

/** Columns that have their own rules. The caller may read them only in the rows that `grants` allow. */
export interface RestrictedColumns {
  readonly columns: readonly Column[];
  readonly grants: readonly Grant[];
}

/** The table's column rules that hide a column from the caller in at least some rows. */
export function restrictedColumnsOf(permissions: Permissions, { guards }: Table): RestrictedColumns[] {
  return guards
    .map(({ columns, rules }) => ({ columns, grants: permissions.grantsOf(rules) }))
    .filter(({ grants }) => !grants.some(allowsEveryRow));
}

export const ruleColumnsOf = (grants: readonly Grant[]): Column[] => grants.flatMap(columnsOfGrant);

/** How to check a row that was read. */
interface RowCheck {
  /** The row must pass one of these grants. Undefined if the caller is already known to have access to the row. */
  readonly grants?: readonly Grant[];
  /** The columns to remove from the row, if that was decided before the read. */
  readonly refused?: readonly Column[];
  /** The cost of the connection that the row was read for. */
  readonly cost?: ShownCost;
}

/**
 * What one caller may read of one table: the rows that `grants` allow, without the columns whose own rules refuse the
 * caller.
 */
export class TableAccess {
  constructor(
    readonly permissions: Permissions,
    readonly table: Table,
    readonly grants: readonly Grant[],
    readonly restricted: readonly RestrictedColumns[],
    /** False if the rows are read only to decide a rule, and the caller never gets them. */
    readonly showsRows = true,
  ) {}

  /** True if the caller may read every row and column, so that there is nothing to narrow or to check. */
  get isUnrestricted(): boolean {
    return this.restricted.length === 0 && this.grants.length === 1 && this.grants.every(allowsEveryRow);
  }

  withGrants(grants: readonly Grant[]): TableAccess {
    return new TableAccess(this.permissions, this.table, grants, this.restricted, this.showsRows);
  }

  isRestricted(column: Column): boolean {
    return this.restricted.some(({ columns }) => columns.includes(column));
  }

  /**
   * What to fetch for `wanted`. It omits the columns that the caller can never read, and adds the columns that column
   * rules test.
   */
  projectionFor(wanted: Projection): Projection {
    if (this.restricted.length === 0) return wanted;
    const refused = this.restricted.flatMap(({ columns, grants }) => (grants.length === 0 ? columns : []));
    return withColumns(withoutColumns(this.table, wanted, refused), this.ruleColumnsFor(wanted));
  }

  /** Checks a row that was read with `projectionFor(wanted)`, and then masks its columns. Null if the row is refused. */
  visiblePartOf(work: Work, row: Row, wanted: Projection, check: RowCheck = {}): MaybePromise<Row | null> {
    const { grants, refused, cost } = check;
    const mask = (columns: readonly Column[]): Row => {
      if (this.showsRows) showCostOf(work, row, columns, cost);
      return columns.length === 0 ? row : row.without(columns);
    };
    // A current row already has the columns that the rules test. For an old version they must be read.
    const tested = row.view.time
      ? [...ruleColumnsOf(grants ?? []), ...(refused ? [] : this.ruleColumnsFor(wanted))]
      : [];
    return whenReady(ruleValuesOf(work, row, tested), (known) =>
      whenReady(!grants || this.permissions.passes(work, grants, known), (passes) =>
        passes ? whenReady(refused ?? this.refusedWith(work, known, wanted), mask) : null,
      ),
    );
  }

  /** The restricted columns that the caller may not read in the row at `position`. */
  async refusedAt(work: Work, position: Position): Promise<Column[]> {
    return this.refusedWith(work, await ruleValuesAt(work, this.table, position, this.ruleColumnsFor()));
  }

  /** The columns that the rules of the `wanted` columns test. Without `wanted`, all column rules count. */
  ruleColumnsFor(wanted?: Projection): Column[] {
    return this.restricted.flatMap((one) => (isWanted(one, wanted) ? ruleColumnsOf(one.grants) : []));
  }

  /** A column that is not wanted counts as refused, so that its rules need not be evaluated. */
  private refusedWith(work: Work, known: KnownValues, wanted?: Projection): MaybePromise<Column[]> {
    const verdicts = this.restricted.map(
      (one) => isWanted(one, wanted) && this.permissions.passes(work, one.grants, known),
    );
    return whenReady(allReady(verdicts), (passes) => {
      const refused: Column[] = [];
      for (const [at, { columns }] of this.restricted.entries()) if (!passes[at]) refused.push(...columns);
      return refused;
    });
  }
}

function isWanted({ columns }: RestrictedColumns, wanted: Projection | undefined): boolean {
  return !wanted || wanted.cells.length > 0 || columns.some((column) => wanted.columns.has(column));
}

/**
 * Returns an error if one of the `used` columns is unreadable. `narrowedBy` is the argument that the error advises the
 * caller to use.
 */
export function unreadableColumnError(
  used: readonly Column[],
  unreadable: readonly Column[],
  narrowedBy = 'key',
): GatewayError | undefined {
  const column = used.find((one) => unreadable.includes(one));
  if (!column) return undefined;
  return forbidden(
    `You may not read "${column.field}" in every row of this range, so you cannot filter, order or aggregate by it. ` +
      `Leave it out, or narrow the range with "${narrowedBy}".`,
  );
}

export function requireHistory(table: Table, what: string): void {
  if (!table.history) throw forbidden(`${table.names.row} does not serve old versions, so ${what} cannot be used.`);
}
