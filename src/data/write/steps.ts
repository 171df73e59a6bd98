import DataLoader from 'dataloader';
import type { Mutation, Table } from '../../catalog/model.js';
import { badInput, GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { MAX_BATCH_WRITE_ROWS } from '../../protocol/limits.js';
import type { KeyValue } from '../../protocol/values.js';
import { meets } from '../access/grants.js';
import type { Claims } from '../authorize.js';
import type { Restriction } from '../keys/known-values.js';
import { Memo } from '../memo.js';
import { nothingWritten, type Work } from '../spending/work.js';
import type { WriteRequest, WrittenRow } from './row-change.js';
import type { PreparedWrite, RowWriter, WriteOutcome } from './row-writer.js';
import { isOutcomeUnknown, transact } from './send.js';

// Written rows are kept to answer a payload with no read. They can be large, so only the last few are kept.
const REMEMBERED_ROWS = 16;

const abortedTransaction = (): GatewayError =>
  new GatewayError(
    'UPSTREAM_UNAVAILABLE',
    'Tablestore did not confirm a write of this transaction, so the transaction was aborted. Try again shortly.',
  );

/** The part of a Viewer that writes. */
interface Writer {
  writer(work: Work, mutation: Mutation): Promise<RowWriter>;
}

/**
 * The writes that one run of the application's code makes, or one of its transactions. From its first write on, only a
 * fresh timeout can cut the run short, because stopping between two steps would leave its work half done.
 */
export class Steps<Admin extends Writer = Writer> {
  hasWritten = false;
  /** True once a write has had no clear answer, so that it may have been applied. */
  mayHaveWritten = false;
  private isOver = false;
  private unprotect: (() => void) | undefined;
  private readonly running = new Set<Promise<unknown>>();
  private readonly batches = new Memo<Table>();
  private readonly rows = new Map<string, WrittenRow>();

  /** @param partition For a transaction, the values that all its rows have. */
  constructor(
    private readonly viewer: Admin,
    private readonly work: Work,
    readonly claims: Claims | undefined,
    readonly partition?: readonly Restriction[],
  ) {}

  access(): { viewer: Admin; work: Work; partition: readonly Restriction[] | undefined } {
    const { viewer, work, partition } = this;
    if (this.isOver)
      throw new Error(`This ${partition ? 'transaction' : '"run"'} has ended. Await each read and write inside it.`);
    return { viewer, work, partition };
  }

  /** Writes to one table that are started together go in one call. */
  write(mutation: Mutation, request: WriteRequest): Promise<WrittenRow> {
    const { table } = mutation;
    return this.track(async () => {
      const writer = await this.viewer.writer(this.work, mutation);
      const send = (prepared: readonly PreparedWrite[]): Promise<WriteOutcome[]> => writer.send(prepared);
      const batch = this.batches.get(
        table,
        () => new DataLoader(send, { cache: false, maxBatchSize: MAX_BATCH_WRITE_ROWS }),
      );
      const [outcome] = await writer.write([request], ([one]) => this.join(batch, one as PreparedWrite));
      if (outcome instanceof GatewayError) throw outcome;
      this.remember(`${table.name} ${outcome?.position}`, outcome as WrittenRow);
      this.hasWritten = true;
      return outcome as WrittenRow;
    });
  }

  transaction<Result>(
    table: Table,
    value: KeyValue,
    partition: readonly Restriction[],
    run: (steps: Steps<Admin>) => Promise<Result>,
  ): Promise<Result> {
    return this.track(async () => {
      let inner: Steps<Admin> | undefined;
      const result = await transact(this.work, table, value, (work) => {
        const steps = new Steps(this.viewer, work, this.claims, partition);
        inner = steps;
        return steps.finish(run(steps)).finally(() => {
          // The code may have caught the error and sent the write again, so a commit could apply it twice.
          if (steps.mayHaveWritten) throw abortedTransaction();
        });
      });
      // The transaction may have changed a remembered row, and then forgotten it.
      if (inner?.rows.size === REMEMBERED_ROWS) this.rows.clear();
      for (const [name, row] of inner?.rows ?? []) this.remember(name, row);
      this.hasWritten ||= inner?.hasWritten ?? false;
      return result;
    });
  }

  /** The last write to this row, which may make it needless to read the row. */
  lastWriteOf(table: Table, position: Position): WrittenRow | undefined {
    return this.mayHaveWritten ? undefined : this.rows.get(`${table.name} ${position}`);
  }

  /** Settles as the code does, or fails when the time is up. Either way it waits for the writes that are under way. */
  async finish<Result>(code: Promise<Result>): Promise<Result> {
    try {
      const result = await this.work.untilDeadline(
        code,
        () => new GatewayError('BUDGET_EXHAUSTED', 'The mutation took longer than limits.timeoutMs.'),
      );
      const { observer } = this.work.resources;
      for (const step of this.running)
        step.catch((error) => observer.onException?.(error, 'A write that "run" did not await has failed'));
      return result;
    } finally {
      this.isOver = true;
      await Promise.allSettled(this.running);
      this.unprotect?.();
    }
  }

  private remember(name: string, row: WrittenRow): void {
    this.rows.set(name, row);
    if (this.rows.size > REMEMBERED_ROWS) this.rows.delete(this.rows.keys().next().value as string);
  }

  private join(batch: DataLoader<PreparedWrite, WriteOutcome>, prepared: PreparedWrite): Promise<WriteOutcome[]> {
    if (this.partition && !meets((column) => prepared.change.known(column), this.partition))
      throw badInput("This row is outside the transaction's partition.");
    // A DataLoader rejects with an outcome that is an error.
    return batch.load(prepared).then(
      (row) => [row],
      (error) => (error instanceof GatewayError ? [error] : Promise.reject(error)),
    );
  }

  private async track<Result>(step: () => Promise<Result>): Promise<Result> {
    const { work } = this.access();
    if (!this.unprotect && !work.canRead(true)) throw nothingWritten();
    this.unprotect ??= work.protect();
    const running = step().catch((error) => {
      this.mayHaveWritten ||= isOutcomeUnknown(error);
      throw error;
    });
    this.running.add(running);
    return running.finally(() => this.running.delete(running));
  }
}
