import { setTimeout as sleep } from 'node:timers/promises';
import { GraphQLError, graphql } from 'graphql';
import { describe, expect, it, vi } from 'vitest';
import { times } from '../graph/support.js';
import { until } from '../server/harness.js';
import { bearer } from '../server/shop.js';
import { dropAnswer, throttle } from '../support/write-faults.js';
import { AUTH } from '../writes/harness.js';
import { failureOf, startApp } from './support.js';

const TABLES = {
  accounts: {
    key: ['owner', 'name'],
    columns: {
      owner: 'string',
      name: 'string',
      balance: { type: 'integer', min: 0 },
      tier: { type: 'integer', as: 'Int', enum: { FREE: 1, PAID: 2 } },
      opened_at: { as: 'DateTime' },
      risk: { type: 'string', hidden: true, maxLength: 4 },
    },
    indexes: { by_risk: { key: ['risk'] }, accounts_search: { fields: { tier: 'long' } } },
    storage: { transactions: true },
    access: { claim: 'sub' },
  },
  audit: { key: ['n'], columns: { n: 'integer', text: 'string' }, access: { role: 'auditor' }, root: false },
};
const ANN = { owner: 'ann', name: 'a' };

/** An app with one mutation, whose code each call gives. */
async function start(limits = {}, options = {}) {
  let code = null;
  function extend({ defineMutation, builder }) {
    const run = (tools) => code(tools);
    defineMutation('act', { access: 'signedIn', type: 'JSON', run });
    defineMutation('open', { access: [{ role: 'clerk' }], payload: 'accounts', run });
    builder.queryField('mine', (t) => t.int({ resolve: (_, __, { db }) => db.accounts.count() }));
  }
  const app = await startApp({ auth: AUTH, tables: TABLES, limits }, { extend, ...options });
  const send = (given, document = 'mutation { act }', claims = {}) => {
    code = given;
    return app.as('ann', claims)(document);
  };
  /** What the code returns, or the error that the caller gets. */
  async function result(given) {
    const values = [];
    const answer = await send(async (tools) => values.push(await given(tools)));
    return failureOf(answer) ?? values[0];
  }
  return { ...app, send, result, use: (given) => (code = given) };
}

const all = async (rows) => {
  const list = [];
  for await (const row of rows) list.push(row);
  return list;
};
const codeOf = (promise) =>
  promise.then(
    () => 'ok',
    ({ code }) => code,
  );

describe('db and admin', () => {
  it('take and give the values of code, and only admin passes no rule', async () => {
    const authorize = { audit: () => false };
    const { result } = await start({}, { authorize });
    const values = { ...ANN, balance: 5n, tier: 2, openedAt: '2026-01-02T00:00:00.000Z' };
    const given = { ...values, openedAt: new Date(values.openedAt), risk: 'low' };
    expect(await result(({ admin }) => admin.accounts.create(given))).toEqual({ ...values, risk: 'low' });
    await result(({ admin }) =>
      Promise.all([admin.accounts.create({ owner: 'bob', name: 'b', tier: 2 }), admin.audit.create({ n: 1 })]),
    );

    expect(
      await result(({ db }) =>
        Promise.all([db.accounts.get({ name: 'a' }), db.accounts.get({ owner: 'bob', name: 'b' })]),
      ),
    ).toEqual([values, undefined]);
    const paid = { filter: { tier: { eq: 2 } } };
    for (const name of ['accounts', 'accountsSearch']) {
      expect(await result(({ db, admin }) => Promise.all([db[name].count(paid), admin[name].count(paid)]))).toEqual([
        1, 2,
      ]);
      expect(await result(({ db }) => all(db[name].list({ ...paid, select: ['name'] })))).toEqual([{ name: 'a' }]);
    }
    expect(
      await result(({ admin }) => all(admin.byRisk.list({ key: { risk: { eq: 'low' } }, select: ['risk'] }))),
    ).toEqual([{ risk: 'low' }]);
    expect(await result(({ db }) => [db.byRisk, db.accounts.create])).toEqual([undefined, undefined]);
    expect(await result(({ db, admin }) => Promise.all([codeOf(db.audit.count()), admin.audit.count()]))).toEqual([
      'FORBIDDEN',
      1,
    ]);
  });

  it('give the key and what changed, and throw errors with the codes of the API', async () => {
    const { result } = await start();
    const outcomes = await result(async ({ admin: { accounts } }) => [
      await codeOf(accounts.update(ANN, { set: { tier: 1 } })),
      await accounts.update(ANN, { set: { tier: 1 }, increment: { balance: 3 }, upsert: true }),
      await codeOf(accounts.create(ANN)),
      await codeOf(accounts.update(ANN, { increment: { balance: -4 } })),
      await codeOf(accounts.delete(ANN, { if: { tier: { eq: 2 } } })),
      await codeOf(accounts.delete(ANN, { iff: { tier: { eq: 2 } } })),
      await codeOf(accounts.update(ANN, { set: { tier: 3 } })),
      await codeOf(accounts.count({ filter: { teir: { eq: 2 } } })),
      await accounts.delete(ANN, { if: { tier: { eq: 1 } } }),
    ]);
    expect(outcomes).toEqual([
      'NOT_FOUND',
      { ...ANN, tier: 1, balance: 3n },
      ...[
        'ALREADY_EXISTS',
        'CONDITION_FAILED',
        'CONDITION_FAILED',
        'BAD_USER_INPUT',
        'BAD_USER_INPUT',
        'BAD_USER_INPUT',
      ],
      ANN,
    ]);
  });

  it('put db in every resolver, also under another server, and end admin with its run', async () => {
    const { result, as, gateway } = await start();
    const kept = await result(async ({ admin }) => (await admin.accounts.create(ANN)) && admin);
    expect([(await as('ann')('{ mine }')).data, (await as('bob')('{ mine }')).data]).toEqual([
      { mine: 1 },
      { mine: 0 },
    ]);
    expect(failureOf(await as()('{ mine }'))).toBe('UNAUTHENTICATED');
    const { data } = await graphql({
      schema: gateway.schema,
      source: '{ mine }',
      contextValue: { claims: { sub: 'ann' } },
    });
    expect(data.mine).toBe(1);
    for (const late of [kept.accounts.get(ANN), kept.accounts.delete(ANN)])
      await expect(late).rejects.toThrow('has ended');
  });

  it("show admin's reads as one unit, whatever their size", async () => {
    const { send, client } = await start();
    await client.putRow('audit', { key: { n: 1n }, columns: { text: 'x'.repeat(100_000) } });
    const { extensions } = await send(({ admin }) =>
      Promise.all([admin.audit.get({ n: 1 }), all(admin.audit.list())]).then(() => 1),
    );
    expect(extensions.cost).toMatchObject({ capacityUnits: 2, calls: 2 });
  });
});

describe('a transaction', () => {
  const transfer =
    (amount) =>
    ({ admin }) =>
      admin.accounts.transaction('ann', async (accounts) => {
        await accounts.update({ owner: 'ann', name: 'b' }, { increment: { balance: amount }, upsert: true });
        await accounts.update(ANN, { increment: { balance: -amount } });
        return [(await accounts.get(ANN)).balance, await accounts.count()];
      });

  it('reads its own writes, and keeps all of them or none', async () => {
    const { result, rowsOf, client } = await start();
    await client.putRow('accounts', { key: ANN, columns: { balance: 10n } });
    await client.putRow('accounts', { key: { owner: 'bob', name: 'a' }, columns: { balance: 1n } });
    expect(await result(transfer(11))).toBe('CONDITION_FAILED');
    expect(await result(transfer(4))).toEqual([6n, 2]);
    expect(await result(({ admin }) => admin.accounts.transaction('bob', (accounts) => accounts.delete(ANN)))).toBe(
      'BAD_USER_INPUT',
    );
    expect((await rowsOf('accounts')).map(({ balance }) => balance)).toEqual([6n, 4n, 1n]);
  });

  it('takes turns with 200 others of one caller on two replicas', async () => {
    const app = await start({ timeoutMs: 30_000 });
    await app.client.putRow('accounts', { key: ANN, columns: { balance: 150n } });
    app.use((tools) => transfer(1)(tools).then(() => true));
    const replicas = [app, await app.open()];
    const answers = await Promise.all(
      times(200, (at) => replicas[Number(at % 10 === 0)].as('ann')('mutation { act }')),
    );
    expect(answers.filter(({ data }) => data.act)).toHaveLength(150);
    expect((await app.rowsOf('accounts')).map(({ balance }) => balance)).toEqual([0n, 150n]);
  });
});

describe('a mutation of code', () => {
  const OPEN = 'mutation { open { node { owner balance } } }';
  const CLERK = { roles: ['clerk'] };

  it('needs its access, and shows a node only under the reading rules', async () => {
    const { send, takeCalls } = await start();
    const create =
      (owner) =>
      ({ admin }) =>
        admin.accounts.create({ owner, name: 'a', balance: 1 });
    expect([failureOf(await send(create('ann'), OPEN)), takeCalls()]).toEqual(['FORBIDDEN', []]);
    expect((await send(create('ann'), OPEN, CLERK)).data.open).toEqual({ node: { owner: 'ann', balance: '1' } });
    expect(takeCalls()).toEqual(['PutRow']);
    const { data, errors } = await send(create('bob'), OPEN, CLERK);
    expect([data.open, errors]).toEqual([{ node: null }, undefined]);
    const changeAgain = async ({ admin }) => {
      const first = await admin.accounts.update(ANN, { set: { balance: 2 } });
      await admin.accounts.update(ANN, { increment: { balance: 1 } });
      return first;
    };
    expect((await send(changeAgain, OPEN, CLERK)).data.open.node.balance).toBe('3');
  });

  it('says whether it wrote, and names no step', async () => {
    const { send, logs } = await start();
    let n = 0;
    const failures = [
      [({ admin }) => admin.audit.delete({ n: -1 }), 'NOT_FOUND'],
      [({ admin }) => admin.accounts.create({ ...ANN, risk: 'too long' }), 'BAD_USER_INPUT'],
      [({ db }) => db.audit.count(), 'FORBIDDEN'],
      [() => Promise.reject(new Error('audit is broken')), 'INTERNAL_SERVER_ERROR'],
    ];
    for (const [fail, code] of failures) {
      const answers = [
        await send(fail),
        await send((tools) => tools.admin.audit.create({ n: ++n }).then(() => fail(tools))),
      ];
      expect(answers.map(failureOf)).toEqual([code, `FAILED_AFTER_WRITE ${code} written`]);
      expect(JSON.stringify(answers)).not.toMatch(/audit|risk/i);
    }
    expect(logs.filter(({ stack }) => /audit is broken|"risk" must have/.test(stack))).toHaveLength(4);
    const own = await send(async ({ admin }) => {
      await admin.audit.create({ n: 0 });
      throw new GraphQLError('Sold out.', { extensions: { code: 'SOLD_OUT' } });
    });
    expect([failureOf(own), own.errors[0].message]).toEqual(['SOLD_OUT written', 'Sold out.']);
  });

  it('reports a write whose node could not be read, and one whose answer was lost', async () => {
    const { send, faults, client } = await start({ timeoutMs: 500 });
    await client.putRow('accounts', { key: ANN });
    const retier = ({ admin }) => admin.accounts.update(ANN, { set: { tier: 1 } });
    faults.inject(throttle, { operations: ['BatchGetRow'] });
    const answer = await send(retier, OPEN, CLERK);
    expect([failureOf(answer), answer.errors[0].message]).toEqual([
      'FAILED_AFTER_WRITE UPSTREAM_THROTTLED written',
      expect.not.stringMatching(/try again/i),
    ]);
    faults.inject(dropAnswer);
    expect(failureOf(await send(retier, OPEN, CLERK))).toBe('OUTCOME_UNKNOWN');
  });

  it('is not cut short by the budget, the allowance or the limit on writes once it has written', async () => {
    const { result, rowsOf } = await start({ capacityUnits: 5, capacityUnitsPerMinute: 20, writes: 1 });
    const fill = async ({ admin }) => {
      await Promise.all(times(300, (n) => admin.audit.create({ n, text: 'x'.repeat(1000) })));
      await admin.audit.create({ n: -1 });
      return (await all(admin.audit.list())).length;
    };
    expect(await result(fill)).toBe(301);
    expect(await result(({ admin }) => admin.audit.delete({ n: 0 }))).toBe('LIMIT_EXCEEDED');
    expect(await rowsOf('audit')).toHaveLength(301);
  });

  it('goes on when its client has gone', async () => {
    const { use, url, rowsOf } = await start();
    const leaving = new AbortController();
    use(async ({ admin }) => {
      await admin.audit.create({ n: 1 });
      leaving.abort();
      await sleep(100);
      await admin.audit.create({ n: (await admin.audit.count()) + 1 });
    });
    const headers = { 'content-type': 'application/json', ...(await bearer({ sub: 'ann' })) };
    await fetch(url, { method: 'POST', headers, body: '{"query":"mutation { act }"}', signal: leaving.signal }).catch(
      () => undefined,
    );
    await until(async () => expect(await rowsOf('audit')).toEqual([{ n: 1n }, { n: 2n }]));
  });

  it('ends when its time is up, and writes nothing afterwards', async () => {
    const { result, rowsOf } = await start({ timeoutMs: 300 });
    const late = vi.fn();
    const slow = async ({ admin }) => {
      await admin.audit.create({ n: 1 });
      await sleep(600);
      await admin.audit.create({ n: 2 }).catch(late);
    };
    expect(await result(slow)).toBe('FAILED_AFTER_WRITE BUDGET_EXHAUSTED written');
    await until(() => expect(late).toHaveBeenCalled());
    expect(await rowsOf('audit')).toEqual([{ n: 1n }]);
  });

  it.each([
    [{ type: 'Int' }, 'Give "access" as'],
    [{ type: 'Int', access: { claim: 'sub' } }, 'Test anything else in "run"'],
    [{ access: 'public' }, 'Give either "payload" or "type"'],
    [{ access: 'public', payload: 'acounts' }, 'Did you mean "accounts"?'],
  ])('stops start-up with the options %j', async (options, message) => {
    const extend = ({ defineMutation }) => defineMutation('m', { ...options, run: () => 1 });
    await expect(startApp({ auth: AUTH, tables: TABLES }, { extend })).rejects.toThrow(message);
  });
});
