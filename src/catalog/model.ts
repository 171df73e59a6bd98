import type { ErrorAt } from '../config/error.js';
import type { Constant, WriteKind } from '../config/rule-schema.js';
import type { ItemType, MutationConfig, Presentation, TimeUnit } from '../config/table-schema.js';
import type { VectorOptions } from '../protocol/messages.js';
import type { KeyType, ValueType } from '../protocol/values.js';

/** What is served: the config and the instance's own descriptions, checked against each other and named. */
export interface Catalog {
  readonly tables: readonly Table[];
  /** The tables that the config lists, but that do not exist yet. Only `dev` starts without them. */
  readonly missingTables: readonly string[];
  readonly mutations: readonly Mutation[];
  /** The live tables, each with the names of its Subscription field and that field's type, such as `messagesChanges` and `MessagesChange`. */
  readonly live: ReadonlyMap<Table, Readonly<Record<'field' | 'change', string>>>;
  readonly searchIndexes: readonly SearchIndex[];
  readonly aggregateNames: ReadonlyMap<Table, AggregateNames>;
  /** The name of each table's payload type, such as `OrdersPayload`. */
  readonly payloadNames: ReadonlyMap<Table, string>;
  /** The name of the table of receipts, if mutations take an idempotency key. */
  readonly receipts: string | undefined;
  readonly knowsCallers: boolean;
  /** The same tables with no rules and no hidden columns. It is built when it is first needed. */
  forAdmin(): Catalog;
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
  /** The unit in which a DateTime is stored. Undefined if the config gives no unit, which means milliseconds. */
  readonly unit: TimeUnit | undefined;
  /** Stored as 2^63 - 1 minus the value shown. Rows, conditions and templates hold the stored value. */
  readonly reversed: boolean;
  readonly hidden: boolean;
  /** How it is made from other columns, if it is a derived key column. */
  readonly template: Template | undefined;
  /** For a column that is not stored: the derived column from which its value is recovered. */
  readonly origin: Column | undefined;
  /** For a list, which is stored as JSON: the type of its items. */
  readonly items: ItemType | undefined;
  readonly enum: ColumnEnum | undefined;
  readonly required: boolean;
  /** How many characters, items or bytes a written value may have. */
  readonly length: Bounds | undefined;
  readonly bounds: Bounds | undefined;
  /** The config's value for a create that gives none, not yet parsed, and the error for a problem with that value. */
  readonly default: { readonly given: unknown; error(problem: string): Error } | undefined;
  readonly deprecated: string | undefined;
}

export interface Bounds {
  readonly min?: number | bigint;
  readonly max?: number | bigint;
}

export interface ColumnEnum {
  /** The stored value for each GraphQL name, and the reverse. */
  readonly stored: ReadonlyMap<string, string | bigint>;
  readonly shown: ReadonlyMap<string | bigint, string>;
  /** Types, such as `IssuesStatus`, `IssuesStatusComparison` and `IssuesStatusKeyComparison`. */
  readonly names: Readonly<Record<'type' | 'filter' | 'key', string>>;
}

export interface Template {
  /** The text before the first placeholder. */
  readonly start: string;
  readonly placeholders: readonly Placeholder[];
}

/** One `{…}` of a template. It makes one part of a key column's value. */
export interface Placeholder {
  readonly sources: readonly KeyColumn[];
  /** Makes this part of the key from the values of the sources. Returns undefined if it cannot hold those values. */
  readonly render: (values: readonly (string | bigint)[]) => string | undefined;
  /** Recovers the source column's value from this part of the key. Undefined for a hash, a bucket or a function. */
  readonly readBack: ((text: string) => string) | undefined;
  /** Its length in characters, if that is fixed. */
  readonly width: number | undefined;
  /** For `mod`: the number of buckets. */
  readonly buckets: number | undefined;
  /** The fixed text between this placeholder and the next. */
  readonly following: string;
  /** Whether it comes last and keeps the order of its source, so that bounds on the source are bounds on the key. */
  readonly keepsOrder: boolean;
}

/** A column of a table's or index's key. Queries must be able to name it, so it always has a field. */
export interface KeyColumn extends Column {
  readonly type: KeyType;
  readonly field: string;
}

/** An access rule. All of its conditions must hold. */
export interface Rule {
  readonly signedIn: boolean;
  readonly role: string | undefined;
  readonly claim: { readonly name: string; readonly column: KeyColumn } | undefined;
  /** Each column must have one of its values. */
  readonly match: readonly { readonly column: Column; readonly values: readonly Constant[] }[];
  readonly via: Via | undefined;
}

/** The relation must lead to a row that passes `where`. With no `where`, it must lead to a row that the caller may read. */
export interface Via {
  readonly relation: Relation;
  readonly where: readonly Rule[] | undefined;
  /** Whether some row can pass with no test of who the caller is. */
  readonly isForEveryCaller: boolean;
}

/** The access rules of one column. `columns` is that column and the others that would reveal its value. */
export interface Guard {
  readonly columns: readonly Column[];
  readonly rules: readonly Rule[];
}

/** A table or an index. */
export interface Keyed {
  /** As stored. For an index: its declared columns, then the rest of the table's key. */
  readonly key: readonly KeyColumn[];
  /** The key as callers give it, with each derived column replaced by its sources. With no derived column, it is `key`. */
  readonly keyFields: readonly KeyColumn[];
}

export interface Table extends Keyed {
  readonly name: string;
  readonly description: string | undefined;
  /** True in the catalog of `admin`, whose rows no caller sees. */
  readonly isForAdmin: boolean;
  /** Whether it has fields in Query, and `node` gives its rows. */
  readonly isRoot: boolean;
  /** The key's columns in order, and then the served attributes. The whole catalog shares these objects. */
  readonly columns: readonly Column[];
  readonly columnsByName: ReadonlyMap<string, Column>;
  /** The columns whose values are known from a row's key: the key columns, and the sources that can be recovered. */
  readonly inKey: ReadonlySet<Column>;
  /** The key column whose values the service chooses, if there is one. */
  readonly autoIncrement: KeyColumn | undefined;
  /** A hash of the table's name and key, which every id of its rows holds. */
  readonly tag: number;
  /** Whether `cells` also returns attributes that `columns` lacks. */
  readonly wide: boolean;
  /** Whether old versions are served. The default is false under `auth.jwt` or `auth: custom`. */
  readonly history: boolean;
  /** The most versions of a cell that the table keeps. */
  readonly maxVersions: number;
  /** A caller who passes any one of these rules may read a row. */
  readonly rules: readonly Rule[];
  readonly guards: readonly Guard[];
  /**
   * What can be read as a connection: the table itself first, then its served indexes.
   * A source is listed only if its key has all the columns of some rule, so the table itself may be missing.
   */
  readonly sources: readonly Source[];
  /** The relations that are fields of the row type. A hidden relation is reached only through a rule. */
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
  /** A hash of the source's name and key, which each of its cursors holds. */
  readonly tag: number;
  /** The served columns that its rows hold, including its key columns. */
  readonly holds: ReadonlySet<Column>;
  /** True for an index that was still loading existing rows when it was described. */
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
  /** Leading key fields of the other table or index, and for each the column of ours or the claim that it must equal. */
  readonly theirs: readonly KeyColumn[];
  readonly from: readonly (Column | { readonly claim: string })[];
  /** The columns among `from`. */
  readonly ours: readonly Column[];
} & (
  | {
      /** `theirs` is a whole key: the table's, or that of its `index`. */
      readonly kind: 'one';
      readonly index: Source | undefined;
    }
  | { readonly kind: 'many'; readonly source: Source }
);

/** One field of Mutation: an entry of `mutations`, or one of the three that a table's `write` generates. */
export interface Mutation {
  readonly name: string;
  readonly kind: WriteKind;
  readonly table: Table;
  readonly description: string | undefined;
  /** A caller who passes any one of these rules may write a row. */
  readonly rules: readonly Rule[];
  /** The key fields that the caller gives. A rule's claim can fill in some of them. */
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
  /** The config's values and filters, not yet parsed. Parsing them needs the scalars of the GraphQL schema. */
  readonly given: Pick<MutationConfig, 'check' | 'if'> & Record<'set' | 'increment', ReadonlyMap<Column, unknown>>;
  /** Makes the error for a problem at a path within its entry of the config. */
  readonly errorAt: ErrorAt;
  /** Types, such as `PlaceOrderInput`, `UpdateNotesIncrement`, `AddItemsRow` and `NotesKey`. */
  readonly names: Readonly<Record<'input' | 'increment' | 'row' | 'key', string>>;
}

/** Types, such as `OrdersAggregate`. A table's indexes share them. */
export type AggregateNames = Readonly<Record<'aggregate' | 'group' | 'field' | 'sum' | 'avg' | 'minMax', string>>;

/** What a search index can do with one served column. Each name is that of a field of the index. */
export interface IndexedColumn {
  /** The field that holds the column's whole value, in its type. For a DATE field, `dateUnit` is its unit of time. */
  exact?: { readonly name: string; readonly dateUnit: TimeUnit | undefined };
  /** The full-text fields of the column. */
  readonly texts: { readonly name: string; readonly highlights: boolean; readonly analyzer: string | undefined }[];
  /** The GEO_POINT field of the column. */
  point?: string;
  /** The field that holds the items of its JSON array. */
  list?: string;
}

export interface SearchIndex {
  readonly name: string;
  readonly kind: 'searchIndex';
  readonly table: Table;
  /** Whether the index was still loading existing rows when it was described. */
  readonly building: boolean;
  /** In the order of the table's columns. Hidden columns are included, because rules can name them. */
  readonly columns: ReadonlyMap<Column, IndexedColumn>;
  /** The columns that the index can both sort by and return, so that a cursor can hold the exact sort values. */
  readonly plain: ReadonlySet<Column>;
  /** The VECTOR field of each column that has one. */
  readonly vectors: ReadonlyMap<Column, VectorOptions & { readonly name: string }>;
  /** Whether every caller gets the service's own ranking, though it depends on rows that they may not read. */
  readonly sharesRanking: boolean;
  readonly names: AggregateNames & {
    /** The field of Query, such as `ordersSearch`. */
    readonly query: string;
    /** Types, such as `OrdersSearchConnection`, `OrdersSearchEdge`, `OrdersSearchFilter` and `OrdersSearchOrder`. */
    readonly connection: string;
    readonly edge: string;
    readonly filter: string;
    readonly order: string;
    /** The types of the argument `nearest` and of its `field`, such as `DocsSearchNearest` and `DocsSearchNearestField`. */
    readonly nearest: string;
    readonly nearestField: string;
  };
}

/** The names of the gateway's own types. GraphQL's built-in types are not listed. */
export const RESERVED_TYPE_NAMES: readonly string[] = [
  ...['Query', 'Mutation', 'Subscription', 'Node', 'PageInfo', 'ReadCost', 'Cell', 'CellType', 'CellValue'],
  ...['Direction', 'Interval', 'TimeRange', 'Time', 'BigInt', 'Base64', 'DateTime', 'JSON'],
  ...['String', 'BigInt', 'Int', 'Float', 'Boolean', 'Base64', 'DateTime'].flatMap((scalar) => [
    `${scalar}Comparison`,
    `${scalar}KeyComparison`,
    `${scalar}ListComparison`,
  ]),
];
export const RESERVED_QUERY_FIELDS: readonly string[] = ['node', 'nodes'];
/** A column's field name is used in the row type, the filter and the arguments of `ByKey`, so it must be free in all three. */
export const RESERVED_ROW_FIELDS: readonly string[] = ['id', 'cells', 'and', 'or', 'not', 'timeRange'];
