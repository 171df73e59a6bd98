import { countBefore, type Position } from '../../protocol/key-order.js';
import type { Run } from '../range/run.js';

interface Entry<Value> {
  readonly run: Run;
  readonly value: Value;
}

/**
 * Finds the runs that contain a position. Each run is indexed by the common prefix of its bounds, because every
 * position in the run begins with that prefix.
 */
export class RunIndex<Value> {
  private readonly byPrefixLength = new Map<number, Map<Position, Set<Entry<Value>>>>();

  /** Returns a function that removes the run again. */
  add(run: Run, value: Value): () => void {
    let length = 0;
    while (length < run.from.length && run.from[length] === run.until[length]) length++;
    const prefix = run.from.slice(0, length);
    const byPrefix = this.byPrefixLength.get(length) ?? new Map<Position, Set<Entry<Value>>>();
    const entries = byPrefix.get(prefix) ?? new Set();
    const entry = { run, value };
    this.byPrefixLength.set(length, byPrefix.set(prefix, entries.add(entry)));
    return () => {
      if (entries.delete(entry) && entries.size === 0) byPrefix.delete(prefix);
      if (this.byPrefixLength.get(length)?.size === 0) this.byPrefixLength.delete(length);
    };
  }

  *valuesAt(position: Position): Generator<Value> {
    for (const [length, byPrefix] of this.byPrefixLength) {
      for (const { run, value } of byPrefix.get(position.slice(0, length)) ?? []) if (holds(run, position)) yield value;
    }
  }
}

/** `runs` must be in ascending order, and must not overlap. */
export function someRunHolds(runs: readonly Run[], position: Position): boolean {
  const run = runs[countBefore(runs, ({ from }) => from <= position) - 1];
  return run !== undefined && holds(run, position);
}

const holds = ({ from, until }: Run, position: Position): boolean => from <= position && position < until;
