import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { startGateway, startInstance } from '../support/stack.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const page = read('docs/querying.md');
const examplesOf = (page) =>
  [...page.matchAll(/```graphql\n([^`]*)```\n\n```json\n([^`]*)```/g)].map(({ 1: document, 2: json, index }) => ({
    heading: page
      .slice(0, index)
      .match(/^#+ .*/gm)
      .at(-1),
    document,
    shown: JSON.parse(json),
  }));
const pages = [page, read('docs/search.md')];
const examples = pages.flatMap(examplesOf);

describe('docs/querying.md and docs/search.md', () => {
  const stack = {};
  beforeAll(async () => {
    stack.instance = await startInstance();
    await loadSample(stack.instance.local.clientOptions);
    stack.gateway = await startGateway(stack.instance, { config: sampleConfig });
  });
  afterAll(async () => {
    await stack.gateway.close();
    await stack.instance.close();
  });

  it('shows an answer for every example', () => {
    expect(examples).toHaveLength(pages.join().match(/```graphql/g).length);
  });

  it.each(examples)('shows the true answer under $heading, interpreted and compiled', async ({ document, shown }) => {
    for (const { data, errors } of [await stack.gateway.query(document), await stack.gateway.query(document)]) {
      const codes = errors?.map(({ extensions: { code } }) => ({ extensions: { code } }));
      expect(errors ? { data, errors: codes } : data).toEqual(shown);
    }
  });

  it('lists every error code', () => {
    const [declared] = read('src/errors.ts').match(/type ErrorCode =[^;]*/);
    const listed = page.slice(page.indexOf('## Errors')).match(/(?<=^\| `)\w+/gm);
    expect(listed).toEqual(declared.match(/(?<=')\w+/g));
  });
});
