import type { Catalog, Mutation, Table } from '../catalog/model.js';
import { streamTime } from '../client/shard-reader.js';
import type { Transport } from '../client/transport/transport.js';
import type { Limits } from '../config/settings.js';
import type { ErrorCode } from '../errors.js';
import type { Authorize } from './authorize.js';
import { type Authorizer, authorizersOf } from './authorize.js';
import { Memo } from './memo.js';
import { IndexReadiness } from './range/index-readiness.js';
import { ScanPlans } from './range/scan-plan.js';
import { Account } from './spending/account.js';
import { Estimates } from './spending/estimates.js';
import { Memory } from './spending/memory.js';
import { Scheduler } from './spending/scheduler.js';
import type { CallRecord, Resources } from './spending/work.js';

/** Hears of what the gateway does, for its metrics and its log. */
export interface Observer {
  onCall?(record: CallRecord): void;
  /** Called for each row that a mutation wrote, or failed to write. */
  onWrite?(mutation: Mutation, outcome: 'ok' | ErrorCode): void;
  /** Gets the failed calls behind an answer's errors, which the caller never sees. */
  onFailures?(causes: readonly Error[]): void;
  /** Called for an operation that spent a large part of its budget. */
  onCostlyOperation?(details: object): void;
}

export interface BackendOptions {
  readonly authorize?: Authorize;
  readonly rolesClaim?: string;
  readonly observer?: Observer;
}

/** What all the callers of one gateway share. */
export class Backend implements Resources {
  readonly authorizers: ReadonlyMap<Table, Authorizer>;
  readonly rolesClaim: string;
  readonly observer: Observer;
  readonly memory: Memory;
  readonly scheduler: Scheduler = new Scheduler();
  readonly estimates: Estimates = new Estimates();
  readonly sharedAccount: Account;
  readonly shared: Memo<string> = new Memo();
  readonly indexes: IndexReadiness = new IndexReadiness();
  readonly scanPlans: ScanPlans = new ScanPlans();

  constructor(
    readonly catalog: Catalog,
    readonly transport: Transport,
    readonly limits: Limits,
    { authorize, rolesClaim = 'roles', observer = {} }: BackendOptions = {},
  ) {
    this.observer = observer;
    this.authorizers = authorizersOf(authorize, catalog);
    this.rolesClaim = rolesClaim;
    this.memory = new Memory(limits.memoryBytes);
    this.sharedAccount = this.newAccount();
  }

  /** A moment just past, by the service's clock. Whatever a read misses from now on is in the stream at this time or later. */
  streamTime(): number {
    return streamTime(this.transport);
  }

  /** One caller gets half of the sockets at most, so that other callers are still served. */
  newAccount(unitsPerMinute?: number): Account {
    return new Account(Math.ceil(this.transport.connections / 2), unitsPerMinute);
  }
}
