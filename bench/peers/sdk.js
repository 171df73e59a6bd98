import { Agent } from 'node:http';
import TableStore from 'tablestore';

export const sdk = new TableStore.Client({
  endpoint: process.env.TABLESTORE_ENDPOINT,
  instancename: process.env.TABLESTORE_INSTANCE_NAME,
  accessKeyId: process.env.TABLESTORE_ACCESS_KEY_ID,
  secretAccessKey: process.env.TABLESTORE_ACCESS_KEY_SECRET,
  httpOptions: { agent: new Agent({ keepAlive: true }) },
});

/** A key or bound in the SDK's form. `rest` stands in for the columns that `values` does not reach. */
export const sdkKey = (columns, values, rest) => columns.map((name, index) => ({ [name]: values[index] ?? rest }));

/** Reads the range of `request` until it has `wanted` rows. */
export async function readRange(request, wanted) {
  const rows = [];
  let start = request.inclusiveStartPrimaryKey;
  while (start && rows.length < wanted) {
    const page = await sdk.getRange({ ...request, inclusiveStartPrimaryKey: start, limit: wanted - rows.length });
    for (const row of page.rows) rows.push(row);
    start = page.nextStartPrimaryKey?.map(({ name, value }) => ({ [name]: value }));
  }
  return { rows, hasMore: start !== undefined };
}
