import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { startGateway, startInstance } from '../support/stack.js';
import { eventually, screenshot, withChromium } from './chromium.js';

const SAMPLE_TABS = ['Messages', 'Orders', 'Products', 'Filtered', 'MessagesByAuthor', 'Relations', 'Versions'];

const open = withChromium();
let instance: Awaited<ReturnType<typeof startInstance>>;
let sample: Awaited<ReturnType<typeof startGateway>>;
beforeAll(async () => {
  instance = await startInstance();
  await loadSample(instance.client);
  sample = await startGateway(instance, { config: sampleConfig });
});
afterAll(async () => {
  await sample?.close();
  await instance?.close();
});

const tabsOf = (page) => page.locator('.graphiql-tab-button');
const titlesOf = (page) => tabsOf(page).allTextContents();
const stored = (page) => page.evaluate(() => JSON.stringify(localStorage));

async function run(page, title) {
  if ((await page.locator('.graphiql-tab-active').innerText()) !== title) {
    await tabsOf(page).getByText(title, { exact: true }).click();
    // GraphiQL takes in a new query a moment after showing it, and then puts it in the address.
    await page.waitForURL(({ searchParams }) => searchParams.get('query')?.includes(`query ${title}`) ?? false);
  }
  await page.locator('.graphiql-query-editor').getByText(`query ${title}`).waitFor();
  const answered = page.waitForResponse((response) => response.request().postData()?.includes(`query ${title}`));
  await page.locator('.graphiql-execute-button').click();
  return (await answered).json();
}

async function type(page, editor, text) {
  await page.locator(editor).click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.insertText(text);
}

it('opens on example tabs that all run, with no help from another host', async () => {
  const page = await open(sample.url);
  await eventually(() => titlesOf(page)).toEqual(SAMPLE_TABS);
  await run(page, SAMPLE_TABS[0]);
  for (const title of SAMPLE_TABS.toReversed()) {
    const { data, errors } = await run(page, title);
    const [{ nodes, edges }] = Object.values(data);
    expect(errors).toBeUndefined();
    expect((nodes ?? edges).length).toBeGreaterThan(0);
    await page
      .locator('.result-window')
      .getByText(`"${Object.keys(data)[0]}"`)
      .waitFor();
  }
  await screenshot(page, 'graphiql');

  // Validation runs in a worker, which must have come with the page too.
  await type(page, '.graphiql-query-editor', '{ noSuchField }');
  await page.locator('.squiggly-error').first().waitFor();
});

it("swaps the examples when another schema is served on the port, and keeps the user's own tab", async () => {
  const rooms = await startGateway(instance, { config: { tables: { rooms: {} } } });
  let serving = sample;
  const server = createServer((request, response) => serving.gateway.handler(request, response));
  onTestFinished(() => {
    server.close().closeAllConnections();
    return rooms.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const page = await open(`http://127.0.0.1:${server.address().port}/graphql`);
  await run(page, 'Messages');
  await run(page, 'Orders');
  await type(page, '.graphiql-query-editor', '# mine');
  await eventually(() => stored(page)).toMatch(/tabState.*# mine/);
  await page.getByRole('button', { name: 'Headers' }).click();
  await type(page, '.graphiql-editor-tool', '{"x-token": "hush"}');
  await run(page, 'Products');
  await eventually(() => stored(page)).toContain('activeTabIndex\\":2');
  expect(await stored(page)).not.toContain('hush');

  serving = rooms;
  await page.reload();
  await eventually(() => titlesOf(page)).toEqual(['Rooms', 'Orders']);
  expect((await run(page, 'Rooms')).errors).toBeUndefined();
});
