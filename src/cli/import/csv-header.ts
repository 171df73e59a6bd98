import { parse } from 'csv-parse/sync';
import { normalizeName } from '../../config/wording.js';
import { ImportError, quote, quoteAll } from './reporting.js';
import { countLineBreaks } from './text-file.js';

export const RECORD_DELIMITERS = ['\r\n', '\n', '\r'];
const SEPARATORS = [',', ';', '\t', '|'];
const MAX_LINES_ABOVE_HEADER = 50;
const NO_HEADER = 'If the file has no header, name its columns with --columns a,b,c.';
// Matches cells that are probably values and not column names. A year is allowed as a name.
const VALUE = /^(?!(?:19|20)\d\d$)(?:-?\d+(?:[.,]\d+)?|\d+[-/.]\d+[-/.]\d+(?:[T ]\d.*)?|true|false)$/i;

/** What the table and the options already tell about a file's columns. */
export interface KnownColumns {
  /** The key columns that the file must have. Undefined if the key is the row number. */
  key: readonly string[] | undefined;
  /** From `--columns`. */
  names: readonly string[] | undefined;
}

export interface CsvHeader {
  separator: string;
  /** The column names, trimmed and without empty names at the end. */
  names: string[];
  /** The header's line number. Undefined if the names come from `--columns`. */
  line: number | undefined;
  /** Whether the header has spaces around its names. If so, the values in the rows are trimmed too. */
  isPadded: boolean;
  /** Where the first row starts in the text, and on which line. */
  rowsOffset: number;
  rowsLine: number;
  /** A notice for each title line that was skipped above the header. */
  titles: string[];
}

interface HeadRow {
  separator: string;
  cells: string[];
  filled: string[];
  line: number;
  start: number;
  end: number;
}

/** Finds the column names and the separator in the first part of a file. */
export function findHeader(head: string, { key, names }: KnownColumns): CsvHeader {
  const hint = /^"?sep=([^"\r\n])"?[,;\t]*(\r\n|\r|\n)/i.exec(head);
  const readings = (hint ? [hint[1] as string] : SEPARATORS).map((separator) =>
    rowsOf(head, hint?.[0].length ?? 0, separator),
  );
  const rows = readings.flat();
  if (rows.length === 0) throw new ImportError('The file has no rows.');
  if (names && key?.length === 0) throw new ImportError('A new table needs --key, the columns that identify a row.');
  if (names) return givenHeader(head, rows, names, key ?? []);
  const header = key ? rowThatNames(key, readings) : firstFullRow(readings);
  if (!key && header.filled.some((cell) => VALUE.test(cell))) {
    const cause = `This looks like a row and not a header: ${quoteAll(header.filled)}.`;
    throw new ImportError(`${cause} ${NO_HEADER} If the line is a header, give --key.`, header.line);
  }

  const above = rows.filter((row) => row.separator === header.separator && row.line < header.line);
  const strayRow = above.find((row) => !isTitle(row, header));
  if (strayRow) {
    const cause = `This looks like a row, but it is above the header on line ${header.line}.`;
    throw new ImportError(`${cause} Remove it, or move the header to the top.`, strayRow.line);
  }
  const trimmed = header.cells.map((cell) => cell.trim());
  return {
    separator: header.separator,
    names: trimmed.slice(0, trimmed.findLastIndex(Boolean) + 1),
    line: header.line,
    isPadded: rawCells(head, header).some((cell) => /^ | $/m.test(cell)),
    rowsOffset: header.end,
    rowsLine: 1 + countLineBreaks(head.slice(0, header.end)),
    titles: above.map(({ line, filled }) => `Skipped line ${line}, above the header: ${quote(filled.join(' '))}`),
  };
}

const includesName = (names: readonly string[], name: string): boolean =>
  names.some((it) => normalizeName(it) === normalizeName(name));

function rowThatNames(key: readonly string[], readings: HeadRow[][]): HeadRow {
  const header = readings
    .flat()
    .filter((row) => key.length > 0 && key.every((column) => includesName(row.filled, column)))
    .sort((a, b) => a.line - b.line || b.filled.length - a.filled.length)[0];
  if (header) return header;
  const likeliest = firstFullRow(readings);
  const found = `Line ${likeliest.line} has ${quoteAll(likeliest.filled)}.`;
  if (key.length === 0) {
    throw new ImportError(`A new table needs --key, the columns that identify a row. ${found} ${NO_HEADER}`);
  }
  throw new ImportError(
    `No header names the key (${quoteAll(key)}). ${found} Correct the header or --key. ${NO_HEADER}`,
  );
}

/**
 * Finds the first row that is not a title. It uses the separator under which the most rows have the same number of
 * cells, and that number is at least two.
 */
function firstFullRow(readings: HeadRow[][]): HeadRow {
  const tables = readings.flatMap((rows) => {
    const most = Math.max(...rows.map(({ cells }) => cells.findLastIndex((cell) => cell.trim() !== '') + 1));
    const widthOf = (row: HeadRow): number => Math.min(row.cells.length, most);
    const alike = rows.map((row) => rows.filter((other) => widthOf(other) === widthOf(row)));
    const [usual] = alike.sort((a, b) => b.length - a.length || widthOf(b[0] as HeadRow) - widthOf(a[0] as HeadRow));
    if (!usual) return [];
    const width = widthOf(usual[0] as HeadRow);
    const first = rows.find((row) => widthOf(row) >= width && row.filled.length > width / 2) ?? (usual[0] as HeadRow);
    return [{ first, width, count: width > 1 ? usual.length : 0 }];
  });
  return (tables.sort((a, b) => b.count - a.count || b.width - a.width)[0] as { first: HeadRow }).first;
}

/** For a file with no header, the separator is the one that gives its first row a cell for each name. */
function givenHeader(head: string, rows: HeadRow[], names: readonly string[], key: readonly string[]): CsvHeader {
  const absent = key.find((column) => !includesName(names, column));
  if (absent !== undefined) throw new ImportError(`--columns does not name the key column ${quote(absent)}. Add it.`);
  const firstLine = Math.min(...rows.map(({ line }) => line));
  const mismatch = ({ cells }: HeadRow): number =>
    cells.length === 1 && names.length > 1 ? Infinity : Math.abs(cells.length - names.length);
  const first = rows
    .filter(({ line }) => line === firstLine)
    .sort((a, b) => mismatch(a) - mismatch(b) || 0)[0] as HeadRow;
  return {
    separator: first.separator,
    names: [...names],
    line: undefined,
    isPadded:
      first.cells.length > 1 &&
      rawCells(head, first)
        .slice(1)
        .every((cell) => cell.startsWith(' ')),
    rowsOffset: first.start,
    rowsLine: first.line,
    titles: [],
  };
}

const rawCells = (head: string, { start, end, separator }: HeadRow): string[] =>
  head
    .slice(start, end)
    .replace(/"[^"]*"/g, '""')
    .split(separator);

// A title has fewer cells than the header, or mostly empty cells if a spreadsheet saved the file.
function isTitle(row: HeadRow, header: HeadRow): boolean {
  return row.cells.length < header.cells.length || row.filled.length <= header.filled.length / 2;
}

/** Parses the file's first rows with this separator. It skips blank rows, and stops at the first error. */
function rowsOf(head: string, offset: number, separator: string): HeadRow[] {
  const rows: HeadRow[] = [];
  const bytes = Buffer.from(head.slice(offset));
  let start = offset;
  let startByte = 0;
  let line = offset > 0 ? 2 : 1;
  const collect = (cells: string[], { bytes: endByte }: { bytes: number }): null => {
    const text = bytes.toString('utf8', startByte, endByte);
    const filled = cells.map((cell) => cell.trim()).filter(Boolean);
    if (filled.length > 0) rows.push({ separator, cells, filled, line, start, end: start + text.length });
    start += text.length;
    startByte = endByte;
    line += countLineBreaks(text);
    return null;
  };
  try {
    parse(bytes, {
      delimiter: separator,
      record_delimiter: RECORD_DELIMITERS,
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      to_line: MAX_LINES_ABOVE_HEADER + 1,
      on_record: collect,
    });
  } catch {
    // The separator is wrong, the text is cut off, or a row is broken, which the full read reports with its line.
  }
  return rows;
}
