import type { SearchIndex } from '../../catalog/model.js';
import { type SearchPage, type SearchTerms, searchEncoded } from '../../client/search.js';
import { budgetExhausted } from '../../errors.js';
import { MAX_SEARCH_QUERIES } from '../../protocol/limits.js';
import { ShownCost } from '../spending/cost.js';
import type { Early, Work } from '../spending/work.js';
import { allOf, countQueries, fixedLimit, MATCH_ALL, type QueryOrConstant, type Ranking } from './queries.js';

const NO_MATCHES: SearchPage<Buffer> = {
  hits: [],
  nextToken: undefined,
  totalCount: 0,
  aggs: [],
  groupBys: [],
  capacityUnits: 0,
  calls: 0,
};

/**
 * Makes all the Search calls of one connection, so that every call includes the access rules and is charged to the
 * budget.
 */
export class Searcher {
  constructor(
    readonly work: Work,
    readonly index: SearchIndex,
    private readonly filter: QueryOrConstant,
    private readonly ranking: Ranking | undefined,
    readonly cost: ShownCost = new ShownCost(),
    private readonly early?: Early,
  ) {}

  /** A searcher whose calls start while the page is still being read, as far as the budget can spare them. */
  beside(page: Promise<unknown>): Searcher {
    return new Searcher(this.work, this.index, this.filter, this.ranking, this.cost, { turn: page });
  }

  /** A searcher of the same matches, which `ranking` scores in place of this searcher's own ranking. */
  rankedBy(ranking: Ranking): Searcher {
    return new Searcher(this.work, this.index, this.filter, ranking, this.cost);
  }

  /** Searches the matches that also pass `within`. Throws BUDGET_EXHAUSTED if the budget is spent. */
  async search(
    within: QueryOrConstant,
    terms: Omit<SearchTerms, 'query' | 'columns'> & { limit: number; columns?: readonly string[] },
  ): Promise<SearchPage<Buffer>> {
    const { work, index, cost } = this;
    const combined = allOf([this.filter, within]);
    if (combined === false) return NO_MATCHES;
    const matches = combined === true ? MATCH_ALL : combined;
    const query = this.ranking?.(matches) ?? matches;
    if (countQueries(query) > MAX_SEARCH_QUERIES) {
      const advice = 'Give fewer words, conditions or fields to order by.';
      throw fixedLimit('The number of queries that this search needs', 'queries', MAX_SEARCH_QUERIES, advice);
    }
    const kind = { table: index.table.name, operation: 'Search', expectedUnits: (rows: number) => rows + 1 };
    const page = await work.read(
      kind,
      terms.limit,
      { usesReserve: false, cost, early: this.early },
      (transport, options) => searchEncoded(transport, index.table.name, index.name, { ...terms, query }, options),
      (found, record) => {
        // Tablestore may report zero units, as it does for a count. Without a minimum, the budget would never stop such
        // calls.
        const leastUnits = Math.max(found.hits.length, 1);
        record.capacityUnits = Math.max(record.capacityUnits, leastUnits);
        const fetchesHidden = terms.columns?.some((name) => index.table.columnsByName.get(name)?.hidden);
        record.shownUnits = fetchesHidden ? leastUnits : record.capacityUnits;
        return found;
      },
    );
    if (page) return page;
    throw budgetExhausted('the search index had answered', 'filter');
  }
}
