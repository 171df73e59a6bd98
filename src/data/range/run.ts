import type { KeyColumn } from '../../catalog/model.js';
import { AFTER, type Position, positionOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { encodeKey } from '../../protocol/plain-buffer.js';
import { INF_MAX, INF_MIN } from '../../protocol/values.js';
import { bytesOf, type ExactValue, isLowest, successor, valueBelow, withTypeOf } from '../keys/neighbours.js';

/**
 * A run is a contiguous range of keys that GetRange can read: `from <= position < until`. A position is a key encoded
 * as a string, so that comparing two positions compares their keys.
 */
export interface Run {
  readonly from: Position;
  readonly until: Position;
}

/** The parts of `runs` that lie within `bounds`. */
export function clampRuns(runs: readonly Run[], bounds: Partial<Run>): Run[] {
  const clamped: Run[] = [];
  for (const run of runs) {
    const from = bounds.from !== undefined && bounds.from > run.from ? bounds.from : run.from;
    const until = bounds.until !== undefined && bounds.until < run.until ? bounds.until : run.until;
    if (from < until) clamped.push({ from, until });
  }
  return clamped;
}

/** Sorts the runs and merges those that overlap. */
export function uniteRuns(runs: readonly Run[]): Run[] {
  const united: Run[] = [];
  for (const run of runs.toSorted((a, b) => (a.from < b.from ? -1 : 1))) {
    const last = united.at(-1);
    if (!last || last.until <= run.from) united.push(run);
    else if (last.until < run.until) united[united.length - 1] = { from: last.from, until: run.until };
  }
  return united;
}

export interface WireRange {
  readonly direction: 'FORWARD' | 'BACKWARD';
  readonly start: Buffer;
  readonly end: Buffer;
  /** True if the first row returned may lie just outside the run. That row still counts toward `limit`. */
  readonly startsEarly: boolean;
}

interface Bound {
  readonly values: (ExactValue | typeof INF_MIN | typeof INF_MAX)[];
  readonly rest: typeof INF_MIN | typeof INF_MAX;
  /** The position at which Tablestore will place this bound. */
  readonly position: Position;
}

/**
 * The GetRange bounds that cover a run. Undefined if the run can hold no row, because Tablestore refuses equal bounds.
 * Backward bounds can cover a little more than the run, so the caller must drop rows outside it.
 */
export function toWireRange(run: Run, key: readonly KeyColumn[], ascending: boolean): WireRange | undefined {
  const from = parseBound(run.from);
  const until = parseBound(run.until);
  if (holdsNoKey(from, until)) return undefined;
  const isRow = (bound: Bound): boolean => bound.values.length === key.length;
  const encode = (bound: Bound): Buffer => encodeKey(key, bound.values, bound.rest);

  // Forward bounds are always exact, so a run of a single row is read forward in either direction.
  if (ascending || (isRow(from) && from.position + AFTER === until.position)) {
    const start = isRow(from) && from.rest === INF_MAX ? moveLast(from, successor) : from;
    const end = isRow(until) && until.rest === INF_MAX ? moveLast(until, successor) : until;
    return { direction: 'FORWARD', start: encode(start), end: encode(end), startsEarly: false };
  }

  // Backward, the start is inclusive and the end exclusive: the opposite of a run's bounds.
  const excludesStart = isRow(until) && until.rest === INF_MIN;
  const startsEarly = excludesStart && typeof until.values.at(-1) !== 'bigint';
  const start = excludesStart && !startsEarly ? moveLast(until, valueBelow) : until;
  const end = isRow(from) && from.rest === INF_MIN ? moveLast(from, valueBelow) : from;
  return { direction: 'BACKWARD', start: encode(start), end: encode(end), startsEarly };
}

function holdsNoKey(from: Bound, until: Bound): boolean {
  if (from.position >= until.position) return true;
  return (from.rest === INF_MAX || until.rest === INF_MIN) && normalPosition(from) >= normalPosition(until);
}

/** Gives equal positions for bounds that have no key between them, such as "just after 4" and "at 5". */
function normalPosition(bound: Bound): Position {
  const values = [...bound.values];
  if (bound.rest === INF_MAX) {
    let next: Bound['values'][number] = INF_MAX;
    while (next === INF_MAX && values.length > 0) next = successor(values.pop() as ExactValue);
    values.push(next);
  }
  while (values.length > 0 && isLowest(values.at(-1) as ExactValue)) values.pop();
  return positionOf(values);
}

function parseBound(position: Position): Bound {
  const { parts, after } = splitPosition(position);
  const values: ExactValue[] = [];
  for (const part of parts) {
    const value = valueOfPart(part);
    const bytes = part.length > MAX_KEY_VALUE_BYTES && typeof value !== 'bigint' ? bytesOf(value) : undefined;
    if (bytes && bytes.length > MAX_KEY_VALUE_BYTES) {
      // No key value is this long, so a bound just after the longest allowed prefix selects the same rows.
      values.push(withTypeOf(value, bytes.subarray(0, MAX_KEY_VALUE_BYTES)));
      return { values, rest: INF_MAX, position: positionOf(values) + AFTER };
    }
    values.push(value);
  }
  return { values, rest: after ? INF_MAX : INF_MIN, position };
}

function moveLast(bound: Bound, move: typeof successor | typeof valueBelow): Bound {
  const values = bound.values.with(-1, move(bound.values.at(-1) as ExactValue));
  return { values, rest: INF_MIN, position: positionOf(values) };
}
