import assert from 'node:assert/strict';
import TableStore from 'tablestore';
import { randomRow, sourcesOf, storedKey, storedValue, withDerived } from '../../access/model/tables.js';
import { someOf } from '../../paging/model/values.js';
import { officialSdk } from '../../support/official-sdk.js';

const condition = new TableStore.Condition(TableStore.RowExistenceExpectation.IGNORE, null);
const cellOf = ([name, value]) => ({
  [name]: typeof value === 'bigint' ? TableStore.Long.fromString(`${value}`) : value,
});

/**
 * Writes the table's first rows again and again through the official SDK. `table.slots` has each of those keys, with
 * its `id` and the values of all its `versions`, and `table.rows` follows what Tablestore holds.
 */
export function writerTo(random, local, table) {
  const sdk = officialSdk(local);
  const inKey = sourcesOf(table.key);
  table.slots ??= table.rows.map((row) => ({ ...row, exists: true, versions: [row.values] }));

  function changeOf(slot) {
    const primaryKey = Object.entries(storedKey(table, slot.values)).map(cellOf);
    if (random.chance(0.25)) {
      slot.exists = false;
      return { type: 'DELETE', condition, primaryKey };
    }
    const before = slot.exists && random.chance(0.6) ? slot.values : undefined;
    const { values: fresh } = randomRow(
      random,
      table,
      `${table.name}${table.slots.indexOf(slot)}v${slot.versions.length}`,
    );
    const kept = [...inKey, ...(before ? someOf(random, ['a', 'b', 'c', 'i', 'j', 't', 'f', 'x', 'w']) : [])];
    const plain = Object.entries({ ...fresh, ...Object.fromEntries(kept.map((name) => [name, slot.values[name]])) });
    const isPlain = ([name, value]) => value !== undefined && !table.derived.some((column) => column.name === name);
    const values = withDerived(table, Object.fromEntries(plain.filter(isPlain)));
    Object.assign(slot, { values, exists: true }).versions.push(values);

    const changed = table.attributes.filter((name) => values[name] !== before?.[name]);
    const gone = changed.filter((name) => values[name] === undefined);
    const cells = changed
      .filter((name) => !gone.includes(name))
      .map((name) => cellOf([name, storedValue(table, name, values[name])]));
    if (!before) return { type: 'PUT', condition, primaryKey, attributeColumns: cells };
    const attributeColumns = [{ PUT: cells }, ...(gone.length > 0 ? [{ DELETE_ALL: gone }] : [])];
    return { type: 'UPDATE', condition, primaryKey, attributeColumns };
  }

  return async function writeSome() {
    const slots = new Set([random.pick(table.slots), random.pick(table.slots, 3)]);
    const rows = [...slots].map(changeOf);
    table.rows = table.slots.filter(({ exists }) => exists);
    const { tables } = await sdk.batchWriteRow({ tables: [{ tableName: table.name, rows }] });
    assert.deepEqual(
      tables.filter(({ isOk }) => !isOk),
      [],
    );
  };
}
