import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { AUTO_INCREMENT, BatchWriteError, INF_MAX, TablestoreClient } from '../../src/client/index.js';
import { type LocalTablestore, startLocalTablestore } from '../../src/local/index.js';
import { decodeRows } from '../../src/protocol/plain-buffer.js';
import { consumed, credentials, failureOf, inTurn, refusal, silence, startMock } from './transport-mock.js';

const KEY = [
  { name: 'p', type: 'STRING' },
  { name: 'n', type: 'INTEGER' },
];
const keyOf = (n, p = 'a') => ({ p, n: BigInt(n) });
const upTo = (count) => Array.from({ length: count }, (_, n) => n);

async function collect(rows) {
  const all = [];
  for await (const row of rows) all.push(row);
  return all;
}

describe.each([
  ['plain', undefined],
  ['awkward', 7],
])('against the %s local server', (_, awkward) => {
  let local: LocalTablestore;
  let client: TablestoreClient;
  let calls = [];
  let tableCount = 0;

  beforeAll(async () => {
    local = await startLocalTablestore({ awkward, onCall: (call) => calls.push(call) });
    client = new TablestoreClient(local.clientOptions);
  });
  afterAll(async () => {
    await client.close();
    await local.close();
  });

  async function tableWith(rows, definition = {}) {
    const name = `t${++tableCount}`;
    await client.createTable({ name, key: KEY, ...definition });
    await client.batchWriteRow(name, rows);
    calls = [];
    return name;
  }
  const numbered = (count, p) => upTo(count).map((n) => ({ key: keyOf(n, p), columns: { v: BigInt(n % 10), w: 'w' } }));
  const numbersIn = async (table, options) =>
    (await collect(client.iterateRange(table, options))).map(({ key }) => Number(key.n));

  it('creates, describes, changes and deletes tables and indexes', async () => {
    const columns = [
      { name: 'tag', type: 'STRING' },
      { name: 'blob', type: 'BINARY' },
    ];
    const table = await tableWith([{ key: keyOf(1), columns: { tag: 'x' } }], {
      columns,
      indexes: [{ name: 'dropped', key: ['tag'] }],
    });
    await client.createIndex(table, { name: 'by_tag', key: ['p', 'tag'], columns: ['blob'], local: true });
    await client.dropIndex(table, 'dropped');
    await client.updateTable(table, { maxVersionDeviationSeconds: 100_000 });

    expect(await client.describeTable(table)).toEqual({
      name: table,
      key: KEY,
      columns,
      indexes: [{ name: 'by_tag', key: ['p', 'tag', 'n'], columns: ['blob'], local: true, building: false }],
      maxVersions: 1,
      timeToLiveSeconds: -1,
      maxVersionDeviationSeconds: 100_000,
      allowUpdate: true,
    });
    expect(await collect(client.iterateRange(table, { index: 'by_tag', prefix: { p: 'a', tag: 'x' } }))).toEqual([
      { key: { p: 'a', tag: 'x', n: 1n }, columns: {} },
    ]);
    expect(await client.listTables()).toContain(table);
    await client.deleteTable(table);
    expect(await client.listTables()).not.toContain(table);
  });

  it('reads back every type of value, under any attribute name', async () => {
    const columns = Object.fromEntries([
      ['__proto__', 'own'],
      ['constructor', 2n ** 63n - 1n],
      ['收货 地址', 1],
      ['flag', false],
      ['bytes', Buffer.from([0, 255])],
    ]);
    const table = await tableWith([{ key: keyOf(1), columns: { ...columns, skipped: undefined } }]);
    for (const options of [{}, { maxVersions: 2 }]) {
      const row = await client.getRow(table, keyOf(1), options);
      expect(new Map(Object.entries(row.columns))).toEqual(new Map(Object.entries(columns)));
      expect(Object.getPrototypeOf(row.columns)).toBe(Object.prototype);
    }
    expect(await client.getRow(table, keyOf(2))).toBeUndefined();
  });

  it('writes and reads versions by time', async () => {
    const now = BigInt(Date.now());
    const at = (age) => ({ value: age, timestamp: now - BigInt(age) });
    const table = await tableWith([{ key: keyOf(1), columns: { t: [at(3), at(1), at(2)] } }], { maxVersions: 5 });
    const read = (options) => client.getRow(table, keyOf(1), options);

    expect(await read()).toEqual({ key: keyOf(1), columns: { t: 1 } });
    expect((await read({ maxVersions: 2 })).versions).toEqual({ t: [at(1), at(2)] });
    expect(await read({ timeRange: { end: new Date(Number(now) - 1) } })).toEqual({
      key: keyOf(1),
      columns: { t: 2 },
      versions: { t: [at(2), at(3)] },
    });
    expect((await read({ timeRange: { at: now - 3n }, maxVersions: 4 })).versions).toEqual({ t: [at(3)] });
    await client.updateRow(table, { key: keyOf(1), delete: [{ column: 't', timestamp: now - 1n }] });
    expect((await read()).columns).toEqual({ t: 2 });
  });

  it('updates, increments and deletes only while the condition holds', async () => {
    const table = await tableWith(numbered(2));
    const key = keyOf(1);
    const condition = { exists: true, filter: { column: 'v', op: '=', value: 1n } };
    const update = { key, columns: { x: true }, increment: { v: 5n }, delete: ['w'], condition };

    expect(await client.updateRow(table, update)).toEqual({ key, columns: { v: 6n }, capacityUnits: 2 });
    const failed = { code: 'OTSConditionCheckFail' };
    await expect(client.updateRow(table, update)).rejects.toMatchObject(failed);
    await expect(client.putRow(table, { key, condition: { exists: false } })).rejects.toMatchObject(failed);
    await expect(client.deleteRow(table, { key, condition })).rejects.toMatchObject(failed);
    expect((await client.getRow(table, key)).columns).toEqual({ v: 6n, x: true });
    await client.deleteRow(table, { key });
    expect(await numbersIn(table)).toEqual([0]);
  });

  it('returns the keys that auto-increment chose', async () => {
    const table = await tableWith([], { key: [KEY[0], { ...KEY[1], autoIncrement: true }] });
    const row = { key: { p: 'a', n: AUTO_INCREMENT } };
    const results = [await client.putRow(table, row), ...(await client.batchWriteRow(table, [row, row]))];
    const stored = await collect(client.iterateRange(table));
    expect(results.map(({ key }) => key)).toEqual(stored.map(({ key }) => key));
  });

  it('filters on columns that it was not asked for, and keeps rows that lack those it was', async () => {
    const table = await tableWith([...numbered(4), { key: keyOf(4) }]);
    const low = { column: 'v', op: '<', value: 2n };
    expect(await collect(client.iterateRange(table, { columns: ['absent'], filter: { and: [low] } }))).toEqual([
      { key: keyOf(0), columns: {} },
      { key: keyOf(1), columns: {} },
    ]);
    expect(await numbersIn(table, { filter: { ...low, passIfMissing: true } })).toEqual([0, 1, 4]);
    const filter = { not: { or: [low, { column: 'v', op: '>=', value: 3n, passIfMissing: true }] } };
    expect(await numbersIn(table, { filter })).toEqual([2]);
    expect((await client.getRow(table, keyOf(1), { startColumn: 'w' })).columns).toEqual({ w: 'w' });
  });

  it('takes batches past the limits of one call, with repeated keys in order', async () => {
    const table = await tableWith([]);
    const large = upTo(5).map((n) => ({ key: keyOf(n, 'large'), columns: { v: 'x'.repeat(1_000_000) } }));
    await client.batchWriteRow(table, [
      ...numbered(450),
      ...large,
      { type: 'update', key: keyOf(7), increment: { v: 1n } },
      { type: 'update', key: keyOf(7), increment: { v: 1n }, condition: { exists: true } },
      { type: 'delete', key: keyOf(8) },
    ]);
    const numbers = [...upTo(250), 7];
    const rows = await client.batchGetRow(
      table,
      numbers.map((n) => keyOf(n)),
    );
    expect(rows.map((row) => row?.columns.v)).toEqual(
      numbers.map((n) => (n === 8 ? undefined : n === 7 ? 9n : BigInt(n % 10))),
    );
    const stored = await collect(client.iterateRange(table, { prefix: { p: 'large' } }));
    expect(stored.map(({ columns }) => columns.v.length)).toEqual(upTo(5).map(() => 1_000_000));
  });

  it('reports each failed write of a batch, and applies the others', async () => {
    const table = await tableWith(numbered(1));
    const writes = upTo(2).map((n) => ({ key: keyOf(n), condition: { exists: false } }));
    const error = await failureOf(client.batchWriteRow(table, writes));
    expect(error).toBeInstanceOf(BatchWriteError);
    expect(error.code).toBe('OTSConditionCheckFail');
    expect(error.results).toMatchObject([{ code: 'OTSConditionCheckFail' }, { key: keyOf(1) }]);
    expect(await numbersIn(table)).toEqual([0, 1]);
  });

  it('gives the same whole rows as a sorted array, for any bounds, direction and limit', async () => {
    const table = await tableWith([...numbered(30, 'a'), ...numbered(30, 'b'), ...numbered(30, 'c')]);
    const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
    const number = optional(fc.integer({ min: -2, max: 32 }));
    const options = fc.tuple(number, number, fc.boolean(), optional(fc.nat(12)), fc.boolean());
    const walk = async ([start, end, backward, limit, filtered]) => {
      const sign = backward ? -1 : 1;
      const expected = numbered(30, 'b')
        .filter((_, n) => !(sign * n < sign * start) && !(sign * n >= sign * end) && (!filtered || n % 10 > 6))
        .sort((a, b) => sign * Number(a.key.n - b.key.n))
        .slice(0, limit);
      const rows = client.iterateRange(table, {
        prefix: { p: 'b' },
        start: start === undefined ? undefined : { n: BigInt(start) },
        end: end === undefined ? undefined : { n: BigInt(end) },
        direction: backward ? 'BACKWARD' : 'FORWARD',
        filter: filtered ? { column: 'v', op: '>', value: 6n } : undefined,
        limit,
      });
      expect(await collect(rows)).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(options, walk), { seed: 1, numRuns: 80 });
  });

  it('pages by hand, describing the table once and making no call for an empty range', async () => {
    const table = await tableWith([...numbered(5, 'a'), ...numbered(5, 'b')]);
    const seen = [];
    let resume: Uint8Array | undefined;
    do {
      const page = await client.getRange(table, { end: { p: 'a', n: INF_MAX }, limit: 2, resume });
      seen.push(...page.rows);
      resume = page.next;
    } while (resume);
    expect(seen).toEqual(numbered(5));
    expect(calls.filter(({ operation }) => operation === 'DescribeTable')).toHaveLength(1);

    calls = [];
    expect(await numbersIn(table, { start: { p: 'b' }, end: { p: 'a' } })).toEqual([]);
    expect(await numbersIn(table, { start: keyOf(1), end: keyOf(1) })).toEqual([]);
    expect(calls).toEqual([]);
  });

  it('stops iterating when its signal aborts', async () => {
    const controller = new AbortController();
    const rows = client.iterateRange(await tableWith(numbered(5)), { signal: controller.signal });
    await rows.next();
    controller.abort(new Error('Enough.'));
    await expect(rows.next()).rejects.toThrow('Enough.');
  });

  it('names the mistake in a misuse, and writes nothing', async () => {
    const table = await tableWith([]);
    const put = (row) => client.batchWriteRow(table, [...numbered(201), row]);
    await expect(put({ key: { p: 'a', n: 1 } })).rejects.toThrow('"n" takes a string, a bigint such as 1n');
    await expect(put({ key: keyOf(1), columns: { v: null } })).rejects.toThrow('The value of "v" must be');
    await expect(put({ key: keyOf(1), columns: { v: '\ud800' } })).rejects.toThrow('half of a surrogate pair');
    await expect(client.getRange(table, { start: { n: 1n } })).rejects.toThrow('leading columns of the key (p, n)');
    await expect(client.getRange(table, { start: { p: 1n } })).rejects.toThrow('"p" is STRING');
    await expect(client.getRange(table, { prefix: { p: 'a' }, end: { p: 'b' } })).rejects.toThrow('fixed by "prefix"');
    await expect(client.getRange(table, { index: 'nope' })).rejects.toThrow('has no index "nope"');
    await expect(client.createTable({ name: 'x', key: [{ name: 'k', type: 'string' }] })).rejects.toThrow('STRING');
    expect(await numbersIn(table)).toEqual([]);
  });
});

describe('against a service that fails', () => {
  const outcomes = (...codes) => ({
    message: {
      tables: [
        {
          tableName: 't',
          rows: codes.map((code) => (code ? { isOk: false, error: { code } } : { isOk: true, consumed })),
        },
      ],
    },
  });
  async function clientOf(script) {
    const { port, calls } = await startMock(script);
    const client = new TablestoreClient({ endpoint: `http://127.0.0.1:${port}`, instanceName: 'test', credentials });
    onTestFinished(() => client.close());
    const sent = () =>
      calls.map(({ request }) => request.tables[0].rows.map((row) => decodeRows(row.rowChange)[0].key[1].value));
    return { client, sent };
  }
  const puts = (count) => upTo(count).map((n) => ({ key: keyOf(n) }));

  it('sends again only the rows that were turned away, never one that may have been applied', async () => {
    const { client, sent } = await clientOf(inTurn(outcomes('', 'OTSServerBusy', 'OTSTimeout'), outcomes('')));
    const { results } = await failureOf(client.batchWriteRow('t', puts(3)));
    expect(results).toMatchObject([{ key: keyOf(0) }, { key: keyOf(1) }, { code: 'OTSTimeout' }]);
    expect(sent()).toEqual([[0n, 1n, 2n], [1n]]);
  });

  it('says which writes were applied when a later call fails', async () => {
    const { client, sent } = await clientOf(inTurn(outcomes(...Array(200).fill('')), refusal(403, 'OTSAuthFailed')));
    const error = await failureOf(client.batchWriteRow('t', puts(450)));
    expect(error.message).toBe('250 of 450 writes failed: Refused.');
    expect(error.results.findIndex((result) => result instanceof Error)).toBe(200);
    expect(sent()).toHaveLength(2);
  });

  it('gives up at the deadline', async () => {
    const { client } = await clientOf(silence);
    const read = client.getRow('t', keyOf(1), { deadline: Date.now() + 30 });
    await expect(read).rejects.toMatchObject({ code: 'Timeout' });
  });
});
