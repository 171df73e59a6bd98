import type { Config } from '../../config/config.js';
import type { DeclaredTable } from '../../config/declared-tables.js';
import type { RecordSource } from './records.js';

/** What the config says about the table of an import. */
export interface Declaration extends Pick<DeclaredTable, 'key' | 'types'> {
  /** The DateTime columns that are stored as milliseconds, which is how an import stores a date. */
  readonly times: readonly string[];
}

/** Undefined if the config does not declare the table. */
export function declarationOf({ declared, tables }: Config, table: string): Declaration | undefined {
  const found = declared.find(({ name }) => name === table);
  if (!found) return undefined;
  const times = [...(tables?.get(table)?.columns ?? [])].flatMap(([name, { as, unit = 'ms', reversed }]) =>
    as === 'DateTime' && unit === 'ms' && !reversed && found.types.get(name) === 'INTEGER' ? name : [],
  );
  return { key: found.key, types: found.types, times };
}

/** A file can give a time as a date or as the stored number. Returns the columns whose first value is not a number. */
export async function columnsWithDates(source: RecordSource, times: readonly string[]): Promise<string[]> {
  if (times.length === 0) return [];
  const firstValues = new Map<string, string>();
  for await (const records of source.batches()) {
    for (const { names, texts } of records) {
      for (const name of times) {
        const text = firstValues.get(name) ?? texts[names.indexOf(name)]?.trim();
        if (text) firstValues.set(name, text);
      }
    }
    if (firstValues.size === times.length) break;
  }
  return [...firstValues].filter(([, text]) => Number.isNaN(Number(text))).map(([name]) => name);
}
