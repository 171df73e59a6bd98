import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createElement } from 'react';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { startGateway, startInstance } from '../support/stack.js';
import { createProject, ROOT } from './project.js';
import { render } from './react.js';

const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, jsx: 'react-jsx', module: 'Preserve' };

let instance: Awaited<ReturnType<typeof startInstance>>;
let gateway: Awaited<ReturnType<typeof startGateway>>;
let projects: Record<string, Awaited<ReturnType<typeof createProject>>>;

beforeAll(async () => {
  instance = await startInstance();
  await loadSample(instance.client);
  gateway = await startGateway(instance, { config: sampleConfig });

  // Each example begins with a comment that names its file.
  const page = await readFile(join(ROOT, 'docs/clients.md'), 'utf8');
  const examples = [...page.matchAll(/```\w+\n(?:\/\/|#) (\S+)\n(.*?)```/gs)].map(([, name, text]) => [
    name,
    text.replace('http://127.0.0.1:4000/graphql', gateway.url),
  ]);
  const schema = await readFile(join(ROOT, 'schema/sample.graphql'), 'utf8');
  const projectOf = (isRelay) =>
    createProject({
      ...Object.fromEntries(examples.filter(([name]) => name.includes('relay') === isRelay)),
      'schema.graphql': schema,
      'tsconfig.json': JSON.stringify({ compilerOptions }),
    });
  projects = { codegen: await projectOf(false), relay: await projectOf(true) };
  await Promise.all([projects.codegen.run('graphql-codegen'), projects.relay.compileRelay('src/relay.tsx')]);
});
afterAll(async () => {
  await Promise.all([gateway.close(), ...Object.values(projects).map((project) => project.remove())]);
  await instance.close();
});

const orders = (count) =>
  `{ list: orders(key: { userId: { eq: "u1" } }, direction: BACKWARD, first: ${count}) { nodes { text: orderId } } }`;
const messages = (count) => `{ list: messages(key: { roomId: { eq: "general" } }, last: ${count}) { nodes { text } } }`;

it.each([
  ['apollo', 'codegen', orders],
  ['urql', 'codegen', messages],
  ['relay', 'relay', orders],
])('runs the %s example, whose button adds a page', async (client, project, query) => {
  const { App } = await projects[project].import(`src/${client}.tsx`);
  const container = render(createElement(App));
  const expectRows = async (count) => {
    const { data } = await gateway.query(query(count));
    expect(data.list.nodes).toHaveLength(count);
    await expect
      .poll(() => [...container.querySelectorAll('p')].map((row) => row.textContent), { timeout: 30_000 })
      .toEqual(data.list.nodes.map(({ text }) => text));
  };
  await expectRows(20);
  container.querySelector('button').click();
  await expectRows(40);
});

it.each(['codegen', 'relay'])('type-checks the examples against what %s generated', async (project) => {
  await expect(projects[project].run('tsc', '-p', '.')).resolves.toMatchObject({ stdout: '' });
});
