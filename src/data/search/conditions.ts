import type { Column, IndexedColumn, SearchIndex } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import { INT64_MAX, MAX_PREFIX_BYTES, MAX_WILDCARD_CHARACTERS } from '../../protocol/limits.js';
import type { Query } from '../../protocol/search.js';
import type { Value } from '../../protocol/values.js';
import { NANOSECONDS } from '../rows/column-values.js';
import type { Condition, Filter } from '../rows/filter.js';
import { allOf, anyOf, beyond, exists, fixedLimit, not, oneOf, type QueryOrConstant } from './queries.js';
import { checkedText, match } from './text.js';

export const MAX_CONTAINED_CHARACTERS = MAX_WILDCARD_CHARACTERS - '**'.length;

export interface Circle {
  readonly latitude: number;
  readonly longitude: number;
  readonly meters: number;
}

/** The conditions that only a search index can test. */
export type IndexCondition = { readonly column: Column; readonly ignoreCase?: false } & (
  | { readonly kind: 'match' | 'phrase'; readonly operand: string }
  | { readonly kind: 'near'; readonly operand: Circle }
);

export type SearchCondition = Condition | IndexCondition;
export type SearchFilter = Filter<SearchCondition>;

export function queryOfFilter(filter: SearchFilter, index: SearchIndex): QueryOrConstant {
  if (!('terms' in filter)) return queryOfCondition(filter, index.columns.get(filter.column) as IndexedColumn);
  const queries = filter.terms.map((term) => queryOfFilter(term, index));
  return filter.kind === 'not'
    ? not(queries[0] as QueryOrConstant)
    : filter.kind === 'and'
      ? allOf(queries)
      : anyOf(queries);
}

function queryOfCondition(condition: SearchCondition, indexed: IndexedColumn): QueryOrConstant {
  const { kind, column, operand } = condition;
  const textField = indexed.texts[0]?.name as string;
  const fieldName = indexed.exact?.name ?? textField ?? indexed.point ?? indexed.list;
  switch (kind) {
    case 'isNull':
      return operand ? not(exists(fieldName)) : exists(fieldName);
    case 'match':
    case 'phrase':
      if (checkedText(operand, kind).trim() === '') return exists(textField);
      if (kind === 'match') return match(textField, operand);
      return { type: 'MATCH_PHRASE_QUERY', query: { fieldName: textField, text: operand } };
    case 'has':
      return oneOf(indexed.list as string, [
        column.items === 'Int' ? BigInt(operand) : typeof operand === 'string' ? checkedText(operand, kind) : operand,
      ]);
    case 'near':
      return near(indexed.point as string, operand);
    case 'startsWith':
      if (Buffer.byteLength(operand) > MAX_PREFIX_BYTES) {
        throw fixedLimit(`The size in bytes of "startsWith" for "${column.field}"`, 'startsWith', MAX_PREFIX_BYTES);
      }
      return operand === '' ? exists(fieldName) : { type: 'PREFIX_QUERY', query: { fieldName, prefix: operand } };
    case 'contains':
      if (/[*?\\]/.test(operand) || [...operand].length > MAX_CONTAINED_CHARACTERS) {
        throw badInput(
          `In a search, "contains" for "${column.field}" takes ${MAX_CONTAINED_CHARACTERS} characters at most, ` +
            'and no *, ? or backslash.',
        );
      }
      return operand === ''
        ? exists(fieldName)
        : { type: 'WILDCARD_QUERY', query: { fieldName, value: `*${operand}*` } };
    default:
      return compare(condition, indexed.exact as NonNullable<IndexedColumn['exact']>);
  }
}

function compare(
  { kind, operand }: Condition,
  { name, dateUnit }: NonNullable<IndexedColumn['exact']>,
): QueryOrConstant {
  // A DATE field holds nanoseconds since 1970 in 63 bits. Tablestore may refuse to compare it with a time outside that
  // range.
  const canHold = (value: Value): boolean =>
    !dateUnit || ((value as bigint) >= 0n && (value as bigint) <= INT64_MAX / NANOSECONDS[dateUnit]);
  const equals = (values: readonly Value[]): QueryOrConstant => oneOf(name, values.filter(canHold));
  if (kind === 'in' || kind === 'eq') return equals(kind === 'in' ? operand : [operand]);
  if (kind === 'neq') return allOf([exists(name), not(equals([operand]))]);
  const isAbove = kind.startsWith('gt');
  if (canHold(operand)) return beyond(name, operand, isAbove, kind.endsWith('e'));
  return isAbove === (operand as bigint) < 0n && exists(name);
}

function near(fieldName: string, { latitude, longitude, meters }: Circle): Query {
  if (Math.abs(latitude) > 90 || Math.abs(longitude) > 180 || meters <= 0) {
    throw badInput('"near" takes a latitude within ±90, a longitude within ±180, and more than 0 meters.');
  }
  const centerPoint = [latitude, longitude].map((degrees) => degrees.toFixed(9)).join();
  return { type: 'GEO_DISTANCE_QUERY', query: { fieldName, centerPoint, distance: meters } };
}
