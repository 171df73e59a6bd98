import { isAttribute } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Mutation } from '../../catalog/model.js';
import { badInput, forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import type { Value } from '../../protocol/values.js';
import type { Grant } from '../access/grants.js';
import { fitsTemplates } from '../keys/derive.js';
import { combinations } from '../keys/known-values.js';
import type { Filter } from '../rows/filter.js';
import { RowChange, type Values } from './row-change.js';

/** One write, as the caller and the config together give it. */
export interface WriteRequest {
  readonly values: Values;
  readonly increments: ReadonlyMap<Column, bigint>;
  /** The config's condition, and the caller's. */
  readonly if?: Filter;
  readonly callersIf?: Filter;
}

/** The change that each request asks for, with the caller's claims filled in. Throws unless each names a row of its own. */
export function changesOf(
  mutation: Mutation,
  requests: readonly WriteRequest[],
  grants: readonly Grant[],
): RowChange[] {
  const changes = requests.map(({ values, increments }) => {
    const filled = withClaims(mutation, values, grants);
    const missing = findMissingKey(mutation, filled);
    if (!missing) return new RowChange(mutation, filled, increments);
    throw badInput(
      `Give "${missing.field}". It is filled in only when one rule applies to you, and its claim has one value.`,
    );
  });
  if (changes.length > 1) checkKeys(mutation, changes);
  return changes;
}

export const findMissingKey = ({ key }: Mutation, values: Values): Column | undefined =>
  key.find((column) => values.get(column) == null);

/** Fills in the columns of the one rule that applies, where its claim has one value. */
function withClaims({ kind, table, key }: Mutation, given: Values, [only, other]: readonly Grant[]): Values {
  if (!only || other || only.restrictions.length === 0) return given;
  const values = new Map(given);
  for (const { column } of only.restrictions) {
    const canBeFilled = key.includes(column as KeyColumn) || (kind === 'create' && isAttribute(table, column));
    if (!canBeFilled || values.get(column) != null) continue;
    const [[part] = [], second] = combinations([column], only.restrictions);
    if (part === undefined || second) continue;
    if (!fitsTemplates(table.columns as KeyColumn[], column, part))
      throw forbidden('A claim of your token cannot be part of this key.');
    values.set(column, valueOfPart(part) as Value);
  }
  return values;
}

function checkKeys({ table, atomic }: Mutation, changes: readonly RowChange[]): void {
  const positions = changes.flatMap(({ position }) => position ?? []);
  if (new Set(positions).size < positions.length) throw badInput('"rows" names one key twice. Give each row once.');
  const partition = table.key[0] as KeyColumn;
  if (atomic && new Set(changes.map(({ known }) => known(partition))).size > 1) {
    throw badInput(`The rows of an atomic mutation must all have the same "${partition.field}".`);
  }
}
