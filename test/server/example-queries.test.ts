import { describe, expect, it } from 'vitest';
import { columns, serveForTest, serveTables, times } from '../graph/support.js';

const strings = (...names) => columns(Object.fromEntries(names.map((name) => [name, 'STRING'])));
const MANY = times(12, (at) => `c${at}`);
const stream = { expirationHours: 1 };
const graph = serveTables([
  {
    name: 'sheet',
    key: strings('k'),
    rows: [
      {
        key: { k: 'a' },
        columns: Object.fromEntries([...MANY, '客户', '</script>"茶', 'secret'].map((name) => [name, 'x'])),
      },
    ],
  },
  { name: 'members', key: strings('room', 'user'), rows: [{ key: { room: 'example', user: 'example' } }] },
  { name: 'posts', key: strings('room', 'post'), maxVersions: 5, stream },
  { name: 'orders', key: strings('shard', 'user', 'order'), maxVersions: 5, stream },
  { name: 'tickets', key: strings('ticket'), columns: strings('user'), indexes: [{ name: 'by_user', key: ['user'] }] },
]);

/** The queries that the page carries. */
async function examplesOf({ url }) {
  const html = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
  const [, literal] = /const examples = (.*);\n/.exec(html);
  expect(literal).not.toContain('<');
  return JSON.parse(literal);
}

it('shows every served column of a table, with or without a field', async () => {
  const listed = {
    ...Object.fromEntries([...MANY, '客户', '</script>"茶'].map((name) => [name, 'string'])),
    secret: { type: 'string', hidden: true },
  };
  const served = await serveForTest(graph.instance, { config: { tables: { sheet: { columns: listed } } } });
  const examples = await examplesOf(served);
  const [{ cells, ...fields }] = (await served.query(examples[0])).data.sheet.nodes;
  expect([Object.keys(fields), cells.map(({ name }) => name)]).toEqual([
    ['k', ...MANY],
    ['</script>"茶', '客户'],
  ]);
  expect(examples.join()).not.toContain('secret');
});

describe('every example runs for an ordinary caller', () => {
  const own = { claim: 'sub', column: 'user' };
  const guarded = {
    cost: { type: 'double', access: { role: 'admin' } },
    secret: { type: 'string', hidden: true },
    text: 'string',
  };
  it.each([
    [
      'with a derived key, a claim and closed columns',
      {
        orders: {
          access: own,
          write: { create: own },
          live: true,
          history: true,
          columns: { shard: { derive: '{md5(user, 4)}' }, ...guarded },
        },
      },
      ['Orders', 'Filtered', 'Versions', 'CreateOrders', 'OrdersChanges'],
    ],
    [
      'with membership, and a table that only relations reach',
      {
        members: { root: false, access: own, columns: {} },
        posts: {
          access: [{ role: 'admin' }, { via: 'member' }],
          live: true,
          columns: guarded,
          relations: { member: { table: 'members', on: { room: 'room' } } },
        },
      },
      ['Posts', 'Filtered', 'Relations', 'PostsChanges'],
    ],
    ['with a rule that only an index fits', { tickets: { access: own, wide: true } }, ['Filtered', 'ByUser']],
  ])('%s', async (_, tables, titles) => {
    const config = { tables, auth: 'custom', graphiql: true };
    const served = await serveForTest(graph.instance, { config, authenticate: () => ({ sub: 'example' }) });
    const examples = await examplesOf(served);
    expect(examples.map((query) => /^\w+ (\w+)/m.exec(query)[1])).toEqual(expect.arrayContaining(titles));
    for (const query of examples) {
      const { body } = await served.post({ query }, { accept: 'text/event-stream' });
      let text = '';
      for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
        text += chunk;
        if (/^data: .+\n/m.test(text)) break;
      }
      const { data, errors } = JSON.parse(/^data: (.+)/m.exec(text)[1]);
      expect([errors, data], query).toEqual([undefined, expect.any(Object)]);
    }
  });
});
