import type { ObjectRef } from '@pothos/core';
import { coerceInputValue, type GraphQLInputType, type GraphQLResolveInfo } from 'graphql';
import type { Column, Source, Table } from '../catalog/model.js';
import { badInput } from '../paging/errors.js';
import type { Value } from '../protocol/values.js';
import type { ConnectionArguments } from './arguments.js';
import type { Builder, SchemaTypes } from './builder.js';
import { type Connection, ConnectionQuery } from './connection.js';
import { type GatewayContext, stateOf } from './request-state.js';
import type { RowNode } from './row-node.js';
import type { FieldReads } from './selection.js';
import type { TypeRegistry } from './type-registry.js';

/** What the `extend` hook gets. Tables and indexes go by their names in Tablestore. */
export interface ExtendTools {
  /** The Pothos builder, with the Relay plugin. */
  builder: Builder;
  /** `Columns` gives the types of the values that `computed` reads: bigint for INTEGER, number for DOUBLE. */
  table<Columns extends object = Record<string, Value>>(name: string): TableTools<Columns>;
  /** The connection of a table or an index. */
  connection(name: string): ConnectionTools;
}

export interface TableTools<Columns> {
  /** The row type, for `builder.objectField`. */
  row: ObjectRef<SchemaTypes, RowNode>;
  /**
   * Field options that read `columns` whenever the field is selected, and pass their values to `resolve`.
   * A column that is missing or of the wrong type is undefined.
   */
  computed<Name extends keyof Columns & string, Result, Args = object>(
    columns: readonly Name[],
    resolve: (values: Partial<Pick<Columns, Name>>, args: Args, context: GatewayContext) => Result,
  ): { extensions: { reads: FieldReads }; resolve(row: RowNode, args: Args, context: GatewayContext): Result };
}

export interface ConnectionTools {
  /** The connection type, for a field of your own. */
  type: ObjectRef<SchemaTypes, Connection>;
  /** Reads a page as the built-in field does, with its access rule, budget and selected columns. */
  readPage(args: ConnectionArguments, context: GatewayContext, info: GraphQLResolveInfo): Promise<Connection | null>;
}

export function extendToolsOf(types: TypeRegistry): ExtendTools {
  const { builder, backend } = types;
  const { tables } = backend.catalog;
  return {
    builder,
    table<Columns extends object>(name: string): TableTools<Columns> {
      const table = named<Table>(tables, name, 'table');
      return {
        row: types.rowOf(table),
        computed(names, resolve) {
          const needs = names.map((one) => named<Column>(table.columns, one, `column of "${name}"`));
          return {
            extensions: { reads: { needs } },
            resolve({ $row }, args, context) {
              const values = Object.fromEntries(needs.map((column) => [column.name, $row.value(column)]));
              return resolve(values as Parameters<typeof resolve>[0], args, context);
            },
          };
        },
      };
    },
    connection(name: string): ConnectionTools {
      const source = named<Source>(
        tables.flatMap((table) => table.sources),
        name,
        'table or index',
      );
      const { connection } = types.connectionOf(source);
      return {
        type: connection,
        readPage: (args, context, info) =>
          new ConnectionQuery(
            stateOf(backend, context, info),
            source,
            coerceArguments(source, args, info),
            info,
          ).read(),
      };
    },
  };
}

function named<T extends { name: string }>(candidates: readonly T[], name: string, what: string): T {
  const found = candidates.find((candidate) => candidate.name === name);
  if (found) return found;
  throw new Error(
    `extend: "${name}" is no served ${what}. There are: ${candidates.map((one) => one.name).join(', ')}.`,
  );
}

// Code can pass what a query cannot, and a misspelt field in a filter would otherwise match every row.
function coerceArguments(
  source: Source,
  args: ConnectionArguments,
  { schema }: GraphQLResolveInfo,
): ConnectionArguments {
  const { names, table } = source;
  const typeNames = {
    key: names.keyCondition,
    range: names.keyRange,
    filter: table.names.filter,
    timeRange: 'TimeRange',
  };
  const coerced = Object.entries(typeNames).map(([argument, typeName]) => [
    argument,
    coerceInputValue(args[argument as keyof typeof typeNames], schema.getType(typeName) as GraphQLInputType),
  ]);
  if (source.kind !== 'table' && args.timeRange)
    throw badInput('An index keeps no versions, so it takes no "timeRange".');
  return { ...args, ...Object.fromEntries(coerced) };
}
