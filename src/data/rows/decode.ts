import type { Column, Table, Template } from '../../catalog/model.js';
import { GatewayError } from '../../errors.js';
import { TYPE_BYTES } from '../../protocol/plain-buffer-format.js';
import { ABSENT, PlainBufferReader } from '../../protocol/plain-buffer-reader.js';
import { compareText, ProtocolError } from '../../protocol/values.js';
import { readSources } from '../keys/derive.js';
import { mayBeSeconds, valueOfCell } from './column-values.js';
import { Cell, MISMATCH, Row, type View } from './row.js';

const byNameThenNewest = (a: Cell, b: Cell): number =>
  a.name === b.name ? (a.timestamp < b.timestamp ? 1 : -1) : compareText(a.name, b.name);

/**
 * Decodes a PlainBuffer in one pass, and drops the columns that are not served. With a time range, it also drops each
 * row that has no version in any served column.
 */
export function decodeViewRows(bytes: Buffer, view: View): Row[] {
  const { keepsCells, hasVersions, time, unstored } = view;
  const { wide, columns, columnsByName } = view.table;
  const emptyValues = columns.map(() => undefined);
  const reader = new PlainBufferReader(bytes);
  const rows: Row[] = [];
  // The reader repeats a name as the same string, so most cells find their column without a look-up.
  const lastNames: string[] = [];
  const lastColumns: (Column | undefined)[] = [];
  const lastPlainTypes: number[] = [];
  const newest: bigint[] = [];

  while (reader.nextRow()) {
    const values: Row['values'] = emptyValues.slice();
    const cells: Cell[] | undefined = keepsCells ? [] : undefined;
    let hasServedCell = false;
    let isAsStored = true;
    while (reader.nextCell()) {
      const { name, cellIndex, type, inKey } = reader;
      if (cellIndex >= lastNames.length || lastNames[cellIndex] !== name) {
        const named = columnsByName.get(name);
        lastNames[cellIndex] = name;
        lastColumns[cellIndex] = named?.origin ? undefined : named;
        lastPlainTypes[cellIndex] = named ? plainTypeOf(named, inKey) : ABSENT;
      }
      const column = lastColumns[cellIndex];
      const isPlain = lastPlainTypes[cellIndex] === type;
      if (inKey && !isPlain) throw keyHasChanged(view.table);
      if (column === undefined && !wide) continue;
      if (time && !inKey) hasServedCell ||= !column || !(column.hidden || time.unreadable?.includes(column));
      if (column === undefined && cells === undefined) continue;

      const value = reader.value();
      if (value === undefined || typeof value === 'symbol') throw new ProtocolError('A stored cell has no value.');
      if (!inKey && (hasVersions || cells !== undefined)) {
        const timestamp = reader.timestamp() ?? 0n;
        if (!column?.hidden) cells?.push(new Cell(name, value, timestamp));
        if (column === undefined) continue;
        if (values[column.slot] !== undefined && timestamp <= (newest[column.slot] as bigint)) continue;
        newest[column.slot] = timestamp;
      }
      if (column === undefined) continue;
      const own = isPlain ? value : (valueOfCell(column, value) ?? MISMATCH);
      values[column.slot] = own;
      if (!isPlain && own !== value) isAsStored = false;
    }
    if (time !== undefined && !hasServedCell) continue;
    const row = new Row(view, bytes, reader.rowStart, values);
    row.size = reader.at - reader.rowStart;
    row.isAsStored = isAsStored;
    row.cells = cells?.sort(byNameThenNewest);
    for (const column of unstored) values[column.slot] = readUnstored(row, column);
    rows.push(row);
  }
  return rows;
}

/** The cell type that the column can use without conversion or checks, or ABSENT if every cell needs them. */
function plainTypeOf(column: Column, inKey: boolean): number {
  return inKey || !(column.type === 'DOUBLE' || mayBeSeconds(column)) ? TYPE_BYTES[column.type] : ABSENT;
}

function readUnstored(row: Row, column: Column): Row['values'][number] {
  const origin = column.origin as Column;
  const text = row.values[origin.slot];
  if (typeof text !== 'string') return text === undefined ? undefined : MISMATCH;
  return (row.rawText(origin) ? undefined : readSources(origin.template as Template, text).get(column)) ?? MISMATCH;
}

function keyHasChanged({ names }: Table): GatewayError {
  const message = `The primary key of the table of ${names.row} has changed since the gateway started. Restart the gateway.`;
  return new GatewayError('UPSTREAM_ERROR', message);
}
