import { LRUCache } from 'lru-cache';
import { CAPACITY_UNIT_BYTES, MAX_RANGE_BYTES } from '../../protocol/limits.js';

// The moving average starts at zero, and has come half way to the true cost after this many rows. It is trusted from
// then on, and doubled to be safe.
const HALF_LIFE_ROWS = 16;
const SAFETY_FACTOR = 2;
// Expected costs must fit into the budget, but a request may spend up to twice its budget. So the expected cost is half
// of the worst case. Tablestore ends a GetRange at 4 MB. A BatchGetRow has no such cap, so its worst case is assumed to
// be rows of 300 KB.
const MAX_RANGE_UNITS = MAX_RANGE_BYTES / CAPACITY_UNIT_BYTES / 2;
const UNKNOWN_ROW_UNITS = 38;
const CACHE = { max: 2000, maxSize: 1_000_000, sizeCalculation: (_: unknown, key: string): number => key.length };

/** One kind of call to Tablestore. */
export interface CallKind {
  readonly table: string;
  readonly operation: string;
  /** The capacity units to set aside while a call for this many rows is in flight. */
  expectedUnits(rows: number): number;
  /** The memory that a decoded row takes beside its values. */
  readonly memoryPerRow?: number;
}

/** Estimates the cost of a row from recent reads of the same table and columns. */
export class Estimate implements CallKind {
  private unitsPerRow = 0;
  private rowsSeen = 0;

  constructor(
    readonly table: string,
    readonly operation: 'GetRange' | 'BatchGetRow',
    /** The cost to assume for each row until enough rows have been seen. */
    private readonly worstUnitsPerRow: number,
    readonly memoryPerRow: number,
  ) {}

  expectedUnits(rows: number): number {
    const perRow = this.rowsSeen < HALF_LIFE_ROWS ? this.worstUnitsPerRow : SAFETY_FACTOR * this.unitsPerRow;
    // A read by key costs at least one unit for each row, and a range read at least one for the call.
    if (this.operation === 'BatchGetRow') return Math.ceil(rows * Math.max(1, perRow));
    return Math.min(1 + Math.floor(rows * perRow), MAX_RANGE_UNITS);
  }

  /** How many rows can be read by key for these units. At least one. */
  rowsFor(units: number): number {
    const perRow = Math.max(this.unitsPerRow, this.rowsSeen < HALF_LIFE_ROWS ? this.worstUnitsPerRow : 1);
    return Math.max(1, Math.floor(units / perRow));
  }

  record(rows: number, unitsPerRow: number): void {
    this.unitsPerRow += (1 - 0.5 ** (rows / HALF_LIFE_ROWS)) * (unitsPerRow - this.unitsPerRow);
    this.rowsSeen += rows;
  }
}

/** Describes what a read asks for, as far as that decides its cost. */
export interface ReadShape {
  /** The same for two reads with the same operation, table, columns, versions and filter. */
  readonly costKey: string;
  readonly isKeyOnly: boolean;
  readonly memoryPerRow: number;
}

/** The estimates of one gateway. They decide how many calls start together, and how large a batch is. */
export class Estimates {
  private readonly byKey = new LRUCache<string, Estimate>(CACHE);

  of(table: string, operation: Estimate['operation'], { costKey, isKeyOnly, memoryPerRow }: ReadShape): Estimate {
    let estimate = this.byKey.get(costKey);
    if (!estimate) {
      const worst = isKeyOnly ? 1 : operation === 'GetRange' ? MAX_RANGE_UNITS : UNKNOWN_ROW_UNITS;
      estimate = new Estimate(table, operation, worst, memoryPerRow);
      this.byKey.set(costKey, estimate);
    }
    return estimate;
  }
}
