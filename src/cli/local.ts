import { Command, InvalidArgumentError, Option } from 'commander';
import type { AccessKey, LocalTablestore } from '../local/index.js';
import { onShutdown } from './common/listen.js';
import { parsePort } from './common/options.js';

interface LocalFlags {
  port: number;
  host: string;
  data?: string;
  awkward?: number;
  accessKeyId?: string;
  accessKeySecret?: string;
}

// These differ from the client's variables, which may hold a real AccessKey that this server must not use.
const ID_VARIABLE = 'TABLESTORE_LOCAL_ACCESS_KEY_ID';
const SECRET_VARIABLE = 'TABLESTORE_LOCAL_ACCESS_KEY_SECRET';

export function localCommand(): Command {
  return new Command('local')
    .description('run a local Tablestore that speaks the real wire protocol')
    .option('--port <port>', 'the port to listen on; 0 picks a free one', parsePort, 8800)
    .option('--host <host>', 'the address to listen on; any but loopback needs an AccessKey', '127.0.0.1')
    .option('--data <dir>', 'keep the tables in this folder, not in memory')
    .option('--awkward <seed>', 'use every unusual behaviour the service allows, such as empty pages', parseSeed)
    .addOption(new Option('--access-key-id <id>', 'the AccessKey id to accept, in place of "local"').env(ID_VARIABLE))
    .addOption(new Option('--access-key-secret <secret>', "that AccessKey's secret").env(SECRET_VARIABLE))
    .action(runLocal);
}

async function runLocal(flags: LocalFlags): Promise<void> {
  const { port, host, data, awkward } = flags;
  const accessKey = accessKeyOf(flags);
  const { startLocalTablestore } = await import('../local/index.js');
  const local = await startLocalTablestore({ port, host, data, awkward, accessKey });
  onShutdown(local.close);
  console.log(greeting(local, flags, accessKey !== undefined));
}

function accessKeyOf({ accessKeyId, accessKeySecret }: LocalFlags): AccessKey | undefined {
  if (accessKeyId && accessKeySecret) return { accessKeyId, accessKeySecret };
  if (!accessKeyId && !accessKeySecret) return undefined;
  throw new Error(
    `An AccessKey has two parts. Set both ${ID_VARIABLE} and ${SECRET_VARIABLE}, or pass both --access-key-id and --access-key-secret.`,
  );
}

function greeting({ endpoint, clientOptions }: LocalTablestore, flags: LocalFlags, hasOwnKey: boolean): string {
  const { accessKeyId, accessKeySecret } = clientOptions.credentials;
  const storage = flags.data === undefined ? 'in memory' : `in ${flags.data}`;
  const mode = flags.awkward === undefined ? '' : `, awkward with seed ${flags.awkward}`;
  return [
    `Local Tablestore at ${endpoint} (tables ${storage}${mode})`,
    '',
    'Point a client at it with:',
    `  export TABLESTORE_ENDPOINT=${endpoint}`,
    `  export TABLESTORE_INSTANCE_NAME=${clientOptions.instanceName}`,
    `  export TABLESTORE_ACCESS_KEY_ID=${hasOwnKey ? 'YOUR_ID' : accessKeyId}`,
    `  export TABLESTORE_ACCESS_KEY_SECRET=${hasOwnKey ? 'YOUR_SECRET' : accessKeySecret}`,
  ].join('\n');
}

function parseSeed(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('A seed is a whole number of up to 9 digits, such as 1.');
}
