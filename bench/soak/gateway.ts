import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { environmentFor, GUARDED } from '../../test/server/shop.js';

export const HEAP_MB = 256;

export interface Memory {
  /** The heap and buffers after a full collection. */
  liveBytes: number;
  rssBytes: number;
}

export interface GatewayProcess {
  url: string;
  /** Rejects if the process has ended. */
  memory(): Promise<Memory>;
  /** Sends SIGTERM, and gives the exit status. */
  stop(): Promise<number | null>;
}

/** Runs the built `serve` on loopback, with tokens, metrics and a per-caller limit that is never reached. */
export async function startGatewayProcess(endpoint: string, onLog: (line: string) => void): Promise<GatewayProcess> {
  const folder = mkdtempSync(join(tmpdir(), 'tablestore-soak-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const config = join(folder, 'config.json');
  writeFileSync(config, JSON.stringify({ ...GUARDED, limits: { timeoutMs: 5000, capacityUnitsPerMinute: 1e9 } }));

  const flags = ['serve', '--port', '0', '--metrics-port', '0', '--config', config];
  const child = fork(new URL('../../dist/cli/main.js', import.meta.url), flags, {
    execArgv: [`--max-old-space-size=${HEAP_MB}`, '--expose-gc', '--import', import.meta.resolve('./probe.js')],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    env: environmentFor(endpoint),
  });
  const exited = once(child, 'exit');
  const whileAlive = <T>(work: Promise<T>): Promise<T> =>
    Promise.race([work, exited.then((how) => Promise.reject(new Error(`The gateway ended: ${how.join(' ')}`)))]);
  const ready = new Promise<string>((resolve) => {
    createInterface(child.stdout as Readable).on('line', (line) => {
      onLog(line);
      const { url } = JSON.parse(line);
      if (url) resolve(url);
    });
  });

  return {
    url: await whileAlive(ready),
    async memory() {
      if (child.connected) child.send('memory');
      return (await whileAlive(once(child, 'message')))[0];
    },
    async stop() {
      child.kill('SIGTERM');
      return (await exited)[0];
    },
  };
}
