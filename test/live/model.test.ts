// The long mode: LIVE_MODEL_WORLDS=100 npx vitest run test/live/model. LIVE_MODEL_SEED is the first world's seed.
// A seed fixes the tables, rules, callers and steps. How they interleave is left to the machine.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { casesOf } from '../access/model/cases.js';
import { isServed } from '../access/model/oracle.js';
import { configOf } from '../access/model/rules.js';
import { startWorld } from '../access/model/world.js';
import { serveForTest } from '../graph/support.js';
import { times } from '../paging/model/values.js';
import { FAULTS } from '../server/fault-proxy.js';
import { JWT } from '../server/shop.js';
import { startWriteFaults } from '../support/write-faults.js';
import { Reader } from './model/reader.js';
import { writerTo } from './model/writer.js';

const { LIVE_MODEL_WORLDS: WORLDS, LIVE_MODEL_SEED: FIRST_SEED } = process.env;
// A world is slow and has few rules that fit its lists, so the default ones are chosen to hold every kind between them.
const SEEDS = WORLDS || FIRST_SEED ? times(Number(WORLDS ?? 4), (at) => Number(FIRST_SEED ?? 1) + at) : [1, 16, 22];
const READERS = 10;
const STEPS = 50;
const MEMBERSHIP_ROUNDS = 3;
const READS = ['DescribeStream', 'GetShardIterator', 'GetStreamRecord', 'BatchGetRow', 'GetRow'];
const { silence: _, ...QUICK_FAULTS } = FAULTS;

const isLive = (table) => table.root && isServed(table.sources[0]);
const skip = (ms) => vi.setSystemTime(Date.now() + ms);

afterEach(() => vi.useRealTimers());

/** Some of Tablestore's answers to both fail. The first tries such calls again, and the second gives up at once. */
async function startReplicas(seed, { instance, tables }) {
  for (const { name } of tables) await instance.client.updateTable(name, { stream: { expirationHours: 1 } });
  skip(60_000);
  const config = {
    tables: Object.fromEntries(tables.map((table) => [table.name, { ...configOf(table), live: isLive(table) }])),
    auth: { jwt: JWT },
    limits: { capacityUnits: 1_000_000, timeoutMs: 600_000 },
  };
  const proxy = await startWriteFaults(instance.local);
  const start = (maxAttempts) =>
    serveForTest(instance, { config, client: { ...proxy.clientOptions, maxAttempts, timeoutMs: 600_000 } });
  const replicas = [await start(undefined), await start(1)];
  const dice = new Random(seed * 7919);
  const fail = (call) => dice.pick(Object.values(QUICK_FAULTS))(call);
  return {
    replicas,
    proxy,
    startFaults: () => proxy.inject(fail, { operations: READS, when: () => dice.chance(0.05) }),
  };
}

/** Ends the faults, waits until every reader holds what a fresh query gives, and disconnects them. */
async function checkSettled(world, readers) {
  world.proxy.clear();

  const pages = await Promise.all(readers.map(async (reader) => (await reader.freshPage()).edges ?? []));
  const isSettled = (reader, at) =>
    reader.isOpen && reader.reset !== 'due' && isDeepStrictEqual(reader.held, pages[at]);
  const giveUpAt = performance.now() + 25_000;
  // The wait after the last look is for an event that would undo it.
  for (let looks = 0; looks < 3 && performance.now() < giveUpAt; await sleep(100)) {
    for (const { failure } of readers) if (failure) throw failure;
    looks = readers.every(isSettled) ? looks + 1 : 0;
  }
  for (const [at, reader] of readers.entries()) {
    assert.deepEqual(
      reader.held,
      pages[at],
      `A reader of ${JSON.stringify(reader.variables)} differs from a fresh query.`,
    );
    assert.ok(reader.isOpen, 'A subscription never opened.');
    assert.notEqual(reader.reset, 'due', 'No RESET came for a change of membership.');
    reader.countWithheld();
    reader.drop();
  }
}

/** Changes the rows that `via` reads while no reader is connected. Some readers have only just read their page. */
async function checkMemberships(world, table, writeSome) {
  // Readers draw numbers whenever an outage ends them. With numbers of its own, a seed fixes these callers and changes.
  const random = new Random(world.seed * 104_729);
  const candidates = times(4 * READERS, () => new Reader(new Random(random.between(1, 1e9)), world, table));
  const readers = candidates.filter(({ isUnderVia }) => isUnderVia).slice(0, READERS);
  const writers = table.checkedRelations.map(({ target }) => writerTo(random, world.instance.local, target));
  for (let round = 0; round < MEMBERSHIP_ROUNDS && readers.length > 0; round++) {
    for (const reader of readers) if (round === 0 || random.chance(0.2)) await reader.readPage();
    await writeSome();
    const columns = readers.map(({ visibleColumns }) => visibleColumns);
    // Most writes change nobody's rights, so they go on until some have.
    const affected = () => readers.filter((reader) => reader.resetSincePage() === 'due').length;
    for (let left = 30; left > 0 && affected() < 3; left--) await random.pick(writers)();
    await Promise.all(readers.map((reader, at) => reader.noteMemberships(columns[at])));
    await writeSome();
    world.startFaults();
    for (const reader of readers) reader.connect();
    await writeSome();
    await checkSettled(world, readers);
  }
}

/** The rows that the table's `via` rules read stay as they are while any reader is connected. */
async function checkTable(random, world, table) {
  const writeSome = writerTo(random, world.instance.local, table);
  const readers = times(READERS, () => new Reader(random, world, table));
  const start = async (reader) => {
    await reader.readPage();
    if (random.chance(0.5)) await writeSome();
  };
  world.startFaults();
  for (let step = 0; step < STEPS; step++) {
    await writeSome();
    // A `since` lies some seconds back, and without these leaps every resume would replay the whole test.
    if (random.chance(0.3)) skip(random.pick([1000, 6000, 12_000]));
    if (random.chance(0.3)) await sleep(random.pick([10, 120]));
    const reader = random.pick(readers);
    if (reader.refusal === undefined) await start(reader);
    if (!reader.results) reader.connect();
    else if (reader.isOpen || random.chance(0.5)) {
      reader.drop();
      world.count('drops');
    }
  }
  for (const reader of readers) {
    if (reader.refusal === undefined) await start(reader);
    if (!reader.results) reader.connect();
  }
  await checkSettled(world, readers);
  await checkMemberships(world, table, writeSome);

  const [{ id }] = await world.instance.client.listStreams(table.name);
  if ((await world.instance.client.describeStream(id)).shards.length > 1) world.count('streams that split');
}

describe('live lists of random callers, under random writes, drops, splits, faults and changes of membership', () => {
  const counts = new Map();

  it.each(SEEDS)(
    'end as a fresh query gives them, and hear only of what is theirs, in world %i',
    async (seed) => {
      vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
      const random = new Random(seed * 1_000_003);
      const world = await startWorld(random, { awkward: seed, counts });
      Object.assign(world, { seed }, await startReplicas(seed, world));
      // Later tables have more rules with `via`.
      for (const table of world.tables.filter(isLive).slice(-2)) {
        await checkTable(random, world, table).catch((error) => {
          error.message += `\nThe table: ${table.name} ${JSON.stringify(configOf(table))}`;
          throw error;
        });
      }
      counts.set('failed calls', (counts.get('failed calls') ?? 0) + world.proxy.injected);
    },
    120_000,
  );

  it('has sent nearly every row as one write left it', () => {
    const upserts = counts.get('UPSERT over SSE') + counts.get('UPSERT over WebSocket');
    expect(counts.get('rows of no one version') ?? 0).toBeLessThan(upserts / 10);
  });

  it.each([
    ['UPSERT over SSE', 30],
    ['UPSERT over WebSocket', 30],
    ['REMOVE over SSE', 20],
    ['REMOVE over WebSocket', 20],
    ['events under via', 20],
    ['memberships that changed while disconnected', 3],
    ['memberships that changed after the page', 3],
    ['resumes under via with the same memberships', 10],
    ['drops', 30],
    ['refusals', 1],
    ['streams that split', 3],
    ['failed calls', 10],
    ...casesOf('events', 2, { hasBooleans: false }),
  ])('has met enough: %s', (what, least) => {
    expect(counts.get(what)).toBeGreaterThanOrEqual(least);
  });
});
