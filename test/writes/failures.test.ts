import { describe, expect, it } from 'vitest';
import { columns, errorsOf, serveThroughProxy, times } from '../graph/support.js';
import { FAULTS, serviceError } from '../server/fault-proxy.js';
import { codesOf } from '../server/shop.js';
import { dropAnswer, ROW_WRITES, throttle } from '../support/write-faults.js';
import { MODES, startTables, startWriting } from './harness.js';

const TABLES = [
  { name: 'products', key: columns({ sku: 'STRING' }), rows: [{ key: { sku: 'tea' }, columns: { stock: 25n } }] },
  { name: 'events', key: [...columns({ topic: 'STRING' }), { name: 'seq', type: 'INTEGER', autoIncrement: true }] },
  { name: 'items', key: columns({ cart: 'STRING', line: 'INTEGER' }), localTransactions: true },
];
const stock = { stock: { type: 'integer', as: 'Int' } };
const CONFIG = {
  tables: { products: { columns: stock, write: 'public' }, events: { write: 'public' }, items: { columns: stock } },
  mutations: {
    take: { update: 'products', access: 'public', increment: { stock: -1 }, if: { stock: { gte: 1 } } },
    restock: { update: 'products', access: 'public', upsert: true, increment: { stock: 1 }, many: true },
    addItems: { create: 'items', access: 'public', input: ['stock'], many: true, atomic: true },
  },
};
const TAKE = 'mutation { take(key: { sku: "tea" }) { node { stock } } }';
const APPEND = 'mutation { createEvents(input: { topic: "t" }) { node { seq } } }';
const RESTOCK = 'mutation { restock(rows: [{ key: { sku: "a" } }, { key: { sku: "b" } }]) { node { stock } } }';
const ADD = `mutation { addItems(rows: [${times(3, (line) => `{ input: { cart: "c", line: ${line} } }`)}]) { node { line } } }`;

describe.each(MODES)('%s', (_, awkward) => {
  const start = (config = {}, options = {}) =>
    startWriting(TABLES, { ...CONFIG, ...config }, { awkward, faulty: true, ...options });

  it('lets exactly 25 of 60 callers take from a stock of 25', async () => {
    const { query, rowsOf } = await start();
    const answers = await Promise.all(times(60, () => query(TAKE)));
    const left = answers.flatMap(({ data }) => data.take?.node.stock ?? []);
    expect(left.sort((a, b) => a - b)).toEqual(times(25, (count) => count));
    expect(answers.flatMap(codesOf)).toEqual(times(35, () => 'CONDITION_FAILED'));
    expect(await rowsOf('products')).toEqual([{ sku: 'tea', stock: 0n }]);
  });

  it('does not blame the caller for a table that allows no updates', async () => {
    const { query, client } = await start();
    await client.updateTable('products', { allowUpdate: false });
    for (const document of [TAKE, RESTOCK]) {
      const answer = await query(document);
      expect([...new Set(codesOf(answer))]).toEqual(['UPSTREAM_ERROR']);
      expect(answer.errors[0].message).toContain('"allow_update" is off');
    }
  });

  const afterApplying = (fault) => async (call) => {
    await call.forward();
    return fault(call);
  };
  it.each([
    ['dropped', dropAnswer],
    ['cut', FAULTS['a cut body']],
    ['corrupted', FAULTS['a corrupted body']],
    ["a proxy's page", afterApplying(FAULTS["a proxy's error page"])],
    ['an internal error', afterApplying(FAULTS['an internal error'])],
    ['a timeout', afterApplying(serviceError(503, 'OTSTimeout'))],
  ])('applies a write once, and says OUTCOME_UNKNOWN, if its answer is %s', async (_, fault) => {
    const { query, rowsOf, faults } = await start();
    faults.inject(fault);
    expect(errorsOf(await query(TAKE))).toEqual([['take', 'OUTCOME_UNKNOWN']]);
    expect(errorsOf(await query(APPEND))).toEqual([['createEvents', 'OUTCOME_UNKNOWN']]);
    expect(errorsOf(await query(RESTOCK)).sort()).toEqual(times(2, (row) => [`restock.${row}`, 'OUTCOME_UNKNOWN']));
    expect((await rowsOf('products')).map(({ stock }) => stock)).toEqual([1n, 1n, 24n]);
    expect(await rowsOf('events')).toHaveLength(1);
  });

  it('applies every write once under throttling', async () => {
    const { query, rowsOf, faults } = await start();
    const operations = [...ROW_WRITES, 'StartLocalTransaction', 'CommitTransaction'];
    faults.inject(throttle, { operations, when: (earlier) => earlier % 2 === 0 });
    for (const document of [TAKE, TAKE, APPEND, RESTOCK, ADD]) expect((await query(document)).errors).toBeUndefined();
    expect(faults.injected).toBeGreaterThanOrEqual(7);
    expect((await rowsOf('products')).map(({ stock }) => stock)).toEqual([1n, 1n, 23n]);
    expect(await rowsOf('events')).toHaveLength(1);
    expect(await rowsOf('items')).toHaveLength(3);
  });

  describe('an atomic mutation', () => {
    async function expectNoLock({ client }) {
      const key = { cart: 'c', line: 99n };
      // A lock would hold this write up for 60 seconds.
      await client.putRow('items', { key }, { signal: AbortSignal.timeout(20_000) });
      await client.deleteRow('items', { key });
    }

    it.each([0, 1, 2])('leaves no row and no lock if row %i exists', async (line) => {
      const world = await start();
      await world.client.putRow('items', { key: { cart: 'c', line: BigInt(line) } });
      const { data, errors } = await world.query(ADD);
      expect(data).toEqual({ addItems: null });
      expect(errors).toMatchObject([{ extensions: { code: 'ALREADY_EXISTS', row: line } }]);
      expect(await world.rowsOf('items')).toHaveLength(1);
      await expectNoLock(world);
    });

    const refuse = serviceError(403, 'OTSNoPermissionAccess');
    it.each([
      ['its start is refused', refuse, ['StartLocalTransaction']],
      ['its writes are refused', refuse, ROW_WRITES],
      ['the answer to its writes is lost', dropAnswer, ROW_WRITES],
      ['its writes meet an internal error', FAULTS['an internal error'], ROW_WRITES],
      ['its commit is refused', refuse, ['CommitTransaction']],
    ])('leaves no row and no lock, and does not say OUTCOME_UNKNOWN, if %s', async (_, fault, operations) => {
      const world = await start();
      world.faults.inject(fault, { operations });
      const answer = await world.query(ADD);
      expect(answer.data).toEqual({ addItems: null });
      expect(codesOf(answer)).toEqual([expect.stringMatching(/^UPSTREAM_/)]);
      expect(answer.errors[0].extensions.row).toBeUndefined();
      expect(await world.rowsOf('items')).toEqual([]);
      await expectNoLock(world);
    });

    it.each([
      ['arrives', dropAnswer, 3],
      ['never arrives', FAULTS['a reset'], 0],
    ])('says OUTCOME_UNKNOWN and leaves no lock if a commit with no answer %s', async (_, fault, rows) => {
      const world = await start();
      world.faults.inject(fault, { operations: ['CommitTransaction'] });
      expect(errorsOf(await world.query(ADD))).toEqual([['addItems', 'OUTCOME_UNKNOWN']]);
      expect(await world.rowsOf('items')).toHaveLength(rows);
      await expectNoLock(world);
    });

    it.each([[ROW_WRITES], [['CommitTransaction']]])(
      'leaves no row and no lock if %s is throttled to the end',
      async (operations) => {
        const world = await start({ limits: { timeoutMs: 500 } });
        world.faults.inject(throttle, { operations });
        expect(codesOf(await world.query(ADD))).toEqual([expect.stringMatching(/THROTTLED|TIMEOUT|BUDGET/)]);
        expect(await world.rowsOf('items')).toEqual([]);
        await expectNoLock(world);
      },
    );

    it('leaves no row if the answer to its start is lost', async () => {
      const world = await start({ limits: { timeoutMs: 500 } });
      world.faults.inject(dropAnswer, { operations: ['StartLocalTransaction'], when: (earlier) => earlier === 0 });
      const answer = await world.query(ADD);
      expect(answer.data).toEqual({ addItems: null });
      expect(codesOf(answer)).not.toContain('OUTCOME_UNKNOWN');
      expect(await world.rowsOf('items')).toEqual([]);
    });
  });
});

it('says OUTCOME_UNKNOWN if the row in a signed answer cannot be read', async () => {
  const instance = await startTables(TABLES);
  const { query } = await serveThroughProxy(instance, { config: CONFIG }, async ({ operation }, forward) => {
    const answer = await forward();
    return operation === 'UpdateRow' ? { ...answer, row: Buffer.from('no row') } : answer;
  });
  expect(errorsOf(await query(TAKE))).toEqual([['take', 'OUTCOME_UNKNOWN']]);
  expect(await instance.rowsOf('products')).toEqual([{ sku: 'tea', stock: 24n }]);
});
