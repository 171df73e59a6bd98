import { finished } from 'node:stream/promises';
import { type CsvError, Parser } from 'csv-parse';
import { normalizeName } from '../../config/wording.js';
import { countOf } from '../common/messages.js';
import { type CsvHeader, findHeader, type KnownColumns, RECORD_DELIMITERS } from './csv-header.js';
import { type ColumnNames, type FileRecord, MAX_RECORD_LENGTH, type RecordSource } from './records.js';
import { ImportError, quote } from './reporting.js';
import { countLineBreaks, type TextFile } from './text-file.js';

const UNCLOSED_QUOTE = 'A quote that opens in this row is never closed. Close it, and double any quote inside a value.';
const STRAY_QUOTE =
  'A value contains a quote. Put the whole value in quotes, and double each quote inside it: "5"" disk".';
const TOO_LONG = 'The row is longer than 8 MiB, or has a quote that is never closed.';
const UNWANTED_HEADER = 'This line is a header. Remove it, or leave --columns out.';
const SECOND_HEADER = 'The header is repeated here, as happens when files are joined. Remove this line.';
const QUOTE_OR_BREAK = /["\r\n]/;

/**
 * Collects parsed rows in an array. Reading them as a stream would cost a promise for each row, and would lose the
 * buffered rows when the parser fails.
 */
class BatchParser extends Parser {
  readonly parsed: string[][] = [];

  override push(record: string[] | null): boolean {
    if (record) this.parsed.push(record);
    return true;
  }
}

export function csvSource(file: TextFile, head: string, known: KnownColumns, columns: ColumnNames): RecordSource {
  const header = findHeader(head, known);
  const names = columns.resolve(header.names, header.line);
  const { separator, titles } = header;
  return { format: 'CSV', separator, notices: titles, batches: () => readBatches(file, header, names) };
}

async function* readBatches(file: TextFile, header: CsvHeader, names: string[]): AsyncGenerator<FileRecord[]> {
  const parser = new BatchParser({
    delimiter: header.separator,
    record_delimiter: RECORD_DELIMITERS,
    relax_column_count: true,
    relax_quotes: true,
    trim: header.isPadded,
  });
  const outcome = finished(parser, { readable: false }).catch((error: CsvError) => error);
  let line = header.rowsLine;
  const normalNames = header.names.map(normalizeName);
  const quotes = new QuoteCheck();

  function* drain(fault: unknown): Generator<FileRecord[]> {
    const records: FileRecord[] = [];
    for (const cells of parser.parsed.splice(0)) {
      let lineBreaks = 0;
      for (const cell of cells) {
        if (!QUOTE_OR_BREAK.test(cell)) continue;
        if (!quotes.accepts(cell)) throw new ImportError(STRAY_QUOTE, line);
        lineBreaks += countLineBreaks(cell);
      }
      if (!cells.every(isBlank)) {
        records.push({ line, names, texts: textsOf(cells, header, line) });
        if (normalNames.every((name, at) => normalizeName(cells[at] as string) === name)) {
          throw new ImportError(header.line === undefined ? UNWANTED_HEADER : SECOND_HEADER, line);
        }
      }
      line += 1 + lineBreaks;
    }
    yield records;
    if (fault)
      throw new ImportError((fault as CsvError).code === 'CSV_QUOTE_NOT_CLOSED' ? UNCLOSED_QUOTE : STRAY_QUOTE, line);
  }

  let skip = header.rowsOffset;
  let unfinishedLength = 0;
  for await (const text of file.chunks()) {
    quotes.append(text);
    const fault = skip < text.length && (await new Promise((resolve) => parser.write(text.slice(skip), resolve)));
    const endsRow = parser.parsed.length > 0;
    unfinishedLength = endsRow ? 0 : unfinishedLength + text.length;
    yield* drain(fault);
    if (endsRow) quotes.restartWith(text);
    if (unfinishedLength > MAX_RECORD_LENGTH) throw new ImportError(TOO_LONG, line);
    skip = Math.max(0, skip - text.length);
  }
  parser.end();
  yield* drain(await outcome);
}

const isBlank = (cell: string): boolean => cell.trim() === '';

function textsOf(cells: string[], header: CsvHeader, line: number): (string | undefined)[] {
  const { names, separator } = header;
  if (cells.length < names.length || (cells.length > names.length && !cells.slice(names.length).every(isBlank))) {
    const advice =
      cells.length < names.length
        ? 'Complete the row, or remove it if it is a note.'
        : `Put a value that contains ${quote(separator)} in quotes.`;
    const named = header.line === undefined ? '--columns' : `the header on line ${header.line}`;
    const counts = `${countOf(cells.length, 'cell')}, but ${named} has ${names.length}`;
    throw new ImportError(`The row has ${counts}. ${advice}`, line);
  }
  return names.map((name, at) => {
    const cell = cells[at] as string;
    if (name !== '') return cell === '' ? undefined : cell;
    if (isBlank(cell)) return undefined;
    throw new ImportError(`Column ${at + 1} has a value, but no name on line ${header.line}. Name it there.`, line);
  });
}

// The parser looks a few characters ahead, so a row can start just before the chunk that ends the row above it.
const LOOKAHEAD_LENGTH = 64;

/**
 * Detects misplaced quotes. The parser runs with relax_quotes, so that it accepts 12.5"N. That also makes it accept a
 * quoted value that closes too early, which can swallow whole rows. The parser returns such a value with its opening
 * quote still attached. So if a cell starts with a quote, the file must contain that cell correctly quoted.
 */
class QuoteCheck {
  private text = '';
  private checkedTo = 0;

  append(chunk: string): void {
    this.text += chunk;
  }

  /** Forgets the text before the chunk in which the unfinished row starts. */
  restartWith(chunk: string): void {
    const forgotten = Math.max(0, this.text.length - chunk.length - LOOKAHEAD_LENGTH);
    this.text = this.text.slice(forgotten);
    this.checkedTo = Math.max(0, this.checkedTo - forgotten);
  }

  accepts(cell: string): boolean {
    if (!/^\s*"/.test(cell)) return true;
    const quoted = `"${cell.replaceAll('"', '""')}"`;
    const at = this.text.indexOf(quoted, this.checkedTo);
    this.checkedTo = at + quoted.length;
    return at >= 0;
  }
}
