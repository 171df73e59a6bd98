import { csvSource } from './csv-records.js';
import { ImportError } from './import-error.js';
import { jsonLinesSource } from './json-records.js';
import type { ColumnNames, RecordSource } from './records.js';
import type { TextFile } from './text-file.js';

// Room for a header of 1,024 names of the greatest length.
const HEAD_UNITS = 512 * 1024;

/** Tells CSV from JSON Lines by the file's name or else by its text. */
export async function openSource(file: TextFile, key: readonly string[], columns: ColumnNames): Promise<RecordSource> {
  if (/\.(?:xls[xmb]|ods|numbers)$/i.test(file.path)) {
    throw new ImportError('This is a workbook. Save its sheet as CSV, and import that.');
  }
  let head = '';
  for await (const text of file.chunks()) {
    head += text;
    if (head.length >= HEAD_UNITS) break;
  }
  if (/^[^\n]{0,8}\0/.test(head)) {
    throw new ImportError('The text has zero bytes. Save it as UTF-8 CSV, or give --encoding utf-16le.', 1);
  }
  if (/^\s*\[\s*[[\]{]/.test(head)) {
    throw new ImportError(
      "This is a JSON array, not JSON Lines. Put one object on each line, as `jq -c '.[]' FILE` does.",
    );
  }
  if (!/\.(?:jsonl?|ndjson)$/i.test(file.path) && !/^\s*\{/.test(head)) return csvSource(file, head, key, columns);
  if (key.length === 0) throw new ImportError('A new table needs --key, the fields that identify a row.');
  return jsonLinesSource(file, columns);
}
