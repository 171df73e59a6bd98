import { type Difference, differencesOf, type Instance } from '../../catalog/difference.js';
import { describeSearchIndexesOf, describeTables, listTables } from '../../catalog/load-catalog.js';
import type { Transport } from '../../client/transport/transport.js';
import type { Config } from '../../config/config.js';
import type { DeclaredTable } from '../../config/declared-tables.js';
import { quote } from '../../config/wording.js';

/** What `apply` would do. Every text is a sentence for a person to read. */
export interface Plan {
  /** In the order in which they are made. One that `losesData` needs `allowDataLoss`. */
  readonly changes: readonly { readonly table: string; readonly text: string; readonly losesData: boolean }[];
  /** What the service cannot do, each with the way round. If there is any, `apply` changes nothing. */
  readonly refusals: readonly string[];
  /** The indexes that exist, but that are still loading rows. `apply` waits for them. */
  readonly loading: readonly string[];
  /** What `apply` leaves alone: whatever the instance has and the config lacks, and whatever cannot be checked. */
  readonly notes: readonly string[];
}

/** Describes the whole instance, because the names and the number of all its tables limit what can be created. */
export async function makePlan(transport: Transport, config: Config): Promise<Plan & { differences: Difference[] }> {
  const tables = await describeTables(transport, await listTables(transport));
  const searches = [];
  for (const { name } of tables) {
    if (config.declared.some((table) => table.name === name))
      searches.push(...(await describeSearchIndexesOf(transport, name)));
  }
  const instance = { tables, searches };
  const differences = differencesOf(config.declared, instance);
  const ofKind = (wanted: Difference['kind']): Difference[] => differences.filter(({ kind }) => kind === wanted);
  const isKnown = (name: string): boolean =>
    config.tables?.has(name) || config.declared.some((one) => one.name === name);
  return {
    differences,
    changes: ofKind('change').map(({ table, text, losesData = false }) => ({ table, text, losesData })),
    refusals: ofKind('impossible').map(({ path, text }) => config.errorAt(path, text).message),
    loading: ofKind('loading').map(({ text }) => text),
    notes: [
      ...ofKind('lacking').map(({ text }) => text),
      ...config.declared.flatMap((table) => notesOn(table, instance, config)),
      ...tables
        .filter(({ name }) => !isKnown(name))
        .map(({ name }) => extra(`Table ${quote(name)}`, `deleteTable(${quote(name)})`)),
    ],
  };
}

const extra = (what: string, call: string): string =>
  `${what} is not in the config. To drop it, use the console or the client's ${call}.`;

function notesOn(wanted: DeclaredTable, { tables, searches }: Instance, config: Config): string[] {
  const actual = tables.find(({ name }) => name === wanted.name);
  if (!actual) return [];
  const table = quote(wanted.name);
  const { indexes, search = [] } = config.tables?.get(wanted.name) ?? {};
  const isExtra = ({ name }: { name: string }): boolean => !indexes?.has(name) && !search.includes(name);
  const noteOn = (kind: string, method: string, items: readonly { name: string }[]): string[] =>
    items.map(({ name }) => extra(`${kind} ${quote(name)} of table ${table}`, `${method}(${table}, ${quote(name)})`));
  return [
    ...noteOn('Index', 'dropIndex', actual.indexes.filter(isExtra)),
    ...noteOn('Search index', 'deleteSearchIndex', searches.filter((one) => one.table === wanted.name).filter(isExtra)),
    ...noteOn(
      'Defined column',
      'deleteDefinedColumn',
      actual.columns.filter(({ name }) => !wanted.types.has(name)),
    ),
    ...(wanted.localTransactions === undefined
      ? []
      : [
          `"transactions" of table ${table} is unchecked. The service does not show it, and only a support ticket changes it.`,
        ]),
  ];
}
