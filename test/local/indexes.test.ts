import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { allRows, KEY, refusal, start, startWithTable } from './harness.js';

const columns = [
  { name: 's', type: 'STRING' },
  { name: 'i', type: 'INTEGER' },
];
const byS = { name: 'by_s', key: ['s'], columns: ['i'] };
const byI = { name: 'by_i', key: ['p', 'i'], local: true };
const key = { p: 'a', n: 1n };

afterEach(() => vi.useRealTimers());

describe('secondary indexes', () => {
  it('hold exactly what the table holds after any writes', async () => {
    const { client } = await start();
    const rowKey = fc.record({ p: fc.constantFrom('a', 'b'), n: fc.bigInt(0n, 2n) });
    const values = fc.record(
      { s: fc.constantFrom('', 'x', 'y'), i: fc.bigInt(-1n, 1n), other: fc.boolean() },
      { requiredKeys: ['other'] },
    );
    const write = fc.oneof(
      fc.record({ type: fc.constantFrom('put', 'update'), key: rowKey, columns: values }),
      fc.record({ type: fc.constant('update'), key: rowKey, delete: fc.subarray(['s', 'i'], { minLength: 1 }) }),
      fc.record({ type: fc.constant('update'), key: rowKey, increment: fc.constant({ i: 1n }) }),
      fc.record({ type: fc.constant('delete'), key: rowKey }),
    );
    const property = fc.asyncProperty(fc.array(write, { maxLength: 20, size: 'max' }), async (writes) => {
      await client.createTable({ name: 't', key: KEY, columns, indexes: [byS, byI] });
      try {
        await Promise.all(writes.map((each) => client.batchWriteRow('t', [each])));
        const rows = await allRows(client, 't');
        const having = (name) => rows.filter((row) => name in row.columns);
        expect(new Set(await allRows(client, 't', { index: 'by_s' }))).toEqual(
          new Set(having('s').map((row) => ({ key: { ...row.key, s: row.columns.s }, columns: { i: row.columns.i } }))),
        );
        expect(new Set(await allRows(client, 't', { index: 'by_i' }))).toEqual(
          new Set(having('i').map((row) => ({ key: { ...row.key, i: row.columns.i }, columns: {} }))),
        );
      } finally {
        await client.deleteTable('t');
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('take in earlier rows only when asked, and skip values that cannot be keys', async () => {
    const { client } = await startWithTable({ columns });
    const values = ['x', 5n, 'x'.repeat(1025)];
    await client.batchWriteRow(
      't',
      values.map((s, n) => ({ key: { p: 'a', n: BigInt(n) }, columns: { s } })),
    );
    await client.createIndex('t', byS);
    await client.createIndex('t', { ...byS, name: 'later', includeExistingRows: false });
    await client.putRow('t', { key: { p: 'b', n: 0n }, columns: { s: 'y' } });
    const indexed = async (index) => (await allRows(client, 't', { index })).map((row) => row.key.s);
    expect([await indexed('by_s'), await indexed('later')]).toEqual([['x', 'y'], ['y']]);
  });

  it('can have a key of more than four columns', async () => {
    const wideKey = [...'abcd'].map((name) => ({ name, type: 'STRING' }));
    const { client } = await startWithTable({ key: wideKey, columns, indexes: [{ name: 'wide', key: ['s', 'i'] }] });
    const rowKey = { a: 'a', b: 'b', c: 'c', d: 'd' };
    await client.putRow('t', { key: rowKey, columns: { s: 'x', i: 1n } });
    expect(await allRows(client, 't', { index: 'wide' })).toEqual([{ key: { s: 'x', i: 1n, ...rowKey }, columns: {} }]);
  });

  it('lose a row when it expires', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const { client } = await startWithTable({ columns, indexes: [byI], timeToLiveSeconds: 86_400, allowUpdate: false });
    await client.putRow('t', { key, columns: { i: 1n } });
    expect(await allRows(client, 't', { index: 'by_i' })).toHaveLength(1);
    vi.setSystemTime(Date.now() + 86_400_001);
    expect(await allRows(client, 't', { index: 'by_i' })).toEqual([]);
  });

  it.each([
    ['t', { s: 5n }, /Validate PK type fail/, 'OTSInvalidPK'],
    ['t', { s: 'x'.repeat(1025) }, /'s' exceeds the MaxLength:1024/, undefined],
    ['t', { s: [{ value: 'x', timestamp: Date.now() }] }, /timestamp .* in a table with an index/, undefined],
    ['by_s', {}, "Can't write index table directly", undefined],
  ])('refuse write %#', async (table, values, message, code) => {
    const { client } = await startWithTable({ columns, indexes: [byS] });
    await expect(client.putRow(table, { key, columns: values })).rejects.toMatchObject(refusal(message, code));
  });
});
