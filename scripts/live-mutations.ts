/** Faults in live connections, for check-mutations.ts. */
export const LIVE_MUTATIONS = [
  {
    fault: 'a subscriber who joins a running reader is not told what has changed since their page',
    file: 'live/backlog.ts',
    right: 'if (!isResumed) return;',
    wrong: 'return;',
  },
  {
    fault: 'a row that was read before its latest change is sent',
    file: 'live/changed-rows.ts',
    right: '[serial, keyOfProjection(projection)]',
    wrong: '[position, keyOfProjection(projection)]',
  },
  {
    fault: "a subscriber who resumes hears of keys outside the caller's range",
    file: 'live/change-log.ts',
    right: 'for (const list of this.listsFor(runs)) {',
    wrong: "runs = [{ from: '', until: '\\xff' }]; for (const list of this.listsFor(runs)) {",
  },
  {
    fault: 'a list\'s range ignores the constants of "match"',
    file: 'access/range-access.ts',
    right: 'const fixed = [...on, ...grant.restrictions];',
    wrong: 'const fixed = [...on, ...grant.restrictions.filter(({ isMatch }) => !isMatch)];',
  },
].map((mutation) => ({ ...mutation, test: 'test/live/model.test.ts' }));
