import type { GraphQLResolveInfo } from 'graphql';
import {
  type ConstDirectiveNode,
  type GraphQLSchema,
  Kind,
  type NameNode,
  parse,
  print,
  printSchema,
  type TypeDefinitionNode,
} from 'graphql';
import type { Table } from '../../catalog/model.js';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import { Memo } from '../../data/memo.js';
import { badInput } from '../../errors.js';
import { GIVES_ROWS, reads, role } from '../plan/reads.js';
import { checkIdCount } from '../plan/size.js';
import { coerceArguments, type Input, keyArgumentTypes, parseWholeKey } from '../run/arguments.js';
import type { Execution } from '../run/execution.js';
import { finderById, RowField, resolveEach } from '../run/row-field.js';
import type { RowNode } from '../run/row-node.js';
import type { TypeRegistry } from './type-registry.js';

/** Adds the types and fields that Apollo Federation asks of a subgraph. */
export function defineSubgraph(types: TypeRegistry): void {
  defineService(types);
  const { builder, executions, backend } = types;
  const tables = backend.catalog.tables.filter(({ isRoot }) => isRoot);
  if (tables.length === 0) return;

  const byTypeName = new Map(tables.map((table) => [table.names.row, table]));
  const entity = builder.unionType('_Entity', {
    description: 'A row that other subgraphs can refer to.',
    extensions: role('row'),
    types: tables.map((table) => types.rowOf(table)),
    resolveType: (node) => (node as RowNode).$row.view.table.names.row,
  });
  // The cast is needed because the builder's types list only the scalars that an application may use.
  const any = builder.scalarType('_Any' as 'JSON', {
    description: "An entity's `__typename`, with its `id` or its key fields.",
    extensions: role('anyValue'),
    serialize: (value) => value,
    parseValue: (value) => value,
  });
  builder.queryField('_entities', (t) =>
    t.field({
      type: [entity],
      nullable: { list: false, items: true },
      description: 'For a federation gateway: the rows for these representations, in the same order.',
      args: {
        representations: t.arg({ type: [any], required: true, description: 'One representation for each row.' }),
      },
      extensions: { ...reads('ids'), ...GIVES_ROWS },
      resolve: executions.resolver((execution, _, { representations }: { representations: unknown[] }, info) => {
        checkIdCount(representations.length, execution.limits, 'representations');
        return resolveEach(execution, representations as Input[], finderOf(types, byTypeName, execution, info));
      }) as never,
    }),
  );
}

/** Finds a row as `node` does if the representation has an id, and otherwise as `ByKey` does. */
function finderOf(
  types: TypeRegistry,
  byTypeName: ReadonlyMap<unknown, Table>,
  execution: Execution,
  info: GraphQLResolveInfo,
): (representation: Input) => MaybePromise<RowNode | null> {
  const findById = finderById(execution, (table) => types.nodesOf(table), info);
  const fields = new Memo<Table>();
  const keyTypes = new Memo<Table>();
  return (representation) => {
    const table = byTypeName.get(representation.__typename);
    if (!table) throw badInput('A representation needs the "__typename" of an entity.');
    if (typeof representation.id === 'string') return findById(representation.id, table);
    const argumentTypes = keyTypes.get(table, () => keyArgumentTypes(info.schema, table));
    const parts = parseWholeKey(coerceArguments(representation, argumentTypes), table);
    const open = (): MaybePromise<RowField> =>
      RowField.open(execution, { nodes: types.nodesOf(table), by: table.keyFields }, info);
    return whenReady(fields.get(table, open), (field) => field.findByKey(parts));
  };
}

function defineService({ builder, executions, backend }: TypeRegistry): void {
  let known: { sdl: string; bytes: number } | undefined;
  const service = builder.objectRef<object>('_Service').implement({
    description: 'This subgraph.',
    fields: (t) => ({
      sdl: t.string({
        nullable: false,
        description: 'The schema, with the directives that a composer reads.',
        resolve: executions.resolver(({ size }, _, __, { schema }) => {
          if (!known) {
            const sdl = subgraphSdl(schema, backend.catalog.tables);
            known = { sdl, bytes: Buffer.byteLength(JSON.stringify(sdl)) };
          }
          // A query can select the SDL many times through aliases, so each copy counts toward the response limits.
          const { sdl, bytes } = known;
          size.add(1, bytes);
          return sdl;
        }),
      }),
    }),
  });
  builder.queryField('_service', (t) =>
    t.field({
      type: service,
      nullable: false,
      description: 'Describes this subgraph to a federation composer.',
      resolve: () => ({}),
    }),
  );
}

// Version 2.4 is the first version of Federation that supports subscriptions.
const LINK = 'extend schema @link(url: "https://specs.apollo.dev/federation/v2.4", import: ["@key", "@shareable"])';
// These types and fields are left out of the SDL, because the composer adds them itself.
const FEDERATION_TYPES = ['_Any', '_Entity', '_Service'];
const FEDERATION_FIELDS = ['_entities', '_service'];

const nameNode = (value: string): NameNode => ({ kind: Kind.NAME, value });
const SHAREABLE: ConstDirectiveNode = { kind: Kind.DIRECTIVE, name: nameNode('shareable') };

const keyDirective = (fields: string): ConstDirectiveNode => ({
  kind: Kind.DIRECTIVE,
  name: nameNode('key'),
  arguments: [{ kind: Kind.ARGUMENT, name: nameNode('fields'), value: { kind: Kind.STRING, value: fields } }],
});

function keysOf({ isRoot, keyFields }: Table): string[] {
  if (!isRoot) return [];
  // A key that is shown as JSON cannot be turned back into the exact text that is stored.
  if (keyFields.some(({ as }) => as === 'JSON')) return ['id'];
  return ['id', keyFields.map(({ field }) => field).join(' ')];
}

/** The SDL for a federation composer. Row types get `@key`, and value types get `@shareable`. */
export function subgraphSdl(schema: GraphQLSchema, tables: readonly Table[]): string {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  const directives = new Map<string | undefined, ConstDirectiveNode[]>(roots.map((root) => [root?.name, []]));
  for (const table of tables) directives.set(table.names.row, keysOf(table).map(keyDirective));
  const whole = parse(printSchema(schema), { noLocation: true });
  const definitions = (whole.definitions as TypeDefinitionNode[])
    .filter(({ name }) => !FEDERATION_TYPES.includes(name?.value))
    .map((type) => {
      if (type.kind !== Kind.OBJECT_TYPE_DEFINITION) return type;
      const isQuery = type.name.value === roots[0]?.name;
      const fields = type.fields?.filter(({ name }) => !isQuery || !FEDERATION_FIELDS.includes(name.value));
      return { ...type, fields, directives: directives.get(type.name.value) ?? [SHAREABLE] };
    });
  return `${LINK}\n\n${print({ ...whole, definitions })}`;
}
