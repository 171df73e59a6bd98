import type { RequestListener } from 'node:http';
import type { Catalog } from '../catalog/model.js';
import type { Gateway } from '../server/gateway.js';
import type { Logger } from '../server/logger.js';
import { explainFailure } from './explain-failure.js';

type OpenGateway = Gateway & { catalog: Catalog };

// A script that creates many tables should cause one rebuild, not one for each.
const SETTLE_MS = 200;

/** A gateway that is rebuilt when its config or its tables change. A rebuild that fails leaves the last one serving. */
export class LiveGateway {
  private isStale = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private current: Promise<OpenGateway>,
    private readonly open: () => Promise<OpenGateway>,
    private readonly logger: Logger,
    private readonly onRebuilt: (catalog: Catalog) => void,
  ) {}

  /** A request that follows a change always sees it. */
  readonly handler: RequestListener = async (request, response) => (await this.latest()).handler(request, response);

  markStale(): void {
    this.isStale = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.latest(), SETTLE_MS);
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    await (await this.current).close();
  }

  private latest(): Promise<OpenGateway> {
    if (this.isStale) this.current = this.current.then((old) => this.replace(old));
    this.isStale = false;
    return this.current;
  }

  private async replace(old: OpenGateway): Promise<OpenGateway> {
    try {
      const gateway = await this.open();
      this.onRebuilt(gateway.catalog);
      void old.close();
      return gateway;
    } catch (error) {
      this.logger.error({}, `${explainFailure(error)} The previous schema is still being served.`);
      return old;
    }
  }
}
