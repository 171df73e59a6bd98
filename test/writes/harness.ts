import TableStore from 'tablestore';
import { onTestFinished, vi } from 'vitest';
import { TablestoreClient } from '../../src/client/index.js';
import { startLocalTablestore } from '../../src/local/index.js';
import { fill, serveForTest } from '../graph/support.js';
import { bearer, JWT, SECRET } from '../server/shop.js';
import { officialSdk } from '../support/official-sdk.js';
import { startWriteFaults } from '../support/write-faults.js';

export const AUTH = { jwt: JWT };
export const MODES = [
  ['normal', undefined],
  ['awkward', 7],
];

/** The long form of `write`, which start-up accepts on any table. */
export const forAllKinds = (rules) => ({ create: rules, update: rules, delete: rules });

/** A local Tablestore with these tables, for one test. */
export async function startTables(tables, awkward = undefined) {
  vi.stubEnv(JWT.secretEnv, SECRET);
  const calls = [];
  const local = await startLocalTablestore({ awkward, onCall: (call) => calls.push(call) });
  const client = new TablestoreClient(local.clientOptions);
  onTestFinished(() => client.close().then(() => local.close()));
  await fill(client, tables);
  // In awkward mode a new table refuses its first calls, which the client sends again and the SDK does not.
  for (const { name } of tables) for await (const _ of client.iterateRange(name)) break;
  const definitionOf = (table) => tables.find(({ name }) => name === table);
  return {
    local,
    client,
    calls,
    /** The operations that were called since the last time that this was. */
    takeCalls: () => calls.splice(0).map(({ operation }) => operation),
    rowsOf: (table) => readWithSdk(local, definitionOf(table)),
  };
}

/** The same with a gateway. With `faulty`, it reaches the tables through the proxy `faults`. */
export async function startWriting(tables, config, { awkward, faulty, client, ...options } = {}) {
  const instance = await startTables(tables, awkward);
  const faults = faulty ? await startWriteFaults(instance.local) : undefined;
  const served = await serveForTest(instance, {
    // On a slow machine, no call may time out unless a test wants it to.
    config: { ...config, limits: { timeoutMs: 600_000, ...config.limits } },
    client: { ...(faults ?? instance.local).clientOptions, timeoutMs: 60_000, ...client },
    ...options,
  });
  instance.takeCalls();
  const as = (claims) => async (query, variables) => served.query(query, variables, claims ? await bearer(claims) : {});
  return { ...instance, ...served, faults, as };
}

/** Each row of a table as one object, read by the official SDK. An INTEGER is a bigint and a DOUBLE a number. */
async function readWithSdk(local, { name, key }) {
  const sdk = officialSdk(local);
  const edge = (value) => key.map((column) => ({ [column.name]: value }));
  const plain = (value) => (value?.toNumber ? BigInt(value.toString()) : value);
  const rows = [];
  for (let start = edge(TableStore.INF_MIN); start; ) {
    const range = { inclusiveStartPrimaryKey: start, exclusiveEndPrimaryKey: edge(TableStore.INF_MAX) };
    // In awkward mode a page can end in a split row or an INF key. The SDK can follow neither, so it asks again.
    const page = await sdk.getRange({ tableName: name, direction: 'FORWARD', ...range }).catch((error) => {
      if (!/Unsupported primary key type/.test(error.message)) throw error;
    });
    if (!page || page.nextToken?.length) continue;
    for (const { primaryKey, attributes } of page.rows) {
      const cells = [
        ...primaryKey.map(Object.values),
        ...attributes.map((cell) => [cell.columnName, cell.columnValue]),
      ];
      rows.push(Object.fromEntries(cells.map(([column, value]) => [column, plain(value)])));
    }
    start = page.nextStartPrimaryKey?.map(({ name, value }) => ({ [name]: value }));
  }
  return rows;
}

/** A small seeded source of choices (mulberry32). */
export function chooser(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  return { chance: (odds) => next() < odds, pick: (list) => list[Math.floor(next() * list.length)] };
}
