// The recipes of docs/code.md, on two replicas at once.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/cli/sample/random.js';
import { times } from '../graph/support.js';
import { dropAnswer } from '../support/write-faults.js';
import { MODES } from '../writes/harness.js';
import { failureOf, startApp, writeDocsApp } from './support.js';

const pathOf = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const node = (...args) => promisify(execFile)(process.execPath, args);

async function startReplicas(awkward) {
  const app = await startApp(writeDocsApp().config, { awkward, claims: { iss: 'my-app' } });
  const replicas = [app, await app.open()];
  return { ...app, replicas, send: (at, sub, query) => replicas[at % 2].as(sub)(`mutation { result: ${query} }`) };
}

describe.each(MODES)('on the %s server', (_, awkward) => {
  it('numbers issues with no repeat', async () => {
    const { client, send, rowsOf } = await startReplicas(awkward);
    await client.putRow('projects', { key: { project_id: 'p' } });
    const answers = await Promise.all(
      times(40, (at) => send(at, 'ann', 'createIssue(projectId: "p", title: "t") { node { number status } }')),
    );
    const nodes = answers.map(({ data }) => data.result.node).sort((a, b) => a.number - b.number);
    expect(nodes).toEqual(times(40, (at) => ({ number: at + 1, status: 'open' })));
    expect(await rowsOf('issues')).toHaveLength(40);
  });

  it('never oversells, and gives the stock back if the order fails', async () => {
    const { client, send, rowsOf } = await startReplicas(awkward);
    await client.putRow('products', { key: { sku: 'tea' }, columns: { cents: 300n, stock: 10n } });
    const order = (at, note) => send(at, `u${at}`, `placeOrder(sku: "tea", note: "${note}") { node { cents } }`);
    const tooLong = await Promise.all(times(5, (at) => order(at, 'x'.repeat(101))));
    expect(new Set(tooLong.map(failureOf))).toEqual(new Set(['FAILED_AFTER_WRITE BAD_USER_INPUT written']));
    expect((await rowsOf('products'))[0].stock).toBe(10n);

    const outcomes = (await Promise.all(times(30, (at) => order(at, '')))).map((one) => failureOf(one) ?? 'sold');
    expect(outcomes.sort()).toEqual([...times(20, () => 'CONDITION_FAILED'), ...times(10, () => 'sold')]);
    expect([(await rowsOf('products'))[0].stock, (await rowsOf('orders')).length]).toEqual([0n, 10]);
  });

  it("fills 250 members' inboxes and unread counts", async () => {
    const { client, send, rowsOf, takeCalls } = await startReplicas(awkward);
    await client.batchWriteRow(
      'members',
      times(251, (at) => ({ key: { room_id: 'r', user_id: `u${at}` } })),
    );
    const say = (at, sub) => send(at, sub, 'sendMessage(roomId: "r", text: "hi") { node { text } }');
    expect((await say(0, 'eve')).errors[0].message).toBe('Only members can write here.');
    takeCalls();
    const answers = await Promise.all(times(4, (at) => say(at, 'u0')));
    expect(answers.map(({ data }) => data.result)).toEqual(times(4, () => ({ node: { text: 'hi' } })));
    if (!awkward) expect(takeCalls().filter((call) => call === 'BatchWriteRow')).toHaveLength(4 * 4);
    expect(await rowsOf('inbox')).toHaveLength(1000);
    expect((await rowsOf('members')).filter(({ unread }) => unread === 4n)).toHaveLength(250);
  });
});

it('makes no write twice when answers are dropped, gateways die, and every request is sent until it settles', async () => {
  const { client, replicas, rowsOf } = await startReplicas();
  await client.putRow('projects', { key: { project_id: 'p' } });
  const random = new Random(1);
  // To Tablestore and to the other replica, a gateway whose calls no longer arrive is the same as one that has died.
  const deadUntil = [0, 0];
  for (const [at, { faults }] of replicas.entries()) {
    let calls = 0;
    const fault = (call) => (calls < deadUntil[at] ? call.response.destroy() : dropAnswer(call));
    const when = () => {
      if (++calls >= deadUntil[at] && random.chance(0.02)) deadUntil[at] = calls + 8;
      return calls < deadUntil[at] || random.chance(0.1);
    };
    faults.inject(fault, { when });
  }
  const document = `mutation ($key: String!) {
    createIssue(projectId: "p", title: $key, idempotencyKey: $key) { node { number } }
  }`;
  async function settle(key) {
    const answers = [];
    for (let tries = 0; tries < 4; tries++) answers.push(await replicas[tries % 2].as('ann')(document, { key }));
    return { key, numbers: new Set(answers.flatMap(({ data }) => data.createIssue?.node.number ?? [])) };
  }
  const outcomes = await Promise.all(times(60, () => settle(randomUUID())));
  const issues = await rowsOf('issues');
  expect(new Set(issues.map(({ title }) => title)).size).toBe(issues.length);
  expect(Number((await rowsOf('projects'))[0].next_number)).toBeLessThanOrEqual(60);
  const succeeded = outcomes.filter(({ numbers }) => numbers.size > 0);
  for (const { key, numbers } of succeeded)
    expect([...numbers]).toEqual(issues.filter(({ title }) => title === key).map(({ number }) => Number(number)));
  expect([succeeded.length > 20, succeeded.length < 60]).toEqual([true, true]);
});

it('prints types with which the module compiles, and with which mistakes do not', async () => {
  const { folder, config } = writeDocsApp();
  const { stdout } = await node(pathOf('dist/cli/main.js'), 'schema', '--types', '--config', config);
  writeFileSync(join(folder, 'tables.ts'), stdout);
  const mistakes = [
    `await admin.isues.get({})`,
    `await admin.issues.create({ projectId: 'p', number: 1, title: 't', titel: 't' })`,
    `await admin.issues.create({ projectId: 'p', number: 1 })`,
    `await admin.issues.create({ projectId: 'p', number: 1, title: 't', status: 'opne' })`,
    `await admin.issues.update({ projectId: 'p', number: 1 }, { set: { titel: 't' } })`,
    `await admin.issues.update({ projectId: 'p', number: 1 }, { set: { status: 'open', titel: 't' } })`,
    `await admin.issues.update({ projectId: 'p', number: 1 }, { set: { title: null } })`,
    `await admin.issues.update({ projectId: 'p', number: 1 }, { increment: { title: 1 } })`,
    `await db.issues.count({ filter: { status: { eq: 'opne' } } })`,
    `await db.issues.create({ projectId: 'p', number: 1, title: 't' })`,
    `await context.db.issues.get({ projectId: 'p' })`,
    `(await db.projects.get({ projectId: 'p' }))?.nextNumber`,
    `for await (const row of db.issues.list({ select: ['title'] })) row.status`,
    'claims.sub',
  ];
  const body = mistakes.map((line) => `// @ts-expect-error\n${line};\n`).join('');
  appendFileSync(
    join(folder, 'gateway.ts'),
    `export function wrong({ defineMutation, builder }: ExtendTools<Tables>) {
      defineMutation('m', { access: 'public', type: 'Int', async run({ db, admin, claims, context }) {\n${body} return 1; } });
      builder.queryField('open', (t) => t.int({ resolve: (_, __, { db }) => db.issues.count({ filter: { status: { eq: 'open' } } }) }));
      // @ts-expect-error
      defineMutation('k', { access: 'public', payload: 'issues', run: () => ({ projectId: 'p' }) });
    }
    export const module: import('tablestore-graphql').GatewayModule<Tables> = { extend };`,
  );
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'preserve',
    target: 'es2023',
    types: ['node'],
  };
  const paths = { 'tablestore-graphql': [pathOf('dist/index.d.ts')] };
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ compilerOptions: { ...compilerOptions, paths }, files: ['gateway.ts'] }),
  );
  const errors = await node(pathOf('node_modules/typescript/bin/tsc'), '-p', folder).catch((failed) => failed);
  expect(errors.stdout).toBe('');
});
