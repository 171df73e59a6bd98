import type { Catalog, Mutation, Table } from '../catalog/model.js';
import type { Transport } from '../client/transport/transport.js';
import type { Limits } from '../config/settings.js';
import type { ErrorCode } from '../errors.js';
import type { Authorize } from './access/authorize.js';
import { type Authorizer, authorizersOf } from './access/authorize.js';
import { TableFeed } from './live/table-feed.js';
import { IndexReadiness } from './range/index-readiness.js';
import { ScanPlans } from './range/scan-plan.js';
import { SharedReads } from './rows/batch-get.js';
import { RowCosts } from './spending/estimates.js';
import { Memory } from './spending/memory.js';
import { Turns } from './spending/scheduler.js';

export interface BackendOptions {
  readonly authorize?: Authorize;
  readonly rolesClaim?: string;
  /** Told of each failed call that no request is waiting for. */
  readonly onFailure?: (error: Error) => void;
  /** Told of each row that a mutation wrote, or failed to. */
  readonly onWrite?: (mutation: Mutation, outcome: 'ok' | ErrorCode) => void;
}

/** What all the callers of one gateway share. */
export class Backend {
  readonly indexes: IndexReadiness;
  readonly authorizers: ReadonlyMap<Table, Authorizer>;
  readonly rolesClaim: string;
  readonly onWrite: BackendOptions['onWrite'];
  readonly onFailure: BackendOptions['onFailure'];
  readonly memory: Memory;
  readonly rowCosts: RowCosts = new RowCosts();
  readonly turns: Turns = new Turns();
  readonly scanPlans: ScanPlans = new ScanPlans();
  readonly sharedReads: SharedReads = new SharedReads(this);
  private readonly feeds = new Map<Table, TableFeed>();

  constructor(
    readonly catalog: Catalog,
    readonly transport: Transport,
    readonly limits: Limits,
    { authorize, rolesClaim = 'roles', onWrite, onFailure }: BackendOptions = {},
  ) {
    this.onWrite = onWrite;
    this.onFailure = onFailure;
    this.authorizers = authorizersOf(authorize, catalog);
    this.rolesClaim = rolesClaim;
    this.indexes = new IndexReadiness(transport);
    this.memory = new Memory(limits.memoryBytes);
  }

  /** If the table's feed is not running, it starts from `since`. */
  feedOf(table: Table, since: number): TableFeed {
    if (this.feeds.get(table)?.isStopped ?? true) this.feeds.set(table, new TableFeed(this, table, since));
    return this.feeds.get(table) as TableFeed;
  }
}
