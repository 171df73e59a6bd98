// Gives the application's code `context.db`, and `defineMutation` with its `admin`.
import type { ArgBuilder, InputFieldMap, InputShapeFromFields, ShapeFromTypeParam, TypeParam } from '@pothos/core';
import { defaultFieldResolver, type GraphQLFieldResolver, type GraphQLSchema } from 'graphql';
import type { Catalog, Rule, Table } from '../../catalog/model.js';
import { baseOfTable } from '../../catalog/names.js';
import { ConfigError } from '../../config/error.js';
import { parseOrThrow } from '../../config/parts.js';
import { isPublic, rulesSchema } from '../../config/rule-schema.js';
import { quote, suggest } from '../../config/wording.js';
import type { Claims } from '../../data/authorize.js';
import type { MaybePromise } from '../../data/maybe-promise.js';
import type { Viewer } from '../../data/viewer.js';
import type { Steps } from '../../data/write/steps.js';
import type { TableTypes } from '../code/api.js';
import { claimsNamedIn, DefinedMutation } from '../code/defined-mutation.js';
import { lazyObjects, Reads, targetsOf } from '../code/reads.js';
import type { Values } from '../code/values.js';
import { Writes } from '../code/writes.js';
import { reads } from '../plan/reads.js';
import type { GatewayContext } from '../run/execution.js';
import { type SchemaTypes, toArguments } from './builder.js';
import { idempotencyArguments, payloadOf } from './mutation-types.js';
import type { TypeRegistry } from './type-registry.js';

type RoleRule = 'signedIn' | { readonly role: string };
type Access = 'public' | RoleRule | readonly RoleRule[];

export interface RunTools<Tables extends TableTypes, Args, Who> {
  args: Args;
  /** The caller's claims. Under `access: 'public'`, a caller may have none. */
  claims: (Claims & { readonly sub: string }) | (Who extends 'public' ? undefined : never);
  /** Reads as the caller. */
  db: Tables['db'];
  /** Reads and writes every table. No rule applies to it. */
  admin: Tables['admin'];
  context: GatewayContext<Tables>;
}

interface Common<Tables extends TableTypes, Args extends InputFieldMap, Who, Result> {
  /** Who may run the mutation: public, signedIn, or rules of role. */
  access: Who;
  description?: string;
  args?: (t: ArgBuilder<SchemaTypes<Tables>>) => Args;
  run(tools: RunTools<Tables, InputShapeFromFields<Args>, Who>): MaybePromise<Result | null | undefined>;
}

export interface DefineMutation<Tables extends TableTypes> {
  /** Adds a mutation whose result is a table's payload. `run` returns a row or a key of that table. */
  <const Who extends Access, Name extends keyof Tables['keys'], Args extends InputFieldMap = Record<never, never>>(
    name: string,
    options: { payload: Name } & Common<Tables, Args, Who, Tables['keys'][Name]>,
  ): void;
  /** Adds a mutation whose result is any type of the builder's. */
  <
    const Who extends Access,
    Type extends TypeParam<SchemaTypes<Tables>>,
    Args extends InputFieldMap = Record<never, never>,
  >(
    name: string,
    options: { type: Type } & Common<Tables, Args, Who, ShapeFromTypeParam<SchemaTypes<Tables>, Type, false>>,
  ): void;
}

interface Options extends Common<TableTypes, InputFieldMap, Access, unknown> {
  payload?: string;
  type?: TypeParam<SchemaTypes>;
}

/** The tables of `admin`. `schema` is that of the catalog with no rules, and only checks arguments. */
export const adminTablesOf = (catalog: Catalog, schema: GraphQLSchema): Writes[] =>
  targetsOf(catalog.forAdmin()).map((target) => new Writes(schema, target));

export function mutationDefiner(
  types: TypeRegistry,
  buildAdminSchema: () => GraphQLSchema,
): (name: string, options: Options) => void {
  const { builder, executions, backend } = types;
  return (name, { access, description, args, payload, type, run }) => {
    const refuse = (problem: string): Error => new ConfigError(`defineMutation(${quote(name)}): ${problem}`);
    if ((payload === undefined) === (type === undefined)) throw refuse('Give either "payload" or "type".');
    const { all, openAdmin } = types.once('the tables of admin', () => {
      const all = adminTablesOf(backend.catalog, buildAdminSchema());
      return { all, openAdmin: lazyObjects(all, (writes, steps: Steps<Viewer>) => writes.methodsFor(steps)) };
    });
    const table = payload === undefined ? undefined : tableNamed(backend.catalog.tables, payload, refuse);
    const writes = all.find(({ target }) => target.isTable && target.table.name === table?.name) as Writes;
    if (table) types.written.add(table);
    const mutation = new DefinedMutation({
      name,
      rules: rulesOf(access, backend.catalog.knowsCallers, refuse),
      claims: claimsNamedIn(backend.catalog),
      payload: table && { nodes: types.nodesOf(table), writes },
      run: async (execution, given, context, steps) => {
        const db = executions.openDb?.(() => execution);
        return run({ args: given, claims: context.claims, db, admin: openAdmin(steps), context } as never);
      },
    });
    builder.mutationField(name, (t) =>
      t.field({
        type: table ? payloadOf(types, table) : type,
        nullable: true,
        description,
        args: { ...args?.(t.arg as never), ...toArguments(t.arg, idempotencyArguments(types)) },
        extensions: reads({ kind: 'write', isMany: false, check: () => undefined }),
        resolve: (_: unknown, given: Values, context: GatewayContext, info: never) =>
          executions.within(context, info, (execution) => mutation.resolve(execution, given, context, info)),
      } as never),
    );
  };
}

function tableNamed(tables: readonly Table[], name: string, refuse: (problem: string) => Error): Table {
  const table = tables.find((one) => baseOfTable(one) === name) ?? tables.find((one) => one.name === name);
  if (table) return table;
  throw refuse(`"payload" names no served table. ${suggest(name, tables.map(baseOfTable))}`);
}

function rulesOf(access: unknown, knowsCallers: boolean, refuse: (problem: string) => Error): Rule[] {
  const advice = `Give "access" as 'public', 'signedIn' or { role }. Test anything else in "run", with "db".`;
  return parseOrThrow(rulesSchema, access, () => refuse(advice)).map((rule) => {
    const { signedIn = false, role, claim, match, via } = rule;
    if ((claim ?? match ?? via) !== undefined) throw refuse(advice);
    if (!knowsCallers && !isPublic(rule)) throw refuse('Its "access" needs tokens to check. Add "auth" to the config.');
    return { signedIn, role, claim: undefined, match: [], via: undefined };
  });
}

/** Every execution begins at a root field, so that is where its context gets `db`. */
export function provideDb({ schema, executions, backend }: TypeRegistry): void {
  const all = targetsOf(backend.catalog).map((target) => new Reads(schema, target));
  executions.openDb = lazyObjects(all, (one, access) => one.methods(access));
  const withDb =
    (resolve: GraphQLFieldResolver<unknown, GatewayContext>): typeof resolve =>
    (parent, args, context, info) => {
      executions.addDb(context);
      return resolve(parent, args, context, info);
    };
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const field of roots.flatMap((root) => Object.values(root?.getFields() ?? {}))) {
    if (field.subscribe) field.subscribe = withDb(field.subscribe);
    if (!executions.isUnwrapped(field)) field.resolve = withDb(field.resolve ?? defaultFieldResolver);
  }
}
