// Times everything besides the plain page, on a small and a large input. See `tsx bench/breadth.ts --help`.
import { PROCESS_CASES } from './breadth/process-cases.js';
import { RANGE_CASES } from './breadth/range-cases.js';
import { REQUEST_CASES } from './breadth/request-cases.js';
import {
  seedDerivedKeys,
  seedDocuments,
  seedManyTables,
  seedPassages,
  seedVersions,
  seedWide,
} from './breadth/tables.js';
import { benchCommand, type CommonFlags, choiceOption, paceOf } from './harness/flags.js';
import { figure, printHeading, printRow, times } from './harness/report.js';
import { seedSearch, seedShop } from './harness/shop.js';
import { startUpstream } from './harness/upstream.js';

const CASES = { ...REQUEST_CASES, ...PROCESS_CASES, ...RANGE_CASES };

const flags = benchCommand('Compares each case with a peer, with our plain page, or with a smaller input.')
  .addOption(choiceOption('cases', Object.keys(CASES)))
  .parse()
  .opts<CommonFlags & { cases: string[] }>();
const pace = paceOf(flags, { warmUpMs: 5000, rounds: 3, roundMs: 600 });

const upstream = await startUpstream(
  seedShop,
  seedSearch,
  seedWide,
  seedVersions,
  seedDocuments,
  seedDerivedKeys,
  seedPassages,
);
const fullInstance = await startUpstream(seedManyTables);
printHeading(['Case', 'Input', 'Unit', 'Ours', 'Against', 'Theirs', 'Ours / theirs']);

for (const [name, run] of Object.entries(CASES)) {
  if (!flags.cases.includes(name)) continue;
  let profiles = 0;
  const nextProfileFile = (): string | undefined => (flags.profile ? `${name}-${++profiles}.cpuprofile` : undefined);
  for await (const { input, unit, ours, against, theirs } of run({ upstream, fullInstance, pace, nextProfileFile })) {
    printRow([name, input, unit, figure(ours), against, figure(theirs), times(ours / theirs)]);
  }
}

console.log('\nLower is better.');
await Promise.all([upstream.stop(), fullInstance.stop()]);
