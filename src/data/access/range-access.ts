import { isDeepStrictEqual } from 'node:util';
import { pinnedColumns } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Source } from '../../catalog/model.js';
import { forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import { fitsTemplates } from '../keys/derive.js';
import { combinations, isRestrictedBy, knownValues, type Restriction, restrictTo } from '../keys/known-values.js';
import { type MaybePromise, whenReady } from '../maybe-promise.js';
import type { RangeQuery } from '../range/range-query.js';
import { type Run, uniteRuns } from '../range/run.js';
import type { Condition } from '../rows/filter.js';
import { columnsOfFilter } from '../rows/filter.js';
import type { Work } from '../spending/work.js';
import { allowsEveryRow, columnsOfGrant, type Grant, refuses } from './grants.js';
import { type AllowedRange, RangeReader } from './range-reader.js';
import { type RestrictedColumns, ruleColumnsOf, type TableAccess, unreadableColumnError } from './table-access.js';

/** A set of rows that the caller may read in full, described by the values of their key fields. */
type Partition = readonly Restriction[];

const pinnedBy = ({ source, named }: RangeQuery, fixed: Partition): Set<Column> =>
  pinnedColumns(source.key, isRestrictedBy([...named, ...fixed]));

/** What the arguments of a read show about its rows, before any row is read. */
interface Scope {
  /** The values that the caller gave with `eq` or `in`. */
  readonly named: Partition;
  /** The columns whose values are certain to be among those in `fixed` and `named`. */
  pinnedBy(fixed: Partition): ReadonlySet<Column>;
}

const scopeOf = (query: RangeQuery): Scope => ({ named: query.named, pinnedBy: (fixed) => pinnedBy(query, fixed) });

/**
 * Whether the key range alone can enforce the grant, so that no row needs a check. `on` holds the values that a
 * relation joins on.
 */
export function canEnforce(grant: Grant, query: RangeQuery, on: Partition): boolean {
  if (allowsEveryRow(grant)) return true;
  const pinned = pinnedBy(query, [...on, ...grant.restrictions]);
  return columnsOfGrant(grant).every((column) => pinned.has(column)) && claimsFitKey(grant, query, on);
}

/**
 * Whether the grant's claim values are valid in the key's templates. A column that `on` fixes is skipped: the claim is
 * only compared with that value, and a long list must not be checked again for each parent row.
 */
function claimsFitKey({ restrictions }: Grant, { source: { key, keyFields } }: RangeQuery, on: Partition): boolean {
  const canBeInKey = ({ column, parts }: Restriction): boolean =>
    isRestrictedBy(on)(column) || [...parts].every((part) => fitsTemplates(key, column, part));
  return keyFields === key || restrictions.every(canBeInKey);
}

/**
 * Opens a reader for the runs that the caller's grants allow in a range. Null if the claims rule out the values in
 * `on`.
 */
export function openRange(
  work: Work,
  query: RangeQuery,
  on: Partition,
  access: TableAccess,
): MaybePromise<RangeReader | null> {
  const { source } = query;
  if (access.isUnrestricted && source.keyFields === source.key) {
    const [runs, order] = [query.runsWithin(on), query.mergeOrderWithin([on])];
    return new RangeReader(work, query, access, {
      runs,
      order,
      fixed: on,
      unreadable: [],
      verdicts: [],
      isNarrowedByVia: false,
    });
  }
  const grants = access.grants.filter((grant) => canEnforce(grant, query, on));
  if (grants.length === 0) throw noRuleFits(access.grants, query, on);
  if (refusesAnyValue(grants, on)) return null;
  const partitions = grants.map(({ restrictions }) => [...on, ...restrictions]);
  // This also enforces the limit on the number of runs, before `via` expands any list or reads any row.
  const runs = partitions.map((fixed) => query.runsWithin(fixed));
  if (refusesAnyValue(grants, query.named)) throw forbidden('"key" names rows that you may not read.');
  const fixed = partitions.length === 1 ? (partitions[0] as Partition) : on;

  const hasVia = grants.some(({ via }) => via);
  const allowed = hasVia ? allowedPartitions(work, query.named, on, access.withGrants(grants)) : partitions;
  return whenReady(allowed, (allowed) =>
    whenReady(
      access.restricted.length > 0 ? unreadableColumns(work, scopeOf(query), allowed, access) : ALL_READABLE,
      ({ unreadable, verdicts }: ColumnVerdicts) => {
        const narrowed = query.narrowed(residualConditions(query, allowed, on), unreadable);
        const refusal = unreadable.length > 0 && unreadableColumnError(testedColumns(narrowed), unreadable);
        if (refusal) throw refusal;
        const united = unite(hasVia ? allowed.map((partition) => query.runsWithin(partition)) : runs);
        const isNarrowedByVia = hasVia && !isDeepStrictEqual(united, unite(runs));
        const order = query.mergeOrderWithin(partitions);
        return new RangeReader(work, narrowed, access, {
          runs: united,
          order,
          fixed,
          unreadable,
          verdicts,
          isNarrowedByVia,
        });
      },
    ),
  );
}

const unite = (lists: readonly Run[][]): Run[] => (lists.length === 1 ? (lists[0] as Run[]) : uniteRuns(lists.flat()));

/** Whether the caller's claims rule out at least one combination of the named values. */
function refusesAnyValue(grants: readonly Grant[], named: Partition): boolean {
  const tested = grants.flatMap(({ restrictions }) => restrictions.map(({ column }) => column));
  const columns = [...new Set(tested)].filter(isRestrictedBy(named));
  if (columns.length === 0) return false;
  for (const parts of combinations(columns, named)) {
    if (grants.every((grant) => refuses(grant, knownValues(columns, parts)))) return true;
  }
  return false;
}

/** The partitions that the grants allow, without the values that `via` refuses. */
export async function allowedPartitions(
  work: Work,
  named: Partition,
  on: Partition,
  access: TableAccess,
): Promise<Partition[]> {
  const checks = access.grants.flatMap((grant) => {
    const fixed = [...on, ...grant.restrictions];
    const viaOnly = { ...grant, restrictions: [] };
    const columns = [...new Set(grant.via?.relation.ours)];
    return [...combinations(columns, [...named, ...fixed])].map(async (parts) => {
      const known = knownValues(columns, parts);
      const passes = await Promise.resolve(access.permissions.passes(work, [viaOnly], known)).catch(async (error) => {
        // A check that fails does no harm if another rule allows the same rows.
        if (await access.permissions.passes(work, access.grants, known)) return false;
        throw error;
      });
      // The single values come first, so that a claim's long list is not copied for each of them.
      return passes ? [[...restrictTo(columns, parts), ...fixed]] : [];
    });
  });
  return (await Promise.all(checks)).flat();
}

type ColumnVerdicts = Pick<AllowedRange, 'unreadable' | 'verdicts'>;
const ALL_READABLE: ColumnVerdicts = { unreadable: [], verdicts: [] };

/** Finds the restricted columns that the caller may not read in every row of the partitions. */
export async function unreadableColumns(
  work: Work,
  query: Scope,
  partitions: readonly Partition[],
  access: TableAccess,
): Promise<ColumnVerdicts> {
  const verdictsOf = async ({ grants }: RestrictedColumns): Promise<boolean[]> => {
    const verdicts = partitions.flatMap((fixed) => {
      const pinned = query.pinnedBy(fixed);
      const columns = [...new Set(ruleColumnsOf(grants))].filter((column) => pinned.has(column));
      const values = [...combinations(columns, [...query.named, ...fixed])];
      return values.map((parts) => access.permissions.passes(work, grants, knownValues(columns, parts)));
    });
    return grants.length > 0 ? Promise.all(verdicts) : [false];
  };
  const verdicts = await Promise.all(access.restricted.map(verdictsOf));
  const unreadable = access.restricted.flatMap(({ columns }, at) => (verdicts[at]?.includes(false) ? columns : []));
  return { unreadable, verdicts };
}

function testedColumns({ filter, source }: RangeQuery): Column[] {
  return [...columnsOfFilter(filter), ...(source.kind === 'table' ? [] : source.key)];
}

/**
 * The conditions that the runs cannot enforce. Different values can share a hash or a bucket, so each row must be
 * tested for the source values that `key` and `on` require.
 */
function residualConditions(query: RangeQuery, partitions: readonly Partition[], on: Partition): Condition[] {
  if (query.source.keyFields === query.source.key) return [];
  const pinned = partitions.map((fixed) => pinnedBy(query, fixed));
  return [...query.named, ...on]
    .filter(({ column }) => !pinned.every((columns) => columns.has(column)))
    .map(({ column, parts }) => ({ kind: 'in', column, operand: [...parts].map(valueOfPart) }) as Condition);
}

/** The error for a range on which no grant can be enforced, with advice on what to ask for instead. */
function noRuleFits(grants: readonly Grant[], query: RangeQuery, on: Partition): Error {
  const { keyFields, names } = query.source;
  const alternatives = grants.flatMap((grant) => {
    const isGiven = isRestrictedBy([...query.named, ...on, ...grant.restrictions]);
    const needed = keyFields.slice(
      0,
      Math.max(...columnsOfGrant(grant).map((one) => keyFields.indexOf(one as KeyColumn))) + 1,
    );
    const missing = needed.filter((column) => !isGiven(column));
    const wouldBeEnforced = canEnforce(grant, query, [...on, ...restrictTo(missing, [])]);
    return wouldBeEnforced ? [missing.map(({ field }) => `"${field}"`).join(' and ')] : [];
  });
  const { table } = query.source;
  const beginsWithClaim = ({ keyFields: [first] }: Source): boolean =>
    grants.some(({ restrictions }) => restrictions[0]?.column === first);
  const others = table.isRoot ? table.sources.filter((other) => other !== query.source && beginsWithClaim(other)) : [];
  const advice = grants.some((grant) => !claimsFitKey(grant, query, on))
    ? 'A claim of your token cannot be part of its key.'
    : alternatives.length > 0
      ? `Give ${[...new Set(alternatives)].join(', or ')} in "key", with "eq" or "in".`
      : `Read them by key${others.map(({ names }) => `, or through "${names.field}"`).join('')}.`;
  return forbidden(`"${names.field}" cannot be narrowed to the rows that you may read. ${advice}`);
}
