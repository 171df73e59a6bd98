import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printSchema } from 'graphql';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../catalog/instance.js';
import { SHOP, SHOP_CONFIG } from '../graph/shop.js';
import { columns, serveTables } from '../graph/support.js';
import { environmentOf, failureOf, run } from './command.js';

const config = { tables: { ...SHOP_CONFIG.tables, node: {} } };
const shop = serveTables([...SHOP, { name: 'node', key: columns({ k: 'STRING' }) }], { config });

describe('schema', () => {
  it('prints the served SDL alone on standard output, and reads no row', async () => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'own.json'), JSON.stringify(config));
    const env = environmentOf(shop.instance.local.endpoint);
    expect(await run(['schema', '--config', 'own.json'], { cwd, env }).ended).toEqual({
      status: 0,
      stdout: `${printSchema(shop.served.gateway.schema)}\n`,
      stderr: expect.stringContaining('Table "node" is the field "nodeTable"'),
    });
    expect(shop.instance.takeReads()).toEqual([]);
  });

  it('with --sample prints schema/sample.graphql, which "npm run generate" keeps current', async () => {
    const stdout = readFileSync(new URL('../../schema/sample.graphql', import.meta.url), 'utf8');
    expect(await run(['schema', '--sample']).ended).toEqual({ status: 0, stdout, stderr: '' });
  });

  it('never falls back to the sample', async () => {
    expect(await failureOf(['schema'])).toContain('TABLESTORE_ENDPOINT is not set');
  });
});
