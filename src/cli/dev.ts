import { watchFile } from 'node:fs';
import { Command } from 'commander';
import { type Config, DEFAULT_CONFIG_FILE, loadConfig, parseConfig } from '../catalog/config.js';
import { TablestoreClient } from '../client/index.js';
import { startLocalTablestore } from '../local/index.js';
import { openGateway } from '../server/gateway.js';
import { createLogger, type Logger } from '../server/logger.js';
import { GRAPHQL_PATH } from '../server/router.js';
import type { ImportOptions } from './import/import-file.js';
import { importCommand } from './import.js';
import { announce, listen } from './listen.js';
import { LiveGateway } from './live-gateway.js';
import { configOption, parsePort, portOption } from './options.js';
import { loadSample, sampleConfig } from './sample/index.js';
import { onShutdown } from './signals.js';

interface DevFlags extends Omit<ImportOptions, 'table' | 'file'> {
  port: number;
  data?: string;
  config?: string;
  localPort?: number;
  load?: string[];
}

const CONFIG_POLL_MS = 250;
const SHUTDOWN_GRACE_MS = 1000;
const HOSTING = { isOnLoopback: true, allowsLoopbackOrigins: true, allowEmpty: true, skipMissingTables: true };

export function devCommand(): Command {
  const command = new Command('dev')
    .description('serve GraphQL and GraphiQL over a local Tablestore; with no --data or --load, sample tables')
    .addOption(portOption())
    .option('--data <dir>', 'keep the tables in this folder')
    .addOption(configOption())
    .option('--local-port <port>', 'the port of the local Tablestore, for your own writers', parsePort)
    .option('--load <files...>', 'import CSV or JSON Lines files, each into a table named after it');
  for (const option of importCommand().options) command.addOption(option.helpGroup('With --load:'));
  return command.action(dev);
}

async function dev({ port, data, config: file, localPort, load, ...importOptions }: DevFlags): Promise<void> {
  const logger = await createLogger(1, true);
  const showsSample = data === undefined && load === undefined;
  // A fault in the config is reported before any time goes into loading data.
  await loadConfig(file);

  let live: LiveGateway | undefined;
  const local = await startLocalTablestore({ port: localPort, data, onTablesChange: () => live?.markStale() });
  const client = new TablestoreClient(local.clientOptions);
  if (showsSample) await loadSample(client);
  for (const source of load ?? []) await loadFile(client, { ...importOptions, file: source }, logger);

  const open = async (): ReturnType<typeof openGateway> => {
    const config = await loadConfig(file);
    const served = showsSample && !config.tables ? await withSampleTables(config, client) : config;
    return openGateway({ client: local.clientOptions, logger }, served, HOSTING);
  };
  const first = open();
  const gateway = new LiveGateway(first, open, logger, (catalog) => announce(logger, url, catalog));
  const { catalog } = await first;
  const api = await listen(gateway.handler, '127.0.0.1', port, '--port');
  const url = api.origin + GRAPHQL_PATH;
  live = gateway;
  // Polling also sees a file that an editor replaces, or one that does not exist yet.
  watchFile(file ?? DEFAULT_CONFIG_FILE, { interval: CONFIG_POLL_MS }, (now, before) => {
    if (now.mtimeMs !== before.mtimeMs) gateway.markStale();
  });

  onShutdown(async () => {
    await api.close(SHUTDOWN_GRACE_MS);
    await Promise.all([gateway.close(), client.close()]);
    await local.close();
  });
  if (localPort !== undefined || data !== undefined) {
    logger.info({}, `Local Tablestore at ${local.endpoint} (any instance name; AccessKey id and secret "local")`);
  }
  announce(logger, url, catalog);
  logger.info({}, 'Open that address in a browser for GraphiQL');
}

async function loadFile(
  client: TablestoreClient,
  options: Omit<ImportOptions, 'table'>,
  logger: Logger,
): Promise<void> {
  const { importFile, tableNameOfFile } = await import('./import/import-file.js');
  await importFile(client, { ...options, table: tableNameOfFile(options.file) }, (line) => logger.info({}, line));
}

/** The sample's own columns and relations, and any table that a writer has added, under the user's settings. */
async function withSampleTables(config: Config, client: TablestoreClient): Promise<Config> {
  const added = Object.fromEntries((await client.listTables()).map((name) => [name, {}]));
  return { ...parseConfig({ tables: { ...added, ...sampleConfig.tables } }), settings: config.settings };
}
