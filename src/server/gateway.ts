import type { GraphQLSchema } from 'graphql';
import { version, versionInfo } from 'graphql';
import type { CatalogOptions } from '../catalog/build-catalog.js';
import { loadCatalog } from '../catalog/load-catalog.js';
import type { Catalog } from '../catalog/model.js';
import type { CallObserver, ClientOptions } from '../client/transport/options.js';
import { Transport } from '../client/transport/transport.js';
import { type Config, type ConfigInput, configFrom } from '../config/config.js';
import { ConfigError } from '../config/error.js';
import type { Limits } from '../config/settings.js';
import type { Claims } from '../data/authorize.js';
import type { Observer } from '../data/backend.js';
import { Backend } from '../data/backend.js';
import type { AnyTables, TableTypes } from '../graph/code/api.js';
import { Documents } from '../graph/plan/documents.js';
import { buildSchema } from '../graph/schema/schema.js';
import { clientOptionsOf } from './client-options.js';
import type { DevPage } from './graphiql/page.js';
import { Accounts } from './http/accounts.js';
import { identifierOf } from './http/callers.js';
import { Endpoint } from './http/endpoint.js';
import { createFetchHandler, type FetchHandler } from './http/fetch-handler.js';
import { createNodeHandler, type NodeHandler } from './http/node-handler.js';
import { CorsPolicy } from './http/origins.js';
import { PersistedQueries, TrustedDocuments } from './http/persisted-queries.js';
import { GRAPHQL_PATH, Router } from './http/router.js';
import { Subscriptions } from './http/subscriptions.js';
import { onlyForWebSockets, type UpgradeHandler } from './live/upgrades.js';
import { loadModule, type ModuleOptions } from './module.js';
import { createLogger, type Logger, logException, logFailures } from './telemetry/logger.js';
import { traceCall } from './telemetry/tracing.js';

export interface GatewayOptions<Tables extends TableTypes = AnyTables> extends ModuleOptions<Tables> {
  /** How to reach the instance. Default: the TABLESTORE_* environment variables. */
  client?: ClientOptions;
  /** A config, or the path of its file. Default: tablestore-graphql.yaml in the working directory, if there is one. */
  config?: ConfigInput | string;
  /** The whole path of the API in a request's URL. Default: /graphql. */
  path?: `/${string}`;
  /** Default: JSON lines on standard error, or readable ones on a terminal. */
  logger?: Logger;
  /** Collects what `metrics()` returns. Default false. */
  metrics?: boolean;
}

export interface Gateway {
  readonly schema: GraphQLSchema;
  /** For `http.createServer`. Serves /graphql, /healthz and /readyz. */
  readonly handler: NodeHandler;
  /** The same for servers that speak Request and Response. */
  readonly fetch: FetchHandler;
  /** For the `upgrade` event of Node's server. Serves subscriptions over WebSocket. */
  readonly upgrade: UpgradeHandler;
  /** The Prometheus exposition. Needs the option `metrics`. */
  metrics(): Promise<string>;
  /** Ends subscriptions, turns new requests away, lets those in progress finish, and closes the connections to Tablestore. */
  close(): Promise<void>;
}

/** A gateway with the extra members that the CLI commands need. */
export interface OpenGateway extends Gateway {
  readonly catalog: Catalog;
  /** A server cannot finish closing while a subscription is open. Subscribers are told the reason. */
  endSubscriptions(reason?: string): void;
}

/** Options that only the CLI commands can set, because they know where the gateway runs. */
export interface Hosting extends CatalogOptions {
  /** Gives callers on this machine GraphiQL and introspection, even with `auth`. */
  isDevelopment?: boolean;
  allowsLoopbackOrigins?: boolean;
  /** Authorization headers that need no issuer, with their claims. */
  devTokens?: ReadonlyMap<string, Claims>;
  devPage?: DevPage;
}

const SERVICE_NOTICE =
  'Introspection is off, but under "federation" any caller can read the schema from "_service". ' +
  'Let only your federation gateway reach this address.';

/** Describes the instance and builds its GraphQL API. Rejects with an error that gives the cause and the remedy. */
export async function createGateway<Tables extends TableTypes = AnyTables>(
  options: GatewayOptions<Tables> = {},
): Promise<Gateway> {
  return openGateway(options as unknown as GatewayOptions, await configFrom(options.config), {});
}

export async function openGateway(
  options: Omit<GatewayOptions, 'config'>,
  config: Config,
  hosting: Hosting,
): Promise<OpenGateway> {
  checkGraphqlVersion();
  const { settings } = config;
  const { limits, auth } = settings;
  const { path: graphqlPath = GRAPHQL_PATH } = options;
  const {
    extend,
    plugins = [],
    authorize,
    authenticate,
    functions,
  } = await loadModule(config, options, hosting.isDevelopment);
  const logger = options.logger ?? (await createLogger(2, process.stderr.isTTY));
  // Start-up does not load the libraries of features that are off.
  const metrics = options.metrics ? new (await import('./telemetry/metrics.js')).Metrics() : undefined;
  const identify = await identifierOf(settings, { authenticate, devTokens: hosting.devTokens, logger });
  const trustedDocuments = settings.trustedDocuments && (await TrustedDocuments.load(settings.trustedDocuments));
  const transport = openTransport(options.client ?? (await clientOptionsOf(settings)), limits, metrics?.observeCall);

  try {
    const catalog = await loadCatalog(transport, config, { ...hosting, functions });
    for (const notice of catalog.notices) logger.warn({}, notice);
    const observer: Observer = {
      onCall: (record) => metrics?.countUnits(record),
      onWrite: (mutation, outcome) => metrics?.countWrite(mutation, outcome),
      onFailures: (causes) => logFailures(logger, causes),
      onException: (error, message) => logException(logger, error, message),
      onCostlyOperation: (details) => logger.warn(details, 'An operation spent over a quarter of limits.capacityUnits'),
    };
    const rolesClaim = typeof auth === 'object' ? auth.jwt.rolesClaim : undefined;
    const backend = new Backend(catalog, transport, limits, { authorize, rolesClaim, observer });
    const schema = buildSchema(backend, extend, settings);
    const introspection = settings.introspection ?? settings.graphiql;
    if (settings.federation && !(introspection ?? auth === undefined)) logger.warn({}, SERVICE_NOTICE);

    const cors = new CorsPolicy(settings.cors, hosting.allowsLoopbackOrigins ?? false);
    const documents = new Documents(schema, limits);
    const subscriptions = new Subscriptions(settings, identify);
    metrics?.watchSubscriptions(subscriptions);
    const endpoint = new Endpoint({
      graphqlPath,
      schema,
      documents,
      persistedQueries: new PersistedQueries(trustedDocuments),
      plugins,
      subscriptions,
      metrics,
      logger,
    });
    // Plugins start with the gateway, and the application's code can ask for a Request at any time. Subscribers
    // return in a crowd after a restart, which is a bad moment to load Yoga.
    if (plugins.length > 0 || extend || authorize || authenticate || schema.getSubscriptionType())
      await endpoint.yoga();
    const router = new Router({
      graphqlPath,
      backend,
      cors,
      isLocalOnly: auth === undefined,
      isDevelopment: hosting.isDevelopment ?? false,
      graphiql: settings.graphiql,
      introspection,
      identify,
      devPage: hosting.devPage,
      accounts: new Accounts(backend, settings.trustedProxies, logger),
      metrics,
      endpoint,
    });
    const sockets =
      schema.getSubscriptionType() &&
      new (await import('./live/web-sockets.js')).WebSockets({ router, cors, endpoint, schema, limits, logger });
    const endSubscriptions = (reason = 'The gateway is shutting down'): void => {
      sockets?.close(reason);
      subscriptions.close(reason);
    };
    return {
      catalog,
      endSubscriptions,
      upgrade: onlyForWebSockets((request, socket, head) =>
        sockets ? sockets.upgrade(request, socket, head) : socket.destroy(),
      ),
      schema,
      handler: createNodeHandler(router, endpoint, logger),
      fetch: createFetchHandler(router),
      async metrics() {
        if (!metrics) throw new Error('Metrics are off. Pass "metrics: true" to createGateway.');
        return metrics.registry.metrics();
      },
      async close() {
        endSubscriptions();
        await router.drain();
        await endpoint.close();
        await transport.close();
      },
    };
  } catch (error) {
    await transport.close();
    throw error;
  }
}

// A call with no response is sent again early enough for several attempts to fit in the request's timeout.
const TRIES_PER_TIMEOUT = 5;
const MIN_SILENCE_MS = 1000;

function openTransport(client: ClientOptions, limits: Limits, countCall: CallObserver | undefined): Transport {
  const observers = [traceCall, countCall, client.observe].filter((observer) => observer !== undefined);
  const observeAll: CallObserver = (attempt) => {
    const reports = observers.map((observer) => observer(attempt));
    return (outcome) => {
      for (const report of reports) report?.(outcome);
    };
  };
  return new Transport({
    silenceMs: Math.max(MIN_SILENCE_MS, limits.timeoutMs / TRIES_PER_TIMEOUT),
    ...client,
    observe: observers.length === 1 ? traceCall : observeAll,
  });
}

// docs/security.md lists the protections that older versions of graphql lack.
const MIN_MINOR = 16;

/** Some package managers only warn of a peer dependency that is out of range. */
function checkGraphqlVersion(): void {
  if (versionInfo.major === 16 && versionInfo.minor >= MIN_MINOR) return;
  throw new ConfigError(
    `The gateway's limits need graphql 16.${MIN_MINOR} or a later 16.x, but ${version} is installed. Run "npm install graphql@16".`,
  );
}
