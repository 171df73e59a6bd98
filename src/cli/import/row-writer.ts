import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  AUTO_INCREMENT,
  BatchWriteError,
  type Key,
  type RowPut,
  type TablestoreClient,
  TablestoreError,
} from '../../client/index.js';
import { setOwn } from '../../client/rows.js';
import { backoffMs } from '../../client/transport/retry.js';
import { countOf } from '../common/messages.js';
import { valueOfText } from './cell-text.js';
import { misfitError, type TypedColumn } from './choose-types.js';
import { keyText } from './key-check.js';
import type { FileRecord, RecordSource } from './records.js';
import type { Progress } from './reporting.js';
import { ImportError } from './reporting.js';
import type { Target } from './target.js';

// Longer than the 30 s that the client waits for a lost answer, so that those rows get another try.
const PATIENCE_MS = 60_000;
const MUST_BE_NEW = { exists: false };

/** Turns checked records into rows, and writes them. */
export class RowWriter {
  written = 0;
  private readonly columns: ReadonlyMap<string, TypedColumn>;

  constructor(
    private readonly client: TablestoreClient,
    private readonly target: Target,
    columns: readonly TypedColumn[],
    private readonly overwrite: boolean,
  ) {
    this.columns = new Map(columns.map((column) => [column.name, column]));
  }

  async assertNew(records: readonly FileRecord[]): Promise<void> {
    const keyed = records.map((record) => ({ record, row: this.rowOf(record) })).filter(({ row }) => hasWholeKey(row));
    const keys = keyed.map(({ row }) => row.key as Key);
    const found = await this.client.batchGetRow(this.target.name, keys, { columns: [] });
    const taken = keyed.find((_, at) => found[at]);
    if (taken) throw this.existsError(taken.record);
  }

  async write(records: readonly FileRecord[]): Promise<void> {
    let unwritten = records.map((record) => ({ record, row: this.rowOf(record), mayBeWritten: false }));
    let progressAt = Date.now();
    for (let attempt = 1; unwritten.length > 0; attempt++) {
      if (attempt > 1) await sleep(backoffMs(attempt, true));
      const results = await this.send(unwritten.map(({ row }) => row));
      const failed = unwritten.flatMap((entry, at) => {
        const error = results[at];
        return error instanceof TablestoreError ? [{ ...entry, error }] : [];
      });
      this.written += unwritten.length - failed.length;
      if (failed.length < unwritten.length) progressAt = Date.now();

      unwritten = [];
      for (const { record, row, mayBeWritten, error } of failed) {
        // Sending a row twice does no harm, unless the service gives it a new key each time.
        const canRepeat = hasWholeKey(row) ? error.transient : error.safeToRepeat;
        if (canRepeat && Date.now() - progressAt < PATIENCE_MS) {
          unwritten.push({ record, row, mayBeWritten: mayBeWritten || error.mayHaveBeenApplied });
        } else if (error.code !== 'OTSConditionCheckFail') {
          throw new ImportError(`The row could not be written (${error.code}): ${error.message}`, record.line);
        } else if (mayBeWritten && (await this.isStored(row))) this.written++;
        else throw this.existsError(record);
      }
    }
  }

  private send(rows: readonly RowPut[]): Promise<readonly unknown[]> {
    return this.client.batchWriteRow(this.target.name, rows).catch((error: unknown) => {
      if (error instanceof BatchWriteError) return error.results;
      throw error;
    });
  }

  private async isStored({ key, columns }: RowPut): Promise<boolean> {
    return isDeepStrictEqual((await this.client.getRow(this.target.name, key as Key))?.columns, columns);
  }

  private existsError(record: FileRecord): ImportError {
    const cause = `The table ${this.target.name} already has the row ${keyText(record, this.target)}.`;
    return new ImportError(`${cause} Give --overwrite to replace such rows.`, record.line);
  }

  private rowOf({ line, names, texts, jsonTypes }: FileRecord): RowPut {
    const key: RowPut['key'] = {};
    const columns: RowPut['columns'] = {};
    // The check has shown that only an auto-increment column can lack a value.
    for (const name of this.target.key) setOwn(key, name, AUTO_INCREMENT);
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at];
      const column = this.columns.get(names[at] as string);
      if (text === undefined || column === undefined) continue;
      const { name, type, mark } = column;
      if (type !== 'STRING' && text.trim() === '' && !(jsonTypes && type === 'BINARY')) continue;
      const value = valueOfText(text, type, mark);
      if (value === undefined) throw misfitError(name, type, { line, text });
      setOwn<unknown>(Object.hasOwn(key, name) ? key : columns, name, value);
    }
    const row: RowPut = { key, columns, condition: undefined };
    // The look for existing rows cannot see one that someone writes after it.
    if (!this.overwrite && hasWholeKey(row)) row.condition = MUST_BE_NEW;
    return row;
  }
}

const hasWholeKey = ({ key }: RowPut): boolean => !Object.values(key).includes(AUTO_INCREMENT);

const BATCHES_IN_FLIGHT = 4;

/** Takes a checked file's rows to the table, and can say at any moment how far they have come. */
export class RowTransfer {
  hasBegun = false;
  /** Rows that were handed to the writer, whether or not the service has answered for them. */
  private sent = 0;
  /** The first rows of the file, up to a batch that is not known to be written. */
  private finished: number;

  constructor(
    private readonly source: RecordSource,
    private readonly writer: RowWriter,
    private readonly plan: { rows: number; skip: number; hasAutoIncrement: boolean; signal?: AbortSignal },
    private readonly progress: Progress,
  ) {
    this.finished = plan.skip;
  }

  async assertNew(): Promise<void> {
    let looked = 0;
    await this.forEachBatch(async (records) => {
      await this.writer.assertNew(records);
      looked += records.length;
      this.progress.tick(`Looked for ${this.share(looked)} in the table`);
    });
  }

  async write(): Promise<void> {
    const write = async (records: FileRecord[]): Promise<void> => {
      this.hasBegun = true;
      this.sent += records.length;
      await this.writer.write(records);
      this.progress.tick(`Wrote ${this.share(this.writer.written)}`);
    };
    await this.forEachBatch(write, (count) => {
      this.finished += count;
    });
  }

  /** How many rows were written, and how to finish. */
  outcome(): string {
    const { written } = this.writer;
    const unsure = this.sent - written;
    const more = unsure > 0 ? `, and up to ${unsure.toLocaleString('en-US')} more may have been` : '';
    const count = `${this.share(written)} were written${more}.`;
    if (!this.plan.hasAutoIncrement) return `${count} To finish, run the same command with --overwrite.`;
    // The service gives a row a new key each time, so those that are written must be left out.
    const repeated = this.plan.skip + this.sent - this.finished;
    const twice = repeated > 0 ? ` Up to ${countOf(repeated, 'row')} may then be in the table twice.` : '';
    return `${count} To finish, run the same command with --overwrite --skip ${this.finished}.${twice}`;
  }

  private share(count: number): string {
    return `${count.toLocaleString('en-US')} of ${countOf(this.plan.rows - this.plan.skip, 'row')}`;
  }

  /**
   * Works on a few batches at once, and reports them to `onDone` in the file's order. After a failure or an
   * interruption it starts no more, and lets those under way end.
   */
  private async forEachBatch(
    work: (records: FileRecord[]) => Promise<void>,
    onDone?: (rows: number) => void,
  ): Promise<void> {
    const running: Promise<void>[] = [];
    let inOrder: Promise<unknown> = Promise.resolve();
    let toSkip = this.plan.skip;
    try {
      for await (const batch of this.source.batches()) {
        this.plan.signal?.throwIfAborted();
        const records = batch.slice(toSkip);
        toSkip -= batch.length - records.length;
        const started = work(records);
        inOrder = Promise.all([inOrder, started]).then(() => onDone?.(records.length));
        // A failure is thrown when its batch's turn comes.
        inOrder.catch(() => undefined);
        running.push(started);
        if (running.length === BATCHES_IN_FLIGHT) await running.shift();
      }
      while (running.length > 0) await running.shift();
    } finally {
      await Promise.allSettled([...running, inOrder]);
    }
  }
}
