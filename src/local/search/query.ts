import {
  MAX_NEAREST_ROWS,
  MAX_PREFIX_BYTES,
  MAX_SEARCH_QUERIES,
  MAX_SEARCH_TERMS,
  MAX_WILDCARD_CHARACTERS,
} from '../../protocol/limits.js';
import type { BoolQuery, GeoDistanceQuery, KnnVectorQuery, MatchQuery, RangeQuery } from '../../protocol/messages.js';
import { type Opened, type Query, vectorProblem } from '../../protocol/search.js';
import { compareValues, type Value } from '../../protocol/values.js';
import { checkCount } from '../checks.js';
import { invalid, unsupported } from '../errors.js';
import { type Document, type Field, type Point, parsePoint } from './fields.js';
import type { OpenIndex } from './open-index.js';
import { floatsOf, similarity } from './vectors.js';

/** Returns a document's score, or undefined if the document does not match. */
export type Scorer = (document: Document) => number | undefined;

const EARTH_RADIUS_METERS = 6_371_008.8;
const USUAL_WORD_COUNT = 10;

/** Compiles the query of one request into a function that scores documents. */
export class QueryCompiler {
  /** The words that text queries look for in each field. Highlighting needs them. */
  readonly words: Map<Field, Set<string>> = new Map();
  /** The fields in which a phrase is looked for. */
  readonly phrased: Set<Field> = new Set();
  private readonly rowCounts = new Map<Field, Map<string, number>>();
  private count = 0;
  private isInVectorFilter = false;

  /** `documents` are all those of the index, and `limit` is the request's. */
  constructor(
    private readonly index: OpenIndex,
    private readonly documents: readonly Document[],
    private readonly limit: number,
  ) {}

  compile(query: Query): Scorer {
    if (++this.count > MAX_SEARCH_QUERIES) throw invalid(`A request may have at most ${MAX_SEARCH_QUERIES} queries.`);
    if (query.type === 'MATCH_ALL_QUERY') return () => 1;
    if (!query.query) throw unsupported(`query: ${query.type}`);
    switch (query.type) {
      case 'BOOL_QUERY':
        return this.bool(query.query);
      case 'CONST_SCORE_QUERY':
        return this.bool({ filterQueries: [query.query.filter] }, 1);
      case 'EXISTS_QUERY': {
        const field = this.index.find(query.query.fieldName);
        return (document) => (field && document.valuesOf(field).length > 0 ? 1 : undefined);
      }
      case 'TERM_QUERY':
        return this.terms(this.field(query.query), [query.query.term]);
      case 'TERMS_QUERY':
        return this.terms(this.field(query.query), query.query.terms ?? []);
      case 'RANGE_QUERY':
        return this.range(query.query);
      case 'PREFIX_QUERY': {
        const { prefix } = query.query;
        if (!prefix || Buffer.byteLength(prefix) > MAX_PREFIX_BYTES) throw badLength(MAX_PREFIX_BYTES, query.type);
        return someTerm(this.field(query.query, 'KEYWORD', 'TEXT'), (term) => (term as string).startsWith(prefix));
      }
      case 'WILDCARD_QUERY': {
        const pattern = [...query.query.value];
        if (pattern.length < 1 || pattern.length > MAX_WILDCARD_CHARACTERS) {
          throw badLength(MAX_WILDCARD_CHARACTERS, query.type);
        }
        return someTerm(this.field(query.query, 'KEYWORD', 'TEXT'), (term) => matchesWildcard(term as string, pattern));
      }
      case 'MATCH_QUERY':
        return this.match(query.query);
      case 'MATCH_PHRASE_QUERY':
        return this.phrase(this.field(query.query), query.query.text);
      case 'GEO_DISTANCE_QUERY':
        return this.near(query.query);
      case 'KNN_VECTOR_QUERY':
        return this.nearest(query.query);
      default:
        throw unsupported(`query: ${query.type}`);
    }
  }

  private field({ fieldName }: { fieldName: string }, ...types: Field['type'][]): Field {
    const field = this.index.field(fieldName, '[query]');
    if (field.schema.index === false) throw invalid(`The field[${fieldName}] is not indexed.`);
    if (field.type === 'VECTOR' && types.length === 0)
      throw invalid(`The field[${fieldName}] takes only vector queries.`);
    if (types.length === 0 || types.includes(field.type)) return field;
    throw invalid(`The field[${fieldName}] is ${field.type}, but this query needs ${types.join(' or ')}.`);
  }

  private bool(query: Opened<BoolQuery>, baseScore = 0): Scorer {
    const lists = [query.mustQueries, query.filterQueries, query.mustNotQueries, query.shouldQueries];
    if (lists.every((list) => !list)) throw invalid('A bool query needs at least one sub query.');
    const [must = [], filter = [], mustNot = [], should = []] = lists.map((list) =>
      list?.map((subQuery) => this.compile(subQuery)),
    );
    const { minimumShouldMatch = must.length + filter.length + mustNot.length === 0 ? 1 : 0 } = query;
    return (document) => {
      for (const test of filter) if (test(document) === undefined) return undefined;
      for (const test of mustNot) if (test(document) !== undefined) return undefined;
      let [total, matched] = [baseScore, 0];
      for (const test of must) {
        const score = test(document);
        if (score === undefined) return undefined;
        total += score;
      }
      for (const test of should) {
        const score = test(document);
        if (score !== undefined) matched++;
        total += score ?? 0;
      }
      return matched >= minimumShouldMatch ? total : undefined;
    };
  }

  private terms(field: Field, given: readonly Value[]): Scorer {
    checkCount('terms', given.length, 1, MAX_SEARCH_TERMS);
    const wanted = new Set(given.map((value) => field.literal(value)));
    return someTerm(field, (term) => wanted.has(term));
  }

  private range(query: Opened<RangeQuery>): Scorer {
    const field = this.field(query, 'LONG', 'DOUBLE', 'DATE', 'KEYWORD', 'TEXT');
    const [from, to] = [query.rangeFrom, query.rangeTo].map((end) => (end === undefined ? end : field.literal(end)));
    const isBelow = (low: Value | undefined, high: Value | undefined, orEqual = false): boolean =>
      low === undefined || high === undefined || compareValues(low, high) < Number(orEqual);
    return someTerm(field, (term) => isBelow(from, term, query.includeLower) && isBelow(term, to, query.includeUpper));
  }

  private match(query: MatchQuery): Scorer {
    const field = this.field(query);
    if (!field.analyze) return this.terms(field, [query.text]);
    const words = new Set(this.wordsIn(query.text, field));
    const needed = Math.max(1, query.operator === 'AND' ? words.size : (query.minimumShouldMatch ?? 1));
    return (document) => {
      const terms = document.termsOf(field) as string[];
      const found = terms.filter((term) => words.has(term));
      return found.length >= needed && new Set(found).size >= needed
        ? (query.weight ?? 1) * this.scoreOf(found, terms.length, field)
        : undefined;
    };
  }

  private phrase(field: Field, text: string): Scorer {
    if (!field.analyze) return this.terms(field, [text]);
    const words = this.wordsIn(text, field);
    this.phrased.add(field);
    const { analyzer, analyzerParameter } = field.schema;
    const normalize = (value: Value): string =>
      analyzerParameter?.caseSensitive ? `${value}` : `${value}`.toLowerCase();
    const holds = (document: Document): boolean =>
      analyzer === 'fuzzy'
        ? document.valuesOf(field).some((value) => normalize(value).includes(normalize(text)))
        : document
            .tokensOf(field)
            .some((list) => list.some((_, start) => words.every((word, at) => list[start + at]?.term === word)));
    return (document) =>
      words.length > 0 && holds(document) ? this.scoreOf(words, document.termsOf(field).length, field) : undefined;
  }

  private wordsIn(text: string, field: Field): string[] {
    if (!text) throw invalid(`The text to match in field[${field.name}] is empty.`);
    const words = field.analyze?.(text).map(({ term }) => term) ?? [];
    const sought = this.words.get(field) ?? new Set();
    for (const word of words) sought.add(word);
    this.words.set(field, sought);
    return words;
  }

  /**
   * As in BM25, the score rises with each word found, most for a word that few rows of the whole index have. It rises
   * less for a repeated word, and falls as the text gets longer.
   */
  private scoreOf(found: readonly string[], length: number, field: Field): number {
    const rowCounts = this.rowCounts.get(field) ?? this.countRows(field);
    let score = 0;
    for (const [word, count] of tally(found)) {
      const rarity = Math.log((this.documents.length + 1) / ((rowCounts.get(word) ?? 0) + 0.5));
      score += (rarity * count) / (count + 0.3 + length / USUAL_WORD_COUNT);
    }
    return score;
  }

  /** How many rows have each word that the query looks for in a field. */
  private countRows(field: Field): Map<string, number> {
    const sought = [...(this.words.get(field) ?? [])];
    const counts = tally(this.documents.flatMap((row) => sought.filter((word) => row.termsOf(field).includes(word))));
    this.rowCounts.set(field, counts);
    return counts;
  }

  /** Compares the vector with that of every row that passes the filter, so the result is exact. */
  private nearest(query: Opened<KnnVectorQuery>): Scorer {
    const { topK = 0, float32QueryVector = [], filter } = query;
    const field = this.field(query, 'VECTOR');
    const { vectorOptions = {} } = field.schema;
    const problem = vectorProblem(float32QueryVector, vectorOptions);
    if (problem) throw invalid(`The vector for field[${field.name}] ${problem}.`);
    checkCount('nearest rows (top_k)', topK, 1, MAX_NEAREST_ROWS);
    if (this.isInVectorFilter) throw invalid('The filter of a vector query cannot have a vector query.');
    this.isInVectorFilter = true;
    const passes = this.compile(filter ?? { type: 'MATCH_ALL_QUERY', query: {} });
    this.isInVectorFilter = false;

    const vector = Float32Array.from(float32QueryVector);
    const findNearest = (): [Document, number][] =>
      this.documents
        .filter((row) => row.valuesOf(field).length > 0 && passes(row) !== undefined)
        .map((row): [Document, number] => [
          row,
          similarity(vector, floatsOf(row.valuesOf(field)[0] as Uint8Array), vectorOptions.metricType),
        ])
        .sort(([a, scoreA], [b, scoreB]) => scoreB - scoreA || (a.position < b.position ? -1 : 1))
        .slice(0, Math.max(topK, this.limit));
    // Scoring waits until the whole query is compiled, because only then are all its words known.
    let scores: Map<Document, number> | undefined;
    return (document) => {
      scores ??= new Map(findNearest());
      return scores.get(document);
    };
  }

  private near(query: GeoDistanceQuery): Scorer {
    const center = parsePoint(query.centerPoint);
    if (!center) throw invalid('The center point must be "latitude,longitude".');
    const isNear = (term: Value): boolean =>
      metersBetween(center, parsePoint(term as string) as Point) <= query.distance;
    return someTerm(this.field(query, 'GEO_POINT'), isNear);
  }
}

function someTerm(field: Field, holds: (term: Value) => boolean): Scorer {
  return (document) => (document.termsOf(field).some(holds) ? 1 : undefined);
}

function badLength(max: number, type: string): Error {
  return invalid(`length of field value is 0 or longer than ${max} for the [${type}] query`);
}

function tally(words: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

// Matches a wildcard pattern without a regular expression, which could take exponential time with several stars.
function matchesWildcard(text: string, pattern: readonly string[]): boolean {
  const characters = [...text];
  let [at, next, star, resumeAt] = [0, 0, -1, 0];
  while (at < characters.length) {
    if (pattern[next] === '*') [star, resumeAt] = [next++, at];
    else if (pattern[next] === '?' || pattern[next] === characters[at]) [at, next] = [at + 1, next + 1];
    else if (star < 0) return false;
    else [next, at] = [star + 1, ++resumeAt];
  }
  return pattern.slice(next).every((character) => character === '*');
}

function metersBetween(a: Point, b: Point): number {
  const radians = (degrees: number): number => (degrees * Math.PI) / 180;
  const haversine = (degrees: number): number => Math.sin(radians(degrees) / 2) ** 2;
  const share = haversine(a[0] - b[0]) + Math.cos(radians(a[0])) * Math.cos(radians(b[0])) * haversine(a[1] - b[1]);
  return 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(1, Math.sqrt(share)));
}
