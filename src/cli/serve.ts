import type { RequestListener } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { loadConfig } from '../config/config.js';
import { type Gateway, openGateway } from '../server/gateway.js';
import { isLoopback } from '../server/http/origins.js';
import { GRAPHQL_PATH } from '../server/http/router.js';
import { createLogger } from '../server/telemetry/logger.js';
import { announce, listen, onShutdown } from './common/listen.js';
import { configOption, parsePort, portOption } from './common/options.js';

interface ServeFlags {
  port: number;
  host: string;
  config?: string;
  metricsPort?: number;
}

// A shutdown waits this much longer than a request's time limit, so that the last responses can be sent.
const SHUTDOWN_MARGIN_MS = 5000;

export function serveCommand(): Command {
  return new Command('serve')
    .description('serve the Tablestore instance that the environment names')
    .addOption(portOption())
    .option('--host <host>', 'the address to listen on; any but loopback needs "auth" in the config', '127.0.0.1')
    .addOption(configOption())
    .option('--metrics-port <port>', 'serve Prometheus metrics at /metrics on this port', parsePort)
    .action(serve);
}

async function serve({ port, host, config: file, metricsPort }: ServeFlags): Promise<void> {
  // Under load, V8 starts to allocate some per-request objects in the old generation, which costs CPU and memory.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const config = await loadConfig(file);
  if (!isLoopback(host) && config.settings.auth === undefined) {
    throw new Error(
      `--host ${host} would show every row to other machines. Add "auth" to the config: "auth: { jwt: ... }" ` +
        'with access rules, or "auth: none" to serve everything to everyone on purpose.',
    );
  }
  const logger = await createLogger(1, process.stdout.isTTY);
  const gateway = await openGateway({ logger, metrics: metricsPort !== undefined }, config, {});
  let isDraining = false;
  const handler: RequestListener = (request, response) => {
    // Closing a busy connection could lose a request, so the client is asked to close it after this response.
    if (isDraining) response.setHeader('connection', 'close');
    return gateway.handler(request, response);
  };
  const api = await listen(
    { handler, upgrade: gateway.schema.getSubscriptionType() ? gateway.upgrade : undefined },
    host,
    port,
    '--port',
  );
  const metrics =
    metricsPort === undefined
      ? undefined
      : await listen({ handler: metricsHandler(gateway) }, host, metricsPort, '--metrics-port');

  onShutdown(async () => {
    isDraining = true;
    logger.info({}, 'Shutting down');
    gateway.endSubscriptions();
    await api.close(config.settings.limits.timeoutMs + SHUTDOWN_MARGIN_MS);
    await Promise.all([gateway.close(), metrics?.close(0)]);
  });
  if (metrics) logger.info({}, `Metrics are at ${metrics.origin}/metrics`);
  announce(logger, api.origin + GRAPHQL_PATH, gateway.catalog);
}

function metricsHandler(gateway: Gateway): RequestListener {
  return async (request, response) => {
    if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
    const text = await gateway.metrics();
    response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
  };
}
