import { z } from 'zod';
import { oneOf, orEmpty, section, shortOrLong, text, wholeNumber } from './parts.js';

export const DEFAULT_LIMITS = {
  /** The largest `first` or `last`. */
  pageSize: 1000,
  /** The most rows that a query could return, with nesting and aliases multiplied out. */
  rows: 20_000,
  /** The same for rows times selected fields, with cells and the values inside JSON. */
  values: 500_000,
  /** The deepest nesting of fields. */
  depth: 15,
  bodyBytes: 262_144,
  responseBytes: 33_554_432,
  /** Read capacity units for one request. */
  capacityUnits: 4096,
  timeoutMs: 10_000,
  /** Tablestore calls in flight for one request. */
  concurrency: 16,
  /** Lexical tokens in a document. */
  tokens: 5000,
  /** The deepest nesting of `and`, `or` and `not`. */
  filterDepth: 12,
  /** Conditions and combinators in one filter. */
  filterNodes: 200,
  /** Values in one `in` of a filter. */
  inValues: 1000,
  /** Ids in one `nodes` field, or representations in one `_entities`. */
  nodeIds: 1000,
  /** Operations in one request. They share its other limits. */
  batch: 10,
  /** Rows that one request may write. */
  writes: 200,
  /** Open subscriptions in this process, and those of one caller. */
  subscriptions: 10_000,
  subscriptionsPerCaller: 100,
  /** Requests in progress in this process. Any more get HTTP 503 at once. */
  activeRequests: 512,
  /** Memory for the reads and answers of all requests together. */
  memoryBytes: 268_435_456,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS> & {
  /** Capacity units, read and written, for one caller in a minute. Unlimited by default. */
  readonly capacityUnitsPerMinute?: number;
};

export interface JwtSettings {
  /** Exactly one of `secretEnv`, the name of a variable that holds an HMAC secret, and `jwksUrl`. */
  readonly secretEnv?: string;
  readonly jwksUrl?: string;
  readonly issuer: string;
  readonly audience: string | readonly string[];
  /** The claim that `audience` is checked against. Default: aud. */
  readonly audienceClaim?: string;
  /** The claim that holds the caller's roles. Default: roles. */
  readonly rolesClaim?: string;
  /** By default the HMAC ones with `secretEnv`, and the public-key ones with `jwksUrl`. */
  readonly algorithms?: readonly string[];
}

/** An explicit credential type of @alicloud/credentials, with the options that the type takes. */
export interface CredentialsSettings {
  readonly type: 'ecs_ram_role' | 'ram_role_arn' | 'oidc_role_arn' | 'credentials_uri';
  readonly roleName?: string;
  readonly roleArn?: string;
  readonly roleSessionName?: string;
  readonly oidcProviderArn?: string;
  readonly oidcTokenFilePath?: string;
  readonly stsEndpoint?: string;
  readonly credentialsURI?: string;
}

/** Everything in the config but its tables, with the defaults filled in. */
export interface Settings {
  /** Undefined means that nobody chose: loopback only. */
  readonly auth: 'none' | 'custom' | { readonly jwt: JwtSettings } | undefined;
  readonly cors: { readonly origins: readonly string[]; readonly credentials?: boolean };
  /** The absolute path of the application's code. */
  readonly module: string | undefined;
  readonly limits: Limits;
  /** Undefined means on under `dev` or with no `auth`, and otherwise off. */
  readonly graphiql: boolean | undefined;
  /** Undefined means the same as `graphiql`. */
  readonly introspection: boolean | undefined;
  readonly federation: boolean | undefined;
  /** `manifest` is an absolute path. With `only`, the default, no other operation is run. */
  readonly trustedDocuments: { readonly manifest: string; readonly only: boolean } | undefined;
  readonly credentials: CredentialsSettings | undefined;
  /** How many proxies in front of the gateway add to X-Forwarded-For. Default 0. */
  readonly trustedProxies: number;
}

const httpUrl = z.url({ protocol: /^https?$/, error: 'Expected a URL that begins with https:// or http://.' });

export const HMAC_ALGORITHMS: readonly string[] = ['HS256', 'HS384', 'HS512'];
export const PUBLIC_KEY_ALGORITHMS: readonly string[] = [
  ...['RS', 'PS', 'ES'].flatMap((family) => [`${family}256`, `${family}384`, `${family}512`]),
  ...['EdDSA', 'Ed25519'],
];

const jwt = section({
  secretEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Expected the bare name of an environment variable, such as JWT_SECRET, not the secret.')
    .optional()
    .describe('The name of the environment variable that holds the HMAC secret.'),
  jwksUrl: httpUrl.optional().describe("The URL of the issuer's public keys, in place of secretEnv."),
  issuer: text.describe('The iss that a token must have.'),
  audience: shortOrLong(text, z.array(text).min(1)).describe('The aud that a token must have, or a list of choices.'),
  audienceClaim: text.optional().describe('The claim that holds the audience, such as client_id. Default: aud.'),
  rolesClaim: text.optional().describe("The claim that holds the caller's roles. Default: roles."),
  algorithms: z
    .array(oneOf([...HMAC_ALGORITHMS, ...PUBLIC_KEY_ALGORITHMS]))
    .min(1)
    .optional()
    .describe('Default: the HMAC ones with secretEnv, and the public-key ones with jwksUrl.'),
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

/** In the form that browsers send. Schemes of apps, such as capacitor://localhost, have no `URL.origin`. */
function normalOrigin(given: string): string | undefined {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url?.host || url.host.includes('*')) return undefined;
  const origin = `${url.protocol}//${url.host}`;
  return url.href === origin || url.href === `${origin}/` ? origin.toLowerCase() : undefined;
}

const origin = z
  .string()
  .refine(
    normalOrigin,
    'Expected an origin, such as https://app.example.com: a scheme, a host and perhaps a port, with no path or "*".',
  );

const cors = section({
  origins: shortOrLong(origin, z.array(origin))
    .nullish()
    .describe('The origins whose pages may call the gateway, such as https://app.example.com. Default: none.'),
  credentials: z.boolean().optional().describe('Whether those pages may send cookies. It needs auth: custom.'),
}).transform(({ origins, credentials }) => ({
  credentials,
  origins: [...new Set([origins ?? []].flat().flatMap((given) => normalOrigin(given) ?? []))],
}));

const LIMIT_DESCRIPTIONS: Record<keyof typeof DEFAULT_LIMITS, string> = {
  pageSize: 'The largest first or last.',
  rows: 'The most rows that a query could return, with nesting and aliases multiplied out.',
  values: 'The same as rows, for rows times selected fields, with cells and the values inside JSON.',
  depth: 'The deepest nesting of fields.',
  bodyBytes: 'The largest request body.',
  responseBytes: 'The largest answer.',
  capacityUnits: 'Read capacity units for one request.',
  timeoutMs: 'The time for one request.',
  concurrency: 'Tablestore calls in flight for one request.',
  tokens: 'Lexical tokens in a document.',
  filterDepth: 'The deepest nesting of and, or and not.',
  filterNodes: 'Conditions and combinators in one filter.',
  inValues: 'Values in one in of a filter.',
  nodeIds: 'Ids in one nodes field, or representations in one _entities.',
  batch: 'Operations in one request. They share its other limits.',
  writes: 'Rows that one request may write.',
  subscriptions: 'Open subscriptions in this process.',
  subscriptionsPerCaller: 'Open subscriptions of one caller in this process.',
  activeRequests: 'Requests in progress in this process. Any more get HTTP 503 at once.',
  memoryBytes:
    'Memory for the reads and answers of all requests together. Past it, they wait briefly and get HTTP 503.',
};

const limit = wholeNumber(1);

const limits = section({
  ...Object.fromEntries(
    Object.entries(LIMIT_DESCRIPTIONS).map(([name, description]) => [
      name,
      limit.prefault(DEFAULT_LIMITS[name as keyof typeof DEFAULT_LIMITS]).describe(description),
    ]),
  ),
  capacityUnitsPerMinute: limit
    .optional()
    .describe('Capacity units, read and written, for one caller in a minute. Default: no limit.'),
}) as z.ZodType as z.ZodType<Limits>; // fromEntries forgets the names, which LIMIT_DESCRIPTIONS has in full.

const CREDENTIAL_OPTIONS: Record<CredentialsSettings['type'], readonly (keyof CredentialsSettings)[]> = {
  ecs_ram_role: ['roleName'],
  ram_role_arn: ['roleArn', 'roleSessionName', 'stsEndpoint'],
  oidc_role_arn: ['roleArn', 'roleSessionName', 'oidcProviderArn', 'oidcTokenFilePath', 'stsEndpoint'],
  credentials_uri: ['credentialsURI'],
};

const credentials = section({
  type: oneOf(Object.keys(CREDENTIAL_OPTIONS) as CredentialsSettings['type'][]).describe(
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
  const taken: readonly string[] = CREDENTIAL_OPTIONS[type];
  for (const [option, value] of Object.entries(options)) {
    if (value === undefined || taken.includes(option)) continue;
    const message = `The type ${type} takes only ${taken.join(', ')}. Remove this key, or change the type.`;
    context.addIssue({ code: 'custom', path: [option], message });
  }
});

export const settingsShape = {
  auth: shortOrLong(oneOf(['none', 'custom']), section({ jwt: jwt.describe('Checks bearer tokens.') }))
    .optional()
    .describe(
      'none, to serve everything to everyone; jwt; or custom, for authenticate in the module. Without it the gateway listens on loopback only.',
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
};
