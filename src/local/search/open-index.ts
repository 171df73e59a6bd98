import type { Position } from '../../protocol/key-order.js';
import { decodeSearchMessage, type IndexSchema } from '../../protocol/search.js';
import type { Awkward } from '../awkward.js';
import { checkColumnName, checkCount, checkDistinct } from '../checks.js';
import { invalid, ServiceError } from '../errors.js';
import { decodeStoredRow, liveRow } from '../rows/row.js';
import { type Bytes, type Changes, positionOfEntry, type Store, storedKey } from '../storage/store.js';
import type { SearchIndex, Table } from '../storage/table.js';
import { Document, Field } from './fields.js';

const MAX_FIELDS = 1000;
// In awkward mode, an index lags by a number of calls and not by time, so that a seed gives the same answers on a slow
// machine.
const MAX_CALLS_BEHIND = 3;

/** A search index in memory. Only its definition is stored, so the index reads its table when it is first searched. */
export class OpenIndex {
  readonly schema: IndexSchema;
  readonly fields: readonly Field[];
  private readonly byName: ReadonlyMap<string, Field>;
  private readonly byPosition = new Map<Position, Document>();
  private reading: Promise<void> | undefined;
  /** The rows that have been written since they were last indexed. */
  private readonly stale = new Set<Position>();
  private callsBehind = 0;
  private callsLoading = 0;
  private wasPartial = false;

  /** Throws if the definition is not valid. */
  constructor(readonly record: SearchIndex) {
    this.schema = decodeSearchMessage('IndexSchema', Buffer.from(record.schema, 'base64'));
    const { fieldSchemas = [] } = this.schema;
    checkCount('fields', fieldSchemas.length, 1, MAX_FIELDS);
    const names = fieldSchemas.map(({ fieldName }) => fieldName);
    for (const name of names) checkColumnName(name);
    checkDistinct(names, 'field');
    this.fields = fieldSchemas.map((schema, slot) => new Field(schema, slot));
    this.byName = new Map(this.fields.map((field) => [field.name, field]));
  }

  get hasNestedField(): boolean {
    return this.fields.some(({ type }) => type === 'NESTED');
  }

  find(name: string): Field | undefined {
    return this.byName.get(name)?.requireSupported();
  }

  /** Like `find`, but throws for an unknown field. `label` begins the error message, such as `[sum agg]`. */
  field(name: string, label: string): Field {
    const field = this.find(name);
    if (field) return field;
    throw invalid(`${label} field: ${name} does not exist`);
  }

  startLoading(awkward: Awkward): void {
    this.callsLoading = awkward.upTo(MAX_CALLS_BEHIND);
  }

  /** Whether the index is still loading the table's rows. Each call brings the loading one step closer to its end. */
  isLoading(): boolean {
    return this.callsLoading-- > 0;
  }

  markStale(table: Table, changes: Changes, awkward: Awkward | undefined): void {
    if (!this.reading) return;
    if (this.stale.size === 0) this.callsBehind = awkward?.upTo(MAX_CALLS_BEHIND) ?? 0;
    const start = storedKey(table.id);
    for (const key of changes.keys()) if (key.startsWith(start)) this.stale.add(key.slice(start.length));
  }

  /**
   * Whether this search returns a partial result. That never happens twice in a row, so that a client's retry succeeds.
   */
  returnsPartialResult(awkward: Awkward | undefined): boolean {
    this.wasPartial = !this.wasPartial && (awkward?.chance(0.05) ?? false);
    return this.wasPartial;
  }

  /** Brings the index up to date, unless awkward mode delays that, and returns its documents in no particular order. */
  async documents(table: Table, store: Store): Promise<Document[]> {
    this.reading ??= this.read(table, store);
    await this.reading;
    if (this.callsBehind-- <= 0) {
      for (const position of this.stale) this.indexRow(position, store.get(storedKey(table.id, position)), table);
      this.stale.clear();
    }
    return [...this.byPosition.values()];
  }

  private async read(table: Table, store: Store): Promise<void> {
    for await (const chunk of store.scan(table.id)) {
      for (const entry of chunk) this.indexRow(positionOfEntry(entry), entry[1], table);
    }
  }

  private indexRow(position: Position, stored: Bytes | undefined, table: Table): void {
    const row = stored && liveRow(decodeStoredRow(stored), table);
    if (row) this.byPosition.set(position, new Document(position, stored, row, this.fields));
    else this.byPosition.delete(position);
  }
}

/** The search indexes that have been used since the server started. */
export class OpenIndexes {
  private readonly opened = new WeakMap<SearchIndex, OpenIndex>();

  open(record: SearchIndex): OpenIndex {
    const index = this.opened.get(record) ?? new OpenIndex(record);
    this.opened.set(record, index);
    return index;
  }

  named({ searchIndexes = [] }: Table, name: string): OpenIndex {
    const record = searchIndexes.find((index) => index.name === name);
    if (record) return this.open(record);
    throw new ServiceError('OTSObjectNotExist', `search index [${name}] does not exist`);
  }

  markStale(table: Table, changes: Changes, awkward: Awkward | undefined): void {
    for (const record of table.searchIndexes ?? []) this.opened.get(record)?.markStale(table, changes, awkward);
  }
}
