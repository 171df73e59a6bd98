import type { Awkward } from './awkward.js';
import type { RegexBudget } from './rows/regex-budget.js';
import type { Database } from './storage/database.js';

/** What an operation works with while it answers one request. */
export interface Call {
  readonly database: Database;
  /** Present only in awkward mode. */
  readonly awkward: Awkward | undefined;
  readonly regexBudget: RegexBudget;
  /** Rows read so far, whether or not they were returned. */
  scannedRows: number;
}
