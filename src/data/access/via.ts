import type { Column, Relation, Source, Via } from '../../catalog/model.js';
import { GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { MAX_BATCH_GET_ROWS } from '../../protocol/limits.js';
import { combinations, isRestrictedBy, type KnownValues, restrictTo } from '../keys/known-values.js';
import { RangeQuery } from '../range/range-query.js';
import { convertPart } from '../rows/column-values.js';
import { KEY_ONLY } from '../rows/projection.js';
import type { Work } from '../spending/work.js';
import type { Grant } from './grants.js';
import { KeyReader } from './key-reader.js';
import type { Permissions } from './permissions.js';
import { fits, openRange } from './range-access.js';

/** The values that a relation's rows have in `theirs`, for a row with these values. */
export function relatedParts({ ours, theirs }: Relation, known: KnownValues): (Position | undefined)[] {
  return ours.map((column, at) => convertPart(known(column), column, theirs[at] as Column));
}

/** Whether the relation leads from these values to a row that passes the rules behind `via`. */
export async function leadsToRow(
  permissions: Permissions,
  work: Work,
  { relation, where }: Via,
  parts: readonly (Position | undefined)[],
): Promise<boolean> {
  const { table, theirs } = relation;
  const on = restrictTo(theirs, parts);
  const by = [...new Set([...theirs, ...table.keyFields])];

  const findByKey = async (grant: Grant): Promise<boolean> => {
    const reader = new KeyReader(work, { table, by, projection: KEY_ONLY }, { permissions, grants: [grant] });
    // A list claim makes many keys. They go a call's worth at a time, so the first row found or the budget ends them.
    let reads: ReturnType<KeyReader['read']>[] = [];
    const isFound = async (): Promise<boolean> => (await Promise.all(reads)).some((row) => row !== null);
    for (const values of combinations(by, [...on, ...grant.restrictions])) {
      if (reads.push(reader.read(values)) < MAX_BATCH_GET_ROWS) continue;
      if (await isFound()) return true;
      reads = [];
    }
    return isFound();
  };
  // A role gives many rows of the other table and names none, so any one under the relation will do.
  const findInRange = async (grant: Grant): Promise<boolean> => {
    const query = new RangeQuery((relation as { source: Source }).source, { key: [] });
    const range = fits(grant, query, on) && (await openRange(work, query, on, { permissions, grants: [grant] }));
    return !!range && range.hasRows();
  };
  const hasWholeKey = ({ restrictions }: Grant): boolean => by.every(isRestrictedBy([...on, ...restrictions]));

  const grants = where ? permissions.grantsOf(where) : await readingGrants(permissions, work, relation);
  const found = await Promise.all(grants.map((grant) => (hasWholeKey(grant) ? findByKey(grant) : findInRange(grant))));
  return found.includes(true);
}

async function readingGrants(permissions: Permissions, work: Work, { table }: Relation): Promise<readonly Grant[]> {
  try {
    return await permissions.toRead(work, table);
  } catch (error) {
    if (error instanceof GatewayError && error.extensions.code === 'FORBIDDEN') return [];
    throw error;
  }
}
