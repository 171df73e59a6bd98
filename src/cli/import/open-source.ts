import { csvSource } from './csv-records.js';
import { jsonSource } from './json-records.js';
import type { FileRecord } from './records.js';
import { ColumnNames, mapRecords, type RecordSource } from './records.js';
import { ImportError } from './reporting.js';
import type { Target } from './target.js';
import { ROW_NUMBER } from './target.js';
import { type TextFile, withoutGzip } from './text-file.js';

// Enough for a header of 1,024 names of the maximum length.
const HEAD_LENGTH = 512 * 1024;

/** Detects the file's format and opens it. `names` are the column names of a CSV file that has no header. */
export async function openSource(file: TextFile, target: Target, names?: readonly string[]): Promise<RecordSource> {
  const head = await headOf(file);
  const { isNumbered } = target;
  const key = isNumbered ? undefined : target.key.filter((name) => name !== target.autoIncrement);
  const columns = new ColumnNames(isNumbered ? [...target.types.keys()] : [...target.key, ...target.types.keys()]);
  const hasJsonName = /\.(?:jsonl?|ndjson)$/i.test(withoutGzip(file.path));
  const isArray = (hasJsonName ? /^\s*\[/ : /^\s*\[\s*[[\]{]/).test(head);
  const isJson = isArray || hasJsonName || /^\s*\{\s*["}]/.test(head);
  if (isJson && names) throw new ImportError('This is JSON, which names its own fields. Leave --columns out.');
  if (isJson && key?.length === 0) throw new ImportError('A new table needs --key, the fields that identify a row.');

  const source = isJson ? jsonSource(file, isArray, columns) : csvSource(file, head, { key, names }, columns);
  if (!isNumbered) return source;
  source.notices.push(`With no --key, rows are keyed by ${ROW_NUMBER}: 1, 2, 3 and so on, in the file's order.`);
  return mapRecords(source, newRowNumberer);
}

async function headOf(file: TextFile): Promise<string> {
  if (/\.(?:xls[xmb]|ods|numbers)$/i.test(file.path)) {
    throw new ImportError('This is a workbook. Save its sheet as CSV, and import that.');
  }
  let head = '';
  for await (const text of file.chunks()) {
    head += text;
    if (head.length >= HEAD_LENGTH) break;
  }
  if (/^[^\n]{0,8}\0/.test(head)) {
    throw new ImportError('The text has zero bytes. Save it as UTF-8 CSV, or give --encoding utf-16le.', 1);
  }
  return head;
}

/** Makes a function that adds a last column to each record, with the record's number counted from 1. */
function newRowNumberer(): (record: FileRecord) => FileRecord {
  let number = 0;
  let fileNames: readonly string[] = [];
  let names = [ROW_NUMBER];
  return ({ line, names: written, texts, jsonTypes }) => {
    if (written !== fileNames) {
      if (written.includes(ROW_NUMBER)) {
        throw new ImportError(`The file has its own "${ROW_NUMBER}". Give --key, the columns that identify a row.`);
      }
      fileNames = written;
      names = [...written, ROW_NUMBER];
    }
    return { line, names, texts: [...texts, String(++number)], jsonTypes: jsonTypes && [...jsonTypes, 'number'] };
  };
}
