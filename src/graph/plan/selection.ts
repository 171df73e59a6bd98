import type { Column, Table } from '../../catalog/model.js';
import { Memo } from '../../data/memo.js';
import type { Projection } from '../../data/rows/projection.js';
import type { Row } from '../../data/rows/row.js';
import { BYTES_PER_STEP } from '../../data/spending/work.js';
import type { Value } from '../../protocol/values.js';
import { type FieldPlan, subfieldsOf } from './plan.js';

/** What a field selects of each row. */
export interface RowSelection {
  /** The columns to read. It leaves out `cells`, whose arguments can be variables. */
  readonly projection: Projection;
  readonly cells: readonly FieldPlan[];
  /** The fields that need columns of the row and have subfields, as relations do. */
  readonly relations: readonly FieldPlan[];
  readonly output: RowOutput;
}

/** What a field selects of a connection. */
export interface PageSelection extends RowSelection {
  readonly wantsPage: boolean;
  /** `totalCount`, `aggregate` and `groups`, which cover all matching rows and not only the page. */
  readonly aggregates: readonly FieldPlan[];
  /** The size of the fields that appear once per page, not counting the cursors of `pageInfo`. */
  readonly fixedBytes: number;
  readonly pageCursors: number;
}

// Room for a flag, a count or a pair of brackets.
const SMALL_VALUE_BYTES = 8;
const TYPE_NAME_BYTES = 16;

/** Caches what each field of a plan selects. An entry is computed when a resolver first needs it. */
export class Selections {
  private readonly pages = new Memo<FieldPlan>();
  private readonly rows = new Memo<readonly FieldPlan[]>();

  ofPage(field: FieldPlan): PageSelection {
    return this.pages.get(field, () => selectPage(subfieldsOf(field)));
  }

  ofRow(field: FieldPlan, table: Table): RowSelection {
    const fields = subfieldsOf(field, table.names.row);
    return this.rows.get(fields, () => selectRow(fields));
  }
}

const isAggregate = ({ reads }: FieldPlan): boolean =>
  reads?.kind === 'count' || reads?.kind === 'aggregate' || reads?.kind === 'groups';

function selectPage(fields: readonly FieldPlan[]): PageSelection {
  const isList = (field: FieldPlan): boolean => field.reads?.kind === 'rows';
  const once = [...fields, ...fields.filter((field) => !isList(field)).flatMap((field) => subfieldsOf(field))];
  const aggregates = fields.filter(isAggregate);
  const needsRows = (field: FieldPlan): boolean =>
    field.definition !== undefined && !isAggregate(field) && field.reads?.kind !== 'cost';
  return {
    ...selectRow(fields.filter(isList).flatMap((field) => subfieldsOf(field))),
    // Asking for the cost alone is a way to learn what a page would cost.
    wantsPage: aggregates.length === 0 || fields.some(needsRows),
    aggregates,
    fixedBytes: once.reduce((bytes, field) => bytes + nameBytesOf(field) + SMALL_VALUE_BYTES, 0),
    pageCursors: once.filter(({ reads }) => reads?.kind === 'pageCursor').length,
  };
}

/** `fields` are those of a row, or of its edge. */
function selectRow(fields: readonly FieldPlan[]): RowSelection {
  const columns = new Set<Column>();
  const cells: FieldPlan[] = [];
  const relations: FieldPlan[] = [];
  const output = new RowOutput();
  const add = (field: FieldPlan): void => {
    const { reads } = field;
    output.fields++;
    output.fixedBytes += nameBytesOf(field) + (field.definition ? 0 : TYPE_NAME_BYTES);
    if (reads?.kind === 'node') subfieldsOf(field).forEach(add);
    else if (reads?.kind === 'key') output.keyCopies++;
    else if (reads?.kind === 'cells') output.cellLists = cells.push(field);
    else if (reads?.kind === 'columns') {
      for (const column of reads.columns) columns.add(column);
      if (field.selectionSets.length > 0) relations.push(field);
    } else if (reads?.kind === 'column') {
      columns.add(reads.column);
      output.addColumn(reads.column);
    }
  };
  fields.forEach(add);
  return { projection: { columns, cells: [] }, cells, relations, output };
}

/** JSON can escape one byte as six characters, such as \u0001. */
export const MAX_JSON_GROWTH = 6;
const BASE64_GROWTH = 4 / 3;
const TOKEN_OVERHEAD_BYTES = 14;
const STEPS_PER_CELL = 4;
const JSON_BYTES_PER_STEP = 16;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const NEEDS_ESCAPE = /["\\\x00-\x1f]/;

/** How often each part of a row appears in the answer, aliases included. */
export class RowOutput {
  /** Names, punctuation and constants. */
  fixedBytes = 0;
  /** Cursors and ids. */
  keyCopies = 0;
  columnCopies = 0;
  cellLists = 0;
  /** The fields of every kind, the edge's included. */
  fields = 0;
  /** The JSON columns. A column is listed once for each time that it is selected. */
  readonly jsonColumns: Column[] = [];
  readonly copies = new Map<Column, number>();
  private mostCopies = 0;

  addColumn(column: Column): void {
    const copies = (this.copies.get(column) ?? 0) + 1;
    this.copies.set(column, copies);
    this.columnCopies++;
    if (column.as === 'JSON') this.jsonColumns.push(column);
    this.mostCopies = Math.max(this.mostCopies, copies);
  }

  upperBound(row: Row): number {
    return this.fixedBytes + MAX_JSON_GROWTH * row.size * (this.mostCopies + this.keyCopies);
  }

  /** A cheap estimate, which assumes that nothing needs escaping. */
  likelyBytes(row: Row): number {
    return this.fixedBytes + row.size * this.mostCopies;
  }

  /** The steps of work that the executor takes for the row, and that writing the row as JSON takes. */
  stepsOf(row: Row): number {
    const ofCells = STEPS_PER_CELL * this.cellLists * (row.cells?.length ?? 0);
    const ofJson = (this.jsonColumns.length * row.size) / JSON_BYTES_PER_STEP;
    return this.fields + ofCells + ofJson + (row.size * this.mostCopies) / BYTES_PER_STEP;
  }

  measure(row: Row): number {
    let bytes =
      this.fixedBytes + this.keyCopies * Math.ceil(BASE64_GROWTH * row.position.length + TOKEN_OVERHEAD_BYTES);
    for (const [column, copies] of this.copies) bytes += copies * jsonBytes(row.value(column));
    return bytes;
  }
}

/** A field's name in the answer, with its quotes, colon and comma. */
export function nameBytesOf(field: FieldPlan): number {
  return field.responseKey.length + 4;
}

export function jsonBytes(value: Value | undefined): number {
  if (typeof value === 'object') return Math.ceil(BASE64_GROWTH * value.length) + 2;
  if (typeof value !== 'string') return String(value ?? null).length + (typeof value === 'bigint' ? 2 : 0);
  return NEEDS_ESCAPE.test(value) ? Buffer.byteLength(JSON.stringify(value)) : Buffer.byteLength(value) + 2;
}
