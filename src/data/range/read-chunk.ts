import type { Column, KeyColumn } from '../../catalog/model.js';
import { type EncodedRangePage, getEncodedRange } from '../../client/encoded-reads.js';
import { AFTER, encodedKeyPosition, splitPosition } from '../../protocol/key-order.js';
import { CAPACITY_UNIT_BYTES, MAX_RANGE_ROWS } from '../../protocol/limits.js';
import type { Direction } from '../../protocol/messages.js';
import { isServedKey, skipOtherKinds } from '../keys/fixed-text.js';
import type { MaybePromise } from '../maybe-promise.js';
import { decodeViewRows } from '../rows/decode.js';
import { isFullyReadable, type Row } from '../rows/row.js';
import type { ShownCost } from '../spending/cost.js';
import type { Send, Spending, Work } from '../spending/work.js';
import { clampRuns, type Run, toWireRange } from './run.js';
import type { ScanPlan } from './scan-plan.js';

/** A run that is being read. `continuation` is the next start key, exactly as Tablestore returned it. */
export interface OpenRun extends Run {
  readonly continuation?: { readonly key: Buffer; readonly direction: Direction };
}

/** The result of one GetRange call. */
export interface Chunk {
  /** In reading order, all within the run. */
  readonly rows: Row[];
  readonly capacityUnits: number;
  /** What is left of the run, if anything. */
  readonly rest: OpenRun | undefined;
}

/** What all the calls of one scan share. */
export interface ScanOptions extends Pick<Spending, 'early'> {
  readonly plan: ScanPlan;
  /** The columns that the caller may not read in every row. Fetching one hides the scan's true cost from the caller. */
  readonly unreadable: readonly Column[];
  /** True if the caller does not get the rows at all. */
  readonly hidesCost?: boolean;
  readonly cost: ShownCost;
}

export interface ChunkRequest extends Spending {
  readonly ascending: boolean;
  readonly limit: number;
}

/** Makes one GetRange call from the start of a run. Undefined if the budget is spent. */
export function readChunk(
  work: Work,
  { plan, unreadable, hidesCost }: ScanOptions,
  run: OpenRun,
  request: ChunkRequest,
): MaybePromise<Chunk | undefined> {
  const { source, fetch, serviceFilter } = plan;
  const range = toWireRange(run, source.key, request.ascending);
  if (!range) return { rows: [], capacityUnits: 0, rest: undefined };

  const limit = Math.min(request.limit + (range.startsEarly ? 1 : 0), MAX_RANGE_ROWS);
  const estimate = work.resources.estimates.of(source.name, 'GetRange', plan);
  const message = {
    tableName: source.name,
    direction: range.direction,
    inclusiveStartPrimaryKey: run.continuation?.direction === range.direction ? run.continuation.key : range.start,
    exclusiveEndPrimaryKey: range.end,
    limit,
    filter: serviceFilter,
    columnsToGet: fetch.request.columnsToGet,
    startColumn: fetch.request.startColumn,
    endColumn: fetch.request.endColumn,
    maxVersions: fetch.request.maxVersions,
    timeRange: fetch.request.timeRange,
    transactionId: work.transactionId,
  };
  const send: Send<EncodedRangePage> = (transport, options) => getEncodedRange(transport, message, options);
  return work.read(estimate, limit, request, send, (page, record) => {
    const read = toChunk(page, run, range.direction, plan);
    const chunk = plan.checksKeys ? withoutOtherKinds(read, run, source.key) : read;
    const isAllShown = !hidesCost && chunk.rows.length === read.rows.length && isFullyReadable(fetch.view, unreadable);
    if (isAllShown) record.shownUnits = record.capacityUnits;
    const rows = Math.max(1, read.rows.length);
    // Rows that Tablestore's filter rejected are visible only in the capacity units, which are rounded up.
    estimate.record(rows, Math.max(page.rows.length / CAPACITY_UNIT_BYTES / rows, (page.capacityUnits - 1) / limit));
    return chunk;
  });
}

/**
 * Drops the rows whose keys lack their templates' fixed text. What is left of the run can end up in a cursor, so it
 * must not begin at such a key either. It then begins after the last served row, and only the continuation goes further.
 */
function withoutOtherKinds({ rows: all, rest, capacityUnits }: Chunk, run: Run, key: readonly KeyColumn[]): Chunk {
  const rows = all.filter((row) => isServedKey(key, row.position));
  const forward = rest?.continuation?.direction === 'FORWARD';
  if (!rest?.continuation || isServedKey(key, forward ? rest.from : rest.until)) return { rows, rest, capacityUnits };
  const last = rows.at(-1)?.position;
  const bound = forward ? { from: last === undefined ? run.from : last + AFTER } : { until: last ?? run.until };
  return { rows, rest: { ...rest, ...bound }, capacityUnits };
}

function toChunk(
  page: EncodedRangePage,
  run: Run,
  direction: Direction,
  { fetch: { view }, checksKeys }: ScanPlan,
): Chunk {
  const rows = decodeViewRows(page.rows, view);
  const isOutside = (row: Row | undefined): boolean => {
    const position = row?.position;
    return position !== undefined && (position < run.from || position >= run.until);
  };
  while (isOutside(rows[0])) rows.shift();
  while (isOutside(rows.at(-1))) rows.pop();

  // A short or empty response does not mean that the run has ended. Only a missing continuation key does.
  const { nextStartPrimaryKey: continuation, capacityUnits } = page;
  if (!continuation) return { rows, capacityUnits, rest: undefined };
  const forward = direction === 'FORWARD';
  let next = encodedKeyPosition(continuation);
  const { parts, after } = splitPosition(next);
  if (!forward && !after && parts.length === view.key.length) next += AFTER;

  // If a row was split across responses, the continuation key can still name that row, which must not be read twice.
  const last = rows.at(-1)?.position;
  const unread = last === undefined ? [run] : clampRuns([run], forward ? { from: last + AFTER } : { until: last });
  const resume = checksKeys ? skipOtherKinds(view.key, next, forward) : next;
  const [rest] = clampRuns(unread, forward ? { from: resume } : { until: resume });
  if (!rest || (forward ? rest.from : rest.until) !== next) return { rows, capacityUnits, rest };
  return {
    rows,
    capacityUnits,
    rest: { from: rest.from, until: rest.until, continuation: { key: continuation, direction } },
  };
}

// A call may read past the last wanted row by this many units, or by this share of the page's cost so far if that is
// more.
const SPARE_CAPACITY_UNITS = 4;
const SPARE_SHARE = 0.2;
// The extra rows are also limited to the number that is expected to hold this many more matches.
const SPARE_MATCHES = 4;

/**
 * Chooses `limit` for each GetRange of one page. A low limit takes many calls, and a high limit pays for rows that the
 * next page reads again. Tablestore may apply `limit` before or after its filter, so the margin depends on the cost of
 * the last call. If a small limit cost many units, Tablestore counts only matches, and the limit can stay small.
 */
export class CallSizer {
  private asked = 0;
  private matched = 0;
  private spent = 0;
  private rowsPerCapacityUnit = 0;
  private hasRejected = false;

  next(wanted: number): number {
    if (!this.hasRejected || wanted >= MAX_RANGE_ROWS) return Math.min(wanted, MAX_RANGE_ROWS);
    const rowsPerMatch = this.asked / (this.matched + 1);
    const affordable = this.rowsPerCapacityUnit * Math.max(SPARE_CAPACITY_UNITS, SPARE_SHARE * this.spent);
    const spare = Math.min(affordable, SPARE_MATCHES * rowsPerMatch);
    return Math.min(Math.max(wanted, Math.floor((wanted - 1) * rowsPerMatch + spare)), MAX_RANGE_ROWS);
  }

  /** `mayHaveRejected` is false if every row that the call scanned is known to have matched. */
  record(call: { limit: number; matched: number; capacityUnits: number; mayHaveRejected: boolean }): void {
    this.asked += call.limit;
    this.matched += call.matched;
    this.spent += call.capacityUnits;
    this.rowsPerCapacityUnit = call.limit / Math.max(1, call.capacityUnits);
    this.hasRejected ||= call.mayHaveRejected;
  }
}
