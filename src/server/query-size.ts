import {
  type FieldNode,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type ValueNode,
  valueFromASTUntyped,
} from 'graphql';
import type { Limits } from '../catalog/settings.js';
import { DEFAULT_PAGE_SIZE } from '../graph/arguments.js';
import { collectFields, type Fragments } from '../graph/collect-fields.js';
import { limitExceeded } from '../paging/errors.js';
import { maxInputDepth, tooDeepInput } from './document-shape.js';

type Variables = Readonly<Record<string, unknown>>;

/** What lies below one field, as far as the document says. */
interface Subtree {
  /** Fields with no subfields. */
  leaves: number;
  readonly branches: Branch[];
}

interface Branch {
  /** `page` sets the length of the `list` branches below it. `ids` is a list of its own length. */
  readonly kind: 'page' | 'list' | 'ids' | 'one';
  readonly isRow: boolean;
  readonly sizeArguments: readonly ValueNode[];
  /** One for each type that the field can return. */
  readonly choices: readonly Subtree[];
}

interface Size {
  rows: number;
  values: number;
}

// Long strings cost time in proportion to their length, as lists do.
const CHARACTERS_PER_VALUE = 16;

/**
 * The most that an operation could return. The work on the document is done once, and `check` only multiplies.
 * Fields under @skip and @include count as selected, because compiling a query covers them all.
 */
export class QuerySize {
  private readonly root: Subtree;
  private readonly defaults = new Map<string, unknown>();
  /** How often each argument value is met: a variable by name, and the literals together. */
  private readonly variableUses = new Map<string, number>();
  private literalValues = 0;

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly fragments: Fragments,
    operation: OperationDefinitionNode,
    private readonly limits: Limits,
  ) {
    for (const { variable, defaultValue } of operation.variableDefinitions ?? []) {
      this.variableUses.set(variable.name.value, 0);
      if (defaultValue) this.defaults.set(variable.name.value, valueFromASTUntyped(defaultValue));
    }
    const rootType = schema.getRootType(operation.operation);
    this.root = rootType ? this.subtree(rootType, [operation]) : { leaves: 0, branches: [] };
  }

  /** Throws LIMIT_EXCEEDED. The variables are not yet coerced, so any of them may be of a wrong type. */
  check(variables: Variables): void {
    const { limits } = this;
    let inputValues = this.literalValues;
    for (const [name, uses] of this.variableUses) inputValues += uses * this.weigh(this.variable(name, variables), 0);
    if (inputValues > limits.values) {
      throw limitExceeded('The number of values in arguments, counted at each use,', 'values', limits.values);
    }
    const { rows, values } = this.measure(this.root, 1, variables);
    if (rows > limits.rows) throw limitExceeded(`A query that could return ${rows} rows`, 'rows', limits.rows);
    if (values > limits.values) {
      throw limitExceeded(`A query that could return ${values} values`, 'values', limits.values);
    }
  }

  private measure(tree: Subtree, pageSize: number, variables: Variables): Size {
    const total: Size = { rows: 0, values: tree.leaves };
    for (const branch of tree.branches) {
      const length = branch.kind === 'page' || branch.kind === 'ids' ? this.lengthOf(branch, variables) : 1;
      let rows = 0;
      let values = 1;
      for (const choice of branch.choices) {
        const size = this.measure(choice, length, variables);
        rows = Math.max(rows, size.rows);
        values = Math.max(values, size.values);
      }
      const times = branch.kind === 'list' ? pageSize : branch.kind === 'ids' ? length : 1;
      // A page is read whether or not its rows are selected.
      total.rows += branch.kind === 'page' ? Math.max(length, rows) : times * (rows + (branch.isRow ? 1 : 0));
      total.values += times * values;
    }
    return total;
  }

  private lengthOf({ kind, sizeArguments }: Branch, variables: Variables): number {
    const { pageSize, nodeIds } = this.limits;
    for (const node of sizeArguments) {
      const given = node.kind === Kind.VARIABLE ? this.variable(node.name.value, variables) : undefined;
      if (kind === 'ids') {
        const count = node.kind === Kind.LIST ? node.values.length : Array.isArray(given) ? given.length : 1;
        if (count > nodeIds) throw limitExceeded('The number of "ids"', 'nodeIds', nodeIds);
        return count;
      }
      const size = node.kind === Kind.INT ? Number(node.value) : given;
      if (typeof size !== 'number') continue;
      if (size > pageSize) throw limitExceeded(`A page of ${size} rows`, 'pageSize', pageSize);
      return Math.max(1, size);
    }
    return Math.min(DEFAULT_PAGE_SIZE, pageSize);
  }

  private variable(name: string, variables: Variables): unknown {
    return Object.hasOwn(variables, name) && variables[name] !== undefined ? variables[name] : this.defaults.get(name);
  }

  // Coercion recurses, so a deep value has to be stopped here.
  private weigh(value: unknown, depth: number): number {
    if (typeof value === 'string') return 1 + value.length / CHARACTERS_PER_VALUE;
    if (typeof value !== 'object' || value === null) return 1;
    if (depth > maxInputDepth(this.limits)) throw tooDeepInput(this.limits);
    let weight = 1;
    for (const child of Object.values(value)) weight += this.weigh(child, depth + 1);
    return weight;
  }

  private subtree(type: GraphQLObjectType, parents: readonly (FieldNode | OperationDefinitionNode)[]): Subtree {
    const applies = (condition: GraphQLNamedType | undefined): boolean =>
      !isObjectType(condition) || condition === type;
    const groups = collectFields(parents, {
      fragments: this.fragments,
      includes: (_, typeCondition) => !typeCondition || applies(this.schema.getType(typeCondition)),
    });
    const tree: Subtree = { leaves: 0, branches: [] };
    for (const group of groups) {
      const { name, arguments: given = [], selectionSet } = group[0];
      for (const { value } of given) this.countUses(value);
      const definition = type.getFields()[name.value];
      if (!definition || !selectionSet) {
        tree.leaves++;
        continue;
      }
      const result = getNamedType(definition.type);
      let kind: Branch['kind'] = result.extensions.isConnection ? 'page' : 'one';
      if (type.extensions.isConnection && (name.value === 'edges' || name.value === 'nodes')) kind = 'list';
      else if (type === this.schema.getQueryType() && name.value === 'nodes') kind = 'ids';
      const sizeNames = kind === 'ids' ? ['ids'] : ['first', 'last'];
      tree.branches.push({
        kind,
        isRow: isAbstractType(result) || (isObjectType(result) && result.getInterfaces().length > 0),
        sizeArguments: given.filter((argument) => sizeNames.includes(argument.name.value)).map(({ value }) => value),
        choices: this.typesToTry(result, group).map((choice) => this.subtree(choice, group)),
      });
    }
    return tree;
  }

  /** Types that no fragment names all select the same, and no more than one that is named. */
  private typesToTry(type: GraphQLNamedType, parents: readonly FieldNode[]): readonly GraphQLObjectType[] {
    if (!isAbstractType(type)) return [type as GraphQLObjectType];
    const named = new Set<string | undefined>();
    collectFields(parents, { fragments: this.fragments, includes: (_, condition) => Boolean(named.add(condition)) });
    const possible = this.schema.getPossibleTypes(type);
    const mentioned = possible.filter(({ name }) => named.has(name));
    return mentioned.length > 0 ? mentioned : possible.slice(0, 1);
  }

  private countUses(value: ValueNode): void {
    if (value.kind === Kind.VARIABLE) {
      this.variableUses.set(value.name.value, (this.variableUses.get(value.name.value) ?? 0) + 1);
    } else if (value.kind === Kind.LIST) for (const item of value.values) this.countUses(item);
    else if (value.kind === Kind.OBJECT) for (const field of value.fields) this.countUses(field.value);
    else this.literalValues += this.weigh('value' in value ? value.value : null, 0);
  }
}
