import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { printSchema } from 'graphql';
import { afterEach, expect, it, vi } from 'vitest';
import { initCommand } from '../../src/cli/init.js';
import { Random } from '../../src/cli/sample/random.js';
import { schemaCommand } from '../../src/cli/schema.js';
import { configFile, scratchFolder } from '../catalog/instance.js';
import { environmentOf } from '../cli/command.js';
import { NOTHING_TO_DO, shapeOf, startTables } from './support.js';

const WORLDS = Number(process.env.TABLES_MODEL_WORLDS ?? 12);
const FIRST_SEED = Number(process.env.TABLES_MODEL_SEED ?? 1);
const KEY_TYPES = ['string', 'integer', 'binary'];
const FIELDS = {
  string: ['keyword', 'text', 'geo_point', { type: 'text', analyzer: 'max_word', highlight: true }],
  integer: ['long'],
  double: ['double'],
  boolean: ['boolean'],
};

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** A table whose key, columns and possible indexes are fixed. Each call gives one valid config of it. */
function randomTable(name, random) {
  const some = (items, least, most) =>
    items
      .map((item) => [random.next(), item])
      .sort(([a], [b]) => a - b)
      .slice(0, random.between(least, most))
      .map(([, item]) => item);
  const key = ['k0', 'k1', 'k2', 'k3'].slice(0, random.between(1, 4));
  const attributes = ['a', 'b_c', 'bC', 'id', 'e'];
  const types = Object.fromEntries([
    ...key.map((column) => [column, random.pick(KEY_TYPES)]),
    ...attributes.map((column) => [column, random.pick([...KEY_TYPES, 'double', 'boolean'])]),
  ]);
  const names = Object.keys(types);
  const counter = key.slice(1).find((column) => types[column] === 'integer' && random.chance(0.4));
  const entryOf = (column) => {
    if (column === counter) return { type: 'integer', autoIncrement: true };
    return types[column] === 'integer' ? random.pick(['integer', { as: 'Int' }, { as: 'DateTime' }]) : types[column];
  };
  const columns = Object.fromEntries(some(names, 9, 9).map((column) => [column, entryOf(column)]));

  const secondary = () => {
    const local = random.chance(0.3);
    const usable = names.filter((column) => KEY_TYPES.includes(types[column]) && column !== counter);
    const own = [...new Set([...(local ? ['k0'] : []), ...some(usable, 1, 3)])];
    const held = some(attributes, 0, 3).filter((column) => !own.includes(column));
    return { key: own, columns: held, local: local || undefined };
  };
  const search = () => {
    const indexed = some(
      names.filter((column) => FIELDS[types[column]]),
      1,
      4,
    );
    return (
      indexed.length > 0 && { fields: Object.fromEntries(indexed.map((it) => [it, random.pick(FIELDS[types[it]])])) }
    );
  };
  const pool = ['z', 'y', 'x', 'w', 'v'].map((suffix) => [
    `${name}_${suffix}`,
    random.chance(0.6) ? secondary() : search(),
  ]);
  const isIndexed = random.chance(0.8);
  const transactions = !counter && random.chance(0.3);

  return () => {
    const ttl = random.pick(['none', '1d', '36h', '400d']);
    const storage = {
      ttl,
      versions: isIndexed ? undefined : random.between(1, 3),
      allowUpdate: !(isIndexed && ttl !== 'none') && random.chance(0.7),
      streamHours: random.pick([undefined, 1, 168]),
      transactions,
    };
    const indexes = Object.fromEntries(isIndexed ? some(pool, 0, 5).filter(([, index]) => index) : []);
    const write = storage.allowUpdate && random.chance(0.5) ? 'public' : undefined;
    return { key, columns, indexes, storage, write, live: random.chance(0.3), wide: random.chance(0.3) };
  };
}

async function printedBy(command, args, environment = {}) {
  const printed = [];
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  vi.spyOn(console, 'log').mockImplementation((line) => printed.push(line));
  vi.spyOn(console, 'error').mockImplementation(() => undefined);
  await command.parseAsync(args, { from: 'user' });
  vi.unstubAllEnvs();
  return printed.join('\n');
}

const sorted = (items) => items.toSorted((a, b) => a.name.localeCompare(b.name));
/** An index that was added later comes later in a description, and so do its columns. */
const inAnyOrder = (shape) =>
  Object.values(shape).map((table) => ({
    ...table,
    columns: sorted(table.columns),
    indexes: sorted(table.indexes),
    searches: table.searches.map((index) => ({ ...index, fieldSchemas: new Set(index.fieldSchemas) })),
  }));

it.each(Array.from({ length: WORLDS }, (_, at) => FIRST_SEED + at))(
  'after each apply, plan is empty and the offline schema is the served one, and init copies the shape (seed %i)',
  async (seed) => {
    const random = new Random(seed);
    const makers = ['t', 'orders', 'Orders'].map((name) => [name, randomTable(name, random)]);
    const tables = await startTables([], { awkward: seed % 2 === 0 ? seed : undefined });

    for (let edit = 0; edit < 3; edit++) {
      const listed = makers.filter((_, at) => at === 0 || random.chance(0.6));
      const config = JSON.stringify({ tables: Object.fromEntries(listed.map(([name, make]) => [name, make()])) });
      const offline = await printedBy(schemaCommand(), ['--config', configFile(config)]);
      const { refusals } = await tables.plan(config);
      tables.takeChanges();
      if (refusals.length > 0) {
        // An index that an earlier config declared can still forbid updates. Nothing else here is impossible.
        for (const refusal of refusals) expect(refusal).toContain('has a time to live');
        await expect(tables.apply(config, { allowDataLoss: true })).rejects.toThrow('Nothing was changed');
        expect(tables.takeChanges()).toEqual([]);
        continue;
      }
      await tables.apply(config, { allowDataLoss: true });
      expect(tables.takeChanges().filter((operation) => /Delete|Drop/.test(operation))).toEqual([]);
      expect(await tables.plan(config)).toMatchObject(NOTHING_TO_DO);
      expect(printSchema((await tables.serve(config)).schema)).toBe(offline);
    }

    const file = join(scratchFolder(), 'found.yaml');
    await printedBy(initCommand(), ['--config', file], environmentOf(tables.local.endpoint));
    const found = readFileSync(file, 'utf8');
    expect(await tables.plan(found)).toEqual({ ...NOTHING_TO_DO, notes: [] });
    // A stray search index can be left with a shorter ttl than its table's, and is then only listed by name.
    if (/^ +search:/m.test(found)) return;
    const copy = await startTables();
    await copy.apply(found);
    expect(inAnyOrder(await shapeOf(copy.client))).toEqual(inAnyOrder(await shapeOf(tables.client)));
  },
);
