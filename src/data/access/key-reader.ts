import type { Column, KeyColumn, Source, Table } from '../../catalog/model.js';
import type { Position } from '../../protocol/key-order.js';
import { keyPositionOf, valuesInKey } from '../keys/derive.js';
import { type KnownValues, knownValues, restrictTo } from '../keys/known-values.js';
import type { MaybePromise } from '../maybe-promise.js';
import type { RowLoader } from '../rows/batch-get.js';
import { loaderOf } from '../rows/batch-get.js';
import { type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { isEmptyTime, type TimeRange } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { columnsOfGrant, EVERY_ROW, type Grant, givesEveryRow, refuses } from './grants.js';
import type { TableAccess } from './table-access.js';
import { ruleColumnsOf } from './table-access.js';

export interface KeyLookup {
  readonly table: Table;
  /** The columns whose values name a row. They make the table's key, and the row must have any others too. */
  readonly by: readonly KeyColumn[];
  readonly projection: Projection;
  readonly time?: TimeRange;
  /** The index whose key `by` is, if any. */
  readonly index?: Source;
}

/** A row that a write or a live event has at hand. */
export interface KnownRow {
  readonly position: Position;
  /** Undefined if the row must be read to answer the projection. */
  rowFor(projection: Projection): MaybePromise<Row | null> | undefined;
}

/** Reads one caller's rows of a table by key, in batches. A Viewer makes it. */
export class KeyReader {
  private readonly loader: RowLoader;
  /** The columns of `by` that the row's key does not hold, such as the source of a hash. The row itself must have them. */
  private readonly outsideKey: readonly Column[];
  private readonly wanted: Projection;
  private readonly projection: Projection;
  private readonly isOpen: boolean;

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
    this.loader = loaderOf(work, table, time);
    this.isOpen = this.outsideKey.length === 0 && restricted.length === 0 && grants.some(givesEveryRow);
  }

  /** False if the claims alone show that the row is another's. */
  allows(parts: readonly Position[]): boolean {
    const given = knownValues(this.lookup.by, parts);
    return this.access.grants.some((grant) => !refuses(grant, given));
  }

  /** `parts` are the values of `by`. Null if there is no such row, or none that the caller may read. */
  read(parts: readonly Position[], atHand?: KnownRow): MaybePromise<Row | null> {
    const { table, by, time } = this.lookup;
    const position = by === table.key ? parts.join('') : keyPositionOf(table.key, knownValues(by, parts));
    if (position === undefined || isEmptyTime(time)) return null;
    return this.isOpen ? this.load(position, atHand) : this.readChecked(position, knownValues(by, parts), atHand);
  }

  private load(position: Position, atHand: KnownRow | undefined): MaybePromise<Row | null> {
    const { projection } = this;
    const showsCost = this.isOpen && this.access.showsRows;
    return atHand?.rowFor(projection) ?? this.loader.load({ position, projection, showsCost });
  }

  private async readChecked(position: Position, given: KnownValues, atHand: KnownRow | undefined): Promise<Row | null> {
    const { work, access, outsideKey, projection } = this;
    const { table, time } = this.lookup;
    const inKey = valuesInKey(table, position);
    const possible = access.grants.filter((grant) => !refuses(grant, (column) => inKey(column) ?? given(column)));
    // The rules that the key alone decides come first, so that a row which they refuse is never read.
    const needsRow = (grant: Grant): boolean => columnsOfGrant(grant).some((column) => !table.inKey.has(column));
    const onKey = possible.filter((grant) => !needsRow(grant));
    const onRow = (await access.permissions.passes(work, onKey, inKey)) ? [EVERY_ROW] : possible.filter(needsRow);
    if (onRow.length === 0) return null;

    // A version of a column that the caller may not read must not keep the row in a time range.
    const refused = time && (await access.refusedAt(work, position));
    const row = await (time && refused
      ? loaderOf(work, table, { ...time, unreadable: refused }).load({ position, projection })
      : this.load(position, atHand));
    const named = restrictTo(outsideKey, outsideKey.map(given));
    const grants = onRow.map(({ restrictions, via }) => ({ restrictions: [...named, ...restrictions], via }));
    const visible = row && (await access.visiblePartOf(work, row, this.wanted, { grants, refused }));
    // Finding a row by a column's value would tell the value of a column that the caller may not read.
    const isMasked = (column: Column): boolean => refused?.includes(column) ?? visible?.value(column) === undefined;
    return outsideKey.some(isMasked) ? null : visible;
  }
}
