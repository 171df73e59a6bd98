// The values of `set` and `default`: constants, and the variables $uuid, $now and $claims.NAME.
import { coerceInputValue, GraphQLNonNull, type GraphQLSchema } from 'graphql';
import { v7 as uuid } from 'uuid';
import type { Column, Table } from '../../catalog/model.js';
import { claimNamedBy } from '../../config/rule-schema.js';
import { quote } from '../../config/wording.js';
import { claimOf, restrictionOf } from '../../data/access/grants.js';
import { checkAllowed } from '../../data/write/column-rules.js';
import { forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import { typeOfValue, type Value } from '../../protocol/values.js';
import { type ColumnType, nameInEnum, typeIn, writtenTypeOf } from './column-types.js';
import { storedInput } from './operands.js';
import { parseValue, type Setter } from './write-arguments.js';

export const ESCAPE = 'For text that begins with "$", write "$$".';
export const isVariable = (given: unknown): given is string => typeof given === 'string' && /^\$[A-Za-z]/.test(given);

/** Parses the `default` of each column of a table. */
export function defaultsOf(schema: GraphQLSchema, table: Table): Map<Column, Setter> {
  const defaults = new Map<Column, Setter>();
  for (const column of table.columns) {
    try {
      if (column.default) defaults.set(column, setterOf(schema, table, column, column.default.given));
    } catch (error) {
      throw column.default?.error((error as Error).message);
    }
  }
  return defaults;
}

export function setterOf(schema: GraphQLSchema, table: Table, column: Column, given: unknown): Setter {
  if (!isVariable(given)) {
    const isDeleted = given === null && !table.keyFields.some((field) => field === column);
    const value = isDeleted
      ? null
      : parseValue(table, column, coerceConstant(schema, column, writtenTypeOf(column, table), given));
    checkAllowed(column, value);
    return { variable: undefined, valueFor: () => value };
  }
  const valueFor = variableOf(column, given);
  return { variable: given, valueFor: (claims, now) => checkAllowed(column, valueFor(claims, now)) };
}

function variableOf(column: Column, given: string): Setter['valueFor'] {
  const isText = column.type === 'STRING' && column.as !== 'JSON' && !column.enum;
  if (given === '$uuid' && isText) return () => uuid();
  if (given === '$now' && isText) return (_, now) => new Date(now).toISOString();
  if (
    given === '$now' &&
    (column.type === 'INTEGER' || column.type === 'DOUBLE') &&
    column.as !== 'Int' &&
    !column.enum
  ) {
    return (_, now) => storedInput({ ...column, as: 'DateTime' }, BigInt(now));
  }
  const claim = claimNamedBy(given);
  if (claim) return (claims) => claimedValue(column, claim, claims);
  if (given === '$uuid' || given === '$now') throw new Error(`A column of this type cannot hold ${given}.`);
  throw new Error(`${quote(given)} is not a known variable. Write $uuid, $now or $claims.NAME. ${ESCAPE}`);
}

/** Coerces a value of the config as GraphQL would an argument. The config gives an enum's values as they are stored. */
export function coerceConstant(schema: GraphQLSchema, column: Column, type: ColumnType, given: unknown): unknown {
  const value = typeof given === 'string' ? given.replace(/^\$\$/, '$') : given;
  if (column.enum) return nameInEnum(column, value);
  return coerceInputValue(value, new GraphQLNonNull(typeIn(schema, type) as never), (_, __, error) => {
    throw error.originalError ?? error;
  });
}

function claimedValue(column: Column, name: string, claims: unknown): Value {
  const claim = claimOf(claims, name);
  if (column.as === 'JSON' && claim != null) return JSON.stringify(claim);
  if ((typeof claim === 'boolean' || typeof claim === 'number') && typeOfValue(claim) === column.type) return claim;
  const [part] = restrictionOf(column, [claim])?.parts ?? [];
  if (part !== undefined) return valueOfPart(part) as Value;
  throw forbidden(`This mutation needs the token's "${name}" claim to be a single ${column.type.toLowerCase()}.`);
}
