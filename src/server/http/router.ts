import type { Claims } from '../../data/access/grants.js';
import type { Backend } from '../../data/backend.js';
import type { Memory } from '../../data/spending/memory.js';
import { Viewer } from '../../data/viewer.js';
import { forbidden, GatewayError, limitExceeded } from '../../errors.js';
import { type DevPage, renderGraphiqlPage } from '../graphiql/page.js';
import type { Metrics } from '../telemetry/metrics.js';
import type { Identify } from './callers.js';
import type { Endpoint } from './endpoint.js';
import { type CorsPolicy, isLocalRequest } from './origins.js';
import type { CallerAllowance, RateLimit } from './rate-limit.js';
import { errorReply, type HttpAnswer, privateCacheControl, type Reply, textReply, unavailableReply } from './reply.js';
import type { HttpRequest } from './request.js';
import { isJsonPost } from './request.js';
import type { Session } from './session.js';
import { Uploads } from './uploads.js';

export const GRAPHQL_PATH = '/graphql';

export interface RouterParts {
  readonly graphqlPath: string;
  readonly backend: Backend;
  readonly cors: CorsPolicy;
  /** True while nobody has chosen who may read. */
  readonly isLocalOnly: boolean;
  readonly isDevelopment: boolean;
  /** Undefined means on for callers on this machine, if `isLocalOnly` or `isDevelopment`. */
  readonly graphiql: boolean | undefined;
  readonly introspection: boolean | undefined;
  readonly identify: Identify | undefined;
  readonly devPage: DevPage | undefined;
  readonly rateLimit: RateLimit | undefined;
  readonly metrics: Metrics | undefined;
  readonly endpoint: Endpoint;
}

/** Everything that is decided before a request is read as GraphQL, cheapest refusal first. */
export class Router {
  private activeRequests = 0;
  private onIdle: (() => void) | undefined;
  private drained: Promise<void> | undefined;
  private graphiqlPage: Promise<Reply> | undefined;
  private readonly uploads: Uploads;
  readonly memory: Memory;

  constructor(private readonly parts: RouterParts) {
    this.uploads = new Uploads(parts.backend.limits);
    this.memory = parts.backend.memory;
  }

  /** The headers to set last. `headerOf` gives those that the answer has so far, as from a plugin. */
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
      if (devPage && path === `${graphqlPath}/status`) return textReply(200, JSON.stringify(devPage.status()));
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

  /** The same checks for a request to open a WebSocket. Undefined if it passes them. */
  refusalOfSocket(request: HttpRequest): Reply | undefined {
    const { graphqlPath, cors, isLocalOnly } = this.parts;
    if (isLocalOnly && !this.isDeveloper(request)) return notLocal(request);
    if (![graphqlPath, `${graphqlPath}/`].includes(request.target.split('?', 1)[0] as string))
      return textReply(404, `The API is at ${graphqlPath}.`);
    if (cors.refusesSocket(request)) return otherOrigin(request);
    return this.drained && shuttingDown(request);
  }

  refusesCookies(request: HttpRequest): boolean {
    return this.parts.cors.refusesCookies(request);
  }

  async identify(request: HttpRequest): Promise<Claims | undefined> {
    return this.parts.identify?.(request);
  }

  /** Who sent one subscription over a WebSocket. Its token is checked again, since it may have expired meanwhile. */
  async socketSession(request: HttpRequest): Promise<Session> {
    const { backend, rateLimit, introspection } = this.parts;
    const claims = await this.identify(request);
    await backend.turns.wait();
    const allowance = rateLimit?.allowanceOf(request, claims);
    if (allowance?.isSpent) throw overRate(allowance);
    const viewer = new Viewer(backend, { claims, allowance, request: () => request.toRequest() });
    return { request, viewer, seesSchema: introspection ?? this.isDeveloper(request), mayWrite: false };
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
    const { cors, backend, identify, rateLimit, endpoint } = this.parts;
    const { limits } = backend;
    if (cors.refuses(request)) return otherOrigin(request);
    if (this.activeRequests >= limits.activeRequests) return this.overloaded(request);

    const body = request.method === 'GET' || request.method === 'HEAD' ? undefined : await this.uploads.read(request);
    if (typeof body === 'object') return body;
    let claims: Claims | undefined;
    try {
      if (identify) claims = await identify(request);
    } catch (error) {
      return turnedAway(request, error);
    }
    request.isSignedIn = claims !== undefined;

    // Waiting for an upload or for signing keys takes no place among the active requests, or it could keep everyone out.
    if (this.activeRequests >= limits.activeRequests) return this.overloaded(request);
    if (this.drained) return shuttingDown(request);

    this.activeRequests++;
    try {
      const waiting = backend.turns.wait();
      if (waiting) await waiting;
      const allowance = rateLimit?.allowanceOf(request, claims);
      if (allowance?.isSpent) return overRateReply(request, allowance);

      const viewer = new Viewer(backend, { claims, allowance, request: () => request.toRequest() });
      request.onDisconnect = () =>
        viewer.cancel(new GatewayError('UPSTREAM_UNAVAILABLE', 'The client went away, so its reads were cancelled.'));
      if (request.isDisconnected) request.onDisconnect();
      return await endpoint.answer(request, body, { request, viewer, seesSchema, mayWrite: isJsonPost(request) });
    } catch (error) {
      return turnedAway(request, error);
    } finally {
      if (--this.activeRequests === 0) this.onIdle?.();
    }
  }

  private overloaded(request: HttpRequest): Reply {
    const error = limitExceeded(
      'The number of requests in progress',
      'activeRequests',
      this.parts.backend.limits.activeRequests,
    );
    return unavailableReply(request, error);
  }
}

function turnedAway(request: HttpRequest, error: unknown): Reply {
  if (!(error instanceof GatewayError)) throw error;
  if (error.extensions.code !== 'UNAUTHENTICATED') return unavailableReply(request, error);
  return errorReply(request, 401, error, { 'www-authenticate': 'Bearer error="invalid_token"' });
}

function overRate({ perMinute, secondsUntilRefilled: retryAfter }: CallerAllowance): GatewayError {
  return limitExceeded('Your use of capacity units', 'capacityUnitsPerMinute', perMinute, { retryAfter });
}

function overRateReply(request: HttpRequest, allowance: CallerAllowance): Reply {
  return errorReply(request, 429, overRate(allowance), { 'retry-after': String(allowance.secondsUntilRefilled) });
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
