import {
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLError,
  type GraphQLSchema,
  specifiedRules,
} from 'graphql';
import {
  createYoga,
  type GraphQLParams,
  maskError,
  type Plugin,
  processRegularResult,
  type YogaServerInstance,
} from 'graphql-yoga';
import { type MaybePromise, whenReady } from '../../data/maybe-promise.js';
import { badInput, GatewayError } from '../../errors.js';
import type { Documents } from '../../graph/plan/documents.js';
import type { GatewayContext } from '../../graph/run/execution.js';
import type { OperationRequest } from '../../graph/run/run.js';
import type { Subscribed } from '../../graph/run/subscribe.js';
import { subscribe } from '../../graph/run/subscribe.js';
import type { Logger } from '../telemetry/logger.js';
import { logException } from '../telemetry/logger.js';
import type { Metrics } from '../telemetry/metrics.js';
import { batchPlugin } from './batch.js';
import { eventStreamPlugin } from './event-stream.js';
import type { HttpSession, WaitUntil } from './operations.js';
import { contextOf, runOperation, sessionOf } from './operations.js';
import type { PersistedQueries } from './persisted-queries.js';
import { NO_COST, refusal } from './reply.js';
import type { Subscriptions } from './subscriptions.js';

export interface RouteParts {
  readonly graphqlPath: string;
  readonly schema: GraphQLSchema;
  readonly documents: Documents;
  readonly persistedQueries: PersistedQueries;
  readonly plugins: readonly Plugin<GatewayContext>[];
  readonly subscriptions: Subscriptions;
  readonly metrics: Metrics | undefined;
  readonly logger: Logger;
}

// After a restart, thousands of clients subscribe at once, so each opening goes through the scheduler.
const STEPS_PER_OPENING = 1000;
const turnToOpen = ({ viewer }: HttpSession): Promise<void> | undefined =>
  viewer.backend.scheduler.request(viewer.account, STEPS_PER_OPENING);

const acceptsEvents = ({ request }: HttpSession): boolean => !!request.header('accept')?.includes('text/event-stream');

/** Wraps the gateway's own execution in Yoga's request parsers, response formats and the application's plugins. */
export class YogaRoute {
  private readonly yoga: YogaServerInstance<GatewayContext, object>;

  constructor(private readonly parts: RouteParts) {
    const { logger } = parts;
    const ignore = (): void => undefined;
    // The router has already dealt with paths, CORS, GraphiQL and the body's size.
    this.yoga = createYoga<GatewayContext>({
      schema: parts.schema,
      graphqlEndpoint: parts.graphqlPath,
      plugins: [
        batchPlugin(),
        eventStreamPlugin((given, context) => this.resultsOf(sessionOf(context), given)),
        this.asPlugin(),
        ...parts.plugins,
        {
          onResultProcess: ({ result }) => {
            for (const one of [result].flat()) this.report(one as ExecutionResult);
          },
        } satisfies Plugin,
      ],
      extraParamNames: parts.persistedQueries.parameterNames,
      // The batch plugin checks `limits.batch` itself, so that its refusal is like that of any other limit.
      batching: { limit: Number.POSITIVE_INFINITY },
      logging: {
        debug: ignore,
        info: ignore,
        warn: (...details) => logger.warn({}, details.join(' ')),
        error: ignore,
      },
      maskedErrors: { maskError: (error) => this.mask(error) },
      cors: false,
      graphiql: false,
      landingPage: false,
      multipart: false,
      maxRequestBodySize: false,
      parserAndValidationCache: false,
    });
  }

  readonly waitUntil: WaitUntil = (work) => this.yoga.waitUntil(work);

  /** With plugins, Yoga masks an event's errors after they have seen them. */
  private readonly maskEvent = (result: ExecutionResult): ExecutionResult =>
    result.errors && this.parts.plugins.length === 0
      ? { ...result, errors: result.errors.map((error) => this.mask(error)) }
      : result;

  get Request(): typeof Request {
    return this.yoga.fetchAPI.Request;
  }

  async answer(session: HttpSession, body: string | undefined): Promise<Response> {
    if (acceptsEvents(session)) await turnToOpen(session);
    const request = session.request.toRequest(body);
    const response = await this.yoga.handleRequest(
      request,
      Object.assign(contextOf(session, this.waitUntil), { request }),
    );
    // A plugin can answer in place of a subscription that has begun.
    if (response.headers.has('content-length')) session.viewer.cancel(new Error('The request has its answer.'));
    return response;
  }

  /** Takes a message of a WebSocket through the same hooks as a request. */
  async answerMessage(session: HttpSession, params: GraphQLParams): Promise<Subscribed> {
    await turnToOpen(session);
    // Yoga would refuse a mutation in a GET with advice that does not fit a socket.
    const { url, headers } = session.request.toRequest();
    const request = new this.Request(url, { method: 'POST', headers });
    try {
      const context = Object.assign(contextOf(session, this.waitUntil), { request });
      const given = (await this.yoga.getResultForParams({ params, request }, context as never)) as Subscribed;
      return Symbol.asyncIterator in given ? this.resultsOf(session, given) : given;
    } catch (error) {
      return { errors: [this.mask(error)] };
    }
  }

  /** Answers with a result that Yoga did not execute, masked and with the status that Yoga would give it. */
  answerWithErrors(result: ExecutionResult, mediaType: string): Response {
    result.errors = result.errors?.map((error) => this.mask(error));
    this.report(result);
    return processRegularResult(result, this.yoga.fetchAPI, mediaType);
  }

  async close(): Promise<void> {
    await this.yoga.dispose();
  }

  /** Every subscription starts here. */
  private start(request: OperationRequest & { session: HttpSession }): MaybePromise<Subscribed> {
    const { operation, session } = request;
    const { isSocket } = session.request;
    const isSubscription = operation.kind === 'subscription' && this.parts.schema.getSubscriptionType();
    if (!isSubscription && !isSocket) return runOperation(request);
    try {
      if (!isSubscription)
        throw badInput('A WebSocket carries subscriptions only. Send queries and mutations over HTTP.');
      session.isSubscription = true;
      if (session.waitForTurn) throw badInput('A batch cannot hold a subscription. Send it in a request of its own.');
      if (!isSocket && !acceptsEvents(session))
        throw badInput('Send a subscription with "Accept: text/event-stream", or over a WebSocket.');
      this.parts.subscriptions.admit(session.viewer, session.request);
    } catch (error) {
      return { errors: [refusal(error as GatewayError)] };
    }
    // Yoga's context keeps kilobytes of the request for as long as the subscription lasts, and only plugins add to it.
    const { viewer, seesSchema } = session;
    const { params } = request.context as { params?: GraphQLParams };
    const context =
      this.parts.plugins.length > 0
        ? request.context
        : contextOf({ request: session.request, viewer, seesSchema }, this.waitUntil, params);
    return subscribe({ ...request, context }, this.maskEvent).then((results) => (session.results = results));
  }

  /**
   * Yoga wraps a subscription's results in several iterators, which take 5 KB for as long as it lasts. They are needed
   * only to call the application's plugins.
   */
  private resultsOf<Results>(session: HttpSession, given: Results): Results {
    return this.parts.plugins.length === 0 ? (session.results as Results) : given;
  }

  /** Puts the document cache and the gateway's execution in the place of Yoga's own parser, validator and executor. */
  private asPlugin(): Plugin {
    const { documents, persistedQueries } = this.parts;
    const toRefusal = <Thrown>(error: Thrown): Thrown | GraphQLError =>
      error instanceof GatewayError ? refusal(error) : error;
    const execute = ({
      document,
      operationName,
      variableValues,
      contextValue,
    }: ExecutionArgs): MaybePromise<Subscribed> => {
      const operation = documents.operationOf(document, operationName);
      if (!operation) return { errors: [refusal(badInput('The document has no such operation.'))] };
      const context = contextValue as GatewayContext;
      const session = sessionOf(context);
      const request = { operation, variables: variableValues ?? {}, context, session };
      return whenReady(session.waitForTurn?.(operation.kind), () => this.start(request));
    };
    return {
      onParams({ params, request, setParams, context }) {
        const search = request.method === 'GET' ? new URL(request.url).searchParams : undefined;
        const query = persistedQueries.queryOf(params ?? {}, search);
        if (query !== params?.query) setParams({ ...params, query });
        if (typeof query === 'string') return sessionOf(context).size.work.pause(documents.stepsToRead(query));
      },
      onParse: ({ setParseFn }) =>
        setParseFn((source) => {
          try {
            return documents.parse(typeof source === 'string' ? source : source.body);
          } catch (error) {
            throw toRefusal(error);
          }
        }),
      onValidate: ({ setValidationFn, validateFn, context }) =>
        setValidationFn((schema, document, rules = []) => {
          const errors = documents.validate(document, sessionOf(context).seesSchema);
          // Rules that plugins add can depend on the request, so their result is not cached.
          const added = rules.filter((rule: never) => !specifiedRules.includes(rule));
          return errors.length > 0 || added.length === 0 ? errors.map(toRefusal) : validateFn(schema, document, added);
        }),
      onExecute: ({ setExecuteFn }) => setExecuteFn(execute),
      onSubscribe: ({ setSubscribeFn }) => setSubscribeFn(execute),
    };
  }

  /** Replaces and logs an unexpected error. No stack trace goes to a client, even under NODE_ENV=development. */
  private mask(error: unknown): GraphQLError {
    const masked = maskError(error, 'Unexpected error.', false) as GraphQLError;
    if (masked !== error)
      logException(
        this.parts.logger,
        (error as GraphQLError | undefined)?.originalError ?? error,
        'An unexpected error was masked',
      );
    return masked;
  }

  /** Counts errors in the metrics, and adds a cost of zero to an answer that never reached execution. */
  private report(result: ExecutionResult): void {
    if (!result.errors) return;
    result.extensions ??= { cost: NO_COST };
    for (const error of result.errors) this.parts.metrics?.countError(error.extensions?.code);
  }
}
