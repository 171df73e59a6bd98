import { toCreateSearchIndexRequest } from '../client/search.js';
import {
  type IndexDefinition,
  type KeyColumnDefinition,
  type TableDescription,
  type TableSettings,
  toCreateTableRequest,
  toDefinedColumns,
  toIndexMeta,
  toUpdateTableRequest,
  wholeIndexKey,
} from '../client/tables.js';
import { metricOf, ttlText } from '../config/declared-schema.js';
import {
  type DeclaredSearchIndex,
  type DeclaredTable,
  NAME_IS_TAKEN,
  whyNoIndex,
  whyTooMany,
} from '../config/declared-tables.js';
import type { ConfigPath } from '../config/error.js';
import { quote } from '../config/wording.js';
import { MAX_TABLES, NEVER_EXPIRES } from '../protocol/limits.js';
import type { Operation, RequestOf } from '../protocol/messages.js';
import type { FieldSchema } from '../protocol/search.js';
import type { DescribedSearchIndex } from './search-indexes.js';

/** What is known of an instance. A table or an index that is not here counts as missing. */
export interface Instance {
  readonly tables: readonly TableDescription[];
  readonly searches: readonly DescribedSearchIndex[];
}

type Call = { [O in Operation]: { readonly operation: O; readonly request: RequestOf<O> } }[Operation];

export interface Difference {
  /**
   * One call makes a `change`, and no call can make what is `impossible`. An index that is `loading` needs only time.
   * What is `lacking` does not stop the API, and cannot be added.
   */
  readonly kind: 'change' | 'impossible' | 'loading' | 'lacking';
  readonly table: string;
  readonly path: ConfigPath;
  readonly text: string;
  /** Whether the API that the config describes cannot be served until this difference is gone. */
  readonly stopsServing?: boolean;
  readonly losesData?: boolean;
  /** The call that makes a change. */
  readonly call?: Call;
}

export const DEFAULT_STREAM_HOURS = 24;

/**
 * Compares the declared tables with an instance. The changes come in an order that the service accepts, and each is one
 * call. So after any number of them, this function gives exactly the changes that remain.
 */
export function differencesOf(declared: readonly DeclaredTable[], instance: Instance): Difference[] {
  const namesOf = (tables: readonly (DeclaredTable | TableDescription)[]): string[] =>
    tables.flatMap((table) => [table, ...table.indexes]).map(({ name }) => name);
  const existing = new Set(namesOf(instance.tables));
  const differences = declared.flatMap((table) => new TableComparison(table, instance, existing).differences);

  const total = new Set([...existing, ...namesOf(declared)]).size;
  const last = declared.findLast((table) => namesOf([table]).some((name) => !existing.has(name)));
  // An instance that is already past the limit has had it raised, and no call tells how far.
  if (!last || total <= MAX_TABLES || existing.size > MAX_TABLES) return differences;
  const text = `An instance can have ${MAX_TABLES} tables and secondary indexes, and this would make ${total}. Drop some first.`;
  return [...differences, { kind: 'impossible', table: last.name, path: last.path, text }];
}

const lifeOf = (seconds = NEVER_EXPIRES): number => (seconds === NEVER_EXPIRES ? Infinity : seconds);
const listOf = (names: readonly string[]): string => `(${names.join(', ')})`;
const keyText = (key: readonly KeyColumnDefinition[]): string =>
  listOf(
    key.map(
      ({ name, type, autoIncrement }) => `${name} ${type.toLowerCase()}${autoIncrement ? ' auto-increment' : ''}`,
    ),
  );

const NEW_INDEX =
  'An index cannot be changed. Declare it under a new name, apply, and then move "name" to the new index.';

class TableComparison {
  readonly differences: Difference[] = [];
  private readonly searches: readonly DescribedSearchIndex[];
  /** Such as `table "orders"`. */
  private readonly label: string;

  constructor(
    private readonly wanted: DeclaredTable,
    instance: Instance,
    private readonly takenNames: ReadonlySet<string>,
  ) {
    this.label = `table ${quote(wanted.name)}`;
    this.searches = instance.searches.filter(({ table }) => table === wanted.name);
    const actual = instance.tables.find(({ name }) => name === wanted.name);
    if (actual) this.compareTable(actual);
    else this.createTable();
    const timeToLive = wanted.timeToLiveSeconds ?? actual?.timeToLiveSeconds;
    for (const index of wanted.searchIndexes) this.compareSearchIndex(index, timeToLive);
  }

  private createTable(): void {
    const { name, key, indexes, live, stream = live && { expirationHours: DEFAULT_STREAM_HOURS } } = this.wanted;
    this.requireFreeName(name, []);
    for (const index of indexes) this.requireFreeName(index.name, ['indexes', index.name]);
    const { timeToLiveSeconds: ttl, maxVersions, allowUpdate, localTransactions } = this.wanted;
    const parts = [
      `the key ${keyText(key)}`,
      ...indexes.map((index) => `the index ${this.indexText(index)}`),
      ttl !== undefined && `ttl ${ttlText(ttl)}`,
      maxVersions !== undefined && `versions ${maxVersions}`,
      allowUpdate === false && 'no updates',
      localTransactions && 'transactions',
      stream && `a stream of ${stream.expirationHours} hours`,
    ];
    const request = toCreateTableRequest({ ...this.wanted, stream: stream || undefined });
    const text = `Create ${this.label} with ${parts.filter(Boolean).join(', ')}.`;
    this.change([], text, { operation: 'CreateTable', request }, { stopsServing: true });
  }

  private compareTable(actual: TableDescription): void {
    const { key, types } = this.wanted;
    if (keyText(key) !== keyText(actual.key)) {
      const advice = 'A key cannot be changed. Write that key here, or declare a new table and copy the rows to it.';
      this.refuse(['key'], `The table exists with the key ${keyText(actual.key)}. ${advice}`);
      return;
    }
    for (const { name, type } of actual.columns) {
      if ((types.get(name) ?? type) === type) continue;
      const advice = 'Its type cannot be changed. Write that type here, or add a column with a new name.';
      this.refuse(['columns', name], `The table defines this column as ${type.toLowerCase()}. ${advice}`);
    }
    this.compareStorage(actual);
    this.compareIndexes(actual);
    this.compareStream(actual);
  }

  private compareStorage(actual: TableDescription): void {
    const { wanted } = this;
    const { maxVersions = actual.maxVersions, allowUpdate = actual.allowUpdate } = wanted;
    const { timeToLiveSeconds = actual.timeToLiveSeconds ?? NEVER_EXPIRES } = wanted;
    // A table that rewrites whole rows may have both updates and a ttl beside its secondary indexes.
    const hasSearch = this.searches.length + wanted.searchIndexes.length > 0;
    const updates = allowUpdate && (hasSearch || !actual.updateFullRow);
    const hasIndex = hasSearch || actual.indexes.length + wanted.indexes.length > 0;
    const forbidden = hasIndex && whyNoIndex({ maxVersions, timeToLiveSeconds, allowUpdate: updates });
    if (forbidden) {
      const now = `ttl ${ttlText(actual.timeToLiveSeconds ?? NEVER_EXPIRES)}, versions ${actual.maxVersions}`;
      const indexes = [...actual.indexes, ...this.searches].map(({ name }) => name);
      const state = `The table has ${now} and ${indexes.length > 0 ? `the indexes ${listOf(indexes)}` : 'no index yet'}.`;
      this.refuse(['storage'], `${state} ${forbidden}`, false);
      return;
    }

    // A ttl beside an index needs updates to be off. So they are turned off first, and turned on last.
    if (actual.allowUpdate && !allowUpdate) this.update('allowUpdate', 'true to false', { allowUpdate });
    if (maxVersions !== actual.maxVersions) {
      const losesData = (maxVersions ?? 1) < (actual.maxVersions ?? 1);
      this.update('versions', `${actual.maxVersions} to ${maxVersions}`, { maxVersions }, { losesData });
    }
    this.compareTimeToLive(actual.timeToLiveSeconds ?? NEVER_EXPIRES, timeToLiveSeconds);
    if (actual.allowUpdate || !allowUpdate) return;
    const expiring = this.searches.find(
      (index) => !this.followsTimeToLive(index) && lifeOf(index.timeToLive) < Infinity,
    );
    if (expiring) {
      const problem = `Search index ${quote(expiring.name)} has a time to live, so its table cannot allow updates.`;
      this.refuse(['storage', 'allowUpdate'], `${problem} Remove that time to live in the console first.`);
    } else this.update('allowUpdate', 'false to true', { allowUpdate }, { stopsServing: true });
  }

  /** A declared search index keeps its rows as long as the config says that its table does. */
  private followsTimeToLive({ name }: DescribedSearchIndex): boolean {
    return this.wanted.timeToLiveSeconds !== undefined && this.wanted.searchIndexes.some((one) => one.name === name);
  }

  /** A search index may never keep rows longer than its table, so it is shortened first and lengthened last. */
  private compareTimeToLive(from: number, to: number): void {
    const updateIndex = ({
      name: indexName,
      table: tableName,
      timeToLive = NEVER_EXPIRES,
    }: DescribedSearchIndex): void => {
      const text = `Change ttl of search index ${quote(indexName)} from ${ttlText(timeToLive)} to ${ttlText(to)}.`;
      const call: Call = { operation: 'UpdateSearchIndex', request: { tableName, indexName, timeToLive: to } };
      this.change(['storage', 'ttl'], text, call, { losesData: lifeOf(to) < lifeOf(timeToLive) });
    };
    const losesData = lifeOf(to) < lifeOf(from);
    for (const index of this.searches) {
      if (lifeOf(index.timeToLive) > lifeOf(to) && (losesData || this.followsTimeToLive(index))) updateIndex(index);
    }
    if (from !== to) this.update('ttl', `${ttlText(from)} to ${ttlText(to)}`, { timeToLiveSeconds: to }, { losesData });
    for (const index of this.searches) {
      if (lifeOf(index.timeToLive) < lifeOf(to) && this.followsTimeToLive(index)) updateIndex(index);
    }
  }

  private compareIndexes(actual: TableDescription): void {
    const { name: tableName, key } = this.wanted;
    const created = this.wanted.indexes.filter((index) => !actual.indexes.some(({ name }) => name === index.name));
    const columns = this.wanted.columns.filter((column) => !actual.columns.some(({ name }) => name === column.name));
    const tooMany = whyTooMany(
      created.length && actual.indexes.length + created.length,
      columns.length && actual.columns.length + columns.length,
    );
    if (tooMany) this.refuse(['indexes'], `${tooMany} Drop those that the config no longer has.`);
    if (columns.length > 0) {
      const text = `Define the columns ${listOf(columns.map(({ name }) => name))} of ${this.label}, for its indexes.`;
      const request = { tableName, columns: toDefinedColumns(columns) };
      this.change(['indexes'], text, { operation: 'AddDefinedColumn', request });
    }
    for (const index of this.wanted.indexes) {
      const path = ['indexes', index.name];
      const found = actual.indexes.find(({ name }) => name === index.name);
      if (!found) {
        this.requireFreeName(index.name, path);
        const request = { mainTableName: tableName, indexMeta: toIndexMeta(index), includeBaseData: true };
        const text = `Create index ${this.indexText(index)} of ${this.label}.`;
        this.change(path, text, { operation: 'CreateIndex', request }, { stopsServing: true });
      } else if (
        listOf(wholeIndexKey(index.key, key)) !== listOf(found.key) ||
        index.columns?.some((name) => !found.columns.includes(name)) ||
        (index.local ?? found.local) !== found.local
      ) {
        this.refuse(path, `The instance has this index as ${this.indexText(found)}. ${NEW_INDEX}`);
      } else if (found.building) this.add('loading', path, `Index ${quote(index.name)} is loading its table's rows.`);
    }
  }

  private compareStream({ name, stream: actual }: TableDescription): void {
    const { live, stream = live && !actual && { expirationHours: DEFAULT_STREAM_HOURS } } = this.wanted;
    if (!stream || stream.expirationHours === actual?.expirationHours) return;
    const path = this.wanted.stream ? ['storage', 'streamHours'] : ['live'];
    const callFor = (settings: TableSettings): Call => ({
      operation: 'UpdateTable',
      request: toUpdateTableRequest(name, settings),
    });
    if (actual) {
      const text = `Turn off the stream of ${this.label}, to change its ${actual.expirationHours} hours. Its log is lost.`;
      this.change(path, text, callFor({ stream: false }), { losesData: true });
    }
    const text = `Turn on the stream of ${this.label}, for ${stream.expirationHours} hours.`;
    this.change(path, text, callFor({ stream }), { stopsServing: !actual });
  }

  private compareSearchIndex(index: DeclaredSearchIndex, timeToLive: number | undefined): void {
    const { name, fieldSchemas, addedFields } = index;
    const [path, label] = [['indexes', name], `search index ${quote(name)} of ${this.label}`];
    const found = this.searches.find((one) => one.name === name);
    if (!found) {
      const all = [...fieldSchemas, ...addedFields];
      const request = toCreateSearchIndexRequest(this.wanted.name, { name, fieldSchemas: all, timeToLive });
      const text = `Create ${label} with the fields ${listOf(all.map(({ fieldName }) => fieldName))}.`;
      this.change(path, text, { operation: 'CreateSearchIndex', request }, { stopsServing: true });
      return;
    }
    const actualOf = (field: FieldSchema) => found.fieldSchemas?.find(({ fieldName }) => fieldName === field.fieldName);
    for (const field of fieldSchemas) {
      const problem = howFieldDiffers(field, actualOf(field));
      if (problem)
        this.refuse([...path, 'fields', field.fieldName], `In the instance, this field ${problem}. ${NEW_INDEX}`);
    }
    const lacking = addedFields.filter((field) => howFieldDiffers(field, actualOf(field))).map((one) => one.fieldName);
    if (lacking.length > 0) {
      const effect =
        'Access rules may need them, and "schema" prints them. To get them, declare the index under a new name.';
      this.add('lacking', path, `The ${label} lacks sortable fields for ${listOf(lacking)}. ${effect}`);
    }
    if (found.failure !== undefined) {
      this.refuse(path, `The service failed to build this index (${found.failure}). Drop it, and apply again.`, false);
    } else if (found.building) this.add('loading', path, `Search index ${quote(name)} is loading its table's rows.`);
  }

  private indexText({ name, key, columns = [], local }: IndexDefinition): string {
    return `${quote(name)} (${local ? 'local' : 'global'}; key ${key.join(', ')}${columns.length > 0 ? `; columns ${columns.join(', ')}` : ''})`;
  }

  private requireFreeName(name: string, path: ConfigPath): void {
    if (this.takenNames.has(name)) this.refuse(path, NAME_IS_TAKEN);
  }

  private update(key: string, fromTo: string, settings: TableSettings, effects?: Partial<Difference>): void {
    const call: Call = { operation: 'UpdateTable', request: toUpdateTableRequest(this.wanted.name, settings) };
    this.change(['storage', key], `Change ${key} of ${this.label} from ${fromTo}.`, call, effects);
  }

  private change(path: ConfigPath, text: string, call: Call, effects?: Partial<Difference>): void {
    this.add('change', path, text, { call, ...effects });
  }

  private refuse(path: ConfigPath, text: string, stopsServing = true): void {
    this.add('impossible', path, text, { stopsServing });
  }

  private add(kind: Difference['kind'], path: ConfigPath, text: string, more?: Partial<Difference>): void {
    this.differences.push({ kind, table: this.wanted.name, path: [...this.wanted.path, ...path], text, ...more });
  }
}

/** How an existing field falls short of a declared one. The service leaves out the flags that have their defaults. */
export function howFieldDiffers(wanted: FieldSchema, actual: FieldSchema | undefined): string | undefined {
  if (!actual) return 'is missing';
  const { fieldType = 'of an unknown type', analyzer = 'single_word' } = actual;
  if (fieldType !== wanted.fieldType) return `is ${fieldType.toLowerCase()}`;
  if (actual.isVirtualField) return 'is virtual';
  if (!actual.isArray !== !wanted.isArray) return actual.isArray ? 'is an array' : 'is not an array';
  if (actual.index === false) return 'is not indexed';
  if (wanted.sortAndAgg && actual.sortAndAgg === false) return 'cannot sort';
  if ((wanted.analyzer ?? analyzer) !== analyzer) return `has the analyzer ${analyzer}`;
  const [want, has = {}] = [wanted.vectorOptions, actual.vectorOptions];
  if (want && (want.dimension !== has.dimension || metricOf(want) !== metricOf(has)))
    return `has the dimension ${has.dimension} and the metric ${metricOf(has)}`;
  return wanted.enableHighlighting && !actual.enableHighlighting ? 'has no highlights' : undefined;
}
