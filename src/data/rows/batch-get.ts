import { setTimeout as sleep } from 'node:timers/promises';
import DataLoader from 'dataloader';
import type { Column, Table } from '../../catalog/model.js';
import { type EncodedRows, getEncodedRows } from '../../client/encoded-reads.js';
import { budgetExhausted } from '../../errors.js';
import { type Position, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { CAPACITY_UNIT_BYTES, MAX_BATCH_GET_ROWS, MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { concatRows, encodeKey } from '../../protocol/plain-buffer.js';
import { bytesOf } from '../keys/neighbours.js';
import { CallRecord, type ShownCost } from '../spending/cost.js';
import { upstreamError } from '../spending/upstream-error.js';
import { type Early, type Resources, type Send, type Spending, Work } from '../spending/work.js';
import { decodeViewRows } from './decode.js';
import {
  type Fetch,
  KEY_ONLY,
  keyOfProjection,
  mergeProjections,
  type Projection,
  planFetch,
  readsByRange,
} from './projection.js';
import { describeTime, isFullyReadable, Row, type TimeRange } from './row.js';

/** The budget ran out before this row's call. */
export const UNREAD: unique symbol = Symbol('UNREAD');

export type RowOutcome = Row | null | Error | typeof UNREAD;

export interface RowsRequest extends Spending {
  readonly fetch: Fetch;
  readonly positions: readonly Position[];
  /** True if a filter may yet reject the rows, so that only the first call may use the reserve. */
  readonly isSpeculative?: boolean;
}

/**
 * Reads rows of a table by key, and returns an outcome for each position. It does not check access. So `cost` shows
 * only one unit for each key, until `showCostOf` adds the rest.
 */
export async function getRows(work: Work, request: RowsRequest): Promise<RowOutcome[]> {
  const { fetch } = request;
  const outcomes = await readInBatches(work, request);
  if (!readsByRange(fetch)) return outcomes;
  // A row that was not returned for a range of column names may exist without such cells, so it is read again with only
  // its key.
  const positions = request.positions.filter((_, at) => outcomes[at] === null);
  const keyOnly = { ...planFetch(fetch.view.table, fetch.view.key, KEY_ONLY), view: fetch.view };
  const keys = (await readInBatches(work, { ...request, fetch: keyOnly, positions })).reverse();
  return outcomes.map((outcome) => outcome ?? (keys.pop() as RowOutcome));
}

/**
 * Adds a readable row's true cost to the cost that the caller sees, unless the read fetched a column that the caller
 * may not read.
 */
export function showCostOf(work: Work, row: Row, unreadable: readonly Column[], cost?: ShownCost): void {
  if (row.capacityUnits <= 1 || !isFullyReadable(row.view, unreadable)) return;
  const shown = work.memo.get('rows whose cost is shown', () => new WeakSet<Row>());
  if (shown.has(row)) return;
  shown.add(row);
  for (const total of [work.cost, cost]) if (total) total.capacityUnits += row.capacityUnits - 1;
}

/** Reads each distinct key once, in calls of up to 100 keys. */
async function readInBatches(work: Work, request: RowsRequest): Promise<RowOutcome[]> {
  const { fetch, positions, cost, passing, early } = request;
  const { table } = fetch.view;
  const estimate = work.resources.estimates.of(table.name, 'BatchGetRow', fetch);
  const outcomes = new Map<Position, RowOutcome>();
  const distinct = [...new Set(positions)].filter(canExist);
  let started = 0;
  let unread: Error | typeof UNREAD | undefined;

  const readBatch = async (maxRows: number, usesReserve: boolean): Promise<void> => {
    let batch: readonly Position[] | undefined;
    const send: Send<EncodedRows> = (transport, options) => {
      // The size is chosen only now, since other calls may have spent units or met larger rows while this one waited.
      const affordable = estimate.rowsFor(work.unitsLeft(usesReserve));
      batch = distinct.slice(started, started + Math.min(maxRows, affordable));
      started += batch.length;
      const keys = batch.map((position) => encodeKey(table.key, splitPosition(position).parts.map(valueOfPart)));
      return getEncodedRows(transport, { tableName: table.name, ...fetch.request }, keys, options);
    };
    const decode = (answer: EncodedRows, record: CallRecord): true => {
      record.shownUnits = Math.min(record.capacityUnits, answer.rows.length);
      storeResponse(batch as Position[], answer);
      return true;
    };
    try {
      if (!(await work.read(estimate, maxRows, { usesReserve, cost, passing, early }, send, decode))) unread ??= UNREAD;
    } catch (error) {
      if (!batch) unread ??= error as Error;
      for (const position of batch ?? []) outcomes.set(position, error as Error);
    }
  };

  const storeResponse = (batch: readonly Position[], { rows, unitsByKey }: EncodedRows): void => {
    const found = rows.filter((row) => Buffer.isBuffer(row));
    const bytes = found.reduce((sum, { length }) => sum + length, 0);
    // Rows that are decoded together share their column names. For large rows, that is not worth a copy.
    for (const part of bytes > found.length * CAPACITY_UNIT_BYTES ? found : [concatRows(found)])
      for (const row of decodeViewRows(part, fetch.view)) outcomes.set(row.position, row);
    for (const [at, position] of batch.entries()) {
      const row = outcomes.get(position);
      if (row instanceof Row) row.capacityUnits = unitsByKey[at] as number;
      else if (rows[at] instanceof Error) outcomes.set(position, upstreamError(rows[at]) as Error);
    }
    // A missing row says nothing about the size of other rows.
    if (found.length > 0) estimate.record(found.length, bytes / CAPACITY_UNIT_BYTES / found.length);
  };

  // `Work` decides how many of these calls start together. If a batch was shortened, its remaining keys are read in
  // another round.
  while (started < distinct.length && !unread) {
    const calls: Promise<void>[] = [];
    for (let at = started, end = distinct.length; at < end; at += MAX_BATCH_GET_ROWS) {
      const usesReserve = request.usesReserve && (at === 0 || !request.isSpeculative);
      calls.push(readBatch(Math.min(end - at, MAX_BATCH_GET_ROWS), usesReserve));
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
  /** True if the caller may read every row and column of the table, so that the row's cost can be shown at once. */
  readonly showsCost?: boolean;
  readonly early?: Early;
}

export type RowLoader = Pick<DataLoader<RowRequest, Row | null>, 'load'>;

// A cached row could lack the columns of a later field, so each field remembers its own rows instead.
const NO_CACHE = { cache: false };

/** The work's DataLoader for a table and a time range. A batch reads each key once, with all the wanted columns. */
export function loaderOf(work: Work, table: Table, time?: TimeRange): RowLoader {
  const read = work.isSubscriber && !time ? readWithOtherSubscribers : readRequested;
  const readAll = async (requests: readonly RowRequest[]): Promise<(Row | null | Error)[]> => {
    let exhausted: Error | undefined;
    return (await read(work, table, requests, time)).map((outcome, at) => {
      if (outcome instanceof Row && requests[at]?.showsCost) showCostOf(work, outcome, []);
      if (outcome !== UNREAD) return outcome;
      exhausted ??= budgetExhausted('this row could be read');
      return exhausted;
    });
  };
  const name = `loader ${table.name} ${table.isForAdmin} ${describeTime(time)} ${time?.unreadable?.map(({ slot }) => slot) ?? ''}`;
  return work.memo.get(name, () => new DataLoader(readAll, NO_CACHE));
}

function readRequested(
  work: Work,
  table: Table,
  requests: readonly RowRequest[],
  time?: TimeRange,
): Promise<RowOutcome[]> {
  const projection = mergeProjections([...new Set(requests.map((request) => request.projection))]);
  const positions = requests.map((request) => request.position);
  // A field of a cached document gives the same projection each time, so its fetch is planned once.
  const planned = work.resources.shared.get('fetches', () => new WeakMap<Projection, Fetch>());
  let fetch = planned.get(projection);
  if (time || fetch?.view.table !== table) fetch = planFetch(table, table.key, projection, time);
  if (!time) planned.set(projection, fetch);
  const early = requests.every((request) => request.early) ? requests[0]?.early : undefined;
  return getRows(work, { fetch, positions, usesReserve: true, early });
}

// A shared batch waits for the one before it, but no longer than this.
const MAX_BATCH_WAIT_MS = 1000;

type SharedLoader = DataLoader<RowRequest, Row | null | typeof UNREAD>;

/**
 * Reads a row in one batch with the rows of which other subscribers want the same columns, so that calls do not grow
 * with their number. A batch has one budget, and the rows that it cannot pay for are UNREAD.
 */
export function loadShared(
  resources: Resources,
  table: Table,
  request: RowRequest,
): Promise<Row | null | typeof UNREAD> {
  const loaders = resources.shared.get('loaders', () => new Map<string, SharedLoader>());
  const name = `${table.name} ${keyOfProjection(request.projection)}`;
  if (!loaders.has(name))
    loaders.set(
      name,
      openShared(resources, table, request.projection, () => loaders.delete(name)),
    );
  return (loaders.get(name) as SharedLoader).load(request);
}

/** Keys gather while a batch is in flight. So the slower Tablestore answers, the fewer and fuller its calls become. */
function openShared(resources: Resources, table: Table, projection: Projection, onIdle: () => void): SharedLoader {
  const fetch = planFetch(table, table.key, projection);
  let previous: Promise<unknown> = Promise.resolve();
  let batches = 0;
  const readAll = (requests: readonly RowRequest[]): Promise<RowOutcome[]> => {
    const work = new Work(resources, { account: resources.sharedAccount });
    const positions = requests.map(({ position }) => position);
    const reading = getRows(work, { fetch, positions, usesReserve: true }).finally(() => {
      work.end();
      if (--batches === 0) onIdle();
    });
    previous = Promise.race([Promise.allSettled([reading]), sleep(MAX_BATCH_WAIT_MS, undefined, { ref: false })]);
    return reading;
  };
  const batchScheduleFn = (dispatch: () => void): void => {
    batches++;
    void previous.then(() => setImmediate(dispatch));
  };
  return new DataLoader(readAll, { ...NO_CACHE, batchScheduleFn });
}

/** Charges a subscriber what a row of a shared batch would have cost them alone. */
export function chargeForShared(work: Work, table: Table, row: Row | null): void {
  const record = new CallRecord(table.name, 'BatchGetRow');
  record.capacityUnits = row?.capacityUnits ?? 1;
  work.charge(record);
}

/**
 * The cost of a shared batch is known only afterwards. So a piece of work joins one batch at a time, and checks its
 * budget before each.
 */
function readWithOtherSubscribers(work: Work, table: Table, requests: readonly RowRequest[]): Promise<RowOutcome[]> {
  const outcomes: RowOutcome[] = requests.map(() => UNREAD);
  const readOne = async (request: RowRequest, at: number): Promise<void> => {
    const row = await loadShared(work.resources, table, request).catch((error: Error) => error);
    outcomes[at] = row;
    if (row !== UNREAD && !(row instanceof Error)) chargeForShared(work, table, row);
  };
  const readAll = async (): Promise<RowOutcome[]> => {
    while (outcomes.includes(UNREAD)) {
      await work.waitForAllowance();
      if (!work.canRead(true)) break;
      await Promise.all(requests.map((request, at) => outcomes[at] === UNREAD && readOne(request, at)));
    }
    return outcomes;
  };
  const queue = work.memo.get('shared batches', () => ({ last: Promise.resolve(outcomes) }));
  queue.last = queue.last.then(readAll, readAll);
  return queue.last;
}
