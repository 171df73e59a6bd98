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
import type { CheckedFile } from './check-file.js';
import { type TypedColumn, typeMismatchError } from './choose-types.js';
import { keyText } from './key-check.js';
import type { FileRecord } from './records.js';
import type { Progress } from './reporting.js';
import { ImportError } from './reporting.js';
import type { Target } from './target.js';

// Retries end after this long without progress. It exceeds the client's 30 s timeout, so a timeout is retried too.
const MAX_STALL_MS = 60_000;
const MUST_BE_NEW = { exists: false };
const BATCHES_IN_FLIGHT = 4;

export interface WriteOptions {
  /** Replaces rows that the table already has. Default false. */
  overwrite?: boolean;
  /** How many of the file's first rows are checked but not written. Default 0. */
  skip?: number;
  /** Stops the import, which then fails with a message that says how far it came. */
  signal?: AbortSignal;
}

/** Writes the rows of a checked file, and can say at any moment how far the import has come. */
export class RowWriter {
  hasBegun = false;
  /** Rows that were sent, whether or not the service has answered. */
  private sent = 0;
  private written = 0;
  /** The length of the unbroken run of written rows at the start of the file, not counting skipped rows. */
  private writtenInOrder = 0;
  private readonly skip: number;
  private readonly columns: ReadonlyMap<string, TypedColumn>;

  constructor(
    private readonly client: TablestoreClient,
    private readonly target: Target,
    private readonly file: CheckedFile,
    private readonly options: WriteOptions,
    private readonly progress: Progress,
  ) {
    this.skip = options.skip ?? 0;
    this.columns = new Map(file.columns.map((column) => [column.name, column]));
  }

  /** Throws if the table already has a row with one of the file's keys. */
  async assertNew(): Promise<void> {
    if ((await this.client.iterateRange(this.target.name, { limit: 1, columns: [] }).next()).done) return;
    let checked = 0;
    await this.forEachBatch(async (records) => {
      const keyed = records.map((record) => ({ record, row: this.rowOf(record) })).filter((it) => hasWholeKey(it.row));
      const keys = keyed.map(({ row }) => row.key as Key);
      const found = await this.client.batchGetRow(this.target.name, keys, { columns: [] });
      const taken = keyed.find((_, at) => found[at]);
      if (taken) throw this.existsError(taken.record);
      checked += records.length;
      this.progress.tick(`Looked for ${this.outOfTotal(checked)} in the table`);
    });
  }

  write(): Promise<void> {
    const onWritten = (rows: number): void => {
      this.writtenInOrder += rows;
    };
    return this.forEachBatch((records) => this.writeBatch(records), onWritten);
  }

  /** Says how many rows were written, and how to finish the import. */
  outcome(): string {
    const unconfirmed = this.sent - this.written;
    const more = unconfirmed > 0 ? `, and up to ${unconfirmed.toLocaleString('en-US')} more may have been` : '';
    const advice = `${this.outOfTotal(this.written)} were written${more}. To finish, run the same command with`;
    if (this.target.autoIncrement === undefined) return `${advice} --overwrite.`;
    // With an auto-increment key, writing a row again creates a duplicate, so the next run must skip the written rows.
    const repeated = this.sent - this.writtenInOrder;
    const twice = repeated > 0 ? ` Up to ${countOf(repeated, 'row')} may then be in the table twice.` : '';
    return `${advice} --overwrite --skip ${this.skip + this.writtenInOrder}.${twice}`;
  }

  private outOfTotal(count: number): string {
    return `${count.toLocaleString('en-US')} of ${countOf(this.file.rows - this.skip, 'row')}`;
  }

  /**
   * Runs `work` on a few batches at once, and calls `onDone` for each batch in the file's order. After a failure or an
   * interruption it starts no new batch, and waits for the running batches.
   */
  private async forEachBatch(
    work: (records: FileRecord[]) => Promise<void>,
    onDone?: (rows: number) => void,
  ): Promise<void> {
    const running: Promise<void>[] = [];
    let inOrder: Promise<unknown> = Promise.resolve();
    let toSkip = this.skip;
    try {
      for await (const batch of this.file.source.batches()) {
        this.options.signal?.throwIfAborted();
        const records = batch.slice(toSkip);
        toSkip -= batch.length - records.length;
        const started = work(records);
        inOrder = Promise.all([inOrder, started]).then(() => onDone?.(records.length));
        // This only prevents an unhandled rejection. The error is thrown below, when its batch is awaited.
        inOrder.catch(() => undefined);
        running.push(started);
        if (running.length === BATCHES_IN_FLIGHT) await running.shift();
      }
      while (running.length > 0) await running.shift();
    } finally {
      await Promise.allSettled([...running, inOrder]);
    }
  }

  private async writeBatch(records: readonly FileRecord[]): Promise<void> {
    this.hasBegun = true;
    this.sent += records.length;
    let unwritten = records.map((record) => ({ record, row: this.rowOf(record), mayBeWritten: false }));
    let lastProgressAt = Date.now();
    for (let attempt = 1; unwritten.length > 0; attempt++) {
      if (attempt > 1) await sleep(backoffMs(attempt));
      const results = await this.send(unwritten.map(({ row }) => row));
      const failed = unwritten.flatMap((entry, at) => {
        const error = results[at];
        return error instanceof TablestoreError ? [{ ...entry, error }] : [];
      });
      this.written += unwritten.length - failed.length;
      if (failed.length < unwritten.length) lastProgressAt = Date.now();

      unwritten = [];
      for (const { record, row, mayBeWritten, error } of failed) {
        // Writing a row twice is harmless, unless its key is auto-increment.
        const canRepeat = hasWholeKey(row) ? error.transient : error.safeToRepeat;
        if (canRepeat && Date.now() - lastProgressAt < MAX_STALL_MS) {
          unwritten.push({ record, row, mayBeWritten: mayBeWritten || error.mayHaveBeenApplied });
        } else if (error.code !== 'OTSConditionCheckFail') {
          throw new ImportError(`The row could not be written (${error.code}): ${error.message}`, record.line);
        } else if (mayBeWritten && (await this.isStored(row))) this.written++;
        else throw this.existsError(record);
      }
    }
    this.progress.tick(`Wrote ${this.outOfTotal(this.written)}`);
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
    // The file's values replace these below. The check has shown that only an auto-increment column can lack one.
    for (const name of this.target.key) setOwn(key, name, AUTO_INCREMENT);
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at];
      const column = this.columns.get(names[at] as string);
      if (text === undefined || column === undefined) continue;
      const { name, type, mark } = column;
      if (type !== 'STRING' && text.trim() === '' && !(jsonTypes && type === 'BINARY')) continue;
      const value = valueOfText(text, type, mark);
      if (value === undefined) throw typeMismatchError(name, type, { line, text });
      setOwn<unknown>(Object.hasOwn(key, name) ? key : columns, name, value);
    }
    const row: RowPut = { key, columns, condition: undefined };
    // Someone else could write the row after assertNew has looked for it.
    if (!this.options.overwrite && hasWholeKey(row)) row.condition = MUST_BE_NEW;
    return row;
  }
}

const hasWholeKey = ({ key }: RowPut): boolean => !Object.values(key).includes(AUTO_INCREMENT);
