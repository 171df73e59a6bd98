import { type ExecutionArgs, type ExecutionResult, type GraphQLError, getOperationAST, specifiedRules } from 'graphql';
import {
  createYoga,
  type GraphQLParams,
  getSSEProcessor,
  maskError,
  type Plugin,
  processRegularResult,
  type YogaServerInstance,
} from 'graphql-yoga';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import { badInput, GatewayError } from '../../errors.js';
import type { Operation } from '../../graph/plan/operation.js';
import type { Variables } from '../../graph/plan/plan.js';
import type { GatewayContext } from '../../graph/run/execution.js';
import type { Subscribed } from '../../graph/run/subscribe.js';
import { MappedResults } from '../live/mapped-results.js';
import { logMasked } from '../telemetry/logger.js';
import type { Endpoint, EndpointParts } from './endpoint.js';
import { NO_COST, refusal } from './reply.js';
import { batchPlugin, DirectContext, type Session, serverContextOf, sessionOf } from './session.js';

/** A valid subscription from a WebSocket, ready to start. */
export interface SocketOperation extends ExecutionArgs {
  subscribe(): Promise<Subscribed>;
}

const METHOD_NOT_ALLOWED = 405;

const subscriptionsOnly = (): GraphQLError =>
  refusal(badInput('A WebSocket carries subscriptions only. Send queries and mutations over HTTP.'));

/** Yoga, with its parsers, its ways to answer and the application's plugins, around the endpoint's own `run`. */
export class YogaRoute {
  private readonly yoga: YogaServerInstance<GatewayContext, object>;

  constructor(
    private readonly parts: EndpointParts,
    private readonly endpoint: Pick<Endpoint, 'run' | 'subscribe'>,
  ) {
    const { logger } = parts;
    const ignore = (): void => undefined;
    // The router has already dealt with paths, CORS, GraphiQL and the body's size.
    this.yoga = createYoga<GatewayContext>({
      schema: parts.schema,
      graphqlEndpoint: parts.graphqlPath,
      plugins: [
        batchPlugin(),
        this.asPlugin(),
        ...parts.plugins,
        {
          onResultProcess: ({ result }) => {
            for (const one of [result].flat()) this.report(one as ExecutionResult);
          },
        } satisfies Plugin,
      ],
      extraParamNames: parts.persistedQueries.parameterNames,
      // Batch checks `limits.batch` itself, so that its refusal is like that of any other limit.
      batching: { limit: Number.POSITIVE_INFINITY },
      logging: {
        debug: ignore,
        info: ignore,
        warn: (...details) => logger.warn({}, details.join(' ')),
        error: (error) => logMasked(logger, error),
      },
      // NODE_ENV=development would otherwise send stack traces to clients.
      maskedErrors: { isDev: false },
      cors: false,
      graphiql: false,
      landingPage: false,
      multipart: false,
      maxRequestBodySize: false,
      parserAndValidationCache: false,
    });
  }

  get Request(): typeof Request {
    return this.yoga.fetchAPI.Request;
  }

  async answer(body: string | undefined, session: Session): Promise<Response> {
    try {
      const response = await this.yoga.handleRequest(session.request.toRequest(body), serverContextOf(session));
      // A plugin can answer in place of a subscription that has begun.
      if (response.headers.has('content-length')) session.viewer.cancel(new Error('The request has its answer.'));
      return response;
    } finally {
      session.batch?.end();
    }
  }

  /** Masks the errors of a result that Yoga did not see, and gives it the status that Yoga would. */
  answerWithErrors(result: ExecutionResult, errors: readonly GraphQLError[], mediaType: string): Response {
    result.errors = errors.map((error) => this.mask(error));
    this.report(result);
    return processRegularResult(result, this.yoga.fetchAPI, mediaType);
  }

  /** Streams a subscription that Yoga did not see, as Yoga would. */
  async answerWithEvents(operation: Operation, variables: Variables | undefined, session: Session): Promise<Response> {
    const results = await this.subscribeDirectly(operation, variables, session);
    if (!(Symbol.asyncIterator in results)) this.report(results);
    return getSSEProcessor()(results, this.yoga.fetchAPI, 'text/event-stream');
  }

  /** Takes a message of a WebSocket through the same hooks as a request. Gives the errors that refuse it, if any. */
  async prepareSubscription(
    params: GraphQLParams,
    session: Session,
  ): Promise<SocketOperation | readonly GraphQLError[]> {
    const initial = { ...serverContextOf(session), request: session.request.toRequest(), params };
    const { schema, parse, validate, contextFactory, subscribe } = this.yoga.getEnveloped(initial);
    try {
      const document = parse(this.parts.persistedQueries.queryOf(params) ?? '');
      const errors = validate(schema, document);
      if (errors.length > 0) return errors;
      const { operationName, variables: variableValues } = params;
      if (getOperationAST(document, operationName)?.operation !== 'subscription') return [subscriptionsOnly()];
      const operation = this.parts.plugins.length === 0 && this.parts.documents.operationOf(document, operationName);
      if (operation) {
        // An arrow function would keep Yoga's hooks, which are in this scope.
        const direct = this.subscribeDirectly.bind(this, operation, variableValues, session);
        return { schema, document, operationName, subscribe: direct };
      }
      const args = { schema, document, operationName, variableValues, contextValue: await contextFactory() };
      const start = async (): Promise<Subscribed> => subscribe(args);
      return { ...args, subscribe: () => start().catch((error) => ({ errors: [this.mask(error)] })) };
    } catch (error) {
      // Yoga takes the socket for a GET, and refuses a mutation as soon as it is parsed.
      const isMutation = (error as GraphQLError).extensions?.http?.status === METHOD_NOT_ALLOWED;
      return [isMutation ? subscriptionsOnly() : this.mask(error as GraphQLError)];
    }
  }

  async close(): Promise<void> {
    await this.yoga.dispose();
  }

  /** With no plugins, Yoga's hooks would only mask errors, and take several KB for as long as a subscription lasts. */
  private async subscribeDirectly(
    operation: Operation,
    variables: Variables | undefined,
    session: Session,
  ): Promise<Subscribed> {
    const context = new DirectContext(session.request, session.viewer.caller.claims);
    try {
      const results = await this.endpoint.subscribe(operation, variables, context, session);
      return Symbol.asyncIterator in results ? new MappedResults(results, this.masked) : this.masked(results);
    } catch (error) {
      return this.masked({ errors: [error as GraphQLError] });
    }
  }

  private readonly masked = (result: ExecutionResult): ExecutionResult =>
    result.errors ? { ...result, errors: result.errors.map((error) => this.mask(error)) } : result;

  /** Puts the document cache and `run` in the place of Yoga's own parser, validator and executor. */
  private asPlugin(): Plugin {
    const { documents, persistedQueries } = this.parts;
    const restate = <Thrown>(error: Thrown): Thrown | GraphQLError =>
      error instanceof GatewayError ? refusal(error) : error;
    const execute = ({
      document,
      operationName,
      variableValues,
      contextValue,
    }: ExecutionArgs): MaybePromise<ExecutionResult | AsyncIterable<ExecutionResult>> => {
      const operation = documents.operationOf(document, operationName);
      if (!operation) return { errors: [refusal(badInput('The document has no such operation.'))] };
      const session = sessionOf(contextValue);
      const start = operation.kind === 'subscription' ? 'subscribe' : 'run';
      return whenReady(session.place?.waitForTurn(operation.kind), () =>
        this.endpoint[start](operation, variableValues, contextValue as GatewayContext, session),
      );
    };
    return {
      onParams({ params, request, setParams }) {
        const search = request.method === 'GET' ? new URL(request.url).searchParams : undefined;
        const query = persistedQueries.queryOf(params ?? {}, search);
        if (query !== params?.query) setParams({ ...params, query });
      },
      onParse: ({ setParseFn }) =>
        setParseFn((source) => {
          try {
            return documents.parse(typeof source === 'string' ? source : source.body);
          } catch (error) {
            throw restate(error);
          }
        }),
      onValidate: ({ setValidationFn, validateFn, context }) =>
        setValidationFn((schema, document, rules = []) => {
          const errors = documents.validate(document, sessionOf(context).seesSchema);
          // Rules that plugins add can depend on the request, so their verdict is not kept.
          const added = rules.filter((rule: never) => !specifiedRules.includes(rule));
          return errors.length > 0 || added.length === 0 ? errors.map(restate) : validateFn(schema, document, added);
        }),
      onExecute: ({ setExecuteFn }) => setExecuteFn(execute),
      onSubscribe: ({ setSubscribeFn }) => setSubscribeFn(execute),
    };
  }

  private mask(error: GraphQLError): GraphQLError {
    const masked = maskError(error, 'Unexpected error.', false) as GraphQLError;
    if (masked !== error) logMasked(this.parts.logger, error);
    return masked;
  }

  /** Gives a cost also to answers that never reached execution, and counts errors. */
  private report(result: ExecutionResult): void {
    if (!result.errors) return;
    result.extensions ??= { cost: NO_COST };
    for (const error of result.errors) this.parts.metrics?.countError(error.extensions?.code);
  }
}
