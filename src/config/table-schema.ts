import { z } from 'zod';
import type { ValueType } from '../protocol/values.js';
import { isMapping, named, oneOf, orEmpty, section, shortOrLong, text } from './parts.js';

/** One access rule. All that it states must hold, and `public` states nothing. */
export interface RuleConfig {
  readonly signedIn?: true;
  readonly role?: string;
  readonly claim?: string;
  readonly column?: string;
  readonly via?: string;
  readonly where?: readonly RuleConfig[];
  /** Its index, for errors, if it was written in a list. */
  readonly listedAt?: number;
}

const word = oneOf(['public', 'signedIn']).transform(
  (given): RuleConfig => (given === 'public' ? {} : { signedIn: true }),
);

const mapping = section({
  role: text.optional().describe('A role that the caller must have.'),
  claim: text.optional().describe("The token's claim that the column must equal, such as sub or org.id."),
  column: text.optional().describe('A served string or integer column. Default: the first of the key.'),
  via: text.optional().describe('A relation of this table. It must lead to a row that the caller may read.'),
  // The JSON Schema cannot refer to itself from within a map, so it leaves this key open.
  where: z
    .unknown()
    .pipe(z.lazy((): z.ZodType<readonly RuleConfig[]> => rulesSchema))
    .optional()
    .describe("With via: rules to test on the related row, in place of its table's."),
}).superRefine(({ role, claim, column, via, where }, context) => {
  const refuse = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
  if (column !== undefined && claim === undefined) refuse(['claim'], 'This key is required with "column". Add it.');
  else if (where !== undefined && via === undefined)
    refuse(['where'], 'This goes with "via". Add that, or remove this.');
  else if ((role ?? claim ?? via) === undefined) {
    refuse([], 'This rule is empty. Give it a "role", "claim" or "via", or write public or signedIn.');
  }
});

const list = z.array(z.union([word, mapping])).min(1);

/** A rule, or a list of which any one is enough. */
export const rulesSchema: z.ZodType<readonly RuleConfig[]> = z
  .union([word, mapping, list])
  .transform((given) => (Array.isArray(given) ? given.map((rule, listedAt) => ({ ...rule, listedAt })) : [given]));

export const isPublic = ({ signedIn, role, claim, via }: RuleConfig): boolean =>
  (signedIn ?? role ?? claim ?? via) === undefined;

/** DateTime shows an INTEGER or a DOUBLE, Int an INTEGER, and JSON a STRING. */
export type Presentation = 'DateTime' | 'Int' | 'JSON';
export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

export interface ColumnConfig {
  readonly type?: ValueType;
  readonly as?: Presentation;
  readonly field?: string;
  readonly description?: string;
  readonly unit?: TimeUnit;
  readonly reversed?: boolean;
  readonly derive?: string;
  readonly stored?: boolean;
  readonly hidden?: boolean;
  readonly readOnly?: boolean;
  readonly access?: readonly RuleConfig[];
}

export interface RelationConfig {
  readonly table: string;
  readonly index?: string;
  readonly on: ReadonlyMap<string, string>;
}

/** What the config says of one table. Undefined always means that it says nothing. */
export interface TableConfig {
  readonly name?: string;
  readonly description?: string;
  readonly root?: boolean;
  readonly live?: boolean;
  readonly search?: readonly string[];
  readonly indexes?: ReadonlyMap<string, { readonly name?: string }>;
  readonly columns?: ReadonlyMap<string, ColumnConfig>;
  readonly wide?: boolean;
  readonly history?: boolean;
  readonly relations?: ReadonlyMap<string, RelationConfig>;
  readonly access?: readonly RuleConfig[];
  readonly write?: readonly RuleConfig[];
}

const hint = (advice: string, ...words: string[]): [string, string][] => words.map((word) => [word, advice]);
const TYPE_HINTS = new Map([
  ...hint('Did you mean "string"?', 'text', 'varchar'),
  ...hint('Did you mean "integer"?', 'bigint', 'long', 'int64'),
  ...hint('Did you mean "double"?', 'float', 'number', 'decimal'),
  ...hint('Did you mean "binary"?', 'blob', 'bytes', 'base64'),
  ...hint('For a time in milliseconds, write { type: integer, as: DateTime }.', 'datetime', 'date', 'timestamp'),
  ...hint('For JSON in a string, write { type: string, as: JSON }.', 'json'),
]);

const type = oneOf(['string', 'integer', 'double', 'boolean', 'binary'], TYPE_HINTS).describe(
  'The Tablestore type. It may be left out for a key column or a declared column.',
);

const UNIT_HINTS = new Map(
  Object.entries({ s: 'sec', ms: 'millisec', us: 'microsec', ns: 'nanosec' }).flatMap(([unit, word]) =>
    hint(`Did you mean "${unit}"?`, word, `${word}ond`, `${word}onds`),
  ),
);

const description = text.optional().describe('Shown in the schema.');

const baseName = z
  .string()
  .regex(/^[A-Za-z]\w*$/, 'Use ASCII letters, digits and underscores, and begin with a letter.')
  .optional()
  .describe('The base of its GraphQL names. Default: its name in Tablestore.');

const template = z.string({
  error: ({ input }) => (isMapping(input) ? 'YAML reads braces as a mapping. Put the template in quotes.' : undefined),
});

const column = orEmpty(
  shortOrLong(
    type,
    section({
      type: type.optional(),
      as: oneOf(['DateTime', 'Int', 'JSON'])
        .optional()
        .describe('Shows a number as DateTime, an integer as Int (32 bits), or a string as JSON.'),
      field: text.optional().describe("Its GraphQL name. Default: the camelCase of the column's name."),
      description,
      unit: oneOf(['s', 'ms', 'us', 'ns'], UNIT_HINTS).optional().describe('What a DateTime counts. Default: ms.'),
      reversed: z.boolean().optional().describe('The integer is stored as 2^63 - 1 minus its value.'),
      derive: template.optional().describe('For a key column: its template, such as "{md5(order_id, 4)}".'),
      stored: z.boolean().optional().describe('False for a column that exists only inside a derived key.'),
      hidden: z.boolean().optional().describe('Keeps it from every caller. Rules and relations can still use it.'),
      readOnly: z.boolean().optional().describe('Keeps it out of the mutations that "write" gives.'),
      access: rulesSchema.optional().describe('Who may read it, of those who may read the row.'),
    }),
  ),
).transform((given): ColumnConfig => {
  const long = typeof given === 'string' ? { type: given } : given;
  return { ...long, type: long.type?.toUpperCase() as ValueType | undefined };
});

const relation = section({
  table: text.describe('The other table, by its name in Tablestore. It must be served.'),
  index: text.optional().describe('A secondary index of the other table, to go through in place of its key.'),
  on: named(text)
    .refine((pairs) => pairs.size > 0, 'Must not be empty. Write { their_key_column: our_column }.')
    .describe('Their key column: our column. The whole key gives one row, and its first columns give a connection.'),
});

export const tableSchema: z.ZodType<TableConfig> = orEmpty(
  section({
    name: baseName,
    description,
    root: z.boolean().optional().describe('False leaves it out of Query, so that only relations reach it.'),
    live: z.boolean().optional().describe('Whether its changes can be subscribed to. Its stream must be on.'),
    search: z.array(text).optional().describe('The search indexes to serve, by their names. Default: none.'),
    indexes: orEmpty(named(orEmpty(section({ name: baseName }))))
      .optional()
      .describe('Names for its secondary and search indexes.'),
    columns: orEmpty(named(column))
      .optional()
      .describe('The only attributes that can be read or filtered on. Default: the declared ones.'),
    wide: z
      .boolean()
      .optional()
      .describe('Whether cells also returns columns that are not listed. Default: true unless columns is given.'),
    history: z
      .boolean()
      .optional()
      .describe('Whether old versions (timeRange, maxVersions) are served. Default: true unless auth checks callers.'),
    relations: orEmpty(named(relation)).optional().describe('Fields that lead to rows of a served table.'),
    access: rulesSchema.optional().describe('Who may read it: a rule, or a list of which any is enough.'),
    write: rulesSchema.optional().describe('Who may create, update and delete its rows. Default: nobody.'),
  }),
);

export const WRITE_KINDS = ['create', 'update', 'delete'] as const;
export type WriteKind = (typeof WRITE_KINDS)[number];

/** What the config says of one mutation. Values and filters are checked against their columns later. */
export interface MutationConfig extends Readonly<Partial<Record<WriteKind, string>>> {
  readonly description?: string;
  readonly access: readonly RuleConfig[];
  readonly input?: readonly string[];
  readonly required?: readonly string[];
  readonly check?: object;
  readonly set?: ReadonlyMap<string, unknown>;
  readonly increment?: ReadonlyMap<string, unknown>;
  readonly if?: object;
  readonly upsert?: boolean;
  readonly many?: boolean;
  readonly atomic?: boolean;
}

const KEYS_OF_KIND: Record<WriteKind, readonly (keyof MutationConfig)[]> = {
  create: ['input', 'required', 'check', 'set'],
  update: ['input', 'required', 'check', 'set', 'increment', 'if', 'upsert'],
  delete: ['set', 'if'],
};

const names = shortOrLong(text, z.array(text)).transform((given) => [given].flat());
const filter = z.custom<object>(isMapping, 'Expected a filter, such as { status: { eq: paid } }.');

export const mutationSchema: z.ZodType<MutationConfig> = section({
  create: text.optional().describe('The table in which it makes a row. It never overwrites one.'),
  update: text.optional().describe('The table in which it changes a row.'),
  delete: text.optional().describe('The table from which it removes a row.'),
  description: text.optional().describe('Shown in the schema.'),
  access: rulesSchema.optional().describe('Who may run it, and on which rows. Required.'),
  input: names.optional().describe('All the attributes that the caller may give.'),
  required: names.optional().describe('Those of them that the caller must give, and not as null.'),
  check: filter.optional().describe('A filter that the input must pass. It skips what is not given.'),
  set: named(z.unknown())
    .optional()
    .describe('Values that the gateway writes: constants, $uuid, $now or $claims.NAME.'),
  increment: named(z.unknown()).optional().describe('Amounts to add to integer columns.'),
  if: filter.optional().describe('A filter that the row must pass, tested in the same step as the write.'),
  upsert: z.boolean().optional().describe('Whether an update makes the row if there is none.'),
  many: z.boolean().optional().describe('Whether it takes a list of rows.'),
  atomic: z.boolean().optional().describe('With many: all the rows are written or none, in a local transaction.'),
}).superRefine((given, context) => {
  const refuse = (key: string | undefined, message: string): void =>
    context.addIssue({ code: 'custom', path: key ? [key] : [], message });
  const [kind, second] = WRITE_KINDS.filter((one) => given[one] !== undefined);
  if (!kind || second) return refuse(second, 'Give exactly one of "create", "update" and "delete", with a table.');
  if (!given.access) refuse('access', 'This key is required, since reading never implies writing. Add who may write.');
  const stray = KEYS_OF_KIND.update.find((key) => given[key] !== undefined && !KEYS_OF_KIND[kind].includes(key));
  if (stray) refuse(stray, `A ${kind} takes no "${stray}". Remove it.`);
  if (given.atomic && !given.many)
    refuse('atomic', 'One row is always written whole. Add "many: true", or remove this.');
  if (given.upsert && given.if) refuse('upsert', 'A row that is not there cannot pass "if". Remove one of them.');
}) as z.ZodType<MutationConfig>;
