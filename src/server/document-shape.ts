import {
  type DocumentNode,
  type ExecutableDefinitionNode,
  type FieldNode,
  type FragmentDefinitionNode,
  GraphQLError,
  isExecutableDefinitionNode,
  Kind,
  parse,
  type SelectionNode,
  type ValueNode,
} from 'graphql';
import type { Limits } from '../catalog/settings.js';
import { collectFields, type Fragments, responseKeyOf } from '../graph/collect-fields.js';
import { GatewayError, limitExceeded } from '../paging/errors.js';

// The standard introspection query has about 250 fields, and nests deeper than most queries of data.
const INTROSPECTION = { fields: 600, depth: 30 };
// Validation compares fields that share a name, and fragments spread side by side, each with each.
const COMPARISONS_PER_TOKEN = 10;

export interface DocumentShape {
  readonly document: DocumentNode;
  readonly fragments: Fragments;
  /** Selections with every fragment written out, which is the size of its compiled form. */
  readonly expandedSize: number;
  /** Compiled queries build object literals, where this name would set a prototype. */
  readonly hasProtoAlias: boolean;
}

/** An argument nests two levels for each `and` or `or`, and a few more for the condition at the bottom. */
export const maxInputDepth = (limits: Limits): number => 2 * limits.filterDepth + 6;

export function tooDeepInput(limits: Limits): GatewayError {
  return limitExceeded('The nesting of an argument', 'filterDepth', limits.filterDepth);
}

/** Parses a document and refuses one whose shape alone is too costly, before validation spends time on it. */
export function parseWithinLimits(source: string, limits: Limits): DocumentShape {
  try {
    return new ShapeCheck(parse(source, { maxTokens: limits.tokens }), limits).run();
  } catch (error) {
    if (error instanceof RangeError) throw limitExceeded('The nesting of the query', 'depth', limits.depth);
    if (error instanceof GraphQLError && error.message.startsWith('Syntax Error: Document contains more')) {
      throw limitExceeded('The number of tokens in the query', 'tokens', limits.tokens);
    }
    throw error;
  }
}

class ShapeCheck {
  private readonly fragments: Record<string, FragmentDefinitionNode> = Object.create(null);
  private readonly reached = new Set<ExecutableDefinitionNode | undefined>();
  private selections = 0;
  private comparisons = 0;
  private introspectionFields = 0;
  private hasProtoAlias = false;

  constructor(
    private readonly document: DocumentNode,
    private readonly limits: Limits,
  ) {}

  run(): DocumentShape {
    const definitions = this.document.definitions.filter(isExecutableDefinitionNode);
    const fragments = definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
    for (const fragment of fragments) this.fragments[fragment.name.value] = fragment;
    for (const definition of definitions) {
      if (definition.kind !== Kind.OPERATION_DEFINITION) continue;
      for (const { defaultValue } of definition.variableDefinitions ?? [])
        if (defaultValue) this.checkValue(defaultValue, 0);
      this.visit([definition], 1, false);
    }
    // Validation also works through fragments that nothing uses.
    for (const fragment of fragments) if (!this.reached.has(fragment)) this.visit([fragment], 1, false);
    const { document, hasProtoAlias } = this;
    return { document, fragments: this.fragments, expandedSize: this.selections, hasProtoAlias };
  }

  private visit(
    parents: readonly (FieldNode | ExecutableDefinitionNode)[],
    depth: number,
    inIntrospection: boolean,
  ): void {
    const { limits } = this;
    let spreads = 0;
    const includes = (selection: SelectionNode): boolean => {
      if (++this.selections > 2 * limits.tokens) throw this.tooLarge();
      if (selection.kind === Kind.FIELD) for (const { value } of selection.arguments ?? []) this.checkValue(value, 0);
      else if (selection.kind === Kind.FRAGMENT_SPREAD) {
        this.reached.add(this.fragments[selection.name.value]);
        this.compare(spreads++);
      }
      return true;
    };
    for (const group of collectFields(parents, { fragments: this.fragments, includes })) {
      // Each comparison of two fields also prints their arguments.
      const weight = group.reduce((tokens, field) => tokens + 1 + this.argumentSize(field), 0);
      this.compare(((group.length - 1) * weight) / 2);
      const isIntrospection =
        inIntrospection || group.some(({ name }) => name.value === '__schema' || name.value === '__type');
      if (depth > (isIntrospection ? INTROSPECTION.depth : limits.depth)) {
        throw limitExceeded('The nesting of the query', 'depth', limits.depth);
      }
      if (isIntrospection && ++this.introspectionFields > INTROSPECTION.fields) {
        const message = `Introspection may select ${INTROSPECTION.fields} fields at most, a fixed limit.`;
        throw new GatewayError('LIMIT_EXCEEDED', message, { limit: 'introspection', max: INTROSPECTION.fields });
      }
      this.hasProtoAlias ||= responseKeyOf(group[0]) === '__proto__';
      if (group.some((field) => field.selectionSet)) this.visit(group, depth + 1, isIntrospection);
    }
  }

  private argumentSize({ arguments: given = [] }: FieldNode): number {
    return given.reduce((size, { loc }) => size + 4 + (loc ? loc.end - loc.start : 0) / 4, 0);
  }

  private compare(count: number): void {
    this.comparisons += count;
    if (this.comparisons > COMPARISONS_PER_TOKEN * this.limits.tokens) throw this.tooLarge();
  }

  private checkValue(value: ValueNode, depth: number): void {
    if (depth > maxInputDepth(this.limits)) throw tooDeepInput(this.limits);
    if (value.kind === Kind.LIST) for (const item of value.values) this.checkValue(item, depth + 1);
    if (value.kind === Kind.OBJECT) for (const field of value.fields) this.checkValue(field.value, depth + 1);
  }

  private tooLarge(): GatewayError {
    return limitExceeded(
      'The query, with its fragments and repeated fields written out,',
      'tokens',
      this.limits.tokens,
    );
  }
}
