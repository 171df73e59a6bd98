import { deflateSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { request } from 'undici';
import { describe, expect, it } from 'vitest';
import { startLocalTablestore } from '../../src/local/index.js';
import { encodeFilter } from '../../src/protocol/filter.js';
import { decodeMessage, encodeMessage } from '../../src/protocol/messages.js';
import { contentMd5, Signer } from '../../src/protocol/signature.js';
import { connect, IGNORE, KEY, refusal, rowOf, start, startWithTable, wholeRange } from './harness.js';

const describeT = encodeMessage('DescribeTableRequest', { tableName: 't' });
const deflated = (size) => ({ 'x-ots-request-compress-type': 'deflate', 'x-ots-request-compress-size': String(size) });

async function post({ endpoint }, { operation = 'DescribeTable', method = 'POST', body = describeT, headers: own }) {
  const entries = Object.entries({
    'x-ots-apiversion': '2015-12-31',
    'x-ots-date': new Date().toISOString(),
    'x-ots-accesskeyid': 'local',
    'x-ots-instancename': 'any',
    'x-ots-contentmd5': contentMd5(body),
    ...own,
  });
  const headers = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  headers['x-ots-signature'] ??= new Signer('local').signRequest(operation, headers);
  const answer = await request(`${endpoint}/${operation}`, { method, headers, body, reset: true });
  return { status: answer.statusCode, headers: answer.headers, body: Buffer.from(await answer.body.arrayBuffer()) };
}

describe('the HTTP layer', () => {
  it('checks V4 signatures and signs its answers in kind', async () => {
    const { local } = await startWithTable();
    const v4 = { ...local.clientOptions, region: 'cn-hangzhou' };
    expect(await connect(v4).client.listTables()).toEqual(['t']);
    const stranger = connect({ ...v4, credentials: { accessKeyId: 'local', accessKeySecret: 'wrong' } });
    await expect(stranger.client.listTables()).rejects.toMatchObject(refusal('Signature mismatch.', 'OTSAuthFailed'));
  });

  it('takes six fraction digits in the date and unknown signed headers', async () => {
    const { local } = await startWithTable();
    const headers = { 'x-ots-date': new Date().toISOString().replace('Z', '123Z'), 'x-ots-sdk-traceid': 'abc' };
    expect((await post(local, { headers })).status).toBe(200);
  });

  it('inflates requests and deflates answers', async () => {
    const { local } = await startWithTable();
    const headers = { ...deflated(describeT.length), 'x-ots-response-compress-type': 'deflate' };
    const answer = await post(local, { body: deflateSync(describeT), headers });
    const plain = inflateSync(answer.body);
    expect(decodeMessage('DescribeTableResponse', plain).tableMeta.tableName).toBe('t');
    expect(answer.headers).toMatchObject({
      'x-ots-response-compress-size': String(plain.length),
      'x-ots-contentmd5': contentMd5(answer.body),
      authorization: new Signer('local').signResponse('DescribeTable', 'local', answer.headers),
    });
  });

  it.each([
    [{ method: 'PUT' }, 405, 'OTSMethodNotAllowed', /Only POST/],
    [
      { headers: { 'x-ots-instancename': undefined } },
      400,
      'OTSParameterInvalid',
      'Missing header: x-ots-instancename.',
    ],
    [{ headers: { 'x-ots-date': 'today' } }, 400, 'OTSParameterInvalid', 'Invalid date format: today.'],
    [{ headers: { 'x-ots-date': '2020-01-01T00:00:00.000Z' } }, 403, 'OTSAuthFailed', /system time and x-ots-date/],
    [{ headers: { 'x-ots-accesskeyid': 'other' } }, 403, 'OTSAuthFailed', 'The AccessKeyID does not exist.'],
    [{ headers: { 'x-ots-signature': 'short' } }, 403, 'OTSAuthFailed', 'Signature mismatch.'],
    [{ headers: { 'x-ots-contentmd5': contentMd5(Buffer.alloc(0)) } }, 403, 'OTSAuthFailed', /MD5/],
    [{ headers: { origin: 'http://page.test' } }, 403, 'OTSAuthFailed', /web pages/],
    [{ operation: 'constructor' }, 400, 'OTSParameterInvalid', /^Unsupported operation: constructor\./],
    [{ body: Buffer.from('nonsense') }, 400, 'OTSParameterInvalid', 'Parse PBMessage from RawString failed.'],
    [{ body: Buffer.alloc(5 * 2 ** 20 + 1) }, 413, 'OTSRequestBodyTooLarge', /too large/],
    [
      { body: deflateSync(Buffer.alloc(2 ** 23)), headers: deflated(2 ** 23) },
      413,
      'OTSRequestBodyTooLarge',
      /too large/,
    ],
    [
      { body: deflateSync(Buffer.alloc(2 ** 23)), headers: deflated(10) },
      400,
      'OTSParameterInvalid',
      /does not inflate/,
    ],
  ])('refuses request %#', async (fields, status, code, message) => {
    const answer = await post((await start()).local, fields);
    expect({ status: answer.status, ...decodeMessage('Error', answer.body) }).toEqual({
      status,
      ...refusal(message, code),
    });
  });

  it('never answers a damaged request with an internal error', async () => {
    const indexed = { columns: [{ name: 'v', type: 'INTEGER' }], indexes: [{ name: 'ix', key: ['v'] }] };
    const { local } = await startWithTable(indexed);
    const leaf = {
      type: 'FT_SINGLE_COLUMN_VALUE',
      comparator: 'CT_EQUAL',
      columnName: 'v',
      columnValue: 1n,
      filterIfMissing: false,
      latestVersionOnly: true,
    };
    const filter = encodeFilter({ type: 'FT_COMPOSITE_COLUMN_VALUE', combinator: 'LO_OR', subFilters: [leaf, leaf] });
    const row = {
      type: 'PUT',
      rowChange: rowOf(['a', 1n], [{ name: 'v', value: 1n }]),
      condition: { ...IGNORE, columnCondition: filter },
    };
    const tableMeta = { tableName: 'u', primaryKey: KEY, definedColumn: [{ name: 'v', type: 'DCT_INTEGER' }] };
    const requests = Object.entries({
      CreateTable: { tableMeta, reservedThroughput: { capacityUnit: { read: 1 } }, tableOptions: { maxVersions: 1 } },
      BatchWriteRow: { tables: [{ tableName: 't', rows: [row] }] },
      GetRange: wholeRange({ filter, limit: 1, timeRange: { startTime: 1n, endTime: 2n } }),
    });
    const damage = fc.tuple(fc.constantFrom(...requests), fc.integer({ min: 0, max: 999 }), fc.nat(12));
    const property = fc.asyncProperty(damage, async ([[operation, message], at, byte]) => {
      const body = encodeMessage(`${operation}Request`, message);
      body[at % body.length] = byte;
      expect((await post(local, { operation, body })).status).toBeLessThan(500);
    });
    await fc.assert(property, { seed: 1, numRuns: 600 });
  });

  it('signs errors, but for those of authentication', async () => {
    const { local } = await start();
    const { status, headers } = await post(local, {});
    expect([status, headers.authorization]).toEqual([
      404,
      new Signer('local').signResponse('DescribeTable', 'local', headers),
    ]);
    expect((await post(local, { headers: { 'x-ots-signature': 'wrong' } })).headers).not.toHaveProperty(
      'authorization',
    );
  });

  it('reports answered and refused calls', async () => {
    const calls = [];
    const { client } = await start({ onCall: (call) => calls.push(call) });
    await client.listTables();
    await expect(client.describeTable('t')).rejects.toMatchObject({ code: 'OTSObjectNotExist' });
    expect(calls).toEqual([
      { operation: 'ListTable', request: {}, response: { tableNames: [] }, scannedRows: 0 },
      { operation: 'DescribeTable', request: { tableName: 't' }, scannedRows: 0 },
    ]);
  });
});

describe('startLocalTablestore', () => {
  it.each(['0.0.0.0', '::', ''])('will not listen on "%s" with the default key', async (host) => {
    await expect(startLocalTablestore({ host })).rejects.toThrow(/needs an AccessKey of its own/);
  });

  it('accepts only its own key once it has one', async () => {
    const { local, client } = await start({ accessKey: { accessKeyId: 'local', accessKeySecret: 'own' } });
    expect(await client.listTables()).toEqual([]);
    expect((await post(local, {})).status).toBe(403);
  });
});
