import { LRUCache } from 'lru-cache';
import { DateTime, FixedOffsetZone, IANAZone, Info, type Zone } from 'luxon';
import { ImportError, quote } from './reporting.js';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** The part of a date that names the day. */
export interface WrittenDay {
  /** The day as yyyy-MM-dd under each date order. Undefined for an order in which the day does not exist. */
  iso: Record<DateOrder, string | undefined>;
  /** The separator between the numbers if their order may be ambiguous. Otherwise it is empty. */
  separator: string;
  hasShortYear: boolean;
  /** False if the text could also be a version or a code, such as 2024.1.2 or 10-11-12. */
  isClearlyDate: boolean;
}

export interface WrittenDate {
  day: WrittenDay;
  /** HH:mm, with the seconds and their fraction if they were written. Empty for a day alone. */
  time: string;
  /** "Z", an offset such as +08:00, or empty. */
  offset: string;
  /** An abbreviation such as CST, which several zones share. */
  zoneName?: string;
}

const MAX_DATE_LENGTH = 100;
// About 110 years of days, so that even a column of birthdays parses each day only once.
const CACHED_DAYS = 40_000;
const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl'];
// A short name is not always the start of the long one: Dutch has "mrt" for "maart".
const NAME_LENGTHS = ['long', 'short'] as const;

const CLOCK =
  /(?:^|T|[\s,:]+(?:at )?|(?<=日))(?:([上下])午 ?)?(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]m\b))/;
const HALF_DAY = /(?: ?([ap])\.? ?m\b\.?)?/;
const ZONE = /(?: ?(?:(?:GMT|UTC)?([-+]\d\d?)(?::?(\d\d))?|(Z|GMT|UTC)|(?!SAT)([A-Z]{2,4}T|[ECMP]T))\b(?: \(.*\))?)?/;
const TIME = new RegExp(CLOCK.source + HALF_DAY.source + ZONE.source, 'i');
const NUMERIC_DAY = /^(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?$/;
const CJK_DAY = /^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日号일](?: ?(?:星期.|周.|.曜日|.요일))?$/;
const FILLER = /(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|feira)\b/g;

const twoDigits = (digits: string | number): string => String(digits).padStart(2, '0');

/** Reads dates as people and spreadsheets write them, whatever this machine's zone and language. */
export class DateReader {
  private readonly days = new LRUCache<string, WrittenDay | false>({ max: CACHED_DAYS });
  private names: Record<'months' | 'weekdays', string[][]> | undefined;

  /** A two-digit year is read as one of the hundred years that start at `firstYear`. */
  constructor(private readonly firstYear = 2000) {}

  /** Returns undefined if the text is not a date. */
  read(written: string): WrittenDate | undefined {
    if (written.length > MAX_DATE_LENGTH) return undefined;
    const text = written.normalize('NFKC');
    const match = /[:m]/i.test(text) ? TIME.exec(text) : null;
    const day = this.dayOf(match ? text.slice(0, match.index) + text.slice(match.index + match[0].length) : text);
    if (!day) return undefined;
    if (!match) return { day, time: '', offset: '' };

    const [, chineseHalf, hours, minute = '00', second, fraction, half, offsetHours, offsetMinutes, utc, zoneName] =
      match;
    const halfDay = chineseHalf ?? half?.toLowerCase();
    if (Number(hours) > (halfDay ? 12 : 23) || minute > '59' || (second ?? '') > '59') return undefined;
    if (Math.abs(Number(offsetHours)) > 14 || (offsetMinutes ?? '') > '59') return undefined;
    const hour = halfDay ? (Number(hours) % 12) + (halfDay === 'p' || halfDay === '下' ? 12 : 0) : Number(hours);
    const time = `${twoDigits(hour)}:${minute}${second ? `:${second}` : ''}${fraction ? `.${fraction}` : ''}`;
    const offset = offsetHours && `${offsetHours[0]}${twoDigits(offsetHours.slice(1))}:${offsetMinutes ?? '00'}`;
    return { day, time, offset: offset ?? (utc ? 'Z' : ''), zoneName };
  }

  private dayOf(text: string): WrittenDay | false {
    let day = this.days.get(text);
    if (day === undefined) {
      day = this.numericDay(text.trim()) ?? this.namedDay(text.trim()) ?? false;
      // The text is copied, because a slice of a string keeps the file's whole chunk in memory.
      this.days.set(structuredClone(text), day);
    }
    return day;
  }

  private numericDay(text: string): WrittenDay | undefined {
    const [, first = '', separator, second = '', third = ''] =
      NUMERIC_DAY.exec(text.replace(CJK_DAY, '$1/$2/$3')) ?? [];
    if (!separator) return undefined;
    const isPadded = [first, second, third].some((part) => /^0\d$/.test(part));
    const isLikeVersion = /^\d+\.\d+\.\d+$/.test(text) && !isPadded;
    if (first.length === 4) return this.fixedDay(first, second, third, !isLikeVersion);

    const hasShortYear = third.length < 4;
    const iso = {
      dmy: this.isoOf(third, second, first),
      mdy: this.isoOf(third, first, second),
      ymd: this.isoOf(first, second, third),
    };
    if (!iso.dmy && !iso.mdy && !iso.ymd) return undefined;
    const isClearlyDate = hasShortYear
      ? third.length === 2 && (separator === '/' || (isPadded && text.length === 8))
      : isRecent(third);
    return { iso, separator, hasShortYear, isClearlyDate };
  }

  private namedDay(text: string): WrittenDay | undefined {
    if (!/^[\p{L}\d\s,./-]+$/u.test(text)) return undefined;
    const parts: string[] =
      text
        .toLowerCase()
        .replace(FILLER, ' ')
        .match(/\d+|\p{L}+/gu) ?? [];
    const numbers = parts.filter((part) => /\d/.test(part));
    const words = parts.filter((part) => !/\d/.test(part));
    if (numbers.length === 3 && words.length === 1 && parts[0] === words[0]) {
      return this.numberOf('weekdays', words[0]) ? this.numericDay(text.slice(text.search(/\d/))) : undefined;
    }
    if (numbers.length !== 2 || words.length === 0 || words.length > 2) return undefined;
    const month = this.numberOf('months', words.at(-1));
    if (!month || (words.length === 2 && !this.numberOf('weekdays', words[0]))) return undefined;
    const [day = '', year = ''] = numbers[0]?.length === 4 ? numbers.reverse() : numbers;
    // MAR-12-34 is probably a code, while 31-Jan-24 and "Jan 31, 24" are dates.
    const isCode = parts[0] === words[0] && !text.includes(' ');
    return this.fixedDay(year, String(month), day, !isCode);
  }

  private fixedDay(year: string, month: string, day: string, isClearlyDate: boolean): WrittenDay | undefined {
    const iso = this.isoOf(year, month, day);
    if (!iso) return undefined;
    const hasShortYear = year.length === 2;
    isClearlyDate &&= hasShortYear || isRecent(year);
    return { iso: { dmy: iso, mdy: iso, ymd: iso }, separator: '', hasShortYear, isClearlyDate };
  }

  private isoOf(year: string, month: string, day: string): string | undefined {
    if ((year.length !== 2 && year.length !== 4) || month.length > 2 || day.length > 2) return undefined;
    const { firstYear } = this;
    const fullYear = year.length === 4 ? Number(year) : firstYear + ((Number(year) + 100 - (firstYear % 100)) % 100);
    return DateTime.utc(fullYear, Number(month), Number(day), { locale: 'en' }).toISODate() ?? undefined;
  }

  /** Returns the number of a month or a weekday, from 1. The word may be a unique prefix of three or more letters. */
  private numberOf(kind: 'months' | 'weekdays', word = ''): number | undefined {
    if (word.length < 3) return undefined;
    const namesOf = (list: typeof kind): string[][] =>
      LANGUAGES.flatMap((locale) =>
        NAME_LENGTHS.map((length) => Info[list](length, { locale }).map((name) => name.toLowerCase())),
      );
    this.names ??= { months: namesOf('months'), weekdays: namesOf('weekdays') };
    const numbers = this.names[kind].flatMap((names) => names.flatMap((it, at) => (it.startsWith(word) ? at + 1 : [])));
    return new Set(numbers).size === 1 ? numbers[0] : undefined;
  }
}

const isRecent = (year: string): boolean => year >= '1800' && year < '2100';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

/** The zone that `--time-zone` names. */
export class TimeZone {
  private readonly zone: Zone;
  // Looking up a zone's rules is slow, and most days have a single offset.
  private readonly offsetsByDay = new LRUCache<string, number[]>({ max: CACHED_DAYS });

  constructor(readonly name: string) {
    this.zone = FixedOffsetZone.parseSpecifier(name.replace(/^(?=[-+])/, 'UTC')) ?? IANAZone.create(name);
    if (!this.zone.isValid) {
      throw new ImportError(`There is no time zone ${quote(name)}. Try UTC, +08:00 or Asia/Shanghai.`);
    }
  }

  /** The offset from UTC in minutes. Undefined if a change of the clocks skips or repeats that time. */
  offsetAt(day: string, { time }: WrittenDate): number | undefined {
    let offsets = this.offsetsByDay.get(day);
    if (!offsets) {
      offsets = [...new Set([-1, 2].map((days) => this.zone.offset(Date.parse(day) + days * DAY_MS)))];
      this.offsetsByDay.set(day, offsets);
    }
    if (offsets.length === 1) return offsets[0];
    const clock = Date.parse(`${day}T${time || '00:00'}Z`);
    const fitting = offsets.filter((offset) => this.zone.offset(clock - offset * MINUTE_MS) === offset);
    // A date without a time means the start of that day, which exists even if the clocks change at midnight.
    if (time === '') return fitting[0] ?? offsets[0];
    return fitting.length === 1 ? fitting[0] : undefined;
  }
}

/** Formats an offset as text such as +08:00. */
export const offsetText = (minutes: number): string => FixedOffsetZone.instance(minutes).formatOffset(0, 'short');

export const millisecondsOf = (day: string, { time, offset }: WrittenDate, zoneMinutes = 0): number =>
  Date.parse(`${day}T${time || '00:00'}${offset || 'Z'}`) - Math.round(zoneMinutes * MINUTE_MS);
