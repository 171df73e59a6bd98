// Runs the gateway on the instance that the TABLESTORE_* variables name. Each test builds on the rows of those before it.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { optionsFromEnvironment, TablestoreClient, TablestoreError } from '../../src/client/index.js';
import { Transport } from '../../src/client/transport/transport.js';
import { apply, plan } from '../../src/index.js';
import { times } from '../graph/support.js';
import { changeOfKind, overSse, ready } from '../live/support.js';
import { startGateway } from '../support/stack.js';
import { CELLS_NOTE, openPoints } from './open-points.js';
import { CONFIG, eventually, removeScratchTables, requireConsent } from './scratch.js';

const clientOptions = optionsFromEnvironment();
requireConsent(clientOptions);

const print = (line) => process.stdout.write(`${line}\n`);
const client = new TablestoreClient(clientOptions);
const transport = new Transport(clientOptions);
const ROWS = times(6, (at) => ({
  owner: 'ann',
  n: at + 1,
  text: at % 2 === 0 ? 'green tea' : 'black coffee',
  stock: at + 1,
  embedding: [at + 1, 0],
}));
let served = null;

/** The value of the document's one field, or the code of its first error. */
async function ask(document, variables = undefined) {
  const { data, errors } = await served.query(document, variables);
  // The gateway keeps the service's own words for its log.
  for (const log of served.logs.splice(0)) if (log.level !== 'info') print(JSON.stringify(log));
  return errors ? errors[0].extensions.code : Object.values(data)[0];
}
const numbersOf = ({ nodes }) => nodes?.map(({ n }) => n);
const add = (rows) =>
  ask('mutation ($rows: [AddNotesRow!]!) { addNotes(rows: $rows) { node { n } } }', {
    rows: rows.map((input) => ({ input })),
  });

beforeAll(async () => {
  await apply({ client: clientOptions, config: CONFIG, onProgress: print });
  served = await startGateway(undefined, { client: clientOptions, config: CONFIG });
});

afterAll(async () => {
  await served?.close();
  await removeScratchTables(client).finally(() => Promise.all([client.close(), transport.close()]));
  print('The scratch tables are removed.');
});

it('has nothing left to apply', async () => {
  expect(await plan({ client: clientOptions, config: CONFIG })).toMatchObject({
    changes: [],
    refusals: [],
    loading: [],
  });
});

it('writes all the rows of a transaction, or none', async () => {
  expect(await add(ROWS)).toEqual(ROWS.map(({ n }) => ({ node: { n } })));
  expect(await add([{ ...ROWS[0], n: 7 }, ROWS[0]])).toBe('ALREADY_EXISTS');
  expect(await ask('{ notes { totalCount } }')).toEqual({ totalCount: 6 });
});

it('pages in both directions', async () => {
  const first = await ask('{ notes(first: 4) { nodes { n } pageInfo { endCursor } } }');
  const { endCursor } = first.pageInfo;
  const next = await ask(`{ notes(first: 4, after: "${endCursor}") { nodes { n } } }`);
  const back = await ask(`{ notes(last: 2, before: "${endCursor}") { nodes { n } } }`);
  expect([first, next, back].map(numbersOf)).toEqual([
    [1, 2, 3, 4],
    [5, 6],
    [2, 3],
  ]);
});

it('filters', async () => {
  const page = await ask('{ notes(filter: { stock: { gt: 2 }, text: { contains: "tea" } }) { nodes { n } } }');
  expect(numbersOf(page)).toEqual([3, 5]);
});

it('writes only while its condition holds', async () => {
  const take = () => ask('mutation { take(key: { owner: "ann", n: 1 }) { node { stock } } }');
  expect([await take(), await take()]).toEqual([{ node: { stock: 0 } }, 'CONDITION_FAILED']);
});

it('tells a live list of a new row', async () => {
  const subscription = 'subscription { notesChanges(key: { owner: { eq: "bob" } }) { kind since node { text } } }';
  const changes = await ready(overSse(served.url, subscription));
  await add([{ owner: 'bob', n: 1, text: 'water' }]);
  expect((await changeOfKind(changes, 'UPSERT')).node).toEqual({ text: 'water' });
});

it('searches, sorts, counts and highlights', async () => {
  const document = `{
    notesSearch(text: "some tea", words: ANY, orderBy: { field: stock, order: DESC }, first: 1) {
      totalCount aggregate { sum { stock } } edges { node { n } highlights { parts { text } } }
    }
  }`;
  const edges = [{ node: { n: 5 }, highlights: [{ parts: [{ text: 'green ' }, { text: 'tea' }] }] }];
  await eventually(async () =>
    expect(await ask(document)).toEqual({ totalCount: 3, aggregate: { sum: { stock: '8' } }, edges }),
  );
});

it('finds the nearest vectors among the matches', async () => {
  const document =
    '{ notesSearch(nearest: { field: embedding, vector: [4.1, 0] }, text: "tea", first: 2) { nodes { n } } }';
  await eventually(async () => expect(await ask(document)).toEqual({ nodes: [{ n: 5 }, { n: 3 }] }));
});

it('gets an answer or a refusal to each open point', async () => {
  print(`\nThe open points of docs/protocol.md. ${CELLS_NOTE}`);
  for (const [title, question] of Object.entries(await openPoints(client, transport))) {
    const answer = await question().catch((error) => {
      if (!(error instanceof TablestoreError)) throw error;
      return `refused with ${error.code}: ${error.message}`;
    });
    print(`- ${title}: ${answer}`);
    expect(answer, title).toMatch(/\w/);
  }
});
