import { type ChildProcess, type ForkOptions, fork } from 'node:child_process';
import { once } from 'node:events';

const KEPT_ERROR_CHARACTERS = 4000;

/** The Node program of every measured process. The load and the upstream stay on the Node that runs the benchmark. */
export const SERVER_NODE = process.env.SERVER_NODE || process.execPath;

/** A Node process that answers commands over IPC, one at a time. */
export class Child {
  /** Rejects, with what the process wrote to stderr, once it has ended. */
  private readonly ended: Promise<never>;
  private readonly process: ChildProcess;

  constructor(file: URL, args: string[], options: ForkOptions) {
    this.process = fork(file, args, { execArgv: [], stdio: ['ignore', 'ignore', 'pipe', 'ipc'], ...options });
    let errors = '';
    this.process.stderr?.on('data', (text) => {
      errors = `${errors}${text}`.slice(-KEPT_ERROR_CHARACTERS);
    });
    this.ended = once(this.process, 'close').then(() => Promise.reject(new Error(`${file} ended.\n${errors}`)));
    this.ended.catch(() => undefined);
  }

  whileAlive<T>(work: Promise<T>): Promise<T> {
    return Promise.race([work, this.ended]);
  }

  async nextResult<T>(): Promise<T> {
    const [{ result }] = await this.whileAlive(once(this.process, 'message'));
    return result;
  }

  ask<T>(command: string, argument?: unknown): Promise<T> {
    this.process.send({ command, argument });
    return this.nextResult();
  }

  async stop(): Promise<void> {
    this.process.kill('SIGKILL');
    await this.ended.catch(() => undefined);
  }
}
