import type { Column, KeyColumn } from '../../catalog/model.js';
import { badInput, GatewayError } from '../../errors.js';
import { AFTER, type Position, partOf, TABLE_END, TABLE_START } from '../../protocol/key-order.js';
import { INT64_MAX } from '../../protocol/limits.js';
import type { KeyValue } from '../../protocol/values.js';
import type { Restriction } from '../keys/known-values.js';
import { bytesAbovePrefix, textAbovePrefix } from '../keys/neighbours.js';
import type { Condition } from '../rows/filter.js';
import { clampRuns, type Run } from './run.js';

export const MAX_RUNS = 100;

export interface KeyRangeInput {
  /** From access rules and relations. */
  readonly fixed: readonly Restriction[];
  /** From the `key` argument. The runs alone must enforce these. */
  readonly key: readonly Condition[];
  /** From the filter, which is tested on every row anyway. */
  readonly hints: readonly Condition[];
  readonly range: Partial<Run> | undefined;
}

/** What one column may be: within the bounds, and one of `parts` if that is set. */
export interface Allowed {
  parts: readonly Position[] | undefined;
  from: Position;
  until: Position;
}

/** The runs, in ascending order, that hold every row which the input allows. */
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

/** Throws unless the `key` conditions describe whole runs. Returns the most runs that the read may have. */
function checkKeyConditions(key: readonly KeyColumn[], input: KeyRangeInput): number {
  let maxRuns = MAX_RUNS;
  let runs = 1;
  let open: KeyColumn | undefined;
  for (const column of key) {
    let values = Number.POSITIVE_INFINITY;
    for (const fixed of input.fixed) {
      if (fixed.column !== column) continue;
      values = Math.min(values, fixed.parts.size);
      // The caller did not choose the length of a claim's list.
      maxRuns = Math.max(maxRuns, fixed.parts.size);
    }
    for (const condition of input.key) {
      if (condition.column !== column) continue;
      if (open) throw notARun(column, open);
      if (condition.kind === 'eq') values = Math.min(values, 1);
      if (condition.kind === 'in') values = Math.min(values, condition.operand.length);
    }
    if (values === Number.POSITIVE_INFINITY) open ??= column;
    // The lists in front of an empty one are multiplied out all the same.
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

export function notARun(column: Column, open: Column): GatewayError {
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
  switch (condition.kind) {
    case 'eq':
    case 'in': {
      const values = condition.kind === 'in' ? (condition.operand as KeyValue[]) : [operand];
      keepOnly(allowed, new Set(values.map(partOf)));
      break;
    }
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
