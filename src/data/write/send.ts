import type { KeyColumn, Mutation } from '../../catalog/model.js';
import { TablestoreError } from '../../client/errors.js';
import { inTransaction } from '../../client/local-transaction.js';
import type { RowCallOptions } from '../../client/options.js';
import type { Key } from '../../client/rows.js';
import {
  BatchWriteError,
  batchWriteRow,
  type RowPut,
  type RowWrite,
  type WriteResult,
  writeRow,
} from '../../client/writes.js';
import { GatewayError } from '../../errors.js';
import { ProtocolError, sizeOfValue, type Value } from '../../protocol/values.js';
import { upstreamError } from '../spending/upstream-error.js';
import type { Work } from '../spending/work.js';

/** The service refused the write, because its row or its columns did not meet the condition. */
export const UNMET: unique symbol = Symbol('UNMET');

type Failure = typeof UNMET | GatewayError;
export type Outcome = WriteResult | Failure;

/** Sends each write once, or again only if it was certainly not applied. */
export function sendEach(work: Work, { table }: Mutation, writes: readonly RowWrite[]): Promise<Outcome[]> {
  const { transport } = work.backend;
  const send = async (options: RowCallOptions): Promise<WriteResult[]> =>
    writes.length === 1
      ? [await writeRow(transport, table.name, writes[0] as RowWrite, options)]
      : batchWriteRow(transport, table.name, writes, options);
  return work.budget.write(writes.map(sizeOf), send).catch((error) => {
    const results = error instanceof BatchWriteError ? error.results : writes.map(() => error);
    return results.map((result) => (result instanceof Error ? failureOf(work, result, true) : result));
  });
}

/** Writes all the rows or none. `row` is the first that failed, if the cause was its own. */
export async function sendTogether(
  work: Work,
  { table }: Mutation,
  writes: readonly RowWrite[],
): Promise<WriteResult[] | { row?: number; failure: Failure }> {
  const { transport } = work.backend;
  const { name } = table.key[0] as KeyColumn;
  const partition = { [name]: writes[0]?.key[name] } as Key;
  const send = (options: RowCallOptions): Promise<WriteResult[]> =>
    batchWriteRow(transport, table.name, writes, options);
  try {
    return await work.budget.write(writes.map(sizeOf), (options) =>
      inTransaction(transport, table.name, partition, send, options),
    );
  } catch (error) {
    if (error instanceof BatchWriteError) {
      const row = error.results.findIndex((result) => result instanceof Error);
      const [first, next] = error.results.slice(row);
      // A call that fails as a whole gives all its rows the one error.
      return { row: first === next ? undefined : row, failure: failureOf(work, first, false) };
    }
    const { operation, code } = error as Partial<TablestoreError>;
    if (operation === 'StartLocalTransaction' && code === 'OTSParameterInvalid') {
      const message = `An atomic mutation needs local transactions, and the table of ${table.names.row} does not have them on.`;
      return { failure: new GatewayError('UPSTREAM_ERROR', `${message} Nothing was written.`, undefined, error) };
    }
    // Until the commit, a failure of any kind ends in an abort.
    return { failure: failureOf(work, error, operation === 'CommitTransaction') };
  }
}

/** The bytes of a write's values. */
function sizeOf(write: RowWrite): number {
  const values = Object.values((write as RowPut).columns ?? {}) as (Value | undefined)[];
  return values.reduce<number>((bytes, value) => bytes + sizeOfValue(value ?? ''), 0);
}

function failureOf({ budget }: Work, error: unknown, canBeApplied: boolean): Failure {
  if (error instanceof GatewayError) return error;
  // The service answered, but the row in its answer could not be read.
  if (error instanceof ProtocolError && canBeApplied) return outcomeUnknown(error);
  if (!(error instanceof TablestoreError)) throw error;
  if (error.code === 'OTSConditionCheckFail') {
    // The service bills a read unit and a write unit for this, though its answer reports none.
    budget.charge({ capacityUnits: 2, writeCapacityUnits: 1, calls: 0 });
    return UNMET;
  }
  const details = error.requestId === undefined ? undefined : { requestId: error.requestId };
  if (canBeApplied && error.mayHaveBeenApplied) return outcomeUnknown(error, details);
  if (error.code === 'OTSParameterInvalid') {
    const message =
      'Tablestore refused these values, as it does a sum beyond 64 bits or an increment of a cell that is no integer.';
    return new GatewayError('BAD_USER_INPUT', `${message} Nothing was written.`, details, error);
  }
  return upstreamError(error, 'write') as GatewayError;
}

function outcomeUnknown(cause: Error, details?: { requestId: string }): GatewayError {
  const message =
    'Tablestore did not confirm this write, so it may or may not have been applied. Read the row before you send it again.';
  return new GatewayError('OUTCOME_UNKNOWN', message, details, cause);
}
