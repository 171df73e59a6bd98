import { Command } from 'commander';
import { printSchema } from 'graphql';
import { listedSearchIndexesOf, loadCatalog } from '../catalog/load-catalog.js';
import type { ClientOptions } from '../client/transport/options.js';
import { Transport } from '../client/transport/transport.js';
import { type Config, loadConfig, parseConfig } from '../config/config.js';
import { Backend } from '../data/backend.js';
import { subgraphSdl } from '../graph/schema/federation.js';
import { buildSchema } from '../graph/schema/schema.js';
import { clientOptionsOf } from '../server/client-options.js';
import { loadModule } from '../server/module.js';
import { configOption } from './common/options.js';

export function schemaCommand(): Command {
  return new Command('schema')
    .description('print the SDL that "serve" would serve; needs no instance if every table is declared')
    .addOption(configOption().conflicts('sample'))
    .option('--sample', 'print the SDL of the sample that "dev" serves')
    .action(async (flags: { config?: string; sample?: boolean }) => {
      const config = flags.sample
        ? parseConfig((await import('./sample/sample-config.js')).sampleConfig)
        : await loadConfig(flags.config);
      await printSchemaOf(config);
    });
}

// The schema is built over a transport, which makes no call if the config declares everything.
const NO_INSTANCE: ClientOptions = {
  endpoint: 'http://unused.invalid',
  instanceName: 'unused',
  credentials: { accessKeyId: 'unused', accessKeySecret: 'unused' },
};

function declaresEverything(config: Config): boolean {
  return (
    config.tables !== undefined &&
    [...config.tables.values()].every(({ key }) => key) &&
    listedSearchIndexesOf(config).length === 0
  );
}

async function printSchemaOf(config: Config): Promise<void> {
  const client = declaresEverything(config) ? NO_INSTANCE : await clientOptionsOf(config.settings);
  const { extend, authorize, functions } = await loadModule(config, {});
  const transport = new Transport(client);
  const catalog = await loadCatalog(transport, config, { functions, assumesApplied: true }).finally(() =>
    transport.close(),
  );
  for (const notice of catalog.notices) console.error(notice);
  const { settings } = config;
  const schema = buildSchema(new Backend(catalog, transport, settings.limits, { authorize }), extend, settings);
  console.log(settings.federation ? subgraphSdl(schema, catalog.tables) : printSchema(schema));
}
