import type { MaybePromise } from '../../data/maybe-promise.js';
import type { Viewer } from '../../data/viewer.js';
import { badInput, limitExceeded } from '../../errors.js';
import type { Operation } from '../../graph/plan/operation.js';
import { PlannedSize } from '../../graph/plan/size.js';
import { Usage } from '../../graph/run/answer-size.js';
import type { SharedLimits } from '../../graph/run/run.js';
import { refusal } from './reply.js';

/** One operation's place in a batch. */
export interface BatchPlace extends SharedLimits {
  /** To be awaited once the operation's kind is known, before it executes. */
  waitForTurn(kind: Operation['kind']): MaybePromise<unknown>;
}

/**
 * The operations of a JSON array, under one request's limits. Queries that follow each other run together.
 * A mutation runs alone, after all that stand before it.
 */
export class Batch {
  private readonly planned: PlannedSize = new PlannedSize();
  private readonly usage: Usage;
  private nextMayStart: Promise<void> | undefined;
  private allEnded: Promise<unknown> | undefined;

  /** Throws the refusal if there are no operations, or too many. */
  constructor(
    private readonly viewer: Viewer,
    operations: number,
  ) {
    const { batch } = viewer.backend.limits;
    if (operations === 0) throw refusal(badInput('A batch needs at least one operation.'), { status: 400 });
    if (operations > batch) throw refusal(limitExceeded(`A batch of ${operations} operations`, 'batch', batch));
    this.usage = new Usage(viewer.startWork());
  }

  /** To be called for each operation, in order. `answer` takes it from its parameters to its result. */
  add(answer: (place: BatchPlace) => MaybePromise<void>): Promise<void> {
    const { planned, usage, nextMayStart: mayStart, allEnded: earlierEnded } = this;
    let startNext: () => void;
    this.nextMayStart = new Promise((resolve) => {
      startNext = resolve;
    });
    const start = async (): Promise<void> => {
      await mayStart;
      // Parsing and validating many documents would otherwise be one long step.
      await this.viewer.backend.turns.wait();
      await answer({ planned, usage, waitForTurn: (kind) => (kind === 'mutation' ? earlierEnded : startNext()) });
    };
    const ended = start().finally(() => startNext());
    this.allEnded = Promise.allSettled([earlierEnded, ended]);
    return ended;
  }

  end(): void {
    this.viewer.endWork(this.usage.work);
  }
}
