import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ConfigError } from '../../src/config/config.js';
import { namesOf, SHOP, startInstance, tableOf } from './instance.js';

const auth = { jwt: { secretEnv: 'SECRET', issuer: 'app', audience: 'gateway' } };
const sourcesOf = (table) =>
  table.sources.map(({ name, kind, key, holds }) => [name, kind, namesOf(key), namesOf(holds)]);

describe('with no config', () => {
  it('serves every table with its declared columns, its indexes and all its cells', async () => {
    const catalog = await (await startInstance(SHOP)).catalog();
    expect(namesOf(catalog.tables)).toEqual(['files', 'orders', 'users']);
    expect(catalog.notices).toEqual([]);
    expect(tableOf(catalog, 'users')).toMatchObject({
      wide: true,
      history: true,
      maxVersions: 3,
      rules: [{ signedIn: false, role: undefined, claim: undefined, via: undefined }],
    });

    const orders = tableOf(catalog, 'orders');
    expect(orders.columns.map(({ slot, field, type }) => `${slot} ${field} ${type}`)).toEqual([
      '0 userId STRING',
      '1 orderId INTEGER',
      '2 status STRING',
      '3 amount DOUBLE',
      '4 createdAt INTEGER',
      '5 sellerId STRING',
    ]);
    expect(sourcesOf(orders)).toEqual([
      ['orders', 'table', ['user_id', 'order_id'], namesOf(orders.columns)],
      ['orders_by_seller', 'globalIndex', ['seller_id', 'user_id', 'order_id'], ['user_id', 'order_id', 'seller_id']],
      [
        'orders_by_status',
        'globalIndex',
        ['status', 'created_at', 'user_id', 'order_id'],
        ['user_id', 'order_id', 'status', 'amount', 'created_at'],
      ],
      ['orders_by_time', 'localIndex', ['user_id', 'created_at', 'order_id'], ['user_id', 'order_id', 'created_at']],
    ]);
    for (const column of orders.sources.flatMap(({ key }) => key)) expect(orders.columns[column.slot]).toBe(column);
  });

  it('refuses an instance with no tables, unless that is allowed', async () => {
    const { catalog } = await startInstance([]);
    await expect(catalog()).rejects.toThrow(/has no tables to serve.*tablestore-graphql import/);
    expect(await catalog({}, { allowEmpty: true })).toMatchObject({ tables: [], notices: [] });
  });
});

describe('with listed tables', () => {
  it('describes and serves only those', async () => {
    const { catalog, calls } = await startInstance(SHOP);
    expect(namesOf((await catalog('tables:\n  users:')).tables)).toEqual(['users']);
    expect(calls.map(({ operation, request }) => [operation, request.tableName])).toEqual([['DescribeTable', 'users']]);
  });

  it('serves only listed columns, and no index whose key holds another', async () => {
    const columns = {
      order_id: { as: 'Int', field: 'number' },
      created_at: { as: 'DateTime' },
      extra: { as: 'JSON' },
      amount: null,
    };
    const { tables, notices } = await (await startInstance(SHOP)).catalog({ tables: { orders: { columns } } });
    expect(tables[0].wide).toBe(false);
    expect(tables[0].columns.map(({ field, type, as }) => [field, type, as])).toEqual([
      ['userId', 'STRING', undefined],
      ['number', 'INTEGER', 'Int'],
      ['createdAt', 'INTEGER', 'DateTime'],
      ['extra', 'STRING', 'JSON'],
      ['amount', 'DOUBLE', undefined],
    ]);
    expect(namesOf(tables[0].sources)).toEqual(['orders', 'orders_by_time']);
    expect(notices).toEqual([
      'Index "orders_by_seller" of table "orders" is not served, because its key column "seller_id" is not listed under "columns".',
      'Index "orders_by_status" of table "orders" is not served, because its key column "status" is not listed under "columns".',
    ]);
  });

  it('points out a listed column that is nearly a declared one', async () => {
    const { notices } = await (await startInstance(SHOP)).catalog(
      'tables:\n  users:\n    columns:\n      nmae: string\n      user_ip: string',
    );
    expect(notices).toEqual([expect.stringMatching(/gateway.yaml:4: .*Did you mean "name"\?$/)]);
  });

  it('can leave out tables that do not exist yet, and relations to them', async () => {
    const relations = { cart: { table: 'carts', on: { user_id: 'user_id' } } };
    const { catalog } = await startInstance(SHOP);
    expect(await catalog({ tables: { users: { relations }, carts: {} } }, { skipMissingTables: true })).toMatchObject({
      tables: [{ name: 'users', relations: [] }],
      notices: ['Table "carts" does not exist yet, so it and relations to it are left out.'],
    });
  });

  it('takes the example of the reference', async () => {
    const example = /```yaml\n(tables:.*?)```/s.exec(readFileSync('docs/config.md', 'utf8'))[1];
    const { tables } = await (await startInstance(SHOP)).catalog(example);
    expect(tables.map(({ relations }) => relations.map(({ kind }) => kind))).toEqual([['one'], ['many']]);
  });
});

describe('access', () => {
  const ordersWith = async (orders, settings = { auth }) =>
    (await (await startInstance(SHOP)).catalog({ tables: { orders: { wide: true, ...orders } }, ...settings }))
      .tables[0];

  it('scopes by the first key column, and serves the sources whose key has it', async () => {
    const orders = await ordersWith({ access: { claim: 'sub' } });
    expect(orders.rules.map(({ claim }) => claim)).toEqual([{ name: 'sub', column: orders.key[0] }]);
    expect(namesOf(orders.sources)).toEqual(['orders', 'orders_by_seller', 'orders_by_status', 'orders_by_time']);
  });

  it('leaves the table itself out when the claim is on another column', async () => {
    expect(namesOf((await ordersWith({ access: { claim: 'sub', column: 'seller_id' } })).sources)).toEqual([
      'orders_by_seller',
    ]);
  });

  it('serves history under tokens only when asked to, and never when told not to', async () => {
    expect((await ordersWith({ access: 'signedIn' })).history).toBe(false);
    expect((await ordersWith({ access: 'signedIn', history: true })).history).toBe(true);
    expect((await ordersWith({ history: false }, {})).history).toBe(false);
  });
});

describe('relations', () => {
  it('lead to one row by a whole key, and to many by a prefix, in the order of that key', async () => {
    const relations = {
      seller: { table: 'users', on: { user_id: 'seller_id' } },
      sameBuyer: { table: 'orders', on: { user_id: 'user_id' } },
      alike: { table: 'orders', index: 'orders_by_status', on: { created_at: 'created_at', status: 'status' } },
      itself: {
        table: 'orders',
        index: 'orders_by_seller',
        on: { order_id: 'order_id', user_id: 'user_id', seller_id: 'seller_id' },
      },
    };
    const catalog = await (await startInstance(SHOP)).catalog({ tables: { orders: { relations }, users: {} } });
    expect(
      tableOf(catalog, 'orders').relations.map(({ field, kind, ours, table, index, source }) => [
        field,
        kind,
        namesOf(ours),
        kind === 'one' ? table.name : undefined,
        (index ?? source)?.name,
      ]),
    ).toEqual([
      ['seller', 'one', ['seller_id'], 'users', undefined],
      ['sameBuyer', 'many', ['user_id'], undefined, 'orders'],
      ['alike', 'many', ['status', 'created_at'], undefined, 'orders_by_status'],
      ['itself', 'one', ['seller_id', 'user_id', 'order_id'], 'orders', 'orders_by_seller'],
    ]);
  });
});

describe('a config that is wrong for the instance', () => {
  const JWT = `auth: ${JSON.stringify(auth)}`;
  const orders = (...lines) =>
    `tables:\n  users: { wide: true, access: public }\n  orders:\n${lines.map((line) => `    ${line}\n`).join('')}`;
  const relation = (text, ...lines) => orders('relations:', `  other: ${text}`, ...lines);
  const scoped = (column) => ['wide: true', `access: { claim: sub, column: ${column} }`];

  it.each([
    ['tables:\n  users:\n  ordres:', 3, 'has no table "ordres". Did you mean "orders"?'],
    ['tables:\n  my-table:', 2, 'Choose from "files", "orders", "users".'],
    ['tables:\n  orders:\n  orders_by_status:', 3, 'This is an index, and is served with its table "orders".'],
    [orders('columns:', '  staus:'), 5, 'Did you mean "status"? If not, give its type'],
    [orders('columns:', '  status:', '    type: integer'), 6, 'declares this column as string. Write string.'],
    [orders('columns:', '  order_id: string'), 5, 'declares this column as integer.'],
    [
      orders('columns:', '  status: { as: DateTime }'),
      5,
      'DateTime is for integer and double columns, and this column is string.',
    ],
    [
      orders('columns:', '  status: { field: amount }', '  amount:'),
      5,
      'The name "amount" already belongs to column "amount".',
    ],
    [
      orders('columns:', '  status: { field: a }', '  amount: { field: a }'),
      6,
      'The name "a" already belongs to column "status".',
    ],
    [orders('columns:', '  status: { field: id }'), 5, 'The name "id" is reserved.'],
    [orders('columns:', '  status: { field: toString }'), 5, 'The name "toString" is reserved.'],
    [orders('columns:', '  status: { field: __a }'), 5, '"__a" is not a GraphQL name.'],
    [orders('name: Users'), 4, 'The name "users" already belongs to table "users".'],
    [orders('name: node'), 4, 'The name "node" is reserved.'],
    [
      orders('relations:', '  status: { table: users, on: { user_id: user_id } }'),
      5,
      'already belongs to column "status"',
    ],
    [relation('{ table: user, on: { user_id: user_id } }'), 5, 'Did you mean "users"?'],
    [relation('{ table: files, on: { digest: user_id } }'), 5, 'Table "files" is not served.'],
    [relation('{ table: users, on: { userid: user_id } }'), 5, 'Did you mean "user_id"?'],
    [relation('{ table: users, on: { user_id: seler_id } }'), 5, 'Did you mean "seller_id"?'],
    [relation('{ table: users, on: { seller_id: user_id } }'), 5, 'Write their key column first'],
    [
      relation('{ table: users, on: { user_id: seller_id } }', 'columns: {}'),
      5,
      'serves no column "seller_id". List it under "columns".',
    ],
    [
      relation('{ table: users, on: { user_id: order_id } }'),
      5,
      'Their column is string, but our "order_id" is integer.',
    ],
    [
      relation('{ table: orders, on: { order_id: order_id } }'),
      5,
      'must be the first columns of the key of "orders" ("user_id", "order_id").',
    ],
    [relation('{ table: orders, on: { status: status } }'), 5, 'Add "index: orders_by_status"'],
    [
      relation('{ table: orders, index: orders_by_stats, on: { status: status } }'),
      5,
      'Did you mean "orders_by_status"?',
    ],
    [
      relation('{ table: orders, index: orders_by_status, on: { status: user_id } }', 'columns: {}'),
      5,
      'its key column "status" is not listed',
    ],
    [
      relation('{ table: orders, on: { user_id: user_id } }', ...scoped('seller_id')) + JWT,
      5,
      'its key lacks "seller_id"',
    ],
    [orders(...scoped('seler_id')) + JWT, 5, 'Did you mean "seller_id"?'],
    [orders(...scoped('amount')) + JWT, 5, 'is double, so no claim can equal it.'],
    [orders(...scoped('seller_id'), 'columns: {}') + JWT, 5, 'List it under "columns".'],
    [
      `tables:\n  files:\n    wide: true\n    access: { claim: sub }\n${JWT}`,
      4,
      'is binary, so no claim can equal it.',
    ],
  ])('%j is refused at line %i', async (content, line, advice) => {
    const error = await (await startInstance(SHOP)).catalog(content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).toContain(advice);
    expect(error.message).toContain(`gateway.yaml:${line}: `);
  });
});
