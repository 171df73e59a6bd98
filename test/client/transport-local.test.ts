import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { getEncodedRange, getEncodedRows } from '../../src/client/encoded-reads.js';
import { TablestoreClient } from '../../src/client/index.js';
import { Transport } from '../../src/client/transport/transport.js';
import { startLocalTablestore } from '../../src/local/index.js';
import { decodeRows, encodeKey } from '../../src/protocol/plain-buffer.js';
import { INF_MAX, INF_MIN } from '../../src/protocol/values.js';
import { listTables } from './transport-mock.js';

const KEY = [{ name: 'id', type: 'INTEGER' }];
const keyOf = (id) => encodeKey(KEY, [id]);
const rows = Array.from({ length: 80 }, (_, id) => ({
  key: { id: BigInt(id) },
  columns: { a: `a${id}`, b: BigInt(id), c: id / 2, d: true },
}));
const valuesOf = (cells) => Object.fromEntries(cells.map(({ name, value }) => [name, value]));
const decode = (bytes) => decodeRows(bytes).map(({ key, cells }) => ({ key: valuesOf(key), columns: valuesOf(cells) }));

const calls = [];
const local = await startLocalTablestore({ awkward: 7, onCall: (call) => calls.push(call) });

beforeAll(async () => {
  const client = new TablestoreClient(local.clientOptions);
  await client.createTable({ name: 't', key: KEY });
  await client.batchWriteRow('t', rows);
  await client.close();
});
afterAll(() => local.close());

function connect(options) {
  calls.length = 0;
  const transport = new Transport({ ...local.clientOptions, ...options });
  onTestFinished(() => transport.close());
  return transport;
}

describe.each([
  ['V2', undefined, undefined],
  ['V4', 'cn-hangzhou', undefined],
  ['V2 with an STS token', undefined, 'a/b+c=='],
  ['V4 with an STS token', 'cn-hangzhou', 'a/b+c=='],
])('%s', (_, region, sessionToken) => {
  const signedWith = (accessKeySecret) =>
    connect({ region, credentials: { accessKeyId: 'local', accessKeySecret, sessionToken } });

  it('is accepted, and so is its answer', async () => {
    expect(await listTables(signedWith('local'))).toEqual({ tableNames: ['t'], requestId: expect.any(String) });
  });

  it('is refused with a wrong secret', async () => {
    await expect(listTables(signedWith('wrong'))).rejects.toMatchObject({ code: 'OTSAuthFailed', status: 403 });
  });
});

it.each([
  ['FORWARD', INF_MIN, INF_MAX, rows],
  ['BACKWARD', INF_MAX, INF_MIN, rows.toReversed()],
])('reads each row whole and once %s from a server that splits rows', async (direction, start, end, expected) => {
  const transport = connect();
  const request = { tableName: 't', direction, maxVersions: 1, limit: 3, exclusiveEndPrimaryKey: keyOf(end) };
  const read = [];
  for (let next = keyOf(start); next && !next.equals(keyOf(end)); ) {
    const page = await getEncodedRange(transport, { ...request, inclusiveStartPrimaryKey: next }, {});
    read.push(...decode(page.rows));
    next = page.nextStartPrimaryKey;
  }
  expect(read).toEqual(expected);
  expect(calls.some((call) => call.request.token)).toBe(true);
});

it('reads a batch whole from a server that splits rows, with an error for a bad key alone', async () => {
  const keys = [keyOf('text'), keyOf(-1n), ...rows.map(({ key }) => keyOf(key.id))];
  const result = await getEncodedRows(connect(), { tableName: 't', maxVersions: 1 }, keys, {});
  const [bad, missing, ...found] = result.rows;
  expect([bad.code, missing, found.flatMap(decode)]).toEqual(['OTSInvalidPK', undefined, rows]);
  expect(calls.some((call) => call.request.tables[0].token)).toBe(true);
});
