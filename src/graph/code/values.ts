// Converts between the values of the application's code and those of GraphQL arguments and rows. They differ only in
// that code gives and gets an enum's stored value, and gets a BigInt as a bigint.

import { type GraphQLInputType, getNamedType, isEnumType, isInputObjectType } from 'graphql';
import { isGuarded } from '../../catalog/key-fields.js';
import type { Column } from '../../catalog/model.js';
import { isMapping } from '../../config/parts.js';
import { quote, suggest } from '../../config/wording.js';
import { presenterOf } from '../../data/rows/presentation.js';
import { MISMATCH, type Row } from '../../data/rows/row.js';
import { badInput, GatewayError } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import { type ArgumentTypes, coerceArgument, type Input } from '../run/arguments.js';
import { nameInEnum } from '../run/column-types.js';

export type Values = Record<string, unknown>;

/** Validates and coerces what code has given. An unknown name is an error, because ignoring an `if` would do harm. */
export function coerce(given: unknown, types: ArgumentTypes): Input {
  if (!isMapping(given)) throw badInput(`Expected an object with some of ${Object.keys(types).map(quote).join(', ')}.`);
  const coerced: Values = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(types, name))
      throw badInput(`${quote(name)} cannot be given here. ${suggest(name, Object.keys(types))}`);
    const type = types[name] as GraphQLInputType;
    coerced[name] = coerceArgument(name, withEnumNames(value, type), type);
  }
  return coerced;
}

function withEnumNames(value: unknown, type: GraphQLInputType | undefined): unknown {
  if (value == null) return value;
  const named = getNamedType(type);
  if (!(isEnumType(named) || isInputObjectType(named))) return value;
  if (Array.isArray(value)) return value.map((item) => withEnumNames(item, named));
  if (isEnumType(named)) return named.extensions.column ? nameInEnum(named.extensions.column as Column, value) : value;
  if (!isMapping(value)) return value;
  const fields = named.getFields();
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, withEnumNames(inner, fields[name]?.type)]),
  );
}

/** Throws COLUMN_TYPE_MISMATCH for a cell that does not fit, so that code never takes such a cell for a missing one. */
function valueForCode(column: Column, stored: Value | typeof MISMATCH | undefined): unknown {
  const present = presenterOf(column);
  const shown = stored === MISMATCH || stored === undefined ? undefined : present ? present(stored) : stored;
  if (shown === undefined) {
    const message = `A row's "${column.field}" is missing or does not fit its column.`;
    throw new GatewayError('COLUMN_TYPE_MISMATCH', message, { column: column.name });
  }
  if (column.enum) return column.as === 'Int' ? Number(stored) : stored;
  return column.as === 'DateTime' && typeof shown === 'bigint' ? new Date(Number(shown)).toISOString() : shown;
}

/** The values of these columns by their fields. A missing cell is left out. */
export function valuesOfCells(cells: Iterable<readonly [Column, Row['values'][number] | null]>): Values {
  const values: Values = {};
  for (const [column, stored] of cells)
    if (column.field && stored != null) values[column.field] = valueForCode(column, stored);
  return values;
}

export function valuesOfRow(row: Row, columns: ReadonlySet<Column>): Values {
  const storedIn = (column: Column): Row['values'][number] =>
    row.values[column.slot] ?? (column.required && !isGuarded(row.view.table, column) ? MISMATCH : undefined);
  return valuesOfCells(Array.from(columns, (column) => [column, storedIn(column)] as const));
}
