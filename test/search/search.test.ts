import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { serveThroughProxy } from '../graph/support.js';
import { codesOf, numbers } from '../paging/harness.js';
import { bearer, JWT } from '../server/shop.js';
import { catchUp, createLoadedIndex, plainField, textField, vectorField } from '../support/search.js';
import { KEY_FIELDS, start } from './support.js';

describe('the schema of a search', () => {
  const fields = [
    ...KEY_FIELDS,
    textField('title'),
    { fieldName: 'title_whole', fieldType: 'KEYWORD', isVirtualField: true, sourceFieldNames: ['title'] },
    { fieldName: 'tags', fieldType: 'KEYWORD', isArray: true },
    { fieldName: 'place', fieldType: 'GEO_POINT' },
    { fieldName: 'made', fieldType: 'DATE', dateFormats: ['epoch_millis'] },
    vectorField('vector', 2),
    ...['secret', 'unlisted', 'wrong'].map((name) => plainField(name, 'STRING')),
  ];
  const columns = {
    ...{ title: 'string', tags: { as: 'JSON' }, place: 'string', made: { as: 'DateTime' }, vector: 'string' },
    ...{ secret: { type: 'string', hidden: true }, wrong: 'integer', plain: 'string' },
  };
  const rows = [
    { title: 'Green tea', tags: '["new","gift"]', place: '30.25,120.15', made: 1_700_000_000_000n },
    { title: 'Tea, green', tags: '[]', place: '31.23,121.47' },
  ];

  it('offers only what the index can serve, and says what it leaves out', async () => {
    const { gateway } = await start({ rows, fields, table: { columns } });
    const { schema } = gateway.gateway;
    const types = Object.values(schema.getType('TSearchFilter').getFields()).map(
      ({ name, type }) => `${name}: ${type}`,
    );
    expect(types.slice(0, -3)).toEqual([
      ...['p: KeywordComparison', 'n: BigIntComparison', 'title: KeywordTextComparison'],
      ...['tags: ListComparison', 'place: PointComparison', 'made: DateTimeComparison'],
    ]);
    expect(schema.getType('KeywordComparison').getFields()).not.toHaveProperty('ignoreCase');
    expect(
      schema
        .getType('TSearchField')
        .getValues()
        .map(({ name }) => name),
    ).toEqual(['p', 'n']);
    expect(gateway.logs.flatMap(({ message }) => message.match(/leaves out "(\w+)"/)?.[1] ?? [])).toEqual([
      'unlisted',
      'vector',
      'wrong',
    ]);
  });

  it('tests words, arrays, points and dates', async () => {
    const { ns, ask } = await start({ rows, fields, table: { columns } });
    for (const [filter, expected] of [
      ['title: { match: "GREEN tea" }', [1, 2]],
      ['title: { phrase: "green tea" }', [1]],
      ['title: { match: "tea", startsWith: "Tea" }', [2]],
      ['title: { match: null }', [1, 2]],
      ['tags: { has: "gift" }', [1]],
      ['place: { near: { latitude: 31.2, longitude: 121.5, meters: 5000 } }', [2]],
      ['made: { gt: "1960-01-01T00:00:00Z" }', [1]],
      ['made: { gt: "2023-11-14T22:13:20Z" }', []],
    ]) {
      expect(await ns(`filter: { ${filter} }`), filter).toEqual(expected);
    }
    for (const [args, code] of [
      ['filter: { title: { contains: "a*" } }', 'BAD_USER_INPUT'],
      [`filter: { title: { contains: "${'a'.repeat(31)}" } }`, 'BAD_USER_INPUT'],
      ['filter: { tags: { has: null } }', 'BAD_USER_INPUT'],
      ['filter: { place: { near: { latitude: 91, longitude: 0, meters: 1 } } }', 'BAD_USER_INPUT'],
      ['orderBy: [{ field: n }, { field: n }]', 'BAD_USER_INPUT'],
      ['text: "tea", last: 1', 'BAD_USER_INPUT'],
      ['offset: -1', 'BAD_USER_INPUT'],
      ['offset: 100000', 'LIMIT_EXCEEDED'],
      [`text: "${'a'.repeat(1001)}"`, 'LIMIT_EXCEEDED'],
      ['after: "nonsense"', 'BAD_CURSOR'],
    ]) {
      expect((await ask(args, 'nodes { n }')).codes, args).toEqual([code]);
    }
  });

  it('has no order or groups if no field sorts, and can be renamed', async () => {
    const table = { columns: { title: 'string' }, indexes: { t_search: { name: 'find' } } };
    const { gateway } = await start({ rows, fields: [textField('title')], table });
    const { args, type } = gateway.gateway.schema.getQueryType().getFields().find;
    expect(args.map(({ name }) => name)).not.toContain('orderBy');
    expect(type.getFields()).not.toHaveProperty('groups');
    expect((await gateway.query('{ find(text: "tea") { totalCount } }')).data).toEqual({ find: { totalCount: 2 } });
  });

  it.each([
    ['the defaults of the Node and Python SDKs', {}],
    ['what Terraform sends', { store: false }],
  ])('sorts, groups and aggregates by a field with %s', async (_, flags) => {
    const { ns, ask } = await start({
      rows: [{ price: 2.5 }, { price: 1.5 }, { price: 2.5 }],
      fields: [{ fieldName: 'price', fieldType: 'DOUBLE', ...flags }],
      table: { columns: { price: 'double' } },
    });
    expect(await ns('orderBy: { field: price }, last: 2')).toEqual([1, 3]);
    expect((await ask('', 'aggregate { sum { price } } groups(by: price) { count }')).page).toEqual({
      aggregate: { sum: { price: 6.5 } },
      groups: [{ count: 1 }, { count: 2 }],
    });
  });

  it('says why a field cannot sort, and advises no "orderBy" where there is none', async () => {
    const unsorted = [...fields.slice(2, -3), { fieldName: 'plain', fieldType: 'KEYWORD', sortAndAgg: false }];
    const { gateway, ask } = await start({ rows, fields: unsorted, table: { columns } });
    expect(gateway.logs.flatMap(({ message }) => message.match(/cannot sort.* by (.*)/)?.[1] ?? [])).toEqual([
      '"title_whole": the index does not return a virtual field.',
      '"made": a cursor cannot hold the value of a DATE field. Index the time as LONG.',
      '"plain": its "sort_and_agg" is false.',
    ]);
    expect((await ask('last: 1', 'nodes { n }')).errors[0].message).toMatch(/only forward. Use "first" and "after".$/);
  });

  it("keeps the cursors from a time when the key's columns did not sort", async () => {
    const unsorted = KEY_FIELDS.map((field) => ({ ...field, sortAndAgg: false }));
    const { ask, client, serve } = await start({ rows: [{}, {}], fields: unsorted });
    const { endCursor } = (await ask('first: 1', 'pageInfo { endCursor }')).page.pageInfo;
    await client.deleteSearchIndex('t', 't_search');
    await createLoadedIndex(client, 't', KEY_FIELDS);
    const { data } = await (await serve({})).query(`{ tSearch(after: "${endCursor}") { nodes { n } } }`);
    expect(data.tSearch.nodes).toEqual([{ n: '2' }]);
  });

  it('names a missing index at start-up, and makes no search call unless the config lists one', async () => {
    const { serve, client } = await start({ rows, fields: KEY_FIELDS });
    await expect(serve({ search: ['t_serch'] })).rejects.toThrow(/no search index "t_serch".*"t_search"/);
    await client.deleteSearchIndex('t', 't_search');
    expect((await serve({ search: undefined })).gateway.schema.getType('Highlight')).toBeUndefined();
  });
});

describe('text', () => {
  const fields = [textField('title'), textField('body')];
  const table = { columns: { title: 'string', body: 'string' } };

  it('finds all its words in any fields, and gives plain text in highlights', async () => {
    const body = 'a <em>b</em> &amp; "龙井" c/d';
    const { ns, ask } = await start({ rows: [{ title: 'Tea', body }, { title: 'Tea' }], fields, table });
    expect([await ns('text: "tea - 龙井"'), await ns('text: " "'), await ns('text: "*"')]).toEqual([[1], [1, 2], []]);
    const { page } = await ask('text: "龙井 tea"', 'edges { score highlights { field parts { text matched } } }');
    const parts = [
      ['a <em>b</em> &amp; "', false],
      ['龙井', true],
      ['" c/d', false],
    ].map(([text, matched]) => ({ text, matched }));
    const highlights = [
      { field: 'title', parts: [{ text: 'Tea', matched: true }] },
      { field: 'body', parts },
    ];
    expect(page.edges).toEqual([{ score: expect.any(Number), highlights }]);
  });

  it('pages by relevance, and finds its place again when earlier rows go', async () => {
    const rows = { count: 130, of: (n) => ({ title: `tea${' x'.repeat(130 - n)}` }) };
    const { ns, ask, client } = await start({ rows, fields, table, awkward: 2 });
    const { page } = await ask('text: "tea", first: 110', 'nodes { n } pageInfo { endCursor }');
    expect(page.nodes.map(({ n }) => Number(n))).toEqual(numbers(21, 130).reverse());
    const after = `after: "${page.pageInfo.endCursor}"`;
    for (const n of [130n, 129n, 21n]) {
      await client.deleteRow('t', { key: { p: 'a', n } });
      await catchUp(client, 't');
      if (n !== 21n) expect(await ns(`text: "tea", ${after}`)).toEqual(numbers(1, 20).reverse());
    }
    expect((await ask(`text: "x", ${after}`, 'nodes { n }')).codes).toEqual(['BAD_CURSOR']);
  });
});

describe('a page of a search', () => {
  const fields = [...KEY_FIELDS, plainField('price', 'DOUBLE'), plainField('owner', 'STRING'), textField('note')];
  const columns = { price: 'double', owner: 'string', note: 'string' };

  it('takes one call if the index holds its columns, and reads the table for the others', async () => {
    const { ask, instance } = await start({
      rows: [{ price: 2.5, note: 'x' }, { price: 1.5 }, { price: 7n }],
      fields,
      table: { columns },
    });
    const read = async (args, selection) => {
      instance.takeReads();
      const { page } = await ask(`orderBy: { field: price }, ${args}`, `nodes { ${selection} } cost { calls }`);
      const calls = instance.takeReads().map(({ operation }) => operation);
      expect(page.cost.calls).toBe(calls.length);
      return [page.nodes.flatMap(Object.values), calls];
    };
    expect(await read('first: 1', 'price')).toEqual([[1.5], ['Search']]);
    expect(await read('first: 2', 'note')).toEqual([
      [null, 'x'],
      ['Search', 'BatchGetRow'],
    ]);
    expect(await read('first: 3', 'price')).toEqual([
      [1.5, 2.5, 7],
      ['Search', 'BatchGetRow'],
    ]);
  });

  it('goes on in calls of 100 rows if the service refuses more', async () => {
    const { ns, client } = await start({
      rows: { count: 250, of: () => ({ price: 1.5 }) },
      fields,
      table: { columns },
    });
    // The gateway still takes `price` for stored, but the service now reads it from the table.
    await client.deleteSearchIndex('t', 't_search');
    await createLoadedIndex(client, 't', [...KEY_FIELDS, { ...plainField('price', 'DOUBLE'), store: false }]);
    expect(await ns('orderBy: { field: price }, first: 250')).toEqual(numbers(1, 250));
  });

  it('takes a mistyped cell that comes back for missing, as the order does', async () => {
    const { ns, ask, client } = await start({ rows: [{ price: 1n }, { price: 2.5 }, {}], fields, table: { columns } });
    await client.deleteSearchIndex('t', 't_search');
    await createLoadedIndex(client, 't', [...KEY_FIELDS, { ...plainField('price', 'DOUBLE'), store: false }]);
    const { page } = await ask('orderBy: { field: price }, first: 2', 'pageInfo { endCursor }');
    expect(await ns(`orderBy: { field: price }, after: "${page.pageInfo.endCursor}"`)).toEqual([3]);
  });

  it('costs little deep in one tie, with no key in the index, also when its row is gone', async () => {
    const rows = { count: 3000, of: () => ({ owner: 'ann' }) };
    const { ask, client } = await start({ rows, fields: fields.slice(2), table: { columns } });
    const { page } = await ask('orderBy: { field: owner }, offset: 2500, first: 1', 'pageInfo { endCursor }');
    const next = async (args) =>
      (
        await ask(
          `orderBy: { field: owner }, ${args}: "${page.pageInfo.endCursor}"`,
          'nodes { n } cost { capacityUnits }',
        )
      ).page;
    await client.deleteRow('t', { key: { p: 'a', n: 2501n } });
    for (const [args, n] of [
      ['first: 1, after', '2502'],
      ['last: 1, before', '2500'],
    ]) {
      const { nodes, cost } = await next(args);
      expect(nodes).toEqual([{ n }]);
      expect(cost.capacityUnits).toBeLessThan(40);
    }
  });

  it('shows nothing that has gone, changed or changed hands while the index lags', async () => {
    const rows = { count: 4, of: () => ({ owner: 'ann', price: 1.5, note: 'tea' }) };
    const table = { columns, access: { claim: 'sub', column: 'owner' } };
    const asked = [];
    const authorize = { t: ({ index }) => asked.push(index) > 0 };
    const { ns, client, instance } = await start({
      rows,
      fields,
      table,
      config: { auth: { jwt: JWT } },
      awkward: 3,
      authorize,
    });
    await catchUp(client, 't');
    await client.batchWriteRow('t', [
      { type: 'delete', key: { p: 'a', n: 1n } },
      { type: 'update', key: { p: 'a', n: 2n }, columns: { owner: 'bob' } },
      { type: 'update', key: { p: 'a', n: 3n }, columns: { price: 9.5 } },
    ]);
    instance.takeReads();
    expect(await ns('filter: { price: { lt: 2 } }', await bearer({ sub: 'ann' }))).toEqual([4]);
    const keysRead = instance.takeReads().flatMap(({ request }) => request.tables?.[0].primaryKey ?? []);
    expect(keysRead.length).toBeGreaterThan(1);
    expect(asked).toEqual(['t_search']);
  });

  it('takes no value with U+FFFD for proof of a rule, since the index may hold other bytes as one', async () => {
    const rows = [{ owner: '\ufffd', price: 1.5 }];
    const access = { claim: 'sub', column: 'owner' };
    const { ask, serve } = await start({ rows, fields, table: { columns, access }, config: { auth: { jwt: JWT } } });
    const headers = await bearer({ sub: '\ufffd' });
    expect((await ask('', 'totalCount', headers)).codes).toEqual(['FORBIDDEN']);
    const { query } = await serve({ columns: { ...columns, price: { type: 'double', access } }, access: 'public' });
    const select = (selection) =>
      query(`{ tSearch(filter: { owner: { eq: "\ufffd" } }) { ${selection} } }`, {}, headers);
    expect((await select('nodes { price }')).data.tSearch.nodes).toEqual([{ price: 1.5 }]);
    expect(codesOf(await select('aggregate { sum { price } }'))).toEqual(['FORBIDDEN']);
  });

  it('advises "filter" when the budget runs out, since a search has no "key"', async () => {
    const config = { limits: { capacityUnits: 2, concurrency: 1 } };
    const { gateway } = await start({ rows: [{}, {}, {}], fields, config });
    const { errors } = await gateway.query(
      '{ a: tSearch { nodes { n } } b: tSearch { nodes { n } } c: tSearch { totalCount } d: tSearch { aggregate { count } } }',
    );
    expect(errors.map(({ path, message }) => [path[0], message.match(/narrow it with (.*)/)[1]]).sort()).toEqual(
      ['b', 'c', 'd'].map((alias) => [alias, '"filter".']),
    );
  });

  it('is an error while the index is loading', async () => {
    const { serve, client } = await start({ rows: [{}, {}], fields, awkward: 1 });
    // Each loads for one to three calls, and start-up makes the first.
    const search = numbers(1, 6).map((n) => `fresh${n}`);
    for (const name of search) await client.createSearchIndex('t', { name, fieldSchemas: KEY_FIELDS });
    const gateway = await serve({ search });
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const outcomes = [];
    for (let left = 4; left > 0; left--) {
      const answer = await gateway.query(`{ ${search.map((name) => `${name} { totalCount }`)} }`);
      outcomes.push(...codesOf(answer), ...Object.values(answer.data).flatMap((page) => page?.totalCount ?? []));
      vi.setSystemTime(Date.now() + 5000);
    }
    expect([...new Set(outcomes)]).toEqual(['UPSTREAM_UNAVAILABLE', 2]);
    expect(outcomes.slice(-6)).toEqual(search.map(() => 2));
  });
});

describe('the aggregates of a search', () => {
  const TYPES = { at: 'INTEGER', i: 'INTEGER', d: 'DOUBLE', b: 'BOOLEAN', s: 'STRING' };
  const fields = [...KEY_FIELDS, ...Object.entries(TYPES).map(([name, type]) => plainField(name, type))];
  const table = {
    columns: { at: { as: 'DateTime', unit: 's' }, i: 'integer', d: 'double', b: 'boolean', s: 'string' },
  };

  it('are those of a scan, across changes of the clocks and gaps of years', async () => {
    const of = (n) => ({
      ...(n % 7 && { at: BigInt(1_729_900_000 + n * 3001 + (n > 140 ? 9e7 : 0)) }),
      ...(n % 5 && { i: BigInt((n % 11) - 4), b: n % 2 === 0 }),
      ...(n % 3 && { d: (n % 4) / 2, s: ['é', 'b', '😀'][n % 4] ?? '' }),
    });
    const { gateway } = await start({ rows: { count: 150, of }, fields, table, awkward: 4 });
    const figures = 'count sum { i d } avg { i d } min { i d at } max { i d at }';
    const intervals = ['HOUR', 'DAY', 'WEEK', 'MONTH', 'YEAR'].map(
      (every) => `at, every: ${every}, timeZone: "Europe/Berlin"`,
    );
    for (const by of ['i', 'd', 'b', 's', 'at', ...intervals]) {
      for (const filter of ['{}', '{ n: { in: [15] } }', '{ n: { in: [] } }']) {
        const part = `(filter: ${filter}) { totalCount(max: 99) aggregate { ${figures} } groups(by: ${by}) { key ${figures} } }`;
        const { data, errors } = await gateway.query(`{ t${part} tSearch${part} }`);
        expect(errors).toBeUndefined();
        expect(data.tSearch, by).toEqual(data.t);
      }
    }
  });

  it('reach the last year that nanoseconds can hold', async () => {
    const columns = { at: { as: 'DateTime', unit: 'ns' } };
    const { ask } = await start({ rows: [{ at: 2n ** 63n - 1n }], fields, table: { columns } });
    const { page } = await ask('', 'groups(by: at, every: YEAR) { key count }');
    expect(page.groups).toEqual([{ key: '2262-01-01T00:00:00.000Z', count: 1 }]);
  });

  it('cost a unit a call, and rows a unit each, though the service reports none', async () => {
    const { instance } = await start({ rows: { count: 3, of: () => ({}) }, fields, table });
    const config = { tables: { t: { search: ['t_search'] } } };
    const free = await serveThroughProxy(instance, { config }, async (_, forward) => ({
      ...(await forward()),
      consumed: undefined,
    }));
    const { extensions } = await free.query('{ tSearch { totalCount nodes { n } } }');
    expect(extensions.cost).toEqual({ capacityUnits: 4, calls: 2 });
  });

  it('are an error where they would be inexact or cut', async () => {
    const { ask } = await start({
      rows: { count: 1001, of: (n) => ({ i: n === 1 ? 2n ** 53n + 1n : 1n }) },
      fields,
      table,
    });
    const { page, codes } = await ask('', 'aggregate { min { i } max { i } sum { i } } groups(by: n) { count }');
    expect(page).toEqual({ aggregate: { min: { i: '1' }, max: { i: null }, sum: { i: null } }, groups: null });
    expect(codes.sort()).toEqual(['COLUMN_TYPE_MISMATCH', 'COLUMN_TYPE_MISMATCH', 'LIMIT_EXCEEDED']);
  });
});
