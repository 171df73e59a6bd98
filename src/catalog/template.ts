import { hash } from 'node:crypto';
import { quote, suggest } from '../config/wording.js';
import type { Column, KeyColumn, Placeholder, Template } from './model.js';

/** A pure function for `derive`. Its arguments are those in the template: stored column values, and numbers. */
export type DeriveFunction = (...values: never[]) => string | bigint | number;
export type DeriveFunctions = Readonly<Record<string, DeriveFunction>>;

export interface TemplateContext {
  readonly functions: DeriveFunctions;
  /** Throws unless the column can be a source. */
  sourceNamed(name: string): KeyColumn;
  error(problem: string): Error;
}

const MD5_DIGITS = 32;
const MAX_PAD = 1024;
const BUILT_IN = ['md5', 'mod', 'pad', 'reverse'];
const PLACEHOLDER = /\{([^{}]*)\}/;
const CALL = /^([\p{L}_$][\p{L}\p{N}_$]*)\s*\((.*)\)$/u;

const reverse = (text: string): string => [...text].reverse().join('');

/** Parses a template such as `{md5(order_id, 4)}` or `{tenant}#{device}`, which makes the values of `column`. */
export function parseTemplate(text: string, column: Column, context: TemplateContext): Template {
  const [start = '', ...pieces] = text.split(PLACEHOLDER);
  const literals = [start, ...pieces.filter((_, at) => at % 2 === 1)];
  if (literals.some((literal) => /[{}]/.test(literal)))
    throw context.error('The braces do not match. Add or remove a brace.');
  if (pieces.length === 0) throw context.error('A template needs a column in braces, such as "{tenant}#{device}".');

  const written = pieces.filter((_, at) => at % 2 === 0).map((piece) => piece.trim());
  const placeholders = written.map((piece, at): Placeholder => {
    const placeholder = parsePlaceholder(piece, literals[at + 1] as string, context);
    return at === written.length - 1 ? placeholder : { ...placeholder, keepsOrder: false };
  });
  const unterminated = placeholders.findIndex(({ width, following }) => width === undefined && following === '');
  if (unterminated >= 0 && unterminated < placeholders.length - 1) {
    throw context.error(
      `Nothing shows where {${written[unterminated]}} ends. Put a separator such as "#" after it, or use pad().`,
    );
  }
  const [{ readBack, width, buckets }] = placeholders as [Placeholder];
  const isNumber = literals.join('') === '' && written.length === 1 && !readBack && (buckets || width === undefined);
  if (column.type === 'STRING' || (column.type === 'INTEGER' && isNumber)) return { start, placeholders };
  throw context.error(
    `This template makes a string, but the column is ${column.type.toLowerCase()}. ` +
      'Only {mod(…)} or a function, on its own, can make an integer.',
  );
}

function parsePlaceholder(written: string, following: string, context: TemplateContext): Placeholder {
  const [, name, list = written] = CALL.exec(written) ?? [];
  const given = name === undefined ? [written] : list.split(',').map((argument) => argument.trim());
  const base = { following, readBack: undefined, width: undefined, buckets: undefined, keepsOrder: false };
  if (name !== undefined && !BUILT_IN.includes(name)) return { ...base, ...parseCall(name, given, context) };

  const source = context.sourceNamed(given[0] as string);
  const sources = [source];
  const sizeUpTo = (max: number): number => {
    const size = given.length === 2 && /^\d+$/.test(given[1] as string) ? Number(given[1]) : 0;
    if (size >= 1 && size <= max) return size;
    throw context.error(`Write {${name}(${source.name}, n)}, with n from 1 to ${max}.`);
  };
  switch (name) {
    case 'md5': {
      const width = sizeUpTo(MD5_DIGITS);
      return { ...base, sources, width, render: ([value]) => hash('md5', `${value}`).slice(0, width) };
    }
    case 'mod': {
      if (source.type !== 'INTEGER')
        throw context.error(`mod needs an integer column. Use md5 for ${quote(source.name)}.`);
      const buckets = sizeUpTo(2 ** 31 - 1);
      const divisor = BigInt(buckets);
      const render: Placeholder['render'] = ([value]) => `${(((value as bigint) % divisor) + divisor) % divisor}`;
      return { ...base, sources, buckets, width: buckets <= 10 ? 1 : undefined, render };
    }
    case 'pad': {
      const width = sizeUpTo(MAX_PAD);
      const render: Placeholder['render'] = ([value]) =>
        typeof value === 'bigint' && value < 0n ? undefined : `${value}`.padStart(width, '0');
      return { ...base, sources, width, render, readBack: (text) => text.replace(/^0+(?=.)/s, ''), keepsOrder: true };
    }
    case 'reverse':
      if (given.length > 1) throw context.error(`Write {reverse(${source.name})}, with nothing else in it.`);
      return { ...base, sources, render: ([value]) => reverse(`${value}`), readBack: reverse };
    default:
      return {
        ...base,
        sources,
        render: ([value]) => `${value}`,
        readBack: String,
        keepsOrder: source.type === 'STRING' && following === '',
      };
  }
}

function parseCall(name: string, given: string[], context: TemplateContext): Pick<Placeholder, 'sources' | 'render'> {
  const { functions } = context;
  const call = Object.hasOwn(functions, name) ? functions[name] : undefined;
  if (typeof call !== 'function') {
    const advice = `${suggest(name, [...BUILT_IN, ...Object.keys(functions)])} Otherwise add it to the module's "functions".`;
    throw context.error(`There is no function ${quote(name)}. ${advice}`);
  }
  const parameters = given.map((text) => (/^-?\d+$/.test(text) ? Number(text) : context.sourceNamed(text)));
  const sources = parameters.filter((parameter) => typeof parameter !== 'number');
  if (sources.length === 0) throw context.error(`Give ${name} at least one column.`);
  const render: Placeholder['render'] = (values) => {
    const args = parameters.map((parameter) =>
      typeof parameter === 'number' ? parameter : values[sources.indexOf(parameter)],
    );
    const result = call(...(args as never[]));
    if (typeof result === 'string' || typeof result === 'bigint' || Number.isSafeInteger(result)) return `${result}`;
    throw new Error(`The module's function ${quote(name)} must return a string or an integer.`);
  };
  return { sources, render };
}
