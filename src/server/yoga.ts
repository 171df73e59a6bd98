import type { ExecutionResult, GraphQLSchema } from 'graphql';
import { createYoga, type Plugin, type YogaLogger } from 'graphql-yoga';
import type { GatewayContext } from '../graph/request-state.js';
import type { Executor } from './execution.js';
import type { Logger } from './logger.js';
import type { Metrics } from './metrics.js';
import { NO_COST } from './reply.js';
import { type Answer, GRAPHQL_PATH } from './router.js';
import { ID_PARAMETERS } from './trusted-documents.js';
import { VISIT, type Visit, type VisitContext } from './visit.js';

export interface YogaParts {
  readonly schema: GraphQLSchema;
  readonly executor: Executor;
  readonly trustedDocuments: Plugin | undefined;
  readonly userPlugins: readonly Plugin[];
  readonly metrics: Metrics | undefined;
  readonly logger: Logger;
}

export interface YogaRunner {
  readonly RequestClass: typeof Request;
  run(visit: Visit, body: string | undefined): Promise<Answer>;
  dispose(): Promise<void>;
}

/** Yoga, speaking GraphQL over HTTP. The router has already dealt with paths, CORS, GraphiQL and the body's size. */
export function createYogaRunner(parts: YogaParts): YogaRunner {
  const { schema, executor, trustedDocuments, userPlugins, metrics, logger } = parts;
  const yoga = createYoga<GatewayContext>({
    schema,
    graphqlEndpoint: GRAPHQL_PATH,
    plugins: [executor.asPlugin(), trustedDocuments ?? {}, ...userPlugins, resultReportPlugin(metrics)],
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
  const { handleRequest } = yoga;

  return {
    RequestClass: yoga.fetchAPI.Request,
    async run(visit, body) {
      const context = visit.serverContext() as GatewayContext & VisitContext;
      context[VISIT] = visit;
      context.claims = visit.claims;
      const response = await handleRequest(visit.toRequest(body), context);
      if (userPlugins.length > 0 || !response.headers.get('content-type')?.includes('json')) return response;
      return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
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
    error: (error) => logger.error({ stack: (error?.originalError ?? error)?.stack }, 'An unexpected error was masked'),
  };
}
