// One question to the service for each open point of docs/protocol.md. They go past the client's own checks.
import { expect } from 'vitest';
import { AUTO_INCREMENT } from '../../src/client/index.js';
import { encodeFilter } from '../../src/protocol/filter.js';
import { decodeRows, encodeKey, encodeRows } from '../../src/protocol/plain-buffer.js';
import { INF_MAX, INF_MIN } from '../../src/protocol/values.js';
import { times } from '../graph/support.js';
import { CELLS, EVENTS, EVENTS_BY_KIND, eventually, NOTES, NOTES_SEARCH } from './scratch.js';

const keyOf = (k) => encodeKey([{ name: 'k' }], [k]);
const compare = (comparator, columnValue) => ({
  type: 'FT_SINGLE_COLUMN_VALUE',
  columnName: 'a',
  comparator,
  columnValue,
  filterIfMissing: true,
  latestVersionOnly: true,
});
const combine = (combinator, subFilters) => ({ type: 'FT_COMPOSITE_COLUMN_VALUE', combinator, subFilters });
const NOT_ONE = combine('LO_NOT', [compare('CT_EQUAL', 1n)]);
const showRow = ({ key, cells }) =>
  `${String(key[0].value.description ?? key[0].value)}(${cells.map(({ name }) => name)})`;
const showRows = (bytes) => (bytes?.length ? decodeRows(bytes).map(showRow).join(' ') : 'none');
const BY_SCORE = { sorter: [{ scoreSort: { order: 'SORT_ORDER_DESC' } }] };

export const CELLS_NOTE =
  'Rows are shown as key(columns). Row 10 has a = 1, and an older a = 7. Row 20 has a = "x". Row 30 has only z.';

/** Fills the table that the questions read, and returns them by their titles. Each gives an answer to print, or throws. */
export async function openPoints(client, transport) {
  const now = Date.now();
  const a = [
    { value: 1n, timestamp: now },
    { value: 7n, timestamp: now - 5000 },
  ];
  await client.batchWriteRow(CELLS, [
    { key: { k: 10n }, columns: { a } },
    { key: { k: 20n }, columns: { a: 'x' } },
    { key: { k: 30n }, columns: { z: 1n } },
  ]);

  const getRange = ({ from = INF_MIN, until = INF_MAX, filter, ...options }) =>
    transport.call('GetRange', {
      ...{ tableName: CELLS, direction: 'FORWARD', maxVersions: 1, filter: filter && encodeFilter(filter) },
      ...{ inclusiveStartPrimaryKey: keyOf(from), exclusiveEndPrimaryKey: keyOf(until), ...options },
    });
  const range = (options) => async () => {
    const { rows, nextStartPrimaryKey } = await getRange(options);
    return `rows ${showRows(rows)}; continuation ${showRows(nextStartPrimaryKey)}`;
  };
  const condition = (k, filter) => async () => {
    const columnCondition = encodeFilter(filter);
    const rowChange = encodeRows([{ key: [{ name: 'k', value: k }], cells: [{ name: 'z', value: 1n }] }]);
    await transport.call('UpdateRow', {
      tableName: CELLS,
      rowChange,
      condition: { rowExistence: 'IGNORE', columnCondition },
    });
    return 'the condition holds';
  };
  const search = (query, terms) => async () => {
    const { hits } = await client.search(NOTES, NOTES_SEARCH, { query, sort: BY_SCORE, limit: 3, ...terms });
    return JSON.stringify(
      hits.map(({ score, highlights }) => [score, ...highlights.flatMap(({ fragments }) => fragments)]),
    );
  };
  const tea = { type: 'MATCH_QUERY', query: { fieldName: 'text', text: 'tea' } };
  const highlight = { highlightParameters: [{ fieldName: 'text' }] };

  return {
    '"limit" 1 with a filter that only row 20 passes': range({ limit: 1, filter: compare('CT_EQUAL', 'x') }),
    'The continuation after one row': range({ limit: 1 }),
    'An empty range between two rows': range({ from: 11n, until: 12n }),
    'An empty range with equal bounds': range({ from: 10n, until: 10n }),
    '"columns_to_get" with 1,024 names': range({ columnsToGet: ['a', ...times(1023, (at) => `c${at}`)] }),
    '"columns_to_get" a and z, with "start_column" b': range({ columnsToGet: ['a', 'z'], startColumn: 'b' }),
    'Rows with no cell from "start_column" b': range({ startColumn: 'b' }),
    '"time_range" with "max_versions"': range({ timeRange: { startTime: 0n, endTime: BigInt(now + 86_400_000) } }),
    'Rows with no cell in the time range': range({ timeRange: { startTime: 0n, endTime: 1n }, maxVersions: undefined }),
    'The filter a > 0, across types': range({ filter: compare('CT_GREATER_THAN', 0n) }),
    'The filter NOT a = 1, over a missing column': range({ filter: NOT_ONE }),
    'The filter CT_EXIST': range({ filter: compare('CT_EXIST', 0n) }),
    'The filter a = 7 on all versions, when one is read': range({
      filter: { ...compare('CT_EQUAL', 7n), latestVersionOnly: false },
    }),
    'A filter of 32 nodes': range({
      filter: combine(
        'LO_OR',
        times(31, (at) => compare('CT_EQUAL', BigInt(at))),
      ),
    }),
    'The condition a > 0, across types': condition(20n, compare('CT_GREATER_THAN', 0n)),
    'The condition NOT a = 1, over a missing column': condition(30n, NOT_ONE),
    async 'The same key twice in BatchGetRow'() {
      const tables = [{ tableName: CELLS, primaryKey: [keyOf(10n), keyOf(10n)], maxVersions: 1 }];
      const [{ rows }] = (await transport.call('BatchGetRow', { tables })).tables;
      return rows.map(({ row, error }) => error?.code ?? showRows(row)).join(' ');
    },
    async 'The key of an index that was declared as (kind)'() {
      return (await transport.call('DescribeTable', { tableName: EVENTS })).indexMetas[0].primaryKey.join();
    },
    async 'Whether ListTable lists an index'() {
      return `${(await transport.call('ListTable', {})).tableNames.includes(EVENTS_BY_KIND)}`;
    },
    async 'A limit of 101 for a field with "store: false", which a read of the table refuses'() {
      const name = `${NOTES}_unstored`;
      await client.createSearchIndex(NOTES, {
        name,
        fieldSchemas: [{ fieldName: 'stock', fieldType: 'LONG', store: false }],
      });
      await eventually(async () => expect((await client.search(NOTES, name, { limit: 1 })).hits).toHaveLength(1));
      return `${(await client.search(NOTES, name, { limit: 101, columns: ['stock'] })).hits.length} rows`;
    },
    'Scores and highlights of a filter': search({ type: 'BOOL_QUERY', query: { filterQueries: [tea] } }, { highlight }),
    'Scores and highlights of a constant-score query': search(
      { type: 'CONST_SCORE_QUERY', query: { filter: tea } },
      { highlight },
    ),
    'Euclidean scores at the distances 1, 2 and 3': search({
      type: 'KNN_VECTOR_QUERY',
      query: { fieldName: 'embedding', topK: 3, float32QueryVector: [0, 0] },
    }),
    async 'The same auto-increment placeholder twice in a batch, in a table with an index'() {
      const put = { key: { topic: 't', seq: AUTO_INCREMENT }, columns: { kind: 'k' } };
      return `${(await client.batchWriteRow(EVENTS, [put, put])).length} rows written`;
    },
    async 'The second page, after row 40 was written between the pages'() {
      const { nextStartPrimaryKey } = await getRange({ limit: 1 });
      await client.putRow(CELLS, { key: { k: 40n }, columns: { z: 1n } });
      return range({ inclusiveStartPrimaryKey: nextStartPrimaryKey })();
    },
  };
}
