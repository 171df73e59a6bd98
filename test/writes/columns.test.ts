import { readFileSync } from 'node:fs';
import { printType } from 'graphql';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { Random } from '../../src/cli/sample/random.js';
import { outcomeOf, table } from '../access/support.js';
import { columns, serveForTest, times } from '../graph/support.js';
import { codesOf } from '../server/shop.js';
import { AUTH, MODES, startTables, startWriting } from './harness.js';

const page = readFileSync(new URL('../../docs/config.md', import.meta.url), 'utf8');
const SHOWN = parse(/### Values\n\n```yaml\n([^`]*)```/.exec(page)[1]).columns;
const COLUMNS = { ...SHOWN, sizes: { as: ['Int'] }, summary: { type: 'string', deprecated: 'Use title.' } };
const ISSUES = table('issues', { n: 'STRING' }, [], {
  columns: columns({ status: 'STRING', stage: 'INTEGER' }),
  indexes: [{ name: 'by_stage', key: ['stage'] }],
});
const configOf = (issues = {}, mutations = {}) => ({
  auth: AUTH,
  tables: { issues: { columns: COLUMNS, access: 'public', write: 'public', ...issues } },
  mutations,
});

async function open(issues, mutations, options) {
  const app = await startWriting([ISSUES], configOf(issues, mutations), options);
  const write = async (field) => outcomeOf(await app.query(`mutation { ${field} { node { stock } } }`));
  return {
    ...app,
    write,
    create: (n, input = '') => write(`createIssues(input: { n: "${n}", title: "t", ${input} })`),
    list: async (field, fields = 'n') => outcomeOf(await app.query(`{ ${field} { nodes { ${fields} } } }`)),
  };
}

it('shows what the columns mean in the schema, and leaves out versions where there is no history', async () => {
  const { schema } = (await open()).gateway;
  const fieldsOf = (name) => printType(schema.getType(name)).replace(/""".*?"""/gs, '');
  for (const line of [
    'title: String!',
    'status: IssuesStatus\n',
    'labels: [String!]\n',
    '@deprecated(reason: "Use title.")',
  ])
    for (const name of ['IssuesRow', 'CreateIssuesInput']) expect(fieldsOf(name)).toContain(line);
  expect(fieldsOf('UpdateIssuesInput')).toContain('title: String\n');
  expect(Object.keys(schema.getType('StringListComparison').getFields())).toEqual(['has', 'isNull']);
  expect(fieldsOf('Query') + fieldsOf('IssuesRow')).not.toMatch(/timeRange|maxVersions/);

  for (const issues of [
    { history: true },
    { write: undefined, columns: { title: { ...SHOWN.title, access: 'signedIn' } } },
  ]) {
    const { type } = (await open(issues)).gateway.schema.getType('IssuesRow').getFields().title;
    expect(`${type}`).toBe('String');
  }
});

it('stores defaults, the stored values of enums, and lists as JSON text', async () => {
  const { create, list, rowsOf } = await open();
  await create('a', 'stage: DONE, labels: ["bug", "ü"], sizes: [1, 2]');
  await create('b', 'status: closed, stage: IN_PROGRESS, labels: ["bugs"]');
  await create('c', 'status: null');
  expect(await rowsOf('issues')).toEqual([
    { n: 'a', title: 't', status: 'open', stage: 2n, labels: '["bug","ü"]', sizes: '[1,2]' },
    { n: 'b', title: 't', status: 'closed', stage: 1n, labels: '["bugs"]' },
    { n: 'c', title: 't' },
  ]);
  expect(await list('issues(first: 1)', 'status stage labels')).toEqual(['open DONE bug,ü']);
  expect(await list('byStage(key: { stage: { in: [DONE] } })')).toEqual(['a']);
  for (const [filter, rows] of [
    ['stage: { neq: DONE }', ['b']],
    ['labels: { has: "bug" }', ['a']],
    ['not: { sizes: { has: 2 } }', ['b', 'c']],
    ['labels: { isNull: true }', ['c']],
  ]) {
    expect(await list(`issues(filter: { ${filter} })`), filter).toEqual(rows);
  }
});

it('finds the items of lists and the values of enums in a search, and groups by their names', async () => {
  const app = await open();
  await app.create('a', 'stage: DONE, labels: ["bug"], sizes: [1, 2]');
  await app.create('b', 'stage: IN_PROGRESS, labels: ["bugs"], sizes: [3]');
  const fieldSchemas = [
    { fieldName: 'stage', fieldType: 'LONG' },
    { fieldName: 'labels', fieldType: 'KEYWORD', isArray: true },
    { fieldName: 'sizes', fieldType: 'LONG', isArray: true },
  ].map((field) => ({ ...field, index: true, store: true, sortAndAgg: true }));
  await app.client.createSearchIndex('issues', { name: 'found', fieldSchemas });
  const { query } = await serveForTest(app, { config: configOf({ search: ['found'] }) });
  for (const filter of ['labels: { has: "bug" }', 'sizes: { has: 2 }', 'stage: { eq: DONE }'])
    expect(outcomeOf(await query(`{ found(filter: { ${filter} }) { nodes { n } } }`)), filter).toEqual(['a']);
  for (const field of ['found', 'issues'])
    expect(outcomeOf(await query(`{ ${field} { groups(by: stage) { key } } }`)).groups).toEqual([
      { key: 'IN_PROGRESS' },
      { key: 'DONE' },
    ]);
});

it.each([
  ['title: ""', 'from 1 to 200 characters, but has 0'],
  [`title: "${'😀'.repeat(201)}"`, 'but has 201'],
  ['title: null', '"title" is required'],
  ['stock: -1', '"stock" must be at least 0'],
  [`labels: ${JSON.stringify(times(11, String))}`, 'at most 10 items'],
])('refuses the input %s, and writes nothing', async (input, message) => {
  const { create, query, takeCalls } = await open();
  await create('a');
  takeCalls();
  const { errors } = await query(`mutation { updateIssues(key: { n: "a" }, input: { ${input} }) { id } }`);
  expect(errors).toMatchObject([{ message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } }]);
  expect(takeCalls()).toEqual([]);
});

it('holds the values that a claim gives to the same rules', async () => {
  const claimed = { create: 'issues', access: { claim: 'title', column: 'title' }, set: { status: '$claims.status' } };
  const { as } = await open({}, { claimed });
  const codes = async (claims) => codesOf(await as(claims)('mutation { claimed(input: { n: "a" }) { id } }'));
  expect(await codes({ title: 't', status: 'lost' })).toEqual(['BAD_USER_INPUT']);
  expect(await codes({ title: 't'.repeat(201), status: 'open' })).toEqual(['BAD_USER_INPUT']);
  expect(await codes({ title: 't', status: 'open' })).toEqual([]);
});

it("reports other writers' cells that do not fit", async () => {
  const { client, query } = await open();
  await client.putRow('issues', { key: { n: 'a' }, columns: { status: 'lost', labels: '{"a":1}', sizes: '[1.5]' } });
  const answer = await query('{ issuesByKey(n: "a") { status labels sizes } }');
  expect(answer.data.issuesByKey).toEqual({ status: null, labels: null, sizes: null });
  expect(answer.errors.map(({ extensions }) => extensions.code)).toEqual(times(3, () => 'COLUMN_TYPE_MISMATCH'));
  expect(outcomeOf(await query('{ issuesByKey(n: "a") { title } }'))).toBe('COLUMN_TYPE_MISMATCH');
});

describe('an increment', () => {
  it.each(MODES)('never takes a column past its bounds, on the %s server', async (_, awkward) => {
    const stock = { ...SHOWN.stock, max: 20 };
    const { create, write, rowsOf } = await open({ columns: { ...COLUMNS, stock } }, {}, { awkward });
    await create('a');
    const random = new Random(1);
    const add = (amount) => write(`updateIssues(key: { n: "a" }, increment: { stock: ${amount} })`);
    expect(await add(-1)).toBe('CONDITION_FAILED');
    const amounts = times(80, () => random.between(-12, 12));
    const outcomes = await Promise.all(amounts.map(add));
    const sums = outcomes.flatMap(({ node }) => node?.stock ?? []);
    expect([Math.min(...sums) >= 0, Math.max(...sums) <= 20, outcomes.includes('CONDITION_FAILED')]).toEqual([
      true,
      true,
      true,
    ]);
    const total = amounts.reduce((sum, amount, at) => sum + (outcomes[at].node ? amount : 0), 0);
    expect((await rowsOf('issues'))[0].stock).toBe(BigInt(total));
    expect(await write('updateIssues(key: { n: "none" }, increment: { stock: 1 })')).toBe('NOT_FOUND');
  });

  it('stays within the 32 bits of an Int, and makes no row by an upsert that is out of bounds', async () => {
    const take = { update: 'issues', access: 'public', upsert: true, set: { title: 't' }, increment: { stock: -1 } };
    const { create, write, rowsOf } = await open({}, { take });
    expect([await write('take(key: { n: "a" })'), await rowsOf('issues')]).toEqual(['CONDITION_FAILED', []]);
    await create('a', `stock: ${2 ** 31 - 2}`);
    const add = () => write('updateIssues(key: { n: "a" }, increment: { stock: 1 })');
    expect([await add(), await add()]).toEqual([{ node: { stock: 2 ** 31 - 1 } }, 'CONDITION_FAILED']);
  });

  it('of an amount that the caller chooses needs the right to read a bounded column', async () => {
    const add = { update: 'issues', access: 'public', increment: { stock: 1 } };
    const { create, write } = await open({ access: { claim: 'sub' } }, { add });
    await create('a');
    expect(await write('updateIssues(key: { n: "a" }, increment: { stock: 1 })')).toBe('UNAUTHENTICATED');
    expect(await write('add(key: { n: "a" })')).toEqual({ node: null });
  });
});

it.each([
  [{ stock: { as: 'Int', minLength: 1 } }, {}, 'stock.minLength: This key is only for a string'],
  [{ stock: { as: 'Int', min: 0.5 } }, {}, 'Write a whole number'],
  [{ stock: { as: 'Int', min: 2, max: 1 } }, {}, 'Swap them'],
  [{ stock: { as: 'Int', min: 1, default: 0 } }, {}, 'stock.default: "stock" must be at least 1'],
  [{ status: { enum: ['in progress'] } }, {}, 'Write a mapping, such as { NAME: "in progress" }'],
  [{ status: { enum: { OPEN: 'open' }, default: 'OPEN' } }, {}, 'Did you mean "open"?'],
  [{ status: { enum: ['a', 'a'] } }, {}, 'listed twice'],
  [{ labels: { as: ['Boolean'] } }, {}, 'labels.as'],
  [{ stage: { as: ['Int'] } }, {}, 'A list is for string columns'],
  [{ title: { ...SHOWN.title, readOnly: true } }, {}, 'would leave out the required column "title"'],
  [{}, { m: { update: 'issues', access: 'public', upsert: true, input: ['stock'] } }, 'This upsert would leave out'],
  [{}, { m: { update: 'issues', access: 'public', set: { title: null } } }, '"title" is required'],
  [{}, { m: { delete: 'issues', access: 'public', if: { stage: { eq: 3 } } } }, 'is not a stored value of "stage"'],
])('stops start-up at %j %j', async (changed, mutations, message) => {
  const config = configOf({ columns: { ...COLUMNS, ...changed }, write: { create: 'public' } }, mutations);
  await expect(serveForTest(await startTables([ISSUES]), { config })).rejects.toThrow(message);
});
