import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { serveForTest } from '../graph/support.js';
import { startInstance } from '../support/stack.js';

const [english, chinese] = ['README.md', 'README.zh-CN.md'].map((name) =>
  readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8'),
);

it('the query of the README gives page two when "after" is set in the variables', async () => {
  const [, query] = /```graphql\n([^`]*)```/.exec(english);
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

it('the Chinese README has the commands and the query of the README', () => {
  // Comments are translated, so they are left out.
  const blocksOf = (page) => page.match(/^```.*?^```/gms).map((block) => block.replace(/ +#.*/g, ''));
  const inlineCommandsOf = (page) => page.match(/`(npm|npx|dev) [^`]+`/g);
  expect(blocksOf(chinese)).toEqual(blocksOf(english));
  expect(inlineCommandsOf(chinese)).toEqual(inlineCommandsOf(english));
});

it('the two READMEs link to each other, and to the same pages', () => {
  const linksOf = (page) => page.match(/(?<=\]\()[^)]+/g);
  const [toChinese, ...links] = linksOf(english);
  expect(toChinese).toBe('README.zh-CN.md');
  expect(linksOf(chinese)).toEqual(['README.md', ...links]);
});
