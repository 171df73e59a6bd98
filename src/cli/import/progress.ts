const TICK_MS = 2000;

/** Passes every notice on, but a count only now and then, so that a small import shows none. */
export class Progress {
  private lastTickAt = Date.now();

  constructor(readonly notice: (message: string) => void) {}

  tick(message: string): void {
    if (Date.now() - this.lastTickAt < TICK_MS) return;
    this.lastTickAt = Date.now();
    this.notice(`${message}…`);
  }
}
