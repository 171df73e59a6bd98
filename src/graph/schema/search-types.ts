import type { EnumRef, ObjectRef } from '@pothos/core';
import type { Column, SearchIndex } from '../../catalog/model.js';
import { enumValueOf } from '../../catalog/names.js';
import type { SearchPage } from '../../data/access/search-reader.js';
import { hasStatistic, type Statistic } from '../../data/aggregate/request.js';
import type { Highlight } from '../../data/search/highlights.js';
import type { Words } from '../../data/search/text.js';
import { reads, role } from '../plan/reads.js';
import type { Connection, Edge } from '../run/connection.js';
import { type SearchArguments, SearchField } from '../run/search.js';
import { aggregateFields, defineAggregateTypes } from './aggregate-types.js';
import type { Builder, InputOptions, Inputs, SchemaTypes } from './builder.js';
import { defineInput, defineObject, described, listFields, toArguments } from './builder.js';
import { edgeFields, PAGING_ARGUMENTS, pageFields } from './connection-types.js';
import { defineSearchFilter } from './filter-types.js';
import type { TypeRegistry } from './type-registry.js';

const BY_INDEX =
  "The search index computes this, so it can lag behind writes. Sums are doubles, and a group's count can be slightly off.";

const OFFSET_ARGUMENT: InputOptions = {
  type: 'Int',
  description: 'How many rows to skip, to jump to a page. It has no effect together with a cursor.',
};

interface SharedSearchTypes {
  readonly order: EnumRef<SchemaTypes, 'ASC' | 'DESC'>;
  readonly words: EnumRef<SchemaTypes, Words>;
  readonly highlight: ObjectRef<SchemaTypes, Highlight>;
}

/** Adds a field to Query for each search index. No table's type can have the name of a shared type defined here. */
export function defineSearches(types: TypeRegistry): void {
  const { builder, backend } = types;
  const { searchIndexes } = backend.catalog;
  if (searchIndexes.length === 0) return;
  const order = builder.enumType('Order', {
    description: 'The direction of a sort. Rows that lack the field come last in both directions.',
    values: { ASC: { description: 'Ascending order.' }, DESC: { description: 'Descending order.' } },
  });
  const words = builder.enumType('Words', {
    description: 'How many of the words of `text` a row must have.',
    values: {
      ALL: { description: 'Every word.' },
      ANY: { description: 'At least one word. This suits a question, with its best matches first.' },
    },
  });
  const shared = { order, words, highlight: defineHighlight(builder) };
  for (const index of searchIndexes) defineSearch(types, index, shared);
}

function defineSearch(types: TypeRegistry, index: SearchIndex, shared: SharedSearchTypes): void {
  const { builder, executions } = types;
  const { table, names } = index;
  const columns = [...index.columns.keys()].filter(({ field }) => field);
  const plain = columns.filter((column) => index.plain.has(column));
  // The index aggregates in doubles, which are too imprecise for reversed values, since those lie near 2^63.
  const offers = (column: Column, statistic: Statistic): boolean =>
    column.type !== 'STRING' && !column.reversed && hasStatistic(column, statistic);
  const aggregates = defineAggregateTypes(builder, table, names, plain, offers);
  const edge = defineSearchEdge(types, index, shared);
  const connection = builder.objectRef<Connection>(names.connection).implement({
    description: `One page of \`${names.query}\`. It is full unless there are no more matches or the request's budget runs out.`,
    extensions: role('connection'),
    fields: (t) => ({
      ...pageFields(t, types, edge, types.rowOf(table)),
      ...aggregateFields(t as never, types, aggregates, BY_INDEX),
    }),
  });
  const texts = columns.filter((column) => index.columns.get(column)?.texts.length);
  const args: Inputs = {};
  if (texts.length > 0) {
    const description = `Words to find, each in any of ${listFields(texts)}. Blank text matches every row.`;
    args.text = { type: 'String', description };
    args.words = {
      type: shared.words,
      defaultValue: 'ALL',
      description: 'Whether a row must have all the words of `text`, or any.',
    };
  }
  Object.assign(args, nearestArgument(builder, index));
  args.filter = {
    type: defineSearchFilter(types, index),
    description: 'Returns only the rows that match this filter.',
  };
  if (aggregates.field) {
    const order = defineInput(builder, names.order, 'A field to sort by, and the direction.', {
      field: { type: aggregates.field, required: true, description: 'The field to sort by.' },
      order: { type: shared.order, defaultValue: 'ASC', description: 'The direction of the sort.' },
    });
    args.orderBy = { type: [order], description: 'The fields to sort by. Rows that tie are sorted by key.' };
  }
  const goesBack = table.key.every((column) => index.plain.has(column));

  builder.queryField(names.query, (t) =>
    t.field({
      type: connection,
      description: described(
        table,
        `Pages through \`${table.name}\` by its search index \`${index.name}\`, which can lag a few seconds behind writes. ` +
          `Rows are sorted by \`orderBy\` if it is given, else by relevance to \`text\`, else by key. When sorted by relevance${goesBack ? '' : ' or by key'}, ` +
          'they can only be paged forward. Each row costs a capacity unit, and one more if the table must be read.',
      ),
      args: toArguments(t.arg, { ...args, ...PAGING_ARGUMENTS, offset: OFFSET_ARGUMENT }),
      resolve: executions.resolver((execution, _, args: object, info) =>
        new SearchField(execution, index, types.nodesOf(table), args as SearchArguments, info).read(),
      ),
    }),
  );
}

function nearestArgument(builder: Builder, { table, names, vectors }: SearchIndex): Inputs {
  const values = [...vectors].flatMap(([column, { dimension }]) => {
    const description = `Column \`${column.name}\`, whose vectors have ${dimension} numbers.`;
    return column.field ? [[enumValueOf(column, table), { value: column.field, description }] as const] : [];
  });
  if (values.length === 0) return {};
  const field = builder.enumType(names.nearestField, {
    description: `A field of ${table.names.row} that is indexed as a vector.`,
    values: Object.fromEntries(values),
  });
  const type = defineInput(builder, names.nearest, 'A vector, and the field to compare it with.', {
    field: { type: field, required: true, description: 'The field that holds the vector of each row.' },
    vector: { type: ['Float'], required: true, description: 'As many numbers as the vectors of that field have.' },
  });
  const description =
    'Returns the `first` matches that are nearest to a vector, best first. It is one page, with no cursors, `offset`, `orderBy`, counts or aggregates.';
  return { nearest: { type, description } };
}

function defineSearchEdge(
  types: TypeRegistry,
  { table, names }: SearchIndex,
  shared: SharedSearchTypes,
): ObjectRef<SchemaTypes, Edge> {
  return types.builder.objectRef<Edge>(names.edge).implement({
    description: `A match of \`${names.query}\`, with its cursor.`,
    fields: (t) => ({
      ...edgeFields(t, types.rowOf(table), 'only with the same sort order'),
      score: t.float({
        description:
          'How well the row matches `text`, or how near it is under `nearest`. Higher is better. ' +
          'Null if the rows are sorted by `orderBy` or by key.',
        resolve: ({ page, node }) => (page as SearchPage).scoreOf(node.$row),
      }),
      highlights: t.field({
        type: [shared.highlight],
        nullable: false,
        description: 'Where the words were found, in the fields that the index can highlight.',
        extensions: reads('highlights'),
        resolve: ({ page, node }) => (page as SearchPage).highlightsOf(node.$row),
      }),
    }),
  });
}

function defineHighlight(builder: Builder): ObjectRef<SchemaTypes, Highlight> {
  const part = defineObject<Highlight['parts'][number]>(builder, 'HighlightPart', 'A piece of a highlight.', {
    text: { type: 'String', description: 'Plain text as it is stored, never markup.' },
    matched: { type: 'Boolean', description: 'Whether this piece matched the search.' },
  });
  return builder.objectRef<Highlight>('Highlight').implement({
    description: "A fragment of a field's text around the words that were found.",
    fields: (t) => ({
      field: t.string({
        nullable: false,
        description: 'The name of the row field that matched.',
        resolve: ({ column }) => column.field as string,
      }),
      parts: t.expose('parts', { type: [part], nullable: false, description: 'The pieces of the text, in order.' }),
    }),
  });
}
