// What the config's columns demand of every write.
import type { Bounds, Column } from '../../catalog/model.js';
import type { RowFilter } from '../../client/rows.js';
import { GatewayError } from '../../errors.js';
import { INT64_MAX, INT64_MIN } from '../../protocol/limits.js';
import type { Value } from '../../protocol/values.js';
import { shownValue } from '../rows/column-values.js';
import { INT32, presenterOf } from '../rows/presentation.js';

const isWithin = (value: number | bigint, { min = -Infinity, max = Infinity }: Bounds): boolean =>
  value >= min && value <= max;

export const describeBounds = ({ min, max }: Bounds): string =>
  min === undefined
    ? `at most ${max}`
    : max === undefined
      ? `at least ${min}`
      : min === max
        ? `exactly ${min}`
        : `from ${min} to ${max}`;

/** Returns the value, or throws BAD_USER_INPUT if the column does not allow it. Null deletes the column. */
export function checkAllowed<Stored extends Value | null>(column: Column, value: Stored): Stored {
  const { field = column.name, required, items, length, bounds, as } = column;
  const refuse = (problem: string): Error => new GatewayError('BAD_USER_INPUT', `"${field}" ${problem}.`, { field });
  if (value === null) {
    if (required) throw refuse('is required, so it cannot be null');
    return value;
  }
  // A value that no read can show would be an error in every answer. In a key, it would fail every page.
  const shown = (presenterOf(column) ?? Object)(value);
  if (shown === undefined) {
    if (column.enum) throw refuse('has a value that is not in its enum');
    const advice = as === 'DateTime' ? '. Send a time in the years 0000 to 9999, as ISO 8601 or in milliseconds' : '';
    throw refuse(`could not show this value as ${items ? `a list of ${items}` : as}${advice}`);
  }
  if (bounds && !isWithin(shownValue(column, value as number | bigint), bounds))
    throw refuse(`must be ${describeBounds(bounds)}`);
  if (!length) return value;
  const isText = !items && typeof value === 'string';
  const size = isText ? countCharacters(value) : (shown as ArrayLike<unknown>).length;
  if (isWithin(size, length)) return value;
  throw refuse(
    `must have ${describeBounds(length)} ${isText ? 'characters' : items ? 'items' : 'bytes'}, but has ${size}`,
  );
}

const countCharacters = (text: string): number => text.replace(/[\udc00-\udfff]/g, '').length;

/** The values that an increment may lead to. Undefined if any 64-bit integer will do. */
export function boundsOfCounter({ as, bounds }: Column): { min: bigint; max: bigint } | undefined {
  if (!bounds && as !== 'Int') return undefined;
  const { min, max } = as === 'Int' ? INT32 : { min: INT64_MIN, max: INT64_MAX };
  return { min: clamp(BigInt(bounds?.min ?? min), min, max), max: clamp(BigInt(bounds?.max ?? max), min, max) };
}

const clamp = (value: bigint, min: bigint, max: bigint): bigint => (value < min ? min : value > max ? max : value);

/** The conditions under which each sum stays within its column's bounds. A missing cell counts as 0. */
export function conditionsOfIncrements(increments: ReadonlyMap<Column, bigint>): (RowFilter | false)[] {
  return [...increments].flatMap(([column, amount]): (RowFilter | false)[] => {
    const bounds = boundsOfCounter(column);
    if (!bounds) return [];
    const [lowest, highest] = [bounds.min - amount, bounds.max - amount];
    if (lowest > INT64_MAX || highest < INT64_MIN) return [false];
    const test = { column: column.name, passIfMissing: lowest <= 0n && highest >= 0n };
    return [
      { ...test, op: '>=', value: clamp(lowest, INT64_MIN, INT64_MAX) },
      { ...test, op: '<=', value: clamp(highest, INT64_MIN, INT64_MAX) },
    ];
  });
}

/**
 * Whether the outcome of adding an amount that the caller chose could tell them the column's value. Any amount can find
 * a `min` or a `max`. Only a very large one finds the end of an integer's range, where Tablestore or the gateway refuses.
 */
export function canProbe({ bounds, as }: Column, amount: bigint): boolean {
  return bounds !== undefined || BigInt.asIntN(as === 'Int' ? 16 : 32, amount) !== amount;
}
