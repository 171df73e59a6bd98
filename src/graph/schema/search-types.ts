import type { EnumRef, ObjectRef } from '@pothos/core';
import type { Column, IndexedColumn, SearchIndex } from '../../catalog/model.js';
import type { SearchPage } from '../../data/access/search-reader.js';
import { hasStatistic, type Statistic } from '../../data/aggregate/request.js';
import type { Highlight } from '../../data/search/highlights.js';
import { reads, role } from '../plan/reads.js';
import type { Connection, Edge } from '../run/connection.js';
import { type SearchArguments, SearchField } from '../run/search.js';
import { aggregateFields, defineAggregateTypes } from './aggregate-types.js';
import type { Builder, SchemaTypes } from './builder.js';
import { defineFilterOf, described, edgeFields, pageFields, pagingArguments } from './connection-types.js';
import { SearchComparisons } from './search-comparisons.js';
import type { InputRef } from './shared-types.js';
import type { TypeRegistry } from './type-registry.js';

const BY_INDEX =
  "The index answers, so it can lag behind writes. It adds in doubles, and a group's count can be slightly off.";

interface SharedSearchTypes {
  readonly order: EnumRef<SchemaTypes, 'ASC' | 'DESC'>;
  readonly highlight: ObjectRef<SchemaTypes, Highlight>;
  readonly comparisons: SearchComparisons;
}

/** Adds a field to Query for each search index. The shared types' names end as no table's can, so they clash with none. */
export function defineSearches(types: TypeRegistry): void {
  const { builder, backend } = types;
  const { searchIndexes } = backend.catalog;
  if (searchIndexes.length === 0) return;
  const order = builder.enumType('Order', {
    description: 'Which way a field sorts. Rows that lack it come last either way.',
    values: { ASC: { description: 'The least value first.' }, DESC: { description: 'The greatest value first.' } },
  });
  const shared = {
    order,
    highlight: defineHighlight(builder),
    comparisons: new SearchComparisons(builder, types.shared),
  };
  for (const index of searchIndexes) defineSearch(types, index, shared);
}

function defineSearch(types: TypeRegistry, index: SearchIndex, shared: SharedSearchTypes): void {
  const { builder, executions } = types;
  const { table, names } = index;
  const columns = [...index.columns.keys()].filter(({ field }) => field);
  const usesOf = (column: Column): IndexedColumn => index.columns.get(column) as IndexedColumn;
  const plain = columns.filter((column) => index.plain.has(column));
  // Reversed values lie near 2^63, where doubles are far apart.
  const offers = (column: Column, statistic: Statistic): boolean =>
    column.type !== 'STRING' && !column.reversed && hasStatistic(column, statistic);
  const aggregates = defineAggregateTypes(builder, table, names, plain, offers);
  const filter = defineFilterOf(builder, names.filter, columns, {
    description: `Conditions on ${table.names.row}, all of which must hold. The index tests them, so only matches are paid for.`,
    comparisonOf: (column) => shared.comparisons.of(column, usesOf(column)),
  });
  const edge = defineSearchEdge(types, index, shared);
  const connection = builder.objectRef<Connection>(names.connection).implement({
    description: `One page of \`${names.query}\`. It is full unless the matches end or the request's budget does.`,
    extensions: role('connection'),
    fields: (t) => ({
      ...pageFields(t, types, edge, types.rowOf(table)),
      ...aggregateFields(t as never, types, aggregates, BY_INDEX),
    }),
  });
  const order = aggregates.field && defineOrder(builder, names.order, aggregates.field, shared);
  const texts = columns.filter((column) => usesOf(column).texts.length > 0).map(({ field }) => `\`${field}\``);
  const goesBack = table.key.every((column) => index.plain.has(column));

  builder.queryField(names.query, (t) =>
    t.field({
      type: connection,
      description: described(
        table,
        `Pages through \`${table.name}\` by its search index \`${index.name}\`, which can lag a few seconds behind writes. ` +
          `The order is \`orderBy\`, else relevance to \`text\`, else the key. By relevance${goesBack ? '' : ' or by key'}, ` +
          'it pages forward only. Each row costs a capacity unit, and one more if the table must be read.',
      ),
      args: {
        ...(texts.length > 0 && {
          text: t.arg.string({
            description: `Words that must all be found, in ${texts.join(' or ')}. Blank means any row.`,
          }),
        }),
        filter: t.arg({ type: filter, description: 'Which rows match.' }),
        ...(order && { orderBy: t.arg({ type: [order], description: 'The fields to sort by. Ties go by the key.' }) }),
        ...pagingArguments(t.arg),
        offset: t.arg.int({
          description: 'How many rows to skip, to jump to a page. Beside a cursor it has no effect.',
        }),
      },
      resolve: executions.resolver((execution, _, args: object, info) =>
        new SearchField(execution, index, types.nodesOf(table), args as SearchArguments, info).read(),
      ),
    }),
  );
}

function defineOrder(
  builder: Builder,
  name: string,
  field: EnumRef<SchemaTypes, string>,
  shared: SharedSearchTypes,
): InputRef {
  const ref = builder.inputRef<Record<string, unknown>>(name);
  ref.implement({
    description: 'One step of an order.',
    fields: (t) => ({
      field: t.field({ type: field, required: true, description: 'The field to sort by.' }),
      order: t.field({ type: shared.order, defaultValue: 'ASC', description: 'Which way.' }),
    }),
  });
  return ref;
}

function defineSearchEdge(
  types: TypeRegistry,
  { table, names }: SearchIndex,
  shared: SharedSearchTypes,
): ObjectRef<SchemaTypes, Edge> {
  return types.builder.objectRef<Edge>(names.edge).implement({
    description: `A match of \`${names.query}\`, with its place.`,
    fields: (t) => ({
      ...edgeFields(t, types.rowOf(table), 'under the same order'),
      score: t.float({
        description:
          'How well it matches `text`, in order of relevance. Null in any other order, and for a caller who may not ' +
          'read all that is searched, since a score tells how rare a word is in the whole index.',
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
  const part = builder.objectRef<Highlight['parts'][number]>('HighlightPart').implement({
    description: 'A piece of a highlight.',
    fields: (t) => ({
      text: t.exposeString('text', { nullable: false, description: 'Plain text as it is stored, never markup.' }),
      matched: t.exposeBoolean('matched', { nullable: false, description: 'Whether it is among the words sought.' }),
    }),
  });
  return builder.objectRef<Highlight>('Highlight').implement({
    description: "A stretch of a field's text around the words that were found.",
    fields: (t) => ({
      field: t.string({
        nullable: false,
        description: 'The field of the row.',
        resolve: ({ column }) => column.field as string,
      }),
      parts: t.expose('parts', { type: [part], nullable: false, description: 'Its text, in order.' }),
    }),
  });
}
