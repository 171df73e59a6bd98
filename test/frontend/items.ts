import { startGateway, startInstance } from '../support/stack.js';

const COUNT = 60;
/** Far apart, with long stretches before the first and after the last, so that a tight budget stops on empty pages. */
export const RARE = [14, 15, 16, 17, 31, 46];
export const ALL = Array.from({ length: COUNT }, (_, at) => at + 1);
export const EARLY = Date.parse('2025-01-01T00:00:00Z');
export const LATE = Date.parse('2025-02-01T00:00:00Z');

const tables = {
  groups: { columns: { title: 'string' }, relations: { items: { table: 'items', on: { g: 'g' } } } },
  items: { columns: { n: { type: 'integer', as: 'Int' }, tag: 'string', note: 'string' } },
};

/** Groups a and b hold items 1 to 60. An item's tag was "old" at first, and the odd ones came later. */
export async function startItems() {
  const instance = await startInstance();
  const { client } = instance;
  const g = { name: 'g', type: 'STRING' };
  await client.createTable({ name: 'groups', key: [g] });
  await client.createTable({
    name: 'items',
    key: [g, { name: 'n', type: 'INTEGER' }],
    maxVersions: 2,
    maxVersionDeviationSeconds: 2 ** 31,
  });
  const put = (group, n) => ({
    key: { g: group, n: BigInt(n) },
    columns: {
      // A filter on this costs a capacity unit for each row.
      note: (RARE.includes(n) ? 'rare' : 'common').padEnd(4000),
      tag: [
        ...(n % 2 === 0 ? [{ value: 'old', timestamp: EARLY }] : []),
        { value: RARE.includes(n) ? 'rare' : 'common', timestamp: LATE },
      ],
    },
  });
  for (const group of ['a', 'b']) {
    await client.batchWriteRow('groups', [{ key: { g: group }, columns: { title: group } }]);
    await client.batchWriteRow(
      'items',
      ALL.map((n) => put(group, n)),
    );
  }
  const roomy = await startGateway(instance, { config: { tables } });
  const tight = await startGateway(instance, { config: { tables, limits: { capacityUnits: 2 } } });
  return {
    roomy,
    tight,
    instance,
    add: (group, numbers) =>
      client.batchWriteRow(
        'items',
        numbers.map((n) => put(group, n)),
      ),
    async close() {
      await Promise.all([roomy.close(), tight.close()]);
      await instance.close();
    },
  };
}

export const VARIABLES = {
  first: 'Int',
  after: 'String',
  last: 'Int',
  before: 'String',
  key: 'ItemsKeyCondition',
  range: 'ItemsKeyRange',
  filter: 'ItemsFilter',
  direction: 'Direction',
  merge: 'Boolean',
  timeRange: 'TimeRange',
};
const eachVariable = (write) => Object.entries(VARIABLES).map(write).join(', ');
export const DEFINITIONS = eachVariable(([name, type]) => `$${name}: ${type}`);
export const ARGUMENTS = eachVariable(([name]) => `${name}: $${name}`);
export const SELECTION = `{
  edges { cursor node { id g n tag } }
  nodes { id g n tag }
  pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
  cost { budgetExhausted }
}`;

export const FIGURES = 'totalCount few: totalCount(max: 3) aggregate { max { n } } groups(by: tag) { key sum { n } }';

/** Under the tight budget, this reads its one row, and each of its figures fails. */
export const ALIASED = `items(first: 1, filter: { note: { contains: "o" } }) {
  nodes { id n } total: totalCount stats: aggregate { count } byTag: groups(by: tag) { key }
}`;
export const WITHOUT_FIGURES = { nodes: [{ n: 1 }], total: null, stats: null, byTag: null };

/** The same list as a root field and as a relation. */
export const QUERIES = {
  root: `query Root(${DEFINITIONS}) { items(${ARGUMENTS}) ${SELECTION} }`,
  figures: `query Figures(${DEFINITIONS}) { items(${ARGUMENTS}) ${SELECTION.replace('{', `{ ${FIGURES}`)} }`,
  relation: `query Relation(${DEFINITIONS}) { groupsByKey(g: "a") { id items(${ARGUMENTS}) ${SELECTION} } }`,
};
export const FIELDS = { Query: ['items'], GroupsRow: ['items'] };
export const connectionOf = (data) => (data.groupsByKey ?? data).items;
export const numbersOf = (connection) => connection.nodes.map(({ n }) => n);

/** The variables that fetch the next page on one side of a list. */
export function continuation({ pageInfo }, side, size) {
  return side === 'end'
    ? { first: size, after: pageInfo.endCursor, last: null, before: null }
    : { first: null, after: null, last: size, before: pageInfo.startCursor };
}
