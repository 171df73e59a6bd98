import { describe, expect, it } from 'vitest';
import { encodeFilter } from '../../src/protocol/filter.js';
import { INT64_MAX, INT64_MIN } from '../../src/protocol/limits.js';
import { decodeRows } from '../../src/protocol/plain-buffer.js';
import { INF_MAX, INF_MIN } from '../../src/protocol/values.js';
import { allRows, keyOf, refusal, sketch, startWithTable, wholeRange } from './harness.js';

const at = (...pairs) => pairs.map(([timestamp, value]) => ({ timestamp, value }));
const ROWS = [
  { a: at([30, 3n], [20, 2n], [10, 1n]), b: at([10, 'id=17;']) },
  { a: at([20, 1.0]), c: at([30, true]) },
  { b: at([20, 'id=x;']) },
  {},
];

/** `read` gives the rows of one GetRange over ROWS, whose keys are `k 0` to `k 3`. */
async function startWithRows(options) {
  const started = await startWithTable({ maxVersions: 3, maxVersionDeviationSeconds: 2 ** 40 }, options);
  await started.client.batchWriteRow(
    't',
    ROWS.map((columns, n) => ({ key: { p: 'k', n: BigInt(n) }, columns })),
  );
  return { ...started, read: async (fields) => sketch((await started.call('GetRange', wholeRange(fields))).rows) };
}

const leaf = (columnName, comparator, columnValue, fields) => ({
  type: 'FT_SINGLE_COLUMN_VALUE',
  columnName,
  comparator: `CT_${comparator}`,
  columnValue,
  filterIfMissing: true,
  latestVersionOnly: true,
  ...fields,
});
const composite = (operator, ...subFilters) => ({
  type: 'FT_COMPOSITE_COLUMN_VALUE',
  combinator: `LO_${operator}`,
  subFilters,
});
const regex = (pattern, castType) => ({ valueTransRule: { regex: pattern, castType } });
const columnPage = (offset, limit) => encodeFilter({ type: 'FT_COLUMN_PAGINATION', offset, limit });
const anyOf = (count) => composite('OR', ...Array.from({ length: count }, () => leaf('a', 'EQUAL', 3n)));

describe('GetRange', () => {
  it('orders strings by their UTF-8 bytes and integers by sign', async () => {
    const { client } = await startWithTable();
    const texts = ['', '\0', 'Z', 'a', 'a\0', 'x'.repeat(1024), '\uffff', '😀'];
    const keys = texts.flatMap((p) => [INT64_MIN, -1n, 0n, INT64_MAX].map((n) => ({ p, n })));
    await client.batchWriteRow(
      't',
      keys.toReversed().map((key) => ({ key })),
    );
    expect((await allRows(client, 't')).map(({ key }) => key)).toEqual(keys);
    expect((await allRows(client, 't', { direction: 'BACKWARD' })).map(({ key }) => key)).toEqual(keys.toReversed());
  });

  it('continues at the next unread row, and only if there is one', async () => {
    const { call } = await startWithRows();
    const next = async (fields) => sketch((await call('GetRange', wholeRange(fields))).nextStartPrimaryKey);
    expect([await next({ limit: 3 }), await next({ limit: 4 })]).toEqual([['k 3'], []]);
  });

  it('stops after scanning 5,000 rows, even if the filter passed none', async () => {
    const scanned = [];
    const { client, call } = await startWithTable({}, { onCall: ({ scannedRows }) => scanned.push(scannedRows) });
    await client.batchWriteRow(
      't',
      Array.from({ length: 5001 }, (_, n) => ({ key: { p: 'k', n: BigInt(n) } })),
    );
    const page = await call('GetRange', wholeRange({ limit: 10, filter: encodeFilter(leaf('a', 'EQUAL', 1n)) }));
    expect([page.rows.length, sketch(page.nextStartPrimaryKey), scanned.at(-1)]).toEqual([0, ['k 5000'], 5000]);
    expect(page.consumed.capacityUnit).toEqual({ read: Math.ceil((5000 * 11) / 4096), write: 0 });
    const rest = await call('GetRange', wholeRange({ inclusiveStartPrimaryKey: keyOf('k', 1n) }));
    expect([decodeRows(rest.rows).length, rest.nextStartPrimaryKey]).toEqual([5000, undefined]);
  });

  it('stops after scanning 4 MiB, and charges only for the cells read', async () => {
    const { client, call } = await startWithTable();
    // With its key and the column's name, each row is exactly 1 MiB.
    const columns = { v: Buffer.alloc(2 ** 20 - 12) };
    for (let n = 0n; n < 5n; n++) await client.putRow('t', { key: { p: 'k', n }, columns });
    const page = await call('GetRange', wholeRange({ columnsToGet: ['p'] }));
    expect([sketch(page.nextStartPrimaryKey), page.consumed.capacityUnit.read]).toEqual([['k 4'], 1]);
  });

  it.each([
    [{}, ['k 0 a=3 b=id=17;', 'k 1 a=1 c=true', 'k 2 b=id=x;', 'k 3']],
    [{ inclusiveStartPrimaryKey: keyOf('k', INF_MAX), exclusiveEndPrimaryKey: keyOf('l', INF_MIN) }, []],
    [{ columnsToGet: ['c', 'c'] }, ['k 1 c=true']],
    [{ columnsToGet: ['c', 'n'] }, ['k 0', 'k 1 c=true', 'k 2', 'k 3']],
    [{ columnsToGet: ['c', 'n'], returnEntirePrimaryKeys: false }, ['0', '1 c=true', '2', '3']],
    [{ startColumn: 'b', endColumn: 'c' }, ['k 0 b=id=17;', 'k 1', 'k 2 b=id=x;', 'k 3']],
    [{ columnsToGet: ['a'], maxVersions: 2 }, ['k 0 a=3 a=2', 'k 1 a=1']],
    [{ columnsToGet: ['a'], timeRange: { startTime: 0n, endTime: 30n } }, ['k 0 a=2', 'k 1 a=1']],
    [
      { columnsToGet: ['a'], timeRange: { startTime: 20n, endTime: INT64_MAX }, maxVersions: undefined },
      ['k 0 a=3 a=2', 'k 1 a=1'],
    ],
    [{ timeRange: { specificTime: 10n }, maxVersions: undefined }, ['k 0 a=1 b=id=17;', 'k 1', 'k 2', 'k 3']],
    [{ filter: columnPage(0, 1), maxVersions: 2, limit: 2 }, ['k 0 a=3 a=2', 'k 1 a=1']],
    [{ filter: columnPage(1, 5), maxVersions: 2, limit: 2 }, ['k 0 b=id=17;', 'k 1 c=true']],
  ])('selects columns and versions, case %#', async (fields, rows) => {
    expect(await (await startWithRows()).read(fields)).toEqual(rows);
  });
});

describe('filters', () => {
  it.each(
    [
      ['an INTEGER does not equal a DOUBLE', leaf('a', 'EQUAL', 1n), []],
      ['other types are unequal', leaf('a', 'NOT_EQUAL', 1.0), [0]],
      ['other types are unordered', leaf('a', 'GREATER_EQUAL', 0n), [0]],
      ['strings are ordered', leaf('b', 'LESS_THAN', 'id=x;'), [0]],
      ['key columns count', leaf('n', 'LESS_EQUAL', 1n), [0, 1]],
      ['a missing column can pass', leaf('c', 'EQUAL', false, { filterIfMissing: false }), [0, 2, 3]],
      ['NOT inverts a missing column too', composite('NOT', leaf('c', 'EQUAL', true)), [0, 2, 3]],
      [
        'AND and OR nest',
        composite(
          'OR',
          leaf('n', 'EQUAL', 3n),
          composite('AND', leaf('n', 'GREATER_THAN', 0n), leaf('a', 'EXIST', 0n)),
        ),
        [1, 3],
      ],
      ['32 nodes are allowed', anyOf(31), [0]],
      ['older versions can match', leaf('a', 'EQUAL', 2n, { latestVersionOnly: false }), [0], { maxVersions: 3 }],
      ['older versions are ignored', leaf('a', 'EQUAL', 2n), [], { maxVersions: 3 }],
      ['a column that is not fetched is missing', leaf('a', 'EQUAL', 3n), [], { columnsToGet: ['b'] }],
      ['absence is testable', leaf('b', 'NOT_EXIST', 0n), [1, 3]],
      ['a regex group is cast to INTEGER', leaf('b', 'GREATER_THAN', 9n, regex('=(.+);', 'VT_INTEGER')), [0]],
      ['a whole match is cast to DOUBLE', leaf('b', 'EQUAL', 17, regex('\\d+', 'VT_DOUBLE')), [0]],
      ['a regex gives a STRING', leaf('b', 'EQUAL', 'x', regex('=(.+);', 'VT_STRING')), [2]],
      ['a regex match is testable', leaf('b', 'EXIST', 0n, regex('x')), [2]],
    ].map(([name, filter, passing, fields = {}]) => [name, filter, passing, fields]),
  )('%s', async (_name, filter, passing, fields) => {
    const rows = await (await startWithRows()).read({ filter: encodeFilter(filter), ...fields });
    expect(rows.map((row) => Number(row.split(' ')[1]))).toEqual(passing);
  });

  it('gives up on a regex that backtracks without end, and goes on serving', async () => {
    const { client, read } = await startWithRows();
    await client.putRow('t', { key: { p: 'z', n: 0n }, columns: { b: `${'a'.repeat(100)}!` } });
    const filter = encodeFilter(leaf('b', 'EQUAL', 'a', regex('^(a+)+$')));
    await expect(read({ filter })).rejects.toMatchObject(refusal(/regex ran for more than 1000 ms/));
    expect(await read()).toHaveLength(5);
  });
});

describe('BatchGetRow', () => {
  it('answers each key in order, repeated, missing, filtered or wrong', async () => {
    const { call } = await startWithRows();
    const primaryKey = [keyOf('k', 1n), keyOf('k', 9n), keyOf('k', 0n), keyOf('k', 'text'), keyOf('k', 1n)];
    const filter = encodeFilter(leaf('c', 'EQUAL', true));
    const { tables } = await call('BatchGetRow', { tables: [{ tableName: 't', primaryKey, maxVersions: 1, filter }] });
    const row = ['k 1 a=1 c=true'];
    expect(tables[0].rows.map((each) => each.error?.code ?? sketch(each.row))).toEqual([
      row,
      [],
      [],
      'OTSInvalidPK',
      row,
    ]);
    expect(tables[0].rows[1]).toEqual({ isOk: true, consumed: { capacityUnit: { read: 1, write: 0 } } });
  });
});

describe('misuse of reads', () => {
  it.each([
    [{ exclusiveEndPrimaryKey: keyOf(INF_MIN) }, 'Begin key must less than end key in FORWARD'],
    [{ direction: 'BACKWARD' }, 'Begin key must more than end key in BACKWARD'],
    [{ limit: 0 }, 'The limit must be greater than 0.'],
    [{ maxVersions: undefined }, 'No version condition is specified.'],
    [{ maxVersions: 0 }, /max versions must be greater/],
    [{ timeRange: { startTime: 1n } }, 'Start and end time must be given at the same time.'],
    [{ timeRange: { startTime: 1n, endTime: 1n } }, /less than end time/],
    [{ timeRange: { specificTime: 1n } }, 'Specific tiemstamp and max versions cannot be given at the same time.'],
    [{ columnsToGet: Array(1025).fill('a') }, /limit count: 1024, column count: 1025\.$/],
    [{ tableName: 'no such' }, "Invalid table name: 'no such'."],
    [{ filter: Buffer.from('nonsense') }, 'Deserialize filter failed.'],
    [{ filter: encodeFilter(anyOf(32)) }, 'The count of filter exceeds the max: 32.'],
    [{ filter: encodeFilter(anyOf(1)) }, /^Invalid AND\/OR operator/],
    [{ filter: encodeFilter(composite('NOT')) }, /^Invalid NOT operator/],
    [{ filter: columnPage(-1, 1) }, /^Offset in ColumnPaginationFilter/],
    [{ filter: columnPage(0, 0) }, /^Limit in ColumnPaginationFilter/],
    [{ filter: encodeFilter(leaf('b', 'EQUAL', '', regex('('))) }, /Invalid regular expression/],
    [{ filter: encodeFilter(leaf('b', 'EQUAL', '', regex('a'.repeat(257)))) }, /longer than 256 bytes/],
    [{ inclusiveStartPrimaryKey: keyOf('k', 0n), token: Buffer.from('nonsense') }, /Invalid token/],
  ])('refuses range %#', async (fields, message) => {
    await expect((await startWithRows()).read(fields)).rejects.toMatchObject(refusal(message));
  });

  const table = (fields) => ({ tableName: 't', primaryKey: [keyOf('k', 0n)], maxVersions: 1, ...fields });
  it.each([
    [[], 'No row specified in the request of BatchGetRow.'],
    [[table({ primaryKey: Array(101).fill(keyOf('k', 0n)) })], 'Rows count exceeds the upper limit: 100.'],
    [[table(), table()], /Duplicated table name/],
    [[table({ maxVersions: undefined })], 'No version condition is specified while querying row.'],
    [[table({ primaryKey: [keyOf('k', INF_MAX)] })], 'VT_INF_MAX is an invalid type for the primary key.'],
  ])('refuses batch %#', async (tables, message) => {
    await expect((await startWithRows()).call('BatchGetRow', { tables })).rejects.toMatchObject(refusal(message));
  });
});
