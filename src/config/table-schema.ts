// A key's doc comment is shown to library users, and its description goes into the JSON Schema.

import { z } from 'zod';
import type { ValueType } from '../protocol/values.js';
import { declaringKeys } from './declared-schema.js';
import { baseName, isMapping, listOf, named, oneOf, orEmpty, section, text, wholeNumber } from './parts.js';
import { rulesSchema, WRITE_KINDS, writeSchema } from './rule-schema.js';

/** The GraphQL type that shows a column: DateTime for an INTEGER or a DOUBLE, Int for an INTEGER, JSON for a STRING. */
export type Presentation = 'DateTime' | 'Int' | 'JSON';
export type ItemType = 'String' | 'Int' | 'Float';
export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

/** The stored types that each `as` can show. The first is the default for a column with no `type`. */
export const STORED_AS: Record<Presentation, readonly ValueType[]> = {
  DateTime: ['INTEGER', 'DOUBLE'],
  Int: ['INTEGER'],
  JSON: ['STRING'],
};

const hint = (advice: string, ...words: string[]): [string, string][] => words.map((word) => [word, advice]);
const TYPE_HINTS = new Map([
  ...hint('Did you mean "string"?', 'text', 'varchar'),
  ...hint('Did you mean "integer"?', 'bigint', 'long', 'int64'),
  ...hint('Did you mean "double"?', 'float', 'number', 'decimal'),
  ...hint('Did you mean "binary"?', 'blob', 'bytes', 'base64'),
  ...hint('For a time in milliseconds, write { type: integer, as: DateTime }.', 'datetime', 'date', 'timestamp'),
  ...hint('For JSON in a string, write { type: string, as: JSON }.', 'json'),
]);

const type: z.ZodType<string, Lowercase<ValueType> | ValueType> = oneOf(
  ['string', 'integer', 'double', 'boolean', 'binary'],
  TYPE_HINTS,
).describe('The Tablestore type. It may be left out for a key column or a declared column.');

const UNIT_HINTS = new Map(
  Object.entries({ s: 'sec', ms: 'millisec', us: 'microsec', ns: 'nanosec' }).flatMap(([unit, word]) =>
    hint(`Did you mean "${unit}"?`, word, `${word}ond`, `${word}onds`),
  ),
);

const description = text.optional().describe('Shown in the schema.');

const template = z.string({
  error: ({ input }) => (isMapping(input) ? 'YAML reads braces as a mapping. Put the template in quotes.' : undefined),
});

const presentation = oneOf(['DateTime', 'Int', 'JSON']);
const enumValue = z.union([z.string(), z.number()]);
const enumMapping = named(enumValue).refine((pairs) => pairs.size > 0, 'Must not be empty.');

const columnMapping = section({
  type: type.optional(),
  as: z
    .union([
      presentation,
      presentation,
      z.tuple([oneOf(['String', 'Int', 'Float'])], 'Write [String], [Int] or [Float].'),
    ])
    .optional()
    .describe(
      'Shows a number as DateTime, an integer as Int (32 bits), or a string as JSON or as a list such as [String].',
    ),
  required: z.boolean().optional().describe('Every create must give the column, and no write can delete it.'),
  default: z.unknown().optional().describe('The value that a create writes if it is given none.'),
  enum: z
    .union([enumMapping, enumMapping, listOf(enumValue, 1)])
    .transform((given) =>
      given instanceof Map ? [...given] : (given as (string | number)[]).map((value) => [`${value}`, value] as const),
    )
    .optional()
    .describe('The values that the column can have: a list, or a mapping from GraphQL names to stored values.'),
  minLength: wholeNumber(0).optional().describe('The fewest characters of a string, items of a list, or bytes.'),
  maxLength: wholeNumber(0).optional().describe('The most characters of a string, items of a list, or bytes.'),
  min: z.number().optional().describe('The lowest number that a write can store, also by an increment.'),
  max: z.number().optional().describe('The highest number that a write can store, also by an increment.'),
  deprecated: text.optional().describe('Marks the field as deprecated, with this reason.'),
  field: text.optional().describe("Its GraphQL name. Default: the camelCase of the column's name."),
  description,
  unit: oneOf(['s', 'ms', 'us', 'ns'], UNIT_HINTS)
    .optional()
    .describe('The unit in which a DateTime is stored. Default: ms.'),
  reversed: z.boolean().optional().describe('The integer is stored as 2^63 - 1 minus its value.'),
  derive: template.optional().describe('For a key column: its template, such as "{md5(order_id, 4)}".'),
  stored: z.boolean().optional().describe('False for a column that exists only inside a derived key.'),
  autoIncrement: z.boolean().optional().describe('For an integer in a declared key: Tablestore chooses its values.'),
  hidden: z.boolean().optional().describe('Hides the column from every caller. Rules and relations can still use it.'),
  readOnly: z.boolean().optional().describe('Leaves the column out of the mutations that "write" generates.'),
  access: rulesSchema.optional().describe('Who may read the column. They must also pass the rules of the table.'),
});

export interface ColumnConfig extends Readonly<Omit<z.output<typeof columnMapping>, 'type' | 'as' | 'enum'>> {
  readonly type?: ValueType;
  /** A list is JSON, with the type of its `items`. */
  readonly as?: Presentation;
  readonly items?: ItemType;
  /** Pairs of a GraphQL name and a stored value. */
  readonly enum?: readonly (readonly [string, string | number])[];
}

const column = orEmpty(z.union([type, columnMapping])).transform((given): ColumnConfig => {
  const long = typeof given === 'string' ? { type: given } : given;
  const { type, as } = long as z.output<typeof columnMapping>;
  const shown = Array.isArray(as) ? { as: 'JSON' as const, items: as[0] } : { as };
  return { ...long, ...shown, type: type?.toUpperCase() as ValueType | undefined };
});

const relation = section({
  table: text.describe('The other table, by its name in Tablestore. It must be served.'),
  index: text.optional().describe('A secondary index of the other table, to go through in place of its key.'),
  /** Pairs of `their key column: our column`. */
  on: named(text)
    .refine((pairs) => pairs.size > 0, 'Must not be empty. Write { their_key_column: our_column }.')
    .describe(
      'Pairs of their key column: our column or $claims.NAME. The whole key gives one row, and its first columns give a connection.',
    ),
  hidden: z.boolean().optional().describe('Keeps the relation out of the schema. Rules can still follow it.'),
});

export type RelationConfig = z.output<typeof relation>;

export const tableSchema = section({
  /** The base of the table's GraphQL names. Default: its name in Tablestore. */
  name: baseName,
  description,
  /** False leaves the table out of Query, so that only relations reach it. */
  root: z.boolean().optional().describe('False leaves the table out of Query, so that only relations reach it.'),
  /** Whether callers can subscribe to the table's changes. Its stream must be on. */
  live: z
    .boolean()
    .optional()
    .describe('Whether callers can subscribe to changes of the table. Its stream must be on.'),
  search: listOf(text).optional().describe('The search indexes to serve, by their names. Default: none.'),
  ...declaringKeys,
  /** The only attributes that are served. Default: the declared columns. */
  columns: orEmpty(named(column))
    .optional()
    .describe('The only attributes that can be read or filtered on. Default: the declared columns.'),
  /** Whether `cells` also returns other columns. Default: true unless `columns` is given. */
  wide: z
    .boolean()
    .optional()
    .describe('Whether cells also returns columns that are not listed. Default: true unless columns is given.'),
  /** Whether old versions are served. Default: true unless `auth` is `jwt` or `custom`. */
  history: z
    .boolean()
    .optional()
    .describe('Whether old versions (timeRange, maxVersions) are served. Default: true unless auth is jwt or custom.'),
  relations: orEmpty(named(relation)).optional().describe('Fields that lead to rows of a served table.'),
  access: rulesSchema.optional().describe('Who may read the table: a rule, or a list of which any one is enough.'),
  /** Who may create, update and delete the table's rows. Default: nobody. */
  write: writeSchema
    .optional()
    .describe(
      'Who may write its rows: rules for each of create, update and delete, or for all three. Default: nobody.',
    ),
});

/** What the config says about one table. No defaults are filled in. */
export type TableConfig = Readonly<z.output<typeof tableSchema>>;

const KEYS_OF_KIND = {
  create: ['input', 'required', 'check', 'set'],
  update: ['input', 'required', 'check', 'set', 'increment', 'if', 'upsert'],
  delete: ['set', 'if'],
} as const;

const columnNames = z.union([text, listOf(text)]).transform((given) => [given].flat());
const filter = z.custom<object>(isMapping, 'Expected a filter, such as { status: { eq: paid } }.');

export const mutationSchema = section({
  create: text.optional().describe('The table in which to create a row. An existing row is never overwritten.'),
  update: text.optional().describe('The table in which to change a row.'),
  delete: text.optional().describe('The table from which to remove a row.'),
  description: text.optional().describe('Shown in the schema.'),
  access: rulesSchema.optional().describe('Who may run the mutation, and on which rows. Required.'),
  input: columnNames.optional().describe('All the attributes that the caller may give.'),
  required: columnNames.optional().describe('The inputs that the caller must give. They cannot be null.'),
  check: filter.optional().describe('A filter that the input must pass. Inputs that are not given are not checked.'),
  set: named(z.unknown())
    .optional()
    .describe('Values that the gateway writes: constants, $uuid, $now or $claims.NAME.'),
  increment: named(z.unknown()).optional().describe('Amounts to add to integer columns.'),
  if: filter.optional().describe('A filter that the row must pass, tested in the same step as the write.'),
  upsert: z.boolean().optional().describe('Whether an update creates the row if it does not exist.'),
  many: z.boolean().optional().describe('Whether the mutation takes a list of rows.'),
  atomic: z.boolean().optional().describe('With many: all the rows are written or none, in a local transaction.'),
}).superRefine((given, context) => {
  const refuse = (key: string | undefined, message: string): void =>
    context.addIssue({ code: 'custom', path: key ? [key] : [], message });
  const [kind, second] = WRITE_KINDS.filter((name) => given[name] !== undefined);
  if (!kind || second) return refuse(second, 'Give exactly one of "create", "update" and "delete", with a table.');
  if (!given.access) refuse('access', 'This key is required, since reading never implies writing. Add who may write.');
  const allowed: readonly string[] = KEYS_OF_KIND[kind];
  const extra = KEYS_OF_KIND.update.find((key) => given[key] !== undefined && !allowed.includes(key));
  if (extra) refuse(extra, `A ${kind} takes no "${extra}". Remove it.`);
  if (given.atomic && !given.many)
    refuse('atomic', 'A write of one row is always atomic. Add "many: true", or remove "atomic".');
  if (given.upsert && given.if)
    refuse('upsert', 'A row that does not exist cannot pass "if". Remove "upsert" or "if".');
});

/** What the config says about one mutation. Its values and filters are checked against their columns later. */
export type MutationConfig = Readonly<z.output<typeof mutationSchema>>;
