// Who may see what, worked out row by row from the model's plain values. It shares no code with the gateway.
import { readableIn, sourcesOf, storedValue, VALUES } from './tables.js';

export const relationOf = (table, name) => table.relations.find((relation) => relation.name === name);

/** The claim that one side of a relation's `on` names, if it is not a column. */
export const claimIn = (ours) => /^\$claims\.(.+)/.exec(ours)?.[1];

/** The columns that a rule's `claim` and `match` test. */
export const testedBy = ({ column, match = {} }) => [...(column ? [column] : []), ...Object.keys(match)];

/** Whether a rule's `claim` and `match` both let a column have this value. */
export function admits(caller, { claim, column, match = {} }, name, value) {
  if (name === column && !caller.claims[claim].includes(value)) return false;
  const typed = (constant) => (typeof VALUES[name][0] === 'bigint' ? BigInt(constant) : constant);
  return !(name in match) || [match[name]].flat().map(typed).includes(value);
}

/** The rules that are left, once those whose role or claim the caller lacks are dropped. */
export function liveRules(caller, table, rules = table.access) {
  return rules.filter((rule) => {
    if (typeof rule === 'string') return rule === 'public' || caller.token !== undefined;
    if (rule.role && !caller.roles.includes(rule.role)) return false;
    if (rule.claim && !caller.claims[rule.claim]) return false;
    if (!rule.via) return true;
    const { target, on } = relationOf(table, rule.via);
    const claims = Object.values(on).map(claimIn).filter(Boolean);
    return (
      claims.every((name) => caller.claims[name]?.length === 1) && liveRules(caller, target, rule.where).length > 0
    );
  });
}

/** What a relation asks of each of their columns. A claim gives a value only if it has exactly one. */
export function joinedValues(caller, { on }, values) {
  const only = (list) => (list?.length === 1 ? list[0] : undefined);
  return Object.entries(on).map(([theirs, ours]) => [
    theirs,
    claimIn(ours) ? only(caller.claims[claimIn(ours)]) : values[ours],
  ]);
}

export function relatedRows(caller, relation, values) {
  const joined = joinedValues(caller, relation, values);
  return relation.target.rows.filter((row) =>
    joined.every(([theirs, value]) => value !== undefined && row.values[theirs] === value),
  );
}

/** A row that lacks a column of an index's key is not in that index, so only a whole key finds it. */
const isFound = ({ target, source, on }, rule, row) =>
  source.key.every(({ name }) => row.values[name] !== undefined) ||
  sourcesOf(target.key).every((name) => name in on || testedBy(rule).includes(name));

/** Whether any of the rules lets the caller at a row with these values. */
export function passes(caller, table, values, rules = table.access) {
  return liveRules(caller, table, rules).some((rule) => {
    if (!testedBy(rule).every((name) => admits(caller, rule, name, values[name]))) return false;
    if (!rule.via) return true;
    const relation = relationOf(table, rule.via);
    return relatedRows(caller, relation, values).some((row) => {
      const finding = (rule.where ?? relation.target.access).filter((one) => isFound(relation, one, row));
      return passes(caller, relation.target, row.values, finding);
    });
  });
}

/** The column, and those that can be read out of it. */
const revealedBy = (table, column) => [column, ...readableIn(table.derived.filter(({ name }) => name === column))];
export const isHidden = (table, column) => revealedBy(table, column).some((name) => table.hidden.includes(name));
/** The lists of rules that must each pass. */
export const guardsOf = (table, column) =>
  revealedBy(table, column)
    .map((name) => table.columnAccess[name])
    .filter(Boolean);

/** For a row that the caller may read. */
export const seesColumn = (caller, table, values, column) =>
  !isHidden(table, column) &&
  (column !== 'w' || table.wide) &&
  guardsOf(table, column).every((rules) => passes(caller, table, values, rules));

/** Those of `versions` that the caller may see. Rules are tried on today's values. */
export const visibleValues = (caller, table, row, versions = row.values) =>
  Object.fromEntries(Object.entries(versions).filter(([name]) => seesColumn(caller, table, row.values, name)));

export const hasOldVersion = (caller, table, row) => Object.keys(visibleValues(caller, table, row, row.old)).length > 0;

/** The key as callers give it: a column that is derived from a hidden one stands for itself. */
export const publicKeyOf = ({ table, key }) =>
  key.map((column) =>
    sourcesOf([column]).some((name) => table.hidden.includes(name))
      ? { name: column.name, parts: [{ source: column.name, isReadable: true }] }
      : column,
  );

/**
 * Follows a key for as long as the `fixed` columns say what it holds. Gives the columns that were `used`, those of them
 * that can be read back, and the `next` part, if it could take a bound.
 */
export function leadingPart(key, fixed) {
  const [used, readable] = [[], []];
  for (const { parts } of key) {
    for (const part of parts) {
      if (!fixed.includes(part.source)) {
        if (part.isBucket) continue;
        return { used, readable, next: part.canBound && part === parts.at(-1) ? part.source : undefined };
      }
      used.push(part.source);
      if (part.isReadable) readable.push(part.source);
    }
  }
  return { used, readable };
}

export const columnsOf = (table, rule) => [
  ...testedBy(rule),
  ...(rule.via ? Object.values(relationOf(table, rule.via).on).filter((ours) => !claimIn(ours)) : []),
];

/** `fixed` are the columns that `eq`, `in` or a relation's `on` give. */
export function fits(source, rule, fixed) {
  const { readable } = leadingPart(publicKeyOf(source), [...fixed, ...testedBy(rule)]);
  return columnsOf(source.table, rule).every((column) => readable.includes(column));
}

/** Whether a source is a connection for anyone. */
export const isServed = (source) =>
  !source.key.some(({ name }) => isHidden(source.table, name)) &&
  source.table.access.some((rule) =>
    columnsOf(source.table, rule).every((column) => sourcesOf(publicKeyOf(source)).includes(column)),
  );

const combinationsOf = (given) =>
  Object.entries(given).reduce(
    (all, [column, values]) => all.flatMap((one) => values.map((value) => ({ ...one, [column]: value }))),
    [{}],
  );

/** Whether the claims and constants alone refuse these values under each of the rules. */
export const claimsRefuse = (caller, rules, values) =>
  rules.every((rule) => testedBy(rule).some((name) => name in values && !admits(caller, rule, name, values[name])));

export function compareRows({ table, key }, one, other) {
  for (const { name } of key) {
    const [left, right] = [one, other].map(({ values }) => storedValue(table, name, values[name]));
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

/** The rows that have one of the `given` values in each fixed column, whoever may read them. */
export const namedRows = (rows, given) =>
  rows.filter(({ values }) => Object.entries(given).every(([column, list]) => list.includes(values[column])));

/**
 * What a connection holds for a caller. `given` has the values of each fixed column. Gives the `rules` that fit, the
 * `rows` that they let in, in key order, and whether the claims alone refuse some of the given values.
 */
export function rangeOf(caller, source, given) {
  const { table, key } = source;
  const rules = liveRules(caller, table).filter((rule) => fits(source, rule, Object.keys(given)));
  const rows = namedRows(table.rows, given)
    .filter(({ values }) => key.every(({ name }) => values[name] !== undefined))
    .filter(({ values }) => passes(caller, table, values, rules))
    .sort((one, other) => compareRows(source, one, other));
  const isRefused = rules.length === 0 || combinationsOf(given).some((values) => claimsRefuse(caller, rules, values));
  return { rules, rows, isRefused };
}

/** Whether the arguments and claims prove, with no look at any row, that the caller sees a column throughout a range. */
export function provesColumn(caller, source, given, column) {
  const { table } = source;
  const covers = (guard, rule) => {
    if (guard === rule) return true;
    if (columnsOf(table, guard).length === 0) return passes(caller, table, {}, [guard]);
    if (guard.via) return false;
    const { readable } = leadingPart(publicKeyOf(source), [...Object.keys(given), ...testedBy(rule)]);
    const valuesOf = (name) => given[name] ?? VALUES[name].filter((value) => admits(caller, rule, name, value));
    return testedBy(guard).every(
      (name) => readable.includes(name) && valuesOf(name).every((value) => admits(caller, guard, name, value)),
    );
  };
  const { rules } = rangeOf(caller, source, given);
  return guardsOf(table, column).every((guards) =>
    rules.every((rule) => liveRules(caller, table, guards).some((guard) => covers(guard, rule))),
  );
}
