import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { environmentOf, startServing } from '../cli/command.js';
import { bearer, SECRET } from '../server/shop.js';
import { startWriteFaults } from '../support/write-faults.js';
import { failureOf, startApp, writeDocsApp } from './support.js';

const createIssue = (key) =>
  `mutation { createIssue(projectId: "p", title: "${key}", idempotencyKey: "${key}") { node { number } } }`;

it('makes no write twice when the process is killed before or after each write of a mutation', async () => {
  const { config } = writeDocsApp();
  const app = await startApp(config, { claims: { iss: 'my-app' } });
  await app.client.putRow('projects', { key: { project_id: 'p' } });
  const faults = await startWriteFaults(app.local);
  const env = { ...environmentOf(faults.clientOptions.endpoint), JWT_SECRET: SECRET };
  const doomed = await startServing(['serve', '--port', '0', '--config', config], { env });
  const token = await bearer({ sub: 'ann', iss: 'my-app' });

  // The four writes claim the receipt, take a number, create the issue and store the result in the receipt.
  const stops = [0, 1, 2, 3].flatMap((write) => [false, true].map((isApplied) => ({ write, isApplied })));
  const keys = stops.map(() => randomUUID());
  for (const [at, { write, isApplied }] of stops.entries()) {
    await new Promise((stopped) => {
      const neverAnswer = async ({ forward }) => stopped(isApplied && (await forward()));
      faults.inject(neverAnswer, { when: (earlier) => earlier === write });
      doomed.post(createIssue(keys[at]), token).catch(() => undefined);
    });
  }
  doomed.child.kill('SIGKILL');
  await doomed.ended;

  // A repeat waits this long for the first attempt.
  appendFileSync(config, '\nlimits: { timeoutMs: 3000 }\n');
  const survivor = (await app.open()).as('ann');
  const answers = await Promise.all(keys.map((key) => survivor(createIssue(key))));
  expect(answers.map((answer) => failureOf(answer) ?? answer.data.createIssue.node.number)).toEqual([
    6,
    ...Array(6).fill('OUTCOME_UNKNOWN'),
    5,
  ]);
  expect((await app.rowsOf('issues')).map(({ title }) => keys.indexOf(title))).toEqual([5, 6, 7, 0]);
  expect((await app.rowsOf('projects'))[0].next_number).toBe(6n);
});
