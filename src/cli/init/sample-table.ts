import { type Bound, getRange } from '../../client/reads.js';
import type { Row } from '../../client/rows.js';
import type { TableDescription } from '../../client/tables.js';
import { TablestoreError } from '../../client/transport/errors.js';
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
  /** Whether the sample holds all of the table's rows. */
  whole: boolean;
  calls: number;
  capacityUnits: number;
}

/** The unread key range between two rows that were read. */
type Gap = readonly [low: KeyValue[], high: KeyValue[]];

/**
 * Reads rows from all over a table. It reads both ends first. Then it picks a point in each unread gap in turn, and
 * reads in both directions from that point. Every gap lies between two real keys, so clustered keys waste few reads.
 */
export class TableSampler {
  private readonly rows = new Map<Position, Row>();
  private readonly cost = { calls: 0, capacityUnits: 0 };
  private rowsPerRead = ROWS_PER_READ.first;
  private stoppedShort = false;

  constructor(
    private readonly transport: Transport,
    private readonly table: TableDescription,
  ) {}

  async run(): Promise<{ rows: Row[]; sample: Sample }> {
    const head = await this.read('FORWARD');
    const tail = head && (await this.read('BACKWARD', undefined, head));
    const gaps: Gap[] = head && tail ? [[head, tail]] : [];
    const splitPoints = gaps.length > 0 ? await this.splitPoints() : [];

    for (let cuts = 0; cuts < MAX_CUTS && gaps.length > 0 && this.hasBudget(); cuts++) {
      const [low, high] = gaps.shift() as Gap;
      const [from, until] = [positionOf(low), positionOf(high)];
      const inside = splitPoints.filter(({ position }) => position > from && position < until);
      const cut = this.padKey(inside[inside.length >> 1]?.values ?? keyBetween(low, high));
      const below = await this.read('BACKWARD', cut, low);
      const above = await this.read('FORWARD', cut, high);
      if (below) gaps.push([low, below]);
      if (above) gaps.push([above, high]);
    }
    const rows = [...this.rows.values()];
    return { rows, sample: { rows: rows.length, whole: gaps.length === 0 && !this.stoppedShort, ...this.cost } };
  }

  private hasBudget(): boolean {
    return this.cost.capacityUnits < MAX_CAPACITY_UNITS;
  }

  /** Reads a few rows. Returns the last row's key if more rows may follow before `end`. */
  private async read(direction: Direction, start?: BoundValue[], end?: BoundValue[]): Promise<KeyValue[] | undefined> {
    const { name, key } = this.table;
    const range = { direction, start: start && this.bound(start), end: end && this.bound(end) };
    let wanted = this.rowsPerRead;
    let last: KeyValue[] | undefined;
    let resume: Uint8Array | undefined;
    do {
      const page = await getRange(this.transport, name, key, { ...range, resume, limit: wanted });
      // The client makes no call for an empty range, and every real call costs at least one unit.
      this.cost.calls += Math.sign(page.capacityUnits);
      this.cost.capacityUnits += page.capacityUnits;
      for (const row of page.rows) {
        last = key.map((column) => row.key[column.name] as KeyValue);
        this.rows.set(positionOf(last), row);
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

  /**
   * The keys at which the service would split the table into parts of 100 MB. Unlike midpoints, they follow the data.
   */
  private async splitPoints(): Promise<{ values: BoundValue[]; position: Position }[]> {
    const request = { tableName: this.table.name, splitSize: 1n };
    // The RAM policy may not allow this call. The sampler then uses midpoints only.
    const answer = await this.transport.call('ComputeSplitPointsBySize', request).catch(ignoreRefusal);
    if (!answer) return [];
    this.cost.calls++;
    this.cost.capacityUnits += answer.consumed.capacityUnit.read ?? 0;
    return (answer.splitPoints ?? []).flatMap(decodeRows).map(({ key }) => {
      const values = key.map(({ value }) => value as BoundValue);
      return { values, position: positionOf(values) };
    });
  }

  /** Pads a key prefix to a whole key, so that it means the same position when reading in either direction. */
  private padKey(prefix: readonly BoundValue[]): BoundValue[] {
    return this.table.key.map((_, column) => prefix[column] ?? INF_MIN);
  }

  private bound(values: readonly BoundValue[]): Bound {
    return Object.fromEntries(this.table.key.map(({ name }, column) => [name, values[column] as BoundValue]));
  }
}

/** Catches the error of an optional call. A permanent refusal gives undefined, and any other error is thrown again. */
export function ignoreRefusal(error: unknown): undefined {
  if (error instanceof TablestoreError && !error.transient) return undefined;
  throw error;
}
