import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import {
  type ExecutionArgs,
  type ExecutionResult,
  type FormattedExecutionResult,
  type GraphQLError,
  type GraphQLSchema,
  parse,
} from 'graphql';
import { CloseCode, GRAPHQL_TRANSPORT_WS_PROTOCOL, handleProtocols, makeServer, type Server } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Limits } from '../../config/settings.js';
import { onReady } from '../../data/maybe-promise.js';
import { GatewayError, limitExceeded } from '../../errors.js';
import { CodedError } from '../../graph/run/errors.js';
import type { Subscribed } from '../../graph/run/subscribe.js';
import type { Endpoint } from '../http/endpoint.js';
import type { HttpSession } from '../http/operations.js';
import type { CorsPolicy } from '../http/origins.js';
import { formatError, formatResult, type Reply, unavailableReply } from '../http/reply.js';
import type { Router } from '../http/router.js';
import type { Logger } from '../telemetry/logger.js';
import { logException } from '../telemetry/logger.js';
import { SocketClient, SocketRequest } from './socket-client.js';

// Proxies drop a connection that is silent for long. A client that sends no pong between two of these pings is dropped.
const PING_MS = 12_000;
const CONNECTION_INIT_MS = 10_000;
const CLOSE_GRACE_MS = 1000;
const GOING_AWAY = 1001;
const TRY_AGAIN_LATER = 1013;
// The subprotocol of subscriptions-transport-ws. Despite its name, it is not the one that the package graphql-ws speaks.
const OLD_PROTOCOL = 'graphql-ws';
const USE_NEW_PROTOCOL = `Use the subprotocol ${GRAPHQL_TRANSPORT_WS_PROTOCOL}. The old ${OLD_PROTOCOL} is not served.`;

// graphql-ws wants a document, only to learn that the operation is a subscription.
const ANY_SUBSCRIPTION = parse('subscription { __typename }');

export interface SocketParts {
  readonly router: Router;
  readonly cors: CorsPolicy;
  readonly endpoint: Endpoint;
  readonly schema: GraphQLSchema;
  readonly limits: Limits;
  readonly logger: Logger;
}

/** Serves subscriptions over `graphql-transport-ws`, with the same checks as HTTP requests. */
export class WebSockets {
  private readonly sockets: WebSocketServer;
  private readonly server: Server<SocketClient>;
  private readonly clients = new Set<SocketClient>();
  private readonly pings: NodeJS.Timeout = setInterval(() => this.ping(), PING_MS).unref();

  private hasLoggedOldProtocol = false;

  constructor(private readonly parts: SocketParts) {
    this.sockets = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: parts.limits.bodyBytes,
      // A client is told why it is refused only if its handshake succeeds, and that needs a subprotocol that it offered.
      handleProtocols: (offered) => handleProtocols(offered) || (offered.has(OLD_PROTOCOL) && OLD_PROTOCOL),
    });
    this.server = makeServer<Record<string, unknown>, SocketClient>({
      connectionInitWaitTimeout: CONNECTION_INIT_MS,
      onConnect: ({ extra, connectionParams }) => this.accept(extra, connectionParams),
      onSubscribe: ({ extra: client }, _, payload) => client.whilePreparing(() => this.prepare(client, payload)),
      onComplete: ({ extra: client }, _, payload) => client.end(payload),
      subscribe: ({ rootValue }) => inEnvelopes(rootValue as Subscribed),
      onNext: (_, __, ___, ____, next) => takeResult(next as Envelope),
      onError: (_, __, ___, errors) => errors.map(formatError),
    });
  }

  upgrade(req: IncomingMessage, stream: Duplex, head: Buffer): void {
    const { router, cors, limits } = this.parts;
    const request = new SocketRequest(req, this.parts.endpoint);
    // Browsers send cookies here whatever CORS would say.
    if (cors.refusesCookies(request)) delete req.headers.cookie;
    const tooMany = (): Reply =>
      unavailableReply(request, limitExceeded('The number of WebSockets', 'subscriptions', limits.subscriptions));
    const refusal = router.refusalOfSocket(request) ?? (this.makeRoom() ? undefined : tooMany());
    if (refusal) refuse(stream, refusal);
    else
      this.sockets.handleUpgrade(req, stream, head, (socket) =>
        this.serve(new SocketClient(socket, req, request, router.memory)),
      );
  }

  /** Clients of graphql-ws connect again after this code, and subscribe again. */
  close(reason: string): void {
    clearInterval(this.pings);
    this.sockets.close();
    for (const { socket } of this.clients) {
      socket.close(GOING_AWAY, reason);
      setTimeout(() => socket.terminate(), CLOSE_GRACE_MS).unref();
    }
  }

  /**
   * Closes an idle socket if the limit is reached. Sockets need no token, so idle ones must not keep other clients out.
   */
  private makeRoom(): boolean {
    if (this.clients.size < this.parts.limits.subscriptions) return true;
    for (const client of this.clients) {
      if (!client.isIdle) continue;
      client.socket.terminate();
      return this.clients.delete(client);
    }
    return false;
  }

  private serve(client: SocketClient): void {
    const { socket } = client;
    this.clients.add(client);
    const fail = (error: unknown): void => {
      logException(this.parts.logger, error, 'A WebSocket failed');
      socket.close(CloseCode.InternalServerError, 'Unexpected error.');
    };
    if (socket.protocol === OLD_PROTOCOL) this.refuseOldProtocol(socket);
    const onClose = this.server.opened(
      {
        protocol: socket.protocol,
        send: (data) => client.send(data),
        close: (code, reason) => socket.close(code, reason),
        onMessage: (receive) => socket.on('message', (data) => receive(String(data)).catch(fail)),
      },
      client,
    );
    // After a client error, such as a message that is too long, ws itself closes the socket with the right code.
    socket.on('error', () => undefined);
    socket.once('close', (code, reason) => {
      this.clients.delete(client);
      onClose(code, String(reason)).catch(fail);
    });
  }

  private refuseOldProtocol(socket: WebSocket): void {
    socket.close(CloseCode.SubprotocolNotAcceptable, USE_NEW_PROTOCOL);
    if (!this.hasLoggedOldProtocol) this.parts.logger.warn({}, `A WebSocket client was refused. ${USE_NEW_PROTOCOL}`);
    this.hasLoggedOldProtocol = true;
  }

  private ping(): void {
    for (const client of this.clients) {
      if (client.hasAnswered) client.ping();
      else client.socket.terminate();
      client.hasAnswered = false;
    }
  }

  private async accept(
    client: SocketClient,
    connectionParams: Readonly<Record<string, unknown>> | undefined,
  ): Promise<boolean> {
    client.request = new SocketRequest(client.req, this.parts.endpoint, connectionParams);
    try {
      await this.parts.router.identify(client.request);
      return true;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      if (error.extensions.code !== 'UNAUTHENTICATED')
        client.socket.close(TRY_AGAIN_LATER, 'The caller could not be identified');
      return false;
    }
  }

  /** Starts a subscription, and gives its results to graphql-ws as the root value, or gives the errors that refuse it. */
  private async prepare(client: SocketClient, payload: object): Promise<ExecutionArgs | readonly GraphQLError[]> {
    const { router, endpoint, schema } = this.parts;
    let session: HttpSession | undefined;
    try {
      session = await router.socketSession(client.request);
      client.begin(payload, session.viewer);
      const results = await (await endpoint.yoga()).answerMessage(session, payload);
      // A valid subscription that is refused ends with a result, as it does over SSE. Clients show its errors to the app.
      if (Symbol.asyncIterator in results || !results.errors || session.isSubscription)
        return { schema, document: ANY_SUBSCRIPTION, rootValue: results };
      client.end(payload);
      return results.errors;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      return [new CodedError(error)];
    } finally {
      session?.viewer.endWork(session.size.work);
    }
  }
}

/** graphql-ws keeps each value until the next one comes. So a result travels in an envelope, which is then emptied. */
interface Envelope extends ExecutionResult {
  result?: ExecutionResult;
}

function inEnvelopes(results: Subscribed): Envelope | AsyncIterableIterator<Envelope> {
  if (!(Symbol.asyncIterator in results)) return { result: results };
  const nextEnvelope = () => results.next().then(({ done, value }) => ({ done, value: { result: value } }));
  const envelopes: AsyncIterableIterator<Envelope> = {
    [Symbol.asyncIterator]: () => envelopes,
    next: () => new Promise<void>((wake) => onReady(results, wake)).then(nextEnvelope),
    return: async () => (await results.return?.()) as IteratorResult<Envelope>,
  };
  return envelopes;
}

function takeResult(envelope: Envelope): FormattedExecutionResult {
  const { result } = envelope;
  envelope.result = undefined;
  return formatResult(result as ExecutionResult);
}

function refuse(stream: Duplex, { status, headers, body }: Reply): void {
  const all = { ...headers, connection: 'close', 'content-length': Buffer.byteLength(body) };
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    ...Object.entries(all).map(([name, value]) => `${name}: ${value}`),
  ];
  stream.on('error', () => undefined).end(`${lines.join('\r\n')}\r\n\r\n${body}`, () => stream.destroy());
}
