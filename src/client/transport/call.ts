import { encodeMessage, type Operation, type RequestOf } from '../../protocol/messages.js';
import type { Channel, SentAttempt } from './channel.js';
import type { Credentials } from './credentials.js';
import { TablestoreError } from './errors.js';
import { type ExchangeListener, timerMs } from './exchange.js';
import type { CallOptions } from './options.js';
import { capacityUnitsOf, failedEveryRow, openResponse, type Received, requestIdOf } from './response.js';
import { isRepeatable } from './retry.js';

/**
 * One call, from its first attempt to its answer or its deadline. An attempt with no response may be lost or only slow,
 * so it stays open. A read then sends another attempt and takes the first answer. A write only waits.
 */
export class Call<O extends Operation> implements ExchangeListener {
  private readonly open: SentAttempt[] = [];
  private table: string | undefined;
  /**
   * The state of the next attempt: due now, waiting for a backoff or for credentials, or undefined if none is planned.
   */
  private next: 'due' | 'waiting' | undefined = 'due';
  private pause: AbortController | undefined;
  private fetched: Credentials | undefined;
  private hasRenewedCredentials = false;
  /** Why the call has not succeeded so far. */
  private failure: TablestoreError | undefined;
  private silenceMs: number;
  private lastActivityAt = 0;
  private timer: NodeJS.Timeout | undefined;
  private isLate = false;
  private resume: (() => void) | undefined;

  constructor(
    private readonly channel: Channel,
    readonly operation: O,
    readonly options: CallOptions,
    private readonly deadline: number,
    private attempt: number,
    private readonly retries = true,
  ) {
    this.silenceMs = isRepeatable(operation) ? channel.silenceMs : Infinity;
  }

  async run(request: RequestOf<O>): Promise<Received<O>> {
    const { signal } = this.options;
    const body = encodeMessage(`${this.operation}Request`, request);
    this.table = tableOf(request);
    const onAbort = (): void => this.onEnded();
    signal?.addEventListener('abort', onAbort);
    this.watch(this.silenceMs);
    try {
      for (;;) {
        const ended = this.takeEnded();
        const response = ended && this.receive(ended);
        if (response) return response;
        if (ended) continue;
        if (signal?.aborted) throw this.cancellation(signal.reason);
        // A write sent this late could be applied although its caller was told that it timed out.
        if (this.isLate || Date.now() >= this.deadline) throw this.lateFailure();
        if (this.next === 'due') this.send(body);
        else if (this.next === undefined && this.open.length === 0) throw this.failure;
        else await new Promise<void>((resolve) => (this.resume = resolve));
      }
    } finally {
      clearTimeout(this.timer);
      signal?.removeEventListener('abort', onAbort);
      this.pause?.abort();
      for (const { exchange, report } of this.open) {
        exchange.abandon();
        report?.({
          requestId: undefined,
          capacityUnits: 0,
          error: signal?.aborted ? (signal.reason as Error) : this.timeout(),
        });
      }
    }
  }

  /** Wakes `run`, so that it checks the state of the call again. */
  onEnded(): void {
    this.resume?.();
  }

  onSent(): void {
    if (this.options.meter) this.options.meter.calls++;
    this.onProgress();
  }

  onProgress(): void {
    this.lastActivityAt = Date.now();
  }

  private send(body: Buffer): void {
    const credentials = this.fetched ?? this.channel.credentials.get(Date.now());
    this.fetched = undefined;
    this.next = undefined;
    if (credentials instanceof Promise) this.sendWith(credentials);
    else {
      const attempt = { operation: this.operation, table: this.table, number: ++this.attempt };
      this.onProgress();
      this.open.push(this.channel.send(attempt, body, credentials, this, this.open.length > 0));
    }
  }

  private takeEnded(): SentAttempt | undefined {
    const at = this.open.findIndex(hasEnded);
    if (at < 0) return undefined;
    const ended = this.open[at];
    this.open.copyWithin(at, at + 1).pop();
    return ended;
  }

  /** Returns the response of a successful attempt. After a failed attempt, schedules the next attempt or throws. */
  private receive({ exchange, number, credentials, signer, report }: SentAttempt): Received<O> | undefined {
    const answer = exchange.outcome as NonNullable<typeof exchange.outcome>;
    let response: Received<O>;
    try {
      if (answer instanceof TablestoreError) throw answer;
      response = openResponse(this.operation, answer, signer, credentials.accessKeyId) as Received<O>;
      response.requestId = requestIdOf(answer);
      this.channel.noteServiceDate(answer.headers['x-ots-date']?.toString());
    } catch (error) {
      report?.({ requestId: (error as TablestoreError).requestId, capacityUnits: 0, error: error as Error });
      if (!(error instanceof TablestoreError)) throw error;
      this.recover(error, credentials);
      return undefined;
    }
    const capacityUnits = capacityUnitsOf(response);
    const { meter } = this.options;
    if (meter) meter.capacityUnits += capacityUnits;
    if (meter?.writeCapacityUnits !== undefined) meter.writeCapacityUnits += capacityUnitsOf(response, true);
    // If the answer came after a retry was sent or planned, the service is slow. That earns no retry tokens, because
    // more retries would slow it further.
    const wasSlow = number < this.attempt || (this.next !== undefined && this.failure === undefined);
    if (!wasSlow && !failedEveryRow(response)) this.channel.retries.succeeded(this.table, number);
    report?.({ requestId: response.requestId, capacityUnits, error: undefined });
    return response;
  }

  private recover(error: TablestoreError, credentials: Credentials): void {
    this.failure = error;
    if (error.credentialsRefused && !this.hasRenewedCredentials) {
      this.hasRenewedCredentials = true;
      const renewed = this.channel.credentials.renew(credentials, Date.now());
      if (renewed) this.sendWith(renewed);
      else throw error;
    } else if (error.transient && this.retries) this.retryAfter(error);
    // The service would give the other open attempts the same answer.
    else if (error.status !== undefined) throw error;
  }

  private retryAfter(error: TablestoreError): void {
    if (this.next !== undefined) return;
    this.next = 'waiting';
    this.pause = new AbortController();
    const { signal } = this.pause;
    this.channel.retries.pauseAfter(error, this.attempt, { table: this.table, deadline: this.deadline, signal }).then(
      (mayRetry) => signal.aborted || this.setNext(mayRetry ? 'due' : undefined),
      // Only this call aborts the pause, when it has no more use for it.
      () => undefined,
    );
  }

  private sendWith(pending: Promise<Credentials>): void {
    const { failure } = this;
    const providerFailure = (cause: unknown): TablestoreError =>
      this.error('CredentialsError', 'The credentials provider failed.', cause);
    this.pause?.abort();
    this.next = 'waiting';
    this.failure = providerFailure(new Error('The provider did not answer in time.'));
    pending.then(
      (credentials) => {
        this.failure = failure;
        this.fetched = credentials;
        this.setNext('due');
      },
      (cause: unknown) => {
        this.failure = providerFailure(cause);
        this.setNext(undefined);
      },
    );
  }

  private setNext(next: 'due' | undefined): void {
    this.next = next;
    this.resume?.();
  }

  /** One timer checks both the deadline and how long the service has been silent. */
  private watch(ms: number): void {
    const leftMs = this.deadline - Date.now();
    this.timer = setTimeout(
      () => {
        this.isLate = leftMs <= ms;
        if (this.isLate) this.resume?.();
        else this.checkSilence();
      },
      timerMs(Math.min(ms, leftMs)),
    );
  }

  private checkSilence(): void {
    const latest = this.open.at(-1);
    // Waiting for one of the client's own sockets says nothing about the service.
    const isListening = latest !== undefined && (latest.exchange.sent || !this.channel.hasQueue);
    const quietMs = isListening && this.next === undefined ? Date.now() - this.lastActivityAt : 0;
    if (quietMs >= this.silenceMs) {
      this.silenceMs *= 2;
      this.retryAfter(this.timeout());
      this.watch(this.silenceMs);
    } else this.watch(this.silenceMs - quietMs);
  }

  /**
   * The error at the deadline. An earlier error from the service says more than a timeout does. But while a write is
   * still open its outcome is unknown, so the timeout is reported.
   */
  private lateFailure(): TablestoreError {
    const { failure } = this;
    const explains = this.open.length === 0 || (isRepeatable(this.operation) && failure?.status !== undefined);
    return failure && explains ? failure : this.timeout();
  }

  private cancellation(reason: unknown): unknown {
    return isRepeatable(this.operation) ? reason : this.error('Cancelled', 'The write was cancelled.', reason);
  }

  private timeout(): TablestoreError {
    return this.error('Timeout', 'No answer came in time.');
  }

  private error(code: string, message: string, cause?: unknown): TablestoreError {
    const sent = this.open.some(({ exchange }) => exchange.sent);
    return new TablestoreError(code, message, { operation: this.operation, cause, sent });
  }
}

const hasEnded = ({ exchange }: SentAttempt): boolean => exchange.outcome !== undefined;

function tableOf(request: object): string | undefined {
  const { tableName, tables } = request as { tableName?: string; tables?: readonly { tableName: string }[] };
  return tableName ?? tables?.[0]?.tableName;
}
