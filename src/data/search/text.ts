// Turns the argument `text` into queries: one that decides which rows match, and others that only rank them.
import type { IndexedColumn } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import type { Query } from '../../protocol/search.js';
import { anyOf, fixedLimit } from './queries.js';

const MAX_TEXT_CHARACTERS = 1000;
// Each scored word takes a query for every field, and a search can have only 1,024 queries.
const MAX_SCORED_WORDS = 50;

/** Whether a row must have all the words of the text, or any of them. */
export type Words = 'ALL' | 'ANY';
type TextFields = Readonly<IndexedColumn['texts']>;

export function checkedText(text: string, argument: string): string {
  if (text.length > MAX_TEXT_CHARACTERS) throw fixedLimit(`The length of "${argument}"`, 'text', MAX_TEXT_CHARACTERS);
  if (text.isWellFormed()) return text;
  throw badInput(`"${argument}" has half of a surrogate pair, which UTF-8 cannot hold.`);
}

export const match = (fieldName: string, text: string, words: Words = 'ALL'): Query => ({
  type: 'MATCH_QUERY',
  query:
    words === 'ALL' ? { fieldName, text, operator: 'AND' } : { fieldName, text, operator: 'OR', minimumShouldMatch: 1 },
});

const inAnyField = (fields: TextFields, text: string, words?: Words): Query =>
  anyOf(fields.map(({ name }) => match(name, text, words))) as Query;

/**
 * Each field's analyzer gets the whole text, because a word of its own can hold spaces. The pieces between spaces are
 * sought too, so that the words can lie in different fields.
 */
export function queryOfText(text: string, words: Words, fields: TextFields): Query {
  const whole = inAnyField(fields, checkedText(text, 'text'), words);
  // Most analyzers drop punctuation, so requiring a dash that stands between two words would match nothing.
  const pieces = [...new Set(text.split(/\s+/))].filter((piece) => /[\p{L}\p{N}]/u.test(piece));
  if (pieces.length === 0 || pieces[0] === text) return whole;
  if (words === 'ALL') {
    const mustQueries = pieces.map((piece) => inAnyField(fields, piece));
    return anyOf([whole, { type: 'BOOL_QUERY', query: { mustQueries } }]) as Query;
  }
  // The other analyzers have already found the words of each piece in the whole text.
  const split = fields.filter(({ analyzer }) => analyzer === 'split');
  return anyOf([whole, ...pieces.map((piece) => inAnyField(split, piece, words))]) as Query;
}

/** One query for each word of the text. Each gives a row with that word the same score, whatever other rows hold. */
export function constantScoresOf(text: string, fields: TextFields): Query[] {
  const words = new Map<string, string>();
  for (const { segment, isWordLike } of new Intl.Segmenter('zh', { granularity: 'word' }).segment(text)) {
    if (isWordLike) words.set(segment.toLowerCase(), segment);
    if (words.size === MAX_SCORED_WORDS) break;
  }
  return Array.from(words.values(), (word) => ({
    type: 'CONST_SCORE_QUERY',
    query: { filter: inAnyField(fields, word) },
  }));
}
