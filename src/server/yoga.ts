import type { ExecutionResult, GraphQLSchema } from 'graphql';
import { createYoga, type Plugin, type YogaLogger, type YogaServer } from 'graphql-yoga';
import type { GatewayContext } from '../graph/request-state.js';
import { type Executor, logMasked } from './execution.js';
import type { Logger } from './logger.js';
import type { Metrics } from './metrics.js';
import { NO_COST } from './reply.js';
import type { Answer } from './router.js';
import { ID_PARAMETERS } from './trusted-documents.js';
import { VISIT, type Visit, type VisitContext } from './visit.js';

export interface YogaParts {
  readonly graphqlPath: string;
  readonly schema: GraphQLSchema;
  readonly executor: Executor;
  readonly trustedDocuments: Plugin | undefined;
  readonly userPlugins: readonly Plugin[];
  readonly metrics: Metrics | undefined;
  readonly logger: Logger;
}

type Server = YogaServer<object, object>;

/** Takes the place of Response where only Yoga makes them: text becomes a Reply, which needs no streams. */
function PlainResponse(body: BodyInit | null, init: { status?: number; headers?: Record<string, string> }): Answer {
  if (typeof body !== 'string') return new Response(body, init);
  return { status: init.status ?? 200, headers: init.headers ?? {}, body };
}

export interface YogaRunner {
  readonly RequestClass: typeof Request;
  run(visit: Visit, body: string | undefined): Promise<Answer> | Answer;
  dispose(): Promise<void>;
}

/** Yoga, speaking GraphQL over HTTP. The router has already dealt with paths, CORS, GraphiQL and the body's size. */
export function createYogaRunner(parts: YogaParts): YogaRunner {
  const { schema, executor, trustedDocuments, userPlugins, metrics, logger } = parts;
  // Yoga's per-request hooks cost more than a small page does. With no plugin to serve, most need not run.
  const isLean = userPlugins.length === 0;
  let server: Server | undefined;
  const lean: Plugin = {
    onYogaInit({ yoga }) {
      server = yoga as Server;
    },
    onParams({ params, setParamsHandler }) {
      const operation = executor.knownQuery(params);
      if (operation) setParamsHandler(({ context, request }) => executor.runKnown(operation, params, context, request));
    },
  };
  const yoga = createYoga<GatewayContext>({
    schema,
    graphqlEndpoint: parts.graphqlPath,
    plugins: [
      executor.asPlugin(),
      trustedDocuments ?? {},
      ...(isLean ? [lean] : userPlugins),
      resultReportPlugin(metrics),
    ],
    fetchAPI: isLean ? { Response: PlainResponse as unknown as typeof Response } : undefined,
    extraParamNames: trustedDocuments && ID_PARAMETERS,
    logging: yogaLogger(logger),
    // NODE_ENV=development would otherwise send stack traces to clients.
    maskedErrors: { isDev: false },
    cors: false,
    graphiql: false,
    landingPage: false,
    multipart: false,
    maxRequestBodySize: false,
    parserAndValidationCache: false,
  });
  const handle = server?.handle ?? yoga.handleRequest;

  return {
    RequestClass: yoga.fetchAPI.Request,
    run(visit, body) {
      const context = visit.serverContext() as GatewayContext & VisitContext;
      context[VISIT] = visit;
      context.claims = visit.claims;
      return handle(visit.toRequest(body), context as never);
    },
    dispose: async () => yoga.dispose(),
  };
}

/** Gives a cost also to answers that never reached execution, and counts errors. */
function resultReportPlugin(metrics: Metrics | undefined): Plugin {
  return {
    onResultProcess({ result }) {
      const answer = result as ExecutionResult;
      if (!answer.errors) return;
      answer.extensions ??= { cost: NO_COST };
      for (const error of answer.errors) metrics?.countError(error.extensions?.code);
    },
  };
}

function yogaLogger(logger: Logger): YogaLogger {
  const ignore = (): void => undefined;
  return {
    debug: ignore,
    info: ignore,
    warn: (...details) => logger.warn({}, details.join(' ')),
    error: (error) => logMasked(logger, error),
  };
}
