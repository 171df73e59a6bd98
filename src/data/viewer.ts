import type { Index, Mutation, Table } from '../catalog/model.js';
import { type KeyLookup, KeyReader } from './access/key-reader.js';
import { type Caller, Permissions } from './access/permissions.js';
import { openRange } from './access/range-access.js';
import type { RangeReader } from './access/range-reader.js';
import { openSearch } from './access/search-access.js';
import type { IndexQuery, SearchReader } from './access/search-reader.js';
import { requireHistory, restrictedColumnsOf, TableAccess } from './access/table-access.js';
import { leadsToRow } from './access/via.js';
import type { Claims } from './authorize.js';
import type { Backend } from './backend.js';
import type { Restriction } from './keys/known-values.js';
import { type MaybePromise, whenReady } from './maybe-promise.js';
import type { RangeQuery } from './range/range-query.js';
import type { TimeRange } from './rows/row.js';
import type { Account } from './spending/account.js';
import { ShownCost } from './spending/cost.js';
import { type Owner, Work, type WorkOptions } from './spending/work.js';
import { changesOf, findMissingKey, type WriteRequest } from './write/row-change.js';
import { RowWriter } from './write/row-writer.js';

export const MAX_VERDICT_AGE_MS = 5000;

/** Represents one caller. Every read and write starts here, so that the access rules are always applied. */
export class Viewer implements Owner {
  /** What the caller's work has cost since `takeCost` was last called. */
  cost: ShownCost = new ShownCost();
  cancellation: Error | undefined = undefined;
  private permissions: Permissions;
  private readonly activeWork: Work[] = [];
  private refreshedAt = 0;
  private cancelListeners: readonly (() => void)[] = [];

  constructor(
    readonly backend: Backend,
    public caller: Caller,
    readonly account: Account,
  ) {
    this.permissions = new Permissions(backend, caller, leadsToRow);
  }

  /** Each piece of work has a budget of its own, and must be ended with `endWork`. */
  startWork(options?: WorkOptions): Work {
    const work = new Work(this.backend, this, options);
    this.activeWork.push(work);
    return work;
  }

  endWork(work: Work): void {
    this.activeWork.splice(this.activeWork.indexOf(work), 1);
    work.end();
  }

  /** Each result reports what was spent since the one before, so the costs of a batch or a subscription add up. */
  takeCost(): ShownCost {
    const { cost } = this;
    this.cost = new ShownCost();
    return cost;
  }

  /** Stops the work under way, and any work that starts later. */
  cancel(reason: Error): void {
    if (this.cancellation) return;
    this.cancellation = reason;
    for (const work of this.activeWork) work.stopCalls();
    for (const listener of this.cancelListeners) listener();
  }

  // The list is copied, because an array that grows in place keeps spare room for as long as a subscription lasts.
  onCancel(listener: () => void): void {
    if (this.cancellation) listener();
    else this.cancelListeners = this.cancelListeners.concat(listener);
  }

  throwIfCancelled(): void {
    if (this.cancellation) throw this.cancellation;
  }

  /**
   * Forgets the cached results of `via` and `authorize` if they may be `maxAgeMs` old. A viewer that outlives one
   * request needs this.
   */
  refresh(maxAgeMs: number = MAX_VERDICT_AGE_MS): void {
    if (Math.abs(Date.now() - this.refreshedAt) < maxAgeMs) return;
    this.refreshedAt = Date.now();
    this.permissions = this.permissions.renewed(this.caller);
  }

  forgetVia(): void {
    this.permissions.forgetVia();
  }

  renewClaims(claims: Claims): void {
    this.caller = { ...this.caller, claims };
    this.refresh(0);
  }

  /**
   * Opens the rows of a range that the caller may read. `on` holds the values that a relation joins on. The result is
   * null if the caller's claims rule those values out.
   */
  range(work: Work, query: RangeQuery, on: readonly Restriction[] = []): MaybePromise<RangeReader | null> {
    const { source, time } = query;
    const access = this.accessTo(work, source.table, source.kind === 'table' ? undefined : source, time);
    return whenReady(access, (ready) => openRange(work, query, on, ready));
  }

  /** Opens the matches of a search that the caller may read, for paging or aggregation. */
  async search(work: Work, query: IndexQuery): Promise<SearchReader> {
    return openSearch(work, query, await this.accessTo(work, query.index.table, query.index));
  }

  /** Opens a reader that fetches the caller's rows of a table by key. */
  keys(work: Work, lookup: KeyLookup): MaybePromise<KeyReader> {
    const access = this.accessTo(work, lookup.table, lookup.index, lookup.time);
    return whenReady(access, (ready) => new KeyReader(work, lookup, ready));
  }

  /** Opens a writer for a mutation. Throws if none of the mutation's rules applies to the caller. */
  async writer(work: Work, mutation: Mutation): Promise<RowWriter> {
    const { permissions } = this;
    const { table, kind, rules, name, upsert } = mutation;
    let grants = await permissions.toPerform(work, { table, action: kind }, rules, `"${name}"`);
    if (upsert) grants = await permissions.narrow(work, grants, { table, action: 'create' });
    return new RowWriter(work, mutation, permissions, grants);
  }

  /**
   * Validates writes before any of them runs, and throws if a key is incomplete, invalid or repeated. It reads nothing,
   * and does not call `authorize`.
   */
  checkWrites(mutation: Mutation, requests: readonly WriteRequest[]): void {
    const grants = this.permissions.grantsOf(mutation.rules);
    if (grants.length === 0) return;
    // `authorize` can narrow a claim to one value. That value would complete a key that looks incomplete now.
    const isNarrowed = this.backend.authorizers.has(mutation.table);
    const complete = isNarrowed ? requests.filter(({ values }) => !findMissingKey(mutation, values)) : requests;
    changesOf(mutation, complete, grants);
  }

  private accessTo(work: Work, table: Table, index?: Index, time?: TimeRange): MaybePromise<TableAccess> {
    const { permissions } = this;
    return whenReady(permissions.toRead(work, table, index), (grants) => {
      if (time) requireHistory(table, '"timeRange"');
      return new TableAccess(permissions, table, grants, restrictedColumnsOf(permissions, table), !table.isForAdmin);
    });
  }
}
