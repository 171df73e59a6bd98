import { type GraphQLField, type GraphQLType, getNamedType } from 'graphql';
import type { Column } from '../../catalog/model.js';
import type { Statistic } from '../../data/aggregate/request.js';
import type { Viewer } from '../../data/viewer.js';

/** What a field declares that it reads. Plans, limits and projections go by these, and never by a field's name. */
export type FieldReads =
  /** On a row or a statistic: it shows one column. */
  | { readonly kind: 'column'; readonly column: Column }
  /** On a row: it needs these columns, as a relation or a computed field does. */
  | { readonly kind: 'columns'; readonly columns: readonly Column[] }
  /** On a row or an edge: an id or a cursor, which is made from the row's key. */
  | { readonly kind: 'key' }
  /** On a row: the cells that its arguments choose. On a cell: the parts whose size varies. */
  | { readonly kind: 'cells' | 'cellName' | 'cellValue' }
  /** On a connection: a list with an item for each row of the page, the number of matches, or the cost. */
  | { readonly kind: 'rows' | 'count' | 'cost' }
  /** On a connection: figures over all its matches, as one or in a list of groups. On a group: its key. */
  | { readonly kind: 'aggregate' | 'groups' | 'groupKey' }
  /** On an aggregate or a group: a statistic of each column below it. */
  | { readonly kind: 'statistic'; readonly statistic: Statistic }
  /** On an edge: its row. On PageInfo: a cursor. */
  | { readonly kind: 'node' | 'pageCursor' }
  /** On an edge of a search: where its words were found. */
  | { readonly kind: 'highlights' }
  /** On Mutation: one write, or one for each of its argument `rows`. `check` throws if coerced arguments are at fault. */
  | { readonly kind: 'write'; check(args: Readonly<Record<string, unknown>>, viewer: Viewer): void }
  /** On Query: a row for each item of its one argument, such as `ids`. */
  | { readonly kind: 'ids' };

/** What a type is. Fields that an application adds are measured by the type that they take or return. */
export type TypeRole = 'connection' | 'row' | 'filter';

/** The `extensions` of a field. */
export function reads(what: FieldReads | FieldReads['kind']): { reads: FieldReads } {
  return { reads: typeof what === 'string' ? ({ kind: what } as FieldReads) : what };
}

/** The `extensions` of a type. */
export const role = (role: TypeRole): { role: TypeRole } => ({ role });

export function readsOf(field: GraphQLField<unknown, unknown> | undefined): FieldReads | undefined {
  return field?.extensions.reads as FieldReads | undefined;
}

export function roleOf(type: GraphQLType | undefined): TypeRole | undefined {
  return getNamedType(type)?.extensions.role as TypeRole | undefined;
}
