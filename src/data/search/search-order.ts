import { tagOf } from '../../catalog/build-table.js';
import type { Column, SearchIndex } from '../../catalog/model.js';
import { type Position, partOf, splitPosition, typeOfPart, valueOfPart } from '../../protocol/key-order.js';
import { TYPE_BYTES } from '../../protocol/plain-buffer-format.js';
import { PlainBufferReader } from '../../protocol/plain-buffer-reader.js';
import type { Sorter } from '../../protocol/search.js';
import type { Value } from '../../protocol/values.js';
import type { Row } from '../rows/row.js';
import { partsIfValid } from '../tokens.js';
import { allOf, anyOf, beyond, exists, not, oneOf, type QueryOrConstant } from './queries.js';

/** One sort field. It sorts by the stored values of a column of `SearchIndex.plain`, with missing values last. */
export interface SortField {
  readonly column: Column;
  readonly descending: boolean;
}

/** A row's position in the order of a search. */
export interface SortPosition {
  /** The row's sort values, each encoded as a part of a position. Rows with equal values are tied. */
  readonly values: Position;
  /** The row's position in the table. */
  readonly key: Position;
  /** The number of tied rows before this row. It is only a hint, because rows are added and removed. */
  rank: number;
}

const MISSING: Position = partOf(new Uint8Array());
const bits = new DataView(new ArrayBuffer(8));

/** The order of a search: by the sort fields or by relevance, and then by the table's key. */
export class SearchOrder {
  /**
   * True if keyset pagination is possible, which means that a query can express "after this row". Otherwise a query
   * finds the group of tied rows, and the row is found in that group by its rank.
   */
  readonly isKeyset: boolean;
  /** Identifies this order in cursors. */
  readonly tag: number;
  /** The sort fields. With keyset pagination, the remaining key columns follow them. */
  private readonly steps: readonly SortField[];

  /** @param scoring Identifies what the scores are for, such as the search text, if the rows are sorted by score. */
  constructor(
    private readonly index: SearchIndex,
    readonly fields: readonly SortField[],
    readonly scoring?: string | readonly string[],
  ) {
    const { table, plain } = index;
    this.isKeyset = scoring === undefined && table.key.every((column) => plain.has(column));
    const others = this.isKeyset ? table.key.filter((column) => !fields.some((field) => field.column === column)) : [];
    this.steps = [...fields, ...others.map((column) => ({ column, descending: false }))];
    this.tag = this.tagFor(this.isKeyset);
  }

  private tagFor(isKeyset: boolean): number {
    const { index, fields, scoring } = this;
    const identity = [index.table.tag, index.name, isKeyset, scoring, fields.map(({ descending }) => descending)];
    return tagOf(
      JSON.stringify(identity),
      fields.map(({ column }) => column),
    );
  }

  /**
   * The position in a cursor, or undefined if the cursor is of another order. A cursor from a time when the key's
   * columns did not sort stays valid, and only its rank is no longer needed.
   */
  positionIn({ tag, payload }: { tag: number; payload: Position }): Position | undefined {
    if (tag === this.tag) return payload;
    return tag === this.tagFor(false) ? payload.slice(0, -partOf(0n).length) : undefined;
  }

  get canPageBackward(): boolean {
    return this.isKeyset || this.fields.length > 0;
  }

  sorters(forward: boolean): Sorter[] {
    const orderOf = (ascends: boolean) => (ascends ? 'SORT_ORDER_ASC' : 'SORT_ORDER_DESC');
    const sorters = this.steps.map(({ column, descending }): Sorter => {
      const missingValue = this.isKey(column) ? undefined : forward ? '_last' : '_first';
      return { fieldSort: { fieldName: column.name, order: orderOf(forward !== descending), missingValue } };
    });
    if (this.scoring !== undefined) sorters.push({ scoreSort: { order: orderOf(false) } });
    return this.isKeyset ? sorters : [...sorters, { pkSort: { order: orderOf(forward) } }];
  }

  /**
   * Matches the rows after a position in reading order. Without keyset pagination, it also matches the rows tied with
   * it.
   */
  queryAfter({ values, key }: SortPosition, forward: boolean): QueryOrConstant {
    const [valueParts, keyParts] = [splitPosition(values).parts, splitPosition(key).parts];
    const same: QueryOrConstant[] = [];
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

  /** `row` must be the row that Search returned, so that it has the values that the index sorted by. */
  sortPositionOf(row: Row): SortPosition {
    let values = '';
    for (const { column } of this.fields)
      values += sortPartOf(row.isAsStored ? row.value(column) : indexedValue(row, column));
    return { values, key: row.position, rank: 0 };
  }

  /**
   * Encodes a position for a cursor. The results do not sort as their rows do, because Tablestore does all the
   * ordering.
   */
  positionOf({ values, key, rank }: SortPosition): Position {
    return values + key + (this.isKeyset ? '' : partOf(BigInt(rank)));
  }

  /** Decodes a cursor's position. Undefined if it is not valid in this order. */
  parse(position: Position): SortPosition | undefined {
    const { fields, index } = this;
    const { key } = index.table;
    const parts = partsIfValid(position, undefined, true) ?? [];
    if (parts.length !== fields.length + key.length + Number(!this.isKeyset)) return undefined;
    const values = parts.splice(0, fields.length);
    const rank = this.isKeyset ? 0n : valueOfPart(parts.pop() as Position);
    const isValid =
      typeof rank === 'bigint' &&
      rank >= 0n &&
      partsIfValid(parts.join(''), key, true) &&
      fields.every(({ column }, at) => fitsColumn(values[at] as Position, column));
    return isValid ? { values: values.join(''), key: parts.join(''), rank: Number(rank) } : undefined;
  }

  private isKey(column: Column): boolean {
    return column.slot < this.index.table.key.length;
  }
}

/**
 * Reads a cell as the index does. A cell of another type counts as missing, and a time that is out of range is still a
 * value.
 */
function indexedValue({ bytes, start }: Row, { name, type }: Column): Value | undefined {
  const reader = new PlainBufferReader(bytes);
  reader.at = start;
  for (const hasRow = reader.nextRow(); hasRow && reader.nextCell(); ) {
    if (reader.name === name && reader.type === TYPE_BYTES[type]) return reader.value() as Value;
  }
  return undefined;
}

// A position cannot hold doubles or booleans, so they are encoded as integers.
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
