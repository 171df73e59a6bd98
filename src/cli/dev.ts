import { randomBytes, randomUUID } from 'node:crypto';
import { watchFile } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import { TablestoreClient } from '../client/index.js';
import { DEFAULT_CONFIG_FILE, knowsCallers, loadConfig } from '../config/config.js';
import type { Claims } from '../data/authorize.js';
import { startLocalTablestore } from '../local/index.js';
import { openGateway } from '../server/gateway.js';
import type { DevPage } from '../server/graphiql/page.js';
import { DEV_TOKEN_HEADER } from '../server/http/callers.js';
import { GRAPHQL_PATH } from '../server/http/router.js';
import { createLogger } from '../server/telemetry/logger.js';
import { announce, listen, onShutdown } from './common/listen.js';
import { configOption, parsePort, portOption } from './common/options.js';
import { completeConfig, type LoadOptions, loadFiles, makeTables } from './dev-tables.js';
import { importCommand } from './import.js';
import { LiveGateway } from './live-gateway.js';
import { loadSample, sampleConfig } from './sample/index.js';

interface DevFlags extends LoadOptions {
  port: number;
  data?: string;
  config?: string;
  localPort?: number;
  load?: string[];
  as?: Claims[];
}

const CONFIG_POLL_MS = 250;
const SHUTDOWN_GRACE_MS = 1000;
const HOSTING = { isDevelopment: true, allowsLoopbackOrigins: true, allowEmpty: true, skipMissingTables: true };

export function devCommand(): Command {
  const command = new Command('dev')
    .description(
      'serve GraphQL and GraphiQL over a local Tablestore; it makes the declared tables, or else holds a sample',
    )
    .addOption(portOption())
    .option('--data <dir>', 'keep the tables in this folder')
    .addOption(configOption())
    .option('--local-port <port>', 'the port of the local Tablestore, for your own writers', parsePort)
    .option('--as <caller>', 'sign a token for this sub, or these JSON claims; repeat it for more callers', parseCaller)
    .option('--load <files...>', 'import CSV or JSON files, each into a table named after it');
  const loadOptions = importCommand().options.filter(({ long }) => long !== '--config');
  for (const option of loadOptions) command.addOption(option.helpGroup('With --load:'));
  return command.action((flags: DevFlags) => {
    const given = loadOptions.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
    if (given && !flags.load)
      throw new Error(`${given.long} is for the files of --load. Add --load, or remove the option.`);
    return dev(flags);
  });
}

async function dev(flags: DevFlags): Promise<void> {
  const { port, data, config: file, localPort, load, as: callers, ...importOptions } = flags;
  const logger = await createLogger(1, true);
  // The build that changes the tables also sees them, so its own changes need no second build.
  let isChangingTables = false;
  const open = async (): ReturnType<typeof openGateway> => {
    const edited = await loadConfig(file);
    watch(edited.settings.module);
    isChangingTables = true;
    await makeTables(local.clientOptions, edited, logger).finally(() => {
      isChangingTables = false;
    });
    const warnings: string[] = [];
    const served = await completeConfig(client, edited, await defaults, logger, warnings);
    for (const warning of warnings) logger.warn({}, warning);
    const status = {
      build: randomUUID(),
      warnings,
      callers: [...(devTokens ?? [])].map(([header, claims]) => ({ name: JSON.stringify(claims), header })),
    };
    const devPage: DevPage = () => ({ ...status, problem: gateway.problem });
    const opened = await openGateway({ client: local.clientOptions, logger }, served, {
      ...HOSTING,
      devTokens,
      devPage,
    });
    warnings.unshift(...opened.catalog.notices);
    return opened;
  };
  const gateway: LiveGateway = new LiveGateway(open, logger, (catalog) =>
    announce(logger, api.origin + GRAPHQL_PATH, catalog),
  );
  const watched = new Set<string>();
  const watch = (path: string | undefined): void => {
    if (path === undefined || watched.has(path)) return;
    watched.add(path);
    // Unlike fs.watch, polling also notices a file that an editor replaces or that does not exist yet.
    watchFile(path, { interval: CONFIG_POLL_MS }, (now, before) => {
      if (now.mtimeMs !== before.mtimeMs) gateway.markStale();
    });
  };
  watch(file ?? DEFAULT_CONFIG_FILE);

  // The config is loaded and the port is opened first, so that their errors appear before any row is written.
  const config = await loadConfig(file);
  if (callers && !knowsCallers(config))
    throw new Error('--as is for access rules. Add "auth" to the config, or leave it out.');
  const showsSample =
    data === undefined && load === undefined && !config.declared.some(({ name }) => config.tables?.has(name));
  const devTokens = callers && (await signDevTokens(callers));
  const local = await startLocalTablestore({
    port: localPort,
    data,
    onTablesChange: () => isChangingTables || gateway.markStale(),
  });
  const client = new TablestoreClient(local.clientOptions);
  if (localPort !== undefined || !showsSample) {
    logger.info({}, `Local Tablestore at ${local.endpoint} (any instance name; AccessKey id and secret "local")`);
  }
  const api = await listen(gateway, '127.0.0.1', port, '--port');
  if (showsSample)
    logger.info({}, 'Loading sample data into memory. For tables of your own, declare them, or use --load or --data');
  const defaults = showsSample
    ? loadSample(local.clientOptions).then(() => sampleConfig)
    : makeTables(local.clientOptions, config, logger).then(() =>
        loadFiles(client, load ?? [], importOptions, config, logger),
      );
  await gateway.start(defaults);

  onShutdown(async () => {
    await gateway.endSubscriptions();
    await api.close(SHUTDOWN_GRACE_MS);
    await Promise.all([gateway.close(), client.close()]);
    await local.close();
  });
  for (const [header, claims] of devTokens ?? []) {
    logger.info({}, `To call as ${JSON.stringify(claims)}, send ${JSON.stringify({ Authorization: header })}`);
  }
  logger.info({}, 'Open that address in a browser for GraphiQL');
}

/** Parses one value of `--as`, which is either a `sub` claim or a JSON object of claims. */
function parseCaller(text: string, earlier: Claims[] = []): Claims[] {
  if (!text.trimStart().startsWith('{')) return [...earlier, { sub: text }];
  try {
    return [...earlier, JSON.parse(text)];
  } catch {
    throw new InvalidArgumentError(
      `Give a sub, or claims as JSON in single quotes, such as '{"sub":"ann","roles":["admin"]}'.`,
    );
  }
}

/** Makes an Authorization header for each caller. The signing key is discarded, so it signs no other token. */
async function signDevTokens(callers: readonly Claims[]): Promise<Map<string, Claims>> {
  const { SignJWT } = await import('jose');
  const key = randomBytes(32);
  const sign = (claims: Claims): Promise<string> => new SignJWT(claims).setProtectedHeader(DEV_TOKEN_HEADER).sign(key);
  return new Map(await Promise.all(callers.map(async (claims) => [`Bearer ${await sign(claims)}`, claims] as const)));
}
