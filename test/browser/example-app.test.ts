import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { eventually, screenshot, withBrowser } from './browser.js';

const [STAFF, NOOR, FELIX] = ['Mei Oolong', 'Noor Souchong', 'Felix Bancha'];
const PHONES = [
  { width: 390, height: 720 },
  { width: 360, height: 640 },
];

const open = withBrowser();
const isGraphql = ({ pathname }) => pathname === '/graphql';
let app: ReturnType<typeof spawn>;
let url: string;
let accounts: { name: string; token: string }[];

beforeAll(async () => {
  app = spawn(process.execPath, ['--import', 'tsx', 'examples/start.ts'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [line] = await once(createInterface(app.stdout), 'line');
  url = /http:\S+/.exec(line)[0];
}, 180_000);
afterAll(async () => {
  if (app?.kill()) await once(app, 'exit');
});

/** `prepare` runs before the app's first request. */
async function signIn(name, search = '', prepare = (_page) => undefined) {
  const page = await open(url + search);
  accounts ??= await page.evaluate('DEMO_ACCOUNTS');
  await prepare(page);
  await press(page, name);
  await page.getByText('Sign out').waitFor();
  return page;
}

/** What the gateway answers with no client and no paging in between. */
async function send(name, query, variables = {}) {
  const token = accounts.find((account) => account.name === name)?.token;
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  return (await fetch(`${url}graphql`, { method: 'POST', headers, body: JSON.stringify({ query, variables }) })).json();
}
const ask = async (query) => Object.values((await send(STAFF, query)).data)[0];
const orderIds = async (field) => (await ask(`{ ${field} { nodes { orderId } } }`)).nodes.map(({ orderId }) => orderId);

const press = (within, name) => within.locator('button', { hasText: name }).first().click();
const follow = (page, name) => page.locator('a', { hasText: name }).first().click();
const choose = (page, label, option) => page.locator(`select[aria-label="${label}"]`).selectOption(option);
const figure = (page, label) => page.locator(`dt:text-is("${label}") + dd`).textContent();
const idsOf = (page, selector) => page.locator(selector).evaluateAll((all) => all.map(({ id }) => id));
const orders = (page) => idsOf(page, '.orders li');
const messages = (page) => idsOf(page, 'article');
const row = (page, id) => page.locator(`[id="${id}"]`);
const topOf = async (page, id) => (await row(page, id).boundingBox()).y;
const isFocused = (locator) => locator.evaluate((element) => element === document.activeElement);
async function finishDoubleClick({ mouse }) {
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}
const draft = (page) => page.getByLabel('Message', { exact: true });
const alerts = (page) => page.locator('[role=alert]').allTextContents();
const drawn = async (page) => (await page.locator('polyline').getAttribute('points')).split(' ').length;
const scrollTo = (page, top) => page.locator('.scroller').evaluate((element, to) => element.scrollTo(0, to), top);
const isOnScreen = (locator) =>
  locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight;
  });

async function scrollUntil(page, top, text) {
  await eventually(async () => {
    await scrollTo(page, top);
    return page.getByText(text).count();
  }).toBe(1);
}

/** Cuts off the page's requests, until the function that it gives is called. */
async function cutOff(page) {
  let isCut = true;
  await page.route(isGraphql, (route) => (isCut ? route.abort() : route.continue()));
  return () => {
    isCut = false;
  };
}

describe('all orders', () => {
  const newest = (count) => orderIds(`ordersSearch(orderBy: { field: createdAt, order: DESC }, first: ${count})`);

  it('opens on the newest of every status, and adds up what the gateway charges as the list grows', async () => {
    const page = await signIn(STAFF);
    await eventually(() => orders(page)).toEqual(await newest(25));
    await screenshot(page, 'orders');
    const spent = Number(await figure(page, 'Capacity units'));
    const answered = page.waitForResponse((response) => isGraphql(new URL(response.url())));
    await scrollTo(page, 1e6);
    const { cost } = (await (await answered).json()).extensions;
    await eventually(() => orders(page)).toEqual(await newest(50));
    expect(spent).toBeGreaterThan(25);
    expect([await figure(page, 'Capacity units'), await figure(page, 'Requests')]).toEqual([
      `${spent + cost.capacityUnits}`,
      '2',
    ]);
  });

  it('scrolls through every match of a filter once, in either direction', async () => {
    const page = await signIn(STAFF, '?status=refunded&minimum=100');
    const all = await orderIds(
      'ordersByStatus(key: { status: { eq: refunded } }, filter: { amount: { gte: 100 } }, first: 1000)',
    );
    expect(all.length).toBeGreaterThan(50);
    await scrollUntil(page, 1e6, 'There are no more.');
    expect(await orders(page)).toEqual(all.toReversed());
    await choose(page, 'Direction', 'FORWARD');
    await eventually(() => orders(page)).toEqual(all.slice(0, 25));
    await scrollUntil(page, 1e6, 'There are no more.');
    expect(await orders(page)).toEqual(all);
  });

  it('asks before it spends another budget, and says when nothing matches', async () => {
    const page = await signIn(STAFF, '?status=delivered&minimum=5000');
    await page.getByText('This search used its read budget').waitFor();
    await press(page, 'Keep searching');
    await eventually(() => figure(page, 'Requests')).toBe('2');
    await press(page, 'Refunded');
    await page.getByText('No orders match.').waitFor();
  });

  it('draws no distant row again for a further page, so a long list grows as fast as a short one', async () => {
    const page = await signIn(STAFF);
    const grow = (count) =>
      eventually(async () => (await orders(page)).length >= count || scrollTo(page, 1e6)).toBe(true);
    await grow(125);
    // Each row that is drawn makes a Date of its time.
    await page.evaluate(() => {
      window.times = new Set();
      window.Date = new Proxy(Date, { construct: (Real, args) => times.add(args[0]) && new Real(...args) });
    });
    await grow((await orders(page)).length + 25);
    const { nodes } = await ask(
      '{ ordersSearch(orderBy: { field: createdAt, order: DESC }, first: 300) { nodes { createdAt } } }',
    );
    const times = await page.evaluate('[...times]');
    const firstDrawn = nodes.findIndex(({ createdAt }) => times.includes(createdAt));
    expect(firstDrawn).toBeGreaterThanOrEqual(50);
    const isLaidOut = () =>
      page
        .locator('.orders li')
        .first()
        .evaluate((row) => row.checkVisibility({ contentVisibilityAuto: true }));
    await eventually(isLaidOut).toBe(false);

    // A page that comes back into view follows the cache again.
    await scrollTo(page, 0);
    const paid = row(page, await page.locator('.orders li:has(.paid)').first().getAttribute('id'));
    await press(paid, 'Cancel');
    await eventually(() => paid.locator('.status').textContent()).toBe('cancelled');
  });

  it('shows the year of each order', async () => {
    const page = await signIn(STAFF, '?status=refunded');
    expect(await page.locator('.placed').first().textContent()).toMatch(/^\d+ \w+ 2025, /);
  });
});

describe('access', () => {
  it("shows a customer their own orders, and staff anyone's", async () => {
    const page = await signIn(NOOR);
    const own = await orderIds('orders(key: { userId: { eq: "u8" } }, direction: BACKWARD, first: 25)');
    await eventually(() => orders(page)).toEqual(own);
    await page.goto(`${url}?customer=u9`);
    await page.getByText('This is not yours to see or change.').waitFor();
    expect(await orders(page)).toEqual([]);

    await press(page, 'Sign out');
    await press(page, STAFF);
    const name = await page.locator('.customer a').first().textContent();
    await follow(page, name);
    await eventually(async () => new Set(await page.locator('.customer a').allTextContents())).toEqual(new Set([name]));
  });

  it('offers no second try after a refusal', async () => {
    const page = await signIn(NOOR, '?customer=u9');
    await page.getByRole('alert').waitFor();
    expect(await alerts(page)).toEqual(['This is not yours to see or change.']);
  });

  it.each([
    [undefined, 'mutation { placeOrder(productId: "p1", quantity: 1) { id } }', 'UNAUTHENTICATED'],
    [undefined, '{ orders { nodes { id } } }', 'UNAUTHENTICATED'],
    [NOOR, '{ ordersByKey(userId: "u9", orderId: 1) { id } }', 'FORBIDDEN'],
    [NOOR, '{ ordersByStatus { nodes { id } } }', 'FORBIDDEN'],
    [NOOR, '{ messages(key: { roomId: { eq: "general" } }) { nodes { id } } }', 'FORBIDDEN'],
    [NOOR, '{ devices { nodes { id } } }', 'FORBIDDEN'],
    [NOOR, 'mutation { cancelOrder(key: { userId: "u9", orderId: 1 }) { id } }', 'FORBIDDEN'],
    [NOOR, 'mutation { markPaid(key: { userId: "u8", orderId: 1 }, input: { amount: 0 }) { id } }', 'FORBIDDEN'],
    [NOOR, 'mutation { sendMessage(input: { roomId: "u9", text: "Hello" }) { id } }', 'FORBIDDEN'],
  ])('refuses %s: %s', async (name, query, code) => {
    if (!accounts) await signIn(NOOR);
    expect((await send(name, query)).errors[0].extensions.code).toBe(code);
  });
});

describe('search', () => {
  it('marks the words, sorts, and counts each facet under the other', async () => {
    const page = await signIn(STAFF, '?view=search');
    await page.getByLabel('Words in the note').fill('gift');
    await page.keyboard.press('Enter');
    await choose(page, 'Sort', 'largest');
    const paid = 'text: "gift", filter: { status: { eq: paid } }';
    const { totalCount, groups } = await ask(
      `{ ordersSearch(${paid}) { totalCount groups(by: productId) { key count } } }`,
    );
    await press(page, `Paid (${totalCount})`);
    const largest = await orderIds(`ordersSearch(${paid}, orderBy: { field: amount, order: DESC }, first: 25)`);
    await eventually(() => orders(page)).toEqual(largest);
    expect(await page.locator('mark').allTextContents()).toEqual(largest.map(() => 'Gift'));
    const [{ key, count }] = groups;
    await eventually(() => page.locator(`option[value="${key}"]`).textContent()).toContain(`(${count})`);
    await screenshot(page, 'search');
    await choose(page, 'Product', key);
    await eventually(() => page.locator('[aria-pressed=true]').textContent()).toBe(`Paid (${count})`);
    await eventually(() => orders(page)).toHaveLength(Math.min(count, 25));
  });
});

describe('charts', () => {
  it('sums what was paid on each day of the shop, and for a customer only their own', async () => {
    for (const [name, view, key] of [
      [STAFF, 'sales', ''],
      [NOOR, 'spending', 'key: { userId: { eq: "u8" } },'],
    ]) {
      const page = await signIn(name, `?view=${view}`);
      const june = 'createdAt: { gte: "2025-05-31T16:00:00Z", lt: "2025-06-30T16:00:00Z" }';
      const { aggregate, groups } = await ask(`{
        orders(${key} filter: { status: { in: [paid, shipped, delivered] }, ${june} }) {
          aggregate { sum { amount } }
          groups(by: createdAt, every: DAY, timeZone: "Asia/Shanghai") { sum { amount } }
        }
      }`);
      const [lastDay, total] = await Promise.all([0, 1].map((at) => page.locator('.chart dd').nth(at).textContent()));
      expect(Number(total.replace(/[¥,]/g, ''))).toBeCloseTo(aggregate.sum.amount);
      expect(Number(lastDay.replace(/[¥,]/g, ''))).toBeCloseTo(groups.at(-1).sum.amount);
      expect((await page.locator('.plot path').getAttribute('d')).match(/M/g)).toHaveLength(groups.length);
      await screenshot(page, view);
    }
  });

  it('draws the versions of a cell that lie in the time range, or says that there are none', async () => {
    const page = await signIn(STAFF, '?view=sensors');
    // A reading every half hour.
    await eventually(() => drawn(page)).toBe(7 * 48);
    await screenshot(page, 'sensors');
    await press(page, 'Compressor failure');
    await eventually(() => drawn(page)).toBe(40);
    expect(Number.parseFloat(await figure(page, 'Highest'))).toBeGreaterThan(12);
    await press(page, 'Last day');
    await eventually(() => drawn(page)).toBe(48);
    expect(Number.parseFloat(await figure(page, 'Highest'))).toBeLessThan(8);
    await choose(page, 'Column', 'humidity');
    await eventually(() => figure(page, 'Lowest')).toMatch(/^4\d\.\d %$/);
    await page.getByLabel('From (UTC+08:00)').fill('2025-07-01T07:45');
    await page.getByText('There is no reading to show for this period.').waitFor();
  });

  it('gives a reading to the keyboard, and to a tap', async () => {
    const page = await signIn(STAFF, '?view=sensors&start=2025-06-27T11:00&end=2025-06-27T12:00');
    const slider = page.getByRole('slider');
    await slider.press('ArrowLeft');
    expect(await figure(page, '27 Jun 2025, 11:00')).toBe('12.5 °C');
    expect(await slider.getAttribute('aria-valuetext')).toBe('27 Jun 2025, 11:00: 12.5 °C');
    const { x, width } = await page.locator('.plot').boundingBox();
    await page.locator('.plot').dispatchEvent('pointerdown', { pointerType: 'touch', clientX: x + width - 5 });
    expect(await figure(page, '27 Jun 2025, 11:30')).toBe('13.4 °C');
  });
});

describe('writes', () => {
  it('places orders, and lets the customer cancel one and the staff mark another paid', async () => {
    const page = await signIn(FELIX);
    await eventually(() => orders(page)).toHaveLength(25);
    const before = await orders(page);
    for (const note of ['First', '<b>Second</b>']) {
      await choose(page, 'Product', 'p1');
      await page.getByLabel('Quantity').press('ArrowUp');
      await page.getByLabel('Note').fill(note);
      await press(page, 'Place order');
      await eventually(() => page.locator('.note').first().textContent()).toBe(note);
      await eventually(() => page.getByLabel('Note').inputValue()).toBe('');
    }
    const [second, first, ...rest] = await orders(page);
    expect(rest).toEqual(before);
    await screenshot(page, 'customer');
    await page.setViewportSize(PHONES[1]);
    await screenshot(page, 'phone-360-customer');

    const staff = await signIn(STAFF);
    await press(row(staff, second), 'Mark paid');
    await eventually(() => row(staff, second).textContent()).toContain('paid¥256.00');
    await press(row(page, first), 'Cancel');
    await eventually(() => row(page, first).locator('.status').textContent()).toBe('cancelled');
    await press(row(staff, first), 'Mark paid');
    await row(staff, first).getByText('Somebody has changed this order.').waitFor();
    await screenshot(staff, 'refused');
    const { nodes } = await ask('{ orders(key: { userId: { eq: "u9" } }, last: 2) { nodes { status amount } } }');
    expect(nodes).toEqual([
      { status: 'cancelled', amount: 256 },
      { status: 'paid', amount: 256 },
    ]);
  });

  const stored = async (field) => (await ask(`{ ${field} { totalCount } }`)).totalCount;
  const OWN_ORDERS = 'orders(key: { userId: { eq: "u9" } })';
  const OWN_MESSAGES = 'messages(key: { roomId: { eq: "u9" } })';

  it.each([
    { button: 'Place order', search: '', label: 'Note', field: OWN_ORDERS, shown: '.note' },
    { button: 'Send', search: '?view=chat', label: 'Message', field: OWN_MESSAGES, shown: 'article p' },
  ])('stores one row when the answer to $button is lost and it is pressed again', async (form) => {
    const page = await signIn(FELIX, form.search);
    await page.locator('.orders li, .notice:text("No messages yet.")').first().waitFor();
    const before = await stored(form.field);
    async function submit() {
      if (form.field === OWN_ORDERS) await choose(page, 'Product', 'p2');
      await page.getByLabel(form.label, { exact: true }).fill('Only once');
      await press(page, form.button);
    }
    await page.route(isGraphql, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await submit();
    await page.getByText('The gateway did not answer.').waitFor();
    await press(page, form.button);
    await eventually(() => page.getByLabel(form.label, { exact: true }).inputValue()).toBe('');
    expect(await stored(form.field)).toBe(before + 1);
    const copies = () => page.locator(form.shown, { hasText: 'Only once' }).count();
    await eventually(copies).toBe(1);

    // The same words, entered anew, are a new write.
    await submit();
    await eventually(copies).toBe(2);
  });

  it('places one order for a double-click, whether the answer comes before the second click or after it', async () => {
    const page = await signIn(FELIX, '', (blank) =>
      blank.addInitScript(() => {
        window.submits = 0;
        addEventListener('submit', () => window.submits++);
      }),
    );
    await eventually(() => orders(page)).toHaveLength(25);
    const before = await stored(OWN_ORDERS);
    await choose(page, 'Product', 'p3');
    const held = [];
    await page.route(isGraphql, (route) => held.push(route));
    const button = page.getByRole('button', { name: 'Place order' });
    await button.dblclick();
    await page.keyboard.press('Enter');
    await eventually(() => held).toHaveLength(1);
    await held[0].continue();
    await eventually(() => page.getByLabel('Product').inputValue()).not.toBe('p3');
    const submits = await page.evaluate('submits');
    await finishDoubleClick(page);
    expect(await isFocused(page.getByLabel('Product'))).toBe(false);
    await button.click();
    expect(await page.evaluate('submits')).toBe(submits);
    expect([held.length, await stored(OWN_ORDERS)]).toEqual([1, before + 1]);
  });

  it.each([
    ['a product that does not exist', FELIX, 'placeOrder(productId: "p999", quantity: 1)'],
    ['a note of 250 KB', FELIX, `placeOrder(productId: "p1", quantity: 1, note: "${'x'.repeat(250_000)}")`],
    ['a quantity of 0', FELIX, 'placeOrder(productId: "p1", quantity: 0)'],
    ['a quantity of 100', FELIX, 'placeOrder(productId: "p1", quantity: 100)'],
    ['an empty message', FELIX, 'sendMessage(input: { roomId: "u9", text: "" })'],
    ['a long message', FELIX, `sendMessage(input: { roomId: "u9", text: "${'x'.repeat(2001)}" })`],
    ['a negative amount', STAFF, 'markPaid(key: { userId: "u9", orderId: 1 }, input: { amount: -1 })'],
  ])('stores nothing for %s', async (_, name, write) => {
    if (!accounts) await signIn(NOOR);
    const counts = () => Promise.all([OWN_ORDERS, OWN_MESSAGES].map(stored));
    const before = await counts();
    const { errors } = await send(name, `mutation { ${write} { id } }`);
    expect(errors?.[0]).toMatchObject({ path: [/\w+/.exec(write)[0]], extensions: { code: 'BAD_USER_INPUT' } });
    expect(await counts()).toEqual(before);
  });

  it('takes a cancelled row out of the paid orders, and gives the focus to the next', async () => {
    const page = await signIn(STAFF, '?status=paid');
    await eventually(() => orders(page)).toHaveLength(25);
    const [first, ...rest] = await orders(page);
    await press(row(page, first), 'Cancel');
    await eventually(() => orders(page)).toEqual(rest);
    expect(await isFocused(row(page, rest[0]))).toBe(true);

    // The next row's Cancel is now under the pointer. A request that was sent would hang, and leave it disabled.
    await page.route(isGraphql, () => undefined);
    await finishDoubleClick(page);
    expect(await row(page, rest[0]).getByRole('button', { name: 'Cancel' }).isEnabled()).toBe(true);
  });

  it('takes a cancelled row out of a search and its counts, even if the index lags', async () => {
    const page = await signIn(STAFF, '?view=search&status=paid&text=gift', (blank) => blank.clock.install());
    const count = await stored('ordersSearch(text: "gift", filter: { status: { eq: paid } })');
    const chosen = () => page.locator('[aria-pressed=true]').textContent();
    await eventually(chosen).toBe(`Paid (${count})`);
    await eventually(() => orders(page)).toHaveLength(25);
    const [first, second, ...rest] = await orders(page);
    const recounted = page.waitForResponse((response) => response.request().postData()?.includes('query Facets'));
    await press(row(page, first), 'Cancel');
    await eventually(() => orders(page)).toEqual([second, ...rest]);
    await eventually(chosen).toBe(`Paid (${count - 1})`);

    const json = await (await recounted).json();
    let lagged = 0;
    await page.route(isGraphql, (route) => {
      const lags = route.request().postData().includes('query Facets') && lagged++ === 0;
      return lags ? route.fulfill({ json }) : route.continue();
    });
    await press(row(page, second), 'Cancel');
    await eventually(() => orders(page)).toEqual(rest);
    await eventually(async () => {
      await page.clock.fastForward(1000);
      return chosen();
    }).toBe(`Paid (${count - 2})`);
  });

  it('keeps the focus after Place order, Cancel and Search', async () => {
    const page = await signIn(FELIX);
    await choose(page, 'Product', 'p4');
    const button = page.getByRole('button', { name: 'Place order' });
    await button.press('Enter');
    const placed = page.locator('.orders li').first();
    await eventually(() => placed.textContent()).toMatch(/Big Red Robe.*pending/);
    expect(await isFocused(button)).toBe(true);
    await placed.getByRole('button', { name: 'Cancel' }).press('Enter');
    await eventually(() => placed.locator('.status').textContent()).toBe('cancelled');
    expect(await isFocused(placed)).toBe(true);

    await follow(page, 'Search');
    const words = page.getByLabel('Words in the note');
    await words.fill('gift');
    await words.press('Enter');
    await page.locator('mark').first().waitFor();
    expect(await isFocused(words)).toBe(true);
    expect(await words.inputValue()).toBe('gift');
    await page.goBack();
    await eventually(() => words.inputValue()).toBe('');
  });
});

describe('chat', () => {
  async function history(room) {
    const { nodes } = await ask(
      `{ messages(key: { roomId: { eq: "${room}" } }, first: 1000) { nodes { messageId } } }`,
    );
    return nodes.map(({ messageId }) => messageId);
  }

  it('opens at the newest message, and adds older ones above without moving those in view', async () => {
    const page = await signIn(STAFF, '?view=chat');
    const all = await history('general');
    await eventually(() => messages(page)).toEqual(all.slice(-30));
    const { y, height } = await page.locator('.scroller').boundingBox();
    expect(await topOf(page, all.at(-1))).toBeLessThan(y + height);
    expect(await topOf(page, all.at(-30))).toBeLessThan(y);
    await screenshot(page, 'chat');

    const held = [];
    await page.route(isGraphql, (route) => held.push(route), { times: 1 });
    await scrollUntil(page, -1e6, 'Loading…');
    await eventually(() => held).toHaveLength(1);
    const before = await topOf(page, all.at(-30));
    expect(before).toBeGreaterThan(y);
    await held[0].continue();
    await eventually(() => messages(page)).toEqual(all.slice(-60));
    expect(await topOf(page, all.at(-30))).toBeCloseTo(before, 0);

    await scrollUntil(page, -1e6, 'This is where the room begins.');
    expect(await messages(page)).toEqual(all);
    await press(page, 'Warehouse');
    await eventually(() => messages(page)).toEqual((await history('warehouse')).slice(-30));
  });

  it('holds older messages still while new ones arrive, and follows the new ones from the bottom', async () => {
    const page = await signIn(STAFF, '?view=chat&room=warehouse');
    await eventually(() => messages(page)).toHaveLength(30);
    async function arrive() {
      const { messageId } = (
        await ask('mutation { sendMessage(input: { roomId: "warehouse", text: "New" }) { node { messageId } } }')
      ).node;
      await row(page, messageId).waitFor();
    }
    const read = (await messages(page)).at(-10);
    await scrollTo(page, -400);
    const before = await topOf(page, read);
    await arrive();
    await arrive();
    expect(Math.abs((await topOf(page, read)) - before)).toBeLessThan(2);
    await scrollTo(page, 0);
    await arrive();
    expect(await page.locator('.scroller').evaluate(({ scrollTop }) => scrollTop)).toBe(0);
  });

  it('keeps a draft for each room', async () => {
    const page = await signIn(STAFF, '?view=chat&room=u9');
    await draft(page).fill('For Felix');
    await press(page, 'Warehouse');
    expect(await draft(page).inputValue()).toBe('');
    await draft(page).fill('For the warehouse');
    await press(page, FELIX);
    expect(await draft(page).inputValue()).toBe('For Felix');
  });

  it('shows in each window, once, what is sent in the other', async () => {
    const windows = [await signIn(NOOR, '?view=chat'), await signIn(STAFF, '?view=chat&room=u8')];
    for (const page of windows) await page.getByText('No messages yet.').waitFor();
    const sent = [];
    for (const [at, name] of [NOOR, STAFF].entries()) {
      await windows[at].bringToFront();
      await draft(windows[at]).pressSequentially(`<i>Hello</i> ${at}`);
      await press(windows[at], 'Send');
      sent.push(name, `<i>Hello</i> ${at}`);
      await eventually(() => draft(windows[at]).inputValue()).toBe('');
      for (const page of windows)
        await eventually(() => page.locator('article :is(b, p)').allTextContents()).toEqual(sent);
    }
  });
});

describe('the address', () => {
  it('brings back the filters, the room and the range after a reload, and on Back', async () => {
    const page = await signIn(STAFF);
    const pressed = () => page.locator('[aria-pressed=true]').allTextContents();
    await press(page, 'Refunded');
    await choose(page, 'Amount', '100');
    await follow(page, 'Chat');
    await press(page, 'Warehouse');
    await follow(page, 'Sensors');
    await press(page, 'Last day');
    await page.reload();
    await eventually(() => drawn(page)).toBe(48);
    await page.evaluate('history.go(-2)');
    await eventually(pressed).toEqual(['Warehouse']);
    await page.evaluate('history.go(-2)');
    await eventually(pressed).toEqual(['Refunded']);
    expect(await page.getByLabel('Amount').inputValue()).toBe('100');
  });

  it.each(['orders', 'search'])('goes Back from a customer to the same row of %s', async (view) => {
    const page = await signIn(STAFF, `?view=${view}`);
    await eventually(async () => (await orders(page)).length >= 100 || scrollTo(page, 1e6)).toBe(true);
    const id = (await orders(page))[89];
    const link = row(page, id).locator('a');
    await link.hover();
    const before = await topOf(page, id);
    await link.click();
    await page.getByText('One customer').waitFor();
    await page.goBack();
    await eventually(async () => (await orders(page))[89]).toBe(id);
    await eventually(async () => Math.abs((await topOf(page, id)) - before)).toBeLessThan(2);
    expect(await isFocused(link)).toBe(true);
  });

  it('adds no history entry for the keys of a typed date', async () => {
    const page = await signIn(STAFF, '?view=sensors');
    const before = await page.evaluate('history.length');
    await page.getByLabel('From (UTC+08:00)').pressSequentially('0626');
    expect(new URL(page.url()).searchParams.get('start')).toBe('2025-06-26T08:00');
    expect(await page.evaluate('history.length')).toBe(before);
  });
});

describe('failures', () => {
  it.each([
    ['all orders', STAFF],
    ['a joined list', NOOR],
  ])('keeps the rows of %s when a page fails, and goes on when asked', async (_, name) => {
    const page = await signIn(name);
    await eventually(() => orders(page)).toHaveLength(25);
    const recover = await cutOff(page);
    await scrollUntil(page, 1e6, 'The gateway did not answer.');
    expect(await orders(page)).toHaveLength(25);
    recover();
    await press(page, 'Try again');
    await eventually(() => orders(page)).toHaveLength(50);
    expect(await alerts(page)).toEqual([]);
  });

  it('gives up on a gateway that hangs', async () => {
    let hangs = true;
    const page = await signIn(STAFF, '', async (blank) => {
      await blank.clock.install();
      await blank.route(isGraphql, (route) => hangs || route.continue());
    });
    await page.getByText('Loading…').waitFor();
    await eventually(async () => {
      await page.clock.fastForward(20_000);
      return alerts(page);
    }).toEqual(['The gateway did not answer.Try again']);
    hangs = false;
    await press(page, 'Try again');
    await eventually(() => orders(page)).toHaveLength(25);
  });

  it('recovers all the reads of a view with one press', async () => {
    let recover: () => void;
    const page = await signIn(STAFF, '?view=sensors', async (blank) => {
      recover = await cutOff(blank);
    });
    await page.getByRole('alert').waitFor();
    await page.getByText('Loading…').waitFor({ state: 'detached' });
    recover();
    await press(page, 'Try again');
    await eventually(() => drawn(page)).toBe(7 * 48);
    await eventually(() => page.getByLabel('Device').locator('option').count()).toBe(4);
    expect(await alerts(page)).toEqual([]);
  });

  it('shows the error, above the rows, when only the reads of users fail', async () => {
    const message = 'Tablestore did not answer.';
    const page = await signIn(STAFF, '', async (blank) => {
      await blank.setViewportSize(PHONES[1]);
      await blank.addInitScript((text) => {
        const realFetch = fetch;
        window.fetch = async (...args) => {
          const answer = await (await realFetch(...args)).json();
          if (window.hasRecovered) return Response.json(answer);
          const errors = answer.data.orders.edges.map(({ node }, at) => {
            node.user = null;
            return { message: text, path: ['orders', 'edges', at, 'node', 'user'] };
          });
          return Response.json({ ...answer, errors });
        };
      }, message);
    });
    await eventually(() => orders(page)).toHaveLength(25);
    await eventually(() => alerts(page)).toEqual([`${message}Try again`]);
    expect(await isOnScreen(page.getByRole('alert'))).toBe(true);
    await screenshot(page, 'phone-failure');
    await page.evaluate('window.hasRecovered = true');
    await press(page, 'Try again');
    await eventually(() => page.locator('.customer a').first().textContent()).not.toMatch(/^u\d+$/);
    expect(await alerts(page)).toEqual([]);
  });
});

describe('every screen', () => {
  const SCREENS = { Orders: '.orders li', Search: '.orders li', Sales: '.plot', Chat: 'article', Sensors: '.plot' };
  async function show(page, view) {
    await follow(page, view);
    await page.locator(`h1:text-is("${view}") >> xpath=../.. >> ${SCREENS[view]}`).first().waitFor();
  }

  /** The texts whose contrast with what lies behind them is under 4.5:1, as WCAG works it out. */
  const faintTexts = (page) =>
    page.evaluate(() => {
      const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
      function luminance(...layers) {
        for (const colour of layers) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
        const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) =>
          value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4,
        );
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      }
      const behind = (element) =>
        element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
      return [...document.querySelectorAll('#root *:not(option)')]
        .filter((element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE))
        .filter((element) => {
          const ratio = luminance(...behind(element)) / luminance(getComputedStyle(element).color);
          return Math.max(ratio, 1 / ratio) < 4.5;
        })
        .map((element) => element.textContent);
    });

  it('has text of enough contrast, and a query that runs as it is shown', async () => {
    const page = await signIn(STAFF, '', async (blank) => {
      await blank.getByText('This sign-in is a demo').waitFor();
      expect(await faintTexts(blank)).toEqual([]);
      await screenshot(blank, 'sign-in');
    });
    for (const view of Object.keys(SCREENS)) {
      await show(page, view);
      expect(await faintTexts(page), view).toEqual([]);
      const [query, variables] = await page.locator('.query pre').allTextContents();
      const { data, errors } = await send(STAFF, query, JSON.parse(variables));
      expect([errors, Object.values(data)], view).toEqual([undefined, [expect.any(Object)]]);
    }
  });

  it.each(['?status=refunded', '?view=search&status=refunded', '?view=chat&room=u9'])(
    'shows the choice of %s on a phone',
    async (search) => {
      const page = await signIn(STAFF, search, (blank) => blank.setViewportSize(PHONES[0]));
      await page.locator('.choice button').nth(4).waitFor();
      expect(await isOnScreen(page.locator('[aria-pressed=true]'))).toBe(true);
    },
  );

  it('fits a phone that is held sideways', async () => {
    const page = await signIn(STAFF, '', (blank) => blank.setViewportSize({ width: 844, height: 390 }));
    for (const view of Object.keys(SCREENS)) {
      await show(page, view);
      const shown = page.locator(SCREENS[view]);
      expect(await isOnScreen(view === 'Chat' ? shown.last() : shown.first()), view).toBe(true);
      if (SCREENS[view] === '.plot') expect((await shown.boundingBox()).height, view).toBeGreaterThan(145);
      await screenshot(page, `sideways-${view.toLowerCase()}`);
    }
  });

  it.each(PHONES)('fits a phone of $width by $height', async (size) => {
    const page = await signIn(STAFF, '', (blank) => blank.setViewportSize(size));
    for (const view of Object.keys(SCREENS)) {
      await show(page, view);
      const shown = page.locator(SCREENS[view]);
      expect(await isOnScreen(view === 'Chat' ? shown.last() : shown.first()), view).toBe(true);
      if (SCREENS[view] === '.plot') expect((await shown.boundingBox()).height, view).toBeGreaterThan(200);
      await screenshot(page, `phone-${size.width}-${view.toLowerCase()}`);
    }
    await page.goto(`${url}?status=refunded&minimum=1000`);
    await scrollUntil(page, 1e6, /There are no more|No orders match/);
    await scrollTo(page, 1e6);
    expect(await isOnScreen(page.locator('.notice'))).toBe(true);
    await press(page, 'Query');
    expect(await isOnScreen(page.getByTitle('Variables'))).toBe(true);
    await screenshot(page, `phone-${size.width}-query`);
  });
});
