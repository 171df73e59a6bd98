import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { times } from '../../test/server/shop.js';
import { figure } from '../harness/report.js';
import { failureOf, type Result, unitsShown } from './caller.js';
import { MB } from './gateway.js';
import { ARTICLES, EVERY_ARTICLE, seedArticles, spendAllowance } from './read-cases.js';
import { ready, STREAM } from './rooms.js';
import type { SpendingCase } from './spending.js';

const integer = (name: string) => ({ name, type: 'INTEGER' }) as const;

const FOLDER_FIELDS = 'entries(first: 1000) { nodes { document { body } } }';

const liveRelation: SpendingCase = {
  title: 'A live event whose relation leads to 1,000 rows of 300 KB',
  config: {
    tables: {
      folders: {
        live: true,
        columns: { revision: 'integer' },
        relations: { entries: { table: 'entries', on: { folder: 'folder' } } },
        access: 'signedIn',
      },
      entries: { wide: true, relations: { document: { table: 'documents', on: { n: 'n' } } }, access: 'signedIn' },
      documents: { columns: { body: 'string' }, access: 'signedIn' },
    },
  },
  async seed(client) {
    await client.createTable({ name: 'folders', key: [integer('folder')], stream: STREAM });
    await client.createTable({ name: 'entries', key: [integer('folder'), integer('n')] });
    await client.createTable({ name: 'documents', key: [integer('n')] });
    const [numbers, columns] = [times(1000, BigInt), { body: 'x'.repeat(300_000) }];
    const [entries, documents] = [
      numbers.map((n) => ({ key: { folder: 0n, n } })),
      numbers.map((n) => ({ key: { n }, columns })),
    ];
    await client.batchWriteRow('entries', entries);
    await client.batchWriteRow('documents', documents);
  },
  async run({ caller, client, check, unitsRead }) {
    const ann = caller('ann');
    let revision = 0n;
    const readAsQuery = (): Promise<Result> => ann.ask(`{ foldersByKey(folder: 0) { ${FOLDER_FIELDS} } }`);
    async function readAsEvent(): Promise<Result> {
      const events = await ready(ann.subscribe(`subscription { foldersChanges { kind node { ${FOLDER_FIELDS} } } }`));
      await client.putRow('folders', { key: { folder: 0n }, columns: { revision: ++revision } });
      const { value = {} } = await events.next();
      await events.return(undefined);
      return value;
    }

    const budget = DEFAULT_LIMITS.capacityUnits;
    const summary: string[] = [];
    // The first event finds a gateway that does not know yet what these rows cost.
    const reads = { 'the first event': readAsEvent, 'the query': readAsQuery, 'the second event': readAsEvent };
    for (const [name, read] of Object.entries(reads)) {
      const before = unitsRead();
      const failure = failureOf(await read());
      // Calls that were still in flight count too.
      await sleep(1000);
      const units = unitsRead() - before;
      check(units <= 2 * budget, `${name} read ${units} units, which is over twice the budget`);
      check(units >= budget / 2, `${name} read only ${units} units`);
      check(failure !== undefined, `${name} had no error to say that it stopped early`);
      summary.push(`${name} ${units} (${failure})`);
    }
    return `Units read by ${summary.join(', ')}`;
  },
};

const STOPPED_CLIENTS = DEFAULT_LIMITS.subscriptionsPerCaller;
const LARGE_WRITES = 5;

const stoppedSubscribers: SpendingCase = {
  title: `One user's ${STOPPED_CLIENTS} SSE clients stop reading, and rows of 4 MB are written`,
  config: { tables: { posts: { live: true, columns: { front: 'string', back: 'string' }, access: 'signedIn' } } },
  seed: (client) => client.createTable({ name: 'posts', key: [integer('n')], stream: STREAM }),
  async run({ caller, client, gateway, check }) {
    const query = 'subscription { postsChanges { kind node { n front back } } }';
    const half = 'x'.repeat(2_000_000);
    const [ann, bob] = [caller('ann'), caller('bob')];
    const stopped = await Promise.all(times(STOPPED_CLIENTS, () => ready(ann.subscribe(query))));
    const reading = await ready(bob.subscribe(query));
    const idleBytes = (await gateway.memory()).liveBytes;

    let [received, heldBytes] = [0, 0];
    for (let n = 0; n < LARGE_WRITES; n++) {
      await client.putRow('posts', { key: { n: BigInt(n) }, columns: { front: half, back: half } });
      let event: Result;
      // An event may repeat.
      do event = (await reading.next()).value ?? {};
      while (event.data && !event.errors && event.data.postsChanges.node?.n !== String(n));
      if (event.data?.postsChanges.node?.back === half) received++;
      else check(false, `the client that reads got ${failureOf(event) ?? 'the end of its stream'} in place of a row`);
      // The gateway may serve the stopped clients after the client that reads.
      await sleep(1000);
      heldBytes = Math.max(heldBytes, (await gateway.memory()).liveBytes - idleBytes);
      const small = await bob.ask('{ postsByKey(n: 0) { n } }');
      check(!small.errors, `a small query got ${failureOf(small)}`);
    }
    check(heldBytes <= DEFAULT_LIMITS.memoryBytes, 'the gateway held more than `memoryBytes` for its subscribers');
    const held = `At most ${figure(heldBytes / MB)} MB held for ${stopped.length} clients`;
    return `${held}. A client that reads got ${received} of ${LARGE_WRITES} rows`;
  },
};

const COUNTS = 40;

const moduleCount: SpendingCase = {
  title: `\`count\` runs ${COUNTS} times in the source of a module's subscription`,
  config: { tables: { articles: ARTICLES } },
  module: `export function extend({ builder }) {
    async function* subscribe(_, __, context) {
      for (let left = ${COUNTS}; left > 0; left--) yield await context.db.articles.count(${EVERY_ARTICLE});
    }
    builder.subscriptionField('counts', (t) => t.int({ subscribe, resolve: (count) => count }));
  }`,
  seed: seedArticles,
  async run(context) {
    const { check, unitsRead } = context;
    const [ann, startedAt] = [context.caller('ann'), performance.now()];
    const atStartUp = unitsRead();
    let [counts, shown] = [0, 0];
    for await (const event of ann.subscribe('subscription { counts }')) {
      if (event.data?.counts > 0) counts++;
      shown += unitsShown(event);
    }
    const spent = unitsRead() - atStartUp;
    check(counts === COUNTS, `only ${counts} events had a count`);
    check(shown === spent, `the events showed a cost of ${shown} units, but ${spent} were spent`);
    return `${shown} of ${spent} units shown. With queries, ${await spendAllowance(context, ann, startedAt)} in all`;
  },
};

export const LIVE_CASES: Record<string, SpendingCase> = { liveRelation, stoppedSubscribers, moduleCount };
