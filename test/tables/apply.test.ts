import { describe, expect, it, onTestFinished } from 'vitest';
import { Transport } from '../../src/client/transport/transport.js';
import { apply } from '../../src/index.js';
import { blocksOf } from '../access/support.js';
import { columns } from '../catalog/instance.js';
import { pass, serviceError, startFaultProxy } from '../server/fault-proxy.js';
import { NOTHING_TO_DO, shapeOf, startTables } from './support.js';

const [ISSUES] = blocksOf('tables.md', 'yaml');
const COLUMNS = { k: 'string', n: 'integer', a: 'string', b: 'integer', d: 'double' };
const t = (more = {}, others = {}) => ({ tables: { t: { key: ['k', 'n'], columns: COLUMNS, ...more }, ...others } });
const withColumns = (more, rest = {}) => t({ columns: { ...COLUMNS, ...more }, ...rest });
const SEARCH = { s: { fields: { a: 'keyword' } } };
const KEY = columns({ k: 'STRING', n: 'INTEGER' });

describe('apply', () => {
  it('makes the table of docs/tables.md, and then has nothing to do', async () => {
    const tables = await startTables();
    expect((await tables.plan(ISSUES)).changes).toHaveLength(2);
    expect(tables.takeChanges()).toEqual([]);
    await tables.apply(ISSUES);
    const { issues } = await shapeOf(tables.client);
    expect(issues).toMatchObject({
      key: columns({ org_id: 'STRING', number: 'INTEGER' }),
      columns: columns({ title: 'STRING', status: 'STRING' }),
      indexes: [{ name: 'issues_by_status', key: ['org_id', 'status', 'number'], columns: ['title'], local: true }],
      streamHours: 24,
    });
    expect(issues.searches[0].fieldSchemas).toMatchObject([
      { fieldName: 'status', fieldType: 'KEYWORD', sortAndAgg: true },
      { fieldName: 'title', fieldType: 'TEXT', analyzer: 'max_word', enableHighlighting: true },
      { fieldName: 'org_id', fieldType: 'KEYWORD', sortAndAgg: true },
      { fieldName: 'number', fieldType: 'LONG', sortAndAgg: true },
    ]);
    await tables.client.transaction('issues', { org_id: 'a' }, (it) => it.putRow({ key: { org_id: 'a', number: 1n } }));

    tables.takeChanges();
    expect(await tables.apply(ISSUES)).toEqual({
      ...NOTHING_TO_DO,
      notes: [expect.stringMatching(/"transactions".* unchecked/)],
    });
    expect(tables.takeChanges()).toEqual([]);
  });

  it('indexes a column of existing rows, and defines only that column', async () => {
    const tables = await startTables();
    await tables.apply(t());
    await tables.client.putRow('t', { key: { k: 'x', n: 1n }, columns: { a: 'old' } });
    const config = t({ indexes: { by_a: { key: ['a'], name: 'found' } } });
    await tables.apply(config);
    expect((await tables.client.describeTable('t')).columns).toEqual(columns({ a: 'STRING' }));
    const { data } = await (await tables.serve(config)).query('{ found(key: { a: { eq: "old" } }) { nodes { k } } }');
    expect(data.found.nodes).toEqual([{ k: 'x' }]);
  });

  it('gives a new search index the columns of its rules, where they can be indexed', async () => {
    const tables = await startTables();
    await tables.apply(`
auth: custom
tables:
  docs:
    key: [pk, id]
    columns:
      pk: { type: string, derive: "{md5(tenant, 4)}" }
      id: binary
      tenant: string
      room: integer
      author: string
      unused: string
      open: boolean
      body: { type: string, access: { claim: sub, column: author } }
    relations: { inRoom: { table: rooms, on: { room_id: room } } }
    access: [{ claim: tenant }, { via: inRoom }, { match: { open: true } }]
    indexes: { docs_search: { fields: { body: text } } }
  rooms: { key: [room_id], columns: { room_id: integer }, access: signedIn }`);
    const { fieldSchemas } = await tables.client.describeSearchIndex('docs', 'docs_search');
    expect(fieldSchemas.map(({ fieldName }) => fieldName)).toEqual(['body', 'pk', 'tenant', 'room', 'open', 'author']);
  });

  it('indexes the items of a list', async () => {
    const tables = await startTables();
    const lists = { tags: { as: ['String'] }, sizes: { as: ['Int'] } };
    const config = withColumns(lists, { indexes: { s: { fields: { tags: 'keyword', sizes: 'long' } } } });
    await tables.apply(config);
    await tables.client.putRow('t', { key: { k: 'x', n: 1n }, columns: { tags: '["a","b"]', sizes: '[1,2]' } });
    const { query } = await tables.serve(config);
    const { data } = await query('{ s(filter: { tags: { has: "b" }, sizes: { has: 2 } }) { nodes { k } } }');
    expect(data.s.nodes).toEqual([{ k: 'x' }]);
  });

  it('leaves alone what the config does not say, and tells how to drop what it lacks', async () => {
    const own = { name: 't', key: KEY, columns: columns({ z: 'STRING' }), indexes: [{ name: 'stray', key: ['z'] }] };
    const settings = { timeToLiveSeconds: 100_000, allowUpdate: false, stream: { expirationHours: 3 } };
    const tables = await startTables([
      { ...own, ...settings },
      { name: 'old', key: KEY },
      { name: 'listed', key: KEY },
    ]);
    await tables.client.createSearchIndex('t', {
      name: 'tmp',
      fieldSchemas: [{ fieldName: 'z', fieldType: 'TEXT' }],
      timeToLive: 90_000,
    });
    tables.takeChanges();
    const { notes, ...rest } = await tables.apply(t({ live: true }, { listed: { live: true } }));
    expect([rest, tables.takeChanges()]).toEqual([NOTHING_TO_DO, []]);
    expect(notes.map((note) => /client's (.*)\.$/.exec(note)[1])).toEqual([
      'dropIndex("t", "stray")',
      'deleteSearchIndex("t", "tmp")',
      'deleteDefinedColumn("t", "z")',
      'deleteTable("old")',
    ]);
  });

  it.each([
    [{ ttl: 'none' }, { ttl: '30d' }, { timeToLiveSeconds: 30 * 86_400 }],
    [{ ttl: '2d' }, { ttl: '47h' }, { timeToLiveSeconds: 47 * 3600 }],
    [{ versions: 3 }, { versions: 2 }, { maxVersions: 2 }],
    [{ streamHours: 1 }, { streamHours: 2 }, { streamHours: 2 }],
  ])('changes %j to %j only if data may be lost', async (before, after, shape) => {
    const tables = await startTables();
    await tables.apply(t({ storage: before }));
    tables.takeChanges();
    const config = t({ storage: after }, { fresh: t().tables.t });
    await expect(tables.apply(config)).rejects.toThrow(/would lose data.*--allow-data-loss/);
    expect(tables.takeChanges()).toEqual([]);
    await tables.apply(config, { allowDataLoss: true });
    expect((await shapeOf(tables.client)).t).toMatchObject(shape);
  });

  it('lengthens the life of data, in a search index too, with no flag', async () => {
    const tables = await startTables();
    await tables.apply(t({ indexes: SEARCH, storage: { ttl: '2d', allowUpdate: false } }));
    await tables.apply(t({ indexes: SEARCH, storage: { ttl: 'none', allowUpdate: true } }));
    expect((await shapeOf(tables.client)).t).toMatchObject({
      timeToLiveSeconds: -1,
      allowUpdate: true,
      searches: [{ timeToLive: -1 }],
    });
  });

  it('adds an index beside a ttl and updates, if the table rewrites whole rows', async () => {
    const tables = await startTables();
    const transport = new Transport(tables.local.clientOptions);
    const tableOptions = { timeToLive: 86_400, maxVersions: 1, updateFullRow: true };
    const request = {
      tableMeta: { tableName: 't', primaryKey: KEY },
      reservedThroughput: { capacityUnit: {} },
      tableOptions,
    };
    await transport.call('CreateTable', request).finally(() => transport.close());
    await tables.apply(t({ indexes: { i: { key: ['a'] } } }));
    expect((await tables.client.describeTable('t')).indexes).toHaveLength(1);
  });

  it('reports progress until a search index has loaded', async () => {
    const tables = await startTables([], { awkward: 3 });
    const lines = [];
    await tables.apply(t({ indexes: SEARCH }), { onProgress: (line) => lines.push(line) });
    expect(lines).toEqual([
      expect.stringMatching(/^Create table "t"/),
      expect.stringMatching(/^Create search index "s"/),
      expect.stringMatching(/^Waiting .* Search index "s" is loading/),
    ]);
    expect((await tables.client.describeSearchIndex('t', 's')).building).toBe(false);
  });

  it('never makes ten calls within a second, and needs no right to read rows', async () => {
    const tables = await startTables();
    const proxy = await startFaultProxy(tables.local.endpoint);
    onTestFinished(() => proxy.close());
    const times = [];
    proxy.answer = (call) => {
      times.push(performance.now());
      return /GetRange|DescribeStream/.test(call.request.url)
        ? serviceError(403, 'OTSNoPermissionAccess')(call)
        : pass(call);
    };
    const client = { ...tables.local.clientOptions, endpoint: proxy.endpoint };
    await apply({ client, config: t({ live: true }, { u: t().tables.t, v: t().tables.t }) });
    expect(times.length).toBeGreaterThan(10);
    // A slow machine only widens these gaps.
    expect(Math.min(...times.slice(9).map((time, at) => time - times[at]))).toBeGreaterThan(1000);
  });
});

describe('apply refuses, before its first change,', () => {
  const INDEX = { i: { key: ['a'], columns: ['b'] } };
  const many = (count, prefix) =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [prefix + at, { key: ['a'] }]));
  it.each([
    ['another key', t(), t({ key: ['k'] }), /t\.key: .*\(k string, n integer\).*declare a new table/],
    ['auto-increment', t(), withColumns({ n: { type: 'integer', autoIncrement: true } }), /A key cannot be changed/],
    ["a defined column's type", t({ indexes: INDEX }), withColumns({ b: 'string' }), /columns\.b: .* as integer/],
    [
      "an index's key",
      t({ indexes: INDEX }),
      t({ indexes: { i: { key: ['b'] } } }),
      /new name, apply, and then move "name"/,
    ],
    ["an index's columns", t({ indexes: INDEX }), t({ indexes: { i: { key: ['a'], columns: ['d'] } } }), /columns b/],
    [
      'a local index for a global',
      t({ indexes: { i: { key: ['k', 'a'] } } }),
      t({ indexes: { i: { key: ['k', 'a'], local: true } } }),
      /global/,
    ],
    [
      'a new search field',
      t({ indexes: SEARCH }),
      t({ indexes: { s: { fields: { b: 'long' } } } }),
      /fields\.b: .*is missing/,
    ],
    ["a search field's type", t({ indexes: SEARCH }), t({ indexes: { s: { fields: { a: 'text' } } } }), /is keyword/],
    ['an index on old versions', t({ storage: { versions: 3 } }), t({ indexes: INDEX }), /versions 3.*"versions: 1"/],
    ['versions beside a stray index', t({ indexes: SEARCH }), t({ storage: { versions: 2 } }), /indexes \(s\)/],
    ['a ttl beside a stray index', t({ indexes: INDEX }), t({ storage: { ttl: '2d' } }), /"allowUpdate: false"/],
    [
      'updates beside an expiring stray index',
      t({ indexes: SEARCH, storage: { ttl: '2d', allowUpdate: false } }),
      t({ storage: { ttl: 'none', allowUpdate: true } }),
      /"s" has a time to live/,
    ],
    ['a sixth index', t({ indexes: many(3, 'old') }), t({ indexes: many(3, 'new') }), /would make 6/],
    ["a table with an index's name", t({ indexes: INDEX }), t({}, { i: t().tables.t }), /tables\.i: .*name is taken/],
    ["an index with a table's name", t({}, { i: t().tables.t }), t({ indexes: INDEX }), /indexes\.i: .*name is taken/],
  ])('%s', async (_, before, after, message) => {
    const tables = await startTables();
    await tables.apply(before);
    tables.takeChanges();
    const config = { tables: { first: t().tables.t, ...after.tables } };
    expect((await tables.plan(config)).refusals).toEqual([expect.stringMatching(message)]);
    await expect(tables.apply(config, { allowDataLoss: true })).rejects.toThrow(message);
    expect(tables.takeChanges()).toEqual([]);
  });

  it('a 65th table or index', async () => {
    const tables = await startTables(Array.from({ length: 63 }, (_, at) => ({ name: `x${at}`, key: KEY })));
    await expect(tables.apply(t({ indexes: INDEX }))).rejects.toThrow('would make 65');
    expect(tables.takeChanges()).toEqual([]);
  });

  const counter = { type: 'integer', autoIncrement: true };
  const atomic = { add: { create: 't', access: 'public', many: true, atomic: true } };
  it.each([
    [{}, /No table is declared/],
    [t({ key: ['k', 'nn'] }), /t\.key: There is no column "nn"/],
    [t({ key: ['k', 'k'] }), /each column once/],
    [t({ key: [] }), /1 to 4 columns/],
    [t({ key: ['d'] }), /"d" is double/],
    [withColumns({ a: { field: 'x' } }), /columns\.a: .*has a type/],
    [withColumns({ k: counter }), /not the first/],
    [withColumns({ a: { ...counter, type: 'string' } }, { key: ['k', 'a'] }), /must be an integer/],
    [withColumns({ n: counter }, { storage: { transactions: true } }), /has no transactions/],
    [withColumns({ n: counter }, { indexes: { i: { key: ['n'] } } }), /cannot begin with an auto-increment/],
    [withColumns({ 状态: 'string' }, { indexes: { i: { key: ['状态'] } } }), /refuses the name "状态"/],
    [{ tables: { 'my-table': t().tables.t } }, /refuses the name "my-table"/],
    [t({ storage: { ttl: 30 } }), /such as 30d/],
    [t({ storage: { ttl: '23h' } }), /from 1d/],
    [t({ storage: { streamHours: 169 } }), /at most 168/],
    [t({ indexes: SEARCH, storage: { ttl: '2d' } }), /"allowUpdate: false"/],
    [t({ indexes: INDEX, storage: { versions: 2 } }), /only one version/],
    [t({ indexes: many(6, 'i') }), /5 secondary indexes/],
    [t({ indexes: { t: { key: ['a'] } } }), /name is taken/],
    [t({ indexes: { i: true } }), /Write false/],
    [t({ indexes: { i: { name: 'x' } } }), /Give this one a "key" or "fields"/],
    [t({ indexes: { i: { key: ['a'], fields: { a: 'text' } } } }), /Keep one kind/],
    [t({ indexes: { i: { key: ['a'], local: true } } }), /begins with "k"/],
    [t({ indexes: { i: { key: ['a'], columns: ['n'] } } }), /already holds "n"/],
    [t({ indexes: { s: { fields: { a: 'string' } } } }), /Write "keyword"/],
    [t({ indexes: { s: { fields: { b: 'double' } } } }), /this column holds integer/],
    [t({ indexes: { s: { fields: { a: { type: 'keyword', highlight: true } } } } }), /Only a text field/],
    [t({ indexes: { s: { fields: { a: { type: 'keyword', dimension: 3 } } } } }), /Only a vector field/],
    [t({ indexes: { s: { fields: { a: { type: 'vector', dimension: 3 } } } } }), /"as: \[Float\]"/],
    [t({ indexes: { s: { fields: { a: { type: 'vector', dimension: 4097 } } } } }), /at most 4096/],
    [t({ indexes: { i: { key: ['a'], relevance: 'index' } } }), /Only a search index/],
    [t({ indexes: { s: false }, search: ['s'] }), /also listed under "search"/],
    [t({}, { u: { storage: { versions: 2 } } }), /u\.storage: This is only for a declared table/],
    [t({}, { u: { indexes: INDEX } }), /only for a declared table/],
    [{ ...t(), mutations: atomic }, /transactions: true.*support ticket/],
    [t({ relations: { r: { table: 't', on: { k: 'b' } } } }), /Pair columns of the same type/],
  ])('a config that is wrong in itself, with no call (%#)', async (config, message) => {
    const tables = await startTables();
    await expect(tables.apply(config)).rejects.toThrow(message);
    expect(tables.calls).toEqual([]);
  });

  it('a client in place of its options', async () => {
    const tables = await startTables();
    await expect(tables.apply(t(), { client: tables.client })).rejects.toThrow('takes the options of a client');
  });
});

describe('the gateway', () => {
  it.each([
    ['table', t({}, { u: t().tables.t }), /tables\.u: .*Create table "u"/],
    ['index', t({ indexes: { i: { key: ['a'] } } }), /indexes\.i: .*Create index "i"/],
    ['search index', t({ indexes: SEARCH }), /indexes\.s: .*Create search index "s"/],
    ['stream', t({ live: true }), /t\.live: .*Turn on the stream/],
    ['key', t({ key: ['k'] }), /exists with the key/],
  ])('stops and names apply if the instance lacks a declared %s', async (_, config, message) => {
    const tables = await startTables([{ name: 't', key: KEY }]);
    const error = await tables.serve(config).catch((cause) => cause);
    expect(error.message).toMatch(message);
    expect([error.message, tables.takeChanges()]).toEqual([expect.stringContaining('tablestore-graphql apply'), []]);
  });

  it('only logs a difference that the API does not depend on, and makes no new kind of call', async () => {
    const tables = await startTables([{ name: 't', key: KEY }]);
    await tables.client.createSearchIndex('t', { name: 's', fieldSchemas: [{ fieldName: 'a', fieldType: 'KEYWORD' }] });
    tables.calls.length = 0;
    const { warnings } = await tables.serve(t({ indexes: SEARCH, storage: { allowUpdate: false } }));
    expect(warnings).toEqual(
      expect.arrayContaining([
        expect.stringContaining('Change allowUpdate'),
        expect.stringContaining('lacks sortable fields for (k, n)'),
      ]),
    );
    expect(tables.calls.map(({ operation }) => operation)).toEqual(['DescribeTable', 'DescribeSearchIndex']);
  });

  it('serves no index or search field that a declared table does not declare, and no index that is false', async () => {
    const tables = await startTables();
    const indexes = { kept: { key: ['a'] }, stray: { key: ['b'] }, s: { fields: { a: 'keyword', d: 'double' } } };
    await tables.apply(t({ indexes }));
    const declared = await tables.serve(t({ indexes: { kept: indexes.kept, ...SEARCH } }));
    expect(declared.fields.filter((field) => ['kept', 'stray', 's'].includes(field))).toEqual(['kept', 's']);
    expect(declared.schema.getType('SFilter').getFields()).not.toHaveProperty('d');

    const undeclared = await tables.serve({ tables: { t: { indexes: { stray: false } } } });
    expect(undeclared.fields.filter((field) => ['kept', 'stray', 's'].includes(field))).toEqual(['kept']);
    await expect(tables.serve({ tables: { t: { indexes: { strai: false } } } })).rejects.toThrow(
      'Did you mean "stray"',
    );
    const relations = { r: { table: 't', index: 'stray', on: { b: 'b' } } };
    await expect(tables.serve({ tables: { t: { indexes: { stray: false }, relations } } })).rejects.toThrow(
      'it is false under "indexes"',
    );
  });
});

describe('the client', () => {
  it('defines and undefines columns, and changes the time to live of a search index', async () => {
    const { client } = await startTables([{ name: 't', key: KEY, allowUpdate: false }]);
    await client.addDefinedColumns('t', columns({ a: 'STRING', b: 'BINARY' }));
    await client.deleteDefinedColumn('t', 'a');
    await client.createSearchIndex('t', { name: 's', fieldSchemas: [{ fieldName: 'a', fieldType: 'KEYWORD' }] });
    await client.updateSearchIndex('t', 's', { timeToLive: 86_400 });
    expect((await shapeOf(client)).t).toMatchObject({
      columns: columns({ b: 'BINARY' }),
      searches: [{ timeToLive: 86_400 }],
    });
    await expect(client.updateSearchIndex('t', 's', { timeToLive: 5 })).rejects.toThrow('at least 86400');
    await expect(client.addDefinedColumns('t', columns({ c: 'text' }))).rejects.toThrow('The type of "c"');
  });

  it.each([
    [{ columns: [] }, '"columns". Use addDefinedColumns'],
    [{ localTransactions: true }, 'support ticket'],
    [{ maxVersions: 2, ttl: 5 }, '"ttl". It takes maxVersions, timeToLiveSeconds'],
  ])('refuses updateTable with %j', async (settings, message) => {
    const { client, calls } = await startTables([{ name: 't', key: KEY }]);
    await expect(client.updateTable('t', settings)).rejects.toThrow(message);
    expect(calls).toEqual([]);
  });
});
