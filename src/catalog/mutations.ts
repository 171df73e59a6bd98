import type { TableDescription } from '../client/tables.js';
import type { Config } from '../config/config.js';
import type { ConfigPath, ErrorAt } from '../config/error.js';
import { type MutationConfig, WRITE_KINDS, type WriteKind } from '../config/table-schema.js';
import { quote, suggest } from '../config/wording.js';
import type { BuiltTable } from './build-table.js';
import { findServed } from './columns.js';
import {
  columnsNamedBy,
  derivedAttributesOf,
  findMissingSource,
  isAttribute,
  keySourcesOf,
  sourcesOf,
} from './key-fields.js';
import type { Column, KeyColumn, Mutation, Rule, Table } from './model.js';
import { baseOfTable, isGraphqlName, type LaterNames, upperFirst } from './names.js';
import type { RuleBuilder } from './rules.js';

type UnnamedMutation = Omit<Mutation, 'names'>;

/** Builds the config's mutations, and those that `write` generates. Leaves out any whose table does not exist yet. */
export function buildMutations(
  config: Config,
  built: ReadonlyMap<string, BuiltTable>,
  rules: RuleBuilder,
  names: LaterNames,
): Mutation[] {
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

  const writable = [...built.values()].flatMap((owner) => {
    const { config: given, path } = owner.plan;
    return given.write ? { owner, rules: rules.build(given.write, owner, [...path, 'write']) } : [];
  });
  const tables = [...built.values()].map(({ table }) => table);
  const everyRule = [...tables, ...tables.flatMap(({ guards }) => guards), ...named, ...writable].flatMap(
    (owner) => owner.rules,
  );
  const ruleColumns = new Set(columnsNamedBy(everyRule));
  const generated = writable.flatMap(({ owner, rules }) => generatedMutations(owner, rules, ruleColumns));

  const taken = named.find(({ name }) => generated.some((other) => other.name === name));
  if (taken)
    throw taken.errorAt([], 'The "write" of its table already generates a mutation of this name. Choose another.');
  const mutations = [...generated, ...named];
  // Start-up stops at a mutation that could never succeed, or that would be unsafe.
  for (const mutation of mutations) {
    checkTable(mutation, (built.get(mutation.table.name) as BuiltTable).plan.description);
    checkColumns(mutation);
    checkRules(mutation);
  }
  return nameMutations(names, mutations);
}

const keyOf = (table: Table, kind: WriteKind): Mutation['key'] =>
  kind === 'create' ? keySourcesOf(table) : table.keyFields;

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
  const key = keyOf(table, kind).filter((column) => !set.has(column));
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

/** The generated update leaves out `ruleColumns`, because changing one of them could hand the row to another caller. */
function generatedMutations(
  owner: BuiltTable,
  rules: readonly Rule[],
  ruleColumns: ReadonlySet<Column>,
): UnnamedMutation[] {
  const { table, plan } = owner;
  const guarded = table.guards.flatMap(({ columns }) => columns);
  const isUnrestricted = (column: Column): boolean =>
    !plan.config.columns?.get(column.name)?.readOnly && !guarded.includes(column);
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
  const isCounter = (column: Column): boolean =>
    column.type === 'INTEGER' && column.as !== 'DateTime' && !column.reversed && derivedFrom(column).length === 0;

  const inputs = { create: writable, update: updatable, delete: [] };
  return WRITE_KINDS.filter((kind) => kind !== 'update' || updatable.length > 0).map((kind) => ({
    name: kind + upperFirst(baseOfTable(table)),
    kind,
    table,
    description: undefined,
    rules,
    key: keyOf(table, kind),
    input: inputs[kind],
    required: [],
    increments: kind === 'update' ? updatable.filter(isCounter) : [],
    takesIf: kind !== 'create',
    upsert: false,
    many: false,
    atomic: false,
    given: { set: new Map(), increment: new Map() },
    errorAt: (_, problem) => plan.errorAt([...plan.path, 'write'], problem),
  }));
}

function nameMutations(names: LaterNames, mutations: readonly UnnamedMutation[]): Mutation[] {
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
  return mutations.map((mutation) => ({
    ...mutation,
    names: { ...ofTables.get(mutation.table), ...own.get(mutation) } as Mutation['names'],
  }));
}

function checkTable(
  { kind, table, upsert, atomic, errorAt }: UnnamedMutation,
  { allowUpdate }: TableDescription,
): void {
  const name = quote(table.name);
  if (kind === 'update' && allowUpdate === false) {
    throw errorAt(
      [kind],
      `Table ${name} does not allow updates (allow_update). List a create and a delete under "mutations" instead.`,
    );
  }
  const { autoIncrement } = table;
  if (!autoIncrement) return;
  const column = `the auto-increment column ${quote(autoIncrement.name)}`;
  if (upsert) throw errorAt(['upsert'], `No caller can make a row with a chosen value of ${column}. Remove "upsert".`);
  if (atomic) throw errorAt(['atomic'], `Table ${name} has ${column}, which rules out transactions. Remove "atomic".`);
  if (
    kind === 'create' &&
    table.columns.some(({ template }) => template && sourcesOf(template).includes(autoIncrement))
  ) {
    throw errorAt([kind], `A key is derived from ${column}, whose value is not known until the row is written.`);
  }
}

function checkColumns(mutation: UnnamedMutation): void {
  const { kind, table, key, input, required, increments, given, errorAt } = mutation;
  const refuse = (at: string, column: Column, problem: string): Error =>
    errorAt([at, column.name], `Column ${quote(column.name)} ${problem}`);
  const keyColumns: readonly Column[] = keyOf(table, kind);
  const whyNotAttribute = (column: Column): string =>
    column.template
      ? 'is derived. Name its sources.'
      : `is part of the key, which ${kind === 'create' ? 'the service chooses' : 'cannot change'}. Remove it.`;

  for (const column of [...key, ...input]) {
    if (!column.field)
      throw refuse('input', column, 'is hidden or has no field, so no caller can give it. Put it under "set".');
  }
  for (const column of input) if (!isAttribute(table, column)) throw refuse('input', column, whyNotAttribute(column));
  for (const column of required) {
    if (![...key, ...input].includes(column)) throw refuse('required', column, 'is not under "input". Add it there.');
  }
  for (const column of given.set.keys()) {
    if (keyColumns.includes(column)) continue;
    if (!isAttribute(table, column)) throw refuse('set', column, whyNotAttribute(column));
    if (kind === 'delete') throw refuse('set', column, 'is not in the key, and a delete writes nothing. Remove it.');
  }
  const written = [...input, ...given.set.keys()];
  for (const column of given.increment.keys()) {
    const isSource = derivedAttributesOf(table).some(({ sources }) => sources.includes(column as KeyColumn));
    if (column.type !== 'INTEGER' || column.reversed || isSource || !isAttribute(table, column)) {
      throw refuse(
        'increment',
        column,
        'cannot be incremented. Name an integer attribute that is not reversed, and is not a source of a key.',
      );
    }
    if (written.includes(column))
      throw refuse('increment', column, 'is also under "input" or "set". Remove it from one of them.');
  }
  if (mutation.many && kind === 'create' && key.length + input.length === 0) {
    throw errorAt(['many'], 'The caller gives nothing for a row. Add an "input", or remove "many".');
  }
  if (kind !== 'update') return;
  const found = findMissingSource(table, written);
  if (found) {
    const both = `${quote(found.given.name)} and ${quote(found.lacking.name)}`;
    throw errorAt(
      [],
      `An index key is derived from ${both}, so an update of one must give the other. Add it to "input" or "set".`,
    );
  }
  if (![...written, ...increments, ...given.increment.keys()].some((column) => isAttribute(table, column))) {
    throw errorAt([], 'This update changes nothing. Give it an "input", a "set" or an "increment".');
  }
}

function checkRules({ kind, table, rules, upsert, errorAt }: UnnamedMutation): void {
  const isOutsideKey = (column: Column): boolean => !table.inKey.has(column);
  for (const { claim, via } of rules) {
    if (via && !via.where) {
      throw errorAt(
        ['access'],
        'Reading never implies writing, so "via" needs "where" here. Add the rules for the related row.',
      );
    }
    const attribute = kind !== 'create' && via?.relation.ours.find(isOutsideKey);
    if (attribute) {
      const problem = `For ${kind === 'update' ? 'an' : 'a'} ${kind}, the relation of "via" must start from key columns, but ${quote(attribute.name)} could change before the write.`;
      throw errorAt(['access'], `${problem} Test a claim against a column of this row instead.`);
    }
    if (upsert && claim && isOutsideKey(claim.column)) {
      const problem = `A row that does not exist yet has no ${quote(claim.column.name)} for the rule to test.`;
      throw errorAt(['upsert'], `${problem} Remove "upsert", or put the rule on a key column.`);
    }
  }
}
