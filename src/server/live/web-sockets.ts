import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type ExecutionArgs, type GraphQLError, type GraphQLFormattedError, type GraphQLSchema, parse } from 'graphql';
import { CloseCode, handleProtocols, makeServer, type Server } from 'graphql-ws';
import { WebSocketServer } from 'ws';
import type { Limits } from '../../config/settings.js';
import { GatewayError, limitExceeded } from '../../errors.js';
import { CodedError } from '../../graph/run/errors.js';
import type { Subscribed } from '../../graph/run/subscribe.js';
import type { Endpoint } from '../http/endpoint.js';
import type { HttpSession } from '../http/operations.js';
import { type Reply, unavailableReply } from '../http/reply.js';
import type { Router } from '../http/router.js';
import type { Logger } from '../telemetry/logger.js';
import { logException } from '../telemetry/logger.js';
import { Peer, SocketRequest } from './peer.js';

// Proxies drop a connection that is silent for long. A client that has not answered one ping by the next is dropped.
const PING_MS = 12_000;
const CONNECTION_INIT_MS = 10_000;
const CLOSE_GRACE_MS = 1000;
const GOING_AWAY = 1001;
const TRY_AGAIN_LATER = 1013;

// graphql-ws wants a document, only to learn that the operation is a subscription.
const ANY_SUBSCRIPTION = parse('subscription { __typename }');

export interface SocketParts {
  readonly router: Router;
  readonly endpoint: Endpoint;
  readonly schema: GraphQLSchema;
  readonly limits: Limits;
  readonly logger: Logger;
}

/** Subscriptions over `graphql-transport-ws`, under the router's own checks. */
export class WebSockets {
  private readonly sockets: WebSocketServer;
  private readonly server: Server<Peer>;
  private readonly peers = new Set<Peer>();
  private readonly pings: NodeJS.Timeout = setInterval(() => this.ping(), PING_MS).unref();

  constructor(private readonly parts: SocketParts) {
    this.sockets = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: parts.limits.bodyBytes,
      handleProtocols,
    });
    this.server = makeServer<Record<string, unknown>, Peer>({
      connectionInitWaitTimeout: CONNECTION_INIT_MS,
      onConnect: ({ extra, connectionParams }) => this.accept(extra, connectionParams),
      onSubscribe: ({ extra: peer }, _, payload) => peer.whilePreparing(() => this.prepare(peer, payload)),
      onComplete: ({ extra: peer }, _, payload) => peer.end(payload),
      subscribe: ({ rootValue }) => rootValue as Subscribed,
      onNext: (_, __, ___, ____, result) => result.errors && { ...result, errors: result.errors.map(format) },
      onError: (_, __, ___, errors) => errors.map(format),
    });
  }

  upgrade(req: IncomingMessage, stream: Duplex, head: Buffer): void {
    const { router, limits } = this.parts;
    const request = this.requestOf(req);
    // Browsers send cookies here whatever CORS would say.
    if (router.refusesCookies(request)) delete req.headers.cookie;
    const tooMany = (): Reply =>
      unavailableReply(request, limitExceeded('The number of WebSockets', 'subscriptions', limits.subscriptions));
    const refusal = router.refusalOfSocket(request) ?? (this.makeRoom() ? undefined : tooMany());
    if (refusal) refuse(stream, refusal);
    else
      this.sockets.handleUpgrade(req, stream, head, (socket) =>
        this.serve(new Peer(socket, req, request, router.memory)),
      );
  }

  /** Clients of graphql-ws connect again after this code, and subscribe again. */
  close(): void {
    clearInterval(this.pings);
    this.sockets.close();
    for (const { socket } of this.peers) {
      socket.close(GOING_AWAY, 'The gateway is shutting down');
      setTimeout(() => socket.terminate(), CLOSE_GRACE_MS).unref();
    }
  }

  private requestOf(req: IncomingMessage, connectionParams?: Readonly<Record<string, unknown>>): SocketRequest {
    return new SocketRequest(req, this.parts.endpoint, connectionParams);
  }

  /** A socket needs no token, so those with no subscription must not be able to keep everyone else out. */
  private makeRoom(): boolean {
    if (this.peers.size < this.parts.limits.subscriptions) return true;
    for (const peer of this.peers) {
      if (!peer.isIdle) continue;
      peer.socket.terminate();
      return this.peers.delete(peer);
    }
    return false;
  }

  private serve(peer: Peer): void {
    const { socket } = peer;
    this.peers.add(peer);
    const fail = (error: unknown): void => {
      logException(this.parts.logger, error, 'A WebSocket failed');
      socket.close(CloseCode.InternalServerError, 'Unexpected error.');
    };
    const onClose = this.server.opened(
      {
        protocol: socket.protocol,
        send: (data) => peer.send(data),
        close: (code, reason) => socket.close(code, reason),
        onMessage: (receive) => socket.on('message', (data) => receive(String(data)).catch(fail)),
      },
      peer,
    );
    // After a fault of the client's, such as a message that is too long, ws closes the socket with the right code.
    socket.on('error', () => undefined);
    socket.once('close', (code, reason) => {
      this.peers.delete(peer);
      onClose(code, String(reason)).catch(fail);
    });
  }

  private ping(): void {
    for (const peer of this.peers) {
      if (peer.isSilent) peer.socket.terminate();
      else peer.socket.ping();
      peer.isSilent = true;
    }
  }

  private async accept(peer: Peer, connectionParams: Readonly<Record<string, unknown>> | undefined): Promise<boolean> {
    peer.request = this.requestOf(peer.req, connectionParams);
    try {
      await this.parts.router.identify(peer.request);
      return true;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      if (error.extensions.code !== 'UNAUTHENTICATED')
        peer.socket.close(TRY_AGAIN_LATER, 'The caller could not be identified');
      return false;
    }
  }

  /** Starts a subscription, and gives its results to graphql-ws as the root value, or gives the errors that refuse it. */
  private async prepare(peer: Peer, payload: object): Promise<ExecutionArgs | readonly GraphQLError[]> {
    const { router, endpoint, schema } = this.parts;
    let session: HttpSession | undefined;
    try {
      session = await router.socketSession(peer.request);
      peer.begin(payload, session.viewer);
      const results = await (await endpoint.yoga()).answerMessage(session, payload);
      if (Symbol.asyncIterator in results || !results.errors)
        return { schema, document: ANY_SUBSCRIPTION, rootValue: results };
      peer.end(payload);
      return results.errors;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      return [new CodedError(error)];
    } finally {
      session?.viewer.endWork(session.size.work);
    }
  }
}

/** Yoga's own extensions say how to answer over HTTP. */
function format(error: GraphQLError): GraphQLFormattedError {
  const { http: _, unexpected: __, ...extensions } = error.extensions;
  return { ...error.toJSON(), extensions };
}

function refuse(stream: Duplex, { status, headers, body }: Reply): void {
  const all = { ...headers, connection: 'close', 'content-length': Buffer.byteLength(body) };
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    ...Object.entries(all).map(([name, value]) => `${name}: ${value}`),
  ];
  stream.on('error', () => undefined).end(`${lines.join('\r\n')}\r\n\r\n${body}`, () => stream.destroy());
}
