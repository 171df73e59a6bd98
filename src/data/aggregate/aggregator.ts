import type { Column } from '../../catalog/model.js';
import { GatewayError } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import { millisecondsOf, shownValue } from '../rows/column-values.js';
import type { Row } from '../rows/row.js';
import type { Work } from '../spending/work.js';
import { Calendar } from './calendar.js';
import {
  compareShown,
  type Group,
  type Grouping,
  MAX_GROUPS,
  type Measure,
  type Summary,
  typedValueOf,
} from './request.js';

// The approximate heap sizes of a group, and of one measure together with its result.
const GROUP_BYTES = 400;
const MEASURE_BYTES = 300;
// Computing the result of an exact sum takes about as long as testing a row of this many bytes.
const MEASURE_RESULT_SIZE = 64;

/** The running state of one measure in one group. */
interface Accumulator {
  add(value: Value): void;
  result(): Value | undefined;
}

interface OpenGroup {
  /** A value, or the start of an interval. */
  readonly key: Value | undefined;
  count: number;
  /** The CPU cost of computing the group's result, expressed as a row size for `Work.forEach`. */
  readonly size: number;
  readonly accumulators: readonly Accumulator[];
}

/**
 * Computes one summary from rows that arrive in any order. It keeps no rows, and counts its groups toward the memory
 * limit.
 */
export class Aggregator {
  hasTooManyGroups = false;
  private readonly groups = new Map<unknown, OpenGroup>();
  private readonly calendar: Calendar | undefined;

  constructor(
    private readonly work: Work,
    readonly summary: Summary,
  ) {
    const { by } = summary;
    this.calendar = by?.every && new Calendar(by.every.timeZone);
    // An aggregate without grouping has one group even if no row matches.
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

  async result(): Promise<Group[] | GatewayError> {
    if (this.hasTooManyGroups) return tooManyGroups(this.summary.by);
    const { calendar } = this;
    const compare = (a: Value, b: Value): number =>
      calendar ? (a as number) - (b as number) : compareShown(this.summary.by?.column as Column, a, b);
    const sorted = [...this.groups.values()].sort(({ key: a }, { key: b }) =>
      a === undefined ? 1 : b === undefined ? -1 : compare(a, b),
    );
    const groups: Group[] = [];
    await this.work.forEach(sorted, ({ key, count, accumulators }) =>
      groups.push({
        key: calendar && key !== undefined ? calendar.toText(key as number) : key,
        count,
        values: accumulators.map((accumulator) => accumulator.result()),
      }),
    );
    return groups;
  }

  private keyOf(row: Row, { column, every }: Grouping): Value | undefined {
    const value = typedValueOf(row, column);
    if (value === undefined || !every) return value;
    return this.calendar?.startOf(every.interval, Number(millisecondsOf(column, value)));
  }

  /** Two strings that are not UTF-8 can decode to the same text, so they are told apart by their `bytes`. */
  private groupOf(key: Value | undefined, bytes = typeof key === 'object' ? key : undefined): OpenGroup {
    // No stored string begins with a lone surrogate, so this prefix cannot collide with a string key.
    const identity = bytes ? `\udc00${Buffer.from(bytes).toString('latin1')}` : key;
    let group = this.groups.get(identity);
    if (!group) {
      // Bytes are copied, so that the key does not keep the whole response buffer in memory.
      const ownKey = typeof key === 'object' ? Uint8Array.from(key) : key;
      const { work } = this;
      const { measures } = this.summary;
      work.hold(GROUP_BYTES + MEASURE_BYTES * measures.length + 2 * lengthOf(key));
      const accumulators = measures.map((measure) => accumulatorOf(work, measure));
      group = { key: ownKey, count: 0, size: MEASURE_RESULT_SIZE * measures.length, accumulators };
      this.hasTooManyGroups = this.groups.set(identity, group).size > MAX_GROUPS;
    }
    return group;
  }
}

const lengthOf = (value: Value | undefined): number => (value as { length?: number } | undefined)?.length ?? 0;

function accumulatorOf(work: Work, { statistic, column }: Measure): Accumulator {
  if (statistic === 'min' || statistic === 'max') return new Extreme(work, column, statistic === 'min' ? -1 : 1);
  if (statistic === 'avg') return new Total(column, (sum, count) => sum.dividedBy(count));
  return new Total(column, (sum) => (column.type === 'INTEGER' ? sum.total : sum.dividedBy(1)));
}

class Extreme implements Accumulator {
  private best: Value | undefined;
  private heldLength = 0;

  constructor(
    private readonly work: Work,
    private readonly column: Column,
    private readonly sign: 1 | -1,
  ) {}

  add(value: Value): void {
    if (this.best !== undefined && this.sign * compareShown(this.column, value, this.best) <= 0) return;
    this.best = value;
    if (lengthOf(value) <= this.heldLength) return;
    this.work.hold(lengthOf(value) - this.heldLength);
    this.heldLength = lengthOf(value);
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

export function tooManyGroups(by: Grouping | undefined): GatewayError {
  const interval = by?.every
    ? 'choose a longer interval for "every"'
    : 'group them by an interval, such as "every: DAY"';
  return new GatewayError(
    'LIMIT_EXCEEDED',
    `The rows fall into more groups than the fixed limit of ${MAX_GROUPS}. ` +
      `Narrow them with "key" or "filter"${by?.column.as === 'DateTime' ? `, or ${interval}` : ''}.`,
    { limit: 'groups', max: MAX_GROUPS },
  );
}

const MANTISSA_BITS = 53;
// A division keeps this many bits, so that only the final conversion to a double rounds noticeably.
const WORKING_BITS = 160;

/** A sum of integers or finite doubles that rounds only once, so the order in which rows arrive cannot change it. */
export class ExactSum {
  /** The sum is `total * 2 ** exponent`. For integers the exponent stays 0. */
  total = 0n;
  private exponent = 0;

  add(value: bigint | number): void {
    const isWhole = typeof value === 'bigint' || Number.isInteger(value);
    // The exponent leaves one spare bit, because the logarithm can round up.
    const exponent = isWhole ? 0 : Math.floor(Math.log2(Math.abs(value))) - MANTISSA_BITS;
    if (exponent < this.exponent) {
      this.total <<= BigInt(this.exponent - exponent);
      this.exponent = exponent;
    }
    const whole = BigInt(isWhole ? value : timesPowerOfTwo(value, -exponent));
    this.total += exponent === this.exponent ? whole : whole << BigInt(exponent - this.exponent);
  }

  /** Returns an infinity if the quotient is too large for a double. */
  dividedBy(divisor: number): number {
    const excess = this.total.toString(2).length - WORKING_BITS;
    return timesPowerOfTwo(Number((this.total >> BigInt(excess)) / BigInt(divisor)), this.exponent + excess);
  }
}

// Multiplies in two steps, because the power of two alone may be outside the range of a double.
function timesPowerOfTwo(value: number, power: number): number {
  const half = power >> 1;
  return value * 2 ** half * 2 ** (power - half);
}
