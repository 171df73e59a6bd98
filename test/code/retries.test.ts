import { describe, expect, it } from 'vitest';
import { times } from '../graph/support.js';
import { dropAnswer, throttle } from '../support/write-faults.js';
import { AUTH } from '../writes/harness.js';
import { failureOf, startApp } from './support.js';

const posts = (id) => ({
  key: ['room', 'id'],
  columns: { room: 'string', id, text: 'string', hits: { as: 'Int' } },
  storage: { transactions: true },
  access: 'public',
});
const create = (table, set, rest) => ({ create: table, access: 'public', input: ['text'], set, ...rest });
const TIMES = { ms: { as: 'DateTime' }, reversed: { as: 'DateTime', unit: 'us', reversed: true }, text: 'string' };
const CONFIG = {
  auth: AUTH,
  idempotency: { table: 'receipts' },
  tables: {
    posts: posts('string'),
    ...Object.fromEntries(Object.entries(TIMES).map(([name, id]) => [name, posts(id)])),
  },
  mutations: {
    post: create('posts', { id: '$uuid' }),
    postAll: create('posts', { id: '$uuid' }, { many: true, atomic: true }),
    put: create('posts', {}, { many: true }),
    sign: { create: 'posts', access: 'signedIn', set: { id: '$uuid', text: '$claims.name' } },
    hit: { update: 'posts', access: 'public', increment: { hits: 1 } },
    ...Object.fromEntries(
      Object.keys(TIMES).map((name) => [`${name}Now`, create(name, { id: '$now' }, { many: true })]),
    ),
  },
};
const KEY = 'idempotencyKey: "0123456789abcdef"';
const post = (text = 'hi', key = KEY) =>
  `mutation { post(input: { room: "r", text: "${text}" }, ${key}) { id node { text } } }`;
const hit = (key = KEY) => `mutation { hit(key: { room: "r", rowId: "a" }, ${key}) { id node { hits } } }`;
const ROW = { key: { room: 'r', id: 'a' } };

describe('an idempotency key', () => {
  it('writes once on any replica, costs two calls, and reads the node afresh', async () => {
    const app = await startApp(CONFIG);
    const other = await app.open();
    await app.as('ann')(post('no key', ''));
    expect(app.takeCalls()).toEqual(['PutRow']);
    const first = await app.as('ann')(post());
    expect(app.takeCalls()).toEqual(['PutRow', 'PutRow', 'PutRow']);
    const { id } = (await app.rowsOf('posts')).at(-1);
    await app.client.updateRow('posts', { key: { room: 'r', id }, columns: { text: 'edited' } });
    expect((await other.as('ann')(post())).data.post).toEqual({ id: first.data.post.id, node: { text: 'edited' } });

    const together = await Promise.all(times(20, (at) => [app, other][at % 2].as('bob')(post())));
    expect(new Set(together.map(({ data }) => data.post.id)).size).toBe(1);
    expect(await app.rowsOf('posts')).toHaveLength(3);
  });

  it('is refused with other arguments or claims, or if it is too short, and touches nothing before access', async () => {
    const { as, takeCalls, gateway } = await startApp(CONFIG);
    const sign = `mutation { sign(input: { room: "r" }, ${KEY}) { id } }`;
    expect([
      failureOf(await as()(sign)),
      failureOf(await as()(post('hi', 'idempotencyKey: "1"'))),
      takeCalls(),
    ]).toEqual(['UNAUTHENTICATED', 'BAD_USER_INPUT', []]);
    const outcomes = [];
    for (const [claims, document] of [
      [{}, post()],
      [{}, post('other')],
      [{ name: 'A' }, sign],
      [{ name: 'A', exp: 2 ** 32 }, sign],
      [{ name: 'B' }, sign],
    ])
      outcomes.push(failureOf(await as('ann', claims)(document)));
    expect(outcomes).toEqual([undefined, 'BAD_USER_INPUT', undefined, undefined, 'BAD_USER_INPUT']);
    expect(gateway.schema.getType('ReceiptsRow')).toBeUndefined();
  });

  it('runs again after a failure that wrote nothing, and keeps the failed rows of a many', async () => {
    const { as, client } = await startApp(CONFIG);
    expect(failureOf(await as('ann')(hit()))).toBe('NOT_FOUND');
    await client.putRow('posts', ROW);
    for (const _ of times(2, String)) expect((await as('ann')(hit())).data.hit.node).toEqual({ hits: 1 });

    const put = `mutation { put(rows: [{ input: { room: "r", rowId: "a" } }, { input: { room: "r", rowId: "b" } }], ${KEY}) { id } }`;
    const first = await as('ann')(put);
    await client.deleteRow('posts', ROW);
    const again = await as('ann')(put);
    expect([failureOf(first), again.data, again.errors]).toEqual(['ALREADY_EXISTS', first.data, first.errors]);
  });

  it('never writes twice, whichever answer is lost', async () => {
    const { as, client, faults, rowsOf } = await startApp({ ...CONFIG, limits: { timeoutMs: 1000 } });
    await client.putRow('posts', ROW);
    const outcomes = [];
    for (const lost of [0, 1, 2]) {
      faults.inject(dropAnswer, { when: (earlier) => earlier === lost });
      for (const _ of times(2, String)) outcomes.push(failureOf(await as('ann')(hit(`idempotencyKey: "${lost}"`))));
    }
    expect(outcomes).toEqual([undefined, undefined, 'OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN', undefined, undefined]);
    expect((await rowsOf('posts'))[0].hits).toBe(3n);
  });

  it('gives OUTCOME_UNKNOWN while the first try has not finished its receipt', async () => {
    const app = await startApp({ ...CONFIG, limits: { timeoutMs: 400 } });
    await app.client.putRow('posts', ROW);
    app.faults.inject(throttle, { when: (earlier) => earlier >= 2 });
    expect((await app.as('ann')(hit())).data.hit).not.toBeNull();
    expect(failureOf(await (await app.open()).as('ann')(hit()))).toBe('OUTCOME_UNKNOWN');
    expect((await app.rowsOf('posts'))[0].hits).toBe(1n);
  });

  it('keeps the result or the error of a mutation of code', async () => {
    let runs = 0;
    const results = { small: { text: 'i5', n: 5 }, large: 'x'.repeat(70_000) };
    const extend = ({ defineMutation }) =>
      defineMutation('act', {
        access: 'signedIn',
        args: (t) => ({ kind: t.string() }),
        type: 'JSON',
        async run({ args, admin }) {
          if (args.kind !== 'early') await admin.posts.create({ room: 'r', rowId: `${runs++}` });
          return results[args.kind] ?? admin.posts.delete({ room: 'none', rowId: 'none' });
        },
      });
    const { as, rowsOf } = await startApp(CONFIG, { extend });
    const twice = async (kind) => {
      const send = () => as('ann')(`mutation { act(kind: "${kind}", idempotencyKey: "${kind}") }`);
      return [await send(), await send()].map((answer) => failureOf(answer) ?? answer.data.act);
    };
    expect(await twice('small')).toEqual([results.small, results.small]);
    expect(await twice('large')).toEqual([results.large, 'FAILED_AFTER_WRITE LIMIT_EXCEEDED written']);
    expect(await twice('late')).toEqual(times(2, () => 'FAILED_AFTER_WRITE NOT_FOUND written'));
    expect(await twice('early')).toEqual(['NOT_FOUND', 'NOT_FOUND']);
    expect([runs, (await rowsOf('receipts')).length]).toEqual([3, 3]);
  });
});

describe('a key that the gateway makes', () => {
  it.each(Object.keys(TIMES))('from $now does not collide in a %s column, in bursts on two replicas', async (table) => {
    const app = await startApp(CONFIG);
    const replicas = [app, await app.open()];
    const document = `mutation { ${table}Now(rows: [${times(5, () => '{ input: { room: "r" } }')}]) { id } }`;
    const answers = await Promise.all(times(50, (at) => replicas[at % 2].as()(document)));
    expect(answers.flatMap(({ errors = [] }) => errors)).toEqual([]);
    expect(await app.rowsOf(table)).toHaveLength(250);
  });

  it('from $uuid is sent again if its answer is lost or never comes', async () => {
    const { as, faults, rowsOf } = await startApp({ ...CONFIG, limits: { timeoutMs: 500 } });
    const faultsOfCall = [dropAnswer, ({ response }) => response.destroy(), ({ forward }) => forward()];
    for (const fault of faultsOfCall) {
      faults.inject(fault, { when: (earlier) => earlier === 0 });
      expect((await as()(post('hi', ''))).data.post.node).toEqual({ text: 'hi' });
    }
    faults.inject(dropAnswer, { operations: ['CommitTransaction'], when: (earlier) => earlier === 0 });
    const { data } = await as()(
      'mutation { postAll(rows: [{ input: { room: "r" } }, { input: { room: "r" } }]) { id } }',
    );
    expect([data.postAll.length, (await rowsOf('posts')).length]).toEqual([2, 5]);
  });

  it('comes with OUTCOME_UNKNOWN as the id of its row', async () => {
    const { as, faults } = await startApp(CONFIG);
    faults.inject(dropAnswer);
    const { errors } = await as()('mutation { msNow(rows: [{ input: { room: "r", text: "lost" } }]) { id } }');
    const { code, id } = errors[0].extensions;
    const found = () => as()(`{ node(id: "${id}") { ... on MsRow { text } } }`);
    expect([code, (await found()).data.node]).toEqual(['OUTCOME_UNKNOWN', { text: 'lost' }]);
  });
});
