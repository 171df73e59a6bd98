import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { scratchFolder } from '../catalog/instance.js';
import { shareShop } from '../server/harness.js';
import { environmentOf, failureOf, run, startServing } from './command.js';

const shop = shareShop();
const greeting = (text, type = '') =>
  `export const extend = ({ builder }${type}) => builder.queryField('hello', (t) => t.string({ resolve: () => '${text}' }));`;

function folderWith(files) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return cwd;
}

const withModule = (name, source, more = '') =>
  folderWith({ 'tablestore-graphql.yaml': `module: ./${name}\n${more}`, [name]: source });

describe('the module', () => {
  it('is loaded by serve and by schema', async () => {
    const source = `${greeting('hi', ': any')}\nexport const authorize = { users: () => ({ values: ['bob'] }) };`;
    const options = { cwd: withModule('gateway.ts', source), env: environmentOf(shop.local.endpoint) };
    const serve = await startServing(['serve', '--port', '0'], options);
    expect((await serve.query('{ hello users { totalCount } }')).data).toEqual({
      hello: 'hi',
      users: { totalCount: 1 },
    });
    expect((await run(['schema'], options).ended).stdout).toContain('hello: String');
  });

  it.each(['gateway.ts', 'gateway.mjs'])(
    'is read again by dev when %s changes, and stays when it breaks',
    async (name) => {
      const cwd = withModule(name, greeting('one'));
      const dev = await startServing(['dev', '--port', '0', '--data', 'data'], { cwd });
      expect((await dev.query('{ hello }')).data.hello).toBe('one');
      writeFileSync(join(cwd, name), greeting('two'));
      await vi.waitFor(async () => expect((await dev.query('{ hello }')).data?.hello).toBe('two'), { timeout: 30_000 });
      writeFileSync(join(cwd, name), 'export const extend = (');
      await dev.printed(/module: It could not be loaded/);
      expect((await dev.query('{ hello }')).data.hello).toBe('two');
    },
  );

  it("joins createGateway's own options, gives functions to derive, and can have a default export", async () => {
    const source = `${greeting('hi')}\nexport default { functions: { lower: (name) => name.toLowerCase() } };`;
    const module = join(withModule('gateway.mjs', source), 'gateway.mjs');
    const columns = { user_id: { derive: '{lower(name)}' }, name: 'string' };
    await shop.client.putRow('users', { key: { user_id: 'cy' }, columns: { name: 'Cy' } });
    const extend = ({ builder }) => builder.queryField('more', (t) => t.int({ resolve: () => 1 }));
    const gateway = await shop.open({ module, tables: { users: { columns } } }, { extend });
    const { data } = await gateway.query('{ hello more usersByKey(name: "Cy") { userId } }');
    expect(data).toEqual({ hello: 'hi', more: 1, usersByKey: { userId: 'cy' } });
  });

  it.each([
    ['export const authorise = {};', {}, 'It exports "authorise". Did you mean "authorize"?'],
    ['export const authorize = () => true;', {}, 'an object with a function for each table'],
    [
      'export const authorize = Promise.resolve({ users: () => false });',
      {},
      'an object with a function for each table',
    ],
    ["export const authorize = new Map([['users', () => false]]);", {}, 'an object with a function for each table'],
    ['export const authorize = new (class { users() {} })();', {}, 'an object with a function for each table'],
    ['export default () => ({ authorize: { users: () => false } });', {}, 'default export must be a plain object'],
    ['export default Promise.resolve({ authorize: {} });', {}, 'default export must be a plain object'],
    ['export const authorize = {};', { authorize: {} }, 'also given to createGateway'],
    ['throw new Error("No cache.");', {}, 'It could not be loaded. No cache.'],
  ])('stops start-up at %s', async (source, options, message) => {
    const module = join(withModule('gateway.mjs', source), 'gateway.mjs');
    await expect(shop.open({ module }, options)).rejects.toThrow(message);
  });

  it('names its line when there is no such file', async () => {
    const cwd = folderWith({ 'tablestore-graphql.yaml': '\nmodule: gone.ts' });
    expect(await failureOf(['schema'], { cwd, env: environmentOf(shop.local.endpoint) })).toMatch(
      /yaml:2: module: There is no file .*gone\.ts/,
    );
  });
});

describe('dev --as', () => {
  const config = `
tables: { notes: { wide: true, access: [{ claim: sub }, { role: admin }] } }
auth: { jwt: { secretEnv: NOT_SET, issuer: app, audience: gateway } }`;
  const load = ['dev', '--port', '0', '--load', 'notes.csv', '--key', 'owner,n'];

  it('signs a token for each caller with no issuer, and starts GraphiQL with the first', async () => {
    const cwd = folderWith({ 'tablestore-graphql.yaml': config, 'notes.csv': 'owner,n\nann,1\nbob,1\nbob,2\n' });
    const dev = await startServing([...load, '--as', 'ann', '--as', '{"roles":["admin"]}'], { cwd });
    const nextHeaders = async () => JSON.parse((await dev.printed(/send (\{.*?\})/))[1]);
    const [ann, admin] = [await nextHeaders(), await nextHeaders()];
    const countAs = async (headers) =>
      (await (await dev.post('{ notes { totalCount } }', headers)).json()).data.notes?.totalCount;
    expect([await countAs(ann), await countAs(admin), await countAs({})]).toEqual([1, 3, undefined]);
    expect((await dev.post('{ __typename }', { Authorization: `${ann.Authorization}x` })).status).toBe(401);
    expect(await (await fetch(dev.url, { headers: { accept: 'text/html' } })).text()).toContain(ann.Authorization);
  });

  it('says that a token is from an earlier run, also when the config has an issuer', async () => {
    const withIssuer = config.replace('secretEnv: NOT_SET', 'jwksUrl: "http://127.0.0.1:9/jwks.json"');
    const cwd = folderWith({ 'tablestore-graphql.yaml': withIssuer, 'notes.csv': 'owner,n\nann,1\n' });
    const start = () => startServing([...load, '--as', 'ann'], { cwd });
    const [earlier, later] = await Promise.all([start(), start()]);
    const headers = JSON.parse((await earlier.printed(/send (\{.*?\})/))[1]);
    expect(await (await later.post('{ __typename }', headers)).text()).toContain('did not sign it');
  });

  it('says when there are no rules to try, or the claims are not JSON', async () => {
    expect(await failureOf(['dev', '--as', 'ann'])).toContain('Add "auth" to the config');
    expect((await run(['dev', '--as', '{sub: ann}']).ended).stderr).toContain('claims as JSON');
  });
});
