// Two creates in the same instant would get the same `$now`. In a key, each therefore takes the next free value.
import { LRUCache } from 'lru-cache';
import type { Column, Table } from '../../catalog/model.js';
import type { Value } from '../../protocol/values.js';
import { shownValue } from '../rows/column-values.js';
import type { Resources } from '../spending/work.js';
import type { WriteRequest } from './row-change.js';

type Values = WriteRequest['values'];

const RECENT_KEYS = {
  max: 10_000,
  maxSize: 4_000_000,
  sizeCalculation: (_: bigint, key: string): number => key.length,
};

function ticksOf(column: Column, value: Value): bigint {
  return typeof value === 'bigint'
    ? shownValue(column, value)
    : BigInt(typeof value === 'string' ? Date.parse(value) : (value as number));
}

function valueOfTicks(column: Column, ticks: bigint): Value {
  if (column.type === 'INTEGER') return shownValue(column, ticks);
  return column.type === 'STRING' ? new Date(Number(ticks)).toISOString() : Number(ticks);
}

/**
 * Moves the time in `column` past those that this process has given to the same other key values. After a collision with
 * another replica, it also skips a random distance that grows with `collisions`, so that the two soon part.
 */
export function withFreeTime(
  { shared }: Resources,
  table: Table,
  column: Column,
  values: Values,
  collisions: number,
): Values {
  const recent = shared.get('time keys', () => new LRUCache<string, bigint>(RECENT_KEYS));
  const others = table.keyFields.map((one) => (one === column ? '' : values.get(one)));
  const name = [table.name, ...others].join('\0');
  const now = ticksOf(column, values.get(column) as Value);
  const last = recent.get(name) ?? now - 1n;
  const ticks = (last < now ? now : last + 1n) + BigInt(Math.floor(Math.random() * (2 ** collisions - 1)));
  recent.set(name, ticks);
  return new Map(values).set(column, valueOfTicks(column, ticks));
}
