import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { SERVERS, type ServerName, scratchFolder } from '../harness/servers.js';

/** One of the servers that a run compares. */
export interface Rival {
  name: ServerName;
  title: string;
  /** Only the gateway of another commit has this. */
  program?: URL;
}

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

export const isPeer = ({ name }: Rival): boolean => name === 'yoga' || name === 'mercurius';
export const isOtherCommit = ({ program }: Rival): boolean => program !== undefined;
/** The other servers are variants that serve only the CPU workloads that read. */
export const servesEverything = (rival: Rival): boolean => rival.name === 'gateway' || isPeer(rival);

/** The lowest figure among the rivals that pass the test, or NaN if none of them ran. */
export function lowestAmong(rivals: Rival[], figures: number[], test: (rival: Rival) => boolean): number {
  const chosen = figures.filter((_, index) => test(rivals[index] as Rival));
  return chosen.length > 0 ? Math.min(...chosen) : Number.NaN;
}

/** Builds a commit of this repository, with that commit's dependencies, in a folder that lasts as long as the run. */
export function buildCommit(commit: string): Rival {
  const folder = join(scratchFolder, 'commit');
  // Standard output is kept for the tables.
  const run = (cwd: string, program: string, ...args: string[]): unknown =>
    execFileSync(program, args, { cwd, stdio: ['ignore', process.stderr, process.stderr] });
  const lockFileIn = (root: string): string => readFileSync(join(root, 'package-lock.json'), 'utf8');

  mkdirSync(folder);
  run(CHECKOUT, 'git', 'archive', '--output', `${folder}.tar`, commit);
  run(folder, 'tar', '-xf', `${folder}.tar`);
  if (lockFileIn(folder) === lockFileIn(CHECKOUT))
    symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  else run(folder, 'npm', 'ci', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund');
  run(folder, 'npm', 'run', '--silent', 'build');
  const program = pathToFileURL(join(folder, 'dist/cli/main.js'));
  return { name: 'gateway', title: `${SERVERS.gateway.title} at ${commit}`, program };
}
