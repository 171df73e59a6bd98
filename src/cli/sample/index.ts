import type { TablestoreClient } from '../../client/index.js';
import { chatTables } from './chat.js';
import { deviceTables } from './devices.js';
import { Random } from './random.js';
import { dailySalesTable, generateOrders, ordersTable, productsTable, usersTable } from './shop.js';

export { sampleConfig } from './sample-config.js';

const SEED = 20_250_701;

/** Creates and fills the tables of a fictional tea shop: its orders, its staff's chat and its warehouse's sensors. */
export async function loadSample(client: TablestoreClient): Promise<void> {
  const random = new Random(SEED);
  const orders = generateOrders(random);
  const tables = [
    usersTable(random),
    productsTable(random),
    ordersTable(orders),
    dailySalesTable(orders),
    ...chatTables(orders, random),
    ...deviceTables(random),
  ];
  await Promise.all(
    tables.map(async ({ rows, stream, searchIndex, ...definition }) => {
      await client.createTable(definition);
      await client.batchWriteRow(definition.name, rows);
      if (searchIndex) await client.createSearchIndex(definition.name, searchIndex);
      // The stream is turned on last, so that the first subscriber is not sent the whole table.
      if (stream) await client.updateTable(definition.name, { stream });
    }),
  );
}
