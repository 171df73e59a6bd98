import type { Column } from '../../catalog/model.js';
import type { Position } from '../../protocol/key-order.js';

/** Limits a column to a set of values. Each value is encoded as a part of a position. */
export interface Restriction {
  readonly column: Column;
  readonly parts: ReadonlySet<Position>;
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
