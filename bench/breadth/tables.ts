// The tables that only the breadth cases read.
import { hash } from 'node:crypto';
import type { TablestoreClient } from '../../src/client/index.js';
import { MAX_CELLS_PER_WRITE } from '../../src/protocol/limits.js';
import type { ServerSpec } from '../harness/servers.js';
import { ORDER_COLUMNS, ORDER_KEY, ORDERS_PER_USER, range, USERS, userId } from '../harness/shop.js';

export const WIDTHS = [100, 10_000];
export const VERSIONS = 10;
export const DOCUMENTS = 50;
export const MANY_TABLES = 64;
const COLUMNS_PER_TABLE = 32;
const DOCUMENT_BYTES = 100_000;
const USER_KEY = [ORDER_KEY[0]];

/** One row for each of WIDTHS, under the key `userId(width)`. */
export async function seedWide(client: TablestoreClient): Promise<void> {
  await client.createTable({ name: 'wide', key: USER_KEY });
  for (const width of WIDTHS) {
    const cells = range(width).map((column) => [`day_${column}`, column / 4] as const);
    while (cells.length > 0) {
      const columns = Object.fromEntries(cells.splice(0, MAX_CELLS_PER_WRITE));
      await client.updateRow('wide', { key: { user_id: userId(width) }, columns });
    }
  }
}

export async function seedVersions(client: TablestoreClient): Promise<void> {
  await client.createTable({ name: 'prices', key: ORDER_KEY, maxVersions: VERSIONS });
  const price = range(VERSIONS).map((age) => ({ value: 20 + age / 4, timestamp: Date.now() - age }));
  await client.batchWriteRow(
    'prices',
    range(USERS * ORDERS_PER_USER).map((order) => ({
      key: { user_id: userId(order % USERS), order_id: BigInt(order) },
      columns: { price },
    })),
  );
}

export async function seedDocuments(client: TablestoreClient): Promise<void> {
  await client.createTable({ name: 'documents', key: USER_KEY, columns: [{ name: 'body', type: 'STRING' }] });
  await client.batchWriteRow(
    'documents',
    range(DOCUMENTS).map((user) => ({
      key: { user_id: userId(user) },
      columns: { body: ''.padEnd(DOCUMENT_BYTES, `A line of document ${user}, with "quotes" in it.\n`) },
    })),
  );
}

export const DIMENSION = 1536;
const PASSAGES = 200;

/** A vector with as many digits as an embedding model gives. */
export const embedding = (seed: number): number[] =>
  range(DIMENSION).map((at) => Number(Math.sin(seed * (at + 1) + 1).toFixed(8)));

export async function seedPassages(client: TablestoreClient): Promise<void> {
  await client.createTable({ name: 'passages', key: USER_KEY });
  await client.batchWriteRow(
    'passages',
    range(PASSAGES).map((user) => ({
      key: { user_id: userId(user) },
      columns: { body: `Passage ${user}. `.repeat(20), embedding: JSON.stringify(embedding(user)) },
    })),
  );
  const vectorOptions = { dataType: 'VD_FLOAT_32', dimension: DIMENSION, metricType: 'VM_COSINE' } as const;
  const fieldSchemas = [{ fieldName: 'embedding', fieldType: 'VECTOR', vectorOptions } as const];
  await client.createSearchIndex('passages', { name: 'passages_search', fieldSchemas });
}

export const GATEWAY_OVER_PASSAGES: ServerSpec = {
  name: 'gateway',
  config: {
    tables: { passages: { search: ['passages_search'], columns: { body: 'string', embedding: { as: ['Float'] } } } },
  },
};

/** Copies the shop's orders into a table where a user's id is stored only behind its own hash. Needs `seedShop` first. */
export async function seedDerivedKeys(client: TablestoreClient): Promise<void> {
  const key = [{ name: 'owner', type: 'STRING' } as const, ORDER_KEY[1]];
  await client.createTable({ name: 'hashed', key, columns: ORDER_COLUMNS });
  const rows = [];
  for await (const { key, columns } of client.iterateRange('orders')) {
    const user = key.user_id as string;
    rows.push({ key: { owner: `${hash('md5', user).slice(0, 4)}#${user}`, order_id: key.order_id }, columns });
  }
  await client.batchWriteRow('hashed', rows);
}

export const ORDER_COLUMN_TYPES = Object.fromEntries(ORDER_COLUMNS.map(({ name, type }) => [name, type.toLowerCase()]));

export const GATEWAY_OVER_DERIVED_KEYS: ServerSpec = {
  name: 'gateway',
  config: {
    tables: {
      hashed: {
        columns: {
          ...ORDER_COLUMN_TYPES,
          owner: { derive: '{md5(user_id, 4)}#{user_id}' },
          user_id: { type: 'string', stored: false },
        },
      },
    },
  },
};

/** As many tables as an instance holds. The first has a row for each user. */
export async function seedManyTables(client: TablestoreClient): Promise<void> {
  const types = ['STRING', 'INTEGER', 'DOUBLE', 'BOOLEAN'] as const;
  const columns = types.flatMap((type) =>
    range(COLUMNS_PER_TABLE / types.length).map((index) => ({ name: `${type.toLowerCase()}${index}`, type })),
  );
  for (const name of tableNames(MANY_TABLES)) await client.createTable({ name, key: ORDER_KEY, columns });
  await client.batchWriteRow(
    'table0',
    range(USERS).map((user) => ({ key: { user_id: userId(user), order_id: 1n }, columns: { string0: 'text' } })),
  );
}

const tableNames = (count: number): string[] => range(count).map((table) => `table${table}`);

export function gatewayOver(...tables: string[]): ServerSpec {
  return { name: 'gateway', config: { tables: Object.fromEntries(tables.map((name) => [name, {}])) } };
}

/** The gateway over the first `count` of the many tables. */
export const gatewayOverMany = (count: number): ServerSpec => gatewayOver(...tableNames(count));
