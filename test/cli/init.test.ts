import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { initCommand } from '../../src/cli/init.js';
import { plan } from '../../src/index.js';
import { keyBetween, positionOf } from '../../src/protocol/key-order.js';
import { columns, namesOf, SHOP, scratchFolder, startInstance, tableOf } from '../catalog/instance.js';
import { vectorField } from '../support/search.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function init({ local, calls }, file = join(scratchFolder(), 'gateway.yaml')) {
  const { endpoint, instanceName, credentials } = local.clientOptions;
  vi.stubEnv('TABLESTORE_ENDPOINT', endpoint);
  vi.stubEnv('TABLESTORE_INSTANCE_NAME', instanceName);
  vi.stubEnv('TABLESTORE_ACCESS_KEY_ID', credentials.accessKeyId);
  vi.stubEnv('TABLESTORE_ACCESS_KEY_SECRET', credentials.accessKeySecret);
  const printed = [];
  for (const method of ['log', 'error']) vi.spyOn(console, method).mockImplementation((line) => printed.push(line));
  calls.length = 0;
  await initCommand().parseAsync(['--config', file], { from: 'user' });
  return { file, text: readFileSync(file, 'utf8'), printed: printed.join('\n') };
}

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const typesOf = (table) =>
  Object.fromEntries(table.columns.slice(table.key.length).map(({ name, type }) => [name, type]));

/** One table `t`, keyed by `k`, with these rows' attributes. */
async function oneTable(rows) {
  const instance = await startInstance([{ name: 't', key: columns({ k: 'INTEGER' }) }]);
  await instance.client.batchWriteRow(
    't',
    rows.map((attributes, at) => ({ key: { k: BigInt(at) }, columns: attributes })),
  );
  return instance;
}

describe('the config that init writes', () => {
  it('serves all that no config serves, under the same names', async () => {
    const instance = await startInstance(SHOP);
    const { text } = await init(instance);
    expect(await instance.catalog(text)).toEqual({ ...(await instance.catalog()), forAdmin: expect.any(Function) });
  });

  it('serves the search indexes, and warns of cells that they cannot see', async () => {
    const instance = await oneTable([{ price: 1n }, { price: 1.5 }]);
    await instance.client.createSearchIndex('t', {
      name: 'by_price',
      fieldSchemas: [{ fieldName: 'price', fieldType: 'DOUBLE' }],
    });
    const { text } = await init(instance);
    expect(text).toContain('# A search sees only one type of cell in price.');
    expect(namesOf((await instance.catalog(text)).searchIndexes)).toEqual(['by_price']);
  });

  it('declares only what the config can say, and leaves nothing to apply', async () => {
    const table = { name: 't', key: columns({ k: 'INTEGER' }), timeToLiveSeconds: 100_000, allowUpdate: false };
    const instance = await startInstance([table]);
    const fields = {
      plain: { fieldType: 'KEYWORD' },
      dated: { fieldType: 'DATE', dateFormats: ['epoch_millis'] },
      unsorted: { fieldType: 'KEYWORD', sortAndAgg: false },
      tuned: { fieldType: 'TEXT', analyzer: 'split', analyzerParameter: { delimiter: ',' } },
    };
    for (const [name, field] of Object.entries(fields)) {
      const fieldSchemas = [{ fieldName: 'a', ...field }];
      await instance.client.createSearchIndex('t', { name, fieldSchemas, timeToLive: 100_000 });
    }
    const { file, text } = await init(instance);
    expect(parse(text).tables.t).toEqual({
      key: ['k'],
      wide: true,
      search: ['dated', 'tuned', 'unsorted'],
      columns: { k: 'integer', a: 'string' },
      indexes: { plain: { fields: { a: 'keyword' } } },
      storage: { versions: 1, allowUpdate: false },
    });
    const found = await plan({ client: instance.local.clientOptions, config: file, callsPerSecond: Infinity });
    expect(found).toMatchObject({ changes: [], refusals: [] });
  });

  it('declares a vector field, whose dimension and metric plan then compares', async () => {
    const instance = await oneTable([{ v: '[1,2]' }]);
    const fieldSchemas = [vectorField('v', 2, 'VM_EUCLIDEAN'), vectorField('unsampled', 3)];
    await instance.client.createSearchIndex('t', { name: 's', fieldSchemas });
    const config = parse((await init(instance)).text);
    const { columns, indexes } = config.tables.t;
    expect(columns).toEqual({ k: 'integer', v: { as: ['Float'] }, unsampled: { as: ['Float'] } });
    expect(indexes.s.fields.v).toEqual({ type: 'vector', dimension: 2, metric: 'euclidean' });
    const planWith = (change) => {
      indexes.s.fields.v = { type: 'vector', dimension: 2, metric: 'euclidean', ...change };
      return plan({ client: instance.local.clientOptions, config, callsPerSecond: Infinity });
    };
    expect(await planWith({})).toMatchObject({ changes: [], refusals: [] });
    for (const change of [{ dimension: 3 }, { metric: 'cosine' }])
      expect(JSON.stringify((await planWith(change)).refusals)).toContain(
        'has the dimension 2 and the metric euclidean',
      );
    await expect(planWith({ metric: undefined })).rejects.toThrow('Give the dimension and the metric');
  });

  it('types undeclared columns, and leaves those that conflict to a comment', async () => {
    const instance = await oneTable([
      { s: 'private', n: 1n, price: 20n, ok: true, blob: Buffer.from('a'), mixed: 'a', huge: 2n ** 60n },
      { price: 20.5, mixed: 1n, huge: 0.5 },
      { mixed: 2n },
    ]);
    const { text } = await init(instance);
    const [table] = (await instance.catalog(text)).tables;
    expect(typesOf(table)).toEqual({ s: 'STRING', n: 'INTEGER', price: 'DOUBLE', ok: 'BOOLEAN', blob: 'BINARY' });
    expect(table.wide).toBe(true);
    expect(text).toContain('# mixed: integer  # types conflict (2 integer, 1 string)');
    expect(text).not.toContain('private');
  });

  it('suggests relations, times and JSON in comments that work when taken', async () => {
    const sellers = { name: 'sellers', key: columns({ id: 'STRING' }) };
    const events = { name: 'events', key: columns({ id: 'STRING', at: 'INTEGER' }) };
    const instance = await startInstance([...SHOP, sellers, events]);
    const time = 1_700_000_000_000n;
    await instance.client.putRow('events', {
      key: { id: 'a', at: time },
      columns: { seen: time, size: 5n, body: '{"a":1}' },
    });
    const { text } = await init(instance);
    expect((await instance.catalog(text)).tables.flatMap(({ relations }) => relations)).toEqual([]);

    const taken = text
      .replace(/# (relations:| {2}\w+: \{ table|at: )/g, '$1')
      .replace(/: \w+ {2}# looks like .*?: (\{.*)/g, ': $1');
    const catalog = await instance.catalog(taken);
    expect(tableOf(catalog, 'events').columns.flatMap(({ name, as }) => (as ? `${name} ${as}` : []))).toEqual([
      'at DateTime',
      'body JSON',
      'seen DateTime',
    ]);
    expect(
      catalog.tables.flatMap(({ name, relations }) =>
        relations.map(({ field, kind, table, source }) => `${name}.${field}: ${kind} ${(source ?? table).name}`),
      ),
    ).toEqual([
      'orders.seller: one sellers',
      'orders.user: one users',
      'sellers.orders: many orders_by_seller',
      'users.orders: many orders',
    ]);
  });

  it('keeps hostile names as text, in keys and in comments', async () => {
    const hostile = [
      'a\nauth: none',
      'a\rauth: none',
      'a\u2028b\u0085c',
      'a: b # c',
      '"',
      "'",
      '\\',
      '<<',
      '*a',
      '&a',
      '!a',
      '- a',
      ' a ',
      '{',
      'null',
      '007',
      '__proto__',
      '收货地址',
      '😀',
      '\x01'.repeat(255),
    ];
    const row = (value) =>
      Object.fromEntries(
        hostile.flatMap((name) => [
          [name, 'a'],
          [`!!${name.slice(0, 99)}`, value],
        ]),
      );
    const instance = await oneTable([row('a'), row(true)]);
    const { text } = await init(instance);
    expect(namesOf((await instance.catalog(text)).tables[0].columns).sort()).toEqual(['k', ...hostile].sort());
    expect(text).not.toMatch(/^auth|[\r\u2028\u0085]/m);
  });

  it('gives fields to the steady columns of wide rows, and none to the crowd', async () => {
    const readings = (row) => Object.fromEntries(times(500, (at) => [`r${row}_${at}`, 1n]));
    const instance = await oneTable(times(8, (row) => ({ device: 'a', ...readings(row) })));
    const { text } = await init(instance);
    const [table] = (await instance.catalog(text)).tables;
    expect([typesOf(table), table.wide]).toEqual([{ device: 'STRING' }, true]);
    expect(text).toContain('4,000 more columns seen');
  });

  it('gives no field to a column that is named by a date', async () => {
    const instance = await oneTable([{ '2025-01-01': 1n, 20250102: 1n, '2fa': true }]);
    expect(typesOf((await instance.catalog((await init(instance)).text)).tables[0])).toEqual({ '2fa': 'BOOLEAN' });
  });

  it('points editors at a schema on disk, in node_modules when it is there', async () => {
    const instance = await startInstance(SHOP);
    const locationIn = (text) => /^# yaml-language-server: \$schema=(.*)\n/.exec(text)[1];
    const { file, text } = await init(instance);
    expect(resolve(dirname(file), decodeURI(locationIn(text)))).toBe(resolve('schema/config.schema.json'));

    const project = scratchFolder();
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(process.cwd(), join(project, 'node_modules/tablestore-graphql'));
    expect(locationIn((await init(instance, join(project, 'a.yaml'))).text)).toBe(
      './node_modules/tablestore-graphql/schema/config.schema.json',
    );
  });
});

describe('sampling', () => {
  const ROWS = 3000;
  const outliers = (at, key) => (at === 0 ? 'a' : at === ROWS - 1 ? 'z' : key);
  const padded = (at) => String(at).padStart(6, '0');

  it.each([
    ['integers', { k: 'INTEGER' }, (at) => ({ k: BigInt(at - 1000) * 10n ** 15n }), undefined],
    ['clustered strings', { k: 'STRING' }, (at) => ({ k: outliers(at, `order-${padded(at)}`) }), undefined],
    ['bytes', { k: 'BINARY' }, (at) => ({ k: Buffer.from([at >> 8, at & 255]) }), undefined],
    ['one partition, in short pages', { p: 'STRING', k: 'INTEGER' }, (at) => ({ p: '租户', k: BigInt(at) }), 7],
  ])('finds the columns of every tenth of a table keyed by %s', async (_, key, keyOf, awkward) => {
    const instance = await startInstance([{ name: 't', key: columns(key) }], { awkward });
    await instance.client.batchWriteRow(
      't',
      times(ROWS, (at) => ({ key: keyOf(at), columns: { [`part${Math.floor(at / 300)}`]: true } })),
    );
    const { text, printed } = await init(instance);
    const reads = instance.calls.filter(({ response }) => response?.consumed);
    const units = reads.reduce((sum, { response }) => sum + response.consumed.capacityUnit.read, 0);

    expect(Object.keys(typesOf((await instance.catalog(text)).tables[0]))).toEqual(times(10, (part) => `part${part}`));
    expect(reads.reduce((sum, { scannedRows }) => sum + scannedRows, 0)).toBeLessThanOrEqual(1000);
    expect(printed).toMatch(/\[1\/1\] t: read \d+ rows from across its key range/);
    expect(printed).toContain(`in ${reads.length} calls, which cost ${units} read capacity units.`);
  });

  it('reads every row of a small table', async () => {
    const instance = await oneTable(times(150, (at) => ({ [`c${at}`]: 1n })));
    const { text, printed } = await init(instance);
    expect((await instance.catalog(text)).tables[0].columns).toHaveLength(151);
    expect(printed).toContain('t: read its 150 rows');
  });

  it('stops at about 1,000 capacity units when rows are large', async () => {
    const instance = await oneTable(times(40, () => ({ body: 'x'.repeat(400_000) })));
    await init(instance);
    const units = instance.calls.reduce((sum, { response }) => sum + (response?.consumed?.capacityUnit.read ?? 0), 0);
    expect(units).toBeLessThan(1250);
  });

  it('cuts between any two keys', () => {
    const pairs = fc.oneof(
      ...[fc.string({ unit: 'binary' }), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.uint8Array()].map((value) =>
        fc.tuple(value, value),
      ),
    );
    const property = fc.property(pairs, (pair) => {
      const [low, high] = pair.map((value) => ['same', value]).sort((a, b) => (positionOf(a) < positionOf(b) ? -1 : 1));
      fc.pre(positionOf(low) !== positionOf(high));
      const cut = positionOf(keyBetween(low, high));
      expect(positionOf(low) < cut && cut <= positionOf(high)).toBe(true);
    });
    fc.assert(property, { seed: 4, numRuns: 500, examples: [[['\ud7ff', '\ue000']], [['a', 'a\0']], [[-1n, 0n]]] });
  });
});

describe('init refuses', () => {
  it('to overwrite a file, or to write into no folder, before it reads anything', async () => {
    const instance = await startInstance(SHOP);
    const file = join(scratchFolder(), 'mine.yaml');
    writeFileSync(file, 'auth: none');
    await expect(init(instance, file)).rejects.toThrow('init never overwrites');
    await expect(init(instance, join(scratchFolder(), 'absent/a.yaml'))).rejects.toThrow(
      'Check that its folder exists',
    );
    expect([readFileSync(file, 'utf8'), instance.calls]).toEqual(['auth: none', []]);
  });

  it('an instance with no tables, and writes nothing', async () => {
    const file = join(scratchFolder(), 'a.yaml');
    await expect(init(await startInstance([]), file)).rejects.toThrow('has no tables');
    expect(existsSync(file)).toBe(false);
  });
});
