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

/** ISO 8601 text, which already sorts by time. A space may replace the T, and any time zone may follow. */
const ISO_TEXT = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?!.*[AaPp]\.? ?[Mm])(?:.*\S)?)?$/;

const DATE_NAME = /date|datum|fecha|day|time|[_ ](?:at|on)$|日|时间/i;
// A version such as 2024.01.31 looks like a date, but must be stored exactly as it was written.
const VERSION_NAME = /version$|版本号?$/i;
// A column with more invalid dates than this is not a date column, so its other values are not parsed.
const MAX_MISMATCHES = 20;

/** What a column's dates with one separator, such as "/", reveal about the order of day, month and year. */
interface OrderEvidence {
  /** For each order, the first value that is not a valid date in that order. */
  ruledOutBy: Partial<Record<DateOrder, Example>>;
  /** The first value that gives different days in different orders. */
  ambiguous?: Example;
}

/** Collects the evidence for how to read a column's dates. It keeps the first example of each kind. */
export class DateProfile {
  readonly orders = new Map<string, OrderEvidence>();
  readonly zoneNames = new Map<string, Example>();
  /** The first date that is not ISO text. */
  firstNonIso: Example | undefined;
  /** The first value that is not a date. Words such as "N/A" do not count. */
  mismatch: Example | undefined;
  shortYear: Example | undefined;
  /** The first time that has no offset. */
  local: Example | undefined;
  /** The character between day and time in the column's ISO text: "T" or a space. */
  timeSeparator: string | undefined;
  private isClearlyDates: boolean;
  private dates = 0;
  private words = 0;
  private mismatches = 0;

  constructor(
    readonly name: string,
    /** Whether `--types` gives the column as datetime. */
    readonly isDatetime: boolean,
    private readonly reader: DateReader,
  ) {
    this.isClearlyDates = DATE_NAME.test(name);
  }

  get holdsDates(): boolean {
    if (this.isDatetime) return true;
    return (
      this.isClearlyDates && this.dates >= this.words && this.dates > this.mismatches && !VERSION_NAME.test(this.name)
    );
  }

  add(text: string, line: number): void {
    if (this.mismatches > MAX_MISMATCHES) return;
    if (!/\d/.test(text) && !(this.isDatetime && text.trim())) {
      if (text.trim()) this.words++;
    } else if (!this.isDatetime && ISO_TEXT.test(text)) {
      this.dates++;
      this.isClearlyDates = true;
      this.timeSeparator ??= text[10];
    } else {
      const date = this.reader.read(text);
      if (date) this.addDate(date, text, line);
      else {
        this.mismatches++;
        this.mismatch ??= exampleOf(line, text);
      }
    }
  }

  private addDate({ day, time, offset, zoneName }: WrittenDate, text: string, line: number): void {
    this.dates++;
    this.isClearlyDates ||= day.isClearlyDate || time !== '';
    this.firstNonIso ??= exampleOf(line, text);
    if (day.hasShortYear) this.shortYear ??= exampleOf(line, text);
    if (time && !offset) this.local ??= exampleOf(line, text);
    if (zoneName && !this.zoneNames.has(zoneName)) this.zoneNames.set(zoneName, exampleOf(line, text));
    if (!day.separator) return;

    const evidence = this.orders.get(day.separator) ?? { ruledOutBy: {} };
    this.orders.set(day.separator, evidence);
    const { dmy, mdy, ymd } = day.iso;
    for (const order of DATE_ORDERS) {
      if (!day.iso[order]) evidence.ruledOutBy[order] ??= exampleOf(line, text);
      else if (day.iso[order] !== (dmy ?? mdy ?? ymd)) evidence.ambiguous ??= exampleOf(line, text);
    }
  }
}

/** Each option is needed only if the file's dates are ambiguous without it. */
export interface DateOptions {
  dateOrder?: DateOrder;
  /** The earliest year that a two-digit year can mean. */
  firstYear?: number;
  timeZone?: string;
}

/** Converts a cell's date to ISO text, or to milliseconds for a datetime column. */
export type DateRewriter = (text: string, line: number) => string;

const ORDER_NAMES: Record<DateOrder, string> = { dmy: 'day first', mdy: 'month first', ymd: 'year first' };

const ordersLeft = ({ ruledOutBy }: OrderEvidence): DateOrder[] => DATE_ORDERS.filter((order) => !ruledOutBy[order]);

/** Decides how to read each column's dates. If they are ambiguous, it throws an error that names the option to give. */
export class DateChooser {
  readonly reader: DateReader;
  private readonly zone: TimeZone | undefined;

  constructor(private readonly options: DateOptions) {
    this.reader = new DateReader(options.firstYear);
    this.zone = options.timeZone === undefined ? undefined : new TimeZone(options.timeZone);
  }

  /** Returns a rewriter for each column whose text must change, by column name. */
  choose(profiles: readonly DateProfile[], notice: (message: string) => void): Map<string, DateRewriter> {
    const dated = profiles.filter((profile) => profile.holdsDates);
    const validColumns = dated.filter((profile) => !profile.mismatch);
    const rewriters = new Map<string, DateRewriter>();
    for (const profile of dated) {
      const { name, isDatetime, mismatch, firstNonIso } = profile;
      if (mismatch && isDatetime) {
        const cause = `${quote(name)} is a datetime, but ${quote(mismatch.text)} is not a date.`;
        throw new ImportError(`${cause} Correct the value, or leave it empty if there is none.`, mismatch.line);
      }
      if (!firstNonIso) continue;
      if (mismatch) {
        const cause = `${quote(mismatch.text)} on line ${mismatch.line} is not a date`;
        notice(`${quote(name)} is kept as it is written, since ${cause}.`);
        continue;
      }
      const rewrite = this.rewriterOf(profile, validColumns);
      const stored = rewrite(firstNonIso.text, firstNonIso.line);
      const shown = isDatetime ? stored : quote(stored);
      notice(`${quote(name)} holds dates: ${quote(firstNonIso.text)} is stored as ${shown}.`);
      rewriters.set(name, rewrite);
    }
    return rewriters;
  }

  private rewriterOf(profile: DateProfile, all: readonly DateProfile[]): DateRewriter {
    const { name, isDatetime, timeSeparator = 'T' } = profile;
    const orders = this.chooseOrders(profile, all);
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

    // --time-zone names one zone. EST and EDT can both belong to it, because they get different offsets from it. Two
    // names that get the same offset, such as EST and PST, must be different zones.
    const offsets = new Set<number | undefined>();
    for (const { text, line } of profile.zoneNames.values()) {
      const minutes = read(text, line)?.minutes;
      if (offsets.has(minutes)) {
        const cause = `${quote(text)} is not in the zone of the times before it in ${quote(name)}.`;
        throw new ImportError(`${cause} Write offsets in place of the zones' names${keepAsTextAdvice(profile)}.`, line);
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

  /** Returns the date order for each separator. If options are missing, a single error names all of them. */
  private chooseOrders(profile: DateProfile, all: readonly DateProfile[]): Map<string, DateOrder> {
    const ambiguities: { example: Example; flag: string }[] = [];
    const orders = new Map<string, DateOrder>();
    for (const [separator, evidence] of profile.orders) {
      const left = this.ordersOf(profile, separator, all);
      orders.set(separator, left[0] as DateOrder);
      if (left.length === 1 || !evidence.ambiguous) continue;
      const flag = `--date-order ${left.map((order) => `${order} (${ORDER_NAMES[order]})`).join(' or ')}`;
      ambiguities.push({ example: evidence.ambiguous, flag });
    }
    if (profile.shortYear && this.options.firstYear === undefined) {
      ambiguities.push({ example: profile.shortYear, flag: '--first-year (1950 reads two digits as 1950 to 2049)' });
    }
    const zoneless = profile.isDatetime ? profile.local : [...profile.zoneNames.values()][0];
    if (zoneless && !this.zone)
      ambiguities.push({ example: zoneless, flag: '--time-zone (such as UTC or Asia/Shanghai)' });

    const example = ambiguities[0]?.example;
    if (!example) return orders;
    const flags = [...new Set(ambiguities.map(({ flag }) => flag))].join(' and ');
    const cause = `${quote(example.text)} in ${quote(profile.name)} can be read in more than one way.`;
    throw new ImportError(`${cause} Give ${flags}${keepAsTextAdvice(profile)}.`, example.line);
  }

  /** Returns the date orders that fit the column, narrowed by `--date-order` or else by the other columns. */
  private ordersOf(profile: DateProfile, separator: string, all: readonly DateProfile[]): DateOrder[] {
    const evidence = profile.orders.get(separator) as OrderEvidence;
    const { dateOrder } = this.options;
    const contrary = dateOrder && evidence.ruledOutBy[dateOrder];
    if (contrary) {
      const cause = `${quote(contrary.text)} in ${quote(profile.name)} is not a date with the ${ORDER_NAMES[dateOrder]}.`;
      throw new ImportError(`${cause} Correct it or --date-order${keepAsTextAdvice(profile)}.`, contrary.line);
    }
    if (dateOrder) return [dateOrder];

    const left = ordersLeft(evidence);
    if (left.length === 0) {
      const { dmy, mdy } = evidence.ruledOutBy as Record<DateOrder, Example>;
      const [first, second] = dmy.line < mdy.line ? [dmy, mdy] : [mdy, dmy];
      const cause = `${quote(second.text)} in ${quote(profile.name)} has day and month in another order`;
      const advice = `Write them in the same order${keepAsTextAdvice(profile)}.`;
      throw new ImportError(`${cause} than ${quote(first.text)} on line ${first.line}. ${advice}`, second.line);
    }
    const shared = left.filter((order) => all.every((other) => !other.orders.get(separator)?.ruledOutBy[order]));
    return shared.length > 0 ? shared : left;
  }
}

const keepAsTextAdvice = ({ name, isDatetime }: DateProfile): string =>
  isDatetime ? '' : `, or keep the text with --types ${quote(`${name}=string`)}`;

/** Returns the same rows with their dates rewritten. */
export function withRewrittenDates(source: RecordSource, rewriters: ReadonlyMap<string, DateRewriter>): RecordSource {
  if (rewriters.size === 0) return source;
  return mapRecords(source, () => (record) => {
    const { line, names } = record;
    const texts = record.texts.map((text, at) => text && (rewriters.get(names[at] as string)?.(text, line) ?? text));
    return { ...record, texts };
  });
}
