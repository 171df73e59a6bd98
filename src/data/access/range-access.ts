import { pinnedColumns } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Source } from '../../catalog/model.js';
import { forbidden } from '../../errors.js';
import { valueOfPart } from '../../protocol/key-order.js';
import { fitsTemplates } from '../keys/derive.js';
import { combinations, isRestrictedBy, knownValues, type Restriction, restrictTo } from '../keys/known-values.js';
import { type MaybePromise, whenReady } from '../maybe-promise.js';
import type { RangeQuery } from '../range/range-query.js';
import { uniteRuns } from '../range/run.js';
import { type Condition, conditionsOf } from '../rows/filter.js';
import type { Work } from '../spending/work.js';
import { columnsOfGrant, type Grant, givesEveryRow, refuses } from './grants.js';
import { RangeReader } from './range-reader.js';
import type { RestrictedColumns, TableAccess } from './table-access.js';
import { refusalOfColumns, ruleColumnsOf } from './table-access.js';

/** Values of key fields under which the caller may read every row. */
type Partition = readonly Restriction[];

const pinnedBy = ({ source, named }: RangeQuery, fixed: Partition): Set<Column> =>
  pinnedColumns(source.key, isRestrictedBy([...named, ...fixed]));

/** What a read says of the rows that it can give. */
interface Scope {
  /** The values that the caller names. */
  readonly named: Partition;
  /** The columns that can have no other values than these and the named ones. */
  pinnedBy(fixed: Partition): ReadonlySet<Column>;
}

const scopeOf = (query: RangeQuery): Scope => ({ named: query.named, pinnedBy: (fixed) => pinnedBy(query, fixed) });

/** Whether the fixed part of the key decides the grant, so that its rows are whole runs. `on` holds a relation's values. */
export function fits(grant: Grant, query: RangeQuery, on: Partition): boolean {
  if (givesEveryRow(grant)) return true;
  const pinned = pinnedBy(query, [...on, ...grant.restrictions]);
  return columnsOfGrant(grant).every((column) => pinned.has(column)) && hasFittingClaims(grant, query, on);
}

/** A claim on a column that `on` gives is only compared with it, so a long list is not walked for each parent row. */
function hasFittingClaims({ restrictions }: Grant, { source: { key, keyFields } }: RangeQuery, on: Partition): boolean {
  const canBeInKey = ({ column, parts }: Restriction): boolean =>
    isRestrictedBy(on)(column) || [...parts].every((part) => fitsTemplates(key, column, part));
  return keyFields === key || restrictions.every(canBeInKey);
}

/** The caller's part of a range: the runs of the grants that fit it. Null if `on` names another's rows. */
export function openRange(
  work: Work,
  query: RangeQuery,
  on: Partition,
  access: TableAccess,
): MaybePromise<RangeReader | null> {
  const grants = access.grants.filter((grant) => fits(grant, query, on));
  if (grants.length === 0) throw noRuleFits(access.grants, query, on);
  if (refusesSome(grants, on)) return null;
  const partitions = grants.map(({ restrictions }) => [...on, ...restrictions]);
  // This also checks the number of runs, before anything is listed or read for them.
  const runs = partitions.map((fixed) => query.runsWithin(fixed));
  if (refusesSome(grants, query.named)) throw forbidden('"key" names rows that you may not read.');
  const fixed = partitions.length === 1 ? (partitions[0] as Partition) : on;

  const hasVia = grants.some(({ via }) => via);
  const allowed = hasVia ? keepAllowed(work, query, on, access.withGrants(grants)) : partitions;
  return whenReady(allowed, (allowed) =>
    whenReady(
      access.restricted.length > 0 ? unreadableColumns(work, scopeOf(query), allowed, access) : [],
      (unreadable: readonly Column[]) => {
        const narrowed = query.narrowed(unenforced(query, allowed, on), unreadable);
        const refusal = unreadable.length > 0 && refusalOfColumns(testedColumns(narrowed), unreadable);
        if (refusal) throw refusal;
        const lists = hasVia ? allowed.map((partition) => query.runsWithin(partition)) : runs;
        const united = lists.length === 1 ? lists[0] : uniteRuns(lists.flat());
        const order = query.mergeOrderWithin(partitions);
        return new RangeReader(work, narrowed, access, { runs: united ?? [], order, fixed, unreadable });
      },
    ),
  );
}

/** Whether the claims alone refuse some combination of these values. */
function refusesSome(grants: readonly Grant[], named: Partition): boolean {
  const tested = grants.flatMap(({ restrictions }) => restrictions.map(({ column }) => column));
  const columns = [...new Set(tested)].filter(isRestrictedBy(named));
  if (columns.length === 0) return false;
  for (const parts of combinations(columns, named)) {
    if (grants.every((grant) => refuses(grant, knownValues(columns, parts)))) return true;
  }
  return false;
}

/** The partitions of the grants, less the values that `via` refuses. */
export async function keepAllowed(
  work: Work,
  query: Pick<Scope, 'named'>,
  on: Partition,
  access: TableAccess,
): Promise<Partition[]> {
  const checks = access.grants.flatMap((grant) => {
    const fixed = [...on, ...grant.restrictions];
    const columns = [...new Set(grant.via?.relation.ours)];
    return [...combinations(columns, [...query.named, ...fixed])].map(async (parts) => {
      const passes = await access.permissions.passes(
        work,
        [{ ...grant, restrictions: [] }],
        knownValues(columns, parts),
      );
      // The single values come first, so that a long list is never copied for each of them.
      return passes ? [[...restrictTo(columns, parts), ...fixed]] : [];
    });
  });
  return (await Promise.all(checks)).flat();
}

/** The restricted columns that the caller may not read in every row of the partitions. */
export async function unreadableColumns(
  work: Work,
  query: Scope,
  partitions: readonly Partition[],
  access: TableAccess,
): Promise<Column[]> {
  const holdsThroughout = async ({ grants }: RestrictedColumns): Promise<boolean> => {
    const verdicts = partitions.flatMap((fixed) => {
      const pinned = query.pinnedBy(fixed);
      const columns = [...new Set(ruleColumnsOf(grants))].filter((column) => pinned.has(column));
      const values = [...combinations(columns, [...query.named, ...fixed])];
      return values.map((parts) => access.permissions.passes(work, grants, knownValues(columns, parts)));
    });
    return grants.length > 0 && !(await Promise.all(verdicts)).includes(false);
  };
  const verdicts = await Promise.all(access.restricted.map(holdsThroughout));
  return access.restricted.flatMap(({ columns }, at) => (verdicts[at] ? [] : columns));
}

function testedColumns({ filter, source }: RangeQuery): Column[] {
  const filtered = filter ? conditionsOf(filter).map(({ column }) => column) : [];
  return source.kind === 'table' ? filtered : [...filtered, ...source.key];
}

/** A hash or a bucket is shared, so the values that `key` and `on` give its source must be tested on each row. */
function unenforced(query: RangeQuery, partitions: readonly Partition[], on: Partition): Condition[] {
  if (query.source.keyFields === query.source.key) return [];
  const pinned = partitions.map((fixed) => pinnedBy(query, fixed));
  return [...query.named, ...on]
    .filter(({ column }) => !pinned.every((columns) => columns.has(column)))
    .map(({ column, parts }) => ({ kind: 'in', column, operand: [...parts].map(valueOfPart) }) as Condition);
}

function noRuleFits(grants: readonly Grant[], query: RangeQuery, on: Partition): Error {
  const { keyFields, names } = query.source;
  const ways = grants.flatMap((grant) => {
    const isGiven = isRestrictedBy([...query.named, ...on, ...grant.restrictions]);
    const needed = keyFields.slice(
      0,
      Math.max(...columnsOfGrant(grant).map((one) => keyFields.indexOf(one as KeyColumn))) + 1,
    );
    const missing = needed.filter((column) => !isGiven(column));
    const wouldFit = fits(grant, query, [...on, ...restrictTo(missing, [])]);
    return wouldFit ? [missing.map(({ field }) => `"${field}"`).join(' and ')] : [];
  });
  const { table } = query.source;
  const beginsWithClaim = ({ keyFields: [first] }: Source): boolean =>
    grants.some(({ restrictions }) => restrictions[0]?.column === first);
  const others = table.isRoot ? table.sources.filter((other) => other !== query.source && beginsWithClaim(other)) : [];
  const advice = grants.some((grant) => !hasFittingClaims(grant, query, on))
    ? 'A claim of your token cannot be part of its key.'
    : ways.length > 0
      ? `Give ${[...new Set(ways)].join(', or ')} in "key", with "eq" or "in".`
      : `Read them by key${others.map(({ names }) => `, or through "${names.field}"`).join('')}.`;
  return forbidden(`"${names.field}" cannot be narrowed to the rows that you may read. ${advice}`);
}
