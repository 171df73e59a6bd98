import { type EncodedRows, getEncodedRows } from '../../client/encoded-reads.js';
import { type Position, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { MAX_BATCH_GET_ROWS, MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { concatRows, encodeKey } from '../../protocol/plain-buffer.js';
import { MAX_RANGE_UNITS, type Spending } from '../budget.js';
import { bytesOf } from '../range/neighbours.js';
import { upstreamError } from '../upstream-error.js';
import type { Work } from '../work.js';
import { decodeViewRows } from './decode.js';
import type { Fetch } from './projection.js';
import { KEY_ONLY, planFetch, readsByRange } from './projection.js';
import type { Row } from './row.js';

/** The budget ran out before this row's call. */
export const UNREAD: unique symbol = Symbol('UNREAD');

export type RowOutcome = Row | null | Error | typeof UNREAD;

export interface RowsRequest extends Spending {
  readonly fetch: Fetch;
  readonly positions: readonly Position[];
  /** True if a filter may yet reject the rows, so that only the first calls may use the reserve. */
  readonly isSpeculative?: boolean;
}

/** Reads rows of a table by key. Results follow `positions`. */
export function getRows(work: Work, request: RowsRequest): Promise<RowOutcome[]> {
  return readsByRange(request.fetch) ? readWithFallback(work, request) : readInBatches(work, request);
}

/** A row that a range of names did not bring back may only lack those cells, so its key is read alone. */
async function readWithFallback(work: Work, request: RowsRequest): Promise<RowOutcome[]> {
  const { view } = request.fetch;
  const outcomes = await readInBatches(work, request);
  const positions = request.positions.filter((_, at) => outcomes[at] === null);
  const fetch = { view, request: planFetch(view.table, view.key, KEY_ONLY, undefined).request };
  const keys = (await readInBatches(work, { ...request, fetch, positions })).reverse();
  return outcomes.map((outcome) => outcome ?? (keys.pop() as RowOutcome));
}

/** Each distinct key is read once, in calls of up to 100. */
async function readInBatches(work: Work, { fetch, positions, cost, ...terms }: RowsRequest): Promise<RowOutcome[]> {
  const { budget, backend } = work;
  const { table } = fetch.view;
  const request = { tableName: table.name, ...fetch.request };
  const rowCost = backend.rowCosts.of(fetch);
  const outcomes = new Map<Position, RowOutcome>();
  const distinct = [...new Set(positions)].filter(canExist);
  let started = 0;
  let unread: Error | typeof UNREAD | undefined;

  // A batch may pass even a small budget by as much as one GetRange can.
  const affordableRows = (usesReserve: boolean, setAside: number): number =>
    rowCost.rowsFor(
      Math.max(budget.unitsLeft(usesReserve), MAX_RANGE_UNITS),
      Math.max(budget.unitsToRisk + setAside, MAX_RANGE_UNITS),
      started === 0,
    );

  const readBatch = async (size: number, usesReserve: boolean): Promise<void> => {
    const mostUnits = rowCost.unitsFor(size);
    let batch: readonly Position[] | undefined;
    try {
      const answer = await budget.spend(
        { usesReserve, cost, mostUnits, dropsRows: terms.dropsRows },
        async (options) => {
          // Other calls may have spent units, and met larger rows, while this one waited.
          batch = distinct.slice(started, started + Math.min(size, affordableRows(usesReserve, mostUnits)));
          started += batch.length;
          const keys = batch.map((position) => encodeKey(table.key, splitPosition(position).parts.map(valueOfPart)));
          const { rows } = await getEncodedRows(backend.transport, request, keys, options);
          rowCost.record(rows.filter((row) => Buffer.isBuffer(row)));
          return rows;
        },
      );
      if (!answer || !batch) unread ??= UNREAD;
      else takeAnswer(batch, answer);
    } catch (error) {
      const failure = upstreamError(error) as Error;
      if (!batch) unread ??= failure;
      for (const position of batch ?? []) outcomes.set(position, failure);
    }
  };

  const takeAnswer = (batch: readonly Position[], rows: EncodedRows['rows']): void => {
    const found: Buffer[] = [];
    for (const [index, position] of batch.entries()) {
      const row = rows[index];
      if (row instanceof Error) outcomes.set(position, upstreamError(row) as Error);
      else if (row) found.push(row);
    }
    // Decoded together, the rows share their column names.
    for (const row of decodeViewRows(concatRows(found), fetch.view)) outcomes.set(row.position, row);
  };

  // The first call goes alone. After it, only as many rows start together as the budget is likely to pay for.
  while (started < distinct.length && !unread) {
    const isFirst = started === 0;
    const usesReserve = terms.usesReserve && (isFirst || !terms.isSpeculative);
    const affordable = isFirst ? MAX_BATCH_GET_ROWS : affordableRows(usesReserve, 0);
    const calls: Promise<void>[] = [];
    for (let left = Math.min(distinct.length - started, affordable); left > 0; left -= MAX_BATCH_GET_ROWS) {
      calls.push(readBatch(Math.min(left, MAX_BATCH_GET_ROWS), usesReserve));
    }
    await Promise.all(calls);
  }
  if (unread) for (const position of distinct.slice(started)) outcomes.set(position, unread);
  return positions.map((position) => outcomes.get(position) ?? null);
}

// One key that is too long would fail the whole call.
function canExist(position: Position): boolean {
  if (position.length <= MAX_KEY_VALUE_BYTES) return true;
  const values = splitPosition(position).parts.map(valueOfPart);
  return values.every((value) => typeof value === 'bigint' || bytesOf(value).length <= MAX_KEY_VALUE_BYTES);
}
