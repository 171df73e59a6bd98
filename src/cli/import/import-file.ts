import { createHash } from 'node:crypto';
import { parse } from 'node:path';
import type { TablestoreClient } from '../../client/index.js';
import { PLAIN_NAME } from '../../protocol/names.js';
import type { ValueType } from '../../protocol/values.js';
import type { DecimalMark } from './cell-text.js';
import { checkFile } from './check-file.js';
import { countOf, ImportError, quote } from './import-error.js';
import { openSource } from './open-source.js';
import { Progress } from './progress.js';
import { ColumnNames, type FileRecord, type RecordSource } from './records.js';
import { RowWriter } from './row-writer.js';
import { createTarget, describeTarget, undeclaredNotice } from './target.js';
import { TextFile } from './text-file.js';

export interface ImportOptions {
  table: string;
  /** A path, or `-` for standard input. */
  file: string;
  /** The key's columns, for a table that does not exist yet. */
  key?: readonly string[];
  types?: Readonly<Record<string, ValueType>>;
  /** Default utf-8. */
  encoding?: string;
  /** Needed only where the file's numbers can be read in two ways. */
  decimal?: DecimalMark;
  overwrite?: boolean;
  /** The caller gives each column a GraphQL field itself, so none needs a notice that it has none. */
  servesEveryColumn?: boolean;
}

export interface ImportResult {
  rows: number;
  /** Whether the import created the table. */
  created: boolean;
  key: readonly string[];
  /** The key's columns first. */
  columns: { name: string; type: ValueType }[];
}

const BATCHES_IN_FLIGHT = 4;

/** Checks a whole CSV or JSON Lines file and then writes its rows. `report` gets lines for the user to read. */
export async function importFile(
  client: TablestoreClient,
  options: ImportOptions,
  report: (message: string) => void,
): Promise<ImportResult> {
  const { table, overwrite = false, decimal } = options;
  const fileName = options.file === '-' ? 'standard input' : options.file;
  const progress = new Progress(report);
  let file: TextFile | undefined;
  let outcome = (): string => 'Nothing was written.';
  try {
    file = await TextFile.open(options.file, options.encoding ?? 'utf-8');
    report(`Importing ${fileName} into ${table} at ${client.endpoint} (instance ${client.instanceName}).`);
    const target = await describeTarget(client, options, report);
    const key = target.key.filter((name) => name !== target.autoIncrement);
    const source = await openSource(file, key, new ColumnNames([...target.key, ...target.types.keys()]));
    for (const notice of source.notices) report(notice);
    const { rows, columns } = await checkFile(source, target, { decimal, separator: source.separator }, progress);
    const described = columns.map(({ name, type }) => `${PLAIN_NAME.test(name) ? name : quote(name)} ${type}`);
    report(`Checked ${countOf(rows, 'row')} of ${source.format}: ${described.join(', ')}.`);

    const writer = new RowWriter(client, target, columns, overwrite);
    const share = (count: number): string => `${count.toLocaleString('en-US')} of ${countOf(rows, 'row')}`;
    if (target.existing && !overwrite && (await hasRows(client, table))) {
      let looked = 0;
      await forEachBatch(source, async (records) => {
        await writer.assertNew(records);
        looked += records.length;
        progress.tick(`Looked for ${share(looked)} in the table`);
      });
    }
    await file.assertUnchanged();
    const declared =
      target.existing?.columns.map(({ name }) => name) ?? (await createTarget(client, target, columns, report));
    const undeclared = undeclaredNotice(columns, [...target.key, ...declared]);
    if (undeclared && !options.servesEveryColumn) report(undeclared);

    outcome = () => `${share(writer.written)} were written. Once that is mended, --overwrite finishes the import.`;
    await forEachBatch(source, async (records) => {
      await writer.write(records);
      progress.tick(`Wrote ${share(writer.written)}`);
    });
    await file.assertUnchanged();
    report(`Imported ${countOf(rows, 'row')} into ${table}.`);
    const types = columns.map(({ name, type }) => ({ name, type }));
    return { rows, created: !target.existing, key: target.key, columns: types };
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    const place = error.line === undefined ? fileName : `${fileName}, line ${error.line}`;
    throw new ImportError(`${place}: ${error.message} ${outcome()}`, error.line);
  } finally {
    await file?.close();
  }
}

async function hasRows(client: TablestoreClient, table: string): Promise<boolean> {
  return !(await client.iterateRange(table, { limit: 1, columns: [] }).next()).done;
}

/** Works on a few batches at once. After a failure it starts no more, and lets those under way end. */
async function forEachBatch(source: RecordSource, work: (records: FileRecord[]) => Promise<void>): Promise<void> {
  const running: Promise<void>[] = [];
  try {
    for await (const records of source.batches()) {
      const started = work(records);
      // Its failure is thrown when its turn comes.
      started.catch(() => undefined);
      running.push(started);
      if (running.length === BATCHES_IN_FLIGHT) await running.shift();
    }
    while (running.length > 0) await running.shift();
  } finally {
    await Promise.allSettled(running);
  }
}

/** A name that Tablestore accepts: `data/Sales 2025.csv` gives `Sales_2025`. */
export function tableNameOfFile(path: string): string {
  const { name } = parse(path);
  if (PLAIN_NAME.test(name)) return name;
  const words: string[] = name.match(/\w+/g) ?? [];
  // Names in other scripts would otherwise all give the same table.
  if (/\P{ASCII}/u.test(name)) words.push(createHash('sha256').update(name).digest('hex').slice(0, 6));
  if (!/^\W*[A-Za-z_]/.test(name)) words.unshift('table');
  return words.join('_');
}
