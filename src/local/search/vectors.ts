import { MAX_VECTOR_DIMENSION, MAX_VECTOR_FIELDS } from '../../protocol/limits.js';
import type { VectorMetricType, VectorOptions } from '../../protocol/messages.js';
import { type FieldSchema, vectorProblem } from '../../protocol/search.js';
import { checkCount } from '../checks.js';
import { invalid } from '../errors.js';

/** Checks the VECTOR fields of a new index. An index that an older version stored may break these rules. */
export function checkVectorFields(fields: readonly FieldSchema[]): void {
  const vectors = fields.filter(({ fieldType }) => fieldType === 'VECTOR');
  checkCount('vector fields', vectors.length, 0, MAX_VECTOR_FIELDS);
  for (const { fieldName, isArray, vectorOptions: { dataType, dimension = 0, metricType } = {} } of vectors) {
    if (!dataType || !metricType || isArray)
      throw invalid(`The vector field[${fieldName}] needs data_type, dimension and metric_type, and is no array.`);
    checkCount('dimensions', dimension, 1, MAX_VECTOR_DIMENSION);
  }
}

/** The bytes of a cell's vector, if it fits the field. The cell is a JSON array, or little-endian floats of 32 bits. */
export function vectorOf(cell: unknown, options: VectorOptions): Uint8Array[] {
  try {
    const numbers = cell instanceof Uint8Array ? floatsOf(new Uint8Array(cell)) : JSON.parse(cell as string);
    const fits = numbers.every(Number.isFinite) && !vectorProblem(numbers, options);
    return fits ? [new Uint8Array(Float32Array.from(numbers).buffer)] : [];
  } catch {
    return [];
  }
}

export const floatsOf = ({ buffer }: Uint8Array): Float32Array => new Float32Array(buffer);

/** Higher is nearer. The service does not publish its formulas, so these are Lucene's. */
export function similarity(a: Float32Array, b: Float32Array, metric: VectorMetricType | undefined): number {
  let [product, squareA, squareB, distance] = [0, 0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] as number;
    const y = b[at] as number;
    product += x * y;
    squareA += x * x;
    squareB += y * y;
    distance += (x - y) * (x - y);
  }
  if (metric === 'VM_COSINE') return (1 + product / Math.sqrt(squareA * squareB)) / 2;
  return metric === 'VM_DOT_PRODUCT' ? (1 + product) / 2 : 1 / (1 + distance);
}
