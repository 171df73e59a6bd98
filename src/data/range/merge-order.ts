import { type KeyStep, stepsOf } from '../../catalog/key-fields.js';
import type { KeyColumn, Placeholder } from '../../catalog/model.js';
import {
  AFTER,
  type Position,
  partOf,
  splitPosition,
  TABLE_END,
  TABLE_START,
  valueOfPart,
} from '../../protocol/key-order.js';
import { bytesOf } from '../keys/neighbours.js';
import { clampRuns, type Run } from './run.js';

/** A position in two: the values that the query fixes, and the rest of the key, by which runs are merged. */
interface Split {
  readonly head: Position;
  /** Whole parts, without AFTER. */
  readonly tail: Position;
  readonly isWholeKey: boolean;
  readonly after: '' | typeof AFTER;
}

/**
 * The order of a merge: by the tail of the key, and then by its head. A row's merged position is `tail + head`, so
 * one such position says how far every run has been read. A bound with no head lies at that tail in all the runs.
 */
export class MergeOrder {
  /** The key column in which the tail begins. */
  private readonly column: number;
  /** If the head ends within that column: the placeholders of its template that the head has. */
  private readonly placeholders: Placeholder[];

  private constructor(
    private readonly key: readonly KeyColumn[],
    /** How many of the key's steps the head has. */
    readonly depth: number,
  ) {
    const steps = stepsOf(key);
    this.column = (steps[depth] as KeyStep).at;
    this.placeholders = steps.slice(0, depth).flatMap((step) => (step.at === this.column && step.placeholder) || []);
  }

  /** Undefined if the head is nothing or everything, since that is key order. */
  static of(key: readonly KeyColumn[], depth: number): MergeOrder | undefined {
    return depth > 0 && depth < stepsOf(key).length ? new MergeOrder(key, depth) : undefined;
  }

  /** A row's position or a bound, from key order. */
  toMerged(position: Position): Position {
    const { head, tail, isWholeKey, after } = this.split(position);
    return tail + (isWholeKey ? head : '') + after;
  }

  /** The bound in key order from which `toMerged` makes one that parts the rows of `runs` just as this does. */
  toKeyOrder(bound: Position, runs: readonly Run[]): Position {
    const { head, tail, after } = this.splitMerged(bound);
    return this.join(head || this.headOf(runs.at(after ? -1 : 0) as Run), tail, after);
  }

  /** The parts of `runs` that lie within merged bounds. */
  clamp(runs: readonly Run[], bounds: Partial<Run>): Run[] {
    const [from, until] = [bounds.from, bounds.until].map((bound) =>
      bound === undefined ? bound : this.splitMerged(bound),
    );
    return runs.flatMap((run) => {
      const head = this.headOf(run);
      const within = (bound: Split | undefined): Position | undefined =>
        bound && this.join(head, bound.tail, !bound.head ? bound.after : head < bound.head + bound.after ? AFTER : '');
      return clampRuns([run], { from: within(from), until: within(until) });
    });
  }

  /** The tightest merged bound that has all of a run's rows ahead of it. */
  startOf(run: Run, ascending: boolean): Position {
    const { head, tail, isWholeKey, after } = this.split(ascending ? run.from : run.until);
    // A run that ends within a derived column ends at the next text, which has another head.
    if (head !== this.headOf(run)) return TABLE_END;
    const startsAtRow = isWholeKey && ascending === (after === '');
    return tail + (startsAtRow ? head : '') + after;
  }

  private headOf(run: Run): Position {
    return this.split(run.from).head;
  }

  private split(position: Position): Split {
    const { parts, after } = splitPosition(position);
    const isWholeKey = parts.length === this.key.length;
    const tail = parts.splice(this.column);
    const [shared] = tail;
    if (shared !== undefined && this.placeholders.length > 0) {
      // The column becomes two strings. Without its terminator, the first is how the column's part begins.
      const own = partOf(this.headText(Buffer.from(bytesOf(valueOfPart(shared) as string)).toString()));
      parts.push(own);
      tail[0] = shared.charAt(0) + (shared.startsWith(own.slice(0, -1)) ? shared.slice(own.length - 1) : '\0');
    }
    return { head: parts.join(''), tail: tail.join(''), isWholeKey, after: after ? AFTER : '' };
  }

  private headText(text: string): string {
    let end = this.key[this.column]?.template?.start.length ?? 0;
    for (const { width, following } of this.placeholders) {
      const textEnd = width ? end + width : text.indexOf(following, end);
      end = textEnd < 0 ? text.length : textEnd + following.length;
    }
    return text.slice(0, end);
  }

  private splitMerged(bound: Position): Split {
    const { parts, after } = splitPosition(bound);
    const head = parts.splice(this.key.length - this.column).join('');
    return { head, tail: parts.join(''), isWholeKey: head !== '', after: after ? AFTER : '' };
  }

  private join(head: Position, tail: Position, after: Split['after']): Position {
    if (tail === '') return after ? TABLE_END : TABLE_START;
    return (this.placeholders.length > 0 ? head.slice(0, -1) + tail.slice(1) : head + tail) + after;
  }
}
