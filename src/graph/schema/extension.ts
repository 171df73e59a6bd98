import type { FieldRef, ObjectFieldBuilder, ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import { defaultFieldResolver, GraphQLError, type GraphQLSchema, getNamedType, isObjectType } from 'graphql';
import type { Column, Mutation, Source, Table } from '../../catalog/model.js';
import { quote, suggest } from '../../config/wording.js';
import { whenReady } from '../../data/maybe-promise.js';
import { shownValue } from '../../data/rows/column-values.js';
import type { Row } from '../../data/rows/row.js';
import { badInput } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import type { AnyTables, TableTypes } from '../code/api.js';
import { reads, readsOf, roleOf } from '../plan/reads.js';
import type { ConnectionArguments, Input } from '../run/arguments.js';
import { coerceArguments, keyArgumentTypes, listArgumentTypes, typesNamed } from '../run/arguments.js';
import type { Connection } from '../run/connection.js';
import type { GatewayContext } from '../run/execution.js';
import type { MutationArguments, MutationField, Payload } from '../run/mutation.js';
import { resolveByKey } from '../run/row-field.js';
import { RowNode } from '../run/row-node.js';
import type { Builder, SchemaTypes } from './builder.js';
import { type DefineMutation, mutationDefiner } from './code-tools.js';
import { connectionOf } from './connection-types.js';
import { payloadOf } from './mutation-types.js';
import type { TypeRegistry } from './type-registry.js';

/** The argument of the `extend` hook. Tables and indexes are identified by their names in Tablestore. */
export interface ExtendTools<Tables extends TableTypes = AnyTables> {
  /** The Pothos builder, with the Relay plugin. */
  builder: Builder<Tables>;
  /** Adds a mutation whose code can read as the caller with `db`, and write any table with `admin`. */
  defineMutation: DefineMutation<Tables>;
  /** `Columns` gives the types of the values that `addField` reads: bigint for INTEGER, number for DOUBLE. */
  table<Columns extends object = Record<string, Value>>(name: string): TableTools<Columns, Tables>;
  /** The connection of a table or an index. */
  connection(name: string): ConnectionTools<Tables>;
  /** A mutation of the config, by the name of its field. */
  mutation(name: string): MutationTools<Tables>;
}

export type Extend<Tables extends TableTypes = AnyTables> = (tools: ExtendTools<Tables>) => void;

export interface TableTools<Columns, Tables extends TableTypes = TableTypes> {
  /** The row type, for the builder. A row is opaque, and holds only the columns that its selected fields need. */
  row: ObjectRef<SchemaTypes<Tables>, RowNode>;
  /**
   * Adds a field to the row type. `columns` are read whenever it is selected, and their values are its resolver's
   * first argument. A column that is missing or of the wrong type is undefined.
   */
  addField<Name extends keyof Columns & string = never>(
    name: string,
    columns: readonly Name[],
    define: (
      t: ObjectFieldBuilder<SchemaTypes<Tables>, Partial<Pick<Columns, Name>>>,
    ) => FieldRef<SchemaTypes<Tables>, unknown>,
  ): void;
  /**
   * Reads a row as the `ByKey` field does, with the same arguments, access rules, batching, budget and column
   * selection.
   */
  readRow(key: Input, context: GatewayContext, info: GraphQLResolveInfo): Promise<RowNode | null>;
}

export interface ConnectionTools<Tables extends TableTypes = TableTypes> {
  /** The connection type, for a field of your own. */
  type: ObjectRef<SchemaTypes<Tables>, Connection>;
  /** Reads a page as the built-in field does, with the same arguments, access rules, budget and column selection. */
  readPage(args: ConnectionArguments, context: GatewayContext, info: GraphQLResolveInfo): Promise<Connection | null>;
}

export interface MutationTools<Tables extends TableTypes = TableTypes> {
  /** The payload type, for a field of your own. */
  type: ObjectRef<SchemaTypes<Tables>, Payload>;
  /**
   * Writes as the built-in field does, with the same arguments, rules and conditions. With `many`, it returns a list.
   */
  run<Result = Payload>(args: MutationArguments, context: GatewayContext, info: GraphQLResolveInfo): Promise<Result>;
}

export function extendToolsOf(
  types: TypeRegistry,
  mutations: readonly MutationField[],
  buildAdminSchema: () => GraphQLSchema,
): ExtendTools<TableTypes> {
  const { tables } = types.backend.catalog;
  const sources = tables.flatMap((table) => table.sources);
  return {
    builder: types.builder,
    defineMutation: mutationDefiner(types, buildAdminSchema) as DefineMutation<TableTypes>,
    table: (name) => tableTools(types, named(tables, name, 'table')),
    connection: (name) => connectionTools(types, named(sources, name, 'table or index')),
    mutation: (name) => mutationTools(types, mutations, named(types.backend.catalog.mutations, name, 'mutation')),
  };
}

const columnsNamed = (table: Table, names: readonly string[]): Column[] =>
  names.map((name) => named(table.columns, name, `column of ${quote(table.name)}`));

// The field must return the expected type, because its selection set decides which columns are read.
function requireReturnType(
  tool: string,
  { name }: { name: string },
  info: GraphQLResolveInfo,
  ...types: string[]
): void {
  if (types.includes(getNamedType(info.returnType).name)) return;
  throw new Error(`${tool} of ${quote(name)} can only resolve a field of type ${types[0]}.`);
}

function tableTools<Columns>(types: TypeRegistry, table: Table): TableTools<Columns> {
  const row = types.rowOf(table);
  return {
    row,
    addField(field, columns, define) {
      const needs = columnsNamed(table, columns);
      // The cast is needed because `feedColumns` replaces the parent row with its values.
      types.builder.objectField(row, field, (t) => feedColumns(define(t as never), needs));
    },
    async readRow(key, context, info) {
      requireReturnType('readRow', table, info, table.names.row, 'Node');
      return types.executions.within(context, info, (execution) =>
        resolveByKey(
          execution,
          types.nodesOf(table),
          coerceArguments(key, keyArgumentTypes(types.schema, table)),
          info,
        ),
      );
    },
  };
}

const PAGE_TYPES = {
  first: 'Int',
  after: 'String',
  last: 'Int',
  before: 'String',
  direction: 'Direction',
  timeRange: 'TimeRange',
};

function connectionTools(types: TypeRegistry, source: Source): ConnectionTools {
  const { executions } = types;
  const { connection, open } = connectionOf(types, source);
  const coerce = (args: ConnectionArguments): ConnectionArguments => {
    if (source.kind !== 'table' && args.timeRange)
      throw badInput('An index keeps no versions, so it takes no "timeRange".');
    return coerceArguments(args, {
      ...typesNamed(types.schema, PAGE_TYPES),
      ...listArgumentTypes(types.schema, source),
    });
  };
  return {
    type: connection,
    async readPage(args, context, info) {
      requireReturnType('readPage', source, info, source.names.connection);
      return executions.within(context, info, (execution) => open(execution, coerce(args), info).read());
    },
  };
}

function mutationTools(types: TypeRegistry, mutations: readonly MutationField[], mutation: Mutation): MutationTools {
  const field = mutations.find((field) => field.mutation === mutation) as MutationField;
  return {
    type: payloadOf(types, mutation.table),
    async run(args, context, info) {
      // A query must not write, because it can arrive by GET, be cached, or be retried.
      if (info.operation.operation !== 'mutation')
        throw new Error(`${quote(mutation.name)} can only run in a mutation.`);
      const { args: builtIn = [] } = types.schema.getMutationType()?.getFields()[mutation.name] ?? {};
      const defaults = Object.fromEntries(builtIn.map(({ name, defaultValue }) => [name, defaultValue]));
      const argumentTypes = Object.fromEntries(builtIn.map(({ name, type }) => [name, type]));
      const stray = Object.keys(args).find((name) => !(name in defaults));
      // An unknown argument is an error, because ignoring an `if` would make the write unconditional.
      if (stray) throw new Error(`${quote(mutation.name)} takes no argument ${quote(stray)}.`);
      return types.executions.within(context, info, (execution) => {
        const coerced = coerceArguments({ ...defaults, ...args }, argumentTypes);
        return field.run(execution, coerced, info) as never;
      });
    },
  };
}

function named<T extends { name: string }>(candidates: readonly T[], name: string, what: string): T {
  const found = candidates.find((candidate) => candidate.name === name);
  if (found) return found;
  const names = candidates.map((candidate) => candidate.name);
  throw new Error(
    `extend: ${quote(name)} is not a served ${what}. ${suggest(name, names)} The config says what is served.`,
  );
}

/** The values of a row for the application's code. A column that is missing or of the wrong type is undefined. */
function valuesOf(row: Row, columns: readonly Column[]): Record<string, Value | undefined> {
  const values = columns.map((column) => {
    const value = row.value(column);
    return [column.name, value === undefined ? value : shownValue(column, value)];
  });
  return Object.fromEntries(values);
}

/** Makes a field of a row read these columns, and passes their values to its resolver instead of the row. */
function feedColumns(field: FieldRef<SchemaTypes, unknown>, needs: readonly Column[]): typeof field {
  field.updateConfig(({ resolve = defaultFieldResolver, extensions, ...config }) => ({
    ...config,
    extensions: { ...extensions, ...reads({ kind: 'columns', columns: needs }) },
    resolve: (node, args, context, info) => resolve(valuesOf((node as RowNode).$row, needs), args, context, info),
  }));
  return field;
}

/**
 * Makes the application's fields refuse any row that the gateway did not read. Such a row has passed no access rule,
 * and lacks the data that its fields need.
 */
export function checkOwnRows(schema: GraphQLSchema): void {
  const fields = Object.values(schema.getTypeMap())
    .filter(isObjectType)
    .flatMap((type) => Object.values(type.getFields()).map((field) => ({ field, owner: type.name })));
  for (const { field, owner } of fields) {
    const kind = readsOf(field)?.kind;
    if (roleOf(field.type) !== 'row' || field.extensions.givesRows || kind === 'rows' || kind === 'node') continue;
    const type = getNamedType(field.type);
    const check = (value: unknown): unknown =>
      whenReady(value, (ready) => {
        if (Array.isArray(ready)) return ready.map(check);
        const isRow =
          ready instanceof RowNode && (!isObjectType(type) || ready.$row.view.table.names.row === type.name);
        if (isRow || ready == null || ready instanceof Error) return ready;
        const message = `${owner}.${field.name} must return a ${type.name} from table(name).readRow(key, context, info).`;
        return new GraphQLError(message, { extensions: { code: 'INTERNAL_SERVER_ERROR' } });
      });
    const { resolve = defaultFieldResolver } = field;
    field.resolve = (...args) => check(resolve(...args));
  }
}
