// Schemas that the config is made of, and the wording of what they refuse. No message repeats a value that could be a secret.
import { z } from 'zod';
import type { ConfigPath } from './error.js';
import { normalizeName, quote, suggest } from './wording.js';

export const text = z.string().min(1);

/** A mapping with fixed keys. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown key. ${suggest(issue.keys[0] as string, Object.keys(shape))}`
        : undefined,
  });
}

/** YAML reads a key with nothing under it as null. */
export function orEmpty<Output>(schema: z.ZodType<Output>): z.ZodType<Output> {
  return z.preprocess((input) => input ?? {}, schema.nullable()) as z.ZodType<Output>;
}

export const isMapping = (input: unknown): input is object =>
  Object.prototype.toString.call(input) === '[object Object]';

/** A mapping whose keys are the user's own names. As a Map, it can hold `__proto__` and `constructor`. */
export function named<Value>(value: z.ZodType<Value>): z.ZodType<ReadonlyMap<string, Value>> {
  return z.preprocess((input) => (isMapping(input) ? new Map(Object.entries(input)) : input), z.map(text, value));
}

/** One of `words`, in any letter case. `hints` maps other likely words to advice. */
export function oneOf<const Word extends string>(
  words: readonly Word[],
  hints: ReadonlyMap<string, string> = new Map(),
): z.ZodType<Word> {
  const error = ({ input }: { input?: unknown }): string =>
    typeof input === 'string'
      ? `${quote(input)} is not allowed here. ${hints.get(normalizeName(input)) ?? suggest(input, words)}`
      : `Expected one of ${words.map(quote).join(', ')}, but found ${kindOf(input)}.`;
  return z.preprocess(
    (input) => words.find((word) => typeof input === 'string' && normalizeName(word) === normalizeName(input)) ?? input,
    z.enum(words, { error }),
  );
}

/** Templates often put a number in quotes. */
export function wholeNumber(least: number): z.ZodType<number> {
  // Node's timers fire at once for a delay beyond 32 bits.
  const number = z.int32().min(least);
  return z.preprocess((input) => (typeof input === 'string' && /^\d+$/.test(input) ? Number(input) : input), number);
}

/** A value with a short form, which is one word, and a long form, which is a mapping or a list. */
export function shortOrLong<Short, Long>(short: z.ZodType<Short>, long: z.ZodType<Long>): z.ZodType<Short | Long> {
  return z.union([short, long]);
}

function kindOf(input: unknown): string {
  if (input === null || input === undefined) return 'nothing';
  if (typeof input === 'string') return 'text';
  if (typeof input === 'number' || typeof input === 'boolean') return String(input);
  return Array.isArray(input) ? 'a list' : isMapping(input) ? 'a mapping' : 'another kind of value';
}

const MAPPING = 'a mapping, written as indented "key: value" lines';
const WHOLE_NUMBER = 'a whole number, with no separators or unit';
const EXPECTED: Readonly<Record<string, string>> = {
  object: MAPPING,
  map: MAPPING,
  array: 'a list, such as [a, b]',
  string: 'text (in quotes, if it looks like anything else)',
  boolean: 'true or false, with no quotes',
  number: WHOLE_NUMBER,
  int: WHOLE_NUMBER,
};

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'This key is required. Add it.';
      return `Expected ${EXPECTED[issue.expected]}, but found ${kindOf(issue.input)}.`;
    case 'too_small':
      return typeof issue.input === 'number' ? `Must be at least ${issue.minimum}.` : 'Must not be empty.';
    case 'too_big':
      return `Must be at most ${issue.maximum}.`;
    default:
      return undefined;
  }
}

interface Problem {
  path: ConfigPath;
  message: string;
}

/** The parsed value, or the first thing to put right. */
export function check<Output>(schema: z.ZodType<Output>, input: unknown): { value: Output } | Problem {
  const result = schema.safeParse(input, { error: wordIssue, reportInput: true });
  return result.success ? { value: result.data } : firstProblem(result.error.issues);
}

function firstProblem(issues: readonly z.core.$ZodIssue[]): Problem {
  // A misspelt key also leaves a required one missing, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  if (issue.code === 'unrecognized_keys') return { ...issue, path: [...issue.path, ...issue.keys.slice(0, 1)] };
  if (issue.code !== 'invalid_union') return issue;
  // The choices of a union stand in this order: a word, a long form, and a list if that is a third form.
  const form = Array.isArray(issue.input) ? -1 : Number(typeof issue.input === 'object' && issue.input !== null);
  const inner = firstProblem(issue.errors.at(form) as z.core.$ZodIssue[]);
  return { path: [...issue.path, ...inner.path], message: inner.message };
}

/** True for what `{}` or `import * as` gives. A promise, a Map or an instance has content that its entries do not show. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
