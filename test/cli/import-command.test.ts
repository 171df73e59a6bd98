import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { startMock } from '../server/harness.js';
import { environmentOf, failureOf, run } from './command.js';
import { folder, local, stored } from './import-harness.js';

// A zone and a language that would show if the machine's own were used.
const env = { ...environmentOf(local.endpoint), TZ: 'America/Lima', LANG: 'ar_EG' };

async function commandFor(name, content) {
  await writeFile(join(folder, name), content);
  return ['import', 't', join(folder, name), '--key', 'id'];
}

async function imported(args) {
  expect(await run(args, { env }).ended).toMatchObject({ status: 0, stderr: '' });
  return stored();
}

describe('the import command', () => {
  it('uses the credentials of the config', async () => {
    const Expiration = new Date(Date.now() + 3_600_000).toISOString().replace(/\.\d+/, '');
    const key = { AccessKeyId: 'local', AccessKeySecret: 'local', SecurityToken: 'token', Expiration };
    const credentials = { type: 'credentials_uri', credentialsURI: await startMock(() => key) };
    const config = join(folder, 'config.json');
    await writeFile(config, JSON.stringify({ credentials }));
    const args = [...(await commandFor('rows.csv', 'id,v\n1,a\n')), '--config', config];
    const withWrongKey = { ...env, TABLESTORE_ACCESS_KEY_SECRET: 'wrong' };
    expect(await run(args, { env: withWrongKey }).ended).toMatchObject({ status: 0, stderr: '' });
    expect(await stored()).toEqual([{ id: 1n, v: 'a' }]);
  });

  it('stores dates as ISO text, as written or as milliseconds', async () => {
    const cells = ['1/9/2024', '12/31/2023', '31.01.2024 9:30', '2024/1/31', 'Apr 1 2000'];
    const content = `id,text,ms,ages\n${cells.map((cell) => `${cell},${cell},${cell},8-15\n`).join('')}`;
    const flags = ['--types', 'text=string,ms=datetime', '--time-zone', 'UTC'];
    const rowOf = (id, text, ms) => ({ id, text, ms, ages: '8-15' });
    expect(await imported([...(await commandFor('rows.csv', content)), ...flags])).toEqual([
      rowOf('2000-04-01', 'Apr 1 2000', 954_547_200_000n),
      rowOf('2023-12-31', '12/31/2023', 1_703_980_800_000n),
      rowOf('2024-01-09', '1/9/2024', 1_704_758_400_000n),
      rowOf('2024-01-31', '2024/1/31', 1_706_659_200_000n),
      rowOf('2024-01-31T09:30', '31.01.2024 9:30', 1_706_693_400_000n),
    ]);
  });

  it.each([
    ['a JSON array', 'rows.json', '[\n {"id": 9007199254740993, "v": "a"}\n]', { id: 9007199254740993n, v: 'a' }],
    ['a gzipped file', 'rows.csv.gz', gzipSync('id,v\n1,龙井\n'), { id: 1n, v: '龙井' }],
    ['quotes in an unquoted cell', 'rows.csv', 'id,v\n1,12.5"N 7.1"W\n', { id: 1n, v: '12.5"N 7.1"W' }],
  ])('reads %s', async (_, name, content, row) => {
    expect(await imported(await commandFor(name, content))).toEqual([row]);
  });

  it.each([
    ['id,v\n1,1/9/2024\n', ['--date-order', 'dmy'], { id: 1n, v: '2024-09-01' }],
    ['id,v\n1,12/31/68\n', ['--first-year', '1950'], { id: 1n, v: '1968-12-31' }],
    ['1,a\n', ['--columns', 'id,v'], { id: 1n, v: 'a' }],
  ])('refuses %j and names the option, and then reads it with %j', async (content, flags, row) => {
    const args = await commandFor('rows.csv', content);
    expect(await failureOf(args, { env })).toContain(flags[0]);
    expect(await imported([...args, ...flags])).toEqual([row]);
  });
});
