import type { Claims } from '../../data/authorize.js';
import type { Backend } from '../../data/backend.js';
import type { Memory } from '../../data/spending/memory.js';
import { Viewer } from '../../data/viewer.js';
import { forbidden, GatewayError, limitExceeded } from '../../errors.js';
import { AnswerSize } from '../../graph/run/answer-size.js';
import { type DevPage, devStatusOf, renderGraphiqlPage } from '../graphiql/page.js';
import type { Metrics } from '../telemetry/metrics.js';
import type { Accounts } from './accounts.js';
import type { Identify } from './callers.js';
import type { Endpoint } from './endpoint.js';
import type { HttpSession } from './operations.js';
import { type CorsPolicy, isLocalRequest } from './origins.js';
import { errorReply, type HttpAnswer, privateCacheControl, type Reply, textReply, unavailableReply } from './reply.js';
import type { HttpRequest } from './request.js';
import { isJsonPost } from './request.js';

export const GRAPHQL_PATH = '/graphql';

// A body of this size takes less memory than its connection does.
const SMALL_BODY_BYTES = 16 * 1024;
// A body is in memory three times: as the socket's chunks, as one buffer, and as text.
const MEMORY_PER_BODY_BYTE = 3;
// Anyone can upload slowly, so uploads may fill only a share of memory too small to get large reads refused.
const UPLOAD_SHARE = 0.4;

export interface RouterParts {
  readonly graphqlPath: string;
  readonly backend: Backend;
  readonly cors: CorsPolicy;
  /** True if the config has no `auth`. */
  readonly isLocalOnly: boolean;
  readonly isDevelopment: boolean;
  /** Undefined means on for callers on this machine, if `isLocalOnly` or `isDevelopment`. */
  readonly graphiql: boolean | undefined;
  readonly introspection: boolean | undefined;
  readonly identify: Identify | undefined;
  readonly devPage: DevPage | undefined;
  readonly accounts: Accounts;
  readonly metrics: Metrics | undefined;
  readonly endpoint: Endpoint;
}

/** Routes requests, and makes all the checks that come before GraphQL. The cheapest checks come first. */
export class Router {
  private activeRequests = 0;
  private onIdle: (() => void) | undefined;
  private drained: Promise<void> | undefined;
  private graphiqlPage: Promise<Reply> | undefined;
  readonly memory: Memory;

  constructor(private readonly parts: RouterParts) {
    this.memory = parts.backend.memory;
  }

  /** The headers to set last. `headerOf` gives the headers that are already set, for example by a plugin. */
  finalHeaders(
    request: HttpRequest,
    headerOf: (name: string) => string | undefined,
  ): Record<string, string> | undefined {
    const varies = [headerOf('vary'), request.variesByCaller, request.variesByEncoding && 'accept-encoding'];
    const vary = varies.filter(Boolean).join(', ');
    const headers = this.parts.cors.headersFor(request, vary) ?? (vary ? { vary } : undefined);
    if (!request.isSignedIn) return headers;
    return { ...headers, 'cache-control': privateCacheControl(headerOf('cache-control')) };
  }

  route(request: HttpRequest): HttpAnswer | Promise<HttpAnswer> {
    const { graphqlPath, cors, isLocalOnly, graphiql, introspection, backend, metrics } = this.parts;
    const [path, query] = request.target.split('?', 2);
    if (path === '/healthz') return textReply(200, 'ok');
    if (path === '/readyz') return this.drained ? textReply(503, 'shutting down') : textReply(200, 'ready');
    const isDeveloper = this.isDeveloper(request);
    if (isLocalOnly && !isDeveloper) return notLocal(request);
    const servesGraphiql = graphiql ?? isDeveloper;
    const seesSchema = introspection ?? isDeveloper;
    const devPage = isDeveloper ? this.parts.devPage : undefined;
    if (path !== graphqlPath && path !== `${graphqlPath}/`) {
      if (devPage && servesGraphiql && path === `${graphqlPath}/status`)
        return textReply(200, JSON.stringify(devStatusOf(backend.catalog, devPage)));
      if (path === '/' && servesGraphiql) return { status: 302, headers: { location: `.${graphqlPath}` }, body: '' };
      return textReply(404, `The API is at ${graphqlPath}.`);
    }
    if (request.method === 'OPTIONS') return cors.preflight(request);
    if (request.method === 'GET' && request.header('accept')?.includes('text/html')) {
      if (servesGraphiql) {
        if (devPage) return renderGraphiqlPage(backend.catalog, devPage);
        this.graphiqlPage ??= renderGraphiqlPage(backend.catalog);
        return this.graphiqlPage;
      }
      if (!query) return textReply(404, 'GraphiQL is off. Send GraphQL requests to this address.');
    }
    if (!metrics) return this.serve(request, seesSchema);
    const record = metrics.startRequest();
    return this.serve(request, seesSchema).then((answer) => {
      record(answer.status);
      return answer;
    });
  }

  /** Makes the same checks on a request to open a WebSocket. Returns undefined if the request passes. */
  refusalOfSocket(request: HttpRequest): Reply | undefined {
    const { graphqlPath, cors, isLocalOnly } = this.parts;
    if (isLocalOnly && !this.isDeveloper(request)) return notLocal(request);
    if (![graphqlPath, `${graphqlPath}/`].includes(request.target.split('?', 1)[0] as string))
      return textReply(404, `The API is at ${graphqlPath}.`);
    if (cors.refusesSocket(request)) return otherOrigin(request);
    return this.drained && shuttingDown(request);
  }

  async identify(request: HttpRequest): Promise<Claims | undefined> {
    return this.parts.identify?.(request);
  }

  /** Opens the session of one subscription on a WebSocket. The token is checked again, because it may have expired. */
  async socketSession(request: HttpRequest): Promise<HttpSession> {
    const claims = await this.identify(request);
    return this.openSession(request, claims, this.parts.introspection ?? this.isDeveloper(request));
  }

  /** Starts a request's work, which must be ended with `endWork`. Throws if the caller's allowance is spent. */
  private openSession(request: HttpRequest, claims: Claims | undefined, seesSchema: boolean): HttpSession {
    const { backend, accounts } = this.parts;
    const viewer = new Viewer(backend, { claims, request: () => request.toRequest() }, accounts.open(request, claims));
    return { request, viewer, size: new AnswerSize(viewer.startWork()), seesSchema, mayWrite: isJsonPost(request) };
  }

  private isDeveloper(request: HttpRequest): boolean {
    return (this.parts.isLocalOnly || this.parts.isDevelopment) && isLocalRequest(request);
  }

  /** Turns new requests away, and resolves when those in progress have their answers. */
  drain(): Promise<void> {
    this.drained ??= new Promise((resolve) => {
      this.onIdle = resolve;
      if (this.activeRequests === 0) resolve();
    });
    return this.drained;
  }

  private async serve(request: HttpRequest, seesSchema: boolean): Promise<HttpAnswer> {
    const { cors, backend, identify, endpoint } = this.parts;
    const { limits } = backend;
    if (cors.refuses(request)) return otherOrigin(request);
    if (this.activeRequests >= limits.activeRequests) return this.overloaded(request);

    const body = request.method === 'GET' || request.method === 'HEAD' ? undefined : await this.readBody(request);
    if (typeof body === 'object') return body;
    let claims: Claims | undefined;
    try {
      if (identify) claims = await identify(request);
    } catch (error) {
      return replyForError(request, error);
    }
    request.isSignedIn = claims !== undefined;

    // A request that waits for its body or for signing keys is not counted as active, or slow ones could fill every
    // slot.
    if (this.activeRequests >= limits.activeRequests) return this.overloaded(request);
    if (this.drained) return shuttingDown(request);

    let session: HttpSession | undefined;
    this.activeRequests++;
    try {
      session = this.openSession(request, claims, seesSchema);
      request.cancelOnDisconnect(session.viewer);
      return await endpoint.answer(session, body);
    } catch (error) {
      return replyForError(request, error);
    } finally {
      session?.size.end();
      session?.viewer.endWork(session.size.work);
      if (--this.activeRequests === 0) this.onIdle?.();
    }
  }

  /** Gives the body, or the reply that refuses it. */
  private async readBody(request: HttpRequest): Promise<string | Reply> {
    const { memory } = this;
    const { bodyBytes } = this.parts.backend.limits;
    let isTooLong = Number(request.header('content-length')) > bodyBytes;
    const accepts = (bytes: number): boolean => {
      isTooLong = bytes > bodyBytes;
      if (isTooLong || bytes <= SMALL_BODY_BYTES) return !isTooLong;
      memory.add(request, MEMORY_PER_BODY_BYTE * bytes - request.heldBytes);
      return memory.usedBytes - request.heldBytes < UPLOAD_SHARE * memory.limitBytes;
    };
    try {
      const body = isTooLong ? undefined : await request.readBody(accepts);
      if (body !== undefined) return body;
    } finally {
      memory.release(request);
    }
    if (isTooLong) return errorReply(request, 413, limitExceeded("The body's size in bytes", 'bodyBytes', bodyBytes));
    return unavailableReply(request, memory.refuse());
  }

  private overloaded(request: HttpRequest): Reply {
    const max = this.parts.backend.limits.activeRequests;
    return unavailableReply(request, limitExceeded('The number of requests in progress', 'activeRequests', max));
  }
}

function replyForError(request: HttpRequest, error: unknown): Reply {
  if (!(error instanceof GatewayError)) throw error;
  const { code, retryAfter } = error.extensions;
  if (retryAfter) return errorReply(request, 429, error, { 'retry-after': String(retryAfter) });
  if (code !== 'UNAUTHENTICATED') return unavailableReply(request, error);
  return errorReply(request, 401, error, { 'www-authenticate': 'Bearer error="invalid_token"' });
}

function notLocal(request: HttpRequest): Reply {
  return errorReply(
    request,
    403,
    forbidden('This gateway has no "auth" in its config, so it answers only callers on its own machine.'),
  );
}

function otherOrigin(request: HttpRequest): Reply {
  return errorReply(request, 403, forbidden('Pages of this origin are not listed in cors.origins.'));
}

function shuttingDown(request: HttpRequest): Reply {
  return unavailableReply(
    request,
    new GatewayError('UPSTREAM_UNAVAILABLE', 'The gateway is shutting down. Try again.'),
  );
}
