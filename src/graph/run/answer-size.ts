import type { MaybePromise } from '../../data/maybe-promise.js';
import { countJsonValues } from '../../data/rows/presentation.js';
import type { Row } from '../../data/rows/row.js';
import { STEPS_PER_TURN } from '../../data/spending/scheduler.js';
import type { Work } from '../../data/spending/work.js';
import { limitExceeded } from '../../errors.js';
import type { RowOutput } from '../plan/selection.js';
import type { PlannedSize } from '../plan/size.js';
import { checkWriteCount, nothingPlanned } from '../plan/size.js';

// The bytes that one value takes in the executor's result and in the answer's text.
const MEMORY_PER_VALUE = 64;

/**
 * The size of one request's answer, which the operations of a batch share. It refuses an answer that would be too large
 * before that answer is built, and it charges the work for the memory and the CPU that building it takes.
 */
export class AnswerSize {
  readonly planned: PlannedSize = nothingPlanned();
  /** About how long the answer's text will be. */
  textBytes = 0;
  private writes = 0;
  private values = 0;
  private measuredBytes = 0;
  private boundBytes = 0;
  private readonly unmeasured: (() => number)[] = [];
  /** The values of cells since the executor last paused. */
  private cellValues = 0;

  constructor(readonly work: Work) {}

  /** The plan has counted the built-in mutations, but it cannot count the ones that the application's fields run. */
  addWrites(rows: number): void {
    checkWriteCount(this.writes + rows, this.work.limits);
    this.writes += rows;
  }

  /** Adds values whose size in the answer is known. */
  add(values: number, bytes: number): void {
    this.addBytes(bytes, () => bytes);
    this.addValues(values, bytes);
  }

  /** Counts values, and the memory that they take with about `likelyBytes` of text. */
  addValues(count: number, likelyBytes: number): void {
    const { work } = this;
    const { values, responseBytes } = work.limits;
    this.values += count;
    this.textBytes = Math.min(this.textBytes + likelyBytes, responseBytes);
    if (this.values > values) work.refuse(limitExceeded("The answer's number of values", 'values', values));
    else work.hold(MEMORY_PER_VALUE * count + Math.min(likelyBytes, responseBytes));
    if (work.refusal) throw work.refusal;
  }

  /** Measuring is slow, so cheap upper bounds are added up, and `measure` is called only once they pass the limit. */
  addBytes(upperBound: number, measure: () => number): void {
    const { work } = this;
    const { responseBytes } = work.limits;
    if (work.refusal) throw work.refusal;
    this.boundBytes += upperBound;
    this.unmeasured.push(measure);
    if (this.measuredBytes + this.boundBytes <= responseBytes) return;
    for (const measureOne of this.unmeasured.splice(0)) this.measuredBytes += measureOne();
    this.boundBytes = 0;
    if (this.measuredBytes <= responseBytes) return;
    work.refuse(limitExceeded("The answer's size in bytes", 'responseBytes', responseBytes));
    throw work.refusal;
  }

  /** Lets go of the rows that were kept for measuring. Yoga's objects keep a request's context long after its answer. */
  end(): void {
    this.unmeasured.length = 0;
  }

  addRows(rows: readonly Row[], output: RowOutput): void {
    let bound = 0;
    let likely = 0;
    let values = rows.length * (output.columnCopies + output.keyCopies);
    for (const row of rows) {
      bound += output.upperBound(row);
      likely += output.likelyBytes(row);
    }
    this.addBytes(bound, () => rows.reduce((bytes, row) => bytes + output.measure(row), 0));
    for (const column of output.jsonColumns) {
      if (this.values + values > this.work.limits.values) break;
      for (const row of rows) values += countJsonValues((row.value(column) as string | undefined) ?? '');
    }
    this.addValues(values, likely);
  }

  /**
   * An executor never yields to the event loop by itself. So if the scheduler asks for a pause before these steps, the
   * value is made only afterwards, and the executor gets a promise.
   */
  pace<Value>(steps: number, make: () => Value): MaybePromise<Value> {
    const turn = this.work.pause(steps);
    if (!turn) return make();
    return turn.then(() => {
      this.cellValues = 0;
      return make();
    });
  }

  /**
   * A row's steps already include its cells. So a list of cells pauses only if there are too many cells for one turn.
   */
  paceCells<Cell>(cells: Cell[], values: number): MaybePromise<Cell[]> {
    this.cellValues += values;
    return this.cellValues > 2 * STEPS_PER_TURN ? this.pace(values, () => cells) : cells;
  }
}
