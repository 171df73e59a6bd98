import { tagOf } from '../../catalog/build-table.js';
import type { Column, SearchIndex } from '../../catalog/model.js';
import { type Position, partOf, splitPosition, typeOfPart, valueOfPart } from '../../protocol/key-order.js';
import { TYPE_BYTES } from '../../protocol/plain-buffer-format.js';
import { PlainBufferReader } from '../../protocol/plain-buffer-reader.js';
import type { Sorter } from '../../protocol/search.js';
import type { Value } from '../../protocol/values.js';
import type { Row } from '../rows/row.js';
import { partsIfValid } from '../tokens.js';
import { allOf, anyOf, beyond, exists, not, oneOf, type Test } from './queries.js';

/** One step of an order, by the stored values of a plain column. Missing values come last. */
export interface OrderTerm {
  readonly column: Column;
  readonly descending: boolean;
}

/** Where a row stands in an order. */
export interface Place {
  /** Its values under the order's terms, each as a part of a position. Rows that share them are tied. */
  readonly values: Position;
  /** Its position in the table. */
  readonly key: Position;
  /** How many tied rows were read before it. It is only a hint, since rows come and go. */
  rank: number;
}

const MISSING: Position = partOf(new Uint8Array());
const bits = new DataView(new ArrayBuffer(8));

/** The order of a search: its terms or else relevance, and then the table's key. */
export class SearchOrder {
  /** Whether a query can say "after this row". Otherwise it finds the row's tie, and the row is found by its rank. */
  readonly isKeyset: boolean;
  /** Marks its cursors. */
  readonly tag: number;
  /** The terms, and in a keyset the key's other columns. */
  private readonly steps: readonly OrderTerm[];

  /** @param text The words whose relevance gives the order, if it does. */
  constructor(
    private readonly index: SearchIndex,
    readonly terms: readonly OrderTerm[],
    readonly text?: string,
  ) {
    const { table, plain } = index;
    this.isKeyset = text === undefined && table.key.every((column) => plain.has(column));
    const others = this.isKeyset ? table.key.filter((column) => !terms.some((term) => term.column === column)) : [];
    this.steps = [...terms, ...others.map((column) => ({ column, descending: false }))];
    const identity = [table.tag, index.name, this.isKeyset, text, terms.map(({ descending }) => descending)];
    this.tag = tagOf(
      JSON.stringify(identity),
      terms.map(({ column }) => column),
    );
  }

  get goesBackward(): boolean {
    return this.isKeyset || this.terms.length > 0;
  }

  sorters(forward: boolean): Sorter[] {
    const orderOf = (ascends: boolean) => (ascends ? 'SORT_ORDER_ASC' : 'SORT_ORDER_DESC');
    const sorters = this.steps.map(({ column, descending }): Sorter => {
      const missingValue = this.isKey(column) ? undefined : forward ? '_last' : '_first';
      return { fieldSort: { fieldName: column.name, order: orderOf(forward !== descending), missingValue } };
    });
    if (this.text !== undefined) sorters.push({ scoreSort: { order: orderOf(false) } });
    return this.isKeyset ? sorters : [...sorters, { pkSort: { order: orderOf(forward) } }];
  }

  /** The rows past a place. Outside a keyset, those tied with it too. */
  past({ values, key }: Place, forward: boolean): Test {
    const [valueParts, keyParts] = [splitPosition(values).parts, splitPosition(key).parts];
    const same: Test[] = [];
    const branches = this.steps.map(({ column, descending }, at) => {
      const { name } = column;
      const value = valueOfSortPart((valueParts[at] ?? keyParts[column.slot]) as Position, column);
      const missingIsPast = forward && !this.isKey(column) && not(exists(name));
      const isPast =
        value === undefined
          ? !forward && exists(name)
          : anyOf([beyond(name, value, forward !== descending), missingIsPast]);
      const branch = allOf([...same, isPast]);
      same.push(value === undefined ? not(exists(name)) : oneOf(name, [value]));
      return branch;
    });
    return anyOf([...branches, !this.isKeyset && allOf(same)]);
  }

  /** `row` is as Search returned it, so these are the values that the index sorted by. */
  placeOf(row: Row): Place {
    let values = '';
    for (const { column } of this.terms)
      values += sortPartOf(row.isAsStored ? row.value(column) : indexedValue(row, column));
    return { values, key: row.position, rank: 0 };
  }

  /** Unlike a table's, these positions do not compare as their rows do: the service does all the ordering. */
  positionOf({ values, key, rank }: Place): Position {
    return values + key + (this.isKeyset ? '' : partOf(BigInt(rank)));
  }

  /** Undefined if it is no position in this order. */
  parse(position: Position): Place | undefined {
    const { terms, index } = this;
    const { key } = index.table;
    const parts = partsIfValid(position, undefined, true) ?? [];
    if (parts.length !== terms.length + key.length + Number(!this.isKeyset)) return undefined;
    const values = parts.splice(0, terms.length);
    const rank = this.isKeyset ? 0n : valueOfPart(parts.pop() as Position);
    const isValid =
      typeof rank === 'bigint' &&
      rank >= 0n &&
      partsIfValid(parts.join(''), key, true) &&
      terms.every(({ column }, at) => fitsColumn(values[at] as Position, column));
    return isValid ? { values: values.join(''), key: parts.join(''), rank: Number(rank) } : undefined;
  }

  private isKey(column: Column): boolean {
    return column.slot < this.index.table.key.length;
  }
}

/** The index takes a cell of any type but its field's for missing, and has no notion of a time that is out of range. */
function indexedValue({ bytes, start }: Row, { name, type }: Column): Value | undefined {
  const reader = new PlainBufferReader(bytes);
  reader.at = start;
  for (const hasRow = reader.nextRow(); hasRow && reader.nextCell(); ) {
    if (reader.name === name && reader.type === TYPE_BYTES[type]) return reader.value() as Value;
  }
  return undefined;
}

// A position has no doubles or booleans, so they go as integers.
function sortPartOf(value: Value | undefined): Position {
  if (value === undefined) return MISSING;
  if (typeof value !== 'number') return partOf(typeof value === 'boolean' ? BigInt(value) : value);
  bits.setFloat64(0, value);
  return Number.isFinite(value) ? partOf(bits.getBigInt64(0)) : MISSING;
}

function valueOfSortPart(part: Position, { type }: Column): Value | undefined {
  if (part === MISSING) return undefined;
  const value = valueOfPart(part) as Value;
  if (type !== 'DOUBLE') return type === 'BOOLEAN' ? value !== 0n : value;
  bits.setBigInt64(0, value as bigint);
  return bits.getFloat64(0);
}

function fitsColumn(part: Position, column: Column): boolean {
  if (part === MISSING) return true;
  if (typeOfPart(part) !== (column.type === 'STRING' ? 'STRING' : 'INTEGER')) return false;
  return column.type !== 'DOUBLE' || Number.isFinite(valueOfSortPart(part, column));
}
