import { expect, onTestFinished, vi } from 'vitest';
import { codesOf, KEY, rowsOf } from '../paging/harness.js';
import { JWT, SECRET } from '../server/shop.js';
import { createLoadedIndex, plainField } from '../support/search.js';
import { startGateway, startInstance } from '../support/stack.js';

export const KEY_FIELDS = [plainField('p', 'STRING'), plainField('n', 'INTEGER')];

/** The table `t` with the index `t_search`. `table` is its config. */
export async function start({ rows, fields, table = {}, config = {}, awkward = undefined, ...options }) {
  const instance = await startInstance({ awkward });
  const { client } = instance;
  await client.createTable({ name: 't', key: KEY });
  await client.batchWriteRow(
    't',
    Array.isArray(rows) ? rowsOf('a', rows.length, (n) => rows[n - 1]) : rowsOf('a', rows.count, rows.of),
  );
  await createLoadedIndex(client, 't', fields);
  const gateways = [];
  onTestFinished(async () => {
    await Promise.all(gateways.map((gateway) => gateway.close()));
    await instance.close();
  });
  const serve = async (own) => {
    vi.stubEnv(JWT.secretEnv, SECRET);
    const tables = { t: { search: ['t_search'], ...own } };
    gateways.push(await startGateway(instance, { config: { tables, ...config }, ...options }));
    return gateways.at(-1);
  };
  const gateway = await serve(table);
  const ask = async (args, selection, headers = {}) => {
    const answer = await gateway.query(`{ page: tSearch${args && `(${args})`} { ${selection} } }`, undefined, headers);
    return { ...answer, page: answer.data?.page, codes: codesOf(answer) };
  };
  const ns = async (args, headers = {}) => {
    const { page, errors } = await ask(args, 'nodes { n }', headers);
    expect(errors).toBeUndefined();
    return page.nodes.map(({ n }) => Number(n));
  };
  return { instance, client, gateway, serve, ask, ns };
}
