// The keys that declare what a table is in Tablestore. `declared-tables.ts` checks how they fit together.
import { z } from 'zod';
import {
  MAX_KEY_COLUMNS,
  MAX_STREAM_EXPIRATION_HOURS,
  MAX_VECTOR_DIMENSION,
  MIN_TIME_TO_LIVE_SECONDS,
  NEVER_EXPIRES,
} from '../protocol/limits.js';
import type { FieldType, VectorOptions } from '../protocol/messages.js';
import type { ValueType } from '../protocol/values.js';
import { baseName, listOf, named, oneOf, orEmpty, section, text, wholeNumber } from './parts.js';

export interface FieldKind {
  readonly fieldType: FieldType;
  /** The type of the cells that such a field indexes. The service ignores any other cell. */
  readonly cell: ValueType;
  readonly sorts: boolean;
}

/** The types of a search index's fields. A key column or a column of a rule gets the first type that takes its cells. */
export const FIELD_KINDS = {
  keyword: { fieldType: 'KEYWORD', cell: 'STRING', sorts: true },
  text: { fieldType: 'TEXT', cell: 'STRING', sorts: false },
  long: { fieldType: 'LONG', cell: 'INTEGER', sorts: true },
  double: { fieldType: 'DOUBLE', cell: 'DOUBLE', sorts: true },
  boolean: { fieldType: 'BOOLEAN', cell: 'BOOLEAN', sorts: true },
  geo_point: { fieldType: 'GEO_POINT', cell: 'STRING', sorts: true },
  vector: { fieldType: 'VECTOR', cell: 'STRING', sorts: false },
} as const satisfies Record<string, FieldKind>;

export const METRICS = { cosine: 'VM_COSINE', euclidean: 'VM_EUCLIDEAN', dot_product: 'VM_DOT_PRODUCT' } as const;

/** The config's name for a vector field's metric. */
export const metricOf = ({ metricType = METRICS.euclidean }: VectorOptions): string | undefined =>
  Object.entries(METRICS).find(([, type]) => type === metricType)?.[0];

export const ANALYZERS = ['single_word', 'max_word', 'min_word', 'split', 'fuzzy'] as const;

const fieldType = oneOf(
  Object.keys(FIELD_KINDS) as (keyof typeof FIELD_KINDS)[],
  new Map([
    ['string', 'Write "keyword" to match and sort whole values, or "text" to search words.'],
    ['integer', 'Did you mean "long"?'],
  ]),
);

const fieldMapping = section({
  type: fieldType.describe('How the column is indexed.'),
  analyzer: oneOf(ANALYZERS).optional().describe('How a text field is cut into words. Default: single_word.'),
  highlight: z.boolean().optional().describe('Whether a text field gives highlights.'),
  dimension: wholeNumber(1)
    .refine((count) => count <= MAX_VECTOR_DIMENSION, `Must be at most ${MAX_VECTOR_DIMENSION}.`)
    .optional()
    .describe('How many numbers each vector of a vector field has.'),
  metric: oneOf(Object.keys(METRICS) as (keyof typeof METRICS)[])
    .optional()
    .describe('How a vector field measures which vectors are nearest.'),
});

export type FieldConfig = z.output<typeof fieldMapping>;

const field = z
  .union([fieldType, fieldMapping])
  .transform((given): FieldConfig => (typeof given === 'string' ? { type: given } : given));

const columnNames = listOf(text).refine((names) => new Set(names).size === names.length, 'Name each column once.');
const key = columnNames.refine(
  ({ length }) => length >= 1 && length <= MAX_KEY_COLUMNS,
  `A key has 1 to ${MAX_KEY_COLUMNS} columns.`,
);

const indexMapping = section({
  name: baseName,
  key: key.optional().describe("Declares a secondary index. The rest of the table's key follows these columns."),
  columns: columnNames.optional().describe('The attributes that a secondary index holds besides its key.'),
  local: z.boolean().optional().describe("A local index begins with the table's first key column, and never lags."),
  fields: named(field)
    .refine(({ size }) => size > 0, 'Must not be empty. Write { column: keyword }.')
    .optional()
    .describe('Declares a search index: the type of field for each column.'),
  relevance: oneOf(['index'])
    .optional()
    .describe(
      "Gives every caller the service's own ranking in this search index. It reveals how common a word is in all rows.",
    ),
});

export type IndexConfig = z.output<typeof indexMapping> & { readonly isLeftOut?: true };

const index = orEmpty(
  z.union([z.literal(false, 'Write false to leave the index out, or a mapping such as { key: [a] }.'), indexMapping]),
).transform((given): IndexConfig => given || { isLeftOut: true });

const HOUR_SECONDS = 3600;
const DAY_SECONDS = 24 * HOUR_SECONDS;
const TTL_ADVICE = 'Write a whole number of days or hours, such as 30d or 36h, or none.';

const ttl = z
  .string(TTL_ADVICE)
  .regex(/^(\d+[dh]|none)$/, TTL_ADVICE)
  .transform((given) =>
    given === 'none' ? NEVER_EXPIRES : Number.parseInt(given, 10) * (given.endsWith('d') ? DAY_SECONDS : HOUR_SECONDS),
  )
  .refine(
    (seconds) => seconds === NEVER_EXPIRES || (seconds >= MIN_TIME_TO_LIVE_SECONDS && seconds < 2 ** 31),
    'Tablestore takes from 1d to 24855d. To keep data for ever, write none.',
  );

/** Writes a time to live as the config does. One that is no whole number of hours is in seconds, which `ttl` refuses. */
export function ttlText(seconds: number): string {
  if (seconds === NEVER_EXPIRES) return 'none';
  if (seconds % DAY_SECONDS === 0) return `${seconds / DAY_SECONDS}d`;
  return seconds % HOUR_SECONDS === 0 ? `${seconds / HOUR_SECONDS}h` : `${seconds}s`;
}

const storage = section({
  ttl: ttl.optional().describe('How long data is kept, such as 30d or 36h. A new table gets none, which is for ever.'),
  versions: wholeNumber(1).optional().describe('How many versions of a cell are kept. A new table gets 1.'),
  allowUpdate: z.boolean().optional().describe('Whether rows can be updated. A new table gets true.'),
  transactions: z.boolean().optional().describe('Whether the table takes local transactions. Only at creation.'),
  streamHours: wholeNumber(1)
    .refine((hours) => hours <= MAX_STREAM_EXPIRATION_HOURS, `Must be at most ${MAX_STREAM_EXPIRATION_HOURS}.`)
    .optional()
    .describe('Turns the stream on, and says how long it keeps each change. A live table gets 24.'),
});

export const declaringKeys = {
  /** The key columns, in order. With `key`, the table is declared, and `apply` creates it. */
  key: key.optional().describe('The key columns, in order. With key, the table is declared, and "apply" creates it.'),
  indexes: orEmpty(named(index))
    .optional()
    .describe('Its secondary and search indexes: their declarations, their names, or false to leave one out.'),
  storage: orEmpty(storage).optional().describe('How a declared table keeps its data.'),
};
