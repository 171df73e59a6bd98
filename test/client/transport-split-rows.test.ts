import { describe, expect, it } from 'vitest';
import { getEncodedRange, getEncodedRows } from '../../src/client/encoded-reads.js';
import { decodeRows, encodeKey, encodeRows } from '../../src/protocol/plain-buffer.js';
import { INF_MAX, INF_MIN, ProtocolError } from '../../src/protocol/values.js';
import { consumed, inTurn, refusal, startMock } from './transport-mock.js';

// Rows are written "a:xy b:z": the row with the key "a" has the columns x and y.
const keyOf = (id) => encodeKey([{ name: 'id' }], [id]);
const toRow = ([id, names]) => ({
  key: [{ name: 'id', value: id }],
  cells: [...names].map((name) => ({ name, value: 1n, timestamp: 5n })),
});
const encode = (rows) => encodeRows((rows.match(/\S+/g) ?? []).map((row) => toRow(row.split(':'))));
const describeRows = (bytes) =>
  decodeRows(bytes)
    .map(({ key, cells }) => `${key[0].value}:${cells.map(({ name }) => name).join('')}`)
    .join(' ');
const idOf = (key) => key && decodeRows(key)[0].key[0].value;
const bytesOf = (text) => (text === undefined ? undefined : Buffer.from(text));

describe('getEncodedRange', () => {
  const request = {
    tableName: 't',
    direction: 'FORWARD',
    maxVersions: 1,
    inclusiveStartPrimaryKey: keyOf(INF_MIN),
    exclusiveEndPrimaryKey: keyOf(INF_MAX),
  };
  const page = (rows, next, token, extra) => ({
    message: {
      consumed,
      rows: encode(rows),
      nextStartPrimaryKey: next ? keyOf(next) : bytesOf(next),
      nextToken: bytesOf(token),
      ...extra,
    },
  });
  const split = page('a:x b:x', 'b', '1');

  it.each([
    ['no token', [page('a:x b:x', 'c')], 'a:x b:x', 'c'],
    ['an empty token and continuation', [page('a:x', '', '')], 'a:x', undefined],
    ['an empty page that continues at INF_MAX', [page('', INF_MAX)], '', INF_MAX],
    ['a token but no continuation', [page('a:x', undefined, '1')], 'a:x', undefined],
    ['a token for a row not yet begun', [page('a:x', 'b', '1')], 'a:x', 'b'],
    ['a last row in two parts', [split, page('b:y', 'c')], 'a:x b:xy', 'c'],
    ['a split row that ends the range', [split, page('b:y')], 'a:x b:xy', undefined],
    ['a lone row in three parts', [page('b:x', 'b', '1'), page('b:y', 'b', '2'), page('b:z')], 'b:xyz', undefined],
    ['a first part that is only the key', [page('b:', 'b', '1'), page('b:x', 'c')], 'b:x', 'c'],
    ['an empty page between the parts', [split, page('', 'b', '2'), page('b:y', 'c')], 'a:x b:xy', 'c'],
    ['an empty page before the parts', [page('', 'b', '1'), page('b:x', 'b', '2'), page('b:y')], 'b:xy', undefined],
    ['an empty rest', [split, page('', 'c')], 'a:x b:x', 'c'],
    ['a token that leads to nothing', [page('', 'b', '1'), page('', 'c')], '', 'c'],
    ['a next page that begins with another row', [split, page('c:x', 'd')], 'a:x b:x', 'c'],
    ['a rest that is followed by another split row', [split, page('b:y c:x', 'c', '2')], 'a:x b:xy', 'c'],
    ['a rest with a token for the next row', [split, page('b:y', 'c', '2')], 'a:x b:xy', 'c'],
    ['a return to the split row without a token', [split, page('', 'b')], 'a:x', 'b'],
    ['a return to a lone split row without a token', [page('b:x', 'b', '1'), page('b:y', 'b')], '', 'b'],
  ])('delivers whole rows, each once, after %s', async (_, pages, rows, next) => {
    const { transport, calls } = await startMock(inTurn(...pages, refusal(400, 'OTSParameterInvalid')));
    const result = await getEncodedRange(transport, request, {});
    expect(result.rows.toString('hex')).toBe(encode(rows).toString('hex'));
    expect([idOf(result.nextStartPrimaryKey), result.calls, result.capacityUnits]).toEqual([
      next,
      pages.length,
      pages.length,
    ]);
    expect(calls.slice(1).map((call) => call.request)).toEqual(
      pages.slice(0, -1).map(({ message }) => ({
        ...request,
        inclusiveStartPrimaryKey: message.nextStartPrimaryKey,
        token: message.nextToken,
        limit: 1,
      })),
    );
  });

  it('fails, and delivers no partial row, when the rest cannot be read', async () => {
    const { transport } = await startMock(inTurn(split, refusal(404, 'OTSObjectNotExist')));
    await expect(getEncodedRange(transport, request, {})).rejects.toMatchObject({ code: 'OTSObjectNotExist' });
  });

  it('stops at the deadline when the tokens never end', async () => {
    const { transport } = await startMock(() => page('b:x', 'b', '1'), { timeoutMs: 100 });
    await expect(getEncodedRange(transport, request, {})).rejects.toMatchObject({ code: 'Timeout' });
  });

  it.each([{ dataBlockType: 1 }, { compressType: 1 }])('refuses rows with %j', async (encoding) => {
    const { transport } = await startMock(() => page('a:x', undefined, undefined, encoding));
    await expect(getEncodedRange(transport, request, {})).rejects.toThrow('other than uncompressed PlainBuffer');
  });
});

describe('getEncodedRows', () => {
  const found = (row, token) => ({ isOk: true, consumed, row: encode(row), nextToken: bytesOf(token) });
  const missing = { isOk: true, consumed };
  const failed = (code) => ({ isOk: false, error: { code } });
  const batch = (...rows) => ({ message: { tables: [{ tableName: 't', rows }] } });
  const read = (transport, ids, options = {}) =>
    getEncodedRows(transport, { tableName: 't', maxVersions: 1 }, [...ids].map(keyOf), options);
  const outcomesOf = ({ rows }) => rows.map((row) => (Buffer.isBuffer(row) ? describeRows(row) : row?.code));
  const askedFor = (calls) =>
    calls.map(({ request: { tables } }) =>
      tables[0].primaryKey.map((key, at) => idOf(key) + (tables[0].token?.[at] ?? '')),
    );

  it('gives each key its row, nothing or its own error', async () => {
    const { transport } = await startMock(() => batch(found('a:x'), missing, found(''), failed('OTSInvalidPK')));
    const result = await read(transport, 'abcd');
    expect(outcomesOf(result)).toEqual(['a:x', undefined, undefined, 'OTSInvalidPK']);
    expect([result.calls, result.capacityUnits, result.rows[3].requestId]).toEqual([1, 3, 'request-1']);
  });

  it('asks again only for split rows and passing failures, each with its own token', async () => {
    const { transport, calls } = await startMock(
      inTurn(
        batch(found('a:x'), found('b:x', '1'), failed('OTSServerBusy'), failed('OTSInvalidPK')),
        batch(failed('OTSTimeout'), found('c:x', '2')),
        batch(found('c:y', ''), found('b:y', '3')),
        batch(found('b:z')),
      ),
    );
    expect(outcomesOf(await read(transport, 'abcd'))).toEqual(['a:x', 'b:xyz', 'c:xy', 'OTSInvalidPK']);
    expect(askedFor(calls)).toEqual([['a', 'b', 'c', 'd'], ['b1', 'c'], ['c2', 'b1'], ['b3']]);
  });

  it('gives the error, and no partial row, when the rest of a row keeps failing', async () => {
    const script = inTurn(batch(found('a:x'), found('b:x', '1')), batch(failed('OTSTimeout')));
    const { transport, calls } = await startMock(script, { maxAttempts: 3 });
    expect(outcomesOf(await read(transport, 'ab'))).toEqual(['a:x', 'OTSTimeout']);
    expect(calls).toHaveLength(4);
  });

  it('keeps to the retry budget when an outage fails every row inside a 200', async () => {
    const { transport, calls } = await startMock(() => batch(failed('OTSPartitionUnavailable')), { connections: 8 });
    const options = { deadline: Date.now() + 1500 };
    await Promise.allSettled(Array.from({ length: 200 }, () => read(transport, 'a', options)));
    expect(calls.length).toBeLessThanOrEqual(256);
  });

  it('refuses an answer that skips a key', async () => {
    const { transport } = await startMock(() => batch(found('b:x')));
    await expect(read(transport, 'ab')).rejects.toThrow(ProtocolError);
  });
});
