import { Pool } from 'undici';
import { API_VERSION, type Operation } from '../../protocol/messages.js';
import { contentMd5, SIGNATURE_HEADERS, Signer } from '../../protocol/signature.js';
import { type Credentials, CredentialsCache } from './credentials.js';
import { Exchange, type ExchangeListener } from './exchange.js';
import type { Attempt, CallObserver, ClientOptions } from './options.js';
import { RetryPolicy } from './retry.js';

const DEFAULTS = { silenceMs: 10_000, connections: 256 };

/** One attempt of a call: a signed request, with everything needed to check and report its answer. */
export interface SentAttempt {
  number: number;
  exchange: Exchange;
  credentials: Credentials;
  signer: Signer;
  report: ReturnType<CallObserver>;
}

/** What the calls of one client share: sockets, credentials, the signing key and the retry budget. */
export class Channel {
  readonly retries: RetryPolicy;
  readonly credentials: CredentialsCache;
  readonly silenceMs: number;
  readonly connections: number;
  private readonly pool: Pool;
  // Attempts that get no response can occupy every socket, so the attempts sent in parallel with them use a second
  // pool.
  private readonly sparePool: Pool;
  /** The date of the latest answer that passed its checks, and `performance.now()` as it was read. */
  private lastAnswer: { date: string | undefined; at: number } = { date: undefined, at: 0 };
  private clock = { ms: 0, iso: '' };
  private signing: { secret: string; signDate: string; signer: Signer } | undefined;

  constructor(
    origin: string,
    private readonly options: ClientOptions,
  ) {
    this.retries = new RetryPolicy(options.maxAttempts);
    this.credentials = new CredentialsCache(options.credentials);
    this.silenceMs = options.silenceMs ?? DEFAULTS.silenceMs;
    this.connections = options.connections ?? DEFAULTS.connections;
    // Each call has a timer of its own, so undici's are off.
    const settings = { connections: this.connections, headersTimeout: 0, bodyTimeout: 0 };
    this.pool = new Pool(origin, settings);
    this.sparePool = new Pool(origin, settings);
  }

  /** Whether any attempt is waiting because every socket is in use. */
  get hasQueue(): boolean {
    return this.pool.stats.queued + this.sparePool.stats.queued > 0;
  }

  noteServiceDate(date: string | undefined): void {
    this.lastAnswer.date = date;
    this.lastAnswer.at = performance.now();
  }

  serviceTime(): number {
    const { date = '', at } = this.lastAnswer;
    return Math.floor(Date.parse(date) + (performance.now() - at)) || Date.now();
  }

  send(
    attempt: Attempt,
    body: Buffer,
    credentials: Credentials,
    listener: ExchangeListener,
    isSpare: boolean,
  ): SentAttempt {
    const { operation, number } = attempt;
    const { headers, signer } = this.sign(operation, body, credentials);
    const report = this.options.observe?.(attempt);
    const exchange = new Exchange(listener);
    (isSpare ? this.sparePool : this.pool).dispatch({ path: `/${operation}`, method: 'POST', headers, body }, exchange);
    return { number, exchange, credentials, signer, report };
  }

  async close(): Promise<void> {
    this.retries.close();
    await Promise.all([this.pool, this.sparePool].map((pool) => pool.destroyed || pool.close()));
  }

  private sign(
    operation: Operation,
    body: Buffer,
    credentials: Credentials,
  ): { headers: Record<string, string>; signer: Signer } {
    const { region } = this.options;
    const date = this.isoNow();
    const headers: Record<string, string> = {
      'x-ots-accesskeyid': credentials.accessKeyId,
      'x-ots-apiversion': API_VERSION,
      'x-ots-contentmd5': contentMd5(body),
      'x-ots-date': date,
      'x-ots-instancename': this.options.instanceName,
    };
    const signDate = region ? date.slice(0, 10).replaceAll('-', '') : '';
    if (region) {
      headers['x-ots-signdate'] = signDate;
      headers['x-ots-signregion'] = region;
    }
    if (credentials.sessionToken) headers['x-ots-ststoken'] = credentials.sessionToken;

    const secret = credentials.accessKeySecret;
    if (this.signing?.secret !== secret || this.signing.signDate !== signDate) {
      this.signing = { secret, signDate, signer: new Signer(secret, region ? { signDate, region } : undefined) };
    }
    const { signer } = this.signing;
    headers[SIGNATURE_HEADERS[signer.version]] = signer.signRequest(operation, headers);
    return { headers, signer };
  }

  // The timestamp is cached, because most calls of one request start in the same millisecond.
  private isoNow(): string {
    const ms = Date.now();
    if (ms !== this.clock.ms) this.clock = { ms, iso: new Date(ms).toISOString() };
    return this.clock.iso;
  }
}
