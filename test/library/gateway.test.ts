import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import Fastify from 'fastify';
import { execute, GraphQLError, graphql, parse } from 'graphql';
import { createYoga } from 'graphql-yoga';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import * as library from '../../src/index.js';
import { scratchFolder } from '../catalog/instance.js';
import { SHOP, SHOP_CONFIG } from '../graph/shop.js';
import { describeRead, serveForTest, serveTables, serveThroughProxy } from '../graph/support.js';

const shop = serveTables(SHOP, { config: SHOP_CONFIG });
const QUERY = '{ usersByKey(userId: "u001") { name } }';
const DATA = { usersByKey: { name: 'User 1' } };
const posting = (query, headers = {}) => ({
  method: 'POST',
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify({ query }),
});
const dataOf = async (response) => (await (await response).json()).data;

describe('createGateway', () => {
  it('is, with plan and apply, the only value that the package exports from its root', () => {
    expect(Object.keys(library)).toEqual(['createGateway', 'apply', 'plan']);
  });

  it('takes the instance from the environment, and the config from a file', async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('TABLESTORE_ENDPOINT', shop.instance.local.endpoint);
    for (const name of ['INSTANCE_NAME', 'ACCESS_KEY_ID', 'ACCESS_KEY_SECRET'])
      vi.stubEnv(`TABLESTORE_${name}`, 'local');
    const config = join(scratchFolder(), 'gateway.yaml');
    writeFileSync(config, 'tables:\n  users: { name: people }\n');
    const { ask } = await serveForTest(shop.instance, { client: undefined, config });
    expect((await ask('{ peopleByKey(userId: "u001") { name } }')).data).toEqual({ peopleByKey: { name: 'User 1' } });
  });

  it.each([
    [{ tables: { usres: {} } }, 'Did you mean "users"?'],
    [{ table: {} }, 'Did you mean "tables"?'],
    [pathToFileURL('gateway.yaml'), 'plain object'],
    [Promise.resolve({ tables: { users: {} } }), 'plain object'],
  ])('rejects a config that it cannot follow (%#)', async (config, advice) => {
    await expect(serveForTest(shop.instance, { config })).rejects.toThrow(advice);
  });
});

describe('the Fetch handler', () => {
  it('takes a Request, or a URL with options, and ignores the context that a runtime adds', async () => {
    const { fetch } = shop.served.gateway;
    const url = 'http://localhost/graphql';
    expect(await dataOf(fetch(new Request(url, posting(QUERY)), { params: {} }))).toEqual(DATA);
    expect(await dataOf(fetch(url, posting(QUERY)))).toEqual(DATA);
    expect(await dataOf(fetch(new URL(`${url}?${new URLSearchParams({ query: QUERY })}`)))).toEqual(DATA);
    expect(await (await fetch('http://localhost/readyz')).text()).toBe('ready\n');
  });

  it('answers for another host name only once the config has an auth', async () => {
    const url = 'https://api.example/graphql';
    expect((await shop.served.gateway.fetch(url, posting(QUERY))).status).toBe(403);
    const { gateway } = await serveForTest(shop.instance, { config: { auth: 'none' } });
    expect(await dataOf(gateway.fetch(url, posting(QUERY)))).toEqual(DATA);
  });

  it.each(['/api/shop', '/'])('serves the API and GraphiQL at the path %s, and not at /graphql', async (path) => {
    const { fetch } = (await serveForTest(shop.instance, { path })).gateway;
    expect(await dataOf(fetch(`http://localhost${path}`, posting(QUERY)))).toEqual(DATA);
    expect((await fetch(`http://localhost${path}`, { headers: { accept: 'text/html' } })).status).toBe(200);
    const missed = await fetch('http://localhost/graphql', posting(QUERY));
    expect([missed.status, await missed.text()]).toEqual([404, `The API is at ${path}.\n`]);
  });
});

describe('the Node handler', () => {
  it.each([
    ['no body parser', async () => undefined],
    ['a JSON parser', json],
    ['a text parser', text],
    ['a raw parser', async (request) => Buffer.from(await text(request))],
  ])('is mounted as Express mounts it, behind %s', async (_, parseBody) => {
    const { handler } = (await serveForTest(shop.instance, { path: '/api/graphql' })).gateway;
    const server = createServer(async (request, response) => {
      const body = await parseBody(request);
      handler(Object.assign(request, { body, originalUrl: request.url, url: '/' }), response);
    });
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    expect(await dataOf(fetch(`http://127.0.0.1:${server.address().port}/api/graphql`, posting(QUERY)))).toEqual(DATA);
  });

  it('is mounted under Fastify', async () => {
    const app = Fastify({ forceCloseConnections: true });
    onTestFinished(() => app.close());
    app.all('/graphql', (request, reply) =>
      shop.served.gateway.handler(Object.assign(request.raw, { body: request.body }), reply.hijack().raw),
    );
    const url = `${await app.listen({ port: 0, host: '127.0.0.1' })}/graphql`;
    expect(await dataOf(fetch(url, posting(QUERY)))).toEqual(DATA);
    expect(await dataOf(fetch(`${url}?${new URLSearchParams({ query: QUERY })}`))).toEqual(DATA);
  });
});

describe.each([
  ['Node', (served, request) => fetch(served.url, request)],
  ['Fetch', (served, request) => served.gateway.fetch(served.url, request)],
])('a Yoga plugin, through %s,', (_, send) => {
  /** Three answers to one request, since a document is compiled for its second run. */
  async function askWith(options, ...request) {
    const served = await serveForTest(shop.instance, options);
    shop.instance.takeReads();
    const answers = [];
    for (let run = 0; run < 3; run++) {
      const response = await send(served, posting(...request));
      answers.push({ status: response.status, seen: response.headers.getSetCookie(), body: await response.json() });
    }
    expect(answers.slice(1)).toEqual([answers[0], answers[0]]);
    return { ...answers[0], reads: shop.instance.takeReads().length };
  }

  it("adds to the context of one's own resolvers", async () => {
    const plugins = [
      {
        onContextBuilding: ({ context, extendContext }) => extendContext({ team: context.request.headers.get('team') }),
      },
    ];
    const extend = ({ builder }) => builder.queryField('team', (t) => t.string({ resolve: (_, __, { team }) => team }));
    expect((await askWith({ plugins, extend }, '{ team }', { team: 'tea' })).body.data).toEqual({ team: 'tea' });
  });

  it('ends a request early in onRequest', async () => {
    const onRequest = ({ endResponse, fetchAPI }) => endResponse(fetchAPI.Response.json({ no: true }, { status: 402 }));
    expect(await askWith({ plugins: [{ onRequest }] }, QUERY)).toMatchObject({
      status: 402,
      body: { no: true },
      reads: 0,
    });
  });

  it('sets headers in onResponse', async () => {
    const onResponse = ({ response }) => {
      for (const cookie of ['a=1', 'b=2']) response.headers.append('set-cookie', cookie);
    };
    expect(await askWith({ plugins: [{ onResponse }] }, QUERY)).toMatchObject({
      seen: ['a=1', 'b=2'],
      body: { data: DATA },
    });
  });

  it('sees the operation and its cost in onExecute, and changes the result', async () => {
    const onExecute = ({ args }) => ({
      onExecuteDone: ({ result, setResult }) =>
        setResult({
          ...result,
          extensions: { name: args.document.definitions[0].name.value, calls: result.extensions.cost.calls },
        }),
    });
    const { body } = await askWith({ plugins: [{ onExecute }] }, `query Named ${QUERY}`);
    expect(body).toEqual({ data: DATA, extensions: { name: 'Named', calls: 1 } });
  });

  it('adds a validation rule for one request and not for the next', async () => {
    const rule = (context) => ({ Field: () => context.reportError(new GraphQLError('Not today.')) });
    const onValidate = ({ context, addValidationRule }) => {
      if (context.request.headers.has('strict')) addValidationRule(rule);
    };
    const served = await serveForTest(shop.instance, { plugins: [{ onValidate }] });
    const refusals = [];
    for (const headers of [{}, {}, { strict: '1' }, {}]) {
      refusals.push((await (await send(served, posting(QUERY, headers))).json()).errors?.[0].message);
    }
    expect(refusals).toEqual([undefined, undefined, 'Not today.', undefined]);
  });
});

describe('the schema, executed by graphql-js alone,', () => {
  it('batches within an execution, and shares nothing between two', async () => {
    const { schema } = shop.served.gateway;
    const document = parse('{ orders(first: 5) { nodes { user { name } } } }');
    const contextValue = {};
    shop.instance.takeReads();
    for (let run = 0; run < 2; run++) {
      const { data } = await execute({ schema, document, contextValue });
      expect(data.orders.nodes.at(-1)).toEqual({ user: { name: 'User 1' } });
      expect(shop.instance.takeReads().map(describeRead)).toEqual([
        'GetRange orders: order_id, user_id',
        'BatchGetRow users ×2: name, user_id',
      ]);
    }
  });

  it('has its errors passed on by a stock Yoga', async () => {
    const yoga = createYoga({ schema: shop.served.gateway.schema, logging: false });
    const query = '{ orders(after: "x") { totalCount } nodes(ids: ["x"]) { id } users(first: -1) { totalCount } }';
    const { errors } = await (await yoga.fetch('http://localhost/graphql', posting(query))).json();
    expect(Object.fromEntries(errors.map(({ path, extensions }) => [path[0], extensions.code]))).toEqual({
      orders: 'BAD_CURSOR',
      nodes: 'BAD_USER_INPUT',
      users: 'BAD_USER_INPUT',
    });
  });

  it('applies access rules to the claims in the context, and gives errors their codes', async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('LIBRARY_SECRET', 's'.repeat(32));
    const auth = { jwt: { secretEnv: 'LIBRARY_SECRET', issuer: 'app', audience: 'gateway' } };
    const config = { auth, tables: { users: { wide: true, access: { claim: 'sub' } } } };
    const { schema } = (await serveForTest(shop.instance, { config })).gateway;
    const run = (contextValue) => graphql({ schema, source: '{ users { nodes { name } } }', contextValue });
    expect((await run({ claims: { sub: 'u001' } })).data.users.nodes).toEqual([{ name: 'User 1' }]);
    expect((await run(undefined)).errors).toMatchObject([{ extensions: { code: 'UNAUTHENTICATED' } }]);
  });
});

describe('close', () => {
  it('lets a request finish, turns new ones away, disposes of plugins and can be called again', async () => {
    const events = new EventTarget();
    const onDispose = vi.fn();
    const served = await serveThroughProxy(
      shop.instance,
      { plugins: [{ onDispose }] },
      async ({ operation }, forward) => {
        if (operation === 'BatchGetRow') {
          events.dispatchEvent(new Event('reading'));
          await once(events, 'release');
        }
        return forward();
      },
    );
    const underWay = served.query(QUERY);
    await once(events, 'reading');
    const closing = served.gateway.close();
    expect((await served.post({ query: QUERY })).status).toBe(503);
    expect((await served.gateway.fetch('http://localhost/readyz')).status).toBe(503);
    expect(onDispose).not.toHaveBeenCalled();

    events.dispatchEvent(new Event('release'));
    expect((await underWay).data).toEqual(DATA);
    await Promise.all([closing, served.gateway.close()]);
    expect(onDispose).toHaveBeenCalledOnce();
  });
});
