import type { Column, SearchIndex } from '../../catalog/model.js';
import { badInput } from '../../errors.js';
import { MAX_NEAREST_ROWS } from '../../protocol/limits.js';
import { vectorProblem } from '../../protocol/search.js';
import { fixedLimit, MATCH_ALL, type Ranking } from './queries.js';

// A hit is dropped if its row has gone or changed since it was indexed. These further neighbours then fill the page.
const SPARE_NEIGHBOURS = 10;

/** Asks for the rows whose vector in `column` is nearest to `vector`. */
export interface Nearest {
  readonly column: Column;
  readonly vector: readonly number[];
}

/** Keeps the matches that are nearest to the vector, enough for a page of `size` rows. */
export function nearestTo({ column, vector }: Nearest, { vectors }: SearchIndex, size: number): Ranking {
  const field = vectors.get(column) as NonNullable<ReturnType<typeof vectors.get>>;
  const problem = vectorProblem(vector, field);
  if (problem) throw badInput(`The vector in "nearest" for "${column.field}" ${problem}.`);
  if (size > MAX_NEAREST_ROWS) throw fixedLimit('"first" beside "nearest"', 'nearest', MAX_NEAREST_ROWS);
  const topK = Math.min(size + SPARE_NEIGHBOURS, MAX_NEAREST_ROWS);
  // Only the query's own filter applies before the neighbours are chosen. Any other would thin out those already chosen.
  return (matches) => ({
    type: 'KNN_VECTOR_QUERY',
    query: {
      fieldName: field.name,
      topK,
      float32QueryVector: vector,
      filter: matches === MATCH_ALL ? undefined : matches,
    },
  });
}

export const notBesideNearest = (what: string): Error =>
  badInput(`"nearest" gives one page of the "first" nearest rows, best first, so it cannot be used with ${what}.`);
