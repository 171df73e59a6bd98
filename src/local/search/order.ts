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

/** A match's value for each sorter. */
export type SortValues = readonly (Value | undefined)[];

type SortedMatch = { match: Match; values: SortValues };

interface SortKey {
  valueOf(match: Match): Value | undefined;
  parse(text: string): Value;
  compare(a: Value | undefined, b: Value | undefined): number;
}

/**
 * The sort order of one search. Like the service's token, its token holds the sorters and the last row's sort values.
 */
export class Order {
  private readonly keys: readonly SortKey[];

  constructor(
    readonly sorters: readonly Sorter[],
    index: OpenIndex,
  ) {
    this.keys = [...sorters, { pkSort: {} }].map((sorter) => sortKeyOf(sorter, index));
  }

  static fromToken(token: Buffer, index: OpenIndex): { order: Order; after: SortValues } {
    return parseOrRefuse(() => {
      const [sorters, texts] = JSON.parse(token.toString()) as [Sorter[], (string | null)[]];
      const order = new Order(sorters, index);
      const after = order.keys.map(({ parse }, at) => (texts[at] === null ? undefined : parse(`${texts[at]}`)));
      return { order, after };
    }, 'invalid token, parse failed');
  }

  tokenAt(values: SortValues): Buffer {
    return Buffer.from(JSON.stringify([this.sorters, values.map((value) => value?.toString() ?? null)]));
  }

  /**
   * Returns the first `count` matches that follow `after`. A match that cannot be among them is dropped without
   * sorting.
   */
  first(matches: readonly Match[], count: number, after: SortValues | undefined): SortedMatch[] {
    let kept: SortedMatch[] = [];
    let last: SortValues | undefined;
    const trim = (): void => {
      kept = kept.sort((a, b) => this.compare(a.values, b.values)).slice(0, count);
      last = kept[count - 1]?.values;
    };
    for (const match of count > 0 ? matches : []) {
      const values = this.sortValuesOf(match);
      if ((after && this.compare(values, after) <= 0) || (last && this.compare(values, last) > 0)) continue;
      if (kept.push({ match, values }) >= 2 * count) trim();
    }
    trim();
    return kept;
  }

  private sortValuesOf(match: Match): SortValues {
    return this.keys.map((key) => key.valueOf(match));
  }

  private compare(a: SortValues, b: SortValues): number {
    for (let at = 0; at < this.keys.length; at++) {
      const order = (this.keys[at] as SortKey).compare(a[at], b[at]);
      if (order !== 0) return order;
    }
    return 0;
  }
}

function sortKeyOf({ fieldSort, scoreSort, pkSort }: Sorter, index: OpenIndex): SortKey {
  const sign = (fieldSort ?? scoreSort ?? pkSort)?.order === 'SORT_ORDER_DESC' ? -1 : 1;
  const missingSign = fieldSort?.missingValue === '_first' ? -1 : 1;
  const compare: SortKey['compare'] = (a, b) =>
    a === undefined || b === undefined
      ? missingSign * (Number(a === undefined) - Number(b === undefined))
      : sign * compareValues(a, b);
  if (scoreSort) return { valueOf: ({ score }) => score, parse: Number, compare };
  if (pkSort) {
    const byKey: SortKey['compare'] = (a, b) => (a === b ? 0 : (a as Position) < (b as Position) ? -sign : sign);
    return { valueOf: ({ document }) => document.position, parse: String, compare: byKey };
  }
  if (!fieldSort) throw unsupported('sorter: only field, score and primary key sorters are supported');

  const { fieldName, missingValue = '_last', missingField, nestedFilter, mode } = fieldSort;
  if (
    missingField ||
    nestedFilter ||
    mode === 'SORT_MODE_AVG' ||
    (missingValue !== '_last' && missingValue !== '_first')
  ) {
    throw unsupported(
      `sorter of field[${fieldName}]: missing_field, nested_filter, SORT_MODE_AVG, or a missing_value other than _first and _last`,
    );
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
