import type { Column } from '../../catalog/model.js';
import { type Position, partOf, valueOfPart } from '../../protocol/key-order.js';
import type { KeyValue, RawText } from '../../protocol/values.js';

/** Limits a column to a set of values. Each value is encoded as a part of a position. */
export interface Restriction {
  readonly column: Column;
  readonly parts: ReadonlySet<Position>;
  /** True for the constants of a rule's `match`, which an update may change. */
  readonly isMatch?: boolean;
}

/** No key holds a boolean, so for the rules that test one it is encoded as 0 or 1. */
export const partOfValue = (value: KeyValue | RawText | boolean): Position =>
  partOf(typeof value === 'boolean' ? BigInt(value) : value);

export function valueOfColumn({ type }: Column, part: Position): KeyValue | RawText | boolean {
  return type === 'BOOLEAN' ? valueOfPart(part) === 1n : valueOfPart(part);
}

/** Looks up a column's stored value in one row, encoded as a part of a position. Undefined if it is not known. */
export type KnownValues = (column: Column) => Position | undefined;

export const knownValues =
  (columns: readonly Column[], parts: readonly (Position | undefined)[]): KnownValues =>
  (column) =>
    parts[columns.indexOf(column)];

/** The values of the columns that are restricted to a single value. */
export const onlyValuesOf =
  (restrictions: readonly Restriction[]): KnownValues =>
  (column) => {
    const [only] = restrictions.find((one) => one.column === column && one.parts.size === 1)?.parts ?? [];
    return only;
  };

export const restrictTo = (columns: readonly Column[], parts: readonly (Position | undefined)[]): Restriction[] =>
  columns.map((column, at) => ({ column, parts: new Set(parts[at] === undefined ? [] : [parts[at]]) }));

export const isRestrictedBy =
  (restrictions: readonly Restriction[]) =>
  (column: Column): boolean =>
    restrictions.some((restriction) => restriction.column === column);

/**
 * Yields each combination of values that the restrictions allow for `columns`. Every column must have a restriction.
 */
export function* combinations(columns: readonly Column[], restrictions: readonly Restriction[]): Generator<Position[]> {
  const [column, ...others] = columns;
  if (!column) return yield [];
  const sets = restrictions.filter((one) => one.column === column).map(({ parts }) => parts);
  const [fewest = []] = sets.toSorted((a, b) => a.size - b.size);
  for (const part of fewest) {
    if (sets.every((set) => set.has(part)))
      for (const rest of combinations(others, restrictions)) yield [part, ...rest];
  }
}
