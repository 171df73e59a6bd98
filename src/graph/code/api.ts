// The types of `db` and `admin`. The file that `schema --types` prints fills them in for each table.

/** A table, an index or a search index. */
export interface ListReader<Row, Args> {
  /** Iterates over the matches in order. `first` bounds the whole walk, and `select` narrows the read. */
  list<Field extends keyof Row = keyof Row>(
    args?: Args & { first?: number; after?: string; select?: readonly Field[] },
  ): AsyncIterable<Pick<Row, Field>>;
  count(args?: Args): Promise<number>;
}

export interface RowReader<Row, Key> {
  /** Undefined if there is no such row, or none that may be read. */
  get(key: Key): Promise<Row | undefined>;
}

/** What one table takes and gives in a write. */
export interface WriteShapes {
  row: object;
  /** The key as it is given, and as it comes back. */
  key: object;
  wholeKey: object;
  create: object;
  set: object;
  increment: object;
  filter: object;
}

type Changed<Row, Field> = { [Name in Field & keyof Row]-?: Row[Name] & {} };

export interface RowWriter<Shapes extends WriteShapes> {
  /** Gives the values that were written, with the whole key. */
  create(values: Shapes['create']): Promise<Shapes['row']>;
  /** Gives the key, and the new values of what changed. In `set`, null deletes a column. */
  update<Set extends keyof Shapes['set'] = never, Sum extends keyof Shapes['increment'] = never>(
    key: Shapes['key'],
    changes: {
      set?: Pick<Shapes['set'], Set>;
      increment?: Required<Pick<Shapes['increment'], Sum>>;
      if?: Shapes['filter'];
      upsert?: boolean;
    },
  ): Promise<Shapes['wholeKey'] & Pick<Shapes['row'], Set & keyof Shapes['row']> & Changed<Shapes['row'], Sum>>;
  delete(key: Shapes['key'], options?: { if?: Shapes['filter'] }): Promise<Shapes['wholeKey']>;
}

export type PartitionWriter<Shapes extends WriteShapes, Args> = RowReader<Shapes['row'], Shapes['key']> &
  ListReader<Shapes['row'], Args> &
  RowWriter<Shapes>;

export type AdminTable<Shapes extends WriteShapes, Args, Partition> = PartitionWriter<Shapes, Args> & {
  /** Runs `steps` in a local transaction on one partition. All their writes are kept, or none if `steps` throws. */
  transaction<Result>(
    partitionKey: Partition,
    steps: (table: PartitionWriter<Shapes, Args>) => Promise<Result>,
  ): Promise<Result>;
};

/** The shape of the `Tables` that `schema --types` prints. */
export interface TableTypes {
  db: object;
  admin: object;
  /** For each table, what `run` returns under `payload`. */
  keys: object;
}

// biome-ignore lint/suspicious/noExplicitAny: without generated types, nothing is known about the tables
type Untyped = Record<string, any>;
type UntypedShapes = Record<keyof WriteShapes, Untyped>;

/** The types of a module that does not use `schema --types`. */
export interface AnyTables extends TableTypes {
  db: Record<string, RowReader<Untyped, Untyped> & ListReader<Untyped, Untyped>>;
  admin: Record<string, AdminTable<UntypedShapes, Untyped, unknown>>;
  keys: Record<string, Untyped>;
}
