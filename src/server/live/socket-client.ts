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
// A ping waits behind all the data that was sent before it, which can be megabytes. So a ping also follows every so many
// bytes, and the pongs show that a slow client is still reading.
const BYTES_PER_PING = 64 * 1024;

/** One WebSocket connection and its subscriptions. */
export class SocketClient {
  /** False from a timed ping until the next pong. */
  hasAnswered = true;
  private pingsSent = 0;
  private pingsAnswered = 0;
  private bytesSincePing = 0;
  private readonly deliveries = new Set<Delivery>();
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
    const pauseIfFull = (): void => void (this.isFull && socket.pause());
    req.socket.on('drain', () => this.resumeUnlessFull());
    socket.on('message', pauseIfFull).on('ping', pauseIfFull);
    socket.on('pong', (data) => this.onPong(Number(data)));
    socket.once('close', () => {
      for (const payload of this.viewers.keys()) this.end(payload);
    });
  }

  get isIdle(): boolean {
    return this.viewers.size === 0 && this.preparing === 0;
  }

  /** Resolves when the operating system has accepted the data, so a subscription sends only one event at a time. */
  async send(data: string): Promise<void> {
    const { socket, deliveries } = this;
    const sending = new Promise((resolve) => this.sendInFragments(Buffer.from(data), resolve));
    if (socket.bufferedAmount === 0) return void (await sending);
    const delivery = new Delivery(this.memory, () => socket.terminate());
    delivery.hold(data.length);
    delivery.watchClient();
    deliveries.add(delivery);
    await sending;
    deliveries.delete(delivery);
    delivery.end();
    this.resumeUnlessFull();
  }

  ping(): void {
    this.bytesSincePing = 0;
    this.socket.ping(String(++this.pingsSent));
  }

  async whilePreparing<Result>(prepare: () => Promise<Result>): Promise<Result> {
    if (++this.preparing >= MAX_PREPARING) this.socket.pause();
    try {
      return await prepare();
    } finally {
      this.preparing--;
      this.resumeUnlessFull();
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

  private sendInFragments(bytes: Buffer, onSent: (error?: Error) => void): void {
    for (let at = 0; at < bytes.length; at += BYTES_PER_PING) {
      const fragment = bytes.subarray(at, at + BYTES_PER_PING);
      const fin = at + BYTES_PER_PING >= bytes.length;
      this.socket.send(fragment, { binary: false, fin }, fin ? onSent : undefined);
      this.bytesSincePing += fragment.length;
      if (this.bytesSincePing >= BYTES_PER_PING) this.ping();
    }
  }

  /** A client may also send pongs of its own accord, and those do not show that it reads. */
  private onPong(ping: number): void {
    this.hasAnswered = true;
    if (!(ping > this.pingsAnswered && ping <= this.pingsSent)) return;
    this.pingsAnswered = ping;
    for (const delivery of this.deliveries) delivery.noteProgress();
  }

  private get isFull(): boolean {
    return this.socket.bufferedAmount > MAX_UNSENT_BYTES || this.preparing >= MAX_PREPARING;
  }

  private resumeUnlessFull(): void {
    if (this.socket.isPaused && !this.isFull) this.socket.resume();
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
