import type { TablestoreClient } from '../../src/client/index.js';
import { repeat, times } from '../../test/server/shop.js';

export interface Scenario {
  title: string;
  requests: number;
  query: string;
  variables?: object;
  /** For variables that only a gateway can make. */
  variablesFrom?: { query: string; take(data: { wide: { nodes: { id: string }[] } }): object };
  /** The clients take the head of their answer and no more. */
  stopsReading?: boolean;
  /** What at least one request must get: "whole", or the limit that refuses it. */
  expects: string;
}

const MEASURES = times(120, (at) => `m${at}`);

export const CONFIG = {
  tables: {
    readings: { columns: { sensor: 'integer', ...Object.fromEntries(MEASURES.map((name) => [name, 'double'])) } },
    pages: { columns: { body: 'string' } },
    docs: { columns: { kind: 'string', body: 'string' } },
    wide: {
      wide: true,
      relations: { page: { table: 'pages', on: { n: 'n' } } },
      columns: { json: { type: 'string', as: 'JSON' } },
    },
  },
};

export async function seedHeavyTables(client: TablestoreClient): Promise<void> {
  const fill = async (definition: { name: string }, rows: number, columns: object): Promise<void> => {
    await client.createTable({ key: [{ name: 'n', type: 'INTEGER' }], ...definition });
    await client.batchWriteRow(
      definition.name,
      times(rows, (n) => ({ key: { n: BigInt(n) }, columns })),
    );
  };
  const indexed = { columns: [{ name: 'kind', type: 'STRING' }], indexes: [{ name: 'docs_by_kind', key: ['kind'] }] };
  await fill({ name: 'pages' }, 1000, { body: 'x'.repeat(10_000) });
  await fill({ name: 'docs', ...indexed }, 400, { kind: 'a', body: 'x'.repeat(300_000) });
  await fill({ name: 'wide' }, 1000, Object.fromEntries(times(10, (at) => [`c${at}`, BigInt(at)])));
  await client.putRow('wide', { key: { n: 1000n }, columns: { json: JSON.stringify(times(600_000, () => [])) } });
  await client.putRow('wide', {
    key: { n: 1001n },
    columns: Object.fromEntries(times(1000, (at) => [`c${at}`, true])),
  });
  // The table is long enough to be scanned in several parts at once, and each part meets all 1,000 sensors.
  const readings = times(40_000, (n) => ({
    key: { n: BigInt(n) },
    columns: { sensor: BigInt(n % 1000), [`m${n % MEASURES.length}`]: n / 7 },
  }));
  await client.createTable({ name: 'readings', key: [{ name: 'n', type: 'INTEGER' }] });
  await client.batchWriteRow('readings', readings);
}

const aliases = (count: number, field: string): string => repeat(count, (at) => `a${at}: ${field}`);
const LARGE_PAGE = '{ pages(first: 1000) { nodes { body } } }';
const named = (rows: number): Pick<Scenario, 'query' | 'variables'> => ({
  query: `query ($names: [String!]) { wide(first: ${rows}) { nodes { cells(columns: $names) { value } } } }`,
  variables: { names: times(25_000, (at) => `c${at}`) },
});

function groupsOf(columns: number): string {
  const fields = MEASURES.slice(0, columns).join(' ');
  const statistics = ['sum', 'avg', 'min', 'max'].map((name) => `${name} { ${fields} }`);
  return `{ readings { groups(by: sensor) { key ${statistics.join(' ')} } } }`;
}

export const SCENARIOS: Record<string, Scenario> = {
  pages: { title: '400 pages of 10 MB', requests: 400, query: LARGE_PAGE, expects: 'whole' },
  unread: {
    title: '120 clients that stop reading 10 MB',
    requests: 120,
    query: LARGE_PAGE,
    stopsReading: true,
    expects: 'cut off',
  },
  index: {
    title: '20 index pages over rows of 300 KB',
    requests: 20,
    query: '{ docsByKind(first: 1000) { nodes { body } } }',
    expects: 'whole',
  },
  copies: {
    title: '100 answers of 30 MB, each from one row',
    requests: 100,
    query: `{ docsByKey(n: 0) { ${aliases(100, 'body')} } }`,
    expects: 'whole',
  },
  values: {
    title: '20 answers of 500,000 values',
    requests: 20,
    query: `{ wide(first: 1000) { nodes { ${aliases(500, 'n')} } } }`,
    expects: 'whole',
  },
  related: {
    title: 'The same, in a relation',
    requests: 20,
    query: `{ wide(first: 1000) { nodes { page { ${aliases(500, 'n')} } } } }`,
    expects: 'whole',
  },
  ids: {
    title: 'The same, by ids',
    requests: 20,
    query: `query ($ids: [ID!]!) { nodes(ids: $ids) { ... on WideRow { ${aliases(500, 'n')} } } }`,
    variablesFrom: {
      query: '{ wide(first: 1000) { nodes { id } } }',
      take: (data) => ({ ids: data.wide.nodes.map(({ id }) => id) }),
    },
    expects: 'whole',
  },
  wideRow: {
    title: 'The same, from the 1,000 cells of one row',
    requests: 20,
    query: `{ wideByKey(n: 1001) { ${aliases(240, 'cells { value }')} } }`,
    expects: 'whole',
  },
  cells: {
    title: '20 times 400 aliases of `cells` over 1,000 rows',
    requests: 20,
    query: `{ wide(first: 1000) { nodes { ${aliases(400, 'cells { value }')} } } }`,
    expects: 'values',
  },
  fewerCells: {
    title: 'The same with 100 aliases',
    requests: 20,
    query: `{ wide(first: 1000) { nodes { ${aliases(100, 'cells { value }')} } } }`,
    expects: 'values',
  },
  json: {
    title: '20 times 17 aliases of a JSON cell of 1.8 MB',
    requests: 20,
    query: `{ wideByKey(n: 1000) { ${aliases(17, 'json')} } }`,
    expects: 'values',
  },
  names: { title: '20 times 25,000 names in `cells`, over 10 rows', requests: 20, ...named(10), expects: 'whole' },
  moreNames: { title: 'The same over 1,000 rows', requests: 20, ...named(1000), expects: 'values' },
  groups: {
    title: '100 times 1,000 groups, with four statistics of 20 columns',
    requests: 100,
    query: groupsOf(20),
    expects: 'whole',
  },
  wideGroups: {
    title: '8 times 1,000 groups, with four statistics of 120 columns',
    requests: 8,
    query: groupsOf(120),
    expects: 'whole',
  },
};
