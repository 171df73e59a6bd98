import { expect, it } from 'vitest';
import { createGateway } from '../../src/index.js';
import { configFile } from '../catalog/instance.js';
import { columns } from '../graph/support.js';
import { AUTH, startTables } from './harness.js';

const TABLES = [
  {
    name: 'docs',
    key: columns({ doc: 'STRING' }),
    columns: columns({ tag: 'STRING' }),
    indexes: [{ name: 'by_tag', key: ['tag'] }],
  },
  { name: 'events', key: [...columns({ topic: 'STRING' }), { name: 'seq', type: 'INTEGER', autoIncrement: true }] },
  { name: 'logs', key: columns({ log: 'STRING' }), allowUpdate: false },
];
const HEAD = `auth: ${JSON.stringify(AUTH)}
tables:
  docs:
    columns: { tag: { derive: "{a}#{b}" }, a: string, b: string, owner: string, hits: integer, margin: { type: string, hidden: true } }
    relations: { log: { table: logs, on: { log: owner } }, own: { table: logs, on: { log: doc } } }
    access: public
  events: { columns: { text: string }, access: public }
  logs: { columns: { text: string }, access: public }
mutations:
`;
const NAME_LINE = HEAD.split('\n').length;

// A mutation's lines, with ! before the one at fault if that is not its name, and what the error must say.
const CASES = [
  ['access: public', /exactly one of "create", "update" and "delete"/],
  ['create: docs; !delete: docs; access: public', /exactly one of/],
  ['create: docs', /reading never implies writing. Add who may write/],
  ['!create: doc; access: public', /"doc" is not served.*"docs"/],
  ['create: docs; access: public; !if: { hits: { eq: 1 } }', /create takes no "if". Remove it/],
  ['delete: docs; access: public; !input: [a]', /delete takes no "input". Remove it/],
  ['create: docs; access: public; !atomic: true', /Add "many: true"/],
  [
    'update: docs; access: public; input: [hits]; !upsert: true; if: { hits: { eq: 1 } }',
    /cannot pass "if". Remove "upsert" or "if"/,
  ],
  ['update: docs; access: { claim: sub, column: owner }; input: [hits]; !upsert: true', /put the rule on a key column/],
  ['update: events; access: public; input: [text]; !upsert: true', /auto-increment column "seq". Remove "upsert"/],
  ['create: events; access: public; many: true; !atomic: true', /rules out transactions. Remove "atomic"/],
  ['create: events; access: public; !set: { seq: 1 }', /the service chooses. Remove it/],
  ['!update: logs; access: public; input: [text]', /does not allow updates/],
  ['create: docs; access: public; !input: [hitz]', /"hitz".*"hits"/],
  ['create: docs; access: public; !input: [margin]', /Put it under "set"/],
  ['create: docs; access: public; !input: [tag]', /is derived. Name its sources/],
  ['update: docs; access: public; !input: [doc]', /part of the key, which cannot change/],
  ['create: docs; access: public; !input: [hits]; set: { hits: 1 }', /also under "set". Remove it from one/],
  ['create: docs; access: public; !required: [hits]', /not under "input". Add it there/],
  ['delete: docs; access: public; !set: { hits: 1 }', /a delete writes nothing. Remove it/],
  ['update: docs; access: public', /changes nothing. Give it an "input"/],
  ['update: docs; access: public; input: [a]', /"a" and "b", so an update of one must give the other/],
  ['update: docs; access: public; !increment: { owner: 1 }', /Name an integer attribute/],
  ['update: docs; access: public; !increment: { hits: 1.5 }', /Expected a whole number/],
  ['update: docs; access: public; input: [hits]; !increment: { hits: 1 }', /also under "input" or "set"/],
  ['create: docs; access: public; set: { doc: $uuid }; !many: true', /Add an "input", or remove "many"/],
  ['create: docs; !access: { via: own }', /"via" needs "where"/],
  ['delete: docs; !access: { via: log, where: { claim: sub } }', /must start from key columns/],
  ['create: docs; access: public; !set: { hits: many }', /BigInt/],
  ['create: docs; access: public; !set: { doc: null }', /String/],
  [`create: docs; access: public; !set: { doc: ${'k'.repeat(1025)} }`, /limit of 1024 bytes/],
  ['create: docs; access: public; !set: { a: "x#y", b: z }', /"a"/],
  ['create: docs; access: public; !set: { hits: $uuid }', /cannot hold \$uuid/],
  ['create: docs; access: public; !set: { owner: $user }', /Write \$uuid, \$now or \$claims.NAME/],
  ['create: docs; access: public; !set: { owner: $claims. }', /Write \$uuid, \$now or \$claims.NAME/],
  ['create: docs; access: public; !check: { hits: { gt: 0 } }', /"hits" is not a column of the input/],
  ['delete: docs; access: public; !if: { hitz: { eq: 1 } }', /not a served column.*"hits"/],
  ['delete: docs; access: public; !if: { hits: 1 }', /Expected a comparison/],
  ['delete: docs; access: public; !if: { hits: { eqq: 1 } }', /Unknown operator.*"eq"/],
  ['delete: docs; access: public; !if: { hits: { eq: null } }', /BigInt/],
  ['delete: docs; access: public; !if: { owner: { eq: $claims.sub } }', /only constants/],
  [
    'delete: docs; access: public; !if: { owner: { contains: a } }',
    /does not support "contains". Use fewer or simpler/,
  ],
  ['delete: docs; access: public; !if: { owner: { eq: a, ignoreCase: true } }', /does not support "ignoreCase"/],
  [
    'delete: docs; access: public; !if: { hits: { in: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] } }',
    /32 nodes/,
  ],
];

it('stops at a mutation that cannot work, with its line and the way out', async () => {
  const { local } = await startTables(TABLES);
  const logger = { info() {}, warn() {}, error() {} };
  const errorOf = (yaml) =>
    createGateway({ client: local.clientOptions, config: configFile(yaml), logger }).then(
      (gateway) => gateway.close(),
      ({ line, message }) => ({ line, message }),
    );
  const expectError = async (yaml, line, message) =>
    expect
      .soft(await errorOf(yaml), yaml.slice(HEAD.length))
      .toEqual({ line, message: expect.stringMatching(message) });

  for (const [given, message] of CASES) {
    const lines = given.split('; ');
    const yaml = `${HEAD}  change:\n${lines.map((line) => `    ${line.replace('!', '')}\n`).join('')}`;
    await expectError(yaml, NAME_LINE + 1 + lines.findIndex((line) => line.startsWith('!')), message);
  }
  await expectError(`${HEAD}  place-order: { create: docs, access: public }`, NAME_LINE, /ASCII letters/);
  const writable = (table) => HEAD.replace(`${table}: { columns`, `${table}: { write: public, columns`);
  await expectError(
    `${writable('events')}  createEvents: { create: docs, access: public }`,
    NAME_LINE,
    /Choose another/,
  );
  await expectError(
    writable('logs').replace('mutations:\n', ''),
    NAME_LINE - 2,
    /List a create and a delete under "mutations"/,
  );
});
