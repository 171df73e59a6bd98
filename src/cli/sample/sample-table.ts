import type { FieldSchema, RowPut, SearchIndexDefinition, TableDefinition } from '../../client/index.js';

export interface SampleTable extends TableDefinition {
  rows: RowPut[];
}

const plain = (fieldType: FieldSchema['fieldType'], ...names: string[]): FieldSchema[] =>
  names.map((fieldName) => ({ fieldName, fieldType, index: true, sortAndAgg: true, store: true }));

const text = (fieldName: string): FieldSchema => ({
  fieldName,
  fieldType: 'TEXT',
  index: true,
  enableHighlighting: true,
});

/** By table. The key columns are fields too, so that a cursor can be written as a query. */
export const SEARCH_INDEXES: Readonly<Record<string, SearchIndexDefinition>> = {
  orders: {
    name: 'orders_search',
    fieldSchemas: [
      ...plain('KEYWORD', 'user_id', 'status', 'product_id'),
      ...plain('LONG', 'order_id', 'created_at', 'quantity'),
      ...plain('DOUBLE', 'amount'),
      text('note'),
    ],
  },
  messages: {
    name: 'messages_search',
    fieldSchemas: [
      ...plain('KEYWORD', 'room_id', 'author_id'),
      ...plain('LONG', 'message_id', 'sent_at'),
      text('text'),
    ],
  },
};

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

// The sample covers the shop's first half of 2025, whatever today's date is.
export const FIRST_DAY = Date.parse('2025-01-01T00:00:00Z');
export const LAST_MOMENT = Date.parse('2025-07-01T00:00:00Z');

/** When the cold room's compressor stopped. The sensors show it, and the staff talk about it. */
export const COMPRESSOR_FAILURE = Date.parse('2025-06-27T00:30:00Z');
export const COMPRESSOR_REPAIR = COMPRESSOR_FAILURE + 6 * HOUR_MS;
