import { afterAll, beforeAll, expect } from 'vitest';
import { startGateway, startInstance } from '../support/stack.js';

export const KEY = [
  { name: 'p', type: 'STRING' },
  { name: 'n', type: 'INTEGER' },
];

/** For `describe.each`. */
export const SERVERS = [
  ['normal', undefined],
  ['awkward', 11],
];

export const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

/** Rows n = 1..count under one p. */
export const rowsOf = (p, count, columnsOf = () => ({})) =>
  numbers(1, count).map((n) => ({ key: { p, n: BigInt(n) }, columns: columnsOf(n) }));

export const codesOf = (answer) => (answer.errors ?? []).map((error) => error.extensions.code);

/**
 * A filled local Tablestore and a gateway, for the length of one `describe`.
 * `tables` maps names to definitions with `rows`, keyed by KEY unless they say otherwise.
 */
export function useStack({ awkward = undefined, tables, config = {} }) {
  const gateways = [];
  const stack = {
    /** Another gateway over the same tables. */
    async gatewayWith(limits, options = {}) {
      const gateway = await startGateway(stack.instance, { config: { ...config, limits }, ...options });
      gateways.push(gateway);
      return {
        /** The answer, with the `reads` that the server got for it. */
        async query(document, variables = undefined) {
          stack.instance.takeReads();
          return { ...(await gateway.query(document, variables)), reads: stack.instance.takeReads() };
        },
      };
    },
  };
  beforeAll(async () => {
    stack.instance = await startInstance({ awkward });
    for (const [name, { rows, ...definition }] of Object.entries(tables)) {
      await stack.instance.client.createTable({ name, key: KEY, ...definition });
      await stack.instance.client.batchWriteRow(name, rows);
    }
    Object.assign(stack, await stack.gatewayWith(config.limits));
  });
  afterAll(async () => {
    await Promise.all(gateways.map((gateway) => gateway.close()));
    await stack.instance.close();
  });
  return stack;
}

const literal = (args) =>
  Object.entries(args).map(
    ([name, value]) => `${name}: ${name === 'after' || name === 'before' ? JSON.stringify(value) : value}`,
  );

/** Asks for one page. Cursors in `args` are values, and the other arguments GraphQL text. */
export function askPage(gateway, field, args, fields = 'n') {
  return gateway.query(`{
    page: ${field}(${literal(args)}) {
      edges { cursor node { ${fields} } }
      pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
      cost { capacityUnits calls budgetExhausted }
    }
  }`);
}

/** One page that must have no errors, flattened. */
export async function readPage(gateway, field, args, fields = undefined) {
  const { data, errors, reads } = await askPage(gateway, field, args, fields);
  expect(errors).toBeUndefined();
  const { edges, pageInfo, cost } = data.page;
  const nodes = edges.map(({ node }) => node);
  const cursors = edges.map(({ cursor }) => cursor);
  return { nodes, ns: nodes.map(({ n }) => Number(n)), cursors, ...pageInfo, ...cost, reads };
}

/** Every page of a walk under `first` or `last`, in the order of reading. */
export async function readAllPages(gateway, field, args, fields = undefined) {
  const [argument, cursor, flag] =
    'last' in args ? ['before', 'startCursor', 'hasPreviousPage'] : ['after', 'endCursor', 'hasNextPage'];
  const pages = [await readPage(gateway, field, args, fields)];
  while (pages.at(-1)[flag]) {
    pages.push(await readPage(gateway, field, { ...args, [argument]: pages.at(-1)[cursor] }, fields));
  }
  return pages;
}

export const scannedBy = (pages) =>
  pages.flatMap(({ reads }) => reads).reduce((sum, read) => sum + read.scannedRows, 0);
