import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { request } from 'undici';
import type { ConfigInput } from '../../src/config/config.js';
import { Child, SERVER_NODE } from './child.js';
import type { Upstream } from './upstream.js';

interface ServerKind {
  title: string;
  file: string;
  /** For the gateway. */
  module?: string;
  environment?: NodeJS.ProcessEnv;
}

const GATEWAY = '../../dist/cli/main.js';
// `serve` gives itself this setting, so every server gets it.
const NODE_FLAGS = ['--no-allocation-site-pretenuring'];

export const SERVERS = {
  gateway: { title: 'tablestore-graphql', file: GATEWAY },
  yoga: { title: 'SDK + Pothos + Yoga', file: '../peers/yoga.js' },
  mercurius: { title: 'SDK + Mercurius + JIT', file: '../peers/mercurius.js' },
  typed: {
    title: 'Our typed client + Mercurius + JIT',
    file: '../peers/mercurius.js',
    environment: { PEER_CLIENT: 'typed' },
  },
  relay: { title: 'A relay of bytes, with no GraphQL', file: '../peers/relay.js' },
  plugin: { title: 'tablestore-graphql with a Yoga plugin', file: GATEWAY, module: '../peers/one-plugin.js' },
  subscriptions: {
    title: 'tablestore-graphql with subscriptions',
    file: GATEWAY,
    module: '../peers/one-subscription.js',
  },
  handler: { title: "The library's handler", file: '../peers/library.js' },
  fetch: { title: "The library's fetch", file: '../peers/library.js', environment: { HANDLER: 'fetch' } },
} satisfies Record<string, ServerKind>;
export type ServerName = keyof typeof SERVERS;

export interface ServerSpec {
  name: ServerName;
  /** For the gateway. */
  config?: ConfigInput;
  environment?: NodeJS.ProcessEnv;
  nodeFlags?: string[];
  /** The program to run in place of the checkout's, such as another commit's build of the gateway. */
  program?: URL;
}

export interface Server {
  origin: string;
  /** By `performance.now()`. */
  launchedAt: number;
  /** Takes the commands of probe.js. */
  child: Child;
}

const POLL_MS = 5;
const STARTUP_LIMIT_MS = 60_000;

/** A folder that lasts as long as this run. */
export const scratchFolder = mkdtempSync(join(tmpdir(), 'tablestore-bench-'));
process.on('exit', () => rmSync(scratchFolder, { recursive: true }));

/** Starts plain JavaScript in a process of its own, with no loader, and waits until it is ready. */
export async function startServer(spec: ServerSpec, upstream: Pick<Upstream, 'environment'>): Promise<Server> {
  const { name, config = {}, environment, nodeFlags = [] } = spec;
  const port = String(await freePort());
  const configFile = join(scratchFolder, `${port}.json`);
  const kind: ServerKind = SERVERS[name];
  const module = kind.module && fileURLToPath(import.meta.resolve(kind.module));
  writeFileSync(configFile, JSON.stringify({ module, ...config }));
  const args = kind.file === GATEWAY ? ['serve', '--port', port, '--config', configFile] : [port, configFile];
  const origin = `http://127.0.0.1:${port}`;

  const start = performance.now();
  const child = new Child(spec.program ?? new URL(kind.file, import.meta.url), args, {
    execPath: SERVER_NODE,
    execArgv: [...NODE_FLAGS, ...nodeFlags, '--import', import.meta.resolve('./probe.js')],
    env: { ...upstream.environment, ...kind.environment, ...environment },
  });
  while (!(await child.whileAlive(isReady(origin)))) {
    if (performance.now() - start > STARTUP_LIMIT_MS) throw new Error(`${SERVERS[name].title} did not become ready.`);
    await sleep(POLL_MS);
  }
  return { origin, launchedAt: start, child };
}

function isReady(origin: string): Promise<boolean> {
  return request(`${origin}/readyz`).then(
    ({ statusCode, body }) => body.dump().then(() => statusCode === 200),
    () => false,
  );
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
