import type { Column, SearchIndex } from '../../catalog/model.js';
import { forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import { MAX_WILDCARD_CHARACTERS } from '../../protocol/limits.js';
import type { Value } from '../../protocol/values.js';
import { combinations, isRestrictedBy, type Restriction, valueOfColumn } from '../keys/known-values.js';
import { restrictionOfCondition } from '../rows/filter.js';
import { allOf, anyOf, fixedLimit, oneOf, type QueryOrConstant } from '../search/queries.js';
import type { Work } from '../spending/work.js';
import { columnsOfGrant, type Grant } from './grants.js';
import { allowedPartitions, unreadableColumns } from './range-access.js';
import { type IndexQuery, requiredConditionsOf, SearchReader } from './search-reader.js';
import type { TableAccess } from './table-access.js';

const MAX_VIA_CHECKS = 100;
const MAX_TRIED_COMBINATIONS = 1000;

/**
 * Whether the index stores the column unchanged as a KEYWORD, LONG or BOOLEAN field, so that a query can enforce a rule on it
 * exactly.
 */
function isTestable(column: Column, index: SearchIndex): boolean {
  const { exact } = index.columns.get(column) ?? {};
  return exact?.name === column.name && !exact.dateUnit && ['STRING', 'INTEGER', 'BOOLEAN'].includes(column.type);
}

/**
 * An index may store invalid UTF-8 as U+FFFD. A value that contains U+FFFD could therefore match another user's rows.
 */
const isExact = ({ parts }: Restriction): boolean =>
  ![...parts].some((part) => `${valueOfPart(part)}`.includes('\ufffd'));

/**
 * Opens a reader for the matches that the caller may read. Only the grants that a search query can express are used.
 */
export async function openSearch(work: Work, query: IndexQuery, given: TableAccess): Promise<SearchReader> {
  const { index } = query;
  const named = requiredConditionsOf(query)
    .filter(({ column }) => isTestable(column, index))
    .flatMap((condition) => restrictionOfCondition(condition) ?? [])
    .filter(isExact);
  const unfixed = (grant: Grant): Column[] =>
    columnsOfGrant(grant).filter((column) => !isRestrictedBy([...named, ...grant.restrictions])(column));
  const exact = given.grants.filter(({ restrictions }) => restrictions.every(isExact));
  if (exact.length === 0) throw forbidden('A search index cannot test a claim that holds U+FFFD.');
  const testable = exact.filter((grant) => columnsOfGrant(grant).every((column) => isTestable(column, index)));
  const grants = testable.filter((grant) => unfixed(grant).length === 0);
  if (grants.length === 0) throw noRuleFits(index, testable.map(unfixed));
  checkViaCount(grants, named);

  const access = given.withGrants(grants);
  const partitions = grants.some(({ via }) => via)
    ? await allowedPartitions(work, named, [], access)
    : grants.map(({ restrictions }) => restrictions);
  const ruleColumns = access.ruleColumnsFor();
  const pinnedBy = (fixed: readonly Restriction[]): Set<Column> =>
    columnsToEnumerate(ruleColumns, [...named, ...fixed]);
  const { unreadable } = await unreadableColumns(work, { named, pinnedBy }, partitions, access);
  const ofKind = index.table.key.filter((column) => isTestable(column, index)).map(queryOfFixedText);
  const rows = allOf([anyOf(partitions.map(queryOfPartition)), ...ofKind]);
  return new SearchReader(work, query, { access, rows, unreadable });
}

/** Matches the rows whose key column has its template's fixed text, as far as a query can say that. */
function queryOfFixedText({ name: fieldName, template }: Column): QueryOrConstant {
  if (!template) return true;
  const { start, placeholders } = template;
  const later = placeholders.map(({ following }) => following);
  const value = [start, ...later].join('*');
  const fitsWildcard = [...value].length <= MAX_WILDCARD_CHARACTERS && !/[*?\\]/.test(start + later.join(''));
  if (fitsWildcard && later.some(Boolean)) return { type: 'WILDCARD_QUERY', query: { fieldName, value } };
  return start === '' || { type: 'PREFIX_QUERY', query: { fieldName, prefix: start } };
}

function queryOfPartition(restrictions: readonly Restriction[]): QueryOrConstant {
  const columns = [...new Set(restrictions.map(({ column }) => column))];
  const valuesOf = (column: Column): Value[] =>
    Array.from(combinations([column], restrictions), ([part]) => valueOfColumn(column, part as string) as Value);
  return allOf(columns.map((column) => oneOf(column.name, valuesOf(column))));
}

/**
 * The columns whose values are known, as many as fit within the limit on combinations. A column rule that needs one of
 * the other columns counts as failed.
 */
function columnsToEnumerate(columns: readonly Column[], restrictions: readonly Restriction[]): Set<Column> {
  const pinned = new Set<Column>();
  let count = 1;
  for (const { column, parts } of restrictions.toSorted((a, b) => a.parts.size - b.parts.size)) {
    if (!columns.includes(column) || pinned.has(column)) continue;
    if (count > 1 && count * parts.size > MAX_TRIED_COMBINATIONS) break;
    count *= Math.max(1, parts.size);
    pinned.add(column);
  }
  return pinned;
}

function checkViaCount(grants: readonly Grant[], named: readonly Restriction[]): void {
  let count = 0;
  for (const { via, restrictions } of grants) {
    for (const _ of via ? combinations([...new Set(via.relation.ours)], [...named, ...restrictions]) : []) {
      if (++count <= MAX_VIA_CHECKS) continue;
      throw fixedLimit('The number of values in "filter" whose access must be looked up', 'via', MAX_VIA_CHECKS);
    }
  }
}

function noRuleFits({ names }: SearchIndex, unfixed: readonly Column[][]): Error {
  const ways = unfixed
    .filter((columns) => columns.every(({ field }) => field))
    .map((columns) => columns.map(({ field }) => `"${field}"`).join(' and '));
  const advice =
    ways.length > 0
      ? `Give ${[...new Set(ways)].join(', or ')} in "filter", with "eq" or "in", outside "or" and "not".`
      : 'Its index lacks a column that the access rules need, as a KEYWORD, LONG or BOOLEAN field.';
  return forbidden(`"${names.query}" cannot be narrowed to the rows that you may read. ${advice}`);
}
