import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TablestoreClient } from '../../client/index.js';
import { PLAIN_NAME } from '../../protocol/limits.js';
import type { ValueType } from '../../protocol/values.js';
import { countOf, explainFailure } from '../common/messages.js';
import { checkFile, type ReadingOptions } from './check-file.js';
import { openSource } from './open-source.js';
import { ImportError, Progress, quote } from './reporting.js';
import { RowTransfer, RowWriter } from './row-writer.js';
import { createTarget, describeTarget, type TargetOptions, undeclaredNotice } from './target.js';
import { TextFile } from './text-file.js';

export interface ImportOptions extends TargetOptions, ReadingOptions {
  /** A path, or `-` for standard input. */
  file: string;
  /** The names of the columns of a CSV file that has no header. */
  columns?: readonly string[];
  /** Default utf-8. */
  encoding?: string;
  overwrite?: boolean;
  /** How many of the file's first rows are checked but not written. Default 0. */
  skip?: number;
  /** The caller gives each column a GraphQL field itself, so none needs a notice that it has none. */
  servesEveryColumn?: boolean;
  /** Stops the import, which then fails with a message that says how far it came. */
  signal?: AbortSignal;
}

export interface ImportResult {
  /** The key's columns first. */
  columns: { name: string; type: ValueType }[];
  /** The columns that were stored as milliseconds. */
  datetimes: ReadonlySet<string>;
}

// How long an interrupted import waits for the answers to its last writes. `docker stop` allows ten seconds.
const GRACE_MS = 5000;

/** Checks a whole CSV or JSON file and then writes its rows. `report` gets lines for the user to read. */
export async function importFile(
  client: TablestoreClient,
  options: ImportOptions,
  report: (message: string) => void,
): Promise<ImportResult> {
  const { table, overwrite = false, skip = 0, signal } = options;
  const fileName = options.file === '-' ? 'standard input' : options.file;
  const progress = new Progress(report);
  let file: TextFile | undefined;
  let transfer: RowTransfer | undefined;

  async function run(): Promise<ImportResult> {
    file = await TextFile.open(options.file, options.encoding ?? 'utf-8');
    report(`Importing ${fileName} into ${table} at ${client.endpoint} (instance ${client.instanceName}).`);
    const target = await describeTarget(client, options, report);
    const written = await openSource(file, target, options.columns);
    for (const notice of written.notices) report(notice);
    const { rows, columns, source } = await checkFile(written, target, options, progress);
    const described = columns.map(({ name, type }) => `${PLAIN_NAME.test(name) ? name : quote(name)} ${type}`);
    report(`Checked ${countOf(rows, 'row')} of ${source.format}: ${described.join(', ')}.`);
    if (skip > rows) throw new ImportError(`--skip is ${skip}, but the file has only ${countOf(rows, 'row')}.`);

    const plan = { rows, skip, signal, hasAutoIncrement: target.autoIncrement !== undefined };
    transfer = new RowTransfer(source, new RowWriter(client, target, columns, overwrite), plan, progress);
    if (target.existing && !overwrite && (await hasRows(client, table))) await transfer.assertNew();
    await file.assertUnchanged();
    const declared =
      target.existing?.columns.map(({ name }) => name) ?? (await createTarget(client, target, columns, report));
    const undeclared = undeclaredNotice(columns, [...target.key, ...declared]);
    if (undeclared && !options.servesEveryColumn) report(undeclared);

    await transfer.write();
    await file.assertUnchanged();
    report(`Imported ${countOf(rows - skip, 'row')} into ${table}.`);
    return { columns: columns.map(({ name, type }) => ({ name, type })), datetimes: target.datetimes };
  }

  async function giveUpOn(signal: AbortSignal): Promise<never> {
    if (!signal.aborted) await once(signal, 'abort');
    if (transfer?.hasBegun) await sleep(GRACE_MS, undefined, { ref: false });
    throw signal.reason;
  }

  try {
    return await (signal ? Promise.race([run(), giveUpOn(signal)]) : run());
  } catch (error) {
    const outcome = transfer?.hasBegun ? transfer.outcome() : 'Nothing was written.';
    if (signal?.aborted && error === signal.reason) throw new ImportError(`${fileName}: Interrupted. ${outcome}`);
    if (!(error instanceof ImportError) && !transfer?.hasBegun) throw error;
    const line = error instanceof ImportError ? error.line : undefined;
    const place = line === undefined ? fileName : `${fileName}, line ${line}`;
    throw new ImportError(`${place}: ${explainFailure(error)} ${outcome}`, line);
  } finally {
    await file?.close();
  }
}

async function hasRows(client: TablestoreClient, table: string): Promise<boolean> {
  return !(await client.iterateRange(table, { limit: 1, columns: [] }).next()).done;
}
