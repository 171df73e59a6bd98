import { describe, expect, it } from 'vitest';
import { columns, times } from '../graph/support.js';
import { blocksOf, configsOf, serveWithTokens, table } from './support.js';

const [{ tables: DOCUMENTED }] = configsOf('keys.md');
const TEXT = { type: 'string', stored: false };
const NUMBER = { type: 'integer', stored: false };
const at = (time) => 2n ** 63n - 1n - BigInt(Date.parse(time)) * 1000n;
const open = (config) => ({ access: 'public', ...config });
const keyed = (name, keys) =>
  table(
    name,
    { pk: 'STRING' },
    keys.map((key) => [key]),
  );

// The MD5 of "o1" begins with f158, and those of "c" and "p" with 4a and 83. Those of "d" and "p" both begin with 8.
const DEFINITIONS = [
  table('orders', { order_md5: 'STRING', order_id: 'STRING' }, [['f158', 'o1', { paid_at: 1767225600000 }]]),
  table('readings', { pk: 'STRING', rev_ts: 'INTEGER' }, [
    ['acme#d1', at('2025-12-31T00:00:00Z')],
    ['acme#d1', at('2026-01-02T00:00:00Z')],
    ['acme#d1', at('2026-01-03T00:00:00Z')],
  ]),
  keyed('joined', ['a#', 'a#d1', 'a#d2', 'a#e#f', 'ab#d1', 'loose']),
  keyed('padded', ['n007', 'n010', 'n120']),
  keyed('phones', ['321', '😀a']),
  table('buckets', { bucket: 'INTEGER', n: 'INTEGER' }, [
    [0n, 3n],
    [1n, 4n],
    [2n, -1n],
    [2n, 5n],
  ]),
  table('shards', { shard: 'INTEGER', name: 'STRING' }, [[5n, 'ann']]),
  table(
    'people',
    { id: 'STRING' },
    [
      ['1', { mail: 'd', mail_md5: '8', tenant: 'a', device: 'd1' }],
      ['2', { mail: 'p', mail_md5: '8', tenant: 'a#e', device: 'f' }],
    ],
    { columns: columns({ mail_md5: 'STRING' }), indexes: [{ name: 'by_mail', key: ['mail_md5'] }] },
  ),
  table('salted', { salt: 'STRING', id: 'STRING' }, [['4a', '1', { secret: 'c' }]]),
];
const TABLES = {
  orders: open(DOCUMENTED.orders),
  readings: open(DOCUMENTED.readings),
  joined: open({ columns: { pk: { derive: '{tenant}#{device}' }, tenant: TEXT, device: TEXT } }),
  padded: open({ columns: { pk: { derive: 'n{pad(n, 3)}' }, n: NUMBER } }),
  phones: open({ columns: { pk: { derive: '{reverse(phone)}' }, phone: TEXT } }),
  buckets: open({ columns: { bucket: { derive: '{mod(n, 3)}' } } }),
  shards: open({ columns: { shard: { derive: '{lengthPlus(name, 2)}' } } }),
  people: open({
    columns: { mail: 'string', mail_md5: { derive: '{md5(mail, 1)}' }, tenant: 'string', device: 'string' },
    relations: { place: { table: 'joined', on: { tenant: 'tenant', device: 'device' } } },
  }),
  salted: open({
    columns: { salt: { derive: '{md5(secret, 2)}', access: 'public' }, secret: { type: 'string', hidden: true } },
  }),
};

describe('a derived key', () => {
  const functions = { lengthPlus: (text, more) => text.length + more };
  const gateway = serveWithTokens(DEFINITIONS, TABLES, { functions });
  const outcome = (field, variables) => gateway.outcome(undefined, field, variables);

  it('runs the example of the docs', async () => {
    const { data, reads } = await gateway.ask(undefined, blocksOf('keys.md', 'graphql')[0]);
    expect(data).toEqual({
      ordersByKey: { paidAt: '2026-01-01T00:00:00.000Z' },
      readings: {
        nodes: [
          { device: 'd1', at: '2026-01-03T00:00:00.000000Z' },
          { device: 'd1', at: '2026-01-02T00:00:00.000000Z' },
        ],
      },
    });
    expect(reads).toHaveLength(2);
  });

  it.each([
    ['joinedByKey(tenant: "a", device: "e#f") { pk device }', { pk: 'a#e#f', device: 'e#f' }],
    ['joinedByKey(tenant: "a", device: "") { pk device }', { pk: 'a#', device: '' }],
    ['paddedByKey(n: 7) { pk n }', { pk: 'n007', n: '7' }],
    ['phonesByKey(phone: "123") { pk phone }', { pk: '321', phone: '123' }],
    ['phonesByKey(phone: "a😀") { pk phone }', { pk: '😀a', phone: 'a😀' }],
    ['bucketsByKey(n: -1) { bucket }', { bucket: '2' }],
    ['shardsByKey(name: "ann") { shard }', { shard: '5' }],
    ['saltedByKey(salt: "4a", rowId: "1") { salt }', { salt: '4a' }],
    [`joinedByKey(tenant: "${'a'.repeat(600)}", device: "${'d'.repeat(600)}") { pk }`, null],
  ])('is filled in for %.60s', async (field, row) => {
    expect(await outcome(`{ ${field} }`)).toEqual(row);
  });

  it.each([
    ['joined', 'key: { tenant: { eq: "a" } }', ['a#', 'a#d1', 'a#d2', 'a#e#f']],
    ['joined', 'key: { tenant: { in: ["ab", "a"] }, device: { eq: "d1" } }', ['a#d1', 'ab#d1']],
    ['joined', 'key: { tenant: { eq: "a" }, device: { eq: "" } }', ['a#']],
    ['joined', 'key: { tenant: { eq: "a" }, device: { gt: "d1" } }', ['a#d2', 'a#e#f']],
    ['joined', 'key: { tenant: { eq: "ab" }, device: { lt: "z" } }', ['ab#d1']],
    ['joined', 'key: { tenant: { eq: "a" }, device: { startsWith: "d" } }', ['a#d1', 'a#d2']],
    ['joined', 'range: { from: { pk: "a#e" }, until: { pk: "b" } }', ['a#e#f', 'ab#d1']],
    ['padded', 'key: { n: { gt: 7, lte: 120 } }', ['n010', 'n120']],
    ['padded', 'key: { n: { gte: -5, lt: 5000 } }', ['n007', 'n010', 'n120']],
    ['padded', 'key: { n: { gte: 5000 } }', []],
    ['padded', 'key: { n: { lt: -5 } }', []],
  ])('reads %s with %s', async (name, args, keys) => {
    expect(await outcome(`{ ${name}(${args}) { nodes { pk } } }`)).toEqual(keys);
  });

  it.each([
    ['joinedByKey(tenant: "a#e", device: "f") { pk }', /"tenant" cannot be part of a derived key/],
    ['joined(key: { tenant: { in: ["a", "a#e"] } }) { totalCount }', /"tenant" cannot be part of a derived key/],
    ['paddedByKey(n: 1000) { pk }', /does not fit its padding/],
    ['paddedByKey(n: -1) { pk }', /does not fit its padding/],
    ['joined(key: { tenant: { gte: "a" } }) { totalCount }', /"tenant" in "key" takes only "eq" and "in"/],
    ['phones(key: { phone: { startsWith: "1" } }) { totalCount }', /"phone" in "key" takes only "eq" and "in"/],
    ['joined(key: { device: { eq: "d1" } }) { totalCount }', /none with "eq" or "in" on "tenant"/],
  ])('refuses %s', async (field, message) => {
    const { errors, reads } = await gateway.ask(undefined, `{ ${field} }`);
    expect(errors).toMatchObject([{ message: expect.stringMatching(message), extensions: { code: 'BAD_USER_INPUT' } }]);
    expect(reads).toEqual([]);
  });

  it('forbids an ambiguous claim, and leads an ambiguous relation to no row', async () => {
    const { outcome: as } = await gateway.open({ joined: { ...TABLES.joined, access: { claim: 'sub' } } });
    expect(await as({ sub: 'ab' }, '{ joined { nodes { pk } } }')).toEqual(['ab#d1']);
    expect(await as({ sub: 'a#e' }, '{ joined { nodes { pk } } }')).toBe('FORBIDDEN');
    const { data } = await gateway.ask(undefined, '{ people { nodes { place { pk } } } }');
    expect(data.people.nodes).toEqual([{ place: { pk: 'a#d1' } }, { place: null }]);
  });

  it('reads each bucket of a leading mod whose source is not given, up to the limit on runs', async () => {
    const query = '{ buckets(key: { n: { gte: 4 } }) { nodes { n } } }';
    const { data, reads } = await gateway.ask(undefined, query);
    expect([data.buckets.nodes, reads.length]).toEqual([[{ n: '4' }, { n: '5' }], 3]);

    const many = await gateway.open({ buckets: open({ columns: { bucket: { derive: '{mod(n, 2147483647)}' } } }) });
    expect(await many.outcome(undefined, query)).toBe('LIMIT_EXCEEDED');
    expect(await many.outcome(undefined, '{ buckets { totalCount } }')).toEqual({ totalCount: 4 });
  });

  it('tests each row for a source that only a hash holds', async () => {
    expect(await outcome('{ byMail(key: { mail: { eq: "p" } }) { nodes { rowId } } }')).toEqual(['2']);
    expect(await outcome('{ byMail(key: { mail: { eq: "p" } }) { totalCount } }')).toEqual({ totalCount: 1 });
  });

  it("leaves out a row whose key lacks the template's separator", async () => {
    expect(await outcome('{ joined(last: 1) { nodes { pk tenant } } }')).toEqual(['ab#d1 ab']);
  });

  it('multiplies out no more than 100 values of "in", even if a bound leaves few of them', async () => {
    const query = 'query ($in: [String!]) { joined(key: { tenant: { in: $in, gt: "z" } }) { totalCount } }';
    expect(await outcome(query, { in: times(101, String) })).toBe('LIMIT_EXCEEDED');
  });
});

describe('an empty "in" behind long ones', () => {
  const key = { a: 'STRING', b: 'STRING', c: 'STRING' };
  const gateway = serveWithTokens([table('plain', key, []), table('hashed', { h: 'STRING', ...key }, [])], {
    plain: open({ wide: true }),
    hashed: open({ columns: { h: { derive: '{md5(a, 2)}' } } }),
  });

  it.each(['plain', 'hashed'])('does not lift the limit on the runs of a %s key', async (name) => {
    const query = `query ($in: [String!]) { ${name}(key: { a: { in: $in }, b: { in: $in }, c: { in: [] } }) { totalCount } }`;
    expect(await gateway.outcome(undefined, query, { in: times(10, String) })).toEqual({ totalCount: 0 });
    expect(await gateway.outcome(undefined, query, { in: times(11, String) })).toBe('LIMIT_EXCEEDED');
  });
});
