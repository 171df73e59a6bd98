import type { Column, KeyColumn, Source, Table } from '../../catalog/model.js';
import type { Position } from '../../protocol/key-order.js';
import { keyPositionOf, valuesInKey } from '../keys/derive.js';
import { type KnownValues, knownValues } from '../keys/known-values.js';
import type { MaybePromise } from '../maybe-promise.js';
import type { RowLoader } from '../rows/batch-get.js';
import { type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { isEmptyTime, type TimeRange } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import type { Written } from '../write/row-change.js';
import { columnsOfGrant, type Grant, givesEveryRow, refuses } from './grants.js';
import type { Access } from './range-access.js';

export interface KeyLookup {
  readonly table: Table;
  /** The columns whose values name a row. They make the table's key, and the row must have any others too. */
  readonly by: readonly KeyColumn[];
  readonly projection: Projection;
  readonly time?: TimeRange;
  /** The index whose key `by` is, if any. */
  readonly index?: Source;
}

/** Reads one caller's rows of a table by key, in batches. A Viewer makes it. */
export class KeyReader {
  private readonly loader: RowLoader;
  /** The columns of `by` that the key does not settle. */
  private readonly unsettled: readonly Column[];
  /** The columns that decide whether the caller gets a row. */
  private readonly deciding: readonly Column[];
  private readonly wanted: Projection;
  private readonly projection: Projection;
  private readonly needsNoCheck: boolean;

  constructor(
    private readonly work: Work,
    private readonly lookup: KeyLookup,
    private readonly access: Access,
  ) {
    const { table, by, projection, time } = lookup;
    const { grants, columns } = access;
    this.unsettled = by.filter((column) => !table.inKey.has(column));
    this.deciding = [...this.unsettled, ...grants.flatMap(columnsOfGrant)].filter((column) => !table.inKey.has(column));
    this.wanted = withColumns(projection, this.unsettled);
    this.projection = withColumns(columns?.widen(this.wanted) ?? this.wanted, this.deciding);
    this.loader = work.batches.of(table, time);
    this.needsNoCheck = this.unsettled.length === 0 && !columns && grants.some(givesEveryRow);
  }

  /** False if the claims alone show that the row is another's. */
  allows(parts: readonly Position[]): boolean {
    const given = knownValues(this.lookup.by, parts);
    return this.access.grants.some((grant) => !refuses(grant, given));
  }

  /** `parts` are the values of `by`. Null if there is no such row, or none that the caller may read. */
  read(parts: readonly Position[], written?: Written): MaybePromise<Row | null> {
    const { table, by, time } = this.lookup;
    const position = by === table.key ? parts.join('') : keyPositionOf(table.key, knownValues(by, parts));
    if (position === undefined || isEmptyTime(time)) return null;
    return this.needsNoCheck
      ? this.load(position, written)
      : this.readChecked(position, knownValues(by, parts), written);
  }

  private load(position: Position, written: Written | undefined): MaybePromise<Row | null> {
    const { projection } = this;
    return written?.rowFor(projection) ?? this.loader.load({ position, projection });
  }

  private async readChecked(position: Position, given: KnownValues, written: Written | undefined): Promise<Row | null> {
    const { work, unsettled } = this;
    const { permissions, columns } = this.access;
    const { table, time } = this.lookup;
    const inKey = valuesInKey(table, position);
    const grants = this.access.grants.filter((grant) => !refuses(grant, (column) => inKey(column) ?? given(column)));
    // What the key decides comes first, so that a row which it refuses is never read.
    const needsRow = (grant: Grant): boolean => columnsOfGrant(grant).some((column) => !table.inKey.has(column));
    const keyPasses = await permissions.passes(
      work,
      grants.filter((grant) => !needsRow(grant)),
      inKey,
    );
    if (!keyPasses && !grants.some(needsRow)) return null;

    // A version of a column that the caller may not see must not keep the row in a time range.
    const unseen = time && (await columns?.refusedAt(work, table, position));
    const row = await (time && unseen
      ? work.batches.of(table, { ...time, unseen }).load({ position, projection: this.projection })
      : this.load(position, written));
    if (!row) return null;
    if (!keyPasses || unsettled.length > 0) {
      const known = await permissions.valuesOf(work, row, this.deciding);
      if (unsettled.some((column) => known(column) !== given(column))) return null;
      if (!keyPasses && !(await permissions.passes(work, grants.filter(needsRow), known))) return null;
    }
    if (!columns) return row;
    const refused = unseen ?? (await columns.refusedIn(work, row, this.wanted));
    return unsettled.some((column) => refused.includes(column)) ? null : row.without(refused);
  }
}
