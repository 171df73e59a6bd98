import { Command, InvalidArgumentError, Option } from 'commander';
import type { Pace } from './measure.js';

export interface CommonFlags {
  quick?: boolean;
  profile?: boolean;
  concurrency: number;
}

const QUICK_PACE = { warmUpMs: 2000, rounds: 3, roundMs: 300 };

export function benchCommand(description: string): Command {
  return new Command()
    .description(description)
    .option('--quick', 'rough measurements, on servers that are not fully warm')
    .option('--profile', "write NAME.cpuprofile of the gateway's warm process under load")
    .option('--concurrency <count>', 'requests in flight', parseCount, 8)
    .addHelpText('after', '\nSet SERVER_NODE to the path of another Node program to run the servers on it.');
}

/** An option that picks some of `names`, and by default all. */
export function choiceOption(flag: string, names: string[]): Option {
  return new Option(`--${flag} <names...>`, 'run only these').choices(names).default(names, 'all');
}

export function paceOf({ quick, concurrency }: CommonFlags, full: Omit<Pace, 'concurrency'>): Pace {
  return { ...(quick ? QUICK_PACE : full), concurrency };
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}
