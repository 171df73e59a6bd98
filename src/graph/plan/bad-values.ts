import {
  type ASTNode,
  coerceInputValue,
  type DocumentNode,
  GraphQLError,
  type GraphQLInputType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isValueNode,
  Kind,
  print,
  TypeInfo,
  typeFromAST,
  type VariableDefinitionNode,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { Memo } from '../../data/memo.js';
import type { Plan, Variables } from './plan.js';

// graphql-js finds the values that do not fit their types. This words its errors, and runs only once there are some.

type Path = readonly (string | number)[];

/** A value that does not fit, with graphql-js's own error. */
interface Fault {
  readonly shown: string;
  readonly type: GraphQLInputType | undefined;
  readonly error: GraphQLError;
}

const MAX_SHOWN_CHARACTERS = 100;
const BUILT_IN_ADVICE = new Map([
  ['Int', 'Write a whole number of up to 32 bits, with no quotes.'],
  ['Float', 'Write a number, with no quotes.'],
  ['Boolean', 'Write true or false, with no quotes.'],
  ['String', 'Write a string, in double quotes.'],
  ['ID', 'Write a string, in double quotes.'],
]);

const shorten = (text: string): string =>
  text.length > MAX_SHOWN_CHARACTERS ? `${text.slice(0, MAX_SHOWN_CHARACTERS).toWellFormed()}…` : text;
const printPath = (path: Path): string =>
  shorten(path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at > 0 ? `.${step}` : step)).join(''));

/** Unless `seesSchema`, it has no name of the schema that the caller did not write. */
function adviceFor({ shown, type, error }: Fault, seesSchema: boolean): string {
  const named = getNamedType(type);
  if (shown === 'null') return 'It cannot be null, so give a value.';
  if (isEnumType(named)) {
    const names = named.getValues().map(({ name }) => name);
    const choice = seesSchema ? shorten(names.join(', ')) : 'its values';
    return `Write one of ${choice}: bare in a query, and as a string in variables.`;
  }
  if (named && !isInputObjectType(named)) return BUILT_IN_ADVICE.get(named.name) ?? error.message;
  if (!named || shown.startsWith('{')) {
    if (seesSchema) return error.message;
    const unknown = /^Field ".*" is not defined/.exec(error.message);
    return unknown ? `${unknown[0]} here. Correct it, or leave it out.` : 'Give it all the fields that it needs.';
  }
  const fields = Object.keys(named.getFields());
  if (fields.includes('eq')) return `Write a comparison, such as { ${shown.startsWith('[') ? 'in' : 'eq'}: ${shown} }.`;
  return `Write an object in braces${seesSchema ? `, with fields from ${shorten(fields.join(', '))}` : ''}.`;
}

interface Place {
  /** Such as `"filter.status" of "orders"`. */
  readonly name: string;
  readonly type: GraphQLInputType | undefined;
}

/** The place of each `wanted` node that is a value, or a field of one. */
function placesOf(
  schema: GraphQLSchema,
  document: DocumentNode,
  wanted: (node: ASTNode) => boolean,
): Map<ASTNode, Place> {
  const places = new Map<ASTNode, Place>();
  const types = new TypeInfo(schema);
  const steps: (string | number)[] = [];
  let owner = '';
  const stepOf = (node: ASTNode, key: unknown): string | number | undefined => {
    if (node.kind === Kind.ARGUMENT || node.kind === Kind.OBJECT_FIELD) return node.name.value;
    if (node.kind === Kind.VARIABLE_DEFINITION) return `$${node.variable.name.value}`;
    return isValueNode(node) && typeof key === 'number' ? key : undefined;
  };
  const enter = (node: ASTNode, key: unknown): void => {
    if (node.kind === Kind.FIELD) owner = ` of "${shorten((node.alias ?? node.name).value)}"`;
    else if (node.kind === Kind.DIRECTIVE) owner = ` of "@${shorten(node.name.value)}"`;
    else if (node.kind === Kind.VARIABLE_DEFINITION) owner = '';
    const step = stepOf(node, key);
    if (step !== undefined) steps.push(step);
    if (key === 'variable' || !(isValueNode(node) || node.kind === Kind.OBJECT_FIELD) || !wanted(node)) return;
    // On entering a list, TypeInfo has already moved on to its items.
    const type = types.getInputType() ?? (node.kind === Kind.LIST ? types.getParentInputType() : undefined);
    places.set(node, { name: `"${printPath(steps)}"${owner}`, type: type ?? undefined });
  };
  const leave = (node: ASTNode, key: unknown): void => {
    if (stepOf(node, key) !== undefined) steps.pop();
  };
  visit(document, visitWithTypeInfo(types, { enter, leave }));
  return places;
}

/** The errors of validation. Those about a literal now name its argument, its value and the fix. */
export function explainLiterals(
  errors: readonly GraphQLError[],
  schema: GraphQLSchema,
  document: DocumentNode,
  seesSchema: boolean,
): GraphQLError[] {
  const blamed = new Set(errors.map(({ nodes }) => nodes?.[0]));
  const places = placesOf(schema, document, (node) => blamed.has(node) && node.kind !== Kind.VARIABLE);
  return errors.map((error) => {
    const { nodes: [node] = [], extensions, originalError } = error;
    const place = node && places.get(node);
    if (!place) return error;
    const shown = shorten(print(node.kind === Kind.OBJECT_FIELD ? node.value : node));
    const advice = adviceFor({ shown, type: place.type, error }, seesSchema);
    const message = `${place.name} got invalid value ${shown}. ${advice}`;
    return new GraphQLError(message, { nodes: node, extensions, originalError });
  });
}

function typeAt(type: GraphQLInputType | undefined, [step, ...rest]: Path): GraphQLInputType | undefined {
  if (step === undefined) return type;
  const [list, named] = [getNullableType(type), getNamedType(type)];
  if (typeof step === 'number') return typeAt(isListType(list) ? (list.ofType as GraphQLInputType) : undefined, rest);
  return typeAt(isInputObjectType(named) ? named.getFields()[step]?.type : undefined, rest);
}

/** The same for the errors that refuse the variables. Each points at its variable's definition and first use. */
export function explainVariables(
  errors: readonly GraphQLError[],
  { schema, document, operation }: Plan,
  variables: Variables,
  seesSchema: boolean,
): GraphQLError[] {
  const own = document.definitions.filter((one) => one === operation || one.kind === Kind.FRAGMENT_DEFINITION);
  const uses = [...placesOf(schema, { ...document, definitions: own }, ({ kind }) => kind === Kind.VARIABLE)];
  const explained: GraphQLError[] = [];
  // One large object can have many faults.
  const texts = new Memo<unknown>();
  const explain = (definition: VariableDefinitionNode): void => {
    const name = definition.variable.name.value;
    const [use, place] = uses.find(([node]) => node.kind === Kind.VARIABLE && node.name.value === name) ?? [];
    const subject = `Variable "$${shorten(name)}"${place ? `, for ${place.name},` : ''}`;
    const add = (text: string): void => {
      explained.push(new GraphQLError(`${subject} ${text}`, { nodes: use ? [definition, use] : definition }));
      // A list can have very many wrong values, so this stops where graphql-js did.
      if (explained.length >= errors.length) throw explained;
    };
    const type = typeFromAST(schema, definition.type) as GraphQLInputType;
    const onError = (path: Path, value: unknown, error: GraphQLError): void => {
      const shown = texts.get(value, () => shorten(JSON.stringify(value) ?? 'null'));
      const at = path.length > 0 ? ` at "${printPath([name, ...path])}"` : '';
      add(`got invalid value ${shown}${at}. ${adviceFor({ shown, type: typeAt(type, path), error }, seesSchema)}`);
    };
    if (Object.hasOwn(variables, name)) coerceInputValue(variables[name], type, onError, !seesSchema);
    else add('is required, but was not provided. Give it in the variables.');
  };
  try {
    for (const definition of operation.variableDefinitions ?? [])
      if (errors.some(({ nodes }) => nodes?.[0] === definition)) explain(definition);
  } catch (thrown) {
    if (thrown !== explained) throw thrown;
  }
  return explained.length > 0 ? explained : [...errors];
}
