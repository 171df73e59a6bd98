import { expect, it, onTestFinished } from 'vitest';
import { decodeMessage, encodeMessage } from '../../src/protocol/messages.js';
import { contentMd5, Signer } from '../../src/protocol/signature.js';
import { pass, serviceError, startFaultProxy } from '../server/fault-proxy.js';
import { dropAnswer } from '../support/write-faults.js';
import { NOTHING_TO_DO, shapeOf, startTables } from './support.js';

const base = { key: ['k'], columns: { k: 'string', a: 'string', b: 'integer' } };
const s = { fields: { a: 'keyword' } };
const BEFORE = {
  tables: {
    shorter: { ...base, indexes: { s }, storage: { streamHours: 1 } },
    longer: { ...base, indexes: { s2: s }, storage: { ttl: '2d', allowUpdate: false } },
    versioned: { ...base, storage: { versions: 3 } },
  },
};
// Every kind of change, including those that take several calls in a fixed order.
const AFTER = {
  tables: {
    shorter: { ...base, indexes: { s }, storage: { ttl: '3d', allowUpdate: false, streamHours: 2 } },
    longer: { ...base, indexes: { s2: s }, storage: { ttl: 'none', allowUpdate: true } },
    versioned: { ...base, indexes: { by_a: { key: ['a'], columns: ['b'] } }, storage: { versions: 1 } },
    fresh: { ...base, indexes: { by_b: { key: ['b'] }, s3: s }, live: true },
  },
};

async function behindProxy(tables) {
  const proxy = await startFaultProxy(tables.local.endpoint);
  onTestFinished(() => proxy.close());
  return { proxy, client: { ...tables.local.clientOptions, endpoint: proxy.endpoint } };
}

/** Applies AFTER with `fault` at one call, and then again with none. After the fault, no call of that run arrives. */
async function applyTwice(awkward, fault, faultAt) {
  const tables = await startTables([], { awkward });
  await tables.apply(BEFORE);
  const { proxy, client } = await behindProxy(tables);
  const operations = [];
  proxy.answer = (call) => {
    const at = operations.push(call.request.url.slice(1)) - 1;
    if (at === faultAt) return fault(call);
    return at < faultAt ? pass(call) : serviceError(400, 'Killed')(call);
  };
  const first = tables.apply(AFTER, { allowDataLoss: true, client });
  await first.catch((error) => expect(error.name).toBe('TablestoreError'));
  await tables.apply(AFTER, { allowDataLoss: true });
  expect(await tables.plan(AFTER)).toMatchObject(NOTHING_TO_DO);
  return { operations, shape: await shapeOf(tables.client) };
}

it.each([
  ['is killed before', undefined, serviceError(400, 'Killed')],
  ['loses the answer to', undefined, dropAnswer],
  ['loses the answer to', 11, dropAnswer],
  ['is killed before', 12, serviceError(400, 'Killed')],
])('a second run finishes the job if the first %s any call (awkward seed %s)', async (_, awkward, fault) => {
  const whole = await applyTwice(awkward, fault, Infinity);
  expect(new Set(whole.operations.filter((name) => /^(Create|Update|Add|Delete|Drop)/.test(name)))).toEqual(
    new Set([
      'CreateTable',
      'UpdateTable',
      'UpdateSearchIndex',
      'AddDefinedColumn',
      'CreateIndex',
      'CreateSearchIndex',
    ]),
  );
  await Promise.all(
    whole.operations.map(async (operation, at) => {
      expect((await applyTwice(awkward, fault, at)).shape, `call ${at}, ${operation}`).toEqual(whole.shape);
    }),
  );
});

/** Applies through a proxy that edits the answers to one operation, for states that only the service has. */
async function applyEditing(operation, edit, config) {
  const tables = await startTables();
  const { proxy, client } = await behindProxy(tables);
  proxy.answer = async (call) => {
    if (call.request.url !== `/${operation}`) return pass(call);
    const { status, headers, body } = await call.forward();
    const answer = decodeMessage(`${operation}Response`, body);
    edit(answer);
    const edited = encodeMessage(`${operation}Response`, answer);
    Object.assign(headers, { 'content-length': edited.length, 'x-ots-contentmd5': contentMd5(edited) });
    headers.authorization = new Signer('local').signResponse(operation, 'local', headers);
    return call.response.writeHead(status, headers).end(edited);
  };
  return tables.apply(config, { client });
}

it.each([
  [
    'a secondary index loads',
    'DescribeTable',
    (answer) => Object.assign(answer.indexMetas[0], { indexSyncPhase: 'ISP_FULL' }),
  ],
  [
    'a stream is being turned on',
    'DescribeStream',
    (answer) => Object.assign(answer, { streamStatus: 'STREAM_ENABLING' }),
  ],
])('waits while %s', async (_, operation, makeUnready) => {
  let asked = 0;
  await applyEditing(operation, (answer) => ++asked < 3 && makeUnready(answer), {
    tables: { fresh: AFTER.tables.fresh },
  });
  expect(asked).toBe(3);
});

it('stops waiting for a search index that has failed', async () => {
  const fail = (answer) => Object.assign(answer, { indexStatus: { status: 'FAILED', statusDescription: 'no room' } });
  await expect(applyEditing('DescribeSearchIndex', fail, BEFORE)).rejects.toThrow(
    /indexes\.s: .*\(no room\)\. Drop it/,
  );
});
