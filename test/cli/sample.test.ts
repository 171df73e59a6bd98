import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { loadCatalog } from '../../src/catalog/load-catalog.js';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { TablestoreClient } from '../../src/client/index.js';
import { Transport } from '../../src/client/transport/transport.js';
import { parseConfig } from '../../src/config/config.js';
import { startLocalTablestore } from '../../src/local/index.js';
import { typeOfValue } from '../../src/protocol/values.js';

async function readSample() {
  const local = await startLocalTablestore();
  const client = new TablestoreClient(local.clientOptions);
  await loadSample(local.clientOptions);
  const tables = {};
  for (const table of await client.listTables()) {
    tables[table] = [];
    for await (const { key, columns } of client.iterateRange(table)) tables[table].push({ ...key, ...columns });
  }
  const close = async () => {
    await client.close();
    await local.close();
  };
  return { local, client, tables, close };
}

const sample = await readSample();
const transport = new Transport(sample.local.clientOptions);
const catalog = await loadCatalog(transport, parseConfig(sampleConfig));
await transport.close();
afterAll(() => sample.close());

it('is the same when loaded twenty years later', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 20 * 365 * 86_400_000 });
  onTestFinished(() => vi.useRealTimers());
  const later = await readSample();
  await later.close();
  expect(later.tables).toEqual(sample.tables);
});

it('has a config that serves every table, with nothing to warn of', () => {
  expect(catalog.tables.map(({ name }) => name).sort()).toEqual(Object.keys(sample.tables).sort());
  expect(catalog.notices).toEqual([]);
  const sources = catalog.tables.flatMap((table) => table.sources);
  expect(new Set(sources.map(({ kind }) => kind))).toEqual(new Set(['table', 'globalIndex', 'localIndex']));
});

it('has values of the configured type in every configured column', () => {
  for (const { name, columns } of catalog.tables) {
    for (const column of columns) {
      const values = sample.tables[name].map((row) => row[column.name]).filter((value) => value !== undefined);
      expect(new Set(values.map(typeOfValue)), `${name}.${column.name}`).toEqual(new Set([column.type]));
    }
  }
});

it('has a row at the far end of every relation to one', () => {
  const relations = catalog.tables.flatMap((table) =>
    table.relations.map((relation) => ({ ...relation, from: table })),
  );
  const toOne = relations.filter(({ kind }) => kind === 'one');
  expect(toOne).toHaveLength(6);
  for (const { from, field, ours, table } of toOne) {
    const keys = new Set(sample.tables[table.name].map((row) => row[table.key[0].name]));
    expect(
      sample.tables[from.name].filter((row) => !keys.has(row[ours[0].name])),
      field,
    ).toEqual([]);
  }
});

it('has many orders, a wide row, and a chat with ids above 2^53 in order of time', () => {
  const { orders, messages, daily_sales: sales } = sample.tables;
  expect(orders).toHaveLength(20_000);
  expect(orders.some(({ amount }) => amount === undefined)).toBe(true);
  expect(Object.keys(sales[0])).toHaveLength(1 + 181);
  expect(messages.length).toBeGreaterThan(200);
  expect(messages.filter(({ message_id: id, text }) => id <= 2n ** 53n || /[{}]|undefined/.test(text))).toEqual([]);
  const times = messages.filter(({ room_id: room }) => room === 'general').map(({ sent_at: time }) => Number(time));
  expect(times).toEqual(times.toSorted((a, b) => a - b));
});

it("shows the cold room's failure in a week of versions", async () => {
  const { versions } = await sample.client.getRow('devices', { device_id: 'd1' }, { maxVersions: 1000 });
  expect(versions.temperature).toHaveLength(336);
  const warm = versions.temperature.filter(({ value }) => value > 8);
  const days = warm.map(({ timestamp }) => new Date(Number(timestamp)).toISOString().slice(0, 10));
  expect(new Set(days)).toEqual(new Set(['2025-06-27']));
});
