import type { ObjectRef } from '@pothos/core';
import { testedColumnsOf } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Mutation, Table } from '../../catalog/model.js';
import { GIVES_ROWS, reads } from '../plan/reads.js';
import type { ColumnType } from '../run/column-types.js';
import { inputScalarOf, writtenTypeOf } from '../run/column-types.js';
import { type MutationArguments, MutationField, type Payload } from '../run/mutation.js';
import type { InputOptions, Inputs, SchemaTypes } from './builder.js';
import { byField, defineInput, described, toArguments } from './builder.js';
import { edgeOf } from './connection-types.js';
import { filterOf } from './filter-types.js';
import { FOR_CLIENT_HELPERS, placesOfRow } from './place-fields.js';
import type { TypeRegistry } from './type-registry.js';

const SUMMARIES: Record<Mutation['kind'], (table: string) => string> = {
  create: (table) => `Creates a row of \`${table}\`. If the row exists, the error is ALREADY_EXISTS.`,
  update: (table) =>
    `Updates a row of \`${table}\`. In \`input\`, null deletes a column, and a field left out is unchanged.`,
  delete: (table) => `Deletes a row of \`${table}\`.`,
};

/** Whether the caller must give the column, because a row needs it and no claim or default can supply it. */
function isNeeded({ kind, upsert, key, rules }: Mutation, column: Column): boolean {
  const isKey = key.some((field) => field === column);
  if (kind === 'create' && column.default) return false;
  if (kind !== 'create' && !isKey) return upsert && column.required;
  return (isKey || column.required) && !rules.some((rule) => testedColumnsOf(rule).includes(column));
}

/** Adds a mutation's field to Mutation. The caller must set the result's `config` once the schema is built. */
export function defineMutation(types: TypeRegistry, mutation: Mutation): MutationField {
  const { builder, executions } = types;
  const { name, kind, table, many, atomic, upsert, names } = mutation;
  const field = new MutationField(mutation, types.nodesOf(table));
  const payload = payloadOf(types, table);
  let args = argumentsOf(types, mutation);
  if (many) {
    const row = defineInput(builder, names.row, `The arguments of one write of \`${name}\`.`, args);
    const description = atomic
      ? 'Either all rows are written, or none. They must have the same value in the first key column.'
      : 'Each row has its own result or error.';
    args = { rows: { type: [row], required: true, description } };
  }
  const summary = SUMMARIES[kind](table.name) + (upsert ? ' If the row does not exist, it is created.' : '');
  builder.mutationField(name, (t) =>
    t.field({
      type: many ? [payload] : payload,
      nullable: many ? { list: true, items: true } : true,
      description: described(mutation, summary),
      args: toArguments(t.arg, { ...args, ...idempotencyArguments(types) }),
      extensions: reads({ kind: 'write', isMany: many, check: field.check }),
      resolve: executions.resolver((execution, _, given: MutationArguments, info) => field.run(execution, given, info)),
    } as never),
  );
  return field;
}

export function idempotencyArguments({ backend }: TypeRegistry): Inputs {
  const description =
    'A key of your choice, such as a random UUID. For a day, sending the mutation again with the same key and the ' +
    'same arguments writes nothing more, and gives the first result.';
  return backend.catalog.receipts === undefined ? {} : { idempotencyKey: { type: 'String', description } };
}

export function payloadOf(types: TypeRegistry, table: Table): ObjectRef<SchemaTypes, Payload> {
  const name = types.backend.catalog.payloadNames.get(table) as string;
  return types.once(name, () => definePayload(types, table, name));
}

function definePayload(types: TypeRegistry, table: Table, name: string): ObjectRef<SchemaTypes, Payload> {
  const { builder, executions } = types;
  const edge = edgeOf(types, table);
  return builder.objectRef<Payload>(name).implement({
    description: `A row of \`${table.name}\` that a mutation wrote.`,
    fields: (t) => ({
      id: t.exposeID('id', { nullable: false, description: "The row's id. A delete returns it too." }),
      node: t.field({
        type: types.rowOf(table),
        description: 'The row as it is now. Null after a delete, or if you may not read the row.',
        extensions: GIVES_ROWS,
        resolve: executions.resolver((execution, payload: Payload, _, info) => payload.node(execution, info)),
      }),
      edge: t.field({
        type: edge,
        description: "The row with its cursor in the table's own connection, ready to add to a cached list.",
        resolve: executions.resolver((execution, payload: Payload, _, info) => payload.edge(execution, info)) as never,
      }),
      places: t.field({
        type: 'JSON',
        description: `Where the row belongs in each of \`lists\`. ${FOR_CLIENT_HELPERS}`,
        args: {
          lists: t.arg.stringList({ description: 'Pass a variable named `$lists`. The client helpers set it.' }),
        },
        resolve: executions.resolver((execution, payload: Payload, args: { lists?: string[] | null }, info) =>
          placesOfRow(execution, table, { payload, lists: execution.once(info, () => args.lists ?? []) }, info),
        ),
      }),
    }),
  });
}

function argumentsOf(types: TypeRegistry, mutation: Mutation): Inputs {
  const { name, kind, table, key, input, required, increments, takesIf, names } = mutation;
  const args: Inputs = kind === 'create' ? {} : { key: keyArgument(types, mutation) };
  const given = kind === 'create' ? [...key, ...input] : input;
  if (given.length > 0) {
    const isRequired = (column: Column): boolean => required.includes(column) || isNeeded(mutation, column);
    const fields = columnInputs(given, (column) => writtenTypeOf(column, table), isRequired);
    const type = defineInput(types.builder, names.input, `The values that \`${name}\` takes.`, fields);
    const needsAny = given.some(isRequired);
    args.input = { type, required: kind === 'create' || needsAny, description: 'The values to write.' };
    if (kind === 'create' && !needsAny) args.input.defaultValue = {};
  }
  if (increments.length > 0) {
    const description = 'Amounts to add, which may be negative. A missing column counts as 0.';
    const type = defineInput(types.builder, names.increment, description, columnInputs(increments, inputScalarOf));
    args.increment = { type, description: 'The amounts are added atomically with the write, so no update is lost.' };
  }
  if (takesIf) {
    const description =
      'A filter that is tested atomically with the write. A row that does not match gives CONDITION_FAILED.';
    args.if = { type: filterOf(types, table), description };
  }
  return args;
}

/** A table's updates and deletes share one key type, so a field is required only if all of them need it. */
function keyArgument(types: TypeRegistry, { table, names }: Mutation): InputOptions {
  const sharing = types.backend.catalog.mutations.filter((other) => other.table === table && other.kind !== 'create');
  const isRequired = (column: Column): boolean =>
    sharing.every((mutation) => mutation.key.includes(column as KeyColumn) && isNeeded(mutation, column));
  const description = `The key of one row of \`${table.name}\`. You can leave out a field that your token or the mutation supplies.`;
  const fields = columnInputs(table.keyFields, inputScalarOf, isRequired);
  const type = types.once(names.key, () => defineInput(types.builder, names.key, description, fields));
  const defaultValue = table.keyFields.some(isRequired) ? undefined : {};
  return { type, required: true, description: 'The key of the row.', defaultValue };
}

function columnInputs(
  columns: readonly Column[],
  scalarOf: (column: Column) => ColumnType,
  isRequired?: (column: Column) => boolean,
): Inputs {
  return byField(columns, (column) => ({
    type: scalarOf(column),
    required: isRequired?.(column) ?? false,
    // GraphQL does not allow a required input to be deprecated.
    deprecationReason: isRequired?.(column) ? undefined : column.deprecated,
    description: described(column, `Column \`${column.name}\`.`),
  }));
}
