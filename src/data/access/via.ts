import { pinnedColumns } from '../../catalog/key-fields.js';
import type { Relation, Source, Via } from '../../catalog/model.js';
import { GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { MAX_BATCH_GET_ROWS } from '../../protocol/limits.js';
import { combinations, isRestrictedBy, knownValues, restrictTo } from '../keys/known-values.js';
import { someTrue } from '../maybe-promise.js';
import { RangeQuery } from '../range/range-query.js';
import { walkPages } from '../range/walk.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Work } from '../spending/work.js';
import { EVERY_ROW, type Grant } from './grants.js';
import { KeyReader } from './key-reader.js';
import type { Permissions } from './permissions.js';
import { canEnforce, openRange } from './range-access.js';
import { TableAccess } from './table-access.js';

const MAX_INDEX_ROWS = 100;

function tooManyRows(): GatewayError {
  const message = `An access rule found more than ${MAX_INDEX_ROWS} rows to test. Its index needs the column of the claim in its key.`;
  return new GatewayError('LIMIT_EXCEEDED', message, { limit: 'via', max: MAX_INDEX_ROWS });
}

/** Whether the relation of `via` leads from these values to a row that passes the rules of `via`. */
export async function leadsToRow(
  permissions: Permissions,
  work: Work,
  via: Via,
  parts: readonly (Position | undefined)[],
): Promise<boolean> {
  const { relation, where } = via;
  const { table, theirs } = relation;
  const on = restrictTo(theirs, parts);
  const by = [...new Set([...theirs, ...table.keyFields])];

  // The caller need not be allowed to read the related row. So its column rules do not apply, and its true cost is not
  // shown.
  const accessUnder = (grant: Grant): TableAccess => new TableAccess(permissions, table, [grant], [], false);

  const readerUnder = (grant: Grant): KeyReader =>
    new KeyReader(work, { table, by, projection: KEY_ONLY }, accessUnder(grant));
  const findByKey = async (grant: Grant): Promise<boolean> => {
    const reader = readerUnder(grant);
    // A claim with a list of values makes many keys. They are read one batch at a time, so that reading stops once a
    // row is found.
    let reads: ReturnType<KeyReader['read']>[] = [];
    const isFound = async (): Promise<boolean> => (await Promise.all(reads)).some((row) => row !== null);
    for (const values of combinations(by, [...on, ...grant.restrictions])) {
      if (reads.push(reader.read(values)) < MAX_BATCH_GET_ROWS) continue;
      if (await isFound()) return true;
      reads = [];
    }
    return isFound();
  };
  // A grant that does not fix the whole key, such as a role, is satisfied by any row that the relation leads to.
  const findInRange = async (grant: Grant): Promise<boolean> => {
    const query = new RangeQuery((relation as { source: Source }).source, { key: [] });
    if (query.source.kind !== 'table') return findInIndex(grant, query);
    const range = canEnforce(grant, query, on) && (await openRange(work, query, on, accessUnder(grant)));
    return !!range && range.hasRows();
  };
  // An index lags behind its table, so it only suggests keys. The rule and the relation are tested on the table's rows.
  const findInIndex = async (grant: Grant, query: RangeQuery): Promise<boolean> => {
    const reader = readerUnder(grant);
    const pinned = pinnedColumns(query.source.key, isRestrictedBy([...on, ...grant.restrictions]));
    const leading = grant.restrictions.filter(({ column }) => pinned.has(column));
    const range = await openRange(work, query, [...on, ...leading], accessUnder(EVERY_ROW));
    const given = knownValues(theirs, parts);
    let tried = 0;
    for await (const rows of range
      ? walkPages(range, { isForRule: true }, withColumns(KEY_ONLY, table.keyFields))
      : []) {
      const keys = rows
        .map((row) => by.map((column) => given(column) ?? row.partOf(column)))
        .filter((key): key is Position[] => !key.includes(undefined) && reader.allows(key as Position[]));
      const found = await Promise.all(keys.slice(0, MAX_INDEX_ROWS - tried).map((key) => reader.read(key)));
      const key = keys[found.findIndex((row) => row !== null)];
      if (key) return !!permissions.keysFoundBy(via).set(parts.join(''), key);
      tried += keys.length;
      if (tried > MAX_INDEX_ROWS) throw tooManyRows();
    }
    return false;
  };
  const hasWholeKey = ({ restrictions }: Grant): boolean => by.every(isRestrictedBy([...on, ...restrictions]));

  const grants = where ? permissions.grantsOf(where) : await readingGrants(permissions, work, relation);
  // A subscriber checks again and again. The row that passed last time can be read in a batch, and the index cannot.
  const isByIndex = relation.kind === 'many' && relation.source.kind !== 'table';
  const last = isByIndex && permissions.keysFoundBy(via).get(parts.join(''));
  if (last && (await someTrue(grants.map(async (grant) => (await readerUnder(grant).read(last)) !== null))))
    return true;
  return someTrue(grants.map((grant) => (hasWholeKey(grant) ? findByKey(grant) : findInRange(grant))));
}

async function readingGrants(permissions: Permissions, work: Work, { table }: Relation): Promise<readonly Grant[]> {
  try {
    return await permissions.toRead(work, table);
  } catch (error) {
    if (error instanceof GatewayError && error.extensions.code === 'FORBIDDEN') return [];
    throw error;
  }
}
