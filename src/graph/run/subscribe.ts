import { setTimeout as sleep } from 'node:timers/promises';
import { createSourceEventStream, type ExecutionResult, locatedError } from 'graphql';
import { backoffMs } from '../../client/transport/retry.js';
import { isMemoryRefusal } from '../../data/spending/memory.js';
import type { Work } from '../../data/spending/work.js';
import type { Viewer } from '../../data/viewer.js';
import { GatewayError } from '../../errors.js';
import type { Prepared } from '../plan/operation.js';
import { AnswerSize } from './answer-size.js';
import { CodedError, presentVariableErrors, toCodedError } from './errors.js';
import { EXECUTION, Execution } from './execution.js';
import type { OperationRequest } from './run.js';
import { execute, prepare, reportFailures } from './run.js';

/** The reason for which a subscription ends when it has not failed. */
class Completed extends Error {}

const DONE: IteratorResult<ExecutionResult> = { done: true, value: undefined };
// What an event takes beside its values. One write can wake thousands of subscribers, so even a small event takes turns.
const STEPS_PER_EVENT = 200;
// An event that finds no memory is tried for about 45 seconds. Clients that do not read are cut off well before that.
const MAX_TRIES = 60;

/** The results of a subscription, or the one result that refuses it. */
export type Subscribed = ExecutionResult | AsyncIterableIterator<ExecutionResult>;

/** A subscription lasts until its viewer is cancelled. If it ends by itself, it cancels the viewer. */
export async function subscribe(request: OperationRequest): Promise<Subscribed> {
  const { viewer } = request.session;
  let opened: ExecutionResult | Results | undefined;
  try {
    const prepared = prepare(request);
    // A source of the application's may never open, and must not hold up a shutdown.
    const cancelled = new Promise<ExecutionResult>((resolve) => viewer.onCancel(() => resolve(lastResult(viewer))));
    opened = 'executable' in prepared ? await Promise.race([open(request, prepared), cancelled]) : prepared;
    return opened;
  } finally {
    if (!(opened instanceof Results)) viewer.cancel(new Completed());
  }
}

async function open(request: OperationRequest, prepared: Prepared): Promise<ExecutionResult | Results> {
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
    if (Symbol.asyncIterator in source) return new Results(source[Symbol.asyncIterator](), request, prepared);
    const { errors = [] } = source;
    reportFailures(viewer.backend, errors);
    // Errors with no path are faults of the variables.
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

/** Executes each event when it is asked for. A generator would not do, since it cannot be ended while it waits. */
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
  ) {
    this.viewer = request.session.viewer;
    this.viewer.onCancel(() => {
      this.interrupt?.(undefined);
      this.endWork();
      // The subscription is over, whatever its source makes of that.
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
    }).then((result) => this.stepOf(result));
  }

  async return(): Promise<IteratorResult<ExecutionResult>> {
    this.isDone = true;
    this.viewer.cancel(new Completed());
    return DONE;
  }

  private stepOf(result: ExecutionResult | undefined): IteratorResult<ExecutionResult> {
    const { viewer } = this;
    this.interrupt = undefined;
    if (result && !viewer.cancellation) return { done: false, value: result };
    if (this.isDone || viewer.cancellation instanceof Completed) return DONE;
    this.isDone = true;
    const { cause } = viewer.cancellation ?? {};
    const isOurs = viewer.cancellation instanceof CodedError || viewer.cancellation instanceof GatewayError;
    if (isOurs && cause instanceof Error) viewer.backend.observer.onFailures?.([cause]);
    return { done: false, value: lastResult(viewer) };
  }

  private async executeNext(): Promise<ExecutionResult> {
    const event = await this.source.next();
    if (event.done) throw new Completed();
    return this.executeEvent(event.value);
  }

  private async executeEvent(event: unknown, tries = 1): Promise<ExecutionResult> {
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
    const waitsForMemory = isMemoryRefusal(work.refusal) && tries < MAX_TRIES;
    if (!newerEvent && !waitsForMemory) {
      // To go on after an event that was refused as a whole would hide a change.
      if (result.data === undefined) throw result.errors?.[0];
      return result;
    }
    this.endWork();
    if (waitsForMemory) await sleep(backoffMs(tries), undefined, { ref: false });
    return this.executeEvent(newerEvent ?? event, tries + 1);
  }

  private endWork(): void {
    if (this.work) this.viewer.endWork(this.work);
    this.work = undefined;
  }
}
