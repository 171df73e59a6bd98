import type { FieldMap, ObjectFieldBuilder, ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { AggregateNames, Source, Table } from '../../catalog/model.js';
import { baseOfTable, sourceNames } from '../../catalog/names.js';
import { encodeSince, type Since } from '../../data/tokens.js';
import { reads, role } from '../plan/reads.js';
import { DEFAULT_PAGE_SIZE } from '../plan/size.js';
import type { ConnectionArguments } from '../run/arguments.js';
import { type Connection, ConnectionField, type Edge, positionText } from '../run/connection.js';
import type { Execution } from '../run/execution.js';
import { aggregateFields, defineAggregateTypes } from './aggregate-types.js';
import { exposeProperties, type InputOptions, type Inputs, type SchemaTypes } from './builder.js';
import { defineKeyCondition, defineKeyRange, filterOf } from './filter-types.js';
import { placeFields } from './place-fields.js';
import type { RowRef, TypeRegistry } from './type-registry.js';

type EdgeRef = ObjectRef<SchemaTypes, Edge>;

export interface ConnectionTypes {
  readonly connection: ObjectRef<SchemaTypes, Connection>;
  readonly args: Inputs & Record<'key' | 'range' | 'filter', InputOptions>;
  open(execution: Execution, args: ConnectionArguments, info: GraphQLResolveInfo): ConnectionField;
}

const BY_SCAN =
  'This scans the whole range, so select it only when needed. The result is exact, or null with BUDGET_EXHAUSTED.';
export const POSITION_DESCRIPTION =
  "The row's position in its table. Positions are in key order when compared as plain strings.";

export const PAGING_ARGUMENTS: Inputs = {
  first: { type: 'Int', description: `How many rows to take from the start. Default: ${DEFAULT_PAGE_SIZE}.` },
  after: { type: 'String', description: 'Returns only rows that come after this cursor.' },
  last: {
    type: 'Int',
    description: 'How many rows to take from the end, instead of `first`. Their order stays the same.',
  },
  before: { type: 'String', description: 'Returns only rows that come before this cursor.' },
};

export function connectionOf(types: TypeRegistry, source: Source): ConnectionTypes {
  return types.once(source.names.connection, () => defineConnection(types, source));
}

function defineConnection(types: TypeRegistry, source: Source): ConnectionTypes {
  const { builder, shared } = types;
  const { catalog } = types.backend;
  const { names, table } = source;
  const isTable = source.kind === 'table';
  const target = { source, nodes: types.nodesOf(table) };
  const aggregateNames = catalog.aggregateNames.get(table) as AggregateNames;
  const aggregates = types.once(aggregateNames.aggregate, () => defineAggregateTypes(builder, table, aggregateNames));
  const edge = isTable ? edgeOf(types, table) : defineEdge(types, table, names, false);
  const connection = builder.objectRef<Connection>(names.connection).implement({
    description: `One page of \`${names.field}\`. It is full unless there are no more rows or the request's budget runs out.`,
    extensions: role('connection'),
    fields: (t) => {
      const fields = pageFields(t, types, edge, types.rowOf(table));
      if (isTable && catalog.live.has(table)) {
        fields.since = t.string({
          description: 'A moment before this page was read. Pass it to a subscription to receive every later change.',
          resolve: ({ since }) => encodeSince(since as Since),
        });
      }
      if (hasChanges(types, table)) Object.assign(fields, placeFields(t, types));
      return { ...fields, ...aggregateFields(t as never, types, aggregates, BY_SCAN) };
    },
  });
  const args: ConnectionTypes['args'] = {
    ...PAGING_ARGUMENTS,
    key: {
      type: defineKeyCondition(types, source),
      description: 'Which keys to read. This is the cheapest way to narrow a query.',
    },
    range: {
      type: defineKeyRange(types, source),
      description: 'A range of whole keys. It may span several values of the leading key columns.',
    },
    filter: { type: filterOf(types, table), description: 'Returns only the rows that match this filter.' },
    direction: { type: shared.direction, defaultValue: 'FORWARD', description: 'The order of the rows.' },
    merge: {
      type: 'Boolean',
      description:
        'If true, merges the rows for all the values of an `in` in `key`, of a list claim or of a bucket, and sorts ' +
        'them by the key columns that follow. It costs one call for each value.',
    },
  };
  if (isTable && table.history) args.timeRange = shared.timeRangeArgument;
  return { connection, args, open: (execution, given, info) => new ConnectionField(execution, target, given, info) };
}

/** Whether callers can learn of writes to the table, because it is live or has mutations. */
function hasChanges({ backend: { catalog }, written }: TypeRegistry, table: Table): boolean {
  return catalog.live.has(table) || written.has(table);
}

/** The edge type of the table's own connection. A mutation's payload uses it even if the table has no connection. */
export function edgeOf(types: TypeRegistry, table: Table): EdgeRef {
  const names = sourceNames(baseOfTable(table));
  return types.once(names.edge, () => defineEdge(types, table, names, true));
}

function defineEdge(types: TypeRegistry, table: Table, names: Source['names'], isOfTable: boolean): EdgeRef {
  return types.builder.objectRef<Edge>(names.edge).implement({
    description: `A row of \`${names.field}\`, with its cursor.`,
    fields: (t) => ({
      ...edgeFields(t, types.rowOf(table), 'in either direction and with any filter'),
      ...(isOfTable &&
        hasChanges(types, table) && {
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

/** `validity` completes the sentence that says with which other arguments a cursor can be used. */
export function edgeFields(t: ObjectFieldBuilder<SchemaTypes, Edge>, row: RowRef, validity: string): FieldMap {
  const description = `Pass it as \`after\` or \`before\` to read the rows next to this row. It works ${validity}.`;
  return exposeProperties(t, {
    cursor: { type: 'String', extensions: reads('key'), description },
    node: { type: row, extensions: reads('node'), description: 'The row.' },
  });
}

export function pageFields(
  t: ObjectFieldBuilder<SchemaTypes, Connection>,
  { builder, shared }: TypeRegistry,
  edge: EdgeRef,
  row: RowRef,
): FieldMap {
  const fields = exposeProperties(t, {
    edges: { type: [edge], extensions: reads('rows'), description: 'The rows, each with its cursor.' },
    nodes: { type: [row], extensions: reads('rows'), description: 'The same rows as `edges`, without cursors.' },
    pageInfo: {
      type: builder.pageInfoRef(),
      extensions: reads('pageInfo'),
      description: 'Whether more rows match, and the cursors to reach them.',
    },
  });
  fields.cost = t.field({
    type: shared.cost,
    nullable: false,
    description: 'The cost of reading this page.',
    extensions: reads('cost'),
    resolve: (page) => page.cost(),
  });
  return fields;
}
