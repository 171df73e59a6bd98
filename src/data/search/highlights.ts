import type { Column, SearchIndex } from '../../catalog/model.js';
import { MAX_HIGHLIGHT_FIELDS } from '../../protocol/limits.js';
import { HTML_ENTITIES, type SearchQuery } from '../../protocol/search.js';
import type { Hit } from './hit-scan.js';

const FRAGMENTS = { numberOfFragments: 3, fragmentSize: 100, preTag: '<em>', postTag: '</em>' } as const;
const CHARACTERS: ReadonlyMap<string, string> = new Map(
  Object.entries(HTML_ENTITIES).map(([one, entity]) => [entity, one]),
);

/** A fragment of a column's text around the words that matched. */
export interface Highlight {
  readonly column: Column;
  readonly parts: readonly { readonly text: string; readonly matched: boolean }[];
}

/**
 * Requests highlights and parses them. HTML_MODE escapes the row's text, so that the text cannot be mistaken for a tag.
 */
export class Highlighter {
  /** The highlighted columns, by the name of their field in the index. */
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
  // Each Chinese character is matched as a separate word, so adjacent matches are joined into one part.
  return fragment
    .replaceAll(FRAGMENTS.postTag + FRAGMENTS.preTag, '')
    .split(/<\/?em>/)
    .map((html, at) => ({ text: html.replace(/&#?\w+;/g, (one) => CHARACTERS.get(one) ?? one), matched: at % 2 === 1 }))
    .filter(({ text }) => text !== '');
}
