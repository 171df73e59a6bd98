import { TablestoreClient } from '../../src/client/index.js';
import type { LocalTablestore } from '../../src/local/index.js';
import { Child } from './child.js';
import type { UpstreamCounts } from './replay.js';

export type Seed = (client: TablestoreClient) => Promise<void>;

export interface Upstream {
  /** The environment of a measured process that reads from it. */
  environment: NodeJS.ProcessEnv;
  /** What it has served since the last time that this was called. */
  takeCounts(): Promise<UpstreamCounts>;
  /** Holds back every answer by this long. */
  setDelay(ms: number): Promise<unknown>;
  stop(): Promise<void>;
}

export async function seed({ clientOptions }: Pick<LocalTablestore, 'clientOptions'>, seeds: Seed[]): Promise<void> {
  const client = new TablestoreClient(clientOptions);
  for (const fill of seeds) await fill(client);
  await client.close();
}

export async function startUpstream(...seeds: Seed[]): Promise<Upstream> {
  const child = new Child(new URL('replay.ts', import.meta.url), [], {
    execArgv: ['--import', import.meta.resolve('tsx')],
  });
  const started = await child.nextResult<Pick<LocalTablestore, 'port' | 'clientOptions'>>();
  await seed(started, seeds);
  const { instanceName, credentials } = started.clientOptions;
  return {
    environment: {
      NODE_ENV: 'production',
      TABLESTORE_ENDPOINT: `http://127.0.0.1:${started.port}`,
      TABLESTORE_INSTANCE_NAME: instanceName,
      TABLESTORE_ACCESS_KEY_ID: credentials.accessKeyId,
      TABLESTORE_ACCESS_KEY_SECRET: credentials.accessKeySecret,
    },
    takeCounts: () => child.ask('takeCounts'),
    setDelay: (ms) => child.ask('setDelay', ms),
    stop: () => child.stop(),
  };
}
