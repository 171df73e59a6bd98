import assert from 'node:assert/strict';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { times } from '../paging/model/values.js';
import { casesOf } from './model/cases.js';
import { checkAggregates } from './model/check-aggregates.js';
import { checkConnection } from './model/check-connection.js';
import { checkByKey, checkIds } from './model/check-row.js';
import { fieldsOf, typeName } from './model/nodes.js';
import { isServed } from './model/oracle.js';
import { configOf } from './model/rules.js';
import { startWorld } from './model/world.js';

// The long mode: ACCESS_MODEL_WORLDS=200 npx vitest run test/access/model. ACCESS_MODEL_SEED is the first world's seed.
const WORLDS = Number(process.env.ACCESS_MODEL_WORLDS ?? 12);
const FIRST_SEED = Number(process.env.ACCESS_MODEL_SEED ?? 1);
const ROUNDS_PER_WORLD = 25;

function checkSchema({ served, tables }) {
  const { schema } = served.gateway;
  const roots = schema.getQueryType().getFields();
  for (const table of tables) {
    assert.equal(`${table.name}ByKey` in roots, table.root);
    for (const source of table.sources) assert.equal(source.name in roots, table.root && isServed(source), source.name);
    const rowFields = schema.getType(`${typeName(table)}Row`)?.getFields();
    for (const { name, hidden } of rowFields ? table.relations : []) assert.equal(name in rowFields, !hidden, name);
    for (const suffix of ['Row', 'Filter']) {
      const fields = Object.keys(schema.getType(typeName(table) + suffix)?.getFields() ?? {});
      const columns = fields.filter((name) => table.attributes.includes(name));
      assert.deepEqual(
        columns.filter((name) => !fieldsOf(table).includes(name)),
        [],
      );
    }
  }
}

async function checkRound(random, world) {
  const table = random.pick(world.tables);
  const caller = () => random.pick(world.callers);
  if (random.chance(0.4)) await checkIds(random, world, caller(), table);
  if (!table.root) return;
  await checkByKey(random, world, caller(), table);
  for (const source of table.sources.filter(isServed)) {
    for (let left = 2; left > 0; left--) await checkConnection(random, world, caller(), source);
    if (random.chance(0.5)) await checkAggregates(random, world, caller(), source);
  }
}

describe('random callers of random tables and rules, against an oracle', () => {
  const counts = new Map();

  const worlds = times(WORLDS, (at) => FIRST_SEED + at).map((seed) => [seed, seed % 2 === 0 ? 'normal' : 'awkward']);
  it.each(worlds)('shows exactly what each may see in world %i, on the %s server', async (seed, mode) => {
    // Neighbouring small seeds would begin alike.
    const random = new Random(seed * 1_000_003);
    const world = await startWorld(random, { awkward: mode === 'awkward' ? seed : undefined, counts });
    try {
      checkSchema(world);
      for (let round = 0; round < ROUNDS_PER_WORLD; round++) await checkRound(random, world);
    } catch (error) {
      const keyOf = ({ name, key }) => `${name} (${key.map(({ name }) => name)})`;
      const tables = world.tables.map(
        (table) => `${table.sources.map(keyOf).join(' ')} ${JSON.stringify(configOf(table))}`,
      );
      error.message += `\nThe last request: ${JSON.stringify(world.last)}\nThe tables:\n${tables.join('\n')}`;
      throw error;
    }
  });

  it.each([
    ['table walks', 50],
    ['index walks', 30],
    ['walks under via', 15],
    ['walks under several rules', 10],
    ['walks of a derived key', 30],
    ['walks that test a column with a rule', 5],
    ['walks of old versions', 3],
    ['merged walks', 15],
    ['aggregates', 20],
    ['refused aggregates of a column with a rule', 3],
    ['refused connections', 50],
    ['refused cursors', 1],
    ['refused keys', 20],
    ['rows by key', 20],
    ['rows by key that are null', 10],
    ['lists of ids that are partly null', 20],
    ['rows by a key that a claim fills in', 3],
    ...casesOf('rows', 3),
    ...casesOf('walks', 2, { hasBooleans: false }),
  ])('has met enough %s', (what, least) => {
    expect(counts.get(what)).toBeGreaterThanOrEqual(least);
  });
});
