import { describe, expect, it } from 'vitest';
import { columns, startInstance } from '../catalog/instance.js';

const DEFINITIONS = [
  {
    name: 'orders',
    key: columns({ pk: 'STRING', n: 'INTEGER' }),
    columns: columns({ seller: 'STRING', total: 'DOUBLE' }),
    indexes: [{ name: 'by_seller', key: ['seller'] }],
  },
  ...['a', 'b', 'c', 'd', 'e'].map((name) => ({ name, key: columns({ k: 'STRING' }) })),
];
const AUTH = 'auth: { jwt: { jwksUrl: "https://login.example.com/jwks.json", issuer: me, audience: me } }';

/** Asserts that the error names the line that ends in `#!`, and has the text. */
async function expectError(lines, text) {
  const { catalog } = await startInstance(DEFINITIONS);
  const yaml = ['tables:', ...lines.map((line) => `  ${line}`), AUTH];
  const { message } = await catalog(yaml.join('\n')).then(
    () => ({ message: 'It started.' }),
    (error) => error,
  );
  expect(message).toContain(text);
  expect(message).toContain(`gateway.yaml:${yaml.findIndex((line) => line.endsWith('#!')) + 1}: `);
}

const withColumns = (...entries) => [
  'orders:',
  '  access: public',
  '  columns:',
  '    user: string',
  ...entries.map((entry) => `    ${entry}`),
];

describe('a wrong template stops start-up with its line and the fix', () => {
  it.each([
    ['{user', 'The braces do not match. Add or remove a brace.'],
    ['user', 'A template needs a column in braces, such as "{tenant}#{device}".'],
    ['{user}{n}', 'Nothing shows where {user} ends. Put a separator such as "#" after it, or use pad().'],
    ['{usre}', 'serves no column "usre". Did you mean "user"?'],
    ['{seller}', 'serves no column "seller". List it under "columns".'],
    ['{pk}', '"pk" is derived itself. Name its sources.'],
    ['{total}', '"total" is double. A template takes string and integer columns.'],
    ['{md5(user)}', 'Write {md5(user, n)}, with n from 1 to 32.'],
    ['{md5(user, 33)}', 'Write {md5(user, n)}, with n from 1 to 32.'],
    ['{pad(n, 0)}', 'Write {pad(n, n)}, with n from 1 to 1024.'],
    ['{mod(user, 4)}', 'mod needs an integer column. Use md5 for "user".'],
    ['{reverse(user, 2)}', 'Write {reverse(user)}, with nothing else in it.'],
    ['{revers(user)}', 'There is no function "revers". Did you mean "reverse"?'],
    ['{toString(user)}', 'There is no function "toString".'],
  ])('%s', (template, text) => expectError(withColumns('total: double', `pk: { derive: "${template}" } #!`), text));
});

describe('a wrong column stops start-up with its line and the fix', () => {
  it.each([
    [['n: { derive: "{md5(user, 2)}" } #!'], 'Only {mod(…)} or a function, on its own, can make an integer.'],
    [['note: { type: string, derive: "{user}" } #!'], 'Only a key column of the table or of an index can be derived.'],
    [
      ['pk: { derive: "{md5(shop, 2)}" }', 'shop: { type: string, stored: false } #!'],
      'Put {shop} in a "derive", outside md5',
    ],
    [['seller: { stored: false } #!'], 'The table stores this column. Remove "stored".'],
    [['n: { unit: s } #!'], 'A unit is only for a time. Add "as: DateTime".'],
    [
      ['total: { reversed: true } #!'],
      'Only an integer column can be reversed, and this column is double. Remove "reversed".',
    ],
    [['seller: { hidden: true, field: shop } #!'], 'A hidden column has no field. Remove "field" or "hidden".'],
    [['n: { hidden: true } #!'], `Cursors and ids hold the table's key, which shows this column. Remove "hidden".`],
    [
      ['pk: { derive: "{reverse(shop)}" }', 'shop: { type: string, access: signedIn } #!'],
      'shows this column. Remove "access".',
    ],
    [
      ['seller:', '  access:', '    - { role: admin }', '    - { claim: sub, column: usre } #!'],
      'Did you mean "user"?',
    ],
  ])('%j', (entries, text) => expectError(withColumns(...entries), text));
});

describe('a wrong rule stops start-up with its line and the fix', () => {
  const ORDERS = [
    'orders:',
    '  columns: { user: string, total: double, pk: { derive: "{md5(user, 2)}" } }',
    '  relations: { shop: { table: a, on: { k: user } } }',
  ];
  it.each([
    ['{}', 'This rule is empty. Give it a "role", "claim", "match" or "via", or write public or signedIn.'],
    ['{ column: user }', 'This key is required with "column". Add it.'],
    ['{ role: admin, where: public }', 'This key needs "via". Add "via", or remove "where".'],
    ['{ rol: admin }', 'Did you mean "role"?'],
    ['{ claim: sub, column: total }', 'no claim can equal it. Name a string or integer column.'],
    ['{ claim: sub, column: pk }', 'Column "pk" is derived. Name its source: "user".'],
    ['{ via: shpo }', 'has no relation "shpo". Did you mean "shop"?'],
    ['{ via: shop, where: { claim: sub, column: kk } }', 'Table "a" serves no column "kk".'],
    ['{ via: shop, where: { rol: admin } }', 'Did you mean "role"?'],
  ])('%s', (rule, text) =>
    expectError(
      ['a: { wide: true, access: public }', ...ORDERS, '  access:', '    - { role: admin }', `    - ${rule} #!`],
      text,
    ),
  );

  it('in a list of one', () =>
    expectError(
      ['a:', '  wide: true', '  access:', '    - claim: sub', '      column: kk #!'],
      'serves no column "kk"',
    ));

  const link = (from, to) =>
    `${from}: { wide: true, relations: { up: { table: ${to}, on: { k: k } } }, access: { via: up } }`;

  it('a circle', () =>
    expectError(
      [`${link('a', 'b')} #!`, link('b', 'a')],
      'go round in a circle: a.up, b.up, a.up. Give one of them a "where".',
    ));

  it('a chain of four', () =>
    expectError(
      [link('a', 'b'), link('b', 'c'), link('c', 'd'), `${link('d', 'e')} #!`, 'e: { wide: true, access: public }'],
      'can be 3 long, but this chain is a.up, b.up, c.up, d.up. End it with a "where".',
    ));

  it('a "via" with no whole key', () =>
    expectError(
      [
        'orders: { wide: true, access: { role: staff } }',
        'a:',
        '  wide: true',
        '  relations: { all: { table: orders, on: { pk: k } } }',
        '  access: { via: all } #!',
      ],
      `nothing gives "n". Add it to the relation's "on", make it the column of a claim`,
    ));

  it('a relation that pairs a derived column', () =>
    expectError(
      [
        ...ORDERS,
        '  access: public',
        'a:',
        '  wide: true',
        '  access: public',
        '  relations: { all: { table: orders, on: { pk: k } } } #!',
      ],
      '"pk" is derived. Pair its sources, which are in the key of "orders" ("user", "n").',
    ));
});
