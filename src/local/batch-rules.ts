import { invalid } from './errors.js';
import { checkDistinct, checkTableName } from './names.js';

/** What BatchGetRow and BatchWriteRow ask of a request as a whole. */
export function checkBatch(tables: readonly { tableName: string }[], rowCount: number, maxRows: number): void {
  const names = tables.map(({ tableName }) => tableName);
  for (const name of names) checkTableName(name);
  checkDistinct(names, 'table');
  if (rowCount > maxRows) throw invalid(`Rows count exceeds the upper limit: ${maxRows}.`);
}
