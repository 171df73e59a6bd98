import { type Position, positionOf, splitPosition, valueOfPart } from '../../protocol/key-order.js';
import { INT64_MAX, INT64_MIN, MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { encodeKey } from '../../protocol/plain-buffer.js';
import { type BoundValue, INF_MAX, INF_MIN, type KeyValue, type RawText } from '../../protocol/values.js';
import type { Awkward } from '../awkward.js';
import type { Keyspace } from '../storage/table.js';
import { sizeOfCellValue } from './row.js';

type Bound = readonly (BoundValue | RawText)[];

/** The stretch without rows in which a page ended. */
export interface Gap {
  /** The last row scanned, or the start bound if there was none. A continuation lies strictly past it. */
  passed: Position;
  /** The next unread row, or the end bound if there is none. A continuation lies at or before it. */
  ahead: Position;
  backward: boolean;
}

/** The key or bound that stands at a position. */
export function encodePosition(position: Position, { primaryKey }: Keyspace): Buffer {
  const { parts, after } = splitPosition(position);
  return encodeKey(primaryKey, parts.map(valueOfPart), after ? INF_MAX : INF_MIN);
}

/** Any place in the gap: often no row's key, as when the service stops at the edge of a partition. */
export function awkwardContinuation({ passed, ahead, backward }: Gap, keyspace: Keyspace, awkward: Awkward): Position {
  const inGap = [passed, ahead]
    .flatMap((position) => boundsNear(position, keyspace))
    .map(positionOf)
    .filter((position) => (backward ? position < passed && position > ahead : position > passed && position < ahead));
  return awkward.pick([ahead, ...inGap]) as Position;
}

function boundsNear(position: Position, { primaryKey }: Keyspace): Bound[] {
  const values = splitPosition(position).parts.map(valueOfPart);
  return values.flatMap((value, at): Bound[] => {
    const prefix = values.slice(0, at);
    const edges: Bound[] = [
      [...prefix, INF_MIN],
      [...prefix, INF_MAX],
    ];
    const isLast = at === primaryKey.length - 1;
    return isLast ? [...edges, ...neighboursOf(value).map((neighbour) => [...prefix, neighbour])] : edges;
  });
}

function neighboursOf(value: KeyValue | RawText): KeyValue[] {
  if (typeof value === 'bigint') return [value - 1n, value + 1n].filter((n) => n >= INT64_MIN && n <= INT64_MAX);
  if (typeof value === 'string') return fitting([[...value].slice(0, -1).join(''), `${value}\0`]);
  return value instanceof Uint8Array ? fitting([value.subarray(0, -1), Buffer.concat([value, Buffer.alloc(1)])]) : [];
}

function fitting(values: KeyValue[]): KeyValue[] {
  return values.filter((value) => sizeOfCellValue(value) <= MAX_KEY_VALUE_BYTES);
}
