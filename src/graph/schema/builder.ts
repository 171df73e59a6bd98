import SchemaBuilder, {
  type ArgBuilder,
  type FieldMap,
  type ImplementableInputObjectRef,
  type InputFieldBuilder,
  type InputFieldMap,
  type ObjectFieldBuilder,
  type ObjectRef,
  type TypeParam,
} from '@pothos/core';
import type { Column } from '../../catalog/model.js';
import type { TableTypes } from '../code/api.js';
import { reads, role } from '../plan/reads.js';
// Only an import without names is kept in the declaration file, where `extend` needs it for the plugin's types.
import '@pothos/plugin-relay';
import type { Value } from '../../protocol/values.js';
import type { GatewayContext } from '../run/execution.js';
import type { RowNode } from '../run/row-node.js';

interface Types<Tables extends TableTypes = TableTypes> {
  Context: GatewayContext<Tables>;
  Scalars: {
    BigInt: { Input: bigint; Output: bigint | number };
    Base64: { Input: Uint8Array; Output: Uint8Array };
    Time: { Input: bigint; Output: bigint | number };
    DateTime: { Input: bigint; Output: bigint | number | Date | string };
    JSON: { Input: unknown; Output: unknown };
    CellValue: { Input: unknown; Output: Value };
  };
}

export type SchemaTypes<Tables extends TableTypes = TableTypes> = PothosSchemaTypes.ExtendDefaultTypes<Types<Tables>>;
export type Builder<Tables extends TableTypes = TableTypes> = PothosSchemaTypes.SchemaBuilder<SchemaTypes<Tables>>;

export const ID_DESCRIPTION =
  'An opaque id for `node(id)` and for client caches. A row that is read with a `timeRange` has a different id.';

export function createBuilder(): Builder {
  return new SchemaBuilder<Types>({
    plugins: ['relay'],
    relay: {
      // The gateway defines its own `node` and `nodes`, which check access, batch by table and read only selected
      // columns.
      nodeQueryOptions: false,
      nodesQueryOptions: false,
      nodeTypeOptions: {
        extensions: role('row'),
        description: 'A row that `node(id)` can read again.',
        resolveType: (node) => (node as RowNode).$row.view.table.names.row,
      },
      idFieldOptions: { description: ID_DESCRIPTION },
      pageInfoTypeOptions: { description: 'Whether there are more pages, and the cursors that reach them.' },
      hasNextPageFieldOptions: {
        extensions: reads('pageFlag'),
        description:
          'With `first`, whether another matching row follows. It is exact unless `cost.budgetExhausted` is true. ' +
          'With `last`, whether `before` was given.',
      },
      hasPreviousPageFieldOptions: {
        extensions: reads('pageFlag'),
        description:
          'With `last`, whether another matching row comes earlier. It is exact unless `cost.budgetExhausted` is true. ' +
          'With `first`, whether `after` was given.',
      },
      startCursorFieldOptions: {
        extensions: reads('pageCursor'),
        description: "The first edge's cursor, to pass as `before`. If the budget ran out, an empty page has one too.",
      },
      endCursorFieldOptions: {
        extensions: reads('pageCursor'),
        description: "The last edge's cursor, to pass as `after`. If the budget ran out, an empty page has one too.",
      },
    },
  });
}

export type InputRef = ImplementableInputObjectRef<SchemaTypes, Record<string, unknown>>;

/** The options of an argument or of an input field. */
export interface InputOptions {
  type: Parameters<InputFieldBuilder<SchemaTypes, 'InputObject'>['field']>[0]['type'];
  description: string;
  required?: boolean;
  defaultValue?: unknown;
  deprecationReason?: string;
}
export type Inputs = Record<string, InputOptions>;

/** The options of a field that returns the parent's property of the same name. It is non-null by default. */
interface PropertyOptions {
  type: TypeParam<SchemaTypes>;
  description: string;
  nullable?: boolean;
  deprecationReason?: string;
  extensions?: Record<string, unknown>;
}

export type Properties = Record<string, PropertyOptions>;

const mapValues = <From, To>(
  record: Record<string, From>,
  map: (value: From, name: string) => To,
): Record<string, To> => Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]));

export function defineInput(builder: Builder, name: string, description: string, fields: Inputs): InputRef {
  const type = builder.inputRef<Record<string, unknown>>(name);
  type.implement({ description, fields: (t) => inputFields(t, fields) as never });
  return type;
}

export const inputFields = (t: InputFieldBuilder<SchemaTypes, 'InputObject'>, fields: Inputs): InputFieldMap =>
  mapValues(fields, (options) => t.field(options as never));

export const toArguments = (arg: ArgBuilder<SchemaTypes>, inputs: Inputs): InputFieldMap =>
  mapValues(inputs, (options) => arg(options as never));

/** The casts are needed because the properties of a row are its table's columns, which no static type can list. */
export const exposeProperties = <Parent>(t: ObjectFieldBuilder<SchemaTypes, Parent>, fields: Properties): FieldMap =>
  mapValues(fields, (options, name) => t.expose(name as never, { nullable: false, ...options } as never));

/** Makes an entry for each column that has a field, under the field's name. */
export const byField = <Item extends Column, Entry>(
  columns: readonly Item[],
  entryOf: (column: Item) => Entry,
): Record<string, Entry> =>
  Object.fromEntries(columns.flatMap((column) => (column.field ? [[column.field, entryOf(column)]] : [])));

export const listFields = (columns: readonly Column[]): string => columns.map(({ field }) => `\`${field}\``).join(', ');

/** Puts the description from the config, if there is one, before the generated description. */
export const described = ({ description }: { description: string | undefined }, generated: string): string =>
  description === undefined ? generated : `${description}\n\n${generated}`;

/** Defines an object type all of whose fields are properties of `Shape`. */
export function defineObject<Shape>(
  builder: Builder,
  name: string,
  description: string,
  fields: Partial<Record<keyof Shape, PropertyOptions>>,
): ObjectRef<SchemaTypes, Shape> {
  const type = builder.objectRef<Shape>(name);
  builder.objectType(type, { description, fields: (t) => exposeProperties(t, fields as Properties) });
  return type;
}
