import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { SignJWT } from 'jose';
import { TablestoreClient } from 'tablestore-graphql/client';
import { createServer } from 'vite';
import { fillSample } from '../dist/cli/sample/index.js';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');

// A stand-in for an identity provider: the page is given a token for each of these people, and asks for no password.
// That is safe only here, where the data is made up, both servers are on loopback, and the secret ends with the process.
const PEOPLE = [
  { sub: 'u1', name: 'Mei Oolong', roles: ['staff'] },
  { sub: 'u8', name: 'Noor Souchong', roles: [] },
  { sub: 'u9', name: 'Felix Bancha', roles: [] },
];
const secret = randomBytes(32).toString('hex');
const accounts = await Promise.all(
  PEOPLE.map(async ({ sub, name, roles }) => ({
    id: sub,
    name,
    isStaff: roles.includes('staff'),
    token: await new SignJWT({ sub, roles, iss: 'demo-sign-in', aud: 'tea-shop' })
      .setProtectedHeader({ alg: 'HS256' })
      .setExpirationTime('30d')
      .sign(Buffer.from(secret)),
  })),
);

// `dev` finds this folder's config, and makes the tables that it declares. `--as` signs GraphiQL in as staff.
const gateway = spawn(process.execPath, [CLI, 'dev', '--port', '0', '--as', JSON.stringify(PEOPLE[0])], {
  cwd: import.meta.dirname,
  env: { ...process.env, DEMO_SECRET: secret },
  stdio: ['ignore', 'pipe', 'inherit'],
});
gateway.on('exit', (status) => process.exit(status ?? 0));
process.on('exit', () => gateway.kill());

let endpoint = '';
const gatewayOrigin = await new Promise<string>((resolve) => {
  createInterface(gateway.stdout).on('line', (line) => {
    endpoint = /Local Tablestore at (http:\S+)/.exec(line)?.[1] ?? endpoint;
    const origin = / at (http:\S+)\/graphql/.exec(line)?.[1];
    if (origin) resolve(origin);
  });
});

const credentials = { accessKeyId: 'local', accessKeySecret: 'local' };
const client = new TablestoreClient({ endpoint, instanceName: 'local', credentials });
await fillSample(client).finally(() => client.close());

const vite = await createServer({
  root: import.meta.dirname,
  configFile: false,
  logLevel: 'warn',
  define: { DEMO_ACCOUNTS: accounts },
  server: { host: '127.0.0.1', proxy: { '/graphql': { target: gatewayOrigin, ws: true } } },
});
await vite.listen();
console.log(`The example app is at ${vite.resolvedUrls?.local[0]}`);
