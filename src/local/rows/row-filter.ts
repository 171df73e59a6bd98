import { createContext, Script } from 'node:vm';
import { countFilterNodes, decodeFilter, type ServiceFilter } from '../../protocol/filter.js';
import { MAX_FILTER_NODES } from '../../protocol/limits.js';
import type { ComparatorType, ValueTransferRule } from '../../protocol/messages.js';
import { TYPE_BYTES } from '../../protocol/plain-buffer-format.js';
import { compareValues, RawText, type Value } from '../../protocol/values.js';
import { type Awkward, choosesUnusual } from '../awkward.js';
import { checkColumnName } from '../checks.js';
import { invalid, parseOrRefuse } from '../errors.js';
import { type CellValue, findColumn, type StoredColumn, type StoredRow, typeOfCellValue } from './row.js';
import { checkAttributeValue } from './value-checks.js';

// Kept apart from the gateway's comparators on purpose, so that the two cannot share a mistake.
const COMPARATORS: Record<ComparatorType, (order: number) => boolean> = {
  CT_EQUAL: (order) => order === 0,
  CT_NOT_EQUAL: (order) => order !== 0,
  CT_GREATER_THAN: (order) => order > 0,
  CT_GREATER_EQUAL: (order) => order >= 0,
  CT_LESS_THAN: (order) => order < 0,
  CT_LESS_EQUAL: (order) => order <= 0,
  CT_EXIST: () => true,
  CT_NOT_EXIST: () => false,
};

const MAX_REGEX_BYTES = 256;
const REGEX_BUDGET_MS = 1000;
const INTEGER = /^[+-]?0*\d{1,19}$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const CASTS: Partial<Record<string, (text: string) => Value | undefined>> = {
  VT_STRING: (text) => text,
  VT_INTEGER: (text) =>
    INTEGER.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : undefined,
  VT_DOUBLE: (text) => (DECIMAL.test(text) ? Number(text) : undefined),
};

type Leaf = Extract<ServiceFilter, { type: 'FT_SINGLE_COLUMN_VALUE' }>;
type Composite = Extract<ServiceFilter, { type: 'FT_COMPOSITE_COLUMN_VALUE' }>;
type Test = (row: StoredRow) => boolean;

/** A read's filter or a write's column condition, checked and ready to run. */
export class RowFilter {
  readonly passes: Test = () => true;
  /** A ColumnPaginationFilter, which picks columns instead of rows. */
  readonly columnPage: { offset: number; limit: number } | undefined;
  private usesRegex = false;

  constructor(
    encoded: Buffer,
    private readonly call: { awkward: Awkward | undefined; regexBudget: RegexBudget },
  ) {
    const filter = parseOrRefuse(() => decodeFilter(encoded), 'Deserialize filter failed.');
    if (countFilterNodes(filter) > MAX_FILTER_NODES) {
      throw invalid(`The count of filter exceeds the max: ${MAX_FILTER_NODES}.`);
    }
    if (filter.type === 'FT_COLUMN_PAGINATION') {
      if (filter.offset < 0) throw invalid('Offset in ColumnPaginationFilter must be greater than or equal to 0.');
      if (filter.limit <= 0) throw invalid('Limit in ColumnPaginationFilter must be greater than 0.');
      this.columnPage = filter;
    } else this.passes = this.compile(filter);
  }

  /** Runs `work` under the time limit for regexes. Call `passes` only inside `work`. */
  guard<Result>(work: () => Result): Result {
    return this.usesRegex ? this.call.regexBudget.spend(work) : work();
  }

  private compile(filter: ServiceFilter): Test {
    if (filter.type === 'FT_COLUMN_PAGINATION') throw invalid('ColumnPaginationFilter cannot be a sub-filter.');
    return filter.type === 'FT_SINGLE_COLUMN_VALUE' ? this.compileLeaf(filter) : this.compileComposite(filter);
  }

  private compileComposite({ combinator, subFilters }: Composite): Test {
    if (combinator === 'LO_NOT') {
      const [child] = subFilters;
      if (!child || subFilters.length > 1) throw invalid('Invalid NOT operator: the number of sub-filters must be 1.');
      // The service may also apply filter_if_missing to the whole row, so that a NOT above the comparison does not
      // invert it.
      const ignoresNotIfMissing = child.type === 'FT_SINGLE_COLUMN_VALUE' && choosesUnusual(this.call.awkward);
      const test = this.compile(ignoresNotIfMissing ? { ...child, filterIfMissing: !child.filterIfMissing } : child);
      return (row) => !test(row);
    }
    if (subFilters.length < 2) throw invalid('Invalid AND/OR operator: the number of sub-filters must be more than 1.');
    const tests = subFilters.map((child) => this.compile(child));
    return combinator === 'LO_AND'
      ? (row) => tests.every((test) => test(row))
      : (row) => tests.some((test) => test(row));
  }

  private compileLeaf(leaf: Leaf): Test {
    const { columnName, comparator, valueTransRule } = leaf;
    checkColumnName(columnName);
    checkAttributeValue(columnName, leaf.columnValue);
    const holds = COMPARATORS[comparator];
    if (!holds) throw invalid('Deserialize filter failed.');
    const isExistenceTest = comparator === 'CT_EXIST' || comparator === 'CT_NOT_EXIST';
    const whenMissing = isExistenceTest ? comparator === 'CT_NOT_EXIST' : !leaf.filterIfMissing;
    const whenRegexMisses = !isExistenceTest && choosesUnusual(this.call.awkward) ? !whenMissing : whenMissing;
    const extract = valueTransRule && compileValueRule(valueTransRule);
    this.usesRegex ||= extract !== undefined;
    const compare = isExistenceTest ? (): boolean => holds(0) : this.comparison(leaf);

    const matches = (column: StoredColumn): boolean => {
      const value = extract ? extract(column.value) : column.value;
      return value === undefined ? whenRegexMisses : compare(value);
    };
    return (row) => {
      const newest = findColumn(row, columnName);
      if (!newest) return whenMissing;
      if (matches(newest)) return true;
      return !leaf.latestVersionOnly && row.cells.some((cell) => cell.name === columnName && matches(cell));
    };
  }

  private comparison({ comparator, columnValue }: Leaf): (value: CellValue) => boolean {
    const holds = COMPARATORS[comparator];
    const literalType = typeOfCellValue(columnValue);
    // For values of different types, we know only that CT_EQUAL is false on the service. The other comparators might
    // order the values by type, or might all be false too.
    const acrossTypes = this.call.awkward?.pick(['ranked', 'false'] as const) ?? 'unequal';
    return (value) => {
      const type = typeOfCellValue(value);
      if (type === literalType) return holds(orderOf(value, columnValue));
      if (acrossTypes === 'ranked') return holds(TYPE_BYTES[type] - TYPE_BYTES[literalType]);
      return acrossTypes === 'unequal' && comparator === 'CT_NOT_EQUAL';
    };
  }
}

function orderOf(value: CellValue, literal: Value): number {
  if (value instanceof RawText) return Buffer.compare(value.bytes, Buffer.from(literal as string));
  return compareValues(value, literal);
}

/** Returns a function that applies a filter's regex to a STRING, and casts the first group, or else the whole match. */
function compileValueRule(rule: ValueTransferRule): (value: CellValue) => Value | undefined {
  const { regex, castType = 'VT_STRING' } = rule;
  const cast = CASTS[castType];
  if (!cast) throw invalid('The cast type of a regex must be VT_INTEGER, VT_DOUBLE or VT_STRING.');
  if (Buffer.byteLength(regex) > MAX_REGEX_BYTES) throw invalid(`The regex is longer than ${MAX_REGEX_BYTES} bytes.`);
  const pattern = parseRegex(regex);
  return (value) => {
    const match = typeof value === 'string' ? pattern.exec(value) : null;
    return match ? cast(match[1] ?? match[0]) : undefined;
  };
}

function parseRegex(regex: string): RegExp {
  try {
    return new RegExp(regex);
  } catch (error) {
    throw invalid(`${(error as SyntaxError).message}.`);
  }
}

// Only a script's timeout can interrupt a running regex, so a filter that has a regex is called from this script.
const runWork = new Script('work()');
const sandbox = createContext();

/** Limits the time that one call spends on filters with a regex, because a regex can backtrack almost without end. */
export class RegexBudget {
  private remainingMs = REGEX_BUDGET_MS;

  /** Each timeout starts a thread, so `work` should cover many rows. */
  spend<Result>(work: () => Result): Result {
    const startedAt = performance.now();
    sandbox.work = work;
    try {
      if (this.remainingMs > 0) return runWork.runInContext(sandbox, { timeout: Math.ceil(this.remainingMs) });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      sandbox.work = undefined;
      this.remainingMs -= performance.now() - startedAt;
    }
    throw invalid(`The filter's regex ran for more than ${REGEX_BUDGET_MS} ms. Use a regex that backtracks less.`);
  }
}
