import { type Context, createContext, Script } from 'node:vm';
import { invalid } from '../errors.js';

const BUDGET_MS = 1000;
let sandbox: { context: Context; script: Script } | undefined;

/** The time that one call may spend on filters with a regex, which can backtrack for ever. */
export class RegexBudget {
  private remainingMs = BUDGET_MS;

  /** Only a script's timeout can interrupt a running regex. It starts a thread, so `work` should cover many rows. */
  spend<Result>(work: () => Result): Result {
    sandbox ??= { context: createContext(), script: new Script('work()') };
    const { context, script } = sandbox;
    const startedAt = performance.now();
    try {
      context.work = work;
      if (this.remainingMs > 0) return script.runInContext(context, { timeout: Math.ceil(this.remainingMs) });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      context.work = undefined;
      this.remainingMs -= performance.now() - startedAt;
    }
    throw invalid(`The filter's regex ran for more than ${BUDGET_MS} ms. Use one that backtracks less.`);
  }
}
