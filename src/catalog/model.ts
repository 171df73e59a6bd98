import type { ErrorAt } from '../config/error.js';
import type { MutationConfig, Presentation, TimeUnit, WriteKind } from '../config/table-schema.js';
import type { KeyType, ValueType } from '../protocol/values.js';

/** What is served: the config and the instance's own descriptions, checked against each other and named. */
export interface Catalog {
  readonly tables: readonly Table[];
  readonly mutations: readonly Mutation[];
  /** The live tables, with their field of Subscription and its type, such as `messagesChanges` and `MessagesChange`. */
  readonly live: ReadonlyMap<Table, Readonly<Record<'field' | 'change', string>>>;
  readonly searchIndexes: readonly SearchIndex[];
  readonly aggregateNames: ReadonlyMap<Table, AggregateNames>;
  /** Lines for the log: names changed to avoid a clash, columns with no usable name, indexes not served. */
  readonly notices: readonly string[];
}

export interface Column {
  readonly name: string;
  readonly type: ValueType;
  readonly as: Presentation | undefined;
  /** Its name in the row type and the filter. Undefined if it is hidden, or only `cells` reaches it. */
  readonly field: string | undefined;
  /** Its index in `Table.columns`. */
  readonly slot: number;
  readonly description: string | undefined;
  /** What a DateTime counts. Undefined means milliseconds, by nobody's choice. */
  readonly unit: TimeUnit | undefined;
  /** Stored as 2^63 - 1 minus the value shown. Rows, conditions and templates hold the stored value. */
  readonly reversed: boolean;
  readonly hidden: boolean;
  /** How it is made from other columns, if it is a derived key column. */
  readonly template: Template | undefined;
  /** For a column that is not stored: the derived column that it is read out of. */
  readonly origin: Column | undefined;
}

export interface Template {
  /** The text before the first placeholder. */
  readonly start: string;
  readonly placeholders: readonly Placeholder[];
}

/** What stands between braces in a template, with the text that follows. */
export interface Placeholder {
  readonly sources: readonly KeyColumn[];
  /** Its text for its sources' values. Undefined if it has none. */
  readonly render: (values: readonly (string | bigint)[]) => string | undefined;
  /** The text of its one source, from its own. Undefined for a hash, a bucket or a function, which lose it. */
  readonly readBack: ((text: string) => string) | undefined;
  /** Its length in characters, if that is fixed. */
  readonly width: number | undefined;
  /** For `mod`, how many values it takes. */
  readonly buckets: number | undefined;
  readonly following: string;
  /** Whether it comes last and keeps the order of its source, so that bounds on the source are bounds on the key. */
  readonly keepsOrder: boolean;
}

/** A column of a table's or index's key. Queries must be able to name it, so it always has a field. */
export interface KeyColumn extends Column {
  readonly type: KeyType;
  readonly field: string;
}

/** All that a rule states must hold. */
export interface Rule {
  readonly signedIn: boolean;
  readonly role: string | undefined;
  readonly claim: { readonly name: string; readonly column: KeyColumn } | undefined;
  readonly via: Via | undefined;
}

/** The relation must lead to a row that passes `where`, or else one that the caller may read. */
export interface Via {
  readonly relation: Relation;
  readonly where: readonly Rule[] | undefined;
}

/** A column's own rules. They also cover the columns that would give its value away. */
export interface Guard {
  readonly columns: readonly Column[];
  readonly rules: readonly Rule[];
}

/** A table or an index. */
export interface Keyed {
  /** As stored. For an index: its declared columns, then the rest of the table's key. */
  readonly key: readonly KeyColumn[];
  /** The key as callers give it, with sources in the place of each derived column. It is `key` if there is none. */
  readonly keyFields: readonly KeyColumn[];
}

export interface Table extends Keyed {
  readonly name: string;
  readonly description: string | undefined;
  /** Whether it has fields in Query, and `node` gives its rows. */
  readonly isRoot: boolean;
  /** The key's columns in order, and then the served attributes. Every other mention is one of these objects. */
  readonly columns: readonly Column[];
  readonly columnsByName: ReadonlyMap<string, Column>;
  /** The columns whose values a row's key holds: its own, and the sources that can be read out of them. */
  readonly inKey: ReadonlySet<Column>;
  /** The key column whose values the service chooses, if there is one. */
  readonly autoIncrement: KeyColumn | undefined;
  /** Marks its ids. */
  readonly tag: number;
  /** Whether `cells` also returns attributes that `columns` lacks. */
  readonly wide: boolean;
  /** Whether old versions are served. By default, only without `auth.jwt`. */
  readonly history: boolean;
  /** The most versions of a cell that the table keeps. */
  readonly maxVersions: number;
  /** Any one of them lets a caller read a row. */
  readonly rules: readonly Rule[];
  readonly guards: readonly Guard[];
  /**
   * What can be read as a connection: the table itself first, then its served indexes.
   * Only those whose key has the columns of some rule, so the table itself may be missing.
   */
  readonly sources: readonly Source[];
  readonly relations: readonly Relation[];
  readonly names: {
    /** The type, such as `OrdersRow`. */
    readonly row: string;
    /** The input type, such as `OrdersFilter`. Its indexes share it. */
    readonly filter: string;
    /** The field of Query, such as `ordersByKey`. */
    readonly byKey: string;
  };
}

/** Something that GetRange reads: a table, or one of its secondary indexes. */
export interface Source extends Keyed {
  /** The `table_name` to send. */
  readonly name: string;
  readonly kind: 'table' | 'globalIndex' | 'localIndex';
  readonly table: Table;
  /** Marks its cursors. */
  readonly tag: number;
  /** The served columns that its rows hold, those of its key included. */
  readonly holds: ReadonlySet<Column>;
  /** An index that was still loading existing rows when it was described. */
  readonly building: boolean;
  readonly names: {
    /** The field of Query, such as `orders` or `ordersByStatus`. */
    readonly field: string;
    /** The types, such as `OrdersConnection`, `OrdersEdge`, `OrdersKeyCondition`, `OrdersKeyRange`, `OrdersKeyBound`. */
    readonly connection: string;
    readonly edge: string;
    readonly keyCondition: string;
    readonly keyRange: string;
    readonly keyBound: string;
  };
}

/** A secondary index, or a search index. */
export type Index = Source | SearchIndex;

export type Relation = {
  readonly field: string;
  readonly table: Table;
  /** Leading key fields of the other table or index, and our columns whose values they must have. */
  readonly theirs: readonly KeyColumn[];
  readonly ours: readonly Column[];
} & (
  | {
      /** `theirs` is a whole key: the table's, or that of its `index`. */
      readonly kind: 'one';
      readonly index: Source | undefined;
    }
  | { readonly kind: 'many'; readonly source: Source }
);

/** One field of Mutation: a named one, or one of the three that a table's `write` gives. */
export interface Mutation {
  readonly name: string;
  readonly kind: WriteKind;
  readonly table: Table;
  readonly description: string | undefined;
  /** Any one of them lets a caller write a row. */
  readonly rules: readonly Rule[];
  /** The key fields that are the caller's to give. A claim can fill some in. */
  readonly key: readonly KeyColumn[];
  /** The attributes that the caller may give. */
  readonly input: readonly Column[];
  readonly required: readonly Column[];
  /** The attributes that the caller may add to. */
  readonly increments: readonly Column[];
  /** Whether the caller may give a condition. */
  readonly takesIf: boolean;
  readonly upsert: boolean;
  readonly many: boolean;
  readonly atomic: boolean;
  /** The config's values and filters. Only the schema's scalars can read them. */
  readonly given: Pick<MutationConfig, 'check' | 'if'> & Record<'set' | 'increment', ReadonlyMap<Column, unknown>>;
  /** Makes the error for a problem at a path within its entry of the config. */
  readonly errorAt: ErrorAt;
  /** Types, such as `PlaceOrderInput`, `UpdateNotesIncrement`, `AddItemsRow`, `NotesKey` and `NotesPayload`. */
  readonly names: Readonly<Record<'input' | 'increment' | 'row' | 'key' | 'payload', string>>;
}

/** Types, such as `OrdersAggregate`. A table's indexes share them. */
export type AggregateNames = Readonly<Record<'aggregate' | 'group' | 'field' | 'sum' | 'avg' | 'minMax', string>>;

/** What a search index can do with one served column. Each name is that of a field of the index. */
export interface IndexedColumn {
  /** The field that holds the column's whole value, in its type. A DATE field has the unit that it counts. */
  exact?: { readonly name: string; readonly dateUnit: TimeUnit | undefined };
  /** The fields that hold its words. */
  readonly texts: { readonly name: string; readonly highlights: boolean }[];
  point?: string;
  /** The field that holds the strings of its JSON array. */
  list?: string;
}

export interface SearchIndex {
  readonly name: string;
  readonly kind: 'searchIndex';
  readonly table: Table;
  /** It was still loading existing rows when it was described. */
  readonly building: boolean;
  /** In the order of the table's columns. Hidden ones are here too, since rules can name them. */
  readonly columns: ReadonlyMap<Column, IndexedColumn>;
  /** The columns that it sorts by and returns itself, so that a cursor can hold the very values of the order. */
  readonly plain: ReadonlySet<Column>;
  readonly names: AggregateNames & {
    /** The field of Query, such as `ordersSearch`. */
    readonly query: string;
    /** Types, such as `OrdersSearchConnection`, `OrdersSearchEdge`, `OrdersSearchFilter` and `OrdersSearchOrder`. */
    readonly connection: string;
    readonly edge: string;
    readonly filter: string;
    readonly order: string;
  };
}

/** Type names that the schema takes for itself, beside GraphQL's own. */
export const RESERVED_TYPE_NAMES: readonly string[] = [
  ...['Query', 'Mutation', 'Subscription', 'Node', 'PageInfo', 'ReadCost', 'Cell', 'CellType', 'CellValue'],
  ...['Direction', 'Interval', 'TimeRange', 'Time', 'BigInt', 'Base64', 'DateTime', 'JSON'],
  ...['String', 'BigInt', 'Int', 'Float', 'Boolean', 'Base64', 'DateTime'].flatMap((scalar) => [
    `${scalar}Comparison`,
    `${scalar}KeyComparison`,
  ]),
];
export const RESERVED_QUERY_FIELDS: readonly string[] = ['node', 'nodes'];
/** A column's field is named in the row type, the filter and the arguments of `ByKey`, so it must be free in all. */
export const RESERVED_ROW_FIELDS: readonly string[] = ['id', 'cells', 'and', 'or', 'not', 'timeRange'];
