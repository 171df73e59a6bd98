import { once } from 'node:events';
import { expect, it } from 'vitest';
import { columns, errorsOf, times } from '../graph/support.js';
import { pass } from '../server/fault-proxy.js';
import { until } from '../server/harness.js';
import { codesOf } from '../server/shop.js';
import { AUTH, startWriting } from './harness.js';

const TABLES = [{ name: 'ledger', key: columns({ account: 'STRING', line: 'STRING' }), localTransactions: true }];
const CONFIG = {
  auth: AUTH,
  tables: { ledger: { columns: { cents: { type: 'integer', as: 'Int' } }, access: 'public' } },
  mutations: { book: { create: 'ledger', access: 'public', input: ['cents'], many: true, atomic: true } },
};
const START = { operations: ['StartLocalTransaction'] };

const start = (limits = {}) => startWriting(TABLES, { ...CONFIG, limits }, { faulty: true });

function book(name, account = 'shop') {
  const rows = ['debit', 'credit'].map((side) => `{ input: { account: "${account}", line: "${name} ${side}" } }`);
  return `mutation { book(rows: [${rows}]) { id } }`;
}

/** Lets the first transaction take its lock, and keeps the answer back until the returned function is called. */
function holdFirstStart(faults) {
  const gate = new EventTarget();
  const released = once(gate, 'open');
  const answerLate = async ({ response, forward }) => {
    const answer = await forward();
    await released;
    await pass({ response, forward: () => answer });
  };
  faults.inject(answerLate, { ...START, when: (earlier) => earlier === 0 });
  return () => gate.dispatchEvent(new Event('open'));
}

it('commits the atomic mutations of many callers on one partition, and none meets the lock of another', async () => {
  const { as, rowsOf, faults } = await start();
  faults.inject(pass, START);
  const answers = await Promise.all(times(30, (at) => as({ sub: `user${at}` })(book(at))));
  expect([answers.flatMap(codesOf), faults.injected]).toEqual([[], 30]);
  expect(await rowsOf('ledger')).toHaveLength(60);
});

it('does not make a transaction wait for one on another partition', async () => {
  const { query, faults } = await start();
  const release = holdFirstStart(faults);
  const held = query(book('held'));
  await until(() => expect(faults.injected).toBe(1));
  expect(errorsOf(await query(book('free', 'bank')))).toEqual([]);
  release();
  expect(errorsOf(await held)).toEqual([]);
});

it('answers without waiting for a start that is late, and frees the lock when that start is answered', async () => {
  const { query, client, rowsOf, faults, calls } = await start({ timeoutMs: 1000 });
  const release = holdFirstStart(faults);
  expect(errorsOf(await query(book('late')))).toEqual([['book', 'UPSTREAM_UNAVAILABLE']]);

  release();
  const operations = () => calls.map(({ operation }) => operation);
  await until(() => expect(operations()).toEqual(['StartLocalTransaction', 'AbortTransaction']));
  await client.putRow('ledger', { key: { account: 'shop', line: 'next' } });
  expect(await rowsOf('ledger')).toEqual([{ account: 'shop', line: 'next' }]);
});
