import type { Index } from '../../catalog/model.js';
import { describeSearchIndex } from '../../client/search.js';
import { GatewayError } from '../../errors.js';
import { type Send, Work } from '../spending/work.js';

// Tablestore allows only ten DescribeTable calls a second for the whole instance.
const RECHECK_MS = 5000;
const CHECK_TIMEOUT_MS = 2000;

/** Tracks the indexes that were still being built when the gateway started. */
export class IndexReadiness {
  private readonly checks = new Map<Index, { at: number; isBuilt: Promise<boolean> }>();

  /** Rejects unless the index is completely built. Undefined if it already was when the gateway started. */
  requireBuilt(work: Work, index: Index): Promise<void> | undefined {
    return index.building ? this.check(work, index) : undefined;
  }

  private async check(work: Work, index: Index): Promise<void> {
    if (await this.checks.get(index)?.isBuilt) return;
    let check = this.checks.get(index);
    if (!check || Date.now() - check.at >= RECHECK_MS) {
      check = { at: Date.now(), isBuilt: checkIfBuilt(work, index).catch(() => false) };
      this.checks.set(index, check);
    }
    if (await check.isBuilt) return;
    throw new GatewayError(
      'UPSTREAM_UNAVAILABLE',
      `The index behind "${index.kind === 'searchIndex' ? index.names.query : index.names.field}" is still being built, so it would miss rows. Try again when it is done.`,
    );
  }
}

async function checkIfBuilt({ resources, owner }: Work, { kind, name, table }: Index): Promise<boolean> {
  // All callers share the answer for a while, so the call is not shown in this request's cost, and is not cancelled
  // with the request.
  const work = new Work(resources, { account: owner.account });
  const operation = kind === 'searchIndex' ? 'DescribeSearchIndex' : 'DescribeTable';
  const send: Send<boolean> = async (transport, given) => {
    const options = { ...given, deadline: Date.now() + CHECK_TIMEOUT_MS };
    if (kind === 'searchIndex') return !(await describeSearchIndex(transport, table.name, name, options)).building;
    const { indexMetas = [] } = await transport.call('DescribeTable', { tableName: table.name }, options);
    return indexMetas.some((meta) => meta.name === name && meta.indexSyncPhase !== 'ISP_FULL');
  };
  const call = { table: table.name, operation, expectedUnits: () => 0 };
  return (await work.read(call, 0, { usesReserve: true }, send, Boolean).finally(() => work.end())) ?? false;
}
