import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { shareShop } from './harness.js';
import { OPEN } from './shop.js';

const MB = 2 ** 20;
const APP = 'https://app.example.com';
const shop = shareShop();

function extend({ builder }) {
  builder.queryField('text', (t) =>
    t.string({ args: { length: t.arg.int() }, resolve: (_, { length }) => '茶'.repeat(length / 3) }),
  );
  builder.subscriptionField('texts', (t) =>
    t.string({
      async *subscribe() {
        yield 'x'.repeat(5000);
        await new Promise(() => undefined);
      },
      resolve: (text) => text,
    }),
  );
}

/** Both give the bytes as they were sent, which a plain fetch does not. */
const WAYS = {
  async handler({ url }, { body, ...init }) {
    const [response] = await once(request(url, { agent: false, ...init }).end(body), 'response');
    return { headers: response.headers, body: response };
  },
  async fetch({ url, gateway }, init) {
    const response = await gateway.fetch(url, init);
    return { headers: Object.fromEntries(response.headers), body: response.body };
  },
};

describe.each(Object.entries(WAYS))('through %s', (_, send) => {
  const post = (gateway, query, headers) =>
    send(gateway, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ query }),
    });

  /** The headers of an answer, once its body has proved whole. */
  async function headersFor(gateway, length, given = { 'accept-encoding': 'gzip' }) {
    const { headers, body } = await post(gateway, `{ text(length: ${length}) }`, given);
    const bytes = await buffer(body);
    expect(Number(headers['content-length'] ?? bytes.length)).toBe(bytes.length);
    const { data } = JSON.parse(headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes);
    expect(data.text === '茶'.repeat(length / 3)).toBe(true);
    return headers;
  }
  const encodingOf = async (...ask) => (await headersFor(...ask))['content-encoding'];
  const setting = (headers) => ({
    onResponse({ response }) {
      for (const [name, value] of Object.entries(headers)) response.headers.set(name, value);
    },
  });

  it.each([[[]], [[{}]]])('answers over 1 KB are compressed, with plugins %j', async (plugins) => {
    const gateway = await shop.open(OPEN, { extend, plugins });
    expect(await encodingOf(gateway, 900)).toBeUndefined();
    for (const length of [1050, 60_000, 3 * MB]) expect(await encodingOf(gateway, length)).toBe('gzip');
  });

  it.each([
    ['gzip, deflate, br, zstd', 'gzip'],
    ['*', 'gzip'],
    ['br', undefined],
    ['gzip;q=0, *', undefined],
    ['gzip;q=0.5, identity', undefined],
    [undefined, undefined],
  ])('Accept-Encoding: %s gives %s, and a Vary', async (accepted, encoding) => {
    const headers = await headersFor(
      await shop.open(OPEN, { extend }),
      3000,
      accepted ? { 'accept-encoding': accepted } : {},
    );
    expect([headers['content-encoding'], headers.vary]).toEqual([encoding, 'accept-encoding']);
  });

  it('the Vary of a plugin and of CORS is kept', async () => {
    const plugins = [setting({ vary: 'accept-language' })];
    const gateway = await shop.open({ ...OPEN, cors: { origins: APP } }, { extend, plugins });
    expect((await headersFor(gateway, 3000)).vary).toBe('accept-language, accept-encoding, origin');
  });

  it.each([{ 'cache-control': 'no-transform' }, { 'content-encoding': 'identity' }])(
    'an answer that a plugin marks with %j is left alone',
    async (headers) => {
      const gateway = await shop.open(OPEN, { extend, plugins: [setting(headers)] });
      expect(await encodingOf(gateway, 3000)).toBe(headers['content-encoding']);
    },
  );

  it('an answer goes out as it is if there is no memory to compress it, and that memory is given back', async () => {
    const gateway = await shop.open({ ...OPEN, limits: { memoryBytes: 8 * MB } }, { extend });
    expect(await encodingOf(gateway, 3 * MB)).toBeUndefined();
    for (let round = 0; round < 4; round++) expect(await encodingOf(gateway, 1.5 * MB)).toBe('gzip');
  });

  it('an event arrives uncompressed while its stream is open', async () => {
    const given = { accept: 'text/event-stream', 'accept-encoding': 'gzip' };
    const { headers, body } = await post(await shop.open(OPEN, { extend }), 'subscription { texts }', given);
    let text = '';
    for await (const chunk of body) {
      text += Buffer.from(chunk);
      if (text.includes('x"}')) break;
    }
    expect(headers).toMatchObject({ 'cache-control': 'no-cache, no-transform', 'x-accel-buffering': 'no' });
    expect([headers['content-encoding'], text]).toEqual([undefined, expect.stringContaining('x'.repeat(5000))]);
  });
});
