import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildCatalog } from '../../src/catalog/build-catalog.js';
import { RESERVED_QUERY_FIELDS, RESERVED_ROW_FIELDS, RESERVED_TYPE_NAMES } from '../../src/catalog/model.js';
import { LaterNames } from '../../src/catalog/names.js';
import { parseConfig } from '../../src/config/config.js';
import { columns, fieldsOf, SHOP, startInstance, tableOf } from './instance.js';

const strings = (names) => names.map((name) => ({ name, type: 'STRING' }));
const basesOf = ({ tables }) =>
  Object.fromEntries(tables.flatMap(({ sources }) => sources.map(({ name, names }) => [name, names.field])));
const globalNames = ({ tables }) =>
  tables.flatMap((table) => [table, ...table.sources].flatMap(({ names }) => Object.values(names)));

function expectSound(names, reserved) {
  expect(names.filter((name) => !/^(?!__)[A-Za-z_]\w*$/.test(name) || reserved.includes(name) || name in {})).toEqual(
    [],
  );
  expect(new Set(names).size).toBe(names.length);
}

describe('names', () => {
  it('are the camelCase and PascalCase of the table or index, or of the chosen name', async () => {
    const catalog = await (await startInstance(SHOP)).catalog({
      tables: { orders: {}, users: { name: 'shop_customers' }, files: { name: 'storedPDFs' } },
    });
    const orders = tableOf(catalog, 'orders');
    expect(orders.names).toEqual({ row: 'OrdersRow', filter: 'OrdersFilter', byKey: 'ordersByKey' });
    expect(orders.sources[2].names).toEqual({
      field: 'ordersByStatus',
      connection: 'OrdersByStatusConnection',
      edge: 'OrdersByStatusEdge',
      keyCondition: 'OrdersByStatusKeyCondition',
      keyRange: 'OrdersByStatusKeyRange',
      keyBound: 'OrdersByStatusKeyBound',
    });
    expect(tableOf(catalog, 'users').names.row).toBe('ShopCustomersRow');
    expect(tableOf(catalog, 'files').names.byKey).toBe('storedPDFsByKey');
  });

  it('of awkward tables are distinct, and each change has a notice', async () => {
    const names = [
      'order',
      'Order',
      'order_edge',
      'order_by_key',
      'page_info',
      'query',
      'node',
      'orders_key',
      '__proto__',
      'constructor',
      '_',
    ];
    const catalog = await (
      await startInstance(names.map((name) => ({ name, key: columns({ k: 'STRING' }) })))
    ).catalog();
    expect(new Map(Object.entries(basesOf(catalog)))).toEqual(
      new Map([
        ['order', 'order'],
        ['Order', 'order_6be0'],
        ['order_edge', 'orderEdge'],
        ['order_by_key', expect.stringMatching(/^orderByKey_[\da-f]{4}$/)],
        ['page_info', 'pageInfo'],
        ['query', 'query'],
        ['node', 'nodeTable'],
        ['orders_key', 'ordersKey'],
        ['__proto__', 'proto'],
        ['constructor', 'constructorTable'],
        ['_', expect.stringMatching(/^table_[\da-f]{4}$/)],
      ]),
    );
    expect(catalog.notices.map((notice) => notice.split('"')[1]).sort()).toEqual([
      'Order',
      '_',
      'constructor',
      'node',
      'order_by_key',
    ]);
  });

  it('of awkward columns are distinct, and each change has a notice', async () => {
    const plain = [
      ['__v', 'v'],
      ['_1st', '_1st'],
      ['v_1_25', 'v1_25'],
      ['v_12_5', 'v12_5'],
      ['line_1', 'line1'],
      ['userName', 'userName'],
      ['HTTPStatus', 'httpStatus'],
      ['Café au lait', 'cafeAuLait'],
      ['__proto__', 'proto'],
    ];
    const changed = [
      ['id', 'rowId'],
      ['_id', '_id'],
      ['cells', 'rowCells'],
      ['and', 'rowAnd'],
      ['constructor', 'rowConstructor'],
      ['to_string', 'rowToString'],
      ['user_name', 'user_name'],
      ['地址1', undefined],
    ];
    const listed = Object.fromEntries([...plain, ...changed].map(([name]) => [name, 'string']));
    const { catalog } = await startInstance([{ name: 't', key: columns({ _: 'STRING' }) }]);
    const { tables, notices } = await catalog({ tables: { t: { columns: listed } } });
    expect(Object.entries(fieldsOf(tables[0]))).toEqual([
      ['_', expect.stringMatching(/^column_[\da-f]{4}$/)],
      ...plain,
      ...changed,
    ]);
    expect(notices.map((notice) => notice.split('"')[1]).sort()).toEqual(
      ['_', ...changed.map(([name]) => name)].sort(),
    );
  });
});

describe('any names', () => {
  const pieces = [
    'order',
    'Order',
    '_',
    '__',
    'by',
    'Key',
    'By',
    'key',
    'row',
    'Id',
    'id',
    'node',
    'Table',
    '1',
    '25',
    'cells',
    'valueOf',
    'proto',
  ];
  const identifier = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 })
    .map((parts) => parts.join('').replace(/^\d/, '_$&'));
  const columnName = fc.oneof(
    identifier,
    fc.string({ unit: 'binary', minLength: 1, maxLength: 6 }),
    fc.string({ minLength: 1 }),
  );
  const instance = fc.tuple(
    fc.uniqueArray(identifier, { minLength: 2, maxLength: 24 }),
    fc.uniqueArray(columnName, { minLength: 2, maxLength: 24 }),
  );

  // The second half of the names are indexes of the first table.
  function describeAll([sources, [key, ...attributes]]) {
    const half = sources.length >> 1;
    const indexes = sources
      .slice(half)
      .map((name) => ({ name, key: [attributes[0], key], columns: [], local: false, building: false }));
    return sources
      .slice(0, half)
      .map((name, at) => ({ name, key: strings([key]), columns: strings(attributes), indexes: at ? [] : indexes }));
  }
  const build = (descriptions) => buildCatalog(descriptions, parseConfig({}));
  const check = (property) => fc.assert(property, { seed: 4, numRuns: 150 });

  it('give valid and distinct GraphQL names', () => {
    check(
      fc.property(instance, (names) => {
        const catalog = build(describeAll(names));
        expectSound(globalNames(catalog), [...RESERVED_QUERY_FIELDS, ...RESERVED_TYPE_NAMES]);
        const [table] = catalog.tables;
        expectSound(
          table.columns.flatMap(({ field }) => field ?? []),
          RESERVED_ROW_FIELDS,
        );
        expect(table.sources.flatMap(({ key }) => key).filter(({ field }) => !field)).toEqual([]);
      }),
    );
  });

  it('give the same GraphQL names in any order', () => {
    check(
      fc.property(instance, (names) => {
        const descriptions = describeAll(names);
        const reversed = descriptions.map((table) => ({
          ...table,
          columns: table.columns.toReversed(),
          indexes: table.indexes.toReversed(),
        }));
        const [a, b] = [build(descriptions), build(reversed.reverse())];
        expect(basesOf(b)).toEqual(basesOf(a));
        expect(fieldsOf(b.tables.at(-1))).toEqual(fieldsOf(a.tables[0]));
      }),
    );
  });

  it('keep their fields when a column is added, but for an attribute whose field it takes', () => {
    const fieldsFor = ([key, ...attributes]) =>
      build([{ name: 't', key: strings([key]), columns: strings(attributes), indexes: [] }]).tables[0].columns.map(
        ({ field }) => field,
      );
    check(
      fc.property(instance, ([, names]) => {
        const [before, after] = [fieldsFor(names.slice(0, -1)), fieldsFor(names)];
        expect(after[0]).toBe(before[0]);
        expect(before.filter((field, at) => field !== after[at] && field !== after.at(-1))).toEqual([]);
      }),
    );
  });
});

describe('later names', () => {
  const catalogOf = async (...names) =>
    (await startInstance(names.map((name) => ({ name, key: columns({ k: 'STRING' }) })))).catalog();

  it('of aggregates leave every table and index its own', async () => {
    const catalog = await catalogOf('orders', 'orders_group', 'orders_min', 'orders_aggregate', 'interval');
    expect(catalog.notices).toEqual([]);
    expect(catalog.aggregateNames.get(tableOf(catalog, 'orders')).group).toBe('OrdersGroup');
    const later = [...catalog.aggregateNames.values()].flatMap(Object.values);
    expectSound([...globalNames(catalog), ...later], RESERVED_TYPE_NAMES);
  });

  it('stop start-up if the name chosen for a search index is taken, and get a tag if none was chosen', async () => {
    const { client, catalog } = await startInstance([{ name: 'orders', key: columns({ k: 'STRING' }) }]);
    await client.createSearchIndex('orders', {
      name: 'Orders',
      fieldSchemas: [{ fieldName: 'k', fieldType: 'KEYWORD' }],
    });
    const fieldOf = async (name) => {
      const { searchIndexes } = await catalog({
        tables: { orders: { search: ['Orders'], indexes: { Orders: { name } } } },
      });
      return searchIndexes[0].names.query;
    };
    await expect(fieldOf('orders')).rejects.toThrow(
      'tables.orders.indexes.Orders.name: A name made from "orders" is taken. Choose another name.',
    );
    expect(await fieldOf('findOrders')).toBe('findOrders');
    expect(await fieldOf(undefined)).toMatch(/^orders_\w{4}$/);
  });

  it('give way to tables, and to the families named before them', async () => {
    const { tables } = await catalogOf('orders', 'orders_search', 'users');
    const notices = [];
    const names = new LaterNames(tables, parseConfig({}).errorAt, notices);
    const give = (...owners) => {
      const family = {
        kind: 'searches of',
        baseOf: ({ name }) => name,
        namesOf: (base) => ({ field: `${base}Search` }),
      };
      const named = names.give(
        owners.map((name) => ({ name })),
        family,
      );
      return [...named.values()].map(({ field }) => field);
    };
    expect(give('orders', 'users')).toEqual(['usersSearch', expect.stringMatching(/^orders_\w{4}Search$/)]);
    expect(give('users')).toEqual([expect.stringMatching(/^users_\w{4}Search$/)]);
    expect(notices[0]).toMatch(/^The searches of "orders" get the names orders_\w{4}Search, because/);
  });
});
