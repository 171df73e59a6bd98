import { budgetExhausted } from '../../errors.js';
import { AFTER, type Position, TABLE_END, TABLE_START } from '../../protocol/key-order.js';
import type { Row } from '../rows/row.js';
import { type Cursor, fingerprintOf, type Resume } from '../tokens.js';
import type { Run } from './run.js';

/** Rows in reading order. If the budget ended the read, `stoppedAt` is the bound from which to continue. */
export interface ScanResult {
  readonly rows: Row[];
  readonly stoppedAt: Position | undefined;
}

/** A source of rows for a page. Each row has a position: a string that identifies its place in the source's order. */
export interface OrderedRows {
  /** The argument that a caller can use to read less. The default is `key`. */
  readonly narrowedBy?: string;
  /** Where a read within `bounds` would begin. Undefined if no row can lie within the bounds. */
  startOf(bounds: Partial<Run>, ascending: boolean): Position | undefined;
  /** The first `limit` rows within `bounds`. */
  read(bounds: Partial<Run>, ascending: boolean, limit: number): Promise<ScanResult>;
  positionOf(row: Row): Position;
  cursorOf(row: Row): string;
  /** `position` is the position of a row. For a page with no edges, it is the position at which the read began. */
  resumingCursor(position: Position, isRow: boolean, resume: Resume): string;
  /** Returns text that is equal for two sources only if they have the same rows in the same order. */
  describe(): string;
}

/** The paging arguments of a Relay connection, apart from the cursors. */
export interface Paging {
  readonly direction: 'FORWARD' | 'BACKWARD';
  readonly size: number;
  /** True for `last`. The page is then read from the end of the range, and reversed. */
  readonly fromEnd: boolean;
}

export interface Cursors {
  readonly after: Cursor | undefined;
  readonly before: Cursor | undefined;
}

/** The bound that makes a read start at the row which has this position. */
export function boundAt(position: Position, ascending: boolean): Position {
  return ascending ? position : position + AFTER;
}

/** One page of a connection. Cursors are made when they are asked for. */
export class Page {
  /** In the order of `direction`. */
  rows: Row[] = [];
  budgetExhausted = false;
  /** The bound at which the next page would start reading. Undefined if no more rows match. */
  private next: Position | undefined;
  private readonly ascending: boolean;
  private readonly between: Partial<Run>;
  private bounds: Partial<Run> = {};
  private knownFingerprint: string | undefined;
  private knownLastCursor: string | undefined;

  /** The page is empty until it is read. */
  constructor(
    private readonly source: OrderedRows,
    private readonly paging: Paging,
    private readonly cursors: Cursors,
  ) {
    const isForward = paging.direction === 'FORWARD';
    const [lower, upper] = isForward ? [cursors.after, cursors.before] : [cursors.before, cursors.after];
    this.ascending = isForward !== paging.fromEnd;
    this.between = { from: lower?.above, until: upper?.below };
  }

  async read(): Promise<this> {
    const { source, ascending } = this;
    const { size, fromEnd } = this.paging;
    const resume = (fromEnd ? this.cursors.before : this.cursors.after)?.resume;
    const resumes = resume !== undefined && resume.fingerprint === this.fingerprint;
    const bounds = resumes ? this.boundsFrom(resume.position) : this.between;
    this.bounds = bounds;
    // Reading one extra row shows for certain whether another page follows.
    const { rows, stoppedAt } = await source.read(bounds, ascending, size + 1);

    this.budgetExhausted = stoppedAt !== undefined;
    if (this.budgetExhausted && rows.length === 0 && stoppedAt === source.startOf(bounds, ascending)) {
      throw budgetExhausted('this field could read anything', source.narrowedBy);
    }
    this.next = rows.length > size ? boundAt(source.positionOf(rows.pop() as Row), ascending) : stoppedAt;
    this.rows = fromEnd ? rows.reverse() : rows;
    return this;
  }

  get narrowedBy(): string | undefined {
    return this.source.narrowedBy;
  }

  get hasNextPage(): boolean {
    return this.paging.fromEnd ? this.cursors.before !== undefined : this.next !== undefined;
  }

  get hasPreviousPage(): boolean {
    return this.paging.fromEnd ? this.next !== undefined : this.cursors.after !== undefined;
  }

  get startCursor(): string | null {
    return this.rows.length > 0 ? this.cursorAt(0) : this.edgelessCursor(this.paging.fromEnd);
  }

  get endCursor(): string | null {
    return this.rows.length > 0 ? this.cursorAt(this.rows.length - 1) : this.edgelessCursor(!this.paging.fromEnd);
  }

  cursorAt(index: number): string {
    const row = this.rows[index] as Row;
    const isLastRead = index === (this.paging.fromEnd ? 0 : this.rows.length - 1);
    if (!isLastRead || this.next === undefined) return this.source.cursorOf(row);
    this.knownLastCursor ??= this.resumingCursor(this.source.positionOf(row), true);
    return this.knownLastCursor;
  }

  /** The range of positions that the page covers completely. The span of the next page begins where this span ends. */
  get span(): Run {
    const { from = TABLE_START, until = TABLE_END } = this.bounds;
    return this.ascending ? { from, until: this.next ?? until } : { from: this.next ?? from, until };
  }

  positionOf(row: Row): Position {
    return this.source.positionOf(row);
  }

  /**
   * The bounds of the matches that follow this page. Null if the page has every match. Undefined if a cursor was given,
   * because matches may then have been skipped.
   */
  get remainder(): Partial<Run> | null | undefined {
    if (this.cursors.after || this.cursors.before) return undefined;
    return this.next === undefined ? null : this.boundsFrom(this.next);
  }

  private boundsFrom(position: Position): Partial<Run> {
    const { from = position, until = position } = this.between;
    return this.ascending
      ? { from: position > from ? position : from, until: this.between.until }
      : { from: this.between.from, until: position < until ? position : until };
  }

  private edgelessCursor(isWhereReadingStopped: boolean): string | null {
    if (!isWhereReadingStopped || !this.budgetExhausted) return null;
    return this.resumingCursor(this.source.startOf(this.between, this.ascending) as Position, false);
  }

  private resumingCursor(position: Position, isRow: boolean): string {
    const resume = { position: this.next as Position, fingerprint: this.fingerprint };
    return this.source.resumingCursor(position, isRow, resume);
  }

  // Identifies the query. The rows between a cursor and its resume point were rejected by this query, but could match
  // another query.
  private get fingerprint(): string {
    this.knownFingerprint ??= fingerprintOf((this.ascending ? '+' : '-') + this.source.describe());
    return this.knownFingerprint;
  }
}
