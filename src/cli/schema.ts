import { Command } from 'commander';
import { printSchema } from 'graphql';
import { loadCatalog } from '../catalog/load-catalog.js';
import { type ClientOptions, TablestoreClient } from '../client/index.js';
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
    .description('print the SDL that "serve" would serve')
    .addOption(configOption().conflicts('sample'))
    .option('--sample', 'print the SDL of the sample that "dev" serves')
    .action(async (flags: { config?: string; sample?: boolean }) => {
      if (flags.sample) return printSampleSchema();
      const config = await loadConfig(flags.config);
      return printSchemaOf(await clientOptionsOf(config.settings), config);
    });
}

async function printSchemaOf(client: ClientOptions, config: Config): Promise<void> {
  const { extend, authorize, functions } = await loadModule(config, {});
  const transport = new Transport(client);
  const catalog = await loadCatalog(transport, config, { functions }).finally(() => transport.close());
  for (const notice of catalog.notices) console.error(notice);
  const { settings } = config;
  const schema = buildSchema(new Backend(catalog, transport, settings.limits, { authorize }), extend, settings);
  console.log(settings.federation ? subgraphSdl(schema, catalog.tables) : printSchema(schema));
}

async function printSampleSchema(): Promise<void> {
  const { startLocalTablestore } = await import('../local/index.js');
  const { loadSample, sampleConfig } = await import('./sample/index.js');
  const local = await startLocalTablestore();
  const client = new TablestoreClient(local.clientOptions);
  await loadSample(client).finally(() => client.close());
  await printSchemaOf(local.clientOptions, parseConfig(sampleConfig)).finally(() => local.close());
}
