import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { type DeclaredTable, declareReceipts, declareTables } from './declared-tables.js';
import { ConfigError, type ConfigPath, type ErrorAt, problemAt } from './error.js';
import { isMapping, named, orEmpty, parseOrThrow, section } from './parts.js';
import { claimNamedBy, isForAnyone, type RuleConfig, type RulesInput, WRITE_KINDS } from './rule-schema.js';
import { DEFAULT_UNITS_PER_MINUTE, type Settings, settingsSchema } from './settings.js';
import { type MutationConfig, mutationSchema, type TableConfig, tableSchema } from './table-schema.js';
import { readYaml } from './yaml.js';

/** The shape of tablestore-graphql.yaml. docs/config.md describes every key. */
export interface ConfigInput extends z.input<typeof settingsSchema> {
  /** The only tables that are served. Default: every table. */
  tables?: Readonly<Record<string, z.input<typeof tableSchema> | null>>;
  mutations?: Readonly<Record<string, z.input<typeof mutationSchema> & { access: RulesInput }>>;
}

const configSchema = orEmpty(
  section({
    tables: orEmpty(named(orEmpty(tableSchema)))
      // Commenting out the last table must not expose every table.
      .refine((tables) => tables.size > 0, 'No table is listed. List some, or remove "tables" to serve every table.')
      .optional()
      .describe('The tables to serve, by their names in Tablestore. Default: every table.'),
    mutations: orEmpty(named(mutationSchema))
      .optional()
      .describe('The mutations, by the names of their fields. Default: none.'),
    ...settingsSchema.shape,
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

/** A config that is valid by itself. `loadCatalog` then checks it against the instance. */
export interface Config {
  /** The absolute path of its file, if it has one. */
  readonly path: string | undefined;
  /** Undefined means every table. */
  readonly tables: ReadonlyMap<string, TableConfig> | undefined;
  /** The tables that `apply` makes. One that is not also in `tables` is the gateway's own, and is not served. */
  readonly declared: readonly DeclaredTable[];
  readonly mutations: ReadonlyMap<string, MutationConfig>;
  readonly settings: Settings;
  readonly errorAt: ErrorAt;
}

/** Checks a config that is given as an object. Paths in it are relative to the working directory. */
export function parseConfig(input: unknown): Config {
  // A URL or a promise has no keys of its own, so it would look like the empty config, which serves every table.
  if (!isMapping(input ?? {}))
    throw new ConfigError("Give the config as a plain object, or its file's path as a string.");
  return checkConfig(input, undefined, (path, problem) => new ConfigError(problemAt(path, problem)));
}

/** Reads `file`, or else the default file in the working directory. With neither, returns the empty config. */
export async function loadConfig(file?: string): Promise<Config> {
  if (file === undefined) {
    if (existsSync(DEFAULT_CONFIG_FILE)) return loadConfig(DEFAULT_CONFIG_FILE);
    // Ignoring a config file with the wrong extension would serve every table to everyone.
    const misnamed = ['.yml', '.json'].map((ending) => DEFAULT_CONFIG_FILE.replace('.yaml', ending)).find(existsSync);
    if (misnamed)
      throw new ConfigError(`Rename this file to ${DEFAULT_CONFIG_FILE}, or name it with --config.`, misnamed);
    return parseConfig({});
  }
  const { input, errorAt } = readYaml(await readText(file), file);
  return checkConfig(input, resolve(file), errorAt);
}

/** Takes the `config` option of the library: a config, the path of its file, or nothing for the default file. */
export const configFrom = async (given: ConfigInput | string | undefined): Promise<Config> =>
  typeof given === 'object' ? parseConfig(given) : loadConfig(given);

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
    throw new ConfigError(
      READ_PROBLEMS[code] ?? `This file cannot be read (${code}). Check its path and permissions.`,
      file,
    );
  }
}

function checkConfig(input: unknown, path: string | undefined, errorAt: ErrorAt): Config {
  const { tables, mutations = new Map(), $schema: _, ...given } = parseOrThrow(configSchema, input, errorAt);
  const { auth, cors, limits, trustedDocuments: documents } = given;
  const folder = path === undefined ? '.' : dirname(path);
  const perMinute = limits.capacityUnitsPerMinute ?? (auth === undefined ? 'none' : DEFAULT_UNITS_PER_MINUTE);
  const settings: Settings = {
    ...given,
    limits: { ...limits, capacityUnitsPerMinute: perMinute === 'none' ? undefined : perMinute },
    trustedDocuments: documents && { ...documents, manifest: resolve(folder, documents.manifest) },
    module: given.module && resolve(folder, given.module),
  };
  if (cors.credentials && auth !== 'custom') {
    throw errorAt(
      ['cors', 'credentials'],
      'Only "authenticate" reads cookies. Set "auth: custom", or remove this key.',
    );
  }
  const declared = declareTables(tables ?? new Map(), mutations, errorAt);
  if (given.idempotency) declared.push(declareReceipts(given.idempotency.table, tables, errorAt));
  const config = { path, tables, declared, mutations, settings, errorAt };
  checkAccessIsStated(config);
  return config;
}

/** Whether the gateway finds out who each caller is, by a token or by the module's `authenticate`. */
export const knowsCallers = ({ settings: { auth } }: Config): boolean => auth !== undefined && auth !== 'none';

/** Whether a template could call one of the module's functions. */
export const hasDerivedColumns = ({ tables }: Config): boolean =>
  [...(tables?.values() ?? [])].some(({ columns }) => [...(columns?.values() ?? [])].some(({ derive }) => derive));

function checkAccessIsStated(config: Config): void {
  const { tables, errorAt } = config;
  if (!knowsCallers(config)) {
    const [path] = listRules(config).find(([, rules]) => !(rules ?? []).every(isForAnyone)) ?? [];
    if (path) throw errorAt(path, 'This rule needs tokens to check. Add "auth.jwt", or remove the rule.');
    for (const [name, { relations }] of tables ?? []) {
      const [field] = [...(relations ?? [])].find(([, { on }]) => [...on.values()].some(claimNamedBy)) ?? [];
      if (field) throw errorAt(['tables', name, 'relations', field, 'on'], '$claims needs tokens. Add "auth.jwt".');
    }
    return;
  }
  const [auth, authPath] =
    config.settings.auth === 'custom' ? ['auth: custom', ['auth']] : ['auth.jwt', ['auth', 'jwt']];
  if (!tables)
    throw errorAt(authPath, `With ${auth}, list the tables to serve under "tables", each with its "access".`);
  for (const [name, { access, columns, wide }] of tables) {
    const refuse = (problem: string): Error => errorAt(['tables', name], `With ${auth}, every table states ${problem}`);
    if (access === undefined) throw refuse('its "access". Add public, signedIn or { claim: sub }.');
    if (!columns && !wide) throw refuse('what it shows. List its "columns", or add "wide: true".');
  }
}

type RulesAtPath = [ConfigPath, readonly RuleConfig[] | undefined];

function listRules({ tables = new Map(), mutations }: Config): RulesAtPath[] {
  const ofTables = [...tables].flatMap(([name, { access, write, columns = new Map() }]): RulesAtPath[] => [
    [['tables', name, 'access'], access],
    ...WRITE_KINDS.map((kind): RulesAtPath => [['tables', name, 'write'], write?.[kind]]),
    ...[...columns].map(([column, { access }]): RulesAtPath => [['tables', name, 'columns', column, 'access'], access]),
  ]);
  return [
    ...ofTables,
    ...[...mutations].map(([name, { access }]): RulesAtPath => [['mutations', name, 'access'], access]),
  ];
}
