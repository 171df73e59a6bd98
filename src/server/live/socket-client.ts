import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import type { Memory } from '../../data/spending/memory.js';
import type { Viewer } from '../../data/viewer.js';
import { GatewayError } from '../../errors.js';
import { Delivery } from '../http/delivery.js';
import { clientAddressOf, HttpRequest, type RequestSource } from '../http/request.js';

// Above either limit, the gateway stops reading the client's messages, because each message would take more memory.
const MAX_UNSENT_BYTES = 8 * 1024 * 1024;
const MAX_PREPARING = 16;

/** One WebSocket connection and its subscriptions. */
export class SocketClient {
  /** True from a ping until its pong. */
  awaitsPong = false;
  private preparing = 0;
  /** Keyed by the payload of each `subscribe` message, because a client can reuse an id. */
  private readonly viewers = new Map<object, Viewer>();

  /** @param request Is replaced by a request with the client's token when `connection_init` arrives. */
  constructor(
    readonly socket: WebSocket,
    readonly req: IncomingMessage,
    public request: SocketRequest,
    private readonly memory: Memory,
  ) {
    req.socket.on('drain', () => this.applyBackpressure());
    socket.on('message', () => this.applyBackpressure()).on('ping', () => this.applyBackpressure());
    socket.on('pong', () => (this.awaitsPong = false));
    socket.once('close', () => {
      for (const payload of this.viewers.keys()) this.end(payload);
    });
  }

  get isIdle(): boolean {
    return this.viewers.size === 0 && this.preparing === 0;
  }

  /** Resolves when the operating system has accepted the data, so a subscription sends only one event at a time. */
  async send(data: string): Promise<void> {
    const { socket } = this;
    const sending = new Promise((resolve) => socket.send(data, resolve));
    const delivery = socket.bufferedAmount > 0 ? new Delivery(this.memory, () => socket.terminate()) : undefined;
    delivery?.hold(data.length);
    delivery?.watchClient();
    await sending;
    delivery?.end();
    this.applyBackpressure();
  }

  async whilePreparing<Result>(prepare: () => Promise<Result>): Promise<Result> {
    this.preparing++;
    try {
      return await prepare();
    } finally {
      this.preparing--;
      this.applyBackpressure();
    }
  }

  /** The viewer is cancelled by `end`, or with the socket. */
  begin(payload: object, viewer: Viewer): void {
    this.viewers.set(payload, viewer);
    if (this.socket.readyState === this.socket.CLOSED) this.end(payload);
  }

  end(payload: object): void {
    this.viewers.get(payload)?.cancel(new GatewayError('UPSTREAM_UNAVAILABLE', 'The subscription is over.'));
    this.viewers.delete(payload);
  }

  private applyBackpressure(): void {
    const { socket } = this;
    if (socket.bufferedAmount > MAX_UNSENT_BYTES || this.preparing >= MAX_PREPARING) socket.pause();
    else if (socket.isPaused) socket.resume();
  }
}

function authorizationIn(params: unknown): string | undefined {
  const entries = typeof params === 'object' ? Object.entries(params ?? {}) : [];
  const [, value] = entries.find(([name]) => name.toLowerCase() === 'authorization') ?? [];
  return typeof value === 'string' ? value : undefined;
}

/** The request that opened a WebSocket, with the token that its client sent afterwards. */
export class SocketRequest extends HttpRequest {
  private readonly headers: Record<string, string>;

  constructor(
    override readonly req: IncomingMessage,
    private readonly source: RequestSource,
    connectionParams?: Readonly<Record<string, unknown>>,
  ) {
    super('GET', req.url ?? '/', clientAddressOf(req.socket));
    const authorization = authorizationIn(connectionParams) ?? authorizationIn(connectionParams?.headers);
    const own = req.headers as Record<string, string>;
    this.headers = authorization === undefined ? own : { ...own, authorization };
  }

  header(name: string): string | undefined {
    return this.headers[name];
  }

  override get isSocket(): boolean {
    return true;
  }

  async readBody(): Promise<string> {
    return '';
  }

  toRequest(): Request {
    return new this.source.Request(`http://localhost${this.target}`, { headers: this.headers });
  }
}
