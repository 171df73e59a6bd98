import type { Column, Index, Rule, Table, Via } from '../../catalog/model.js';
import type { Position } from '../../protocol/key-order.js';
import type { Backend } from '../backend.js';
import { valuesInKey } from '../keys/derive.js';
import type { KnownValues } from '../keys/known-values.js';
import type { MaybePromise } from '../maybe-promise.js';
import { Memo } from '../memo.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import type { Caller } from '../viewer.js';
import { type Action, narrowByVerdict } from './authorize.js';
import { ColumnAccess } from './column-access.js';
import { type Grant, grantsOf, meets, refusal } from './grants.js';
import { leadsToRow, relatedParts } from './via.js';

/** What the rules give one caller. It remembers each verdict of `via` and `authorize` for as long as it lives. */
export class Permissions {
  private readonly reading = new Memo<Table | Index>();
  private readonly knownGrants = new Memo<readonly Rule[]>();
  private knownColumns: Memo<Table> | undefined;
  private knownVerdicts: Memo<Via> | undefined;

  constructor(
    private readonly backend: Backend,
    private readonly caller: Caller,
  ) {}

  grantsOf(rules: readonly Rule[]): Grant[] {
    return this.knownGrants.get(rules, () => grantsOf(rules, this.caller.claims, this.backend.rolesClaim));
  }

  /** The rows that the caller may read. Throws if no rule applies to them. */
  toRead(work: Work, table: Table, index?: Index): MaybePromise<readonly Grant[]> {
    return this.reading.get(index ?? table, () =>
      this.toPerform(work, { table, action: 'read', index, rules: table.rules, name: table.names.row }),
    );
  }

  /** What `rules` give the caller, narrowed by `authorize`. `name` is the subject of a refusal. */
  toPerform(
    work: Work,
    what: { table: Table; action: Action; index?: Index; rules: readonly Rule[]; name: string },
  ): MaybePromise<readonly Grant[]> {
    const grants = this.grantsOf(what.rules);
    if (grants.length === 0) throw refusal(what.name, what.rules, this.caller.claims);
    return this.narrow(work, grants, what);
  }

  narrow(
    work: Work,
    grants: readonly Grant[],
    what: { table: Table; action: Action; index?: Index },
  ): MaybePromise<readonly Grant[]> {
    const { claims, request } = this.caller;
    const authorizer = this.backend.authorizers.get(what.table);
    if (!authorizer) return grants;
    const verdict = authorizer({ claims, action: what.action, index: what.index?.name, request: request?.() });
    return narrowByVerdict(grants, verdict, what, work.budget);
  }

  /** The next check of `via` reads its row again. */
  forgetVia(): void {
    this.knownVerdicts = undefined;
  }

  /** Undefined if the caller may read every column of the rows that they may read. */
  columnsOf(table: Table): ColumnAccess | undefined {
    if (table.guards.length === 0) return undefined;
    this.knownColumns ??= new Memo();
    return this.knownColumns.get(table, () => ColumnAccess.of(this, table)) ?? undefined;
  }

  /** Whether some grant gives the row that has these values. */
  passes(work: Work, grants: readonly Grant[], known: KnownValues): MaybePromise<boolean> {
    const met = grants.filter(({ restrictions }) => meets(known, restrictions));
    if (met.length === 0 || met.some(({ via }) => !via)) return met.length > 0;
    const verdicts = met.map(({ via }) => this.passesVia(work, via as Via, known));
    return Promise.all(verdicts).then((all) => all.includes(true));
  }

  /** The values that rules test. They are today's: an old version must not give a former owner the row. */
  valuesOf(work: Work, row: Row, columns: readonly Column[]): MaybePromise<KnownValues> {
    const { table, time } = row.view;
    return time ? this.valuesAt(work, table, row.tablePosition, columns) : valuesIn(table, row.tablePosition, row);
  }

  /** As `valuesOf`, for a row that is not at hand. It is read unless its key holds all the columns. */
  valuesAt(work: Work, table: Table, position: Position, columns: readonly Column[]): MaybePromise<KnownValues> {
    if (columns.every((column) => table.inKey.has(column))) return valuesInKey(table, position);
    const reading = work.batches.of(table, undefined).load({ position, projection: withColumns(KEY_ONLY, columns) });
    return reading.then((row) => valuesIn(table, position, row));
  }

  private passesVia(work: Work, via: Via, known: KnownValues): MaybePromise<boolean> {
    const parts = relatedParts(via.relation, known);
    if (parts.includes(undefined)) return false;
    this.knownVerdicts ??= new Memo();
    const verdicts = this.knownVerdicts.get(via, () => new Memo<string>());
    return verdicts.get(parts.join(''), () => leadsToRow(this, work, via, parts));
  }
}

/** The key's word counts where a column is both in it and an attribute. */
function valuesIn(table: Table, position: Position, row: Row | null): KnownValues {
  const inKey = valuesInKey(table, position);
  return (column) => (table.inKey.has(column) ? inKey(column) : row?.partOf(column));
}
