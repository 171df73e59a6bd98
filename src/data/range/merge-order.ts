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

/** A position split into a head, which has the values that the query fixes, and a tail, by which runs are merged. */
interface Split {
  readonly head: Position;
  /** Complete parts of a position, without the AFTER marker. */
  readonly tail: Position;
  readonly isWholeKey: boolean;
  readonly after: '' | typeof AFTER;
}

/**
 * Orders merged rows by the tail of the key, and then by the head. A row's merged position is `tail + head`, so a
 * single position says how far every run has been read. A bound without a head applies at its tail in every run.
 */
export class MergeOrder {
  /** The key column in which the tail begins. */
  private readonly column: number;
  /** If the head ends inside that column, these are the placeholders of its template that belong to the head. */
  private readonly placeholders: Placeholder[];

  private constructor(
    private readonly key: readonly KeyColumn[],
    /** The number of key steps in the head. */
    readonly depth: number,
  ) {
    const steps = stepsOf(key);
    this.column = (steps[depth] as KeyStep).at;
    this.placeholders = steps.slice(0, depth).flatMap((step) => (step.at === this.column && step.placeholder) || []);
  }

  /** Undefined if the head is empty or is the whole key, because the merged order is then the same as key order. */
  static of(key: readonly KeyColumn[], depth: number): MergeOrder | undefined {
    return depth > 0 && depth < stepsOf(key).length ? new MergeOrder(key, depth) : undefined;
  }

  /** Converts a row's position or a bound from key order to merged order. */
  toMerged(position: Position): Position {
    const { head, tail, isWholeKey, after } = this.split(position);
    return tail + (isWholeKey ? head : '') + after;
  }

  /**
   * Converts a merged bound to key order. Passing the result to `toMerged` gives a bound that divides the rows of
   * `runs` at the same point.
   */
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

  /** The tightest merged bound that comes before all of the run's rows in reading order. */
  startOf(run: Run, ascending: boolean): Position {
    const { head, tail, isWholeKey, after } = this.split(ascending ? run.from : run.until);
    // A run that ends inside a derived column has the next possible text as its end, and that text has a different
    // head.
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
      // Splits the column into two strings. The first string, without its terminator, is a prefix of the column's
      // encoded part.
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
