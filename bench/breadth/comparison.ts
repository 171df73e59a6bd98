import { type Contestant, measure, type Pace } from '../harness/measure.js';
import type { Upstream } from '../harness/upstream.js';

export interface Bench {
  upstream: Upstream;
  /** A second instance, which holds the many tables and nothing else. */
  fullInstance: Upstream;
  pace: Pace;
  /** Where the next profile of the gateway goes, if one is wanted. */
  nextProfileFile(): string | undefined;
}

/** Two figures of one run, in one unit. Lower is better. */
export interface Comparison {
  input: string;
  unit: string;
  ours: number;
  against: string;
  theirs: number;
}

export type Case = (bench: Bench) => AsyncIterable<Comparison>;

export interface Baseline extends Contestant {
  title: string;
}

export async function compareCpu(
  bench: Bench,
  input: string,
  subject: Contestant,
  baseline: Baseline,
): Promise<Comparison> {
  const contestants = [{ ...subject, profileFile: bench.nextProfileFile() }, baseline];
  const results = await measure(bench.upstream, contestants, bench.pace);
  const [ours, theirs] = results.map(({ cpuMs }) => cpuMs) as [number, number];
  return { input, unit: 'CPU ms', ours, against: baseline.title, theirs };
}

export const onFullInstance = (bench: Bench): Bench => ({ ...bench, upstream: bench.fullInstance });

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
