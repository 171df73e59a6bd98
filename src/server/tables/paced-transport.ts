import { setTimeout as sleep } from 'node:timers/promises';
import type { CallOptions, ClientOptions } from '../../client/transport/options.js';
import type { Received } from '../../client/transport/response.js';
import { Transport } from '../../client/transport/transport.js';
import type { Operation, RequestOf } from '../../protocol/messages.js';

/** Sends one call at a time, and pauses after each answer, so that it never makes more than `callsPerSecond`. */
export class PacedTransport extends Transport {
  private last: Promise<unknown> | undefined;
  private readonly pauseMs: number;

  constructor(options: ClientOptions, callsPerSecond: number) {
    super(options);
    this.pauseMs = 1000 / callsPerSecond;
  }

  override call<O extends Operation>(operation: O, request: RequestOf<O>, options?: CallOptions): Promise<Received<O>> {
    const turn = this.last?.then(() => (this.pauseMs > 0 ? sleep(this.pauseMs) : undefined)) ?? Promise.resolve();
    const answer = turn.then(() => super.call(operation, request, options));
    this.last = answer.catch(() => undefined);
    return answer;
  }
}
