import { type ClientOptions, TablestoreClient } from '../../client/index.js';
import { apply } from '../../server/tables/library.js';
import { chatTables } from './chat.js';
import { deviceTables } from './devices.js';
import { Random } from './random.js';
import { sampleConfig } from './sample-config.js';
import { dailySalesTable, generateOrders, ordersTable, productsTable, usersTable } from './shop.js';

export { sampleConfig };

const SEED = 20_250_701;
// The versions of the devices' cells have fixed dates, which the table must accept however long ago they are.
const CENTURY_SECONDS = 100 * 365 * 86_400;

/** Creates and fills the tables of a fictional tea shop: its orders, its staff's chat and its warehouse's sensors. */
export async function loadSample(local: ClientOptions): Promise<void> {
  const makeTables = () => apply({ client: local, config: sampleConfig, callsPerSecond: Infinity });
  const client = new TablestoreClient(local);
  await makeTables();
  // The stream is off while the rows are written, so that the first subscriber is not sent the whole table.
  await client.updateTable('messages', { stream: false });
  await fillSample(client).finally(() => client.close());
  await makeTables();
}

/** Writes the sample's rows into those of its tables that exist. */
export async function fillSample(client: TablestoreClient): Promise<void> {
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
  const existing = await client.listTables();
  await client.updateTable('devices', { maxVersionDeviationSeconds: CENTURY_SECONDS });
  await Promise.all(
    tables.filter(({ name }) => existing.includes(name)).map(({ name, rows }) => client.batchWriteRow(name, rows)),
  );
}
