import { parse } from 'lossless-json';
import type { Position } from '../../protocol/key-order.js';
import type { FieldType } from '../../protocol/messages.js';
import { epochUnitOf, type FieldSchema } from '../../protocol/search.js';
import { parseInt64, type Value } from '../../protocol/values.js';
import { invalid, unsupported } from '../errors.js';
import { type CellValue, findColumn, type StoredRow } from '../rows/row.js';
import type { Bytes } from '../storage/store.js';
import { type Analyzer, analyzerOf, type Token } from './analyzers.js';
import { vectorOf } from './vectors.js';

const MAX_KEYWORD_BYTES = 4096;
const SORTABLE: readonly FieldType[] = ['LONG', 'DOUBLE', 'BOOLEAN', 'KEYWORD'];

/** For each supported field type, tests whether a cell holds a valid value of exactly that type. */
const TYPE_TESTS: Partial<Record<FieldType, (cell: unknown) => boolean>> = {
  LONG: (cell) => typeof cell === 'bigint',
  DATE: (cell) => typeof cell === 'bigint' && cell >= 0n,
  DOUBLE: Number.isFinite,
  BOOLEAN: (cell) => typeof cell === 'boolean',
  KEYWORD: (cell) => typeof cell === 'string' && Buffer.byteLength(cell) <= MAX_KEYWORD_BYTES,
  TEXT: (cell) => typeof cell === 'string',
  GEO_POINT: (cell) => typeof cell === 'string' && parsePoint(cell) !== undefined,
};

export type Point = readonly [latitude: number, longitude: number];

export function parsePoint(text: string): Point | undefined {
  const [latitude = NaN, longitude = NaN, ...rest] = text.split(',').map((part) => (part.trim() ? Number(part) : NaN));
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 && rest.length === 0
    ? [latitude, longitude]
    : undefined;
}

/** One field of a search index. */
export class Field {
  readonly name: string;
  readonly type: FieldType;
  readonly column: string;
  /** Present only for a TEXT field. */
  readonly analyze: Analyzer | undefined;
  /** Whether the local Tablestore indexes this field. An unsupported field can be declared, but not searched. */
  readonly isSupported: boolean;

  constructor(
    readonly schema: FieldSchema,
    /** The field's index in the schema's list of fields. */
    readonly slot: number,
  ) {
    const { fieldName, fieldType, isVirtualField, sourceFieldNames = [] } = schema;
    if (!fieldType) throw invalid(`The type of field[${fieldName}] is missing or unknown.`);
    if (isVirtualField && sourceFieldNames.length !== 1) {
      throw invalid(`The virtual field[${fieldName}] must have exactly one source field.`);
    }
    if (fieldType === 'DATE' && !schema.dateFormats) throw invalid(`The field[${fieldName}] needs date_formats.`);
    this.name = fieldName;
    this.type = fieldType;
    this.column = (isVirtualField && sourceFieldNames[0]) || fieldName;
    this.analyze = fieldType === 'TEXT' ? analyzerOf(schema) : undefined;
    if (fieldType === 'VECTOR') this.isSupported = schema.vectorOptions !== undefined;
    else this.isSupported = fieldType === 'DATE' ? epochUnitOf(schema) !== undefined : fieldType in TYPE_TESTS;
  }

  /** Whether the index can return the field's value without reading the table. */
  get isStoredInIndex(): boolean {
    const { store, isArray, isVirtualField } = this.schema;
    return SORTABLE.includes(this.type) && store !== false && !isArray && !isVirtualField;
  }

  get isSortable(): boolean {
    return (SORTABLE.includes(this.type) || this.type === 'DATE') && this.schema.sortAndAgg !== false;
  }

  /** The values to index for a cell. A cell of the wrong type or format has no values. Negative zero becomes zero. */
  valuesOf(cell: CellValue | undefined): Value[] {
    if (cell === undefined || !this.isSupported) return [];
    const { isArray, isVirtualField, vectorOptions = {} } = this.schema;
    if (this.type === 'VECTOR') return vectorOf(cell, vectorOptions);
    const fits = TYPE_TESTS[this.type] as (cell: unknown) => boolean;
    if (!isArray && !isVirtualField) return fits(cell) ? [cell === 0 ? 0 : (cell as Value)] : [];
    const given = isArray ? elementsOf(cell) : [cell];
    return given.map((element) => this.convert(element)).filter(fits) as Value[];
  }

  /** Converts a value from a query to the field's type. */
  literal(value: Value): Value {
    const converted = this.convert(value);
    if (converted !== undefined) return converted;
    throw invalid(`The value does not fit the type of field[${this.name}].`);
  }

  requireSupported(): this {
    if (!this.isSupported) throw unsupported(`use of the ${this.type} field[${this.name}]`);
    return this;
  }

  private convert(value: unknown): Value | undefined {
    if (typeof value === 'object') return undefined;
    if (this.type === 'LONG' || this.type === 'DATE') return parseInt64(value);
    if (this.type === 'DOUBLE') return value === '' || Number.isNaN(Number(value)) ? undefined : Number(value);
    if (this.type === 'BOOLEAN') return [true, false].find((flag) => `${flag}` === `${value}`);
    return `${value}`;
  }
}

function elementsOf(cell: CellValue): unknown[] {
  try {
    // Numbers stay text, so that no LONG is rounded.
    const parsed = typeof cell === 'string' ? parse(cell, undefined, String) : undefined;
    return Array.isArray(parsed) ? parsed : [];
  } catch {
    return [];
  }
}

/** A row as a search index holds it. */
export class Document {
  private readonly values: Value[][];
  private readonly tokens: Token[][][] = [];
  private readonly words: string[][] = [];

  constructor(
    readonly position: Position,
    /** The stored row at the time when it was indexed. */
    readonly stored: Bytes,
    row: StoredRow,
    fields: readonly Field[],
  ) {
    this.values = fields.map((field) => field.valuesOf(findColumn(row, field.column)?.value));
  }

  valuesOf({ slot }: Field): readonly Value[] {
    return this.values[slot] as Value[];
  }

  /** The tokens of each value of a TEXT field. */
  tokensOf(field: Field): readonly Token[][] {
    this.tokens[field.slot] ??= this.valuesOf(field).map((text) => field.analyze?.(text as string) ?? []);
    return this.tokens[field.slot] as Token[][];
  }

  /** The terms that a query is compared with: the words of a TEXT field, or the values of any other field. */
  termsOf(field: Field): readonly Value[] {
    if (!field.analyze || this.valuesOf(field).length === 0) return this.valuesOf(field);
    this.words[field.slot] ??= this.tokensOf(field).flatMap((list) => list.map(({ term }) => term));
    return this.words[field.slot] as string[];
  }
}
