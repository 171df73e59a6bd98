import type { ConfigPath } from '../config/error.js';
import type { RuleConfig } from '../config/table-schema.js';
import { quote, suggest } from '../config/wording.js';
import { type BuiltTable, claimColumnOf, PUBLIC, pathOfRule } from './build-table.js';
import { columnsShowing } from './columns.js';
import type { Column, Rule, Table, Via } from './model.js';

const MAX_VIA_CHAIN = 3;
/** Turns the config's rules into the catalog's, once every table has its relations. */
export class RuleBuilder {
  constructor(private readonly built: ReadonlyMap<string, BuiltTable>) {}

  addRules(owner: BuiltTable): void {
    const { plan, table } = owner;
    table.rules.push(...this.rulesOfTable(owner, []));
    for (const [name, { access }] of plan.config.columns ?? []) {
      if (!access) continue;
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
      const via = config.via === undefined ? undefined : this.buildVia(config, owner, at, chain);
      return via === null ? [] : { signedIn, role, claim, via };
    });
  }

  private rulesOfTable(owner: BuiltTable, chain: readonly string[]): Rule[] {
    return this.build(owner.plan.config.access ?? PUBLIC, owner, [...owner.plan.path, 'access'], chain);
  }

  /** Null if the relation was left out because its table does not exist yet. The rule then lets nobody in. */
  private buildVia(
    config: RuleConfig,
    { plan, table }: BuiltTable,
    at: ConfigPath,
    chain: readonly string[],
  ): Via | null {
    const error = (problem: string): Error => plan.errorAt([...at, 'via'], problem);
    const name = config.via as string;
    const relation = table.relations.find(({ field }) => field === name);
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
    const where = config.where && this.build(config.where, target, [...at, 'where'], steps);
    const missing = unknownKeyFields(target.table, relation.theirs, where ?? this.rulesOfTable(target, steps));
    if (missing.length === 0) return { relation, where };
    throw error(
      `This rule must find its row of ${quote(target.table.name)} by a whole key, but nothing gives ${missing.join(' or ')}. ` +
        'Add it to the relation\'s "on", or make it the column of a claim in "where" or in that table\'s "access".',
    );
  }
}

/** The key fields that the relation does not give. Empty if the claim of some rule gives the only missing field. */
function unknownKeyFields({ keyFields }: Table, given: readonly Column[], rules: readonly Rule[]): string[] {
  const missing = keyFields.filter((column) => !given.includes(column));
  const isCompleted = missing.length === 1 && rules.some(({ claim }) => claim?.column === missing[0]);
  return isCompleted ? [] : missing.map(({ name }) => quote(name));
}
