import type { Interval } from './request.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const FIRST_MONDAY = 4 * DAY_MS;
const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

const floorTo = (time: number, length: number): number => Math.floor(time / length) * length;

/** Rounds down to the start of an interval. `clock` is the zone's local time, treated as if it were UTC. */
const FLOORS: Record<Interval, (clock: number) => number> = {
  MINUTE: (clock) => floorTo(clock, MINUTE_MS),
  HOUR: (clock) => floorTo(clock, HOUR_MS),
  DAY: (clock) => floorTo(clock, DAY_MS),
  WEEK: (clock) => floorTo(clock - FIRST_MONDAY, 7 * DAY_MS) + FIRST_MONDAY,
  MONTH: (clock) => new Date(floorTo(clock, DAY_MS)).setUTCDate(1),
  YEAR: (clock) => new Date(floorTo(clock, DAY_MS)).setUTCMonth(0, 1),
};

/** Adding this to the start of an interval gives a time within the next interval. */
const STEPS: Record<Interval, number> = {
  MINUTE: MINUTE_MS,
  HOUR: HOUR_MS,
  DAY: 1.5 * DAY_MS,
  WEEK: 10 * DAY_MS,
  MONTH: 45 * DAY_MS,
  YEAR: 400 * DAY_MS,
};

/** The intervals of one time zone. Times are milliseconds since 1970. */
export class Calendar {
  private readonly format: Intl.DateTimeFormat;
  /**
   * Caches the UTC offset at the start of each day, and of each minute on a day when the offset changes. Asking `Intl`
   * for every row would take most of a scan's time.
   */
  private readonly offsets = new Map<number, number>();

  /** Throws a RangeError if there is no such zone. */
  constructor(timeZone: string) {
    this.format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  }

  /**
   * The start of the interval that contains `time`. When the clocks go back, the repeated hour counts as two intervals,
   * but the day counts as one.
   */
  startOf(interval: Interval, time: number): number {
    const offset = this.offsetAt(time);
    const clock = FLOORS[interval](time + offset);
    return interval === 'MINUTE' || interval === 'HOUR' ? clock - offset : this.firstTimeAt(clock);
  }

  nextStart(interval: Interval, start: number): number {
    const next = this.startOf(interval, start + STEPS[interval]);
    return next > start ? next : start + STEPS[interval];
  }

  /** ISO 8601 with the zone's offset, so that the text begins with the local date. */
  toText(time: number): string {
    const offset = this.offsetAt(time);
    // Some historical offsets include seconds, which ISO 8601 cannot express.
    if (offset === 0 || offset % MINUTE_MS !== 0) return new Date(time).toISOString();
    const hoursAndMinutes = new Date(Math.abs(offset)).toISOString().slice(11, 16);
    return new Date(time + offset).toISOString().replace('Z', (offset < 0 ? '-' : '+') + hoursAndMinutes);
  }

  /** The first instant at which the zone's clocks showed this local time, or jumped over it. */
  private firstTimeAt(clock: number): number {
    const [before, after] = [this.offsetAt(clock - DAY_MS), this.offsetAt(clock + DAY_MS)];
    const holds = (offset: number): boolean => this.offsetAt(clock - offset) === offset;
    return clock - (before === after || holds(before) || !holds(after) ? before : after);
  }

  private offsetAt(time: number): number {
    for (const length of [DAY_MS, MINUTE_MS]) {
      const offset = this.knownOffsetAt(floorTo(time, length));
      if (offset === this.knownOffsetAt(floorTo(time, length) + length)) return offset;
    }
    return this.askOffsetAt(time);
  }

  private knownOffsetAt(time: number): number {
    const offset = this.offsets.get(time) ?? this.askOffsetAt(time);
    this.offsets.set(time, offset);
    return offset;
  }

  private askOffsetAt(time: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(this.format.format(time)) as RegExpExecArray;
    return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * 1000);
  }
}
