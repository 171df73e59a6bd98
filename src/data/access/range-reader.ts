import type { Column } from '../../catalog/model.js';
import type { Cost } from '../../client/transport/response.js';
import { budgetExhausted } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { answerByScan } from '../aggregate/answer-by-scan.js';
import type { Answers, Questions } from '../aggregate/request.js';
import type { Restriction } from '../keys/known-values.js';
import { type MaybePromise, whenReady } from '../maybe-promise.js';
import { MergedRows } from '../range/merge.js';
import type { MergeOrder } from '../range/merge-order.js';
import { Page, type Paging } from '../range/page.js';
import { Fold, type Visit } from '../range/parallel-scan.js';
import type { RangeQuery } from '../range/range-query.js';
import { clampRuns, type Run } from '../range/run.js';
import { RowsInKeyOrder } from '../range/scan.js';
import { compileFilter, conditionsOf, type Filter, type RowTest } from '../rows/filter.js';
import { KEY_ONLY, type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { type Cursor, decodeCursor } from '../tokens.js';
import { type ColumnAccess, requireColumns } from './column-access.js';

export interface PageRequest extends Paging {
  readonly after: string | undefined;
  readonly before: string | undefined;
  /** Undefined if no rows are wanted. The cursors are then only checked. */
  readonly projection: Projection | undefined;
  /** The page is a relation of a row that was already found. */
  readonly isNested: boolean;
}

export interface AllowedRange {
  readonly runs: readonly Run[];
  /** Undefined for key order. */
  readonly order: MergeOrder | undefined;
  /** The values that a relation, or the one rule that applies, gives to key fields. */
  readonly fixed: readonly Restriction[];
  readonly columns: ColumnAccess | undefined;
  /** The columns that the caller may not read in every row of the runs. */
  readonly unseen: readonly Column[];
}

export interface FoldTerms extends Visit {
  /** All the columns that the visitors read, those of the key included. The filter's are added. */
  readonly columns: ReadonlySet<Column>;
  /** A page's `remainder`. Default: the whole range. */
  readonly bounds?: Partial<Run> | undefined;
}

/** One caller's part of a range. A Viewer makes it, and no read leaves its runs. */
export class RangeReader {
  /** What its reads have cost. */
  readonly cost: Cost = { capacityUnits: 0, calls: 0 };
  private test: RowTest | undefined;

  constructor(
    private readonly work: Work,
    private readonly query: RangeQuery,
    private readonly allowed: AllowedRange,
  ) {}

  /** Its rows are those of the runs that pass the filter. */
  get extent(): { runs: readonly Run[]; filter: Filter | undefined } {
    return { runs: this.allowed.runs, filter: this.query.filter };
  }

  /** What `locate` needs of a row. */
  get deciding(): Projection {
    const { source, filter } = this.query;
    return withColumns(KEY_ONLY, [...source.key, ...(filter ? conditionsOf(filter) : []).map(({ column }) => column)]);
  }

  /** For a row of the table that is in the range: its key in the table or index, and its position in the order. */
  async locate(row: Row): Promise<{ key: Position; inOrder: Position } | undefined> {
    const { source, filter } = this.query;
    const { runs, order } = this.allowed;
    const parts = source.kind === 'table' ? [row.position] : source.key.map((column) => row.partOf(column));
    const key = parts.join('');
    if (parts.includes(undefined) || !runs.some(({ from, until }) => from <= key && key < until)) return undefined;
    this.test ??= filter && compileFilter(filter);
    if (this.test && (await this.work.backend.turns.filter([row], this.test)).length === 0) return undefined;
    return { key, inOrder: order?.toMerged(key) ?? key };
  }

  page(request: PageRequest): MaybePromise<Page> {
    const { work, query, cost } = this;
    const { runs, order, unseen } = this.allowed;
    const { projection, isNested: startsInReserve } = request;
    const columns = unseen.length > 0 ? this.allowed.columns : undefined;
    const plan = query.planOf((projection && columns?.widen(projection)) ?? projection ?? KEY_ONLY, work.backend);
    const [after, before] = [this.decode(request, 'after'), this.decode(request, 'before')];
    const scan = { plan, runs, startsInReserve, cost };
    const rows = new RowsInKeyOrder(work, query, scan);
    const merged = order && new MergedRows(work, scan, order, rows);
    const page = merged
      ? new Page(merged, request, { after: merged.place(after), before: merged.place(before) })
      : new Page(rows, request, { after, before });
    const reading = whenReady(this.requireBuilt(), () => (projection ? page.read() : page));
    if (!columns || !projection) return reading;
    return whenReady(reading, async () =>
      Object.assign(page, { rows: await columns.mask(work, page.rows, projection) }),
    );
  }

  answer(questions: Questions, page?: Page): Promise<Answers> {
    return answerByScan(this, questions, page);
  }

  async hasRows(): Promise<boolean> {
    const paging = { direction: 'FORWARD', size: 0, fromEnd: false, after: undefined, before: undefined } as const;
    const page = await this.page({ ...paging, projection: KEY_ONLY, isNested: true });
    if (page.budgetExhausted) throw budgetExhausted('access could be decided');
    return page.hasNextPage;
  }

  /** Throws FORBIDDEN unless the caller may read these columns in every row. */
  requireColumns(columns: Iterable<Column>): void {
    requireColumns(columns, this.allowed.unseen);
  }

  /** Visits each match once, in no order. True if it visited them all: see `Fold`. */
  async fold({ columns, bounds = {}, ...visit }: FoldTerms): Promise<boolean> {
    const { work, query, cost } = this;
    const { runs, order } = this.allowed;
    this.requireColumns(columns);
    await this.requireBuilt();
    const plan = query.planOf(withColumns(KEY_ONLY, [...columns]), work.backend);
    return new Fold(work, { plan, runs: order?.clamp(runs, bounds) ?? clampRuns(runs, bounds), cost, ...visit }).read();
  }

  private decode(request: PageRequest, argument: 'after' | 'before'): Cursor | undefined {
    const text = request[argument];
    if (text === undefined) return undefined;
    return decodeCursor(text, argument, this.query.source, [...this.allowed.fixed, ...this.query.equalities]);
  }

  private requireBuilt(): Promise<void> | undefined {
    const { source } = this.query;
    return source.building ? this.work.backend.indexes.requireBuilt(source) : undefined;
  }
}

// A walk that its reader ends early should not have paid for much more, so pages start small.
const PAGE_SIZES = { first: 100, most: 3200 };

export interface Walk {
  readonly direction?: Paging['direction'] | null;
  /** The most rows to give. */
  readonly first?: number | null;
  readonly after?: string | null;
}

/** The matches of a range in order, a page at a time. Throws BUDGET_EXHAUSTED if it cannot reach their end. */
export async function* walkRange(range: RangeReader, walk: Walk, projection: Projection): AsyncGenerator<Row> {
  const request = {
    direction: walk.direction ?? 'FORWARD',
    fromEnd: false,
    before: undefined,
    projection,
    isNested: false,
  };
  let after = walk.after ?? undefined;
  let wanted = walk.first ?? Number.POSITIVE_INFINITY;
  for (let size = PAGE_SIZES.first; wanted > 0; size = Math.min(2 * size, PAGE_SIZES.most)) {
    const page = await range.page({ ...request, size: Math.min(size, wanted), after });
    yield* page.rows;
    wanted -= page.rows.length;
    if (page.budgetExhausted && wanted > 0) throw budgetExhausted('every row had been read');
    if (!page.hasNextPage) return;
    after = page.endCursor as string;
  }
}
