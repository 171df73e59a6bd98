import { hasFixedText } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Source, Table } from '../../catalog/model.js';
import type { Position } from '../../protocol/key-order.js';
import { keyPositionOf, valuesInKey } from '../keys/derive.js';
import { isServedKey } from '../keys/fixed-text.js';
import { combinations, type KnownValues, knownValues, restrictTo } from '../keys/known-values.js';
import type { MaybePromise } from '../maybe-promise.js';
import { loaderOf, type RowLoader } from '../rows/batch-get.js';
import { type Projection, withColumns } from '../rows/projection.js';
import { isEmptyTime, type Row, type TimeRange } from '../rows/row.js';
import type { Early, Work } from '../spending/work.js';
import { allowsEveryRow, columnsOfGrant, EVERY_ROW, type Grant, refuses } from './grants.js';
import { ruleColumnsOf, type TableAccess } from './table-access.js';

export interface KeyLookup {
  readonly table: Table;
  /**
   * The columns whose values identify a row. The table's key is built from them. The row must also match any that are
   * not in the key.
   */
  readonly by: readonly KeyColumn[];
  readonly projection: Projection;
  readonly time?: TimeRange;
  /** Set if `by` is the key of an index. */
  readonly index?: Source;
}

/** A row that is already known from a write or a live event, so that it may not need to be read. */
export interface KnownRow {
  readonly position: Position;
  /** Undefined if the row must be read to answer the projection. */
  rowFor(projection: Projection, table: Table): MaybePromise<Row | null> | undefined;
}

/** Reads the rows of a table that one caller may see, by key and in batches. `Viewer.keys` creates it. */
export class KeyReader {
  /** What is read of each row: the wanted columns that the caller may be allowed, and those that the rules test. */
  readonly projection: Projection;
  private readonly loader: RowLoader;
  /**
   * The columns of `by` that cannot be recovered from the key, such as the source of a hash. They are compared with the
   * row's attributes.
   */
  private readonly outsideKey: readonly Column[];
  private readonly wanted: Projection;
  private readonly needsNoCheck: boolean;
  private readonly checksKey: boolean;

  constructor(
    private readonly work: Work,
    private readonly lookup: KeyLookup,
    private readonly access: TableAccess,
  ) {
    const { table, by, projection, time } = lookup;
    const { grants, restricted } = access;
    this.outsideKey = by.filter((column) => !table.inKey.has(column));
    const tested = [...this.outsideKey, ...ruleColumnsOf(grants)].filter((column) => !table.inKey.has(column));
    this.wanted = withColumns(projection, this.outsideKey);
    this.projection = withColumns(access.projectionFor(this.wanted), tested);
    this.checksKey = table.key.some(hasFixedText);
    this.loader = loaderOf(work, table, time);
    this.needsNoCheck = this.outsideKey.length === 0 && restricted.length === 0 && grants.some(allowsEveryRow);
  }

  /** The value of a key field that the caller left out: the only one that their claims name for it. */
  claimedPart(column: Column): Position | undefined {
    const claimed = this.access.grants.flatMap(({ restrictions }) =>
      restrictions.some((one) => one.column === column && !one.isMatch)
        ? [...combinations([column], restrictions)]
        : [],
    );
    const [only, other] = new Set(claimed.flat());
    return other === undefined ? only : undefined;
  }

  /** False if the caller's claims are enough to show that the caller may not read the row. */
  allows(parts: readonly Position[]): boolean {
    const given = knownValues(this.lookup.by, parts);
    return this.access.grants.some((grant) => !refuses(grant, given));
  }

  /** `parts` are the values of `by`. Null if the row does not exist or the caller may not read it. */
  read(parts: readonly Position[], knownRow?: KnownRow, early?: Early): MaybePromise<Row | null> {
    const { table, by, time } = this.lookup;
    const position = by === table.key ? parts.join('') : keyPositionOf(table.key, knownValues(by, parts));
    if (position === undefined || isEmptyTime(time) || (this.checksKey && !isServedKey(table.key, position)))
      return null;
    return this.needsNoCheck
      ? this.load(position, knownRow, early)
      : this.readChecked(position, knownValues(by, parts), knownRow, early);
  }

  private load(position: Position, knownRow: KnownRow | undefined, early: Early | undefined): MaybePromise<Row | null> {
    const { projection } = this;
    const showsCost = this.needsNoCheck && this.access.showsRows;
    return (
      knownRow?.rowFor(projection, this.lookup.table) ?? this.loader.load({ position, projection, showsCost, early })
    );
  }

  private async readChecked(
    position: Position,
    given: KnownValues,
    knownRow: KnownRow | undefined,
    early: Early | undefined,
  ): Promise<Row | null> {
    const { work, access, outsideKey, projection } = this;
    const { table, time } = this.lookup;
    const inKey = valuesInKey(table, position);
    const possible = access.grants.filter((grant) => !refuses(grant, (column) => inKey(column) ?? given(column)));
    // The rules that need only the key are checked first, so that a row which they refuse is never read.
    const needsRow = (grant: Grant): boolean => columnsOfGrant(grant).some((column) => !table.inKey.has(column));
    const onKey = possible.filter((grant) => !needsRow(grant));
    const onRow = (await access.permissions.passes(work, onKey, inKey)) ? [EVERY_ROW] : possible.filter(needsRow);
    if (onRow.length === 0) return null;

    // A row must not appear in a time range only because of a version in a column that the caller may not read.
    const refused = time && (await access.refusedAt(work, position));
    const row = await (time && refused
      ? loaderOf(work, table, { ...time, unreadable: refused }).load({ position, projection })
      : this.load(position, knownRow, early));
    const named = restrictTo(outsideKey, outsideKey.map(given));
    const grants = onRow.map(({ restrictions, via }) => ({ restrictions: [...named, ...restrictions], via }));
    const visible = row && (await access.visiblePartOf(work, row, this.wanted, { grants, refused }));
    // If the caller may not read a column, finding a row by that column would reveal its value.
    const isMasked = (column: Column): boolean => refused?.includes(column) ?? visible?.value(column) === undefined;
    return outsideKey.some(isMasked) ? null : visible;
  }
}
