import fc from 'fast-check';
import { DateTime } from 'luxon';
import { describe, expect, it, vi } from 'vitest';
import { ExactSum } from '../../src/data/aggregate/aggregator.js';
import { Calendar } from '../../src/data/aggregate/calendar.js';
import { SHOP, SHOP_CONFIG } from './shop.js';
import { columns, errorsOf, serveForTest, serveTables, times } from './support.js';

const HOUR_MS = 3_600_000;
// Every half hour of three days around each of Berlin's clock changes in 2025.
const TIMES = ['2025-03-28T23:00:00Z', '2025-10-24T22:00:00Z'].flatMap((start) =>
  times(140, (at) => Date.parse(start) + (at * HOUR_MS) / 2),
);
const EVENTS = TIMES.map((at, n) => ({
  n,
  at: n % 50 === 7 ? undefined : at,
  kind: ['b', 'a', '😀', '\uffff', undefined][n % 5],
  big: n % 3 === 0 ? undefined : 2n ** 63n - 1n - BigInt(n),
  price: n % 7 === 0 ? 'mistyped' : n / 4,
}));
const present = (object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));
const key = columns({ n: 'INTEGER' });
const rowsOf = (list) => list.map((cells, n) => ({ key: { n: BigInt(n) }, columns: present(cells) }));
const TABLES = [
  { name: 'events', key, rows: rowsOf(EVENTS.map(({ n, at, ...rest }) => ({ at: at && BigInt(at), ...rest }))) },
  { name: 'many', key, rows: rowsOf(times(1001, () => ({}))) },
  { name: 'odd', key, rows: rowsOf(times(2, (n) => ({ huge: 1.5e308, small: 2n ** BigInt(40 * n), null: n === 0 }))) },
  { name: 'events_group', key: columns({ k: 'BINARY' }) },
];
const tables = {
  events: {
    columns: {
      at: { type: 'integer', as: 'DateTime' },
      kind: 'string',
      big: 'integer',
      price: 'double',
      备注: 'double',
    },
  },
  many: {},
  odd: { columns: { huge: 'double', small: { type: 'integer', as: 'Int' }, null: 'boolean' } },
  events_group: {},
};
const graph = serveTables(TABLES, { config: { tables } });
const shop = serveTables(SHOP, { config: SHOP_CONFIG });

const FIGURES = 'count sum { big price } avg { price } min { at price } max { big at }';
function figuresOf(events) {
  const valuesOf = (name) => events.map((one) => one[name]).filter((one) => one !== undefined && one !== 'mistyped');
  const over = (name, step, show = (value) => value) =>
    valuesOf(name).length > 0 ? show(valuesOf(name).reduce(step)) : null;
  const extreme = (sign) => (a, b) => (sign * Number(b - a) > 0 ? b : a);
  const [add, min, max] = [(a, b) => a + b, extreme(-1), extreme(1)];
  const iso = (time) => new Date(time).toISOString();
  return {
    count: events.length,
    sum: { big: over('big', add, String), price: over('price', add) },
    avg: { price: over('price', add, (sum) => sum / valuesOf('price').length) },
    min: { at: over('at', min, iso), price: over('price', min) },
    max: { big: over('big', max, String), at: over('at', max, iso) },
  };
}

describe('aggregate', () => {
  it('is what an array gives, with a sum beyond 64 bits, and without missing and mistyped cells', async () => {
    const { data, errors } = await graph.ask(`{
      all: events(first: 1) { aggregate { ${FIGURES} } }
      some: events(key: { n: { gte: 100 } }, filter: { kind: { eq: "a" } }) { aggregate { ${FIGURES} } }
      none: events(key: { n: { lt: 0 } }) { aggregate { ${FIGURES} } groups(by: kind) { count } }
    }`);
    expect(errors).toBeUndefined();
    expect(BigInt(data.all.aggregate.sum.big)).toBeGreaterThan(2n ** 64n);
    expect(data).toEqual({
      all: { aggregate: figuresOf(EVENTS) },
      some: { aggregate: figuresOf(EVENTS.filter(({ n, kind }) => n >= 100 && kind === 'a')) },
      none: { aggregate: figuresOf([]), groups: [] },
    });
  });

  it('shares one scan, of only the columns needed, with counts and groups', async () => {
    const { data, reads } = await graph.ask(
      `query ($by: EventsField!) { events {
        totalCount few: totalCount(max: 3) ...Sums byKind: groups(by: $by) { count } aggregate { big: max { kind } }
        unused: aggregate @skip(if: true) { sum { big } }
      } } fragment Sums on EventsConnection { aggregate { sum { price again: price } } }`,
      { by: 'kind' },
    );
    const { price } = figuresOf(EVENTS).sum;
    expect(data.events).toEqual({
      totalCount: 280,
      few: 3,
      aggregate: { sum: { price, again: price }, big: { kind: '😀' } },
      byKind: times(5, () => ({ count: 56 })),
    });
    expect(reads).toEqual(['GetRange events: kind, n, price']);
  });

  it("works on a relation, and reads the table's rows for a column that an index lacks", async () => {
    const { data } = await shop.ask(`{
      users(first: 2) { nodes { orders { nodes { amount } aggregate { sum { amount } } } } }
      ordersByStatus(key: { status: { eq: "paid" } }, first: 1000) { nodes { note } aggregate { max { note } } }
    }`);
    for (const { nodes, aggregate } of data.users.nodes.map(({ orders }) => orders)) {
      expect(aggregate.sum.amount).toBe(nodes.reduce((sum, { amount }) => sum + amount, 0));
    }
    const notes = data.ordersByStatus.nodes.map(({ note }) => note);
    expect(data.ordersByStatus.aggregate.max.note).toBe(notes.sort().at(-1));
  });

  it('is null when the budget ends the scan, beside a count that reached its max', async () => {
    const { ask, query } = await serveForTest(shop.instance, { config: { limits: { capacityUnits: 40 } } });
    const text = '{ ordersByStatus { totalCount(max: 5) aggregate { max { note } } groups(by: status) { count } } }';
    // Batches are smaller until the gateway has learnt the size of the rows, and `ask` wants the same calls twice.
    await query(text);
    const answer = await ask(text);
    expect(answer.data.ordersByStatus).toEqual({ totalCount: 5, aggregate: null, groups: null });
    expect(errorsOf(answer).sort()).toEqual([
      ['ordersByStatus.aggregate', 'BUDGET_EXHAUSTED'],
      ['ordersByStatus.groups', 'BUDGET_EXHAUSTED'],
    ]);
  });

  it('says so when a result does not fit its type', async () => {
    const answer = await graph.ask('{ odd { aggregate { sum { huge small } avg { huge } max { small } } } }');
    expect(answer.data.odd.aggregate).toEqual({
      sum: { huge: null, small: String(2 ** 40 + 1) },
      avg: { huge: 1.5e308 },
      max: { small: null },
    });
    expect(errorsOf(answer).map(([, code]) => code)).toEqual(['COLUMN_TYPE_MISMATCH', 'COLUMN_TYPE_MISMATCH']);
  });

  it('adds doubles without rounding on the way, so in any order', () => {
    const sumOf = (values) => {
      const sum = new ExactSum();
      for (const value of values) sum.add(value);
      return sum.dividedBy(1);
    };
    expect(sumOf(times(10, () => 0.1))).toBe(1);
    const double = fc.double({ noNaN: true, noDefaultInfinity: true });
    const property = fc.property(fc.array(double), double, (noise, kept) => {
      expect(sumOf([...noise, kept, ...noise.map((value) => -value)])).toBe(kept + 0);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('groups', () => {
  it('ascend by key, with the rows that lack the column last', async () => {
    const { data } = await graph.ask(`{ events { groups(by: kind) { key ${FIGURES} } } }`);
    expect(data.events.groups).toEqual(
      ['a', 'b', '\uffff', '😀', undefined].map((kind) => ({
        key: kind ?? null,
        ...figuresOf(EVENTS.filter((event) => event.kind === kind)),
      })),
    );
  });

  it.each(
    ['UTC', 'Europe/Berlin', 'Asia/Kathmandu'].flatMap((zone) => ['HOUR', 'DAY', 'WEEK'].map((every) => [every, zone])),
  )('follow the clocks for each %s in %s', async (every, zone) => {
    const startOf = ({ at }) => (at ? DateTime.fromMillis(at, { zone }).startOf(every.toLowerCase()).toISO() : null);
    const startOfEach = EVENTS.map(startOf);
    const starts = [...new Set(startOfEach.filter(Boolean)), null];
    const { data } = await graph.ask(
      `{ events { groups(by: at, every: ${every}, timeZone: "${zone}") { key ${FIGURES} } } }`,
    );
    expect(data.events.groups).toEqual(
      starts.map((key) => ({ key, ...figuresOf(EVENTS.filter(({ n }) => startOfEach[n] === key)) })),
    );
  });

  it.each([
    ['America/Sao_Paulo', 'DAY', '2018-11-04T15:00:00Z', '2018-11-04T01:00:00.000-02:00'],
    ['America/Sao_Paulo', 'DAY', '2019-02-17T02:30:00Z', '2019-02-16T00:00:00.000-02:00'],
    ['America/Sao_Paulo', 'DAY', '2019-02-17T03:00:00Z', '2019-02-17T00:00:00.000-03:00'],
    ['America/Havana', 'DAY', '2025-11-02T04:30:00Z', '2025-11-02T00:00:00.000-04:00'],
    ['America/Havana', 'DAY', '2025-11-02T20:00:00Z', '2025-11-02T00:00:00.000-04:00'],
    ['Asia/Shanghai', 'MONTH', '2025-02-28T16:00:00Z', '2025-03-01T00:00:00.000+08:00'],
    ['Asia/Shanghai', 'YEAR', '1890-06-01T00:00:00Z', '1889-12-31T15:54:17.000Z'],
    ['UTC', 'MINUTE', '1969-12-31T23:59:59Z', '1969-12-31T23:59:00.000Z'],
    ['UTC', 'YEAR', '0050-06-01T00:00:00Z', '0050-01-01T00:00:00.000Z'],
  ])('in %s, the %s of %s starts at %s', (zone, interval, time, start) => {
    const calendar = new Calendar(zone);
    expect(calendar.toText(calendar.startOf(interval, Date.parse(time)))).toBe(start);
  });

  it('show a time as its field does, and any other key as a cell', async () => {
    const { data } = await graph.ask(`{
      events(key: { n: { eq: 1 } }) { at: groups(by: at) { key } n: groups(by: n) { key } }
      odd { groups(by: null_7423) { key } }
    }`);
    expect(data).toEqual({
      events: { at: [{ key: '2025-03-28T23:30:00.000Z' }], n: [{ key: '1' }] },
      odd: { groups: [{ key: false }, { key: true }] },
    });
  });

  it('are 1,000 at most, and more leave the other answers whole', async () => {
    const answer = await graph.ask(`{
      most: many(key: { n: { lt: 1000 } }) { groups(by: n) { count } }
      many { totalCount groups(by: n) { count } }
    }`);
    expect(answer.data.most.groups).toHaveLength(1000);
    expect(answer.data.many).toEqual({ totalCount: 1001, groups: null });
    expect(errorsOf(answer)).toEqual([['many.groups', 'LIMIT_EXCEEDED']]);
    expect(answer.errors[0].message).toMatch(/Narrow them with "key" or "filter"\.$/);
  });

  it('name "every" when a time makes too many', async () => {
    const config = { tables: { many: { columns: { n: { as: 'DateTime', unit: 's' } } } } };
    const { query } = await serveForTest(graph.instance, { config });
    const { errors } = await query('{ many { groups(by: n) { count } } }');
    expect(errors[0].message).toContain('"every: DAY"');
  });

  it('count towards the limits on values and on the size of the answer', async () => {
    const nested = await shop.ask(
      '{ users(first: 1000) { nodes { orders(first: 1) { groups(by: status) { count } } } } }',
    );
    expect(nested.errors[0].extensions.limit).toBe('values');
    const { query } = await serveForTest(graph.instance, { config: { tables, limits: { responseBytes: 2000 } } });
    expect((await query('{ events { groups(by: n) { key } } }')).errors[0].extensions.limit).toBe('responseBytes');
  });

  it.each([
    ['groups(by: kind, every: DAY) { count }', '"every" needs a DateTime, but "kind" is String'],
    ['groups(by: at, every: DAY, timeZone: "Mars/Olympus") { count }', '"timeZone" is no known time zone'],
    ['totalCount(max: -1)', '"max" cannot be negative'],
  ])('refuses %s before any read', async (field, message) => {
    const { errors, reads } = await graph.ask(`{ events { ${field} } }`);
    expect(errors).toMatchObject([
      { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } },
    ]);
    expect(reads).toEqual([]);
  });
});

it('covers only the columns that have a field and the statistic', () => {
  const { schema } = graph.served.gateway;
  const fieldsOf = (type) => Object.keys(schema.getType(type).getFields());
  const values = schema.getType('EventsField').getValues();
  expect(values.map(({ name }) => name)).toEqual(['n', 'at', 'kind', 'big', 'price']);
  expect(fieldsOf('EventsSum')).toEqual(['n', 'big', 'price']);
  expect(fieldsOf('EventsGroupAggregate')).toEqual(['count']);
});

describe('columns that are not stored as they are shown', () => {
  const MAX = 2n ** 63n - 1n;
  const START_US = BigInt(Date.parse('2025-06-01T12:00:00Z')) * 1000n + 7n;
  const rows = times(4, (n) => ({
    key: { pk: `t${n % 2}#d${n}`, rev_ts: MAX - START_US - BigInt(n * 12 * HOUR_MS) * 1000n },
    columns: { rank: MAX - BigInt(n), seen: 1_750_000_000.5 + n, margin: 1, secret: 2 },
  }));
  const readings = {
    columns: {
      pk: { derive: '{tenant}#{device}' },
      tenant: { type: 'string', stored: false },
      device: { type: 'string', stored: false },
      rev_ts: { as: 'DateTime', unit: 'us', reversed: true, field: 'at' },
      rank: { type: 'integer', reversed: true },
      seen: { type: 'double', as: 'DateTime', unit: 's' },
      margin: { type: 'double', hidden: true },
      secret: { type: 'double', access: [{ role: 'admin' }] },
    },
    access: 'public',
  };
  vi.stubEnv('AGGREGATES_SECRET', 's'.repeat(32));
  const auth = { jwt: { secretEnv: 'AGGREGATES_SECRET', issuer: 'i', audience: 'a' } };
  const stack = serveTables([{ name: 'readings', key: columns({ pk: 'STRING', rev_ts: 'INTEGER' }), rows }], {
    config: { auth, tables: { readings } },
  });

  it('are measured and grouped by the values shown', async () => {
    const { data, errors } = await stack.ask(`{ readings {
      aggregate { sum { rank } avg { rank } min { at rank seen } max { at device } }
      tenants: groups(by: tenant) { key count }
      ranks: groups(by: rank) { key }
      times: groups(by: at) { key }
      days: groups(by: at, every: DAY) { key count }
      years: groups(by: seen, every: YEAR) { key }
    } }`);
    expect(errors).toBeUndefined();
    const keyed = (...keys) => keys.map((key) => ({ key }));
    const instants = ['01T12', '02T00', '02T12', '03T00'].map((hour) => `2025-06-${hour}:00:00.000007Z`);
    expect(data.readings).toEqual({
      aggregate: {
        sum: { rank: '6' },
        avg: { rank: 1.5 },
        min: { at: instants[0], rank: '0', seen: '2025-06-15T15:06:40.500Z' },
        max: { at: instants[3], device: 'd3' },
      },
      tenants: ['t0', 't1'].map((key) => ({ key, count: 2 })),
      ranks: keyed('0', '1', '2', '3'),
      times: keyed(...instants),
      days: [1, 2, 1].map((count, at) => ({ key: `2025-06-0${at + 1}T00:00:00.000Z`, count })),
      years: keyed('2025-01-01T00:00:00.000Z'),
    });
  });

  it('are left out if hidden, and refused under a rule that the caller fails', async () => {
    expect(Object.keys(stack.served.gateway.schema.getType('ReadingsSum').getFields())).toEqual(['rank', 'secret']);
    const answer = await stack.ask(
      '{ readings { totalCount aggregate { sum { secret } } groups(by: secret) { key } } }',
    );
    expect(answer.data.readings).toEqual({ totalCount: 4, aggregate: null, groups: null });
    expect(errorsOf(answer).map(([, code]) => code)).toEqual(['FORBIDDEN', 'FORBIDDEN']);
    expect(answer.reads).toEqual(['GetRange readings: pk, rev_ts']);
  });
});
