import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv4, isIPv6 } from 'node:net';
import type { ClientOptions } from '../client/transport/options.js';
import { Awkward } from './awkward.js';
import { Database } from './database/database.js';
import { type AccessKey, DEFAULT_ACCESS_KEY, hasDefaultSecret } from './http/authenticate.js';
import { createHandler, type LocalCall, type Service } from './http/handler.js';
import { Store } from './storage/store.js';

export interface LocalTablestoreOptions {
  /** Default 0: any free port. */
  port?: number;
  /** Default 127.0.0.1. A host other than a loopback address needs an `accessKey`. */
  host?: string;
  /** The folder that keeps the tables. Default: none, so they live in memory. */
  data?: string;
  /** A seed that turns on awkward mode, in which the server gives unusual but valid answers, such as empty pages. */
  awkward?: number;
  /** Default: `local` as both id and secret. */
  accessKey?: AccessKey;
  /** Called with each decoded request, just before its answer is sent. */
  onCall?: (call: LocalCall) => void;
  /** Called after a table, an index or a defined column has been created, changed or removed. */
  onTablesChange?: () => void;
}

export interface LocalTablestore {
  endpoint: string;
  port: number;
  /** What a client needs to reach this server. */
  clientOptions: ClientOptions & { credentials: AccessKey };
  /** Stops listening, finishes the writes under way and releases the data folder. */
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
const WILDCARDS = ['0.0.0.0', '::'];
// Longer than clients keep an idle socket open, so that no client sends a write on a socket that the server is closing.
const KEEP_ALIVE_MS = 10 * 60 * 1000;

/** Starts an HTTP server that speaks Tablestore's wire protocol. */
export async function startLocalTablestore(options: LocalTablestoreOptions = {}): Promise<LocalTablestore> {
  const { host = LOOPBACK, accessKey = DEFAULT_ACCESS_KEY, data, onCall } = options;
  checkAccess(host, accessKey);
  // LevelDB is native code, so it is loaded only when there is a data folder.
  const store = await (data === undefined
    ? Store.inMemory()
    : (await import('./storage/data-folder.js')).openDataFolder(data));
  try {
    const database = await Database.open(store, options.onTablesChange);
    const awkward = options.awkward === undefined ? undefined : new Awkward(options.awkward);
    return await serve({ database, accessKey, awkward, onCall }, host, options.port ?? 0);
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function serve(service: Service, host: string, wantedPort: number): Promise<LocalTablestore> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, createHandler(service));
  const port = await listen(server, host, wantedPort);
  const reachableHost = WILDCARDS.includes(host) ? LOOPBACK : host;
  const endpoint = `http://${isIPv6(reachableHost) ? `[${reachableHost}]` : reachableHost}:${port}`;
  return {
    endpoint,
    port,
    clientOptions: { endpoint, instanceName: 'local', credentials: { ...service.accessKey } },
    async close(): Promise<void> {
      server.close();
      server.closeAllConnections();
      await service.database.close();
    },
  };
}

function checkAccess(host: string, accessKey: AccessKey): void {
  if (!accessKey.accessKeyId || !accessKey.accessKeySecret)
    throw new Error('An AccessKey needs both an id and a secret.');
  const isLoopback = host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
  if (isLoopback || !hasDefaultSecret(accessKey)) return;
  throw new Error(
    `Other machines can reach the host ${JSON.stringify(host)}, so the local Tablestore needs an AccessKey of its own. Give it one (--access-key-id and --access-key-secret, or the accessKey option), or listen on ${LOOPBACK}.`,
  );
}

async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new Error(
      code === 'EADDRINUSE'
        ? `Port ${port} is in use. Stop what is using it, or give the local Tablestore another port.`
        : `The local Tablestore cannot listen on ${host}, port ${port}: ${message}. Choose another host or port.`,
      { cause },
    );
  }
}
