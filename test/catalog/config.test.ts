import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  ConfigError,
  configJsonSchema,
  DEFAULT_CONFIG_FILE,
  loadConfig,
  parseConfig,
} from '../../src/config/config.js';
import { DEFAULT_LIMITS } from '../../src/config/settings.js';
import { configFile, scratchFolder } from './instance.js';

const load = (content) => loadConfig(configFile(content));
const contentOf = ({ tables, settings }) => ({ tables, settings });
const JWT = 'auth: { jwt: { secretEnv: SECRET, issuer: app, audience: gateway } }';

const CLEAN = `tables:
  orders:
    columns:
      status: string
      created_at: { type: integer, as: DateTime }
      收货地址: { type: string, field: address }
    access: signedIn
${JWT}
`;

describe('a config', () => {
  it('has safe defaults', () => {
    expect(contentOf(parseConfig({}))).toEqual({
      tables: undefined,
      settings: { cors: { origins: [] }, limits: DEFAULT_LIMITS, trustedProxies: 0 },
    });
  });

  it('takes every setting, with paths relative to its file', async () => {
    const file = configFile(`auth:
  jwt: { jwksUrl: https://id.example.com/keys, issuer: app, audience: [a, b], algorithms: [rs256, EdDSA] }
limits: { pageSize: 50, capacityUnitsPerMinute: "600" }
graphiql: true
introspection: false
trustedDocuments: { manifest: build/operations.json }
credentials: { type: ecs_ram_role, roleName: reader }
trustedProxies: 2
tables: { orders: { wide: true, access: public } }
`);
    const config = await loadConfig(file);
    expect(config.path).toBe(file);
    expect(config.settings).toEqual({
      auth: {
        jwt: {
          jwksUrl: 'https://id.example.com/keys',
          issuer: 'app',
          audience: ['a', 'b'],
          algorithms: ['RS256', 'EdDSA'],
        },
      },
      cors: { origins: [] },
      limits: { ...DEFAULT_LIMITS, pageSize: 50, capacityUnitsPerMinute: 600 },
      graphiql: true,
      introspection: false,
      trustedDocuments: { manifest: join(dirname(file), 'build/operations.json'), only: true },
      credentials: { type: 'ecs_ram_role', roleName: 'reader' },
      trustedProxies: 2,
    });
  });

  it.each([
    ['no auth', undefined, undefined, undefined],
    ['no auth and a number', undefined, 500, 500],
    ['auth: none', 'none', undefined, 60_000],
    ['auth: custom', 'custom', undefined, 60_000],
    ['auth.jwt', { jwt: { secretEnv: 'SECRET', issuer: 'app', audience: 'gateway' } }, undefined, 60_000],
    ['auth and a number', 'custom', 500, 500],
    ['auth and none', 'custom', 'none', undefined],
  ])('sets the allowance of a caller under %s', (_, auth, capacityUnitsPerMinute, expected) => {
    const tables = { orders: { wide: true, access: 'public' } };
    const { limits } = parseConfig({ tables, auth, limits: { capacityUnitsPerMinute } }).settings;
    expect(limits).toEqual({ ...DEFAULT_LIMITS, concurrency: 100, capacityUnitsPerMinute: expected });
  });

  it('writes origins as browsers send them', () => {
    const origins = [
      'HTTPS://App.Example.com:443/',
      'https://app.example.com',
      'http://[::1]:5173',
      'capacitor://localhost',
      'https://例.cn',
    ];
    expect(parseConfig({ cors: { origins } }).settings.cors.origins).toEqual([
      'https://app.example.com',
      'http://[::1]:5173',
      'capacitor://localhost',
      'https://xn--fsq.cn',
    ]);
  });

  it('keeps names as they are written', async () => {
    const names = ['__proto__', 'constructor', '007', '1.10', 'null', 'true', 'on'];
    const { tables } = await load(
      `tables:\n  __proto__:\n    columns:\n${names.map((name) => `      ${name}: string\n`).join('')}`,
    );
    expect([...tables.get('__proto__').columns.keys()]).toEqual(names);
  });

  it('reads an empty "columns" as no attributes, and an empty table as its defaults', async () => {
    const { tables } = await load('tables:\n  orders:\n  users:\n    columns:\nlimits:\ncors:\n');
    expect([...tables]).toEqual([
      ['orders', {}],
      ['users', { columns: new Map() }],
    ]);
  });

  it('follows anchors and merge keys', async () => {
    const { tables } = await load('tables:\n  a: &shared { wide: false }\n  b:\n    <<: *shared\n    name: c\n');
    expect(tables.get('b')).toEqual({ wide: false, name: 'c' });
  });
});

describe('a file as people save it', () => {
  it.each([
    ['a byte order mark', `\uFEFF${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    [
      'other letter case',
      CLEAN.replace('string', 'String')
        .replace('integer', 'INTEGER')
        .replace('DateTime', 'datetime')
        .replace('signedIn', 'signed_in'),
    ],
    ['a document marker and blank lines', `---\n\n${CLEAN.replaceAll('\n', '  \n\n')}`],
  ])('reads the same with %s', async (_, content) => {
    expect(contentOf(await load(content))).toEqual(contentOf(await load(CLEAN)));
  });

  it.each(['', '\n', '# nothing yet\n', '{\n\t"$schema": "config.schema.json"\n}'])(
    'reads %j as the empty config',
    async (content) => {
      expect(contentOf(await load(content))).toEqual(contentOf(parseConfig({})));
    },
  );
});

describe('the default file', () => {
  function enterScratchFolder() {
    const before = process.cwd();
    process.chdir(scratchFolder());
    onTestFinished(() => process.chdir(before));
  }

  it('is read from the working directory, when it is there', async () => {
    enterScratchFolder();
    expect((await loadConfig()).path).toBeUndefined();
    writeFileSync(DEFAULT_CONFIG_FILE, 'auth: none');
    expect(await loadConfig()).toMatchObject({
      path: join(process.cwd(), DEFAULT_CONFIG_FILE),
      settings: { auth: 'none' },
    });
  });

  it('is not passed over when it ends in .yml', async () => {
    enterScratchFolder();
    writeFileSync('tablestore-graphql.yml', CLEAN);
    await expect(loadConfig()).rejects.toThrow('tablestore-graphql.yml: Rename this file to tablestore-graphql.yaml');
  });
});

describe('a wrong config', () => {
  const table = (...lines) => `tables:\n  orders:\n${lines.map((line) => `    ${line}\n`).join('')}`;
  const jwt = (...lines) =>
    `${table('wide: true', 'access: public')}auth:\n  jwt:\n${lines.map((line) => `    ${line}\n`).join('')}`;

  it.each([
    ['auth: none\ntabels: {}', 2, 'tabels: Unknown key. Did you mean "tables"?'],
    ['__proto__: { auth: none }', 1, '__proto__: Unknown key.'],
    ['limits:\n  rows: 5\n  page_size: 5', 3, 'limits.page_size: Unknown key. Did you mean "pageSize"?'],
    ['limits:\n  rows: 20,000', 2, 'Expected a whole number, with no separators or unit'],
    ['limits:\n  rows: 0', 2, 'Must be at least 1.'],
    ['limits:\n  timeoutMs: 9999999999', 2, 'Must be at most 2147483647.'],
    ['limits:\n  capacityUnitsPerMinute: off', 2, 'or none for no limit.'],
    ['limits:\n  capacityUnitsPerMinute: 0', 2, 'or none for no limit.'],
    ['tables:\n  # orders:', 1, 'No table is listed.'],
    ['tables: [orders]', 1, 'Expected a mapping'],
    ['auth:', 1, 'auth: Expected'],
    ['just text', 1, 'config: Expected a mapping'],
    [
      table('columns:', '  a: string', '  b: strng'),
      5,
      'tables.orders.columns.b: "strng" is not allowed here. Did you mean "string"?',
    ],
    [table('columns:', '  b: int'), 4, 'Did you mean "integer"?'],
    [table('columns:', '  b: float'), 4, 'Did you mean "double"?'],
    [table('columns:', '  b: DateTime'), 4, 'write { type: integer, as: DateTime }'],
    [table('columns:', '  b:', '    type: string', '    feild: c'), 6, 'Did you mean "field"?'],
    [table('columns:', '  b: { as: Date }'), 4, 'Did you mean "DateTime"?'],
    [table('wide: maybe'), 3, 'Expected true or false'],
    [table('name: 订单'), 3, 'Use ASCII letters'],
    [table('relations:', '  user: { tabel: users, on: { a: a } }'), 4, 'Did you mean "table"?'],
    [table('relations:', '  user: { table: users }'), 4, 'relations.user.on: This key is required.'],
    [table('relations:', '  user: { table: users, on: {} }'), 4, 'Must not be empty.'],
    [table('wide: true', 'wide: false'), 4, 'given twice'],
    ['tables:\n  orders:\n\twide: true', 3, 'indented with a tab'],
    ['auth: none\n---\ngraphiql: true', 2, 'second YAML document'],
    ['graphiql: true\nauth：none', 2, 'This line has the character ：'],
    ['graphiql: true\nauth:\u00a0none', 2, 'This line has a no-break or full-width space'],
    ['auth: !env AUTH', 1, 'not valid YAML'],
    [table('access: { claim: sub }'), 3, 'Add "auth.jwt"'],
    [`${table('access: signedIn')}auth: none`, 3, 'Add "auth.jwt"'],
    [JWT, 1, 'list the tables to serve'],
    [table('wide: true') + JWT, 2, 'every table states its "access"'],
    [table('access: public', 'wide: false') + JWT, 2, 'List its "columns", or add "wide: true"'],
    [jwt('issuer: a', 'audience: b'), 6, 'exactly one of "secretEnv"'],
    [jwt('issuer: a', 'audience: b', 'secretEnv: S', 'jwksUrl: https://a.example'), 6, 'exactly one of "secretEnv"'],
    [jwt('secretEnv: S', 'audience: b'), 6, 'auth.jwt.issuer: This key is required.'],
    [jwt('secretEnv: S', 'issuer: a', 'audience: b', 'algorithms: [none]'), 10, '"none" is not allowed here.'],
    [
      jwt('jwksUrl: https://a.example', 'issuer: a', 'audience: b', 'algorithms: [HS256]'),
      10,
      'HS256 works only with "secretEnv"',
    ],
    ['credentials:\n  type: ecs_ram_role\n  roleArn: a', 3, 'takes only roleName'],
    ...['"*"', 'https://*.example.com', 'app.example.com', 'localhost:3000', 'https://a.example/app', '"null"'].map(
      (origin) => [
        `cors:\n  origins:\n    - https://a.example\n    - ${origin}`,
        4,
        'cors.origins[1]: Expected an origin',
      ],
    ),
  ])('%j is refused at line %i', async (content, line, advice) => {
    const file = configFile(content);
    const error = await loadConfig(file).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).toContain(advice);
    expect(error.message).toContain(`${file}:${line}: `);
    expect(error.message).not.toContain('\n');
  });

  it.each(['secretEnv: hunter2/hunter2', 'secret: hunter2', 'secretEnv: "hunter2'])(
    'does not repeat the secret in %j',
    async (line) => {
      const error = await load(jwt('issuer: a', 'audience: b', line)).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ConfigError);
      expect(error.message).not.toContain('hunter2');
    },
  );

  it('names the cause when the file cannot be read', async () => {
    await expect(loadConfig(join(scratchFolder(), 'absent.yaml'))).rejects.toThrow(
      'absent.yaml: There is no such file.',
    );
    await expect(loadConfig(scratchFolder())).rejects.toThrow('This is a folder.');
    await expect(load(Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'))).rejects.toThrow('Save it as UTF-8.');
  });

  it('names the key when it is given as an object', () => {
    expect(() => parseConfig({ limits: { dept: 3 } })).toThrow(
      new ConfigError('limits.dept: Unknown key. Did you mean "depth"?'),
    );
  });
});

describe('the JSON Schema', () => {
  const schema = configJsonSchema();
  const propertiesOf = (node) =>
    typeof node === 'object' && node
      ? [...Object.entries(node.properties ?? {}), ...Object.values(node).flatMap(propertiesOf)]
      : [];

  it('is the one that "npm run generate" writes', () => {
    expect(JSON.parse(readFileSync('schema/config.schema.json', 'utf8'))).toEqual(schema);
  });

  it('describes every key, and so does the reference', () => {
    const reference = readFileSync('docs/config.md', 'utf8');
    const properties = propertiesOf(schema);
    expect(properties.map(([key]) => key)).toEqual(expect.arrayContaining(['tables', 'field', 'claim', 'nodeIds']));
    expect(properties.filter(([, { description }]) => !description)).toEqual([]);
    expect(properties.map(([key]) => key).filter((key) => !reference.includes(`\`${key}\``))).toEqual([]);
    for (const [limit, value] of Object.entries(DEFAULT_LIMITS))
      expect(reference).toContain(`| \`${limit}\` | ${value} |`);
  });
});
