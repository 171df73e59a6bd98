import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchFolder } from '../catalog/instance.js';
import { refusal, startMock } from '../client/transport-mock.js';
import { SHOP } from '../graph/shop.js';
import { columns, serveTables } from '../graph/support.js';
import { startInstance } from '../support/stack.js';
import { environmentOf, failureOf, freePort, run, startServing, takePort } from './command.js';

const CELLS = { 'Seen at': 1_772_328_600_000n, constructor: 'x', price: 20n, 收货地址: '杭州', mixed: 'a' };
const EVENTS = {
  name: 'events',
  key: columns({ id: 'INTEGER' }),
  rows: [
    { key: { id: 1n }, columns: CELLS },
    { key: { id: 2n }, columns: { price: 20.5, mixed: 1n } },
  ],
};
const shop = serveTables([...SHOP, EVENTS]);
const environment = () => environmentOf(shop.instance.local.endpoint);
const SERVE = ['serve', '--port', '0'];

describe('serve', () => {
  it('serves every table with no config, to no other origin, and stops cleanly', async () => {
    const serve = await startServing(SERVE, { env: environment() });
    expect([serve.tables, new URL(serve.url).hostname]).toEqual(['events, orders, users', '127.0.0.1']);
    const response = await serve.post('{ usersByKey(userId: "u001") { name } }', { origin: 'http://localhost:5173' });
    expect((await response.json()).data).toEqual({ usersByKey: { name: 'User 1' } });
    expect(response.headers.has('access-control-allow-origin')).toBe(false);
    serve.child.kill('SIGTERM');
    expect(await serve.ended).toMatchObject({ status: 0, stderr: '' });
  });

  it('takes the config that init wrote, unchanged', async () => {
    const options = { env: environment(), cwd: scratchFolder() };
    expect((await run(['init'], options).ended).status).toBe(0);
    const serve = await startServing(SERVE, options);
    const { data, errors } = await serve.query(`{
      events { nodes { rowId seenAt rowConstructor price cells(columns: ["mixed", "收货地址"]) { value } } }
      ordersByStatus(first: 1) { nodes { note } }
    }`);
    expect(errors).toBeUndefined();
    expect(data.events.nodes).toEqual([
      {
        rowId: '1',
        seenAt: '1772328600000',
        rowConstructor: 'x',
        price: 20,
        cells: [{ value: 'a' }, { value: '杭州' }],
      },
      { rowId: '2', seenAt: null, rowConstructor: null, price: 20.5, cells: [{ value: '1' }] },
    ]);
    expect(data.ordersByStatus.nodes).toEqual([{ note: 'note 9' }]);
  });
});

describe('serve fails in one line that names the cause and the way out,', () => {
  const failureWith = (env, flags = [], cwd = undefined) =>
    failureOf([...SERVE, ...flags], { env: { ...environment(), ...env }, cwd });
  const atPort = (port, scheme = 'http') => ({ TABLESTORE_ENDPOINT: `${scheme}://127.0.0.1:${port}` });

  it.each([
    [{ TABLESTORE_ENDPOINT: undefined }, /TABLESTORE_ENDPOINT is not set\. Set it to/],
    [{ TABLESTORE_INSTANCE_NAME: '' }, /TABLESTORE_INSTANCE_NAME is not set\. Set it to/],
    [{ TABLESTORE_ACCESS_KEY_SECRET: undefined }, /TABLESTORE_ACCESS_KEY_SECRET is not set\. Set it to/],
    [{ TABLESTORE_ENDPOINT: '127.0.0.1' }, /not an http or https URL\. Write it as/],
    [{ TABLESTORE_ACCESS_KEY_ID: 'other' }, /does not exist.*Check TABLESTORE_ACCESS_KEY_ID\./],
    [
      { TABLESTORE_ACCESS_KEY_SECRET: 'hush-hush' },
      /^(?!.*hush).*Signature mismatch.*Check TABLESTORE_ACCESS_KEY_SECRET/,
    ],
    [{ TABLESTORE_INSTANCE_NAME: '“shop”' }, /header cannot hold\. Check TABLESTORE_INSTANCE_NAME/],
  ])('over %o', async (env, message) => {
    expect(await failureWith(env)).toMatch(message);
  });

  it('over an endpoint where nothing listens', async () => {
    expect(await failureWith(atPort(await freePort()))).toMatch(/nothing is listening.*Check TABLESTORE_ENDPOINT/);
  });

  it('over an endpoint that is some other server', async () => {
    const port = await takePort((_, response) => response.end('<html>\nWelcome\n</html>'));
    expect(await failureWith(atPort(port))).toMatch(/something other than Tablestore.*Check TABLESTORE_ENDPOINT/);
    expect(await failureWith(atPort(port, 'https'))).toMatch(/does not speak https.*Check TABLESTORE_ENDPOINT/);
  });

  it.each([
    ['The instance is not found.', /instance is not found.*request-1.*Check TABLESTORE_INSTANCE_NAME/],
    ['Request denied by instance ACL policies.', /ACL policies.*RAM policy.*network/],
  ])('over the answer "%s"', async (answer, message) => {
    const { port } = await startMock(() => refusal(403, 'OTSAuthFailed', answer));
    expect(await failureWith(atPort(port))).toMatch(message);
  });

  it('over an instance with no tables', async () => {
    const empty = await startInstance();
    onTestFinished(() => empty.close());
    expect(await failureWith(atPort(empty.local.port))).toMatch(/"shop" has no tables.*tablestore-graphql import/);
  });

  it.each(['--port', '--metrics-port'])('over a taken %s', async (flag) => {
    const port = await takePort();
    expect(await failureWith({}, [flag, String(port)])).toMatch(new RegExp(`Port ${port} is in use.* ${flag}\\.`));
  });

  it('over a host beyond loopback with no auth', async () => {
    expect(await failureWith({}, ['--host', '0.0.0.0'])).toMatch(/--host 0\.0\.0\.0 would show.*"auth: none"/);
  });

  it('over a config that the instance does not match', async () => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'tablestore-graphql.yaml'), 'tables:\n  users:\n  ordres:\n');
    expect(await failureWith({}, [], cwd)).toMatch(/tablestore-graphql\.yaml:3: .*Did you mean "orders"\?/);
  });
});
