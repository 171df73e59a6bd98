import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { columns, fill, serveForTest } from '../graph/support.js';
import { bearer, SECRET } from '../server/shop.js';
import { startInstance } from '../support/stack.js';

const page = readFileSync(new URL('../../docs/writes.md', import.meta.url), 'utf8');
const examples = [...page.matchAll(/```graphql\n([^`]*)```\n\n```json\n([^`]*)```/g)];

const TABLES = [
  { name: 'notes', key: columns({ user_id: 'STRING', note_id: 'STRING' }) },
  { name: 'orders', key: columns({ order_id: 'STRING' }), localTransactions: true },
  { name: 'order_items', key: columns({ order_id: 'STRING', line: 'INTEGER' }), localTransactions: true },
];

it('gives the answers that docs/writes.md shows, interpreted and compiled', async () => {
  const instance = await startInstance();
  onTestFinished(() => instance.close());
  await fill(instance.client, TABLES);
  vi.stubEnv('JWT_SECRET', SECRET);
  const gateway = await serveForTest(instance, { config: parse(/```yaml\n([^`]*)```/.exec(page)[1]) });
  const ann = await bearer({ sub: 'ann', email: 'ann@example.com', iss: 'my-app' });
  expect(examples).toHaveLength(page.match(/```graphql/g).length);

  for (const _ of ['interpreted', 'compiled']) {
    await instance.client.putRow('orders', {
      key: { order_id: 'o1' },
      columns: { buyer_id: 'ann', status: 'created' },
    });
    for (const [, document, shown] of examples) {
      const { data, errors } = await gateway.query(document, {}, ann);
      const codes = errors?.map(({ extensions: { code } }) => ({ extensions: { code } }));
      expect(errors ? { data, errors: codes } : data, JSON.stringify(errors)).toEqual(JSON.parse(shown));
    }
    for (const { name } of TABLES) {
      for await (const { key } of instance.client.iterateRange(name)) await instance.client.deleteRow(name, { key });
    }
  }
});
