import { type Requests, VARIANTS } from '../harness/load.js';
import { type Figures, measureLatency, type Pace } from '../harness/measure.js';
import { figure, printHeading, printRow, times } from '../harness/report.js';
import { nestedPages, ORDER_FIELDS, plainPages, range, shopServer, userId } from '../harness/shop.js';
import type { Upstream } from '../harness/upstream.js';
import { isPeer, lowestAmong, type Rival, servesEverything } from './rivals.js';

const DELAYS_MS = [2, 10];
const ORDERS = `nodes { ${ORDER_FIELDS} }`;
const OF_USER = 'first: 5, key: { userId: { eq: $user } }';

/** Requests for `field`, whose only variable is `$user`. */
function ofUser(field: string): Requests {
  const query = `query OfUser($user: String!) { ${field} }`;
  return (serial) => ({ query, variables: { user: userId(100 + (serial % VARIANTS)) } });
}

const mergedPages: Requests = (serial) => ({
  query: `query Merged($users: [String!]) { orders(first: 20, key: { userId: { in: $users } }, merge: true) { ${ORDERS} } }`,
  variables: { users: range(50).map((user) => userId(100 + user + (serial % VARIANTS))) },
});

export const QUERIES = {
  page20: { title: '20 rows', requests: plainPages(20) },
  nested20: { title: '20 users with 5 orders each', requests: nestedPages(20) },
  nested100: { title: '100 users with 5 orders each', requests: nestedPages(100) },
  nested200: { title: '200 users with 5 orders each', requests: nestedPages(200) },
  merged: { title: 'A merged page from 50 runs', requests: mergedPages },
  counted: { title: 'A page and its `totalCount`', requests: ofUser(`orders(${OF_USER}) { totalCount ${ORDERS} }`) },
  children: {
    title: 'A row by key, and a relation that starts from its key',
    requests: ofUser(`usersByKey(userId: $user) { name orders(first: 5) { ${ORDERS} } }`),
  },
  parent: {
    title: 'A page under `eq`, and the parent that this key names',
    requests: ofUser(`orders(${OF_USER}) { nodes { ${ORDER_FIELDS} user { name } } }`),
  },
};

/** Prints a table of how long each query takes when calls to Tablestore take as long as they do over a network. */
export async function compareLatency(
  upstream: Upstream,
  allRivals: Rival[],
  queries: (keyof typeof QUERIES)[],
  pace: Pace,
): Promise<void> {
  const rivals = allRivals.filter(servesEverything);
  if (rivals.length === 0) return;
  printHeading([
    'Query',
    'Added to each call',
    'Server',
    'p50 ms',
    'p99 ms',
    'Upstream calls',
    "Faster peer's p50 / this",
  ]);
  for (const query of queries) {
    const { title, requests } = QUERIES[query];
    const contestants = rivals.map(({ name, program }) => ({ server: { ...shopServer(name), program }, requests }));
    for (const [at, results] of (await measureLatency(upstream, contestants, pace, DELAYS_MS)).entries()) {
      const medians = results.map(({ p50Ms }) => p50Ms);
      const peerMs = lowestAmong(rivals, medians, isPeer);
      for (const [index, rival] of rivals.entries()) {
        const { p50Ms, p99Ms, calls } = results[index] as Figures;
        printRow([
          index === 0 && at === 0 ? title : '',
          index === 0 ? `${DELAYS_MS[at]} ms` : '',
          rival.title,
          ...[p50Ms, p99Ms, calls].map(figure),
          peerMs ? times(peerMs / p50Ms) : '',
        ]);
      }
    }
  }
  console.log(`\nOne request at a time, in ${pace.rounds} rounds of ${pace.roundMs} ms.`);
}
