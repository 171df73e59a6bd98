// The grammar of access rules. A key's description goes into the JSON Schema.
import { z } from 'zod';
import { listOf, named, oneOf, section, text } from './parts.js';

export const WRITE_KINDS = ['create', 'update', 'delete'] as const;
export type WriteKind = (typeof WRITE_KINDS)[number];

export type Constant = string | number | boolean;

/** One access rule. All of its conditions must hold. The rule `public` has no conditions. */
export interface RuleConfig {
  readonly signedIn?: true;
  readonly role?: string;
  readonly claim?: string;
  readonly column?: string;
  readonly match?: ReadonlyMap<string, readonly Constant[]>;
  readonly via?: string;
  readonly where?: readonly RuleConfig[];
  /** The rule's index in its list, for error messages. Undefined if it was not written in a list. */
  readonly listedAt?: number;
}

interface RuleMapping {
  role?: string;
  claim?: string;
  column?: string;
  match?: Readonly<Record<string, Constant | readonly Constant[]>>;
  via?: string;
  where?: RulesInput;
}

type RuleInput = 'public' | 'signedIn' | RuleMapping;

/** A rule, or a list of rules of which any one is enough. */
export type RulesInput = RuleInput | readonly RuleInput[];

const ruleWord = oneOf(['public', 'signedIn']).transform(
  (given): RuleConfig => (given === 'public' ? {} : { signedIn: true }),
);

// The JSON Schema cannot refer to itself from within a map, so it allows any value for rules inside rules.
const innerRules = (description: string) =>
  (z.unknown() as z.ZodType<unknown, RulesInput>)
    .pipe(z.lazy((): z.ZodType<readonly RuleConfig[]> => rulesSchema))
    .optional()
    .describe(description);

const constant = (z.unknown() as z.ZodType<Constant, Constant>).refine(
  (given) => ['string', 'number', 'boolean'].includes(typeof given),
  'Expected text, an integer, true or false, or a list of them. "match" takes no operators such as "eq".',
);

const RULE_KEYS = {
  role: text.optional().describe('A role that the caller must have.'),
  claim: text.optional().describe("The token's claim that the column must equal, such as sub or org.id."),
  column: text.optional().describe('A served string or integer column. Default: the first of the key.'),
  match: named(z.union([constant, constant, listOf(constant, 1)]).transform((given) => [given].flat()))
    .refine((pairs) => pairs.size > 0, 'Must not be empty. Write { column: value }.')
    .optional()
    .describe('Columns of the row, each with the value that it must have, or a list of values.'),
  via: text.optional().describe('A relation of this table. It must lead to a row that the caller may read.'),
  where: innerRules("With via: rules to test on the related row, in place of its table's."),
};

function checkRule({ role, claim, column, match, via, where }: RuleConfig, context: z.RefinementCtx): void {
  const refuse = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
  if (column !== undefined && claim === undefined) refuse(['claim'], 'This key is required with "column". Add it.');
  else if (where !== undefined && via === undefined)
    refuse(['where'], 'This key needs "via". Add "via", or remove "where".');
  else if ((role ?? claim ?? match ?? via) === undefined) {
    refuse([], 'This rule is empty. Give it a "role", "claim", "match" or "via", or write public or signedIn.');
  }
}

const ruleMapping = section(RULE_KEYS).superRefine(checkRule);
const ruleList = z.array(z.union([ruleWord, ruleMapping])).min(1);

const toList = (given: RuleConfig | RuleConfig[]): RuleConfig[] =>
  Array.isArray(given) ? given.map((rule, listedAt) => ({ ...rule, listedAt })) : [given];

// Rules can hold rules, and zod cannot infer a recursive type, so their types are written out.
export const rulesSchema: z.ZodType<readonly RuleConfig[], RulesInput> = z
  .union([ruleWord, ruleMapping, ruleList])
  .transform(toList);

/** The rules of each kind of write that is served. The short form gives one set of rules to all three. */
export type WriteConfig = Readonly<Partial<Record<WriteKind, readonly RuleConfig[]>> & { isShort: boolean }>;

const isByKind = (given: object): boolean => WRITE_KINDS.some((kind) => kind in given);

const writeMapping = section({
  create: innerRules('Who may create a row.'),
  update: innerRules('Who may update a row.'),
  delete: innerRules('Who may delete a row.'),
  ...RULE_KEYS,
}).superRefine((given, context) => {
  if (!isByKind(given)) return checkRule(given, context);
  const stray = Object.keys(RULE_KEYS).find((key) => key in given);
  const message = 'Put this inside the rule of "create", "update" or "delete".';
  if (stray) context.addIssue({ code: 'custom', path: [stray], message });
});

export const writeSchema: z.ZodType<WriteConfig, RulesInput | Partial<Record<WriteKind, RulesInput>>> = z
  .union([ruleWord, writeMapping, ruleList])
  .transform((given): WriteConfig => {
    if (isByKind(given)) return { ...given, isShort: false };
    const rules = toList(given);
    return { create: rules, update: rules, delete: rules, isShort: true };
  });

/** Whether the rule is the same for every caller, so that it needs no token. */
export const isForAnyone = ({ signedIn, role, claim, via }: RuleConfig): boolean =>
  (signedIn ?? role ?? claim ?? via) === undefined;

export const isPublic = (rule: RuleConfig): boolean => isForAnyone(rule) && !rule.match;

const CLAIMS_PREFIX = '$claims.';

/** The claim that `$claims.NAME` names. Undefined for any other text. */
export const claimNamedBy = (given: string): string | undefined =>
  (given.startsWith(CLAIMS_PREFIX) && given.slice(CLAIMS_PREFIX.length)) || undefined;

/** Writes rules as a config would, for a message that says what to write. */
export function printRules(rules: readonly RuleConfig[]): string {
  const list = (items: readonly unknown[]): string => (items.length === 1 ? `${items[0]}` : `[${items.join(', ')}]`);
  const scalar = (value: Constant): string =>
    /^(?!(true|false|null)$)[a-z_][\w.]*$/i.test(`${value}`) && typeof value === 'string'
      ? `${value}`
      : JSON.stringify(value);
  const mapping = (pairs: [string, string][]): string => `{ ${pairs.map((pair) => pair.join(': ')).join(', ')} }`;
  const print = ({ signedIn, listedAt: _, match, where, ...names }: RuleConfig): string => {
    const pairs = Object.entries(names).map(([key, value]): [string, string] => [key, scalar(value)]);
    if (match) pairs.push(['match', mapping([...match].map(([name, values]) => [name, list(values.map(scalar))]))]);
    if (where) pairs.push(['where', printRules(where)]);
    return pairs.length > 0 ? mapping(pairs) : signedIn ? 'signedIn' : 'public';
  };
  return list(rules.map(print));
}
