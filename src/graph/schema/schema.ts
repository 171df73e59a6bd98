import type { FieldMap, QueryFieldBuilder } from '@pothos/core';
import { GraphQLSchema } from 'graphql';
import { isClaimed } from '../../catalog/key-fields.js';
import type { Source, Table } from '../../catalog/model.js';
import { Backend } from '../../data/backend.js';
import { printTypes } from '../code/print-types.js';
import { GIVES_ROWS, reads } from '../plan/reads.js';
import type { ConnectionArguments, Input } from '../run/arguments.js';
import { inputScalarOf } from '../run/column-types.js';
import { startRelationsOf } from '../run/relations.js';
import { finderById, resolveByKey, resolveNodes } from '../run/row-field.js';
import type { RowNodes } from '../run/row-node.js';
import { defaultsOf } from '../run/setters.js';
import type { SchemaTypes } from './builder.js';
import { described, listFields, toArguments } from './builder.js';
import { defineChanges } from './change-types.js';
import { adminTablesOf, provideDb } from './code-tools.js';
import { connectionOf } from './connection-types.js';
import { checkOwnRows, type Extend, extendToolsOf } from './extension.js';
import { defineSubgraph } from './federation.js';
import { keyInputs } from './filter-types.js';
import { MutationConfigParser } from './mutation-config.js';
import { defineMutation } from './mutation-types.js';
import { implementRowType } from './row-type.js';
import { defineSearches } from './search-types.js';
import { TypeRegistry } from './type-registry.js';

type Fields = QueryFieldBuilder<SchemaTypes, object>;

const SOURCE_DESCRIPTIONS: Record<Source['kind'], (source: Source) => string> = {
  table: (source) => `Pages through table \`${source.name}\` in the order of its key: ${listFields(source.key)}.`,
  localIndex: (source) => describeIndex(source, 'local'),
  globalIndex: (source) => `${describeIndex(source, 'global')} It can lag a moment behind writes.`,
};

function describeIndex(source: Source, kind: string): string {
  return (
    `Pages through \`${source.table.name}\` by its ${kind} index \`${source.name}\`, in the order of ` +
    `${listFields(source.key)}. Columns that the index lacks cost a read of the table for each row.`
  );
}

export function buildSchema(backend: Backend, extend?: Extend, { federation = false } = {}): GraphQLSchema {
  const types = new TypeRegistry(backend);
  const { tables } = backend.catalog;
  const roots = tables.filter(({ isRoot }) => isRoot);
  for (const source of tables.flatMap(({ sources }) => sources)) connectionOf(types, source);
  for (const table of tables) implementRowType(types, table);
  types.builder.queryType({
    description: 'Every table and index as a Relay connection, and every row by its key or id.',
    fields: (t) => Object.assign({}, ...roots.map((table) => tableFields(t, types, table)), nodeFields(t, types)),
  });
  defineSearches(types);
  const mutations = backend.catalog.mutations.map((mutation) => defineMutation(types, mutation));
  if (extend || mutations.length > 0) {
    types.builder.mutationType({
      description: 'Writes. They run in order, and later fields see what earlier ones wrote.',
    });
  }
  if (extend || backend.catalog.live.size > 0) {
    types.builder.subscriptionType({ description: 'Changes as they happen, over SSE or WebSocket.' });
  }
  defineChanges(types);
  if (federation) defineSubgraph(types);
  extend?.(extendToolsOf(types, mutations, () => buildAdminSchema(backend)) as never);
  // The schema is not sorted, so that the key fields stay in key order.
  const schema = withoutEmptyRoots(types.builder.toSchema({ sortSchema: false }));
  types.schema = schema;
  // The config's values are parsed by the schema's scalars, which exist only now.
  for (const table of tables) defaultsOf(schema, table);
  for (const field of mutations) field.config = new MutationConfigParser(schema, field.mutation).parse();
  if (!extend) return schema;
  checkOwnRows(schema);
  provideDb(types);
  return schema;
}

/** Nothing executes this schema. Its types check the arguments that code gives to `admin`. */
function buildAdminSchema({ catalog, transport, limits }: Backend): GraphQLSchema {
  return buildSchema(new Backend(catalog.forAdmin(), transport, limits));
}

/** The TypeScript types of `db` and `admin`. */
export function printTableTypes(backend: Backend): string {
  const schema = buildAdminSchema(backend);
  return printTypes(backend.catalog, buildSchema(backend), { schema, tables: adminTablesOf(backend.catalog, schema) });
}

function tableFields(t: Fields, types: TypeRegistry, table: Table): FieldMap {
  const { executions } = types;
  const fields: FieldMap = {};
  for (const source of table.sources) {
    const { connection, args, open } = connectionOf(types, source);
    fields[source.names.field] = t.field({
      type: connection,
      description: described(table, SOURCE_DESCRIPTIONS[source.kind](source)),
      args: toArguments(t.arg, args),
      resolve: executions.resolver((execution, _, given: ConnectionArguments, info) =>
        open(execution, given, info).read(startRelationsOf(execution, info)),
      ),
    });
  }
  const key = keyInputs(table, table.keyFields, inputScalarOf, (column) => !isClaimed(table, column));
  fields[table.names.byKey] = t.field({
    type: types.rowOf(table),
    extensions: GIVES_ROWS,
    description: `One row of \`${table.name}\` by its whole key, or null. These reads are batched.`,
    args: toArguments(t.arg, table.history ? { ...key, timeRange: types.shared.timeRangeArgument } : key),
    resolve: executions.resolver((execution, _, args: Input, info) =>
      resolveByKey(execution, types.nodesOf(table), args, info, startRelationsOf(execution, info)),
    ),
  });
  return fields;
}

function nodeFields(t: Fields, types: TypeRegistry): FieldMap {
  const { builder, executions } = types;
  const nodesOf = (table: Table): RowNodes => types.nodesOf(table);
  const type = builder.nodeInterfaceRef();
  return {
    node: t.field({
      type,
      description: 'The row that has this id, or null.',
      extensions: GIVES_ROWS,
      args: { id: t.arg.id({ required: true, description: 'The `id` of a row.' }) },
      resolve: executions.resolver((execution, _, { id }: { id: string }, info) =>
        finderById(execution, nodesOf, info)(id),
      ),
    }),
    nodes: t.field({
      type: [type],
      nullable: { list: false, items: true },
      description: 'The rows that have these ids, in the same order, with null for an id that has no row.',
      args: {
        ids: t.arg.idList({ required: true, description: 'The `id` of each row. They can be from any tables.' }),
      },
      extensions: { ...reads('ids'), ...GIVES_ROWS },
      resolve: executions.resolver((execution, _, { ids }: { ids: string[] }, info) =>
        resolveNodes(execution, nodesOf, ids, info),
      ),
    }),
  };
}

/** Removes Mutation or Subscription if it has no field. Both are declared before `extend` runs, in case it adds one. */
function withoutEmptyRoots(schema: GraphQLSchema): GraphQLSchema {
  const [mutation, subscription] = [schema.getMutationType(), schema.getSubscriptionType()];
  const empty: unknown[] = [mutation, subscription].filter(
    (root) => root && Object.keys(root.getFields()).length === 0,
  );
  if (empty.length === 0) return schema;
  const config = schema.toConfig();
  return new GraphQLSchema({
    ...config,
    mutation: empty.includes(mutation) ? undefined : mutation,
    subscription: empty.includes(subscription) ? undefined : subscription,
    types: config.types.filter((type) => !empty.includes(type)),
  });
}
