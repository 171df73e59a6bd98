import { normalizeName } from '../../config/wording.js';
import { isColumnName, MAX_BATCH_WRITE_BYTES, MAX_COLUMN_NAME_BYTES } from '../../protocol/limits.js';
import { ImportError, quote } from './reporting.js';

/** The type of a value in a JSON file. An object or an array counts as a string that holds its JSON text. */
export type JsonType = 'string' | 'number' | 'boolean';

/** One row of the file. */
export interface FileRecord {
  /** The line on which it starts. */
  line: number;
  /** Rows with the same columns share this array. */
  names: readonly string[];
  /** Undefined for an empty cell or a null. */
  texts: readonly (string | undefined)[];
  jsonTypes?: readonly JsonType[];
}

export interface RecordSource {
  /** Such as "CSV". */
  format: string;
  separator?: string;
  notices: string[];
  /** Reads the file from its start, a few rows at a time. */
  batches(): AsyncGenerator<FileRecord[]>;
}

/** Returns a source with changed records. `newMapper` is called each time that the file is read from its start. */
export function mapRecords(source: RecordSource, newMapper: () => (record: FileRecord) => FileRecord): RecordSource {
  async function* batches(): AsyncGenerator<FileRecord[]> {
    const mapper = newMapper();
    for await (const records of source.batches()) yield records.map(mapper);
  }
  return { ...source, batches };
}

// Enough for the largest row that the service accepts, including quotes, escapes or base64.
export const MAX_RECORD_LENGTH = 2 * MAX_BATCH_WRITE_BYTES;

/** Finds the column that a name in the file means: "User ID" is `user_id` if the table or an option has that. */
export class ColumnNames {
  private readonly known: ReadonlySet<string>;
  private readonly byNormalName = new Map<string, string[]>();

  constructor(known: readonly string[]) {
    this.known = new Set(known);
    for (const name of this.known) {
      const normal = normalizeName(name);
      this.byNormalName.set(normal, [...(this.byNormalName.get(normal) ?? []), name]);
    }
  }

  /** Returns the column that each name means. An empty name stays empty. */
  resolve(written: readonly string[], line?: number): string[] {
    const taken = new Set<string>();
    return written.map((spelling) => {
      if (spelling === '') return spelling;
      const name = this.known.has(spelling) ? spelling : this.match(spelling, written, line);
      checkName(name, line);
      if (taken.has(name)) throw new ImportError(`Two columns are named ${quote(name)}. Rename or remove one.`, line);
      taken.add(name);
      // The name is copied, because a slice of a string keeps the file's whole chunk in memory.
      return structuredClone(name);
    });
  }

  private match(spelling: string, written: readonly string[], line?: number): string {
    const [name = spelling, other] =
      this.byNormalName.get(normalizeName(spelling))?.filter((it) => !written.includes(it)) ?? [];
    if (other === undefined) return name;
    const cause = `${quote(spelling)} could be ${quote(name)} or ${quote(other)}.`;
    throw new ImportError(`${cause} Spell it as one of them.`, line);
  }
}

function checkName(name: string, line?: number): void {
  if (!isColumnName(name) || !name.isWellFormed()) {
    const rule = `A name is text of at most ${MAX_COLUMN_NAME_BYTES} bytes that does not start with "#".`;
    throw new ImportError(`Tablestore refuses the column name ${quote(name)}. ${rule}`, line);
  }
}
