import assert from 'node:assert/strict';
import { countCases } from './cases.js';
import {
  checkErrors,
  codesOf,
  expectedNode,
  NODE_VARIABLES,
  nodeSelection,
  REFUSALS,
  randomSelection,
  toJson,
  withEmptyRelations,
} from './nodes.js';
import { claimsRefuse, hasOldVersion, liveRules, passes } from './oracle.js';
import { OLD_TIMESTAMP, sourcesOf, VALUES } from './tables.js';

export const OLD = { end: OLD_TIMESTAMP + 1 };

/** Asks for a row by key, which may not exist, and asserts that the answer is the oracle's. */
export async function checkByKey(random, world, caller, table) {
  const fields = sourcesOf(table.key);
  const key = Object.fromEntries(fields.map((name) => [name, random.pick(VALUES[name])]));
  const [rule, other] = liveRules(caller, table);
  const own = !other && fields.includes(rule?.column) ? caller.claims[rule.claim] : [];
  const leftOut = own.length === 1 && !rule.match?.[rule.column] && random.chance(0.5) ? rule.column : undefined;
  if (leftOut) [key[leftOut]] = own;
  const found = table.rows.find(({ values }) => fields.every((name) => values[name] === key[name]));
  const isOld = table.hasVersions && random.chance(0.3);
  const selection = randomSelection(random);
  const scalarOf = (name) => (name === 't' ? 'DateTime' : typeof key[name] === 'bigint' ? 'BigInt' : 'String');
  const types = [
    ...fields.filter((name) => name !== leftOut).map((name) => [name, `${scalarOf(name)}!`]),
    ...(table.hasVersions ? [['timeRange', 'TimeRange']] : []),
  ];
  const answer = await world.send(
    caller,
    `query (${types.map(([name, type]) => `$${name}: ${type}`)} ${NODE_VARIABLES}) {
      row: ${table.name}ByKey${types.length > 0 ? `(${types.map(([name]) => `${name}: $${name}`)})` : ''} { ${nodeSelection(table)} }
    }`,
    {
      ...Object.fromEntries(fields.map((name) => [name, toJson(name, key[name])])),
      ...selection,
      ...(isOld && { timeRange: OLD }),
    },
  );

  if (claimsRefuse(caller, liveRules(caller, table), key)) {
    assert.equal(answer.data.row, null);
    assert.ok(REFUSALS.includes(codesOf(answer)[0]), 'The claims refuse this key.');
    return world.count('refused keys');
  }
  const isThere = found && (!isOld || hasOldVersion(caller, table, found));
  const row = isThere && passes(caller, table, found.values) ? found : undefined;
  checkErrors(caller, table, answer, row ? [row] : []);
  assert.deepEqual(
    withEmptyRelations(table, answer.data.row),
    row ? expectedNode(caller, table, row, selection, isOld) : null,
  );
  if (found) world.count(row ? 'rows by key' : 'rows by key that are null');
  if (row && leftOut) world.count('rows by a key that a claim fills in');
  if (found) countCases(world, 'rows', caller, table, { shown: row ? [row] : [], asked: [found] });
}

/** Asks for every row of a table by its id. */
export async function checkIds(random, world, caller, table) {
  const selection = randomSelection(random);
  const answer = await world.send(
    caller,
    `query ($ids: [ID!]!, ${NODE_VARIABLES}) { nodes(ids: $ids) { ${nodeSelection(table)} } }`,
    { ids: table.rows.map(({ id }) => id), ...selection },
  );
  const rows = table.rows.filter(({ values }) => table.root && passes(caller, table, values));
  assert.deepEqual(
    answer.data.nodes.map((node) => withEmptyRelations(table, node)),
    table.rows.map((row) => (rows.includes(row) ? expectedNode(caller, table, row, selection) : null)),
  );
  if (liveRules(caller, table).length > 0) checkErrors(caller, table, answer, rows);
  if (rows.length > 0 && rows.length < table.rows.length) world.count('lists of ids that are partly null');
  if (table.root) countCases(world, 'rows', caller, table, { shown: rows, asked: table.rows });
}
