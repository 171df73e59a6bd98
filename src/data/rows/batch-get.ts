import DataLoader from 'dataloader';
import type { Table } from '../../catalog/model.js';
import { type EncodedRows, getEncodedRows } from '../../client/encoded-reads.js';
import { budgetExhausted } from '../../errors.js';
import { type Position, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { CAPACITY_UNIT_BYTES, MAX_BATCH_GET_ROWS, MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { concatRows, encodeKey } from '../../protocol/plain-buffer.js';
import type { Backend } from '../backend.js';
import { bytesOf } from '../keys/neighbours.js';
import { Memo } from '../memo.js';
import { upstreamError } from '../spending/upstream-error.js';
import { MAX_RANGE_UNITS, type Spending, Work } from '../spending/work.js';
import { decodeViewRows } from './decode.js';
import type { RowTest } from './filter.js';
import type { Fetch } from './projection.js';
import { KEY_ONLY, mergeProjections, type Projection, planFetch, readsByRange, withColumns } from './projection.js';
import type { Row } from './row.js';
import { describeTime, type TimeRange } from './row.js';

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

export interface RowRequest {
  readonly position: Position;
  readonly projection: Projection;
}

export type RowLoader = Pick<DataLoader<RowRequest, Row | null>, 'load'>;

/** The DataLoaders of one piece of work, one per table and time range. A batch reads each key once, with all wanted columns. */
export class RowBatches {
  private readonly loaders = new Map<string, RowLoader>();

  constructor(private readonly work: Work) {}

  of(table: Table, time: TimeRange | undefined): RowLoader {
    if (this.work.sharesReads && !time) return { load: (request) => this.loadShared(table, request) };
    const name = `${table.name} ${describeTime(time)} ${time?.unseen?.map(({ slot }) => slot) ?? ''}`;
    let loader = this.loaders.get(name);
    if (!loader) {
      // A cached row could lack a later field's columns, so each field remembers its own rows.
      loader = new DataLoader((requests) => this.read(table, time, requests), { cache: false });
      this.loaders.set(name, loader);
    }
    return loader;
  }

  /** The work is charged what the row would have cost it alone. */
  private async loadShared(table: Table, request: RowRequest): Promise<Row | null> {
    const { backend, budget } = this.work;
    if (budget.aborted) throw budget.reason;
    if (!budget.allows(true)) throw budgetExhausted('this row could be read');
    const row = await backend.sharedReads.of(table).load(request);
    budget.charge({
      capacityUnits: Math.ceil((row?.size ?? 1) / CAPACITY_UNIT_BYTES),
      writeCapacityUnits: 0,
      calls: 0,
    });
    return row;
  }

  private async read(
    table: Table,
    time: TimeRange | undefined,
    requests: readonly RowRequest[],
  ): Promise<(Row | null | Error)[]> {
    const projection = mergeProjections([...new Set(requests.map((request) => request.projection))]);
    const positions = requests.map((request) => request.position);
    const fetch = planFetch(table, table.key, projection, time);
    const outcomes = await getRows(this.work, { fetch, positions, usesReserve: true });
    let exhausted: Error | undefined;
    return outcomes.map((outcome) => {
      if (outcome !== UNREAD) return outcome;
      exhausted ??= budgetExhausted('this row could be read');
      return exhausted;
    });
  }
}

/** Reads by key for all of a gateway's subscribers at once, so that calls do not grow with their number. It checks no access. */
export class SharedReads {
  private readonly loaders = new Memo<Table>();

  constructor(private readonly backend: Backend) {}

  of(table: Table): RowLoader {
    return this.loaders.get(
      table,
      () => new DataLoader((requests: readonly RowRequest[]) => this.read(table, requests), { cache: false }),
    );
  }

  private async read(table: Table, requests: readonly RowRequest[]): Promise<(Row | null | Error)[]> {
    const projection = mergeProjections([...new Set(requests.map((request) => request.projection))]);
    const fetch = planFetch(table, table.key, projection, undefined);
    const outcomes = new Map<Position, RowOutcome>();
    // The batch is nobody's request, so it takes as many budgets as it needs.
    for (let positions = requests.map(({ position }) => position); positions.length > 0; ) {
      const work = new Work(this.backend, undefined);
      const results = await getRows(work, { fetch, positions, usesReserve: true }).finally(() => work.budget.end());
      for (const [at, position] of positions.entries()) outcomes.set(position, results[at] as RowOutcome);
      positions = positions.filter((_, at) => results[at] === UNREAD);
    }
    return requests.map(({ position }) => outcomes.get(position) as Row | null | Error);
  }
}

/** The row of an event has no cells, so it is read again for them. Null if by now it is gone, or fails the test. */
export async function readWithCells(
  work: Work,
  { view: { table }, position }: Row,
  wanted: Projection,
  test: RowTest | undefined,
): Promise<Row | null> {
  const row = await work.batches
    .of(table, undefined)
    .load({ position, projection: withColumns(wanted, table.columns) });
  return row && (test?.(row) ?? true) ? row : null;
}
