import type { GraphQLResolveInfo } from 'graphql';
import type { Column, Source } from '../../catalog/model.js';
import { streamTime } from '../../client/shard-reader.js';
import type { Cost } from '../../client/transport/response.js';
import type { PageRequest, RangeReader } from '../../data/access/range-reader.js';
import type { Answers } from '../../data/aggregate/request.js';
import { type Restriction, restrictTo } from '../../data/keys/known-values.js';
import type { MaybePromise } from '../../data/maybe-promise.js';
import type { Page, Paging } from '../../data/range/page.js';
import type { List, RangeQuery } from '../../data/range/range-query.js';
import type { Projection } from '../../data/rows/projection.js';
import type { Row } from '../../data/rows/row.js';
import type { Position } from '../../protocol/key-order.js';
import type { PageSelection } from '../plan/selection.js';
import { AggregateFields } from './aggregates.js';
import type { Slicer } from './answer-size.js';
import { type ConnectionArguments, parsePaging, parseRangeQuery } from './arguments.js';
import type { Execution } from './execution.js';
import type { RowNode, RowNodes } from './row-node.js';

// Two positions of an index key with every byte escaped, in base64.
const MAX_CURSOR_BYTES = 48_000;

/** Compared as plain strings, these are in key order. */
export const positionText = (position: Position): string => Buffer.from(position, 'latin1').toString('hex');

export class Edge {
  constructor(
    readonly node: RowNode,
    readonly page: Page,
    private readonly index: number,
  ) {}

  get cursor(): string {
    return this.page.cursorAt(this.index);
  }
}

export interface ReadCost extends Cost {
  budgetExhausted: boolean;
}

/** The caller's part of a range or of a search. */
type Reader = Pick<RangeReader, 'cost' | 'answer'>;

/** The value of a connection field. Its page is empty if only counts and aggregates were selected. */
export class Connection {
  /** For a live table: a moment before the page was read. */
  since: number | undefined = undefined;
  /** For a page of a table or an index: which list it is of. */
  origin: (List & { readonly args: ConnectionArguments }) | undefined = undefined;
  knownList: string | undefined = undefined;
  private scan: Promise<Answers> | undefined;
  private knownNodes: RowNode[] | undefined;
  private knownEdges: Edge[] | undefined;

  constructor(
    private readonly reader: Reader,
    readonly pageInfo: Page,
    private readonly selection: PageSelection,
    readonly aggregates: AggregateFields,
    private readonly toNode: (row: Row) => RowNode,
    private readonly slicer: Slicer,
  ) {}

  /** The scan starts with the page's relations, not before them, so that it cannot use up their budget. */
  answers(): Promise<Answers> {
    this.scan ??= this.reader.answer(this.aggregates, this.selection.wantsPage ? this.pageInfo : undefined);
    return this.scan;
  }

  /** The scan is part of the cost, whether or not it succeeds. */
  cost(): MaybePromise<ReadCost> {
    const cost = (): ReadCost => ({ ...this.reader.cost, budgetExhausted: this.pageInfo.budgetExhausted });
    return this.selection.aggregates.length > 0 ? this.answers().then(cost, cost) : cost();
  }

  // Compiled queries read a property several times, and each slicing takes up places.
  get nodes(): RowNode[] {
    this.knownNodes ??= this.slicer.list(this.pageInfo.rows, this.toNode);
    return this.knownNodes;
  }

  get edges(): Edge[] {
    const page = this.pageInfo;
    this.knownEdges ??= this.slicer.list(page.rows, (row, index) => new Edge(this.toNode(row), page, index));
    return this.knownEdges;
  }
}

/** What every connection field does with its paging arguments and its selection. */
export abstract class PagedField {
  protected readonly selection: PageSelection;
  private readonly paging: Paging;
  private readonly projection: Projection;
  private readonly aggregates: AggregateFields;
  protected readonly slicer: Slicer;

  constructor(
    protected readonly execution: Execution,
    private readonly nodes: RowNodes,
    protected readonly args: ConnectionArguments,
    info: GraphQLResolveInfo,
  ) {
    this.paging = parsePaging(args, execution.limits);
    this.selection = execution.selections.ofPage(execution.planOf(info));
    this.projection = execution.projectionOf(this.selection, nodes.table, info);
    this.slicer = execution.slices.slicerFor(execution.planOf(info), this.selection);
    this.aggregates = new AggregateFields(this.selection.aggregates, nodes.table, info, execution.meter);
  }

  protected pageRequest(isNested: boolean): PageRequest {
    const { args, selection, paging } = this;
    return {
      direction: paging.direction,
      size: paging.size,
      fromEnd: paging.fromEnd,
      after: args.after ?? undefined,
      before: args.before ?? undefined,
      projection: selection.wantsPage ? this.projection : undefined,
      isNested,
    };
  }

  protected connect(reader: Reader, page: Page): Connection {
    return this.metered(
      new Connection(reader, page, this.selection, this.aggregates, this.nodes.factory(), this.slicer),
    );
  }

  protected metered(connection: Connection): Connection {
    const { meter } = this.execution;
    const { output, fixedBytes, pageCursors } = this.selection;
    const page = connection.pageInfo;
    meter.addRows(page.rows, output);
    meter.add(
      fixedBytes + pageCursors * MAX_CURSOR_BYTES,
      () => fixedBytes + pageCursors * Math.max(page.startCursor?.length ?? 0, page.endCursor?.length ?? 0),
    );
    return connection;
  }
}

/** A connection field over a range, with its arguments checked. A relation makes one, and reads it for each parent row. */
export class ConnectionField extends PagedField {
  private readonly query: RangeQuery;
  private related: Map<Position | undefined, Promise<Connection | null>> | undefined;

  constructor(
    execution: Execution,
    target: { readonly source: Source; readonly nodes: RowNodes },
    args: ConnectionArguments,
    info: GraphQLResolveInfo,
  ) {
    super(execution, target.nodes, args, info);
    this.query = parseRangeQuery(args, target.source, execution.limits);
    if (args.timeRange) execution.hints?.checkTimeRange(args.timeRange, info);
  }

  /** The rows whose `columns` have these values, or none if one is missing. Parents that agree share one read. */
  readRelated(columns: readonly Column[], parts: readonly (Position | undefined)[]): Promise<Connection | null> {
    const prefix = parts.includes(undefined) ? undefined : parts.join('');
    this.related ??= new Map();
    const known = this.related.get(prefix);
    if (known)
      return known.then(
        (connection) => connection && this.slicer.again(this.metered(connection), connection.pageInfo.rows),
      );
    const reading = this.read(restrictTo(columns, parts));
    this.related.set(prefix, reading);
    return reading;
  }

  /** `on` holds a relation's values. The result is null if they are another caller's. */
  async read(on?: readonly Restriction[]): Promise<Connection | null> {
    const { execution } = this;
    const { catalog, transport } = execution.viewer.backend;
    const since = catalog.live.has(this.query.source.table) ? streamTime(transport) : undefined;
    let range = execution.viewer.range(execution.work, this.query, on);
    if (range instanceof Promise) range = await range;
    if (!range) return null;
    const connection = this.connect(range, await range.page(this.pageRequest(on !== undefined)));
    connection.since = since;
    connection.origin = { query: this.query, on: on ?? [], args: this.args };
    return connection;
  }
}
