import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Catalog } from '../../catalog/model.js';
import { asksForWebSocket, type UpgradeHandler } from '../../server/live/upgrades.js';
import type { Logger } from '../../server/telemetry/logger.js';

// This must exceed the idle timeout of load balancers, or they could send a request on a connection that is closing.
// Function Compute requires more than 15 minutes.
const KEEP_ALIVE_MS = 16 * 60_000;
const UPLOAD_TIMEOUT_MS = 30_000;
const IDLE_SWEEP_MS = 50;

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export interface Listener {
  /** Such as `http://127.0.0.1:4000`. */
  readonly origin: string;
  /** Stops accepting connections, and waits up to `graceMs` for the responses in progress. */
  close(graceMs: number): Promise<void>;
}

/** Starts an HTTP server. `flag` is the command-line option that sets the port, which error messages name. */
export async function listen(
  { handler, upgrade }: { handler: RequestListener; upgrade?: UpgradeHandler },
  host: string,
  port: number,
  flag: string,
): Promise<Listener> {
  const options = {
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: UPLOAD_TIMEOUT_MS,
    shouldUpgradeCallback: asksForWebSocket,
  };
  const server = createServer(options, handler);
  if (upgrade) server.on('upgrade', upgrade);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE') {
      throw new Error(`Port ${port} is in use. Stop what is using it, or choose another with ${flag}.`);
    }
    const culprit = code === 'EACCES' ? flag : '--host';
    throw new Error(`Cannot listen on ${host}, port ${port} (${code}). Choose another with ${culprit}.`);
  }
  return {
    origin: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(graceMs) {
      // A kept-alive connection becomes idle only after its answer has gone out.
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
      const limit = setTimeout(() => server.closeAllConnections(), graceMs);
      await once(server.close(), 'close');
      clearInterval(sweep);
      clearTimeout(limit);
    },
  };
}

export function announce(logger: Logger, url: string, catalog: Catalog): void {
  const tables = catalog.tables.map(({ name }) => name);
  logger.info({ url, tables }, `Serving ${tables.join(', ') || 'no tables yet'} at ${url}`);
}

/** On SIGTERM or SIGINT, runs `close` and exits. A second signal ends the process at once. */
export function onShutdown(close: () => Promise<void>): void {
  const shutDown = async (): Promise<void> => {
    for (const signal of STOP_SIGNALS) process.off(signal, shutDown);
    await close();
    process.exit(0);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, shutDown);
}
