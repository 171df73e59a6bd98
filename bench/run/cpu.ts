import { type Figures, measure, type Pace } from '../harness/measure.js';
import { figure, geometricMean, printHeading, printRow, times } from '../harness/report.js';
import type { ServerSpec } from '../harness/servers.js';
import {
  FROM,
  nestedPages,
  nodesOf,
  ordersByKey,
  pages,
  plainPages,
  searchServer,
  shopServer,
  sortedPages,
} from '../harness/shop.js';
import { conditionalUpdates, WRITABLE_SHOP } from '../harness/updates.js';
import type { Upstream } from '../harness/upstream.js';
import { isOtherCommit, isPeer, lowestAmong, type Rival, servesEverything } from './rivals.js';

export const WORKLOADS = {
  page20: { kind: 'range', title: '20 rows, 10 fields, with cursors', requests: plainPages(20) },
  page100: { kind: 'range', title: '100 rows', requests: plainPages(100) },
  page1000: { kind: 'range', title: '1,000 rows', requests: plainPages(1000) },
  narrow: {
    kind: 'range',
    title: '100 rows, 2 fields',
    requests: pages(`orders(first: $size, ${FROM}) ${nodesOf('orderId status')}`, 100),
  },
  nested: { kind: 'range', title: '20 users with 5 orders each', requests: nestedPages(20) },
  byKey: { kind: 'key', title: 'One row by key', requests: ordersByKey },
  search20: { kind: 'search', title: '20 rows sorted by a search index', requests: sortedPages(20) },
  search100: { kind: 'search', title: '100 rows sorted by a search index', requests: sortedPages(100) },
  update: { kind: 'write', title: 'A conditional update', requests: conditionalUpdates },
} as const;

const CONFIGS: Record<string, ServerSpec['config']> = {
  range: shopServer('gateway').config,
  key: shopServer('gateway').config,
  search: searchServer('gateway').config,
  write: WRITABLE_SHOP,
};

/** Each is NaN if the server to compare with did not run. */
interface Ratios {
  /** The CPU of the faster peer on the SDK, divided by this server's. */
  lead: number;
  /** This server's CPU, divided by that of the other commit's gateway. */
  shareOfOtherCommit: number;
}

function ratiosOf(rivals: Rival[], results: Figures[]): Ratios[] {
  const cpuMs = results.map((figures) => figures.cpuMs);
  return cpuMs.map((own) => ({
    lead: lowestAmong(rivals, cpuMs, isPeer) / own,
    shareOfOtherCommit: own / lowestAmong(rivals, cpuMs, isOtherCommit),
  }));
}

function printMeans({ title, program }: Rival, ratios: Ratios[]): void {
  const [leads, shares] = [ratios.map(({ lead }) => lead), ratios.map(({ shareOfOtherCommit }) => shareOfOtherCommit)];
  if (leads[0])
    console.log(
      `${title}, over the ranges: geometric mean ${times(geometricMean(leads))}, lowest ${times(Math.min(...leads))}.`,
    );
  if (shares[0] && !program)
    console.log(
      `${title}, as a share of the other commit's CPU over the ranges: geometric mean ${times(geometricMean(shares))}, highest ${times(Math.max(...shares))}.`,
    );
}

/** Prints a table of each server's CPU for one request of each workload. */
export async function compareCpu(
  upstream: Upstream,
  allRivals: Rival[],
  workloads: (keyof typeof WORKLOADS)[],
  pace: Pace & { writesProfiles?: boolean },
): Promise<void> {
  const hasOtherCommit = allRivals.some(isOtherCommit);
  const ratiosOfRanges: Ratios[][] = [];
  printHeading([
    ...['Workload', 'Server', 'CPU ms/request', 'Requests/s', 'p50 ms', 'p99 ms', 'Peak MiB', 'Upstream calls'],
    "Faster peer's CPU / this",
    ...(hasOtherCommit ? ["This / the other commit's CPU"] : []),
  ]);

  for (const workload of workloads) {
    const { kind, title, requests } = WORKLOADS[workload];
    const rivals = kind === 'write' ? allRivals.filter(servesEverything) : allRivals;
    const contestants = rivals.map(({ name, program }) => ({
      server: { name, program, config: CONFIGS[kind] },
      requests,
      profileFile: pace.writesProfiles && name === 'gateway' && !program ? `${workload}.cpuprofile` : undefined,
    }));
    const results = await measure(upstream, contestants, pace);
    const ratios = ratiosOf(rivals, results);
    if (kind === 'range') ratiosOfRanges.push(ratios);
    for (const [index, rival] of rivals.entries()) {
      const { cpuMs, requestsPerSecond, p50Ms, p99Ms, peakRssBytes, calls } = results[index] as Figures;
      const { lead, shareOfOtherCommit } = ratios[index] as Ratios;
      printRow([
        index === 0 ? title : '',
        rival.title,
        ...[cpuMs, requestsPerSecond, p50Ms, p99Ms, peakRssBytes / 2 ** 20, calls].map(figure),
        lead ? times(lead) : '',
        ...(hasOtherCommit ? [times(shareOfOtherCommit)] : []),
      ]);
    }
  }

  console.log('');
  for (const [index, rival] of allRivals.entries()) {
    const ratios = ratiosOfRanges.map((ofWorkload) => ofWorkload[index] as Ratios);
    if (!isPeer(rival)) printMeans(rival, ratios);
  }
  console.log(`\n${pace.concurrency} requests in flight; the median of ${pace.rounds} rounds of ${pace.roundMs} ms.\n`);
}
