import { constants } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import { TablestoreClient } from '../client/index.js';
import { loadConfig } from '../config/config.js';
import { clientOptionsOf } from '../server/client-options.js';
import { STOP_SIGNALS } from './common/listen.js';
import { explainFailure } from './common/messages.js';
import { configOption } from './common/options.js';
import { declarationOf } from './import/declaration.js';
import type { ImportOptions, ImportResult } from './import/import-file.js';
import type { ColumnType } from './import/target.js';

const TYPES: readonly ColumnType[] = ['STRING', 'INTEGER', 'DOUBLE', 'BOOLEAN', 'BINARY', 'DATETIME'];

/** Parses a list such as `a,b`. */
function parseNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.includes(''))
    throw new InvalidArgumentError('Name the columns with commas between them: user_id,order_id.');
  return names;
}

/** Parses a list such as `a=string,b=integer`, and adds it to the types from earlier uses of the option. */
function parseTypes(text: string, earlier: Record<string, ColumnType> = {}): Record<string, ColumnType> {
  const entries = text.split(',').map((entry): [string, ColumnType] => {
    const [, name, written] = /^\s*(\S.*?)\s*=\s*(\w+)\s*$/.exec(entry) ?? [];
    const type = TYPES.find((candidate) => candidate === written?.toUpperCase());
    if (name && type) return [name, type];
    throw new InvalidArgumentError(`Write COLUMN=TYPE, where TYPE is one of ${TYPES.join(', ').toLowerCase()}.`);
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

function parseYear(text: string): number {
  if (/^[12]\d{3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a year of four digits, such as 1950.');
}

function parseRowCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of rows, such as 5000.');
}

export function importCommand(): Command {
  return new Command('import')
    .description('load a CSV or JSON file into a table of the instance that the environment names')
    .argument('<table>', 'the table to write to')
    .argument('<file>', 'the file, gzipped or not, or - for standard input')
    .option('--key <columns>', 'create the table with this key if it is missing, such as user_id,order_id', parseNames)
    .option('--columns <names>', 'the columns of a CSV file that has no header, such as id,name,price', parseNames)
    .option('--types <types>', 'types of columns, such as zip=string,price=double,paid=datetime', parseTypes)
    .option('--encoding <name>', "the file's encoding, such as gbk or utf-16le", 'utf-8')
    .addOption(new Option('--decimal <mark>', 'the decimal mark, if the file is ambiguous').choices(['point', 'comma']))
    .addOption(new Option('--date-order <order>', 'the order of day, month and year').choices(['dmy', 'mdy', 'ymd']))
    .option('--first-year <year>', 'the earliest year that two digits can mean, such as 1950', parseYear)
    .option('--time-zone <zone>', 'the zone of times that have no offset, such as UTC or Asia/Shanghai')
    .option('--overwrite', 'replace rows that the table already has')
    .option('--skip <rows>', 'skip this many rows at the start, to finish an interrupted import', parseRowCount)
    .addOption(configOption())
    .action(
      async (
        table: string,
        file: string,
        { config, ...options }: Omit<ImportOptions, 'table' | 'file'> & { config?: string },
      ) => {
        const loaded = await loadConfig(config);
        const declaration = declarationOf(loaded, table);
        const client = new TablestoreClient(await clientOptionsOf(loaded.settings));
        await runImport(client, { ...options, table, file, declaration }, console.log).finally(() => client.close());
      },
    );
}

/**
 * Imports a file, and lets Ctrl-C or SIGTERM interrupt the import. After an interruption, this prints how far the
 * import came and exits with the signal's status. A repeated signal is ignored, because npx sends each Ctrl-C a second
 * time.
 */
export async function runImport(
  client: TablestoreClient,
  options: ImportOptions,
  report: (message: string) => void,
): Promise<ImportResult> {
  const { importFile } = await import('./import/import-file.js');
  const controller = new AbortController();
  let status: number | undefined;
  const interrupt = (name: NodeJS.Signals): void => {
    status ??= 128 + constants.signals[name];
    controller.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  try {
    const result = await importFile(client, { ...options, signal: controller.signal }, report);
    if (status === undefined) return result;
  } catch (error) {
    if (status === undefined) throw error;
    console.error(explainFailure(error));
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
  }
  process.exit(status);
}
