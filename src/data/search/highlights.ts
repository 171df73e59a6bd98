import type { Column, SearchIndex } from '../../catalog/model.js';
import { MAX_HIGHLIGHT_FIELDS } from '../../protocol/limits.js';
import { HTML_ENTITIES, type SearchQuery } from '../../protocol/search.js';
import type { Hit } from './hit-scan.js';

const FRAGMENTS = { numberOfFragments: 3, fragmentSize: 100, preTag: '<em>', postTag: '</em>' } as const;
const CHARACTERS: ReadonlyMap<string, string> = new Map(
  Object.entries(HTML_ENTITIES).map(([one, entity]) => [entity, one]),
);

/** A stretch of a column's text around the words that were found. */
export interface Highlight {
  readonly column: Column;
  readonly parts: readonly { readonly text: string; readonly matched: boolean }[];
}

/** Asks for highlights, and reads them. Only under HTML_MODE can a row's own text not pass for a tag. */
export class Highlighter {
  /** By the name of the field that highlights it. */
  readonly columns: ReadonlyMap<string, Column>;

  /** `searched` are the text fields that the query looks at. */
  constructor({ columns }: SearchIndex, searched: ReadonlySet<string>) {
    const fields = [...columns].flatMap(([column, { texts }]) => {
      const field = texts.find(({ name, highlights }) => highlights && searched.has(name));
      return field ? [[field.name, column] as const] : [];
    });
    this.columns = new Map(fields.slice(0, MAX_HIGHLIGHT_FIELDS));
  }

  get request(): SearchQuery['highlight'] {
    const highlightParameters = [...this.columns.keys()].map((fieldName) => ({ fieldName, ...FRAGMENTS }));
    return highlightParameters.length > 0 ? { highlightParameters, highlightEncoder: 'HTML_MODE' } : undefined;
  }

  of({ found }: Hit): Highlight[] {
    return [...this.columns].flatMap(([name, column]) => {
      const { fragments = [] } = found.highlights.find(({ fieldName }) => fieldName === name) ?? {};
      return fragments.map((fragment) => ({ column, parts: partsOf(fragment) }));
    });
  }
}

function partsOf(fragment: string): Highlight['parts'] {
  // Each Chinese character is a word of its own, and neighbours read better as one part.
  return fragment
    .replaceAll(FRAGMENTS.postTag + FRAGMENTS.preTag, '')
    .split(/<\/?em>/)
    .map((html, at) => ({ text: html.replace(/&#?\w+;/g, (one) => CHARACTERS.get(one) ?? one), matched: at % 2 === 1 }))
    .filter(({ text }) => text !== '');
}
