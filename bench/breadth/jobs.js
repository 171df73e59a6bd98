// Work that is timed in a fresh process of plain JavaScript: `jobs.js NAME ARGUMENT_AS_JSON`. Each gives milliseconds.
import { equal } from 'node:assert/strict';
import { once } from 'node:events';

const built = (path) => import(`../../dist/${path}`);
const clientOptions = async () => (await built('client/index.js')).optionsFromEnvironment();

async function cpuMsPerRead(read, { rows, warmUpMs, roundMs }) {
  const repeatFor = async (durationMs) => {
    let reads = 0;
    for (const end = performance.now() + durationMs; performance.now() < end; reads++) equal(await read(), rows);
    return reads;
  };
  await repeatFor(warmUpMs);
  const before = process.cpuUsage();
  const reads = await repeatFor(roundMs);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / reads;
}

const JOBS = {
  async createGateway(config) {
    const [{ createGateway }, client] = await Promise.all([built('index.js'), clientOptions()]);
    const start = performance.now();
    await createGateway({ client, config });
    return performance.now() - start;
  },

  async startLocalTablestore(options) {
    await (await built('local/index.js')).startLocalTablestore(options);
    return performance.now();
  },

  async startBareServer() {
    await once((await import('node:http')).createServer().listen(0, '127.0.0.1'), 'listening');
    return performance.now();
  },

  async iterateRange(options) {
    const client = new (await built('client/index.js')).TablestoreClient(await clientOptions());
    return cpuMsPerRead(async () => {
      let count = 0;
      for await (const _ of client.iterateRange('orders', { limit: options.rows })) count++;
      return count;
    }, options);
  },

  async sdkGetRange(options) {
    const [{ readRange, sdkKey }, { default: TableStore }] = await Promise.all([
      import('../peers/sdk.js'),
      import('tablestore'),
    ]);
    const request = {
      tableName: 'orders',
      direction: 'FORWARD',
      inclusiveStartPrimaryKey: sdkKey(['user_id', 'order_id'], [], TableStore.INF_MIN),
      exclusiveEndPrimaryKey: sdkKey(['user_id', 'order_id'], [], TableStore.INF_MAX),
    };
    return cpuMsPerRead(async () => (await readRange(request, options.rows)).rows.length, options);
  },
};

process.on('disconnect', () => process.exit());
process.send({ result: await JOBS[process.argv[2]](JSON.parse(process.argv[3])) });
