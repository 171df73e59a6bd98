import { namesKind } from '../../catalog/key-fields.js';
import type { Column, IndexedColumn, SearchIndex } from '../../catalog/model.js';
import { badInput, budgetExhausted } from '../../errors.js';
import type { AggregateRequest, AggregateResult } from '../aggregate/request.js';
import { type MaybePromise, whenReady } from '../maybe-promise.js';
import { type Cursors, Page, type Paging } from '../range/page.js';
import { type Condition, conditionsOf, OPERATORS, requiredConditions } from '../rows/filter.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { aggregateInIndex } from '../search/aggregates.js';
import { queryOfFilter, type SearchCondition, type SearchFilter } from '../search/conditions.js';
import { type Highlight, Highlighter } from '../search/highlights.js';
import type { Hit } from '../search/hit-scan.js';
import { type Nearest, nearestTo, notBesideNearest } from '../search/nearest.js';
import { allOf, boostedBy, type QueryOrConstant, type Ranking, scoredBy } from '../search/queries.js';
import { SearchOrder, type SortField } from '../search/search-order.js';
import { decodeSearchCursor, SearchRows } from '../search/search-rows.js';
import { Searcher } from '../search/searcher.js';
import { constantScoresOf, queryOfText, type Words } from '../search/text.js';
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
  readonly words: Words;
  readonly nearest: Nearest | undefined;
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
  /** Ranks each match by its own text alone. Undefined unless that replaces the service's order of relevance. */
  private readonly rowRanking: Ranking | undefined;
  /** The text fields that the query looks at, and whose highlights the service supports for this query. */
  private readonly highlightable: Set<string>;

  /** Throws FORBIDDEN if the query tests a column that the caller may not read in every match. */
  constructor(
    private readonly work: Work,
    private readonly query: IndexQuery,
    private readonly allowed: AllowedSearch,
  ) {
    const { index, filter, text, words, nearest, orderBy } = query;
    const conditions = filter ? conditionsOf<SearchCondition>(filter) : [];
    this.requireColumns([...conditions, ...orderBy, ...(nearest ? [nearest] : [])].map(({ column }) => column));

    const fieldsOf = (column: Column): IndexedColumn['texts'] => index.columns.get(column)?.texts ?? [];
    const withText = [...index.columns.keys()].filter((column) => column.field && fieldsOf(column).length > 0);
    const readable = text === undefined ? [] : withText.filter((column) => !allowed.unreadable.includes(column));
    if (text !== undefined && readable.length === 0) this.requireColumns(withText);
    const fields = readable.flatMap(fieldsOf);
    const testedBy = (kind: string): IndexedColumn['texts'] =>
      conditions.flatMap((one) => (one.kind === kind ? fieldsOf(one.column).slice(0, 1) : []));
    const phrased = testedBy('phrase');
    this.highlightable = new Set(
      [...fields, ...testedBy('match'), ...phrased]
        .filter((field) => field.analyzer !== 'max_word' || !phrased.includes(field))
        .map(({ name }) => name),
    );

    const matches = allOf([allowed.rows, !filter || queryOfFilter(filter, index)]);
    const hasText = text === undefined ? undefined : queryOfText(text, words, fields);
    const byRelevance = text !== undefined && !nearest && orderBy.length === 0;
    if (byRelevance && !this.mayUseIndexRanking(readable)) this.rowRanking = boostedBy(constantScoresOf(text, fields));
    this.searcher =
      hasText && !nearest && !this.rowRanking
        ? new Searcher(work, index, matches, scoredBy(hasText))
        : new Searcher(work, index, allOf([matches, hasText ?? true]), undefined);
    const scoring = nearest ? ['nearest'] : !byRelevance ? undefined : words === 'ALL' ? text : [words, text];
    this.order = new SearchOrder(index, orderBy, scoring);
    this.cost = this.searcher.cost;
  }

  page(request: SearchPageRequest): MaybePromise<SearchPage> {
    const { order, query } = this;
    const { nearest } = query;
    const { access } = this.allowed;
    this.checkPaging(request);
    const ranking = nearest ? nearestTo(nearest, query.index, request.size) : this.rowRanking;
    const searcher = ranking ? this.searcher.rankedBy(ranking) : this.searcher;
    const [after, before] = (['after', 'before'] as const).map((argument) => {
      const text = request[argument];
      return text === undefined ? undefined : decodeSearchCursor(text, argument, order);
    });
    const offset = after || before ? 0 : request.offset;
    const highlighter = new Highlighter(query.index, request.wantsHighlights ? this.highlightable : new Set());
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
    const options = { order, offset, columns, view: hitRows.view, highlight: highlighter.request };
    const rows = new SearchRows(searcher, (hits) => hitRows.of(hits), options, nearest && request.size);
    const page: SearchPage = new SearchPage(
      rows,
      { ...request, offset },
      { after, before },
      (row) => (order.scoring === undefined ? undefined : page.hitOf(row).found.score),
      (row) =>
        highlighter
          .of(page.hitOf(row))
          .filter(({ column }) => !restricted.includes(column) || row.value(column) !== undefined),
    );
    const read = async (): Promise<SearchPage> => {
      await page.read();
      // No cursor could lead to the rest of the nearest rows.
      if (nearest && page.budgetExhausted) throw budgetExhausted('all the nearest rows had been read', 'first');
      return page;
    };
    return whenReady(this.requireBuilt(), () => (request.projection ? read() : page));
  }

  private checkPaging({ fromEnd, after, before, offset }: SearchPageRequest): void {
    const { nearest, orderBy, index } = this.query;
    const used = { after, before, last: fromEnd, offset: offset > 0, orderBy: orderBy.length > 0 };
    const [argument] = Object.entries(used).find(([, value]) => value !== undefined && value !== false) ?? [];
    if (nearest && argument) throw notBesideNearest(`"${argument}"`);
    if (this.order.canPageBackward || (!fromEnd && before === undefined)) return;
    const reason =
      this.order.scoring === undefined ? 'Its index cannot sort by the key' : 'It is in order of relevance';
    const advice = [...index.plain].some(({ field }) => field)
      ? 'Give "orderBy" to use "last" or "before".'
      : 'Use "first" and "after".';
    throw badInput(`${reason}, so "${index.names.query}" pages only forward. ${advice}`);
  }

  /** If `page` is still being read, the calls start beside it. */
  async aggregate(request: AggregateRequest, page?: MaybePromise<Page>): Promise<AggregateResult> {
    if (this.query.nearest) throw notBesideNearest('counts, aggregates or groups');
    await this.requireBuilt();
    const searcher = page instanceof Promise ? this.searcher.beside(page) : this.searcher;
    return aggregateInIndex(searcher, request, (columns) => this.requireColumns(columns));
  }

  private requireBuilt(): Promise<void> | undefined {
    return this.allowed.access.permissions.backend.indexes.requireBuilt(this.work, this.query.index);
  }

  /**
   * The service ranks by how rare each word is in the whole index. So its scores and its order tell about every row,
   * also about those of another kind that the table does not serve.
   */
  private mayUseIndexRanking(searched: readonly Column[]): boolean {
    const { access } = this.allowed;
    const { sharesRanking, table } = this.query.index;
    const readsEveryRow = access.grants.some(allowsEveryRow) && !table.key.some(namesKind);
    return sharesRanking || (readsEveryRow && !searched.some((column) => access.isRestricted(column)));
  }

  private requireColumns(columns: readonly Column[]): void {
    const refusal = unreadableColumnError(columns, this.allowed.unreadable, 'filter');
    if (refusal) throw refusal;
  }
}
