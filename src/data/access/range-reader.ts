import { createHash } from 'node:crypto';
import type { Column } from '../../catalog/model.js';
import { budgetExhausted, type GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { Aggregator } from '../aggregate/aggregator.js';
import type { AggregateRequest, AggregateResult, Group, Summary } from '../aggregate/request.js';
import { columnsOf } from '../aggregate/request.js';
import type { Restriction } from '../keys/known-values.js';
import { allReady, type MaybePromise, whenReady } from '../maybe-promise.js';
import { MergedRows } from '../range/merge.js';
import type { MergeOrder } from '../range/merge-order.js';
import { Page, type Paging } from '../range/page.js';
import { ParallelScan, type Visit } from '../range/parallel-scan.js';
import type { RangeQuery } from '../range/range-query.js';
import { clampRuns, type Run } from '../range/run.js';
import { RowsInKeyOrder } from '../range/scan.js';
import type { ScanPlan } from '../range/scan-plan.js';
import { columnsOfFilter, compileFilter, type Filter, type RowTest } from '../rows/filter.js';
import { KEY_ONLY, type Projection, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { ShownCost } from '../spending/cost.js';
import type { Early, Work } from '../spending/work.js';
import { type Cursor, decodeCursor } from '../tokens.js';
import type { Grant } from './grants.js';
import { type TableAccess, unreadableColumnError } from './table-access.js';

export interface PageRequest extends Paging {
  readonly after: string | undefined;
  readonly before: string | undefined;
  /** Undefined if no rows are wanted. The cursors are then only checked. */
  readonly projection: Projection | undefined;
  /** True if the page belongs to a relation of a row that was already found. */
  readonly isNested: boolean;
  /** Set if the page is read before its parent row has been found. */
  readonly early?: Early;
}

export interface AllowedRange {
  readonly runs: readonly Run[];
  /** Undefined for key order. */
  readonly order: MergeOrder | undefined;
  /** The values of key fields that are fixed by a relation, or by the caller's rule if only one rule applies. */
  readonly fixed: readonly Restriction[];
  /** The columns that the caller may not read in every row of the runs. */
  readonly unreadable: readonly Column[];
  /** For each column rule, whether it passes in each part of the range. */
  readonly verdicts: readonly (readonly boolean[])[];
  /** Whether `via` refused some of the rows that the arguments and the claims would have given. */
  readonly isNarrowedByVia: boolean;
}

const FROM_START = { direction: 'FORWARD', fromEnd: false, after: undefined, before: undefined } as const;

/**
 * Reads the rows of a range that one caller may see. It never reads outside the allowed runs. `Viewer.range` creates
 * it.
 */
export class RangeReader {
  /** The cost of this reader's calls. */
  readonly cost: ShownCost = new ShownCost();
  private test: RowTest | undefined;

  constructor(
    private readonly work: Work,
    private readonly query: RangeQuery,
    private readonly access: TableAccess,
    private readonly allowed: AllowedRange,
  ) {}

  /** Describes the reader's rows: they lie in these runs and pass this filter. `masks` is a hash of what they lack. */
  get extent(): { runs: readonly Run[]; filter: Filter | undefined; masks: number } {
    return { runs: this.allowed.runs, filter: this.query.filter, masks: this.masks };
  }

  private get masks(): number {
    const { unreadable, verdicts } = this.allowed;
    if (unreadable.length === 0) return 0;
    const { restricted, table } = this.access;
    const claims = this.work.memo.get(`column claims in ${table.name}`, () =>
      restricted.map(({ grants }) => hashOfClaims(grants)),
    );
    return hashOf([claims, verdicts.map((all) => (all.includes(true) && all.includes(false) ? all : all[0]))]);
  }

  /**
   * A hash that changes when the rules give the caller other rows or columns, and is 0 if they withhold nothing. It
   * leaves the arguments out where it can, so that the `since` of one list also serves for another.
   */
  get accessHash(): number {
    const { runs, unreadable, isNarrowedByVia } = this.allowed;
    // A claim can be a long list, so the pages of a relation share its hash.
    const claims = this.work.memo.get(`claims in ${this.query.source.name}`, () => hashOfClaims(this.access.grants));
    if (unreadable.length === 0 && !isNarrowedByVia) return claims;
    return hashOf([claims, this.masks, isNarrowedByVia && runs]);
  }

  /** The columns that a row must have for `locate`. */
  get locatingColumns(): Projection {
    const { source, filter } = this.query;
    return withColumns(KEY_ONLY, [...source.key, ...columnsOfFilter(filter)]);
  }

  /**
   * Returns a table row's key in the table or index being read, and its position in the result's order. Undefined if
   * the row is outside the range or fails the filter.
   */
  async locate(row: Row): Promise<{ key: Position; inOrder: Position } | undefined> {
    const { source, filter } = this.query;
    const { runs, order } = this.allowed;
    const parts = source.kind === 'table' ? [row.position] : source.key.map((column) => row.partOf(column));
    const key = parts.join('');
    if (parts.includes(undefined) || !runs.some(({ from, until }) => from <= key && key < until)) return undefined;
    this.test ??= filter && compileFilter(filter);
    if (this.test && (await this.work.filter([row], this.test)).length === 0) return undefined;
    return { key, inOrder: order?.toMerged(key) ?? key };
  }

  page(request: PageRequest): MaybePromise<Page> {
    const { work, query, access, cost } = this;
    const { runs, order, unreadable } = this.allowed;
    const { projection, isNested: startsInReserve, early } = request;
    const needsMask = projection !== undefined && unreadable.length > 0;
    const plan = this.planOf(needsMask ? access.projectionFor(projection) : (projection ?? KEY_ONLY));
    const [after, before] = [this.decode(request, 'after'), this.decode(request, 'before')];
    const scan = { plan, unreadable, cost, runs, startsInReserve, early, hidesCost: !access.showsRows };
    const rows = new RowsInKeyOrder(work, query, scan);
    const merged = order && new MergedRows(work, scan, order, rows);
    const page = merged
      ? new Page(merged, request, { after: merged.toMerged(after), before: merged.toMerged(before) })
      : new Page(rows, request, { after, before });
    const reading = whenReady(this.requireBuilt(), () => (projection ? page.read() : page));
    if (!needsMask) return reading;
    return whenReady(reading, async () => {
      page.rows = (await allReady(page.rows.map((row) => access.visiblePartOf(work, row, projection)))) as Row[];
      return page;
    });
  }

  async hasRows(): Promise<boolean> {
    const page = await this.page({ ...FROM_START, size: 0, projection: KEY_ONLY, isNested: true });
    if (page.budgetExhausted) throw budgetExhausted('access could be decided');
    return page.hasNextPage;
  }

  /**
   * Counts and aggregates in one scan. If the page is still being read, the scan's first calls start beside it, and the
   * others wait for it. If there is only a count, the scan then goes on from the end of the page.
   */
  async aggregate(request: AggregateRequest, reading?: MaybePromise<Page>): Promise<AggregateResult> {
    const { work } = this;
    const { runs, order, unreadable } = this.allowed;
    const summaries = new Map<Summary, Group[] | GatewayError>();
    const aggregators: Aggregator[] = [];
    for (const summary of request.summaries) {
      // A column that the caller may not read fails only the summaries that use it.
      const refusal = unreadableColumnError(columnsOf(summary), unreadable);
      if (refusal) summaries.set(summary, refusal);
      else aggregators.push(new Aggregator(work, summary));
    }
    let count = 0;
    await this.requireBuilt();
    const columns = aggregators.flatMap(({ summary }) => columnsOf(summary));
    const visit: Visit = {
      visitors: [() => count++, ...aggregators.map((aggregator) => aggregator.add.bind(aggregator))],
      wanted: () => (aggregators.some((one) => !one.hasTooManyGroups) ? Infinity : request.countUpTo - count),
    };
    // Each scan sizes its calls by what they have cost, so this scan's cost is kept apart from the page's until it ends.
    const hidesCost = !this.access.showsRows;
    const options = {
      plan: this.planOf(withColumns(KEY_ONLY, columns)),
      unreadable,
      hidesCost,
      cost: new ShownCost(),
      ...visit,
    };
    const scan = new ParallelScan(work, options, runs);
    let isComplete: boolean;
    try {
      if (reading instanceof Promise) await scan.startEarly();
      const page = await reading;
      const remainder = aggregators.length === 0 ? page?.remainder : undefined;
      if (page && remainder !== undefined) {
        count = page.rows.length;
        scan.narrow((run) =>
          remainder ? (order?.clamp([run], remainder) ?? clampRuns([run], remainder))[0] : undefined,
        );
      }
      isComplete = await scan.read();
    } finally {
      this.cost.addAll(options.cost);
    }

    for (const aggregator of aggregators) {
      const { summary, hasTooManyGroups } = aggregator;
      const exhausted = (): GatewayError =>
        budgetExhausted(`"${summary.by ? 'groups' : 'aggregate'}" had read every row`);
      summaries.set(summary, isComplete || hasTooManyGroups ? await aggregator.result() : exhausted());
    }
    return { count, isCountExact: isComplete, summaries };
  }

  private planOf(projection: Projection): ScanPlan {
    return this.query.planOf(projection, this.access.permissions.backend.scanPlans);
  }

  private decode(request: PageRequest, argument: 'after' | 'before'): Cursor | undefined {
    const text = request[argument];
    if (text === undefined) return undefined;
    return decodeCursor(text, argument, this.query.source, [...this.allowed.fixed, ...this.query.equalities]);
  }

  private requireBuilt(): Promise<void> | undefined {
    return this.access.permissions.backend.indexes.requireBuilt(this.work, this.query.source);
  }
}

const hashOf = (value: unknown): number => createHash('sha256').update(JSON.stringify(value)).digest().readInt32BE();

function hashOfClaims(grants: readonly Grant[]): number {
  const values = grants.map(({ restrictions }) => restrictions.map(({ parts }) => [...parts].sort()));
  return values.some(({ length }) => length > 0) ? hashOf(values) : 0;
}
