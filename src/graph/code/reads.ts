// The reads of `db` and of `admin`. They differ only in their catalog and their viewer.
import { GraphQLList, type GraphQLSchema, GraphQLString } from 'graphql';
import type { Catalog, Column, Index, Table } from '../../catalog/model.js';
import { baseOfTable } from '../../catalog/names.js';
import { quote, suggest } from '../../config/wording.js';
import type { RangeReader } from '../../data/access/range-reader.js';
import type { SearchReader } from '../../data/access/search-reader.js';
import type { Restriction } from '../../data/keys/known-values.js';
import { walkPages } from '../../data/range/walk.js';
import type { Projection } from '../../data/rows/projection.js';
import type { Work } from '../../data/spending/work.js';
import type { Viewer } from '../../data/viewer.js';
import { badInput, budgetExhausted } from '../../errors.js';
import {
  type ArgumentTypes,
  type Input,
  keyArgumentTypes,
  listArgumentTypes,
  parseRangeQuery,
  parseWholeKey,
  typesNamed,
} from '../run/arguments.js';
import { toCodedError } from '../run/errors.js';
import { parseQuery } from '../run/search.js';
import { coerce, type Values, valuesOfRow } from './values.js';

/** Who reads, and which work pays. It is asked for at each call, because one `db` can outlast many pieces of work. */
export type Access = () => {
  readonly viewer: Viewer;
  readonly work: Work;
  readonly partition?: readonly Restriction[];
};

/** One property of `db` or `admin`. A table that cannot be read as a connection has no `index`. */
export interface Target {
  readonly name: string;
  readonly table: Table;
  readonly index: Index | undefined;
  readonly isTable: boolean;
}

export function targetsOf({ tables, searchIndexes }: Catalog): Target[] {
  const ofTables = tables.flatMap((table): Target[] => [
    { name: baseOfTable(table), table, index: table.sources.find(({ kind }) => kind === 'table'), isTable: true },
    ...table.sources.flatMap((index) =>
      index.kind === 'table' ? [] : { name: index.names.field, table, index, isTable: false },
    ),
  ]);
  return [
    ...ofTables,
    ...searchIndexes.map((index) => ({ name: index.names.query, table: index.table, index, isTable: false })),
  ];
}

/** The arguments of a connection that choose its rows and their order. */
export function listTypesOf(schema: GraphQLSchema, index: Index): ArgumentTypes {
  if (index.kind !== 'searchIndex') {
    const hasVersions = index.kind === 'table' && index.table.history;
    const own = typesNamed(schema, { direction: 'Direction', ...(hasVersions && { timeRange: 'TimeRange' }) });
    return { ...listArgumentTypes(schema, index), ...own };
  }
  const args = schema.getQueryType()?.getFields()[index.names.query]?.args ?? [];
  const paging = ['first', 'after', 'last', 'before', 'offset'];
  return Object.fromEntries(args.flatMap(({ name, type }) => (paging.includes(name) ? [] : [[name, type]])));
}

export function keyTypesOf(schema: GraphQLSchema, table: Table): ArgumentTypes {
  const { timeRange: _, ...types } = keyArgumentTypes(schema, table);
  return types;
}

/** Reads one table or index. Its errors are GraphQLErrors with a `code`, so a resolver can let them pass. */
export class Reads {
  private readonly projection: Projection;
  private readonly keyTypes: ArgumentTypes;
  private readonly listTypes: ArgumentTypes;

  constructor(
    protected readonly schema: GraphQLSchema,
    readonly target: Target,
  ) {
    const { table, index } = target;
    this.projection = { columns: new Set(table.columns.filter(({ field }) => field)), cells: [] };
    this.keyTypes = keyTypesOf(schema, table);
    this.listTypes = index ? listTypesOf(schema, index) : {};
  }

  methods(access: Access): object {
    const { index, isTable } = this.target;
    return {
      ...(isTable && { get: (key: unknown) => forCode(this.get(access, key)) }),
      ...(index && {
        list: (args: unknown = {}) => this.list(access, args),
        count: (args: unknown = {}) => forCode(this.count(access, args)),
      }),
    };
  }

  private async get(access: Access, given: unknown): Promise<Values | undefined> {
    const { viewer, work, partition } = access();
    const { projection } = this;
    const { table } = this.target;
    const key = coerce(given, this.keyTypes);
    const keys = await viewer.keys(work, { table, by: table.keyFields, projection });
    const parts = parseWholeKey(key, table, (column) => keys.claimedPart(column));
    // A batch of keys cannot be read within a transaction, but a range of one row can.
    if (partition) {
      const equalities = Object.entries(given as Values).map(([field, eq]) => [field, { eq }]);
      for await (const values of this.list(access, { key: Object.fromEntries(equalities), first: 1 })) return values;
      return undefined;
    }
    const row = parts && (await keys.read(parts));
    return row ? valuesOfRow(row, projection.columns) : undefined;
  }

  private async *list(access: Access, given: unknown): AsyncGenerator<Values> {
    try {
      const paging = {
        ...typesNamed(this.schema, { first: 'Int', after: 'String' }),
        select: new GraphQLList(GraphQLString),
      };
      const args = coerce(given, { ...this.listTypes, ...paging });
      const projection = args.select ? this.selected(args.select as string[]) : this.projection;
      for await (const rows of walkPages(await this.open(access, args), args, projection)) {
        for (const row of rows) yield valuesOfRow(row, projection.columns);
        access();
      }
    } catch (error) {
      throw toCodedError(error);
    }
  }

  private async count(access: Access, given: unknown): Promise<number> {
    const reader = await this.open(access, coerce(given, this.listTypes));
    const { count, isCountExact, narrowedBy } = await reader.aggregate({ countUpTo: Infinity, summaries: [] });
    if (isCountExact) return count;
    throw budgetExhausted('every row had been counted', narrowedBy);
  }

  private async open(access: Access, args: Input): Promise<RangeReader | SearchReader> {
    const { viewer, work, partition } = access();
    const index = this.target.index as Index;
    if (index.kind === 'searchIndex') return viewer.search(work, parseQuery(args, index, work.limits));
    return (await viewer.range(work, parseRangeQuery(args, index, work.limits), partition)) as RangeReader;
  }

  private selected(fields: readonly string[]): Projection {
    const all = [...this.projection.columns];
    const columnOf = (name: string): Column => {
      const column = all.find(({ field }) => field === name);
      if (column) return column;
      throw badInput(
        `"select" names ${quote(`${name}`)}. ${suggest(
          `${name}`,
          all.map(({ field }) => field as string),
        )}`,
      );
    };
    return { columns: new Set(fields.map(columnOf)), cells: [] };
  }
}

/**
 * Gives a step's error its code. Code may start several steps and then await them one by one. If the first fails, it
 * never awaits the others, and their errors must not end the process as unhandled rejections.
 */
export function forCode<Result>(step: Promise<Result>): Promise<Result> {
  const coded = step.catch((error) => Promise.reject(toCodedError(error)));
  coded.catch(() => undefined);
  return coded;
}

/**
 * Makes the function that makes a `db` or an `admin`. Each property is made when it is first used, so a request pays
 * nothing for the tables that it does not touch.
 */
export function lazyObjects<Of extends Reads, Given>(
  all: readonly Of[],
  methodsOf: (one: Of, given: Given) => object,
): (given: Given) => object {
  const GIVEN = Symbol('given');
  const prototype = {};
  for (const one of all) {
    const { name } = one.target;
    Object.defineProperty(prototype, name, {
      enumerable: true,
      get(this: { [GIVEN]: Given }): object {
        const value = methodsOf(one, this[GIVEN]);
        Object.defineProperty(this, name, { value, enumerable: true });
        return value;
      },
    });
  }
  return (given) => Object.create(prototype, { [GIVEN]: { value: given } });
}
