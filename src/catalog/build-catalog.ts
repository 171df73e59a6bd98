import type { TableDescription } from '../client/tables.js';
import { type Config, knowsCallers } from '../config/config.js';
import { quote, suggest } from '../config/wording.js';
import { type BuiltTable, buildTable, planTable } from './build-table.js';
import type { Catalog } from './model.js';
import { buildMutations, nameMutations } from './mutations.js';
import { baseOfTable, LaterNames, nameAggregates, nameSources, upperFirst } from './names.js';
import { buildRelation } from './relations.js';
import { RuleBuilder } from './rules.js';
import { buildSearchIndexes, type DescribedSearchIndex } from './search-indexes.js';
import type { DeriveFunctions } from './template.js';

export interface CatalogOptions {
  /** Accept an instance with no tables. Default false. */
  allowEmpty?: boolean;
  /** Leave out listed tables that the instance lacks, and relations to them, with a notice. Default false. */
  skipMissingTables?: boolean;
  functions?: DeriveFunctions;
}

/** Serves the described tables as the config says. Relations to a listed table with no description are skipped. */
export function buildCatalog(
  descriptions: readonly TableDescription[],
  config: Config,
  notices: string[] = [],
  { functions = {}, skipMissingTables = false }: CatalogOptions = {},
  searches: readonly DescribedSearchIndex[] = [],
): Catalog {
  const plans = descriptions.map((description) =>
    planTable({
      description,
      config: config.tables?.get(description.name) ?? {},
      path: ['tables', description.name],
      errorAt: config.errorAt,
      functions,
      setToNow: columnsSetToNow(config, description.name),
      notices,
    }),
  );
  const tableNames = descriptions.map(({ name }) => name);
  const indexNames = plans.flatMap(({ indexes }) => indexes.map(({ name }) => name));
  const bases = nameSources(tableNames, indexNames, config, notices);
  const built = new Map<string, BuiltTable>(
    plans.map((plan) => [plan.description.name, { plan, table: buildTable(plan, bases, !knowsCallers(config)) }]),
  );

  const listed = [...(config.tables?.keys() ?? [])];
  for (const from of built.values()) {
    for (const [field, relation] of from.plan.config.relations ?? []) {
      const to = built.get(relation.table);
      if (to) from.table.relations.push(buildRelation(field, relation, from, to));
      else if (!listed.includes(relation.table)) {
        const advice = `${suggest(relation.table, listed)} Otherwise add it under "tables".`;
        const path = [...from.plan.path, 'relations', field, 'table'];
        throw config.errorAt(path, `Table ${quote(relation.table)} is not served. ${advice}`);
      }
    }
  }
  const rules = new RuleBuilder(built);
  for (const owner of built.values()) rules.addRules(owner);
  const tables = [...built.values()].map(({ table }) => table);
  // A new family of names goes last, so that it gives way to all that clients already use.
  const names = new LaterNames(tables, config.errorAt, notices);
  const aggregateNames = nameAggregates(names, tables);
  const mutations = nameMutations(names, buildMutations(config, built, rules));
  const live = liveTables(built.values(), names, skipMissingTables);
  const searchIndexes = buildSearchIndexes(searches, built, names);
  return { tables, searchIndexes, aggregateNames, mutations, live, notices };
}

function columnsSetToNow({ mutations }: Config, table: string): string[] {
  const own = [...mutations.values()].filter(({ create, update }) => (create ?? update) === table);
  return own.flatMap(({ set = new Map() }) => [...set.keys()].filter((column) => set.get(column) === '$now'));
}

export const HOW_TO_TURN_STREAM_ON =
  "Turn it on in the Tablestore console, or with the client's updateTable(name, { stream: { expirationHours: 24 } }).";

/** With `isLenient`, a stream that is off is only a notice, since it may be about to be turned on. */
export function liveTables(built: Iterable<BuiltTable>, names: LaterNames, isLenient: boolean): Catalog['live'] {
  const live = [...built].filter(({ plan }) => plan.config.live);
  for (const { plan, table } of live) {
    const error = (problem: string): Error => plan.errorAt([...plan.path, 'live'], problem);
    const unserved = plan.unserved.get(table.name);
    if (unserved) throw error(`Only a connection can be live, and this table is none, because ${unserved}.`);
    if (!table.isRoot) throw error('A subscription would reach this table with no relation. Remove "live" or "root".');
    if (plan.description.stream) continue;
    const off = error(`The stream of table ${quote(table.name)} is off. ${HOW_TO_TURN_STREAM_ON}`);
    if (!isLenient) throw off;
    plan.notices.push(off.message);
  }
  return names.give(
    live.map(({ table }) => table),
    {
      kind: 'changes of table',
      baseOf: baseOfTable,
      namesOf: (base) => ({ field: `${base}Changes`, change: `${upperFirst(base)}Change` }),
    },
  );
}
