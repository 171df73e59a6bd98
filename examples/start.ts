import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createServer } from 'vite';

const CLI = join(import.meta.dirname, '../dist/cli/main.js');

// It runs in this folder, where there is no config file to take the place of the sample's.
const gateway = spawn(process.execPath, [CLI, 'dev', '--port', '0'], {
  cwd: import.meta.dirname,
  stdio: ['ignore', 'pipe', 'inherit'],
});
gateway.on('exit', (status) => process.exit(status ?? 0));
process.on('exit', () => gateway.kill());

const gatewayOrigin = await new Promise<string>((resolve) => {
  createInterface(gateway.stdout).on('line', (line) => {
    const origin = / at (http:\S+)\/graphql/.exec(line)?.[1];
    if (origin) resolve(origin);
  });
});

const vite = await createServer({
  root: import.meta.dirname,
  configFile: false,
  logLevel: 'warn',
  server: { host: '127.0.0.1', proxy: { '/graphql': gatewayOrigin } },
});
await vite.listen();
console.log(`The example app is at ${vite.resolvedUrls?.local[0]}`);
