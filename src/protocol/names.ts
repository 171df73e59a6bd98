/** What the service takes as the name of a table or index, and what it documents for a declared column. */
export const PLAIN_NAME = /^[A-Za-z_][A-Za-z0-9_]{0,254}$/;
export const MAX_COLUMN_NAME_BYTES = 255;

/** The service takes far more in an attribute's name than its documentation says, but fails a call over any other. */
export function isColumnName(name: string): boolean {
  return name !== '' && !name.startsWith('#') && Buffer.byteLength(name) <= MAX_COLUMN_NAME_BYTES;
}
