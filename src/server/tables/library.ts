import { buildCatalog } from '../../catalog/build-catalog.js';
import { servedShapeOf } from '../../catalog/served-shape.js';
import type { Transport } from '../../client/transport/transport.js';
import { type Config, ConfigError, configFrom, hasDerivedColumns } from '../../config/config.js';
import { clientOptionsOf } from '../client-options.js';
import type { GatewayOptions } from '../gateway.js';
import { loadModule } from '../module.js';
import { type ApplySteps, applyConfig } from './apply.js';
import { PacedTransport } from './paced-transport.js';
import { makePlan, type Plan } from './plan.js';

export interface PlanOptions extends Pick<GatewayOptions, 'client' | 'config' | 'module' | 'functions'> {
  /** The most calls in a second. Default 8. A local Tablestore has no limit, so a test can give Infinity. */
  callsPerSecond?: number;
}

export interface ApplyOptions extends PlanOptions, ApplySteps {}

// The service allows an instance ten table operations a second, and a gateway that starts meanwhile needs some of them.
const CALLS_PER_SECOND = 8;

/** Compares the config's declared tables with the instance, and changes nothing. */
export function plan(options: PlanOptions = {}): Promise<Plan> {
  return withInstance(options, async (transport, config) => {
    const { differences: _, ...shown } = await makePlan(transport, config);
    return shown;
  });
}

/**
 * Creates and changes the declared tables, waits until they are ready, and returns the plan that it carried out. It
 * deletes nothing. After any failure it can be called again, and then does what remains.
 */
export function apply(options: ApplyOptions = {}): Promise<Plan> {
  return withInstance(options, (transport, config) => applyConfig(transport, config, options));
}

async function withInstance(
  options: PlanOptions,
  work: (transport: Transport, config: Config) => Promise<Plan>,
): Promise<Plan> {
  const { callsPerSecond = CALLS_PER_SECOND } = options;
  if (!(callsPerSecond > 0)) throw new TypeError('"callsPerSecond" must be a number above 0.');
  if (options.client && !options.client.credentials) {
    throw new TypeError('"client" takes the options of a client, as in createGateway, with their "credentials".');
  }
  const config = await configFrom(options.config);
  if (config.declared.length === 0) {
    throw new ConfigError('No table is declared. Give a table its "key" in the config, or write a config with "init".');
  }
  await checkServable(config, options);
  const transport = new PacedTransport(options.client ?? (await clientOptionsOf(config.settings)), callsPerSecond);
  return work(transport, config).finally(() => transport.close());
}

/** Much of a table is fixed once it exists, so no table is made from a config that the gateway would refuse. */
export async function checkServable(config: Config, options: PlanOptions = {}, reloads = false): Promise<void> {
  // The module may need secrets that a deployment job lacks, so it is loaded only if a template may call its functions.
  const { functions } = hasDerivedColumns(config) ? await loadModule(config, options, reloads) : options;
  const { tables, searches } = servedShapeOf(config, { tables: [], searches: [] });
  buildCatalog(tables, config, [], { functions }, searches);
}
