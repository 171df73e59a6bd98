import { derivedAttributesOf, isAttribute } from '../../catalog/key-fields.js';
import type { Column, KeyColumn, Mutation, Table } from '../../catalog/model.js';
import type { RowWrite, Condition as WriteCondition, WriteResult } from '../../client/writes.js';
import { badInput, forbidden } from '../../errors.js';
import { type Position, positionOf, valueOfPart } from '../../protocol/key-order.js';
import { MAX_CELL_VALUE_BYTES, MAX_KEY_VALUE_BYTES } from '../../protocol/limits.js';
import { encodeRows, type PlainCell } from '../../protocol/plain-buffer.js';
import { AUTO_INCREMENT, type KeyValue, sizeOfValue, type Value } from '../../protocol/values.js';
import { allowsEveryRow, type Grant } from '../access/grants.js';
import type { KnownRow } from '../access/key-reader.js';
import { derive, fitsTemplates, valuesInKey } from '../keys/derive.js';
import { matchesFixedText } from '../keys/fixed-text.js';
import { combinations, partOfValue, valueOfColumn } from '../keys/known-values.js';
import { decodeViewRows } from '../rows/decode.js';
import type { Filter } from '../rows/filter.js';
import { type Projection, planFetch } from '../rows/projection.js';
import type { Row } from '../rows/row.js';
import { checkAllowed } from './column-rules.js';

/** Stored values by column. Null deletes the column. */
export type Values = ReadonlyMap<Column, Value | null>;

export function checkValueSize(table: Table, column: Column, value: Value): void {
  const bytes = sizeOfValue(value);
  if (bytes <= MAX_KEY_VALUE_BYTES) return;
  const isKey = [table, ...table.sources].some(({ key }) => key.includes(column as KeyColumn));
  const most = isKey ? MAX_KEY_VALUE_BYTES : MAX_CELL_VALUE_BYTES;
  if (bytes <= most) return;
  throw badInput(
    `${column.field ? `"${column.field}"` : 'A value'} is over Tablestore's limit of ${most} bytes${isKey ? ' for a key' : ''}.`,
  );
}

export interface WrittenRow extends KnownRow {
  /** The whole key, and the new value of each column that changed. */
  readonly values: Values;
  readonly isDeleted: boolean;
}

/** One write of one row, with its derived columns filled in. */
export class RowChange {
  /** Every value that the write sets, including the values of the key. */
  readonly values: Map<Column, Value | null>;
  /** Undefined if Tablestore will choose an auto-increment value of the key. */
  readonly position: Position | undefined;
  /**
   * The attributes to write or delete. An attribute from which the key is derived is written only if the row may be
   * new.
   */
  private readonly cells: readonly [Column, Value | null][];

  constructor(
    private readonly mutation: Mutation,
    given: Values,
    readonly increments: ReadonlyMap<Column, bigint>,
  ) {
    const { table, kind } = mutation;
    this.values = new Map(given);
    for (const column of table.key) if (column.template && !given.has(column)) this.addDerived(column);
    const key = table.key.map((column) => this.values.get(column) as KeyValue | undefined);
    this.position = key.includes(undefined) ? undefined : positionOf(key as KeyValue[]);
    const misfit = table.key.find(({ template }, at) => template && !matchesFixedText(template, `${key[at]}`));
    if (misfit) throw badInput(`The value of "${misfit.field}" lacks the fixed text of its template.`);
    if (this.position !== undefined) this.addSourcesInKey(this.position);
    if (kind !== 'delete') this.addIndexKeys();
    const isCell = (column: Column): boolean =>
      column.slot >= key.length &&
      !column.origin &&
      (this.mayCreate || !!column.template || isAttribute(table, column));
    this.cells = [...this.values].filter(([column]) => isCell(column));
  }

  /** The value that the write gives a column, as part of a position. */
  known(column: Column): Position | undefined {
    const value = this.values.get(column);
    return value == null || column.type === 'DOUBLE' ? undefined : partOfValue(value as KeyValue);
  }

  private get mayCreate(): boolean {
    return this.mutation.kind === 'create' || this.mutation.upsert;
  }

  toRowWrite(condition: WriteCondition): RowWrite {
    const { table, kind } = this.mutation;
    const key = Object.fromEntries(table.key.map((column) => [column.name, this.values.get(column) ?? AUTO_INCREMENT]));
    if (kind === 'delete') return { type: kind, key, condition } as RowWrite;
    const columns = Object.fromEntries(this.cells.map(([{ name }, value]) => [name, value ?? undefined]));
    if (kind === 'create') return { key, columns, condition } as RowWrite;
    const deleted = this.cells.filter(([, value]) => value === null).map(([{ name }]) => name);
    const increment = Object.fromEntries([...this.increments].map(([{ name }, amount]) => [name, amount]));
    return { type: kind, key, columns, delete: deleted, increment, condition } as RowWrite;
  }

  /** `result` is undefined if the write's answer was lost, but the write is known to have been applied. */
  written(result?: WriteResult): WrittenRow {
    const { table, kind } = this.mutation;
    const values = new Map(this.values);
    for (const column of table.key) if (result) values.set(column, result.key[column.name] as KeyValue);
    for (const column of this.increments.keys()) values.set(column, result?.columns[column.name] as Value);
    const key = table.key.map((column) => ({ name: column.name, value: values.get(column) as KeyValue }));
    return {
      position: this.position ?? positionOf(key.map(({ value }) => value)),
      values,
      isDeleted: kind === 'delete',
      rowFor: (projection, reading) => this.rowAfter(key, values, projection, reading),
    };
  }

  /** `table` is the table as its reader knows it. After a write of `admin`, that is another catalog's. */
  private rowAfter(key: readonly PlainCell[], values: Values, projection: Projection, table: Table): Row | undefined {
    const { kind, upsert } = this.mutation;
    const written = [...this.cells.map(([column]) => column), ...this.increments.keys()];
    const known = new Map(written.map((column) => [column.name, values.get(column)]));
    // The row must be read if cells are wanted, because only Tablestore knows their timestamps. It must also be read
    // after an upsert that only deletes columns, because such an upsert does not create a row.
    if (projection.cells.length > 0 || (upsert && [...known.values()].every((value) => value === null)))
      return undefined;
    const cells: PlainCell[] = [];
    for (const wanted of projection.columns) {
      const column = wanted.origin ?? wanted;
      const value = known.get(column.name);
      if (value != null) cells.push({ name: column.name, value });
      else if (value === undefined && kind !== 'create' && column.slot >= key.length) return undefined;
    }
    return decodeViewRows(encodeRows([{ key, cells }]), planFetch(table, table.key, projection).view)[0];
  }

  /**
   * Recovers source values from the key. If one source of a derived column is hidden, callers give the derived column
   * itself, which contains the other sources.
   */
  private addSourcesInKey(position: Position): void {
    const { table } = this.mutation;
    for (const column of table.inKey) {
      const part = this.values.has(column) ? undefined : valuesInKey(table, position)(column);
      if (part !== undefined) this.values.set(column, valueOfPart(part) as Value);
    }
  }

  private addIndexKeys(): void {
    const { values, mutation } = this;
    for (const { column, sources } of derivedAttributesOf(mutation.table)) {
      const written = sources.filter((source) => values.has(source) && isAttribute(mutation.table, source));
      if (written.length === 0 && !this.mayCreate) continue;
      if (sources.every((source) => values.get(source) != null)) this.addDerived(column);
      else if (written.some((source) => source.origin === column && values.get(source) !== null)) {
        throw badInput(`Give all of ${listFields(sources)} or none, because they are stored as one value.`);
      } else if (written.some((source) => values.get(source) === null)) values.set(column, null);
    }
  }

  private addDerived(column: Column): void {
    const value = derive(column, (source) => this.known(source));
    if (value === undefined)
      throw badInput(
        `These values cannot make ${column.field ? `the key column "${column.field}"` : 'the key of an index'}.`,
      );
    checkValueSize(this.mutation.table, column, value);
    this.values.set(column, value);
  }
}

const listFields = (columns: readonly Column[]): string =>
  columns.flatMap(({ field }) => (field ? `"${field}"` : [])).join(', ');

/** One write, which combines the caller's arguments with the values from the config. */
export interface WriteRequest {
  readonly values: Values;
  readonly increments: ReadonlyMap<Column, bigint>;
  /** `if` is the condition from the config, and `callersIf` is the caller's own condition. */
  readonly if?: Filter;
  readonly callersIf?: Filter;
  /** The key field that has `$now`, if the row may take a later time instead. */
  readonly timeKey?: Column;
  /** True if a key field has `$uuid`, so that no other write can have made a row with this key. */
  readonly hasNewKey?: boolean;
}

/**
 * Builds the change for each request, with the caller's claims filled in. Throws if a key is incomplete or repeated.
 */
export function changesOf(
  mutation: Mutation,
  requests: readonly WriteRequest[],
  grants: readonly Grant[],
): RowChange[] {
  const changes = requests.map(({ values, increments }) => {
    const filled = withClaims(mutation, values, grants);
    const missing = findMissingKey(mutation, filled) ?? findMissingValue(mutation, filled, increments);
    if (!missing) return new RowChange(mutation, filled, increments);
    throw badInput(
      `Give "${missing.field}".${grants.some(allowsEveryRow) && mutation.rules.length === 1 ? '' : ' It is filled in only when one rule applies to you, and its claim has one value.'}`,
    );
  });
  if (changes.length > 1)
    checkKeys(
      mutation,
      changes,
      requests.every(({ timeKey }) => timeKey),
    );
  return changes;
}

export const findMissingKey = ({ key }: Mutation, values: Values): Column | undefined =>
  key.find((column) => values.get(column) == null);

function findMissingValue(
  { kind, upsert, table }: Mutation,
  values: Values,
  increments: WriteRequest['increments'],
): Column | undefined {
  if (kind !== 'create' && !upsert) return undefined;
  return table.columns.find(
    (column) => column.required && isAttribute(table, column) && values.get(column) == null && !increments.has(column),
  );
}

/** If exactly one rule applies, fills in each omitted column for which the rule's claim has a single value. */
export function withClaims({ kind, table, key }: Mutation, given: Values, [only, other]: readonly Grant[]): Values {
  if (!only || other || only.restrictions.length === 0) return given;
  const values = new Map(given);
  for (const { column } of only.restrictions) {
    const canBeFilled = key.includes(column as KeyColumn) || (kind === 'create' && isAttribute(table, column));
    if (!canBeFilled || values.get(column) != null) continue;
    const [[part] = [], second] = combinations([column], only.restrictions);
    if (part === undefined || second) continue;
    if (!fitsTemplates(table.columns as KeyColumn[], column, part))
      throw forbidden('A claim of your token cannot be part of this key.');
    const value = valueOfColumn(column, part) as Value;
    values.set(column, kind === 'create' ? checkAllowed(column, value) : value);
  }
  return values;
}

function checkKeys({ table, atomic }: Mutation, changes: readonly RowChange[], takesFreeKeys: boolean): void {
  const positions = (takesFreeKeys ? [] : changes).flatMap(({ position }) => position ?? []);
  if (new Set(positions).size < positions.length) throw badInput('"rows" names one key twice. Give each row once.');
  const partition = table.key[0] as KeyColumn;
  if (atomic && new Set(changes.map((change) => change.known(partition))).size > 1) {
    throw badInput(`The rows of an atomic mutation must all have the same "${partition.field}".`);
  }
}
