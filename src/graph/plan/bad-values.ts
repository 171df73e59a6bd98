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
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { Memo } from '../../data/memo.js';
import type { Plan, Variables } from './plan.js';

// graphql-js finds the values that do not fit their types. This file rewrites those errors to say where the value is and
// how to correct it. It runs only after graphql-js has reported an error.

type Path = readonly (string | number)[];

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

/** Says how to correct a value. Without `seesSchema`, the advice reveals no name that the caller did not write. */
function adviceFor(
  shown: string,
  type: GraphQLInputType | undefined,
  error: GraphQLError,
  seesSchema: boolean,
): string {
  const named = getNamedType(type);
  if (shown === 'null') return 'It cannot be null, so give a value.';
  if (isEnumType(named)) {
    const names = named.getValues().map(({ name }) => name);
    const choice = seesSchema ? shorten(names.join(', ')) : 'its values';
    return `Write one of ${choice}: bare in a query, and as a string in variables.`;
  }
  if (named && !isInputObjectType(named)) return BUILT_IN_ADVICE.get(named.name) ?? error.message;
  if (!named || shown.startsWith('{')) {
    return seesSchema ? error.message : 'Give all the required fields, and correct or remove any unknown field.';
  }
  const fields = Object.keys(named.getFields());
  if (fields.includes('eq')) return `Write a comparison, such as { ${shown.startsWith('[') ? 'in' : 'eq'}: ${shown} }.`;
  return `Write an object in braces${seesSchema ? `, with fields from ${shorten(fields.join(', '))}` : ''}.`;
}

/** Where a value is in a document, and the type that is expected there. */
interface ArgumentPath {
  /** Such as `"filter.status" of "orders"`. */
  readonly text: string;
  readonly type: GraphQLInputType | undefined;
}

/** The path of each `wanted` node that is a value, or a field of an object value. */
function argumentPathsOf(
  schema: GraphQLSchema,
  root: ASTNode,
  wanted: (node: ASTNode) => boolean,
): Map<ASTNode, ArgumentPath> {
  const paths = new Map<ASTNode, ArgumentPath>();
  const types = new TypeInfo(schema);
  const steps: (string | number | undefined)[] = [];
  let owner = '';
  const enter = (node: ASTNode, key: unknown): void => {
    if (node.kind === Kind.FIELD) owner = ` of "${shorten((node.alias ?? node.name).value)}"`;
    else if (node.kind === Kind.DIRECTIVE) owner = ` of "@${shorten(node.name.value)}"`;
    else if (node.kind === Kind.VARIABLE_DEFINITION) owner = '';
    steps.push(stepOf(node, key));
    if (key === 'variable' || !(isValueNode(node) || node.kind === Kind.OBJECT_FIELD) || !wanted(node)) return;
    // On entering a list, TypeInfo has already moved on to the type of the items.
    const type = types.getInputType() ?? (node.kind === Kind.LIST ? types.getParentInputType() : undefined);
    const path = printPath(steps.filter((step) => step !== undefined));
    paths.set(node, { text: `"${path}"${owner}`, type: type ?? undefined });
  };
  visit(root, visitWithTypeInfo(types, { enter, leave: () => void steps.pop() }));
  return paths;
}

function stepOf(node: ASTNode, key: unknown): string | number | undefined {
  if (node.kind === Kind.ARGUMENT || node.kind === Kind.OBJECT_FIELD) return node.name.value;
  if (node.kind === Kind.VARIABLE_DEFINITION) return `$${node.variable.name.value}`;
  return isValueNode(node) && typeof key === 'number' ? key : undefined;
}

/** Rewrites each validation error about a literal to name the argument, the value and the correction. */
export function explainLiterals(
  errors: readonly GraphQLError[],
  schema: GraphQLSchema,
  document: DocumentNode,
  seesSchema: boolean,
): GraphQLError[] {
  const invalid = new Set(errors.map(({ nodes }) => nodes?.[0]));
  const paths = argumentPathsOf(schema, document, (node) => invalid.has(node) && node.kind !== Kind.VARIABLE);
  return errors.map((error) => {
    const { nodes: [node] = [], extensions, originalError } = error;
    const path = node && paths.get(node);
    if (!path) return error;
    const shown = shorten(print(node.kind === Kind.OBJECT_FIELD ? node.value : node));
    const message = `${path.text} got invalid value ${shown}. ${adviceFor(shown, path.type, error, seesSchema)}`;
    return new GraphQLError(message, { nodes: node, extensions, originalError });
  });
}

function typeAt(type: GraphQLInputType | undefined, [step, ...rest]: Path): GraphQLInputType | undefined {
  if (step === undefined) return type;
  const [list, named] = [getNullableType(type), getNamedType(type)];
  if (typeof step === 'number') return typeAt(isListType(list) ? (list.ofType as GraphQLInputType) : undefined, rest);
  return typeAt(isInputObjectType(named) ? named.getFields()[step]?.type : undefined, rest);
}

/** Rewrites the errors about variables. Each new error points at the variable's definition and at its first use. */
export function explainVariables(
  errors: readonly GraphQLError[],
  { schema, document, operation }: Plan,
  variables: Variables,
  seesSchema: boolean,
): GraphQLError[] {
  const definitions = document.definitions.filter((one) => one === operation || one.kind === Kind.FRAGMENT_DEFINITION);
  const uses = [...argumentPathsOf(schema, { ...document, definitions }, ({ kind }) => kind === Kind.VARIABLE)];
  const explained = (operation.variableDefinitions ?? []).flatMap((definition) => {
    if (!errors.some(({ nodes }) => nodes?.[0] === definition)) return [];
    const name = definition.variable.name.value;
    const [use, path] = uses.find(([node]) => node.kind === Kind.VARIABLE && node.name.value === name) ?? [];
    const subject = `Variable "$${shorten(name)}"${path ? `, for ${path.text},` : ''}`;
    const type = typeFromAST(schema, definition.type) as GraphQLInputType;
    const problems = Object.hasOwn(variables, name)
      ? problemsOf(name, variables[name], type, errors.length, seesSchema)
      : ['is required, but was not provided. Give it in the variables.'];
    return problems.map(
      (text) => new GraphQLError(`${subject} ${text}`, { nodes: use ? [definition, use] : definition }),
    );
  });
  return explained.length > 0 ? explained.slice(0, errors.length) : [...errors];
}

/** Describes the first `max` invalid parts of a variable's value. */
function problemsOf(name: string, given: unknown, type: GraphQLInputType, max: number, seesSchema: boolean): string[] {
  const problems: string[] = [];
  // One large object can have many problems, so it is serialized only once.
  const texts = new Memo<unknown>();
  const onError = (path: Path, value: unknown, error: GraphQLError): void => {
    const shown = texts.get(value, () => shorten(JSON.stringify(value) ?? 'null'));
    const at = path.length > 0 ? ` at "${printPath([name, ...path])}"` : '';
    problems.push(`got invalid value ${shown}${at}. ${adviceFor(shown, typeAt(type, path), error, seesSchema)}`);
    // A list can have very many invalid values, and throwing is the only way to stop the coercion.
    if (problems.length >= max) throw problems;
  };
  try {
    coerceInputValue(given, type, onError, !seesSchema);
  } catch (thrown) {
    if (thrown !== problems) throw thrown;
  }
  return problems;
}
