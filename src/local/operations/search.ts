import { MAX_SEARCH_DEPTH, MAX_SEARCH_ROWS, NEVER_EXPIRES } from '../../protocol/limits.js';
import type * as Wire from '../../protocol/messages.js';
import { decodeSearchMessage, encodeSearchMessage, type SearchQuery } from '../../protocol/search.js';
import { checkTableName } from '../checks.js';
import type { Call, Operations } from '../database/database.js';
import { checkedTable } from '../database/table-rules.js';
import { invalid, ServiceError, unsupported } from '../errors.js';
import {
  consumedFor,
  decodeStoredRow,
  encodeStoredRows,
  getStoredRow,
  liveRow,
  newestVersions,
  type StoredCell,
  type StoredRow,
  sizeOfRow,
  unitsFor,
} from '../rows/row.js';
import { compileLevel } from '../search/aggregations.js';
import type { Document } from '../search/fields.js';
import { highlighterOf } from '../search/highlight.js';
import type { OpenIndex } from '../search/open-index.js';
import { type Match, Order, type SortValues } from '../search/order.js';
import { QueryCompiler } from '../search/query.js';
import { checkVectorFields } from '../search/vectors.js';
import { type Store, storedKey } from '../storage/store.js';
import { type Table, toMicroseconds } from '../storage/table.js';

export const SEARCH_OPERATIONS = {
  async CreateSearchIndex(
    { tableName, indexName: name, schema, sourceIndexName, timeToLive = NEVER_EXPIRES },
    { database, awkward },
  ): Promise<Wire.CreateSearchIndexResponse> {
    checkTableName(name);
    if (sourceIndexName) throw unsupported('search index option: source_index_name');
    const record = { name, schema: schema?.toString('base64') ?? '', timeToLive, createdAtMs: Date.now() };
    const index = database.searchIndexes.open(record);
    const { indexSort, indexSetting, fieldSchemas = [] } = index.schema;
    checkVectorFields(fieldSchemas);
    if (indexSort?.sorter && index.hasNestedField)
      throw invalid('An index with a NESTED field cannot have an index sort.');
    // The constructor throws if a sorter names a field that cannot be sorted.
    new Order(indexSort?.sorter ?? [], index);
    if (awkward) index.startLoading(awkward);

    await database.alter(tableName, (table) => {
      const { searchIndexes = [] } = table;
      const keyNames = table.primaryKey.map((column) => column.name);
      if (searchIndexes.some((other) => other.name === name)) {
        throw new ServiceError('OTSObjectAlreadyExist', `search index [${name}] already exists`);
      }
      const nonKeyField = indexSetting?.routingFields?.find((field) => !keyNames.includes(field));
      if (nonKeyField !== undefined) throw invalid(`The routing field[${nonKeyField}] is not a primary key column.`);
      return checkedTable({ ...table, searchIndexes: [...searchIndexes, record] });
    });
    return {};
  },

  async UpdateSearchIndex({ tableName, indexName, timeToLive }, { database }): Promise<Wire.UpdateSearchIndexResponse> {
    if (timeToLive === undefined) throw unsupported('search index change: anything but time_to_live');
    await database.alter(tableName, (table) => {
      const { record } = database.searchIndexes.named(table, indexName);
      const searchIndexes = table.searchIndexes?.map((other) => (other === record ? { ...record, timeToLive } : other));
      return checkedTable({ ...table, searchIndexes });
    });
    return {};
  },

  async DeleteSearchIndex({ tableName, indexName }, { database }): Promise<Wire.DeleteSearchIndexResponse> {
    database.requireExisting(tableName);
    await database.alter(tableName, (table) => {
      const { record } = database.searchIndexes.named(table, indexName);
      return { ...table, searchIndexes: table.searchIndexes?.filter((other) => other !== record) };
    });
    return {};
  },

  ListSearchIndex({ tableName }, { database }): Wire.ListSearchIndexResponse {
    const tables = tableName ? [database.source(tableName).table] : database.tables;
    return {
      indices: tables.flatMap(({ name, searchIndexes = [] }) =>
        searchIndexes.map((index) => ({ tableName: name, indexName: index.name })),
      ),
    };
  },

  DescribeSearchIndex(request, { database }): Wire.DescribeSearchIndexResponse {
    const index = database.searchIndexes.named(database.table(request.tableName), request.indexName);
    const { schema, record } = index;
    const byKey = index.hasNestedField ? undefined : { sorter: [{ pkSort: { order: 'SORT_ORDER_ASC' as const } }] };
    return {
      schema: encodeSearchMessage('IndexSchema', { ...schema, indexSort: schema.indexSort ?? byKey }),
      syncStat: {
        syncPhase: index.isLoading() ? 'FULL' : 'INCR',
        currentSyncTimestamp: BigInt(Date.now()) * 1_000_000n,
      },
      createTime: toMicroseconds(record.createdAtMs),
      timeToLive: record.timeToLive,
      indexStatus: { status: 'RUNNING' },
    };
  },

  Search: search,
} satisfies Partial<Operations>;

async function search(request: Wire.SearchRequest, call: Call): Promise<Wire.SearchResponse> {
  const { database, awkward } = call;
  database.requireExisting(request.tableName);
  const table = database.table(request.tableName);
  const index = database.searchIndexes.named(table, request.indexName);
  const searchQuery = decodeSearchMessage('SearchQuery', request.searchQuery);
  const { readsTable, rowOf } = planColumns(request.columnsToGet ?? {}, index, table, database.store);
  const { offset, limit, order, after, givesToken } = checkedPaging(searchQuery, index, readsTable);
  const documents = await index.documents(table, database.store);
  const compiler = new QueryCompiler(index, documents, limit);
  const scoreOf = compiler.compile(searchQuery.query ?? { type: 'MATCH_ALL_QUERY', query: {} });
  const highlight = searchQuery.highlight && highlighterOf(searchQuery.highlight, index, compiler);
  const summarise = compileLevel({ subAggs: searchQuery.aggs, subGroupBys: searchQuery.groupBys }, index, awkward);

  const isPartial = index.returnsPartialResult(awkward);
  // A loading index or a partial result finds only every second document.
  const step = index.isLoading() || isPartial ? 2 : 1;
  const matches: Match[] = [];
  for (let at = step - 1; at < documents.length; at += step) {
    const document = documents[at] as Match['document'];
    const score = scoreOf(document);
    if (score !== undefined) matches.push({ document, score });
  }
  call.scannedRows = documents.length;

  const length = limit > 0 && awkward?.chance(0.3) ? awkward.upTo(limit) : limit;
  const page = order.first(matches, offset + length, after).slice(offset);
  const isScored = order.sorters.some(({ scoreSort }) => scoreSort);
  const [rows, searchHits]: [Buffer[], Wire.SearchHit[]] = [[], []];
  let read = 0;
  for (const { document, score } of page.map(({ match }) => match)) {
    const row = rowOf(document);
    if (!row) continue;
    rows.push(encodeStoredRows([row]));
    read += unitsFor(sizeOfRow(row));
    if (isScored || highlight)
      searchHits.push({ score: isScored ? score : NaN, highlightResult: highlight?.(document) });
  }

  const last = givesToken && page.length === length ? page.at(-1) : undefined;
  const { subAggsResult, subGroupBysResult } = summarise(matches.map(({ document }) => document));
  const { getTotalCount, trackTotalCount = getTotalCount ? Infinity : -1 } = searchQuery;
  return {
    totalHits: BigInt(Math.min(matches.length, trackTotalCount)),
    rows,
    isAllSucceeded: !isPartial,
    searchHits,
    nextToken: last ? order.tokenAt(last.values) : awkward?.maybeEmptyBytes(),
    aggs: subAggsResult && encodeSearchMessage('AggregationsResult', subAggsResult),
    groupBys: subGroupBysResult && encodeSearchMessage('GroupBysResult', subGroupBysResult),
    consumed: { capacityUnit: { read: Math.max(1, read), write: 0 } },
    reservedConsumed: consumedFor({}),
  };
}

function checkedPaging(
  { offset = 0, limit = 10, sort, token, collapse, filter }: SearchQuery,
  index: OpenIndex,
  readsTable: boolean,
): { offset: number; limit: number; order: Order; after?: SortValues; givesToken: boolean } {
  if (collapse || filter || sort?.disableDefaultPkSorter) {
    throw unsupported('search option: collapse, filter or disable_default_pk_sorter');
  }
  const max = readsTable ? MAX_SEARCH_ROWS.fromTable : MAX_SEARCH_ROWS.fromIndex;
  if (limit < 0 || offset < 0) throw invalid('Parameters limit and offset cannot be negative');
  if (limit > max) throw invalid(`Parameter limit must be less than ${max}`);
  if (offset + limit > MAX_SEARCH_DEPTH) {
    throw invalid(
      `Parameter limit + offset must be less than ${MAX_SEARCH_DEPTH}, current offset is ${offset}, limit is ${limit}`,
    );
  }
  if (token?.length) {
    if (sort?.sorter || offset > 0) throw invalid('A token cannot be sent with a sort or an offset.');
    return { offset, limit, ...Order.fromToken(token, index), givesToken: true };
  }
  const order = new Order(sort?.sorter ?? index.schema.indexSort?.sorter ?? [], index);
  return { offset, limit, order, givesToken: sort?.sorter !== undefined || !index.hasNestedField };
}

/**
 * Decides where the returned columns come from: the index if it stores all of them, and otherwise the table.
 * `rowOf` returns undefined for a row that is no longer in the table.
 */
function planColumns(
  { returnType = 'RETURN_NONE', columnNames = [] }: Wire.ColumnsToGet,
  index: OpenIndex,
  table: Table,
  store: Store,
): { readsTable: boolean; rowOf(document: Document): StoredRow | undefined } {
  const requested = {
    RETURN_ALL: undefined,
    RETURN_NONE: [],
    RETURN_SPECIFIED: columnNames,
    RETURN_ALL_FROM_INDEX: index.fields.filter(({ schema }) => !schema.isVirtualField).map(({ name }) => name),
  }[returnType];
  const inIndex = [...table.primaryKey, ...index.fields.filter((field) => field.isStoredInIndex)];
  const names = requested && new Set(requested);
  const readsTable = !requested?.every((name) => inIndex.some((column) => column.name === name));
  const rowOf = (document: Document): StoredRow | undefined => {
    const row = readsTable
      ? liveRow(getStoredRow(store, storedKey(table.id, document.position)), table)
      : decodeStoredRow(document.stored);
    if (!row) return undefined;
    const cells = newestVersions(row.cells, 1).filter(({ name }) => names?.has(name) ?? true);
    const asIndexed = (cell: StoredCell): StoredCell[] =>
      document.valuesOf(index.field(cell.name, '')).map((value) => ({ ...cell, value }));
    return { key: row.key, cells: readsTable ? cells : cells.flatMap(asIndexed) };
  };
  return { readsTable, rowOf };
}
