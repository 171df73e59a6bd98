import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createElement } from 'react';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { startGateway, startInstance } from '../support/stack.js';
import { createProject, ROOT } from './project.js';
import { render } from './react.js';

const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, jsx: 'react-jsx', module: 'Preserve' };

let instance: Awaited<ReturnType<typeof startInstance>>;
let gateway: Awaited<ReturnType<typeof startGateway>>;
let projects: Record<string, Awaited<ReturnType<typeof createProject>>>;

beforeAll(async () => {
  Object.assign(globalThis, { WebSocket, sessionStorage: window.sessionStorage });
  instance = await startInstance();
  await loadSample(instance.local.clientOptions);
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
      ...Object.fromEntries(
        examples.filter(([name]) => name.includes('transports') || name.includes('relay') === isRelay),
      ),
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

const MESSAGES = 'query ($last: Int) { messages(key: { roomId: { eq: "general" } }, last: $last) { nodes { text } } }';

it.each([
  ['apollo', 'codegen'],
  ['urql', 'codegen'],
  ['relay', 'relay'],
])("runs the %s example, which adds a page, its own message and another's", async (client, project) => {
  const { App } = await projects[project].import(`src/${client}.tsx`);
  const container = render(createElement(App));
  const shown = () => [...container.querySelectorAll('p')].map((row) => row.textContent);
  const expectRows = async (last) => {
    await expect.poll(shown, { timeout: 30_000 }).toHaveLength(last);
    expect(shown()).toEqual((await gateway.query(MESSAGES, { last })).data.messages.nodes.map(({ text }) => text));
  };
  await expectRows(20);
  const [older, send] = container.querySelectorAll('button');
  older.click();
  await expectRows(40);
  send.click();
  await expectRows(41);
  await gateway.query('mutation { sendMessage(input: { roomId: "general", text: "From elsewhere" }) { id } }');
  await expectRows(42);
});

it.each(['codegen', 'relay'])('type-checks the examples against what %s generated', async (project) => {
  await expect(projects[project].run('tsc', '-p', '.')).resolves.toMatchObject({ stdout: '' });
});
