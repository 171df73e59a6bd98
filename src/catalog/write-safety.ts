// Start-up stops at a config whose writes would let a caller do more than they seem to.

import { printRules } from '../config/rule-schema.js';
import { quote } from '../config/wording.js';
import type { BuiltTable, TablePlan } from './build-table.js';
import { isGuarded, testedColumnsOf } from './key-fields.js';
import type { Column, Mutation, Rule, Table, Via } from './model.js';

const listNames = (columns: readonly Column[]): string => columns.map(({ name }) => quote(name)).join(' and ');

/** The short form of `write` serves a create and a delete, which together can do what its update may not. */
export function checkShortForm({ plan, table }: BuiltTable, rules: readonly Rule[], hasUpdate: boolean): void {
  const kept = table.columns.slice(table.key.length).find((column) => isProtected(plan, table, column));
  const claimed = [...new Set(rules.flatMap(({ claim }) => claim?.column ?? []))];
  const isShared = claimed.length > 1;
  if (!kept && !isShared) return;
  const given = printRules(plan.config.write?.create ?? []);
  const kinds = [`create: ${isShared ? 'RULE' : given}`, hasUpdate && `update: ${given}`].filter(Boolean);
  const sentences = [
    isShared && `These rules test ${listNames(claimed)}, so a caller could create a row in another's name.`,
    kept && `A caller could delete a row and create it again, which would clear ${quote(kept.name)}.`,
    `Give each kind its own rule, such as write: { ${kinds.join(', ')} }.`,
    isShared && 'As RULE, give only the rule of the party who creates a row.',
    'Add "delete" if callers should have it.',
  ];
  throw plan.errorAt([...plan.path, 'write'], sentences.filter(Boolean).join(' '));
}

/** Whether `write` leaves the column out because of the column's own entry, or that of a column which it reveals. */
export function isProtected({ config }: TablePlan, table: Table, column: Column): boolean {
  const { readOnly, access } = config.columns?.get(column.name) ?? {};
  const hasRules = (access && !column.template) || isGuarded(table, column);
  return column.hidden || hasRules || readOnly === true;
}

/** Stops a write with which callers could make the very row that a `via` accepts as proof of their access. */
export function checkWayIn(mutation: Omit<Mutation, 'names'>, vias: readonly Via[]): void {
  const { kind, table, key, input, increments, upsert, given, rules, errorAt } = mutation;
  const mayCreate = kind === 'create' || upsert;
  const chosen: Column[] = [...(mayCreate ? key : []), ...input, ...increments];
  const isNew = (column: Column): boolean =>
    mayCreate && (given.set.get(column) === '$uuid' || column === table.autoIncrement);

  for (const { relation, where = relation.table.rules } of vias) {
    if (relation.table !== table) continue;
    const joining = relation.theirs.filter((_, at) => !('claim' in (relation.from[at] as object)));
    const isOpenToCaller = mayCreate && rules.some(({ role, via }) => role === undefined && !via);
    if (joining.length === 0 && isOpenToCaller && where.some(({ match, via }) => match.length === 0 && !via)) {
      const problem = `"via: ${relation.field}" lets in whoever has a row here, and with this ${kind} callers make their own.`;
      throw errorAt(
        ['access'],
        `${problem} Add a "role" to the rule, or serve only the update: write: { update: RULE }.`,
      );
    }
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
