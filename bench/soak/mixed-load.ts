import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { Random } from '../../src/cli/sample/random.js';
import { FAULTS, pass, startFaultProxy } from '../../test/server/fault-proxy.js';
import { environmentFor, GUARDED, SECRET, startShop } from '../../test/server/shop.js';
import { figure, median, printHeading, printRow } from '../harness/report.js';
import { MB, startGatewayProcess } from './gateway.js';
import { type Caller, JOBS, judge, newIdentity } from './workload.js';

const HEAP_MB = 256;
const CALLERS = 16;
const MAX_JOBS = 2_000_000;
const JOBS_PER_TOKEN = 3;
const SAMPLES = 20;
const FAULT_SHARE = 0.1;
// Silence holds a caller up for a second, so more of it would leave the gateway idle.
const SILENCE_SHARE = 0.001;
const OUTAGE = { everyMs: 30_000, lastsMs: 500 };
const MIN_RIGHT_SHARE = 0.9;
const MAX_GROWTH_MB = { live: 8, rss: 48 };

/** Mixed load with faults. Gives what went wrong: a wrong answer, or memory that grew. */
export async function runMixedLoad(seconds: number): Promise<string[]> {
  const problems: string[] = [];
  const report = (problem: string): void => void (problems.length < 10 && problems.push(problem.slice(0, 1000)));

  const shop = await startShop({ awkward: 1 });
  const proxy = await startFaultProxy(shop.local.endpoint);
  // The limit for each caller is never reached.
  const config = { ...GUARDED, limits: { timeoutMs: 5000, capacityUnitsPerMinute: 1e9 } };
  const gateway = await startGatewayProcess(
    { config, environment: environmentFor(proxy.endpoint), heapMb: HEAP_MB },
    (line) => {
      if ([SECRET, 'eyJ', 'private note', 'name of', '"stack"'].some((text) => line.includes(text)))
        report(`Logged: ${line}`);
    },
  );
  const pool = new Pool(new URL(gateway.url).origin, { headersTimeout: 30_000, bodyTimeout: 30_000 });
  const random = new Random(1);
  const startedAt = Date.now();
  const counts = { right: 0, failed: 0, wrong: 0, faults: 0, jobs: 0 };
  let isRunning = true;

  const { silence, ...quickFaults } = FAULTS;
  proxy.answer = (call) => {
    const isOutage = (Date.now() - startedAt) % OUTAGE.everyMs > OUTAGE.everyMs - OUTAGE.lastsMs;
    if (!isOutage && !random.chance(FAULT_SHARE)) return pass(call);
    counts.faults++;
    return (random.chance(SILENCE_SHARE / FAULT_SHARE) ? silence : random.pick(Object.values(quickFaults)))(call);
  };

  async function newCaller(): Promise<Caller> {
    const { users, headers } = await newIdentity(random, counts.jobs);
    const post = async (query: string, variables: object, signal?: AbortSignal): Promise<string> => {
      const request = { path: '/graphql', method: 'POST', body: JSON.stringify({ query, variables }), signal };
      return (
        await pool.request({ ...request, headers: { 'content-type': 'application/json', ...headers } })
      ).body.text();
    };
    return {
      users,
      async ask(query, variables, expected) {
        const text = await post(query, variables);
        const answer = JSON.parse(text);
        // A cursor is opaque, so it is the next page that checks it.
        const pageInfo = answer.data?.orders?.pageInfo ?? {};
        const { endCursor } = pageInfo;
        delete pageInfo.endCursor;
        const outcome = judge(answer, expected);
        counts[outcome]++;
        if (outcome === 'wrong') report(`Wrong: ${query.slice(0, 300)} ${JSON.stringify(variables)} gave ${text}`);
        return endCursor;
      },
      abandon: async (query) =>
        void (await Promise.allSettled([post(query, {}, AbortSignal.timeout(random.between(1, 20)))])),
    };
  }

  async function work(): Promise<void> {
    while (isRunning && counts.jobs < MAX_JOBS) {
      const caller = await newCaller();
      for (let job = 0; job < JOBS_PER_TOKEN; job++) await random.pick(JOBS)(caller, random, ++counts.jobs);
    }
  }

  const workers = Array.from({ length: CALLERS }, () => work().catch((error) => report(`No answer: ${error}`)));
  const samples: { live: number; rss: number }[] = [];
  printHeading(['Seconds', 'Right', 'Coded failures', 'Wrong', 'Faults injected', 'Live MB', 'RSS MB']);
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await sleep(Math.max(0, startedAt + (sample * seconds * 1000) / SAMPLES - Date.now()));
    shop.takeReads();
    const { liveBytes, rssBytes } = await gateway.memory();
    samples.push({ live: liveBytes / MB, rss: rssBytes / MB });
    const totals = [
      Math.round((Date.now() - startedAt) / 1000),
      counts.right,
      counts.failed,
      counts.wrong,
      counts.faults,
    ];
    printRow([...totals.map(String), figure(liveBytes / MB), figure(rssBytes / MB)]);
  }
  isRunning = false;
  await Promise.all(workers);
  await pool.close();
  const status = await gateway.stop();
  await Promise.all([proxy.close(), shop.close()]);

  console.log();
  for (const kind of ['live', 'rss'] as const) {
    // The first quarter is left out, since caches fill in it.
    const [early, late] = [1, 3].map((quarter) =>
      median(samples.slice((quarter * SAMPLES) / 4, ((quarter + 1) * SAMPLES) / 4).map((sample) => sample[kind])),
    ) as [number, number];
    console.log(`Median ${kind} memory: ${figure(early)} MB in the second quarter, ${figure(late)} MB in the last.`);
    if (late - early > MAX_GROWTH_MB[kind]) report(`Memory (${kind}) grew by more than ${MAX_GROWTH_MB[kind]} MB.`);
  }
  const rightShare = counts.right / (counts.right + counts.failed + counts.wrong);
  if (!(rightShare >= MIN_RIGHT_SHARE)) report(`Only ${figure(100 * rightShare)}% of the answers were whole.`);
  if (status !== 0) report(`The gateway exited with status ${status} on SIGTERM.`);
  return problems;
}
