import type { FieldRef, ObjectFieldBuilder, ObjectRef } from '@pothos/core';
import { type GraphQLResolveInfo, getNamedType } from 'graphql';
import type { Column, Mutation, Source, Table } from '../../catalog/model.js';
import { quote, suggest } from '../../config/wording.js';
import type { RangeReader } from '../../data/access/range-reader.js';
import { walkRange } from '../../data/access/range-reader.js';
import { badInput, budgetExhausted } from '../../errors.js';
import type { Value } from '../../protocol/values.js';
import type { ConnectionArguments, Input } from '../run/arguments.js';
import { parseRangeQuery } from '../run/arguments.js';
import type { Connection } from '../run/connection.js';
import { toCodedError } from '../run/errors.js';
import type { Execution, GatewayContext } from '../run/execution.js';
import type { MutationArguments, MutationField, Payload } from '../run/mutation.js';
import { resolveByKey } from '../run/row-field.js';
import type { RowNode } from '../run/row-node.js';
import type { Builder, SchemaTypes } from './builder.js';
import { coerceArguments, coerceConnectionArguments, coerceKey } from './coerce.js';
import type { MutationTypes } from './mutation-types.js';
import { feedColumns, valuesOf } from './own-fields.js';
import type { TypeRegistry } from './type-registry.js';

/** What the `extend` hook gets. Tables and indexes go by their names in Tablestore. */
export interface ExtendTools {
  /** The Pothos builder, with the Relay plugin. */
  builder: Builder;
  /** `Columns` gives the types of the values that `addField` reads: bigint for INTEGER, number for DOUBLE. */
  table<Columns extends object = Record<string, Value>>(name: string): TableTools<Columns>;
  /** The connection of a table or an index. */
  connection<Columns extends object = Record<string, Value>>(name: string): ConnectionTools<Columns>;
  /** A mutation of the config, by the name of its field. */
  mutation(name: string): MutationTools;
}

export interface TableTools<Columns> {
  /** The row type, for the builder. A row is opaque, and holds only the columns that its selected fields need. */
  row: ObjectRef<SchemaTypes, RowNode>;
  /**
   * Adds a field to the row type. `columns` are read whenever it is selected, and their values are its resolver's
   * first argument. A column that is missing or of the wrong type is undefined.
   */
  addField<Name extends keyof Columns & string = never>(
    name: string,
    columns: readonly Name[],
    define: (t: ObjectFieldBuilder<SchemaTypes, Partial<Pick<Columns, Name>>>) => FieldRef<SchemaTypes, unknown>,
  ): void;
  /** Reads a row as `ByKey` does, with its arguments, access rules, batches, budget and selected columns. */
  readRow(key: Input, context: GatewayContext, info: GraphQLResolveInfo): Promise<RowNode | null>;
}

export interface ConnectionTools<Columns> {
  /** The connection type, for a field of your own. */
  type: ObjectRef<SchemaTypes, Connection>;
  /** Reads a page as the built-in field does, with its arguments, access rules, budget and selected columns. */
  readPage(args: ConnectionArguments, context: GatewayContext, info: GraphQLResolveInfo): Promise<Connection | null>;
  /** How many of the caller's rows match. */
  count(args: ConnectionArguments, context: GatewayContext): Promise<number>;
  /** The `columns` of each of the caller's rows that match, in order. `first` and `after` bound the whole walk. */
  iterate<Name extends keyof Columns & string>(
    args: Omit<ConnectionArguments, 'last' | 'before'>,
    columns: readonly Name[],
    context: GatewayContext,
  ): AsyncIterable<Partial<Pick<Columns, Name>>>;
}

export interface MutationTools {
  /** The payload type, for a field of your own. */
  type: ObjectRef<SchemaTypes, Payload>;
  /** Writes as the built-in field does, with its arguments, rules and conditions. Under `many` it gives a list. */
  run<Result = Payload>(args: MutationArguments, context: GatewayContext, info: GraphQLResolveInfo): Promise<Result>;
}

export function extendToolsOf(types: TypeRegistry, mutations: MutationTypes): ExtendTools {
  const { tables } = types.backend.catalog;
  const sources = tables.flatMap((table) => table.sources);
  return {
    builder: types.builder,
    table: (name) => tableTools(types, named(tables, name, 'table')),
    connection: (name) => connectionTools(types, named(sources, name, 'table or index')),
    mutation: (name) => mutationTools(types, mutations, named(types.backend.catalog.mutations, name, 'mutation')),
  };
}

const columnsNamed = (table: Table, names: readonly string[]): Column[] =>
  names.map((name) => named(table.columns, name, `column of ${quote(table.name)}`));

// The columns to read come from the field's own selection set.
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
      // The cast is for the parent, which `feedColumns` turns from a row into its values.
      types.builder.objectField(row, field, (t) => feedColumns(define(t as never), needs));
    },
    async readRow(key, context, info) {
      requireReturnType('readRow', table, info, table.names.row, 'Node');
      return types.executions.within(context, info, (execution) =>
        resolveByKey(execution, types.nodesOf(table), coerceKey(types.schema, table, key), info),
      );
    },
  };
}

function connectionTools<Columns>(types: TypeRegistry, source: Source): ConnectionTools<Columns> {
  const { executions } = types;
  const { connection, open } = types.connectionOf(source);
  const coerce = (args: ConnectionArguments): ConnectionArguments =>
    coerceConnectionArguments(types.schema, source, args);
  const openRange = async ({ viewer, work, limits }: Execution, args: ConnectionArguments): Promise<RangeReader> =>
    (await viewer.range(work, parseRangeQuery(args, source, limits))) as RangeReader;
  return {
    type: connection,
    async readPage(args, context, info) {
      requireReturnType('readPage', source, info, source.names.connection);
      return executions.within(context, info, (execution) => open(execution, coerce(args), info).read());
    },
    count: async (args, context) =>
      executions.within(context, undefined, async (execution) => {
        const range = await openRange(execution, coerce(args));
        let count = 0;
        if (await range.fold({ columns: new Set(), visitors: [() => count++] })) return count;
        throw budgetExhausted('every row had been counted');
      }),
    async *iterate(given, names, context) {
      const columns = columnsNamed(source.table, names);
      try {
        const args = coerce(given);
        // A resolver can pass its own arguments on, and passing over these would give other rows.
        if (args.last != null || args.before != null) throw badInput('This field takes no "last" or "before".');
        const range = await openRange(executions.of(context, undefined), args);
        for await (const row of walkRange(range, args, { columns: new Set(columns), cells: [] })) {
          yield valuesOf(row, columns) as never;
        }
      } catch (error) {
        throw toCodedError(error);
      }
    },
  };
}

function mutationTools(types: TypeRegistry, mutations: MutationTypes, mutation: Mutation): MutationTools {
  const field = mutations.fields.get(mutation.name) as MutationField;
  return {
    type: mutations.payloadOf(mutation),
    async run(args, context, info) {
      // A query can come by GET, or from a cache, and is sent again freely.
      if (info.operation.operation !== 'mutation')
        throw new Error(`${quote(mutation.name)} can only run in a mutation.`);
      const { args: builtIn = [] } = types.schema.getMutationType()?.getFields()[mutation.name] ?? {};
      const defaults = Object.fromEntries(builtIn.map(({ name, defaultValue }) => [name, defaultValue]));
      const stray = Object.keys(args).find((name) => !(name in defaults));
      // Passing over an `if` would write without it.
      if (stray) throw new Error(`${quote(mutation.name)} takes no argument ${quote(stray)}.`);
      return types.executions.within(context, info, (execution) => {
        const coerced = coerceArguments(
          { ...defaults, ...args },
          builtIn.map(({ name, type }) => [name, type]),
        );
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
    `extend: ${quote(name)} is no served ${what}. ${suggest(name, names)} The config says what is served.`,
  );
}
