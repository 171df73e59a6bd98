import TableStore from 'tablestore';
import { describe, expect, it } from 'vitest';
import { codesOf, numbers } from '../paging/harness.js';
import { bearer, JWT } from '../server/shop.js';
import { officialSdk } from '../support/official-sdk.js';
import { catchUp, plainField, textField, vectorField } from '../support/search.js';
import { start } from './support.js';

const columns = { v: { as: ['Float'] }, owner: 'string', note: 'string' };
const fieldsWith = (metric) => [vectorField('v', 2, metric), plainField('owner', 'STRING'), textField('note')];
const fields = fieldsWith('VM_EUCLIDEAN');
/** Row n lies at distance n from the origin. Every tenth is Ann's. */
const line = {
  count: 150,
  of: (n) => ({ v: `[${n},0]`, owner: n % 10 ? 'bob' : 'ann', note: n % 20 ? 'tea' : 'green tea' }),
};
const NEAR = 'nearest: { field: v, vector: [0, 0] }';

describe('nearest', () => {
  it.each([
    ['VM_EUCLIDEAN', [2, 3, 1]],
    ['VM_COSINE', [1, 2, 3]],
    ['VM_DOT_PRODUCT', [1, 3, 2]],
  ])('gives the best rows first under %s, and leaves out cells that are no such vector', async (metric, expected) => {
    const rows = ['[9,0]', '[0.5,0.1]', '[1,1]', '[1,0,0]', '["1",0]', 'text', 7n].map((v) => ({ v }));
    const { ask } = await start({ rows: [...rows, {}], fields: fieldsWith(metric), table: { columns } });
    const { page } = await ask('nearest: { field: v, vector: [1, 0] }', 'edges { score node { n } }');
    expect(page.edges.map(({ node }) => Number(node.n))).toEqual(expected);
    const scores = page.edges.map(({ score }) => score);
    expect(scores).toEqual([...new Set(scores)].sort((a, b) => b - a));
  });

  it('is one page, which takes one call and pays for no further row', async () => {
    const { ask, ns } = await start({ rows: line, fields, table: { columns } });
    const { page } = await ask(
      `${NEAR}, first: 3`,
      'nodes { n } pageInfo { hasNextPage } cost { calls capacityUnits }',
    );
    expect(page).toEqual({
      nodes: [{ n: '1' }, { n: '2' }, { n: '3' }],
      pageInfo: { hasNextPage: false },
      cost: { calls: 1, capacityUnits: 3 },
    });
    expect([await ns(`${NEAR}, first: 0`), await ns(`${NEAR}, first: 1000`)]).toEqual([[], numbers(1, 150)]);
  });

  it('applies the rules, the filter and the text before it chooses the neighbours', async () => {
    const table = { columns, access: { claim: 'sub', column: 'owner' } };
    const { ns } = await start({ rows: line, fields, table, config: { auth: { jwt: JWT } } });
    const [ann, bob] = [await bearer({ sub: 'ann' }), await bearer({ sub: 'bob' })];
    expect(await ns(`${NEAR}, first: 3`, ann)).toEqual([10, 20, 30]);
    expect(await ns(`${NEAR}, first: 3, text: "green"`, ann)).toEqual([20, 40, 60]);
    expect(await ns(`${NEAR}, first: 3, filter: { note: { phrase: "green tea" } }`, ann)).toEqual([20, 40, 60]);
    expect(await ns(`${NEAR}, first: 3, text: "green"`, bob)).toEqual([]);
  });

  it('fills its page through short answers, and past rows that the index still holds', async () => {
    const { ask, client } = await start({ rows: line, fields, table: { columns }, awkward: 3 });
    await catchUp(client, 't');
    await client.deleteRow('t', { key: { p: 'a', n: 2n } });
    for (const _ of numbers(1, 8)) {
      const { page } = await ask(`${NEAR}, first: 4`, 'nodes { v }');
      expect(page.nodes.map(({ v }) => v[0])).toEqual([1, 3, 4, 5]);
    }
  });

  it('needs a column that the caller may read, and does not offer a hidden one', async () => {
    const withVector = (own) => ({ columns: { ...columns, v: { ...columns.v, ...own } }, access: 'public' });
    const table = withVector({ access: { claim: 'sub', column: 'owner' } });
    const { ask, ns, serve } = await start({ rows: line, fields, table, config: { auth: { jwt: JWT } } });
    const ann = await bearer({ sub: 'ann' });
    expect((await ask(NEAR, 'nodes { n }', ann)).codes).toEqual(['FORBIDDEN']);
    expect(await ns(`${NEAR}, first: 1, filter: { owner: { eq: "ann" } }`, ann)).toEqual([10]);
    const { schema } = (await serve(withVector({ hidden: true }))).gateway;
    expect(
      schema
        .getQueryType()
        .getFields()
        .tSearch.args.map(({ name }) => name),
    ).not.toContain('nearest');
  });

  it('works through db, as words do', async () => {
    const extend = ({ builder }) =>
      builder.queryField('found', (t) =>
        t.stringList({
          async resolve(_, __, { db }) {
            const args = { nearest: { field: 'v', vector: [41, 0] }, text: 'green milk', words: 'ANY' };
            const found = [];
            for await (const { n } of db.tSearch.list({ ...args, first: 2 })) found.push(`${n}`);
            return [...found, await db.tSearch.count(args).catch(({ code }) => code)];
          },
        }),
      );
    const { gateway } = await start({ rows: line, fields, table: { columns }, extend });
    expect((await gateway.query('{ found }')).data).toEqual({ found: ['40', '60', 'BAD_USER_INPUT'] });
  });

  it('sends the bytes that the official SDK sends', async () => {
    const { ns, instance, client } = await start({ rows: line, fields, table: { columns } });
    const sdk = officialSdk(instance.local);
    const { QueryType, SortOrder, FieldType, VectorDataType, VectorMetricType } = TableStore;
    instance.takeReads();
    await ns('nearest: { field: v, vector: [0.1, -2e-7] }, filter: { owner: { eq: "ann" } }, first: 5');
    const filter = { queryType: QueryType.TERM_QUERY, query: { fieldName: 'owner', term: 'ann' } };
    const { rows } = await sdk.search({
      tableName: 't',
      indexName: 't_search',
      columnToGet: { returnType: TableStore.ColumnReturnType.RETURN_NONE },
      searchQuery: {
        limit: 5,
        query: {
          queryType: QueryType.KNN_VECTOR_QUERY,
          query: { fieldName: 'v', topK: 15, float32QueryVector: [0.1, -2e-7], filter },
        },
        sort: {
          sorters: [
            { scoreSort: { order: SortOrder.SORT_ORDER_DESC } },
            { primaryKeySort: { order: SortOrder.SORT_ORDER_ASC } },
          ],
        },
      },
    });
    expect(rows.map(({ primaryKey }) => Number(primaryKey[1].value))).toEqual([10, 20, 30, 40, 50]);
    const [ours, theirs] = instance.takeReads().map(({ request }) => request.searchQuery.toString('hex'));
    // The SDK always ends with `get_total_count: false`, which is also the default.
    expect(`${ours}4000`).toBe(theirs);

    const vectorOptions = {
      dataType: VectorDataType.VD_FLOAT_32,
      dimension: 2,
      metricType: VectorMetricType.VM_EUCLIDEAN,
    };
    const fieldSchemas = [{ fieldName: 'v', fieldType: FieldType.VECTOR, vectorOptions }];
    await sdk.createSearchIndex({ tableName: 't', indexName: 'own', schema: { fieldSchemas } });
    expect((await client.describeSearchIndex('t', 'own')).fieldSchemas).toMatchObject([fields[0]]);
  });
});

describe('misuse of nearest', () => {
  it('is refused with its cause, before any call', async () => {
    const config = { limits: { pageSize: 2000 } };
    const { ask, instance } = await start({ rows: line, fields: fieldsWith('VM_COSINE'), table: { columns }, config });
    const near = (vector) => `nearest: { field: v, vector: [${vector}] }`;
    const { endCursor } = (await ask(near('1, 0'), 'pageInfo { endCursor }')).page.pageInfo;
    instance.takeReads();
    for (const [args, cause, selection = 'nodes { n }', code = 'BAD_USER_INPUT'] of [
      [near('1'), 'must have 2 numbers, but has 1'],
      [near(''), 'but has 0'],
      [near('1e39, 0'), 'does not fit 32 bits'],
      [near('0, 1e-60'), 'only zeros'],
      [`${near('1, 0')}, after: "${endCursor}"`, '"after"'],
      [`${near('1, 0')}, before: "${endCursor}"`, '"before"'],
      [`${near('1, 0')}, last: 1`, '"last"'],
      [`${near('1, 0')}, offset: 1`, '"offset"'],
      [`${near('1, 0')}, orderBy: { field: owner }`, '"orderBy"'],
      [near('1, 0'), 'counts', 'totalCount'],
      [near('1, 0'), 'groups', 'groups(by: owner) { count }'],
      [`${near('1, 0')}, first: 1001`, 'limit of 1000', undefined, 'LIMIT_EXCEEDED'],
      [`after: "${endCursor}"`, 'another order', undefined, 'BAD_CURSOR'],
    ]) {
      const { codes, errors } = await ask(args, selection);
      expect([codes, errors[0].message], args).toEqual([[code], expect.stringContaining(cause)]);
    }
    expect(instance.takeReads()).toEqual([]);
  });

  it('is an error, and no short page, if the budget runs out', async () => {
    const { ask } = await start({ rows: line, fields, table: { columns }, config: { limits: { capacityUnits: 20 } } });
    expect((await ask(`${NEAR}, first: 100`, 'nodes { note }')).codes).toEqual(['BUDGET_EXHAUSTED']);
  });

  it('includes writing a vector of another length, which the index would leave out', async () => {
    const { gateway, ns, serve } = await start({ rows: [{}], fields, table: { columns, write: 'public' } });
    const create = (v) => gateway.query(`mutation { createT(input: { p: "a", n: 2, v: [${v}] }) { node { v } } }`);
    const refused = await create('1, 2, 3');
    expect([codesOf(refused), refused.errors[0].message]).toEqual([
      ['BAD_USER_INPUT'],
      '"v" must have exactly 2 items, but has 3.',
    ]);
    expect((await create('1, 2')).data).toEqual({ createT: { node: { v: [1, 2] } } });
    expect(await ns(NEAR)).toEqual([2]);
    await expect(serve({ columns: { v: { ...columns.v, maxLength: 1 } } })).rejects.toThrow('lists of 2 numbers');
  });
});
