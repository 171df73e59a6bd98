import type { Index, Mutation, Table } from '../catalog/model.js';
import { requireHistory } from './access/column-access.js';
import type { Claims } from './access/grants.js';
import { type KeyLookup, KeyReader } from './access/key-reader.js';
import { Permissions } from './access/permissions.js';
import { type Access, openRange } from './access/range-access.js';
import type { RangeReader } from './access/range-reader.js';
import { openSearch } from './access/search-access.js';
import type { IndexQuery, SearchReader } from './access/search-reader.js';
import type { Backend } from './backend.js';
import type { Restriction } from './keys/known-values.js';
import { type MaybePromise, whenReady } from './maybe-promise.js';
import type { RangeQuery } from './range/range-query.js';
import type { TimeRange } from './rows/row.js';
import type { Allowance } from './spending/work.js';
import { Work } from './spending/work.js';
import { changesOf, findMissingKey, type WriteRequest } from './write/row-change.js';
import { RowWriter } from './write/row-writer.js';

export const MAX_VERDICT_AGE_MS = 5000;

export interface Caller {
  /** The verified token's claims, or undefined if there is no token. */
  readonly claims?: Claims;
  /** For `authorize`. A function, since making a Request costs time. */
  readonly request?: () => Request | undefined;
  readonly allowance?: Allowance;
}

/** One caller, and the only way to a row: every read and write starts here, with what the access rules give that caller. */
export class Viewer {
  private permissions: Permissions;
  private readonly underWay = new Set<Work>();
  private decidedAt: number = Date.now();
  private cancelListeners: (() => void)[] | undefined;
  cancellation: Error | undefined;

  constructor(
    readonly backend: Backend,
    public caller: Caller,
  ) {
    this.permissions = new Permissions(backend, caller);
  }

  /** Each piece of work has a budget of its own. */
  startWork(options?: { sharesReads: boolean }): Work {
    const work = new Work(this.backend, this.caller.allowance, options?.sharesReads);
    this.underWay.add(work);
    if (this.cancellation) work.budget.abort(this.cancellation);
    return work;
  }

  endWork(work: Work): void {
    this.underWay.delete(work);
    work.budget.end();
  }

  /** Ends the work under way, and any that starts later. */
  cancel(reason: Error): void {
    if (this.cancellation) return;
    this.cancellation = reason;
    for (const { budget } of this.underWay) budget.abort(reason);
    for (const listener of this.cancelListeners ?? []) listener();
  }

  onCancel(listener: () => void): void {
    this.cancelListeners ??= [];
    if (this.cancellation) listener();
    else this.cancelListeners.push(listener);
  }

  throwIfCancelled(): void {
    if (this.cancellation) throw this.cancellation;
  }

  /** For a viewer that outlives a request: forgets the verdicts of `via` and `authorize` once they may be this old. */
  refresh(maxAgeMs: number = MAX_VERDICT_AGE_MS): void {
    if (Math.abs(Date.now() - this.decidedAt) < maxAgeMs) return;
    this.decidedAt = Date.now();
    this.permissions = new Permissions(this.backend, this.caller);
  }

  renewClaims(claims: Claims): void {
    this.caller = { ...this.caller, claims };
    this.refresh(0);
  }

  /** The caller's part of a range, to page or to fold. `on` holds a relation's values: null if they are another's. */
  range(work: Work, query: RangeQuery, on: readonly Restriction[] = []): MaybePromise<RangeReader | null> {
    const { source, time } = query;
    const access = this.accessTo(work, source.table, source.kind === 'table' ? undefined : source, time);
    return whenReady(access, (ready) => openRange(work, query, on, ready));
  }

  /** The caller's matches in a search index, to page or to aggregate. */
  async search(work: Work, query: IndexQuery): Promise<SearchReader> {
    return openSearch(work, query, await this.accessTo(work, query.index.table, query.index, undefined));
  }

  /** The caller's rows of a table, to read by key. */
  keys(work: Work, lookup: KeyLookup): MaybePromise<KeyReader> {
    const access = this.accessTo(work, lookup.table, lookup.index, lookup.time);
    return whenReady(access, (ready) => new KeyReader(work, lookup, ready));
  }

  /** The caller's way to run a mutation. Throws if none of its rules applies to them. */
  async writer(work: Work, mutation: Mutation): Promise<RowWriter> {
    const { permissions } = this;
    const { table, kind, rules, name, upsert } = mutation;
    let grants = await permissions.toPerform(work, { table, action: kind, rules, name: `"${name}"` });
    if (upsert) grants = await permissions.narrow(work, grants, { table, action: 'create' });
    return new RowWriter(work, mutation, permissions, grants);
  }

  /** Throws if the requests could name no rows for this caller. It reads nothing, and does not ask `authorize`. */
  checkWrites(mutation: Mutation, requests: readonly WriteRequest[]): void {
    const grants = this.permissions.grantsOf(mutation.rules);
    if (grants.length === 0) return;
    // A verdict can leave a claim one value, and so fill in a key that looks incomplete now.
    const isNarrowed = this.backend.authorizers.has(mutation.table);
    const settled = isNarrowed ? requests.filter(({ values }) => !findMissingKey(mutation, values)) : requests;
    changesOf(mutation, settled, grants);
  }

  private accessTo(
    work: Work,
    table: Table,
    index: Index | undefined,
    time: TimeRange | undefined,
  ): MaybePromise<Access> {
    const { permissions } = this;
    return whenReady(permissions.toRead(work, table, index), (grants) => {
      if (time) requireHistory(table, '"timeRange"');
      return { permissions, grants, columns: permissions.columnsOf(table) };
    });
  }
}
