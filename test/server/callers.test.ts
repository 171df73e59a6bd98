import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { Scheduler, STEPS_PER_TURN } from '../../src/data/spending/scheduler.js';
import { columns, fill } from '../graph/support.js';
import { pass } from './fault-proxy.js';
import { shareShop, until } from './harness.js';
import { bearer, codesOf, GUARDED, JWT, repeat, times } from './shop.js';

const shop = shareShop();
const tables = { articles: { columns: { body: 'string' } } };
const SMALL = { query: '{ articlesByKey(n: 0) { n } }' };
// This query costs 25 units.
const LARGE = { query: '{ articlesByKey(n: 0) { body } }' };

// A table of 4 MB.
beforeAll(() => {
  const rows = times(40, (n) => ({ key: { n: BigInt(n) }, columns: { body: 'x'.repeat(100_000) } }));
  return fill(shop.client, [{ name: 'articles', key: columns({ n: 'INTEGER' }), rows }]);
});
afterEach(() => vi.useRealTimers());

const stopClock = () => vi.useFakeTimers({ toFake: ['Date'] });
const skip = (ms) => vi.setSystemTime(Date.now() + ms);

describe('the allowance', () => {
  it('keeps the debt of a request that overspent it', async () => {
    const { post } = await shop.open({ tables, limits: { capacityUnitsPerMinute: 10 } });
    stopClock();
    expect((await post(LARGE)).status).toBe(200);
    // The caller owes 15 units and needs one more, at 6 seconds for each unit.
    expect((await post(SMALL)).headers.get('retry-after')).toBe('96');
    skip(95_000);
    expect((await post(SMALL)).status).toBe(429);
    skip(1001);
    expect((await post(SMALL)).status).toBe(200);
  });

  /** Spends about 1,000 units with each request, until a request is refused or 62,000 units are spent. */
  async function spendUntilRefused(config) {
    const { query } = await shop.open(config);
    stopClock();
    let spent = 0;
    while (spent < 62_000) {
      const { errors, extensions } = await query('{ articles(filter: { body: { eq: "none" } }) { totalCount } }');
      if (errors) return { spent, refusal: errors[0].extensions };
      spent += extensions.cost.capacityUnits;
    }
    return { spent };
  }

  it.each([
    ['`auth: none`', { auth: 'none', tables }],
    ['tokens', { auth: { jwt: JWT }, tables: { articles: { ...tables.articles, access: 'public' } } }],
  ])('is 60,000 units by default under %s, for an anonymous caller too', async (_, config) => {
    const { spent, refusal } = await spendUntilRefused(config);
    expect(refusal).toMatchObject({ code: 'LIMIT_EXCEEDED', limit: 'capacityUnitsPerMinute', max: 60_000 });
    expect(spent).toBeGreaterThanOrEqual(60_000);
  });

  it.each([
    ['when it is set to `none`', { auth: 'none', tables, limits: { capacityUnitsPerMinute: 'none' } }],
    ['in a config with no `auth`', { tables }],
  ])('is off %s', async (_, config) => {
    expect((await spendUntilRefused(config)).refusal).toBeUndefined();
  });
});

describe('the warning that names trustedProxies', () => {
  const FORWARDED = { 'x-forwarded-for': '192.0.2.1' };

  async function openSpent(headers, config = {}) {
    const { post, logs } = await shop.open({
      auth: { jwt: JWT },
      tables: { articles: { ...tables.articles, access: 'public' } },
      limits: { capacityUnitsPerMinute: 1 },
      ...config,
    });
    stopClock();
    await post(LARGE, headers);
    return async function countWarningsAfterRefusal() {
      expect((await post(SMALL, headers)).status).toBe(429);
      return logs.filter(({ level, message }) => level === 'warn' && message.includes('trustedProxies')).length;
    };
  }

  it('is logged once a minute while callers behind a proxy are refused', async () => {
    const countWarnings = await openSpent(FORWARDED);
    expect([await countWarnings(), await countWarnings()]).toEqual([1, 1]);
    skip(60_000);
    expect(await countWarnings()).toBe(2);
  });

  it('is not logged for a direct caller, a signed-in caller or a trusted proxy', async () => {
    expect(await (await openSpent({}))()).toBe(0);
    expect(await (await openSpent({ ...FORWARDED, ...(await bearer({ sub: 'ann' })) }))()).toBe(0);
    expect(await (await openSpent(FORWARDED, { trustedProxies: 1 }))()).toBe(0);
  });
});

it('logs an operation that spends over a quarter of its budget, once a minute for each document', async () => {
  const { query, logs } = await shop.open({ tables, limits: { capacityUnits: 100 } });
  stopClock();
  const costly = (name) => `query ${name} { a: articlesByKey(n: 0) { body } b: articlesByKey(n: 1) { body } }`;
  const logged = () => logs.filter(({ message }) => message.includes('limits.capacityUnits'));
  const names = () => logged().map(({ operationName }) => operationName);

  for (const document of [LARGE.query, costly('First'), costly('First'), costly('Second')]) await query(document);
  expect(names()).toEqual(['First', 'Second']);
  expect(logged()[0]).toMatchObject({ level: 'warn', fields: ['articlesByKey'], unitsByTable: { articles: 50 } });
  skip(59_000);
  await query(costly('First'));
  expect(names()).toEqual(['First', 'Second']);
  skip(1000);
  await query(costly('First'));
  expect(names()).toEqual(['First', 'Second', 'First']);
});

it('leaves half of the sockets to other callers, however many requests one caller sends', async () => {
  const { query, proxy } = await shop.openThroughProxy(GUARDED, { client: { connections: 4 } });
  const [ann, bob] = await Promise.all(['ann', 'bob'].map((sub) => bearer({ sub })));
  proxy.hold();
  const held = times(5, () => query(`{ ${repeat(3, (at) => `a${at}: orders { totalCount }`)} }`, undefined, ann));
  await until(() => expect(proxy.calls).toBeGreaterThanOrEqual(2));
  proxy.answer = pass;

  const { data } = await query('{ usersByKey(userId: "bob") { name } }', undefined, bob);
  expect([data.usersByKey.name, proxy.calls]).toEqual(['name of bob', 3]);
  proxy.release();
  expect((await Promise.all(held)).flatMap(codesOf)).toEqual([]);
});

describe('the scheduler', () => {
  it('lets steps run at once until the turn is full, and again in a later turn', async () => {
    const [scheduler, caller] = [new Scheduler(), {}];
    const requests = times(3, () => scheduler.request(caller, STEPS_PER_TURN / 2));
    expect(requests).toEqual([undefined, undefined, expect.any(Promise)]);
    await requests[2];
    await nextTurn();
    expect(scheduler.request(caller, STEPS_PER_TURN)).toBeUndefined();
  });

  it('serves callers in rotation, with one full piece of work in each turn of the event loop', async () => {
    const [scheduler, ann, bob] = [new Scheduler(), { name: 'ann' }, { name: 'bob' }];
    const served = [];
    scheduler.request(ann, STEPS_PER_TURN);
    for (const caller of [ann, ann, ann, ann, bob, bob])
      scheduler.request(caller, STEPS_PER_TURN).then(() => served.push(caller.name));
    for (let turns = 1; turns <= 6; turns++) {
      await nextTurn();
      expect(served).toHaveLength(turns);
    }
    expect(served).toEqual(['ann', 'bob', 'ann', 'bob', 'ann', 'ann']);
  });
});
