import type { InputFieldBuilder, InputFieldMap } from '@pothos/core';
import type { Column, IndexedColumn } from '../../catalog/model.js';
import { Memo } from '../../data/memo.js';
import { OPERATORS } from '../../data/rows/filter.js';
import { MAX_CONTAINED_CHARACTERS } from '../../data/search/conditions.js';
import type { Builder, SchemaTypes } from './builder.js';
import { type InputRef, OPERATOR_DESCRIPTIONS, type SharedTypes } from './shared-types.js';

const CONTAINS_LIMITS = ` It takes ${MAX_CONTAINED_CHARACTERS} characters at most and no \`*\`, \`?\` or backslash, and can be slow.`;

/** The operators that a search index has for each column. A string's depend on how it is indexed. */
export class SearchComparisons {
  private readonly types = new Memo<string>();

  constructor(
    private readonly builder: Builder,
    private readonly shared: SharedTypes,
  ) {}

  of(column: Column, { exact, texts, point, list }: IndexedColumn): InputRef {
    if (column.type !== 'STRING') return this.shared.comparisonOf(column, 'filter');
    const hasText = texts.length > 0;
    const name = `${[exact && 'Keyword', hasText && 'Text', point && 'Point', list && 'List'].filter(Boolean).join('')}Comparison`;
    return this.define(name, 'Conditions on a String field of a search index, all of which must hold.', (t) => {
      const fields: InputFieldMap = {};
      for (const operator of exact ? OPERATORS : (['isNull'] as const)) {
        const type = operator === 'isNull' ? 'Boolean' : operator === 'in' ? (['String'] as ['String']) : 'String';
        const description = OPERATOR_DESCRIPTIONS[operator] + (operator === 'contains' ? CONTAINS_LIMITS : '');
        fields[operator] = t.field({ type, description });
      }
      if (hasText) {
        fields.match = t.string({ description: 'Has all the words of this text, in any order.' });
        fields.phrase = t.string({ description: 'Has the words of this text next to each other, in their order.' });
      }
      if (point) fields.near = t.field({ type: this.circle(), description: 'Is a point within this circle.' });
      if (list) fields.has = t.string({ description: 'Is a JSON array that holds this string.' });
      return fields;
    });
  }

  private circle(): InputRef {
    return this.define('Near', "A circle on the Earth's surface.", (t) => ({
      latitude: t.float({ required: true, description: 'Of its centre, in degrees north.' }),
      longitude: t.float({ required: true, description: 'Of its centre, in degrees east.' }),
      meters: t.float({ required: true, description: 'Its radius.' }),
    }));
  }

  private define(
    name: string,
    description: string,
    fields: (t: InputFieldBuilder<SchemaTypes, 'InputObject'>) => InputFieldMap,
  ): InputRef {
    return this.types.get(name, () => {
      const ref = this.builder.inputRef<Record<string, unknown>>(name);
      ref.implement({ description, fields: fields as never });
      return ref;
    });
  }
}
