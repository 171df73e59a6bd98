import type { TableDescription } from '../client/tables.js';
import { type Config, knowsCallers } from '../config/config.js';
import { quote, suggest } from '../config/wording.js';
import { withoutRules } from './admin-tables.js';
import { type BuiltTable, buildTable, planTable } from './build-table.js';
import { nameEnums } from './constraints.js';
import type { Catalog } from './model.js';
import { buildMutations } from './mutations.js';
import { aggregateNamesOf, baseOfTable, LaterNames, nameSources, upperFirst } from './names.js';
import { buildRelation } from './relations.js';
import { RuleBuilder } from './rules.js';
import { buildSearchIndexes, type DescribedSearchIndex } from './search-indexes.js';
import type { DeriveFunctions } from './template.js';

export interface CatalogOptions {
  /** Accept an instance with no tables. Default false. */
  allowEmpty?: boolean;
  /** Leave out listed tables that the instance lacks, and relations to them, with a notice. Default false. */
  skipMissingTables?: boolean;
  /** Take the declared tables from the config alone, as `apply` would make them. Default false. */
  assumesApplied?: boolean;
  functions?: DeriveFunctions;
}

/** Builds the catalog of the described tables. Relations to a listed table with no description are skipped. */
export function buildCatalog(
  descriptions: readonly TableDescription[],
  config: Config,
  notices: string[] = [],
  { functions = {} }: CatalogOptions = {},
  searches: readonly DescribedSearchIndex[] = [],
  isForAdmin = false,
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
      isForAdmin,
    }),
  );
  const tableNames = descriptions.map(({ name }) => name);
  const indexNames = plans.flatMap(({ indexes }) => indexes.map(({ name }) => name));
  const bases = nameSources(tableNames, indexNames, config, notices);
  const built = new Map<string, BuiltTable>(
    plans.map((plan) => [
      plan.description.name,
      { plan, table: buildTable(plan, bases, !knowsCallers(config)), relations: [] },
    ]),
  );

  const listed = [...(config.tables?.keys() ?? [])];
  for (const from of built.values()) {
    for (const [field, relation] of from.plan.config.relations ?? []) {
      const to = built.get(relation.table);
      if (to) {
        const built = buildRelation(field, relation, from, to);
        from.relations.push(built);
        if (!relation.hidden) from.table.relations.push(built);
      } else if (!listed.includes(relation.table)) {
        const advice = `${suggest(relation.table, listed)} Otherwise add it under "tables".`;
        const path = [...from.plan.path, 'relations', field, 'table'];
        throw config.errorAt(path, `Table ${quote(relation.table)} is not served. ${advice}`);
      }
    }
  }
  const rules = new RuleBuilder(built);
  for (const owner of built.values()) rules.addRules(owner);
  const tables = [...built.values()].map(({ table }) => table);
  // Add the names of a new feature last, so that they cannot take a name that clients already use.
  const names = new LaterNames(tables, config.errorAt, notices);
  const aggregateNames = names.give(tables, {
    kind: 'aggregates of table',
    baseOf: baseOfTable,
    namesOf: aggregateNamesOf,
  });
  const writes = buildMutations(isForAdmin ? { ...config, mutations: new Map() } : config, built, rules, names);
  const live = liveTables(built.values(), names);
  const searchIndexes = buildSearchIndexes(searches, built, names);
  nameEnums(tables, names);
  // The application's code can write any table, and return its payload.
  const payloads = names.give(
    tables.filter((table) => !writes.payloadNames.has(table)),
    {
      kind: 'payload of table',
      baseOf: baseOfTable,
      namesOf: (base) => ({ payload: `${upperFirst(base)}Payload` }),
    },
  );
  let admin: Catalog | undefined;
  return {
    tables,
    missingTables: listed.filter((name) => !built.has(name)),
    searchIndexes,
    aggregateNames,
    mutations: writes.mutations,
    payloadNames: new Map([
      ...writes.payloadNames,
      ...[...payloads].map(([table, { payload }]) => [table, payload] as const),
    ]),
    live,
    receipts: config.settings.idempotency?.table,
    knowsCallers: knowsCallers(config),
    forAdmin: () =>
      (admin ??= buildCatalog(descriptions, withoutRules(config, tables), [], { functions }, searches, true)),
    notices,
  };
}

function columnsSetToNow({ mutations }: Config, table: string): string[] {
  const own = [...mutations.values()].filter(({ create, update }) => (create ?? update) === table);
  return own.flatMap(({ set = new Map() }) => [...set.keys()].filter((column) => set.get(column) === '$now'));
}

export const HOW_TO_TURN_STREAM_ON =
  'Turn it on with "apply" if the table is declared, in the Tablestore console, or with updateTable(name, { stream: { expirationHours: 24 } }).';

function liveTables(built: Iterable<BuiltTable>, names: LaterNames): Catalog['live'] {
  const live = [...built].filter(({ plan }) => plan.config.live);
  for (const { plan, table } of live) {
    const error = (problem: string): Error => plan.errorAt([...plan.path, 'live'], problem);
    const unserved = plan.unserved.get(table.name);
    if (unserved) throw error(`A live table must be served as a connection. This table is not, because ${unserved}.`);
    if (!table.isRoot)
      throw error(
        'A table with "root: false" is only reached by relations, so it cannot be live. Remove "live" or "root".',
      );
    if (!plan.description.stream)
      throw error(`The stream of table ${quote(table.name)} is off. ${HOW_TO_TURN_STREAM_ON}`);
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
