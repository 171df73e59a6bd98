import type { GraphQLResolveInfo } from 'graphql';
import type { Column, Source } from '../../catalog/model.js';
import type { PageRequest, RangeReader } from '../../data/access/range-reader.js';
import type { AggregateResult } from '../../data/aggregate/request.js';
import { isRestrictedBy, onlyValuesOf, type Restriction, restrictTo } from '../../data/keys/known-values.js';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import type { Page, Paging } from '../../data/range/page.js';
import { type List, RangeQuery } from '../../data/range/range-query.js';
import type { Projection } from '../../data/rows/projection.js';
import type { Row } from '../../data/rows/row.js';
import type { ShownCost } from '../../data/spending/cost.js';
import { STEPS_PER_TURN } from '../../data/spending/scheduler.js';
import type { Early } from '../../data/spending/work.js';
import type { Since } from '../../data/tokens.js';
import type { Position } from '../../protocol/key-order.js';
import type { PageSelection } from '../plan/selection.js';
import { AggregateFields } from './aggregates.js';
import type { AnswerSize } from './answer-size.js';
import { type ConnectionArguments, parsePaging, parseRangeQuery } from './arguments.js';
import type { Execution } from './execution.js';
import type { OnStarted } from './row-field.js';
import type { RowNode, RowNodes } from './row-node.js';

// Two positions of an index key with every byte escaped, in base64.
const MAX_CURSOR_BYTES = 48_000;

/** Encodes a position as hex, so that comparing the strings gives key order. */
export const positionText = (position: Position): string => Buffer.from(position, 'latin1').toString('hex');

export class Edge {
  private knownCursor: string | undefined = undefined;

  constructor(
    readonly node: RowNode,
    readonly page: Page,
    private readonly index: number,
  ) {}

  get cursor(): string {
    this.knownCursor ??= this.page.cursorAt(this.index);
    return this.knownCursor;
  }
}

export interface ReadCost extends Pick<ShownCost, 'capacityUnits' | 'calls'> {
  budgetExhausted: boolean;
}

/** Reads the rows of a range or a search that the caller may see. */
type Reader = Pick<RangeReader, 'cost' | 'aggregate'>;

/** The value of a connection field. Its page is empty if only counts and aggregates were selected. */
export class Connection {
  /** For a live table: a moment before the page was read. */
  readAt: number | undefined = undefined;
  /** For a page of a table or an index: the query and the arguments that the page was read with. */
  origin: (List & { readonly args: ConnectionArguments }) | undefined = undefined;
  knownList: string | undefined = undefined;
  /** The steps of work that the executor takes for the page. */
  readonly steps: number = 0;
  private knownNodes: RowNode[] | undefined;
  private knownEdges: Edge[] | undefined;

  constructor(
    private readonly reader: Reader,
    readonly pageInfo: Page,
    private readonly selection: PageSelection,
    readonly aggregates: AggregateFields,
    private readonly toNode: (row: Row) => RowNode,
    private readonly size: AnswerSize,
    /** The aggregate scan, once it has started. */
    private scan: Promise<AggregateResult> | undefined,
  ) {
    for (const row of pageInfo.rows) this.steps += selection.output.stepsOf(row);
  }

  /**
   * Runs the aggregate scan once. Unless it started beside the page, it starts together with the page's relations, so
   * that it cannot use up their budget first.
   */
  answers(): Promise<AggregateResult> {
    this.scan ??= this.reader.aggregate(this.aggregates, this.selection.wantsPage ? this.pageInfo : undefined);
    return this.scan;
  }

  /** Only a page of a live table has one. */
  get since(): Since | undefined {
    const time = this.readAt;
    return time === undefined ? undefined : { time, access: (this.reader as RangeReader).accessHash };
  }

  /** The scan is part of the cost, whether or not it succeeds. */
  cost(): MaybePromise<ReadCost> {
    const cost = (): ReadCost => ({ ...this.reader.cost, budgetExhausted: this.pageInfo.budgetExhausted });
    return this.selection.aggregates.length > 0 ? this.answers().then(cost, cost) : cost();
  }

  // Compiled queries read a property several times, so each list is made once.
  get nodes(): RowNode[] {
    this.knownNodes ??= this.listOf(this.toNode);
    return this.knownNodes;
  }

  get edges(): Edge[] {
    this.knownEdges ??= this.listOf((row, index) => new Edge(this.toNode(row), this.pageInfo, index));
    return this.knownEdges;
  }

  /**
   * If the page is too large for one turn of the event loop, its items are promises that resolve in several turns. The
   * executors allow that, but Pothos's types do not.
   */
  private listOf<Item>(toItem: (row: Row, index: number) => Item): Item[] {
    const { rows } = this.pageInfo;
    if (this.steps <= STEPS_PER_TURN) return rows.map(toItem);
    return rows.map(
      (row, index) => this.size.pace(this.selection.output.stepsOf(row), () => toItem(row, index)) as Item,
    );
  }
}

/** What every connection field does with its paging arguments and its selection. */
export abstract class PagedField {
  readonly selection: PageSelection;
  private readonly paging: Paging;
  private readonly projection: Projection;
  private readonly aggregates: AggregateFields;

  constructor(
    protected readonly execution: Execution,
    private readonly nodes: RowNodes,
    protected readonly args: ConnectionArguments,
    info: GraphQLResolveInfo,
  ) {
    this.paging = parsePaging(args, execution.limits);
    this.selection = execution.selections.ofPage(execution.planOf(info));
    this.projection = execution.projectionOf(this.selection, nodes.table, info);
    this.aggregates = new AggregateFields(this.selection.aggregates, nodes.table, info, execution.size);
  }

  protected pageRequest(isNested: boolean, early?: Early): PageRequest {
    const { args, selection, paging } = this;
    return {
      direction: paging.direction,
      size: paging.size,
      fromEnd: paging.fromEnd,
      after: args.after ?? undefined,
      before: args.before ?? undefined,
      projection: selection.wantsPage ? this.projection : undefined,
      isNested,
      early,
    };
  }

  /** Starts the counts and aggregates of a root field beside its page, so that both take one round trip. */
  protected startScan(reader: Reader, page: MaybePromise<Page>): Promise<AggregateResult> | undefined {
    const { args, paging, aggregates } = this;
    const hasCursor = args.after != null || args.before != null;
    const isAnsweredByPage = aggregates.summaries.length === 0 && aggregates.countUpTo <= (hasCursor ? 0 : paging.size);
    if (isAnsweredByPage || !this.selection.wantsPage) return undefined;
    const scan = reader.aggregate(aggregates, page);
    this.execution.addEarlyRead(scan);
    return scan;
  }

  protected connect(reader: Reader, page: Page, scan?: Promise<AggregateResult>): Connection {
    const { selection, aggregates, nodes, execution } = this;
    return new Connection(reader, page, selection, aggregates, nodes.factory(), execution.size, scan);
  }

  /** Adds the page to the answer's size. Returns a promise if the scheduler asks for a pause first. */
  protected addToAnswer(connection: Connection): MaybePromise<Connection> {
    const { size } = this.execution;
    const { output, fixedBytes, pageCursors } = this.selection;
    const page = connection.pageInfo;
    return size.pace(Math.min(connection.steps, STEPS_PER_TURN), () => {
      size.addRows(page.rows, output);
      size.addBytes(
        fixedBytes + pageCursors * MAX_CURSOR_BYTES,
        () => fixedBytes + pageCursors * Math.max(page.startCursor?.length ?? 0, page.endCursor?.length ?? 0),
      );
      return connection;
    });
  }
}

const prefixOf = (parts: readonly (Position | undefined)[]): Position | undefined =>
  parts.includes(undefined) ? undefined : parts.join('');

/**
 * A connection field over a range, with its arguments checked. A relation reuses one instance for all its parent rows.
 */
export class ConnectionField extends PagedField {
  private readonly query: RangeQuery;
  private related: Map<Position | undefined, MaybePromise<Connection | null>> | undefined;

  constructor(
    execution: Execution,
    private readonly target: { readonly source: Source; readonly nodes: RowNodes; readonly isJoinHidden?: boolean },
    args: ConnectionArguments,
    info: GraphQLResolveInfo,
  ) {
    super(execution, target.nodes, args, info);
    this.query = parseRangeQuery(args, target.source, execution.limits);
    if (args.timeRange) execution.hints?.checkTimeRange(args.timeRange, info);
  }

  /** Reads the page of a field that is no relation. */
  read(onStarted?: OnStarted): MaybePromise<Connection | null> {
    return this.fetch(undefined, undefined, onStarted);
  }

  /**
   * Reads the rows whose `columns` have these values, or none if a value is missing. The result is null if the caller
   * may not read such rows. Parents with equal values share a read.
   */
  readRelated(parts: readonly (Position | undefined)[], columns: readonly Column[]): MaybePromise<Connection | null> {
    const known = this.related?.get(prefixOf(parts));
    if (known) return whenReady(known, (connection) => connection && this.addToAnswer(connection));
    return this.startRelated(parts, columns);
  }

  /** Starts the read that `readRelated` will need. */
  startEarly(early: Early, parts: readonly Position[], columns: readonly Column[]): MaybePromise<unknown> {
    return this.related?.get(prefixOf(parts)) ?? this.startRelated(parts, columns, early);
  }

  private startRelated(
    parts: readonly (Position | undefined)[],
    columns: readonly Column[],
    early?: Early,
  ): MaybePromise<Connection | null> {
    const on = restrictTo(columns, parts);
    const reading = this.target.isJoinHidden ? this.fetchByHidden(on) : this.fetch(on, early);
    this.related ??= new Map();
    this.related.set(prefixOf(parts), reading);
    return reading;
  }

  /**
   * Whether arguments and cursors fit the hidden value shows in errors and in the cost, so a caller could search for
   * that value. They therefore meet it only if the caller can see it anyway, in the key of some related row.
   */
  private async fetchByHidden(on: readonly Restriction[]): Promise<Connection | null> {
    const { viewer, work } = this.execution;
    const { key, range, filter, after, before } = this.args;
    if ((key ?? range ?? filter ?? after ?? before) == null) return this.fetch(on);
    // The key conditions on later columns stay, because an access rule may need them.
    const later = this.query.named.filter(({ column }) => !isRestrictedBy(on)(column));
    const whole = await viewer.range(work, new RangeQuery(this.query.source, { key: [] }), [...on, ...later]);
    return whole && this.fetch((await whole.hasRows()) ? on : on.map(({ column }) => ({ column, parts: new Set() })));
  }

  /** `on` holds the values that a relation joins on. An early page is not yet added to the answer. */
  private fetch(on?: readonly Restriction[], early?: Early, onStarted?: OnStarted): MaybePromise<Connection | null> {
    const { execution, query, selection } = this;
    const { backend } = execution.viewer;
    const readAt = backend.catalog.live.has(query.source.table) ? backend.streamTime() : undefined;
    return whenReady(execution.viewer.range(execution.work, query, on), (range) => {
      if (!range) return null;
      const reading = range.page(this.pageRequest(on !== undefined, early));
      const scan = on ? undefined : this.startScan(range, reading);
      if (query.equalities.length > 0) onStarted?.(reading, selection, onlyValuesOf(query.equalities));
      return whenReady(reading, (page) => {
        const connection = this.connect(range, page, scan);
        connection.readAt = readAt;
        // A `list` token would hold the values that the relation joins on.
        if (!this.target.isJoinHidden) connection.origin = { query, on: on ?? [], args: this.args };
        return early ? connection : this.addToAnswer(connection);
      });
    });
  }
}
