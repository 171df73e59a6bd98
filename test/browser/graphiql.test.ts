import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../catalog/instance.js';
import { freePort, startServing } from '../cli/command.js';
import { eventually, screenshot, withBrowser } from './browser.js';

// The page is large and slow to start, so each test goes through several steps with one.
const SLOW = { timeout: 240_000 };
const QUERY_TABS = [
  'Messages',
  'Orders',
  'Products',
  'Filtered',
  'MessagesByAuthor',
  'Relations',
  'Versions',
  'OrdersSearch',
];
const QUERY = '.graphiql-query-editor';
const CONFIG = 'tablestore-graphql.yaml';
const TOOL = '.graphiql-editor-tool';

const open = withBrowser();
const tabsOf = (page) => page.locator('.graphiql-tab-button');
const titlesOf = (page) => tabsOf(page).allTextContents();
const activeTitleOf = (page) => page.locator('.graphiql-tab-active .graphiql-tab-button').textContent();
const stored = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
const textOf = async (page, part) => (await page.locator(part).innerText()).replaceAll('\u00a0', ' ');
const shows = (page, part, text) => eventually(() => textOf(page, part)).toContain(text);

function save(cwd, name, text) {
  writeFileSync(join(cwd, 'draft'), text);
  renameSync(join(cwd, 'draft'), join(cwd, name));
}

async function select(page, title) {
  if ((await activeTitleOf(page)) !== title) {
    await tabsOf(page).getByText(title, { exact: true }).click();
    // GraphiQL takes in a new query a moment after showing it, and then stores it.
    await eventually(() => page.evaluate(() => localStorage.getItem('graphiql:query'))).toMatch(
      new RegExp(` ${title}\\b`),
    );
  }
  await shows(page, QUERY, ` ${title}`);
}

/** Runs a tab with Ctrl-Enter, and gives the answer that the page shows. */
async function run(page, title) {
  await select(page, title);
  // While the last run is still open, the same keys stop it.
  await page.getByRole('button', { name: 'Execute query' }).waitFor();
  const before = await answerOf(page);
  await page.keyboard.press('ControlOrMeta+Enter');
  await eventually(async () => ['', before].includes(await answerOf(page))).toBe(false);
  return JSON.parse(await answerOf(page));
}

/** The editor draws only the lines in view, so this asks it for all of them. */
const answerOf = (page) =>
  page.evaluate(() => {
    const models = globalThis.__MONACO.editor.getModels();
    return models.find(({ uri }) => uri.path.includes('response'))?.getValue() ?? '';
  });

async function type(page, editor, text) {
  await page.locator(editor).click();
  await page.locator(`${editor} .monaco-editor.focused`).waitFor();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.insertText(text);
  await shows(page, editor, text.slice(-8));
}

async function addTab(page, query) {
  await page.getByRole('button', { name: 'New tab' }).click();
  await eventually(() => activeTitleOf(page)).toBe('<untitled>');
  await type(page, QUERY, query);
  await eventually(() => activeTitleOf(page)).toBe(query.match(/\w+/g)[1]);
}

const isOpenTabInSight = (page) =>
  page.locator('.graphiql-tab-active').evaluate((tab) => {
    const { left, right, top } = tab.getBoundingClientRect();
    return [left + 8, right - 8].every((x) => tab.contains(document.elementFromPoint(x, top + 12)));
  });

/** Does something after which the page loads itself again. */
async function reloading(page, act) {
  await Promise.all([page.waitForEvent('load', { timeout: 90_000 }), act()]);
  await page.locator(`${QUERY} .view-line`).first().waitFor();
}

it('opens on example tabs that all run, with no help from another host', SLOW, async () => {
  const dev = await startServing(['dev', '--port', '0']);
  const page = await open(dev.url);
  await shows(page, QUERY, 'query Messages');
  const titles = await titlesOf(page);
  expect(titles).toEqual(expect.arrayContaining([...QUERY_TABS, 'SendMessage', 'MessagesChanges']));
  await page.reload();
  await shows(page, QUERY, 'query Messages');
  expect(await titlesOf(page)).toEqual(titles);

  const pages = {};
  for (const title of QUERY_TABS) {
    const { data, errors } = await run(page, title);
    [pages[title]] = Object.values(data);
    expect(errors).toBeUndefined();
    expect((pages[title].nodes ?? pages[title].edges).length).toBeGreaterThan(0);
  }

  const readings = ({ nodes }) => nodes[0].cells.filter(({ name }) => name === 'temperature');
  const before = readings(pages.Versions).at(-1).timestamp;
  await select(page, 'Versions');
  await type(page, TOOL, JSON.stringify({ before }));
  const older = readings((await run(page, 'Versions')).data.devices);
  expect(older.map(({ timestamp }) => timestamp < before)).toEqual(Array(5).fill(true));
  await screenshot(page, 'graphiql');

  expect((await run(page, 'SendMessage')).data.sendMessage.node.text).toBe('example');
  // Events can repeat, so the write just made may follow READY.
  expect((await run(page, 'MessagesChanges')).eventsNewestFirst.at(-1).data.messagesChanges.kind).toBe('READY');
  for (const text of ['From afar', 'And again']) {
    await dev.query(`mutation { sendMessage(input: { roomId: "general", text: "${text}" }) { id } }`);
    await shows(page, '.result-window', text);
  }
  expect(await answerOf(page)).toMatch(/And again.*From afar.*READY/s);

  // A new tab is in sight behind the examples, and runs its own operation while the subscription is open.
  await page.setViewportSize({ width: 1280, height: 720 });
  await addTab(page, 'mutation Mine { sendMessage(input: { roomId: "general", text: "Mine" }) { node { text } } }');
  await eventually(() => isOpenTabInSight(page)).toBe(true);
  expect((await run(page, 'Mine')).data).toEqual({ sendMessage: { node: { text: 'Mine' } } });
  await screenshot(page, 'graphiql-new-tab');

  await page.setViewportSize({ width: 390, height: 720 });
  for (const part of [QUERY, '.result-window']) {
    await eventually(async () => {
      const { x, y, width, height } = await page.locator(part).boundingBox();
      return width > 280 && x + width <= 390 && height > 150 && y + height <= 720;
    }).toBe(true);
  }
  expect(await isOpenTabInSight(page)).toBe(true);
  await screenshot(page, 'graphiql-phone');
});

it("follows the config while it is open, and keeps the user's tabs and variables", SLOW, async () => {
  const cwd = scratchFolder();
  save(cwd, 'teas.csv', 'id,name,价格,</script>茶\n1,Longjing,12,a\n2,Qimen,8,b\n');
  const { url } = await startServing(['dev', '--port', '0', '--load', 'teas.csv', '--key', 'id'], { cwd });
  const page = await open(url);
  const [first] = (await run(page, 'Teas')).data.teas.nodes;
  expect(first).toMatchObject({
    rowId: '1',
    name: 'Longjing',
    cells: [{ name: '</script>茶' }, { name: '价格', value: '12' }],
  });
  await type(page, TOOL, '{"after": null}');

  await addTab(page, 'query Mine($n: Int) { teas(first: $n) { nodes { number name } } }');
  await type(page, TOOL, '{"n": 1}');
  // Validation runs in a worker, which must have come with the page too.
  const underlines = () => page.locator(`${QUERY} .squiggly-error`).count();
  await eventually(underlines).toBe(1);

  save(cwd, CONFIG, 'tables: { teas: { colums: { id: { field: number } } } }');
  await shows(page, '.dev-notice', 'Did you mean "columns"?');
  await screenshot(page, 'graphiql-broken-config');
  await eventually(() => stored(page)).toMatch(/n\W+: 1}\W+headers/);
  const renamed = 'columns: { id: { field: number } }';
  await reloading(page, () => save(cwd, CONFIG, `tables: { teas: { write: public, ${renamed} } }`));
  expect(await textOf(page, '.dev-notice')).toBe('');
  await shows(page, TOOL, '{"n": 1}');
  expect([await titlesOf(page), await activeTitleOf(page)]).toEqual([
    ['Teas', 'Filtered', 'CreateTeas', 'Mine'],
    'Mine',
  ]);
  expect((await run(page, 'Mine')).data.teas.nodes).toEqual([{ number: '1', name: 'Longjing' }]);
  expect((await run(page, 'Teas')).data.teas.nodes[0]).toMatchObject({ number: '1', name: 'Longjing' });
  await shows(page, TOOL, '{"after": null}');
  expect((await run(page, 'CreateTeas')).errors).toBeUndefined();

  await page.getByRole('button', { name: 'Headers' }).click();
  await type(page, TOOL, '{"x-token": "hush"}');
  // GraphiQL takes in each edit after the same delay, so it has the header once it has the later variables.
  await page.getByRole('button', { name: 'Variables' }).click();
  await type(page, TOOL, '{"later": 1}');
  await eventually(() => stored(page)).toMatch(/later\W+: 1}\W+headers/);
  await run(page, 'Filtered');
  await eventually(() => stored(page)).toContain('activeTabIndex\\":1');
  expect(await stored(page)).not.toContain('hush');

  // A reload would lose that header, so the page only fetches the schema.
  await select(page, 'Mine');
  const misspelt = 'teas: { columns: { naem: string } }, "<b>x</b>": {}';
  save(cwd, CONFIG, `tables: { ${misspelt} }`);
  await shows(page, '.dev-warnings', 'Reload the page to renew the example tabs.');
  await shows(page, '.dev-warnings', 'Table "<b>x</b>" does not exist yet');
  await shows(page, '.dev-warnings', 'Did you mean "name"');
  await eventually(underlines).toBeGreaterThan(0);
});

it('says why a subscription ended, and shows the likely name for a misspelt one', SLOW, async () => {
  const cwd = scratchFolder();
  const dev = await startServing(['dev', '--port', '0'], { cwd });
  const page = await open(dev.url);
  await run(page, 'MessagesChanges');
  const orders = 'orders: { search: [orders_serch], columns: { amout: double } }';
  save(cwd, CONFIG, `tables: { ${orders}, prodcts: {} }`);
  await eventually(() => answerOf(page)).toMatch(/The config or the tables changed.*READY/s);
  for (const name of ['products', 'orders_search', 'amount'])
    await shows(page, '.dev-warnings', `Did you mean "${name}"`);
  await page.setViewportSize({ width: 390, height: 720 });
  await eventually(() => page.evaluate(() => document.documentElement.scrollHeight)).toBe(720);
  await screenshot(page, 'graphiql-warnings');

  // The gateway repeats READY only after a quiet minute, so these events stand in for its answer.
  const events = ['READY', 'UPSERT', 'READY', 'DELETE'].map((kind) => ({ data: { messagesChanges: { kind } } }));
  const body = events.map((event) => `event: next\ndata: ${JSON.stringify(event)}\n\n`).join('');
  await page.route(dev.url, (route) => route.fulfill({ contentType: 'text/event-stream', body }));
  await page.keyboard.press('ControlOrMeta+Enter');
  await eventually(async () => (await answerOf(page)).match(/READY|UPSERT|DELETE/g)).toEqual([
    'DELETE',
    'UPSERT',
    'READY',
  ]);
});

it('keeps the work of two windows, and a long query, through a reload', SLOW, async () => {
  const { url } = await startServing(['dev', '--port', '0', '--data', 'data'], { cwd: scratchFolder() });
  const first = await open(url);
  const second = await first.context().newPage();
  await second.goto(url);
  await first.bringToFront();
  await addTab(first, `query First { __typename }${'\n# 茶茶茶茶茶茶茶茶'.repeat(400)}`);
  await type(first, TOOL, '{"mine": 1}');
  await eventually(() => stored(first)).toMatch(/mine\W+: 1}\W+headers/);
  await second.bringToFront();
  await addTab(second, 'query Second { __typename }');

  await first.bringToFront();
  expect((await first.reload()).status()).toBe(200);
  await shows(first, QUERY, 'query First');
  await shows(first, TOOL, '{"mine": 1}');
  expect(await titlesOf(first)).toEqual(['NoTablesYet', 'First']);

  // A window that is opened later has nothing in its sessionStorage.
  await first.evaluate(() => sessionStorage.clear());
  await first.reload();
  await eventually(() => titlesOf(first)).toEqual(['NoTablesYet', 'First', 'Second']);
});

it('says how to add tables, follows a restart, and keeps the chosen caller of --as', SLOW, async () => {
  const [cwd, port] = [scratchFolder(), String(await freePort())];
  let dev = await startServing(['dev', '--port', port, '--data', 'data'], { cwd });
  const link = 'query Linked { notes { totalCount } }';
  const page = await open(`${dev.url}?${new URLSearchParams({ query: link })}`);
  await shows(page, QUERY, link);
  await select(page, 'NoTablesYet');
  await shows(page, QUERY, '--load');
  await screenshot(page, 'graphiql-no-tables');

  async function restart(...callers) {
    dev.child.kill();
    await dev.ended;
    await shows(page, '.dev-notice', 'does not answer');
    const as = callers.flatMap((caller) => ['--as', caller]);
    dev = await startServing(['dev', '--port', port, '--load', 'notes.csv', '--key', 'owner,n', ...as], { cwd });
  }
  save(cwd, 'notes.csv', 'owner,n\nann,1\nbob,1\nbob,2\n');
  const auth = 'auth: { jwt: { secretEnv: NOT_SET, issuer: app, audience: gateway } }';
  save(cwd, CONFIG, `tables: { notes: { wide: true, access: { claim: sub } } }\n${auth}`);
  await reloading(page, () => restart('ann', 'bob'));
  expect(await titlesOf(page)).toEqual(['Notes', 'Linked']);
  const choice = page.getByLabel('Signed in as');
  const choices = () => choice.locator('option').allTextContents();
  expect(await choice.inputValue()).toBe('{"sub":"ann"}');
  expect((await run(page, 'Notes')).data.notes.nodes).toHaveLength(1);

  await choice.selectOption('{"sub":"bob"}');
  expect((await run(page, 'Linked')).data.notes.totalCount).toBe(2);
  await page.reload();
  await restart('</script>', 'bob');
  await eventually(choices).toEqual(['{"sub":"</script>"}', '{"sub":"bob"}', 'nobody']);
  expect(await choice.inputValue()).toBe('{"sub":"bob"}');
  expect((await run(page, 'Notes')).data.notes.nodes).toHaveLength(2);
  await page.setViewportSize({ width: 1280, height: 720 });
  await screenshot(page, 'graphiql-callers');

  await choice.selectOption({ label: 'nobody' });
  expect((await run(page, 'Notes')).errors[0].extensions.code).toBe('UNAUTHENTICATED');
  await page.getByRole('button', { name: 'Headers' }).click();
  await type(page, TOOL, (await dev.printed(/"bob"\}, send (\{.*?\})/))[1]);
  await eventually(choices).toEqual(["this tab's Authorization header"]);
  expect((await run(page, 'Notes')).data.notes.nodes).toHaveLength(2);
  expect(await stored(page)).not.toContain('Bearer');
});
