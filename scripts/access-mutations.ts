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
    right: '!(await Promise.all(verdicts)).includes(false)',
    wrong: '(await Promise.all(verdicts)).includes(true)',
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
].map((mutation) => ({ ...mutation, test: 'test/access/model.test.ts' }));
