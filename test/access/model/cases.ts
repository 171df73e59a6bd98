// Counts the kinds of rule that decided about a row, so that a model can show that it met each of them both ways.
import { claimIn, liveRules, passes, relationOf } from './oracle.js';
import { typeOf } from './tables.js';

const KINDS = [
  'a match of a string',
  'a match of an integer',
  'a match of a boolean',
  'a match of a list',
  'a claim in on',
  'via through an index',
];
const MATCHES = { STRING: KINDS[0], INTEGER: KINDS[1], BOOLEAN: KINDS[2] };

/** Each kind of condition in a rule, with the rule as it would be without that condition. */
function conditionsOf(table, rule) {
  const matches = Object.entries(rule.match ?? {}).flatMap(([column, constants]) => {
    const { [column]: _, ...match } = rule.match;
    const kinds = [MATCHES[typeOf(table, column)], ...(Array.isArray(constants) ? ['a match of a list'] : [])];
    return kinds.map((kind) => [kind, { ...rule, match }]);
  });
  const { on = {}, index } = relationOf(table, rule.via) ?? {};
  const vias = [Object.values(on).some(claimIn) && 'a claim in on', index && 'via through an index'];
  return [...matches, ...vias.filter(Boolean).map((kind) => [kind, { ...rule, via: undefined }])];
}

/**
 * Call it once an answer has agreed with the oracle. A condition has `allowed` if its rule lets the caller at a row that
 * was `shown`. It has `refused` if it alone keeps its rule from one of the `asked` rows that no other rule lets in.
 */
export function countCases(world, what, caller, table, { rules = table.access, shown = [], asked = [] }) {
  const withheld = asked.filter(({ values }) => !passes(caller, table, values, rules));
  const letsIn = (rule, rows) => rows.some(({ values }) => passes(caller, table, values, [rule]));
  const met = new Set();
  for (const rule of liveRules(caller, table, rules)) {
    for (const [kind, without] of conditionsOf(table, rule)) {
      if (letsIn(rule, shown)) met.add(`${what} allowed by ${kind}`);
      if (letsIn(without, withheld)) met.add(`${what} refused by ${kind}`);
    }
  }
  for (const one of met) world.count(one);
}

/** The rows for a model's table of counts. No key holds a boolean, so a connection never meets one. */
export const casesOf = (what, least, { hasBooleans = true } = {}) =>
  KINDS.filter((kind) => hasBooleans || kind !== MATCHES.BOOLEAN).flatMap((kind) =>
    ['allowed', 'refused'].map((verdict) => [`${what} ${verdict} by ${kind}`, least]),
  );
