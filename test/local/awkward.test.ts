import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import { TablestoreClient } from '../../src/client/index.js';
import { encodeFilter } from '../../src/protocol/filter.js';
import { encodedKeyPosition, positionOf } from '../../src/protocol/key-order.js';
import { INT64_MAX, INT64_MIN } from '../../src/protocol/limits.js';
import { decodeRows } from '../../src/protocol/plain-buffer.js';
import { allRows, IGNORE, KEY, keyOf, put, sketch, start, startWithTable, wholeRange } from './harness.js';

const ROWS = ['', 'a', 'a\0', '😀'].flatMap((p) =>
  [INT64_MIN, 0n, 1n, 5n, INT64_MAX].map((n) => ({ key: { p, n }, columns: { a: n, b: p, keep: n === 5n } })),
);
const filter = { column: 'keep', op: '=', value: true };

async function startAwkward(seed) {
  const calls = [];
  const started = await startWithTable({}, { awkward: seed, onCall: (call) => calls.push(call) });
  const patient = new TablestoreClient(started.local.clientOptions);
  await patient.batchWriteRow('t', ROWS).finally(() => patient.close());
  const setUp = calls.length;
  return { ...started, calls, pages: () => calls.slice(setUp).filter(({ operation }) => operation === 'GetRange') };
}

async function readEveryWay(client) {
  for (let round = 0; round < 4; round++) {
    expect(await allRows(client, 't')).toEqual(ROWS);
    expect(await allRows(client, 't', { direction: 'BACKWARD' })).toEqual(ROWS.toReversed());
    expect(await allRows(client, 't', { filter, limit: 3 })).toEqual(
      ROWS.filter((row) => row.columns.keep).slice(0, 3),
    );
    expect(await allRows(client, 't', { prefix: { p: 'a' } })).toEqual(ROWS.filter((row) => row.key.p === 'a'));
    expect(
      await client.batchGetRow(
        't',
        ROWS.map((row) => row.key),
      ),
    ).toEqual(ROWS);
    expect(await client.getRow('t', ROWS[round].key)).toEqual(ROWS[round]);
  }
}

describe('awkward mode', () => {
  it.each([0, 1, 2, 3])('gives a careful client the same rows, and every page gets further (seed %i)', async (seed) => {
    const { client, pages } = await startAwkward(seed);
    await readEveryWay(client);
    for (const { request, response } of pages().filter((page) => page.response.nextStartPrimaryKey?.length)) {
      const [from, next] = [request.inclusiveStartPrimaryKey, response.nextStartPrimaryKey].map(encodedKeyPosition);
      if (next === from) expect(decodeRows(response.rows)[0].cells).not.toEqual([]);
      else expect(next > from).toBe(request.direction === 'FORWARD');
    }
  });

  it('gives every kind of unusual page and row', async () => {
    const { client, calls, pages } = await startAwkward(7);
    for (let round = 0; round < 4; round++) await readEveryWay(client);
    const realKeys = new Set(ROWS.map(({ key }) => positionOf([key.p, key.n])));
    const seen = new Set();
    const note = (kind, happened) => happened && seen.add(kind);
    for (const { request, response, scannedRows } of pages()) {
      const rows = decodeRows(response.rows);
      const [next] = decodeRows(response.nextStartPrimaryKey ?? Buffer.alloc(0));
      const hasInf = next?.key.some(({ value }) => typeof value === 'symbol');
      const isReal = next && realKeys.has(encodedKeyPosition(response.nextStartPrimaryKey));
      note('empty page', next && !request.filter && rows.length === 0);
      note('short page', next && !request.limit && rows.length > 0);
      note('limit before filter', next && request.filter && scannedRows === request.limit && rows.length < scannedRows);
      note('INF continuation', hasInf);
      note('continuation at no row', next && !hasInf && !isReal);
      note('nothing left', !next && scannedRows === 0);
      note('split in GetRange', response.nextToken?.length);
      note('empty token', response.nextToken?.length === 0);
      note(
        'cells out of order',
        rows.some(({ cells }) => cells[0]?.name > cells[1]?.name),
      );
    }
    for (const { operation, response } of calls) {
      note('split in GetRow', operation === 'GetRow' && response.nextToken);
      note('split in BatchGetRow', operation === 'BatchGetRow' && response.tables[0].rows.some((row) => row.nextToken));
    }
    expect([...seen].sort()).toEqual([
      'INF continuation',
      'cells out of order',
      'continuation at no row',
      'empty page',
      'empty token',
      'limit before filter',
      'nothing left',
      'short page',
      'split in BatchGetRow',
      'split in GetRange',
      'split in GetRow',
    ]);
  });

  const leaf = { type: 'FT_SINGLE_COLUMN_VALUE', filterIfMissing: true, latestVersionOnly: true, columnValue: 0n };
  const above = { ...leaf, columnName: 'b', comparator: 'CT_GREATER_THAN' };
  it.each([
    ['a comparison across types', above],
    ['a regex that misses', { ...above, valueTransRule: { regex: 'z' } }],
    [
      'NOT over a missing column',
      { type: 'FT_COMPOSITE_COLUMN_VALUE', combinator: 'LO_NOT', subFilters: [{ ...above, columnName: 'x' }] },
    ],
  ])('decides %s both ways', async (_name, openFilter) => {
    const { call, pages } = await startAwkward(1);
    for (let round = 0; round < 20; round++) await call('GetRange', wholeRange({ filter: encodeFilter(openFilter) }));
    const verdicts = pages()
      .filter((page) => page.scannedRows > 0)
      .map((page) => page.response.rows.length > 0);
    expect(new Set(verdicts)).toEqual(new Set([true, false]));
  });

  it('finishes a split row even if the filter would now be decided the other way', async () => {
    const { client } = await startAwkward(1);
    const open = { filter: { column: 'b', op: '>', value: 0n } };
    const rows = [];
    for (let round = 0; round < 10; round++) {
      rows.push(
        ...(await allRows(client, 't', open)),
        ...(await client.batchGetRow(
          't',
          ROWS.map((row) => row.key),
          open,
        )),
      );
    }
    expect(new Set(rows.filter(Boolean).map((row) => Object.keys(row.columns).length))).toEqual(new Set([3]));
  });

  it.each([{ startColumn: 'x' }, { endColumn: 'a' }])(
    'sometimes gives the key of a row with no cell in %j, and sometimes nothing',
    async (range) => {
      const { call } = await startAwkward(1);
      const seen = new Set();
      for (let round = 0; round < 20; round++) {
        const { row } = await call('GetRow', { tableName: 't', primaryKey: keyOf('a', 1n), maxVersions: 1, ...range });
        seen.add(sketch(row).join());
      }
      expect(seen).toEqual(new Set(['a 1', '']));
    },
  );

  it('sometimes lists indexes as tables, and describes only their declared key', async () => {
    const { call } = await startWithTable({ indexes: [{ name: 'ix', key: ['n'] }] }, { awkward: 1 });
    const seen = new Set();
    for (let round = 0; round < 12; round++) {
      seen.add((await call('ListTable', {})).tableNames.join());
      seen.add((await call('DescribeTable', { tableName: 't' })).indexMetas[0].primaryKey.join());
    }
    expect(seen).toEqual(new Set(['t', 'ix,t', 'n', 'n,p']));
  });

  const primaryKey = keyOf('a', 1n);
  it.each([
    ['GetRange', (tableName) => wholeRange({ tableName })],
    ['GetRow', (tableName) => ({ tableName, primaryKey, maxVersions: 1 })],
    ['BatchGetRow', (tableName) => ({ tables: [{ tableName, primaryKey: [primaryKey], maxVersions: 1 }] })],
    ['PutRow', (tableName) => ({ tableName, row: primaryKey, condition: IGNORE })],
    ['BatchWriteRow', (tableName) => ({ tables: [{ tableName, rows: [put(['a', 1n])] }] })],
  ])('refuses %s on a new table once or twice', async (operation, requestFor) => {
    const { call } = await start({ awkward: 1 });
    const codes = new Set();
    for (const tableName of 'abcdefgh') {
      await call('CreateTable', {
        tableMeta: { tableName, primaryKey: KEY },
        reservedThroughput: { capacityUnit: {} },
      });
      const attempt = () =>
        call(operation, requestFor(tableName)).then(
          ({ tables }) => tables?.[0].rows[0].error?.code,
          ({ code }) => code,
        );
      codes.add(await attempt());
      await attempt();
      expect(await attempt()).toBeUndefined();
    }
    expect(codes).toEqual(new Set(['OTSTableNotReady', 'OTSPartitionUnavailable']));
  });

  it('repeats itself for one seed, and not for another', async () => {
    const run = async (seed) => {
      const { client, pages } = await startAwkward(seed);
      await readEveryWay(client);
      return pages().map(({ response }) => sketch(response.rows));
    };
    const first = await run(5);
    expect([isDeepStrictEqual(await run(5), first), isDeepStrictEqual(await run(6), first)]).toEqual([true, false]);
  });
});
