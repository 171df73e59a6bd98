import type { Limits } from '../../config/settings.js';
import type { MaybePromise } from '../../data/maybe-promise.js';
import type { Row } from '../../data/rows/row.js';
import type { Turns } from '../../data/spending/scheduler.js';
import type { Budget, Work } from '../../data/spending/work.js';
import { limitExceeded } from '../../errors.js';
import type { FieldPlan } from '../plan/plan.js';
import type { RowOutput, RowSelection } from '../plan/selection.js';
import { countJsonValues } from './presentation.js';

// What a value takes in the executor's result, and in the text of the answer.
const MEMORY_PER_VALUE = 64;

/**
 * Refuses an answer that would be too large before it is built. For its bytes it adds up cheap upper bounds,
 * and measures what they stand for only once their sum passes the limit.
 */
export class ResponseMeter {
  private values = 0;
  private measuredBytes = 0;
  private boundBytes = 0;
  private readonly unmeasured: (() => number)[] = [];

  constructor(
    private readonly limits: Pick<Limits, 'responseBytes' | 'values'>,
    private readonly budget: Budget,
  ) {}

  /** Counts values, whose number only the rows can tell, and the memory that they and about `bytes` of text take. */
  addValues(count: number, bytes: number): void {
    const { budget, limits } = this;
    this.values += count;
    if (this.values > limits.values)
      budget.refuse(limitExceeded("The answer's number of values", 'values', limits.values));
    else budget.hold(MEMORY_PER_VALUE * count + Math.min(bytes, limits.responseBytes));
    if (budget.refusal) throw budget.refusal;
  }

  add(upperBound: number, measure: () => number): void {
    const { budget, limits } = this;
    if (budget.refusal) throw budget.refusal;
    this.boundBytes += upperBound;
    this.unmeasured.push(measure);
    if (this.measuredBytes + this.boundBytes <= limits.responseBytes) return;
    for (const measureOne of this.unmeasured.splice(0)) this.measuredBytes += measureOne();
    this.boundBytes = 0;
    if (this.measuredBytes <= limits.responseBytes) return;
    budget.refuse(limitExceeded("The answer's size in bytes", 'responseBytes', limits.responseBytes));
    throw budget.refusal;
  }

  addRows(rows: readonly Row[], output: RowOutput, times = 1): void {
    let bound = 0;
    let likely = 0;
    let values = rows.length * (output.columnCopies + output.keyCopies);
    for (const row of rows) {
      bound += output.upperBound(row);
      likely += output.likelyBytes(row);
    }
    this.add(times * bound, () => times * rows.reduce((bytes, row) => bytes + output.measure(row), 0));
    for (const column of output.jsonColumns) {
      if (this.values + values > this.limits.values) break;
      for (const row of rows) values += countJsonValues((row.value(column) as string | undefined) ?? '');
    }
    this.addValues(times * values, times * likely);
  }
}

export interface ReportedCost {
  readonly capacityUnits: number;
  readonly writeCapacityUnits: number;
  readonly calls: number;
}

/** What one request has used of its limits. The operations of a batch share one. */
export class Usage {
  readonly meter: ResponseMeter;
  readonly slices: Slices;
  writes = 0;
  private reported: ReportedCost = { capacityUnits: 0, writeCapacityUnits: 0, calls: 0 };

  constructor(readonly work: Work) {
    this.meter = new ResponseMeter(work.backend.limits, work.budget);
    this.slices = new Slices(work.backend.turns);
  }

  /** What was spent since this was last called, so that the costs of a batch's results add up to the request's. */
  takeCost(): ReportedCost {
    const { capacityUnits, writtenUnits: writeCapacityUnits, calls } = this.work.budget;
    const before = this.reported;
    this.reported = { capacityUnits, writeCapacityUnits, calls };
    return {
      capacityUnits: capacityUnits - before.capacityUnits,
      writeCapacityUnits: writeCapacityUnits - before.writeCapacityUnits,
      calls: calls - before.calls,
    };
  }
}

const VALUES_PER_SLICE = 25_000;
const VALUES_PER_CELL = 4;
const JSON_BYTES_PER_VALUE = 16;

export interface Slicer {
  /** An item for each row of a page. Some may be promises, which Pothos's types do not allow for. */
  list<Item>(rows: readonly Row[], toItem: (row: Row, index: number) => Item): Item[];
  /** For a page that stands in the answer once more, whose lists are already made. */
  again<Page>(page: Page, rows: readonly Row[]): MaybePromise<Page>;
}

/**
 * An executor never pauses by itself, so a large answer would hold up every other request.
 * Past a first slice, the rows of one execution's lists reach it a slice in each turn of the event loop.
 */
export class Slices {
  private values = 0;
  /** The values of cells since the executor last paused. */
  private cellValues = 0;
  private latest: Promise<void> | undefined;

  constructor(private readonly turns: Turns) {}

  slicerFor(connection: FieldPlan, { cells, output }: RowSelection): Slicer {
    const fields = countFields(connection);
    const valuesOf = (row: Row): number =>
      fields +
      VALUES_PER_CELL * cells.length * (row.cells?.length ?? 0) +
      (output.jsonColumns.length * row.size) / JSON_BYTES_PER_VALUE;
    return {
      list: <Item>(rows: readonly Row[], toItem: (row: Row, index: number) => Item) =>
        rows.map((row, index) => this.place(toItem(row, index), valuesOf(row)) as Item),
      again: (page, rows) =>
        this.place(
          page,
          rows.reduce((values, row) => values + valuesOf(row), 0),
        ),
    };
  }

  /** For a field that gives a list of rows by key. */
  ofRows<Item>(field: FieldPlan, items: Item[]): Item[] {
    const values = countFields(field);
    return items.map((item) => this.place(item, values) as Item);
  }

  /** The slices of a page allow for its cells, so these wait only if there are more than that. */
  ofCells<Cell>(cells: Cell[], values: number): MaybePromise<Cell[]> {
    this.cellValues += values;
    return this.cellValues > 2 * VALUES_PER_SLICE ? this.place(cells, values) : cells;
  }

  private async pause(): Promise<void> {
    await this.turns.next();
    this.cellValues = 0;
  }

  private place<Item>(item: Item, values: number): MaybePromise<Item> {
    this.values += values;
    if (this.values > VALUES_PER_SLICE) {
      this.values = values;
      this.latest = (this.latest ?? Promise.resolve()).then(() => this.pause());
    }
    return this.latest ? this.latest.then(() => item) : item;
  }
}

function countFields(field: FieldPlan): number {
  let count = 1;
  for (const { fields } of field.selectionSets) for (const subfield of fields) count += countFields(subfield);
  return count;
}
