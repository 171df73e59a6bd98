import type { Config } from '../config/config.js';
import type { ConfigPath, ErrorAt } from '../config/error.js';
import { WRITE_KINDS, type WriteKind } from '../config/rule-schema.js';
import type { MutationConfig } from '../config/table-schema.js';
import { quote, suggest } from '../config/wording.js';
import type { BuiltTable } from './build-table.js';
import { findServed } from './columns.js';
import {
  derivedAttributesOf,
  findMissingSource,
  isAttribute,
  isCounter,
  keyOfWrite,
  testedColumnsOf,
  withInnerRules,
} from './key-fields.js';
import type { Catalog, Column, KeyColumn, Mutation, Rule, Table } from './model.js';
import { checkMutation, type UnnamedMutation } from './mutation-checks.js';
import { baseOfTable, isGraphqlName, type LaterNames, upperFirst } from './names.js';
import type { RuleBuilder } from './rules.js';
import { checkShortForm, checkWayIn, isProtected } from './write-safety.js';

/** Builds the config's mutations, and those that `write` generates. Leaves out any whose table does not exist yet. */
export function buildMutations(
  config: Config,
  built: ReadonlyMap<string, BuiltTable>,
  rules: RuleBuilder,
  names: LaterNames,
): Pick<Catalog, 'mutations' | 'payloadNames'> {
  const named = [...config.mutations].flatMap(([name, given]) => {
    const errorAt: ErrorAt = (path, problem) => config.errorAt(['mutations', name, ...path], problem);
    if (!isGraphqlName(name))
      throw errorAt([], 'Name it in ASCII letters, digits and underscores, beginning with a letter.');
    const kind = WRITE_KINDS.find((key) => given[key] !== undefined) as WriteKind;
    const tableName = given[kind] as string;
    const owner = built.get(tableName);
    if (owner) return namedMutation({ name, kind, errorAt }, given, owner, rules);
    if (config.tables?.has(tableName)) return [];
    throw errorAt([kind], `Table ${quote(tableName)} is not served. ${suggest(tableName, [...built.keys()])}`);
  });

  const writable = [...built.values()].map((owner) => ({ owner, writes: writesOf(owner, rules) }));
  const tables = [...built.values()].map(({ table }) => table);
  const owners = [
    ...tables,
    ...tables.flatMap(({ guards }) => guards),
    ...named,
    ...writable.flatMap(({ writes }) => writes),
  ];
  const everyRule = withInnerRules(owners.flatMap((owner) => owner.rules));
  const vias = everyRule.flatMap(({ via }) => via ?? []);
  const generated = writable.flatMap(({ owner, writes }) => generatedMutations(owner, writes, everyRule));

  const taken = named.find(({ name }) => generated.some((other) => other.name === name));
  if (taken)
    throw taken.errorAt([], 'The "write" of its table already generates a mutation of this name. Choose another.');
  const mutations = [...generated, ...named];
  // Start-up stops at a mutation that could never succeed, or that would be unsafe.
  for (const mutation of mutations) {
    checkMutation(mutation, (built.get(mutation.table.name) as BuiltTable).plan.description);
    checkWayIn(mutation, vias);
  }
  return nameMutations(names, mutations);
}

function namedMutation(
  identity: Pick<Mutation, 'name' | 'kind' | 'errorAt'>,
  given: MutationConfig,
  owner: BuiltTable,
  rules: RuleBuilder,
): UnnamedMutation {
  const { name, kind, errorAt } = identity;
  const { table, plan } = owner;
  const columnAt = (column: string, ...path: ConfigPath): Column =>
    findServed(plan, table.columns, column, ['mutations', name, ...path]);
  const listed = (key: 'input' | 'required'): Column[] => [
    ...new Set(given[key]?.map((column, at) => columnAt(column, key, at))),
  ];
  const mapped = (key: 'set' | 'increment'): Map<Column, unknown> =>
    new Map([...(given[key] ?? [])].map(([column, value]) => [columnAt(column, key, column), value]));

  const [set, input] = [mapped('set'), listed('input')];
  const key = keyOfWrite(table, kind).filter((column) => !set.has(column));
  const both = input.find((column) => set.has(column));
  if (both) throw errorAt(['input'], `${quote(both.name)} is also under "set". Remove it from one of them.`);
  return {
    ...identity,
    table,
    description: given.description,
    // The config's schema has already refused a mutation without `access`.
    rules: rules.build(given.access ?? [], owner, ['mutations', name, 'access']),
    key,
    // The caller of a create always gives the key columns, so they are not listed twice.
    input: kind === 'create' ? input.filter((column) => !key.includes(column as KeyColumn)) : input,
    required: listed('required'),
    increments: [],
    takesIf: false,
    upsert: given.upsert ?? false,
    many: given.many ?? false,
    atomic: given.atomic ?? false,
    given: { set, increment: mapped('increment'), check: given.check, if: given.if },
  };
}

type Write = Pick<Mutation, 'kind' | 'rules' | 'errorAt'>;

/** The kinds of write that a table's `write` names, each with its rules. */
function writesOf(owner: BuiltTable, builder: RuleBuilder): Write[] {
  const { config, errorAt } = owner.plan;
  const { write } = config;
  return WRITE_KINDS.flatMap((kind): Write[] => {
    const path = [...owner.plan.path, 'write', ...(write?.isShort ? [] : [kind])];
    const given = write?.[kind];
    return given
      ? [{ kind, rules: builder.build(given, owner, path), errorAt: (_, problem) => errorAt(path, problem) }]
      : [];
  });
}

/**
 * Callers cannot choose a column that a `match` tests, because its value can give access. Nor can they update any column
 * that a rule names, because that could hand the row to another caller.
 */
function generatedMutations(
  owner: BuiltTable,
  writes: readonly Write[],
  everyRule: readonly Rule[],
): UnnamedMutation[] {
  if (writes.length === 0) return [];
  const { table, plan } = owner;
  const matched = everyRule.flatMap(({ match }) => match.map(({ column }) => column));
  const joined = everyRule.flatMap(({ via }) => (via ? [...via.relation.ours, ...via.relation.theirs] : []));
  const ruleColumns = new Set([...everyRule.flatMap(testedColumnsOf), ...joined]);
  const isUnrestricted = (column: Column): boolean => !isProtected(plan, table, column) && !matched.includes(column);
  const writable = table.columns.filter(
    (column) => column.field && isAttribute(table, column) && isUnrestricted(column),
  );

  const derived = derivedAttributesOf(table);
  const derivedFrom = (column: Column): Column[] =>
    derived.filter(({ sources }) => sources.includes(column as KeyColumn)).map((found) => found.column);
  let updatable = writable.filter(
    (column) => ![column, ...derivedFrom(column)].some((changed) => ruleColumns.has(changed)),
  );
  for (let found = findMissingSource(table, updatable); found; found = findMissingSource(table, updatable)) {
    const { given, lacking } = found;
    updatable = updatable.filter((column) => column !== given);
    const reason = `an index key is derived from it and from ${quote(lacking.name)}, which cannot be updated`;
    plan.notices.push(
      `"write" cannot update column ${quote(given.name)} of table ${quote(table.name)}, because ${reason}.`,
    );
  }
  const inputs = { create: writable, update: updatable, delete: [] };
  if (plan.config.write?.isShort) checkShortForm(owner, writes[0]?.rules ?? [], updatable.length > 0);
  for (const { kind, rules, errorAt } of writes) {
    if (kind === 'update' && updatable.length === 0 && !plan.config.write?.isShort)
      throw errorAt([], 'No column is left that a caller may update. List an update under "mutations" instead.');
    if (kind !== 'create') continue;
    // A rule's own claim, or its single constant, fills a column in. So the caller does not choose that column.
    const isChosen = (column: Column, { claim, match }: Rule): boolean =>
      claim?.column !== column && match.find((one) => one.column === column)?.values.length !== 1;
    for (const rule of rules) {
      const needed = [...keyOfWrite(table, kind), ...rule.match.map(({ column }) => column)];
      const chosen = needed.find((column) => matched.includes(column) && isChosen(column, rule));
      if (!chosen) continue;
      const problem = `A "match" tests ${quote(chosen.name)}, so "write" does not let callers choose it.`;
      throw errorAt(
        [],
        `${problem} List a create under "mutations" instead, which gives it by "set" or from the caller.`,
      );
    }
  }
  return writes
    .filter(({ kind }) => kind !== 'update' || updatable.length > 0)
    .map((write) => plainMutation(write.kind + upperFirst(baseOfTable(table)), table, write, inputs[write.kind]));
}

/** A write of one row, in which the caller gives the key and any of the `input` columns. */
export function plainMutation(
  name: string,
  table: Table,
  { kind, rules, errorAt }: Write,
  input: readonly Column[],
): UnnamedMutation {
  return {
    name,
    kind,
    table,
    description: undefined,
    rules,
    key: keyOfWrite(table, kind),
    input,
    required: [],
    increments: kind === 'update' ? input.filter((column) => isCounter(table, column) && column.as !== 'DateTime') : [],
    takesIf: kind !== 'create',
    upsert: false,
    many: false,
    atomic: false,
    given: { set: new Map(), increment: new Map() },
    errorAt,
  };
}

function nameMutations(
  names: LaterNames,
  mutations: readonly UnnamedMutation[],
): Pick<Catalog, 'mutations' | 'payloadNames'> {
  const ofTables = names.give([...new Set(mutations.map(({ table }) => table))], {
    kind: 'writes to table',
    baseOf: baseOfTable,
    namesOf: (base) => ({ key: `${upperFirst(base)}Key`, payload: `${upperFirst(base)}Payload` }),
  });
  const own = names.give(mutations, {
    kind: 'types of mutation',
    baseOf: ({ name }) => name,
    namesOf: (base) => ({
      input: `${upperFirst(base)}Input`,
      increment: `${upperFirst(base)}Increment`,
      row: `${upperFirst(base)}Row`,
    }),
  });
  const named = mutations.map((mutation) => ({
    ...mutation,
    names: { key: ofTables.get(mutation.table)?.key, ...own.get(mutation) } as Mutation['names'],
  }));
  return { mutations: named, payloadNames: new Map([...ofTables].map(([table, { payload }]) => [table, payload])) };
}
