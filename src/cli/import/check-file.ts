import {
  MAX_BATCH_WRITE_BYTES,
  MAX_CELL_VALUE_BYTES,
  MAX_CELLS_PER_WRITE,
  MAX_KEY_VALUE_BYTES,
} from '../../protocol/limits.js';
import { tidy, valueOfText } from './cell-text.js';
import { chooseTypes, misfitError, type NumberStyle, type TypedColumn } from './choose-types.js';
import { ColumnProfile } from './column-profile.js';
import { countOf, ImportError, quote, quoteAll } from './import-error.js';
import { fingerprintOf, KeyFingerprints } from './key-fingerprints.js';
import type { Progress } from './progress.js';
import type { FileRecord, RecordSource } from './records.js';
import type { Target } from './target.js';

const MAX_COLUMNS = 10_000;
const FIXED_VALUE_BYTES = 8;
const TOTAL = /^\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|合计|总计|小计|汇总)\s*[:：]?\s*$/i;

export interface CheckedFile {
  rows: number;
  /** The key's columns in order, and then the attributes that have a value. */
  columns: TypedColumn[];
}

/** Reads the whole file, and throws at anything that would be misread or that the service would refuse. */
export async function checkFile(
  source: RecordSource,
  target: Target,
  style: NumberStyle,
  progress: Progress,
): Promise<CheckedFile> {
  const profiles = new Map<string, ColumnProfile>();
  const profileOf = (name: string, line?: number): ColumnProfile => {
    const profile = profiles.get(name) ?? new ColumnProfile(name, target.key.includes(name), target.types.get(name));
    if (profiles.set(name, profile).size <= MAX_COLUMNS) return profile;
    throw new ImportError(`The file has more than ${countOf(MAX_COLUMNS, 'column')}. Split it up.`, line);
  };
  for (const name of target.key) profileOf(name);

  const fingerprints = new KeyFingerprints();
  let rows = 0;
  let last: FileRecord | undefined;
  let names: readonly string[] = [];
  let columns: ColumnProfile[] = [];
  for await (const records of source.batches()) {
    for (const record of records) {
      const { line, texts, jsonTypes } = record;
      if (record.names !== names) columns = record.names.map((name) => profileOf(name, line));
      names = record.names;
      const identity = identityOf(record, target);
      if (identity !== undefined) fingerprints.add(fingerprintOf(identity));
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
  const typed = chooseTypes(used, style, progress.notice);
  const settled = { ...target, types: new Map(typed.map(({ name, type }) => [name, type])) };
  for (const suspects of fingerprints.suspects()) await assertNoRepeat(source, target, settled, suspects);
  return { rows, columns: typed };
}

function isTotal({ names, texts, jsonTypes }: FileRecord, { key }: Target): boolean {
  return !jsonTypes && key.some((name) => TOTAL.test(texts[names.indexOf(name)] ?? ''));
}

/**
 * Equal for rows with the same key. A column of unknown type is tidied, as it will be if it proves an INTEGER.
 * Undefined for a row whose key the service completes.
 */
function identityOf({ line, names, texts, jsonTypes }: FileRecord, target: Target): string | undefined {
  let identity = '';
  let isComplete = true;
  for (const name of target.key) {
    const text = texts[names.indexOf(name)];
    const type = target.types.get(name);
    if (text === undefined || (text.trim() === '' && !(jsonTypes && type !== 'INTEGER'))) {
      if (name !== target.autoIncrement) {
        throw new ImportError(`The key column ${quote(name)} has no value. Give it one, or remove the row.`, line);
      }
      isComplete = false;
      continue;
    }
    // "1.000" and "1,000" could each be two different keys.
    const isDoubtful = type === 'INTEGER' && /,|\.\d{3}/.test(tidy(text));
    const value = type ? valueOfText(text, type, 'point') : tidy(text);
    if (type && (value === undefined || isDoubtful)) throw misfitError(name, type, { line, text });
    const part = Buffer.isBuffer(value) ? value.toString('base64') : String(value);
    identity += `${part.length}:${part}`;
  }
  return isComplete ? identity : undefined;
}

async function assertNoRepeat(
  source: RecordSource,
  target: Target,
  settled: Target,
  suspects: ReadonlySet<number>,
): Promise<void> {
  const firstLines = new Map<string | undefined, number>();
  for await (const records of source.batches()) {
    for (const record of records) {
      const rough = identityOf(record, target);
      if (rough === undefined || !suspects.has(fingerprintOf(rough))) continue;
      const identity = identityOf(record, settled);
      const firstLine = firstLines.get(identity);
      if (firstLine !== undefined) {
        const wayOut = 'Remove one of the rows, or choose a key that tells them apart.';
        throw new ImportError(
          `The key ${keyText(record, target)} is also on line ${firstLine}. ${wayOut}`,
          record.line,
        );
      }
      firstLines.set(identity, record.line);
    }
  }
}

export function keyText({ names, texts }: FileRecord, { key }: Target): string {
  return `(${key.map((name) => `${name} = ${quote(texts[names.indexOf(name)] ?? '')}`).join(', ')})`;
}

function checkSizes({ line, texts }: FileRecord, columns: readonly ColumnProfile[]): void {
  let cells = 0;
  let rowBytes = 0;
  for (let at = 0; at < texts.length; at++) {
    const text = texts[at];
    if (text === undefined) continue;
    const { name, isKey, givenType } = columns[at] as ColumnProfile;
    // Short text is taken at its greatest possible size, which saves measuring it.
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
