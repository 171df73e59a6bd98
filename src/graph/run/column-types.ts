// The GraphQL types of columns.

import { type GraphQLInputType, GraphQLList, GraphQLNonNull, type GraphQLSchema } from 'graphql';
import { isGuarded } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Table } from '../../catalog/model.js';
import type { Presentation } from '../../config/table-schema.js';
import { quote, suggest } from '../../config/wording.js';
import { OPERATORS, type Operator } from '../../data/rows/filter.js';
import { badInput } from '../../errors.js';
import { parseInt64 } from '../../protocol/values.js';

/** The name of a scalar. A column's enum goes by this type too, because it is used wherever a scalar is. */
export type ScalarName = 'String' | 'BigInt' | 'Float' | 'Boolean' | 'Base64' | Presentation;
export type ColumnType = ScalarName | [ScalarName];

const SCALARS = { STRING: 'String', INTEGER: 'BigInt', DOUBLE: 'Float', BOOLEAN: 'Boolean', BINARY: 'Base64' } as const;

/** The scalar for comparisons. A JSON column is compared as its stored string, and a list by its items. */
export function inputScalarOf({ type, as, items, enum: values }: Column): Exclude<ScalarName, 'JSON'> {
  return (values?.names.type as never) ?? items ?? (as === 'JSON' || as === undefined ? SCALARS[type] : as);
}

export function outputTypeOf(column: Column): ColumnType {
  return column.items ? [column.items] : column.as === 'JSON' ? 'JSON' : inputScalarOf(column);
}

/** The type for writes. It is the output type, except that a JSON key field takes the exact stored string. */
export function writtenTypeOf(column: Column, table: Table): ColumnType {
  return table.keyFields.includes(column as KeyColumn) ? inputScalarOf(column) : outputTypeOf(column);
}

/** A required column is still missing where a rule masks it, and in old versions of its row. */
export const isNonNull = (table: Table, column: Column): boolean =>
  column.slot < table.key.length || (column.required && !table.history && !isGuarded(table, column));

export const printType = (type: ColumnType): string => (Array.isArray(type) ? `[${type}!]` : type);

export function typeIn(schema: GraphQLSchema, type: ColumnType): GraphQLInputType {
  const named = schema.getType(`${type}`) as GraphQLInputType;
  return Array.isArray(type) ? new GraphQLList(new GraphQLNonNull(named as never)) : named;
}

/** The GraphQL name of an enum's value, which the config and the application's code give as it is stored. */
export function nameInEnum({ name, type, enum: values }: Column, given: unknown): string {
  const found = values?.shown.get((type === 'INTEGER' ? parseInt64(given) : given) as string | bigint);
  if (found !== undefined) return found;
  const stored = [...(values?.shown.keys() ?? [])].map(String);
  throw badInput(`${quote(`${given}`)} is not a stored value of ${quote(name)}. ${suggest(`${given}`, stored)}`);
}

/** The operators that a column has in `key` or in `filter`. */
export function operatorsOf(column: Column, use: 'key' | 'filter'): Operator[] {
  if (column.items) return ['has', 'isNull'];
  const scalar = inputScalarOf(column);
  return OPERATORS.filter((operator) => {
    if (operator === 'eq' || operator === 'in') return true;
    if (operator === 'neq' || operator === 'isNull') return use === 'filter';
    if (operator === 'startsWith') return scalar === 'String' || (scalar === 'Base64' && use === 'key');
    if (operator === 'contains') return scalar === 'String' && use === 'filter';
    return operator !== 'has' && !column.enum;
  });
}
