// Search messages hold other messages, and values, inside `bytes` fields.
// `Opened<Message>` is a message in which those fields have been decoded.

import type * as Wire from './messages.js';
import { decodeMessage, encodeMessage, fieldsOf, type Messages } from './messages.js';
import { encodeBareValue } from './plain-buffer.js';
import { PlainBufferReader } from './plain-buffer-reader.js';
import { ProtocolError, type Value } from './values.js';

const QUERIES = {
  MATCH_ALL_QUERY: 'MatchAllQuery',
  MATCH_QUERY: 'MatchQuery',
  MATCH_PHRASE_QUERY: 'MatchPhraseQuery',
  TERM_QUERY: 'TermQuery',
  TERMS_QUERY: 'TermsQuery',
  RANGE_QUERY: 'RangeQuery',
  PREFIX_QUERY: 'PrefixQuery',
  SUFFIX_QUERY: 'SuffixQuery',
  WILDCARD_QUERY: 'WildcardQuery',
  EXISTS_QUERY: 'ExistsQuery',
  BOOL_QUERY: 'BoolQuery',
  CONST_SCORE_QUERY: 'ConstScoreQuery',
  NESTED_QUERY: 'NestedQuery',
  GEO_BOUNDING_BOX_QUERY: 'GeoBoundingBoxQuery',
  GEO_DISTANCE_QUERY: 'GeoDistanceQuery',
  GEO_POLYGON_QUERY: 'GeoPolygonQuery',
  KNN_VECTOR_QUERY: 'KnnVectorQuery',
} as const;

const AGGREGATION_RESULTS = {
  AGG_AVG: 'DoubleResult',
  AGG_MAX: 'DoubleResult',
  AGG_MIN: 'DoubleResult',
  AGG_SUM: 'DoubleResult',
  AGG_COUNT: 'CountResult',
  AGG_DISTINCT_COUNT: 'CountResult',
} as const;

const GROUP_BYS = {
  GROUP_BY_FIELD: 'GroupByField',
  GROUP_BY_RANGE: 'GroupByRange',
  GROUP_BY_HISTOGRAM: 'GroupByHistogram',
  GROUP_BY_DATE_HISTOGRAM: 'GroupByDateHistogram',
} as const;

const GROUP_BY_RESULTS = {
  GROUP_BY_FIELD: 'FieldGroups',
  GROUP_BY_RANGE: 'RangeGroups',
  GROUP_BY_HISTOGRAM: 'HistogramGroups',
  GROUP_BY_DATE_HISTOGRAM: 'DateHistogramGroups',
} as const;

const ANALYZERS = {
  single_word: 'SingleWordAnalyzerParameter',
  split: 'SplitAnalyzerParameter',
  fuzzy: 'FuzzyAnalyzerParameter',
} as const;

type Name = keyof Messages;
type Bodies = Readonly<Record<string, Name>>;
type Fields = Record<string, unknown>;

/** The messages whose `bytes` field holds another message: the field that names the inner type, and the possible types. */
const ENVELOPES: Partial<Record<Name, readonly [typeField: string, bodies: Bodies]>> = {
  Query: ['type', QUERIES],
  Aggregation: ['type', Object.fromEntries(Object.keys(AGGREGATION_RESULTS).map((type) => [type, 'FieldAggregation']))],
  AggregationResult: ['type', AGGREGATION_RESULTS],
  GroupBy: ['type', GROUP_BYS],
  GroupByResult: ['type', GROUP_BY_RESULTS],
  FieldSchema: ['analyzer', ANALYZERS],
};

// This limit only keeps malicious input from overflowing the stack.
const MAX_DECODED_DEPTH = 512;

type Envelope<Of extends Bodies, Field extends string> = {
  [Type in keyof Of]: { type: Type } & { [_ in Field]: Opened<Messages[Of[Type]]> };
}[keyof Of];

export type Query = Envelope<typeof QUERIES, 'query'>;
export type Aggregation = { name: string; type: keyof typeof AGGREGATION_RESULTS; body: Opened<Wire.FieldAggregation> };
export type AggregationResult = { name: string } & Envelope<typeof AGGREGATION_RESULTS, 'aggResult'>;
export type GroupBy = { name: string } & Envelope<typeof GROUP_BYS, 'body'>;
export type GroupByResult = { name: string } & Envelope<typeof GROUP_BY_RESULTS, 'groupByResult'>;
export type AnalyzerParameter = Wire.SingleWordAnalyzerParameter &
  Wire.SplitAnalyzerParameter &
  Wire.FuzzyAnalyzerParameter;

export type Opened<Message> = {
  [Field in keyof Message]: Field extends 'token'
    ? Buffer
    : Field extends 'analyzerParameter'
      ? AnalyzerParameter
      : OpenedField<Message[Field], Field>;
};

type OpenedField<Held, Field> = Held extends Buffer
  ? Value
  : Held extends readonly (infer Item)[]
    ? readonly OpenedField<Item, Field>[]
    : Held extends Wire.Query
      ? Query
      : Held extends { type: Wire.AggregationType }
        ? Field extends 'aggs'
          ? Aggregation
          : AggregationResult
        : Held extends { type: Wire.GroupByType }
          ? Field extends 'groupBys'
            ? GroupBy
            : GroupByResult
          : Held extends object
            ? Opened<Held>
            : Held;

export type SearchQuery = Opened<Wire.SearchQuery>;
export type Sorter = Opened<Wire.Sorter>;
export type IndexSchema = Opened<Wire.IndexSchema>;
export type FieldSchema = Opened<Wire.FieldSchema>;

/** How a highlight in HTML_MODE escapes the special characters of HTML. */
export const HTML_ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#x27;',
  '/': '&#x2F;',
};

const EPOCH_FORMATS = { epoch_second: 's', epoch_millis: 'ms', epoch_micros: 'us', epoch_nanos: 'ns' } as const;

/** The time unit of a DATE field, if its only format is a count since 1970. */
export function epochUnitOf({ dateFormats = [] }: FieldSchema): 's' | 'ms' | 'us' | 'ns' | undefined {
  return Object.entries(EPOCH_FORMATS).find(([format]) => format === dateFormats.join())?.[1];
}

/** Says why a VECTOR field cannot take a vector, in words that follow "The vector". Undefined if it can. */
export function vectorProblem(
  vector: readonly number[] | Float32Array,
  { dimension, metricType }: Wire.VectorOptions,
): string | undefined {
  if (vector.length !== dimension) return `must have ${dimension} numbers, but has ${vector.length}`;
  if (!vector.every((value) => Number.isFinite(Math.fround(value)))) return 'has a number that does not fit 32 bits';
  const lacksDirection = metricType === 'VM_COSINE' && !vector.some((value) => Math.fround(value) !== 0);
  return lacksDirection ? 'has only zeros, so it has no cosine with any other vector' : undefined;
}

/** Throws a TypeError for a type of query, aggregation or analyzer that is not listed above. */
export function encodeSearchMessage<N extends Name>(name: N, message: Opened<Messages[N]>): Buffer {
  return encodeMessage(name, encodeNested(name, message as Fields) as never);
}

/** Leaves out the body of any query, aggregation or analyzer whose type is not listed above. */
export function decodeSearchMessage<N extends Name>(name: N, bytes: Buffer): Opened<Messages[N]> {
  return decodeNested(name, decodeMessage(name, bytes) as object as Fields, 0) as never;
}

function encodeNested(name: Name, message: Fields): Fields {
  return mapNested(name, message, encodeNested, (content) => {
    const [typeField] = ENVELOPES[name] ?? [];
    if (!typeField) return encodeBareValue(content as Value);
    const body = bodyOf(name, message);
    if (!body)
      throw new TypeError(`The "${typeField}" of a ${name} cannot be ${JSON.stringify(message[typeField])} here.`);
    return encodeSearchMessage(body, content as never);
  });
}

function decodeNested(name: Name, message: Fields, depth: number): Fields {
  if (depth > MAX_DECODED_DEPTH) throw new ProtocolError('The search message is nested too deeply.');
  const decodeInner = (inner: Name, fields: Fields): Fields => decodeNested(inner, fields, depth + 1);
  return mapNested(name, message, decodeInner, (content) => {
    if (!ENVELOPES[name]) {
      const value = PlainBufferReader.bareValue(content as Buffer);
      if (typeof value === 'symbol') throw new ProtocolError('A search cannot hold a placeholder.');
      return value;
    }
    const body = bodyOf(name, message);
    return body && decodeInner(body, decodeMessage(body, content as Buffer) as Fields);
  });
}

function bodyOf(name: Name, message: Fields): Name | undefined {
  const [typeField, bodies] = ENVELOPES[name] as readonly [string, Bodies];
  return Object.hasOwn(bodies, message[typeField] as string) ? bodies[message[typeField] as string] : undefined;
}

function mapNested(
  name: Name,
  message: Fields,
  mapMessage: (name: Name, message: Fields) => Fields,
  mapBytes: (content: unknown) => unknown,
): Fields {
  const mapped: Fields = {};
  for (const field of fieldsOf(name)) {
    const content = message[field.name];
    if (content === undefined) continue;
    const map = (item: unknown): unknown => {
      if (field.type === 'bytes' && field.name !== 'token') return mapBytes(item);
      return field.resolvedType && typeof item === 'object' ? mapMessage(field.type as Name, item as Fields) : item;
    };
    mapped[field.name] = field.repeated ? (content as unknown[]).map(map) : map(content);
  }
  return mapped;
}
