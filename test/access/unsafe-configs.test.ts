import { describe, expect, it } from 'vitest';
import { columns, startInstance } from '../catalog/instance.js';

const DEFINITIONS = [
  { name: 'members', key: columns({ room: 'STRING', user: 'STRING' }) },
  { name: 'messages', key: columns({ room: 'STRING', n: 'INTEGER' }) },
  {
    name: 'orders',
    key: columns({ pk: 'STRING' }),
    columns: columns({ digest: 'STRING', chat: 'STRING' }),
    indexes: [
      { name: 'by_digest', key: ['digest'] },
      { name: 'by_chat', key: ['chat'] },
    ],
  },
];
const AUTH = 'auth: { jwt: { jwksUrl: "https://login.example.com/jwks.json", issuer: me, audience: me } }';
const OWN = '{ claim: sub, column: user }';

/** The error of a config, or 'starts'. */
async function outcomeOf(tables, mutations = '') {
  const { catalog } = await startInstance(DEFINITIONS);
  return catalog(`tables: { ${tables} }\nmutations: { ${mutations} }\n${AUTH}`).then(
    () => 'starts',
    ({ message }) => message,
  );
}

/** Asserts that the config stops with advice, and that it starts once the advice is followed. */
async function expectAdvice(configOf, unsafe, advice, safe = advice) {
  expect(await outcomeOf(...[configOf(unsafe)].flat())).toContain(advice);
  expect(await outcomeOf(...[configOf(safe)].flat())).toBe('starts');
}

const chat = (members, { on = 'room: room', rule = 'via: membership' } = {}) => `
  members: { columns: { role: string }, ${members} },
  messages: { columns: {}, relations: { membership: { table: members, on: { ${on} } } }, access: { ${rule} } }`;
const orders = (columns, rest = '') => `orders: { access: signedIn, columns: { ${columns} }, ${rest} }`;

describe('start-up stops, and says what to write, at', () => {
  it.each(['room: room', 'room: room, user: $claims.sub'])(
    'a write of memberships that are joined on %s',
    async (on) => {
      const configOf = (write) => chat(`access: ${OWN}, ${write}`, { on });
      await expectAdvice(configOf, `write: ${OWN}`, 'write: { delete: RULE }', `write: { delete: ${OWN} }`);
      await expectAdvice(configOf, 'write: { create: signedIn }', 'Add a "role"', 'write: { create: { role: admin } }');
    },
  );

  it.each(['create: members', 'update: members, upsert: true, input: role'])('a mutation with %s', (kind) => {
    const configOf = (set) => [chat(`access: ${OWN}`), `join: { ${kind}, access: ${OWN}, ${set} }`];
    return expectAdvice(configOf, '', 'set: { room: $uuid }');
  });

  it('an update of the column that an index joins on', () => {
    const relations = 'relations: { order: { table: orders, index: by_chat, on: { chat: room }, hidden: true } }';
    const tables = `${orders('chat: string, buyer: string')},
      messages: { columns: {}, ${relations}, access: { via: order, where: { claim: sub, column: buyer } } }`;
    const configOf = (rule) => [tables, `move: { update: orders, input: chat, access: { ${rule} } }`];
    return expectAdvice(configOf, 'claim: sub, column: buyer', 'callers choose "chat"', 'role: admin');
  });

  it.each(['signedIn', 'public', '{ match: { role: host } }'])('a via to memberships that %s may read', (rule) => {
    const configOf = (where) => chat(`access: [${OWN}, ${rule}]`, { rule: `via: membership, ${where}` });
    return expectAdvice(configOf, '', `where: ${OWN}`);
  });

  it('a via to memberships that anyone may read through one more via', () => {
    const members = `relations: { order: { table: orders, on: { pk: room } } }, access: [${OWN}, { via: order }]`;
    const configOf = (where) => `${orders('')}, ${chat(members, { rule: `via: membership, ${where}` })}`;
    return expectAdvice(configOf, '', `where: ${OWN}`);
  });

  it('a create in a table that a via joins by a claim alone', () => {
    const configOf = (write) => `${orders('name: string', write)},
      messages: { columns: {}, relations: { me: { table: orders, on: { pk: $claims.sub } } }, access: { via: me } }`;
    return expectAdvice(
      configOf,
      'write: { claim: sub }',
      'write: { update: RULE }',
      'write: { update: { claim: sub } }',
    );
  });

  it('a role of the token in where, over a table with a column of that name', () => {
    const configOf = (test) =>
      chat(`access: ${OWN}`, { rule: `via: membership, where: { claim: sub, column: user, ${test} }` });
    return expectAdvice(configOf, 'role: admin', 'match: { role: admin }');
  });

  it.each(['hidden: true', 'readOnly: true', 'access: public', 'access: { role: admin }'])(
    'the short write beside a column with %s',
    (key) => {
      const configOf = (write) => orders(`text: string, banned: { type: boolean, ${key} }`, write);
      return expectAdvice(
        configOf,
        'write: { claim: sub }',
        'write: { create: { claim: sub }, update: { claim: sub } }',
      );
    },
  );

  it('the short write with claims on two columns', () => {
    const [buyer, seller] = ['buyer', 'seller'].map((column) => `{ claim: sub, column: ${column} }`);
    const configOf = (write) => orders('buyer: string, seller: string, text: string', write);
    const advice = `write: { create: RULE, update: [${buyer}, ${seller}] }`;
    return expectAdvice(configOf, `write: [${buyer}, ${seller}]`, advice, advice.replace('RULE', buyer));
  });

  it.each([
    ['access: { role: admin }', 'digest', 'access: { role: admin }'],
    ['hidden: true', 'digest', 'hidden: true'],
    ['access: { role: admin }', 'pk', 'access: public'],
  ])('a hash of a column with %s, in %s', (secret, column, advice) => {
    const configOf = (own) =>
      orders(`phone: { type: string, ${secret} }, ${column}: { derive: "{md5(phone, 16)}", ${own} }`);
    return expectAdvice(configOf, '', advice);
  });
});

it.each([
  ['write: { update: { match: { open: true } } }', 'Add a "role", "claim" or "via"'],
  ['write: { create: { role: a, match: { open: [true, false] } } }', 'does not let callers choose it'],
  ['write: { create: { role: a, match: { pk: [a, b] } } }', 'A "match" tests "pk"'],
  ['write: { delete: { role: a, match: { open: "yes" } } }', 'Give it true or false'],
  ['write: { delete: { role: a, match: { text: $claims.sub } } }', 'write { claim: NAME, column: text }'],
  ['write: { delete: { role: a, match: { text: { eq: a } } } }', 'takes no operators'],
  ['write: { delete: { role: a, match: { txet: a } } }', 'Did you mean "text"?'],
  ['write: { create: signedIn, role: a }', 'Put this inside the rule'],
  ['write: { craete: signedIn }', 'Did you mean "create"?'],
])('explains the mistake in %s', async (write, message) => {
  expect(await outcomeOf(orders('open: boolean, text: string', write))).toContain(message);
});
