import { isUtf8 } from 'node:buffer';
import { leadingSteps } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Source } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import type { Position } from '../../protocol/key-order.js';
import { keyPartOf } from '../keys/derive.js';
import { isRestrictedBy, type KnownValues, type Restriction } from '../keys/known-values.js';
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

/** A bound of `range`: for each leading key column, its value's part of a position, if it was given. */
export type KeyBound = readonly (Position | undefined)[];

export interface RangeOptions {
  readonly key: readonly Condition[];
  readonly from?: KeyBound;
  readonly until?: KeyBound;
  readonly filter?: Filter;
  readonly time?: TimeRange;
  readonly merge?: boolean;
}

/** The rows of a connection, whatever the page. `on` holds a relation's values. */
export interface List {
  readonly query: RangeQuery;
  readonly on: readonly Restriction[];
}

/** Which rows of a table or index are wanted, whoever asks. A relation reads one query for each of its parents. */
export class RangeQuery {
  readonly filter: Filter | undefined;
  readonly time: TimeRange | undefined;
  /** The values that `key` names with `eq` and `in`. */
  readonly named: Restriction[] = [];
  /** Those that it names with `eq`. */
  readonly equalities: Restriction[] = [];
  private readonly hints: readonly Condition[];
  private readonly plans = new Memo<Projection>();

  constructor(
    readonly source: Source,
    private readonly terms: RangeOptions,
  ) {
    this.time = terms.time;
    this.hints = terms.filter ? requiredConditions(terms.filter) : [];
    for (const condition of terms.key) {
      const restriction = restrictionOfCondition(condition);
      if (!restriction) continue;
      this.named.push(restriction);
      if (condition.kind === 'eq') this.equalities.push(restriction);
    }
    this.filter = allOf(terms.filter, terms.key.filter(reachesPastPrefix));
  }

  /** The same query, for rows that also meet the conditions, and with `unreadable` columns kept out of its time range. */
  narrowed(conditions: readonly Condition[], unreadable: readonly Column[]): RangeQuery {
    const { filter, time } = this.terms;
    if (conditions.length === 0 && !(time && unreadable.length > 0)) return this;
    return new RangeQuery(this.source, {
      ...this.terms,
      filter: allOf(filter, conditions),
      time: time && { ...time, unreadable },
    });
  }

  /** The runs that hold its rows, among those whose columns have the `fixed` values. */
  runsWithin(fixed: readonly Restriction[]): Run[] {
    // A parent row that lacks a relation's column, or an empty list claim, leaves no value for a bound to go on from.
    const isEmpty = fixed.some(({ parts }) => parts.size === 0);
    const range = isEmpty ? {} : { from: this.boundOf('from', fixed), until: this.boundOf('until', fixed) };
    const { key, keyFields } = this.source;
    const input = { fixed, key: this.terms.key, hints: this.hints, range };
    const runs = keyFields === key ? runsOf(key, input) : derivedRunsOf(key, input, this.terms.merge === true);
    return isEmptyTime(this.time) ? [] : runs;
  }

  /** How to merge the runs within all these lists of fixed values. Undefined if the rows go in key order. */
  mergeOrderWithin(partitions: readonly (readonly Restriction[])[]): MergeOrder | undefined {
    if (!this.terms.merge) return undefined;
    const { key } = this.source;
    // The filter has no say, so that a cursor means the same under any.
    const depths = partitions.map((fixed) => leadingSteps(key, isRestrictedBy([...this.named, ...fixed])).length);
    return MergeOrder.of(key, Math.min(...depths));
  }

  planOf(projection: Projection, scanPlans: ScanPlans): ScanPlan {
    return this.plans.get(projection, () => scanPlans.of(this.source, projection, this.filter, this.time));
  }

  /** A bound may leave out the columns that are fixed to one value. */
  private boundOf(name: 'from' | 'until', fixed: readonly Restriction[]): Position | undefined {
    const { key } = this.source;
    const onlyValueOf: KnownValues = (column) => {
      const [only] = fixed.find((one) => one.column === column && one.parts.size === 1)?.parts ?? [];
      return only;
    };
    const parts = this.terms[name]?.map((given, at, { length }) => {
      const part = given ?? keyPartOf(key[at] as KeyColumn, onlyValueOf);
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

/** A run ends at UTF-8 text, so above some prefixes it has room for keys that are not UTF-8. */
function reachesPastPrefix({ kind, operand }: Condition): boolean {
  if (kind !== 'startsWith' || typeof operand !== 'string') return false;
  const above = bytesAbovePrefix(Buffer.from(operand));
  return above !== undefined && !isUtf8(above);
}
