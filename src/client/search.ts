import type { ColumnsToGet, CreateSearchIndexRequest } from '../protocol/messages.js';
import { encodeRows } from '../protocol/plain-buffer.js';
import {
  type AggregationResult,
  decodeSearchMessage,
  encodeSearchMessage,
  type GroupByResult,
  type IndexSchema,
  type SearchQuery,
} from '../protocol/search.js';
import { compareText } from '../protocol/values.js';
import { type Key, parseRows, type Row } from './rows.js';
import { TablestoreError } from './transport/errors.js';
import type { CallOptions, Cost } from './transport/options.js';
import { capacityUnitsOf, unlessEmpty } from './transport/response.js';
import type { Transport } from './transport/transport.js';

export interface SearchIndexDefinition extends IndexSchema {
  name: string;
  /** In seconds. The default, -1, means that rows never expire. */
  timeToLive?: number;
}

export function toCreateSearchIndexRequest(
  tableName: string,
  definition: SearchIndexDefinition,
): CreateSearchIndexRequest {
  const { name: indexName, timeToLive, indexSetting } = definition;
  // The official SDKs always send this number of shards.
  const schema = encodeSearchMessage('IndexSchema', {
    ...definition,
    indexSetting: { numberOfShards: 1, ...indexSetting },
  });
  return { tableName, indexName, schema, timeToLive };
}

export interface SearchIndexDescription extends SearchIndexDefinition {
  /** The index is still loading the table's rows, or has failed, so a search can miss rows. */
  building: boolean;
  /** The service's reason, if it has failed to build the index. */
  failure?: string;
}

export async function describeSearchIndex(
  transport: Transport,
  tableName: string,
  indexName: string,
  options?: CallOptions,
): Promise<SearchIndexDescription> {
  const answer = await transport.call('DescribeSearchIndex', { tableName, indexName }, options);
  const { schema = Buffer.alloc(0), syncStat, indexStatus, timeToLive = -1 } = answer;
  const building = syncStat?.syncPhase === 'FULL' || (indexStatus?.status ?? 'RUNNING') !== 'RUNNING';
  const failed = indexStatus?.status === 'FAILED' && { failure: indexStatus.statusDescription || 'no reason given' };
  return { name: indexName, ...decodeSearchMessage('IndexSchema', schema), timeToLive, building, ...failed };
}

/** The service reports a missing search index in several ways. */
export function isMissingSearchIndex(error: unknown): boolean {
  return (
    error instanceof TablestoreError &&
    (error.notFound || error.code === 'OTSMetaNotMatch' || error.message.includes('does not exist'))
  );
}

/** The names of a table's search indexes, sorted. */
export async function listSearchIndex(
  transport: Transport,
  tableName: string,
  options?: CallOptions,
): Promise<string[]> {
  const { indices = [] } = await transport.call('ListSearchIndex', { tableName }, options);
  return indices.flatMap(({ indexName }) => indexName ?? []).sort(compareText);
}

// Each try is billed, so a search that keeps getting partial answers stops before its deadline.
const MAX_PARTIAL_ANSWERS = 4;

export interface SearchTerms extends SearchQuery {
  /** The attributes to return: those named, all that the index holds, or all of the table's row. Default: none. */
  columns?: readonly string[] | 'index' | 'all';
  /** Values of the index's routing fields. They make a search faster, but do not filter its matches. */
  routing?: readonly Key[];
  /** How long the service may work on it. */
  timeoutMs?: number;
}

export interface SearchHit<Found = Row> {
  row: Found;
  /** Present when the search is sorted by score. */
  score: number | undefined;
  /** Fragments, by field. */
  highlights: { fieldName: string; fragments: readonly string[] }[];
}

export interface SearchPage<Found = Row> extends Cost {
  hits: SearchHit<Found>[];
  /** Send it with the same query, and with no sort or offset. The matches have ended only if it is undefined. */
  nextToken: Buffer | undefined;
  /** Present when `getTotalCount` is set. */
  totalCount: number | undefined;
  aggs: readonly AggregationResult[];
  groupBys: readonly GroupByResult[];
}

export async function search(...terms: Parameters<typeof searchEncoded>): Promise<SearchPage> {
  const page = await searchEncoded(...terms);
  return { ...page, hits: page.hits.map((hit) => ({ ...hit, row: parseRows(hit.row)[0] as Row })) };
}

/** Sends a Search, and returns each row as a PlainBuffer. An answer from only some partitions is retried or thrown. */
export async function searchEncoded(
  transport: Transport,
  tableName: string,
  indexName: string,
  terms: SearchTerms,
  callOptions: CallOptions,
): Promise<SearchPage<Buffer>> {
  const options = transport.withDeadline(callOptions);
  const request = {
    tableName,
    indexName,
    columnsToGet: toColumnsToGet(terms.columns),
    searchQuery: encodeSearchMessage('SearchQuery', terms),
    routingValues: terms.routing?.map((key) =>
      encodeRows([{ key: Object.entries(key).map(([name, value]) => ({ name, value })), cells: [] }]),
    ),
    timeoutMs: terms.timeoutMs,
  };
  for (let calls = 1, capacityUnits = 0; ; calls++) {
    const answer = await transport.call('Search', request, options);
    const { rows = [], searchHits = [], totalHits = -1n, aggs, groupBys, requestId } = answer;
    capacityUnits += capacityUnitsOf(answer);
    if (answer.isAllSucceeded === false) {
      const message = 'Only a part of the search index answered.';
      const error = new TablestoreError('PartialAnswer', message, { operation: 'Search', requestId });
      if (calls < MAX_PARTIAL_ANSWERS && (await transport.pauseForRetry(error, calls, tableName, options))) continue;
      throw error;
    }
    return {
      hits: rows.map((row, at) => {
        const { score, highlightResult } = searchHits[at] ?? {};
        const highlights = (highlightResult?.highlightFields ?? []).map(({ fieldName = '', fieldFragments = [] }) => ({
          fieldName,
          fragments: fieldFragments,
        }));
        return { row, score: Number.isFinite(score) ? score : undefined, highlights };
      }),
      nextToken: unlessEmpty(answer.nextToken),
      totalCount: totalHits < 0n ? undefined : Number(totalHits),
      aggs: (aggs && decodeSearchMessage('AggregationsResult', aggs).aggResults) ?? [],
      groupBys: (groupBys && decodeSearchMessage('GroupBysResult', groupBys).groupByResults) ?? [],
      capacityUnits,
      calls,
    };
  }
}

function toColumnsToGet(columns: SearchTerms['columns'] = []): ColumnsToGet {
  if (typeof columns === 'string') return { returnType: columns === 'all' ? 'RETURN_ALL' : 'RETURN_ALL_FROM_INDEX' };
  return columns.length === 0
    ? { returnType: 'RETURN_NONE' }
    : { returnType: 'RETURN_SPECIFIED', columnNames: columns };
}
