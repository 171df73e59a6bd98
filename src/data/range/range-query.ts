import { isUtf8 } from 'node:buffer';
import { leadingSteps } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Source } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { keyPartOf } from '../keys/derive.js';
import { isRestrictedBy, onlyValuesOf, type Restriction } from '../keys/known-values.js';
import { bytesAbovePrefix } from '../keys/neighbours.js';
import { Memo } from '../memo.js';
import { type Condition, type Filter, requiredConditions, restrictionOfCondition } from '../rows/filter.js';
import type { Projection } from '../rows/projection.js';
import { isEmptyTime, type TimeRange } from '../rows/row.js';
import { derivedRunsOf } from './derived-runs.js';
import { runsOf } from './key-range.js';
import { MergeOrder } from './merge-order.js';
import type { Run } from './run.js';
import type { ScanPlan, ScanPlans } from './scan-plan.js';

/**
 * A bound of the `range` argument. It has the encoded value of each leading key column, or undefined for an omitted
 * column.
 */
export type KeyBound = readonly (Position | undefined)[];

export interface RangeOptions {
  readonly key: readonly Condition[];
  readonly from?: KeyBound;
  readonly until?: KeyBound;
  readonly filter?: Filter;
  readonly time?: TimeRange;
  readonly merge?: boolean;
}

/** Identifies all the rows of a connection, across its pages. `on` holds the values that a relation joins on. */
export interface List {
  readonly query: RangeQuery;
  readonly on: readonly Restriction[];
}

/**
 * Which rows of a table or index are wanted, before access rules are applied. A relation uses the same query for all
 * its parent rows.
 */
export class RangeQuery {
  readonly filter: Filter | undefined;
  readonly time: TimeRange | undefined;
  /** The values that `key` names with `eq` and `in`. */
  readonly named: readonly Restriction[];
  /** The values that `key` names with `eq` only. */
  readonly equalities: readonly Restriction[];
  private readonly hints: readonly Condition[];
  private readonly plans = new Memo<Projection>();

  constructor(
    readonly source: Source,
    private readonly options: RangeOptions,
  ) {
    this.time = options.time;
    this.hints = options.filter ? requiredConditions(options.filter) : [];
    const listed = options.key.filter(({ kind }) => kind === 'eq' || kind === 'in');
    const isEquality = (_: unknown, at: number): boolean => listed[at]?.kind === 'eq';
    this.named = listed.map(restrictionOfCondition) as Restriction[];
    this.equalities = listed.every(isEquality) ? this.named : this.named.filter(isEquality);
    this.filter = allOf(options.filter, options.key.filter(reachesPastPrefix));
  }

  /**
   * Returns this query with extra conditions. Versions of the `unreadable` columns do not count toward its time range.
   */
  narrowed(conditions: readonly Condition[], unreadable: readonly Column[]): RangeQuery {
    const { filter, time } = this.options;
    if (conditions.length === 0 && !(time && unreadable.length > 0)) return this;
    return new RangeQuery(this.source, {
      ...this.options,
      filter: allOf(filter, conditions),
      time: time && { ...time, unreadable },
    });
  }

  /** The runs that hold the query's rows, limited to the rows that have the `fixed` values. */
  runsWithin(fixed: readonly Restriction[]): Run[] {
    // A column has no allowed value if the parent row lacks a relation's column, or if a claim is an empty list. A
    // bound that omits the column cannot then be completed.
    const isEmpty = fixed.some(({ parts }) => parts.size === 0);
    const range = isEmpty ? {} : { from: this.boundOf('from', fixed), until: this.boundOf('until', fixed) };
    const { key, keyFields } = this.source;
    const input = { fixed, key: this.options.key, hints: this.hints, range };
    const runs = keyFields === key ? runsOf(key, input) : derivedRunsOf(key, input, this.options.merge === true);
    return isEmptyTime(this.time) ? [] : runs;
  }

  /** The order in which to merge the runs of all these partitions. Undefined if the rows stay in key order. */
  mergeOrderWithin(partitions: readonly (readonly Restriction[])[]): MergeOrder | undefined {
    if (!this.options.merge) return undefined;
    const { key } = this.source;
    // The filter does not affect the order, so that a cursor means the same under every filter.
    const depths = partitions.map((fixed) => leadingSteps(key, isRestrictedBy([...this.named, ...fixed])).length);
    return MergeOrder.of(key, Math.min(...depths));
  }

  planOf(projection: Projection, scanPlans: ScanPlans): ScanPlan {
    return this.plans.get(projection, () => scanPlans.of(this.source, projection, this.filter, this.time));
  }

  /** A bound may leave out the columns that are fixed to one value. */
  private boundOf(name: 'from' | 'until', fixed: readonly Restriction[]): Position | undefined {
    const { key } = this.source;
    const parts = this.options[name]?.map((given, at, { length }) => {
      const part = given ?? keyPartOf(key[at] as KeyColumn, onlyValuesOf(fixed));
      if (part !== undefined) return part;
      throw badInput(
        `"range.${name}" names "${key[length - 1]?.field}" but not "${key[at]?.field}", which comes first in the key. ` +
          'A bound names the leading columns, with none left out.',
      );
    });
    return parts?.join('');
  }
}

function allOf(filter: Filter | undefined, conditions: readonly Condition[]): Filter | undefined {
  return conditions.length === 0 ? filter : { kind: 'and', terms: filter ? [filter, ...conditions] : conditions };
}

/**
 * Whether a `startsWith` must also be tested on each row. A run's upper bound is valid UTF-8, so for some prefixes the
 * run also covers keys that are not UTF-8 and lack the prefix.
 */
function reachesPastPrefix({ kind, operand }: Condition): boolean {
  if (kind !== 'startsWith' || typeof operand !== 'string') return false;
  const above = bytesAbovePrefix(Buffer.from(operand));
  return above !== undefined && !isUtf8(above);
}
