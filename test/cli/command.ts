import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from '../catalog/instance.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export const environmentOf = (endpoint) => ({
  TABLESTORE_ENDPOINT: endpoint,
  TABLESTORE_INSTANCE_NAME: 'shop',
  TABLESTORE_ACCESS_KEY_ID: 'local',
  TABLESTORE_ACCESS_KEY_SECRET: 'local',
});

/** Runs the built program with only these variables, by default in an empty folder. It ends with the test. */
export function run(args, { env = {}, cwd = scratchFolder(), program = MAIN } = {}) {
  const child = spawn(process.execPath, [program, ...args], { env, cwd });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });

  let read = 0;
  /** The next match in the standard output. */
  async function printed(pattern) {
    for (;;) {
      const match = pattern.exec(output.stdout.slice(read));
      if (match) {
        read += match.index + match[0].length;
        return match;
      }
      const [, end] = await Promise.race([once(child.stdout, 'data'), ended.then((end) => [undefined, end])]);
      if (end) throw new Error(`The program ended before it printed ${pattern}: ${JSON.stringify(end)}`);
    }
  }
  return { child, output, ended, printed };
}

/** Runs `dev` or `serve`, and waits until it serves. */
export async function startServing(args, options) {
  const running = run(args, options);
  const [, tables, url] = await running.printed(/Serving (.*?) at (http:\S+\/graphql)/);
  const post = (query, headers = {}) =>
    fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ query }),
    });
  return { ...running, tables, url, post, query: async (query) => (await post(query)).json() };
}

/** The one line that a command fails with. */
export async function failureOf(args, options) {
  const { status, stderr } = await run(args, options).ended;
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/^error: .+\n$/) });
  return stderr;
}

/** The port of a server that lasts for the test. */
export async function takePort(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return server.address().port;
}

/** A port that was ours a moment ago, and is closed now. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
