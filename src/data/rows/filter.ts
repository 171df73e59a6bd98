import type { Column } from '../../catalog/model.js';
import { compareValues, type KeyValue, type Value } from '../../protocol/values.js';
import { partOfValue, type Restriction } from '../keys/known-values.js';
import { parseList } from './presentation.js';
import type { Row } from './row.js';
import { TextSearch } from './text-search.js';

export type Comparator = 'eq' | 'neq' | 'gt' | 'gte' | 'lt' | 'lte';

export const OPERATORS = [
  'eq',
  'neq',
  'gt',
  'gte',
  'lt',
  'lte',
  'in',
  'startsWith',
  'contains',
  'has',
  'isNull',
] as const;
export type Operator = (typeof OPERATORS)[number];

/** The operators that `ignoreCase` applies to. */
export const CASELESS_OPERATORS: readonly Operator[] = ['eq', 'neq', 'in', 'startsWith', 'contains'];

/** Every operand has its column's type. That of `has` has the type of the list's items. */
export type Condition = { readonly column: Column; readonly ignoreCase?: boolean } & (
  | { readonly kind: Comparator; readonly operand: Value }
  | { readonly kind: 'startsWith' | 'contains'; readonly operand: string }
  | { readonly kind: 'has'; readonly operand: string | number }
  | { readonly kind: 'in'; readonly operand: readonly Value[] }
  | { readonly kind: 'isNull'; readonly operand: boolean }
);

/** A tree of conditions. A search passes its own `Leaf`, because it has more kinds of condition. */
export type Filter<Leaf = Condition> =
  | Leaf
  | { readonly kind: 'and' | 'or'; readonly terms: readonly Filter<Leaf>[] }
  | { readonly kind: 'not'; readonly terms: readonly [Filter<Leaf>] };

type AnyCondition = { readonly column: Column; readonly ignoreCase?: boolean };

export type Comparison = Exclude<Condition, { kind: 'isNull' | 'has' }>;

export type RowTest = (row: Row) => boolean;

const ACCEPTS_ORDER: Record<Comparator, (order: number) => boolean> = {
  eq: (order) => order === 0,
  neq: (order) => order !== 0,
  gt: (order) => order > 0,
  gte: (order) => order >= 0,
  lt: (order) => order < 0,
  lte: (order) => order <= 0,
};

export function conditionsOf<Leaf extends AnyCondition = Condition>(filter: Filter<NoInfer<Leaf>>): Leaf[] {
  return 'terms' in filter ? filter.terms.flatMap(conditionsOf<Leaf>) : [filter];
}

/** The columns that a filter tests. */
export const columnsOfFilter = (filter: Filter | undefined): Column[] =>
  filter ? conditionsOf(filter).map(({ column }) => column) : [];

/** The case-sensitive conditions that every matching row must meet. */
export function requiredConditions<Leaf extends AnyCondition = Condition>(filter: Filter<NoInfer<Leaf>>): Leaf[] {
  if (!('terms' in filter)) return filter.ignoreCase ? [] : [filter];
  return filter.kind === 'and' ? filter.terms.flatMap(requiredConditions<Leaf>) : [];
}

/** The values that an `eq` or `in` allows in a column of a key type. Undefined for any other condition. */
export function restrictionOfCondition({ kind, column, operand }: Condition): Restriction | undefined {
  if (kind !== 'eq' && kind !== 'in') return undefined;
  return { column, parts: new Set(((kind === 'in' ? operand : [operand]) as KeyValue[]).map(partOfValue)) };
}

/** If `known` is given, only those columns are tested, and every row that could still match passes. */
export function compileFilter(filter: Filter, known?: ReadonlySet<Column>): RowTest {
  const cells = { exact: new Map<Column, ComparedCell>(), caseless: new Map<Column, ComparedCell>() };

  const compileCondition = (condition: Condition): RowTest => {
    const { column, ignoreCase = false } = condition;
    if (condition.kind === 'isNull') return (row) => (row.values[column.slot] === undefined) === condition.operand;
    const byColumn = ignoreCase ? cells.caseless : cells.exact;
    const cell = byColumn.get(column) ?? new ComparedCell(column, ignoreCase);
    byColumn.set(column, cell);
    return condition.kind === 'has' ? (row) => cell.itemsIn(row).has(condition.operand) : cell.compile(condition);
  };

  const compile = (term: Filter, negated: boolean): RowTest => {
    if (!('terms' in term)) return !known || known.has(term.column) ? compileCondition(term) : () => !negated;
    if (term.kind === 'not') {
      const test = compile(term.terms[0], !negated);
      return (row) => !test(row);
    }
    const tests = term.terms.map((inner) => compile(inner, negated));
    const decisive = term.kind === 'or';
    return (row) => {
      for (const test of tests) if (test(row) === decisive) return decisive;
      return !decisive;
    };
  };
  return compile(filter, false);
}

/** Gives one character for each byte, so that comparing two results compares the bytes. */
const byteText = (value: Value): string => Buffer.from(value as string | Uint8Array).toString('latin1');

// Both conversions are needed. Lower case alone keeps the two small sigmas apart, and upper case alone keeps K and the
// Kelvin sign apart.
const foldCase = (value: Value): string => (value as string).toLowerCase().toUpperCase();

/**
 * Holds one column's value for the row being tested, so that all conditions on the column share one conversion and one
 * text search.
 */
class ComparedCell {
  private readonly searches = { text: new TextSearch(), bytes: new TextSearch() };
  private row: Row | undefined;
  private value: Value | undefined;
  private isBytes = false;
  private items: Set<unknown> | undefined;

  constructor(
    private readonly column: Column,
    private readonly ignoreCase: boolean,
  ) {}

  compile(condition: Comparison): RowTest {
    const { searches } = this;
    const test = compileComparison(this.ignoreCase ? mapOperands(condition, foldCase) : condition, searches.text);
    // A text search needs all its needles before it begins. Other comparisons are compiled for bytes only when a cell
    // needs that.
    const compileForBytes = (): typeof test => compileComparison(mapOperands(condition, byteText), searches.bytes);
    let testBytes = condition.kind === 'contains' ? compileForBytes() : undefined;
    return (row) => {
      if (row !== this.row) this.read(row);
      if (this.value === undefined) return false;
      if (!this.isBytes) return test(this.value);
      testBytes ??= compileForBytes();
      return testBytes(this.value);
    };
  }

  itemsIn(row: Row): Set<unknown> {
    if (row !== this.row) this.read(row);
    const { column, value } = this;
    this.items ??= new Set(value === undefined ? [] : parseList(row.value(column) as string, column.items ?? 'String'));
    return this.items;
  }

  private read(row: Row): void {
    const { column } = this;
    const value = row.value(column);
    const bytes = typeof value === 'object' ? value : row.rawText(column)?.bytes;
    this.row = row;
    this.items = undefined;
    this.isBytes = bytes !== undefined && !this.ignoreCase;
    if (value === undefined || !this.ignoreCase) this.value = bytes ? byteText(bytes) : value;
    // Bytes that are not UTF-8 become half of a surrogate pair, which no operand can contain or match.
    else this.value = foldCase(bytes ? (value as string).replaceAll('\ufffd', '\udc00') : value);
  }
}

function mapOperands(condition: Comparison, map: (operand: Value) => string): Comparison {
  if (condition.kind === 'in') return { ...condition, operand: condition.operand.map(map) };
  return { ...condition, operand: map(condition.operand) };
}

function compileComparison(condition: Comparison, search: TextSearch): (value: Value) => boolean {
  switch (condition.kind) {
    case 'startsWith':
      return (value) => (value as string).startsWith(condition.operand);
    case 'contains':
      return search.add(condition.operand) as (value: Value) => boolean;
    case 'in': {
      const members = new Set(condition.operand);
      return (value) => members.has(value);
    }
    default: {
      const accepts = ACCEPTS_ORDER[condition.kind];
      return (value) => accepts(compareValues(value, condition.operand));
    }
  }
}

/** A fingerprint of the filter. Two filters have the same text only if they match the same rows. */
export function describeFilter(filter: Filter): string {
  if ('terms' in filter) return `${filter.kind}(${filter.terms.map(describeFilter)})`;
  const operands = filter.kind === 'in' ? filter.operand : [filter.operand];
  const texts = operands.map((operand) =>
    typeof operand === 'object' ? Buffer.from(operand).toString('hex') : `${operand}`,
  );
  const kind = filter.ignoreCase ? `${filter.kind} in any case` : filter.kind;
  return JSON.stringify([kind, filter.column.name, filter.column.type, ...texts]);
}
