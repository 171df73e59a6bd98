import { existsSync } from 'node:fs';
import { access, constants, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import pMap from 'p-map';
import { describeSearchIndexesOf, describeTables, listTables, requireTables } from '../catalog/load-catalog.js';
import type { Table } from '../catalog/model.js';
import type { SearchIndexDescription } from '../client/search.js';
import type { TableDescription } from '../client/tables.js';
import { optionsFromEnvironment } from '../client/transport/options.js';
import { Transport } from '../client/transport/transport.js';
import { ConfigError, DEFAULT_CONFIG_FILE } from '../config/config.js';
import { countOf } from './common/messages.js';
import { surveyColumns } from './init/column-survey.js';
import { configText, describeSample, type SurveyedTable, servedTables } from './init/config-text.js';
import { isDeclarable, unsampledColumns } from './init/declaration-lines.js';
import { ignoreRefusal, TableSampler } from './init/sample-table.js';
import { suggestTemplates } from './init/suggest-templates.js';

const CONCURRENT_TABLES = 8;
const SCHEMA_FILE = 'schema/config.schema.json';

export function initCommand(): Command {
  return new Command('init')
    .description('describe and sample the instance, and write a config for it')
    .option('--config <file>', 'the file to write, which must not exist', DEFAULT_CONFIG_FILE)
    .action(({ config }: { config: string }) => init(config));
}

async function init(file: string): Promise<void> {
  // Reads cost money, so check first that the file can be written.
  if (existsSync(file)) throw writeError(file, { code: 'EEXIST' });
  await access(dirname(file), constants.W_OK).catch((error) => Promise.reject(writeError(file, error)));

  const transport = new Transport(optionsFromEnvironment());
  const tables = await surveyInstance(transport).finally(() => transport.close());
  const text = configText(tables, schemaLocation(resolve(file)));
  await writeFile(file, text, { flag: 'wx' }).catch((error) => Promise.reject(writeError(file, error)));

  const total = (figure: 'rows' | 'calls' | 'capacityUnits'): number =>
    tables.reduce((sum, { sample }) => sum + sample[figure], 0);
  console.log(
    `Read ${countOf(total('rows'), 'row')} of ${countOf(tables.length, 'table')} in ${countOf(total('calls'), 'call')}, ` +
      `which cost ${countOf(total('capacityUnits'), 'read capacity unit')}.`,
  );
  const option = file === DEFAULT_CONFIG_FILE ? '' : ', with the same --config';
  console.log(`Wrote ${file}. Look it over, and then run "tablestore-graphql serve"${option}.`);
}

async function surveyInstance(transport: Transport): Promise<SurveyedTable[]> {
  const names = await listTables(transport);
  console.error(`Describing ${countOf(names.length, 'table')} of instance ${transport.instanceName}`);
  const descriptions = await describeTables(transport, names);
  requireTables(transport, descriptions);

  let done = 0;
  const surveyOne = async (description: TableDescription): Promise<SurveyedTable> => {
    const { rows, sample } = await new TableSampler(transport, description).run();
    const cost = countOf(sample.capacityUnits, 'capacity unit');
    console.error(`[${++done}/${descriptions.length}] ${description.name}: read ${describeSample(sample)} (${cost})`);
    const { columns, omitted } = surveyColumns(description, rows);
    const [table] = servedTables([{ description, columns, templates: [] }]);
    // Listing search indexes needs its own permission, and some kinds of instance do not support it.
    const searches = await describeSearchIndexesOf(transport, description.name).catch(ignoreRefusal);
    const declarable: SearchIndexDescription[] = [];
    for (const index of searches ?? []) {
      if (!isDeclarable(index, description, columns)) continue;
      declarable.push(index);
      columns.push(...unsampledColumns(index, columns));
    }
    const search = searches?.filter((index) => !declarable.includes(index)).map(({ name }) => name);
    const templates = suggestTemplates(table as Table, rows);
    return { description, sample, columns, omitted, declarable, search, templates };
  };
  return pMap(descriptions, surveyOne, { concurrency: CONCURRENT_TABLES });
}

function writeError(file: string, { code }: { code?: string }): ConfigError {
  const problem =
    code === 'EEXIST'
      ? 'This file already exists, and init never overwrites one. Move it away, or name another with --config.'
      : `It cannot be written (${code}). Check that its folder exists and may be written to.`;
  return new ConfigError(problem, file);
}

/** The path from the config to its JSON Schema. The copy in the project's node_modules is preferred to ours. */
function schemaLocation(configPath: string): string {
  // require.resolve would follow symbolic links to a folder whose name changes with the package's version.
  const folders = createRequire(configPath).resolve.paths('tablestore-graphql') ?? [];
  const installed = folders.map((folder) => join(folder, 'tablestore-graphql', SCHEMA_FILE)).find(existsSync);
  const schema = installed ?? fileURLToPath(new URL(`../../${SCHEMA_FILE}`, import.meta.url));
  const location = relative(dirname(configPath), schema).split(sep).join('/');
  return encodeURI(location.startsWith('..') ? location : `./${location}`);
}
