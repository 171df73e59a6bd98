import { describe, expect, it } from 'vitest';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { columns, errorsOf, serveForTest } from '../graph/support.js';
import { codesOf } from '../server/shop.js';
import { AUTH, startTables, startWriting } from './harness.js';

const TABLES = [{ name: 'notes', key: columns({ user: 'STRING', note: 'STRING' }), localTransactions: true }];
const notes = { columns: { hits: { type: 'integer', as: 'Int' } }, access: { claim: 'sub' } };
const like = { update: 'notes', access: { claim: 'sub' }, upsert: true, increment: { hits: 1 } };
const start = (config, options) => startWriting(TABLES, { auth: AUTH, tables: { notes }, ...config }, options);
const ANN = { sub: 'ann' };

describe('extend', () => {
  const ping = (t) => t.string({ resolve: () => 'pong' });

  describe.each([
    ['without', {}, []],
    ['with', { like }, ['like']],
  ])('%s mutations in the config', (_, mutations, builtIn) => {
    it.each([
      ['mutationField', ({ builder }) => builder.mutationField('ping', ping)],
      ['mutationType', ({ builder }) => builder.mutationType({ fields: (t) => ({ ping: ping(t) }) })],
      [
        'a mutationType of another name',
        ({ builder }) => builder.mutationType({ name: 'Writes', fields: (t) => ({ ping: ping(t) }) }),
      ],
    ])('adds a field by %s', async (_, extend) => {
      const { query, gateway } = await start({ mutations }, { extend });
      expect((await query('mutation { ping }')).data).toEqual({ ping: 'pong' });
      expect(Object.keys(gateway.schema.getMutationType().getFields())).toEqual([...builtIn, 'ping']);
    });
  });

  it.each([undefined, () => undefined])('gives no Mutation type if nothing is in it', async (extend) => {
    expect((await start({}, { extend })).gateway.schema.getType('Mutation')).toBeUndefined();
  });

  /** `own` runs "like" once with each of the arguments, in a mutation or a query. */
  const startRunning = (argumentLists, limits = {}) =>
    start(
      { mutations: { like }, limits },
      {
        extend({ builder, mutation }) {
          const { type, run } = mutation('like');
          const resolve = async (_, __, context, info) => {
            const payloads = [];
            for (const args of argumentLists) payloads.push(await run(args, context, info));
            return payloads;
          };
          for (const add of ['mutationField', 'queryField'])
            builder[add]('own', (t) => t.field({ type: [type], resolve }));
        },
      },
    );
  const A = { key: { note: 'a' } };
  const OWN = '{ own { node { user hits } } }';

  it("runs a mutation under the caller's rules, and shows its cost", async () => {
    const { as } = await startRunning([A, A]);
    const answer = await as(ANN)(`mutation ${OWN}`);
    expect(answer.data.own).toEqual([1, 2].map((hits) => ({ node: { user: 'ann', hits } })));
    expect(answer.extensions.cost).toMatchObject({ calls: 2, writeCapacityUnits: 2 });
    expect(codesOf(await as(undefined)(`mutation ${OWN}`))).toEqual(['UNAUTHENTICATED']);
  });

  it.each([
    [{ key: { user: 'bob', note: 'a' } }, 'mutation', 'FORBIDDEN'],
    [{ key: { noot: 'a' } }, 'mutation', 'BAD_USER_INPUT'],
    [{ ...A, if: { hits: { eq: 1 } } }, 'mutation', 'INTERNAL_SERVER_ERROR'],
    [A, 'query', 'INTERNAL_SERVER_ERROR'],
  ])('refuses to run %j in a %s', async (args, kind, code) => {
    const { as, takeCalls } = await startRunning([args]);
    expect(codesOf(await as(ANN)(`${kind} ${OWN}`))).toEqual([code]);
    expect(takeCalls()).toEqual([]);
  });

  it('counts what it runs towards limits.writes', async () => {
    const { as, rowsOf } = await startRunning([A, A, A], { writes: 2 });
    const { errors } = await as(ANN)(`mutation ${OWN}`);
    expect(errors).toMatchObject([
      { extensions: { code: 'FAILED_AFTER_WRITE', cause: 'LIMIT_EXCEEDED', written: true } },
    ]);
    expect(await rowsOf('notes')).toMatchObject([{ hits: 2n }]);
  });
});

it('counts each row in the metrics, by its outcome', async () => {
  const add = { create: 'notes', access: { claim: 'sub' }, many: true };
  const { as, gateway } = await start({ mutations: { add, addAll: { ...add, atomic: true } } }, { metrics: true });
  const run = (name, ...ids) =>
    `mutation { ${name}(rows: [${ids.map((id) => `{ input: { note: "${id}" } }`)}]) { id } }`;
  for (const document of [run('add', 'a'), run('add', 'a', 'b'), run('addAll', 'c', 'a')]) await as(ANN)(document);
  await as(undefined)(run('add', 'd'));
  expect((await gateway.metrics()).match(/(?<=writes_total\{table="notes",).*/g)).toEqual([
    'mutation="add",outcome="ok"} 2',
    'mutation="add",outcome="ALREADY_EXISTS"} 1',
    'mutation="addAll",outcome="ALREADY_EXISTS"} 2',
    'mutation="add",outcome="UNAUTHENTICATED"} 1',
  ]);
});

it('gives way to names that are taken', async () => {
  const tables = ['notes', 'Notes', 'mutation'].map((name) => ({ name, key: columns({ constructor: 'STRING' }) }));
  const table = { columns: { toString: 'string', input: 'string' }, write: 'public' };
  const create = { create: 'notes', access: 'public', input: ['input'], many: true };
  const { query, gateway } = await startWriting(tables, {
    tables: { notes: table, Notes: table, mutation: table },
    mutations: { notes: create, addNote: create, AddNote: create, constructor: create, CreateNotes: create },
  });
  const fields = Object.values(gateway.schema.getMutationType().getFields());
  expect(fields).toHaveLength(14);
  expect(Object.keys(gateway.schema.getType('NotesRow').getFields())).toContain('id');
  const [key] = Object.keys(gateway.schema.getType('CreateMutationInput').getFields());
  const names = ['notes', 'addNote', 'AddNote', 'constructor', 'CreateNotes'];
  const answer = await query(
    `mutation { ${names.map((name) => `${name}(rows: { input: { ${key}: "${name}" } }) { id }`).join(' ')} }`,
  );
  expect(errorsOf(answer)).toEqual([]);
});

it("runs the sample's mutations, and the one in GraphiQL's tab", async () => {
  const instance = await startTables([]);
  await loadSample(instance.local.clientOptions);
  const { query, url } = await serveForTest(instance, { config: { ...sampleConfig, graphiql: true } });
  const page = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
  const tabs = JSON.parse(/const examples = (.*);\n/.exec(page)[1]);
  expect(errorsOf(await query(tabs.find((tab) => /^mutation /m.test(tab))))).toEqual([]);

  const order = '{ userId: "u1", productId: "p1", quantity: 1, amount: 5 }';
  const placed = await query(`mutation { placeOrder(input: ${order}) { node { userId orderId } } }`);
  const { userId, orderId } = placed.data.placeOrder.node;
  const cancel = `cancelOrder(key: { userId: "${userId}", orderId: ${orderId} }) { node { status } }`;
  const answer = await query(`mutation {
    ${cancel} again: ${cancel}
    createRooms(input: { roomId: "new", title: "Tea" }) { node { title } }
    updateRooms(key: { roomId: "new" }, input: { topic: "Oolong" }) { node { title topic } }
    deleteRooms(key: { roomId: "new" }) { id }
  }`);
  expect(errorsOf(answer)).toEqual([['again', 'CONDITION_FAILED']]);
  expect(answer.data).toMatchObject({
    cancelOrder: { node: { status: 'cancelled' } },
    updateRooms: { node: { title: 'Tea', topic: 'Oolong' } },
  });
});
