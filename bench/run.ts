// Compares the built gateway with two hand-written ones on the official SDK. See `npm run bench -- --help`.
import { benchCommand, type CommonFlags, choiceOption, paceOf } from './harness/flags.js';
import { type Figures, measure } from './harness/measure.js';
import { figure, geometricMean, printHeading, printRow, times } from './harness/report.js';
import { SERVERS, type ServerName } from './harness/servers.js';
import { FROM, nestedPages, nodesOf, pages, plainPages, seedShop, shopServer } from './harness/shop.js';
import { startUpstream } from './harness/upstream.js';

const WORKLOADS = {
  page20: { title: '20 rows, 10 fields, with cursors', requests: plainPages(20) },
  page100: { title: '100 rows', requests: plainPages(100) },
  page1000: { title: '1,000 rows', requests: plainPages(1000) },
  narrow: {
    title: '100 rows, 2 fields',
    requests: pages(`orders(first: $size, ${FROM}) ${nodesOf('orderId status')}`, 100),
  },
  nested: { title: '20 users with 5 orders each', requests: nestedPages(20) },
};

const flags = benchCommand('Measures each server under each workload, in alternating rounds.')
  .addOption(choiceOption('workloads', Object.keys(WORKLOADS)))
  .addOption(choiceOption('servers', Object.keys(SERVERS)))
  .option('--tuned-peers', 'give the peers the V8 setting that "serve" gives itself')
  .parse()
  .opts<CommonFlags & { workloads: (keyof typeof WORKLOADS)[]; servers: ServerName[]; tunedPeers?: boolean }>();
const pace = paceOf(flags, { warmUpMs: 7000, rounds: 5, roundMs: 900 });

/** How many times the gateway's CPU the faster peer takes. Undefined unless both ran. */
function leadOf(results: Figures[]): number | undefined {
  const ours = results[flags.servers.indexOf('gateway')];
  const peers = results.filter((figures) => figures !== ours);
  return ours && peers.length > 0 ? Math.min(...peers.map(({ cpuMs }) => cpuMs)) / ours.cpuMs : undefined;
}

const upstream = await startUpstream(seedShop);
const leads: number[] = [];
printHeading([
  'Workload',
  'Server',
  'CPU ms/request',
  'Requests/s',
  'p50 ms',
  'p99 ms',
  'Peak MiB',
  'Upstream calls',
  "Faster peer's CPU / ours",
]);

for (const workload of flags.workloads) {
  const { title, requests } = WORKLOADS[workload];
  const contestants = flags.servers.map((name) => ({
    server: { ...shopServer(name), nodeFlags: flags.tunedPeers ? ['--no-allocation-site-pretenuring'] : [] },
    requests,
    profileFile: flags.profile && name === 'gateway' ? `${workload}.cpuprofile` : undefined,
  }));
  const results = await measure(upstream, contestants, pace);
  const lead = leadOf(results);
  if (lead) leads.push(lead);
  for (const [index, name] of flags.servers.entries()) {
    const { cpuMs, requestsPerSecond, p50Ms, p99Ms, peakRssBytes, calls } = results[index] as Figures;
    printRow([
      index === 0 ? title : '',
      SERVERS[name].title,
      ...[cpuMs, requestsPerSecond, p50Ms, p99Ms, peakRssBytes / 2 ** 20, calls].map(figure),
      name === 'gateway' && lead ? `**${times(lead)}**` : '',
    ]);
  }
}

if (leads.length > 0) {
  console.log(`\nGeometric mean: **${times(geometricMean(leads))}**. Lowest: ${times(Math.min(...leads))}.`);
}
console.log(`\n${pace.concurrency} requests in flight; the median of ${pace.rounds} rounds of ${pace.roundMs} ms.`);
await upstream.stop();
