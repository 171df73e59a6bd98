import type { Column, Mutation, Table } from '../../catalog/model.js';
import { forbidden, type GatewayError } from '../../errors.js';
import { type Position, valueOfPart } from '../../protocol/key-order.js';
import { RawText, type Value } from '../../protocol/values.js';
import { columnsOfGrant, type Grant, givesEveryRow, refuses } from '../access/grants.js';
import type { Permissions } from '../access/permissions.js';
import { ruleValuesOf } from '../access/permissions.js';
import { restrictedColumnsOf } from '../access/table-access.js';
import { valuesInKey } from '../keys/derive.js';
import type { KnownValues } from '../keys/known-values.js';
import { loaderOf } from '../rows/batch-get.js';
import type { Condition, Filter } from '../rows/filter.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Work } from '../spending/work.js';
import type { RowChange } from './row-change.js';

// A longer list of a claim's values would crowd the write's own condition out of the service's 32 nodes.
const MAX_OWNERS_IN_CONDITION = 6;

const ALWAYS: Filter = { kind: 'and', terms: [] };
const NEVER: Filter = { kind: 'or', terms: [] };

export const notYours = ({ name }: Mutation): GatewayError => forbidden(`"${name}" may not write that row for you.`);

/** Grants of which the row must pass one, and the error if it passes none. */
interface Requirement {
  readonly grants: readonly Grant[];
  readonly error: () => GatewayError;
}

/** What the access rules ask of the existing row that one update or delete names. */
export class RowAccess {
  private readonly table: Table;
  private readonly position: Position;
  private readonly inKey: KnownValues;
  /** Key fields that only a hash holds. A row with another value of one is not the row that was named. */
  private readonly outsideKey: readonly Column[];
  private readonly own: readonly Grant[];
  private readonly requirements: Requirement[] = [];
  /** Whether a failed condition can only mean that the caller has no such row. */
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
    this.own = grants.filter((grant) => !refuses(grant, named));
    if (this.own.length === 0) throw notYours(mutation);

    const isChanged = (column: Column): boolean =>
      !table.inKey.has(column) && (change.values.has(column) || change.increments.has(column));
    const staying = this.own.filter(({ restrictions }) =>
      restrictions.every(({ column, parts }) => !isChanged(column) || parts.has(change.known(column) as Position)),
    );
    const movesOut = (): GatewayError =>
      forbidden(`"${mutation.name}" may not move a row out of the rule that gives it to you.`);
    if (staying.length === 0) throw movesOut();
    this.onlyTestsOwner = staying.length === this.own.length;
    this.requirements.push({ grants: staying, error: this.onlyTestsOwner ? () => notYours(mutation) : movesOut });
  }

  /** The outcome will tell the caller something of these columns, so they must be able to read them. */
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

  /** What the service must test in the same step as the write. Throws FORBIDDEN if the key alone refuses it. */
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

  /** After a failed condition, one read says whether the row is missing or another's, or is not for this write. */
  async explain(): Promise<GatewayError | 'missing' | undefined> {
    const { permissions, work } = this;
    const known = await this.readRow([...this.own, ...this.requirements.flatMap(({ grants }) => grants)]);
    const isNamed = known && this.outsideKey.every((column) => known(column) === this.change.known(column));
    if (!isNamed || !(await permissions.passes(work, this.own, known))) return 'missing';
    for (const { grants, error } of this.requirements)
      if (!(await permissions.passes(work, grants, known))) return error();
    return undefined;
  }

  private async conditionFor({ grants, error }: Requirement): Promise<Filter> {
    const { permissions, work } = this;
    if (grants.some(givesEveryRow)) return ALWAYS;
    const split = grants.map((grant) => splitGrant(grant, this.table));
    const verdicts = await Promise.all(split.map(({ onKey }) => permissions.passes(work, [onKey], this.inKey)));
    const open = split.filter((_, at) => verdicts[at]).map(({ onRow }) => onRow);
    if (open.length === 0) throw error();
    if (open.some((grant) => columnsOfGrant(grant).length === 0)) return ALWAYS;

    const owners = open.flatMap(({ restrictions }) => restrictions).reduce((sum, { parts }) => sum + parts.size, 0);
    const isPlain = (grant: Grant): boolean => !grant.via && !columnsOfGrant(grant).some(({ origin }) => origin);
    if (owners <= MAX_OWNERS_IN_CONDITION && open.every(isPlain)) {
      const terms = open.map(
        ({ restrictions }): Filter => ({
          kind: 'and',
          terms: restrictions.map(({ column, parts }) => equalTo(column, parts)),
        }),
      );
      return { kind: 'or', terms };
    }
    // The service cannot test these rules, so the row is read, and the write requires the values that passed.
    const known = await this.readRow(open);
    for (const grant of known ? open : []) {
      if (!(await permissions.passes(work, [grant], known as KnownValues))) continue;
      return {
        kind: 'and',
        terms: storedColumnsOf(grant).map((column) => equalTo(column, [known?.(column) as Position])),
      };
    }
    return NEVER;
  }

  private async readRow(grants: readonly Grant[]): Promise<KnownValues | undefined> {
    const columns = [...this.outsideKey, ...grants.flatMap(columnsOfGrant), ...grants.flatMap(storedColumnsOf)];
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
  const operand = [...parts].map(valueOfPart).filter((value) => !(value instanceof RawText));
  return { kind: 'in', column, operand: operand as Value[] };
}
