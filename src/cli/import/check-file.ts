import {
  MAX_BATCH_WRITE_BYTES,
  MAX_CELL_VALUE_BYTES,
  MAX_CELLS_PER_WRITE,
  MAX_KEY_VALUE_BYTES,
} from '../../protocol/limits.js';
import { countOf } from '../common/messages.js';
import type { DecimalMark } from './cell-text.js';
import { DateChooser, type DateOptions, DateProfile, withRewrittenDates } from './choose-dates.js';
import { ColumnProfile, chooseTypes, type TypedColumn } from './choose-types.js';
import { KeyCheck } from './key-check.js';
import type { FileRecord, RecordSource } from './records.js';
import type { Progress } from './reporting.js';
import { ImportError, quote, quoteAll } from './reporting.js';
import type { Target } from './target.js';

const MAX_COLUMNS = 10_000;
const FIXED_VALUE_BYTES = 8;
const TOTAL = /^\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|合计|总计|小计|汇总)\s*[:：]?\s*$/i;

export interface ReadingOptions extends DateOptions {
  /** The decimal mark. It is needed only if the file's numbers can be read in two ways. */
  decimal?: DecimalMark;
}

export interface CheckedFile {
  /** The rows to write, with their dates rewritten. */
  source: RecordSource;
  rows: number;
  /** The key columns in order, and then the attribute columns that have at least one value. */
  columns: TypedColumn[];
}

/** Reads the whole file, and throws at anything that would be misread or that the service would refuse. */
export async function checkFile(
  source: RecordSource,
  target: Target,
  options: ReadingOptions,
  progress: Progress,
): Promise<CheckedFile> {
  const dateChooser = new DateChooser(options);
  const newProfile = (name: string): ColumnProfile => {
    const type = target.types.get(name);
    const isDatetime = target.datetimes.has(name);
    const mayHoldDates = isDatetime || type === undefined || (type === 'STRING' && !target.keptAsText.has(name));
    const dates = mayHoldDates ? new DateProfile(name, isDatetime, dateChooser.reader) : undefined;
    return new ColumnProfile(name, target.key.includes(name), type, dates);
  };
  const profiles = new Map<string, ColumnProfile>();
  const profileOf = (name: string, line?: number): ColumnProfile => {
    const profile = profiles.get(name) ?? newProfile(name);
    if (profiles.set(name, profile).size <= MAX_COLUMNS) return profile;
    throw new ImportError(`The file has more than ${countOf(MAX_COLUMNS, 'column')}. Split it up.`, line);
  };
  for (const name of target.key) profileOf(name);

  const keys = new KeyCheck(source, {
    ...target,
    types: new Map([...target.types].filter(([name]) => !target.datetimes.has(name))),
  });
  let rows = 0;
  let last: FileRecord | undefined;
  let names: readonly string[] = [];
  let columns: ColumnProfile[] = [];
  for await (const records of source.batches()) {
    for (const record of records) {
      const { line, texts, jsonTypes } = record;
      if (record.names !== names) columns = record.names.map((name) => profileOf(name, line));
      names = record.names;
      keys.add(record);
      checkSizes(record, columns);
      for (let at = 0; at < texts.length; at++) {
        const text = texts[at];
        if (text !== undefined) columns[at]?.add(text, line, jsonTypes?.[at]);
      }
    }
    rows += records.length;
    last = records.at(-1) ?? last;
    progress.tick(`Checked ${countOf(rows, 'row')}`);
  }
  if (!last) throw new ImportError('The file has no rows.');
  if (rows > 1 && isTotal(last, target)) {
    throw new ImportError('The last row looks like a total. Remove it, or move it up if it is data.', last.line);
  }
  const absent = target.typedByOption.find((name) => !profiles.has(name));
  if (absent !== undefined) {
    throw new ImportError(`--types names ${quote(absent)}, but the columns are ${quoteAll([...profiles.keys()])}.`);
  }

  const used = [...profiles.values()].filter((profile) => profile.isKey || profile.hasValues);
  const rewriters = dateChooser.choose(
    used.flatMap(({ dates }) => dates ?? []),
    progress.notice,
  );
  const typed = chooseTypes(used, { decimal: options.decimal, separator: source.separator }, progress.notice);
  const typedTarget = { ...target, types: new Map(typed.map(({ name, type }) => [name, type])) };
  const clean = withRewrittenDates(source, rewriters);
  // Two faults show only after dates are rewritten: two spellings of one date used as keys, and a time that does not
  // exist in its zone. Finding them takes a second pass over the file.
  const needsSecondPass = target.key.some((name) => rewriters.has(name)) || options.timeZone !== undefined;
  await (needsSecondPass ? await KeyCheck.of(clean, typedTarget) : keys).assertNoRepeat(typedTarget);
  return { source: clean, rows, columns: typed };
}

function isTotal({ names, texts, jsonTypes }: FileRecord, { key, isNumbered }: Target): boolean {
  const labels = isNumbered ? [texts[0]] : key.map((name) => texts[names.indexOf(name)]);
  return !jsonTypes && labels.some((label) => TOTAL.test(label ?? ''));
}

function checkSizes({ line, texts }: FileRecord, columns: readonly ColumnProfile[]): void {
  let cells = 0;
  let rowBytes = 0;
  for (let at = 0; at < texts.length; at++) {
    const text = texts[at];
    if (text === undefined) continue;
    const { name, isKey, givenType } = columns[at] as ColumnProfile;
    // To save time, short text is not measured. It counts as the largest size that it could have.
    const encoding = givenType === 'BINARY' ? 'base64' : 'utf8';
    const bytes = text.length < 32 ? Math.max(FIXED_VALUE_BYTES, 3 * text.length) : Buffer.byteLength(text, encoding);
    const limit = isKey ? MAX_KEY_VALUE_BYTES : MAX_CELL_VALUE_BYTES;
    if (bytes > limit) {
      const most = `${isKey ? 'a key value' : 'a value'} has at most ${countOf(limit, 'byte')}`;
      throw new ImportError(`${quote(name)} has ${countOf(bytes, 'byte')}, and ${most}. Shorten it.`, line);
    }
    if (!isKey) cells++;
    rowBytes += 3 * name.length + bytes;
  }
  if (cells > MAX_CELLS_PER_WRITE || rowBytes > MAX_BATCH_WRITE_BYTES) {
    const most = `${countOf(MAX_CELLS_PER_WRITE, 'value')} and 4 MiB`;
    throw new ImportError(`The row is too large for one write, which takes ${most}. Split it up.`, line);
  }
}
