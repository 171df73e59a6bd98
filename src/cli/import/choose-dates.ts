import {
  DATE_ORDERS,
  type DateOrder,
  DateReader,
  millisecondsOf,
  offsetText,
  TimeZone,
  type WrittenDate,
} from './date-text.js';
import type { RecordSource } from './records.js';
import { mapRecords } from './records.js';
import { type Example, exampleOf, ImportError, quote } from './reporting.js';

/** ISO 8601 text, also with a space for its T, and with any zone after it. It already sorts in order of time. */
const ISO_TEXT = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?!.*[AaPp]\.? ?[Mm])(?:.*\S)?)?$/;

const DATE_NAME = /date|datum|fecha|day|time|[_ ](?:at|on)$|日|时间/i;
// Versions such as 2024.01.31 are names, which must come back as they were written.
const VERSION_NAME = /version$|版本号?$/i;
// Enough to tell a column of dates with a few slips from a column of something else.
const MAX_MISFITS = 20;

/** What the dates with one separator, such as "/", show of the order of their numbers. */
interface OrderEvidence {
  /** For each order, the first value that is no date in it. */
  ruledOutBy: Partial<Record<DateOrder, Example>>;
  /** The first value that gives different days in different orders. */
  doubtful?: Example;
}

/** Keeps the first example of each thing in a column that bears on how its dates are read. */
export class DateProfile {
  readonly orders = new Map<string, OrderEvidence>();
  readonly zoneNames = new Map<string, Example>();
  /** The first date that is not ISO text. */
  respelled: Example | undefined;
  /** The first value that is no date, other than a word such as "N/A". */
  misfit: Example | undefined;
  shortYear: Example | undefined;
  /** The first time that has no offset. */
  local: Example | undefined;
  /** What the column's ISO text has between day and time. */
  timeSeparator: string | undefined;
  private isPlainlyDates: boolean;
  private dates = 0;
  private words = 0;
  private misfits = 0;

  constructor(
    readonly name: string,
    /** Whether `--types` gives the column as datetime. */
    readonly isDatetime: boolean,
    private readonly reader: DateReader,
  ) {
    this.isPlainlyDates = DATE_NAME.test(name);
  }

  get holdsDates(): boolean {
    if (this.isDatetime) return true;
    return (
      this.isPlainlyDates && this.dates >= this.words && this.dates > this.misfits && !VERSION_NAME.test(this.name)
    );
  }

  add(text: string, line: number): void {
    if (this.misfits > MAX_MISFITS) return;
    if (!/\d/.test(text) && !(this.isDatetime && text.trim())) {
      if (text.trim()) this.words++;
    } else if (!this.isDatetime && ISO_TEXT.test(text)) {
      this.dates++;
      this.isPlainlyDates = true;
      this.timeSeparator ??= text[10];
    } else {
      const date = this.reader.read(text);
      if (date) this.addDate(date, text, line);
      else {
        this.misfits++;
        this.misfit ??= exampleOf(line, text);
      }
    }
  }

  private addDate({ day, time, offset, zoneName }: WrittenDate, text: string, line: number): void {
    this.dates++;
    this.isPlainlyDates ||= day.isPlainlyDate || time !== '';
    this.respelled ??= exampleOf(line, text);
    if (day.hasShortYear) this.shortYear ??= exampleOf(line, text);
    if (time && !offset) this.local ??= exampleOf(line, text);
    if (zoneName && !this.zoneNames.has(zoneName)) this.zoneNames.set(zoneName, exampleOf(line, text));
    if (!day.separator) return;

    const evidence = this.orders.get(day.separator) ?? { ruledOutBy: {} };
    this.orders.set(day.separator, evidence);
    const { dmy, mdy, ymd } = day.iso;
    for (const order of DATE_ORDERS) {
      if (!day.iso[order]) evidence.ruledOutBy[order] ??= exampleOf(line, text);
      else if (day.iso[order] !== (dmy ?? mdy ?? ymd)) evidence.doubtful ??= exampleOf(line, text);
    }
  }
}

/** Each is needed only where the file leaves it in doubt. */
export interface DateOptions {
  dateOrder?: DateOrder;
  /** The first of the hundred years that a year of two digits can mean. */
  firstYear?: number;
  timeZone?: string;
}

/** Gives a cell's text as a clean file would have it: ISO text, or the milliseconds of a datetime. */
export type DateRewriter = (text: string, line: number) => string;

const ORDER_NAMES: Record<DateOrder, string> = { dmy: 'day first', mdy: 'month first', ymd: 'year first' };

const ordersLeft = ({ ruledOutBy }: OrderEvidence): DateOrder[] => DATE_ORDERS.filter((order) => !ruledOutBy[order]);

/** Settles how each column's dates are read from all of the file's values, or says which option would. */
export class DateChooser {
  readonly reader: DateReader;
  private readonly zone: TimeZone | undefined;

  constructor(private readonly options: DateOptions) {
    this.reader = new DateReader(options.firstYear);
    this.zone = options.timeZone === undefined ? undefined : new TimeZone(options.timeZone);
  }

  /** By column, for those whose text changes. */
  choose(profiles: readonly DateProfile[], notice: (message: string) => void): Map<string, DateRewriter> {
    const dated = profiles.filter((profile) => profile.holdsDates);
    const sound = dated.filter((profile) => !profile.misfit);
    const rewriters = new Map<string, DateRewriter>();
    for (const profile of dated) {
      const { name, isDatetime, misfit, respelled } = profile;
      if (misfit && isDatetime) {
        const cause = `${quote(name)} is a datetime, but ${quote(misfit.text)} is not a date.`;
        throw new ImportError(`${cause} Correct the value, or leave it empty if there is none.`, misfit.line);
      }
      if (!respelled) continue;
      if (misfit) {
        const cause = `${quote(misfit.text)} on line ${misfit.line} is not a date`;
        notice(`${quote(name)} is kept as it is written, since ${cause}.`);
        continue;
      }
      const rewrite = this.rewriterOf(profile, sound);
      const stored = rewrite(respelled.text, respelled.line);
      const shown = isDatetime ? stored : quote(stored);
      notice(`${quote(name)} holds dates: ${quote(respelled.text)} is stored as ${shown}.`);
      rewriters.set(name, rewrite);
    }
    return rewriters;
  }

  private rewriterOf(profile: DateProfile, all: readonly DateProfile[]): DateRewriter {
    const { name, isDatetime, timeSeparator = 'T' } = profile;
    const orders = this.settle(profile, all);
    const read = (text: string, line: number): { date: WrittenDate; day: string; minutes?: number } | undefined => {
      const date = this.reader.read(text);
      const day = date?.day.iso[orders.get(date.day.separator) ?? 'dmy'];
      if (!date || !day) return undefined;
      if (!this.zone || date.offset || !(isDatetime || date.zoneName)) return { date, day };
      const minutes = this.zone.offsetAt(day, date);
      if (minutes !== undefined) return { date, day, minutes };
      const cause = `The clocks in ${this.zone.name} change at ${quote(text)} in ${quote(name)}, so that time is skipped or repeated.`;
      throw new ImportError(`${cause} Write its offset after it, or give a fixed --time-zone such as +01:00.`, line);
    };

    // EST beside EDT is one zone, with two offsets. EST beside PST is not.
    const offsets = new Set<number | undefined>();
    for (const { text, line } of profile.zoneNames.values()) {
      const minutes = read(text, line)?.minutes;
      if (offsets.has(minutes)) {
        const cause = `${quote(text)} is not in the zone of the times before it in ${quote(name)}.`;
        throw new ImportError(`${cause} Write offsets in place of the zones' names${orText(profile)}.`, line);
      }
      offsets.add(minutes);
    }

    return (text, line) => {
      const found = isDatetime || !ISO_TEXT.test(text) ? read(text, line) : undefined;
      if (!found) return text;
      const { date, day, minutes } = found;
      if (isDatetime) return String(millisecondsOf(day, date, minutes));
      if (date.time === '') return day;
      return day + timeSeparator + date.time + (minutes === undefined ? date.offset : offsetText(minutes));
    };
  }

  /** Gives the order for each separator. One message names all the options that the column needs. */
  private settle(profile: DateProfile, all: readonly DateProfile[]): Map<string, DateOrder> {
    const doubts: { example: Example; flag: string }[] = [];
    const orders = new Map<string, DateOrder>();
    for (const [separator, evidence] of profile.orders) {
      const left = this.ordersOf(profile, separator, all);
      orders.set(separator, left[0] as DateOrder);
      if (left.length === 1 || !evidence.doubtful) continue;
      const flag = `--date-order ${left.map((order) => `${order} (${ORDER_NAMES[order]})`).join(' or ')}`;
      doubts.push({ example: evidence.doubtful, flag });
    }
    if (profile.shortYear && this.options.firstYear === undefined) {
      doubts.push({ example: profile.shortYear, flag: '--first-year (1950 reads two digits as 1950 to 2049)' });
    }
    const zoneless = profile.isDatetime ? profile.local : [...profile.zoneNames.values()][0];
    if (zoneless && !this.zone) doubts.push({ example: zoneless, flag: '--time-zone (such as UTC or Asia/Shanghai)' });

    const example = doubts[0]?.example;
    if (!example) return orders;
    const flags = [...new Set(doubts.map(({ flag }) => flag))].join(' and ');
    const cause = `${quote(example.text)} in ${quote(profile.name)} can be read in more than one way.`;
    throw new ImportError(`${cause} Give ${flags}${orText(profile)}.`, example.line);
  }

  /** The orders that fit the column, narrowed by `--date-order`, or else by the file's other columns. */
  private ordersOf(profile: DateProfile, separator: string, all: readonly DateProfile[]): DateOrder[] {
    const evidence = profile.orders.get(separator) as OrderEvidence;
    const { dateOrder } = this.options;
    const contrary = dateOrder && evidence.ruledOutBy[dateOrder];
    if (contrary) {
      const cause = `${quote(contrary.text)} in ${quote(profile.name)} is not a date with the ${ORDER_NAMES[dateOrder]}.`;
      throw new ImportError(`${cause} Correct it or --date-order${orText(profile)}.`, contrary.line);
    }
    if (dateOrder) return [dateOrder];

    const left = ordersLeft(evidence);
    if (left.length === 0) {
      const { dmy, mdy } = evidence.ruledOutBy as Record<DateOrder, Example>;
      const [first, second] = dmy.line < mdy.line ? [dmy, mdy] : [mdy, dmy];
      const cause = `${quote(second.text)} in ${quote(profile.name)} has day and month in another order`;
      const wayOut = `Write them alike${orText(profile)}.`;
      throw new ImportError(`${cause} than ${quote(first.text)} on line ${first.line}. ${wayOut}`, second.line);
    }
    const shared = left.filter((order) => all.every((other) => !other.orders.get(separator)?.ruledOutBy[order]));
    return shared.length > 0 ? shared : left;
  }
}

const orText = ({ name, isDatetime }: DateProfile): string =>
  isDatetime ? '' : `, or keep the text with --types ${quote(`${name}=string`)}`;

/** The same rows, with their dates as a clean file has them. */
export function withCleanDates(source: RecordSource, rewriters: ReadonlyMap<string, DateRewriter>): RecordSource {
  if (rewriters.size === 0) return source;
  return mapRecords(source, () => (record) => {
    const { line, names } = record;
    const texts = record.texts.map((text, at) => text && (rewriters.get(names[at] as string)?.(text, line) ?? text));
    return { ...record, texts };
  });
}
