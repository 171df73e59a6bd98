import { isColumnName, PLAIN_NAME } from '../protocol/limits.js';
import { invalid } from './errors.js';

export function checkTableName(name: string): void {
  if (!PLAIN_NAME.test(name)) throw invalid(`Invalid table name: '${name}'.`);
}

export function checkColumnName(name: string): void {
  if (!isColumnName(name)) throw invalid(`Invalid column name: '${name}'.`);
}

/** `kind` completes "Duplicated … name". */
export function checkDistinct(names: readonly string[], kind: string): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw invalid(`Duplicated ${kind} name: '${name}'.`);
    seen.add(name);
  }
}

/** Checks that a request has an allowed number of something. `things` completes "The number of …". */
export function checkCount(things: string, count: number, min: number, max: number): void {
  if (count < min || count > max) throw invalid(`The number of ${things} must be in range: [${min}, ${max}].`);
}
