import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TablestoreClient } from '../../client/index.js';
import { PLAIN_NAME } from '../../protocol/limits.js';
import type { ValueType } from '../../protocol/values.js';
import { countOf, explainFailure } from '../common/messages.js';
import { checkFile, type ReadingOptions } from './check-file.js';
import { columnsWithDates } from './declaration.js';
import { openSource } from './open-source.js';
import { ImportError, Progress, quote } from './reporting.js';
import type { WriteOptions } from './row-writer.js';
import { RowWriter } from './row-writer.js';
import { createTarget, describeTarget, type TargetOptions, undeclaredNotice } from './target.js';
import { TextFile } from './text-file.js';

export interface ImportOptions extends TargetOptions, ReadingOptions, WriteOptions {
  /** A path, or `-` for standard input. */
  file: string;
  /** The names of the columns of a CSV file that has no header. */
  columns?: readonly string[];
  /** Default utf-8. */
  encoding?: string;
  /** Set by `dev`, which gives every column a GraphQL field. It turns off the notice about undeclared columns. */
  servesEveryColumn?: boolean;
}

export interface ImportResult {
  /** The imported columns, with the key columns first. */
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
  const { table, overwrite = false, skip = 0, signal, declaration } = options;
  const fileName = options.file === '-' ? 'standard input' : options.file;
  const progress = new Progress(report);
  let file: TextFile | undefined;
  let writer: RowWriter | undefined;

  async function run(): Promise<ImportResult> {
    file = await TextFile.open(options.file, options.encoding ?? 'utf-8');
    report(`Importing ${fileName} into ${table} at ${client.endpoint} (instance ${client.instanceName}).`);
    const target = await describeTarget(client, options, report);
    const source = await openSource(file, target, options.columns);
    for (const notice of source.notices) report(notice);
    for (const name of await columnsWithDates(source, declaration?.times ?? [])) target.datetimes.add(name);
    const checked = await checkFile(source, target, options, progress);
    const { rows, columns } = checked;
    const described = columns.map(({ name, type }) => `${PLAIN_NAME.test(name) ? name : quote(name)} ${type}`);
    report(`Checked ${countOf(rows, 'row')} of ${source.format}: ${described.join(', ')}.`);
    if (skip > rows) throw new ImportError(`--skip is ${skip}, but the file has only ${countOf(rows, 'row')}.`);

    writer = new RowWriter(client, target, checked, options, progress);
    if (target.existing && !overwrite) await writer.assertNew();
    await file.assertUnchanged();
    const declared =
      target.existing?.columns.map(({ name }) => name) ?? (await createTarget(client, target, columns, report));
    const undeclared = undeclaredNotice(columns, [...target.key, ...declared, ...(declaration?.types.keys() ?? [])]);
    if (undeclared && !options.servesEveryColumn) report(undeclared);

    await writer.write();
    await file.assertUnchanged();
    report(`Imported ${countOf(rows - skip, 'row')} into ${table}.`);
    return { columns: columns.map(({ name, type }) => ({ name, type })), datetimes: target.datetimes };
  }

  async function rejectOnAbort(signal: AbortSignal): Promise<never> {
    if (!signal.aborted) await once(signal, 'abort');
    if (writer?.hasBegun) await sleep(GRACE_MS, undefined, { ref: false });
    throw signal.reason;
  }

  try {
    return await (signal ? Promise.race([run(), rejectOnAbort(signal)]) : run());
  } catch (error) {
    const outcome = writer?.hasBegun ? writer.outcome() : 'Nothing was written.';
    if (signal?.aborted && error === signal.reason) throw new ImportError(`${fileName}: Interrupted. ${outcome}`);
    if (!(error instanceof ImportError) && !writer?.hasBegun) throw error;
    const line = error instanceof ImportError ? error.line : undefined;
    const location = line === undefined ? fileName : `${fileName}, line ${line}`;
    throw new ImportError(`${location}: ${explainFailure(error)} ${outcome}`, line);
  } finally {
    await file?.close();
  }
}
