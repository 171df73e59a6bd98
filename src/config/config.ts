import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import type { ValueType } from '../protocol/values.js';
import { ConfigError, type ConfigPath, type ErrorAt, problemAt } from './error.js';
import { check, isMapping, named, orEmpty, section } from './parts.js';
import type { CredentialsSettings, JwtSettings, Limits, Settings } from './settings.js';
import { settingsShape } from './settings.js';
import type { MutationConfig, Presentation, TableConfig, TimeUnit } from './table-schema.js';
import { isPublic, mutationSchema, type RuleConfig, tableSchema } from './table-schema.js';
import { readYaml } from './yaml.js';

/** The shape of tablestore-graphql.yaml. docs/config.md describes every key. */
export interface ConfigInput {
  /** Only these are served. Default: every table. */
  tables?: Readonly<Record<string, TableInput | null>>;
  mutations?: Readonly<Record<string, MutationInput>>;
  module?: string;
  auth?: 'none' | 'custom' | { jwt: JwtSettings };
  cors?: { origins?: string | readonly string[]; credentials?: boolean };
  limits?: Partial<Limits>;
  graphiql?: boolean;
  introspection?: boolean;
  federation?: boolean;
  trustedDocuments?: { manifest: string; only?: boolean };
  credentials?: CredentialsSettings;
  trustedProxies?: number;
}

export interface TableInput {
  /** The base of its GraphQL names. Default: the table's name. */
  name?: string;
  description?: string;
  /** False leaves it out of Query, so that only relations reach it. */
  root?: boolean;
  /** Whether its changes can be subscribed to. Its stream must be on. */
  live?: boolean;
  search?: readonly string[];
  indexes?: Readonly<Record<string, { name?: string } | null>>;
  /** The only attributes that are served. Default: the declared ones. */
  columns?: Readonly<Record<string, ColumnInput | null>>;
  /** Whether `cells` also returns other columns. Default: true unless `columns` is given. */
  wide?: boolean;
  /** Whether old versions are served. Default: true unless `auth.jwt` is set. */
  history?: boolean;
  relations?: Readonly<Record<string, RelationInput>>;
  access?: RulesInput;
  /** Who may create, update and delete its rows. Default: nobody. */
  write?: RulesInput;
}

export interface MutationInput extends Omit<MutationConfig, 'access' | 'set' | 'increment'> {
  access: RulesInput;
  set?: Readonly<Record<string, unknown>>;
  increment?: Readonly<Record<string, number | bigint>>;
}

type RuleInput =
  'public' | 'signedIn' | { role?: string; claim?: string; column?: string; via?: string; where?: RulesInput };

/** A rule, or a list of which any one is enough. */
export type RulesInput = RuleInput | readonly RuleInput[];

type TypeInput = Lowercase<ValueType> | ValueType;

export type ColumnInput =
  | TypeInput
  | {
      type?: TypeInput;
      as?: Presentation;
      field?: string;
      description?: string;
      unit?: TimeUnit;
      reversed?: boolean;
      derive?: string;
      stored?: boolean;
      hidden?: boolean;
      readOnly?: boolean;
      access?: RulesInput;
    };

export interface RelationInput {
  table: string;
  index?: string;
  /** Their key column: our column. */
  on: Readonly<Record<string, string>>;
}

export const configSchema = orEmpty(
  section({
    tables: orEmpty(named(tableSchema))
      // Commenting out the last table must not put every table on show.
      .refine((tables) => tables.size > 0, 'No table is listed. List some, or remove "tables" to serve every table.')
      .optional()
      .describe('The tables to serve, by their names in Tablestore. Default: every table.'),
    mutations: orEmpty(named(mutationSchema))
      .optional()
      .describe('Writes, by the names of their fields. Default: none.'),
    ...settingsShape,
    $schema: z.string().optional().describe('For editors, in a JSON file. The gateway ignores it.'),
  }),
);

/** The config's JSON Schema, for editors. */
export function configJsonSchema(): object {
  return { title: 'tablestore-graphql config', ...toJsonSchema(configSchema) };
}

function toJsonSchema(schema: z.core.$ZodType): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      if (!(zodSchema instanceof z.ZodMap)) return;
      const { $schema: _, ...additionalProperties } = toJsonSchema(zodSchema.valueType);
      Object.assign(jsonSchema, { type: 'object', additionalProperties });
    },
  });
}

export { ConfigError } from './error.js';

export const DEFAULT_CONFIG_FILE = 'tablestore-graphql.yaml';

/** A config that is sound in itself. `loadCatalog` checks it against the instance. */
export interface Config {
  /** The absolute path of its file, if it has one. */
  readonly path: string | undefined;
  /** Undefined means every table. */
  readonly tables: ReadonlyMap<string, TableConfig> | undefined;
  readonly mutations: ReadonlyMap<string, MutationConfig>;
  readonly settings: Settings;
  readonly errorAt: ErrorAt;
}

/** Checks a config that is given as an object. Paths in it are relative to the working directory. */
export function parseConfig(input: unknown): Config {
  // A URL or a promise has no keys of its own, so it would pass for the config that serves every table.
  if (!isMapping(input ?? {}))
    throw new ConfigError("Give the config as a plain object, or its file's path as a string.");
  return checkConfig(input, undefined, (path, problem) => new ConfigError(problemAt(path, problem)));
}

/** Reads `file`. With none, reads the default file in the working directory, or else gives the empty config. */
export async function loadConfig(file?: string): Promise<Config> {
  if (file === undefined) {
    if (existsSync(DEFAULT_CONFIG_FILE)) return loadConfig(DEFAULT_CONFIG_FILE);
    // Passing over a config that was meant to apply would serve every table to everyone.
    const stray = ['.yml', '.json'].map((ending) => DEFAULT_CONFIG_FILE.replace('.yaml', ending)).find(existsSync);
    if (stray) throw new ConfigError(`Rename this file to ${DEFAULT_CONFIG_FILE}, or name it with --config.`, stray);
    return parseConfig({});
  }
  const { input, errorAt } = readYaml(await readText(file), file);
  return checkConfig(input, resolve(file), errorAt);
}

const READ_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'There is no such file. Check the path, or write a config with "tablestore-graphql init".',
  EISDIR: 'This is a folder. Name the config file in it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'This file is not UTF-8 text. Save it as UTF-8.',
};

async function readText(file: string): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    throw new ConfigError(READ_PROBLEMS[code] ?? `It cannot be read (${code}). Check its path and permissions.`, file);
  }
}

function checkConfig(input: unknown, path: string | undefined, errorAt: ErrorAt): Config {
  const result = check(configSchema, input);
  if (!('value' in result)) throw errorAt(result.path, result.message);

  const { tables, auth, cors, limits, graphiql, introspection, federation, credentials, trustedProxies } = result.value;
  const { trustedDocuments: documents, module: code } = result.value;
  const folder = path === undefined ? '.' : dirname(path);
  const files = {
    trustedDocuments: documents && { ...documents, manifest: resolve(folder, documents.manifest) },
    module: code && resolve(folder, code),
  };
  const settings = { auth, cors, limits, graphiql, introspection, federation, credentials, trustedProxies, ...files };
  if (cors.credentials && auth !== 'custom') {
    throw errorAt(
      ['cors', 'credentials'],
      'Only "authenticate" reads cookies. Set "auth: custom", or remove this key.',
    );
  }
  const config = { path, tables, mutations: result.value.mutations ?? new Map(), settings, errorAt };
  checkAccessIsStated(config);
  return config;
}

export const knowsCallers = ({ settings: { auth } }: Config): boolean => auth !== undefined && auth !== 'none';

function checkAccessIsStated(config: Config): void {
  const { tables, errorAt } = config;
  if (!knowsCallers(config)) {
    const [path] = listRules(config).find(([, rules]) => !(rules ?? []).every(isPublic)) ?? [];
    if (path) throw errorAt(path, 'This rule needs tokens to check. Add "auth.jwt", or remove the rule.');
    return;
  }
  const [under, at] = config.settings.auth === 'custom' ? ['auth: custom', ['auth']] : ['auth.jwt', ['auth', 'jwt']];
  if (!tables) throw errorAt(at, `With ${under}, list the tables to serve under "tables", each with its "access".`);
  for (const [name, { access, columns, wide }] of tables) {
    const refuse = (problem: string): Error =>
      errorAt(['tables', name], `With ${under}, every table states ${problem}`);
    if (access === undefined) throw refuse('its "access". Add public, signedIn or { claim: sub }.');
    if (!columns && !wide) throw refuse('what it shows. List its "columns", or add "wide: true".');
  }
}

type PlacedRules = [ConfigPath, readonly RuleConfig[] | undefined];

function listRules({ tables = new Map(), mutations }: Config): PlacedRules[] {
  const ofTables = [...tables].flatMap(([name, { access, write, columns = new Map() }]): PlacedRules[] => [
    [['tables', name, 'access'], access],
    [['tables', name, 'write'], write],
    ...[...columns].map(([column, { access }]): PlacedRules => [['tables', name, 'columns', column, 'access'], access]),
  ]);
  return [
    ...ofTables,
    ...[...mutations].map(([name, { access }]): PlacedRules => [['mutations', name, 'access'], access]),
  ];
}
