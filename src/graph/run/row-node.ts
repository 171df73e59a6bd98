import { isGuarded } from '../../catalog/key-fields.js';
import type { Column, Table } from '../../catalog/model.js';
import { mayBeSeconds } from '../../data/rows/column-values.js';
import { presenterOf } from '../../data/rows/presentation.js';
import { MISMATCH, type Row } from '../../data/rows/row.js';
import { encodeRowId } from '../../data/tokens.js';
import { GatewayError } from '../../errors.js';
import { isNonNull, outputTypeOf, printType } from './column-types.js';
import { CodedError } from './errors.js';

/**
 * A row as the executor sees it. Each table has a subclass with a getter per field, so that no resolver runs and
 * compiled queries read a property, which they do several times. The `$` keeps these names apart from every possible
 * GraphQL name.
 */
export class RowNode {
  $id: string | undefined = undefined;

  constructor(
    readonly $row: Row,
    /** For each column's slot, the node in which the connection has reported a cell of the wrong type. */
    readonly $reported: (RowNode | undefined)[],
  ) {}
}

/** Makes the nodes of one table. */
export class RowNodes {
  private readonly Subclass: typeof RowNode;

  constructor(readonly table: Table) {
    this.Subclass = class extends RowNode {
      get id(): string {
        this.$id ??= encodeRowId(this.$row);
        return this.$id;
      }
    };
    for (const column of table.columns) {
      if (column.field) Object.defineProperty(this.Subclass.prototype, column.field, { get: getterOf(table, column) });
    }
  }

  /** All the nodes from one factory together report a column's type mismatch only once. */
  factory(): (row: Row) => RowNode {
    const reported: RowNode['$reported'] = [];
    return (row) => new this.Subclass(row, reported);
  }
}

function getterOf(table: Table, column: Column): (this: RowNode) => unknown {
  const { slot } = column;
  const canBeNull = !isNonNull(table, column);
  // Executors treat an Error that a field returns like one that it throws.
  const mismatch = (node: RowNode): CodedError | null => {
    node.$reported[slot] ??= node;
    if (node.$reported[slot] !== node && canBeNull) return null;
    return new CodedError(
      new GatewayError('COLUMN_TYPE_MISMATCH', describeMismatch(table, column), { column: column.name }),
    );
  };
  const present = presenterOf(column);
  const isRequired = column.required && !isGuarded(table, column);
  if (!present && !isRequired) {
    return function (this: RowNode): unknown {
      const value = this.$row.values[slot];
      return value === MISMATCH ? mismatch(this) : value;
    };
  }
  return function (this: RowNode): unknown {
    const value = this.$row.values[slot];
    if (value === undefined) return isRequired && !this.$row.view.time ? mismatch(this) : null;
    const shown = value === MISMATCH ? undefined : present ? present(value) : value;
    return shown === undefined ? mismatch(this) : shown;
  };
}

function describeMismatch(table: Table, column: Column): string {
  const [field, scalar] = [`${table.names.row}.${column.field}`, printType(outputTypeOf(column))];
  const unit = mayBeSeconds(column) ? ' If it counts seconds or microseconds, give it a "unit" there.' : '';
  if (column.origin)
    return `${field} is null wherever "${column.origin.field}" does not fit its template in the config.`;
  if (column.slot < table.key.length) {
    return `A row's key does not fit ${scalar}, and ${field} cannot be null. Remove "${column.enum ? 'enum' : 'as'}" from that column in the config.${unit}`;
  }
  if (column.required)
    return `${field} is required, but a row lacks it or its cell does not fit ${scalar}. Correct that row, or change the column in the config.${unit}`;
  return (
    `${field} is null wherever its cell does not fit ${scalar}. ` +
    `Read those cells through "cells", or change the column's type in the config.${unit}`
  );
}
