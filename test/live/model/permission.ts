// What a reader may read, worked out by the oracle over every key that the table could hold.
import { isDeepStrictEqual } from 'node:util';
import { expectationOf } from '../../access/model/check-connection.js';
import { passes } from '../../access/model/oracle.js';
import { sourcesOf, VALUES, withDerived } from '../../access/model/tables.js';

/** What the oracle expects of a query, if the table held these rows. */
export function expectationOver(rows, caller, table, query) {
  return expectationOf(caller, { ...table.sources[0], table: { ...table, rows } }, query);
}

function everyKeyOf(table) {
  const keys = sourcesOf(table.key).reduce(
    (all, column) => all.flatMap((one) => VALUES[column].map((value) => ({ ...one, [column]: value }))),
    [{}],
  );
  return keys.map((values) => ({ values: withDerived(table, values), old: {} }));
}

/**
 * `keys` are those that the caller's list could hold. `verdicts` say which rules allow each key, even outside the
 * query's bound and filter.
 */
export function permissionOf(caller, table, query) {
  const every = everyKeyOf(table);
  // A filter on a column of the key can narrow the range.
  const filter = query.filter?.column in every[0].values ? query.filter : undefined;
  const unbounded = expectationOver(every, caller, table, { given: query.given });
  return {
    keys: expectationOver(every, caller, table, { ...query, filter }).rows,
    verdicts: unbounded.rows.map(({ values }) => [
      values,
      unbounded.rules.map((rule) => passes(caller, table, values, [rule])),
    ]),
  };
}

/** Whether a RESET is `due`, `wrong`, or `allowed` because the rules changed only for keys that the list leaves out. */
export function resetBetween(before, after) {
  if (!isDeepStrictEqual(before.keys, after.keys)) return 'due';
  return isDeepStrictEqual(before.verdicts, after.verdicts) ? 'wrong' : 'allowed';
}
