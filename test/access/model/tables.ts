// Random tables. All have the same plain columns, and differ in how their keys are made from them.
import { createHash } from 'node:crypto';
import { someOf, times } from '../../paging/model/values.js';

/** Each name is a prefix or the reverse of another, and there are few, so that relations and claims often meet. */
const NAMES = ['an', 'ann', 'na'];
const NUMBERS = [1n, 4n, 11n];
/** In milliseconds, and whole seconds. */
const INSTANTS = [1_700_000_000_000n, 1_700_000_001_000n];

export const VALUES = { a: NAMES, b: NAMES, c: NAMES, i: NUMBERS, j: NUMBERS, t: INSTANTS, f: [true, false] };
export const STRINGS = ['a', 'b', 'c'];
export const INTEGERS = ['i', 'j'];
/** Their values name their row and column, so that one can be found anywhere in an answer. `w` is not in the config. */
export const MARKED = ['tag', 'x', 'w'];
export const OLD_TIMESTAMP = 1000;
const NEW_TIMESTAMP = 2000;
const CENTURY_SECONDS = 100 * 365 * 86_400;
const NANOSECONDS = { s: 10n ** 9n, ms: 10n ** 6n, us: 1000n, ns: 1n };

export const shuffled = (random, list) =>
  list
    .map((item) => [random.next(), item])
    .sort(([one], [other]) => one - other)
    .map(([, item]) => item);

const value = (source) => ({ source, isReadable: true, canBound: STRINGS.includes(source), make: String });
const placeholder = (name, source, ...rest) => ({ source, spelling: `{${name}(${[source, ...rest].join(', ')})}` });
const md5 = (source) => ({
  ...placeholder('md5', source, 1),
  make: (given) => createHash('md5').update(String(given)).digest('hex')[0],
});
const mod = (source) => ({ ...placeholder('mod', source, 3), isBucket: true, make: (given) => given % 3n });
const pad = (source) => ({
  ...placeholder('pad', source, 3),
  isReadable: true,
  canBound: true,
  make: (given) => `00${given}`.slice(-3),
});
const reverse = (source) => ({
  ...placeholder('reverse', source),
  isReadable: true,
  make: (given) => [...given].reverse().join(''),
});

/** A stored key column is a name, or the parts of a template. `s` and `u` are strings, and `n` and `m` integers. */
const KEY_SHAPES = [
  ({ s }) => [s],
  ({ s, u }) => [s, u],
  ({ s, n }) => [n, s],
  ({ s }) => [s, 't'],
  ({ s }) => [[md5(s)], s],
  ({ s, n }) => [[md5(n)], n, s],
  ({ s, u }) => [[md5(s)], u, s],
  ({ s, u }) => [[md5(s)], u],
  ({ s, n }) => [[mod(n)], n, s],
  ({ s, n }) => [[mod(n)], s, n],
  ({ s, u }) => [[value(s), '#', value(u)], 't'],
  ({ s, u, n }) => [[value(s), '#', value(n), '#', value(u)]],
  ({ s, u }) => [[md5(s), ':', value(s)], u],
  ({ s, n }) => [[pad(n), value(s)]],
  ({ s, n, m }) => [[reverse(s), '-', pad(n)], m],
  ({ s, u }) => [u, [reverse(s)]],
];
const INDEX_SHAPES = [
  ({ s }) => [s],
  ({ s, n }) => [s, n],
  ({ s }) => [[md5(s)]],
  ({ s }) => [[md5(s)], s],
  ({ s, n }) => [[mod(n)], s],
  ({ s, u }) => [[value(s), '#', value(u)]],
  ({ s, n }) => [[reverse(s), '#', pad(n)]],
];

/** `parts` are the placeholders of a derived column. A plain column is its own one part. */
function keyColumnOf(shape, name) {
  if (typeof shape === 'string') return { name: shape, parts: [{ source: shape, isReadable: true, canBound: true }] };
  return { name, template: shape, parts: shape.filter((part) => part.source) };
}

export const sourcesOf = (key) => [...new Set(key.flatMap(({ parts }) => parts.map(({ source }) => source)))];
export const readableIn = (key) =>
  key.flatMap(({ parts }) => parts.filter(({ isReadable }) => isReadable).map(({ source }) => source));

/** A source is the table or one of its indexes. The service lets a table have either versions or indexes. */
export function randomTable(random, name) {
  const [[s, u, v], [n, m]] = [shuffled(random, STRINGS), shuffled(random, INTEGERS)];
  const key = random
    .pick(KEY_SHAPES)({ s, u, n, m })
    .map((shape, at) => keyColumnOf(shape, `k${at}`));
  const isKey = (column) => key.some(({ name }) => name === column);
  const inTemplates = readableIn(key).filter((column) => !isKey(column));
  const table = {
    name,
    key,
    unit: random.pick(Object.keys(NANOSECONDS)),
    unstored: someOf(random, inTemplates, 0.7),
    reversed: someOf(random, ['t', 'j']).filter((column) => !sourcesOf(key.filter(isDerived)).includes(column)),
    wide: random.chance(0.5),
    rows: [],
  };
  const indexes = times(random.pick([0, 1, 2]), (index) => {
    const columns = { s: random.pick([v, v, u]), u: s, n: table.reversed.includes(m) ? 'i' : m };
    const own = random
      .pick(INDEX_SHAPES)(columns)
      .map((shape, at) => keyColumnOf(shape, `d${index}${at}`));
    const rest = key.filter(({ name }) => !own.some((column) => column.name === name));
    return { table, name: `${name}${'xy'[index]}`, own, key: [...own, ...rest] };
  }).filter(({ own }) => !isKey(own[0].name) && !own.some(({ name }) => table.unstored.includes(name)));
  table.sources = [{ table, name, key }, ...indexes];
  table.derived = [...key, ...indexes.flatMap(({ own }) => own)].filter(isDerived);
  table.hasVersions = indexes.length === 0;
  table.attributes = [...Object.keys(VALUES), ...MARKED, ...table.derived.map(({ name }) => name)].filter(
    (column) => !isKey(column) && !table.unstored.includes(column),
  );
  return table;
}

const isDerived = ({ template }) => template !== undefined;

export function typeOf(table, column) {
  if (column === 'f') return 'BOOLEAN';
  const template = table.derived.find(({ name }) => name === column)?.template;
  return (template ? template[0].isBucket : typeof VALUES[column]?.[0] === 'bigint') ? 'INTEGER' : 'STRING';
}

export function definitionOf(table) {
  const typed = (name) => ({ name, type: typeOf(table, name) });
  const definition = { name: table.name, key: table.key.map(({ name }) => typed(name)) };
  if (table.hasVersions) return { ...definition, maxVersions: 2, maxVersionDeviationSeconds: CENTURY_SECONDS };
  return {
    ...definition,
    columns: table.attributes.filter((name) => !['x', 'w'].includes(name)).map(typed),
    indexes: table.sources
      .slice(1)
      .map(({ name, own }) => ({ name, key: own.map(({ name }) => name), columns: ['tag'] })),
  };
}

/** The config's `columns`, with no rules. */
export function columnsConfigOf(table) {
  const names = [...Object.keys(VALUES), 'tag', 'x', ...table.derived.map(({ name }) => name)];
  const columns = Object.fromEntries(names.map((name) => [name, { type: typeOf(table, name) }]));
  Object.assign(columns.t, { as: 'DateTime', unit: table.unit });
  for (const name of table.unstored) columns[name].stored = false;
  for (const name of table.reversed) columns[name].reversed = true;
  for (const { name, template } of table.derived) {
    columns[name].derive = template
      .map((part) => (part.source ? (part.spelling ?? `{${part.source}}`) : part))
      .join('');
  }
  return columns;
}

/** The plain values, with the derived columns that they make. */
export function withDerived(table, values) {
  const made = table.derived
    .filter(({ parts }) => parts.every(({ source }) => values[source] !== undefined))
    .map(({ name, template }) => {
      const pieces = template.map((part) => (part.source ? part.make(values[part.source]) : part));
      return [name, template[0].isBucket ? pieces[0] : pieces.join('')];
    });
  return { ...values, ...Object.fromEntries(made) };
}

/** What Tablestore holds for a value. */
export function storedValue(table, column, given) {
  const counted = column === 't' ? (given * NANOSECONDS.ms) / NANOSECONDS[table.unit] : given;
  return table.reversed.includes(column) ? 2n ** 63n - 1n - counted : counted;
}

export const storedKey = (table, values) =>
  Object.fromEntries(table.key.map(({ name }) => [name, storedValue(table, name, values[name])]));

/** A row has today's `values`, and `old` versions of some of them. An `x` is now and then of the wrong type. */
export function randomRow(random, table, label) {
  const inKey = sourcesOf(table.key);
  const columns = [...Object.keys(VALUES), ...MARKED];
  const randomValues = (names, age) =>
    Object.fromEntries(
      names.map((name) => [name, VALUES[name] ? random.pick(VALUES[name]) : `<${label}.${name}.${age}>`]),
    );
  const present = columns.filter((name) => name === 'tag' || inKey.includes(name) || random.chance(0.9));
  const values = withDerived(table, randomValues(present, 'new'));
  if (values.x && random.chance(0.1)) values.x = true;
  const changing = present.filter((name) => !inKey.includes(name));
  const old = table.hasVersions ? randomValues(someOf(random, changing, random.pick([0, 0.2, 0.9])), 'old') : {};
  if (old.tag) for (const name of inKey.filter((name) => table.attributes.includes(name))) old[name] = values[name];
  return { values, old };
}

/** Puts up to `count` rows, in the model and in Tablestore. */
export async function fillRandomly(random, client, table, count) {
  const rows = times(count, (at) => randomRow(random, table, `${table.name}${at}`));
  table.rows = [...new Map(rows.map((row) => [Object.values(storedKey(table, row.values)).join('/'), row])).values()];
  const cellOf = ({ values, old }, name) => {
    const [value, oldValue] = [values[name], old[name]].map((given) => given && storedValue(table, name, given));
    if (!table.hasVersions) return value;
    const older = oldValue === undefined ? [] : [{ value: oldValue, timestamp: OLD_TIMESTAMP }];
    return [{ value, timestamp: NEW_TIMESTAMP }, ...older];
  };
  const writes = table.rows.map((row) => {
    const names = table.attributes.filter((name) => row.values[name] !== undefined);
    return {
      key: storedKey(table, row.values),
      columns: Object.fromEntries(names.map((name) => [name, cellOf(row, name)])),
    };
  });
  await client.batchWriteRow(table.name, writes);
}
