import type { Column } from '../../catalog/model.js';
import { isServedKey } from '../keys/fixed-text.js';
import type { MaybePromise } from '../maybe-promise.js';
import { getRows, UNREAD } from '../rows/batch-get.js';
import { type Condition, compileFilter } from '../rows/filter.js';
import { KEY_ONLY, type Projection, planFetch, withColumns } from '../rows/projection.js';
import type { Row, View } from '../rows/row.js';
import type { Hit } from '../search/hit-scan.js';
import type { Searcher } from '../search/searcher.js';
import { allowsEveryRow } from './grants.js';
import { ruleColumnsOf, type TableAccess } from './table-access.js';

/** Null if the row is gone, no longer matches, or may not be read by the caller. */
type Outcome = Row | null | typeof UNREAD;

/** Turns hits into the table's rows, as the caller may see them. */
export class HitRows {
  /** The attributes to ask the index for. Undefined if every row has to come from the table. */
  readonly indexAttributes: readonly Column[] | undefined;
  /** The view with which to decode the index's rows. */
  readonly view: View;
  private readonly ruleAttributes: readonly Column[];
  private readonly needsNoCheck: boolean;

  /** `required` are conditions that every match meets. */
  constructor(
    private readonly searcher: Searcher,
    private readonly access: TableAccess,
    private readonly projection: Projection,
    private readonly required: readonly Condition[],
  ) {
    const { table, plain } = searcher.index;
    const { grants } = access;
    this.needsNoCheck = grants.some(allowsEveryRow);
    this.ruleAttributes = ruleColumnsOf(grants).filter((column) => !table.inKey.has(column));
    const stored = [...projection.columns].map((column) => column.origin ?? column);
    const attributes = stored.filter(({ slot }) => slot >= table.key.length);
    // The index lags behind the table, so only the table's row shows who may read a row or a column now.
    const needsTable =
      this.ruleAttributes.length > 0 ||
      [...projection.columns].some((column) => access.isRestricted(column)) ||
      projection.cells.length > 0 ||
      attributes.some((column) => !plain.has(column));
    this.indexAttributes = needsTable ? undefined : attributes;
    this.view = planFetch(table, table.key, needsTable ? KEY_ONLY : projection).view;
  }

  async of(hits: readonly Hit[]): Promise<Outcome[]> {
    const { key } = this.view;
    const isServed = hits.map(({ row }) => isServedKey(key, row.position));
    const outcomes = await this.ofServed(hits.filter((_, at) => isServed[at]));
    return isServed.map((is) => (is ? (outcomes.shift() as Outcome) : null));
  }

  private async ofServed(hits: readonly Hit[]): Promise<Outcome[]> {
    const { indexAttributes } = this;
    const indexRows = hits.map(({ row }) => row);
    // The index omits a cell of the wrong type. A row that lacks a value is therefore read from the table, which may
    // have it.
    const isComplete = (row: Row): boolean =>
      indexAttributes?.every(({ slot }) => row.values[slot] !== undefined) ?? false;
    const incomplete = indexRows.filter((row) => !isComplete(row));
    if (incomplete.length === 0 && this.needsNoCheck) return indexRows;
    const completed = (await this.readTable(incomplete)).reverse();
    return Promise.all(
      indexRows.map((row) => (isComplete(row) ? this.check(row, KEY_ONLY) : (completed.pop() as Outcome))),
    );
  }

  private async readTable(indexRows: readonly Row[]): Promise<Outcome[]> {
    const { work, index, cost } = this.searcher;
    const filtered = this.required.map(({ column }) => column);
    const wanted = withColumns(this.projection, filtered);
    const projection = withColumns(this.access.projectionFor(wanted), this.ruleAttributes);
    const fetch = planFetch(index.table, index.table.key, projection);
    const positions = indexRows.map((row) => row.position);
    const outcomes = await getRows(work, { fetch, positions, usesReserve: true, cost });
    const stillMatches = compileFilter({ kind: 'and', terms: this.required });
    return Promise.all(
      outcomes.map(async (outcome) => {
        if (outcome instanceof Error) throw outcome;
        if (!outcome || outcome === UNREAD) return outcome;
        const row = await this.check(outcome, wanted);
        return row && stillMatches(row) ? row : null;
      }),
    );
  }

  private check(row: Row, wanted: Projection): MaybePromise<Row | null> {
    const { work, cost } = this.searcher;
    return this.access.visiblePartOf(work, row, wanted, { grants: this.access.grants, cost });
  }
}
