import { toJson } from './oracle.js';
import { CELL_VALUES, KEY_VALUES, someOf, TIMESTAMPS, times } from './values.js';

const ATTRIBUTES = { s: 'STRING', i: 'INTEGER', f: 'DOUBLE', b: 'BOOLEAN', x: 'BINARY' };
export const UNLISTED = ['U', 'j', 's0', '中'];
const MAX_VERSIONS = 3;
const CENTURY_SECONDS = 100 * 365 * 86_400;

/** The service lets a table have either versions or indexes. */
export function randomTable(random, name, { keyColumns, indexed }) {
  const key = times(keyColumns, (at) => {
    const type = random.pick(Object.keys(KEY_VALUES));
    // Fewer values in a longer key, so that rows share their leading columns.
    const values = times(keyColumns === 1 ? 40 : 12 - 2 * keyColumns, () => random.pick(KEY_VALUES[type]));
    return { name: `k${at}`, type, values };
  });
  const table = { name, key, attributes: ATTRIBUTES, wide: random.chance(0.5), indexed, rows: new Map(), clock: 0 };
  const [s, i] = ['s', 'i'].map((name) => ({ name, type: ATTRIBUTES[name], values: CELL_VALUES[ATTRIBUTES[name]] }));
  const indexes = [
    { table, name: `${name}global`, key: [s, ...key], declared: { key: ['s'], columns: ['i'] } },
    { table, name: `${name}local`, key: [key[0], i, ...key.slice(1)], declared: { key: ['k0', 'i'], local: true } },
  ];
  table.sources = [{ table, name, key }, ...(indexed ? indexes : [])];
  return table;
}

export function definitionOf({ name, key, indexed, sources }) {
  const definition = { name, key: key.map(({ name, type }) => ({ name, type })) };
  if (!indexed) return { ...definition, maxVersions: MAX_VERSIONS, maxVersionDeviationSeconds: CENTURY_SECONDS };
  return {
    ...definition,
    columns: ['s', 'i'].map((name) => ({ name, type: ATTRIBUTES[name] })),
    indexes: sources.slice(1).map(({ name, declared }) => ({ name, ...declared })),
  };
}

export function configOf({ attributes, wide }) {
  return { wide, columns: Object.fromEntries(Object.entries(attributes).map(([name, type]) => [name, type])) };
}

/** Puts and deletes rows, in the model and in Tablestore. Each row remembers the table's clock at its write. */
export async function writeRandomly(random, client, table, count) {
  table.clock++;
  const writes = new Map();
  for (let left = count; left > 0; left--) {
    const key = Object.fromEntries(table.key.map(({ name, values }) => [name, random.pick(values)]));
    const name = JSON.stringify(toJson(key));
    if (random.chance(table.rows.has(name) ? 0.3 : 0)) {
      table.rows.delete(name);
      writes.set(name, { type: 'delete', key });
      continue;
    }
    const cells = randomCells(random, table);
    table.rows.set(name, { name, key, cells, writtenAt: table.clock });
    const columns = Object.entries(cells).map(([name, all]) => [name, table.indexed ? all[0].value : all]);
    writes.set(name, { key, columns: Object.fromEntries(columns) });
  }
  await client.batchWriteRow(table.name, [...writes.values()]);
}

function randomCells(random, table) {
  const randomValue = (name) => {
    const isDeclared = table.indexed && (name === 's' || name === 'i');
    if (name === 'f' && random.chance(0.4)) return random.pick(CELL_VALUES.INTEGER);
    const fits = name in ATTRIBUTES && (isDeclared || random.chance(0.85));
    return random.pick(CELL_VALUES[fits ? ATTRIBUTES[name] : random.pick(Object.keys(CELL_VALUES))]);
  };
  const names = someOf(random, [...Object.keys(ATTRIBUTES), ...UNLISTED], random.pick([0, 0.3, 0.8, 0.8, 0.9, 1]));
  const cells = names.map((name) => {
    const timestamps = table.indexed ? [undefined] : someOf(random, TIMESTAMPS).slice(0, MAX_VERSIONS);
    return [name, timestamps.map((timestamp) => ({ value: randomValue(name), timestamp }))];
  });
  return Object.fromEntries(cells.filter(([, versions]) => versions.length > 0));
}
