import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { startGateway, startInstance } from '../support/stack.js';
import { FAULTS, htmlPage, pass, REQUEST_ID, serviceError } from './fault-proxy.js';
import { scratchFile, shareShop, until } from './harness.js';
import { bearer, codesOf, GUARDED, OPEN, ORDERS, SECRET, times } from './shop.js';

const accessKey = { accessKeyId: 'id-of-the-key', accessKeySecret: 'secret-of-the-key' };
const shop = shareShop({ accessKey });
const COUNT = '{ users { totalCount } }';

// A GetRange, and then a BatchGetRow.
const QUERY = '{ orders(first: 3) { nodes { note seller { userId } } } }';
const RIGHT = {
  orders: { nodes: ORDERS.slice(0, 3).map(({ note, sellerId }) => ({ note, seller: { userId: sellerId } })) },
};

const failingCalls = (proxy, fault, fails) => {
  proxy.answer = (call) => (fails(proxy.calls) ? fault : pass)(call);
};

describe.each(Object.entries(FAULTS))('%s', (name, fault) => {
  const client = name === 'silence' ? { silenceMs: 300 } : {};

  it('is hidden by a retry', async () => {
    const { query, proxy } = await shop.openThroughProxy(OPEN, { client });
    failingCalls(proxy, fault, (call) => call === 1 || call === 3);
    const answer = await query(QUERY);
    expect([answer.data, answer.errors]).toEqual([RIGHT, undefined]);
  });

  it('is a coded error if it lasts, which shows nothing of the inside', async () => {
    const observe = vi.fn();
    // Silent tries stay open until the deadline.
    const config = name === 'silence' ? { ...OPEN, limits: { timeoutMs: 3000 } } : OPEN;
    const { query, proxy, logs } = await shop.openThroughProxy(config, {
      client: { ...client, maxAttempts: 3, observe },
    });
    proxy.answer = fault;
    const answer = await query(QUERY);
    const code = name === 'throttling' || name === 'a busy server' ? 'UPSTREAM_THROTTLED' : 'UPSTREAM_UNAVAILABLE';
    expect([answer.data, codesOf(answer), observe.mock.lastCall[0].number]).toEqual([{ orders: null }, [code], 3]);
    expect(JSON.stringify(answer)).not.toMatch(/127\.0\.0\.1|internal\.example|\.[jt]s:\d|stack/);
    expect(logs.filter(({ level }) => level === 'error')).toMatchObject([{ operation: 'GetRange' }]);
  });
});

describe('a failure', () => {
  it('after the first rows is an error, never a short page or a missing row', async () => {
    const { query, proxy } = await shop.openThroughProxy(OPEN, { client: { maxAttempts: 1 } });
    failingCalls(proxy, FAULTS['a reset'], (call) => call % 2 === 0);
    const runs = await query('{ orders(key: { userId: { in: ["an", "bob"] } }) { nodes { id } } }');
    expect([runs.data, codesOf(runs)]).toEqual([{ orders: null }, ['UPSTREAM_UNAVAILABLE']]);
    const related = await query(QUERY);
    expect(related.errors.map(({ path }) => path.join('.'))).toEqual(times(3, (at) => `orders.nodes.${at}.seller`));
  });

  it.each([
    ['a refused key', serviceError(403, 'OTSAuthFailed')],
    ['a missing table', serviceError(404, 'OTSObjectNotExist')],
    ['a bad parameter', serviceError(400, 'OTSParameterInvalid')],
    ["a proxy's refusal", htmlPage(403)],
  ])('that cannot pass is not retried: %s', async (_, fault) => {
    const { query, proxy } = await shop.openThroughProxy(OPEN);
    proxy.answer = fault;
    expect([codesOf(await query(COUNT)), proxy.calls]).toEqual([['UPSTREAM_ERROR'], 1]);
  });

  it('ends at limits.timeoutMs when the service stays silent', async () => {
    const { query, proxy } = await shop.openThroughProxy(
      { ...OPEN, limits: { timeoutMs: 300 } },
      { client: { silenceMs: 600_000 } },
    );
    proxy.answer = FAULTS.silence;
    expect(['UPSTREAM_UNAVAILABLE', 'BUDGET_EXHAUSTED']).toContain(codesOf(await query(COUNT))[0]);
  });

  it.each(['OTSAuthFailed', 'OTSParameterInvalid', 'OTSInternalServerError'])(
    'with %s gives its request id to the caller and the log, and no secret or value',
    async (code) => {
      const client = { maxAttempts: 1, credentials: { ...accessKey, sessionToken: 'session-token' } };
      const { query, proxy, logs } = await shop.openThroughProxy(GUARDED, { client });
      const headers = await bearer({ sub: 'private-user' });
      proxy.answer = serviceError(403, code, 'Signature mismatch. session-token private-user private-value');
      const answer = await query('{ orders(filter: { note: { eq: "private-value" } }) { totalCount } }', {}, headers);
      expect(answer.errors[0].extensions.requestId).toBe(REQUEST_ID);
      expect(logs.at(-1)).toMatchObject({ level: 'error', code, requestId: REQUEST_ID, detail: 'Signature mismatch' });
      const secrets = [
        ...Object.values(accessKey),
        'session-token',
        'private-',
        SECRET,
        headers.authorization.slice(-20),
      ];
      expect(secrets.filter((secret) => JSON.stringify([answer, logs]).includes(secret))).toEqual([]);
    },
  );
});

describe('the log', () => {
  it.each([
    [
      'OTSNoPermissionAccess',
      'You have no permission to access the requested resource, please contact the resource owner',
      '',
    ],
    ['OTSAuthFailed', 'Request denied by instance ACL policies', '.'],
    ['OTSAuthFailed', 'The instance is not running', '.'],
    ['OTSAuthFailed', 'Mismatch between system time and x-ots-date', ': 2026-01-01T00:00:00.000Z.'],
    ['OTSParameterInvalid', 'Begin key must less than end key in FORWARD', ''],
    ['OTSParameterInvalid', 'Invalid column name', ": 'private'."],
    ['OTSParameterInvalid', 'No such key', ' "private"'],
    ['OTSParameterInvalid', 'No such key', ' [private]'],
    ['OTSParameterInvalid', 'No such key', ' ann@example.com'],
    ['OTSParameterInvalid', 'No such key', ' user42'],
  ])('has what %s says, without what it quotes: %s%s', async (code, detail, rest) => {
    const { query, proxy, logs } = await shop.openThroughProxy(OPEN);
    proxy.answer = serviceError(403, code, detail + rest);
    expect(JSON.stringify(await query(COUNT))).not.toContain(detail);
    expect(logs.at(-1)).toMatchObject({ code, detail });
  });
});

it('does not take a refused DescribeTable for a missing table', async () => {
  const { proxy } = await shop.openThroughProxy(OPEN);
  proxy.answer = serviceError(400, 'OTSParameterInvalid', 'Invalid date format.');
  const client = { ...shop.local.clientOptions, endpoint: proxy.endpoint };
  await expect(shop.open({ tables: { users: {} } }, { client })).rejects.toThrow('table "users": Invalid date format.');
});

describe('many requests', () => {
  async function askMany(count, ask) {
    const answers = [];
    let started = 0;
    const worker = async () => {
      while (started++ < count) answers.push(await ask());
    };
    await Promise.all(times(16, worker));
    return answers;
  }

  it('succeed at least 99.5% of the time when one call in five fails', async () => {
    const { query, proxy } = await shop.openThroughProxy(OPEN, { client: { silenceMs: 500 } });
    const random = new Random(1);
    const faults = Object.values(FAULTS);
    let injected = 0;
    proxy.answer = (call) => (random.chance(0.2) ? faults[injected++ % faults.length] : pass)(call);
    const answers = await askMany(600, () => query(QUERY));

    const succeeded = answers.filter(({ errors }) => !errors);
    for (const { data } of succeeded) expect(data).toEqual(RIGHT);
    expect(answers.flatMap(codesOf).filter((code) => !code.startsWith('UPSTREAM_'))).toEqual([]);
    expect(succeeded.length / answers.length).toBeGreaterThanOrEqual(0.995);
    expect(injected / proxy.calls).toBeGreaterThan(0.18);
  });

  const askAtOnce = (count, ask) => Promise.all(times(count, ask));
  const expectAllRight = (answers) => expect(answers.map(({ data }) => data)).toEqual(answers.map(() => RIGHT));

  it('all outlast a partition move', async () => {
    const { query, proxy } = await shop.openThroughProxy(OPEN);
    // The move ends only after the 50 retry tokens are spent, and some probes have failed too.
    failingCalls(proxy, serviceError(503, 'OTSPartitionUnavailable'), (call) => call <= 153);
    expectAllRight(await askAtOnce(100, () => query(QUERY)));
  });

  it('all outlast the reset of every idle socket', async () => {
    // One caller gets half of the sockets.
    const { query, proxy } = await shop.openThroughProxy(OPEN, { client: { connections: 400 } });
    const idle = new Set();
    proxy.answer = (call) => {
      idle.add(call.request.socket);
      return until(() => expect(idle.size).toBe(200)).then(() => pass(call));
    };
    await askAtOnce(200, () => query(COUNT));
    // As with a firewall that has forgotten them, the client learns of it only when it next writes.
    proxy.answer = (call) => (idle.delete(call.request.socket) ? FAULTS['a reset'] : pass)(call);
    expectAllRight(await askAtOnce(200, () => query(QUERY)));
    expect(idle.size).toBeLessThan(150);
  });

  it('succeed when every answer is slower than the silence, and one is lost', async () => {
    const { query, proxy } = await shop.openThroughProxy(OPEN, { client: { silenceMs: 50 } });
    failingCalls(proxy, FAULTS.silence, (call) => call === 1);
    const { answer } = proxy;
    proxy.answer = (call) => answer({ ...call, forward: () => sleep(175).then(call.forward) });
    expectAllRight(await askAtOnce(60, () => query(QUERY)));
  });

  it("are not sent again for the time that they wait for the gateway's own sockets", async () => {
    const observe = vi.fn();
    const { query, proxy } = await shop.openThroughProxy(OPEN, {
      client: { connections: 1, silenceMs: 1000, observe },
    });
    proxy.answer = (call) => sleep(40).then(() => pass(call));
    expectAllRight(await askAtOnce(40, () => query(QUERY)));
    // A machine that stalls for a second makes a true silence of the one call that has the socket.
    expect(observe.mock.calls.filter(([{ number }]) => number > 1).length).toBeLessThan(3);
  });

  it('cause hardly more calls than requests in an outage, and succeed after it', async () => {
    const { query, proxy } = await shop.openThroughProxy({ ...OPEN, limits: { timeoutMs: 2000 } });
    proxy.answer = FAULTS['an internal error'];
    const startedAt = Date.now();
    const answers = await askAtOnce(200, () => query(COUNT));
    expect(new Set(answers.map((answer) => codesOf(answer).join()))).toEqual(new Set(['UPSTREAM_UNAVAILABLE']));
    expect(proxy.calls).toBeLessThanOrEqual(200 + 50 + (4 * (Date.now() - startedAt)) / 1000);
    proxy.answer = pass;
    expect((await query(QUERY)).data).toEqual(RIGHT);
  });
});

it('goes on with a walk after Tablestore restarts', async () => {
  const data = join(dirname(scratchFile('unused', '')), 'data');
  let instance = await startInstance({ data });
  await instance.client.createTable({ name: 'items', key: [{ name: 'n', type: 'INTEGER' }] });
  await instance.client.batchWriteRow(
    'items',
    [1n, 2n].map((n) => ({ key: { n } })),
  );
  const gateway = await startGateway(instance, { client: { ...instance.local.clientOptions, maxAttempts: 3 } });
  onTestFinished(() => Promise.all([gateway.close(), instance.close()]));
  const page = 'query ($after: String) { items(first: 1, after: $after) { nodes { n } pageInfo { endCursor } } }';
  const after = (await gateway.query(page)).data.items.pageInfo.endCursor;

  await instance.close();
  expect(codesOf(await gateway.query(page, { after }))).toEqual(['UPSTREAM_UNAVAILABLE']);
  expect((await fetch(new URL('/readyz', gateway.url))).status).toBe(200);
  instance = await startInstance({ data, port: instance.local.port });
  expect((await gateway.query(page, { after })).data.items.nodes).toEqual([{ n: '2' }]);
});
