import type { Column, KeyColumn } from '../../catalog/model.js';
import { badInput, GatewayError } from '../../errors.js';
import { AFTER, type Position, partOf, TABLE_END, TABLE_START } from '../../protocol/key-order.js';
import { INT64_MAX } from '../../protocol/limits.js';
import type { KeyValue } from '../../protocol/values.js';
import type { Restriction } from '../keys/known-values.js';
import { bytesAbovePrefix, textAbovePrefix } from '../keys/neighbours.js';
import { type Condition, restrictionOfCondition } from '../rows/filter.js';
import { clampRuns, type Run } from './run.js';

export const MAX_RUNS = 100;

export interface KeyRangeInput {
  /** The values that access rules and relations allow. */
  readonly fixed: readonly Restriction[];
  /** The conditions of the `key` argument. Rows are not tested against them, so the runs must enforce them exactly. */
  readonly key: readonly Condition[];
  /** Conditions of the filter. They only narrow the scan, because the filter is tested on every row anyway. */
  readonly hints: readonly Condition[];
  readonly range: Partial<Run> | undefined;
}

/** The values that a column may have: those within the bounds that are also in `parts`, if `parts` is set. */
export interface Allowed {
  parts: readonly Position[] | undefined;
  from: Position;
  until: Position;
}

/** The runs that cover every row that the input allows, in ascending order. */
export function runsOf(key: readonly KeyColumn[], input: KeyRangeInput): Run[] {
  const maxRuns = checkKeyConditions(key, input);
  let prefixes: Position[] = [TABLE_START];
  let tail: Run = { from: TABLE_START, until: TABLE_END };

  for (const column of key) {
    const allowed = allowedOf(column, input);
    const isListed = allowed.parts !== undefined;
    for (const condition of input.hints) if (condition.column === column) narrow(allowed, condition);

    const parts = listedParts(allowed);
    if (!parts) tail = allowed;
    else if (!isListed && parts.length > 1 && prefixes.length * parts.length > maxRuns) {
      tail = { from: parts[0] as Position, until: parts.at(-1) + AFTER };
    } else {
      const longer: Position[] = [];
      for (const prefix of prefixes) for (const part of parts) longer.push(prefix + part);
      prefixes = longer;
      continue;
    }
    break;
  }
  const runs = prefixes.map((prefix) => ({ from: prefix + tail.from, until: prefix + tail.until }));
  return clampRuns(runs, input.range ?? {});
}

export function allowedOf(column: Column, input: KeyRangeInput): Allowed {
  const allowed: Allowed = { parts: undefined, from: TABLE_START, until: TABLE_END };
  for (const fixed of input.fixed) if (fixed.column === column) keepOnly(allowed, fixed.parts);
  for (const condition of input.key) if (condition.column === column) narrow(allowed, condition);
  return allowed;
}

export function listedParts({ parts, from, until }: Allowed): Position[] | undefined {
  return parts?.filter((part) => part >= from && part < until).sort();
}

/** Throws unless runs can express the `key` conditions exactly. Returns the maximum number of runs for the read. */
function checkKeyConditions(key: readonly KeyColumn[], input: KeyRangeInput): number {
  let maxRuns = MAX_RUNS;
  let runs = 1;
  let open: KeyColumn | undefined;
  for (const column of key) {
    let values = Number.POSITIVE_INFINITY;
    for (const fixed of input.fixed) {
      if (fixed.column !== column) continue;
      values = Math.min(values, fixed.parts.size);
      // A list in a claim may exceed the limit, because the caller did not choose its length.
      maxRuns = Math.max(maxRuns, fixed.parts.size);
    }
    for (const condition of input.key) {
      if (condition.column !== column) continue;
      if (open) throw notContiguous(column, open);
      if (condition.kind === 'eq') values = Math.min(values, 1);
      if (condition.kind === 'in') values = Math.min(values, condition.operand.length);
    }
    if (values === Number.POSITIVE_INFINITY) open ??= column;
    // An empty list counts as 1, because the lists before it are still expanded into all their combinations.
    else if (!open) runs *= Math.max(1, values);
  }
  if (runs <= maxRuns) return maxRuns;
  throw tooManyRuns('The "in" lists', runs);
}

export function tooManyRuns(what: string, runs: number): GatewayError {
  return new GatewayError(
    'LIMIT_EXCEEDED',
    `${what} of "key" make ${runs} separate reads, over the fixed limit of ${MAX_RUNS}. ` +
      'Send fewer values, or use "filter" or "nodes".',
    { limit: 'runs', max: MAX_RUNS },
  );
}

export function notContiguous(column: Column, open: Column): GatewayError {
  return badInput(
    `"key" has a condition on "${column.field}", but none with "eq" or "in" on "${open.field}", which comes first ` +
      `in the key. Those rows are not next to each other. Give "${open.field}", move the condition to "filter", ` +
      `or read an index whose key begins with "${column.field}".`,
  );
}

function keepOnly(allowed: Allowed, parts: ReadonlySet<Position>): void {
  allowed.parts = allowed.parts ? allowed.parts.filter((part) => parts.has(part)) : [...parts];
}

function narrow(allowed: Allowed, condition: Condition): void {
  const operand = condition.operand as KeyValue;
  const raise = (from: Position): void => {
    if (from > allowed.from) allowed.from = from;
  };
  const lower = (until: Position): void => {
    if (until < allowed.until) allowed.until = until;
  };
  const listed = restrictionOfCondition(condition);
  if (listed) keepOnly(allowed, listed.parts);
  switch (condition.kind) {
    case 'gte':
      raise(partOf(operand));
      break;
    case 'gt':
      raise(typeof operand === 'bigint' && operand < INT64_MAX ? partOf(operand + 1n) : partOf(operand) + AFTER);
      break;
    case 'lt':
      lower(partOf(operand));
      break;
    case 'lte':
      lower(partOf(operand) + AFTER);
      break;
    case 'startsWith': {
      const above = typeof operand === 'string' ? textAbovePrefix(operand) : bytesAbovePrefix(operand as Uint8Array);
      raise(partOf(operand));
      if (above !== undefined) lower(partOf(above));
      break;
    }
  }
}
