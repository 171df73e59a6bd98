import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { columns } from '../graph/support.js';
import { codesOf, repeat, times } from '../server/shop.js';
import { startWriting } from './harness.js';

const TABLES = [
  { name: 'uploads', key: [...columns({ topic: 'STRING' }), { name: 'n', type: 'INTEGER', autoIncrement: true }] },
];
const CONFIG = { tables: { uploads: { columns: { body: 'string' }, write: 'public' } } };

/** The value is the default of a variable, so that the persisted text holds it and a request need not. */
function uploads(count) {
  const writes = repeat(count, (at) => `a${at}: createUploads(input: { topic: "t", body: $body }) { id }`);
  return `mutation ($body: String = "${'x'.repeat(25_000)}") { ${writes} }`;
}

it('lets a batch of persisted mutations store no more than one operation may', async () => {
  const { query, post, rowsOf } = await startWriting(TABLES, { ...CONFIG, limits: { values: 5000 } });
  const limitsOf = ({ errors = [] }) => errors.map(({ extensions }) => extensions.limit);
  expect(limitsOf(await query(uploads(4)))).toEqual(['values']);

  const extensions = { persistedQuery: { version: 1, sha256Hash: hash('sha256', uploads(2)) } };
  expect(codesOf(await (await post({ query: uploads(2), extensions })).json())).toEqual([]);
  const results = await (await post(times(3, () => ({ extensions })))).json();
  expect(results.map(limitsOf)).toEqual([[], ['values'], ['values']]);
  expect(await rowsOf('uploads')).toHaveLength(4);
});

it('answers 200 to a batch that has written, even if a later operation finds no memory', async () => {
  const { post, rowsOf } = await startWriting(TABLES, { ...CONFIG, limits: { memoryBytes: 2 ** 21 } });
  const write = { query: uploads(1) };
  const read = { query: `{ uploads { nodes { ${repeat(100, (at) => `a${at}: body`)} } } }` };
  const response = await post([write, read, write]);
  const results = await response.json();
  expect([response.status, results.map(codesOf)]).toEqual([200, [[], ['LIMIT_EXCEEDED'], ['LIMIT_EXCEEDED']]]);
  expect(await rowsOf('uploads')).toHaveLength(1);
});
