import { Command } from 'commander';
import { printSchema } from 'graphql';
import { listedSearchIndexesOf, loadCatalog } from '../catalog/load-catalog.js';
import type { ClientOptions } from '../client/transport/options.js';
import { Transport } from '../client/transport/transport.js';
import { type Config, hasDerivedColumns, loadConfig, parseConfig } from '../config/config.js';
import { Backend } from '../data/backend.js';
import { subgraphSdl } from '../graph/schema/federation.js';
import { buildSchema, printTableTypes } from '../graph/schema/schema.js';
import { clientOptionsOf } from '../server/client-options.js';
import { loadModule } from '../server/module.js';
import { configOption } from './common/options.js';

export function schemaCommand(): Command {
  return new Command('schema')
    .description('print the SDL that "serve" would serve; needs no instance if every table is declared')
    .addOption(configOption().conflicts('sample'))
    .option('--sample', 'print the SDL of the sample that "dev" serves')
    .option('--types', 'print the TypeScript types of db and admin instead')
    .action(async (flags: { config?: string; sample?: boolean; types?: boolean }) => {
      const config = flags.sample
        ? parseConfig((await import('./sample/sample-config.js')).sampleConfig)
        : await loadConfig(flags.config);
      await printSchemaOf(config, flags.types);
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

async function printSchemaOf(config: Config, printsTypes = false): Promise<void> {
  const client = declaresEverything(config) ? NO_INSTANCE : await clientOptionsOf(config.settings);
  // The types come from the config alone, and the module may not load until they exist.
  const needsModule = !printsTypes || hasDerivedColumns(config);
  const { extend, authorize, functions } = needsModule ? await loadModule(config, {}) : {};
  const transport = new Transport(client);
  const catalog = await loadCatalog(transport, config, { functions, assumesApplied: true }).finally(() =>
    transport.close(),
  );
  for (const notice of catalog.notices) console.error(notice);
  const { settings } = config;
  const backend = new Backend(catalog, transport, settings.limits, { authorize });
  if (printsTypes) return console.log(printTableTypes(backend));
  const schema = buildSchema(backend, extend, settings);
  console.log(settings.federation ? subgraphSdl(schema, catalog.tables) : printSchema(schema));
}
