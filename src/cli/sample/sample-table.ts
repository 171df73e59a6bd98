import type { RowPut } from '../../client/index.js';

export interface SampleTable {
  name: string;
  rows: RowPut[];
}

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

// The sample covers the shop's first half of 2025, whatever today's date is.
export const FIRST_DAY = Date.parse('2025-01-01T00:00:00Z');
export const LAST_MOMENT = Date.parse('2025-07-01T00:00:00Z');

/** When the cold room's compressor stopped. The sensors show it, and the staff talk about it. */
export const COMPRESSOR_FAILURE = Date.parse('2025-06-27T00:30:00Z');
export const COMPRESSOR_REPAIR = COMPRESSOR_FAILURE + 6 * HOUR_MS;
