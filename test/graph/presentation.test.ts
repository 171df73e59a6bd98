import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { presenterOf } from '../../src/data/rows/presentation.js';
import { columns, errorsOf, serveTables } from './support.js';

const NOON = Date.parse('2026-03-01T12:00:00Z');
const HOUR = 3_600_000;
const reading = (hour, cells) => ({ key: { sensor: 7n, at: BigInt(NOON + hour * HOUR) }, columns: cells });
const document = (name, text) => ({ key: { name }, columns: { body: text } });

const { ask } = serveTables(
  [
    {
      name: 'readings',
      key: columns({ sensor: 'INTEGER', at: 'INTEGER' }),
      rows: [
        reading(0, { seen: BigInt(NOON), level: 2n ** 31n - 1n, meta: '{"tags":["a"]}', 备注: '好', price: 20n }),
        reading(1, { seen: -1n, level: -(2n ** 31n), meta: 'null', price: 20.5 }),
        reading(2, { seen: 2n ** 62n, level: 2n ** 31n, meta: '{broken', price: 'free' }),
        reading(3, { seen: 'yesterday', level: 1.5, meta: 5n }),
        reading(4, {}),
      ],
    },
    { name: 'documents', key: columns({ name: 'STRING' }), rows: [document('{"k":1}', '[9007199254740993]')] },
  ],
  {
    config: {
      tables: {
        readings: {
          name: 'measurements',
          columns: {
            sensor: { as: 'Int', field: 'sensorNumber' },
            at: { as: 'DateTime' },
            seen: { as: 'DateTime' },
            level: { as: 'Int' },
            meta: { as: 'JSON' },
            备注: { type: 'string', field: 'remark' },
            price: 'double',
          },
        },
        documents: { columns: { name: { as: 'JSON' }, body: { as: 'JSON' } } },
      },
    },
  },
);

async function hoursOf(args, variables = '', values = undefined) {
  const { data, errors } = await ask(`query ${variables} { measurements(${args}) { nodes { at } } }`, values);
  expect(errors).toBeUndefined();
  return data.measurements.nodes.map(({ at }) => (Date.parse(at) - NOON) / HOUR);
}

describe('a column with "as"', () => {
  it.each([
    ['seen', ['2026-03-01T12:00:00.000Z', '1969-12-31T23:59:59.999Z', null, null, null]],
    ['level', [2 ** 31 - 1, -(2 ** 31), null, null, null]],
    ['meta', [{ tags: ['a'] }, null, null, null, null]],
    ['price', [20, 20.5, null, null, null]],
  ])('shows what fits in %s, and reports the rest once', async (field, values) => {
    const answer = await ask(`{ measurements { nodes { value: ${field} } } }`);
    expect(answer.data.measurements.nodes).toEqual(values.map((value) => ({ value })));
    expect(errorsOf(answer)).toEqual([['measurements.nodes.2.value', 'COLUMN_TYPE_MISMATCH']]);
  });

  it('is filtered in its own type, and JSON as its text', async () => {
    expect(await hoursOf('filter: { seen: { eq: "2026-03-01T20:00+08:00" } }')).toEqual([0]);
    expect(await hoursOf('filter: { level: { in: [-2147483648, 3] } }')).toEqual([1]);
    expect(await hoursOf('filter: { meta: { contains: "tags" } }')).toEqual([0]);
  });

  it('is still raw in cells', async () => {
    const { data } = await ask('{ measurements(first: 1) { nodes { cells(columns: ["seen", "meta"]) { value } } } }');
    expect(data.measurements.nodes[0].cells).toEqual([{ value: '{"tags":["a"]}' }, { value: `${NOON}` }]);
  });
});

describe('a key column with "as"', () => {
  it('takes ISO times and plain integers in key and range', async () => {
    const key = 'key: { sensorNumber: { eq: 7 }, at: { gt: "2026-03-01T13:00:00Z", lte: $end } }';
    expect(await hoursOf(key, '($end: DateTime)', { end: '2026-03-01T23:00:00+08:00' })).toEqual([2, 3]);
    expect(await hoursOf(`range: { from: { sensorNumber: 7, at: ${NOON + 3 * HOUR} } }`)).toEqual([3, 4]);
  });

  it('finds by key the row that showed it', async () => {
    const [row] = (await ask('{ measurements(last: 1) { nodes { id sensorNumber at } } }')).data.measurements.nodes;
    const { data } = await ask(
      'query ($sensorNumber: Int!, $at: DateTime!) { row: measurementsByKey(sensorNumber: $sensorNumber, at: $at) { id } }',
      row,
    );
    expect([row.sensorNumber, row.at, data.row.id]).toEqual([7, '2026-03-01T16:00:00.000Z', row.id]);
  });

  it('shows JSON, and is asked for by its text', async () => {
    const { data } = await ask('{ documentsByKey(name: "{\\"k\\":1}") { name body } }');
    expect(data.documentsByKey).toEqual({ name: { k: 1 }, body: ['9007199254740993'] });
  });
});

describe('a renamed column', () => {
  it('has its field in rows and filters, and its own name in cells and on the wire', async () => {
    const { data, reads } = await ask(
      '{ measurements(filter: { remark: { eq: "好" } }) { nodes { __typename remark cells(columns: ["备注"]) { name } } } }',
    );
    expect(data.measurements.nodes).toEqual([
      { __typename: 'MeasurementsRow', remark: '好', cells: [{ name: '备注' }] },
    ]);
    expect(reads).toEqual(['GetRange readings: at, sensor, 备注']);
  });
});

describe('JSON text', () => {
  it.each([
    ['[9007199254740991, 9007199254740992, -9007199254740994]', [2 ** 53 - 1, '9007199254740992', '-9007199254740994']],
    ['[0.12345678901234567890, 12345678901234567890.5, 1e300]', [0.12345678901234568, 12345678901234567000, 1e300]],
    ['"a \\" 12345678901234567890"', 'a " 12345678901234567890'],
    ['{"a": 1, "a": 12345678901234567890}', { a: '12345678901234567890' }],
    ['{"a": 12345678901234567890, "a": null}', { a: null }],
    ['[012345678901234567890]', undefined],
    ['{12345678901234567890: 1}', undefined],
    [`${'['.repeat(5000)}${']'.repeat(5000)}`, undefined],
  ])('is shown exactly or not at all (%#)', (text, value) => {
    expect(presenterOf({ as: 'JSON' })(text)).toEqual(value);
  });

  it('reads the same with and without a long integer beside it', () => {
    const property = fc.property(fc.json(), (text) => {
      const [value] = presenterOf({ as: 'JSON' })(`[${text}, 12345678901234567890]`);
      expect(JSON.stringify(value)).toBe(JSON.stringify(presenterOf({ as: 'JSON' })(text)));
    });
    fc.assert(property, { seed: 1, examples: [['{"__proto__": {"a": 1}}']] });
  });
});
