const PAGING = 'test/paging/model.search.test.ts';
const ACCESS = 'test/access/model.search.test.ts';

/** Faults in the search code, for check-mutations.ts. */
export const SEARCH_MUTATIONS = [
  {
    fault: 'a search that goes backward puts missing values last',
    file: 'search/search-order.ts',
    right: "forward ? '_last' : '_first'",
    wrong: "'_last'",
    test: PAGING,
  },
  {
    fault: "a search trusts a cursor's rank when its row has moved",
    file: 'search/hit-scan.ts',
    right: '(offset > 0 && !isPassed(hits[0])) || ',
    wrong: '',
    test: PAGING,
  },
  {
    fault: "a search's query lacks the caller's rules",
    file: 'access/search-access.ts',
    right: 'anyOf(partitions.map(queryOfPartition))',
    wrong: 'true',
    test: ACCESS,
  },
  {
    fault: '"text" looks at a column that the caller may not read',
    file: 'access/search-reader.ts',
    right: '!allowed.unreadable.includes(column)',
    wrong: 'true',
    test: ACCESS,
  },
  {
    fault: 'a "match" of a boolean never fits a search',
    file: 'access/search-access.ts',
    right: "['STRING', 'INTEGER', 'BOOLEAN']",
    wrong: "['STRING', 'INTEGER']",
    test: ACCESS,
  },
  {
    fault: '"nearest" compares a column that the caller may not read',
    file: 'access/search-reader.ts',
    right: ', ...(nearest ? [nearest] : [])',
    wrong: '',
    test: ACCESS,
  },
  {
    fault: '"nearest" chooses its neighbours among the rows of all callers',
    file: 'search/nearest.ts',
    right: 'matches === MATCH_ALL ? undefined : matches',
    wrong: 'undefined',
    test: ACCESS,
  },
];
