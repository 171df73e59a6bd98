import { describe, expect, it } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { checkRankedSearch, checkSearchWalk, startSearchWorld } from './model/search.js';
import { times } from './model/values.js';

// PAGING_MODEL_WORLDS and PAGING_MODEL_SEED work as in model.test.ts.
const WORLDS = Number(process.env.PAGING_MODEL_WORLDS ?? 4);
const FIRST_SEED = Number(process.env.PAGING_MODEL_SEED ?? 1);
const WALKS_PER_WORLD = 25;
const RANKED_PER_WORLD = 10;
const INDEXED_KEYS = [['p', 'n'], [], ['p', 'n'], ['p']];

describe('random walks of a search index, against a sorted array', () => {
  const counts = new Map();

  const worlds = times(WORLDS, (at) => FIRST_SEED + at).map((seed) => [seed, seed % 3 === 0 ? 'normal' : 'awkward']);
  it.each(worlds)('gives exactly the expected pages in world %i, on the %s server', async (seed, mode) => {
    const random = new Random(seed * 1_000_003);
    const awkward = mode === 'awkward' ? seed : undefined;
    const world = await startSearchWorld(random, { awkward, indexedKey: INDEXED_KEYS[seed % 4], counts });
    try {
      for (let walk = 0; walk < WALKS_PER_WORLD; walk++) await checkSearchWalk(random, world);
      for (let walk = 0; walk < RANKED_PER_WORLD; walk++) await checkRankedSearch(random, world);
    } catch (error) {
      error.message += `\nThe last request: ${JSON.stringify(world.last)}`;
      throw error;
    }
  });

  it.each([
    ['first pages with the key indexed', 20],
    ['last pages with the key indexed', 20],
    ['first pages with the key not indexed', 20],
    ['last pages with the key not indexed', 20],
    ['pages above 100 rows', 10],
    ['filters held to a range', 20],
    ['"after" with "before"', 5],
    ['offsets', 3],
    ['nearest rows among more matches', 10],
    ['walks for ALL of several words', 3],
    ['walks for ANY of several words', 3],
    ['budget stops', 3],
    ['writes between pages', 10],
  ])('has met enough %s', (what, least) => {
    expect(counts.get(what)).toBeGreaterThanOrEqual(least);
  });
});
