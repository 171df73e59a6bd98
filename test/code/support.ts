import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { apply } from '../../src/index.js';
import { blocksOf } from '../access/support.js';
import { serveForTest } from '../graph/support.js';
import { bearer, SECRET } from '../server/shop.js';
import { startWriteFaults } from '../support/write-faults.js';
import { startTables } from '../writes/harness.js';

const SCRATCH = fileURLToPath(new URL('../../node_modules/.cache/', import.meta.url));

/** A folder with the config and the module of docs/code.md, from which the project's packages can be imported. */
export function writeDocsApp() {
  mkdirSync(SCRATCH, { recursive: true });
  const folder = mkdtempSync(join(SCRATCH, 'app-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const config = join(folder, 'tablestore-graphql.yaml');
  writeFileSync(config, blocksOf('code.md', 'yaml')[0]);
  writeFileSync(join(folder, 'gateway.ts'), blocksOf('code.md', 'ts')[0]);
  return { folder, config };
}

/** A local Tablestore with the declared tables of a config. `open` starts a replica, behind a proxy for faults. */
export async function startApp(config, { awkward, claims: common = {}, ...options } = {}) {
  vi.stubEnv('JWT_SECRET', SECRET);
  const instance = await startTables([], awkward);
  await apply({ client: instance.local.clientOptions, config, callsPerSecond: Infinity });
  async function open(own = {}) {
    const faults = await startWriteFaults(instance.local);
    const served = await serveForTest(instance, { config, client: faults.clientOptions, ...options, ...own });
    instance.takeCalls();
    const as = (sub, claims) => async (query, variables) =>
      served.query(query, variables, sub ? await bearer({ sub, ...common, ...claims }) : {});
    return { ...served, faults, as };
  }
  async function rowsOf(table) {
    const rows = [];
    for await (const { key, columns } of instance.client.iterateRange(table)) rows.push({ ...key, ...columns });
    return rows;
  }
  return { ...instance, rowsOf, open, ...(await open()) };
}

/** The first error as its code, with the code of its cause. Undefined if there is none. */
export function failureOf({ errors: [error] = [] }) {
  const { code, cause, written } = error?.extensions ?? {};
  return error && [code, cause, written && 'written'].filter(Boolean).join(' ');
}
