import type { Column } from '../../catalog/model.js';
import type { Position } from '../../protocol/key-order.js';

/** A column that may take only these values, each as its part of a position. */
export interface Restriction {
  readonly column: Column;
  readonly parts: ReadonlySet<Position>;
}

/** What is known of one row: a column's stored value as part of a position, or undefined. */
export type KnownValues = (column: Column) => Position | undefined;

export const knownValues =
  (columns: readonly Column[], parts: readonly (Position | undefined)[]): KnownValues =>
  (column) =>
    parts[columns.indexOf(column)];

export const restrictTo = (columns: readonly Column[], parts: readonly (Position | undefined)[]): Restriction[] =>
  columns.map((column, at) => ({ column, parts: new Set(parts[at] === undefined ? [] : [parts[at]]) }));

export const isRestrictedBy =
  (restrictions: readonly Restriction[]) =>
  (column: Column): boolean =>
    restrictions.some((restriction) => restriction.column === column);

/** Each combination of values that the restrictions leave to `columns`, all of which they must cover. */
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
