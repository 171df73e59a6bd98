import { setImmediate } from 'node:timers';

/** A step is about the time that the executor takes for one value of an answer, so a turn lasts about 10 ms. */
export const STEPS_PER_TURN = 25_000;

interface Waiter {
  readonly steps: number;
  readonly resume: () => void;
}

/**
 * Shares the CPU among long pieces of work, so that sockets and timers are served between them. It counts the steps
 * that work announces. A clock could not do this, because work that is let through together has not yet taken any time.
 */
export class Scheduler {
  /** The steps that were let through in this turn of the event loop. */
  private steps = 0;
  /** The waiting work of each caller. The caller who comes first in the map is served next. */
  private readonly queues = new Map<object, Waiter[]>();
  private isTurnDue = false;

  /** Undefined if the steps may run now. Otherwise the promise resolves when it is the caller's turn. */
  request(caller: object, steps: number): Promise<void> | undefined {
    this.planNextTurn();
    if (this.queues.size === 0 && this.steps + steps <= STEPS_PER_TURN) {
      this.steps += steps;
      return undefined;
    }
    const queue = this.queues.get(caller) ?? [];
    this.queues.set(caller, queue);
    return new Promise((resume) => queue.push({ steps, resume }));
  }

  private planNextTurn(): void {
    if (!this.isTurnDue) setImmediate(this.startTurn);
    this.isTurnDue = true;
  }

  private readonly startTurn = (): void => {
    this.isTurnDue = false;
    this.steps = 0;
    // A caller with more work goes to the end of the map, where this loop meets it again.
    for (const [caller, queue] of this.queues) {
      const { steps, resume } = queue.shift() as Waiter;
      this.queues.delete(caller);
      if (queue.length > 0) this.queues.set(caller, queue);
      this.steps += steps;
      resume();
      if (this.steps >= STEPS_PER_TURN) break;
    }
    if (this.steps > 0) this.planNextTurn();
  };
}
