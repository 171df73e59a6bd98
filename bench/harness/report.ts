import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { SERVER_NODE } from './child.js';

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] as number;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export const figure: (value: number) => string = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format;

export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

export function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

/** Begins a Markdown table, whose rows are printed as they are measured. */
export function printHeading(titles: readonly string[]): void {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const version = execFileSync(SERVER_NODE, ['--print', 'process.versions.node'], { encoding: 'utf8' }).trim();
  const system = `${process.platform} ${process.arch}, Node ${version}`;
  console.log(`${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${memory}, ${system}\n`);
  printRow(titles);
  printRow(titles.map(() => '---'));
}
