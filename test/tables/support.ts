import { onTestFinished } from 'vitest';
import { apply, createGateway, plan } from '../../src/index.js';
import { configFile, startInstance } from '../catalog/instance.js';

const READS = /^(List|Describe|GetRange)/;
export const NOTHING_TO_DO = { changes: [], refusals: [], loading: [] };

/** A local Tablestore for one test. Each function takes its config as YAML text or as an object. */
export async function startTables(tables = [], localOptions = {}) {
  const instance = await startInstance(tables, localOptions);
  const optionsOf = (config, more) => ({
    client: instance.local.clientOptions,
    config: typeof config === 'string' ? configFile(config) : config,
    callsPerSecond: Infinity,
    ...more,
  });
  return {
    ...instance,
    plan: (config, more = {}) => plan(optionsOf(config, more)),
    apply: (config, more = {}) => apply(optionsOf(config, more)),
    async serve(config) {
      const warnings = [];
      const logger = { info: () => undefined, error: () => undefined, warn: (_, line) => warnings.push(line) };
      const gateway = await createGateway(optionsOf(config, { logger }));
      onTestFinished(() => gateway.close());
      const query = async (text) => {
        const init = {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ query: text }),
        };
        return (await gateway.fetch(new Request('http://localhost/graphql', init))).json();
      };
      return {
        schema: gateway.schema,
        fields: Object.keys(gateway.schema.getQueryType().getFields()),
        warnings,
        query,
      };
    },
    /** The operations that changed something since this was last called. */
    takeChanges: () => instance.calls.splice(0).flatMap(({ operation }) => (READS.test(operation) ? [] : operation)),
  };
}

/** Every table of an instance, without what differs between two instances of one shape. */
export async function shapeOf(client) {
  const shape = {};
  const names = await client.listTables();
  const tables = await Promise.all(names.map((name) => client.describeTable(name)));
  const indexNames = tables.flatMap(({ indexes }) => indexes.map(({ name }) => name));
  for (const { stream, ...table } of tables.filter(({ name }) => !indexNames.includes(name))) {
    const searches = await client.listSearchIndexes(table.name);
    shape[table.name] = {
      ...table,
      streamHours: stream?.expirationHours,
      searches: await Promise.all(searches.map((name) => client.describeSearchIndex(table.name, name))),
    };
  }
  return shape;
}
