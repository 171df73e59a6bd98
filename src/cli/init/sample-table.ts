import { TablestoreError } from '../../client/errors.js';
import { type Bound, getRange } from '../../client/reads.js';
import type { Row } from '../../client/rows.js';
import type { TableDescription } from '../../client/tables.js';
import type { Transport } from '../../client/transport/transport.js';
import { keyBetween, type Position, positionOf } from '../../protocol/key-order.js';
import type { Direction } from '../../protocol/messages.js';
import { decodeRows } from '../../protocol/plain-buffer.js';
import { type BoundValue, INF_MIN, type KeyValue } from '../../protocol/values.js';

/** No read starts once a table has cost this much. */
const MAX_CAPACITY_UNITS = 1000;
const MAX_CUTS = 24;
const ROWS_PER_READ = { first: 2, most: 20 };
const CAPACITY_UNITS_PER_READ = MAX_CAPACITY_UNITS / (2 * MAX_CUTS + 2);

export interface Sample {
  rows: number;
  /** Whether those are all the rows that the table has. */
  whole: boolean;
  calls: number;
  capacityUnits: number;
}

/** The unread rows between two that were read. */
type Gap = readonly [low: KeyValue[], high: KeyValue[]];

/**
 * Gives `visit` rows from all over the table, each once. It reads both ends, and then cuts the unread gaps in turn,
 * reading both ways from each cut. Gaps are thus bounded by real keys, so clustered keys waste few cuts.
 */
export function sampleTable(transport: Transport, table: TableDescription, visit: (row: Row) => void): Promise<Sample> {
  return new Sampler(transport, table, visit).run();
}

class Sampler {
  private readonly seen = new Set<Position>();
  private readonly cost = { calls: 0, capacityUnits: 0 };
  private rowsPerRead = ROWS_PER_READ.first;
  private stoppedShort = false;

  constructor(
    private readonly transport: Transport,
    private readonly table: TableDescription,
    private readonly visit: (row: Row) => void,
  ) {}

  async run(): Promise<Sample> {
    const head = await this.read('FORWARD');
    const tail = head && (await this.read('BACKWARD', undefined, head));
    const gaps: Gap[] = head && tail ? [[head, tail]] : [];
    const splitPoints = gaps.length > 0 ? await this.splitPoints() : [];

    for (let cuts = 0; cuts < MAX_CUTS && gaps.length > 0 && this.hasBudget(); cuts++) {
      const [low, high] = gaps.shift() as Gap;
      const [from, until] = [positionOf(low), positionOf(high)];
      const inside = splitPoints.filter(({ position }) => position > from && position < until);
      const cut = this.whole(inside[inside.length >> 1]?.values ?? keyBetween(low, high));
      const below = await this.read('BACKWARD', cut, low);
      const above = await this.read('FORWARD', cut, high);
      if (below) gaps.push([low, below]);
      if (above) gaps.push([above, high]);
    }
    return { rows: this.seen.size, whole: gaps.length === 0 && !this.stoppedShort, ...this.cost };
  }

  private hasBudget(): boolean {
    return this.cost.capacityUnits < MAX_CAPACITY_UNITS;
  }

  /** Reads a few rows. If more may follow them before `end`, returns the key of the last. */
  private async read(direction: Direction, start?: BoundValue[], end?: BoundValue[]): Promise<KeyValue[] | undefined> {
    const { name, key } = this.table;
    const range = { direction, start: start && this.bound(start), end: end && this.bound(end) };
    let wanted = this.rowsPerRead;
    let last: KeyValue[] | undefined;
    let resume: Uint8Array | undefined;
    do {
      const page = await getRange(this.transport, name, key, { ...range, resume, limit: wanted });
      // A range that can hold nothing is answered with no call, and any call costs a unit.
      this.cost.calls += Math.sign(page.capacityUnits);
      this.cost.capacityUnits += page.capacityUnits;
      for (const row of page.rows) {
        last = key.map((column) => row.key[column.name] as KeyValue);
        const position = positionOf(last);
        if (!this.seen.has(position)) this.visit(row);
        this.seen.add(position);
      }
      if (page.rows.length > 0) {
        const affordable = Math.floor((CAPACITY_UNITS_PER_READ * page.rows.length) / page.capacityUnits);
        this.rowsPerRead = Math.max(1, Math.min(ROWS_PER_READ.most, affordable));
      }
      wanted -= page.rows.length;
      resume = page.next;
    } while (resume && wanted > 0 && this.hasBudget());
    this.stoppedShort ||= resume !== undefined && last === undefined;
    return resume && last;
  }

  /** Where the service would split the table into parts of 100 MB. They follow the data, as midpoints cannot. */
  private async splitPoints(): Promise<{ values: BoundValue[]; position: Position }[]> {
    try {
      const request = { tableName: this.table.name, splitSize: 1n };
      const answer = await this.transport.call('ComputeSplitPointsBySize', request);
      this.cost.calls++;
      this.cost.capacityUnits += answer.consumed.capacityUnit.read ?? 0;
      return (answer.splitPoints ?? []).flatMap(decodeRows).map(({ key }) => {
        const values = key.map(({ value }) => value as BoundValue);
        return { values, position: positionOf(values) };
      });
    } catch (error) {
      // A RAM policy for the gateway need not allow this call, and midpoints do without it.
      if (error instanceof TablestoreError && !error.transient) return [];
      throw error;
    }
  }

  /** Fills up a prefix, so that it is the same place in both directions. */
  private whole(prefix: readonly BoundValue[]): BoundValue[] {
    return this.table.key.map((_, column) => prefix[column] ?? INF_MIN);
  }

  private bound(values: readonly BoundValue[]): Bound {
    return Object.fromEntries(this.table.key.map(({ name }, column) => [name, values[column] as BoundValue]));
  }
}
