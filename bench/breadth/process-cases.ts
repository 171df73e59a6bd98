// Cases that time a start, a client or a chain of calls.
import { join } from 'node:path';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { startLocalTablestore } from '../../src/local/index.js';
import { Child, SERVER_NODE } from '../harness/child.js';
import { Load, type Requests, VARIANTS } from '../harness/load.js';
import { interleave, withEntrants } from '../harness/measure.js';
import { median } from '../harness/report.js';
import { SERVERS, type ServerSpec, scratchFolder, startServer } from '../harness/servers.js';
import { nestedPages, plainPages, SHOP_TABLES, seedShop, shopServer } from '../harness/shop.js';
import { seed } from '../harness/upstream.js';
import { type Bench, type Case, type Comparison, counted, onFullInstance } from './comparison.js';
import { gatewayOverMany, MANY_TABLES } from './tables.js';

type Task = () => Promise<number>;

const UPSTREAM_DELAY_MS = 5;

async function medians({ pace }: Bench, ...tasks: [Task, Task]): Promise<Pick<Comparison, 'ours' | 'theirs'>> {
  const [ours, theirs] = (await interleave(tasks, pace.rounds)).map(median) as [number, number];
  return { ours, theirs };
}

function job({ upstream }: Bench, name: string, argument: object = {}): Task {
  return () => {
    const args = [name, JSON.stringify(argument)];
    const child = new Child(new URL('jobs.js', import.meta.url), args, {
      execPath: SERVER_NODE,
      env: upstream.environment,
    });
    return child.nextResult<number>().finally(() => child.stop());
  };
}

/** From the launch of a server to its first answer. */
function startUp({ upstream }: Bench, spec: ServerSpec, requests: Requests): Task {
  return async () => {
    const { origin, child, launchedAt } = await startServer(spec, upstream);
    const load = new Load(origin, requests);
    await load.next();
    const elapsedMs = performance.now() - launchedAt;
    await load.close();
    await child.stop();
    return elapsedMs;
  };
}

/** The shortest chain of several requests: a pause of the machine can lengthen one, and nothing can shorten it. */
function roundTripsOf({ upstream }: Bench, requests: Requests): Promise<number> {
  return withEntrants(upstream, [{ server: shopServer('gateway'), requests }], async ([entrant]) => {
    const chains: number[] = [];
    await upstream.setDelay(UPSTREAM_DELAY_MS);
    while (chains.length < 2 * VARIANTS) {
      await upstream.takeCounts();
      await entrant?.load.next();
      chains.push((await upstream.takeCounts()).roundTrips);
    }
    await upstream.setDelay(0);
    return Math.min(...chains);
  });
}

export const PROCESS_CASES: Record<string, Case> = {
  async *'start-up'(bench) {
    const page = plainPages(20);
    const few = startUp(bench, { name: 'gateway', config: { tables: { ...SHOP_TABLES, wide: {} } } }, page);
    const many = startUp(onFullInstance(bench), gatewayOverMany(MANY_TABLES), () => ({
      query: '{ table0(first: 20) { nodes { userId string0 } } }',
    }));
    for (const [tables, gateway, peer] of [
      [3, few, 'yoga'],
      [3, few, 'mercurius'],
      [MANY_TABLES, many, 'yoga'],
    ] as const) {
      const figures = await medians(bench, gateway, startUp(bench, { name: peer }, page));
      yield { input: counted(tables, 'table'), unit: 'ms', against: `${SERVERS[peer].title}, 3 tables`, ...figures };
    }
  },

  async *schema(bench) {
    const build = (count: number): Task => job(onFullInstance(bench), 'createGateway', gatewayOverMany(count).config);
    const figures = await medians(bench, build(MANY_TABLES), build(6));
    yield { input: `${MANY_TABLES} tables of 32 columns`, unit: 'ms', against: 'ours with 6 tables', ...figures };
  },

  async *local(bench) {
    const data = join(scratchFolder, 'data');
    const local = await startLocalTablestore({ data });
    await seed(local, [seedShop]);
    await local.close();
    for (const [input, options] of Object.entries({ 'empty, in memory': {}, 'a folder of 10,000 orders': { data } })) {
      const figures = await medians(bench, job(bench, 'startLocalTablestore', options), job(bench, 'startBareServer'));
      yield { input, unit: 'ms', against: 'a bare Node http server', ...figures };
    }
  },

  async *client(bench) {
    for (const rows of [100, 10_000]) {
      const options = { ...bench.pace, rows };
      const figures = await medians(bench, job(bench, 'iterateRange', options), job(bench, 'sdkGetRange', options));
      yield { input: counted(rows, 'row'), unit: 'CPU ms', against: "the SDK's getRange", ...figures };
    }
  },

  async *'round-trips'(bench) {
    const labels = { unit: 'round trips', against: 'the fewest that limits.concurrency allows' };
    for (const rows of [20, 1000]) {
      yield { input: counted(rows, 'row'), ours: await roundTripsOf(bench, plainPages(rows)), theirs: 1, ...labels };
    }
    for (const users of [20, 200]) {
      const ours = await roundTripsOf(bench, nestedPages(users));
      const theirs = 1 + Math.ceil(users / DEFAULT_LIMITS.concurrency);
      yield { input: `${users} users with 5 orders each`, ours, theirs, ...labels };
    }
  },
};
