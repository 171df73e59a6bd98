// Builds search queries. Tablestore may refuse an empty query, so conditions that are always true or false become
// booleans.
import { GatewayError } from '../../errors.js';
import { MAX_SEARCH_TERMS } from '../../protocol/limits.js';
import type { Query } from '../../protocol/search.js';
import type { Value } from '../../protocol/values.js';

/** A query, or true if every row matches, or false if no row matches. */
export type QueryOrConstant = Query | boolean;

export const MATCH_ALL: Query = { type: 'MATCH_ALL_QUERY', query: {} };

const isQuery = (condition: QueryOrConstant): condition is Query => typeof condition === 'object';

export function allOf(conditions: readonly QueryOrConstant[]): QueryOrConstant {
  if (conditions.includes(false)) return false;
  const filterQueries = conditions.filter(isQuery);
  return filterQueries.length > 1 ? { type: 'BOOL_QUERY', query: { filterQueries } } : (filterQueries[0] ?? true);
}

export function anyOf(conditions: readonly QueryOrConstant[]): QueryOrConstant {
  if (conditions.includes(true)) return true;
  const shouldQueries = conditions.filter(isQuery);
  if (shouldQueries.length < 2) return shouldQueries[0] ?? false;
  return { type: 'BOOL_QUERY', query: { shouldQueries, minimumShouldMatch: 1 } };
}

export function not(condition: QueryOrConstant): QueryOrConstant {
  return isQuery(condition)
    ? { type: 'BOOL_QUERY', query: { mustNotQueries: [condition], filterQueries: [MATCH_ALL] } }
    : !condition;
}

/** Gives scores to the rows that `matches` finds, and can narrow them further. */
export type Ranking = (matches: Query) => Query;

/** Keeps the matches that `scored` finds too. Only `scored` affects their scores. */
export const scoredBy =
  (scored: Query): Ranking =>
  (matches) => ({ type: 'BOOL_QUERY', query: { mustQueries: [scored], filterQueries: [matches] } });

/** Keeps all the matches. The score of each is the sum of its scores under those of `shouldQueries` that find it. */
export const boostedBy =
  (shouldQueries: readonly Query[]): Ranking =>
  (matches) => ({ type: 'BOOL_QUERY', query: { filterQueries: [matches], shouldQueries, minimumShouldMatch: 0 } });

export const exists = (fieldName: string): Query => ({ type: 'EXISTS_QUERY', query: { fieldName } });

export function oneOf(fieldName: string, values: readonly Value[]): QueryOrConstant {
  if (values.length === 1) return { type: 'TERM_QUERY', query: { fieldName, term: values[0] as Value } };
  const queries: Query[] = [];
  for (let at = 0; at < values.length; at += MAX_SEARCH_TERMS) {
    queries.push({ type: 'TERMS_QUERY', query: { fieldName, terms: values.slice(at, at + MAX_SEARCH_TERMS) } });
  }
  return anyOf(queries);
}

/** Matches the rows whose field is above `value` if `isAbove` is true, and below `value` otherwise. */
export function beyond(fieldName: string, value: Value, isAbove: boolean, orEqual = false): QueryOrConstant {
  if (typeof value === 'boolean') {
    const others = [false, true].filter((other) => (other === value ? orEqual : other === isAbove));
    return anyOf(others.map((other) => oneOf(fieldName, [other])));
  }
  const bound = isAbove ? { rangeFrom: value, includeLower: orEqual } : { rangeTo: value, includeUpper: orEqual };
  return { type: 'RANGE_QUERY', query: { fieldName, ...bound } };
}

export function countQueries({ type, query }: Query): number {
  if (type === 'CONST_SCORE_QUERY' || type === 'KNN_VECTOR_QUERY') return 1 + countQueries(query.filter ?? MATCH_ALL);
  if (type !== 'BOOL_QUERY') return 1;
  const { mustQueries = [], mustNotQueries = [], filterQueries = [], shouldQueries = [] } = query;
  const inner = [...mustQueries, ...mustNotQueries, ...filterQueries, ...shouldQueries];
  return inner.reduce((count, one) => count + countQueries(one), 1);
}

/** The error for a limit that no setting can change. */
export function fixedLimit(what: string, limit: string, max: number, advice = ''): GatewayError {
  return new GatewayError('LIMIT_EXCEEDED', `${what} is over the fixed limit of ${max}. ${advice}`.trim(), {
    limit,
    max,
  });
}
