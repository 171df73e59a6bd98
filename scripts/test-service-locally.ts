// Runs the suite for the real service against the local server, plain and awkward, and checks what it leaves behind.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { TablestoreClient } from '../src/client/index.js';
import { startLocalTablestore } from '../src/local/index.js';

const VITEST = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'service'];

for (const awkward of [undefined, 1]) {
  let calls = 0;
  const local = await startLocalTablestore({ awkward, onCall: () => calls++ });
  const client = new TablestoreClient(local.clientOptions);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TABLESTORE|ALIBABA_CLOUD)_/.test(name));
  const run = async (allowed: string, stdio: 'inherit' | 'ignore'): Promise<number> => {
    const env = {
      ...Object.fromEntries(inherited),
      TABLESTORE_ENDPOINT: local.endpoint,
      TABLESTORE_INSTANCE_NAME: 'local',
      TABLESTORE_ACCESS_KEY_ID: 'local',
      TABLESTORE_ACCESS_KEY_SECRET: 'local',
      ALLOW_SCRATCH_TABLES_IN: allowed,
    };
    const [status] = await once(spawn(process.execPath, VITEST, { env, stdio }), 'close');
    return status;
  };

  if (!awkward) assert.deepEqual([await run('another', 'ignore'), calls], [1, 0], 'The suite started without consent.');
  // This name looks like those of the suite, but is not of its run.
  const other = 'graphql_test_00000000_notes';
  await client.createTable({ name: other, key: [{ name: 'k', type: 'STRING' }] });
  assert.equal(await run('local', 'inherit'), 0, 'The suite failed.');
  assert.deepEqual(await client.listTables(), [other], 'The suite must remove its own tables, and no others.');
  await client.close();
  await local.close();
}
