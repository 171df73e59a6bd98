// Cases that measure the server's CPU time for one request.

import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { SignJWT } from 'jose';
import { type Requests, VARIANTS } from '../harness/load.js';
import { type Contestant, withEntrants } from '../harness/measure.js';
import { SERVERS, type ServerName, type ServerSpec } from '../harness/servers.js';
import {
  edgesOf,
  FROM,
  nodesOf,
  ORDER_FIELDS,
  ORDERS_PER_USER,
  pages,
  plainPages,
  range,
  SHOP_TABLES,
  searchServer,
  shopServer,
  sortedPages,
  USERS,
  userId,
} from '../harness/shop.js';
import { conditionalUpdates, WRITABLE_SHOP } from '../harness/updates.js';
import { type Baseline, type Bench, type Case, compareCpu, counted, onFullInstance } from './comparison.js';
import {
  DIMENSION,
  DOCUMENTS,
  embedding,
  GATEWAY_OVER_DERIVED_KEYS,
  GATEWAY_OVER_PASSAGES,
  gatewayOver,
  gatewayOverMany,
  ORDER_COLUMN_TYPES,
  VERSIONS,
  WIDTHS,
} from './tables.js';

const SIZES = [20, 1000];
const FIELDS_PER_ORDER = ORDER_FIELDS.split(' ').length;
const CELL = '{ name type value timestamp }';

const ours = (requests: Requests, server = shopServer('gateway')): Contestant => ({ server, requests });
const peer = (name: ServerName, requests: Requests): Baseline => ({
  title: SERVERS[name].title,
  server: { name },
  requests,
});
const plain = (size: number): Baseline => ({
  title: `our plain page of ${counted(size, 'row')}`,
  ...ours(plainPages(size)),
});

function againstPeer(requestsFor: (size: number) => Requests, sizes = SIZES, server?: ServerSpec): Case {
  return async function* (bench) {
    for (const size of sizes) {
      const requests = requestsFor(size);
      yield compareCpu(bench, counted(size, 'row'), ours(requests, server), peer('mercurius', requests));
    }
  };
}

function againstPlainPage(requestsFor: (size: number) => Requests, server?: ServerSpec): Case {
  return async function* (bench) {
    for (const size of SIZES)
      yield compareCpu(bench, counted(size, 'row'), ours(requestsFor(size), server), plain(size));
  };
}

const orders = (args: string, fields?: string): ((size: number) => Requests) => {
  return (size) => pages(`orders(${args}, ${FROM}) ${edgesOf(fields)}`, size);
};

/** Requests for `field`, whose only variable is `$value`. */
function varying(field: string, valueFor: (variant: number) => string): Requests {
  const query = `query Page($value: String!) { ${field} }`;
  return (serial) => ({ query, variables: { value: valueFor(serial % VARIANTS) } });
}

/** Every row passes, so the page is the plain one, but only at the last condition. */
function manyConditions(count: number): Requests {
  const misses = range(count - 1).map((index) => `{ sku: { eq: "none-${index}" } }`);
  return orders(`first: $size, filter: { or: [${misses.join(' ')} { amount: { gte: 0 } }] }`)(100);
}

/** Each request has an alias that no earlier one had. */
function neverSeen(connections: number): Requests {
  const field = `orders(first: 20, range: { from: { userId: "${userId(1)}" } }) ${edgesOf()}`;
  return (serial) => ({ query: `{ ${range(connections).map((index) => `q${serial}_${index}: ${field}`)} }` });
}

/** Pages over as many named users as fill them, since `via` needs its key fixed. */
function pagesOfUsers(size: number, table = 'orders'): Requests {
  const query = `query Page($users: [String!]) { ${table}(first: ${size}, key: { userId: { in: $users } }) ${edgesOf()} }`;
  const users = range(Math.ceil(size / ORDERS_PER_USER));
  return (serial) => ({ query, variables: { users: users.map((user) => userId(user + (serial % VARIANTS))) } });
}

/** Pages for callers with tokens, under these rules for the orders. `ruledColumns` replace the plain ones. */
async function* underRules(
  bench: Bench,
  access: object | string,
  requestsFor = plainPages,
  ruledColumns = {},
): ReturnType<Case> {
  const secret = randomBytes(32).toString('hex');
  const [issuer, audience] = ['bench', 'gateway'];
  const tokens = await Promise.all(
    range(VARIANTS).map((user) =>
      new SignJWT({ sub: userId(user), iss: issuer, aud: audience })
        .setProtectedHeader({ alg: 'HS256' })
        .setExpirationTime('1h')
        .sign(Buffer.from(secret)),
    ),
  );
  const columns = { ...ORDER_COLUMN_TYPES, ...ruledColumns };
  const config = {
    auth: { jwt: { secretEnv: 'JWT_SECRET', issuer, audience } },
    // An allowance that is never reached, so that the cost of keeping it is still measured.
    limits: { capacityUnitsPerMinute: 1e9 },
    tables: {
      users: { columns: { name: 'string' }, access: 'signedIn' },
      orders: { ...SHOP_TABLES.orders, columns, access },
    },
  };
  const signedIn = (size: number): Requests => {
    const requests = requestsFor(size);
    return (serial) => ({ ...requests(serial), token: tokens[serial % VARIANTS] });
  };
  const server = { name: 'gateway', config, environment: { JWT_SECRET: secret } } as ServerSpec;
  const expectsNulls = Object.keys(ruledColumns).length > 0;
  for (const size of SIZES)
    yield compareCpu(bench, counted(size, 'row'), { ...ours(signedIn(size), server), expectsNulls }, plain(size));
}

/** Pages of 20 that start at cursors about `rows` rows into the table. */
async function pagesAtDepth(bench: Bench, rows: number): Promise<Requests> {
  const starts = varying(
    'orders(first: 1, range: { from: { userId: $value } }) { pageInfo { endCursor } }',
    (variant) => userId(rows / ORDERS_PER_USER + variant),
  );
  const cursors: string[] = [];
  await withEntrants(bench.upstream, [ours(starts)], async ([entrant]) => {
    while (cursors.length < VARIANTS)
      cursors.push(JSON.parse(`${await entrant?.load.next()}`).data.orders.pageInfo.endCursor);
  });
  return varying(`orders(first: 20, after: $value) ${edgesOf()}`, (variant) => cursors[variant] as string);
}

function entities(count: number): Requests {
  const query = `query Entities($keys: [_Any!]!) { _entities(representations: $keys) { ... on OrdersRow { ${ORDER_FIELDS} } } }`;
  const keyOf = (order: number) => ({
    __typename: 'OrdersRow',
    userId: userId(order % USERS),
    orderId: String(1_000_000 + order),
  });
  return (serial) => ({ query, variables: { keys: range(count).map((at) => keyOf(at + (serial % VARIANTS))) } });
}

/** Compares each of the library's two handlers with the faster peer. */
function throughLibrary(input: string, config: ServerSpec['config'], requests: Requests): Case {
  return async function* (bench) {
    for (const name of ['handler', 'fetch'] as const)
      yield compareCpu(
        bench,
        `${input}, through \`${name}\``,
        ours(requests, { name, config }),
        peer('mercurius', requests),
      );
  };
}

export const REQUEST_CASES: Record<string, Case> = {
  filter: againstPeer(orders('first: $size, filter: { status: { eq: "paid" } }')),

  async *conditions(bench) {
    for (const count of [5, 50]) {
      yield compareCpu(bench, `${counted(count, 'condition')}, 100 rows`, ours(manyConditions(count)), plain(100));
    }
  },

  backward: againstPeer(orders('first: $size, direction: BACKWARD')),

  last: againstPlainPage(orders('last: $size')),

  index: againstPlainPage((size) =>
    varying(
      `ordersByStatus(first: ${size}, key: { status: { eq: "paid" }, userId: { gte: $value } }) ${edgesOf()}`,
      userId,
    ),
  ),

  relation: againstPeer(orders('first: $size', `${ORDER_FIELDS} user { name }`)),

  async *cells(bench) {
    for (const width of WIDTHS) {
      const requests = varying(`wideByKey(userId: $value) { cells ${CELL} }`, () => userId(width));
      const subject = ours(requests, gatewayOver('wide'));
      yield compareCpu(bench, counted(width, 'column'), subject, plain(width / FIELDS_PER_ORDER));
    }
  },

  // A row's ten versions are as many cells as a plain row has fields.
  versions: againstPlainPage(
    (size) => pages(`prices(first: $size, ${FROM}) ${edgesOf(`cells(maxVersions: ${VERSIONS}) ${CELL}`)}`, size),
    gatewayOver('prices'),
  ),

  'large-cells': againstPeer(
    (size) =>
      varying(`documents(first: ${size}, range: { from: { userId: $value } }) ${nodesOf('userId body')}`, (variant) =>
        userId(variant % (DOCUMENTS - size)),
      ),
    [1, 30],
    gatewayOver('documents'),
  ),

  jwt: (bench) => underRules(bench, 'signedIn'),

  via: (bench) => underRules(bench, { via: 'user' }, pagesOfUsers),

  // The caller's claims alone refuse one column, and the rule of another is tested on each row.
  'column-rules': (bench) =>
    underRules(bench, 'signedIn', plainPages, {
      amount: { type: 'double', access: { role: 'staff' } },
      note: { type: 'string', access: { claim: 'sub', column: 'user_id' } },
    }),

  async *'derived-keys'(bench) {
    for (const size of SIZES) {
      const baseline = { title: 'ours over plain keys', ...ours(pagesOfUsers(size)) };
      yield compareCpu(
        bench,
        counted(size, 'row'),
        ours(pagesOfUsers(size, 'hashed'), GATEWAY_OVER_DERIVED_KEYS),
        baseline,
      );
    }
  },

  async *batch(bench) {
    const page = plainPages(20);
    for (const count of [2, 10]) {
      const batches: Requests = (serial) => ({
        query: page(serial).query,
        batch: range(count).map((at) => page(serial + at).variables ?? {}),
      });
      const figures = await compareCpu(bench, `${count} pages of 20 rows`, ours(batches), plain(20));
      yield { ...figures, against: `ours in ${count} requests`, theirs: count * figures.theirs };
    }
  },

  federation: againstPlainPage(entities, { name: 'gateway', config: { tables: SHOP_TABLES, federation: true } }),

  'library-write': throughLibrary('a conditional update', WRITABLE_SHOP, conditionalUpdates),

  'library-search': throughLibrary('20 rows', searchServer('gateway').config, sortedPages(20)),

  async *steps(bench) {
    const config = { tables: SHOP_TABLES, module: fileURLToPath(import.meta.resolve('../peers/steps.js')) };
    for (const copies of [2, 200]) {
      const query = `mutation Copy($user: String!, $order: BigInt!) { copyOrder(userId: $user, orderId: $order, copies: ${copies}) }`;
      const requests: Requests = (serial) => {
        const order = serial % VARIANTS;
        return { query, variables: { user: userId(order), order: String(1_000_000 + order) } };
      };
      const subject = ours(requests, { name: 'gateway', config });
      yield compareCpu(bench, `a read and ${counted(copies, 'write')}`, subject, peer('mercurius', requests));
    }
  },

  async *nearest(bench) {
    const vectors = range(VARIANTS).map((variant) => embedding(variant + 0.5));
    for (const size of [20, 100]) {
      const query = `query Nearest($vector: [Float!]!) {
        passagesSearch(nearest: { field: embedding, vector: $vector }, first: ${size}) { edges { score node { userId body } } }
      }`;
      const requests: Requests = (serial) => ({ query, variables: { vector: vectors[serial % VARIANTS] } });
      const input = `${counted(size, 'row')}, ${counted(DIMENSION, 'dimension')}`;
      yield compareCpu(bench, input, ours(requests, GATEWAY_OVER_PASSAGES), plain(size));
    }
  },

  groups: againstPlainPage((size) => {
    const users = Math.ceil(size / ORDERS_PER_USER);
    const query = `query Groups($from: String!, $to: String!) {
      orders(key: { userId: { gte: $from, lt: $to } }) { groups(by: status) { key count sum { amount } } }
    }`;
    return (serial) => ({
      query,
      variables: { from: userId(serial % VARIANTS), to: userId((serial % VARIANTS) + users) },
    });
  }),

  async *'new-query'(bench) {
    for (const connections of [1, 10]) {
      const requests = neverSeen(connections);
      yield compareCpu(bench, counted(connections, 'connection'), ours(requests), peer('yoga', requests));
    }
  },

  async *scaling(bench) {
    yield compareCpu(bench, '1,000 rows', ours(plainPages(1000)), plain(100));
    const requests = pages(`table0(first: $size, ${FROM}) ${edgesOf('userId orderId string0')}`, 20);
    const few = { title: 'ours with 6 tables', ...ours(requests, gatewayOverMany(6)) };
    yield compareCpu(onFullInstance(bench), '20 rows, 60 tables served', ours(requests, gatewayOverMany(60)), few);
    const shallow = { title: 'ours at row 800', ...ours(await pagesAtDepth(bench, 800)) };
    yield compareCpu(bench, '20 rows at row 8,000', ours(await pagesAtDepth(bench, 8000)), shallow);
  },
};
