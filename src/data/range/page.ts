import { budgetExhausted } from '../../errors.js';
import { AFTER, type Position, TABLE_END, TABLE_START } from '../../protocol/key-order.js';
import type { Row } from '../rows/row.js';
import { type Cursor, fingerprintOf, type Resume } from '../tokens.js';
import type { Run } from './run.js';

/** Rows in reading order. `stoppedAt` is the bound to go on from, if the budget ended the read. */
export interface ScanResult {
  readonly rows: Row[];
  readonly stoppedAt: Position | undefined;
}

/** What a page is made from: rows in some order, in which each has a position. */
export interface OrderedRows {
  /** Where a read within `bounds` would begin. Undefined if they can hold no row. */
  startOf(bounds: Partial<Run>, ascending: boolean): Position | undefined;
  /** The first `limit` rows within `bounds`. */
  read(bounds: Partial<Run>, ascending: boolean, limit: number): Promise<ScanResult>;
  positionOf(row: Row): Position;
  cursorOf(row: Row): string;
  /** `position` is a row's, or for a page with no edges the place where its reading began. */
  resumingCursor(position: Position, isRow: boolean, resume: Resume): string;
  /** Equal for two sources only if they have the same rows in the same order. */
  describe(): string;
}

/** Relay's arguments. */
export interface Paging {
  readonly direction: 'FORWARD' | 'BACKWARD';
  readonly size: number;
  /** True under `last`: the page is read from the far end and then turned round. */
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
  /** Where reading would go on. Undefined if no other row matches. */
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
    const bounds = resumes ? this.goOnFrom(resume.position) : this.between;
    this.bounds = bounds;
    // One row more than the page holds makes the flag exact.
    const { rows, stoppedAt } = await source.read(bounds, ascending, size + 1);

    this.budgetExhausted = stoppedAt !== undefined;
    if (this.budgetExhausted && rows.length === 0 && stoppedAt === source.startOf(bounds, ascending)) {
      throw budgetExhausted('this field could read anything');
    }
    this.next = rows.length > size ? boundAt(source.positionOf(rows.pop() as Row), ascending) : stoppedAt;
    this.rows = fromEnd ? rows.reverse() : rows;
    return this;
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

  /** The stretch of the order in which the page has every match. The next page's begins where it ends. */
  get span(): Run {
    const { from = TABLE_START, until = TABLE_END } = this.bounds;
    return this.ascending ? { from, until: this.next ?? until } : { from: this.next ?? from, until };
  }

  positionOf(row: Row): Position {
    return this.source.positionOf(row);
  }

  /** The bounds of the matches that this page lacks: null if it has them all, and undefined if a cursor hid some. */
  get remainder(): Partial<Run> | null | undefined {
    if (this.cursors.after || this.cursors.before) return undefined;
    return this.next === undefined ? null : this.goOnFrom(this.next);
  }

  private goOnFrom(position: Position): Partial<Run> {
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

  // The rows between a cursor and its resume point were rejected under these terms, and may match under any other.
  private get fingerprint(): string {
    this.knownFingerprint ??= fingerprintOf((this.ascending ? '+' : '-') + this.source.describe());
    return this.knownFingerprint;
  }
}
