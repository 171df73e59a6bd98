import type { Column, Mutation, Table } from '../../catalog/model.js';
import { forbidden, type GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { RawText, type Value } from '../../protocol/values.js';
import { allowsEveryRow, columnsOfGrant, type Grant, refuses } from '../access/grants.js';
import { type Permissions, ruleValuesOf } from '../access/permissions.js';
import { restrictedColumnsOf, ruleColumnsOf } from '../access/table-access.js';
import { valuesInKey } from '../keys/derive.js';
import { type KnownValues, valueOfColumn } from '../keys/known-values.js';
import { loaderOf } from '../rows/batch-get.js';
import type { Condition, Filter } from '../rows/filter.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Work } from '../spending/work.js';
import type { RowChange } from './row-change.js';

// With more claim values than this, the write's own condition might not fit into Tablestore's limit of 32 filter nodes.
const MAX_CLAIM_VALUES_IN_CONDITION = 6;

const ALWAYS: Filter = { kind: 'and', terms: [] };
const NEVER: Filter = { kind: 'or', terms: [] };

export const writeForbidden = ({ name }: Mutation): GatewayError =>
  forbidden(`"${name}" may not write that row for you.`);

/** The row must pass at least one of the grants. Otherwise the write fails with `error`. */
interface Requirement {
  readonly grants: readonly Grant[];
  readonly error: () => GatewayError;
}

/** Applies the access rules to the existing row that an update or a delete targets. */
export class RowAccess {
  private readonly table: Table;
  private readonly position: Position;
  private readonly inKey: KnownValues;
  /**
   * The key fields that the key holds only as a hash. Hashes can collide, so the row's attributes must match these
   * fields too.
   */
  private readonly outsideKey: readonly Column[];
  private readonly applicable: readonly Grant[];
  private readonly requirements: Requirement[] = [];
  /** True if a failed condition can only mean that the row is missing or belongs to another user. */
  onlyTestsOwner: boolean;

  /** Throws FORBIDDEN if the claims alone refuse the write. */
  constructor(
    private readonly work: Work,
    private readonly permissions: Permissions,
    private readonly mutation: Mutation,
    private readonly change: RowChange,
    grants: readonly Grant[],
  ) {
    const { table } = mutation;
    this.table = table;
    this.position = change.position as Position;
    this.inKey = valuesInKey(table, this.position);
    this.outsideKey = table.keyFields.filter((column) => !table.inKey.has(column));
    const named: KnownValues = (column) =>
      this.outsideKey.includes(column) ? change.known(column) : this.inKey(column);
    this.applicable = grants.filter((grant) => !refuses(grant, named));
    if (this.applicable.length === 0) throw writeForbidden(mutation);

    const isChanged = (column: Column): boolean =>
      !table.inKey.has(column) && (change.values.has(column) || change.increments.has(column));
    const stillAllowing = this.applicable.filter(({ restrictions }) =>
      restrictions.every(
        ({ column, parts, isMatch }) => isMatch || !isChanged(column) || parts.has(change.known(column) as Position),
      ),
    );
    const movesOutError = (): GatewayError =>
      forbidden(`"${mutation.name}" may not change a row so that your access rule no longer allows it.`);
    if (stillAllowing.length === 0) throw movesOutError();
    this.onlyTestsOwner = stillAllowing.length === this.applicable.length;
    this.requirements.push({
      grants: stillAllowing,
      error: this.onlyTestsOwner ? () => writeForbidden(mutation) : movesOutError,
    });
  }

  /**
   * Requires read access to the row and to the `tested` columns, because the write's outcome reveals something about
   * them.
   */
  async requireReading(tested: readonly Column[], what: string): Promise<void> {
    const { permissions, table } = this;
    const error = (): GatewayError => forbidden(`${what} tests a row or a column that you may not read.`);
    this.onlyTestsOwner = false;
    const restricted = restrictedColumnsOf(permissions, table).filter(({ columns }) =>
      columns.some((one) => tested.includes(one)),
    );
    for (const { grants } of [{ grants: await permissions.toRead(this.work, table) }, ...restricted])
      this.requirements.push({ grants, error });
  }

  /**
   * The condition that Tablestore must test atomically with the write. Throws FORBIDDEN if the key is enough to refuse
   * the write.
   */
  async condition(): Promise<Filter> {
    const terms = await Promise.all(this.requirements.map((requirement) => this.conditionFor(requirement)));
    for (const column of this.outsideKey) {
      const same = equalTo(column, [this.change.known(column) as Position]);
      terms.push(
        this.mutation.upsert ? { kind: 'or', terms: [same, { kind: 'isNull', column, operand: true }] } : same,
      );
    }
    return { kind: 'and', terms };
  }

  /**
   * Reads the row to explain a failed condition. Returns 'missing' if the row does not exist or belongs to another
   * user, an error if another access requirement failed, and otherwise undefined.
   */
  async explain(): Promise<GatewayError | 'missing' | undefined> {
    const { permissions, work } = this;
    const known = await this.readRow([...this.applicable, ...this.requirements.flatMap(({ grants }) => grants)]);
    const isNamed = known && this.outsideKey.every((column) => known(column) === this.change.known(column));
    if (!isNamed || !(await permissions.passes(work, this.applicable, known))) return 'missing';
    for (const { grants, error } of this.requirements)
      if (!(await permissions.passes(work, grants, known))) return error();
    return undefined;
  }

  private async conditionFor({ grants, error }: Requirement): Promise<Filter> {
    const { permissions, work } = this;
    if (grants.some(allowsEveryRow)) return ALWAYS;
    const split = grants.map((grant) => splitGrant(grant, this.table));
    const verdicts = await Promise.all(split.map(({ onKey }) => permissions.passes(work, [onKey], this.inKey)));
    const remaining = split.filter((_, at) => verdicts[at]).map(({ onRow }) => onRow);
    if (remaining.length === 0) throw error();
    if (remaining.some((grant) => columnsOfGrant(grant).length === 0)) return ALWAYS;

    const claimValues = remaining
      .flatMap(({ restrictions }) => restrictions)
      .reduce((sum, { parts }) => sum + parts.size, 0);
    const isPlain = (grant: Grant): boolean => !grant.via && !columnsOfGrant(grant).some(({ origin }) => origin);
    if (claimValues <= MAX_CLAIM_VALUES_IN_CONDITION && remaining.every(isPlain)) {
      const terms = remaining.map(
        ({ restrictions }): Filter => ({
          kind: 'and',
          terms: restrictions.map(({ column, parts }) => equalTo(column, parts)),
        }),
      );
      return { kind: 'or', terms };
    }
    // Tablestore cannot test these rules. So the gateway reads and checks the row, and the write requires the checked
    // values to be unchanged.
    const known = await this.readRow(remaining);
    for (const grant of known ? remaining : []) {
      if (!(await permissions.passes(work, [grant], known as KnownValues))) continue;
      return {
        kind: 'and',
        terms: storedColumnsOf(grant).map((column) => equalTo(column, [known?.(column) as Position])),
      };
    }
    return NEVER;
  }

  private async readRow(grants: readonly Grant[]): Promise<KnownValues | undefined> {
    const columns = [...this.outsideKey, ...ruleColumnsOf(grants), ...grants.flatMap(storedColumnsOf)];
    const request = { position: this.position, projection: withColumns(KEY_ONLY, columns) };
    const row = await loaderOf(this.work, this.table).load(request);
    return row ? ruleValuesOf(this.work, row, columns) : undefined;
  }
}

const storedColumnsOf = (grant: Grant): Column[] => columnsOfGrant(grant).map((column) => column.origin ?? column);

function splitGrant({ restrictions, via }: Grant, { inKey }: Table): Record<'onKey' | 'onRow', Grant> {
  const leadsFromKey = via?.relation.ours.every((column) => inKey.has(column));
  return {
    onKey: {
      restrictions: restrictions.filter(({ column }) => inKey.has(column)),
      via: leadsFromKey ? via : undefined,
    },
    onRow: {
      restrictions: restrictions.filter(({ column }) => !inKey.has(column)),
      via: leadsFromKey ? undefined : via,
    },
  };
}

function equalTo(column: Column, parts: Iterable<Position>): Condition {
  const operand = [...parts].map((part) => valueOfColumn(column, part)).filter((value) => !(value instanceof RawText));
  return { kind: 'in', column, operand: operand as Value[] };
}
