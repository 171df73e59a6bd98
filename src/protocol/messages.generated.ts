// Generated from schema/*.proto by `npm run generate`. Do not edit.

export type PrimaryKeyType = 'INTEGER' | 'STRING' | 'BINARY';

export type PrimaryKeyOption = 'AUTO_INCREMENT';

export type DefinedColumnType = 'DCT_INTEGER' | 'DCT_DOUBLE' | 'DCT_BOOLEAN' | 'DCT_STRING' | 'DCT_BLOB';

export type IndexUpdateMode = 'IUM_ASYNC_INDEX' | 'IUM_SYNC_INDEX';

export type IndexType = 'IT_GLOBAL_INDEX' | 'IT_LOCAL_INDEX';

export type IndexSyncPhase = 'ISP_INVALID' | 'ISP_FULL' | 'ISP_INCR';

export type TableStatus = 'ACTIVE' | 'INACTIVE' | 'LOADING' | 'UNLOADING' | 'UPDATING';

export type Direction = 'FORWARD' | 'BACKWARD';

export type DataBlockType = 'DBT_PLAIN_BUFFER' | 'DBT_SIMPLE_ROW_MATRIX';

export type RowExistenceExpectation = 'IGNORE' | 'EXPECT_EXIST' | 'EXPECT_NOT_EXIST';

export type WireReturnType = 'RT_NONE' | 'RT_PK' | 'RT_AFTER_MODIFY';

export type OperationType = 'PUT' | 'UPDATE' | 'DELETE';

export type StreamStatus = 'STREAM_ENABLING' | 'STREAM_ACTIVE';

export type ActionType = 'PUT_ROW' | 'UPDATE_ROW' | 'DELETE_ROW';

export type FilterType = 'FT_SINGLE_COLUMN_VALUE' | 'FT_COMPOSITE_COLUMN_VALUE' | 'FT_COLUMN_PAGINATION';

export type ComparatorType = 'CT_EQUAL' | 'CT_NOT_EQUAL' | 'CT_GREATER_THAN' | 'CT_GREATER_EQUAL' | 'CT_LESS_THAN' | 'CT_LESS_EQUAL' | 'CT_EXIST' | 'CT_NOT_EXIST';

export type LogicalOperator = 'LO_NOT' | 'LO_AND' | 'LO_OR';

export type VariantType = 'VT_INTEGER' | 'VT_DOUBLE' | 'VT_STRING' | 'VT_NULL' | 'VT_BLOB';

export type FieldType = 'LONG' | 'DOUBLE' | 'BOOLEAN' | 'KEYWORD' | 'TEXT' | 'NESTED' | 'GEO_POINT' | 'DATE' | 'VECTOR' | 'FUZZY_KEYWORD' | 'IP' | 'JSON' | 'FLATTENED';

export type IndexOptions = 'DOCS' | 'FREQS' | 'POSITIONS' | 'OFFSETS';

export type VectorDataType = 'VD_FLOAT_32';

export type VectorMetricType = 'VM_EUCLIDEAN' | 'VM_COSINE' | 'VM_DOT_PRODUCT';

export type SyncPhase = 'FULL' | 'INCR';

export type IndexStatusEnum = 'PENDING' | 'FAILED' | 'RUNNING';

export type QueryType = 'MATCH_QUERY' | 'MATCH_PHRASE_QUERY' | 'TERM_QUERY' | 'RANGE_QUERY' | 'PREFIX_QUERY' | 'BOOL_QUERY' | 'CONST_SCORE_QUERY' | 'FUNCTION_SCORE_QUERY' | 'NESTED_QUERY' | 'WILDCARD_QUERY' | 'MATCH_ALL_QUERY' | 'GEO_BOUNDING_BOX_QUERY' | 'GEO_DISTANCE_QUERY' | 'GEO_POLYGON_QUERY' | 'TERMS_QUERY' | 'EXISTS_QUERY' | 'KNN_VECTOR_QUERY' | 'FUNCTIONS_SCORE_QUERY' | 'SUFFIX_QUERY';

export type QueryOperator = 'OR' | 'AND';

export type ScoreMode = 'SCORE_MODE_NONE' | 'SCORE_MODE_AVG' | 'SCORE_MODE_MAX' | 'SCORE_MODE_TOTAL' | 'SCORE_MODE_MIN';

export type SortOrder = 'SORT_ORDER_ASC' | 'SORT_ORDER_DESC';

export type SortMode = 'SORT_MODE_MIN' | 'SORT_MODE_MAX' | 'SORT_MODE_AVG';

export type GeoDistanceType = 'GEO_DISTANCE_ARC' | 'GEO_DISTANCE_PLANE';

export type HighlightEncoder = 'PLAIN_MODE' | 'HTML_MODE';

export type AggregationType = 'AGG_AVG' | 'AGG_MAX' | 'AGG_MIN' | 'AGG_SUM' | 'AGG_COUNT' | 'AGG_DISTINCT_COUNT' | 'AGG_TOP_ROWS' | 'AGG_PERCENTILES';

export type GroupByType = 'GROUP_BY_FIELD' | 'GROUP_BY_RANGE' | 'GROUP_BY_FILTER' | 'GROUP_BY_GEO_DISTANCE' | 'GROUP_BY_HISTOGRAM' | 'GROUP_BY_DATE_HISTOGRAM' | 'GROUP_BY_GEO_GRID' | 'GROUP_BY_COMPOSITE';

export type DateTimeUnit = 'YEAR' | 'QUARTER_YEAR' | 'MONTH' | 'WEEK' | 'DAY' | 'HOUR' | 'MINUTE' | 'SECOND' | 'MILLISECOND';

export type ColumnReturnType = 'RETURN_ALL' | 'RETURN_SPECIFIED' | 'RETURN_NONE' | 'RETURN_ALL_FROM_INDEX';

export interface WireError {
  code: string;
  message?: string;
}

export interface CapacityUnit {
  read?: number;
  write?: number;
}

export interface ConsumedCapacity {
  capacityUnit: CapacityUnit;
}

export interface TimeRange {
  startTime?: bigint;
  endTime?: bigint;
  specificTime?: bigint;
}

export interface Condition {
  rowExistence: RowExistenceExpectation;
  columnCondition?: Buffer;
}

export interface ReturnContent {
  returnType?: WireReturnType;
  returnColumnNames?: readonly string[];
}

export interface PrimaryKeySchema {
  name: string;
  type: PrimaryKeyType;
  option?: PrimaryKeyOption;
}

export interface DefinedColumnSchema {
  name: string;
  type: DefinedColumnType;
}

export interface TableMeta {
  tableName: string;
  primaryKey?: readonly PrimaryKeySchema[];
  definedColumn?: readonly DefinedColumnSchema[];
  indexMeta?: readonly IndexMeta[];
  tableId?: string;
}

export interface TableOptions {
  timeToLive?: number;
  maxVersions?: number;
  deviationCellVersionInSec?: bigint;
  allowUpdate?: boolean;
  updateFullRow?: boolean;
}

export interface IndexMeta {
  name: string;
  primaryKey?: readonly string[];
  definedColumn?: readonly string[];
  indexUpdateMode: IndexUpdateMode;
  indexType: IndexType;
  indexSyncPhase?: IndexSyncPhase;
}

export interface ReservedThroughput {
  capacityUnit: CapacityUnit;
}

export interface ReservedThroughputDetails {
  capacityUnit: CapacityUnit;
  lastIncreaseTime: bigint;
  lastDecreaseTime?: bigint;
}

export interface StreamSpecification {
  enableStream: boolean;
  expirationTime?: number;
}

export interface StreamDetails {
  enableStream: boolean;
  streamId?: string;
  expirationTime?: number;
  lastEnableTime?: bigint;
}

export interface SSESpecification {
  enable: boolean;
}

export interface SSEDetails {
  enable: boolean;
}

export interface ListTableRequest {
}

export interface ListTableResponse {
  tableNames?: readonly string[];
}

export interface DescribeTableRequest {
  tableName: string;
}

export interface DescribeTableResponse {
  tableMeta: TableMeta;
  reservedThroughputDetails: ReservedThroughputDetails;
  tableOptions: TableOptions;
  tableStatus?: TableStatus;
  streamDetails?: StreamDetails;
  shardSplits?: readonly Buffer[];
  sseDetails?: SSEDetails;
  indexMetas?: readonly IndexMeta[];
  creationTime?: bigint;
}

export interface CreateTableRequest {
  tableMeta: TableMeta;
  reservedThroughput: ReservedThroughput;
  tableOptions?: TableOptions;
  streamSpec?: StreamSpecification;
  sseSpec?: SSESpecification;
  indexMetas?: readonly IndexMeta[];
  enableLocalTxn?: boolean;
}

export interface CreateTableResponse {
}

export interface UpdateTableRequest {
  tableName: string;
  reservedThroughput?: ReservedThroughput;
  tableOptions?: TableOptions;
  streamSpec?: StreamSpecification;
}

export interface UpdateTableResponse {
  reservedThroughputDetails: ReservedThroughputDetails;
  tableOptions: TableOptions;
  streamDetails?: StreamDetails;
}

export interface DeleteTableRequest {
  tableName: string;
}

export interface DeleteTableResponse {
}

export interface CreateIndexRequest {
  mainTableName: string;
  indexMeta: IndexMeta;
  includeBaseData?: boolean;
}

export interface CreateIndexResponse {
}

export interface DropIndexRequest {
  mainTableName: string;
  indexName: string;
}

export interface DropIndexResponse {
}

export interface AddDefinedColumnRequest {
  tableName: string;
  columns?: readonly DefinedColumnSchema[];
}

export interface AddDefinedColumnResponse {
}

export interface DeleteDefinedColumnRequest {
  tableName: string;
  columns?: readonly string[];
}

export interface DeleteDefinedColumnResponse {
}

export interface ComputeSplitPointsBySizeRequest {
  tableName: string;
  splitSize: bigint;
  splitSizeUnitInByte?: bigint;
  splitPointLimit?: number;
}

export interface ComputeSplitPointsBySizeResponse {
  consumed: ConsumedCapacity;
  schema?: readonly PrimaryKeySchema[];
  splitPoints?: readonly Buffer[];
  locations?: readonly SplitLocation[];
}

export interface SplitLocation {
  location: string;
  repeat: bigint;
}

export interface ListSearchIndexRequest {
  tableName?: string;
}

export interface ListSearchIndexResponse {
  indices?: readonly IndexInfo[];
}

export interface IndexInfo {
  tableName?: string;
  indexName?: string;
}

export interface ListTimeseriesTableRequest {
}

export interface ListTimeseriesTableResponse {
}

export interface GetRangeRequest {
  tableName: string;
  direction: Direction;
  columnsToGet?: readonly string[];
  timeRange?: TimeRange;
  maxVersions?: number;
  limit?: number;
  inclusiveStartPrimaryKey: Buffer;
  exclusiveEndPrimaryKey: Buffer;
  filter?: Buffer;
  startColumn?: string;
  endColumn?: string;
  token?: Buffer;
  transactionId?: string;
  dataBlockTypeHint?: DataBlockType;
  returnEntirePrimaryKeys?: boolean;
}

export interface GetRangeResponse {
  consumed: ConsumedCapacity;
  rows: Buffer;
  nextStartPrimaryKey?: Buffer;
  nextToken?: Buffer;
  dataBlockType?: number;
  compressType?: number;
}

export interface GetRowRequest {
  tableName: string;
  primaryKey: Buffer;
  columnsToGet?: readonly string[];
  timeRange?: TimeRange;
  maxVersions?: number;
  filter?: Buffer;
  startColumn?: string;
  endColumn?: string;
  token?: Buffer;
  transactionId?: string;
}

export interface GetRowResponse {
  consumed: ConsumedCapacity;
  row: Buffer;
  nextToken?: Buffer;
}

export interface BatchGetRowRequest {
  tables?: readonly TableInBatchGetRowRequest[];
}

export interface TableInBatchGetRowRequest {
  tableName: string;
  primaryKey?: readonly Buffer[];
  token?: readonly Buffer[];
  columnsToGet?: readonly string[];
  timeRange?: TimeRange;
  maxVersions?: number;
  filter?: Buffer;
  startColumn?: string;
  endColumn?: string;
}

export interface BatchGetRowResponse {
  tables?: readonly TableInBatchGetRowResponse[];
}

export interface TableInBatchGetRowResponse {
  tableName: string;
  rows?: readonly RowInBatchGetRowResponse[];
}

export interface RowInBatchGetRowResponse {
  isOk: boolean;
  error?: WireError;
  consumed?: ConsumedCapacity;
  row?: Buffer;
  nextToken?: Buffer;
}

export interface PutRowRequest {
  tableName: string;
  row: Buffer;
  condition: Condition;
  returnContent?: ReturnContent;
  transactionId?: string;
}

export interface UpdateRowRequest {
  tableName: string;
  rowChange: Buffer;
  condition: Condition;
  returnContent?: ReturnContent;
  transactionId?: string;
}

export interface DeleteRowRequest {
  tableName: string;
  primaryKey: Buffer;
  condition: Condition;
  returnContent?: ReturnContent;
  transactionId?: string;
}

export interface PutRowResponse {
  consumed: ConsumedCapacity;
  row?: Buffer;
}

export interface UpdateRowResponse {
  consumed: ConsumedCapacity;
  row?: Buffer;
}

export interface DeleteRowResponse {
  consumed: ConsumedCapacity;
  row?: Buffer;
}

export interface BatchWriteRowRequest {
  tables?: readonly TableInBatchWriteRowRequest[];
  transactionId?: string;
  isAtomic?: boolean;
}

export interface TableInBatchWriteRowRequest {
  tableName: string;
  rows?: readonly RowInBatchWriteRowRequest[];
}

export interface RowInBatchWriteRowRequest {
  type: OperationType;
  rowChange: Buffer;
  condition: Condition;
  returnContent?: ReturnContent;
}

export interface BatchWriteRowResponse {
  tables?: readonly TableInBatchWriteRowResponse[];
}

export interface TableInBatchWriteRowResponse {
  tableName: string;
  rows?: readonly RowInBatchWriteRowResponse[];
}

export interface RowInBatchWriteRowResponse {
  isOk: boolean;
  error?: WireError;
  consumed?: ConsumedCapacity;
  row?: Buffer;
}

export interface StartLocalTransactionRequest {
  tableName: string;
  key: Buffer;
}

export interface StartLocalTransactionResponse {
  transactionId: string;
  consumed?: ConsumedCapacity;
}

export interface CommitTransactionRequest {
  transactionId: string;
}

export interface CommitTransactionResponse {
  consumed?: ConsumedCapacity;
}

export interface AbortTransactionRequest {
  transactionId: string;
}

export interface AbortTransactionResponse {
  consumed?: ConsumedCapacity;
}

export interface Stream {
  streamId: string;
  tableName: string;
  creationTime: bigint;
}

export interface ListStreamRequest {
  tableName?: string;
}

export interface ListStreamResponse {
  streams?: readonly Stream[];
}

export interface StreamShard {
  shardId: string;
  parentId?: string;
  parentSiblingId?: string;
}

export interface DescribeStreamRequest {
  streamId: string;
  inclusiveStartShardId?: string;
  shardLimit?: number;
}

export interface DescribeStreamResponse {
  streamId: string;
  expirationTime: number;
  tableName: string;
  creationTime: bigint;
  streamStatus: StreamStatus;
  shards?: readonly StreamShard[];
  nextShardId?: string;
}

export interface GetShardIteratorRequest {
  streamId: string;
  shardId: string;
  timestamp?: bigint;
  token?: string;
}

export interface GetShardIteratorResponse {
  shardIterator: string;
  nextToken?: string;
}

export interface GetStreamRecordRequest {
  shardIterator: string;
  limit?: number;
  tableName?: string;
}

export interface StreamRecord {
  actionType: ActionType;
  record: Buffer;
}

export interface GetStreamRecordResponse {
  streamRecords?: readonly StreamRecord[];
  nextShardIterator?: string;
  consumed?: ConsumedCapacity;
  mayMoreRecord?: boolean;
}

export interface Filter {
  type: FilterType;
  filter: Buffer;
}

export interface SingleColumnValueFilter {
  comparator: ComparatorType;
  columnName: string;
  columnValue: Buffer;
  filterIfMissing: boolean;
  latestVersionOnly: boolean;
  valueTransRule?: ValueTransferRule;
}

export interface CompositeColumnValueFilter {
  combinator: LogicalOperator;
  subFilters?: readonly Filter[];
}

export interface ColumnPaginationFilter {
  offset: number;
  limit: number;
}

export interface ValueTransferRule {
  regex: string;
  castType?: VariantType;
}

export interface SingleWordAnalyzerParameter {
  caseSensitive?: boolean;
  delimitWord?: boolean;
}

export interface SplitAnalyzerParameter {
  delimiter?: string;
  caseSensitive?: boolean;
}

export interface FuzzyAnalyzerParameter {
  minChars?: number;
  maxChars?: number;
  caseSensitive?: boolean;
}

export interface VectorOptions {
  dataType?: VectorDataType;
  dimension?: number;
  metricType?: VectorMetricType;
}

export interface FieldSchema {
  fieldName: string;
  fieldType?: FieldType;
  indexOptions?: IndexOptions;
  analyzer?: string;
  index?: boolean;
  sortAndAgg?: boolean;
  store?: boolean;
  fieldSchemas?: readonly FieldSchema[];
  isArray?: boolean;
  analyzerParameter?: Buffer;
  isVirtualField?: boolean;
  sourceFieldNames?: readonly string[];
  dateFormats?: readonly string[];
  enableHighlighting?: boolean;
  vectorOptions?: VectorOptions;
}

export interface IndexSetting {
  numberOfShards?: number;
  routingFields?: readonly string[];
}

export interface IndexSchema {
  fieldSchemas?: readonly FieldSchema[];
  indexSetting?: IndexSetting;
  indexSort?: Sort;
}

export interface CreateSearchIndexRequest {
  tableName: string;
  indexName: string;
  schema?: Buffer;
  sourceIndexName?: string;
  timeToLive?: number;
}

export interface CreateSearchIndexResponse {
}

export interface UpdateSearchIndexRequest {
  tableName: string;
  indexName: string;
  timeToLive?: number;
}

export interface UpdateSearchIndexResponse {
}

export interface DeleteSearchIndexRequest {
  tableName: string;
  indexName: string;
}

export interface DeleteSearchIndexResponse {
}

export interface DescribeSearchIndexRequest {
  tableName: string;
  indexName: string;
}

export interface SyncStat {
  syncPhase?: SyncPhase;
  currentSyncTimestamp?: bigint;
}

export interface IndexStatus {
  status?: IndexStatusEnum;
  statusDescription?: string;
}

export interface DescribeSearchIndexResponse {
  schema?: Buffer;
  syncStat?: SyncStat;
  createTime?: bigint;
  timeToLive?: number;
  indexStatus?: IndexStatus;
}

export interface Query {
  type: QueryType;
  query?: Buffer;
}

export interface MatchAllQuery {
}

export interface ExistsQuery {
  fieldName: string;
}

export interface TermQuery {
  fieldName: string;
  term: Buffer;
  weight?: number;
}

export interface TermsQuery {
  fieldName: string;
  terms?: readonly Buffer[];
  weight?: number;
}

export interface PrefixQuery {
  fieldName: string;
  prefix: string;
  weight?: number;
}

export interface SuffixQuery {
  fieldName: string;
  suffix: string;
  weight?: number;
}

export interface WildcardQuery {
  fieldName: string;
  value: string;
  weight?: number;
}

export interface MatchPhraseQuery {
  fieldName: string;
  text: string;
  weight?: number;
}

export interface ConstScoreQuery {
  filter: Query;
}

export interface GeoDistanceQuery {
  fieldName: string;
  centerPoint: string;
  distance: number;
}

export interface GeoBoundingBoxQuery {
  fieldName: string;
  topLeft: string;
  bottomRight: string;
}

export interface GeoPolygonQuery {
  fieldName: string;
  points?: readonly string[];
}

export interface NestedQuery {
  path: string;
  query: Query;
  scoreMode?: ScoreMode;
}

export interface RangeQuery {
  fieldName: string;
  rangeFrom?: Buffer;
  rangeTo?: Buffer;
  includeLower?: boolean;
  includeUpper?: boolean;
}

export interface MatchQuery {
  fieldName: string;
  text: string;
  minimumShouldMatch?: number;
  operator?: QueryOperator;
  weight?: number;
}

export interface BoolQuery {
  mustQueries?: readonly Query[];
  mustNotQueries?: readonly Query[];
  filterQueries?: readonly Query[];
  shouldQueries?: readonly Query[];
  minimumShouldMatch?: number;
}

export interface KnnVectorQuery {
  fieldName: string;
  topK?: number;
  float32QueryVector?: readonly number[];
  filter?: Query;
}

export interface Ordering {
  order?: SortOrder;
}

export interface NestedFilter {
  path: string;
  filter: Query;
}

export interface FieldSort {
  fieldName: string;
  order?: SortOrder;
  mode?: SortMode;
  nestedFilter?: NestedFilter;
  missingValue?: Buffer;
  missingField?: string;
}

export interface GeoDistanceSort {
  fieldName: string;
  points?: readonly string[];
  order?: SortOrder;
  mode?: SortMode;
  distanceType?: GeoDistanceType;
}

export interface Sorter {
  fieldSort?: FieldSort;
  geoDistanceSort?: GeoDistanceSort;
  scoreSort?: Ordering;
  pkSort?: Ordering;
}

export interface Sort {
  sorter?: readonly Sorter[];
  disableDefaultPkSorter?: boolean;
}

export interface HighlightParameter {
  fieldName: string;
  numberOfFragments?: number;
  fragmentSize?: number;
  preTag?: string;
  postTag?: string;
}

export interface Highlight {
  highlightParameters?: readonly HighlightParameter[];
  highlightEncoder?: HighlightEncoder;
}

export interface HighlightField {
  fieldName?: string;
  fieldFragments?: readonly string[];
}

export interface HighlightResult {
  highlightFields?: readonly HighlightField[];
}

export interface Aggregation {
  name: string;
  type: AggregationType;
  body?: Buffer;
}

export interface GroupBy {
  name: string;
  type: GroupByType;
  body?: Buffer;
}

export interface AggregationResult {
  name: string;
  type: AggregationType;
  aggResult?: Buffer;
}

export interface GroupByResult {
  name: string;
  type: GroupByType;
  groupByResult?: Buffer;
}

export interface Aggregations {
  aggs?: readonly Aggregation[];
}

export interface GroupBys {
  groupBys?: readonly GroupBy[];
}

export interface AggregationsResult {
  aggResults?: readonly AggregationResult[];
}

export interface GroupBysResult {
  groupByResults?: readonly GroupByResult[];
}

export interface FieldAggregation {
  fieldName: string;
  missing?: Buffer;
}

export interface DoubleResult {
  value?: number;
}

export interface CountResult {
  value?: bigint;
}

export interface SubAggSort {
  subAggName?: string;
  order?: SortOrder;
}

export interface GroupBySorter {
  groupKeySort?: Ordering;
  rowCountSort?: Ordering;
  subAggSort?: SubAggSort;
}

export interface GroupBySort {
  sorters?: readonly GroupBySorter[];
}

export interface GroupRange {
  from?: number;
  to?: number;
}

export interface FieldRange {
  min?: Buffer;
  max?: Buffer;
}

export interface DateTimeValue {
  value?: number;
  unit?: DateTimeUnit;
}

export interface GroupByField {
  fieldName: string;
  size?: number;
  sort?: GroupBySort;
  subAggs?: Aggregations;
  subGroupBys?: GroupBys;
  minDocCount?: bigint;
}

export interface GroupByRange {
  fieldName: string;
  ranges?: readonly GroupRange[];
  subAggs?: Aggregations;
  subGroupBys?: GroupBys;
}

export interface GroupByHistogram {
  fieldName: string;
  interval?: Buffer;
  missing?: Buffer;
  minDocCount?: bigint;
  sort?: GroupBySort;
  fieldRange?: FieldRange;
  subAggs?: Aggregations;
  subGroupBys?: GroupBys;
}

export interface GroupByDateHistogram {
  fieldName: string;
  interval?: DateTimeValue;
  fieldRange?: FieldRange;
  missing?: Buffer;
  minDocCount?: bigint;
  timeZone?: string;
  sort?: GroupBySort;
  subAggs?: Aggregations;
  subGroupBys?: GroupBys;
}

export interface FieldGroup {
  key?: string;
  rowCount?: bigint;
  subAggsResult?: AggregationsResult;
  subGroupBysResult?: GroupBysResult;
}

export interface RangeGroup {
  from?: number;
  to?: number;
  rowCount?: bigint;
  subAggsResult?: AggregationsResult;
  subGroupBysResult?: GroupBysResult;
}

export interface HistogramGroup {
  key?: Buffer;
  rowCount?: bigint;
  subAggsResult?: AggregationsResult;
  subGroupBysResult?: GroupBysResult;
}

export interface DateHistogramGroup {
  timestamp?: bigint;
  rowCount?: bigint;
  subAggsResult?: AggregationsResult;
  subGroupBysResult?: GroupBysResult;
}

export interface FieldGroups {
  items?: readonly FieldGroup[];
}

export interface RangeGroups {
  items?: readonly RangeGroup[];
}

export interface HistogramGroups {
  items?: readonly HistogramGroup[];
}

export interface DateHistogramGroups {
  items?: readonly DateHistogramGroup[];
}

export interface ColumnsToGet {
  returnType?: ColumnReturnType;
  columnNames?: readonly string[];
}

export interface Collapse {
  fieldName: string;
}

export interface SearchFilter {
  query: Query;
}

export interface SearchQuery {
  offset?: number;
  limit?: number;
  query?: Query;
  collapse?: Collapse;
  sort?: Sort;
  getTotalCount?: boolean;
  token?: Buffer;
  aggs?: Aggregations;
  groupBys?: GroupBys;
  highlight?: Highlight;
  trackTotalCount?: number;
  filter?: SearchFilter;
}

export interface SearchRequest {
  tableName: string;
  indexName: string;
  columnsToGet?: ColumnsToGet;
  searchQuery: Buffer;
  routingValues?: readonly Buffer[];
  timeoutMs?: number;
}

export interface SearchHit {
  score?: number;
  highlightResult?: HighlightResult;
}

export interface SearchResponse {
  totalHits?: bigint;
  rows?: readonly Buffer[];
  isAllSucceeded?: boolean;
  searchHits?: readonly SearchHit[];
  nextToken?: Buffer;
  aggs?: Buffer;
  groupBys?: Buffer;
  consumed?: ConsumedCapacity;
  reservedConsumed?: ConsumedCapacity;
}

export interface Messages {
  Error: WireError;
  CapacityUnit: CapacityUnit;
  ConsumedCapacity: ConsumedCapacity;
  TimeRange: TimeRange;
  Condition: Condition;
  ReturnContent: ReturnContent;
  PrimaryKeySchema: PrimaryKeySchema;
  DefinedColumnSchema: DefinedColumnSchema;
  TableMeta: TableMeta;
  TableOptions: TableOptions;
  IndexMeta: IndexMeta;
  ReservedThroughput: ReservedThroughput;
  ReservedThroughputDetails: ReservedThroughputDetails;
  StreamSpecification: StreamSpecification;
  StreamDetails: StreamDetails;
  SSESpecification: SSESpecification;
  SSEDetails: SSEDetails;
  ListTableRequest: ListTableRequest;
  ListTableResponse: ListTableResponse;
  DescribeTableRequest: DescribeTableRequest;
  DescribeTableResponse: DescribeTableResponse;
  CreateTableRequest: CreateTableRequest;
  CreateTableResponse: CreateTableResponse;
  UpdateTableRequest: UpdateTableRequest;
  UpdateTableResponse: UpdateTableResponse;
  DeleteTableRequest: DeleteTableRequest;
  DeleteTableResponse: DeleteTableResponse;
  CreateIndexRequest: CreateIndexRequest;
  CreateIndexResponse: CreateIndexResponse;
  DropIndexRequest: DropIndexRequest;
  DropIndexResponse: DropIndexResponse;
  AddDefinedColumnRequest: AddDefinedColumnRequest;
  AddDefinedColumnResponse: AddDefinedColumnResponse;
  DeleteDefinedColumnRequest: DeleteDefinedColumnRequest;
  DeleteDefinedColumnResponse: DeleteDefinedColumnResponse;
  ComputeSplitPointsBySizeRequest: ComputeSplitPointsBySizeRequest;
  ComputeSplitPointsBySizeResponse: ComputeSplitPointsBySizeResponse;
  SplitLocation: SplitLocation;
  ListSearchIndexRequest: ListSearchIndexRequest;
  ListSearchIndexResponse: ListSearchIndexResponse;
  IndexInfo: IndexInfo;
  ListTimeseriesTableRequest: ListTimeseriesTableRequest;
  ListTimeseriesTableResponse: ListTimeseriesTableResponse;
  GetRangeRequest: GetRangeRequest;
  GetRangeResponse: GetRangeResponse;
  GetRowRequest: GetRowRequest;
  GetRowResponse: GetRowResponse;
  BatchGetRowRequest: BatchGetRowRequest;
  TableInBatchGetRowRequest: TableInBatchGetRowRequest;
  BatchGetRowResponse: BatchGetRowResponse;
  TableInBatchGetRowResponse: TableInBatchGetRowResponse;
  RowInBatchGetRowResponse: RowInBatchGetRowResponse;
  PutRowRequest: PutRowRequest;
  UpdateRowRequest: UpdateRowRequest;
  DeleteRowRequest: DeleteRowRequest;
  PutRowResponse: PutRowResponse;
  UpdateRowResponse: UpdateRowResponse;
  DeleteRowResponse: DeleteRowResponse;
  BatchWriteRowRequest: BatchWriteRowRequest;
  TableInBatchWriteRowRequest: TableInBatchWriteRowRequest;
  RowInBatchWriteRowRequest: RowInBatchWriteRowRequest;
  BatchWriteRowResponse: BatchWriteRowResponse;
  TableInBatchWriteRowResponse: TableInBatchWriteRowResponse;
  RowInBatchWriteRowResponse: RowInBatchWriteRowResponse;
  StartLocalTransactionRequest: StartLocalTransactionRequest;
  StartLocalTransactionResponse: StartLocalTransactionResponse;
  CommitTransactionRequest: CommitTransactionRequest;
  CommitTransactionResponse: CommitTransactionResponse;
  AbortTransactionRequest: AbortTransactionRequest;
  AbortTransactionResponse: AbortTransactionResponse;
  Stream: Stream;
  ListStreamRequest: ListStreamRequest;
  ListStreamResponse: ListStreamResponse;
  StreamShard: StreamShard;
  DescribeStreamRequest: DescribeStreamRequest;
  DescribeStreamResponse: DescribeStreamResponse;
  GetShardIteratorRequest: GetShardIteratorRequest;
  GetShardIteratorResponse: GetShardIteratorResponse;
  GetStreamRecordRequest: GetStreamRecordRequest;
  StreamRecord: StreamRecord;
  GetStreamRecordResponse: GetStreamRecordResponse;
  Filter: Filter;
  SingleColumnValueFilter: SingleColumnValueFilter;
  CompositeColumnValueFilter: CompositeColumnValueFilter;
  ColumnPaginationFilter: ColumnPaginationFilter;
  ValueTransferRule: ValueTransferRule;
  SingleWordAnalyzerParameter: SingleWordAnalyzerParameter;
  SplitAnalyzerParameter: SplitAnalyzerParameter;
  FuzzyAnalyzerParameter: FuzzyAnalyzerParameter;
  VectorOptions: VectorOptions;
  FieldSchema: FieldSchema;
  IndexSetting: IndexSetting;
  IndexSchema: IndexSchema;
  CreateSearchIndexRequest: CreateSearchIndexRequest;
  CreateSearchIndexResponse: CreateSearchIndexResponse;
  UpdateSearchIndexRequest: UpdateSearchIndexRequest;
  UpdateSearchIndexResponse: UpdateSearchIndexResponse;
  DeleteSearchIndexRequest: DeleteSearchIndexRequest;
  DeleteSearchIndexResponse: DeleteSearchIndexResponse;
  DescribeSearchIndexRequest: DescribeSearchIndexRequest;
  SyncStat: SyncStat;
  IndexStatus: IndexStatus;
  DescribeSearchIndexResponse: DescribeSearchIndexResponse;
  Query: Query;
  MatchAllQuery: MatchAllQuery;
  ExistsQuery: ExistsQuery;
  TermQuery: TermQuery;
  TermsQuery: TermsQuery;
  PrefixQuery: PrefixQuery;
  SuffixQuery: SuffixQuery;
  WildcardQuery: WildcardQuery;
  MatchPhraseQuery: MatchPhraseQuery;
  ConstScoreQuery: ConstScoreQuery;
  GeoDistanceQuery: GeoDistanceQuery;
  GeoBoundingBoxQuery: GeoBoundingBoxQuery;
  GeoPolygonQuery: GeoPolygonQuery;
  NestedQuery: NestedQuery;
  RangeQuery: RangeQuery;
  MatchQuery: MatchQuery;
  BoolQuery: BoolQuery;
  KnnVectorQuery: KnnVectorQuery;
  Ordering: Ordering;
  NestedFilter: NestedFilter;
  FieldSort: FieldSort;
  GeoDistanceSort: GeoDistanceSort;
  Sorter: Sorter;
  Sort: Sort;
  HighlightParameter: HighlightParameter;
  Highlight: Highlight;
  HighlightField: HighlightField;
  HighlightResult: HighlightResult;
  Aggregation: Aggregation;
  GroupBy: GroupBy;
  AggregationResult: AggregationResult;
  GroupByResult: GroupByResult;
  Aggregations: Aggregations;
  GroupBys: GroupBys;
  AggregationsResult: AggregationsResult;
  GroupBysResult: GroupBysResult;
  FieldAggregation: FieldAggregation;
  DoubleResult: DoubleResult;
  CountResult: CountResult;
  SubAggSort: SubAggSort;
  GroupBySorter: GroupBySorter;
  GroupBySort: GroupBySort;
  GroupRange: GroupRange;
  FieldRange: FieldRange;
  DateTimeValue: DateTimeValue;
  GroupByField: GroupByField;
  GroupByRange: GroupByRange;
  GroupByHistogram: GroupByHistogram;
  GroupByDateHistogram: GroupByDateHistogram;
  FieldGroup: FieldGroup;
  RangeGroup: RangeGroup;
  HistogramGroup: HistogramGroup;
  DateHistogramGroup: DateHistogramGroup;
  FieldGroups: FieldGroups;
  RangeGroups: RangeGroups;
  HistogramGroups: HistogramGroups;
  DateHistogramGroups: DateHistogramGroups;
  ColumnsToGet: ColumnsToGet;
  Collapse: Collapse;
  SearchFilter: SearchFilter;
  SearchQuery: SearchQuery;
  SearchRequest: SearchRequest;
  SearchHit: SearchHit;
  SearchResponse: SearchResponse;
}

export const descriptor: object = {
  PrimaryKeyType: {"edition":"proto2","values":{"INTEGER":1,"STRING":2,"BINARY":3}},
  PrimaryKeyOption: {"edition":"proto2","values":{"AUTO_INCREMENT":1}},
  DefinedColumnType: {"edition":"proto2","values":{"DCT_INTEGER":1,"DCT_DOUBLE":2,"DCT_BOOLEAN":3,"DCT_STRING":4,"DCT_BLOB":7}},
  IndexUpdateMode: {"edition":"proto2","values":{"IUM_ASYNC_INDEX":0,"IUM_SYNC_INDEX":1}},
  IndexType: {"edition":"proto2","values":{"IT_GLOBAL_INDEX":0,"IT_LOCAL_INDEX":1}},
  IndexSyncPhase: {"edition":"proto2","values":{"ISP_INVALID":0,"ISP_FULL":1,"ISP_INCR":2}},
  TableStatus: {"edition":"proto2","values":{"ACTIVE":1,"INACTIVE":2,"LOADING":3,"UNLOADING":4,"UPDATING":5}},
  Direction: {"edition":"proto2","values":{"FORWARD":0,"BACKWARD":1}},
  DataBlockType: {"edition":"proto2","values":{"DBT_PLAIN_BUFFER":0,"DBT_SIMPLE_ROW_MATRIX":1}},
  RowExistenceExpectation: {"edition":"proto2","values":{"IGNORE":0,"EXPECT_EXIST":1,"EXPECT_NOT_EXIST":2}},
  ReturnType: {"edition":"proto2","values":{"RT_NONE":0,"RT_PK":1,"RT_AFTER_MODIFY":2}},
  OperationType: {"edition":"proto2","values":{"PUT":1,"UPDATE":2,"DELETE":3}},
  Error: {"edition":"proto2","fields":{"code":{"rule":"required","type":"string","id":1},"message":{"type":"string","id":2}}},
  CapacityUnit: {"edition":"proto2","fields":{"read":{"type":"int32","id":1},"write":{"type":"int32","id":2}}},
  ConsumedCapacity: {"edition":"proto2","fields":{"capacityUnit":{"rule":"required","type":"CapacityUnit","id":1,"protoName":"capacity_unit"}}},
  TimeRange: {"edition":"proto2","fields":{"startTime":{"type":"int64","id":1,"protoName":"start_time"},"endTime":{"type":"int64","id":2,"protoName":"end_time"},"specificTime":{"type":"int64","id":3,"protoName":"specific_time"}}},
  Condition: {"edition":"proto2","fields":{"rowExistence":{"rule":"required","type":"RowExistenceExpectation","id":1,"protoName":"row_existence"},"columnCondition":{"type":"bytes","id":2,"protoName":"column_condition"}}},
  ReturnContent: {"edition":"proto2","fields":{"returnType":{"type":"ReturnType","id":1,"protoName":"return_type"},"returnColumnNames":{"rule":"repeated","type":"string","id":2,"protoName":"return_column_names"}}},
  PrimaryKeySchema: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"type":{"rule":"required","type":"PrimaryKeyType","id":2},"option":{"type":"PrimaryKeyOption","id":3}}},
  DefinedColumnSchema: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"type":{"rule":"required","type":"DefinedColumnType","id":2}}},
  TableMeta: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"primaryKey":{"rule":"repeated","type":"PrimaryKeySchema","id":2,"protoName":"primary_key"},"definedColumn":{"rule":"repeated","type":"DefinedColumnSchema","id":3,"protoName":"defined_column"},"indexMeta":{"rule":"repeated","type":"IndexMeta","id":4,"protoName":"index_meta"},"tableId":{"type":"string","id":5,"protoName":"table_id"}}},
  TableOptions: {"edition":"proto2","fields":{"timeToLive":{"type":"int32","id":1,"protoName":"time_to_live"},"maxVersions":{"type":"int32","id":2,"protoName":"max_versions"},"deviationCellVersionInSec":{"type":"int64","id":5,"protoName":"deviation_cell_version_in_sec"},"allowUpdate":{"type":"bool","id":6,"protoName":"allow_update"},"updateFullRow":{"type":"bool","id":7,"protoName":"update_full_row"}}},
  IndexMeta: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"primaryKey":{"rule":"repeated","type":"string","id":2,"protoName":"primary_key"},"definedColumn":{"rule":"repeated","type":"string","id":3,"protoName":"defined_column"},"indexUpdateMode":{"rule":"required","type":"IndexUpdateMode","id":4,"protoName":"index_update_mode"},"indexType":{"rule":"required","type":"IndexType","id":5,"protoName":"index_type"},"indexSyncPhase":{"type":"IndexSyncPhase","id":6,"protoName":"index_sync_phase"}}},
  ReservedThroughput: {"edition":"proto2","fields":{"capacityUnit":{"rule":"required","type":"CapacityUnit","id":1,"protoName":"capacity_unit"}}},
  ReservedThroughputDetails: {"edition":"proto2","fields":{"capacityUnit":{"rule":"required","type":"CapacityUnit","id":1,"protoName":"capacity_unit"},"lastIncreaseTime":{"rule":"required","type":"int64","id":2,"protoName":"last_increase_time"},"lastDecreaseTime":{"type":"int64","id":3,"protoName":"last_decrease_time"}}},
  StreamSpecification: {"edition":"proto2","fields":{"enableStream":{"rule":"required","type":"bool","id":1,"protoName":"enable_stream"},"expirationTime":{"type":"int32","id":2,"protoName":"expiration_time"}}},
  StreamDetails: {"edition":"proto2","fields":{"enableStream":{"rule":"required","type":"bool","id":1,"protoName":"enable_stream"},"streamId":{"type":"string","id":2,"protoName":"stream_id"},"expirationTime":{"type":"int32","id":3,"protoName":"expiration_time"},"lastEnableTime":{"type":"int64","id":4,"protoName":"last_enable_time"}}},
  SSESpecification: {"edition":"proto2","fields":{"enable":{"rule":"required","type":"bool","id":1}}},
  SSEDetails: {"edition":"proto2","fields":{"enable":{"rule":"required","type":"bool","id":1}}},
  ListTableRequest: {"edition":"proto2","fields":{}},
  ListTableResponse: {"edition":"proto2","fields":{"tableNames":{"rule":"repeated","type":"string","id":1,"protoName":"table_names"}}},
  DescribeTableRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"}}},
  DescribeTableResponse: {"edition":"proto2","fields":{"tableMeta":{"rule":"required","type":"TableMeta","id":1,"protoName":"table_meta"},"reservedThroughputDetails":{"rule":"required","type":"ReservedThroughputDetails","id":2,"protoName":"reserved_throughput_details"},"tableOptions":{"rule":"required","type":"TableOptions","id":3,"protoName":"table_options"},"tableStatus":{"type":"TableStatus","id":4,"protoName":"table_status"},"streamDetails":{"type":"StreamDetails","id":5,"protoName":"stream_details"},"shardSplits":{"rule":"repeated","type":"bytes","id":6,"protoName":"shard_splits"},"sseDetails":{"type":"SSEDetails","id":7,"protoName":"sse_details"},"indexMetas":{"rule":"repeated","type":"IndexMeta","id":8,"protoName":"index_metas"},"creationTime":{"type":"int64","id":9,"protoName":"creation_time"}}},
  CreateTableRequest: {"edition":"proto2","fields":{"tableMeta":{"rule":"required","type":"TableMeta","id":1,"protoName":"table_meta"},"reservedThroughput":{"rule":"required","type":"ReservedThroughput","id":2,"protoName":"reserved_throughput"},"tableOptions":{"type":"TableOptions","id":3,"protoName":"table_options"},"streamSpec":{"type":"StreamSpecification","id":5,"protoName":"stream_spec"},"sseSpec":{"type":"SSESpecification","id":6,"protoName":"sse_spec"},"indexMetas":{"rule":"repeated","type":"IndexMeta","id":7,"protoName":"index_metas"},"enableLocalTxn":{"type":"bool","id":8,"protoName":"enable_local_txn"}}},
  CreateTableResponse: {"edition":"proto2","fields":{}},
  UpdateTableRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"reservedThroughput":{"type":"ReservedThroughput","id":2,"protoName":"reserved_throughput"},"tableOptions":{"type":"TableOptions","id":3,"protoName":"table_options"},"streamSpec":{"type":"StreamSpecification","id":4,"protoName":"stream_spec"}}},
  UpdateTableResponse: {"edition":"proto2","fields":{"reservedThroughputDetails":{"rule":"required","type":"ReservedThroughputDetails","id":1,"protoName":"reserved_throughput_details"},"tableOptions":{"rule":"required","type":"TableOptions","id":2,"protoName":"table_options"},"streamDetails":{"type":"StreamDetails","id":3,"protoName":"stream_details"}}},
  DeleteTableRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"}}},
  DeleteTableResponse: {"edition":"proto2","fields":{}},
  CreateIndexRequest: {"edition":"proto2","fields":{"mainTableName":{"rule":"required","type":"string","id":1,"protoName":"main_table_name"},"indexMeta":{"rule":"required","type":"IndexMeta","id":2,"protoName":"index_meta"},"includeBaseData":{"type":"bool","id":3,"protoName":"include_base_data"}}},
  CreateIndexResponse: {"edition":"proto2","fields":{}},
  DropIndexRequest: {"edition":"proto2","fields":{"mainTableName":{"rule":"required","type":"string","id":1,"protoName":"main_table_name"},"indexName":{"rule":"required","type":"string","id":2,"protoName":"index_name"}}},
  DropIndexResponse: {"edition":"proto2","fields":{}},
  AddDefinedColumnRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"columns":{"rule":"repeated","type":"DefinedColumnSchema","id":2}}},
  AddDefinedColumnResponse: {"edition":"proto2","fields":{}},
  DeleteDefinedColumnRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"columns":{"rule":"repeated","type":"string","id":2}}},
  DeleteDefinedColumnResponse: {"edition":"proto2","fields":{}},
  ComputeSplitPointsBySizeRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"splitSize":{"rule":"required","type":"int64","id":2,"protoName":"split_size"},"splitSizeUnitInByte":{"type":"int64","id":3,"protoName":"split_size_unit_in_byte"},"splitPointLimit":{"type":"int32","id":4,"protoName":"split_point_limit"}}},
  ComputeSplitPointsBySizeResponse: {"edition":"proto2","fields":{"consumed":{"rule":"required","type":"ConsumedCapacity","id":1},"schema":{"rule":"repeated","type":"PrimaryKeySchema","id":2},"splitPoints":{"rule":"repeated","type":"bytes","id":3,"protoName":"split_points"},"locations":{"rule":"repeated","type":"SplitLocation","id":4}}},
  SplitLocation: {"edition":"proto2","fields":{"location":{"rule":"required","type":"string","id":1},"repeat":{"rule":"required","type":"sint64","id":2}}},
  ListSearchIndexRequest: {"edition":"proto2","fields":{"tableName":{"type":"string","id":1,"protoName":"table_name"}}},
  ListSearchIndexResponse: {"edition":"proto2","fields":{"indices":{"rule":"repeated","type":"IndexInfo","id":1}}},
  IndexInfo: {"edition":"proto2","fields":{"tableName":{"type":"string","id":1,"protoName":"table_name"},"indexName":{"type":"string","id":2,"protoName":"index_name"}}},
  ListTimeseriesTableRequest: {"edition":"proto2","fields":{}},
  ListTimeseriesTableResponse: {"edition":"proto2","fields":{}},
  GetRangeRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"direction":{"rule":"required","type":"Direction","id":2},"columnsToGet":{"rule":"repeated","type":"string","id":3,"protoName":"columns_to_get"},"timeRange":{"type":"TimeRange","id":4,"protoName":"time_range"},"maxVersions":{"type":"int32","id":5,"protoName":"max_versions"},"limit":{"type":"int32","id":6},"inclusiveStartPrimaryKey":{"rule":"required","type":"bytes","id":7,"protoName":"inclusive_start_primary_key"},"exclusiveEndPrimaryKey":{"rule":"required","type":"bytes","id":8,"protoName":"exclusive_end_primary_key"},"filter":{"type":"bytes","id":10},"startColumn":{"type":"string","id":11,"protoName":"start_column"},"endColumn":{"type":"string","id":12,"protoName":"end_column"},"token":{"type":"bytes","id":13},"transactionId":{"type":"string","id":14,"protoName":"transaction_id"},"dataBlockTypeHint":{"type":"DataBlockType","id":15,"protoName":"data_block_type_hint"},"returnEntirePrimaryKeys":{"type":"bool","id":16,"protoName":"return_entire_primary_keys"}}},
  GetRangeResponse: {"edition":"proto2","fields":{"consumed":{"rule":"required","type":"ConsumedCapacity","id":1},"rows":{"rule":"required","type":"bytes","id":2},"nextStartPrimaryKey":{"type":"bytes","id":3,"protoName":"next_start_primary_key"},"nextToken":{"type":"bytes","id":4,"protoName":"next_token"},"dataBlockType":{"type":"int32","id":5,"protoName":"data_block_type"},"compressType":{"type":"int32","id":6,"protoName":"compress_type"}}},
  GetRowRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"primaryKey":{"rule":"required","type":"bytes","id":2,"protoName":"primary_key"},"columnsToGet":{"rule":"repeated","type":"string","id":3,"protoName":"columns_to_get"},"timeRange":{"type":"TimeRange","id":4,"protoName":"time_range"},"maxVersions":{"type":"int32","id":5,"protoName":"max_versions"},"filter":{"type":"bytes","id":7},"startColumn":{"type":"string","id":8,"protoName":"start_column"},"endColumn":{"type":"string","id":9,"protoName":"end_column"},"token":{"type":"bytes","id":10},"transactionId":{"type":"string","id":11,"protoName":"transaction_id"}}},
  GetRowResponse: {"edition":"proto2","fields":{"consumed":{"rule":"required","type":"ConsumedCapacity","id":1},"row":{"rule":"required","type":"bytes","id":2},"nextToken":{"type":"bytes","id":3,"protoName":"next_token"}}},
  BatchGetRowRequest: {"edition":"proto2","fields":{"tables":{"rule":"repeated","type":"TableInBatchGetRowRequest","id":1}}},
  TableInBatchGetRowRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"primaryKey":{"rule":"repeated","type":"bytes","id":2,"protoName":"primary_key"},"token":{"rule":"repeated","type":"bytes","id":3},"columnsToGet":{"rule":"repeated","type":"string","id":4,"protoName":"columns_to_get"},"timeRange":{"type":"TimeRange","id":5,"protoName":"time_range"},"maxVersions":{"type":"int32","id":6,"protoName":"max_versions"},"filter":{"type":"bytes","id":8},"startColumn":{"type":"string","id":9,"protoName":"start_column"},"endColumn":{"type":"string","id":10,"protoName":"end_column"}}},
  BatchGetRowResponse: {"edition":"proto2","fields":{"tables":{"rule":"repeated","type":"TableInBatchGetRowResponse","id":1}}},
  TableInBatchGetRowResponse: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"rows":{"rule":"repeated","type":"RowInBatchGetRowResponse","id":2}}},
  RowInBatchGetRowResponse: {"edition":"proto2","fields":{"isOk":{"rule":"required","type":"bool","id":1,"protoName":"is_ok"},"error":{"type":"Error","id":2},"consumed":{"type":"ConsumedCapacity","id":3},"row":{"type":"bytes","id":4},"nextToken":{"type":"bytes","id":5,"protoName":"next_token"}}},
  PutRowRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"row":{"rule":"required","type":"bytes","id":2},"condition":{"rule":"required","type":"Condition","id":3},"returnContent":{"type":"ReturnContent","id":4,"protoName":"return_content"},"transactionId":{"type":"string","id":5,"protoName":"transaction_id"}}},
  UpdateRowRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"rowChange":{"rule":"required","type":"bytes","id":2,"protoName":"row_change"},"condition":{"rule":"required","type":"Condition","id":3},"returnContent":{"type":"ReturnContent","id":4,"protoName":"return_content"},"transactionId":{"type":"string","id":5,"protoName":"transaction_id"}}},
  DeleteRowRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"primaryKey":{"rule":"required","type":"bytes","id":2,"protoName":"primary_key"},"condition":{"rule":"required","type":"Condition","id":3},"returnContent":{"type":"ReturnContent","id":4,"protoName":"return_content"},"transactionId":{"type":"string","id":5,"protoName":"transaction_id"}}},
  PutRowResponse: {"edition":"proto2","fields":{"consumed":{"rule":"required","type":"ConsumedCapacity","id":1},"row":{"type":"bytes","id":2}}},
  UpdateRowResponse: {"edition":"proto2","fields":{"consumed":{"rule":"required","type":"ConsumedCapacity","id":1},"row":{"type":"bytes","id":2}}},
  DeleteRowResponse: {"edition":"proto2","fields":{"consumed":{"rule":"required","type":"ConsumedCapacity","id":1},"row":{"type":"bytes","id":2}}},
  BatchWriteRowRequest: {"edition":"proto2","fields":{"tables":{"rule":"repeated","type":"TableInBatchWriteRowRequest","id":1},"transactionId":{"type":"string","id":2,"protoName":"transaction_id"},"isAtomic":{"type":"bool","id":3,"protoName":"is_atomic"}}},
  TableInBatchWriteRowRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"rows":{"rule":"repeated","type":"RowInBatchWriteRowRequest","id":2}}},
  RowInBatchWriteRowRequest: {"edition":"proto2","fields":{"type":{"rule":"required","type":"OperationType","id":1},"rowChange":{"rule":"required","type":"bytes","id":2,"protoName":"row_change"},"condition":{"rule":"required","type":"Condition","id":3},"returnContent":{"type":"ReturnContent","id":4,"protoName":"return_content"}}},
  BatchWriteRowResponse: {"edition":"proto2","fields":{"tables":{"rule":"repeated","type":"TableInBatchWriteRowResponse","id":1}}},
  TableInBatchWriteRowResponse: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"rows":{"rule":"repeated","type":"RowInBatchWriteRowResponse","id":2}}},
  RowInBatchWriteRowResponse: {"edition":"proto2","fields":{"isOk":{"rule":"required","type":"bool","id":1,"protoName":"is_ok"},"error":{"type":"Error","id":2},"consumed":{"type":"ConsumedCapacity","id":3},"row":{"type":"bytes","id":4}}},
  StartLocalTransactionRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"key":{"rule":"required","type":"bytes","id":2}}},
  StartLocalTransactionResponse: {"edition":"proto2","fields":{"transactionId":{"rule":"required","type":"string","id":1,"protoName":"transaction_id"},"consumed":{"type":"ConsumedCapacity","id":2}}},
  CommitTransactionRequest: {"edition":"proto2","fields":{"transactionId":{"rule":"required","type":"string","id":1,"protoName":"transaction_id"}}},
  CommitTransactionResponse: {"edition":"proto2","fields":{"consumed":{"type":"ConsumedCapacity","id":1}}},
  AbortTransactionRequest: {"edition":"proto2","fields":{"transactionId":{"rule":"required","type":"string","id":1,"protoName":"transaction_id"}}},
  AbortTransactionResponse: {"edition":"proto2","fields":{"consumed":{"type":"ConsumedCapacity","id":1}}},
  StreamStatus: {"edition":"proto2","values":{"STREAM_ENABLING":1,"STREAM_ACTIVE":2}},
  ActionType: {"edition":"proto2","values":{"PUT_ROW":1,"UPDATE_ROW":2,"DELETE_ROW":3}},
  Stream: {"edition":"proto2","fields":{"streamId":{"rule":"required","type":"string","id":1,"protoName":"stream_id"},"tableName":{"rule":"required","type":"string","id":2,"protoName":"table_name"},"creationTime":{"rule":"required","type":"int64","id":3,"protoName":"creation_time"}}},
  ListStreamRequest: {"edition":"proto2","fields":{"tableName":{"type":"string","id":1,"protoName":"table_name"}}},
  ListStreamResponse: {"edition":"proto2","fields":{"streams":{"rule":"repeated","type":"Stream","id":1}}},
  StreamShard: {"edition":"proto2","fields":{"shardId":{"rule":"required","type":"string","id":1,"protoName":"shard_id"},"parentId":{"type":"string","id":2,"protoName":"parent_id"},"parentSiblingId":{"type":"string","id":3,"protoName":"parent_sibling_id"}}},
  DescribeStreamRequest: {"edition":"proto2","fields":{"streamId":{"rule":"required","type":"string","id":1,"protoName":"stream_id"},"inclusiveStartShardId":{"type":"string","id":2,"protoName":"inclusive_start_shard_id"},"shardLimit":{"type":"int32","id":3,"protoName":"shard_limit"}}},
  DescribeStreamResponse: {"edition":"proto2","fields":{"streamId":{"rule":"required","type":"string","id":1,"protoName":"stream_id"},"expirationTime":{"rule":"required","type":"int32","id":2,"protoName":"expiration_time"},"tableName":{"rule":"required","type":"string","id":3,"protoName":"table_name"},"creationTime":{"rule":"required","type":"int64","id":4,"protoName":"creation_time"},"streamStatus":{"rule":"required","type":"StreamStatus","id":5,"protoName":"stream_status"},"shards":{"rule":"repeated","type":"StreamShard","id":6},"nextShardId":{"type":"string","id":7,"protoName":"next_shard_id"}}},
  GetShardIteratorRequest: {"edition":"proto2","fields":{"streamId":{"rule":"required","type":"string","id":1,"protoName":"stream_id"},"shardId":{"rule":"required","type":"string","id":2,"protoName":"shard_id"},"timestamp":{"type":"int64","id":3},"token":{"type":"string","id":4}}},
  GetShardIteratorResponse: {"edition":"proto2","fields":{"shardIterator":{"rule":"required","type":"string","id":1,"protoName":"shard_iterator"},"nextToken":{"type":"string","id":2,"protoName":"next_token"}}},
  GetStreamRecordRequest: {"edition":"proto2","fields":{"shardIterator":{"rule":"required","type":"string","id":1,"protoName":"shard_iterator"},"limit":{"type":"int32","id":2},"tableName":{"type":"string","id":3,"protoName":"table_name"}}},
  StreamRecord: {"edition":"proto2","fields":{"actionType":{"rule":"required","type":"ActionType","id":1,"protoName":"action_type"},"record":{"rule":"required","type":"bytes","id":2}}},
  GetStreamRecordResponse: {"edition":"proto2","fields":{"streamRecords":{"rule":"repeated","type":"StreamRecord","id":1,"protoName":"stream_records"},"nextShardIterator":{"type":"string","id":2,"protoName":"next_shard_iterator"},"consumed":{"type":"ConsumedCapacity","id":3},"mayMoreRecord":{"type":"bool","id":4,"protoName":"may_more_record"}}},
  FilterType: {"edition":"proto2","values":{"FT_SINGLE_COLUMN_VALUE":1,"FT_COMPOSITE_COLUMN_VALUE":2,"FT_COLUMN_PAGINATION":3}},
  ComparatorType: {"edition":"proto2","values":{"CT_EQUAL":1,"CT_NOT_EQUAL":2,"CT_GREATER_THAN":3,"CT_GREATER_EQUAL":4,"CT_LESS_THAN":5,"CT_LESS_EQUAL":6,"CT_EXIST":7,"CT_NOT_EXIST":8}},
  LogicalOperator: {"edition":"proto2","values":{"LO_NOT":1,"LO_AND":2,"LO_OR":3}},
  VariantType: {"edition":"proto2","values":{"VT_INTEGER":0,"VT_DOUBLE":1,"VT_STRING":3,"VT_NULL":6,"VT_BLOB":7}},
  Filter: {"edition":"proto2","fields":{"type":{"rule":"required","type":"FilterType","id":1},"filter":{"rule":"required","type":"bytes","id":2}}},
  SingleColumnValueFilter: {"edition":"proto2","fields":{"comparator":{"rule":"required","type":"ComparatorType","id":1},"columnName":{"rule":"required","type":"string","id":2,"protoName":"column_name"},"columnValue":{"rule":"required","type":"bytes","id":3,"protoName":"column_value"},"filterIfMissing":{"rule":"required","type":"bool","id":4,"protoName":"filter_if_missing"},"latestVersionOnly":{"rule":"required","type":"bool","id":5,"protoName":"latest_version_only"},"valueTransRule":{"type":"ValueTransferRule","id":6,"protoName":"value_trans_rule"}}},
  CompositeColumnValueFilter: {"edition":"proto2","fields":{"combinator":{"rule":"required","type":"LogicalOperator","id":1},"subFilters":{"rule":"repeated","type":"Filter","id":2,"protoName":"sub_filters"}}},
  ColumnPaginationFilter: {"edition":"proto2","fields":{"offset":{"rule":"required","type":"int32","id":1},"limit":{"rule":"required","type":"int32","id":2}}},
  ValueTransferRule: {"edition":"proto2","fields":{"regex":{"rule":"required","type":"string","id":1},"castType":{"type":"VariantType","id":2,"protoName":"cast_type"}}},
};

export const searchDescriptor = (): object => ({
  FieldType: {"edition":"proto2","values":{"LONG":1,"DOUBLE":2,"BOOLEAN":3,"KEYWORD":4,"TEXT":5,"NESTED":6,"GEO_POINT":7,"DATE":8,"VECTOR":9,"FUZZY_KEYWORD":10,"IP":11,"JSON":12,"FLATTENED":13}},
  IndexOptions: {"edition":"proto2","values":{"DOCS":1,"FREQS":2,"POSITIONS":3,"OFFSETS":4}},
  VectorDataType: {"edition":"proto2","values":{"VD_FLOAT_32":2}},
  VectorMetricType: {"edition":"proto2","values":{"VM_EUCLIDEAN":0,"VM_COSINE":1,"VM_DOT_PRODUCT":2}},
  SyncPhase: {"edition":"proto2","values":{"FULL":1,"INCR":2}},
  IndexStatusEnum: {"edition":"proto2","values":{"PENDING":1,"FAILED":2,"RUNNING":3}},
  SingleWordAnalyzerParameter: {"edition":"proto2","fields":{"caseSensitive":{"type":"bool","id":1,"protoName":"case_sensitive"},"delimitWord":{"type":"bool","id":2,"protoName":"delimit_word"}}},
  SplitAnalyzerParameter: {"edition":"proto2","fields":{"delimiter":{"type":"string","id":1},"caseSensitive":{"type":"bool","id":2,"protoName":"case_sensitive"}}},
  FuzzyAnalyzerParameter: {"edition":"proto2","fields":{"minChars":{"type":"int32","id":1,"protoName":"min_chars"},"maxChars":{"type":"int32","id":2,"protoName":"max_chars"},"caseSensitive":{"type":"bool","id":3,"protoName":"case_sensitive"}}},
  VectorOptions: {"edition":"proto2","fields":{"dataType":{"type":"VectorDataType","id":1,"protoName":"data_type"},"dimension":{"type":"int32","id":2},"metricType":{"type":"VectorMetricType","id":3,"protoName":"metric_type"}}},
  FieldSchema: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"fieldType":{"type":"FieldType","id":2,"protoName":"field_type"},"indexOptions":{"type":"IndexOptions","id":3,"protoName":"index_options"},"analyzer":{"type":"string","id":4},"index":{"type":"bool","id":5},"sortAndAgg":{"type":"bool","id":6,"protoName":"sort_and_agg"},"store":{"type":"bool","id":7},"fieldSchemas":{"rule":"repeated","type":"FieldSchema","id":8,"protoName":"field_schemas"},"isArray":{"type":"bool","id":9,"protoName":"is_array"},"analyzerParameter":{"type":"bytes","id":10,"protoName":"analyzer_parameter"},"isVirtualField":{"type":"bool","id":11,"protoName":"is_virtual_field"},"sourceFieldNames":{"rule":"repeated","type":"string","id":12,"protoName":"source_field_names"},"dateFormats":{"rule":"repeated","type":"string","id":13,"protoName":"date_formats"},"enableHighlighting":{"type":"bool","id":14,"protoName":"enable_highlighting"},"vectorOptions":{"type":"VectorOptions","id":15,"protoName":"vector_options"}}},
  IndexSetting: {"edition":"proto2","fields":{"numberOfShards":{"type":"int32","id":1,"protoName":"number_of_shards"},"routingFields":{"rule":"repeated","type":"string","id":2,"protoName":"routing_fields"}}},
  IndexSchema: {"edition":"proto2","fields":{"fieldSchemas":{"rule":"repeated","type":"FieldSchema","id":1,"protoName":"field_schemas"},"indexSetting":{"type":"IndexSetting","id":2,"protoName":"index_setting"},"indexSort":{"type":"Sort","id":3,"protoName":"index_sort"}}},
  CreateSearchIndexRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"indexName":{"rule":"required","type":"string","id":2,"protoName":"index_name"},"schema":{"type":"bytes","id":3},"sourceIndexName":{"type":"string","id":4,"protoName":"source_index_name"},"timeToLive":{"type":"int32","id":5,"protoName":"time_to_live"}}},
  CreateSearchIndexResponse: {"edition":"proto2","fields":{}},
  UpdateSearchIndexRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"indexName":{"rule":"required","type":"string","id":2,"protoName":"index_name"},"timeToLive":{"type":"int32","id":5,"protoName":"time_to_live"}}},
  UpdateSearchIndexResponse: {"edition":"proto2","fields":{}},
  DeleteSearchIndexRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"indexName":{"rule":"required","type":"string","id":2,"protoName":"index_name"}}},
  DeleteSearchIndexResponse: {"edition":"proto2","fields":{}},
  DescribeSearchIndexRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"indexName":{"rule":"required","type":"string","id":2,"protoName":"index_name"}}},
  SyncStat: {"edition":"proto2","fields":{"syncPhase":{"type":"SyncPhase","id":1,"protoName":"sync_phase"},"currentSyncTimestamp":{"type":"int64","id":2,"protoName":"current_sync_timestamp"}}},
  IndexStatus: {"edition":"proto2","fields":{"status":{"type":"IndexStatusEnum","id":1},"statusDescription":{"type":"string","id":2,"protoName":"status_description"}}},
  DescribeSearchIndexResponse: {"edition":"proto2","fields":{"schema":{"type":"bytes","id":1},"syncStat":{"type":"SyncStat","id":2,"protoName":"sync_stat"},"createTime":{"type":"int64","id":6,"protoName":"create_time"},"timeToLive":{"type":"int32","id":7,"protoName":"time_to_live"},"indexStatus":{"type":"IndexStatus","id":8,"protoName":"index_status"}}},
  QueryType: {"edition":"proto2","values":{"MATCH_QUERY":1,"MATCH_PHRASE_QUERY":2,"TERM_QUERY":3,"RANGE_QUERY":4,"PREFIX_QUERY":5,"BOOL_QUERY":6,"CONST_SCORE_QUERY":7,"FUNCTION_SCORE_QUERY":8,"NESTED_QUERY":9,"WILDCARD_QUERY":10,"MATCH_ALL_QUERY":11,"GEO_BOUNDING_BOX_QUERY":12,"GEO_DISTANCE_QUERY":13,"GEO_POLYGON_QUERY":14,"TERMS_QUERY":15,"EXISTS_QUERY":16,"KNN_VECTOR_QUERY":17,"FUNCTIONS_SCORE_QUERY":18,"SUFFIX_QUERY":19}},
  QueryOperator: {"edition":"proto2","values":{"OR":1,"AND":2}},
  ScoreMode: {"edition":"proto2","values":{"SCORE_MODE_NONE":1,"SCORE_MODE_AVG":2,"SCORE_MODE_MAX":3,"SCORE_MODE_TOTAL":4,"SCORE_MODE_MIN":5}},
  Query: {"edition":"proto2","fields":{"type":{"rule":"required","type":"QueryType","id":1},"query":{"type":"bytes","id":2}}},
  MatchAllQuery: {"edition":"proto2","fields":{}},
  ExistsQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"}}},
  TermQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"term":{"rule":"required","type":"bytes","id":2},"weight":{"type":"float","id":3}}},
  TermsQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"terms":{"rule":"repeated","type":"bytes","id":2},"weight":{"type":"float","id":3}}},
  PrefixQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"prefix":{"rule":"required","type":"string","id":2},"weight":{"type":"float","id":3}}},
  SuffixQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"suffix":{"rule":"required","type":"string","id":2},"weight":{"type":"float","id":3}}},
  WildcardQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"value":{"rule":"required","type":"string","id":2},"weight":{"type":"float","id":3}}},
  MatchPhraseQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"text":{"rule":"required","type":"string","id":2},"weight":{"type":"float","id":3}}},
  ConstScoreQuery: {"edition":"proto2","fields":{"filter":{"rule":"required","type":"Query","id":1}}},
  GeoDistanceQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"centerPoint":{"rule":"required","type":"string","id":2,"protoName":"center_point"},"distance":{"rule":"required","type":"double","id":3}}},
  GeoBoundingBoxQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"topLeft":{"rule":"required","type":"string","id":2,"protoName":"top_left"},"bottomRight":{"rule":"required","type":"string","id":3,"protoName":"bottom_right"}}},
  GeoPolygonQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"points":{"rule":"repeated","type":"string","id":2}}},
  NestedQuery: {"edition":"proto2","fields":{"path":{"rule":"required","type":"string","id":1},"query":{"rule":"required","type":"Query","id":2},"scoreMode":{"type":"ScoreMode","id":3,"protoName":"score_mode"}}},
  RangeQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"rangeFrom":{"type":"bytes","id":2,"protoName":"range_from"},"rangeTo":{"type":"bytes","id":3,"protoName":"range_to"},"includeLower":{"type":"bool","id":4,"protoName":"include_lower"},"includeUpper":{"type":"bool","id":5,"protoName":"include_upper"}}},
  MatchQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"text":{"rule":"required","type":"string","id":2},"minimumShouldMatch":{"type":"int32","id":3,"protoName":"minimum_should_match"},"operator":{"type":"QueryOperator","id":4},"weight":{"type":"float","id":5}}},
  BoolQuery: {"edition":"proto2","fields":{"mustQueries":{"rule":"repeated","type":"Query","id":1,"protoName":"must_queries"},"mustNotQueries":{"rule":"repeated","type":"Query","id":2,"protoName":"must_not_queries"},"filterQueries":{"rule":"repeated","type":"Query","id":3,"protoName":"filter_queries"},"shouldQueries":{"rule":"repeated","type":"Query","id":4,"protoName":"should_queries"},"minimumShouldMatch":{"type":"int32","id":5,"protoName":"minimum_should_match"}}},
  KnnVectorQuery: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"topK":{"type":"int32","id":2,"protoName":"top_k"},"float32QueryVector":{"rule":"repeated","type":"float","id":4,"protoName":"float32_query_vector"},"filter":{"type":"Query","id":5}}},
  SortOrder: {"edition":"proto2","values":{"SORT_ORDER_ASC":0,"SORT_ORDER_DESC":1}},
  SortMode: {"edition":"proto2","values":{"SORT_MODE_MIN":0,"SORT_MODE_MAX":1,"SORT_MODE_AVG":2}},
  GeoDistanceType: {"edition":"proto2","values":{"GEO_DISTANCE_ARC":0,"GEO_DISTANCE_PLANE":1}},
  Ordering: {"edition":"proto2","fields":{"order":{"type":"SortOrder","id":1}}},
  NestedFilter: {"edition":"proto2","fields":{"path":{"rule":"required","type":"string","id":1},"filter":{"rule":"required","type":"Query","id":2}}},
  FieldSort: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"order":{"type":"SortOrder","id":2},"mode":{"type":"SortMode","id":3},"nestedFilter":{"type":"NestedFilter","id":4,"protoName":"nested_filter"},"missingValue":{"type":"bytes","id":5,"protoName":"missing_value"},"missingField":{"type":"string","id":6,"protoName":"missing_field"}}},
  GeoDistanceSort: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"points":{"rule":"repeated","type":"string","id":2},"order":{"type":"SortOrder","id":3},"mode":{"type":"SortMode","id":4},"distanceType":{"type":"GeoDistanceType","id":5,"protoName":"distance_type"}}},
  Sorter: {"edition":"proto2","fields":{"fieldSort":{"type":"FieldSort","id":1,"protoName":"field_sort"},"geoDistanceSort":{"type":"GeoDistanceSort","id":2,"protoName":"geo_distance_sort"},"scoreSort":{"type":"Ordering","id":3,"protoName":"score_sort"},"pkSort":{"type":"Ordering","id":4,"protoName":"pk_sort"}}},
  Sort: {"edition":"proto2","fields":{"sorter":{"rule":"repeated","type":"Sorter","id":1},"disableDefaultPkSorter":{"type":"bool","id":2,"protoName":"disable_default_pk_sorter"}}},
  HighlightEncoder: {"edition":"proto2","values":{"PLAIN_MODE":1,"HTML_MODE":2}},
  HighlightParameter: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"numberOfFragments":{"type":"int32","id":2,"protoName":"number_of_fragments"},"fragmentSize":{"type":"int32","id":3,"protoName":"fragment_size"},"preTag":{"type":"string","id":4,"protoName":"pre_tag"},"postTag":{"type":"string","id":5,"protoName":"post_tag"}}},
  Highlight: {"edition":"proto2","fields":{"highlightParameters":{"rule":"repeated","type":"HighlightParameter","id":1,"protoName":"highlight_parameters"},"highlightEncoder":{"type":"HighlightEncoder","id":2,"protoName":"highlight_encoder"}}},
  HighlightField: {"edition":"proto2","fields":{"fieldName":{"type":"string","id":1,"protoName":"field_name"},"fieldFragments":{"rule":"repeated","type":"string","id":2,"protoName":"field_fragments"}}},
  HighlightResult: {"edition":"proto2","fields":{"highlightFields":{"rule":"repeated","type":"HighlightField","id":1,"protoName":"highlight_fields"}}},
  AggregationType: {"edition":"proto2","values":{"AGG_AVG":1,"AGG_MAX":2,"AGG_MIN":3,"AGG_SUM":4,"AGG_COUNT":5,"AGG_DISTINCT_COUNT":6,"AGG_TOP_ROWS":7,"AGG_PERCENTILES":8}},
  GroupByType: {"edition":"proto2","values":{"GROUP_BY_FIELD":1,"GROUP_BY_RANGE":2,"GROUP_BY_FILTER":3,"GROUP_BY_GEO_DISTANCE":4,"GROUP_BY_HISTOGRAM":5,"GROUP_BY_DATE_HISTOGRAM":6,"GROUP_BY_GEO_GRID":7,"GROUP_BY_COMPOSITE":8}},
  DateTimeUnit: {"edition":"proto2","values":{"YEAR":1,"QUARTER_YEAR":2,"MONTH":3,"WEEK":4,"DAY":5,"HOUR":6,"MINUTE":7,"SECOND":8,"MILLISECOND":9}},
  Aggregation: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"type":{"rule":"required","type":"AggregationType","id":2},"body":{"type":"bytes","id":3}}},
  GroupBy: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"type":{"rule":"required","type":"GroupByType","id":2},"body":{"type":"bytes","id":3}}},
  AggregationResult: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"type":{"rule":"required","type":"AggregationType","id":2},"aggResult":{"type":"bytes","id":3,"protoName":"agg_result"}}},
  GroupByResult: {"edition":"proto2","fields":{"name":{"rule":"required","type":"string","id":1},"type":{"rule":"required","type":"GroupByType","id":2},"groupByResult":{"type":"bytes","id":3,"protoName":"group_by_result"}}},
  Aggregations: {"edition":"proto2","fields":{"aggs":{"rule":"repeated","type":"Aggregation","id":1}}},
  GroupBys: {"edition":"proto2","fields":{"groupBys":{"rule":"repeated","type":"GroupBy","id":1,"protoName":"group_bys"}}},
  AggregationsResult: {"edition":"proto2","fields":{"aggResults":{"rule":"repeated","type":"AggregationResult","id":1,"protoName":"agg_results"}}},
  GroupBysResult: {"edition":"proto2","fields":{"groupByResults":{"rule":"repeated","type":"GroupByResult","id":1,"protoName":"group_by_results"}}},
  FieldAggregation: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"missing":{"type":"bytes","id":2}}},
  DoubleResult: {"edition":"proto2","fields":{"value":{"type":"double","id":1}}},
  CountResult: {"edition":"proto2","fields":{"value":{"type":"int64","id":1}}},
  SubAggSort: {"edition":"proto2","fields":{"subAggName":{"type":"string","id":1,"protoName":"sub_agg_name"},"order":{"type":"SortOrder","id":2}}},
  GroupBySorter: {"edition":"proto2","fields":{"groupKeySort":{"type":"Ordering","id":1,"protoName":"group_key_sort"},"rowCountSort":{"type":"Ordering","id":2,"protoName":"row_count_sort"},"subAggSort":{"type":"SubAggSort","id":3,"protoName":"sub_agg_sort"}}},
  GroupBySort: {"edition":"proto2","fields":{"sorters":{"rule":"repeated","type":"GroupBySorter","id":1}}},
  GroupRange: {"edition":"proto2","fields":{"from":{"type":"double","id":1},"to":{"type":"double","id":2}}},
  FieldRange: {"edition":"proto2","fields":{"min":{"type":"bytes","id":1},"max":{"type":"bytes","id":2}}},
  DateTimeValue: {"edition":"proto2","fields":{"value":{"type":"int32","id":1},"unit":{"type":"DateTimeUnit","id":2}}},
  GroupByField: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"size":{"type":"int32","id":2},"sort":{"type":"GroupBySort","id":3},"subAggs":{"type":"Aggregations","id":4,"protoName":"sub_aggs"},"subGroupBys":{"type":"GroupBys","id":5,"protoName":"sub_group_bys"},"minDocCount":{"type":"int64","id":6,"protoName":"min_doc_count"}}},
  GroupByRange: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"ranges":{"rule":"repeated","type":"GroupRange","id":2},"subAggs":{"type":"Aggregations","id":3,"protoName":"sub_aggs"},"subGroupBys":{"type":"GroupBys","id":4,"protoName":"sub_group_bys"}}},
  GroupByHistogram: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"interval":{"type":"bytes","id":2},"missing":{"type":"bytes","id":3},"minDocCount":{"type":"int64","id":4,"protoName":"min_doc_count"},"sort":{"type":"GroupBySort","id":5},"fieldRange":{"type":"FieldRange","id":6,"protoName":"field_range"},"subAggs":{"type":"Aggregations","id":7,"protoName":"sub_aggs"},"subGroupBys":{"type":"GroupBys","id":8,"protoName":"sub_group_bys"}}},
  GroupByDateHistogram: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"},"interval":{"type":"DateTimeValue","id":2},"fieldRange":{"type":"FieldRange","id":3,"protoName":"field_range"},"missing":{"type":"bytes","id":4},"minDocCount":{"type":"int64","id":5,"protoName":"min_doc_count"},"timeZone":{"type":"string","id":6,"protoName":"time_zone"},"sort":{"type":"GroupBySort","id":7},"subAggs":{"type":"Aggregations","id":8,"protoName":"sub_aggs"},"subGroupBys":{"type":"GroupBys","id":9,"protoName":"sub_group_bys"}}},
  FieldGroup: {"edition":"proto2","fields":{"key":{"type":"string","id":1},"rowCount":{"type":"int64","id":2,"protoName":"row_count"},"subAggsResult":{"type":"AggregationsResult","id":3,"protoName":"sub_aggs_result"},"subGroupBysResult":{"type":"GroupBysResult","id":4,"protoName":"sub_group_bys_result"}}},
  RangeGroup: {"edition":"proto2","fields":{"from":{"type":"double","id":1},"to":{"type":"double","id":2},"rowCount":{"type":"int64","id":3,"protoName":"row_count"},"subAggsResult":{"type":"AggregationsResult","id":4,"protoName":"sub_aggs_result"},"subGroupBysResult":{"type":"GroupBysResult","id":5,"protoName":"sub_group_bys_result"}}},
  HistogramGroup: {"edition":"proto2","fields":{"key":{"type":"bytes","id":1},"rowCount":{"type":"int64","id":2,"protoName":"row_count"},"subAggsResult":{"type":"AggregationsResult","id":3,"protoName":"sub_aggs_result"},"subGroupBysResult":{"type":"GroupBysResult","id":4,"protoName":"sub_group_bys_result"}}},
  DateHistogramGroup: {"edition":"proto2","fields":{"timestamp":{"type":"int64","id":1},"rowCount":{"type":"int64","id":2,"protoName":"row_count"},"subAggsResult":{"type":"AggregationsResult","id":3,"protoName":"sub_aggs_result"},"subGroupBysResult":{"type":"GroupBysResult","id":4,"protoName":"sub_group_bys_result"}}},
  FieldGroups: {"edition":"proto2","fields":{"items":{"rule":"repeated","type":"FieldGroup","id":1}}},
  RangeGroups: {"edition":"proto2","fields":{"items":{"rule":"repeated","type":"RangeGroup","id":1}}},
  HistogramGroups: {"edition":"proto2","fields":{"items":{"rule":"repeated","type":"HistogramGroup","id":1}}},
  DateHistogramGroups: {"edition":"proto2","fields":{"items":{"rule":"repeated","type":"DateHistogramGroup","id":1}}},
  ColumnReturnType: {"edition":"proto2","values":{"RETURN_ALL":1,"RETURN_SPECIFIED":2,"RETURN_NONE":3,"RETURN_ALL_FROM_INDEX":4}},
  ColumnsToGet: {"edition":"proto2","fields":{"returnType":{"type":"ColumnReturnType","id":1,"protoName":"return_type"},"columnNames":{"rule":"repeated","type":"string","id":2,"protoName":"column_names"}}},
  Collapse: {"edition":"proto2","fields":{"fieldName":{"rule":"required","type":"string","id":1,"protoName":"field_name"}}},
  SearchFilter: {"edition":"proto2","fields":{"query":{"rule":"required","type":"Query","id":1}}},
  SearchQuery: {"edition":"proto2","fields":{"offset":{"type":"int32","id":1},"limit":{"type":"int32","id":2},"query":{"type":"Query","id":4},"collapse":{"type":"Collapse","id":5},"sort":{"type":"Sort","id":6},"getTotalCount":{"type":"bool","id":8,"protoName":"get_total_count"},"token":{"type":"bytes","id":9},"aggs":{"type":"Aggregations","id":10},"groupBys":{"type":"GroupBys","id":11,"protoName":"group_bys"},"highlight":{"type":"Highlight","id":12},"trackTotalCount":{"type":"int32","id":13,"protoName":"track_total_count"},"filter":{"type":"SearchFilter","id":14}}},
  SearchRequest: {"edition":"proto2","fields":{"tableName":{"rule":"required","type":"string","id":1,"protoName":"table_name"},"indexName":{"rule":"required","type":"string","id":2,"protoName":"index_name"},"columnsToGet":{"type":"ColumnsToGet","id":3,"protoName":"columns_to_get"},"searchQuery":{"rule":"required","type":"bytes","id":4,"protoName":"search_query"},"routingValues":{"rule":"repeated","type":"bytes","id":5,"protoName":"routing_values"},"timeoutMs":{"type":"int32","id":6,"protoName":"timeout_ms"}}},
  SearchHit: {"edition":"proto2","fields":{"score":{"type":"double","id":3},"highlightResult":{"type":"HighlightResult","id":4,"protoName":"highlight_result"}}},
  SearchResponse: {"edition":"proto2","fields":{"totalHits":{"type":"int64","id":1,"protoName":"total_hits"},"rows":{"rule":"repeated","type":"bytes","id":2},"isAllSucceeded":{"type":"bool","id":3,"protoName":"is_all_succeeded"},"searchHits":{"rule":"repeated","type":"SearchHit","id":5,"protoName":"search_hits"},"nextToken":{"type":"bytes","id":6,"protoName":"next_token"},"aggs":{"type":"bytes","id":7},"groupBys":{"type":"bytes","id":8,"protoName":"group_bys"},"consumed":{"type":"ConsumedCapacity","id":9},"reservedConsumed":{"type":"ConsumedCapacity","id":10,"protoName":"reserved_consumed"}}},
});
