import { type GraphQLInputType, type GraphQLSchema, getNamedType, isInputObjectType } from 'graphql';
import type { Catalog, Table } from '../../catalog/model.js';
import { isJoinHidden } from '../../catalog/relations.js';
import type { Limits } from '../../config/settings.js';
import { restrictTo } from '../../data/keys/known-values.js';
import type { List } from '../../data/range/range-query.js';
import { NANOSECONDS } from '../../data/rows/column-values.js';
import { isoTime } from '../../data/rows/presentation.js';
import { decodeToken, encodeToken, partsIfValid, TOKEN_KINDS } from '../../data/tokens.js';
import { badInput } from '../../errors.js';
import { checkFilterSize, countValues } from '../plan/size.js';
import {
  type ConnectionArguments,
  coerceArguments,
  type Input,
  listArgumentTypes,
  parseRangeQuery,
} from './arguments.js';
import { NanosecondTime } from './operands.js';

// A `list` token holds, as JSON, only what a caller could have sent as arguments. It is checked as arguments are, and
// it grants no access to any row.

interface Encoded {
  readonly args: Input;
  /** For a relation: the slots of the columns that it fixes, and their values encoded as a position. */
  readonly slots: readonly number[];
  readonly values: string;
}

export interface ListContext {
  readonly schema: GraphQLSchema;
  readonly catalog: Catalog;
  readonly limits: Limits;
}

export function encodeList({ query, on }: List, given: ConnectionArguments, schema: GraphQLSchema): string {
  const types = Object.entries(listArgumentTypes(schema, query.source)).filter(([name]) => (given as Input)[name]);
  const encoded: Encoded = {
    args: Object.fromEntries(types.map(([name, type]) => [name, toVariable((given as Input)[name], type)])),
    slots: on.map(({ column }) => column.slot),
    values: on.flatMap(({ parts }) => [...parts]).join(''),
  };
  const payload = Buffer.from(JSON.stringify(encoded)).toString('latin1');
  return encodeToken({ kind: TOKEN_KINDS.list, tag: query.source.tag, payload });
}

/** Undefined if the token is valid but belongs to another table. */
export function decodeList(text: string, table: Table, { schema, catalog, limits }: ListContext): List | undefined {
  const token = decodeToken(text);
  if (token?.kind !== TOKEN_KINDS.list) throw damaged();
  const source = table.sources.find(({ tag }) => tag === token.tag);
  if (!source) return undefined;
  const { args, slots, values } = parse(token.payload);
  if (countValues(args, limits) > limits.values) throw damaged();
  checkFilterSize(args.filter, limits);
  const query = parseRangeQuery(coerceArguments(args, listArgumentTypes(schema, source), damaged), source, limits);
  if (slots.length === 0) return { query, on: [] };

  const relation = catalog.tables
    .flatMap(({ relations }) => relations)
    .filter((one) => !isJoinHidden(one))
    .find(
      (one) => one.kind === 'many' && one.source === source && `${one.theirs.map(({ slot }) => slot)}` === `${slots}`,
    );
  const parts = relation && partsIfValid(values, relation.theirs, true);
  if (!parts) throw damaged();
  return { query, on: restrictTo(relation.theirs, parts) };
}

const damaged = (): Error => badInput('"list" is damaged. Pass the "list" of a connection exactly as it was returned.');

function parse(payload: string): Encoded {
  try {
    const { args, slots, values } = JSON.parse(Buffer.from(payload, 'latin1').toString());
    return { args: { ...args }, slots: [...slots].map(Number), values: `${values}` };
  } catch {
    throw damaged();
  }
}

/** Converts a coerced value back to the JSON that a caller would send. The scalars' `serialize` would round a time. */
function toVariable(value: unknown, type: GraphQLInputType): unknown {
  const named = getNamedType(type);
  if (value == null) return value;
  if (Array.isArray(value)) return value.map((item) => toVariable(item, named));
  if (isInputObjectType(named)) {
    const fields = Object.values(named.getFields());
    return Object.fromEntries(fields.map(({ name, type }) => [name, toVariable((value as Input)[name], type)]));
  }
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (value instanceof NanosecondTime) return isoTime(value.nanoseconds);
  if (typeof value !== 'bigint') return value;
  // A time early in 1970 is written in ISO 8601, because the DateTime scalar refuses such a small number.
  return named.name === 'DateTime' && value > 0n && value <= 1e10 ? isoTime(value * NANOSECONDS.ms) : `${value}`;
}
