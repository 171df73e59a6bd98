import type { RequestListener } from 'node:http';
import type { Catalog } from '../catalog/model.js';
import type { OpenGateway } from '../server/gateway.js';
import { onlyForWebSockets, type UpgradeHandler } from '../server/live/upgrades.js';
import type { Logger } from '../server/telemetry/logger.js';
import { explainFailure } from './common/messages.js';

// The delay before a rebuild, so that a script that creates many tables causes only one rebuild.
const SETTLE_MS = 200;

/** A gateway that is rebuilt when its config or its tables change. If a rebuild fails, the old gateway stays. */
export class LiveGateway {
  /** Why the last change to the config was rejected. */
  problem: string | undefined;
  private current!: Promise<OpenGateway>;
  private followsChanges = false;
  private isStale = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly activeRequests = new Set<Promise<void>>();

  constructor(
    private readonly open: () => Promise<OpenGateway>,
    private readonly logger: Logger,
    private readonly onBuilt: (catalog: Catalog) => void,
  ) {}

  /** Builds the first gateway once the tables are loaded. Until then, requests wait. */
  async start(tablesLoaded: Promise<unknown>): Promise<void> {
    this.current = tablesLoaded.then(() => {
      this.followsChanges = true;
      return this.build();
    });
    await this.current;
  }

  /** Waits for any pending rebuild, so that a request sent after a change always gets the new schema. */
  readonly handler: RequestListener = (request, response) => {
    void this.latest().then(({ handler }) => {
      const answering = handler(request, response).finally(() => this.activeRequests.delete(answering));
      this.activeRequests.add(answering);
    });
  };

  readonly upgrade: UpgradeHandler = onlyForWebSockets((request, socket, head) => {
    socket.on('error', () => undefined);
    void this.latest().then(({ upgrade }) => upgrade(request, socket, head));
  });

  async endSubscriptions(): Promise<void> {
    (await this.current).endSubscriptions();
  }

  markStale(): void {
    if (!this.followsChanges) return;
    this.isStale = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.latest(), SETTLE_MS);
  }

  async close(): Promise<void> {
    this.followsChanges = false;
    clearTimeout(this.timer);
    await (await this.current).close();
  }

  private latest(): Promise<OpenGateway> {
    if (this.isStale) this.current = this.current.then((old) => this.replace(old));
    this.isStale = false;
    return this.current;
  }

  private async build(): Promise<OpenGateway> {
    const gateway = await this.open();
    this.problem = undefined;
    this.onBuilt(gateway.catalog);
    return gateway;
  }

  private async replace(old: OpenGateway): Promise<OpenGateway> {
    try {
      const gateway = await this.build();
      old.endSubscriptions('The config or the tables changed, so the schema was rebuilt');
      // Closing the old gateway at once would refuse a request whose body is still arriving.
      void Promise.all(this.activeRequests).then(() => old.close());
      return gateway;
    } catch (error) {
      this.problem = `${explainFailure(error)} The previous schema is still being served.`;
      this.logger.error({}, this.problem);
      return old;
    }
  }
}
