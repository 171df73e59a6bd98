import { setImmediate } from 'node:timers';
import type { Row } from '../rows/row.js';

const LONG_TURN_MS = 20;
// Reading the clock costs more than testing a small row.
const BYTES_PER_STEP = 16_384;

/** Keeps the heavy steps of many requests from all running in one turn of the event loop. */
export class Turns {
  private startedAt: number | undefined;
  private readonly endTurn = (): void => {
    this.startedAt = undefined;
  };
  // A long turn is followed by an idle one, or the first waiter would run before any timer or socket is served.
  private readonly afterTurn = (): void => void (this.isLong() ? setImmediate(this.endTurn) : this.endTurn());

  /** To be awaited before a step that may be heavy. Undefined if this turn still has time for it. */
  wait(): Promise<void> | undefined {
    return this.isLong() ? this.next() : undefined;
  }

  /** Resolves in a later turn that has time left. */
  next(): Promise<void> {
    return new Promise((resolve) => this.resumeLater(resolve));
  }

  /** Visits rows in steps, over as many turns as that takes. */
  async forEach(rows: readonly Row[], visit: (row: Row) => void): Promise<void> {
    for (let at = 0; at < rows.length; ) {
      if (this.isLong()) await this.next();
      for (let bytes = 0; at < rows.length && bytes < BYTES_PER_STEP; at++) {
        const row = rows[at] as Row;
        bytes += row.size;
        visit(row);
      }
    }
  }

  async filter(rows: readonly Row[], test: (row: Row) => boolean): Promise<Row[]> {
    const matches: Row[] = [];
    await this.forEach(rows, (row) => {
      if (test(row)) matches.push(row);
    });
    return matches;
  }

  // Each waiter has an immediate of its own, so that it sees the time that those before it took.
  private resumeLater(resume: () => void): void {
    setImmediate(() => (this.isLong() ? this.resumeLater(resume) : resume()));
  }

  private isLong(): boolean {
    const now = performance.now();
    if (this.startedAt !== undefined) return now - this.startedAt >= LONG_TURN_MS;
    this.startedAt = now;
    setImmediate(this.afterTurn);
    return false;
  }
}
