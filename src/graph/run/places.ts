import type { GraphQLSchema } from 'graphql';
import type { Table } from '../../catalog/model.js';
import type { KnownRow } from '../../data/access/key-reader.js';
import { Memo } from '../../data/memo.js';
import { decodeToken, encodeRowId, encodeSince, encodeToken, TOKEN_KINDS } from '../../data/tokens.js';
import { GatewayError } from '../../errors.js';
import { type Position, splitPosition } from '../../protocol/key-order.js';
import { type Connection, positionText } from './connection.js';
import type { Execution } from './execution.js';
import { decodeList, encodeList } from './list-token.js';
import type { Payload } from './mutation.js';

// The values of the `places` fields. frontend/places.ts reads them, and says what each part means.

/** The maximum number of lists, per table, in which one operation locates its written rows. */
const MAX_LISTS = 100;

/**
 * The connection's `list` token. Null if written rows cannot be located in the list, which is so for a read with a time
 * range and for a relation whose parent lacks a value.
 */
export function listOf(connection: Connection, schema: GraphQLSchema): string | null {
  const { origin } = connection;
  if (!origin || origin.query.time || origin.on.some(({ parts }) => parts.size === 0)) return null;
  connection.knownList ??= encodeList(origin, origin.args, schema);
  return connection.knownList;
}

export function placesOfPage(connection: Connection, schema: GraphQLSchema): object | null {
  const list = listOf(connection, schema);
  if (list === null) return null;
  const { pageInfo: page, origin, since } = connection;
  return {
    list,
    type: origin?.query.source.table.names.row,
    from: positionText(page.span.from),
    until: positionText(page.span.until),
    descending: origin?.args.direction === 'BACKWARD',
    rows: page.rows.map((row) => [encodeRowId(row), positionText(page.positionOf(row))]),
    since: since && { time: since.time, token: encodeSince(since) },
  };
}

/** Adds a value to the answer's size, for values whose size the plan cannot know. */
export function countedInAnswer<T>({ size }: Execution, value: T): T {
  size.add(1, JSON.stringify(value).length);
  return value;
}

type Locate = (written: KnownRow) => Promise<object | null>;

/** Finds where written rows belong in the lists that a caller has open. An execution has one instance per table. */
export class RowLocator {
  private readonly locators = new Map<string, Promise<Locate | undefined>>();
  private readonly known = new Memo<Payload>();

  constructor(
    private readonly execution: Execution,
    private readonly table: Table,
    private readonly schema: GraphQLSchema,
  ) {}

  /**
   * If locating the row in a list fails, that list is left out, so that a write that was applied never shows an error.
   */
  async placesOf(payload: Payload, lists: readonly string[]): Promise<object> {
    const byList = this.known.get(payload, () => new Memo<string>());
    const place = async (list: string): Promise<[string, object | null][]> => {
      const locate = await this.locatorOf(list);
      return locate ? [[list, payload.isDeleted ? null : await locate(payload.written)]] : [];
    };
    const ownLists = this.execution
      .onceFor(lists, () => new Memo<Table>())
      .get(this.table, () => this.listsOfTable(lists));
    const entries = await Promise.all(ownLists.map((list) => byList.get(list, () => place(list).catch(leaveOut))));
    return { id: payload.id, type: this.table.names.row, lists: Object.fromEntries(entries.flat()) };
  }

  private listsOfTable(lists: readonly string[]): string[] {
    const isOfTable = (list: string): boolean => this.table.sources.some(({ tag }) => tag === decodeToken(list)?.tag);
    return [...new Set(lists)].filter(isOfTable).slice(0, MAX_LISTS);
  }

  private locatorOf(list: string): Promise<Locate | undefined> | undefined {
    if (!this.locators.has(list) && this.locators.size < MAX_LISTS) this.locators.set(list, this.open(list));
    return this.locators.get(list);
  }

  private async open(text: string): Promise<Locate | undefined> {
    const { table, schema } = this;
    const { viewer, work, limits } = this.execution;
    const list = decodeList(text, table, { schema, catalog: viewer.backend.catalog, limits });
    const range = list && (await viewer.range(work, list.query, list.on));
    if (!range) return undefined;
    const { source } = list.query;
    const index = source.kind === 'table' ? undefined : source;
    const keys = await viewer.keys(work, { table, by: table.key, index, projection: range.locatingColumns });
    const edgeOf = (key: Position): object => ({
      __typename: source.names.edge,
      cursor: encodeToken({ kind: TOKEN_KINDS.cursor, tag: source.tag, payload: key }),
      position: index ? undefined : positionText(key),
    });
    return async (written) => {
      const row = await keys.read(splitPosition(written.position).parts, written);
      const found = row && (await range.locate(row));
      return found ? { position: positionText(found.inOrder), edge: edgeOf(found.key) } : null;
    };
  }
}

function leaveOut(error: unknown): [] {
  if (error instanceof GatewayError) return [];
  throw error;
}
