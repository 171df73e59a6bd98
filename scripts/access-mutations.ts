/** Faults in the access code, for check-mutations.ts. */
export const ACCESS_MUTATIONS = [
  {
    fault: 'a connection reads the values that "via" refuses',
    file: 'access/range-access.ts',
    right: 'return passes ? [[',
    wrong: 'return true ? [[',
  },
  {
    fault: 'a rule with a role and a claim asks only for the claim',
    file: 'access/grants.ts',
    right: '(role !== undefined && !hasRole(',
    wrong: '(role !== undefined && !claim && !hasRole(',
  },
  {
    fault: 'a column can be filtered on if the caller sees it in some of the range',
    file: 'access/range-access.ts',
    right: 'verdicts[at]?.includes(false)',
    wrong: '!verdicts[at]?.includes(true)',
  },
  {
    fault: 'a rule is tried on the old version of a row',
    file: 'access/permissions.ts',
    right: 'return time ? ruleValuesAt(',
    wrong: 'return false ? ruleValuesAt(',
  },
  {
    fault: '"cells" has a column that its rule refuses',
    file: 'rows/row.ts',
    right: '!columns.some(({ name }) => name === cell.name)',
    wrong: 'true',
  },
  {
    fault: 'a rule with only "match" lets anyone read every row',
    file: 'access/grants.ts',
    right: '!via && match.length === 0)',
    wrong: '!via)',
  },
  {
    fault: 'a relation joins on the first value of a claim that has several',
    file: 'access/grants.ts',
    right: 'values.length === 1 && restrictionOf(',
    wrong: 'values.length >= 1 && restrictionOf(',
  },
  {
    fault: '"via" through an index does not test its rule on the related row',
    file: 'access/via.ts',
    right: 'const reader = readerUnder(grant);\n    const pinned',
    wrong: 'const reader = readerUnder(EVERY_ROW);\n    const pinned',
  },
  {
    fault: '"via" takes the related row\'s joining columns on trust from an index',
    file: 'access/via.ts',
    right: 'new Set([...theirs, ...table.keyFields])',
    wrong: 'new Set(table.keyFields)',
    test: 'test/access/lagging-index.test.ts',
  },
  {
    fault: 'an update tests "match" on the new row too',
    file: 'write/write-access.ts',
    right: 'isMatch || !isChanged(column)',
    wrong: '!isChanged(column)',
    test: 'test/writes/model.test.ts',
  },
].map((mutation) => ({ test: 'test/access/model.test.ts', ...mutation }));
