import {
  type DirectiveNode,
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLObjectType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionNode,
  type SelectionSetNode,
  TypeMetaFieldDef,
  type ValueNode,
  valueFromASTUntyped,
  visit,
} from 'graphql';
import type { Limits } from '../../config/settings.js';
import { type GatewayError, limitExceeded } from '../../errors.js';
import { type FieldReads, readsOf, roleOf, type TypeRole } from './reads.js';

/** One field of the answer, with its fragments expanded. */
export interface FieldPlan {
  readonly responseKey: string;
  /** The AST nodes that execution merges into this field. */
  readonly nodes: readonly [FieldNode, ...FieldNode[]];
  /** Undefined for `__typename`, and for a field that validation is going to refuse. */
  readonly definition: GraphQLField<unknown, unknown> | undefined;
  readonly reads: FieldReads | undefined;
  readonly returns: TypeRole | undefined;
  readonly arguments: readonly ArgumentPlan[];
  /**
   * Empty for a leaf. An interface has one set for each type that a fragment names, and a last set for all other types.
   */
  readonly selectionSets: readonly SelectionSetPlan[];
}

export interface ArgumentPlan {
  readonly name: string;
  readonly value: ValueNode;
  readonly isFilter: boolean;
}

export interface SelectionSetPlan {
  readonly type: GraphQLObjectType | undefined;
  readonly fields: readonly FieldPlan[];
}

export interface PlannerOptions {
  readonly schema: GraphQLSchema;
  readonly fragments: Readonly<Record<string, FragmentDefinitionNode>>;
  /** Called for every selection. `depth` starts at 1. Returning false leaves the selection out. */
  includes(selection: SelectionNode, depth: number, inIntrospection: boolean): boolean;
}

type Parents = readonly { readonly selectionSet?: SelectionSetNode | undefined }[];

export function isIntrospection({ definition }: Pick<FieldPlan, 'definition'>): boolean {
  return definition === SchemaMetaFieldDef || definition === TypeMetaFieldDef;
}

/** The subfields of a field, for a value of the named type. */
export function subfieldsOf({ selectionSets }: FieldPlan, typeName?: string): readonly FieldPlan[] {
  return (selectionSets.find(({ type }) => type?.name === typeName) ?? selectionSets.at(-1))?.fields ?? [];
}

/** Turns selections into FieldPlans. It also accepts documents that are not yet validated. */
export class Planner {
  constructor(private readonly options: PlannerOptions) {}

  planFields(type: GraphQLObjectType | undefined, parents: Parents, depth = 1, inIntrospection = false): FieldPlan[] {
    const groups = this.collectFields(parents, (selection, condition) => {
      const applies = !type || !isObjectType(condition) || condition === type;
      return applies && this.options.includes(selection, depth, inIntrospection);
    });
    return groups.map((nodes) => this.planField(type, nodes, depth, inIntrospection));
  }

  planField(
    parentType: GraphQLObjectType | undefined,
    nodes: FieldPlan['nodes'],
    depth = 1,
    inIntrospection = false,
  ): FieldPlan {
    const [{ alias, name, arguments: given = [] }] = nodes;
    const definition =
      [SchemaMetaFieldDef, TypeMetaFieldDef].find((meta) => meta.name === name.value) ??
      parentType?.getFields()[name.value];
    const types = nodes.some((node) => node.selectionSet) ? this.typesBelow(getNamedType(definition?.type), nodes) : [];
    const introspects = inIntrospection || isIntrospection({ definition });
    return {
      responseKey: (alias ?? name).value,
      nodes,
      definition,
      reads: readsOf(definition),
      returns: roleOf(definition?.type),
      arguments: given.map(({ name: { value: name }, value }) => {
        const type = definition?.args.find((argument) => argument.name === name)?.type;
        return { name, value, isFilter: roleOf(type) === 'filter' };
      }),
      selectionSets: types.map((type) => ({ type, fields: this.planFields(type, nodes, depth + 1, introspects) })),
    };
  }

  /** All the types that no fragment names select the same fields, so only one of those types is planned. */
  private typesBelow(type: GraphQLNamedType | undefined, nodes: Parents): (GraphQLObjectType | undefined)[] {
    if (!isAbstractType(type)) return [isObjectType(type) ? type : undefined];
    const named = new Set<GraphQLNamedType | undefined>();
    this.collectFields(nodes, (_, condition) => Boolean(named.add(condition)));
    const possible = this.options.schema.getPossibleTypes(type);
    return [...possible.filter((one) => named.has(one)), ...possible.filter((one) => !named.has(one)).slice(0, 1)];
  }

  /** The specification's CollectFields, over the selection sets of all the `parents`. */
  private collectFields(
    parents: Parents,
    includes: (selection: SelectionNode, typeCondition: GraphQLNamedType | undefined) => boolean,
  ): FieldPlan['nodes'][] {
    const { schema, fragments } = this.options;
    const groups = new Map<string, [FieldNode, ...FieldNode[]]>();
    const visited = new Set<unknown>();
    const collect = (selectionSet: SelectionSetNode | undefined): void => {
      for (const selection of selectionSet?.selections ?? []) {
        if (selection.kind === Kind.FIELD) {
          if (!includes(selection, undefined)) continue;
          const responseKey = (selection.alias ?? selection.name).value;
          if (!groups.get(responseKey)?.push(selection)) groups.set(responseKey, [selection]);
          continue;
        }
        const fragment = selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments[selection.name.value];
        const condition = fragment?.typeCondition && schema.getType(fragment.typeCondition.name.value);
        if (!includes(selection, condition) || visited.has(fragment)) continue;
        visited.add(fragment);
        collect(fragment?.selectionSet);
      }
    };
    for (const parent of parents) collect(parent.selectionSet);
    return [...groups.values()];
  }
}

// The standard introspection query nests deeper than most queries of data.
const INTROSPECTION_DEPTH = 30;
// Room for fragments that are used in many places.
const SELECTIONS_PER_TOKEN = 4;

export function tooLargeDocument(limits: Limits): GatewayError {
  return limitExceeded('The query, with its fragments and repeated fields written out,', 'tokens', limits.tokens);
}

export function tooDeepDocument(limits: Limits): GatewayError {
  return limitExceeded('The nesting of the query', 'depth', limits.depth);
}

/** The immutable tree of fields that one operation selects. Size checks and projections are computed from it. */
export class Plan {
  readonly fields: readonly FieldPlan[];
  /** The `if` argument of every @skip and @include. The plan treats all their fields as selected. */
  readonly conditions: ReadonlySet<ValueNode>;
  /** The number of selections, with every fragment expanded. */
  readonly selections: number;
  private readonly byNode = new Map<FieldNode, FieldPlan[]>();

  /**
   * Throws LIMIT_EXCEEDED as soon as the operation is too deep or too large. `selectionsBefore` is the number of
   * selections in the document's earlier operations.
   */
  constructor(
    readonly schema: GraphQLSchema,
    readonly document: DocumentNode,
    readonly operation: OperationDefinitionNode,
    limits: Limits,
    selectionsBefore = 0,
  ) {
    const fragments: Record<string, FragmentDefinitionNode> = Object.create(null);
    for (const node of document.definitions)
      if (node.kind === Kind.FRAGMENT_DEFINITION) fragments[node.name.value] = node;
    const conditions = new Set<ValueNode>();
    let selections = 0;
    const includes: PlannerOptions['includes'] = (selection, depth, inIntrospection) => {
      if (selectionsBefore + ++selections > SELECTIONS_PER_TOKEN * limits.tokens) throw tooLargeDocument(limits);
      if (depth > Math.max(limits.depth, inIntrospection ? INTROSPECTION_DEPTH : 0)) throw tooDeepDocument(limits);
      for (const condition of conditionsOn(selection)) conditions.add(condition);
      return true;
    };
    const rootType = schema.getRootType(operation.operation) ?? undefined;
    this.fields = new Planner({ schema, fragments, includes }).planFields(rootType, [operation]);
    this.conditions = conditions;
    this.selections = selections;
    this.index(this.fields);
  }

  /**
   * Finds the plan of a resolver's field. A fragment's node can be in several fields, merged with different nodes in
   * each.
   */
  fieldOf(nodes: readonly FieldNode[]): FieldPlan | undefined {
    const candidates = this.byNode.get(nodes[0] as FieldNode);
    if (candidates?.length === 1) return candidates[0];
    const wanted = new Set(nodes);
    return candidates?.find(
      (field) => new Set(field.nodes).size === wanted.size && field.nodes.every((node) => wanted.has(node)),
    );
  }

  private index(fields: readonly FieldPlan[]): void {
    for (const field of fields) {
      if (field.selectionSets.length === 0) continue;
      if (!this.byNode.get(field.nodes[0])?.push(field)) this.byNode.set(field.nodes[0], [field]);
      for (const { fields: subfields } of field.selectionSets) this.index(subfields);
    }
  }
}

export type Variables = Readonly<Record<string, unknown>>;

const isCondition = ({ name }: DirectiveNode): boolean => name.value === 'skip' || name.value === 'include';

/** The `if` of each @skip and @include on a selection. */
function conditionsOn({ directives = [] }: SelectionNode): ValueNode[] {
  return directives.filter(isCondition).flatMap((directive) => directive.arguments?.[0]?.value ?? []);
}

export function isIncluded({ directives = [] }: SelectionNode, variables: Variables): boolean {
  return directives.filter(isCondition).every(({ name, arguments: [condition] = [] }) => {
    const holds = condition && valueFromASTUntyped(condition.value, variables) === true;
    return holds === (name.value === 'include');
  });
}

/** Removes the selections that these variables skip, and every @skip and @include directive. */
export function applyConditions(document: DocumentNode, variables: Variables): DocumentNode {
  // Null removes a node, and undefined keeps it.
  const select = (selection: SelectionNode): null | undefined => (isIncluded(selection, variables) ? undefined : null);
  return visit(document, {
    Field: select,
    InlineFragment: select,
    FragmentSpread: select,
    Directive: (directive) => (isCondition(directive) ? null : undefined),
  });
}
