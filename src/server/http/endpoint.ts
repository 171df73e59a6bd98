import type { ExecutionResult, GraphQLSchema } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { badInput, type GatewayError } from '../../errors.js';
import type { Documents } from '../../graph/plan/documents.js';
import type { Operation } from '../../graph/plan/operation.js';
import type { Variables } from '../../graph/plan/plan.js';
import type { GatewayContext } from '../../graph/run/execution.js';
import { run } from '../../graph/run/run.js';
import { type Subscribed, subscribe } from '../../graph/run/subscribe.js';
import type { Subscriptions } from '../live/subscriptions.js';
import type { Logger } from '../telemetry/logger.js';
import { logFailures } from '../telemetry/logger.js';
import type { Metrics } from '../telemetry/metrics.js';
import type { PersistedQueries } from './persisted-queries.js';
import type { HttpAnswer } from './reply.js';
import { refusal } from './reply.js';
import type { HttpRequest } from './request.js';
import { acceptsResult, jsonMediaTypeFor, paramsOfJsonPost } from './request.js';
import { DirectContext, type Session } from './session.js';
import type { YogaRoute } from './yoga-route.js';

const EVENT_STREAM = 'text/event-stream';

export interface EndpointParts {
  readonly graphqlPath: string;
  readonly schema: GraphQLSchema;
  readonly documents: Documents;
  readonly persistedQueries: PersistedQueries;
  readonly plugins: readonly Plugin[];
  readonly subscriptions: Subscriptions;
  readonly metrics: Metrics | undefined;
  readonly logger: Logger;
}

/**
 * GraphQL over HTTP. Yoga's hooks cost a third of a small page, so with no plugins to call, a JSON POST of a valid
 * document goes straight to `run` or `subscribe`. Every other request reaches them through Yoga.
 */
export class Endpoint {
  private loading: Promise<YogaRoute> | undefined;
  private loaded: YogaRoute | undefined;

  constructor(private readonly parts: EndpointParts) {}

  /** Loading Yoga would be a sixth of a cold start, so it waits for the first request that needs it. */
  yoga(): Promise<YogaRoute> {
    this.loading ??= import('./yoga-route.js').then(({ YogaRoute }) => {
      this.loaded = new YogaRoute(this.parts, this);
      return this.loaded;
    });
    return this.loading;
  }

  /** Yoga's class is quicker to make than Node's. Only Yoga and the application's code ask for a Request. */
  get Request(): typeof Request {
    return (this.loaded as YogaRoute).Request;
  }

  async answer(request: HttpRequest, body: string | undefined, session: Session): Promise<HttpAnswer> {
    const { claims } = session.viewer.caller;
    const accept = request.header('accept');
    const mediaType = accept === EVENT_STREAM ? accept : jsonMediaTypeFor(accept);
    const post = mediaType && this.parts.plugins.length === 0 && this.readJsonPost(request, body, session);
    if (!post || (post.operation.kind === 'subscription') !== (mediaType === EVENT_STREAM))
      return (await this.yoga()).answer(body, session);
    if (mediaType === EVENT_STREAM)
      return (await this.yoga()).answerWithEvents(post.operation, post.variables, session);

    const result = await this.run(post.operation, post.variables, new DirectContext(request, claims), session);
    if (result.errors) return (await this.yoga()).answerWithErrors(result, result.errors, mediaType);
    return { status: 200, headers: { 'content-type': `${mediaType}; charset=utf-8` }, body: JSON.stringify(result) };
  }

  async close(): Promise<void> {
    await (await this.loading)?.close();
  }

  /** Undefined if the request has another shape or is at fault. Yoga then reads it, and words any refusal. */
  private readJsonPost(
    request: HttpRequest,
    body: string | undefined,
    { seesSchema }: Session,
  ): { operation: Operation; variables: Variables | undefined } | undefined {
    const { documents, persistedQueries } = this.parts;
    try {
      const params = paramsOfJsonPost(request, body, persistedQueries.parameterNames);
      const query = params && persistedQueries.queryOf(params);
      if (!params || typeof query !== 'string') return undefined;
      const document = documents.parse(query);
      const operation =
        documents.validate(document, seesSchema).length === 0 && documents.operationOf(document, params.operationName);
      return operation ? { operation, variables: params.variables } : undefined;
    } catch {
      return undefined;
    }
  }

  async run(
    operation: Operation,
    variables: Variables | null | undefined,
    context: GatewayContext,
    { request, viewer, seesSchema, mayWrite, place }: Session,
  ): Promise<ExecutionResult> {
    if (operation.kind === 'mutation') {
      // Yoga refuses an Accept header only after execution, when the rows are written.
      if (!acceptsResult(request))
        return { errors: [refusal(badInput('A mutation needs "Accept: application/json".'))] };
      request.mayHaveWritten = true;
    }
    const result = await run(operation, {
      variables,
      viewer,
      context,
      seesSchema,
      mayWrite,
      batch: place,
      onFailures: this.onFailures,
    });
    if (result.data === undefined) result.errors = result.errors?.map((error) => refusal(error));
    return result;
  }

  async subscribe(
    operation: Operation,
    variables: Variables | null | undefined,
    context: GatewayContext,
    session: Session,
  ): Promise<Subscribed> {
    const { request, viewer, seesSchema } = session;
    if (!this.parts.schema.getSubscriptionType()) return this.run(operation, variables, context, session);
    try {
      if (session.place) throw badInput('A batch cannot hold a subscription. Send it in a request of its own.');
      if (!request.takesEvents)
        throw badInput('Send a subscription with "Accept: text/event-stream", or over a WebSocket.');
      this.parts.subscriptions.admit(viewer, request);
    } catch (error) {
      return { errors: [refusal(error as GatewayError)] };
    }
    return subscribe(operation, {
      variables,
      viewer,
      context,
      seesSchema,
      mayWrite: false,
      onFailures: this.onFailures,
    });
  }

  private readonly onFailures = (causes: Error[]): void => logFailures(this.parts.logger, causes);
}
