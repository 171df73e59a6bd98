import type {
  ArgBuilder,
  FieldMap,
  ImplementableObjectRef,
  InputFieldMap,
  ObjectFieldBuilder,
  ObjectRef,
} from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { Column, KeyColumn, Keyed, Source, Table } from '../../catalog/model.js';
import { encodeSince } from '../../data/tokens.js';
import { reads, role } from '../plan/reads.js';
import { DEFAULT_PAGE_SIZE } from '../plan/size.js';
import type { ConnectionArguments } from '../run/arguments.js';
import type { Connection, Edge } from '../run/connection.js';
import { ConnectionField, positionText } from '../run/connection.js';
import type { Execution } from '../run/execution.js';
import { inputScalarOf } from '../run/presentation.js';
import type { RowNode } from '../run/row-node.js';
import { type AggregateTypes, aggregateFields } from './aggregate-types.js';
import type { Builder, SchemaTypes } from './builder.js';
import { placeFields } from './place-fields.js';
import type { InputRef, SharedTypes } from './shared-types.js';
import type { TypeRegistry } from './type-registry.js';

export type RowRef = ImplementableObjectRef<SchemaTypes, RowNode, RowNode>;

export interface ConnectionTypes {
  readonly connection: ObjectRef<SchemaTypes, Connection>;
  arguments(arg: ArgBuilder<SchemaTypes>): InputFieldMap;
  open(execution: Execution, args: ConnectionArguments, info: GraphQLResolveInfo): ConnectionField;
}

const BY_SCAN =
  'This scans the whole range, so select it only when needed. It is exact, or null with BUDGET_EXHAUSTED.';

const listFields = (columns: readonly Column[]): string => columns.map(({ field }) => `\`${field}\``).join(', ');
export const listKey = ({ key }: Keyed): string => listFields(key);

/** The config's own description, if it has one, and then ours. */
export const described = ({ description }: { description: string | undefined }, ours: string): string =>
  description === undefined ? ours : `${description}\n\n${ours}`;

export function describeKeyField({ key }: Keyed, column: KeyColumn): string {
  const at = key.indexOf(column);
  if (at < 0) return `Column \`${column.name}\`, from which the key is derived.`;
  return `Key column ${at + 1} of ${key.length}, \`${column.name}\`.`;
}

export function defineFilter(builder: Builder, shared: SharedTypes, table: Table): InputRef {
  return defineFilterOf(
    builder,
    table.names.filter,
    table.columns.filter(({ field }) => field),
    {
      description:
        `Conditions on ${table.names.row}, all of which must hold. Rows that fail are still scanned and paid for, ` +
        'except where a condition on leading key columns narrows the scan.',
      comparisonOf: (column) => shared.comparisonOf(column, 'filter'),
    },
  );
}

export function defineFilterOf(
  builder: Builder,
  name: string,
  columns: readonly Column[],
  { description, comparisonOf }: { description: string; comparisonOf(column: Column): InputRef },
): InputRef {
  const filter = builder.inputRef<Record<string, unknown>>(name);
  filter.implement({
    extensions: role('filter'),
    description,
    fields: (t) => ({
      ...Object.fromEntries(
        columns.map((column) => [
          column.field,
          t.field({ type: comparisonOf(column), description: `Tests column \`${column.name}\`.` }),
        ]),
      ),
      and: t.field({ type: [filter], description: 'All of these hold.' }),
      or: t.field({ type: [filter], description: 'At least one of these holds. An empty list matches nothing.' }),
      not: t.field({ type: filter, description: 'This does not hold. So it passes rows that lack a compared column.' }),
    }),
  });
  return filter;
}

export const POSITION_DESCRIPTION =
  "The row's place in its table. Compared as plain strings, positions are in key order.";

export function defineEdge(
  builder: Builder,
  names: Source['names'],
  row: RowRef,
  hasPosition = false,
): ObjectRef<SchemaTypes, Edge> {
  return builder.objectRef<Edge>(names.edge).implement({
    description: `A row of \`${names.field}\`, with its place.`,
    fields: (t) => ({
      ...edgeFields(t, row, 'in any direction, under any filter'),
      ...(hasPosition && {
        position: t.string({
          extensions: reads('key'),
          nullable: false,
          description: POSITION_DESCRIPTION,
          resolve: ({ node }) => positionText(node.$row.tablePosition),
        }),
      }),
    }),
  });
}

export function defineConnection(
  registry: TypeRegistry,
  source: Source,
  types: { row: RowRef; filter: InputRef; aggregates: AggregateTypes },
): ConnectionTypes {
  const { builder, shared } = registry;
  const target = { source, nodes: registry.nodesOf(source.table) };
  const { names } = source;
  const { keyCondition, keyRange } = defineKeyInputs(builder, shared, source);
  const edge = source.kind === 'table' ? registry.edgeOf(source.table) : defineEdge(builder, names, types.row);
  const connection = builder.objectRef<Connection>(names.connection).implement({
    description: `One page of \`${names.field}\`. It is full unless the rows end or the request's budget does.`,
    extensions: role('connection'),
    fields: (t) => ({
      ...pageFields(t, registry, edge, types.row),
      ...(source.kind === 'table' &&
        registry.backend.catalog.live.has(source.table) && {
          since: t.string({
            description: 'A moment before this page was read. Subscribe with it, and no change is missed.',
            resolve: ({ since }) => encodeSince(since as number),
          }),
        }),
      ...(registry.hasChanges(source.table) && placeFields(t, registry)),
      ...aggregateFields(t as never, registry, types.aggregates, BY_SCAN),
    }),
  });
  return {
    connection,
    open: (execution, args, info) => new ConnectionField(execution, target, args, info),
    arguments: (arg) => ({
      ...pagingArguments(arg),
      key: arg({ type: keyCondition, description: 'Which keys to read. The cheapest way to narrow a query.' }),
      range: arg({ type: keyRange, description: 'A run of the key order, which may span several leading values.' }),
      filter: arg({ type: types.filter, description: 'Which of the rows read to return.' }),
      direction: arg({ type: shared.direction, defaultValue: 'FORWARD', description: 'The order of the rows.' }),
      merge: arg.boolean({
        description:
          'True: one feed from all the values of an `in` in `key`, of a list claim or of a bucket, ' +
          'in the order of the key columns that follow. It costs a call for each value.',
      }),
      ...(source.kind === 'table' && { timeRange: timeRangeArgument(arg, shared) }),
    }),
  };
}

/** `holds` says under which other arguments a cursor can be used. */
export function edgeFields(t: ObjectFieldBuilder<SchemaTypes, Edge>, row: RowRef, holds: string): FieldMap {
  return {
    cursor: t.exposeString('cursor', {
      extensions: reads('key'),
      nullable: false,
      description: `Pass it as \`after\` or \`before\` to read from next to this row, ${holds}.`,
    }),
    node: t.expose('node', { extensions: reads('node'), type: row, nullable: false, description: 'The row.' }),
  };
}

export function pageFields(
  t: ObjectFieldBuilder<SchemaTypes, Connection>,
  { builder, shared }: TypeRegistry,
  edge: ObjectRef<SchemaTypes, Edge>,
  row: RowRef,
): FieldMap {
  return {
    edges: t.expose('edges', {
      extensions: reads('rows'),
      type: [edge],
      nullable: false,
      description: 'The rows, each with its cursor.',
    }),
    nodes: t.expose('nodes', {
      extensions: reads('rows'),
      type: [row],
      nullable: false,
      description: 'The same rows, without cursors.',
    }),
    pageInfo: t.expose('pageInfo', {
      type: builder.pageInfoRef(),
      nullable: false,
      description: 'Whether more rows match, and the cursors that reach them.',
    }),
    cost: t.field({
      type: shared.cost,
      nullable: false,
      description: 'What this page cost to read.',
      extensions: reads('cost'),
      resolve: (page) => page.cost(),
    }),
  };
}

export function pagingArguments(arg: ArgBuilder<SchemaTypes>): InputFieldMap {
  return {
    first: arg.int({
      description: `How many rows to take from the start. ${DEFAULT_PAGE_SIZE} if no size is given.`,
    }),
    after: arg.string({ description: 'Only rows that come after this cursor.' }),
    last: arg.int({ description: 'How many rows to take from the end, in place of `first`. Their order stays.' }),
    before: arg.string({ description: 'Only rows that come before this cursor.' }),
  };
}

export function timeRangeArgument(arg: ArgBuilder<SchemaTypes>, shared: SharedTypes): InputFieldMap[string] {
  return arg({ type: shared.timeRange, description: 'See only the cell versions of this time. Default: the newest.' });
}

function defineKeyInputs(
  builder: Builder,
  shared: SharedTypes,
  source: Source,
): { keyCondition: InputRef; keyRange: InputRef } {
  const { names, key, keyFields } = source;
  const [keyCondition, keyBound, keyRange] = [names.keyCondition, names.keyBound, names.keyRange].map((name) =>
    builder.inputRef<Record<string, unknown>>(name),
  ) as [InputRef, InputRef, InputRef];
  keyCondition.implement({
    description:
      `Conditions on the key (${listFields(keyFields)}): \`eq\` or \`in\` on leading columns, ` +
      'and then bounds on at most one more.',
    fields: (t) =>
      Object.fromEntries(
        keyFields.map((column) => [
          column.field,
          t.field({ type: shared.comparisonOf(column, 'key'), description: describeKeyField(source, column) }),
        ]),
      ),
  });
  keyBound.implement({
    description: `The leading columns of a key (${listKey(source)}). Those left out count as the lowest possible.`,
    fields: (t) =>
      Object.fromEntries(
        key.map((column) => [
          column.field,
          t.field({ type: inputScalarOf(column), description: describeKeyField(source, column) }),
        ]),
      ),
  });
  keyRange.implement({
    description:
      'The rows with `from <= key < until`, comparing whole keys in ascending order, whatever the direction.',
    fields: (t) => ({
      from: t.field({ type: keyBound, description: 'The lowest key, inclusive. Default: the start of the table.' }),
      until: t.field({ type: keyBound, description: 'The highest key, exclusive. Default: the end of the table.' }),
    }),
  });
  return { keyCondition, keyRange };
}
