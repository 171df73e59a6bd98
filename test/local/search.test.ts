import TableStore from 'tablestore';
import { describe, expect, it } from 'vitest';
import { TablestoreClient } from '../../src/client/index.js';
import { officialSdk } from '../support/official-sdk.js';
import { vectorField } from '../support/search.js';
import { keyOf, start, temporaryFolder } from './harness.js';

const PLAIN = { index: true, sortAndAgg: true, store: true };
const FIELDS = [
  { fieldName: 'kind', fieldType: 'KEYWORD', ...PLAIN },
  { fieldName: 'price', fieldType: 'DOUBLE', ...PLAIN },
  { fieldName: 'stock', fieldType: 'LONG', ...PLAIN },
  { fieldName: 'title', fieldType: 'TEXT', indexOptions: 'OFFSETS', enableHighlighting: true },
  { fieldName: 'tags', fieldType: 'KEYWORD', isArray: true },
  { fieldName: 'place', fieldType: 'GEO_POINT' },
  { fieldName: 'made', fieldType: 'DATE', dateFormats: ['epoch_millis'] },
  vectorField('vector', 2, 'VM_EUCLIDEAN'),
  ...[
    ['grams', 'fuzzy', { minChars: 2, maxChars: 3 }],
    ['pieces', 'split', { delimiter: ' & ' }],
    ['words', 'max_word'],
  ].map(([fieldName, analyzer, analyzerParameter]) => ({
    ...{ fieldName, fieldType: 'TEXT', analyzer, analyzerParameter, enableHighlighting: true },
    ...{ isVirtualField: true, sourceFieldNames: ['title'] },
  })),
];
const ROWS = [
  { kind: 'green', price: 30.5, stock: 3n, title: '西湖龙井 Green tea', tags: '["new","gift"]', place: '30.25,120.15' },
  { kind: 'black', price: 12.5, stock: 9n, title: 'Tea, black <tea> & milk', tags: '[]', place: '31.23,121.47' },
  { kind: 'green', price: 7n, title: '茉莉花茶 iphone6', tags: 'gift', place: '91,0', made: 5n },
  {},
];

async function startWithTeas(options) {
  const started = await start(options);
  const client = new TablestoreClient(started.local.clientOptions);
  await client.createTable({ name: 'teas', key: [{ name: 'id', type: 'INTEGER' }] });
  for (const [id, columns] of ROWS.entries()) await client.putRow('teas', { key: { id: BigInt(id) }, columns });
  await client.close();
  await started.client.createSearchIndex('teas', { name: 'ix', fieldSchemas: FIELDS });
  const search = (terms) => started.client.search('teas', 'ix', terms);
  return { ...started, search, ids: async (terms) => idsOf(await search(terms)) };
}

const idsOf = ({ hits }) => hits.map(({ row }) => Number(row.key.id));
const query = (type, fieldName, fields) => ({ type: `${type}_QUERY`, query: { fieldName, ...fields } });
const bool = (lists) => ({ type: 'BOOL_QUERY', query: lists });
const by = (fieldName, fields) => ({ sort: { sorter: [{ fieldSort: { fieldName, ...fields } }] } });
const GREEN = query('TERM', 'kind', { term: 'green' });

describe('a search', () => {
  it('matches by each kind of query, and takes a mistyped cell for none', async () => {
    const { ids } = await startWithTeas();
    for (const [asked, expected] of [
      [GREEN, [0, 2]],
      [query('TERM', 'stock', { term: '9' }), [1]],
      [query('TERMS', 'tags', { terms: ['gift', 'old'] }), [0]],
      [query('RANGE', 'price', { rangeFrom: 0n, rangeTo: 30.5 }), [1]],
      [query('RANGE', 'price', { rangeFrom: 12.5, includeLower: true }), [0, 1]],
      [query('RANGE', 'made', { rangeTo: 6n }), [2]],
      [query('PREFIX', 'title', { prefix: 'gre' }), [0]],
      [query('WILDCARD', 'kind', { value: '*l?c*' }), [1]],
      [query('EXISTS', 'tags'), [0]],
      [query('EXISTS', 'unknown'), []],
      [bool({ mustNotQueries: [GREEN] }), [1, 3]],
      [bool({ filterQueries: [GREEN], shouldQueries: [query('EXISTS', 'stock')] }), [0, 2]],
      [query('MATCH', 'title', { text: 'TEA 茶' }), [0, 1, 2]],
      [query('MATCH', 'title', { text: '井 tea', operator: 'AND' }), [0]],
      [query('MATCH', 'title', { text: 'iphone' }), []],
      [query('MATCH_PHRASE', 'title', { text: 'black tea' }), [1]],
      [query('MATCH_PHRASE', 'title', { text: '井龙' }), []],
      [query('MATCH_PHRASE', 'grams', { text: 'phone' }), [2]],
      [query('TERM', 'pieces', { term: 'milk' }), [1]],
      [query('TERM', 'words', { term: '西湖' }), [0]],
      [query('GEO_DISTANCE', 'place', { centerPoint: '30.26,120.15', distance: 1200 }), [0]],
      [query('GEO_DISTANCE', 'place', { centerPoint: '30.26,120.15', distance: 1000 }), []],
    ]) {
      expect(await ids({ query: asked }), asked.type).toEqual(expected);
    }
  });

  it('sorts, and gives a token with every full page', async () => {
    const { search, ids } = await startWithTeas();
    expect(await ids(by('price', { order: 'SORT_ORDER_DESC' }))).toEqual([0, 1, 2, 3]);
    expect(await ids({ ...by('price', { missingValue: '_first' }), offset: 1 })).toEqual([3, 1, 0]);
    const first = await search({ ...by('kind'), limit: 2 });
    const second = await search({ token: first.nextToken, limit: 2, getTotalCount: true });
    const third = await search({ token: second.nextToken, limit: 2 });
    expect([first, second, third].map(idsOf)).toEqual([[1, 0], [2, 3], []]);
    expect([first.totalCount, second.totalCount, third.nextToken]).toEqual([undefined, 4, undefined]);
  });

  it('returns a mistyped cell only through the table', async () => {
    const { search } = await startWithTeas();
    const columnsOf = async (columns) => (await search({ columns, offset: 2, limit: 1 })).hits[0].row.columns;
    expect(await columnsOf(['kind', 'price'])).toEqual({ kind: 'green' });
    expect(await columnsOf(['price', 'tags'])).toEqual({ price: 7n, tags: 'gift' });
  });

  it('finds the nearest vectors that pass its filter, as JSON or as bytes, and at least `limit` of them', async () => {
    const { client, ids } = await startWithTeas();
    const vectors = ['[3,0]', '[1,0]', Buffer.from(new Float32Array([2, 0]).buffer), Buffer.alloc(7)];
    for (const [id, vector] of vectors.entries())
      await client.updateRow('teas', { key: { id: BigInt(id) }, columns: { vector } });
    const nearest = (fields) => query('KNN_VECTOR', 'vector', { topK: 1, float32QueryVector: [0, 0], ...fields });
    const sort = { sorter: [{ scoreSort: { order: 'SORT_ORDER_DESC' } }] };
    expect(await ids({ query: nearest() })).toEqual([0, 1, 2]);
    expect(await ids({ query: nearest(), sort })).toEqual([1, 2, 0]);
    expect(await ids({ query: nearest({ filter: GREEN }), sort, limit: 1 })).toEqual([2]);
    expect(await ids({ query: bool({ mustQueries: [nearest(), GREEN] }), sort, limit: 1 })).toEqual([]);
    await expect(ids({ query: nearest({ filter: nearest() }) })).rejects.toThrow('cannot have a vector query');
    const bare = { name: 'bare', fieldSchemas: [{ fieldName: 'vector', fieldType: 'VECTOR' }] };
    await expect(client.createSearchIndex('teas', bare)).rejects.toThrow('needs data_type, dimension and metric_type');
  });

  it('counts points, and gives aggregations in any order in awkward mode', async () => {
    const { local } = await startWithTeas({ awkward: 1 });
    const client = new TablestoreClient(local.clientOptions);
    while ((await client.describeSearchIndex('teas', 'ix')).building);
    const aggs = ['AGG_COUNT', 'AGG_DISTINCT_COUNT'].map((type) => ({
      name: type,
      type,
      body: { fieldName: 'place' },
    }));
    const answers = new Set();
    for (let left = 12; left > 0; left--) {
      const page = await client.search('teas', 'ix', { limit: 0, aggs: { aggs } });
      answers.add(page.aggs.map(({ name, aggResult }) => `${name} ${aggResult.value}`).join());
    }
    await client.close();
    expect([...answers].sort()).toEqual(['AGG_COUNT 2,AGG_DISTINCT_COUNT 2', 'AGG_DISTINCT_COUNT 2,AGG_COUNT 2']);
  });

  it.each([
    [{ limit: 101, columns: ['title'] }, 'limit must be less than 100'],
    [{ limit: 1001 }, 'limit must be less than 1000'],
    [{ offset: 99_995 }, 'limit + offset'],
    [{ token: Buffer.from('x') }, 'invalid token'],
    [{ token: Buffer.from('x'), ...by('kind') }, 'with a sort'],
    [by('title'), 'enable_sort_and_agg'],
    [{ query: query('WILDCARD', 'kind', { value: 'x'.repeat(33) }) }, 'longer than 32'],
    [{ query: bool({ shouldQueries: Array(1024).fill(GREEN) }) }, '1024 queries'],
    [{ query: query('TERM', 'unknown', { term: 'x' }) }, 'does not exist'],
    [{ query: query('KNN_VECTOR', 'vector', { topK: 1, float32QueryVector: [1] }) }, 'must have 2 numbers'],
    [{ query: query('KNN_VECTOR', 'vector', { topK: 1001, float32QueryVector: [1, 2] }) }, 'top_k'],
    [{ query: query('TERM', 'vector', { term: 'x' }) }, 'takes only vector queries'],
    [{ query: query('SUFFIX', 'kind', { suffix: 'x' }) }, 'Unsupported query: SUFFIX_QUERY'],
    [{ collapse: { fieldName: 'kind' } }, 'Unsupported search option'],
    [{ highlight: { highlightParameters: [{ fieldName: 'kind' }] } }, 'highlighting is not supported'],
    [
      {
        query: query('MATCH_PHRASE', 'words', { text: 'tea' }),
        highlight: { highlightParameters: [{ fieldName: 'words' }] },
      },
      'highlighting is not supported',
    ],
    [{ aggs: { aggs: [{ name: 'a', type: 'AGG_SUM', body: { fieldName: 'kind' } }] } }, 'allow [long, double]'],
  ])('is refused past the limits: %#', async (terms, message) => {
    const { search } = await startWithTeas();
    await expect(search(terms)).rejects.toMatchObject({ status: 400, message: expect.stringContaining(message) });
  });
});

it('refuses a missing table with one code in some reads, and with another in writes', async () => {
  const { client, call } = await start();
  const row = { tableName: 'other', maxVersions: 1 };
  const range = {
    direction: 'FORWARD',
    inclusiveStartPrimaryKey: keyOf('a', 1n),
    exclusiveEndPrimaryKey: keyOf('b', 1n),
  };
  for (const [send, code, message] of [
    [() => call('GetRow', { ...row, primaryKey: keyOf('a', 1n) })],
    [() => call('GetRange', { ...row, ...range })],
    [() => client.search('other', 'ix', {})],
    [() => client.deleteSearchIndex('other', 'ix')],
    [() => client.deleteTable('other'), 'OTSObjectNotExist', 'Requested table does not exist.'],
    [() => client.putRow('other', { key: { p: 'a' } }), 'OTSObjectNotExist', 'Requested table does not exist.'],
  ]) {
    await expect(send()).rejects.toMatchObject({
      code: code ?? 'OTSParameterInvalid',
      message: message ?? 'Request table not exist',
      notFound: true,
    });
  }
});

describe('a search index', () => {
  it('follows writes, survives a restart, and keeps its table from being deleted', async () => {
    const data = await temporaryFolder();
    const { client, local, ids } = await startWithTeas({ data });
    expect(await ids({ query: GREEN })).toEqual([0, 2]);
    await client.updateRow('teas', { key: { id: 3n }, columns: { kind: 'green' } });
    await client.deleteRow('teas', { key: { id: 0n } });
    expect(await ids({ query: GREEN })).toEqual([2, 3]);
    await local.close();

    const { client: again } = await start({ data });
    expect(await again.describeSearchIndex('teas', 'ix')).toMatchObject({ building: false, timeToLive: -1 });
    expect((await again.describeSearchIndex('teas', 'ix')).fieldSchemas).toEqual(FIELDS);
    expect(idsOf(await again.search('teas', 'ix', { query: GREEN }))).toEqual([2, 3]);
    await expect(again.deleteTable('teas')).rejects.toThrow('cannot be deleted');
    await expect(again.updateTable('teas', { maxVersions: 2 })).rejects.toThrow('max versions 1');
    await again.deleteSearchIndex('teas', 'ix');
    expect(await again.listSearchIndexes('teas')).toEqual([]);
    await expect(again.search('teas', 'ix', {})).rejects.toMatchObject({ code: 'OTSObjectNotExist' });
    await again.deleteTable('teas');
  });

  it('loads, lags, cuts pages short and answers in part in awkward mode', async () => {
    const answers = [];
    const onCall = ({ operation, response }) => operation === 'Search' && answers.push(response);
    const { local } = await startWithTeas({ awkward: 1, onCall });
    const client = new TablestoreClient(local.clientOptions);
    const count = async () => (await client.search('teas', 'ix', { limit: 0, getTotalCount: true })).totalCount;
    expect((await client.describeSearchIndex('teas', 'ix')).building).toBe(true);
    while ((await client.describeSearchIndex('teas', 'ix')).building);

    for (let round = 0; round < 60; round++) {
      expect((await client.search('teas', 'ix', { limit: 3, getTotalCount: true })).totalCount).toBe(4);
    }
    expect(answers.some(({ isAllSucceeded }) => !isAllSucceeded)).toBe(true);
    expect(answers.some(({ rows, nextToken }) => rows.length < 3 && nextToken?.length)).toBe(true);

    await client.deleteRow('teas', { key: { id: 0n } });
    const stale = await client.search('teas', 'ix', { columns: 'all', limit: 1, getTotalCount: true });
    expect(stale).toMatchObject({ hits: [], totalCount: 4, nextToken: expect.any(Buffer) });
    expect([await count(), await count(), await count()].at(-1)).toBe(3);
    await client.close();
  });
});

it('serves the official SDK, unpatched', async () => {
  const { local } = await startWithTeas();
  const sdk = officialSdk(local);
  const { FieldType, QueryType, AggregationType, GroupByType } = TableStore;
  const names = { tableName: 'teas', indexName: 'own' };
  const fieldSchemas = [
    { fieldName: 'kind', fieldType: FieldType.KEYWORD, index: true, enableSortAndAgg: true, store: true },
    { fieldName: 'price', fieldType: FieldType.DOUBLE, index: true, enableSortAndAgg: true },
    { fieldName: 'title', fieldType: FieldType.TEXT, index: true, enableHighlighting: true },
  ];
  await sdk.createSearchIndex({ ...names, schema: { fieldSchemas } });
  expect((await sdk.listSearchIndex(names)).indices.map(({ indexName }) => indexName)).toEqual(['ix', 'own']);
  expect((await sdk.describeSearchIndex(names)).schema.fieldSchemas).toHaveLength(3);
  expect((await sdk.describeSearchIndex({ ...names, indexName: 'ix' })).syncStat.syncPhase).toBe(2);

  const tea = { queryType: QueryType.MATCH_QUERY, query: { fieldName: 'title', text: 'tea' } };
  const columnToGet = { returnType: TableStore.ColumnReturnType.RETURN_ALL };
  const sum = { aggs: [{ name: 'sum', type: AggregationType.AGG_SUM, body: { fieldName: 'price' } }] };
  const found = await sdk.search({
    ...names,
    columnToGet,
    searchQuery: {
      limit: 1,
      query: tea,
      getTotalCount: true,
      sort: { sorters: [{ scoreSort: { order: TableStore.SortOrder.SORT_ORDER_DESC } }] },
      highlight: {
        highlightParameters: [{ fieldName: 'title' }],
        highlightEncoder: TableStore.HighlightEncoder.HTML_MODE,
      },
      aggs: sum,
      groupBys: {
        groupBys: [{ name: 'kinds', type: GroupByType.GROUP_BY_FIELD, body: { fieldName: 'kind', subAggs: sum } }],
      },
    },
  });
  expect(found.totalCounts).toBe('2');
  expect(JSON.stringify(found.searchHits[0].highlightResultItem.highlightFields.get('title'))).toContain(
    '<em>Tea</em>, black &lt;<em>tea</em>&gt; &amp; milk',
  );
  expect(found.aggs.aggResults[0].aggResult.value).toBe(43);
  const groups = found.groupBys.groupByResults[0].groupByResult.items;
  expect(groups.map(({ key, subAggsResult }) => [key, subAggsResult.aggResults[0].aggResult.value])).toEqual([
    ['black', 12.5],
    ['green', 30.5],
  ]);
  const next = await sdk.search({
    ...names,
    columnToGet,
    searchQuery: { offset: 0, limit: 5, query: tea, token: found.nextToken },
  });
  expect(next.rows.map(({ primaryKey }) => Number(primaryKey[0].value))).toEqual([0]);
  await sdk.deleteSearchIndex(names);
});
