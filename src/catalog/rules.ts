import type { ConfigPath, ErrorAt } from '../config/error.js';
import { printRules, type RuleConfig } from '../config/rule-schema.js';
import { quote, suggest } from '../config/wording.js';
import { type BuiltTable, claimColumnOf, matchOf, PUBLIC, pathOfRule } from './build-table.js';
import { columnsShowing, hasOwnRules } from './columns.js';
import { testedColumnsOf } from './key-fields.js';
import type { Column, Rule, Table, Via } from './model.js';

const MAX_VIA_CHAIN = 3;
/** Turns the config's rules into the catalog's, once every table has its relations. */
export class RuleBuilder {
  constructor(private readonly built: ReadonlyMap<string, BuiltTable>) {}

  addRules(owner: BuiltTable): void {
    const { plan, table } = owner;
    table.rules.push(...this.rulesOfTable(owner, []));
    for (const [name, column] of plan.config.columns ?? []) {
      const { access = [] } = column;
      if (!hasOwnRules(column)) continue;
      const columns = columnsShowing(table.columnsByName.get(name) as Column, table.columns);
      table.guards.push({ columns, rules: this.build(access, owner, [...plan.path, 'columns', name, 'access']) });
    }
  }

  /** `chain` lists the `via` relations that were followed to reach these rules. */
  build(configs: readonly RuleConfig[], owner: BuiltTable, path: ConfigPath, chain: readonly string[] = []): Rule[] {
    return configs.flatMap((config) => {
      const at = pathOfRule(path, config);
      const { signedIn = false, role, claim: name } = config;
      const claim =
        name === undefined ? name : { name, column: claimColumnOf(config, owner.plan, owner.table.columns, at) };
      const match = matchOf(config, owner.plan, owner.table.columns, at);
      const via = config.via === undefined ? undefined : this.buildVia(config, owner, at, chain);
      return via === null ? [] : { signedIn, role, claim, match, via };
    });
  }

  private rulesOfTable(owner: BuiltTable, chain: readonly string[]): Rule[] {
    return this.build(owner.plan.config.access ?? PUBLIC, owner, [...owner.plan.path, 'access'], chain);
  }

  /** Null if the relation was left out because its table does not exist yet. The rule then lets nobody in. */
  private buildVia(
    config: RuleConfig,
    { plan, table, relations }: BuiltTable,
    at: ConfigPath,
    chain: readonly string[],
  ): Via | null {
    const error = (problem: string): Error => plan.errorAt([...at, 'via'], problem);
    const name = config.via as string;
    const relation = relations.find(({ field }) => field === name);
    if (!relation) {
      if (plan.config.relations?.has(name)) return null;
      const advice = `${suggest(name, [...(plan.config.relations?.keys() ?? [])])} Otherwise add it under "relations".`;
      throw error(`Table ${quote(table.name)} has no relation ${quote(name)}. ${advice}`);
    }
    const steps = [...chain, `${table.name}.${name}`];
    if (!config.where && chain.includes(steps.at(-1) as string)) {
      throw error(`These rules go round in a circle: ${steps.join(', ')}. Give one of them a "where".`);
    }
    if (steps.length > MAX_VIA_CHAIN) {
      throw error(
        `A chain of "via" can be ${MAX_VIA_CHAIN} long, but this chain is ${steps.join(', ')}. End it with a "where".`,
      );
    }
    const target = this.built.get(relation.table.name) as BuiltTable;
    checkWhere(config, target, (path, problem) => plan.errorAt([...at, ...path], problem));
    const where = config.where && this.build(config.where, target, [...at, 'where'], steps);
    const behind = where ?? this.rulesOfTable(target, steps);
    const hasClaim = relation.from.length > relation.ours.length;
    const via = { relation, where, isForEveryCaller: !hasClaim && behind.some(isForEveryCaller) };
    if (!where && relation.kind === 'many' && behind.some(isForEveryCaller)) {
      const personal = target.plan.config.access?.filter(({ claim }) => claim !== undefined) ?? [];
      throw error(
        `Callers may read other people's rows of ${quote(target.table.name)}, so any such row would let them in. ` +
          `Say which row is their own: where: ${personal.length > 0 ? printRules(personal) : '{ claim: sub, column: COLUMN }'}.`,
      );
    }
    const missing = unknownKeyFields(target.table, relation.theirs, behind);
    // An index finds the keys that the relation does not give.
    if (missing.length === 0 || (relation.kind === 'many' && relation.source.kind !== 'table')) return via;
    throw error(
      `This rule must find its row of ${quote(target.table.name)} by a whole key, but nothing gives ${missing.join(' or ')}. ` +
        'Add it to the relation\'s "on", make it the column of a claim in "where" or in that table\'s "access", or give the relation an "index".',
    );
  }
}

const isForEveryCaller = ({ role, claim, via }: Rule): boolean =>
  (role ?? claim) === undefined && (via?.isForEveryCaller ?? true);

/** Stops a `where` whose `role` was probably meant for a column. */
function checkWhere({ where }: RuleConfig, { plan, table }: BuiltTable, errorAt: ErrorAt): void {
  const withRole = where?.find(({ role }) => role !== undefined);
  if (withRole && [...table.columns, ...plan.description.columns].some(({ name }) => name.toLowerCase() === 'role')) {
    throw errorAt(
      [...pathOfRule(['where'], withRole), 'role'],
      `"role" tests the caller's token, and not the column of ${quote(table.name)}. For the column, write ` +
        `match: { role: ${withRole.role} }. For the token, move "role" out of "where", next to "via".`,
    );
  }
}

/** The key fields that the relation does not give. Empty if the claim and the constants of some rule give them all. */
function unknownKeyFields({ keyFields }: Table, given: readonly Column[], rules: readonly Rule[]): string[] {
  const missing = keyFields.filter((column) => !given.includes(column));
  const isCompleted = rules.some((rule) => missing.every((column) => testedColumnsOf(rule).includes(column)));
  return isCompleted ? [] : missing.map(({ name }) => quote(name));
}
