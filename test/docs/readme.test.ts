import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { serveForTest } from '../graph/support.js';
import { startInstance } from '../support/stack.js';

it('the query of the README gives page two when "after" is set in the variables', async () => {
  const [, query] = /```graphql\n([^`]*)```/.exec(readFileSync(new URL('../../README.md', import.meta.url), 'utf8'));
  const instance = await startInstance();
  onTestFinished(() => instance.close());
  await loadSample(instance.local.clientOptions);
  const served = await serveForTest(instance, { config: sampleConfig });

  const one = (await served.query(query)).data.orders;
  const two = (await served.query(query, { after: one.pageInfo.endCursor })).data.orders;
  const ten = (await served.query(query.replace('first: 5', 'first: 10'))).data.orders;
  expect(ten.nodes).toHaveLength(10);
  expect([...one.nodes, ...two.nodes]).toEqual(ten.nodes);
});
