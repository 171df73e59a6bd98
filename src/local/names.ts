import { invalid } from './errors.js';

const IDENTIFIER = /^[A-Za-z_][A-Za-z0-9_]{0,254}$/;
const MAX_NAME_BYTES = 255;

export function checkTableName(name: string): void {
  if (!IDENTIFIER.test(name)) throw invalid(`Invalid table name: '${name}'.`);
}

/** The service takes far more in a column's name than its documentation says. */
export function checkColumnName(name: string): void {
  if (name === '' || name.startsWith('#') || Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw invalid(`Invalid column name: '${name}'.`);
  }
}

/** `kind` completes "Duplicated … name". */
export function checkDistinct(names: readonly string[], kind: string): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw invalid(`Duplicated ${kind} name: '${name}'.`);
    seen.add(name);
  }
}
