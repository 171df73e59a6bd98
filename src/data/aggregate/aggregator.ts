import type { Column } from '../../catalog/model.js';
import { GatewayError } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import { millisecondsOf, shownValue } from '../rows/column-values.js';
import type { Row } from '../rows/row.js';
import { Calendar } from './calendar.js';
import { ExactSum } from './exact-sum.js';
import {
  compareShown,
  type Group,
  type Grouping,
  MAX_GROUPS,
  type Measure,
  type Summary,
  typedValueOf,
} from './request.js';

/** One measure of one group, so far. */
interface Accumulator {
  add(value: Value): void;
  result(): Value | undefined;
}

interface OpenGroup {
  /** A value, or the start of an interval. */
  readonly key: Value | undefined;
  count: number;
  readonly accumulators: readonly Accumulator[];
}

/** Works out one summary from rows in any order. It keeps no row. */
export class Tally {
  hasTooManyGroups = false;
  private readonly groups = new Map<unknown, OpenGroup>();
  private readonly calendar: Calendar | undefined;

  constructor(readonly summary: Summary) {
    const { by } = summary;
    this.calendar = by?.every && new Calendar(by.every.timeZone);
    // With no rows at all, an aggregate is still one group.
    if (!by) this.groupOf(undefined);
  }

  add(row: Row): void {
    if (this.hasTooManyGroups) return;
    const { by, measures } = this.summary;
    const group = this.groupOf(by && this.keyOf(row, by), by && row.rawText(by.column)?.bytes);
    group.count++;
    for (let at = 0; at < measures.length; at++) {
      const value = typedValueOf(row, (measures[at] as Measure).column);
      if (value !== undefined) group.accumulators[at]?.add(value);
    }
  }

  result(): Group[] | GatewayError {
    if (this.hasTooManyGroups) return tooManyGroups();
    const { calendar } = this;
    const compare = (a: Value, b: Value): number =>
      calendar ? (a as number) - (b as number) : compareShown(this.summary.by?.column as Column, a, b);
    return [...this.groups.values()]
      .sort(({ key: a }, { key: b }) => (a === undefined ? 1 : b === undefined ? -1 : compare(a, b)))
      .map(({ key, count, accumulators }) => ({
        key: calendar && key !== undefined ? calendar.toText(key as number) : key,
        count,
        values: accumulators.map((accumulator) => accumulator.result()),
      }));
  }

  private keyOf(row: Row, { column, every }: Grouping): Value | undefined {
    const value = typedValueOf(row, column);
    if (value === undefined || !every) return value;
    return this.calendar?.startOf(every.interval, Number(millisecondsOf(column, value)));
  }

  /** Strings that are not UTF-8 can look alike, and go by their `bytes`. */
  private groupOf(key: Value | undefined, bytes = typeof key === 'object' ? key : undefined): OpenGroup {
    // No string cell begins with half of a surrogate pair.
    const identity = bytes ? `\udc00${Buffer.from(bytes).toString('latin1')}` : key;
    let group = this.groups.get(identity);
    if (!group) {
      // Bytes are copied, so that they do not keep the whole answer that they came in.
      const ownKey = typeof key === 'object' ? Uint8Array.from(key) : key;
      group = { key: ownKey, count: 0, accumulators: this.summary.measures.map(accumulatorOf) };
      this.hasTooManyGroups = this.groups.set(identity, group).size > MAX_GROUPS;
    }
    return group;
  }
}

function accumulatorOf({ statistic, column }: Measure): Accumulator {
  if (statistic === 'min' || statistic === 'max') return new Extreme(column, statistic === 'min' ? -1 : 1);
  if (statistic === 'avg') return new Total(column, (sum, count) => sum.dividedBy(count));
  return new Total(column, (sum) => (column.type === 'INTEGER' ? sum.total : sum.dividedBy(1)));
}

class Extreme implements Accumulator {
  private best: Value | undefined;

  constructor(
    private readonly column: Column,
    private readonly sign: 1 | -1,
  ) {}

  add(value: Value): void {
    if (this.best === undefined || this.sign * compareShown(this.column, value, this.best) > 0) this.best = value;
  }

  result(): Value | undefined {
    return this.best;
  }
}

class Total implements Accumulator {
  private readonly sum = new ExactSum();
  private count = 0;

  constructor(
    private readonly column: Column,
    private readonly finish: (sum: ExactSum, count: number) => Value,
  ) {}

  add(value: Value): void {
    this.sum.add(shownValue(this.column, value as bigint | number));
    this.count++;
  }

  result(): Value | undefined {
    return this.count === 0 ? undefined : this.finish(this.sum, this.count);
  }
}

export function tooManyGroups(): GatewayError {
  return new GatewayError(
    'LIMIT_EXCEEDED',
    `The rows fall into more groups than the fixed limit of ${MAX_GROUPS}. ` +
      'Narrow them with "key" or "filter", or choose a longer interval.',
    { limit: 'groups', max: MAX_GROUPS },
  );
}
