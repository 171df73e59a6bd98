import type { Index } from '../../catalog/model.js';
import { describeSearchIndex } from '../../client/search.js';
import type { Transport } from '../../client/transport/transport.js';
import { GatewayError } from '../../errors.js';

// The whole instance may describe only ten tables a second.
const RECHECK_MS = 5000;
const CHECK_TIMEOUT_MS = 2000;

/** Follows the indexes that were being built at start-up. */
export class IndexReadiness {
  private readonly checks = new Map<Index, { at: number; isBuilt: Promise<boolean> }>();

  constructor(private readonly transport: Transport) {}

  /** Throws until the service says that the index holds every row. */
  async requireBuilt(index: Index): Promise<void> {
    if (await this.checks.get(index)?.isBuilt) return;
    let check = this.checks.get(index);
    if (!check || Date.now() - check.at >= RECHECK_MS) {
      check = { at: Date.now(), isBuilt: this.askIfBuilt(index).catch(() => false) };
      this.checks.set(index, check);
    }
    if (await check.isBuilt) return;
    throw new GatewayError(
      'UPSTREAM_UNAVAILABLE',
      `The index behind "${index.kind === 'searchIndex' ? index.names.query : index.names.field}" is still being built, so it would miss rows. Try again when it is done.`,
    );
  }

  private async askIfBuilt(index: Index): Promise<boolean> {
    const options = { deadline: Date.now() + CHECK_TIMEOUT_MS };
    if (index.kind === 'searchIndex') {
      return !(await describeSearchIndex(this.transport, index.table.name, index.name, options)).building;
    }
    const { indexMetas = [] } = await this.transport.call('DescribeTable', { tableName: index.table.name }, options);
    return indexMetas.some((meta) => meta.name === index.name && meta.indexSyncPhase !== 'ISP_FULL');
  }
}
