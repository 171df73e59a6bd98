import { type KeyStep, leadingSteps, stepsOf } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Placeholder } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import { AFTER, type Position, partOf } from '../../protocol/key-order.js';
import { RawText } from '../../protocol/values.js';
import { derivedValue, textOf } from '../keys/derive.js';
import { combinations, type KnownValues, knownValues, type Restriction } from '../keys/known-values.js';
import { bytesAbovePrefix } from '../keys/neighbours.js';
import type { Condition } from '../rows/filter.js';
import {
  allowedOf,
  type KeyRangeInput,
  listedParts,
  MAX_RUNS,
  notContiguous,
  runsOf,
  tooManyRuns,
} from './key-range.js';
import { clampRuns, type Run, uniteRuns } from './run.js';

/** A prefix of a key: its complete columns, and the text rendered so far for the next derived column. */
interface Prefix {
  readonly position: Position;
  readonly text: string;
}

/**
 * Like `runsOf`, for a key with derived columns. The conditions of `input` are on the source columns. With
 * `splitsBuckets`, each bucket gets a run of its own.
 */
export function derivedRunsOf(key: readonly KeyColumn[], input: KeyRangeInput, splitsBuckets: boolean): Run[] {
  const allSteps = stepsOf(key);
  const listed = [...new Set(allSteps.flatMap(({ sources }) => sources))].flatMap((column): Restriction[] => {
    const parts = listedParts(allowedOf(column, input));
    return parts ? [{ column, parts: new Set(parts) }] : [];
  });
  const valuesOf = (column: Column): Restriction | undefined => listed.find((one) => one.column === column);
  const isGiven = ({ sources }: KeyStep): boolean => sources.every(valuesOf);

  const steps = leadingSteps(key, (column) => !!valuesOf(column));
  const columns = [...new Set(steps.filter(isGiven).flatMap(({ sources }) => sources))];
  const bounds = input.key.filter(({ column }) => !columns.includes(column as KeyColumn));
  checkBounds(bounds, allSteps.slice(steps.length), valuesOf);
  // If no condition follows the buckets, one run covers all of them.
  while (!splitsBuckets && bounds.length === 0 && steps.length > 0 && !isGiven(steps.at(-1) as KeyStep)) steps.pop();

  const count = countPrefixes(
    steps.filter((step) => !isGiven(step)),
    columns,
    input,
  );
  const open = allSteps[steps.length];
  const runs: Run[] = [];
  for (const parts of combinations(columns, listed)) {
    let prefixes: Prefix[] = [{ position: '', text: '' }];
    for (const [at, step] of steps.entries()) {
      const endsColumn = allSteps[at + 1]?.at !== step.at;
      prefixes = extend(prefixes, key[step.at] as KeyColumn, step, knownValues(columns, parts), endsColumn);
    }
    for (const { position, text } of prefixes) {
      const tails = open ? openRuns(key, open, text, { ...input, key: bounds }, count) : [{ from: '', until: AFTER }];
      for (const { from, until } of tails) runs.push({ from: position + from, until: position + until });
    }
  }
  return clampRuns(uniteRuns(runs), input.range ?? {});
}

/**
 * The maximum number of prefixes that the buckets and the value lists of `columns` make. Throws if there are too many.
 */
function countPrefixes(buckets: readonly KeyStep[], columns: readonly Column[], input: KeyRangeInput): number {
  // Each list counts in full, because this file or a `via` rule expands it even if a bound or an empty list then
  // removes every value.
  const sizes = [
    ...buckets.map(({ placeholder }) => placeholder?.buckets),
    ...columns.map((column) => allowedOf(column, input).parts?.length),
  ];
  const count = sizes.reduce((product: number, size) => product * (size || 1), 1);
  // A list in a claim may exceed the limit, because the caller did not choose its length.
  if (count <= Math.max(MAX_RUNS, ...input.fixed.map(({ parts }) => parts.size))) return count;
  throw tooManyRuns(buckets.length > 0 ? 'The buckets and "in" lists' : 'The "in" lists', count);
}

/** Throws unless every remaining condition is a bound on the first step of the key that has no fixed value. */
function checkBounds(bounds: readonly Condition[], open: KeyStep[], isListed: (column: Column) => unknown): void {
  const missing = open[0]?.sources.find((source) => !isListed(source));
  for (const { column } of bounds) {
    if (column === missing && (open[0]?.placeholder?.keepsOrder ?? true)) continue;
    const comesLater = column !== missing && open.some(({ sources }) => sources.includes(column as KeyColumn));
    if (comesLater) throw notContiguous(column, missing as Column);
    throw badInput(
      `"${column.field}" in "key" takes only "eq" and "in", because the key is derived from it and does not keep ` +
        'its order. Move the condition to "filter".',
    );
  }
}

/**
 * Appends one step of the key to each prefix. A value that would make the template ambiguous matches no row, and is
 * dropped.
 */
function extend(
  prefixes: Prefix[],
  column: KeyColumn,
  step: KeyStep,
  known: KnownValues,
  endsColumn: boolean,
): Prefix[] {
  const { placeholder } = step;
  if (!placeholder) return prefixes.map(({ position }) => ({ position: position + known(column), text: '' }));
  const texts = step.sources.every(known)
    ? [textOf(placeholder, known)]
    : Array.from({ length: placeholder.buckets as number }, (_, bucket) =>
        textOf(placeholder, () => partOf(BigInt(bucket))),
      );
  return prefixes.flatMap(({ position, text: before }) =>
    texts.flatMap((added): Prefix[] => {
      if (added === undefined) return [];
      const text = (before || column.template?.start) + added;
      if (!endsColumn) return [{ position, text }];
      const value = derivedValue(column, text);
      return value === undefined ? [] : [{ position: position + partOf(value), text: '' }];
    }),
  );
}

/** The runs of the remaining key columns, after one prefix. `count` is the total number of prefixes. */
function openRuns(
  key: readonly KeyColumn[],
  open: KeyStep,
  before: string,
  input: KeyRangeInput,
  count: number,
): Run[] {
  const rest = key.slice(open.at);
  // An `in` of the filter would multiply the number of runs, so it is used only if there is a single prefix.
  const hints = input.hints.filter(({ kind }) => kind !== 'in' || count === 1);
  const { placeholder } = open;
  const [column] = rest as [KeyColumn];
  const text = before || (column.template?.start as string);
  if (!placeholder || (text === '' && input.key.length === 0)) {
    return runsOf(rest, { fixed: [], key: input.key, hints, range: undefined });
  }
  const bounds = input.key.map((bound) => ({ ...storedBound(bound, text, placeholder), column }) as Condition);
  const above = bytesAbovePrefix(Buffer.from(text));
  const within = { from: partOf(text), until: above && partOf(new RawText(above)) };
  return clampRuns(runsOf(rest, { fixed: [], key: bounds, hints, range: undefined }), within);
}

/** Converts a bound on a template's last source to a bound on the derived column, whose value begins with `text`. */
function storedBound({ kind, operand }: Condition, text: string, placeholder: Placeholder): Omit<Condition, 'column'> {
  const { width, following, render } = placeholder;
  if (!width) return { kind, operand: text + operand };
  if (kind === 'startsWith') throw badInput('A padded part of a key takes no "startsWith". Move it to "filter".');
  const isLower = kind === 'gt' || kind === 'gte';
  const padded = render([operand as string | bigint]);
  if (padded !== undefined && padded.length === width) return { kind, operand: text + padded + following };
  // The operand is below or above every value that fits the padding, so the bound matches all rows or none.
  return isLower === (padded === undefined) ? { kind: 'gte', operand: '' } : { kind: 'lt', operand: '' };
}
