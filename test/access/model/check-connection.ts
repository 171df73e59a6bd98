import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { someOf } from '../../paging/model/values.js';
import { countCases } from './cases.js';
import { OLD } from './check-row.js';
import {
  checkErrors,
  codesOf,
  expectedNode,
  fieldsOf,
  NODE_VARIABLES,
  nodeSelection,
  REFUSALS,
  randomSelection,
  toJson,
  typeName,
  valuesAt,
  withEmptyRelations,
} from './nodes.js';
import {
  admits,
  compareRows,
  guardsOf,
  hasOldVersion,
  leadingPart,
  liveRules,
  namedRows,
  provesColumn,
  publicKeyOf,
  rangeOf,
  seesColumn,
  testedBy,
} from './oracle.js';
import { sourcesOf, VALUES } from './tables.js';

const OPERATORS = {
  eq: (value, operand) => value === operand,
  neq: (value, operand) => value !== operand,
  gte: (value, operand) => value >= operand,
  lt: (value, operand) => value < operand,
};

const holds = (condition, values) => {
  if (!condition) return true;
  const { column, operator, operand, isNegated = false } = condition;
  const value = values[column];
  return (typeof value === typeof operand && OPERATORS[operator](value, operand)) !== isNegated;
};

/** `given` has the values of each column that `key` fixes. Most are the caller's own, so that not all is refused. */
export function randomQuery(random, caller, source) {
  const { table } = source;
  const key = publicKeyOf(source);
  const choicesOf = (column) => VALUES[column] ?? table.rows.flatMap(({ values }) => values[column] ?? []);
  const claimed = (column) => liveRules(caller, table).find((rule) => testedBy(rule).includes(column));
  const valuesOf = (column) => {
    const rule = random.chance(0.85) ? claimed(column) : undefined;
    const own = rule && VALUES[column].filter((value) => admits(caller, rule, column, value));
    const choices = own?.length > 0 ? own : choicesOf(column);
    return [...new Set([random.pick(choices), ...someOf(random, [random.pick(choices)])])];
  };
  const fields = sourcesOf(key.filter(({ parts }) => !parts[0].isBucket || random.chance(0.5)));
  const fixed = fields.slice(0, random.between(0, fields.length));
  const given = Object.fromEntries(
    fixed.filter((column) => !claimed(column) || random.chance(0.7)).map((column) => [column, valuesOf(column)]),
  );
  const conditionOn = (column, operators) => ({
    column,
    operator: random.pick(operators),
    operand: random.pick(choicesOf(column)),
  });
  const { next } = leadingPart(key, fixed);
  const filtered = fieldsOf(table).filter(
    (name) => typeof choicesOf(name)[0] !== 'boolean' && choicesOf(name).length > 0,
  );
  const guarded = filtered.filter((name) => guardsOf(table, name).length > 0);
  const filter = {
    ...conditionOn(random.pick([...guarded, ...guarded, ...filtered]), Object.keys(OPERATORS)),
    isNegated: random.chance(0.3),
  };
  return {
    given,
    bound: next && random.chance(0.3) ? conditionOn(next, ['gte', 'lt']) : undefined,
    filter: random.chance(0.4) && filter.operand !== true ? filter : undefined,
    isOld: table.hasVersions && random.chance(0.2),
  };
}

/** The query as the variables `key`, `filter` and `timeRange`. */
export function variablesOf({ given, bound, filter, isOld }) {
  const spell = ({ column, operator, operand }) => ({ [column]: { [operator]: toJson(column, operand) } });
  const fixed = Object.entries(given).map(([column, values]) => {
    const sent = values.map((value) => toJson(column, value));
    return [column, sent.length === 1 ? { eq: sent[0] } : { in: sent }];
  });
  return {
    key: { ...Object.fromEntries(fixed), ...(bound && spell(bound)) },
    filter: filter && (filter.isNegated ? { not: spell(filter) } : spell(filter)),
    timeRange: isOld ? OLD : undefined,
  };
}

function documentOf(source) {
  const { table, name } = source;
  const [variable, argument] = table.hasVersions ? ['$timeRange: TimeRange', 'timeRange: $timeRange'] : ['', ''];
  return `query (
    $key: ${typeName(source)}KeyCondition, $filter: ${typeName(table)}Filter, $direction: Direction, $first: Int, $after: String,
    $merge: Boolean, $count: Boolean!, ${NODE_VARIABLES} ${variable}
  ) {
    page: ${name}(key: $key, filter: $filter, direction: $direction, first: $first, after: $after, merge: $merge ${argument}) {
      nodes { ${nodeSelection(table)} }
      pageInfo { hasNextPage endCursor }
      totalCount @include(if: $count)
    }
  }`;
}

/**
 * The `rows` that match a query, and the codes that it may be refused with. It `mustFail` if an answer would tell the
 * caller of more than they may see.
 */
export function expectationOf(caller, source, { given, bound, filter, isOld }, aggregated = []) {
  const { table } = source;
  const range = rangeOf(caller, source, given);
  const inRange = range.rows.filter(({ values }) => holds(bound, values));
  const named = [...Object.keys(given), ...(bound ? [bound.column] : [])];
  const tested = [...source.key.map(({ name }) => name), ...named, ...aggregated, ...(filter ? [filter.column] : [])];
  const matches = inRange.filter((row) => holds(filter, valuesAt(table, row, isOld)));
  // A filter on a leading key column narrows the range too.
  const reached = sourcesOf(source.key).includes(filter?.column) ? matches : inRange;
  const isBlind = reached.some(({ values }) => tested.some((column) => !seesColumn(caller, table, values, column)));
  const isProved = tested.every((column) => provesColumn(caller, source, given, column));
  const skipsColumn = (rule) => {
    const { used, next } = leadingPart(publicKeyOf(source), [...Object.keys(given), ...testedBy(rule)]);
    return (
      Object.keys(given).some((column) => !used.includes(column)) ||
      (bound && bound.column !== next && !testedBy(rule).includes(bound.column))
    );
  };
  const mayFailWith = [
    ...(range.isRefused || !isProved ? REFUSALS : []),
    ...(liveRules(caller, table).some(skipsColumn) && skipsColumn({}) ? ['BAD_USER_INPUT'] : []),
  ];
  const rows = matches.filter((row) => !isOld || hasOldVersion(caller, table, row));
  return { rows, mayFailWith, mustFail: range.isRefused || isBlind, rules: range.rules, tested };
}

/** Walks a random query to its end, now and then from any row's cursor, and asserts that the rows are the oracle's. */
export async function checkConnection(random, world, caller, source) {
  const { table } = source;
  const query = randomQuery(random, caller, source);
  const { rows, mayFailWith, mustFail, rules, tested } = expectationOf(caller, source, query);
  const selection = randomSelection(random);
  const sign = random.pick([1, -1]);
  const start = random.chance(0.2) ? random.pick(table.rows.filter(({ cursors }) => cursors[source.name])) : undefined;
  const variables = {
    ...variablesOf(query),
    ...selection,
    direction: sign > 0 ? 'FORWARD' : 'BACKWARD',
    first: random.pick([2, 5, 30]),
    after: start?.cursors[source.name],
    merge: !query.isOld && random.chance(0.3),
    count: random.chance(0.5),
  };

  const nodes = [];
  let totalCount = null;
  for (let hasNextPage = true; hasNextPage; variables.count = false) {
    const answer = await world.send(caller, documentOf(source), variables);
    const page = answer.data?.page;
    if (!page) {
      const [code] = codesOf(answer);
      const isForeignCursor =
        code === 'BAD_CURSOR' && start && !rangeOf(caller, source, query.given).rows.includes(start);
      assert.ok(nodes.length === 0 && (isForeignCursor || mayFailWith.includes(code)), `Refused with ${code}.`);
      return world.count(isForeignCursor ? 'refused cursors' : 'refused connections');
    }
    assert.ok(!mustFail, 'This must be refused.');
    checkErrors(caller, table, answer, rows);
    nodes.push(...page.nodes.map((node) => withEmptyRelations(table, node)));
    if (variables.count) totalCount = page.totalCount ?? -1;
    ({ hasNextPage, endCursor: variables.after } = page.pageInfo);
  }

  // An old version of a column with a rule keeps its row only where the rule is proved for the whole range.
  const isCertain = (row) => !query.isOld || row.old.tag !== undefined;
  const placeOf = (row) => nodes.findIndex(({ tag }) => tag === row.values.tag);
  // The order of a merge is the paging model's concern. Here only its rows are.
  const ordered = variables.merge
    ? rows.filter((row) => !start || placeOf(row) >= 0).sort((one, other) => placeOf(one) - placeOf(other))
    : (sign > 0 ? rows : rows.toReversed()).filter((row) => !start || sign * compareRows(source, row, start) > 0);
  const expected = ordered.map((row) => ({ row, node: expectedNode(caller, table, row, selection, query.isOld) }));
  const delivered = [];
  for (const { row, node } of expected) {
    if (isCertain(row) || isDeepStrictEqual(node, nodes[delivered.length])) delivered.push(node);
  }
  assert.deepEqual(nodes, delivered);
  if (totalCount !== null)
    assert.ok(rows.filter(isCertain).length <= totalCount && totalCount <= rows.length, 'The count is wrong.');

  const shown = rows.filter((row) => placeOf(row) >= 0);
  countCases(world, 'walks', caller, table, { rules, shown, asked: namedRows(table.rows, query.given) });
  if (nodes.length === 0) return;
  world.count(source.name === table.name ? 'table walks' : 'index walks');
  if (rules.some(({ via }) => via)) world.count('walks under via');
  if (rules.length > 1) world.count('walks under several rules');
  if (source.key[0].template) world.count('walks of a derived key');
  if (tested.some((column) => guardsOf(table, column).length > 0)) world.count('walks that test a column with a rule');
  if (variables.merge) world.count('merged walks');
  if (query.isOld) world.count('walks of old versions');
}
