import { deepStrictEqual } from 'node:assert';
import { resolve } from 'node:path';
import { Load, type Requests, VARIANTS } from './load.js';
import { median, percentile } from './report.js';
import { type Server, type ServerSpec, startServer } from './servers.js';
import type { Upstream } from './upstream.js';

export interface Contestant {
  server: ServerSpec;
  requests: Requests;
  /** After the measurement, profiles one more stretch of the same length into this file. */
  profileFile?: string;
  /** Access rules make some fields null. Otherwise a null means that the benchmark reads rows that are not there. */
  expectsNulls?: boolean;
}

export interface Pace {
  /** The longest warm-up. It ends sooner after WARM_UP_REQUESTS. */
  warmUpMs: number;
  rounds: number;
  roundMs: number;
  concurrency: number;
}

export interface Figures {
  /** Of the server's whole process, for one request. The median of the rounds. */
  cpuMs: number;
  requestsPerSecond: number;
  p50Ms: number;
  p99Ms: number;
  peakRssBytes: number;
  /** Upstream calls for one request. */
  calls: number;
}

export interface Entrant extends Contestant {
  running: Server;
  load: Load;
}

interface Round {
  cpuMs: number;
  latenciesMs: number[];
  elapsedMs: number;
  peakRssBytes: number;
  calls: number;
}

// V8 goes on optimising code that runs once a request for about this long.
const WARM_UP_REQUESTS = 10_000;

/** Gives each contestant a fresh process for as long as `use` runs. */
export async function withEntrants<T>(
  upstream: Upstream,
  contestants: Contestant[],
  use: (entrants: Entrant[]) => Promise<T>,
): Promise<T> {
  const entrants: Entrant[] = [];
  try {
    for (const contestant of contestants) {
      const running = await startServer(contestant.server, upstream);
      entrants.push({ ...contestant, running, load: new Load(running.origin, contestant.requests) });
    }
    return await use(entrants);
  } finally {
    await Promise.all(entrants.flatMap(({ load, running }) => [load.close(), running.child.stop()]));
  }
}

/**
 * Measures the contestants in alternating rounds, so that the machine's changing speed falls on all alike.
 * Those that are given the same requests must first return the same rows.
 */
export function measure(upstream: Upstream, contestants: Contestant[], pace: Pace): Promise<Figures[]> {
  return withEntrants(upstream, contestants, async (entrants) => {
    await checkAnswers(entrants);
    for (const { load } of entrants) await load.sustain(pace.warmUpMs, pace.concurrency, WARM_UP_REQUESTS);
    const rounds = await interleave(
      entrants.map((entrant) => () => runRound(upstream, entrant, pace)),
      pace.rounds,
    );
    for (const entrant of entrants) await profile(entrant, pace);
    return rounds.map(summarise);
  });
}

/** Like `measure`, but with one request at a time and each upstream call delayed. Gives the figures for each delay. */
export function measureLatency(
  upstream: Upstream,
  contestants: Contestant[],
  pace: Pace,
  delaysMs: number[],
): Promise<Figures[][]> {
  return withEntrants(upstream, contestants, async (entrants) => {
    await checkAnswers(entrants);
    for (const { load } of entrants) await load.sustain(pace.warmUpMs, pace.concurrency, WARM_UP_REQUESTS);
    const tasks = entrants.map((entrant) => () => runRound(upstream, entrant, { ...pace, concurrency: 1 }));
    const figures: Figures[][] = [];
    for (const delayMs of delaysMs) {
      await upstream.setDelay(delayMs);
      figures.push((await interleave(tasks, pace.rounds)).map(summarise));
    }
    await upstream.setDelay(0);
    return figures;
  });
}

/** Runs each task `rounds` times, with another going first each time. Gives each task's results. */
export async function interleave<T>(tasks: (() => Promise<T>)[], rounds: number): Promise<T[][]> {
  const turns = tasks.map((task) => ({ task, results: [] as T[] }));
  for (let round = 0; round < rounds; round++) {
    const first = round % turns.length;
    for (const { task, results } of [...turns.slice(first), ...turns.slice(0, first)]) results.push(await task());
  }
  return turns.map(({ results }) => results);
}

// This also stores every upstream answer that the rounds will need.
async function checkAnswers(entrants: Entrant[]): Promise<void> {
  for (let variant = 0; variant < VARIANTS; variant++) {
    const expected = new Map<Requests, unknown>();
    for (const { load, requests, server, expectsNulls } of entrants) {
      const text = (await load.next()).toString();
      if (server.name === 'relay') continue;
      const isEmpty = text.includes('":[]') || (!expectsNulls && text.includes('":null'));
      if (isEmpty) throw new Error(`${server.name} left something empty: ${text.slice(0, 600)}`);
      // Cursors are each server's own.
      const { data } = JSON.parse(text, (name, value) => (/cursor$/i.test(name) ? typeof value : value));
      if (expected.has(requests)) deepStrictEqual(data, expected.get(requests));
      else expected.set(requests, data);
    }
  }
}

async function runRound(upstream: Upstream, { running, load, server }: Entrant, pace: Pace): Promise<Round> {
  const usage = (): Promise<{ cpuMs: number; peakRssBytes: number }> => running.child.ask('usage');
  await upstream.takeCounts();
  const before = await usage();
  const stretch = await load.sustain(pace.roundMs, pace.concurrency);
  const { cpuMs, peakRssBytes } = await usage();
  const { calls, misses } = await upstream.takeCounts();
  if (misses > calls / 100) console.error(`${misses} of ${server.name}'s ${calls} calls had no stored answer.`);
  const count = stretch.latenciesMs.length;
  return { ...stretch, cpuMs: (cpuMs - before.cpuMs) / count, peakRssBytes, calls: calls / count };
}

async function profile({ running, load, profileFile }: Entrant, pace: Pace): Promise<void> {
  if (profileFile === undefined) return;
  await running.child.ask('startProfile');
  await load.sustain(pace.rounds * pace.roundMs, pace.concurrency);
  await running.child.ask('stopProfile', resolve(profileFile));
  console.error(`Wrote ${profileFile}`);
}

function summarise(rounds: Round[]): Figures {
  const latenciesMs = rounds.flatMap((round) => round.latenciesMs);
  return {
    cpuMs: median(rounds.map((round) => round.cpuMs)),
    requestsPerSecond: median(rounds.map((round) => (1000 * round.latenciesMs.length) / round.elapsedMs)),
    p50Ms: median(latenciesMs),
    p99Ms: percentile(latenciesMs, 0.99),
    peakRssBytes: Math.max(...rounds.map((round) => round.peakRssBytes)),
    calls: median(rounds.map((round) => round.calls)),
  };
}
