// Compiles schema/*.proto into a descriptor and matching types, so that the codec reads no file at run time.
import { writeFileSync } from 'node:fs';
import protobuf from 'protobufjs';

const SCALAR_TYPES: Record<string, string> = {
  string: 'string',
  bytes: 'Buffer',
  bool: 'boolean',
  int32: 'number',
  float: 'number',
  double: 'number',
  int64: 'bigint',
  sint64: 'bigint',
};

// Two of the service's names would shadow the built-in types of the same name.
const typeName = (name: string): string => (name === 'Error' || name === 'ReturnType' ? `Wire${name}` : name);

function declareField(field: protobuf.Field): string {
  const type = SCALAR_TYPES[field.type] ?? typeName(field.type);
  return `  ${field.name}${field.required ? '' : '?'}: ${field.repeated ? `readonly ${type}[]` : type};\n`;
}

const root = protobuf.loadSync(['schema/tablestore.proto', 'schema/filter.proto', 'schema/search.proto']).resolveAll();
const members = (root.lookup('tablestore') as protobuf.Namespace).nestedArray;
const enums = members.filter((member) => member instanceof protobuf.Enum);
const messages = members.filter((member) => member instanceof protobuf.Type);

const isForSearch = ({ filename }: protobuf.ReflectionObject): boolean => filename === 'schema/search.proto';
const describe = (selected: protobuf.ReflectionObject[]): string =>
  `{\n${selected.map((member) => `  ${member.name}: ${JSON.stringify(member.toJSON())},\n`).join('')}}`;

const parts = [
  '// Generated from schema/*.proto by `npm run generate`. Do not edit.',
  ...enums.map(({ name, values }) => `export type ${typeName(name)} = '${Object.keys(values).join("' | '")}';`),
  ...messages.map(
    (type) => `export interface ${typeName(type.name)} {\n${type.fieldsArray.map(declareField).join('')}}`,
  ),
  `export interface Messages {\n${messages.map(({ name }) => `  ${name}: ${typeName(name)};\n`).join('')}}`,
  `export const descriptor: object = ${describe(members.filter((member) => !isForSearch(member)))};`,
  `export const searchDescriptor = (): object => (${describe(members.filter(isForSearch))});`,
];
writeFileSync('src/protocol/messages.generated.ts', `${parts.join('\n\n')}\n`);
