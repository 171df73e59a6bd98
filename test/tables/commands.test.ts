import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { columns, scratchFolder } from '../catalog/instance.js';
import { environmentOf, failureOf, run, startServing } from '../cli/command.js';
import { pass, startFaultProxy } from '../server/fault-proxy.js';
import { dropAnswer } from '../support/write-faults.js';
import { startTables } from './support.js';

const CONFIG = 'tablestore-graphql.yaml';
const TEAS = `tables:
  teas:
    key: [code]
    columns: { code: string, price: double, picked: { as: DateTime }, sold: { as: DateTime } }
`;
const INDEXED = `${TEAS}    indexes: { by_time: { key: [picked] } }\n`;
const CSV = 'code,price,picked,sold\n17,12,2025-04-01T00:00:00Z,1750000000000\n';

function folderWith(files) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return cwd;
}

function save(cwd, text) {
  writeFileSync(join(cwd, 'new'), text);
  renameSync(join(cwd, 'new'), join(cwd, CONFIG));
}

describe('plan and apply', () => {
  it('exit with 2, 0 and 1, and apply changes nothing unasked', async () => {
    const tables = await startTables();
    const options = { cwd: folderWith({ [CONFIG]: TEAS }), env: environmentOf(tables.local.endpoint) };
    const ended = (...args) => run(args, options).ended;
    expect(await ended('plan')).toMatchObject({ status: 2, stdout: expect.stringContaining('+ Create table "teas"') });
    expect(await failureOf(['apply'], options)).toContain('Give --yes');
    expect(tables.takeChanges()).toEqual([]);
    expect(await ended('apply', '--yes')).toMatchObject({ status: 0, stdout: expect.stringContaining('Done.') });
    expect(await ended('plan')).toMatchObject({ status: 0, stdout: expect.stringContaining('Nothing to do') });

    save(options.cwd, `${TEAS}    storage: { ttl: 7d }\n`);
    expect(await failureOf(['apply', '--yes'], options)).toContain('--allow-data-loss');
    expect((await ended('apply', '--yes', '--allow-data-loss')).status).toBe(0);
    save(options.cwd, TEAS.replace('code: string', 'code: integer'));
    expect(await failureOf(['plan'], options)).toContain(`${CONFIG}:3: tables.teas.key: The table exists with the key`);
  });

  it('finish the job after SIGKILL, and after a lost answer', async () => {
    const tables = await startTables([{ name: 'teas', key: columns({ code: 'STRING' }) }]);
    const proxy = await startFaultProxy(tables.local.endpoint);
    onTestFinished(() => proxy.close());
    const options = { cwd: folderWith({ [CONFIG]: INDEXED }), env: environmentOf(proxy.endpoint) };
    const killed = run(['apply', '--yes'], options);
    proxy.answer = (call) => {
      if (call.request.url === '/AddDefinedColumn') return call.forward().then(() => killed.child.kill('SIGKILL'));
      return call.request.url === '/CreateIndex' ? dropAnswer(call) : pass(call);
    };
    expect((await killed.ended).status).toBe(null);
    expect(await failureOf(['apply', '--yes'], options)).toContain('Run "apply" again');
    expect((await run(['apply'], options).ended).status).toBe(0);
    expect(tables.takeChanges()).toEqual(['AddDefinedColumn', 'CreateIndex']);
  });
});

it('schema prints declared tables with no instance, and asks the instance only about the others', async () => {
  const cwd = folderWith({ [CONFIG]: INDEXED, 'mixed.yaml': `${INDEXED}  cups:\n` });
  expect(await run(['schema'], { cwd }).ended).toEqual({
    status: 0,
    stdout: expect.stringContaining('byTime('),
    stderr: '',
  });
  const tables = await startTables([{ name: 'cups', key: columns({ size: 'INTEGER' }) }]);
  const { stdout } = await run(['schema', '--config', 'mixed.yaml'], { cwd, env: environmentOf(tables.local.endpoint) })
    .ended;
  expect(stdout).toMatch(/cupsByKey\(.*byTime\(/s);
  expect(tables.calls.map(({ request }) => request.tableName)).toEqual(['cups']);
});

it('import takes the key and the types of a declared table from the config', async () => {
  const tables = await startTables();
  const options = { cwd: folderWith({ [CONFIG]: TEAS, 'teas.csv': CSV }), env: environmentOf(tables.local.endpoint) };
  expect(await failureOf(['import', 'teas', 'teas.csv'], options)).toContain('Run "tablestore-graphql apply" first');
  await tables.apply(TEAS);
  expect((await run(['import', 'teas', 'teas.csv'], options).ended).stdout).not.toContain('does not declare');
  expect((await tables.client.getRow('teas', { code: '17' })).columns).toEqual({
    price: 12,
    picked: BigInt(Date.UTC(2025, 3, 1)),
    sold: 1_750_000_000_000n,
  });
});

describe('dev', () => {
  it('makes the declared tables in place of the sample, and applies each edit that it can', async () => {
    const cwd = folderWith({ [CONFIG]: TEAS });
    const dev = await startServing(['dev', '--port', '0'], { cwd });
    expect([dev.tables, dev.output.stdout]).toEqual(['teas', expect.not.stringMatching(/sample|Not served/)]);
    save(cwd, INDEXED);
    await dev.printed(/Create index "by_time".*Serving/s);
    expect((await dev.query('{ byTime { totalCount } }')).data).toEqual({ byTime: { totalCount: 0 } });

    save(cwd, INDEXED.replace('[code]', '[code, sold]'));
    await dev.printed(/A key cannot be changed.*delete its --data folder.*previous schema/);
    expect((await dev.query('{ byTime { totalCount } }')).data).toEqual({ byTime: { totalCount: 0 } });
  });

  it('loads a declared table with no flags, and turns on the stream of a live table that is not declared', async () => {
    const cwd = folderWith({ [CONFIG]: `${TEAS}  cups: { live: true }\n`, 'teas.csv': CSV, 'cups.csv': 'size\n3\n' });
    const dev = await startServing(['dev', '--port', '0', '--load', 'teas.csv', 'cups.csv'], { cwd });
    expect(dev.output.stdout).toContain('Turn on the stream of table "cups"');
    expect((await dev.query('{ teasByKey(code: "17") { picked } cups { nodes { rowNumber } } }')).data).toEqual({
      teasByKey: { picked: '2025-04-01T00:00:00.000Z' },
      cups: { nodes: [{ rowNumber: '1' }] },
    });
  });

  it('starts on an empty folder, though the config and authorize name a table that is not made yet', async () => {
    const cwd = folderWith({
      [CONFIG]: 'tables: { notes: { live: true } }\nmodule: own.mjs\n',
      'own.mjs': 'export const authorize = { notes: () => false };',
    });
    expect((await startServing(['dev', '--port', '0', '--data', 'data'], { cwd })).tables).toBe('no tables yet');
  });
});
