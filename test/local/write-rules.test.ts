// The rules by which the service refuses or charges a write that a simpler store would just take.
import { afterEach, describe, expect, it, vi } from 'vitest';
import { encodeFilter } from '../../src/protocol/filter.js';
import { HEADER_BYTES, TAG_ATTRIBUTES } from '../../src/protocol/plain-buffer-format.js';
import { AUTO_INCREMENT } from '../../src/protocol/values.js';
import {
  allRows,
  batch,
  IGNORE,
  KEY,
  keyOf,
  outcomes,
  put,
  refusal,
  rowOf,
  sketch,
  start,
  startWithTable,
} from './harness.js';

const DAY = 86_400;
const key = { p: 'a', n: 1n };
const automatic = { key: [KEY[0], { ...KEY[1], autoIncrement: true }] };
const indexed = {
  columns: [
    { name: 's', type: 'STRING' },
    { name: 'body', type: 'STRING' },
  ],
  indexes: [{ name: 'ix', key: ['s'], columns: ['body'] }],
};
const add = { name: 'sum', value: 2n, operation: 'INCREMENT' };
const update = (cells, fields) => ({ ...put(['a', 1n], cells), type: 'UPDATE', ...fields });
const unlessSet = {
  ...IGNORE,
  columnCondition: encodeFilter({
    type: 'FT_SINGLE_COLUMN_VALUE',
    columnName: 'v',
    comparator: 'CT_EQUAL',
    columnValue: 0n,
    filterIfMissing: false,
    latestVersionOnly: true,
  }),
};

afterEach(() => vi.useRealTimers());

describe('what a write returns', () => {
  const sums = (...returnColumnNames) => ({ returnContent: { returnType: 'RT_AFTER_MODIFY', returnColumnNames } });

  it('is the named sums, in a row with no key section', async () => {
    const { call } = await startWithTable();
    const { row } = await call('UpdateRow', {
      tableName: 't',
      ...update([add, { ...add, name: 'other' }], sums('sum')),
    });
    expect([sketch(row), row[HEADER_BYTES]]).toEqual([['sum=2'], TAG_ATTRIBUTES]);
  });

  it.each([
    [update([add, { name: 'v', value: 1n }], sums('sum', 'v')), /'v', which this write does not increment/],
    [update([add], sums('untouched')), /'untouched', which this write does not increment/],
    [update([add], { returnContent: { returnType: 'RT_PK', returnColumnNames: ['sum'] } }), /needs the return type/],
    [{ ...put(['a', 1n]), ...sums() }, /Only an update/],
  ])('cannot be anything else, case %#', async (write, message) => {
    const { call, client } = await startWithTable();
    await expect(call('BatchWriteRow', batch([write]))).rejects.toMatchObject(refusal(message));
    expect(await allRows(client, 't')).toEqual([]);
  });
});

describe('a table with an auto-increment key', () => {
  const placeholder = ['a', AUTO_INCREMENT];
  const specific = (expectation) =>
    `Invalid expect: ${expectation} when modify a specific row for table with pk auto increment`;

  it.each([
    [
      put(placeholder, [], { rowExistence: 'EXPECT_EXIST' }),
      'Invalid expect:EXPECT_EXIST when modify row with pk auto increment',
    ],
    [put(placeholder, [], unlessSet), "Can't set condition when modify row with pk auto increment"],
    [{ ...put(placeholder), type: 'DELETE' }, 'Invalid row to delete which with pk auto increment'],
    [put(['a', 1n], [], { rowExistence: 'EXPECT_NOT_EXIST' }), specific('EXPECT_NOT_EXIST')],
    [put(['a', 1n]), specific('IGNORE')],
  ])('refuses write %#', async (write, message) => {
    const { call } = await startWithTable(automatic);
    await expect(call('BatchWriteRow', batch([write]))).rejects.toMatchObject(refusal(message));
  });

  it('updates a row with no condition, but creates none with a value that it did not choose', async () => {
    const { client } = await startWithTable(automatic);
    const { key } = await client.putRow('t', { key: { p: 'a', n: AUTO_INCREMENT } });
    await client.updateRow('t', { key, columns: { v: 1n } });
    const missing = client.updateRow('t', { key: { p: 'a', n: 1n }, columns: { v: 1n } });
    await expect(missing).rejects.toMatchObject({ code: 'OTSConditionCheckFail' });
    expect(await allRows(client, 't')).toEqual([{ key, columns: { v: 1n } }]);
  });

  it('changes a row that is expected to exist, and refuses to read the placeholder', async () => {
    const { call, client } = await startWithTable(automatic);
    const made = await client.putRow('t', { key: { p: 'a', n: AUTO_INCREMENT } });
    await client.updateRow('t', { key: made.key, columns: { v: 1n }, condition: { exists: true } });
    expect(await allRows(client, 't')).toEqual([{ key: made.key, columns: { v: 1n } }]);
    await expect(
      call('GetRow', { tableName: 't', primaryKey: keyOf(...placeholder), maxVersions: 1 }),
    ).rejects.toMatchObject(refusal("PKAutoIncr can't be used for read operations."));
  });
});

describe('a malformed write', () => {
  it.each([
    ['a missing table', 'other', ['a', 1n]],
    ['a key of the wrong type', 't', ['a', 'b']],
  ])('is refused for its own shape, though it also names %s', async (_, tableName, key) => {
    const { call } = await startWithTable();
    for (const [write, message] of [
      [put(key), 'Attribute column is missing.'],
      [put(['a'.repeat(1025), key[1]]), /exceeds the MaxLength/],
    ]) {
      const { rowChange, condition } = write;
      await expect(call('UpdateRow', { tableName, rowChange, condition })).rejects.toMatchObject(refusal(message));
    }
  });
});

describe('a batch', () => {
  it.each([
    ['row condition check', put(['a', 1n], [], unlessSet), {}],
    ['increment', update([add]), {}],
    ['a table with an index', put(['a', 1n]), indexed],
  ])('repeats no key with %s, in either order', async (feature, write, definition) => {
    const { call } = await startWithTable(definition);
    for (const rows of [
      [write, put(['a', 1n])],
      [put(['a', 1n]), write],
    ]) {
      await expect(call('BatchWriteRow', batch(rows))).rejects.toMatchObject(
        refusal(`Repeated rows do not support ${feature} in BatchModify.`),
      );
    }
  });

  it("counts 8 bytes for each timestamp of the writer's own", async () => {
    const { call } = await startWithTable();
    const timestamp = BigInt(Date.now());
    // The key takes 11 bytes and the column's name 1.
    const half = (n, extra) => put(['a', n], [{ name: 'v', value: Buffer.alloc(2 ** 21 - 20 + extra), timestamp }]);
    expect(outcomes(await call('BatchWriteRow', batch([half(1n, 0), half(2n, 0)])))).toEqual(['ok', 'ok']);
    await expect(call('BatchWriteRow', batch([half(1n, 0), half(2n, 1)]))).rejects.toMatchObject(
      refusal(/data size: 4194305/),
    );
  });

  it('is atomic table by table', async () => {
    const { call, client } = await startWithTable();
    await client.createTable({ name: 'u', key: KEY });
    const tables = [
      { tableName: 't', rows: [put(['a', 1n]), put(['b', 1n])] },
      { tableName: 'u', rows: [put(['a', 1n])] },
    ];
    const answer = await call('BatchWriteRow', { tables, isAtomic: true });
    expect(answer.tables[0].rows[0].error.message).toBe(
      'Data out of scope of atomic. Atomic PartKey:a. Data PartKey:b',
    );
    expect([await allRows(client, 't'), await allRows(client, 'u')]).toEqual([[], [{ key, columns: {} }]]);
    const withBadKey = batch([put(['a', 1n]), put([true, 1n])], { isAtomic: true });
    expect(outcomes(await call('BatchWriteRow', withBadKey))).toEqual(['OTSInvalidPK', 'OTSInvalidPK']);
  });
});

describe('timestamps', () => {
  it('lie no further back than the TTL, and no further ahead than the deviation, in whole seconds', async () => {
    const now = Math.floor(Date.now() / 1000) * 1000;
    vi.useFakeTimers({ toFake: ['Date'], now: now + 500 });
    const { client } = await startWithTable({ timeToLiveSeconds: DAY, maxVersionDeviationSeconds: 2 * DAY });
    const isTaken = (offsetMs) =>
      client.putRow('t', { key, columns: { v: [{ value: 1n, timestamp: now + offsetMs }] } }).then(
        () => true,
        () => false,
      );
    const offsets = [-1000 * DAY - 1, -1000 * DAY, 2000 * DAY - 1, 2000 * DAY];
    expect(await Promise.all(offsets.map(isTaken))).toEqual([false, true, true, false]);
  });

  it('are all renewed by an update under update_full_row, which only CreateTable sets', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const { call, client } = await start();
    const tableOptions = { timeToLive: DAY, updateFullRow: true };
    await call('CreateTable', {
      tableMeta: { tableName: 't', primaryKey: KEY },
      tableOptions,
      reservedThroughput: { capacityUnit: {} },
    });
    await client.createIndex('t', { name: 'by_n', key: ['n'] });
    await client.putRow('t', { key, columns: { kept: 'x'.repeat(5000), gone: true } });
    vi.setSystemTime(Date.now() + 1000 * DAY);
    expect((await client.updateRow('t', { key, delete: ['gone'] })).capacityUnits).toBe(2);
    vi.setSystemTime(Date.now() + 1000 * DAY);
    expect(Object.keys((await client.getRow('t', key)).columns)).toEqual(['kept']);
    expect((await call('DescribeTable', { tableName: 't' })).tableOptions).toMatchObject(tableOptions);
    await expect(call('UpdateTable', { tableName: 't', tableOptions: { updateFullRow: false } })).rejects.toMatchObject(
      refusal(/only when the table is created/),
    );
  });
});

describe('a write to a table with an index', () => {
  const unitsRead = async (call, write) =>
    (await call('BatchWriteRow', batch([write]))).tables[0].rows[0].consumed.capacityUnit.read;

  it('pays to read the old indexed values, unless it is an update that touches none', async () => {
    const { call } = await startWithTable(indexed);
    const cells = ['body', 'other'].map((name) => ({ name, value: 'x'.repeat(5000) }));
    expect(await unitsRead(call, put(['a', 1n], cells))).toBe(1);
    expect(await unitsRead(call, update([add]))).toBe(0);
    expect(await unitsRead(call, update([{ name: 's', value: 'x' }]))).toBe(2);
    expect(await unitsRead(call, { ...put(['a', 1n]), type: 'DELETE' })).toBe(2);
  });

  it('reads nothing for a generated key', async () => {
    const { call } = await startWithTable({ ...indexed, ...automatic });
    const rowChange = rowOf(['a', AUTO_INCREMENT], [{ name: 's', value: 'x' }]);
    expect(await unitsRead(call, { type: 'PUT', rowChange, condition: IGNORE })).toBe(0);
  });
});
