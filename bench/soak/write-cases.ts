import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TablestoreClient } from '../../src/client/index.js';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { pass } from '../../test/server/fault-proxy.js';
import { repeat, times } from '../../test/server/shop.js';
import { figure } from '../harness/report.js';
import { type Caller, failureOf, type Result } from './caller.js';
import type { SpendingCase } from './spending.js';

const { timeoutMs } = DEFAULT_LIMITS;

async function countRows(client: TablestoreClient, table: string): Promise<number> {
  let count = 0;
  for await (const _ of client.iterateRange(table, { columns: [] })) count++;
  return count;
}

const OPERATIONS = 6;
// One request may write this many values of 250 KB, and not many more.
const WRITES_EACH = 31;

/** The value is the default of a variable, so that the persisted text holds it and a request need not. */
function uploads(count: number): string {
  const writes = repeat(count, (at) => `a${at}: createUploads(input: { body: $b }) { id }`);
  return `mutation ($b: String = "${'x'.repeat(250_000)}") { ${writes} }`;
}

const persistedBatch: SpendingCase = {
  title: `A batch of ${OPERATIONS} persisted hashes, each of ${WRITES_EACH} writes of 250 KB`,
  config: { tables: { uploads: { columns: { body: 'string' }, access: { claim: 'sub' }, write: { claim: 'sub' } } } },
  seed: (client) =>
    client.createTable({
      name: 'uploads',
      key: [
        { name: 'user_id', type: 'STRING' },
        { name: 'n', type: 'INTEGER', autoIncrement: true },
      ],
    }),
  async run({ caller, client, check }) {
    const ann = caller('ann');
    const refusal = failureOf(await ann.ask(uploads(OPERATIONS * WRITES_EACH)));
    check(refusal === 'values', `as one operation, the writes got ${refusal} and not the limit "values"`);

    const query = uploads(WRITES_EACH);
    const extensions = { persistedQuery: { version: 1, sha256Hash: hash('sha256', query) } };
    await ann.post({ query, extensions });
    const before = await countRows(client, 'uploads');
    check(before === WRITES_EACH, `the request that persisted the text left ${before} rows`);

    const { body } = await ann.post<Result | Result[]>(times(OPERATIONS, () => ({ extensions })));
    const failures = [body].flat().flatMap((result) => failureOf(result) ?? []);
    const stored = (await countRows(client, 'uploads')) - before;
    check(stored <= WRITES_EACH, `the batch stored ${stored} rows, which is more than one request may`);
    check(
      failures.length > 0 && failures.every((failure) => failure === refusal),
      `the batch's errors were [${failures}], and the single operation's was ${refusal}`,
    );
    return `${stored} rows stored, ${failures.length} refusals`;
  },
};

const LEDGER: Pick<SpendingCase, 'config' | 'seed'> = {
  config: {
    tables: { ledger: { columns: { cents: { type: 'integer', as: 'Int' } }, access: 'signedIn' } },
    mutations: { book: { create: 'ledger', access: 'signedIn', input: ['cents'], many: true, atomic: true } },
  },
  seed: (client) =>
    client.createTable({
      name: 'ledger',
      key: ['account', 'line'].map((name) => ({ name, type: 'STRING' })),
      localTransactions: true,
    }),
};

/** Writes two rows in one transaction, always to the same partition. */
async function book(caller: Caller, name: string): Promise<{ failure: string | undefined; elapsedMs: number }> {
  const rows = ['debit', 'credit'].map((side) => `{ input: { account: "shop", line: "${name} ${side}", cents: 1 } }`);
  const start = performance.now();
  const failure = failureOf(await caller.ask(`mutation { book(rows: [${rows}]) { id } }`));
  return { failure, elapsedMs: performance.now() - start };
}

const [IN_TURN, AT_ONCE] = [40, 200];
const CALL_MS = 10;
// Leaves room for a machine whose speed changes between the two measurements.
const MIN_SHARE_OF_RATE = 0.7;

const atomicCrowd: SpendingCase = {
  ...LEDGER,
  title: `${AT_ONCE} atomic mutations at once on one partition, with calls of ${CALL_MS} ms`,
  async run({ caller, client, proxy, check }) {
    proxy.answer = (call) => sleep(CALL_MS).then(() => pass(call));
    let inTurnMs = 0;
    for (let at = 0; at < IN_TURN; at++) inTurnMs += (await book(caller('ann'), `in turn ${at}`)).elapsedMs;

    const start = performance.now();
    const outcomes = await Promise.all(times(AT_ONCE, (at) => book(caller(`user${at}`), `at once ${at}`)));
    const failed = outcomes.filter(({ failure }) => failure);
    const commits = AT_ONCE - failed.length;
    const [rateInTurn, rate] = [(1000 * IN_TURN) / inTurnMs, (1000 * commits) / (performance.now() - start)];

    check(rate >= MIN_SHARE_OF_RATE * rateInTurn, 'the mutations committed far more slowly at once than in turn');
    for (const { failure, elapsedMs } of failed)
      check(elapsedMs >= 0.9 * timeoutMs, `a mutation failed with ${failure} while it still had time`);
    const rows = await countRows(client, 'ledger');
    check(rows === 2 * (IN_TURN + commits), `${IN_TURN + commits} commits of two rows each left ${rows} rows`);
    const codes = [...new Set(failed.map(({ failure }) => failure))].join(', ');
    return `${figure(rate)} commits a second, against ${figure(rateInTurn)} in turn. ${failed.length} failures ${codes}`;
  },
};

const lostStart: SpendingCase = {
  ...LEDGER,
  title: 'The answer to StartLocalTransaction never comes',
  async run({ caller, client, proxy, check }) {
    proxy.answer = (call) => (call.request.url === '/StartLocalTransaction' ? call.forward() : pass(call));
    const { failure, elapsedMs } = await book(caller('ann'), 'lost');
    check(elapsedMs <= timeoutMs + 1500, `the request outlasted a \`timeoutMs\` of ${timeoutMs}`);
    check(failure !== undefined && failure !== 'OUTCOME_UNKNOWN', 'the answer did not say that nothing was written');
    check((await countRows(client, 'ledger')) === 0, 'rows were written');
    return `${failure} after ${figure(elapsedMs / 1000)} s`;
  },
};

export const WRITE_CASES: Record<string, SpendingCase> = { persistedBatch, atomicCrowd, lostStart };
