import { describe, expect, it } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { times } from '../paging/model/values.js';
import { casesOf } from './model/cases.js';
import { addSearchIndex, checkSearch, withSearch } from './model/check-search.js';
import { configOf } from './model/rules.js';
import { startWorld } from './model/world.js';

// ACCESS_MODEL_WORLDS and ACCESS_MODEL_SEED work as in model.test.ts.
const WORLDS = Number(process.env.ACCESS_MODEL_WORLDS ?? 6);
const FIRST_SEED = Number(process.env.ACCESS_MODEL_SEED ?? 1);
const SEARCHES_PER_WORLD = 70;

describe('random callers of search indexes, against an oracle', () => {
  const counts = new Map();

  const worlds = times(WORLDS, (at) => FIRST_SEED + at).map((seed) => [seed, seed % 2 === 0 ? 'normal' : 'awkward']);
  it.each(worlds)('shows exactly what each may see in world %i, on the %s server', async (seed, mode) => {
    const random = new Random(seed * 1_000_003);
    const world = await startWorld(random, {
      awkward: mode === 'awkward' ? seed : undefined,
      counts,
      prepare: (table, client) => addSearchIndex(random, table, client),
      configure: withSearch,
    });
    // Ranked searches have choices of their own, so that a change to them leaves the other searches as they are.
    world.rankingRandom = new Random(seed * 7919);
    const roots = world.served.gateway.schema.getQueryType().getFields();
    for (const { name, root } of world.tables) expect(`${name}Search` in roots).toBe(root);
    const tables = world.tables.filter(({ root }) => root);
    for (let left = SEARCHES_PER_WORLD; left > 0; left--) {
      const table = random.pick(tables);
      await checkSearch(random, world, random.pick(world.callers), table).catch((error) => {
        const details = [world.last, configOf(table), table.indexed].map((one) => JSON.stringify(one));
        error.message += `\nThe last request, its table's config and the indexed columns:\n${details.join('\n')}`;
        throw error;
      });
    }
  });

  it.each([
    ['walks', 40],
    ['walks under via', 10],
    ['walks under several rules', 5],
    ['walks that test a column with a rule', 3],
    ['highlights', 5],
    ['words in a closed column', 1],
    ['refused searches', 30],
    ['refused groups', 5],
    ['searches for any word', 20],
    ['nearest rows of a part of the table', 20],
    ['refused vectors', 3],
    ...casesOf('searches', 3),
  ])('has met enough %s', (what, least) => {
    expect(counts.get(what)).toBeGreaterThanOrEqual(least);
  });
});
