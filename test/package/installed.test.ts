// Installs the package as users do, from a copy of this checkout and with dependencies from the npm registry.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { environmentOf, freePort, run, startServing } from '../cli/command.js';
import { columns, fill } from '../graph/support.js';
import { startInstance } from '../support/stack.js';
import { sh } from './shell.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const INSTALL_TIMEOUT_MS = 600_000;
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'tablestore-graphql-package-'));
const checkout = join(scratch, 'checkout');

async function installInNewProject(name, ...packages) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  await sh(project, 'npm', 'install', '--prefer-offline', ...packages);
  return project;
}

async function expectDevToAnswer(cwd) {
  const options = { cwd, program: join(cwd, 'node_modules/.bin/tablestore-graphql') };
  const dev = await startServing(['dev', '--port', '0'], options);
  expect((await dev.query('{ orders(first: 3) { nodes { id user { name } } } }')).data.orders.nodes).toHaveLength(3);
  expect(await (await fetch(dev.url, { headers: { accept: 'text/html' } })).text()).toContain('GraphiQL');
  // A data folder needs LevelDB's native code.
  expect((await startServing(['dev', '--port', '0', '--data', 'data'], options)).tables).toBe('no tables yet');
}

beforeAll(async () => {
  const files = await sh(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(checkout, file));
  }
  await sh(checkout, 'git', 'init');
  await sh(checkout, 'git', 'add', '.');
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  await sh(checkout, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Copy');
});
afterAll(() => rmSync(scratch, { recursive: true }));

describe('installed from a git URL', { timeout: INSTALL_TIMEOUT_MS }, () => {
  it('is built, and dev answers', async () => {
    await expectDevToAnswer(await installInNewProject('from-git', `git+${pathToFileURL(checkout)}`));
  });
});

describe('installed from npm pack', () => {
  /** The docs' whole programs. A comment after a console.log is what it prints. */
  const examples = ['library', 'module', 'client', 'local'].flatMap((page) => {
    const text = readFileSync(join(ROOT, `docs/${page}.md`), 'utf8');
    return [...text.matchAll(/^```(ts|js)\n(import .*?)^```/gms)].map(([, language, code], at) => ({
      page,
      name: `${page}-${at + 1}`,
      language,
      code,
      prints: [...code.matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join(''),
    }));
  });
  const [server, ...scripts] = examples;
  const ORDERS = {
    name: 'orders',
    key: columns({ user_id: 'STRING', order_id: 'INTEGER' }),
    columns: columns({ status: 'STRING', amount: 'DOUBLE' }),
    indexes: [{ name: 'orders_by_status', key: ['status'] }],
    rows: [
      { key: { user_id: 'u1', order_id: 1n }, columns: { status: 'paid', amount: 20 } },
      { key: { user_id: 'u1', order_id: 2n }, columns: { status: 'open', amount: 35.5 } },
    ],
  };
  let project = '';

  beforeAll(async () => {
    await sh(checkout, 'npm', 'ci', '--prefer-offline', '--ignore-scripts');
    await sh(checkout, 'npm', 'pack', '--pack-destination', scratch);
    const tools = ['typescript', '@types/node', 'fastify', 'tablestore'];
    const tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
    const versioned = tools.map((name) => `${name}@${manifest.devDependencies[name]}`);
    project = await installInNewProject('from-pack', tarball, ...versioned);
  }, INSTALL_TIMEOUT_MS);

  it('holds every exported file, and no source or test', () => {
    const installed = join(project, 'node_modules', manifest.name);
    expect(Object.values(manifest.exports).filter((file) => !existsSync(join(installed, file)))).toEqual([]);
    expect(readdirSync(installed).filter((name) => ['src', 'test', 'bench', 'examples'].includes(name))).toEqual([]);
  });

  it('has a dev that answers', () => expectDevToAnswer(project));

  describe("and the docs' examples", () => {
    async function runExample({ page, name }, env = {}) {
      const instance = await startInstance();
      onTestFinished(() => instance.close());
      if (page === 'library') await fill(instance.client, [ORDERS]);
      const options = { env: { ...environmentOf(instance.local.endpoint), ...env }, cwd: project };
      return run([], { ...options, program: `${name}.js` });
    }

    beforeAll(async () => {
      for (const { name, language, code } of examples) writeFileSync(join(project, `${name}.${language}`), code);
      cpSync(new URL('types.ts', import.meta.url), join(project, 'types.ts'));
      const compilerOptions = {
        strict: true,
        module: 'nodenext',
        target: 'es2023',
        types: ['node'],
        skipLibCheck: true,
      };
      writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['*.ts'] }));
      await sh(project, 'npm', 'exec', '--no', '--', 'tsc');
    });

    it('are found on every page', () => {
      expect(new Set(scripts.map(({ page }) => page))).toEqual(new Set(['library', 'module', 'client', 'local']));
    });

    it('include a server that answers, and ends by itself after SIGTERM', async () => {
      const port = await freePort();
      const { child, printed, ended } = await runExample(server, { PORT: String(port) });
      await printed(/Ready/);
      const response = await fetch(`http://127.0.0.1:${port}/graphql?query={orders{totalCount}}`);
      expect((await response.json()).data).toEqual({ orders: { totalCount: 2 } });
      child.kill('SIGTERM');
      expect((await ended).status).toBe(0);
    });

    it.each(scripts)('$name prints what its comments say, and ends by itself', async (example) => {
      expect(await (await runExample(example)).ended).toMatchObject({ status: 0, stdout: example.prints });
    });
  });
});
