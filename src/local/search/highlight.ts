import { MAX_HIGHLIGHT_FIELDS } from '../../protocol/limits.js';
import type { Highlight, HighlightParameter, HighlightResult } from '../../protocol/messages.js';
import { HTML_ENTITIES } from '../../protocol/search.js';
import { invalid } from '../errors.js';
import type { Token } from './analyzers.js';
import type { Document } from './fields.js';
import type { OpenIndex } from './open-index.js';
import type { QueryCompiler } from './query.js';

type Span = [start: number, end: number];

const escapeHtml = (text: string): string =>
  text.replace(/[&<>"'/]/g, (character) => HTML_ENTITIES[character] as string);

/** Returns a function that highlights a document. The compiler must already have compiled the query. */
export function highlighterOf(
  { highlightParameters = [], highlightEncoder }: Highlight,
  index: OpenIndex,
  { words, phrased }: QueryCompiler,
): (document: Document) => HighlightResult {
  if (highlightParameters.length > MAX_HIGHLIGHT_FIELDS) {
    throw invalid(`A request may highlight ${MAX_HIGHLIGHT_FIELDS} fields at most.`);
  }
  const encode = highlightEncoder === 'HTML_MODE' ? escapeHtml : String;
  const fields = highlightParameters.map((parameter) => {
    const field = index.find(parameter.fieldName);
    const isMaxWordPhrase = field?.schema.analyzer === 'max_word' && phrased.has(field);
    if (field?.analyze && field.schema.enableHighlighting && !isMaxWordPhrase) return { field, parameter };
    throw invalid(`highlighting is not supported for field[${parameter.fieldName}]`);
  });
  return (document) => ({
    highlightFields: fields.flatMap(({ field, parameter }) => {
      const fragments = document.tokensOf(field).flatMap((tokens, at) => {
        const spans = spansOf(tokens.filter(({ term }) => words.get(field)?.has(term)));
        return fragmentsOf(document.valuesOf(field)[at] as string, spans, parameter, encode);
      });
      const fieldFragments = fragments.slice(0, parameter.numberOfFragments ?? 5);
      return fieldFragments.length > 0 ? [{ fieldName: field.name, fieldFragments }] : [];
    }),
  });
}

/** Tokens that overlap are merged into one span. */
function spansOf(tokens: readonly Token[]): Span[] {
  const spans: Span[] = [];
  for (const { start, end } of tokens) {
    const last = spans.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  return spans;
}

function fragmentsOf(
  text: string,
  spans: readonly Span[],
  { fragmentSize = 100, preTag = '<em>', postTag = '</em>' }: HighlightParameter,
  encode: (text: string) => string,
): string[] {
  // A cut must not fall between the halves of a surrogate pair.
  const cutAt = (offset: number): number => offset - Number((text.codePointAt(offset - 1) ?? 0) > 0xffff);
  const fragments: string[] = [];
  for (let next = 0, at = 0; next < spans.length; ) {
    const [firstStart, firstEnd] = spans[next] as Span;
    at = Math.max(at, cutAt(Math.min(firstStart - (fragmentSize >> 2), text.length - fragmentSize)));
    const end = Math.max(firstEnd, cutAt(at + fragmentSize));
    let fragment = '';
    for (let span = spans[next]; span && span[0] < end; span = spans[++next]) {
      fragment += encode(text.slice(at, span[0])) + preTag + encode(text.slice(...span)) + postTag;
      at = span[1];
    }
    fragments.push(fragment + encode(text.slice(at, Math.max(at, end))));
    at = Math.max(at, end);
  }
  return fragments;
}
