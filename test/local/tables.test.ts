import { describe, expect, it, vi } from 'vitest';
import { allRows, KEY, refusal, sketch, start, startWithTable } from './harness.js';

const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const columns = [
  { name: 's', type: 'STRING' },
  { name: 'd', type: 'DOUBLE' },
];
const index = { name: 'ix', key: ['s'] };

describe('table operations', () => {
  it('keeps no row of a deleted table or its indexes', async () => {
    const { client } = await startWithTable({ columns, indexes: [index] });
    await client.putRow('t', { key: { p: 'a', n: 1n }, columns: { s: 'x' } });
    await client.deleteTable('t');
    await client.createTable({ name: 't', key: KEY, columns, indexes: [index] });
    expect([await allRows(client, 't'), await allRows(client, 't', { index: 'ix' })]).toEqual([[], []]);
  });

  it('adds and deletes defined columns, and leaves the cells alone', async () => {
    const { client, call } = await startWithTable({ columns });
    await client.putRow('t', { key: { p: 'a', n: 1n }, columns: { s: 'x' } });
    await call('AddDefinedColumn', { tableName: 't', columns: [{ name: 'b', type: 'DCT_BLOB' }] });
    await call('DeleteDefinedColumn', { tableName: 't', columns: ['s'] });
    expect((await client.describeTable('t')).columns).toEqual([columns[1], { name: 'b', type: 'BINARY' }]);
    expect((await client.getRow('t', { p: 'a', n: 1n })).columns).toEqual({ s: 'x' });
  });

  it('reports each change of the tables, and no write', async () => {
    const onTablesChange = vi.fn();
    const { client } = await startWithTable({ columns }, { onTablesChange });
    await client.putRow('t', { key: { p: 'a', n: 1n } });
    await client.createIndex('t', index);
    await client.deleteTable('t');
    expect(onTablesChange).toHaveBeenCalledTimes(3);
  });

  it('lets one of several simultaneous creations win', async () => {
    const { client } = await start();
    const results = await Promise.allSettled(numbered(5, () => client.createTable({ name: 't', key: KEY })));
    const outcomes = results.map(({ reason }) => reason?.code ?? 'created');
    expect(outcomes.sort()).toEqual([...numbered(4, () => 'OTSObjectAlreadyExist'), 'created']);
  });

  it('splits a table by size, between partition keys', async () => {
    const { client, call } = await startWithTable();
    const rows = [...'abcdefgh'].flatMap((p) =>
      [1n, 2n].map((n) => ({ key: { p, n }, columns: { v: 'x'.repeat(1000) } })),
    );
    await client.batchWriteRow('t', rows);
    const split = (fields) => call('ComputeSplitPointsBySize', { tableName: 't', splitSize: 3n, ...fields });
    const { splitPoints, locations, schema } = await split({ splitSizeUnitInByte: 1000n });
    expect([splitPoints.flatMap(sketch), locations[0].repeat, schema]).toEqual([['c', 'e', 'g'], 4n, KEY]);
    expect((await split({ splitSizeUnitInByte: 1n, splitPointLimit: 1 })).splitPoints.flatMap(sketch)).toEqual(['e']);
    expect((await split()).splitPoints).toBeUndefined();
  });
});

describe('misuse of table operations', () => {
  it.each([
    [{ name: '1st' }, "Invalid table name: '1st'."],
    [{ key: [] }, 'The number of primary key columns must be in range: [1, 4].'],
    [{ key: numbered(5, (at) => ({ name: `k${at}`, type: 'STRING' })) }, /range: \[1, 4\]\.$/],
    [{ key: [KEY[0], KEY[0]] }, "Duplicated primary key name: 'p'."],
    [{ key: [{ ...KEY[1], autoIncrement: true }] }, /AUTO_INCREMENT/],
    [{ key: [KEY[1], { ...KEY[0], autoIncrement: true }] }, /AUTO_INCREMENT/],
    [{ columns: [KEY[0]] }, "Duplicated column name: 'p'."],
    [{ columns: numbered(33, (at) => ({ name: `c${at}`, type: 'STRING' })) }, /defined columns .* \[0, 32\]/],
    [{ timeToLiveSeconds: 0 }, 'TimeToLive cannot be 0 or less than -1.'],
    [{ timeToLiveSeconds: 86_399 }, /at least 86400/],
    [{ maxVersions: 0 }, /MaxVersions/],
    [{ indexes: [{ name: 'ix', key: [] }] }, /\[1, 4\] in index/],
    [{ indexes: [{ name: 'ix', key: ['x'] }] }, /'x' is not a defined column/],
    [{ indexes: [{ ...index, columns: ['x'] }] }, /'x' is not a defined column/],
    [{ indexes: [{ name: 'ix', key: ['d'] }] }, /must be INTEGER, STRING or BINARY/],
    [{ indexes: [{ ...index, local: true }] }, /must be the table's first/],
    [{ indexes: [index, index] }, "Duplicated table name: 'ix'."],
    [{ indexes: numbered(6, (at) => ({ ...index, name: `ix${at}` })) }, /indexes .* \[0, 5\]/],
    [{ indexes: [index], maxVersions: 2 }, /max versions 1/],
    [{ indexes: [index], timeToLiveSeconds: 86_400 }, /allow_update/],
  ])('refuses to create table %#', async (definition, message) => {
    const { client } = await start();
    await expect(client.createTable({ name: 't', key: KEY, columns, ...definition })).rejects.toMatchObject(
      refusal(message),
    );
    expect(await client.listTables()).toEqual([]);
  });

  it('refuses changes that would break an index', async () => {
    const { client, call } = await startWithTable({ columns, indexes: [index] });
    await expect(client.updateTable('t', { maxVersions: 2 })).rejects.toMatchObject(refusal(/max versions 1/));
    await expect(call('DeleteDefinedColumn', { tableName: 't', columns: ['s'] })).rejects.toMatchObject(
      refusal(/Drop the index/),
    );
    await expect(client.deleteTable('ix')).rejects.toMatchObject(refusal("Can't write index table directly"));
    await expect(client.createTable({ name: 'ix', key: KEY })).rejects.toMatchObject({ status: 409 });
    await expect(client.dropIndex('t', 'other')).rejects.toMatchObject({ status: 404, code: 'OTSObjectNotExist' });
  });

  it('counts indexes towards the quota of 64 tables', async () => {
    const { client } = await startWithTable({ columns, indexes: [index] });
    await Promise.all(numbered(62, (at) => client.createTable({ name: `t${at}`, key: KEY })));
    const overQuota = refusal('Number of tables exceeds the quota:64.', 'OTSQuotaExhausted');
    await expect(client.createTable({ name: 'more', key: KEY })).rejects.toMatchObject(overQuota);
    await expect(client.createIndex('t', { ...index, name: 'more' })).rejects.toMatchObject(overQuota);
  });
});
