import { setTimeout as sleep } from 'node:timers/promises';
import { type Difference, differencesOf } from '../../catalog/difference.js';
import { describeSearchIndexes, describeTables, searchIndexesOf } from '../../catalog/load-catalog.js';
import { describeStream } from '../../client/stream-calls.js';
import { READY_WITHIN_MS, untilReady, wholeIndexKey } from '../../client/tables.js';
import { TablestoreError } from '../../client/transport/errors.js';
import { doublingMs } from '../../client/transport/retry.js';
import type { Transport } from '../../client/transport/transport.js';
import { type Config, ConfigError } from '../../config/config.js';
import { quote } from '../../config/wording.js';
import { makePlan, type Plan } from './plan.js';

export interface ApplySteps {
  /** Allows the changes that shorten the life of data or replace a stream. Default false. */
  allowDataLoss?: boolean;
  /** Called with the plan before it is checked and carried out. If it throws, nothing is changed. */
  onPlan?: (plan: Plan) => void | Promise<void>;
  /** Called with a line for each change as it starts, and for what is still being waited for. */
  onProgress?: (message: string) => void;
}

const POLL_MS = { first: 20, most: 5000 };
const PROGRESS_INTERVAL_MS = 10_000;

/** The reason why `apply` would refuse a plan, as an error. Undefined if it would carry the plan out. */
export function refusalOf({ refusals, changes }: Plan, allowDataLoss = false): ConfigError | undefined {
  if (refusals.length > 0) return new ConfigError(`${refusals.join(' ')} Nothing was changed.`);
  const losses = changes.filter(({ losesData }) => losesData).map(({ text }) => text);
  if (allowDataLoss || losses.length === 0) return undefined;
  const advice = 'If you mean it, give --allow-data-loss, or allowDataLoss in code.';
  return new ConfigError(`This would lose data: ${losses.join(' ')} Nothing was changed. ${advice}`);
}

/** Makes the declared tables as the config says, and waits until they are ready. It keeps no state of its own. */
export async function applyConfig(transport: Transport, config: Config, steps: ApplySteps = {}): Promise<Plan> {
  const { onProgress = () => undefined } = steps;
  const { differences, ...plan } = await makePlan(transport, config);
  await steps.onPlan?.(plan);
  const refusal = refusalOf(plan, steps.allowDataLoss);
  if (refusal) throw refusal;

  const make = async ({ text, call }: Difference): Promise<void> => {
    if (!call) return;
    onProgress(text);
    await transport.call(call.operation, call.request);
  };
  // A new table can take a minute to load. So all are created before any is waited for, and are changed only after that.
  const createsTable = ({ call }: Difference): boolean => call?.operation === 'CreateTable';
  for (const change of differences.filter(createsTable)) await make(change);
  for (const { name, key } of config.declared) await untilReady(transport, name, () => wholeIndexKey([], key));
  for (const change of differences.filter((one) => !createsTable(one))) await make(change);

  await untilSettled(transport, config, onProgress);
  for (const { key, indexes } of config.declared) {
    for (const index of indexes) await untilReady(transport, index.name, () => wholeIndexKey(index.key, key));
  }
  return plan;
}

/** Waits without limit for indexes that load rows, and for two minutes for a change that the service does not show yet. */
async function untilSettled(
  transport: Transport,
  config: Config,
  onProgress: (message: string) => void,
): Promise<void> {
  const startedAt = Date.now();
  for (let round = 1, reportedAt = 0; ; round++) {
    const { loading, unseen } = await findPending(transport, config);
    if (loading.length + unseen.length === 0) return;
    const waitedMs = Date.now() - startedAt;
    if (unseen.length > 0 && waitedMs > READY_WITHIN_MS) {
      throw new Error(`The service does not show this change yet: ${unseen.join(' ')} Run "apply" again.`);
    }
    if (Date.now() - reportedAt >= PROGRESS_INTERVAL_MS) {
      reportedAt = Date.now();
      onProgress(
        `Waiting (${Math.round(waitedMs / 1000)} s). ${loading.join(' ') || 'The changes are taking effect.'}`,
      );
    }
    await sleep(doublingMs(round, POLL_MS));
  }
}

async function findPending(transport: Transport, config: Config): Promise<Record<'loading' | 'unseen', string[]>> {
  const { declared } = config;
  const tables = await describeTables(
    transport,
    declared.map(({ name }) => name),
  );
  const searches = await describeSearchIndexes(transport, searchIndexesOf(declared));
  const differences = differencesOf(declared, { tables, searches });
  const impossible = differences.find(({ kind }) => kind === 'impossible');
  if (impossible) throw config.errorAt(impossible.path, impossible.text);

  const textsOf = (wantedKind: Difference['kind']): string[] =>
    differences.filter(({ kind }) => kind === wantedKind).map(({ text }) => text);
  const unseen = textsOf('change');
  for (const { name, stream } of tables) {
    if (!stream || !declared.some((table) => table.name === name && (table.live || table.stream))) continue;
    const isActive = await describeStream(transport, stream.id).then(({ active }) => active, isActiveIfRefused);
    if (!isActive) unseen.push(`Turn on the stream of table ${quote(name)}.`);
  }
  return { loading: textsOf('loading'), unseen };
}

/** An AccessKey that may not describe a stream cannot wait for it, but the stream has been turned on. */
function isActiveIfRefused(error: unknown): true {
  if (error instanceof TablestoreError && error.credentialsRefused) return true;
  throw error;
}
