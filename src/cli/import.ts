import { Command, InvalidArgumentError, Option } from 'commander';
import { optionsFromEnvironment, TablestoreClient } from '../client/index.js';
import type { ValueType } from '../protocol/values.js';
import type { ImportOptions } from './import/import-file.js';

const TYPES: readonly ValueType[] = ['STRING', 'INTEGER', 'DOUBLE', 'BOOLEAN', 'BINARY'];

/** Reads `a,b`. */
export function parseKey(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.includes(''))
    throw new InvalidArgumentError('Name the columns with commas between them: user_id,order_id.');
  return names;
}

/** Reads `a=string,b=integer`, and adds it to what an earlier use of the option gave. */
function parseTypes(text: string, earlier: Record<string, ValueType> = {}): Record<string, ValueType> {
  const entries = text.split(',').map((entry): [string, ValueType] => {
    const [, name, written] = /^\s*(\S.*?)\s*=\s*(\w+)\s*$/.exec(entry) ?? [];
    const type = TYPES.find((candidate) => candidate === written?.toUpperCase());
    if (name && type) return [name, type];
    throw new InvalidArgumentError(`Write each as COLUMN=TYPE, with one of ${TYPES.join(', ').toLowerCase()}.`);
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

export function importCommand(): Command {
  return new Command('import')
    .description('load a CSV or JSON Lines file into a table of the instance that the environment names')
    .argument('<table>', 'the table to write to')
    .argument('<file>', 'the file, or - for standard input')
    .option('--key <columns>', 'create the table with this key if it is missing, such as user_id,order_id', parseKey)
    .option('--types <types>', 'types of columns, such as zip=string,price=double', parseTypes)
    .option('--encoding <name>', "the file's encoding, such as gbk or utf-16le", 'utf-8')
    .addOption(new Option('--decimal <mark>', 'the decimal mark, where it is in doubt').choices(['point', 'comma']))
    .option('--overwrite', 'replace rows that the table already has')
    .action(async (table: string, file: string, options: Omit<ImportOptions, 'table' | 'file'>) => {
      const { importFile } = await import('./import/import-file.js');
      const client = new TablestoreClient(optionsFromEnvironment());
      try {
        await importFile(client, { ...options, table, file }, console.log);
      } finally {
        await client.close();
      }
    });
}
