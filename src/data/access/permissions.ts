import type { Column, Index, Rule, Table, Via } from '../../catalog/model.js';
import { forbidden, GatewayError } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import type { Action, Claims, Verdict } from '../authorize.js';
import type { Backend } from '../backend.js';
import { valuesInKey } from '../keys/derive.js';
import type { KnownValues } from '../keys/known-values.js';
import { type MaybePromise, someTrue } from '../maybe-promise.js';
import { Memo } from '../memo.js';
import { loaderOf } from '../rows/batch-get.js';
import { KEY_ONLY, withColumns } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { type Grant, grantsOf, meets, refusal, relatedParts, restrictionOf } from './grants.js';

export interface Caller {
  /** The verified token's claims, or undefined if there is no token. */
  readonly claims?: Claims;
  /** The request to give to `authorize`. It is a function because making a Request takes time. */
  readonly request?: () => Request | undefined;
}

/** Whether the relation of `via` leads from these values to a row that passes the rules of `via`. */
export type FollowVia = (
  permissions: Permissions,
  work: Work,
  via: Via,
  parts: readonly (Position | undefined)[],
) => Promise<boolean>;

interface Attempt {
  readonly table: Table;
  readonly action: Action;
  readonly index?: Index;
}

/** Evaluates the access rules for one caller. It caches the results of `via`, and of `authorize` for reads. */
export class Permissions {
  private readonly reading = new Memo<Table | Index>();
  private knownVerdicts: Memo<Via> | undefined;

  /** `followVia` is passed in because it reads rows, and reading rows needs these permissions in turn. */
  constructor(
    readonly backend: Backend,
    private readonly caller: Caller,
    private readonly followVia: FollowVia,
    private knownKeys?: Memo<Via>,
  ) {}

  /** Permissions that have forgotten every verdict. */
  renewed(caller: Caller): Permissions {
    return new Permissions(this.backend, caller, this.followVia, this.knownKeys);
  }

  /** The keys of the rows that `via` has found through an index, by the values that it joined on. */
  keysFoundBy(via: Via): Map<string, Position[]> {
    this.knownKeys ??= new Memo();
    return this.knownKeys.get(via, () => new Map());
  }

  grantsOf(rules: readonly Rule[]): Grant[] {
    return grantsOf(rules, this.caller.claims, this.backend.rolesClaim);
  }

  /** The caller's grants for reading a table or index. Throws if no rule applies to the caller. */
  toRead(work: Work, table: Table, index?: Index): MaybePromise<readonly Grant[]> {
    return this.reading.get(index ?? table, () =>
      this.toPerform(work, { table, action: 'read', index }, table.rules, table.names.row),
    );
  }

  /**
   * The caller's grants under `rules`, narrowed by `authorize`. If there are none, it throws an error that names
   * `subject`.
   */
  toPerform(work: Work, attempt: Attempt, rules: readonly Rule[], subject: string): MaybePromise<readonly Grant[]> {
    const grants = this.grantsOf(rules);
    if (grants.length === 0) throw refusal(subject, rules, this.caller.claims);
    return this.narrow(work, grants, attempt);
  }

  /** Narrows the grants by the verdict of the table's `authorize`, if it has one. */
  narrow(work: Work, grants: readonly Grant[], attempt: Attempt): MaybePromise<readonly Grant[]> {
    const { claims, request } = this.caller;
    const authorizer = this.backend.authorizers.get(attempt.table);
    if (!authorizer) return grants;
    const verdict = authorizer({ claims, action: attempt.action, index: attempt.index?.name, request: request?.() });
    if (typeof verdict === 'boolean') return applyVerdict(grants, verdict, attempt);
    const tooSlow = (): Error => new GatewayError('UPSTREAM_UNAVAILABLE', 'The access check did not finish in time.');
    return work.within(Promise.resolve(verdict), tooSlow).then((decided) => applyVerdict(grants, decided, attempt));
  }

  /** Makes the next check of `via` read its row again. */
  forgetVia(): void {
    this.knownVerdicts = undefined;
  }

  /** Whether any of the grants allows the row that has these values. */
  passes(work: Work, grants: readonly Grant[], known: KnownValues): MaybePromise<boolean> {
    const met = grants.filter(({ restrictions }) => meets(known, restrictions));
    if (met.length === 0 || met.some(({ via }) => !via)) return met.length > 0;
    const verdicts = met.map(({ via }) => this.passesVia(work, via as Via, known));
    return verdicts.length === 1 ? (verdicts[0] as MaybePromise<boolean>) : someTrue(verdicts);
  }

  private passesVia(work: Work, via: Via, known: KnownValues): MaybePromise<boolean> {
    const parts = relatedParts(via.relation, known, this.caller.claims);
    if (parts.includes(undefined)) return false;
    this.knownVerdicts ??= new Memo();
    const verdicts = this.knownVerdicts.get(via, () => new Memo<string>());
    return verdicts.get(parts.join(''), () => this.followVia(this, work, via, parts));
  }
}

function applyVerdict(grants: readonly Grant[], verdict: Verdict, { table, action }: Attempt): readonly Grant[] {
  if (verdict === true) return grants;
  const refused = (): Error => forbidden(`You may not ${action} ${table.names.row}.`);
  if (!verdict || !Array.isArray(verdict.values)) throw refused();
  const column = verdict.column === undefined ? table.keyFields[0] : table.columnsByName.get(verdict.column);
  if (!column) throw new Error(`authorize named "${verdict.column}", which is not a served column of "${table.name}".`);
  const restriction = restrictionOf(column, verdict.values);
  if (!restriction) throw refused();
  return grants.map(({ restrictions, via }) => ({ restrictions: [...restrictions, restriction], via }));
}

/**
 * The values of a row that the rules test. They are always the current values, because an old version must not give a
 * former owner access.
 */
export function ruleValuesOf(work: Work, row: Row, columns: readonly Column[]): MaybePromise<KnownValues> {
  const { table, time } = row.view;
  return time ? ruleValuesAt(work, table, row.tablePosition, columns) : valuesIn(table, row.tablePosition, row);
}

/** Like `ruleValuesOf`, for a row that has not been read. The row is read only if its key lacks one of the columns. */
export function ruleValuesAt(
  work: Work,
  table: Table,
  position: Position,
  columns: readonly Column[],
): MaybePromise<KnownValues> {
  if (columns.every((column) => table.inKey.has(column))) return valuesInKey(table, position);
  const reading = loaderOf(work, table).load({ position, projection: withColumns(KEY_ONLY, columns) });
  return reading.then((row) => valuesIn(table, position, row));
}

/** If a column is both in the key and an attribute, the value in the key is used. */
function valuesIn(table: Table, position: Position, row: Row | null): KnownValues {
  const inKey = valuesInKey(table, position);
  return (column) => (table.inKey.has(column) ? inKey(column) : row?.partOf(column));
}
