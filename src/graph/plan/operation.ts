import {
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  type GraphQLSchema,
  getNamedType,
  getOperationAST,
  isAbstractType,
  isNonNullType,
  isScalarType,
  isSpecifiedScalarType,
  Kind,
  type OperationDefinitionNode,
  type OperationTypeNode,
  TypeInfo,
  typeFromAST,
  ValidationContext,
  type VariableNode,
  valueFromASTUntyped,
} from 'graphql';
import type { CompiledQuery } from 'graphql-jit';
import type { Limits } from '../../config/settings.js';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import { Memo } from '../../data/memo.js';
import { badInput } from '../../errors.js';
import { checkIntrospection } from './introspection-size.js';
import { applyConditions, type FieldPlan, isIntrospection, Plan, type Variables } from './plan.js';
import { roleOf, type TypeRole } from './reads.js';
import { Selections } from './selection.js';
import {
  checkFilterSize,
  checkSize,
  countValues,
  LocatedError,
  nothingPlanned,
  type PlannedSize,
  withLocation,
} from './size.js';

// Rough heap sizes, for the cache.
export const BYTES_PER_SELECTION = 400;
const BYTES_PER_COMPILED_FIELD = 3000;

/** An operation that is ready to run with one request's variables. */
export interface Prepared {
  readonly executable: Executable;
  /** How many values the variables hold. */
  readonly variableValues: number;
  /** How many of those values could be refused by their types. */
  readonly checkedValues: number;
}

/** One operation of a valid document, with all the work that does not depend on the request. */
export class Operation {
  /** When the operation was last logged as costly. */
  loggedAt = -Infinity;
  private readonly variables: readonly { node: VariableNode; name: string; defaultValue: unknown; role?: TypeRole }[];
  private readonly nonNullVariables: readonly string[];
  private readonly introspects: boolean;
  /** One executable for each combination of the values of the @skip and @include conditions. */
  private readonly executables = new Memo<string>();

  /** `onGrowth` is called with the bytes of each plan or compiled query that the operation caches later. */
  constructor(
    readonly plan: Plan,
    private readonly limits: Limits,
    private readonly onGrowth: (bytes: number) => void,
  ) {
    const { schema, document, operation, fields } = plan;
    this.variables = (operation.variableDefinitions ?? []).map(({ variable, type, defaultValue }) => ({
      node: variable,
      name: variable.name.value,
      defaultValue: defaultValue && valueFromASTUntyped(defaultValue),
      role: roleOf(typeFromAST(schema, type)),
    }));
    this.nonNullVariables = variablesThatRefuseNull(schema, document, operation);
    this.introspects = fields.some(hasIntrospection);
  }

  get kind(): `${OperationTypeNode}` {
    return this.plan.operation.operation;
  }

  /** Throws if the operation cannot run with these variables, which are not yet coerced. A batch shares `planned`. */
  prepare(given: Variables, planned: PlannedSize = nothingPlanned()): Prepared {
    const { plan, limits } = this;
    const { operation: kind } = plan.operation;
    if (!plan.schema.getRootType(kind)) throw badInput(`This API has no ${kind}s. Its config says what is served.`);
    const name = this.nonNullVariables.find((candidate) => given[candidate] === null);
    if (name) {
      const error = badInput(`Variable "$${name}" cannot be null where it is used. Leave it out for its default.`);
      throw new LocatedError(error, this.variables.find((one) => one.name === name)?.node as VariableNode);
    }

    const variables: Record<string, unknown> = Object.create(null);
    let variableValues = 0;
    let checkedValues = 0;
    for (const { node, name, defaultValue, role } of this.variables) {
      const value = Object.hasOwn(given, name) && given[name] !== undefined ? given[name] : defaultValue;
      variables[name] = value;
      try {
        const count = countValues(value, limits);
        variableValues += count;
        checkedValues += role === 'anyValue' && Array.isArray(value) ? value.length : count;
        if (role === 'filter') checkFilterSize(value, limits);
      } catch (error) {
        throw withLocation(node, error);
      }
    }
    checkSize(plan, variables, limits, planned);
    if (this.introspects) checkIntrospection(plan, variables, limits, planned);

    let key = '';
    for (const condition of plan.conditions) key += Number(valueFromASTUntyped(condition, variables) === true);
    const onCompiled = (fields: number): void => this.onGrowth(Math.ceil(BYTES_PER_COMPILED_FIELD * fields));
    const executable = this.executables.get(
      key,
      () => new Executable(key ? this.planFor(variables) : plan, onCompiled),
    );
    return { executable, variableValues, checkedValues };
  }

  // graphql-jit orders fields as if none were skipped. So each combination of conditions gets its own document, with
  // the skipped fields removed.
  private planFor(variables: Variables): Plan {
    const { schema, document, operation, selections } = this.plan;
    const selected = applyConditions(document, variables);
    this.onGrowth(2 * BYTES_PER_SELECTION * selections);
    return new Plan(
      schema,
      selected,
      getOperationAST(selected, operation.name?.value) as OperationDefinitionNode,
      this.limits,
    );
  }
}

function hasIntrospection(field: FieldPlan): boolean {
  return isIntrospection(field) || field.selectionSets.some(({ fields }) => fields.some(hasIntrospection));
}

/**
 * Finds the nullable variables that are used where null is not allowed. GraphQL permits that if they have a default. An
 * explicit null then fails during execution, and graphql-js and graphql-jit fail in different ways.
 */
function variablesThatRefuseNull(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
): string[] {
  const defaulted = (operation.variableDefinitions ?? [])
    .filter(({ type, defaultValue }) => defaultValue && type.kind !== Kind.NON_NULL_TYPE)
    .map(({ variable }) => variable.name.value);
  if (defaulted.length === 0) return [];
  const context = new ValidationContext(schema, document, new TypeInfo(schema), () => undefined);
  const strict = context.getRecursiveVariableUsages(operation).filter(({ type }) => isNonNullType(type));
  return defaulted.filter((name) => strict.some(({ node }) => node.name.value === name));
}

/**
 * Whether every String, Int, Float, Boolean, ID and enum under the field comes from a getter that has already checked
 * it. Compiled code can then leave out GraphQL's own check of each value. Other scalars are always serialized.
 */
function isSerialized({ definition, reads, selectionSets }: FieldPlan, isOfPageInfo = false): boolean {
  const kind = reads?.kind;
  if (selectionSets.length > 0) {
    const subfields = selectionSets.flatMap(({ fields }) => fields);
    return kind !== 'statistic' && subfields.every((field) => isSerialized(field, kind === 'pageInfo'));
  }
  const type = getNamedType(definition?.type);
  if (!type || (isScalarType(type) && !isSpecifiedScalarType(type))) return true;
  // The application's own connections share the type PageInfo, and nothing has checked their values.
  const isChecked = kind === 'pageCursor' || kind === 'pageFlag' ? isOfPageInfo : kind === 'column' || kind === 'key';
  return isChecked && !definition?.resolve;
}

// Compiling a document this large would hold up other requests for longer than it saves.
const MAX_COMPILED = { fields: 1500, selections: 5000 };
// Compiled queries make an error for every wrong value in the variables, where graphql-js stops at 50.
const MAX_COMPILED_VARIABLE_VALUES = 5000;
// Compiled code contains each field's path and literal arguments, so long ones count as extra fields.
const CHARACTERS_PER_COMPILED_FIELD = 400;
const STEPS_TO_COMPILE_SELECTION = 300;

/** A plan with no @skip or @include, and the means to execute it. */
export class Executable {
  readonly selections: Selections = new Selections();
  private compiled: CompiledQuery | undefined;
  private runs = 0;

  /** `onCompiled` gets the size of the compiled code, in fields of ordinary size. */
  constructor(
    readonly plan: Plan,
    private readonly onCompiled: (fields: number) => void,
  ) {}

  async execute(args: Omit<ExecutionArgs, 'schema' | 'document'>, checkedValues: number): Promise<ExecutionResult> {
    let compiled = this.compiledForNextRun(checkedValues);
    if (compiled instanceof Promise) compiled = await compiled;
    const result = await compiled?.query(args.rootValue, args.contextValue, args.variableValues);
    // No data means that the variables were refused and nothing ran. graphql-js explains that better.
    if (result?.data !== undefined) return result;
    const { schema, document, operation } = this.plan;
    return execute({ schema, document, operationName: operation.name?.value, ...args });
  }

  /** The steps of work that the next run takes before it reads any row. */
  get stepsToStart(): number {
    return this.plan.selections * (this.runs === 1 ? STEPS_TO_COMPILE_SELECTION : 1);
  }

  /**
   * Compiles on the second run, because compiling costs more than several runs and many documents are sent only once.
   * Gives undefined if graphql-js should execute the operation.
   */
  compiledForNextRun(checkedValues: number): MaybePromise<CompiledQuery | undefined> {
    const compiling = ++this.runs === 2 ? this.compile() : undefined;
    return whenReady(compiling, () => (checkedValues > MAX_COMPILED_VARIABLE_VALUES ? undefined : this.compiled));
  }

  private async compile(): Promise<void> {
    // graphql-jit takes longer to load than any other library, and the first request does not need it.
    const { compileQuery, isCompiledQuery } = await import('graphql-jit');
    const { schema, document, operation, fields, selections } = this.plan;
    const size = selections > MAX_COMPILED.selections ? Number.POSITIVE_INFINITY : this.compiledSizeOf(fields, 0);
    const result =
      size <= MAX_COMPILED.fields &&
      compileQuery(schema, document, operation.name?.value, {
        disableLeafSerialization: fields.every((field) => isSerialized(field)),
      });
    if (!result || !isCompiledQuery(result)) return;
    this.compiled = result;
    this.onCompiled(size);
  }

  private compiledSizeOf(fields: readonly FieldPlan[], parentPathLength: number): number {
    let size = 0;
    for (const field of fields) {
      // Compiled code builds object literals, where this name would set a prototype.
      if (field.responseKey === '__proto__' || isIntrospection(field)) return Number.POSITIVE_INFINITY;
      const pathLength = parentPathLength + field.responseKey.length;
      const characters = field.arguments.reduce(
        (sum, { value: { loc } }) => sum + (loc ? loc.end - loc.start : 0),
        pathLength,
      );
      size += 1 + characters / CHARACTERS_PER_COMPILED_FIELD;
      // An interface's fields are compiled once for each of its types. The last selection set covers all remaining
      // types.
      const type = getNamedType(field.definition?.type);
      const others = isAbstractType(type)
        ? this.plan.schema.getPossibleTypes(type).length - field.selectionSets.length
        : 0;
      for (const [at, { fields: subfields }] of field.selectionSets.entries()) {
        size += this.compiledSizeOf(subfields, pathLength) * (at === field.selectionSets.length - 1 ? 1 + others : 1);
      }
    }
    return size;
  }
}
