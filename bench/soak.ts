import { Command, Option } from 'commander';
import { CROWD_CASES } from './soak/crowd-cases.js';
import { runHeavyLoads } from './soak/heavy-load.js';
import { LIVE_CASES } from './soak/live-cases.js';
import { runMixedLoad } from './soak/mixed-load.js';
import { READ_CASES } from './soak/read-cases.js';
import { RESUME_CASES } from './soak/resume-cases.js';
import { SCENARIOS } from './soak/scenarios.js';
import { runSpendingCases } from './soak/spending.js';
import { WRITE_CASES } from './soak/write-cases.js';

const SPENDING_CASES = { ...READ_CASES, ...LIVE_CASES, ...RESUME_CASES, ...CROWD_CASES, ...WRITE_CASES };
const PARTS = [...Object.keys(SCENARIOS), ...Object.keys(SPENDING_CASES), 'mixed'];

const command = new Command()
  .description(
    'Runs "serve" under heavy requests, then through cases of spending, and then under mixed load with faults.',
  )
  .option('--seconds <count>', 'how long the mixed load runs, from 20 to 3600', Number, 300)
  .addOption(new Option('--only <parts...>', 'the parts to run').choices(PARTS).default(PARTS, 'all'))
  .parse();
const { seconds, only } = command.opts<{ seconds: number; only: string[] }>();
if (!(seconds >= 20 && seconds <= 3600)) command.error('error: --seconds takes a number from 20 to 3600.');

const scenarios = only.flatMap((name) => SCENARIOS[name] ?? []);
const problems = scenarios.length > 0 ? await runHeavyLoads(scenarios) : [];
const cases = only.flatMap((name) => SPENDING_CASES[name] ?? []);
if (cases.length > 0) problems.push(...(await runSpendingCases(cases)));
if (only.includes('mixed')) problems.push(...(await runMixedLoad(seconds)));
console.log(problems.length === 0 ? 'No wrong answer, no long stall, and memory within bounds.' : problems.join('\n'));
process.exitCode = problems.length === 0 ? 0 : 1;
