import {
  type GraphQLResolveInfo,
  type GraphQLSchema,
  getIntrospectionQuery,
  getOperationAST,
  type OperationDefinitionNode,
  parse,
  valueFromASTUntyped,
} from 'graphql';
import { DEFAULT_LIMITS, type Limits } from '../../config/settings.js';
import { limitExceeded } from '../../errors.js';
import type { Variables } from './plan.js';
import { type FieldPlan, isIntrospection, Plan } from './plan.js';
import { nameBytesOf } from './selection.js';
import type { PlannedSize } from './size.js';

// Room for null, a flag or the name of an introspection type.
const SMALL_VALUE_BYTES = 5;
// Tools ask for more than the standard introspection query does, so this multiple of its size is allowed.
const STANDARD_QUERIES = 2;

/** Throws LIMIT_EXCEEDED. However low `limits.values` is, the standard introspection query passes it. */
export function checkIntrospection(plan: Plan, variables: Variables, limits: Limits, planned: PlannedSize): void {
  let maxValues: number | undefined;
  let { introspectionValues: values, introspectionBytes: bytes } = planned;
  forEachValue(plan, variables, (field, value) => {
    bytes += nameBytesOf(field) + (typeof value === 'string' ? value.length + 2 : SMALL_VALUE_BYTES);
    if (bytes > limits.responseBytes)
      throw limitExceeded("The answer's size in bytes", 'responseBytes', limits.responseBytes);
    if (++values <= limits.values) return;
    maxValues ??= Math.max(limits.values, STANDARD_QUERIES * standardValuesOf(plan.schema));
    if (values > maxValues) throw limitExceeded('The number of values in this introspection', 'values', maxValues);
  });
  Object.assign(planned, { introspectionValues: values, introspectionBytes: bytes });
}

/** Visits each value that the plan's introspection fields would return, without building the answer. */
function forEachValue(plan: Plan, variables: Variables, visit: (field: FieldPlan, value: unknown) => void): void {
  // The introspection resolvers read only `schema` from `info`.
  const info = { schema: plan.schema } as GraphQLResolveInfo;
  const resolve = (field: FieldPlan, parent: unknown, args: object): void => {
    const value = field.definition?.resolve?.(parent, args, undefined, info);
    visit(field, value);
    const subfields = field.selectionSets[0]?.fields;
    if (value == null || !subfields) return;
    for (const item of Array.isArray(value) ? value : [value]) for (const one of subfields) resolve(one, item, args);
  };
  const resolveRoots = (fields: readonly FieldPlan[]): void => {
    for (const field of fields) {
      const name = field.arguments[0] && valueFromASTUntyped(field.arguments[0].value, variables);
      if (isIntrospection(field))
        resolve(field, undefined, { name: typeof name === 'string' ? name : '', includeDeprecated: true });
      else for (const { fields: subfields } of field.selectionSets) resolveRoots(subfields);
    }
  };
  resolveRoots(plan.fields);
}

function standardValuesOf(schema: GraphQLSchema): number {
  const document = parse(getIntrospectionQuery());
  let values = 0;
  const plan = new Plan(schema, document, getOperationAST(document) as OperationDefinitionNode, DEFAULT_LIMITS);
  forEachValue(plan, {}, () => values++);
  return values;
}
