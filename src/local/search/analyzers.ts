import type { FieldSchema } from '../../protocol/search.js';
import { invalid } from '../errors.js';

/** A word as it is indexed, with its offsets in the text. */
export interface Token {
  readonly term: string;
  readonly start: number;
  readonly end: number;
}

export type Analyzer = (text: string) => Token[];

const CHARACTERS_AND_RUNS = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+/gu;
const CHARACTERS_LETTERS_AND_DIGITS = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}])+|\p{N}+/gu;
const MAX_FUZZY_CHARACTERS = 1024;

export function analyzerOf({ analyzer = 'single_word', analyzerParameter = {}, fieldName }: FieldSchema): Analyzer {
  const { caseSensitive, delimitWord, delimiter, minChars = 1, maxChars = 7 } = analyzerParameter;
  const tokenOf = (word: string, start: number): Token => ({
    term: caseSensitive ? word : word.toLowerCase(),
    start,
    end: start + word.length,
  });
  const byPattern =
    (pattern: RegExp): Analyzer =>
    (text) =>
      Array.from(text.matchAll(pattern), (match) => tokenOf(match[0], match.index));

  switch (analyzer) {
    case 'single_word':
      return byPattern(delimitWord ? CHARACTERS_LETTERS_AND_DIGITS : CHARACTERS_AND_RUNS);
    case 'split':
      if (!delimiter) return byPattern(/\S+/g);
      return (text) => {
        let end = -delimiter.length;
        return text.split(delimiter).flatMap((piece) => {
          end += delimiter.length + piece.length;
          return piece ? [tokenOf(piece, end - piece.length)] : [];
        });
      };
    // The service's dictionaries are not published, so both analyzers use Unicode's word boundaries.
    case 'min_word':
    case 'max_word': {
      const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });
      return (text) =>
        [...segmenter.segment(text)].flatMap((word) => (word.isWordLike ? [tokenOf(word.segment, word.index)] : []));
    }
    case 'fuzzy':
      if (minChars < 1 || maxChars < minChars || maxChars - minChars > 6) {
        throw invalid(`The fuzzy analyzer of field[${fieldName}] needs 1 <= min_chars <= max_chars <= min_chars + 6.`);
      }
      return (text) => {
        const characters = [...text.slice(0, 2 * MAX_FUZZY_CHARACTERS).matchAll(/./gsu)].slice(0, MAX_FUZZY_CHARACTERS);
        return characters.flatMap(({ index: start }, at) =>
          characters
            .slice(at + minChars - 1, at + maxChars)
            .map((last) => tokenOf(text.slice(start, last.index + last[0].length), start)),
        );
      };
    default:
      throw invalid(`Unknown analyzer of field[${fieldName}]: '${analyzer}'.`);
  }
}
