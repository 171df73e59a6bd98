import { createHash, type Hash } from 'node:crypto';
import type { Dispatcher } from 'undici';
import { contentMd5, type HeaderValues } from '../../protocol/signature.js';
import { TablestoreError } from './errors.js';
import type { CallOptions } from './options.js';

// A full BatchGetRow of large rows is the biggest answer that the service gives.
const MAX_ANSWER_BYTES = 256 * 1024 * 1024;
// This is shorter than any silence after which a call is sent again.
const PROGRESS_INTERVAL_MS = 250;
// Node fires a longer timer at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Clamps a delay to the range that Node's timers accept. */
export const timerMs = (ms: number): number => Math.max(1, Math.min(MAX_TIMER_MS, Math.ceil(ms)));

const REASONS_NOT_SENT: Readonly<Record<string, string>> = {
  UND_ERR_CLOSED: 'The client is closed.',
  UND_ERR_DESTROYED: 'The client is closed.',
  UND_ERR_INVALID_ARG: 'The instance name, region, AccessKey id or token has a character that no header can hold.',
};

export interface HttpResponse {
  status: number;
  headers: HeaderValues;
  body: Buffer;
  /** The MD5 of the body as it arrived, in base64. */
  md5: string;
}

export interface ExchangeListener {
  readonly operation: string;
  readonly options: CallOptions;
  /** The request has a socket, and is being written to it. */
  onSent(): void;
  /** Part of the answer has come. */
  onProgress(): void;
  /** The exchange has its `outcome`. */
  onEnded(): void;
}

/** One HTTP request and its whole answer, through undici's handler interface, which needs no streams. */
export class Exchange implements Dispatcher.DispatchHandler {
  outcome: HttpResponse | TablestoreError | undefined;
  /** False while the request waits for a socket: the service cannot have seen it. */
  sent = false;
  private controller: Dispatcher.DispatchController | undefined;
  private abandoned = false;
  private status = 0;
  private headers: HeaderValues = {};
  private readonly chunks: Buffer[] = [];
  private bytes = 0;
  /** An answer of several chunks is hashed as they arrive, because hashing a large one at once would stall other work. */
  private hash: Hash | undefined;
  private knowsLength = false;

  constructor(private readonly listener: ExchangeListener) {}

  /** Drops the connection, or keeps a request that is still waiting from being sent. */
  abandon(): void {
    this.abandoned = true;
    this.controller?.abort(new Error('The call was given up.'));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.abandoned) this.abandon();
    else {
      this.sent = true;
      this.listener.onSent();
    }
  }

  onResponseStart(controller: Dispatcher.DispatchController, status: number, headers: HeaderValues): void {
    this.status = status;
    this.headers = headers;
    const length = Number(headers['content-length']);
    this.knowsLength = length >= 0;
    if (this.knowsLength) this.admit(controller, length);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.chunks.length === 1) this.hash = createHash('md5').update(this.chunks[0] as Buffer);
    this.hash?.update(chunk);
    this.chunks.push(chunk);
    this.bytes += chunk.length;
    this.listener.onProgress();
    if (!this.knowsLength) this.admit(controller, chunk.length);
    if (this.bytes <= MAX_ANSWER_BYTES) return;
    this.fail('HttpError', 'The answer is larger than 256 MiB.');
    this.abandon();
  }

  onResponseEnd(): void {
    const body = this.chunks.length === 1 ? (this.chunks[0] as Buffer) : Buffer.concat(this.chunks, this.bytes);
    this.controller = undefined;
    this.outcome ??= {
      status: this.status,
      headers: this.headers,
      body,
      md5: this.hash?.digest('base64') ?? contentMd5(body),
    };
    this.listener.onEnded();
  }

  onResponseError(_: Dispatcher.DispatchController, cause: NodeJS.ErrnoException): void {
    this.controller = undefined;
    if (this.abandoned) return;
    const code = cause.code ?? cause.name;
    this.fail('NetworkError', REASONS_NOT_SENT[code] ?? `The connection failed (${code}).`, cause);
  }

  /** Asks the `admit` option before reading the answer into memory. While it waits, the answer stays in the socket. */
  private admit(controller: Dispatcher.DispatchController, bytes: number): void {
    const waiting = this.listener.options.admit?.(bytes);
    if (!waiting) return;
    controller.pause();
    // The service has answered, so this wait must not count as its silence.
    const progress = setInterval(() => this.listener.onProgress(), PROGRESS_INTERVAL_MS);
    void waiting.then(() => {
      clearInterval(progress);
      if (!controller.aborted) controller.resume();
    });
  }

  private fail(code: string, message: string, cause?: unknown): void {
    this.outcome = new TablestoreError(code, message, { operation: this.listener.operation, cause, sent: this.sent });
    this.listener.onEnded();
  }
}
