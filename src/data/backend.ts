import type { Catalog, Mutation, Table } from '../catalog/model.js';
import { streamTime } from '../client/shard-reader.js';
import type { Transport } from '../client/transport/transport.js';
import type { Limits } from '../config/settings.js';
import type { ErrorCode } from '../errors.js';
import { type Authorize, type Authorizer, authorizersOf } from './authorize.js';
import { Memo } from './memo.js';
import { IndexReadiness } from './range/index-readiness.js';
import { ScanPlans } from './range/scan-plan.js';
import { Account } from './spending/account.js';
import type { CallRecord } from './spending/cost.js';
import { Estimates } from './spending/estimates.js';
import { Memory } from './spending/memory.js';
import { Scheduler } from './spending/scheduler.js';
import type { Resources } from './spending/work.js';

/** Receives the gateway's events, for metrics and logging. */
export interface Observer {
  onCall?(record: CallRecord): void;
  /** Called for each row that a mutation wrote, or failed to write. */
  onWrite?(mutation: Mutation, outcome: 'ok' | ErrorCode): void;
  /** Receives the underlying causes of a response's errors. The caller never sees these causes. */
  onFailures?(causes: readonly Error[]): void;
  /** Receives an error of the application's code that the caller does not get as it is. */
  onException?(error: unknown, message: string): void;
  /** Called for an operation that spent a large part of its budget. */
  onCostlyOperation?(details: object): void;
}

export interface BackendOptions {
  readonly authorize?: Authorize;
  readonly rolesClaim?: string;
  readonly observer?: Observer;
}

/** The state that all callers of one gateway share. */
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

  /**
   * A time just before now, by Tablestore's clock. Any change that a later read does not see is in the stream at this
   * time or after it.
   */
  streamTime(): number {
    return streamTime(this.transport);
  }

  /** One caller gets half of the sockets at most, so that other callers are still served. */
  newAccount(unitsPerMinute?: number): Account {
    return new Account(Math.ceil(this.transport.connections / 2), unitsPerMinute);
  }
}
