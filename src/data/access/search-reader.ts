import type { Column, SearchIndex } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import type { AggregateRequest, AggregateResult } from '../aggregate/request.js';
import { type Cursors, Page, type Paging } from '../range/page.js';
import { type Condition, conditionsOf, OPERATORS, requiredConditions } from '../rows/filter.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { aggregateInIndex } from '../search/aggregates.js';
import { queriesOfText, queryOfFilter, type SearchCondition, type SearchFilter } from '../search/conditions.js';
import { type Highlight, Highlighter } from '../search/highlights.js';
import type { Hit } from '../search/hit-scan.js';
import { allOf, type QueryOrConstant } from '../search/queries.js';
import { SearchOrder, type SortField } from '../search/search-order.js';
import { decodeSearchCursor, SearchRows } from '../search/search-rows.js';
import { Searcher } from '../search/searcher.js';
import type { ShownCost, Work } from '../spending/work.js';
import { givesEveryRow } from './grants.js';
import { HitRows } from './hit-rows.js';
import type { PageRequest } from './range-reader.js';
import type { TableAccess } from './table-access.js';
import { refusalOfColumns } from './table-access.js';

/** Which rows of a search index are wanted, and in what order, whoever asks. */
export interface IndexQuery {
  readonly index: SearchIndex;
  readonly filter: SearchFilter | undefined;
  /** Not blank. */
  readonly text: string | undefined;
  readonly orderBy: readonly SortField[];
}

/** What the rules leave of a search. The grants of `access` are those that fit it. */
export interface AllowedSearch {
  readonly access: TableAccess;
  readonly rows: QueryOrConstant;
  /** The columns that the caller may not read in every match. */
  readonly unreadable: readonly Column[];
}

export interface SearchPageRequest extends PageRequest {
  /** It counts only if there is no cursor. */
  readonly offset: number;
  readonly wantsHighlights: boolean;
}

export class SearchPage extends Page {
  constructor(
    private readonly matches: SearchRows,
    private readonly request: Paging & { readonly offset: number },
    cursors: Cursors,
    readonly scoreOf: (row: Row) => number | undefined,
    readonly highlightsOf: (row: Row) => Highlight[],
  ) {
    super(matches, request, cursors);
  }

  hitOf(row: Row): Hit {
    return this.matches.hits.get(row) as Hit;
  }

  override get hasNextPage(): boolean {
    return super.hasNextPage || (this.request.fromEnd && this.request.offset > 0);
  }

  override get hasPreviousPage(): boolean {
    return super.hasPreviousPage || (!this.request.fromEnd && this.request.offset > 0);
  }
}

/** The comparisons that every match meets, and that a row of the table can be tested on. */
export function requiredOf({ filter, index }: IndexQuery): Condition[] {
  return (filter ? requiredConditions<SearchCondition>(filter) : []).filter(
    (one): one is Condition => OPERATORS.some((kind) => kind === one.kind) && !!index.columns.get(one.column)?.exact,
  );
}

/** One caller's part of a search. A Viewer makes it, and every call that it makes holds the caller's rules. */
export class SearchReader {
  readonly cost: ShownCost;
  private readonly searcher: Searcher;
  private readonly order: SearchOrder;
  /** The text fields that the query looks at. */
  private readonly searched: Set<string>;

  /** Throws FORBIDDEN if the query tests a column that the caller may not read in every match. */
  constructor(
    private readonly work: Work,
    private readonly query: IndexQuery,
    private readonly allowed: AllowedSearch,
  ) {
    const { index, filter, text, orderBy } = query;
    const conditions = filter ? conditionsOf<SearchCondition>(filter) : [];
    this.requireColumns([...conditions, ...orderBy].map(({ column }) => column));

    const fieldsOf = (column: Column): string[] => index.columns.get(column)?.texts.map(({ name }) => name) ?? [];
    const withText = [...index.columns.keys()].filter((column) => column.field && fieldsOf(column).length > 0);
    const readable = text === undefined ? [] : withText.filter((column) => !allowed.unreadable.includes(column));
    if (text !== undefined && readable.length === 0) this.requireColumns(withText);
    const words = text === undefined ? [] : queriesOfText(text, readable.flatMap(fieldsOf));
    const matched = conditions.filter(({ kind }) => kind === 'match' || kind === 'phrase');
    this.searched = new Set([
      ...readable.flatMap(fieldsOf),
      ...matched.map(({ column }) => fieldsOf(column)[0] as string),
    ]);

    this.searcher = new Searcher(work, index, allOf([allowed.rows, !filter || queryOfFilter(filter, index)]), words);
    this.order = new SearchOrder(index, orderBy, orderBy.length === 0 ? text : undefined);
    this.cost = this.searcher.cost;
  }

  async page(request: SearchPageRequest): Promise<SearchPage> {
    const { searcher, order, query } = this;
    const { access } = this.allowed;
    if (!order.canPageBackward && (request.fromEnd || request.before !== undefined)) {
      const reason = order.text === undefined ? 'Its index cannot sort by the key' : 'It is in order of relevance';
      throw badInput(
        `${reason}, so "${query.index.names.query}" pages only forward. Give "orderBy" to use "last" or "before".`,
      );
    }
    const [after, before] = (['after', 'before'] as const).map((argument) => {
      const text = request[argument];
      return text === undefined ? undefined : decodeSearchCursor(text, argument, order);
    });
    const offset = after || before ? 0 : request.offset;
    const highlighter = new Highlighter(query.index, request.wantsHighlights ? this.searched : new Set());
    // A highlight shows its column, so a column with a rule is read too, to learn if the rule still holds.
    const restricted = [...highlighter.columns.values()].filter((column) => access.isRestricted(column));
    const rowsOf = new HitRows(
      searcher,
      access,
      withColumns(request.projection ?? KEY_ONLY, restricted),
      requiredOf(query),
    );
    const attributes = order.terms
      .map(({ column }) => column)
      .filter(({ slot }) => slot >= query.index.table.key.length);
    const columns = [...new Set([...attributes, ...(rowsOf.heldAttributes ?? [])])].map(({ name }) => name);
    const rows = new SearchRows(searcher, (hits) => rowsOf.of(hits), {
      order,
      offset,
      columns,
      view: rowsOf.view,
      highlight: highlighter.request,
    });

    // A score tells how rare a word is in the whole index, and so something of rows and columns that are another's.
    const showsScores = access.grants.some(givesEveryRow) && !this.searchesRestrictedColumn();
    const page: SearchPage = new SearchPage(
      rows,
      { ...request, offset },
      { after, before },
      (row) => (showsScores ? page.hitOf(row).found.score : undefined),
      (row) =>
        highlighter
          .of(page.hitOf(row))
          .filter(({ column }) => !restricted.includes(column) || row.value(column) !== undefined),
    );
    if (query.index.building) await access.permissions.backend.indexes.requireBuilt(this.work, query.index);
    return request.projection ? page.read() : page;
  }

  aggregate(request: AggregateRequest): Promise<AggregateResult> {
    return aggregateInIndex(this.searcher, request, (columns) => this.requireColumns(columns));
  }

  private searchesRestrictedColumn(): boolean {
    const { columns } = this.query.index;
    const isSearched = (column: Column): boolean =>
      !!columns.get(column)?.texts.some(({ name }) => this.searched.has(name));
    return this.allowed.access.restricted.some((one) => one.columns.some(isSearched));
  }

  private requireColumns(columns: readonly Column[]): void {
    const refusal = refusalOfColumns(columns, this.allowed.unreadable, 'filter');
    if (refusal) throw refusal;
  }
}
