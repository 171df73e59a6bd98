import type { Column, SearchIndex } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import type { AggregateRequest, AggregateResult } from '../aggregate/request.js';
import { type MaybePromise, whenReady } from '../maybe-promise.js';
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
import type { ShownCost } from '../spending/cost.js';
import type { Work } from '../spending/work.js';
import { allowsEveryRow } from './grants.js';
import { HitRows } from './hit-rows.js';
import type { PageRequest } from './range-reader.js';
import { type TableAccess, unreadableColumnError } from './table-access.js';

/** Which rows of a search index are wanted, and in what order, before access rules are applied. */
export interface IndexQuery {
  readonly index: SearchIndex;
  readonly filter: SearchFilter | undefined;
  /** The words to search for. Never blank. */
  readonly text: string | undefined;
  readonly orderBy: readonly SortField[];
}

/** The part of a search that the access rules allow. `access` has only the grants that the search can enforce. */
export interface AllowedSearch {
  readonly access: TableAccess;
  readonly rows: QueryOrConstant;
  /** The columns that the caller may not read in every match. */
  readonly unreadable: readonly Column[];
}

export interface SearchPageRequest extends PageRequest {
  /** The number of rows to skip. It is ignored if there is a cursor. */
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

/** The conditions that every match must meet, and that can be tested again on the table's row. */
export function requiredConditionsOf({ filter, index }: IndexQuery): Condition[] {
  return (filter ? requiredConditions<SearchCondition>(filter) : []).filter(
    (one): one is Condition => OPERATORS.some((kind) => kind === one.kind) && !!index.columns.get(one.column)?.exact,
  );
}

/**
 * Reads the matches of a search that one caller may see. Every call includes the access rules. `Viewer.search` creates
 * it.
 */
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

  page(request: SearchPageRequest): MaybePromise<SearchPage> {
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
    // A highlight reveals its column's text. So a column with a rule is also read from the table, to check that the
    // rule still allows it.
    const restricted = [...highlighter.columns.values()].filter((column) => access.isRestricted(column));
    const hitRows = new HitRows(
      searcher,
      access,
      withColumns(request.projection ?? KEY_ONLY, restricted),
      requiredConditionsOf(query),
    );
    const attributes = order.fields
      .map(({ column }) => column)
      .filter(({ slot }) => slot >= query.index.table.key.length);
    const columns = [...new Set([...attributes, ...(hitRows.indexAttributes ?? [])])].map(({ name }) => name);
    const rows = new SearchRows(searcher, (hits) => hitRows.of(hits), {
      order,
      offset,
      columns,
      view: hitRows.view,
      highlight: highlighter.request,
    });

    // A score depends on how rare a word is in the whole index, so it reveals something about data that the caller may
    // not read.
    const showsScores = access.grants.some(allowsEveryRow) && !this.searchesRestrictedColumn();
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
    return whenReady(this.requireBuilt(), () => (request.projection ? page.read() : page));
  }

  /** If `page` is still being read, the calls start beside it. */
  async aggregate(request: AggregateRequest, page?: MaybePromise<Page>): Promise<AggregateResult> {
    await this.requireBuilt();
    const searcher = page instanceof Promise ? this.searcher.beside(page) : this.searcher;
    return aggregateInIndex(searcher, request, (columns) => this.requireColumns(columns));
  }

  private requireBuilt(): Promise<void> | undefined {
    return this.allowed.access.permissions.backend.indexes.requireBuilt(this.work, this.query.index);
  }

  private searchesRestrictedColumn(): boolean {
    const { columns } = this.query.index;
    const isSearched = (column: Column): boolean =>
      !!columns.get(column)?.texts.some(({ name }) => this.searched.has(name));
    return this.allowed.access.restricted.some((one) => one.columns.some(isSearched));
  }

  private requireColumns(columns: readonly Column[]): void {
    const refusal = unreadableColumnError(columns, this.allowed.unreadable, 'filter');
    if (refusal) throw refusal;
  }
}
