import { once } from 'node:events';
import { createServer } from 'node:http';
import { TablestoreClient } from '../../src/client/index.js';
import { createGateway } from '../../src/index.js';
import { startLocalTablestore } from '../../src/local/index.js';

const READS = ['GetRange', 'GetRow', 'BatchGetRow', 'Search'];

/** A local Tablestore that records the reads it answers, and a client to fill it. */
export async function startInstance(options = {}) {
  const reads = [];
  const local = await startLocalTablestore({
    ...options,
    onCall: (call) => {
      if (READS.includes(call.operation)) reads.push(call);
    },
  });
  const client = new TablestoreClient(local.clientOptions);
  return {
    local,
    client,
    /** The reads since the last time that this was called. */
    takeReads: () => reads.splice(0),
    async close() {
      await client.close();
      await local.close();
    },
  };
}

/** A gateway over `instance`, on a port of its own. `options` go to createGateway. */
export async function startGateway(instance, options = {}) {
  const logs = [];
  const record = (level) => (fields, message) => logs.push({ level, ...fields, message });
  const logger = { info: record('info'), warn: record('warn'), error: record('error') };
  const gateway = await createGateway({ client: instance?.local.clientOptions, config: {}, logger, ...options });
  const server = createServer(gateway.handler).on('upgrade', gateway.upgrade).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}/graphql`;

  const post = (body, headers = {}) =>
    fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  return {
    gateway,
    url,
    logs,
    post,
    /** The whole GraphQL answer. A document runs interpreted the first time, and compiled from then on. */
    query: async (query, variables = undefined, headers = {}) => (await post({ query, variables }, headers)).json(),
    async close() {
      server.close();
      server.closeAllConnections();
      await gateway.close();
    },
  };
}
