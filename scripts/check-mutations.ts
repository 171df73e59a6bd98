// Breaks the paging and access code on purpose, one fault at a time, and fails unless a model test notices each.
// It works on a temporary copy of the tree. With arguments, it tries only the faults whose description holds one of them.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ACCESS_MUTATIONS } from './access-mutations.js';
import { LIVE_MUTATIONS } from './live-mutations.js';
import { SEARCH_MUTATIONS } from './search-mutations.js';

interface Mutation {
  fault: string;
  /** Under src/data. */
  file: string;
  /** Must occur exactly once. */
  right: string;
  wrong: string;
  /** Default: the paging model. */
  test?: string;
}

const MUTATIONS: readonly Mutation[] = [
  {
    fault: 'a cursor includes its own row',
    file: 'tokens.ts',
    right: 'isRow ? position + AFTER : position',
    wrong: 'position',
  },
  {
    fault: 'a short answer is taken for the end',
    file: 'range/read-chunk.ts',
    right: 'if (!continuation)',
    wrong: 'if (!continuation || rows.length < 2)',
  },
  {
    fault: 'a row before the start of a backward read is kept',
    file: 'range/read-chunk.ts',
    right: 'while (isOutside(rows[0])) rows.shift();',
    wrong: '',
  },
  {
    fault: 'no row is read beyond the page',
    file: 'range/page.ts',
    right: 'ascending, size + 1)',
    wrong: 'ascending, size)',
  },
  {
    fault: 'the next start key is used under another filter',
    file: 'range/scan.ts',
    right: 'filter ? describeFilter(filter)',
    wrong: "filter ? ''",
  },
  {
    fault: 'a budget stop is taken for the end',
    file: 'range/page.ts',
    right: 'ascending) : stoppedAt;',
    wrong: 'ascending) : undefined;',
  },
  {
    fault: 'the values of "in" are read in the order given',
    file: 'range/key-range.ts',
    right: '.sort();',
    wrong: ';',
  },
  {
    fault: 'the service gets a negated condition on an attribute',
    file: 'rows/service-filter.ts',
    right: ' || (negated && !isKey)',
    wrong: '',
  },
  {
    fault: 'the service compares a Float with DOUBLE cells only',
    file: 'rows/service-filter.ts',
    right: '[interval, ...integers]',
    wrong: '[interval]',
  },
  {
    fault: 'a merge delivers rows that a run has not been read up to',
    file: 'range/merge.ts',
    right: 'splice(0, this.countBefore(frontier))',
    wrong: 'splice(0)',
  },
  {
    fault: "a merge's cursor passes the rows of other runs that tie with its own",
    file: 'range/merge-order.ts',
    right: "head < bound.head + bound.after ? AFTER : ''",
    wrong: 'bound.after',
  },
  {
    fault: "an index's filter is not tested on the table's row",
    file: 'range/scan-plan.ts',
    right: 'test: filter && compileFilter(filter),',
    wrong: 'test: undefined,',
  },
  ...ACCESS_MUTATIONS,
  ...LIVE_MUTATIONS,
  ...SEARCH_MUTATIONS,
];

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const COPIED = ['src', 'schema', 'test', 'package.json', 'tsconfig.json', 'vitest.config.ts'];
const MODEL_TEST = 'test/paging/model.test.ts';

type Verdict = 'passed' | 'caught' | 'broken';

/** Only a failed assertion about a page counts as caught. Code that cannot load would fail any test. */
function runModelTest(copy: string, test: string): { verdict: Verdict; output: string } {
  const vitest = join(copy, 'node_modules/vitest/vitest.mjs');
  // A model's counts are left out, because a fault can lower one without being noticed.
  const only = test.includes('/model.') ? ['--testNamePattern=in world'] : [];
  const flags = ['--project=core', '--bail=1', '--no-cache', '--reporter=default', ...only];
  const run = spawnSync(process.execPath, [vitest, 'run', test, ...flags], { cwd: copy, encoding: 'utf8' });
  const output = run.stdout + run.stderr;
  return { output, verdict: run.status === 0 ? 'passed' : output.includes('AssertionError') ? 'caught' : 'broken' };
}

/** What is wrong, or undefined if the model test caught the mutation. */
function tryMutation(copy: string, { file, right, wrong, test = MODEL_TEST }: Mutation): string | undefined {
  const path = join(copy, 'src/data', file);
  const source = readFileSync(path, 'utf8');
  const around = source.split(right);
  if (around.length !== 2) return `src/data/${file} has "${right}" ${around.length - 1} times. Update the mutation.`;
  writeFileSync(path, around.join(wrong));
  const { verdict, output } = runModelTest(copy, test);
  writeFileSync(path, source);
  if (verdict === 'passed') return `${test} still passes. Make it meet this case.`;
  return verdict === 'broken' ? `The test failed, but not on an assertion:\n${output}` : undefined;
}

const words = process.argv.slice(2);
const chosen = MUTATIONS.filter(({ fault }) => words.length === 0 || words.some((word) => fault.includes(word)));
if (chosen.length === 0) throw new Error(`No fault's description holds ${words.join(' or ')}.`);

const copy = mkdtempSync(join(tmpdir(), 'tablestore-graphql-mutations-'));
try {
  for (const path of COPIED) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  for (const test of new Set(chosen.map(({ test = MODEL_TEST }) => test))) {
    const { verdict, output } = runModelTest(copy, test);
    if (verdict !== 'passed') throw new Error(`${test} fails with no mutation:\n${output}`);
  }

  for (const mutation of chosen) {
    const problem = tryMutation(copy, mutation);
    console.log(problem ? `NOT CAUGHT: ${mutation.fault}. ${problem}` : `caught: ${mutation.fault}`);
    if (problem) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true, force: true });
}
