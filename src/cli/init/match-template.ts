import type { KeyColumn, Placeholder, Template } from '../../catalog/model.js';
import { parseTemplate } from '../../catalog/template.js';
import { derive } from '../../data/keys/derive.js';
import { partOf } from '../../protocol/key-order.js';

/** A column with its value in each sampled row. The rows are the same for all columns that are compared. */
export interface SampledColumn {
  readonly column: KeyColumn;
  readonly values: readonly (string | bigint)[];
  /** Set only for a value that exists inside the key and in no stored column. It is that value's placeholder. */
  readonly placeholder?: string;
}

export interface Match {
  readonly template: string;
  readonly sources: readonly SampledColumn[];
}

/** Fewer different values than this can fit a template by chance. */
export const MIN_DISTINCT = 8;
/** A hash or a bucket is accepted only if the odds of a match by chance are below 1 in 2^32. */
const MIN_EVIDENCE_BITS = 32;
const MAX_PLACEHOLDERS = 6;
const MAX_BUCKETS = 65_536n;
const MAX_PAD = 64;
/** Separators are the only literal text that a template may hold. Other text would copy row data into the config. */
const SEPARATOR = /^[#|:_,;/@.~+=$-]{0,2}/;

/** A placeholder, with its text in each row. */
interface Piece {
  readonly placeholder: string;
  readonly source: SampledColumn;
  readonly texts: readonly string[];
}

export const countDistinct = (values: readonly unknown[]): number => new Set(values).size;

/**
 * Finds a template that builds `target` from `sources` in every row. It works from left to right. At each step it takes
 * the placeholder that matches the most text, or the first of several that match equally much.
 */
export function matchTemplate(target: SampledColumn, sources: readonly SampledColumn[]): Match | undefined {
  let unmatched = target.values.map(String);
  let template = '';
  const used: SampledColumn[] = [];
  while (unmatched.some((rest) => rest !== '')) {
    if (used.length === MAX_PLACEHOLDERS) return undefined;
    const pieces = [
      ...sources.flatMap((source) =>
        candidatePlaceholders(source, unmatched).flatMap((guess) => matchPlaceholder(guess, source, unmatched)),
      ),
      // Each part of the key is used once, even if two parts have equal values throughout the sample.
      ...sources.flatMap((part) =>
        part.placeholder && !template.includes(part.placeholder)
          ? matchPlaceholder(part.placeholder, part, unmatched)
          : [],
      ),
    ];
    const lengths = pieces.map(({ texts }) => texts.join('').length);
    const piece = pieces[lengths.indexOf(Math.max(...lengths))];
    if (!piece) return undefined;
    unmatched = unmatched.map((rest, row) => rest.slice(piece.texts[row]?.length));
    const separator = commonSeparator(unmatched);
    unmatched = unmatched.map((rest) => rest.slice(separator.length));
    template += piece.placeholder + separator;
    used.push(piece.source);
  }
  const match = { template, sources: [...new Set(used)] };
  return reproducesKeys(target, match) ? match : undefined;
}

export function commonSeparator(texts: readonly string[]): string {
  let separator = SEPARATOR.exec(texts[0] as string)?.[0] as string;
  while (!texts.every((text) => text.startsWith(separator))) separator = separator.slice(0, -1);
  return separator;
}

/** Placeholders of `source` that the texts might begin with. */
function candidatePlaceholders(source: SampledColumn, unmatched: readonly string[]): string[] {
  const { column, values } = source;
  const { name } = column;
  const buckets =
    column.type === 'INTEGER' ? [/^\d+/, /^\d/].flatMap((digits) => modulus(source, unmatched, digits)) : [];
  const lossy = [
    ...md5Width(source, unmatched).map((n) => `{md5(${name}, ${n})}`),
    ...buckets.map((n) => `{mod(${name}, ${n})}`),
  ];
  if (source.placeholder) return lossy;

  const row = Math.max(
    0,
    values.findIndex((value) => !`${value}`.startsWith('0')),
  );
  const width = (unmatched[row] as string).search(/[^0]|$/) + `${values[row]}`.length;
  const padded = width > 0 && width <= MAX_PAD ? [`{pad(${name}, ${width})}`] : [];
  return [`{${name}}`, ...padded, `{reverse(${name})}`, ...lossy];
}

/** Returns how many digits of the source's MD5 hash begin every text, or an empty array if that could be chance. */
function md5Width(source: SampledColumn, unmatched: readonly string[]): number[] {
  const { render, width: most } = placeholderOf(`{md5(${source.column.name}, 32)}`, source);
  let width = most as number;
  for (let row = 0; row < unmatched.length && width > 0; row++) {
    const digest = render([source.values[row] as string]) as string;
    while (!unmatched[row]?.startsWith(digest.slice(0, width))) width--;
  }
  return width > 0 && isBeyondChance(source, 16 ** width) ? [width] : [];
}

/** Finds the largest n for which each text begins with the source's value modulo n. Empty if there is none. */
function modulus(source: SampledColumn, unmatched: readonly string[], digits: RegExp): bigint[] {
  const multiples: bigint[] = [];
  let [divisor, highest] = [0n, 0n];
  for (const [row, rest] of unmatched.entries()) {
    const found = digits.exec(rest);
    if (!found || divisor === 1n) return [];
    const remainder = BigInt(found[0]);
    multiples.push((source.values[row] as bigint) - remainder);
    divisor = greatestCommonDivisor(divisor, multiples[row] as bigint);
    if (remainder > highest) highest = remainder;
  }
  // Buckets spread rows evenly, so a sample should include a bucket from the upper half.
  const isSpread = divisor > highest && divisor <= 2n * highest && divisor <= MAX_BUCKETS;
  return isSpread && countDistinct(multiples) >= MIN_DISTINCT && isBeyondChance(source, Number(divisor))
    ? [divisor]
    : [];
}

const greatestCommonDivisor = (a: bigint, b: bigint): bigint =>
  b === 0n ? (a < 0n ? -a : a) : greatestCommonDivisor(b, a % b);

/** One value is not counted as evidence, because the placeholder's width or divisor was chosen to fit it. */
const isBeyondChance = ({ values }: SampledColumn, outcomes: number): boolean =>
  (countDistinct(values) - 1) * Math.log2(outcomes) >= MIN_EVIDENCE_BITS;

function matchPlaceholder(placeholder: string, source: SampledColumn, unmatched: readonly string[]): Piece[] {
  const { render } = placeholderOf(placeholder, source);
  const texts: string[] = [];
  for (const [row, value] of source.values.entries()) {
    const text = render([value]);
    if (!text || !unmatched[row]?.startsWith(text)) return [];
    texts.push(text);
  }
  // A short constant, such as a flag or a version, could match the start of a key by coincidence.
  const isSignificant = source.placeholder || countDistinct(texts) > 1 || (texts[0] as string).length > 2;
  return isSignificant ? [{ placeholder, source, texts }] : [];
}

const placeholderOf = (placeholder: string, source: SampledColumn): Placeholder =>
  parse(placeholder, { ...source.column, type: 'STRING' }, [source]).placeholders[0] as Placeholder;

class RefusedTemplate extends Error {}

function parse(text: string, column: KeyColumn, sources: readonly SampledColumn[]): Template {
  return parseTemplate(text, column, {
    functions: {},
    sourceNamed: (name) => sources.find((source) => source.column.name === name)?.column as KeyColumn,
    error: (problem) => new RefusedTemplate(problem),
  });
}

/** Whether the gateway accepts the template and derives each sampled key from it. An ambiguous value fails too. */
function reproducesKeys(target: SampledColumn, { template, sources }: Match): boolean {
  const cases = target.values.map((_, row) => sources.map(({ values }) => partOf(values[row] as string)));
  if (countDistinct(cases.map((parts) => parts.join(''))) < MIN_DISTINCT) return false;
  // Two columns can be equal in every row, such as owner and last editor, without one being derived from the other.
  if (template === `{${sources[0]?.column.name}}`) return false;
  if (sources.some(({ placeholder }) => placeholder && !template.includes(placeholder))) return false;
  try {
    const column = { ...target.column, template: parse(template, target.column, sources) };
    return cases.every((parts, row) => {
      const made = derive(column, (wanted) => parts[sources.findIndex((source) => source.column === wanted)]);
      return made === target.values[row];
    });
  } catch (error) {
    if (error instanceof RefusedTemplate) return false;
    throw error;
  }
}
