import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { SERVER_NODE } from '../harness/child.js';

export interface Memory {
  /** The heap and buffers after a full collection. */
  liveBytes: number;
  rssBytes: number;
  peakRssBytes: number;
  /** The most CPU time for which the event loop was held, since the first report. */
  longestStallMs: number;
}

export interface GatewayProcess {
  url: string;
  /** Rejects if the process has ended. */
  memory(): Promise<Memory>;
  /** Sends SIGTERM, and gives the exit status. */
  stop(): Promise<number | null>;
}

export interface GatewaySetup {
  config: object;
  environment: NodeJS.ProcessEnv;
  heapMb: number;
  /** The source text of the config's `module`. */
  module?: string;
}

/** The heap for heavy loads. The default limits are meant for a heap of this size. */
export const HEAP_MB = 512;
export const MB = 2 ** 20;
const MAX_RSS_MB = 800;
const MAX_STALL_MS = 250;
// Longer than `serve` may take to shut down under the default limits.
const SHUTDOWN_LIMIT_MS = 20_000;

/** Lists the bounds on memory and on stalls that a gateway with a heap of HEAP_MB has broken. */
export function brokenBounds({ peakRssBytes, longestStallMs }: Memory): string[] {
  return [
    ...(peakRssBytes > MAX_RSS_MB * MB ? [`resident memory went over ${MAX_RSS_MB} MB`] : []),
    ...(longestStallMs > MAX_STALL_MS ? [`the event loop stalled for over ${MAX_STALL_MS} ms`] : []),
  ];
}

/** Runs the built `serve` on loopback, with metrics. */
export async function startGatewayProcess(setup: GatewaySetup, onLog: (line: string) => void): Promise<GatewayProcess> {
  const folder = mkdtempSync(join(tmpdir(), 'tablestore-soak-'));
  const config = join(folder, 'config.json');
  const module = setup.module && join(folder, 'module.mjs');
  if (module) writeFileSync(module, setup.module as string);
  writeFileSync(config, JSON.stringify({ module, ...setup.config }));

  const flags = ['serve', '--port', '0', '--metrics-port', '0', '--config', config];
  const child = fork(new URL('../../dist/cli/main.js', import.meta.url), flags, {
    execPath: SERVER_NODE,
    execArgv: [`--max-old-space-size=${setup.heapMb}`, '--expose-gc', '--import', import.meta.resolve('./probe.js')],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    env: setup.environment,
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
    url: await whileAlive(ready).finally(() => rmSync(folder, { recursive: true })),
    async memory() {
      if (child.connected) child.send('memory');
      return (await whileAlive(once(child, 'message')))[0];
    },
    async stop() {
      child.kill('SIGTERM');
      const limit = setTimeout(() => child.kill('SIGKILL'), SHUTDOWN_LIMIT_MS);
      const [status] = await exited;
      clearTimeout(limit);
      return status;
    },
  };
}
