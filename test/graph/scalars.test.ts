import { describe, expect, it } from 'vitest';
import { columns, serveTables } from './support.js';

const [MIN, MAX] = [-(2n ** 63n), 2n ** 63n - 1n];
const TIME = BigInt(Date.parse('2026-03-01T01:30:00Z'));
const keyed = (name, type, values) => ({
  name,
  key: columns({ k: type }),
  rows: values.map((k) => ({ key: { k } })),
});
const CELLS = { s: '茶', i: MAX, d: 0.5, b: false, x: Buffer.from([251, 255]) };

const { ask } = serveTables(
  [
    keyed('integers', 'INTEGER', [MIN, 0n, 7n, 2n ** 53n + 1n, MAX]),
    keyed('blobs', 'BINARY', [Buffer.alloc(0), Buffer.from([251, 255])]),
    keyed('instants', 'INTEGER', [TIME, TIME + 250n]),
    keyed('texts', 'STRING', ['😀']),
    { ...keyed('all', 'STRING', []), rows: [{ key: { k: 'k' }, columns: CELLS }] },
  ],
  {
    config: {
      tables: {
        integers: {},
        blobs: {},
        texts: {},
        instants: { columns: { k: { as: 'DateTime' } } },
        all: { columns: { s: 'string', i: 'integer', d: 'double', b: 'boolean', x: 'binary' } },
      },
    },
  },
);
const TABLES = { BigInt: 'integers', Base64: 'blobs', DateTime: 'instants' };

/** Every way to send a value: as a literal, a variable, a variable's default, and inside an input object. */
function askEveryWay(scalar, input) {
  const [table, literal] = [TABLES[scalar], JSON.stringify(input)];
  const byKey = (value) => `{ row: ${table}ByKey(k: ${value}) { k } }`;
  const inList = (value) => `{ page: ${table}(key: { k: { in: [${value}] } }) { nodes { k } } }`;
  return [byKey, inList].flatMap((query) => [
    () => ask(query(literal)),
    () => ask(`query ($k: ${scalar}!) ${query('$k')}`, { k: input }),
    () => ask(`query ($k: ${scalar} = ${literal}) ${query('$k')}`),
  ]);
}

describe('a scalar', () => {
  it.each([
    ['BigInt', `${MIN}`, `${MIN}`],
    ['BigInt', `${MAX}`, `${MAX}`],
    ['BigInt', '9007199254740993', '9007199254740993'],
    ['BigInt', 7, '7'],
    ['BigInt', 0, '0'],
    ['BigInt', '007', '7'],
    ['Base64', '+/8=', '+/8='],
    ['Base64', '-_8', '+/8='],
    ['Base64', '', ''],
    ['DateTime', '2026-03-01T01:30:00Z', '2026-03-01T01:30:00.000Z'],
    ['DateTime', '2026-03-01T09:30:00.25+08:00', '2026-03-01T01:30:00.250Z'],
    ['DateTime', '2026-03-01 09:30+0800', '2026-03-01T01:30:00.000Z'],
    ['DateTime', '2026-02-28t22:00:00.000000-03:30', '2026-03-01T01:30:00.000Z'],
    ['DateTime', Number(TIME), '2026-03-01T01:30:00.000Z'],
    ['DateTime', `${TIME}`, '2026-03-01T01:30:00.000Z'],
  ])('%s takes %j', async (scalar, input, k) => {
    for (const send of askEveryWay(scalar, input)) {
      const { data, errors } = await send();
      expect([errors, data.row ?? data.page.nodes[0]]).toEqual([undefined, { k }]);
    }
  });

  it.each([
    ['BigInt', ['9223372036854775808', '-9223372036854775809', 1.5, '1e3', '0x10', '', ' 7', true], /64-bit integer/],
    ['Base64', ['a', 'not base64!', 12], /in base64/],
    [
      'DateTime',
      ['2026-03-01', '2026-03-01T09:30:00', '2026-02-30T00:00Z', '2026-03-01T25:00Z', 1.5],
      /with an offset/,
    ],
  ])('%s refuses %j, says where and what it takes, and reads nothing', async (scalar, inputs, advice) => {
    for (const send of inputs.flatMap((input) => askEveryWay(scalar, input))) {
      const { data, errors, reads } = await send();
      expect([data, reads]).toEqual([undefined, []]);
      expect(errors).toMatchObject([
        { message: expect.stringMatching(advice), extensions: { code: 'BAD_USER_INPUT' } },
      ]);
      expect(errors[0].message.includes('"$k"') || errors[0].locations.length === 1).toBe(true);
    }
  });

  it('BigInt takes a long integer literal exactly, and refuses a variable that JSON has rounded', async () => {
    expect((await ask('{ integersByKey(k: 9007199254740993) { k } }')).data.integersByKey.k).toBe('9007199254740993');
    const { errors } = await ask('query ($k: BigInt!) { integersByKey(k: $k) { k } }', { k: 2 ** 53 });
    expect(errors[0].message).toContain('Send it as a decimal string');
  });

  it('String refuses half a surrogate pair, which would be read as another key', async () => {
    const { errors, reads } = await ask('query ($k: String!) { textsByKey(k: $k) { k } }', { k: '\ud83d' });
    expect([errors[0].extensions.code, reads]).toEqual(['BAD_USER_INPUT', []]);
  });

  it('has the same JSON in a field and in a cell', async () => {
    const { cells, ...fields } = (await ask('{ allByKey(k: "k") { s i d b x cells { name type value } } }')).data
      .allByKey;
    expect(fields).toEqual({ s: '茶', i: `${MAX}`, d: 0.5, b: false, x: '+/8=' });
    const types = { b: 'BOOLEAN', d: 'DOUBLE', i: 'INTEGER', s: 'STRING', x: 'BINARY' };
    expect(cells).toEqual(Object.entries(types).map(([name, type]) => ({ name, type, value: fields[name] })));
  });
});
