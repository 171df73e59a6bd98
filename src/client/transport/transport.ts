import type { Operation, RequestOf } from '../../protocol/messages.js';
import { Call } from './call.js';
import { Channel } from './channel.js';
import type { TablestoreError } from './errors.js';
import { type CallOptions, type ClientOptions, originOfEndpoint } from './options.js';
import type { Received } from './response.js';

const DEFAULT_TIMEOUT_MS = 30_000;

/** Makes signed, checked and retried calls to one instance. Requests and responses are protocol messages. */
export class Transport {
  readonly origin: string;
  readonly instanceName: string;
  private readonly channel: Channel;

  constructor(private readonly options: ClientOptions) {
    this.origin = originOfEndpoint(options.endpoint);
    this.instanceName = options.instanceName;
    this.channel = new Channel(this.origin, options);
  }

  /** The most sockets that calls can use. */
  get connections(): number {
    return this.channel.connections;
  }

  deadlineOf(options: CallOptions): number {
    return options.deadline ?? Date.now() + (this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  }

  /**
   * The service's time in epoch milliseconds, late by the latency of its last answer. The local time until it has
   * answered.
   */
  serviceTime(): number {
    return this.channel.serviceTime();
  }

  /** The options for several calls that share one deadline. */
  withDeadline(options: CallOptions): CallOptions {
    return { signal: options.signal, deadline: this.deadlineOf(options), meter: options.meter, admit: options.admit };
  }

  /** @param earlierTries How often the rows of this batch have failed already. */
  call<O extends Operation>(
    operation: O,
    request: RequestOf<O>,
    options: CallOptions = {},
    earlierTries = 0,
  ): Promise<Received<O>> {
    return new Call(this.channel, operation, options, this.deadlineOf(options), earlierTries).run(request);
  }

  /** A call that leaves its retries to the caller. */
  tryOnce<O extends Operation>(
    operation: O,
    request: RequestOf<O>,
    options: CallOptions,
    earlierTries: number,
  ): Promise<Received<O>> {
    return new Call(this.channel, operation, options, this.deadlineOf(options), earlierTries, false).run(request);
  }

  /** Waits until a `tryOnce`, or the failed rows of a batch, may be tried again. False if they may not. */
  pauseForRetry(error: TablestoreError, attempt: number, table: string, options: CallOptions): Promise<boolean> {
    const { signal } = options;
    return this.channel.retries.pauseAfter(error, attempt, { table, deadline: this.deadlineOf(options), signal });
  }

  /** Lets the calls in flight finish, then closes the sockets. */
  close(): Promise<void> {
    return this.channel.close();
  }
}
