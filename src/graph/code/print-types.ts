// Prints the TypeScript types of `db` and `admin`, for `schema --types`.
import {
  type GraphQLInputType,
  type GraphQLSchema,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
} from 'graphql';
import { isClaimed, isGuarded } from '../../catalog/key-fields.js';
import type { Catalog, Column, Table } from '../../catalog/model.js';
import type { ArgumentTypes } from '../run/arguments.js';
import { inputScalarOf } from '../run/column-types.js';
import { keyTypesOf, listTypesOf, targetsOf } from './reads.js';
import type { Writes } from './writes.js';

const OUTPUTS: Record<string, string> = {
  String: 'string',
  Int: 'number',
  Float: 'number',
  Boolean: 'boolean',
  BigInt: 'bigint',
  Base64: 'Uint8Array',
  DateTime: 'string',
};
const INPUTS: Record<string, string> = {
  ...OUTPUTS,
  BigInt: 'bigint | number',
  DateTime: 'string | Date | number',
  Time: 'string | Date | number | bigint',
};

const objectOf = (properties: readonly string[]): string => `{ ${properties.join('; ')} }`;
// TypeScript lets any object pass for `{}`.
const changesOf = (properties: readonly string[]): string =>
  properties.length > 0 ? objectOf(properties) : 'Record<string, never>';
const block = (lines: readonly string[], indent = ''): string =>
  `{\n${lines.map((line) => `${indent}  ${line};\n`).join('')}${indent}}`;

function storedValuesOf({ enum: values, as }: Column): string {
  const print = (value: string | bigint): string =>
    typeof value === 'string' ? JSON.stringify(value) : `${value}${as ? '' : 'n'}`;
  return [...(values?.shown.keys() ?? [])].map(print).join(' | ');
}

function outputOf(column: Column): string {
  if (column.enum) return storedValuesOf(column);
  if (column.items) return `${OUTPUTS[column.items]}[]`;
  return column.as === 'JSON' ? 'unknown' : (OUTPUTS[inputScalarOf(column)] as string);
}

/** Prints the types of one schema. Each named type is declared once, with `prefix` before its name. */
class Printer {
  readonly declarations = new Map<string, string>();

  constructor(private readonly prefix: string) {}

  declare(name: string, body: () => string): string {
    const own = this.prefix + name;
    // A filter refers to itself, so the name is taken before the body is printed.
    if (!this.declarations.has(own)) this.declarations.set(own, '').set(own, `export type ${own} = ${body()};`);
    return own;
  }

  row(table: Table): string {
    const isPresent = (column: Column): boolean =>
      table.inKey.has(column) || (column.required && !isGuarded(table, column));
    const fields = table.columns.filter(({ field }) => field);
    return this.declare(table.names.row, () =>
      block(fields.map((one) => `${one.field}${isPresent(one) ? '' : '?'}: ${outputOf(one)}`)),
    );
  }

  /** A property that is not required can also be null, unless `isNullable` says otherwise. */
  properties(
    types: ArgumentTypes,
    isRequired = (name: string) => isNonNullType(types[name]),
    isNullable = (_: string) => true,
  ): string[] {
    return Object.entries(types).map(([name, type]) =>
      isRequired(name)
        ? `${name}: ${this.input(type)}`
        : `${name}?: ${this.input(type)}${isNullable(name) ? ' | null' : ''}`,
    );
  }

  input(type: GraphQLInputType): string {
    if (isNonNullType(type)) return this.input(type.ofType);
    if (isListType(type)) return `readonly (${this.input(type.ofType)})[]`;
    if (isEnumType(type)) {
      const column = type.extensions.column as Column | undefined;
      return column
        ? storedValuesOf(column)
        : type
            .getValues()
            .map(({ name }) => `"${name}"`)
            .join(' | ');
    }
    if (!isInputObjectType(type)) return INPUTS[type.name] ?? 'unknown';
    const fields = Object.values(type.getFields());
    const types = Object.fromEntries(fields.map(({ name, type }) => [name, type]));
    return this.declare(type.name, () => block(this.properties(types)));
  }
}

function printAdmin(printer: Printer, schema: GraphQLSchema, { target, types, mutations }: Writes): string {
  const { table, index, isTable } = target;
  const args = objectOf(index ? printer.properties(listTypesOf(schema, index)) : []);
  if (!isTable) return `ListReader<${printer.row(table)}, ${args}>`;
  const columnOf = (name: string): Column => table.columns.find(({ field }) => field === name) as Column;
  const isKey = (name: string): boolean => mutations.create.key.some(({ field }) => field === name);
  const isNeeded = (name: string): boolean => (isKey(name) || columnOf(name).required) && !columnOf(name).default;
  const isNullable = (name: string): boolean => !isKey(name) && !columnOf(name).required;
  const whole = (given: ArgumentTypes): string => objectOf(printer.properties(given, () => true));
  const shapes = printer.declare(`${table.names.row}Writes`, () =>
    block([
      `row: ${printer.row(table)}`,
      `key: ${whole(types.key)}`,
      `wholeKey: ${objectOf(table.keyFields.map((column) => `${column.field}: ${outputOf(column)}`))}`,
      `create: ${objectOf(printer.properties(types.create, isNeeded, isNullable))}`,
      `set: ${changesOf(printer.properties(types.set, () => false, isNullable))}`,
      `increment: ${changesOf(
        printer.properties(
          types.increment,
          () => false,
          () => false,
        ),
      )}`,
      `filter: ${printer.input(types.if.if as GraphQLInputType)}`,
    ]),
  );
  const [only, other] = Object.values(types.partition);
  return `AdminTable<${shapes}, ${args}, ${other ? whole(types.partition) : printer.input(only as GraphQLInputType)}>`;
}

export function printTypes(
  catalog: Catalog,
  schema: GraphQLSchema,
  admin: { schema: GraphQLSchema; tables: readonly Writes[] },
): string {
  const [own, all] = [new Printer(''), new Printer('Admin_')];
  const db = targetsOf(catalog).map(({ name, table, index, isTable }) => {
    const isRequired = (field: string): boolean =>
      !isClaimed(table, table.keyFields.find((one) => one.field === field) as Column);
    const readers = [
      isTable && `RowReader<${own.row(table)}, ${objectOf(own.properties(keyTypesOf(schema, table), isRequired))}>`,
      index && `ListReader<${own.row(table)}, ${objectOf(own.properties(listTypesOf(schema, index)))}>`,
    ];
    return `${name}: ${readers.filter(Boolean).join(' & ')}`;
  });
  const writers = admin.tables.map((writes) => `${writes.target.name}: ${printAdmin(all, admin.schema, writes)}`);
  const keys = admin.tables.flatMap(({ target: { name, table, isTable } }) =>
    isTable ? `${name}: Admin_${table.names.row}Writes["key"]` : [],
  );
  const parts = Object.entries({ db, admin: writers, keys }).map(([name, lines]) => `${name}: ${block(lines, '  ')}`);
  return [
    '// Generated by "tablestore-graphql schema --types". Do not edit.\n' +
      "import type { AdminTable, ListReader, RowReader } from 'tablestore-graphql';",
    `export interface Tables ${block(parts)}`,
    ...own.declarations.values(),
    ...all.declarations.values(),
  ].join('\n\n');
}
