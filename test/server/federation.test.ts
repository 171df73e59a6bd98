import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { getStitchedSchemaFromSupergraphSdl } from '@graphql-tools/federation';
import { composeServices } from '@theguild/federation-composition';
import { parse } from 'graphql';
import { createSchema, createYoga } from 'graphql-yoga';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { loadSample, sampleConfig } from '../../src/cli/sample/index.js';
import { run } from '../cli/command.js';
import { startGateway, startInstance } from '../support/stack.js';
import { scratchFile, shareShop } from './harness.js';
import { bearer, codesOf, environmentFor, GUARDED, JWT, OPEN, repeat, times } from './shop.js';

const shop = shareShop();
const page = readFileSync(new URL('../../docs/federation.md', import.meta.url), 'utf8');
const [config, PARCELS] = ['yaml', 'graphql'].map((language) => page.split(`\`\`\`${language}\n`)[1].split('```')[0]);
const DOCUMENTED = { ...parseYaml(config), auth: { jwt: JWT } };
const LINK =
  'extend schema @link(url: "https://specs.apollo.dev/federation/v2.4", import: ["@key", "@shareable", "@override"])';

const sdlOf = async (gateway) => (await gateway.query('{ _service { sdl } }')).data._service.sdl;
const order = (userId, orderId) => ({ __typename: 'OrdersRow', userId, orderId });
const entities = (gateway, representations, fields, headers = {}) =>
  gateway.query(
    `query ($r: [_Any!]!) { _entities(representations: $r) { ${fields} } }`,
    { r: representations },
    headers,
  );

function compose(subgraphs) {
  const services = Object.entries(subgraphs).map(([name, { sdl, url }]) => ({ name, url, typeDefs: parse(sdl) }));
  const { supergraphSdl, errors = [] } = composeServices(services);
  expect(errors.map(({ message }) => message)).toEqual([]);
  return supergraphSdl;
}

async function listen(yoga) {
  const server = createServer(yoga).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/graphql`;
}

/** A gateway over our subgraph and the docs' other one, whose parcels hold `orders`. Gives a way to query it. */
async function federate(orders) {
  const rows = await shop.open(DOCUMENTED);
  const typeDefs = `${PARCELS.replace(/^extend schema.*| @key\(.*?\)/gm, '')}
    scalar _Any
    extend type Query { _entities(representations: [_Any!]!): [_Entity]! }
    union _Entity = OrdersRow`;
  const resolvers = {
    Query: {
      parcels: () => orders.map((order, at) => ({ code: `p${at}`, order })),
      _entities: (_, { representations }) => representations,
    },
    OrdersRow: { carrier: ({ userId, orderId }) => `carrier of ${userId} ${orderId}` },
  };
  const parcels = { sdl: PARCELS, url: await listen(createYoga({ schema: createSchema({ typeDefs, resolvers }) })) };
  const schema = getStitchedSchemaFromSupergraphSdl({
    supergraphSdl: compose({ rows: { sdl: await sdlOf(rows), url: rows.url }, parcels }),
    httpExecutorOpts: {
      headers: ({ context }) => {
        const authorization = context.request.headers.get('authorization');
        return authorization ? { authorization } : {};
      },
    },
  });
  const url = await listen(createYoga({ schema, logging: false }));
  return async (query, headers = {}) => {
    const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
    return (await fetch(url, { ...init, body: JSON.stringify({ query }) })).json();
  };
}

describe('through a federation gateway, under a JWT', () => {
  const PARCEL_STATUSES = '{ parcels { order { status } } }';
  const statusesOf = ({ data }) => data.parcels.map(({ order }) => order?.status ?? null);

  it("another subgraph's references become rows, in one batch", async () => {
    const query = await federate(['0', '1', '99', '3'].map((orderId) => order('ann', orderId)));
    const answer = await query(PARCEL_STATUSES, await bearer({ sub: 'ann' }));
    expect([statusesOf(answer), answer.errors]).toEqual([['paid', 'open', null, 'paid'], undefined]);
    expect(shop.takeReads().map(({ operation }) => operation)).toEqual(['BatchGetRow']);
  });

  it('a caller gets only their own rows', async () => {
    const query = await federate([order('ann', '0'), order('bob', '0')]);
    const [asBob, asNobody] = [
      await query(PARCEL_STATUSES, await bearer({ sub: 'bob' })),
      await query(PARCEL_STATUSES),
    ];
    expect([statusesOf(asBob), codesOf(asBob)]).toEqual([[null, 'paid'], ['FORBIDDEN']]);
    expect([statusesOf(asNobody), codesOf(asNobody)]).toEqual([[null, null], ['UNAUTHENTICATED']]);
  });

  it("a page has the other subgraph's fields", async () => {
    const query = await federate([]);
    const { data } = await query(
      '{ orders(first: 2) { nodes { carrier } pageInfo { hasNextPage } } }',
      await bearer({ sub: 'bob' }),
    );
    const nodes = [{ carrier: 'carrier of bob 0' }, { carrier: 'carrier of bob 1' }];
    expect(data.orders).toEqual({ nodes, pageInfo: { hasNextPage: true } });
  });
});

describe('the subgraph', () => {
  it('of the sample composes with one that has Relay types of its own, and refers to a row by id', async () => {
    const instance = await startInstance();
    await loadSample(instance.local.clientOptions);
    const sample = await startGateway(instance, { config: { ...sampleConfig, federation: true } });
    onTestFinished(() => sample.close().then(() => instance.close()));
    const sdl = `${LINK}
      interface Node { id: ID! }
      type PageInfo @shareable { hasNextPage: Boolean! hasPreviousPage: Boolean! startCursor: String endCursor: String }
      type OrdersRow @key(fields: "id", resolvable: false) { id: ID! }
      type Review implements Node { id: ID! order: OrdersRow }
      type Reviews { nodes: [Review] pageInfo: PageInfo! }
      type Query { reviews: Reviews node(id: ID!): Node @override(from: "rows") }`;
    expect(compose({ rows: { sdl: await sdlOf(sample) }, reviews: { sdl } })).toContain('type Review');
  });

  it('is what the schema command prints', async () => {
    const args = ['schema', '--config', scratchFile('config.json', JSON.stringify(DOCUMENTED))];
    const { stdout } = await run(args, { env: environmentFor(shop.local.endpoint) }).ended;
    expect(stdout).toBe(`${await sdlOf(await shop.open(DOCUMENTED))}\n`);
  });

  it('says at start-up that it shows its schema, if introspection is off', async () => {
    const warns = async (config) => (await shop.open(config)).logs.some(({ message }) => message.includes('_service'));
    expect(await warns(DOCUMENTED)).toBe(true);
    expect(await warns({ ...OPEN, federation: true, graphiql: false })).toBe(true);
    for (const config of [{ ...DOCUMENTED, introspection: true }, { ...OPEN, federation: true }, GUARDED])
      expect(await warns(config)).toBe(false);
  });

  it('has no field of federation unless it is on', async () => {
    expect(codesOf(await (await shop.open()).query('{ _service { sdl } }'))).toEqual(['GRAPHQL_VALIDATION_FAILED']);
  });

  it('counts each copy of its SDL towards limits.responseBytes', async () => {
    const gateway = await shop.open({ ...OPEN, federation: true, limits: { responseBytes: 1_000_000 } });
    const answer = await gateway.query(`{ _service { ${repeat(200, (at) => `a${at}: sdl`)} } }`);
    expect([answer.data, answer.errors[0].extensions.limit]).toEqual([undefined, 'responseBytes']);
  });
});

describe('_entities', () => {
  const NOTE = '... on OrdersRow { note } ... on UsersRow { name }';
  const idsOf = async (table) =>
    (await (await shop.open()).query(`{ ${table} { nodes { id } } }`)).data[table].nodes.map(({ id }) => id);

  beforeAll(async () => {
    const key = [
      { name: 'pk', type: 'STRING' },
      { name: 'at', type: 'INTEGER' },
      { name: 'tag', type: 'BINARY' },
    ];
    await shop.client.createTable({ name: 'events', key });
    await shop.client.putRow('events', {
      key: { pk: 'eu#007', at: 1_700_000_000_123_456n, tag: new Uint8Array([0, 255]) },
    });
  });

  it('takes ids and keys of any tables, and keeps each fault in its own place', async () => {
    const [[ofAn], [an, ann]] = [await idsOf('orders'), await idsOf('users')];
    const gateway = await shop.open({ ...GUARDED, federation: true });
    const given = [
      [{ __typename: 'OrdersRow', id: ofAn }, { note: 'private note 0 of an' }],
      [order('an', 2), { note: 'private note 2 of an' }],
      [{ __typename: 'UsersRow', id: an }, { name: 'name of an' }],
      [{ __typename: 'UsersRow', id: ann }, null],
      [{ __typename: 'UsersRow', id: ofAn }, null],
      [order('ann', '0'), 'FORBIDDEN'],
      [order('an', 'two'), 'BAD_USER_INPUT'],
      [{ __typename: 'OrdersRow', userId: 'an' }, 'BAD_USER_INPUT'],
      [{ __typename: 'PageInfo' }, 'BAD_USER_INPUT'],
      ['text', 'BAD_USER_INPUT'],
    ];
    for (const _ of [1, 2]) {
      const { data, errors } = await entities(
        gateway,
        given.map(([one]) => one),
        NOTE,
        await bearer({ sub: 'an' }),
      );
      const codeAt = (at) => errors.find(({ path }) => path[1] === at)?.extensions.code;
      expect(data._entities.map((row, at) => codeAt(at) ?? row)).toEqual(given.map(([, wanted]) => wanted));
    }
  });

  it('takes the key fields as a query shows them, with sources in place of a derived column', async () => {
    const columns = {
      pk: { derive: '{region}#{pad(device, 3)}' },
      region: { type: 'string', stored: false },
      device: { type: 'integer', as: 'Int', stored: false },
      at: { as: 'DateTime', unit: 'us' },
    };
    const gateway = await shop.open({ federation: true, tables: { events: { columns } } });
    expect(await sdlOf(gateway)).toContain('@key(fields: "id") @key(fields: "region device at tag")');
    const { data } = await gateway.query('{ events { nodes { __typename id region device at tag } } }');
    const { id, ...key } = data.events.nodes[0];
    expect((await entities(gateway, [key], '... on Node { id }')).data._entities).toEqual([{ id }]);
  });

  it('does not reach a table with "root: false"', async () => {
    const [id] = await idsOf('users');
    const users = { ...OPEN.tables.users, root: false };
    const gateway = await shop.open({ federation: true, tables: { ...OPEN.tables, users } });
    expect(await sdlOf(gateway)).toContain('type UsersRow implements Node {');
    const given = [
      { __typename: 'UsersRow', id },
      { __typename: 'UsersRow', userId: 'an' },
      { __typename: 'OrdersRow', id },
    ];
    expect((await entities(gateway, given, '__typename')).data._entities).toEqual([null, null, null]);
    expect(shop.takeReads()).toEqual([]);
  });

  it.each([
    ['nodeIds', 1001, 'note', '"representations"'],
    ['rows', 1000, 'buyer { orders { nodes { id } } }', 'rows'],
  ])('counts towards limits.%s before any read', async (limit, count, fields, words) => {
    const gateway = await shop.open({ ...OPEN, federation: true });
    const { errors } = await entities(
      gateway,
      times(count, () => order('an', '0')),
      `... on OrdersRow { ${fields} }`,
    );
    expect(errors).toMatchObject([{ message: expect.stringContaining(words), extensions: { limit } }]);
    expect(shop.takeReads()).toEqual([]);
  });
});
