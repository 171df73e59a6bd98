import type { Column } from '../../catalog/model.js';
import { countFilterNodes, type ServiceFilter } from '../../protocol/filter.js';
import { MAX_CELL_VALUE_BYTES, MAX_FILTER_NODES } from '../../protocol/limits.js';
import type { ComparatorType } from '../../protocol/messages.js';
import { sizeOfValue, type Value } from '../../protocol/values.js';
import { textAbovePrefix } from '../keys/neighbours.js';
import type { Comparator, Condition, Filter } from './filter.js';

const WIRE_COMPARATORS: Record<Comparator, ComparatorType> = {
  eq: 'CT_EQUAL',
  neq: 'CT_NOT_EQUAL',
  gt: 'CT_GREATER_THAN',
  gte: 'CT_GREATER_EQUAL',
  lt: 'CT_LESS_THAN',
  lte: 'CT_LESS_EQUAL',
};
const OPPOSITES: Record<Comparator, Comparator> = { eq: 'neq', neq: 'eq', gt: 'lte', gte: 'lt', lt: 'gte', lte: 'gt' };

export interface Visibility {
  /** Whether the service will see the very value that the gateway tests. */
  sees(column: Column): boolean;
  /** Key columns are never missing or of another type. */
  isKey(column: Column): boolean;
}

/** Undefined stands for "any row may match". */
type Weakened = ServiceFilter | undefined;

/**
 * The most of `filter` that the service can apply without any risk of rejecting a match. It only saves transfer:
 * the gateway tests the whole filter again. docs/protocol.md lists the behaviour that this avoids relying on.
 */
export function toServiceFilter(filter: Filter, visibility: Visibility): Weakened {
  const weakened = weaken(filter, visibility, false);
  let room = MAX_FILTER_NODES - 1;
  const terms = termsOf(weakened, 'LO_AND').filter((term) => {
    const nodes = countFilterNodes(term);
    if (nodes > room) return false;
    room -= nodes;
    return true;
  });
  return allOf(terms);
}

function weaken(filter: Filter, visibility: Visibility, negated: boolean): Weakened {
  if (!('terms' in filter)) {
    // A negated condition also matches cells of other types, and how the service compares those is unknown.
    if (!visibility.sees(filter.column) || (negated && !visibility.isKey(filter.column))) return undefined;
    return weakenCondition(filter, negated, visibility.isKey(filter.column));
  }
  if (filter.kind === 'not') return weaken(filter.terms[0], visibility, !negated);
  const terms = filter.terms.map((term) => weaken(term, visibility, negated));
  return (filter.kind === 'and') !== negated ? allOf(terms) : anyOf(terms);
}

function weakenCondition(condition: Condition, negated: boolean, isKey: boolean): Weakened {
  const { column } = condition;
  const comparison = isKey ? leaf : attributeComparison;
  if (condition.ignoreCase) return undefined;
  switch (condition.kind) {
    case 'isNull':
    case 'contains':
      return undefined;
    case 'in':
      if (negated || condition.operand.length >= MAX_FILTER_NODES) return undefined;
      return anyOf(condition.operand.map((operand) => comparison(column, 'eq', operand)));
    case 'startsWith': {
      if (negated) return undefined;
      const above = textAbovePrefix(condition.operand);
      return allOf([leaf(column, 'gte', condition.operand), above === undefined ? above : leaf(column, 'lt', above)]);
    }
    default:
      return comparison(column, negated ? OPPOSITES[condition.kind] : condition.kind, condition.operand);
  }
}

function attributeComparison(column: Column, comparator: Comparator, operand: Value): Weakened {
  if (typeof operand === 'boolean' && comparator !== 'eq' && comparator !== 'neq') return undefined;
  if (typeof operand === 'bigint')
    return anyOf([leaf(column, comparator, operand), wholeDoubles(column, comparator, operand)]);
  if (typeof operand !== 'number') return leaf(column, comparator, operand);

  // A Float field also reads INTEGER cells. Past 2^53 they round, and the service may tell -0 from 0.
  const matchesZero = operand === 0 && (comparator === 'eq' || comparator === 'gte' || comparator === 'lte');
  if (Math.abs(operand) > Number.MAX_SAFE_INTEGER || matchesZero) return undefined;
  const double = leaf(column, comparator, operand);
  if (Number.isInteger(operand)) return anyOf([double, leaf(column, comparator, BigInt(operand))]);
  if (comparator === 'eq') return double;
  if (comparator === 'neq') return undefined;
  const isLowerBound = comparator === 'gt' || comparator === 'gte';
  return anyOf([double, leaf(column, isLowerBound ? 'gt' : 'lte', BigInt(Math.floor(operand)))]);
}

/** An integer field also reads whole DOUBLE cells. The service may tell -0 from 0, and a large operand rounds. */
function wholeDoubles(column: Column, comparator: Comparator, operand: bigint): Weakened {
  const double = Number(operand);
  if (Number.isSafeInteger(double) && double !== 0) return leaf(column, comparator, double);
  const [above, below] = [leaf(column, 'gte', double - 0.5), leaf(column, 'lte', double + 0.5)];
  if (comparator === 'eq' || comparator === 'neq') return comparator === 'eq' ? allOf([above, below]) : undefined;
  return comparator === 'gt' || comparator === 'gte' ? above : below;
}

function leaf(column: Column, comparator: Comparator, columnValue: Value): Weakened {
  if (sizeOfValue(columnValue) > MAX_CELL_VALUE_BYTES / MAX_FILTER_NODES) return undefined;
  return {
    type: 'FT_SINGLE_COLUMN_VALUE',
    comparator: WIRE_COMPARATORS[comparator],
    columnName: column.name,
    columnValue,
    filterIfMissing: true,
    latestVersionOnly: true,
  };
}

function allOf(terms: readonly Weakened[]): Weakened {
  return combine('LO_AND', terms);
}

function anyOf(terms: readonly Weakened[]): Weakened {
  return terms.includes(undefined) ? undefined : combine('LO_OR', terms);
}

// The service refuses an AND or OR of fewer than two.
function combine(combinator: 'LO_AND' | 'LO_OR', terms: readonly Weakened[]): Weakened {
  const subFilters = terms.flatMap((term) => termsOf(term, combinator));
  return subFilters.length < 2 ? subFilters[0] : { type: 'FT_COMPOSITE_COLUMN_VALUE', combinator, subFilters };
}

function termsOf(filter: Weakened, combinator: 'LO_AND' | 'LO_OR'): readonly ServiceFilter[] {
  if (filter === undefined) return [];
  return filter.type === 'FT_COMPOSITE_COLUMN_VALUE' && filter.combinator === combinator ? filter.subFilters : [filter];
}
