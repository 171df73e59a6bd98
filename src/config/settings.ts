// A key's doc comment is shown to library users, and its description goes into the JSON Schema.
import { z } from 'zod';
import { listOf, oneOf, orEmpty, section, text, wholeNumber } from './parts.js';

const httpUrl = z.url({ protocol: /^https?$/, error: 'Expected a URL that begins with https:// or http://.' });

export const HMAC_ALGORITHMS: readonly string[] = ['HS256', 'HS384', 'HS512'];
export const PUBLIC_KEY_ALGORITHMS: readonly string[] = [
  ...['RS', 'PS', 'ES'].flatMap((family) => [`${family}256`, `${family}384`, `${family}512`]),
  ...['EdDSA', 'Ed25519'],
];

const jwt = section({
  /** The name of the environment variable that holds the HMAC secret. Give either this or `jwksUrl`. */
  secretEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Expected the bare name of an environment variable, such as JWT_SECRET, not the secret.')
    .optional()
    .describe('The name of the environment variable that holds the HMAC secret.'),
  jwksUrl: httpUrl.optional().describe("The URL of the issuer's public keys, in place of secretEnv."),
  issuer: text.describe('The iss that a token must have.'),
  audience: z.union([text, listOf(text, 1)]).describe('The aud that a token must have, or a list of choices.'),
  /** The claim that `audience` is checked against. Default: aud. */
  audienceClaim: text.optional().describe('The claim that holds the audience, such as client_id. Default: aud.'),
  /** The claim that holds the caller's roles. Default: roles. */
  rolesClaim: text.optional().describe("The claim that holds the caller's roles. Default: roles."),
  /** Default: the HMAC algorithms with `secretEnv`, and the public-key algorithms with `jwksUrl`. */
  algorithms: listOf(oneOf([...HMAC_ALGORITHMS, ...PUBLIC_KEY_ALGORITHMS]), 1)
    .optional()
    .describe('Default: the HMAC algorithms with secretEnv, and the public-key algorithms with jwksUrl.'),
}).superRefine(({ secretEnv, jwksUrl, algorithms = [] }, context) => {
  if ((secretEnv === undefined) === (jwksUrl === undefined)) {
    context.addIssue('Give exactly one of "secretEnv", for a shared secret, and "jwksUrl", for public keys.');
  }
  for (const [at, algorithm] of algorithms.entries()) {
    const needs = HMAC_ALGORITHMS.includes(algorithm) ? 'secretEnv' : 'jwksUrl';
    if ({ secretEnv, jwksUrl }[needs] !== undefined) continue;
    const message = `${algorithm} works only with "${needs}". Remove it from the list.`;
    context.addIssue({ code: 'custom', path: ['algorithms', at], message });
  }
});

/** Writes an origin as browsers send it. `URL.origin` would not do, because it is "null" for capacitor://localhost. */
function normalizeOrigin(given: string): string | undefined {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url?.host || url.host.includes('*')) return undefined;
  const origin = `${url.protocol}//${url.host}`;
  return url.href === origin || url.href === `${origin}/` ? origin.toLowerCase() : undefined;
}

const origin = z
  .string()
  .refine(
    normalizeOrigin,
    'Expected an origin, such as https://app.example.com: a scheme, a host and perhaps a port, with no path or "*".',
  );

const cors = section({
  origins: z
    .union([origin, listOf(origin)])
    .nullish()
    .describe('The origins whose pages may call the gateway, such as https://app.example.com. Default: none.'),
  credentials: z.boolean().optional().describe('Whether pages of those origins may send cookies. Needs auth: custom.'),
}).transform(({ origins, credentials }) => ({
  credentials,
  origins: [...new Set([origins ?? []].flat().flatMap((given) => normalizeOrigin(given) ?? []))],
}));

/** The default of `limits.capacityUnitsPerMinute` in a config that has `auth`. */
export const DEFAULT_UNITS_PER_MINUTE = 60_000;

const limit = (defaultValue: number, description: string) =>
  wholeNumber(1).prefault(defaultValue).describe(description);

const limits = section({
  /** The largest value of `first` or `last`. */
  pageSize: limit(1000, 'The largest value of first or last.'),
  /** The most rows that a query could return, with nesting and aliases multiplied out. */
  rows: limit(20_000, 'The most rows that a query could return, with nesting and aliases multiplied out.'),
  /** The most values that a query could return: rows times fields, plus cells and values inside JSON. */
  values: limit(
    500_000,
    'The most values that a query could return: rows times fields, plus cells and values inside JSON.',
  ),
  /** The deepest nesting of fields. */
  depth: limit(15, 'The deepest nesting of fields.'),
  /** The largest request body. */
  bodyBytes: limit(262_144, 'The largest request body.'),
  /** The largest response. */
  responseBytes: limit(33_554_432, 'The largest response.'),
  /** The most read capacity units for one request. */
  capacityUnits: limit(4096, 'The most read capacity units for one request.'),
  /** The longest time for one request. */
  timeoutMs: limit(10_000, 'The longest time for one request.'),
  /** The most Tablestore calls in flight for one request. */
  concurrency: limit(100, 'The most Tablestore calls in flight for one request.'),
  /** The most lexical tokens in a document. */
  tokens: limit(5000, 'The most lexical tokens in a document.'),
  /** The deepest nesting of `and`, `or` and `not`. */
  filterDepth: limit(12, 'The deepest nesting of and, or and not.'),
  /** The most conditions and combinators in one filter. */
  filterNodes: limit(200, 'The most conditions and combinators in one filter.'),
  /** The most values in one `in` list of a filter. */
  inValues: limit(1000, 'The most values in one in list of a filter.'),
  /** The most ids in one `nodes` field, or representations in one `_entities` field. */
  nodeIds: limit(1000, 'The most ids in one nodes field, or representations in one _entities field.'),
  /** The most operations in one request. They share all the other limits. */
  batch: limit(10, 'The most operations in one request. They share all the other limits.'),
  /** The most rows that one request may write. */
  writes: limit(200, 'The most rows that one request may write.'),
  /** The most open subscriptions in this process. */
  subscriptions: limit(10_000, 'The most open subscriptions in this process.'),
  /** The most open subscriptions of one caller in this process. */
  subscriptionsPerCaller: limit(100, 'The most open subscriptions of one caller in this process.'),
  /** The most requests in progress in this process. Further requests get HTTP 503 at once. */
  activeRequests: limit(512, 'The most requests in progress in this process. Further requests get HTTP 503 at once.'),
  /** The most memory that all requests together may hold. Past it, large requests get HTTP 503. */
  memoryBytes: limit(
    268_435_456,
    'The most memory that all requests together may hold. Past it, large requests get HTTP 503.',
  ),
  /** The most capacity units for one caller in a minute. Default: 60,000 with any `auth`, and otherwise `none`. */
  capacityUnitsPerMinute: z
    .union([wholeNumber(1, 'Expected a whole number from 1 to 2147483647, or none for no limit.'), oneOf(['none'])])
    .optional()
    .describe(
      'The most read and write capacity units for one caller in a minute, or none for no limit. Default: 60000 if the config has any auth, and otherwise none.',
    ),
});

export interface Limits extends Readonly<Omit<z.output<typeof limits>, 'capacityUnitsPerMinute'>> {
  /** The most read and write capacity units for one caller in a minute. Undefined means no limit. */
  readonly capacityUnitsPerMinute?: number;
}

/** The limits of a config that has no `auth`. */
export const DEFAULT_LIMITS = limits.parse({}) as Limits;

const CREDENTIAL_OPTIONS = {
  ecs_ram_role: ['roleName'],
  ram_role_arn: ['roleArn', 'roleSessionName', 'stsEndpoint'],
  oidc_role_arn: ['roleArn', 'roleSessionName', 'oidcProviderArn', 'oidcTokenFilePath', 'stsEndpoint'],
  credentials_uri: ['credentialsURI'],
};

const credentials = section({
  type: oneOf(Object.keys(CREDENTIAL_OPTIONS) as (keyof typeof CREDENTIAL_OPTIONS)[]).describe(
    'A credential type of @alicloud/credentials.',
  ),
  roleName: text.optional().describe('For ecs_ram_role: the RAM role of the ECS instance.'),
  roleArn: text.optional().describe('For ram_role_arn and oidc_role_arn: the role to assume.'),
  roleSessionName: text.optional().describe('For ram_role_arn and oidc_role_arn: the name of the role session.'),
  oidcProviderArn: text.optional().describe('For oidc_role_arn: the identity provider.'),
  oidcTokenFilePath: text.optional().describe('For oidc_role_arn: the file that holds the OIDC token.'),
  stsEndpoint: text.optional().describe('For ram_role_arn and oidc_role_arn: the host of STS.'),
  credentialsURI: httpUrl.optional().describe('For credentials_uri: the URL that returns temporary credentials.'),
}).superRefine(({ type, ...options }, context) => {
  const allowed = CREDENTIAL_OPTIONS[type];
  for (const [option, value] of Object.entries(options)) {
    if (value === undefined || allowed.includes(option)) continue;
    const message = `The type ${type} takes only ${allowed.join(', ')}. Remove this key, or change the type.`;
    context.addIssue({ code: 'custom', path: [option], message });
  }
});

export const settingsSchema = section({
  idempotency: section({ table: text.describe('The table for receipts. "apply" and "dev" create it.') })
    .optional()
    .describe('Lets every mutation take an idempotencyKey, with which it can safely be sent again.'),
  /** Without `auth`, the gateway listens on loopback only. */
  auth: z
    .union([oneOf(['none', 'custom']), section({ jwt: jwt.describe('Checks bearer tokens.') })])
    .optional()
    .describe(
      'Write none to serve everything to everyone, jwt to check tokens, or custom to call authenticate in the module. Without auth, the gateway listens on loopback only.',
    ),
  module: text.optional().describe('A TypeScript or JavaScript file with your own code, relative to this file.'),
  cors: orEmpty(cors).prefault({}).describe('Cross-origin access from browsers.'),
  limits: orEmpty(limits).prefault({}).describe('What one request may ask for and spend.'),
  graphiql: z.boolean().optional().describe('Whether GraphiQL is served. Default: only under dev, or with no auth.'),
  introspection: z.boolean().optional().describe('Whether the schema can be queried. Default: the same as graphiql.'),
  federation: z.boolean().optional().describe('Whether the schema is an Apollo Federation 2 subgraph. Default: false.'),
  trustedDocuments: section({
    manifest: text.describe(
      'A JSON file of operations from GraphQL Code Generator, Relay or Apollo, relative to this file.',
    ),
    only: z.boolean().default(true).describe('Whether every other operation is refused.'),
  })
    .optional()
    .describe('Operations that clients send by id.'),
  credentials: credentials.optional().describe('Temporary credentials. Default: the AccessKey in the environment.'),
  trustedProxies: wholeNumber(0)
    .prefault(0)
    .describe('How many proxies in front of the gateway add to X-Forwarded-For.'),
});

export type JwtSettings = z.output<typeof jwt>;
/** A credential type of @alicloud/credentials, with the options that the type takes. */
export type CredentialsSettings = z.output<typeof credentials>;

/** The config without its tables and mutations. `module` and `trustedDocuments.manifest` are absolute paths. */
export type Settings = Readonly<Omit<z.output<typeof settingsSchema>, 'limits'> & { limits: Limits }>;
