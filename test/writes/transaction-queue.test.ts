import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { columns, errorsOf, times } from '../graph/support.js';
import { pass } from '../server/fault-proxy.js';
import { until } from '../server/harness.js';
import { AUTH, startWriting } from './harness.js';

const TABLES = [{ name: 'ledger', key: columns({ account: 'STRING', line: 'STRING' }), localTransactions: true }];
const CONFIG = {
  auth: AUTH,
  limits: { timeoutMs: 600_000 },
  tables: { ledger: { columns: { cents: 'integer' }, access: 'public' } },
  mutations: { book: { create: 'ledger', access: 'public', input: ['cents'], many: true, atomic: true } },
};
const book = (line) => `mutation { book(rows: [{ input: { account: "shop", line: "${line}" } }]) { id } }`;

it("does not make a transaction wait for another caller's, which has no socket yet", async () => {
  const { as, faults } = await startWriting(TABLES, CONFIG, { faulty: true, client: { connections: 4 } });
  const [ann, bob] = [as({ sub: 'ann' }), as({ sub: 'bob' })];
  const released = new Promise((release) => onTestFinished(release));
  faults.inject((call) => released.then(() => pass(call)), { operations: ['GetRange'] });
  for (const _ of times(2, String)) ann('{ ledger { totalCount } }').catch(() => undefined);
  await until(() => expect(faults.injected).toBe(2));
  expect(errorsOf(await bob(book('before')))).toEqual([]);

  ann(book('ann')).catch(() => undefined);
  await sleep(300);
  expect(errorsOf(await bob(book('after')))).toEqual([]);
});
