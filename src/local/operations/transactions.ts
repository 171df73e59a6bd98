import type {
  AbortTransactionResponse,
  CommitTransactionResponse,
  StartLocalTransactionResponse,
} from '../../protocol/messages.js';
import type { Operations } from '../database/database.js';
import { invalid } from '../errors.js';
import { consumedFor, decodeWireRow } from '../rows/row.js';
import { checkKey, partitionOf } from '../rows/value-checks.js';
import { hasAutoIncrement } from '../storage/table.js';

export const TRANSACTION_OPERATIONS = {
  StartLocalTransaction(request, { database, awkward }): Promise<StartLocalTransactionResponse> {
    return database.exclusively(async () => {
      const table = database.table(request.tableName);
      if (!table.enableLocalTxn || hasAutoIncrement(table)) {
        throw invalid('Try to call method using explicit transaction on explicit-transaction-disabled table.');
      }
      const { key } = decodeWireRow(request.key);
      if (key.length !== 1) throw invalid('StartLocalTransaction support only one primary key.');
      checkKey(key, { ...table, primaryKey: table.primaryKey.slice(0, 1) }, 'lookup');
      awkward?.checkLoaded(table.id);
      const { id } = database.transactions.start(table, partitionOf(key));
      return { transactionId: id, consumed: consumedFor({ written: 0 }) };
    });
  },

  CommitTransaction({ transactionId }, { database, awkward }): Promise<CommitTransactionResponse> {
    return database.exclusively(async () => {
      // The lock can be released before the commit, because any other write is queued behind this work.
      await database.commit([database.transactions.end(transactionId)], awkward);
      return { consumed: consumedFor({ written: 0 }) };
    });
  },

  AbortTransaction({ transactionId }, { database }): AbortTransactionResponse {
    database.transactions.end(transactionId);
    return { consumed: consumedFor({ written: 0 }) };
  },
} satisfies Partial<Operations>;
