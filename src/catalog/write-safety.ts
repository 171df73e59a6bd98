// Start-up stops at a config whose writes would let a caller do more than they seem to.
import { printRules, type WriteConfig } from '../config/rule-schema.js';
import { quote } from '../config/wording.js';
import type { BuiltTable } from './build-table.js';
import { testedColumnsOf } from './key-fields.js';
import type { Column, Mutation, Rule, Via } from './model.js';

const listNames = (columns: readonly Column[]): string => columns.map(({ name }) => quote(name)).join(' and ');

/** The short form of `write` serves a create and a delete, which together can do what its update may not. */
export function checkShortForm({ plan, table }: BuiltTable, write: WriteConfig, rules: readonly Rule[]): void {
  const guarded = table.guards.flatMap(({ columns }) => columns);
  const isProtected = (column: Column): boolean =>
    column.hidden || guarded.includes(column) || plan.config.columns?.get(column.name)?.readOnly === true;
  const kept = table.columns.slice(table.key.length).find(isProtected);
  const claimed = [...new Set(rules.flatMap(({ claim }) => claim?.column ?? []))];
  const given = write.create ?? [];
  const refuse = (problem: string, kinds: string): Error =>
    plan.errorAt([...plan.path, 'write'], `${problem} Give each kind its own rule, such as write: { ${kinds} }.`);
  if (kept) {
    throw refuse(
      `A caller could delete a row and create it again, which would clear ${quote(kept.name)}. Add "delete" only if that is harmless.`,
      `create: ${printRules(given)}, update: ${printRules(given)}`,
    );
  }
  if (claimed.length < 2) return;
  const [first] = claimed as [Column];
  const creators = given.filter(({ claim, column }) => claim === undefined || (column ?? first.name) === first.name);
  throw refuse(
    `These rules test ${listNames(claimed)}, so a caller could create a row in another's name.`,
    `create: ${printRules(creators)}, update: ${printRules(given)}, delete: ${printRules(creators)}`,
  );
}

/** Stops a write with which callers could make the very row that a `via` accepts as proof of their access. */
export function checkWayIn(mutation: Omit<Mutation, 'names'>, vias: readonly Via[]): void {
  const { kind, table, key, input, increments, upsert, given, rules, errorAt } = mutation;
  const mayCreate = kind === 'create' || upsert;
  const chosen: Column[] = [...(mayCreate ? key : []), ...input, ...increments];
  const isNew = (column: Column): boolean =>
    mayCreate && (given.set.get(column) === '$uuid' || column === table.autoIncrement);

  for (const { relation } of vias) {
    if (relation.table !== table) continue;
    const joining = relation.theirs.filter((_, at) => !('claim' in (relation.from[at] as object)));
    // Only one row can have a whole key, and nobody else has a row under a value that is new.
    if (table.keyFields.every((column) => joining.includes(column)) || joining.some(isNew)) continue;
    for (const rule of rules) {
      // In an update, `match` tests only the old row, so it does not limit what is written.
      const fixed = kind === 'create' ? testedColumnsOf(rule) : [rule.claim?.column];
      const free = joining.filter((column) => chosen.includes(column) && !fixed.includes(column));
      if (rule.role !== undefined || rule.via || free.length === 0) continue;
      throw errorAt(
        ['access'],
        `With this ${kind}, callers choose ${listNames(free)}, and "via: ${relation.field}" lets in whoever has such a row. ` +
          'Add a "role" or a "via" to the rule, or use a mutation with ' +
          `set: { ${(free[0] as Column).name}: $uuid }. To let callers only leave, write: { delete: RULE }.`,
      );
    }
  }
}
