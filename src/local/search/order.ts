import type { Position } from '../../protocol/key-order.js';
import type { Sorter } from '../../protocol/search.js';
import { compareValues, type Value } from '../../protocol/values.js';
import { invalid, parseOrRefuse, unsupported } from '../errors.js';
import type { Document } from './fields.js';
import type { OpenIndex } from './open-index.js';

export interface Match {
  readonly document: Document;
  readonly score: number;
}

/** A match's value under each sorter. */
export type Place = readonly (Value | undefined)[];

interface Step {
  valueOf(match: Match): Value | undefined;
  parse(text: string): Value;
  compare(a: Value | undefined, b: Value | undefined): number;
}

/** The order of one search. Its token holds the sorters and a place, as the service's does. */
export class Order {
  private readonly steps: readonly Step[];

  constructor(
    readonly sorters: readonly Sorter[],
    index: OpenIndex,
  ) {
    this.steps = [...sorters, { pkSort: {} }].map((sorter) => stepOf(sorter, index));
  }

  static ofToken(token: Buffer, index: OpenIndex): { order: Order; after: Place } {
    return parseOrRefuse(() => {
      const [sorters, texts] = JSON.parse(token.toString()) as [Sorter[], (string | null)[]];
      const order = new Order(sorters, index);
      const after = order.steps.map(({ parse }, at) => (texts[at] === null ? undefined : parse(`${texts[at]}`)));
      return { order, after };
    }, 'invalid token, parse failed');
  }

  tokenAt(place: Place): Buffer {
    return Buffer.from(JSON.stringify([this.sorters, place.map((value) => value?.toString() ?? null)]));
  }

  /** The first `count` matches past `after`. Those that cannot be among them are never sorted. */
  first(matches: readonly Match[], count: number, after: Place | undefined): { match: Match; place: Place }[] {
    let kept: { match: Match; place: Place }[] = [];
    let last: Place | undefined;
    const trim = (): void => {
      kept = kept.sort((a, b) => this.compare(a.place, b.place)).slice(0, count);
      last = kept[count - 1]?.place;
    };
    for (const match of count > 0 ? matches : []) {
      const place = this.placeOf(match);
      if ((after && this.compare(place, after) <= 0) || (last && this.compare(place, last) > 0)) continue;
      if (kept.push({ match, place }) >= 2 * count) trim();
    }
    trim();
    return kept;
  }

  private placeOf(match: Match): Place {
    return this.steps.map((step) => step.valueOf(match));
  }

  private compare(a: Place, b: Place): number {
    for (let at = 0; at < this.steps.length; at++) {
      const order = (this.steps[at] as Step).compare(a[at], b[at]);
      if (order !== 0) return order;
    }
    return 0;
  }
}

function stepOf({ fieldSort, scoreSort, pkSort }: Sorter, index: OpenIndex): Step {
  const sign = (fieldSort ?? scoreSort ?? pkSort)?.order === 'SORT_ORDER_DESC' ? -1 : 1;
  const missingSign = fieldSort?.missingValue === '_first' ? -1 : 1;
  const compare: Step['compare'] = (a, b) =>
    a === undefined || b === undefined
      ? missingSign * (Number(a === undefined) - Number(b === undefined))
      : sign * compareValues(a, b);
  if (scoreSort) return { valueOf: ({ score }) => score, parse: Number, compare };
  if (pkSort) {
    const byKey: Step['compare'] = (a, b) => (a === b ? 0 : (a as Position) < (b as Position) ? -sign : sign);
    return { valueOf: ({ document }) => document.position, parse: String, compare: byKey };
  }
  if (!fieldSort) throw unsupported('sorter: only field, score and primary key sorters are served');

  const { fieldName, missingValue = '_last', missingField, nestedFilter, mode } = fieldSort;
  if (
    missingField ||
    nestedFilter ||
    mode === 'SORT_MODE_AVG' ||
    (missingValue !== '_last' && missingValue !== '_first')
  ) {
    throw unsupported(`sorter of field[${fieldName}]: a stand-in value or field, a nested filter, or SORT_MODE_AVG`);
  }
  const field = index.field(fieldName, '[sort]');
  if (!field.isSortable) throw invalid(`[sort] field:${fieldName} must enable enable_sort_and_agg, and cannot be TEXT`);
  const takesLargest = mode ? mode === 'SORT_MODE_MAX' : sign < 0;
  return {
    valueOf({ document }) {
      const values = document.valuesOf(field);
      return values.length < 2 ? values[0] : values.toSorted(compareValues).at(takesLargest ? -1 : 0);
    },
    parse: (text) => field.literal(text),
    compare,
  };
}
