import type { ASTNode } from 'graphql';
import { valueFromASTUntyped } from 'graphql';
import type { Limits } from '../../config/settings.js';
import { MAX_GROUPS } from '../../data/aggregate/request.js';
import { GatewayError, limitExceeded } from '../../errors.js';
import type { Plan, Variables } from './plan.js';
import { type FieldPlan, isIntrospection } from './plan.js';

export const DEFAULT_PAGE_SIZE = 20;

const tooLargePage = (size: number, max: number): GatewayError =>
  limitExceeded(`A page of ${size} rows`, 'pageSize', max);

export function pageSizeOf(given: number | null | undefined, { pageSize }: Limits): number {
  if (given != null && given > pageSize) throw tooLargePage(given, pageSize);
  return given ?? Math.min(DEFAULT_PAGE_SIZE, pageSize);
}

export function checkIdCount(count: number, { nodeIds }: Limits, argument = 'ids'): void {
  if (count > nodeIds) throw limitExceeded(`The number of "${argument}"`, 'nodeIds', nodeIds);
}

export function checkWriteCount(count: number, { writes }: Limits): void {
  if (count > writes) throw limitExceeded('The number of rows to write', 'writes', writes);
}

interface Size {
  rows: number;
  values: number;
  /** The values in arguments, counted once per parent row, because a connection or `cells` processes them for each. */
  argumentValues: number;
}

/** The largest answer that a request's plans allow. A batch adds up all its operations. */
export interface PlannedSize extends Size {
  /** The values in arguments, counted once for each field that they are given to. */
  givenValues: number;
  writes: number;
  introspectionValues: number;
  introspectionBytes: number;
}

export const nothingPlanned = (): PlannedSize => ({
  rows: 0,
  values: 0,
  argumentValues: 0,
  givenValues: 0,
  writes: 0,
  introspectionValues: 0,
  introspectionBytes: 0,
});

/** Adds the plan to `planned`, or throws LIMIT_EXCEEDED if that would be too much. `variables` are not yet coerced. */
export function checkSize({ fields }: Plan, variables: Variables, limits: Limits, planned: PlannedSize): void {
  const checkArgumentValues = (count: number): void => {
    if (count > limits.values)
      throw limitExceeded('The number of values in arguments, counted at each use,', 'values', limits.values);
  };
  let { givenValues, writes } = planned;

  /** Checks a field's arguments. `length` is the size of its page, or of its list of ids or rows. */
  const measureArguments = (field: FieldPlan): { values: number; length: number } => {
    let values = 0;
    let length: number | undefined;
    for (const { name, value: node, isFilter } of field.arguments) {
      const value = valueFromASTUntyped(node, variables);
      values += countValues(value, limits);
      checkArgumentValues(givenValues + values);
      if (isFilter) checkFilterSize(value, limits);
      if (field.reads?.kind === 'ids' || (field.reads?.kind === 'write' && field.reads.isMany && name === 'rows'))
        length = Array.isArray(value) ? value.length : 1;
      else if ((name === 'first' || name === 'last') && typeof value === 'number') {
        length ??= value;
        if (field.returns === 'connection' && value > limits.pageSize) {
          const advice = `Give "${name}" ${limits.pageSize} or less, and go on with "${name === 'first' ? 'after' : 'before'}".`;
          throw new LocatedError(tooLargePage(value, limits.pageSize), node, advice);
        }
      }
    }
    givenValues += values;
    if (field.returns === 'connection') return { values, length: Math.max(1, pageSizeOf(length, limits)) };
    if (field.reads?.kind === 'write') {
      writes += length ?? 1;
      checkWriteCount(writes, limits);
      return { values: 0, length: length ?? 1 };
    }
    if (field.reads?.kind === 'cells') return { values, length: 1 };
    if (field.reads?.kind !== 'ids') return { values: 0, length: 1 };
    checkIdCount(length ?? 1, limits, field.arguments[0]?.name);
    return { values: 0, length: length ?? 1 };
  };

  const measureWithLocation = (field: FieldPlan): ReturnType<typeof measureArguments> => {
    try {
      return measureArguments(field);
    } catch (error) {
      throw withLocation(field.nodes[0], error);
    }
  };

  const measure = (selected: readonly FieldPlan[], pageSize: number): Size => {
    const total: Size = { rows: 0, values: 0, argumentValues: 0 };
    for (const field of selected) {
      if (field.arguments.length === 0 && field.selectionSets.length === 0) {
        total.values++;
        continue;
      }
      const { values: argumentValues, length } = measureWithLocation(field);
      const most: Size = { rows: 0, values: 1, argumentValues: 0 };
      for (const { fields: subfields } of isIntrospection(field) ? [] : field.selectionSets) {
        const size = measure(subfields, length);
        most.rows = Math.max(most.rows, size.rows);
        most.values = Math.max(most.values, size.values);
        most.argumentValues = Math.max(most.argumentValues, size.argumentValues);
      }
      const kind = field.reads?.kind;
      const times =
        kind === 'rows' ? pageSize : kind === 'ids' || kind === 'write' ? length : kind === 'groups' ? MAX_GROUPS : 1;
      // A page is read whether or not its rows are selected.
      if (field.returns === 'connection') total.rows += Math.max(length, most.rows);
      else total.rows += times * (most.rows + (field.returns === 'row' ? 1 : 0));
      // Until the row is read, `cells` is assumed to return one cell. The list and the cell count as values too.
      total.values += times * most.values + (field.reads?.kind === 'cells' ? 2 : 0);
      total.argumentValues += times * most.argumentValues + argumentValues;
    }
    return total;
  };

  const size = measure(fields, 1);
  const rows = planned.rows + size.rows;
  const values = planned.values + size.values;
  const argumentValues = planned.argumentValues + size.argumentValues;
  const what = planned.values > 0 ? 'A batch' : 'A query';
  if (rows > limits.rows) throw limitExceeded(`${what} that could return ${rows} rows`, 'rows', limits.rows);
  if (values > limits.values)
    throw limitExceeded(`${what} that could return ${values} values`, 'values', limits.values);
  checkArgumentValues(argumentValues);
  Object.assign(planned, { rows, values, argumentValues, givenValues, writes });
}

// Coercing a huge input is slow and recursive. So the functions below check values before coercion, whatever their
// shape.

// Long strings cost time in proportion to their length, as lists do.
const CHARACTERS_PER_VALUE = 16;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** How many values an input holds. Throws LIMIT_EXCEEDED if it nests deeper than a filter may. */
export function countValues(input: unknown, limits: Limits, depth = 0): number {
  if (typeof input === 'string') return 1 + input.length / CHARACTERS_PER_VALUE;
  if (!isObject(input)) return 1;
  // A filter nests two levels for each `and` or `or`, and a few more for the condition at the bottom.
  if (depth > 2 * limits.filterDepth + 6)
    throw limitExceeded('The nesting of an argument', 'filterDepth', limits.filterDepth);
  let count = 1;
  for (const child of Object.values(input)) count += countValues(child, limits, depth + 1);
  return count;
}

/** Throws LIMIT_EXCEEDED. */
export function checkFilterSize(filter: unknown, limits: Limits): void {
  let nodes = 0;
  const visit = (input: unknown, depth: number): void => {
    if (depth > limits.filterDepth) throw limitExceeded('The nesting of "filter"', 'filterDepth', limits.filterDepth);
    let terms = 0;
    for (const [name, value] of isObject(input) ? Object.entries(input) : []) {
      if (!isObject(value)) continue;
      if (name === 'and' || name === 'or' || name === 'not') {
        terms++;
        for (const item of Array.isArray(value) ? value : [value]) visit(item, depth + 1);
      } else if (Array.isArray(value.in) && value.in.length > limits.inValues) {
        throw limitExceeded('The length of an "in" list', 'inValues', limits.inValues);
      } else for (const operand of Object.values(value)) if (operand != null) terms++;
    }
    nodes += Math.max(1, terms);
    if (nodes > limits.filterNodes) throw limitExceeded('The size of "filter"', 'filterNodes', limits.filterNodes);
  };
  visit(Array.isArray(filter) ? { or: filter } : filter, 0);
}

/** An error that points at the node of the document that caused it. */
export class LocatedError extends GatewayError {
  constructor(
    { message, extensions }: GatewayError,
    readonly node: ASTNode,
    advice?: string,
  ) {
    super(extensions.code, advice ? `${message} ${advice}` : message, extensions);
  }
}

/** Attaches `node` to a GatewayError that has no node yet. Returns any other error unchanged. */
export function withLocation(node: ASTNode, error: unknown): unknown {
  return error instanceof GatewayError && !(error instanceof LocatedError) ? new LocatedError(error, node) : error;
}
