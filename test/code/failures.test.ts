import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { times } from '../graph/support.js';
import { pass } from '../server/fault-proxy.js';
import { dropAnswer, throttle } from '../support/write-faults.js';
import { AUTH } from '../writes/harness.js';
import { failureOf, startApp } from './support.js';

const A = { owner: 'ann', name: 'a' };
const ACT = 'mutation { act(idempotencyKey: "k") }';
const HIT = 'mutation { hit(key: { owner: "ann", name: "a" }, idempotencyKey: "k") { id } }';
const AT = { as: 'DateTime' };

const accounts = {
  key: ['owner', 'name'],
  columns: { owner: 'string', name: 'string', n: { as: 'Int' }, at: AT },
  storage: { transactions: true },
  access: 'public',
};
const rates = { key: ['k'], columns: { k: 'string', text: 'string' }, access: 'public' };

/** An app whose mutation `act` runs the given code. */
async function start(run, { tables, mutations, ...config } = {}, { args, ...options } = {}) {
  const extend = ({ defineMutation }) => defineMutation('act', { access: 'signedIn', type: 'JSON', args, run });
  const app = await startApp(
    {
      auth: AUTH,
      idempotency: { table: 'receipts' },
      tables: { accounts, rates, ...tables },
      mutations: { hit: { update: 'accounts', access: 'public', increment: { n: 1 } }, ...mutations },
      ...config,
    },
    { extend, ...options },
  );
  await app.client.putRow('accounts', { key: A, columns: { n: 0n } });
  return { ...app, count: async () => (await app.rowsOf('accounts'))[0].n };
}

describe('a transaction', () => {
  it('is aborted when the answer to a step is lost, even if the code catches the error and tries again', async () => {
    const app = await start(({ admin }) =>
      admin.accounts.transaction('ann', (own) => {
        const add = () => own.update(A, { increment: { n: 1 } });
        return add().catch(add);
      }),
    );
    let lost = 0;
    app.faults.inject(dropAnswer, { operations: ['UpdateRow'], when: () => lost++ === 0 });
    expect(failureOf(await app.as('ann')(ACT))).toBe('UPSTREAM_UNAVAILABLE');
    expect(await app.count()).toBe(0n);
    app.faults.clear();
    expect(failureOf(await app.as('ann')(ACT))).toBeUndefined();
    expect(await app.count()).toBe(1n);
  });

  it('can read another table, however many transactions the run or the caller has open', async () => {
    const app = await start(
      ({ admin }) =>
        Promise.all(
          times(20, (at) =>
            admin.accounts.transaction(`u${at}`, async (own) => {
              await admin.rates.get({ k: 'a' });
              return (await own.update({ owner: `u${at}`, name: 'a' }, { increment: { n: 1 }, upsert: true })).n;
            }),
          ),
        ),
      { limits: { concurrency: 20 } },
    );
    const answers = await Promise.all(times(8, () => app.as('ann')('mutation { act }')));
    expect(answers.map(failureOf)).toEqual(times(8, () => undefined));
    expect((await app.rowsOf('accounts')).slice(1).map(({ n }) => n)).toEqual(times(20, () => 8n));
  });

  // Each open transaction holds its row in memory, so they all end only if the caller may not open them all at once.
  it('ends, beside 150 others of the caller that each read a large row', async () => {
    const touch = (admin, owner) =>
      admin.files.transaction(owner, async (own) => {
        await own.get({ owner, name: 'a' });
        await own.update({ owner, name: 'a' }, { increment: { n: 1 } });
      });
    const run = async ({ admin }) => (await Promise.all(times(150, (at) => touch(admin, `u${at}`)))).length;
    const files = { ...accounts, columns: { ...accounts.columns, text: 'string' } };
    const app = await start(run, { tables: { files }, limits: { memoryBytes: 32 * 2 ** 20 } });
    const columns = { text: 'x'.repeat(200_000) };
    for (let at = 0; at < 150; at++) await app.client.putRow('files', { key: { owner: `u${at}`, name: 'a' }, columns });
    expect((await app.as('ann')(ACT)).data).toEqual({ act: 150 });
  });

  it('makes steps that start together one at a time', async () => {
    const app = await start(({ admin }) =>
      admin.accounts.transaction('ann', (own) =>
        Promise.all([own.count(), own.get(A), own.delete({ ...A, name: 'b' }).catch(() => 0)]),
      ),
    );
    let [inFlight, most] = [0, 0];
    const delay = async (call) => {
      most = Math.max(most, ++inFlight);
      await sleep(20);
      inFlight--;
      return pass(call);
    };
    app.faults.inject(delay, { operations: ['GetRange', 'GetRow', 'DeleteRow'] });
    expect(failureOf(await app.as('ann')('mutation { act }'))).toBeUndefined();
    expect([app.faults.injected, most]).toEqual([3, 1]);
  });
});

describe('a run', () => {
  // Vitest fails the run on an unhandled rejection, which would end a gateway's process.
  it('may leave a failed step unawaited', async () => {
    const app = await start(async ({ admin }) => {
      const steps = ['x', 'y'].map((k) => admin.rates.update({ k }, { set: { text: 'no such row' } }));
      for (const step of steps) await step;
    });
    expect(failureOf(await app.as('ann')(ACT))).toBe('NOT_FOUND');
  });

  it('writes more bytes than limits.memoryBytes, one row at a time or all together', async () => {
    const text = 'x'.repeat(500_000);
    const app = await start(
      async ({ admin }) => {
        for (let at = 0; at < 40; at++) await admin.rates.create({ k: `r${at}`, text });
        return (await Promise.all(times(40, (at) => admin.rates.create({ k: `s${at}`, text })))).length;
      },
      { limits: { memoryBytes: 32 * 2 ** 20 } },
    );
    expect((await app.as('ann')(ACT)).data).toEqual({ act: 40 });
  });

  it('waits for the memory of its own writes to other tables', async () => {
    const text = 'x'.repeat(1_000_000);
    const names = times(8, (at) => `t${at}`);
    const run = async ({ admin }) =>
      (await Promise.all(names.flatMap((name) => ['a', 'b'].map((k) => admin[name].create({ k, text }))))).length;
    const tables = Object.fromEntries(names.map((name) => [name, rates]));
    const app = await start(run, { tables, limits: { memoryBytes: 16 * 2 ** 20 } });
    expect((await app.as('ann')(ACT)).data).toEqual({ act: 16 });
  });

  it('is refused a row that can never fit in memory, also while it writes', async () => {
    const wide = { ...rates, columns: { k: 'string', a: 'string', b: 'string', c: 'string' } };
    const run = async ({ admin }) => {
      let isReading = true;
      const write = () => admin.accounts.update(A, { increment: { n: 1 } });
      const keepWriting = async () => {
        while (isReading) await write();
      };
      await write();
      await Promise.all([keepWriting(), admin.wide.get({ k: 'a' }).finally(() => (isReading = false))]);
    };
    const app = await start(run, { tables: { wide }, limits: { memoryBytes: 16 * 2 ** 20 } });
    for (const name of ['a', 'b', 'c'])
      await app.client.updateRow('wide', { key: { k: 'a' }, columns: { [name]: 'x'.repeat(2_000_000) } });
    expect(failureOf(await app.as('ann')(ACT))).toContain('LIMIT_EXCEEDED');
  });

  it('cannot increment a time', async () => {
    const app = await start(({ admin }) => admin.accounts.update(A, { increment: { at: 9e15 } }));
    expect(failureOf(await app.as('ann')(ACT))).toBe('BAD_USER_INPUT');
  });

  it('does not name a column that the caller gave no value for', async () => {
    const columns = { k: 'string', text: { type: 'string', hidden: true, maxLength: 3 } };
    const tables = { vault: { key: ['k'], columns, access: { role: 'auditor' } } };
    const app = await start(
      ({ admin }) => admin.vault.create({ k: 'a', text: 'a secret' }),
      { tables },
      { args: (t) => ({ meta: t({ type: 'JSON' }), text: t.string() }) },
    );
    const { errors } = await app.as('ann')('mutation { act(meta: { text: 1 }) }');
    expect(errors[0].message).toBe('"act" failed, because a value is not valid.');
  });
});

describe('a receipt', () => {
  const limits = { timeoutMs: 500 };

  it('does not give one tenant the result of another', async () => {
    const columns = { org: { type: 'string', default: '$claims.org' }, id: { type: 'string', default: '$uuid' } };
    const tables = { notes: { key: ['org', 'id'], columns, access: 'signedIn' } };
    const app = await start(({ admin }) => admin.notes.create({}), { tables });
    const first = await app.as('ann', { org: 'A', jti: '1' })(ACT);
    expect((await app.as('ann', { org: 'A', jti: '2' })(ACT)).data).toEqual(first.data);
    expect(failureOf(await app.as('ann', { org: 'B' })(ACT))).toBe('BAD_USER_INPUT');

    columns.org.default = '$claims.tenant';
    const renamed = await app.open({ config: { auth: AUTH, idempotency: { table: 'receipts' }, tables } });
    expect(failureOf(await renamed.as('ann', { tenant: 'B' })(ACT))).toBe('BAD_USER_INPUT');
  });

  it('answers a repeat after the config has begun to name other claims and roles', async () => {
    const app = await start(({ admin }) => admin.accounts.update(A, { increment: { n: 1 } }));
    const config = {
      auth: AUTH,
      idempotency: { table: 'receipts' },
      tables: { accounts, rates: { ...rates, access: { claim: 'org' } } },
      mutations: { hit: { update: 'accounts', access: [{ role: 'staff' }, 'signedIn'], increment: { n: 1 } } },
    };
    const later = await app.open({ config });
    for (const document of [ACT, HIT]) {
      const first = await app.as('ann', { org: 'A' })(document);
      const repeat = await later.as('ann', { org: 'A' })(document);
      expect([repeat.errors, repeat.data]).toEqual([undefined, first.data]);
    }
    expect(await app.count()).toBe(2n);
  });

  it.each([dropAnswer, throttle])('tells a repeat to keep its key when Tablestore fails', async (fault) => {
    const app = await start(() => 1, { limits });
    await app.as('ann')(HIT);
    app.faults.inject(fault, { operations: ['PutRow'] });
    expect((await app.as('ann')(HIT)).errors[0].message).toMatch(/Send the same key again shortly/);
    expect(await app.count()).toBe(1n);
  });

  it.each([
    ['its answer is lost and its resend is throttled', (call, at) => (at === 0 ? dropAnswer : throttle)(call), 0],
    ['the write and the release are throttled', throttle, 1],
  ])('frees its key after %s', async (_, fault, from) => {
    const app = await start(() => 1, { limits });
    let calls = 0;
    app.faults.inject((call) => fault(call, calls++), { when: (earlier) => earlier >= from });
    expect((await app.as('ann')(HIT)).errors).toHaveLength(1);
    app.faults.clear();
    await vi.waitFor(async () => expect(await app.rowsOf('receipts')).toEqual([]), 10_000);
    expect(failureOf(await app.as('ann')(HIT))).toBeUndefined();
    expect(await app.count()).toBe(1n);
  });
});

describe('$now in a key', () => {
  const table = (access) => ({ key: ['user', 'at'], columns: { user: 'string', at: AT, text: 'string' }, access });
  const config = {
    tables: { shared: table('public'), own: table({ claim: 'sub' }) },
    mutations: {
      share: { update: 'shared', upsert: true, many: true, access: 'public', input: ['text'], set: { at: '$now' } },
      keep: { create: 'own', many: true, access: { claim: 'sub' }, input: ['text'], set: { at: '$now' } },
    },
  };

  it('does not collide across replicas in an upsert', async () => {
    const app = await start(() => 1, config);
    const replicas = [app, await app.open()];
    const query = `mutation { share(rows: [${times(20, () => '{ key: { user: "u" }, input: { text: "x" } }')}]) { id } }`;
    await Promise.all(times(20, (at) => replicas[at % 2].as('ann')(query)));
    expect(await app.rowsOf('shared')).toHaveLength(400);
  });

  it('is not moved by the writes of a caller with another claim', async () => {
    const app = await start(() => 1, config);
    const keep = (rows) =>
      `mutation { keep(rows: [${times(rows, () => '{ input: { text: "x" } }')}]) { node { at } } }`;
    await Promise.all(times(20, () => app.as('eve')(keep(200))));
    const { data } = await app.as('bob')(keep(1));
    expect(Date.parse(data.keep[0].node.at)).toBeLessThanOrEqual(Date.now());
  });
});
