// Compares the built gateway with two hand-written ones on the official SDK. See `npm run bench -- --help`.
import { benchCommand, type CommonFlags, choiceOption, paceOf } from './harness/flags.js';
import { SERVERS, type ServerName } from './harness/servers.js';
import { seedSearch, seedShop } from './harness/shop.js';
import { startUpstream } from './harness/upstream.js';
import { compareCpu, WORKLOADS } from './run/cpu.js';
import { compareLatency, QUERIES } from './run/latency.js';
import { buildCommit, type Rival } from './run/rivals.js';

interface Flags extends CommonFlags {
  runs: ('cpu' | 'latency')[];
  workloads: (keyof typeof WORKLOADS)[];
  queries: (keyof typeof QUERIES)[];
  servers: ServerName[];
  against?: string;
}

const flags = benchCommand(
  'Measures the CPU of each server under each workload, in alternating rounds. ' +
    'Then measures the latency of each query, with 2 ms and with 10 ms added to each upstream call.',
)
  .addOption(choiceOption('runs', ['cpu', 'latency']))
  .addOption(choiceOption('workloads', Object.keys(WORKLOADS)))
  .addOption(choiceOption('queries', Object.keys(QUERIES)))
  .addOption(choiceOption('servers', Object.keys(SERVERS)))
  .option('--against <commit>', "build that commit in a temporary folder, and run its gateway beside the checkout's")
  .parse()
  .opts<Flags>();

const rivals: Rival[] = flags.servers.map((name) => ({ name, title: SERVERS[name].title }));
if (flags.against) rivals.push(buildCommit(flags.against));

const upstream = await startUpstream(seedShop, seedSearch);
if (flags.runs.includes('cpu')) {
  const pace = paceOf(flags, { warmUpMs: 7000, rounds: 5, roundMs: 900 });
  await compareCpu(upstream, rivals, flags.workloads, { ...pace, writesProfiles: flags.profile });
}
if (flags.runs.includes('latency'))
  await compareLatency(upstream, rivals, flags.queries, paceOf(flags, { warmUpMs: 3000, rounds: 3, roundMs: 700 }));
await upstream.stop();
