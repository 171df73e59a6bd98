import type { Cost } from '../../client/transport/options.js';

/** The one record of a call and its retries. The budget, the allowance, `cost`, the metrics and the log all read it. */
export class CallRecord implements Required<Cost> {
  calls = 0;
  /** Read and write units together. */
  capacityUnits = 0;
  writeCapacityUnits = 0;
  /**
   * The read units to show to the caller. If a read does not set this, at most one unit is shown, which reveals nothing
   * about the data.
   */
  shownUnits: number | undefined = undefined;

  constructor(
    readonly table: string,
    readonly operation: string,
  ) {}
}

/** The total cost of some calls, as it is reported to the caller. */
export class ShownCost {
  capacityUnits = 0;
  writeCapacityUnits = 0;
  calls = 0;

  add({ shownUnits, capacityUnits, writeCapacityUnits, calls }: CallRecord): void {
    this.capacityUnits += shownUnits ?? Math.min(1, capacityUnits);
    this.writeCapacityUnits += writeCapacityUnits;
    this.calls += calls;
  }

  addAll({ capacityUnits, calls }: ShownCost): void {
    this.capacityUnits += capacityUnits;
    this.calls += calls;
  }
}
