import { LRUCache } from 'lru-cache';
import { CAPACITY_UNIT_BYTES } from '../../protocol/limits.js';
import type { Fetch } from '../rows/projection.js';

// Rows that a read has not yet met are taken to have up to 300 KB, of which a full batch is twice the default budget.
const UNKNOWN_ROW_UNITS = 76;
// Any row may prove larger than those before it. Setting this much aside for each lets a default budget risk one full
// batch at a time.
const SET_ASIDE_UNITS = 41;
// The mean starts as if this many small rows had been seen, so that one large row does not shrink every batch.
const PRIOR_ROWS = 16;
const HALF_LIFE_ROWS = 50;
const REMEMBERED = { fetches: 2000, characters: 1_000_000 };

/** What one row has lately cost, when read by key with certain columns. */
export class RowCost {
  private rows = PRIOR_ROWS;
  private units = PRIOR_ROWS;

  constructor(private readonly isKeyOnly: boolean) {}

  private get mean(): number {
    return this.units / this.rows;
  }

  /** How many rows are likely to cost no more than `units`, and all but sure to stay within `mostUnits`. At least one. */
  rowsFor(units: number, mostUnits: number, isFirst: boolean): number {
    const most = isFirst && !this.isKeyOnly ? Math.max(this.mean, UNKNOWN_ROW_UNITS) : this.mean;
    return Math.max(1, Math.floor(Math.min(units / this.mean, mostUnits / most)));
  }

  /** The units to set aside while so many rows are read. */
  unitsFor(rows: number): number {
    return Math.ceil(rows * Math.max(this.mean, this.isKeyOnly ? 1 : SET_ASIDE_UNITS));
  }

  /** `rows` are those that a call found. A missing row says nothing about the size of others. */
  record(rows: readonly { length: number }[]): void {
    const kept = 0.5 ** (rows.length / HALF_LIFE_ROWS);
    this.rows = kept * this.rows + rows.length;
    this.units = rows.reduce((sum, { length }) => sum + Math.ceil(length / CAPACITY_UNIT_BYTES), kept * this.units);
  }
}

/** Nothing caps the size of a BatchGetRow, so a gateway learns how large rows are, and sizes its batches by that. */
export class RowCosts {
  private readonly costs = new LRUCache<string, RowCost>({
    max: REMEMBERED.fetches,
    maxSize: REMEMBERED.characters,
    sizeCalculation: (_, name) => name.length,
  });

  of({ view: { table }, request }: Fetch): RowCost {
    const { columnsToGet, startColumn, endColumn, maxVersions, timeRange } = request;
    const name = JSON.stringify([
      table.name,
      columnsToGet?.toSorted(),
      startColumn,
      endColumn,
      maxVersions,
      !timeRange,
    ]);
    let cost = this.costs.get(name);
    if (!cost) {
      cost = new RowCost(columnsToGet?.length === table.key.length);
      this.costs.set(name, cost);
    }
    return cost;
  }
}
