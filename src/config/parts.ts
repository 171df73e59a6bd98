// The building blocks of the config's schema, and their error messages. No message repeats a value that could be a secret.

import { z } from 'zod';
import type { ConfigPath, ErrorAt } from './error.js';
import { normalizeName, quote, suggest } from './wording.js';

export const text = z.string().min(1);

export const baseName = z
  .string()
  .regex(/^[A-Za-z]\w*$/, 'Use ASCII letters, digits and underscores, and begin with a letter.')
  .optional()
  .describe('The base of its GraphQL names. Default: its name in Tablestore.');

/** A mapping with fixed keys. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown key. ${suggest(issue.keys[0] as string, Object.keys(shape))}`
        : undefined,
  });
}

// Type declarations print this interface by name. That keeps the doc comments on the keys of `Schema`.
export interface OrEmpty<Schema> extends z.ZodType<z.output<Schema>, z.input<Schema> | null> {}

/** Takes null as an empty mapping, because YAML reads a key with nothing under it as null. */
export function orEmpty<Schema extends z.ZodType>(schema: Schema): OrEmpty<Schema> {
  return z.preprocess((input) => input ?? {}, schema.nullable()) as z.ZodType as OrEmpty<Schema>;
}

export const isMapping = (input: unknown): input is object =>
  Object.prototype.toString.call(input) === '[object Object]';

/** True for an object literal or a module namespace. False for a promise, a Map or an instance of a class. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

type Named<Output, Input> = z.ZodType<ReadonlyMap<string, Output>, Readonly<Record<string, Input>>>;

/** A mapping whose keys the user chooses. It is parsed to a Map, so `__proto__` and `constructor` are safe keys. */
export function named<Output, Input>(value: z.ZodType<Output, Input>): Named<Output, Input> {
  const toMap = (input: unknown): unknown => (isMapping(input) ? new Map(Object.entries(input)) : input);
  return z.preprocess(toMap, z.map(text, value)) as z.ZodType as Named<Output, Input>;
}

/** A list that library users may also give as a readonly array. */
export function listOf<Output, Input>(
  item: z.ZodType<Output, Input>,
  minLength?: number,
): z.ZodType<readonly Output[], readonly Input[]> {
  return minLength === undefined ? z.array(item) : z.array(item).min(minLength);
}

/** One of `words`, in any letter case. `hints` gives the advice for other words that users are likely to write. */
export function oneOf<const Word extends string>(
  words: readonly Word[],
  hints: ReadonlyMap<string, string> = new Map(),
): z.ZodType<Word, Word> {
  const error = ({ input }: { input?: unknown }): string =>
    typeof input === 'string'
      ? `${quote(input)} is not allowed here. ${hints.get(normalizeName(input)) ?? suggest(input, words)}`
      : `Expected one of ${words.map(quote).join(', ')}, but found ${kindOf(input)}.`;
  const toWord = (input: unknown): unknown =>
    words.find((word) => typeof input === 'string' && normalizeName(word) === normalizeName(input)) ?? input;
  return z.preprocess(toWord, z.enum(words, { error })) as z.ZodType as z.ZodType<Word, Word>;
}

/** Also takes digits in quotes, which is how deployment templates often write a number. */
export function wholeNumber(minimum: number, error?: string): z.ZodType<number, number> {
  const toNumber = (input: unknown): unknown =>
    typeof input === 'string' && /^\d+$/.test(input) ? Number(input) : input;
  // The number must fit in 32 bits, because Node's timers fire at once for a longer delay.
  return z.preprocess(toNumber, z.int32({ error }).min(minimum)) as z.ZodType<number, number>;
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

function messageOfIssue(issue: z.core.$ZodRawIssue): string | undefined {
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

/** Returns the parsed value, or throws the first problem that the user should fix. */
export function parseOrThrow<Output>(schema: z.ZodType<Output>, input: unknown, errorAt: ErrorAt): Output {
  const result = schema.safeParse(input, { error: messageOfIssue, reportInput: true });
  if (result.success) return result.data;
  const { path, message } = firstProblem(result.error.issues);
  throw errorAt(path, message);
}

function firstProblem(issues: readonly z.core.$ZodIssue[]): { path: ConfigPath; message: string } {
  // A misspelt key also leaves a required key missing. The misspelling is the cause, so it is reported first.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  if (issue.code === 'unrecognized_keys') return { ...issue, path: [...issue.path, ...issue.keys.slice(0, 1)] };
  if (issue.code !== 'invalid_union') return issue;
  // Reports the choice that has the shape of the input. So every union lists a scalar first, then a mapping, then a list.
  const choice = Array.isArray(issue.input) ? -1 : Number(typeof issue.input === 'object' && issue.input !== null);
  const inner = firstProblem(issue.errors.at(choice) as z.core.$ZodIssue[]);
  return { path: [...issue.path, ...inner.path], message: inner.message };
}
