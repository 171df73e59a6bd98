import { setTimeout as sleep } from 'node:timers/promises';
import { createSourceEventStream, type ExecutionResult, locatedError } from 'graphql';
import { backoffMs } from '../../client/transport/retry.js';
import { Subscriber } from '../../data/live/subscriber.js';
import { isMemoryRefusal } from '../../data/spending/memory.js';
import { BYTES_PER_STEP, type Work } from '../../data/spending/work.js';
import type { Viewer } from '../../data/viewer.js';
import { GatewayError } from '../../errors.js';
import type { Prepared } from '../plan/operation.js';
import { AnswerSize } from './answer-size.js';
import { CodedError, presentVariableErrors, toCodedError } from './errors.js';
import { EXECUTION, Execution } from './execution.js';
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
  const { viewer } = request.session;
  let opened: ExecutionResult | Results | undefined;
  try {
    const prepared = prepare(request);
    // An application's event source may never open, and that must not delay a shutdown.
    const cancelled = new Promise<ExecutionResult>((resolve) => viewer.onCancel(() => resolve(lastResult(viewer))));
    opened = 'executable' in prepared ? await Promise.race([open(request, prepared, finish), cancelled]) : prepared;
    return opened;
  } finally {
    if (!(opened instanceof Results)) viewer.cancel(new Completed());
  }
}

async function open(request: OperationRequest, prepared: Prepared, finish: Finish): Promise<ExecutionResult | Results> {
  const { context, variables, session } = request;
  const { viewer, size, seesSchema } = session;
  const { plan } = prepared.executable;
  context[EXECUTION] = new Execution(viewer, size, prepared.executable);
  try {
    const source = await createSourceEventStream({
      schema: plan.schema,
      document: plan.document,
      operationName: plan.operation.name?.value,
      variableValues: variables,
      contextValue: context,
      hideSuggestions: !seesSchema,
    });
    if (Symbol.asyncIterator in source) return new Results(source[Symbol.asyncIterator](), request, prepared, finish);
    const { errors = [] } = source;
    reportFailures(viewer.backend, errors);
    // Errors without a path are about the variables.
    return {
      errors: errors.some(({ path }) => path) ? errors : presentVariableErrors(errors, plan, variables, seesSchema),
    };
  } finally {
    context[EXECUTION] = undefined;
  }
}

function lastResult({ cancellation }: Viewer): ExecutionResult {
  return { errors: [locatedError(toCodedError(cancellation), undefined)] };
}

/**
 * Executes each event when the client asks for it. This is not a generator, because a waiting generator cannot be
 * ended.
 */
class Results implements AsyncIterableIterator<ExecutionResult> {
  private readonly viewer: Viewer;
  private isDone = false;
  private interrupt: ((result: undefined) => void) | undefined;
  /** The work of the latest event. It holds the event's memory until the client asks for the next one. */
  private work: Work | undefined;

  constructor(
    private readonly source: AsyncIterator<unknown>,
    private readonly request: OperationRequest,
    private readonly prepared: Prepared,
    private readonly finish: Finish,
  ) {
    this.viewer = request.session.viewer;
    this.viewer.onCancel(() => {
      this.interrupt?.(undefined);
      this.endWork();
      // The subscription is over, so an error from closing its source is ignored.
      (async () => source.return?.())().catch(() => undefined);
    });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  // Every subscriber waits here, and an async function that waits takes more memory than a callback.
  next(): Promise<IteratorResult<ExecutionResult>> {
    const { viewer } = this;
    this.endWork();
    return new Promise<ExecutionResult | undefined>((resolve) => {
      if (viewer.cancellation) return resolve(undefined);
      this.interrupt = resolve;
      this.executeNext().then(resolve, (error) =>
        viewer.cancel(error instanceof Error ? error : new Error(String(error))),
      );
    }).then((result) => this.toIteratorResult(result));
  }

  async return(): Promise<IteratorResult<ExecutionResult>> {
    this.isDone = true;
    this.viewer.cancel(new Completed());
    return DONE;
  }

  private toIteratorResult(result: ExecutionResult | undefined): IteratorResult<ExecutionResult> {
    const { viewer } = this;
    this.interrupt = undefined;
    if (result && !viewer.cancellation) return { done: false, value: this.finish(result) };
    if (this.isDone || viewer.cancellation instanceof Completed) return DONE;
    this.isDone = true;
    const { cause } = viewer.cancellation ?? {};
    const isGatewayError = viewer.cancellation instanceof CodedError || viewer.cancellation instanceof GatewayError;
    if (isGatewayError && cause instanceof Error) viewer.backend.observer.onFailures?.([cause]);
    return { done: false, value: this.finish(lastResult(viewer)) };
  }

  private async executeNext(): Promise<ExecutionResult> {
    const event = await this.source.next();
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
    const result = await execute(request, this.prepared, new AnswerSize(work), event);
    const newerEvent = context[EXECUTION]?.newerEvent;
    context[EXECUTION] = undefined;
    if (work.isOutOfAllowance && this.source instanceof Subscriber) {
      // The event may lack rows, so the client is told to query again instead.
      this.endWork();
      this.source.missed();
      return this.executeNext();
    }
    const waitsForMemory = isMemoryRefusal(work.refusal) && attempt < MAX_ATTEMPTS;
    if (!newerEvent && !waitsForMemory) {
      // If a whole event is refused, the subscription ends. Continuing would hide a change from the client.
      if (result.data === undefined) throw result.errors?.[0];
      // The event is written as JSON next.
      await work.pause(work.heldBytes / BYTES_PER_STEP);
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
