import { type GraphQLField, type GraphQLType, getNamedType } from 'graphql';
import type { Column } from '../../catalog/model.js';
import type { Statistic } from '../../data/aggregate/request.js';
import type { Viewer } from '../../data/viewer.js';

/**
 * What a field declares that it reads. Plans, limits and projections use these declarations, and never a field's name.
 */
export type FieldReads =
  /** A field of a row or of a statistic that shows one column. */
  | { readonly kind: 'column'; readonly column: Column }
  /** A field of a row that needs these columns, such as a relation or a computed field. */
  | { readonly kind: 'columns'; readonly columns: readonly Column[] }
  /** An id or a cursor, which is made from the row's key. */
  | { readonly kind: 'key' }
  /** A row's `cells` field, and the two fields of a cell whose size varies. */
  | { readonly kind: 'cells' | 'cellName' | 'cellValue' }
  /** Fields of a connection: a list with an item for each row of the page, the number of matches, and the cost. */
  | { readonly kind: 'rows' | 'count' | 'cost' }
  /** A connection's `aggregate` and `groups` fields, and the key of a group. */
  | { readonly kind: 'aggregate' | 'groups' | 'groupKey' }
  /** A field of an aggregate or a group that computes one statistic for each selected column. */
  | { readonly kind: 'statistic'; readonly statistic: Statistic }
  /** The row of an edge, a connection's `pageInfo`, and the cursors and flags in it. */
  | { readonly kind: 'node' | 'pageInfo' | 'pageCursor' | 'pageFlag' }
  /** The highlights of a search edge. */
  | { readonly kind: 'highlights' }
  /** A mutation that writes one row, or each item of `rows`. `check` throws if the coerced arguments are invalid. */
  | {
      readonly kind: 'write';
      readonly isMany: boolean;
      check(args: Readonly<Record<string, unknown>>, viewer: Viewer): void;
    }
  /** A field of Query that reads a row for each item of its only argument, such as `ids`. */
  | { readonly kind: 'ids' };

/**
 * The role of a type. The limits measure a field that an application adds by the types that the field takes and
 * returns. `anyValue` is a scalar that accepts every input.
 */
export type TypeRole = 'connection' | 'row' | 'filter' | 'anyValue';

/** The `extensions` of a field. */
export function reads(what: FieldReads | FieldReads['kind']): { reads: FieldReads } {
  return { reads: typeof what === 'string' ? ({ kind: what } as FieldReads) : what };
}

/** The `extensions` of a built-in field that returns rows. Other fields are checked for returning real rows. */
export const GIVES_ROWS = { givesRows: true } as const;

/** The `extensions` of a type. */
export const role = (role: TypeRole): { role: TypeRole } => ({ role });

export function readsOf(field: GraphQLField<unknown, unknown> | undefined): FieldReads | undefined {
  return field?.extensions.reads as FieldReads | undefined;
}

export function roleOf(type: GraphQLType | undefined): TypeRole | undefined {
  return getNamedType(type)?.extensions.role as TypeRole | undefined;
}
