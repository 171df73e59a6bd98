import { setTimeout as sleep } from 'node:timers/promises';
import { createSourceEventStream, type ExecutionResult, locatedError } from 'graphql';
import { backoffMs } from '../../client/transport/retry.js';
import { Subscriber } from '../../data/live/subscriber.js';
import { type IdleIterator, onReady } from '../../data/maybe-promise.js';
import { isMemoryRefusal } from '../../data/spending/memory.js';
import { BYTES_PER_STEP, type Work } from '../../data/spending/work.js';
import type { Viewer } from '../../data/viewer.js';
import { GatewayError } from '../../errors.js';
import type { Prepared } from '../plan/operation.js';
import { AnswerSize } from './answer-size.js';
import { CodedError, presentVariableErrors, toCodedError } from './errors.js';
import { EXECUTION, Execution, SESSION, type Session } from './execution.js';
import type { OperationRequest } from './run.js';
import { execute, prepare, reportFailures } from './run.js';

/** The cancellation reason of a subscription that ends normally. */
class Completed extends Error {}

const DONE: IteratorResult<ExecutionResult> = { done: true, value: undefined };
// The fixed cost of an event. One write can wake thousands of subscribers, so even small events go through the
// scheduler.
const STEPS_PER_EVENT = 200;
// While memory is short, an event is retried for about 45 seconds. Stalled clients are disconnected well before that.
const MAX_ATTEMPTS = 60;

/** The results of a subscription, or the one result that refuses it. */
export type Subscribed = ExecutionResult | AsyncIterableIterator<ExecutionResult>;

type Finish = (result: ExecutionResult) => ExecutionResult;

/**
 * A subscription lasts until its viewer is cancelled. If it ends by itself, it cancels the viewer. Each of its results
 * passes through `finish`.
 */
export async function subscribe(request: OperationRequest, finish: Finish): Promise<Subscribed> {
  const { operation, variables, context, session } = request;
  let opened: Subscribed | undefined;
  try {
    const prepared = prepare(request);
    if (!('executable' in prepared)) return prepared;
    opened = await new Subscription({ operation, variables, context }, prepared, finish).open(session.size);
    return opened;
  } finally {
    if (!(opened instanceof Subscription)) session.viewer.cancel(new Completed());
  }
}

/**
 * Executes each event when the client asks for it. This is not a generator, because a waiting generator cannot be
 * ended.
 */
class Subscription implements AsyncIterableIterator<ExecutionResult>, IdleIterator<ExecutionResult> {
  private readonly viewer: Viewer;
  private source: AsyncIterator<unknown> | undefined = undefined;
  private isDone = false;
  private interrupt: (() => void) | undefined = undefined;
  /** The work of the latest event. It holds the event's memory until the client is ready for the next one. */
  private work: Work | undefined = undefined;

  constructor(
    private readonly request: Omit<OperationRequest, 'session'>,
    private readonly prepared: Prepared,
    private readonly finish: Finish,
  ) {
    this.viewer = (request.context[SESSION] as Session).viewer;
    this.viewer.onCancel(() => this.close());
  }

  async open(size: AnswerSize): Promise<Subscribed> {
    // An application's event source may never open, and that must not delay a shutdown.
    return (await this.unlessCancelled(() => this.openSource(size))) ?? this.lastResult();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  onReady(wake: () => void): void {
    this.endWork();
    onReady(this.source instanceof Subscriber ? this.source : undefined, wake);
  }

  async next(): Promise<IteratorResult<ExecutionResult>> {
    const { viewer } = this;
    this.endWork();
    const result = await this.unlessCancelled(() => this.executeNext()).catch((error) =>
      viewer.cancel(error instanceof Error ? error : new Error(String(error))),
    );
    const { cancellation } = viewer;
    if (!cancellation) return { done: false, value: this.finish(result as ExecutionResult) };
    if (this.isDone || cancellation instanceof Completed) return DONE;
    this.isDone = true;
    const isGatewayError = cancellation instanceof CodedError || cancellation instanceof GatewayError;
    if (isGatewayError && cancellation.cause instanceof Error)
      viewer.backend.observer.onFailures?.([cancellation.cause]);
    return { done: false, value: this.finish(this.lastResult()) };
  }

  async return(): Promise<IteratorResult<ExecutionResult>> {
    this.isDone = true;
    this.viewer.cancel(new Completed());
    return DONE;
  }

  private close(): void {
    this.interrupt?.();
    this.endWork();
    // The subscription is over, so an error from closing its source is ignored.
    (async () => this.source?.return?.())().catch(() => undefined);
  }

  /** Gives undefined as soon as the viewer is cancelled. */
  private unlessCancelled<Result>(start: () => Promise<Result>): Promise<Result | undefined> {
    return new Promise<Result | undefined>((resolve, reject) => {
      this.interrupt = resolve as () => void;
      if (this.viewer.cancellation) resolve(undefined);
      else start().then(resolve, reject);
    }).finally(() => (this.interrupt = undefined));
  }

  private lastResult(): ExecutionResult {
    return { errors: [locatedError(toCodedError(this.viewer.cancellation), undefined)] };
  }

  private async openSource(size: AnswerSize): Promise<Subscribed> {
    const { context, variables } = this.request;
    const { viewer, seesSchema } = context[SESSION] as Session;
    const { executable } = this.prepared;
    const { plan } = executable;
    context[EXECUTION] = new Execution(viewer, size, executable);
    const source = await createSourceEventStream({
      schema: plan.schema,
      document: plan.document,
      operationName: plan.operation.name?.value,
      variableValues: variables,
      contextValue: context,
      hideSuggestions: !seesSchema,
    }).finally(() => (context[EXECUTION] = undefined));
    if (Symbol.asyncIterator in source) {
      this.source = source[Symbol.asyncIterator]();
      if (viewer.cancellation) this.close();
      return this;
    }
    const { errors = [] } = source;
    reportFailures(viewer.backend, errors);
    // Errors without a path are about the variables.
    return {
      errors: errors.some(({ path }) => path) ? errors : presentVariableErrors(errors, plan, variables, seesSchema),
    };
  }

  private async executeNext(): Promise<ExecutionResult> {
    const event = await (this.source as AsyncIterator<unknown>).next();
    if (event.done) throw new Completed();
    return this.executeEvent(event.value);
  }

  private async executeEvent(event: unknown, attempt = 1): Promise<ExecutionResult> {
    const { viewer, request } = this;
    const { context } = request;
    const turn = viewer.backend.scheduler.request(viewer.account, STEPS_PER_EVENT);
    if (turn) await turn;
    viewer.throwIfCancelled();
    viewer.refresh();
    context.claims = viewer.caller.claims;
    const work = viewer.startWork({ isSubscriber: true });
    this.work = work;
    const size = new AnswerSize(work);
    const result = await execute(request, this.prepared, size, event);
    const newerEvent = context[EXECUTION]?.newerEvent;
    context[EXECUTION] = undefined;
    if (work.isOutOfAllowance && this.source instanceof Subscriber) {
      // The event may lack rows, so the client is told to query again instead.
      this.endWork();
      this.source.missed();
      return this.executeNext();
    }
    // A delivery cannot refuse an event, so its memory is reserved here. Otherwise many large events would together pass
    // the limit, and leave no room for small requests.
    const reserved = { heldBytes: size.textBytes };
    work.hold(reserved.heldBytes);
    const waitsForMemory = isMemoryRefusal(work.refusal) && attempt < MAX_ATTEMPTS;
    if (!newerEvent && !waitsForMemory) {
      // If a whole event is refused, the subscription ends. Continuing would hide a change from the client.
      if (result.data === undefined || isMemoryRefusal(work.refusal)) throw result.errors?.[0] ?? work.refusal;
      // The event is written as JSON next.
      await work.pause((work.heldBytes - reserved.heldBytes) / BYTES_PER_STEP);
      work.giveBack(reserved);
      return result;
    }
    this.endWork();
    if (waitsForMemory) await sleep(backoffMs(attempt), undefined, { ref: false });
    return this.executeEvent(newerEvent ?? event, attempt + 1);
  }

  private endWork(): void {
    if (this.work) this.viewer.endWork(this.work);
    this.work = undefined;
  }
}
